//! What the model is told of where it stands: what it may write and reach, how it is checked, and its limits.

use super::plan::Plan;
use super::tools::Toolkit;
use super::{network, protection};
use crate::protocol::Level;
use crate::settings::keys;

/// Unless `is_in_full`, as under `--system`, the model is told only what a flag has narrowed.
pub(super) fn access(tools: &Toolkit, is_in_full: bool) -> Option<String> {
    let level = tools.level();
    let hosts = network::instruction(tools.hosts(), level);
    let more_folders =
        tools.settings.get(keys::SANDBOX_WRITABLE).map(|folders| format!(", {folders}")).unwrap_or_default();
    let writing = match level {
        Level::Read => "The workspace is read-only: commands can write only to $TMPDIR.".to_owned(),
        Level::Write | Level::Network => format!("You may write only to the workspace{more_folders} and $TMPDIR."),
        Level::All => "No sandbox limits what you may write.".to_owned(),
    };
    let reaching = match level {
        Level::Network | Level::All => Some("Commands can use the network."),
        _ => hosts.is_none().then_some("Commands have no network, except to servers that you start."),
    };
    let of_level = [writing].into_iter().chain(reaching.map(str::to_owned)).filter(|_| is_in_full);
    let sentences: Vec<_> = of_level.chain(hosts).chain(protection::instruction(&tools.context.protected())).collect();
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

/// The checks and the limits, which may be others in each turn of a session.
pub(super) fn terms(plan: &Plan, is_in_full: bool) -> String {
    let (request, limits) = (&plan.request, &plan.limits);
    let mut sentences = Vec::new();
    if !request.verify.commands.is_empty() {
        let commands: Vec<_> = request.verify.commands.iter().map(|command| format!("`{command}`")).collect();
        let exceptions = match request.verify.may_change.join(", ") {
            globs if globs.is_empty() => globs,
            globs => format!(", except for {globs}"),
        };
        sentences.push(format!(
            "When you finish, {} must pass, also with the tests and their configuration as they were{exceptions}.",
            commands.join(" and ")
        ));
    }
    if request.requires_change {
        sentences.push("The turn fails if it changes no file.".into());
    }
    if is_in_full {
        let time = limits.deadline.map(|deadline| humantime::format_duration(deadline.limit).to_string());
        let cost = limits.max_cost_usd.map(|usd| format!("${usd}"));
        let all: Vec<_> = [format!("{} replies", limits.max_steps)].into_iter().chain(time).chain(cost).collect();
        sentences.push(format!("A turn may take at most {}.", all.join(", ")));
    }
    plan.tools.context.redactor.text(&sentences.join(" ")).into_owned()
}

/// For a turn whose terms are not those in the session's system prompt. Changing that would cost the provider's cache.
pub(super) fn changed_terms(terms: &str) -> String {
    let terms = if terms.is_empty() { "There are none." } else { terms };
    format!("For this turn only, the checks and limits are not those in the system prompt. {terms}")
}
