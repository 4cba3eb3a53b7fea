//! Guesses from a command's error messages what the sandbox refused, since the kernel does not say.

use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use tracing::debug;

use super::{Access, Denial, Policy};
use crate::file::real_path;
use crate::protocol::Level;

/// How programs word Landlock's EACCES, a mount's EROFS, and seccomp's EPERM.
#[cfg(target_os = "linux")]
pub(super) const ACCESS_REFUSED: [&str; 4] = ["permission denied", "eacces", "read-only file system", "erofs"];
/// Seatbelt answers EPERM to all that it refuses.
#[cfg(target_os = "macos")]
pub(super) const ACCESS_REFUSED: [&str; 4] = ["permission denied", "eacces", "operation not permitted", "eperm"];
const CALL_REFUSED: [&str; 2] = ["operation not permitted", "eperm"];
/// A refused connection is not among these, since the turn's own server may just be down.
const NO_NETWORK: [&str; 9] = [
    "could not resolve",
    "couldn't resolve",
    "failure in name resolution",
    "failure resolving",
    "eai_again",
    "nodename nor servname",
    "failed to lookup address",
    "network is unreachable",
    "enetunreach",
];
const CONNECTION_REFUSED: [&str; 2] = ["connection refused", "econnrefused"];
const OF_SOCKETS: [&str; 7] = ["socket", "connect", "listen", "urlopen", "tcp", "udp", "bind"];
const OF_PROCESSES: [&str; 4] = ["kill", "ptrace", "mount", "mknod"];
/// A command that succeeded may just be showing a log, so only its last lines count.
const LINES_AFTER_SUCCESS: usize = 10;
/// Each path costs a look-up on the disk.
const MAX_PATHS: usize = 16;
const MAX_REFUSALS: usize = 50;

impl Denial {
    /// What the sandbox most likely refused to the command that printed `output`.
    pub fn in_output(command: &str, output: &str, has_failed: bool, policy: &Policy, cwd: &Path) -> Option<Self> {
        let denial = Self::guess(command, output, has_failed, policy, cwd)?;
        debug!(?denial, "a command's output suggests a denial");
        Some(denial)
    }

    fn guess(command: &str, output: &str, has_failed: bool, policy: &Policy, cwd: &Path) -> Option<Self> {
        let lines = output.lines().rev().take(if has_failed { usize::MAX } else { LINES_AFTER_SUCCESS });
        if names_checkout(lines.clone(), policy, cwd) {
            return Some(Self::Checkout);
        }
        if policy.level() == Level::All {
            return None;
        }
        let mut refusals = lines.clone().filter(|line| mentions(line, &ACCESS_REFUSED)).take(MAX_REFUSALS).peekable();
        let is_unexplained = has_failed && refusals.peek().is_some_and(|line| !line.contains('/'));
        let says = |words: &[&str]| lines.clone().any(|line| mentions(line, words));
        let is_call_refused = says(&CALL_REFUSED);
        if policy.level() < Level::Network && says(&NO_NETWORK) {
            Some(Self::Network)
        } else if has_failed && names_socket(command, output, policy, cwd) {
            Some(Self::UnixSocket)
        } else if let Some(denial) = refusals.find_map(|line| Self::in_line(line, policy, cwd)) {
            Some(denial)
        } else if cfg!(target_os = "macos") && policy.level() < Level::Network && is_call_refused && says(&OF_SOCKETS) {
            Some(Self::Network)
        } else if (is_call_refused || is_unexplained) && (says(&OF_SOCKETS) || mentions(command, &["af_unix", ".sock"]))
        {
            Some(Self::UnixSocket)
        } else if is_call_refused && says(&OF_PROCESSES) {
            Some(Self::Processes)
        } else {
            // Some programs name the path on a line of its own.
            let before = lines.clone().skip_while(|line| !mentions(line, &ACCESS_REFUSED)).skip(1).take(4);
            before.filter(|line| is_unexplained && line.contains('/')).find_map(|line| Self::in_line(line, policy, cwd))
        }
    }

    fn in_line(line: &str, policy: &Policy, cwd: &Path) -> Option<Self> {
        let mut paths = paths_in(line, cwd);
        paths.retain(|path| !policy.is_in_private_tmp(path));
        let with = |access| paths.iter().find(|path| policy.access(path) == access);
        let is_beside_hidden = |path: &PathBuf| path.parent().is_some_and(|folder| policy.is_granted_in_parts(folder));
        if paths.iter().any(|path| path.starts_with("/proc")) {
            Some(Self::Processes)
        } else if paths.iter().any(|path| path.extension().is_some_and(|extension| extension == "sock")) {
            Some(Self::UnixSocket)
        } else if let Some(path) = with(Access::Hidden).or_else(|| with(Access::Read)) {
            Some(policy.denial_at(path))
        } else if paths.iter().any(is_beside_hidden) || (paths.is_empty() && policy.is_granted_in_parts(cwd)) {
            Some(Self::BesideHidden)
        } else {
            (paths.is_empty() && policy.access(cwd) < Access::Write).then(|| policy.denial_at(cwd))
        }
    }
}

