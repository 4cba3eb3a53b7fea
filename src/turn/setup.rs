//! Runs `--setup` in a draft that has not had it, before the model is asked.

use super::checks::last_lines;
use super::tools::TurnTools;
use crate::protocol::{Cancel, Context, Error, Kind, Level, Result};

use crate::tool::run_setup;

/// The command may write to the draft at any level, but reaches no more of the network than the turn does. What it changes
/// is the draft's, and not the turn's.
pub(super) async fn run(tools: &TurnTools, cancel: &Cancel) -> Result<()> {
    let Some(active) = tools.workspace.own_draft() else { return Ok(()) };
    let draft = &active.draft;
    let given = tools.config.draft.setup.as_deref();
    let doing = || "cannot keep the record of the draft's setup".into();
    let Some(command) = draft.due_setup(given).or_kind(Kind::Io, doing)? else { return Ok(()) };
    let redactor = &tools.context.redactor;
    redactor.search();
    let may_be_stored = !redactor.is_in(&command);
    draft.note_setup(&command, may_be_stored, false).or_kind(Kind::Io, doing)?;

    let sandbox = tools.sandbox_at(tools.level().max(Level::Write));
    let Some(failure) = run_setup(&tools.context, &sandbox, &command, cancel).await? else {
        return draft.note_setup(&command, may_be_stored, true).or_kind(Kind::Io, doing);
    };
    let last = last_lines(&failure.output);
    let cause = failure.denial.map(|denial| format!("{denial}; ")).unwrap_or_default();
    Err(Error::new(Kind::Io, format!("the draft's setup `{}` failed:{last}", redactor.text(&command)))
        .with_hint(format!("{cause}the session's next turn runs it again, or the command of another --setup")))
}
