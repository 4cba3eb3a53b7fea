//! Runs `--setup` in a draft that has not had it, before the model is asked.

use super::plan::Plan;
use crate::protocol::{Cancel, Context, Error, Kind, Level, Result};
use crate::settings::keys;
use crate::tool::run_setup;

const SHOWN_LINES: usize = 12;

/// It may write to the draft at any level, but reaches no more of the network than the turn does. What it changes
/// is the draft's, and not the turn's.
pub(super) async fn run(plan: &Plan, cancel: &Cancel) -> Result<()> {
    let Some(active) = plan.site.own_draft() else { return Ok(()) };
    let (draft, tools) = (&active.draft, &plan.tools);
    let given =
        plan.request.setup.as_deref().or(tools.settings.get(keys::DRAFT_SETUP)).filter(|it| !it.trim().is_empty());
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
    let lines: Vec<_> = failure.output.lines().filter(|line| !line.trim().is_empty()).collect();
    let last = lines[lines.len().saturating_sub(SHOWN_LINES)..].iter();
    let last: String = last.map(|line| format!("\n  {}", &line[..line.floor_char_boundary(200)])).collect();
    let cause = failure.denial.map(|denial| format!("{denial}; ")).unwrap_or_default();
    Err(Error::new(Kind::Io, format!("the draft's setup `{}` failed:{last}", redactor.text(&command)))
        .with_hint(format!("{cause}the session's next turn runs it again, or the command of another --setup")))
}
