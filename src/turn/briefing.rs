//! What the system prompt says of the turn: what the model may write and reach, how it is checked, and its limits.

use super::config::TurnConfig;
use crate::protocol::Level;
use crate::settings::{Settings, keys};

/// Unless `is_in_full`, as under `--system`, the model is told only what a flag has narrowed.
pub(super) fn access(config: &TurnConfig, settings: &Settings, is_in_full: bool) -> String {
    let access = &config.access;
    let has_listed_hosts = access.level < Level::Network && !access.hosts.is_empty();
    let mut sentences = Vec::new();
    if is_in_full {
        let more = settings.get(keys::SANDBOX_WRITABLE).map(|folders| format!(", {folders}")).unwrap_or_default();
        sentences.push(match access.level {
            Level::Read => "The workspace is read-only: commands can write only to $TMPDIR.".into(),
            Level::Write | Level::Network => format!("You may write only to the workspace{more} and $TMPDIR."),
            Level::All => "No sandbox limits what you may write.".into(),
        });
        if access.level >= Level::Network {
            sentences.push("Commands can use the network.".into());
        } else if !has_listed_hosts {
            sentences.push("Commands have no network, except to servers that you start.".into());
        }
    }
    if has_listed_hosts {
        sentences.push(format!(
            "Commands can reach these hosts and no others: {}. Listed loopback addresses are reached directly, \
             and the rest through the proxy that $https_proxy names.",
            access.hosts
        ));
    }
    if !access.protected.is_empty() {
        sentences.push(format!(
            "These paths, written as in the workspace's top .gitignore, are protected. Any change to them is refused \
             or reverted: {}",
            access.protected.patterns().join(", ")
        ));
    }
    sentences.join(" ")
}

/// The checks and the limits, which may differ in each turn of a session.
pub(super) fn terms(TurnConfig { checks, limits, .. }: &TurnConfig, is_in_full: bool) -> String {
    let mut sentences = Vec::new();
    if !checks.commands.is_empty() {
        let commands: Vec<_> = checks.commands.iter().map(|command| format!("`{command}`")).collect();
        let exceptions = match checks.may_change_patterns.join(", ") {
            globs if globs.is_empty() => globs,
            globs => format!(", except for {globs}"),
        };
        sentences.push(format!(
            "When you finish, {} must pass, also with the tests and their configuration as they were{exceptions}.",
            commands.join(" and ")
        ));
    }
    if checks.requires_change {
        sentences.push("The turn fails if it changes no file.".into());
    }
    if is_in_full {
        let time = limits.deadline.map(|deadline| humantime::format_duration(deadline.limit).to_string());
        let cost = limits.max_cost_usd.map(|usd| format!("${usd}"));
        let all: Vec<_> = [format!("{} replies", limits.max_steps)].into_iter().chain(time).chain(cost).collect();
        sentences.push(format!("A turn may take at most {}.", all.join(", ")));
    }
    sentences.join(" ")
}

/// For a turn whose terms are not those in the session's system prompt. Changing that would cost the provider's cache.
pub(super) fn changed_terms(terms: &str) -> String {
    let terms = if terms.is_empty() { "There are none." } else { terms };
    format!("For this turn only, the checks and limits are not those in the system prompt. {terms}")
}
