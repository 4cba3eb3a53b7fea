//! Whether a failed command was beyond doubt stopped by the sandbox. A test may print the same words of its own accord.

use std::path::{Path, PathBuf};

use tracing::debug;

use super::denial_guess::{ACCESS_REFUSED, mentions, names_checkout, names_socket, paths_in};
use super::{Access, Denial, Policy, unreached_hosts};
use crate::protocol::{DeniedHost, Level};

/// A line with one of these quotes a message, or reports what did no harm.
const QUOTING: [&str; 10] = ["assert", "expect", "actual", "raise ", "throw ", "mock", "==", "!=", "warn", "notice"];
const FAILED_ASSERTION: [&str; 6] =
    ["AssertionError", "AssertionFailedError", "assertion failed", "assertion `", " - assert ", "expect(received)"];
const READ_ONLY_MOUNT: [&str; 2] = ["read-only file system", "erofs"];
/// Some programs name the path this many lines above the cause.
const LINES_ABOVE: usize = 4;
const MAX_REFUSALS: usize = 50;

/// The lines of `output` that report a failure in their own words.
fn reports(output: &str) -> Vec<&str> {
    output.lines().filter(|line| !mentions(line, &QUOTING)).collect()
}

/// Whether a test has found the code wrong, which the model can mend whatever else was refused.
pub(crate) fn has_failed_assertion(output: &str) -> bool {
    FAILED_ASSERTION.iter().any(|words| output.contains(words))
}

/// Whether the command failed for want of a host. `refused` are the hosts that the sandbox denied to it.
pub(crate) fn lacked_host(command: &str, output: &str, refused: &[DeniedHost], policy: &Policy) -> bool {
    let reports = reports(output).join("\n");
    let is_named = |denied: &DeniedHost| {
        let port = denied.port.map(|port| format!(":{port}"));
        output.trim().is_empty() || reports.contains(&denied.host) || port.is_some_and(|port| reports.contains(&port))
    };
    let is_unlisted = |(host, port): &(String, Option<u16>)| !policy.hosts().lists(host, *port);
    policy.level() < Level::Network
        && (refused.iter().any(is_named) || unreached_hosts(command, &reports).iter().any(is_unlisted))
}

/// The refusal of a file or a socket that `output` reports, if the policy bears it out.
pub(crate) fn refusal(command: &str, output: &str, policy: &Policy, cwd: &Path) -> Option<Denial> {
    let denial = find_refusal(command, output, policy, cwd)?;
    debug!(?denial, "a command's output reports a denial that the policy confirms");
    Some(denial)
}

fn find_refusal(command: &str, output: &str, policy: &Policy, cwd: &Path) -> Option<Denial> {
    let reports = reports(output);
    if names_checkout(reports.iter().copied(), policy, cwd) {
        return Some(Denial::Checkout);
    }
    if policy.level() == Level::All {
        return None;
    }
    if names_socket(command, &reports.join("\n"), policy, cwd) {
        return Some(Denial::UnixSocket);
    }
    let refusals = reports.iter().enumerate().filter(|(_, line)| mentions(line, &ACCESS_REFUSED));
    refusals.rev().take(MAX_REFUSALS).find_map(|(at, line)| {
        let is_mount = mentions(line, &READ_ONLY_MOUNT);
        let above = reports[at.saturating_sub(LINES_ABOVE)..at].iter().filter(|_| line.contains("os error"));
        let paths: Vec<_> = above.chain([line]).flat_map(|line| paths_in(line, cwd)).collect();
        let is_refused = |path: &&PathBuf| match policy.access(path) {
            Access::Hidden => path.exists(),
            // With namespaces it is a mount that refuses a write, in words of its own.
            Access::Read => is_mount || (!policy.has_private_tmp() && is_writable_outside(path)),
            Access::Write => false,
        };
        match paths.iter().find(is_refused) {
            Some(path) => Some(policy.denial_at(path)),
            None if policy.access(cwd) < Access::Write && (is_mount || !policy.has_private_tmp()) => {
                Some(policy.denial_at(cwd))
            }
            None => (is_mount && paths.is_empty() && policy.has_private_tmp()).then_some(Denial::Outside),
        }
    })
}

/// Whether vis, which is not confined, could write to `path`. A name right below `/` is more often a URL's path.
fn is_writable_outside(path: &Path) -> bool {
    let existing = path.ancestors().take(2).find(|path| path.exists()).filter(|path| path.parent().is_some());
    existing.is_some_and(|path| rustix::fs::access(path, rustix::fs::Access::WRITE_OK).is_ok())
}
