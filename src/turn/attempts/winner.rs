//! Brings the changes of the attempt that passed to where the turn works: the checkout, or the session's draft.

use super::record;
use crate::protocol::{Cancel, Context, Error, EventSink, FileChange, Kind, Result, Turn};
use crate::session::attempts::remove_draft;
use crate::session::refuse_conflicts;
use crate::store::SessionKey;
use crate::turn::env::TurnEnv;
use crate::turn::recorder::Recorder;
use crate::turn::setup;
use crate::workspace::{Draft, FilePlan, IfChanged};

/// If the changes cannot be made, they stay in the winner's draft.
pub(super) async fn adopt(
    recorder: &Recorder<'_>,
    env: &TurnEnv,
    session: SessionKey,
    winner: Turn,
    cancel: &Cancel,
) -> Result<()> {
    let (home, id) = (env.tools.vis.home(), winner.session_id.clone());
    if let Some(draft) = Draft::open(home, &id)? {
        if let Err(error) = bring_changes(recorder, env, &draft, cancel).await {
            let hint = format!(
                "the attempt that passed is kept: `vis sessions diff {id}` shows its work, and `vis sessions apply \
                 {id}` applies it"
            );
            return Err(Error {
                hint: Some(error.hint.iter().fold(hint, |hint, own| format!("{own}\n{hint}"))),
                ..error
            });
        }
        if draft.has_other_head() {
            recorder.warn("the attempt that passed made a commit or changed branch; only its files were kept");
        }
    }
    record::adopt_winner(recorder, session, winner)?;
    remove_draft(home, &id);
    Ok(())
}

async fn bring_changes(recorder: &Recorder<'_>, env: &TurnEnv, winners: &Draft, cancel: &Cancel) -> Result<()> {
    let tools = &env.tools;
    let here = tools.vis.workspace().root();
    // The winner's changes include what the setup did to its sources, which must not be done twice.
    setup::run(tools, cancel).await?;
    let own = tools.workspace.draft.as_ref().map_or(Ok(Vec::new()), |active| active.draft.changes(here))?;
    let changes = FileChange::net(own.into_iter().map(FileChange::reversed).chain(winners.changes(here)?));
    if changes.is_empty() {
        return Ok(());
    }
    let store = recorder.state().store.clone();
    let _one_at_a_time = tools.workspace.draft.is_none().then(|| store.lock_workspaces()).transpose()?;
    let root = tools.workspace.on_disk().root().canonicalize();
    let plan =
        FilePlan::plan(&root.or_kind(Kind::Io, || "cannot enter the workspace".into())?, changes, IfChanged::Merge);
    refuse_conflicts(&plan.conflicts, "an attempt passed, but nothing was applied", "set your changes to them aside")?;
    tools.context.execute(&plan)
}
