//! Brings the changes of the attempt that passed to where the turn works: the checkout, or the session's draft.

use std::collections::HashSet;

use super::record;
use crate::protocol::{ChangeSet, Content, Context, EmptyFolder, Error, EventSink, FileChange, Kind, Result, Turn};
use crate::session::attempts::remove_draft;
use crate::session::refuse_conflicts;
use crate::store::{SecretCopies, SessionKey, Store};
use crate::turn::recorder::Recorder;
use crate::turn::tools::TurnTools;
use crate::workspace::{ActiveDraft, Draft, FilePlan, IfChanged};

const NOT_APPLIED: &str = "This work was done in a copy and could not be applied, so the files may be without it.";

/// If the changes cannot be made, they stay in the winner's draft. `title` is the one that its session began with.
pub(super) fn adopt(
    recorder: &Recorder,
    tools: &TurnTools,
    session: SessionKey,
    title: &str,
    winner: Turn,
) -> Result<()> {
    let (home, id) = (tools.vis.home(), winner.session_id.clone());
    let (store, files_changed) = (recorder.state().store.clone(), winner.files_changed.clone());
    record::adopt_winner(recorder, session, title, winner)?;
    let Some(draft) = Draft::open(home, &id)? else { return Ok(()) };
    let brought = turns_changes(&store, session).and_then(|set| {
        let (by_turn, folders) = set.map(|set| (set.files, set.empty_folders)).unwrap_or_default();
        match tools.workspace.own_draft() {
            Some(own) => bring_to_draft(tools, own, &draft, by_turn, folders),
            None => bring_to_checkout(tools, &store, &draft, by_turn, folders),
        }
    });
    if let Err(error) = brought {
        recorder.state().add_blocks(vec![Content::instruction(NOT_APPLIED.into())])?;
        let hint = format!(
            "the attempt that passed is kept: `vis sessions diff {id}` shows its work, and `vis sessions apply {id}` \
             applies it"
        );
        return Err(Error { hint: Some(error.hint.iter().fold(hint, |hint, own| format!("{own}\n{hint}"))), ..error });
    }
    if tools.workspace.draft.is_some() {
        recorder.state().turn.files_changed = files_changed;
    }
    if draft.has_other_head() {
        recorder.warn("the attempt that passed made a commit or changed branch; only its files were kept");
    }
    remove_draft(home, &id);
    Ok(())
}

/// What the attempt's turn changed, without what its draft began with and what its setup did.
fn turns_changes(store: &Store, session: SessionKey) -> Result<Option<ChangeSet>> {
    let set = store.last_own_turn(session)?.map(|turn| store.turn_changes(turn)).transpose()?.flatten();
    set.map(|set| store.with_contents(session, set, SecretCopies::Decrypted)).transpose()
}

/// A draft's patch lacks the ignored files that the user had. The winner's edits of those, and env files, come too.
fn bring_to_checkout(
    tools: &TurnTools,
    store: &Store,
    winners: &Draft,
    by_turn: Vec<FileChange>,
    folders: Vec<EmptyFolder>,
) -> Result<()> {
    let mut changes = winners.changes_with_env_files(tools.vis.workspace().root())?;
    changes.extend(by_turn);
    let mut paths = HashSet::new();
    changes.retain(|change| paths.insert(change.path.clone()));
    if changes.is_empty() && folders.is_empty() {
        return Ok(());
    }
    let _one_at_a_time = store.lock_workspaces()?;
    tools.context.execute(&plan(tools, changes, folders)?)
}

fn bring_to_draft(
    tools: &TurnTools,
    own: &ActiveDraft,
    winners: &Draft,
    mut by_turn: Vec<FileChange>,
    folders: Vec<EmptyFolder>,
) -> Result<()> {
    let here = tools.vis.workspace().root();
    let all = FileChange::net(reversed(own.draft.changes(here)?).chain(winners.changes(here)?));
    // What a setup changes is the draft's and not the turn's, so it goes past the journal.
    let paths: HashSet<_> = all.iter().map(|change| &change.path).collect();
    by_turn.retain(|change| paths.contains(&change.path));
    let by_setup = FileChange::net(all.iter().cloned().chain(reversed(by_turn)));
    plan(tools, by_setup.clone(), Vec::new())?.execute()?;
    tools.context.execute(&plan(tools, FileChange::net(reversed(by_setup).chain(all)), folders)?)?;
    own.take_over_from(winners)
}

fn reversed(changes: Vec<FileChange>) -> impl Iterator<Item = FileChange> {
    changes.into_iter().map(FileChange::reversed)
}

fn plan(tools: &TurnTools, changes: Vec<FileChange>, folders: Vec<EmptyFolder>) -> Result<FilePlan> {
    let root = tools.workspace.on_disk().root().canonicalize();
    let root = root.or_kind(Kind::Io, || "cannot enter the workspace".into())?;
    let plan = FilePlan::plan(&root, changes, IfChanged::Merge).with_empty_folders(folders);
    refuse_conflicts(&plan.conflicts, "an attempt passed, but nothing was applied", "set your changes to them aside")?;
    Ok(plan)
}