/// Whether a refusal is about a file of a draft's closed checkout.
pub(super) fn names_checkout<'a>(lines: impl Iterator<Item = &'a str>, policy: &Policy, cwd: &Path) -> bool {
    let refusals = lines.filter(|line| mentions(line, &ACCESS_REFUSED)).take(MAX_REFUSALS);
    policy.closed_checkout().is_some() && refusals.flat_map(|line| paths_in(line, cwd)).any(|it| policy.is_closed(&it))
}

/// Whether a refusal is about a socket outside the writable folders. Seen through a layer, nothing listens on one.
pub(super) fn names_socket(command: &str, output: &str, policy: &Policy, cwd: &Path) -> bool {
    let is_refusal = |line: &&str| mentions(line, &CONNECTION_REFUSED) || mentions(line, &ACCESS_REFUSED);
    let mut lines = output.lines().filter(is_refusal).take(MAX_REFUSALS).peekable();
    let command = lines.peek().map(|_| command);
    let mut paths = lines.chain(command).flat_map(|line| paths_in(line, cwd));
    paths.any(|path| policy.access(&path) < Access::Write && path.metadata().is_ok_and(|it| it.file_type().is_socket()))
}

pub(super) fn mentions(line: &str, words: &[&str]) -> bool {
    let line = line.to_ascii_lowercase();
    words.iter().any(|word| line.contains(word))
}

/// The words of a message that name files, the last first, less the program that it starts with.
pub(super) fn paths_in(line: &str, cwd: &Path) -> Vec<PathBuf> {
    let message = line.split_once(": ").filter(|(first, rest)| !first.contains(' ') && rest.contains(':'));
    let words = message.map_or(line, |(_, rest)| rest).rsplit(|c: char| c.is_whitespace() || ":'\"`‘’(),".contains(c));
    let paths = words.filter(|word| !word.is_empty()).take(4 * MAX_PATHS);
    let paths = paths.filter(|word| word.contains('/') || cwd.join(word).is_symlink());
    paths.take(MAX_PATHS).filter_map(|word| real_path(&cwd.join(word)).ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sandbox::SandboxPaths;

    #[test]
    fn the_messages_of_common_programs_are_told_apart() {
        let places =
            SandboxPaths { workspace: "/no/work".into(), vis_home: "/no/vis".into(), ..SandboxPaths::default() };
        for (level, output, expected) in [
            (Level::Read, "/bin/bash: line 1: notes: Permission denied", Some(Denial::ReadOnly)),
            (Level::Read, "touch: cannot touch '/no/else': Permission denied", Some(Denial::Outside)),
            (Level::Write, "mkdir: cannot create directory ‘../up’: Permission denied", Some(Denial::Outside)),
            (
                Level::Write,
                "error: cannot open `/no/x`\n\nCaused by:\n  Permission denied (os error 13)",
                Some(Denial::Outside),
            ),
            (Level::Write, "Error: EACCES: permission denied, open '/no/vis/vis.db'", Some(Denial::VisHome)),
            (Level::Write, "curl: (6) Could not resolve host: example.com", Some(Denial::Network)),
            (Level::Write, "Error: connect ENETUNREACH 192.0.2.1:443", Some(Denial::Network)),
            (Level::Write, "curl: (7) Failed to connect to localhost port 3000: Connection refused", None),
            (Level::Write, "touch: cannot touch '/no/else': Read-only file system", Some(Denial::Outside)),
            (Level::Write, "/bin/bash: line 1: kill: (7) - Operation not permitted", Some(Denial::Processes)),
            (Level::Network, "dial unix /no/docker.sock: connect: permission denied", Some(Denial::UnixSocket)),
            (Level::Write, "/bin/bash: line 1: ./not-executable: Permission denied", None),
            (Level::Write, "test_login failed: Permission denied", None),
            (Level::Network, "curl: (6) Could not resolve host: example.com", None),
            (Level::All, "touch: cannot touch '/no/else': Permission denied", None),
        ] {
            let policy = Policy::new(level, places.clone());
            assert_eq!(Denial::in_output("", output, true, &policy, &places.workspace), expected, "{output}");
        }
    }
}
