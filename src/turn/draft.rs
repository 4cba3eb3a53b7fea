//! Opens or makes the draft that a turn works in, and brings it up to date with the checkout.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::config::TurnConfig;
use super::sandbox;
use super::workspace::TurnWorkspace;
use crate::app::Vis;
use crate::protocol::{ChangeSet, ChangedBy, EmptyFolder, Error, FileChange, Kind, Level, Result};
use crate::sandbox::Policy;
use crate::session::{net_changes, net_empty_folders, refuse_conflicts};
use crate::store::{SecretCopies, SessionKey, Store};
use crate::workspace::{ActiveDraft, AppliedChanges, Draft, DraftSource, FilePlan, IfChanged};

/// `session` is None for one that is yet to be stored under `session_id`.
pub(super) fn open_workspace(
    vis: &Vis,
    config: &TurnConfig,
    store: &Store,
    session: Option<SessionKey>,
    session_id: &str,
) -> Result<TurnWorkspace> {
    if !config.draft.is_used {
        return Ok(TurnWorkspace::checkout(vis));
    }
    let existing = if session.is_some() { Draft::open(vis.home(), session_id)? } else { None };
    let (active, is_draft_inherited) = match (existing, &config.origin.inherited.draft) {
        (Some(mut draft), _) => {
            draft.follow_if_moved(vis.workspace())?;
            let private = private_under(vis, config, &draft.origin);
            let active = ActiveDraft::new(draft, private)?;
            begin(&active, false, None, store, session)?;
            (Arc::new(active), false)
        }
        (None, Some(parents)) => (Arc::clone(parents), true),
        (None, None) => (Arc::new(create(vis, config, store, session, session_id)?), false),
    };
    Ok(TurnWorkspace { visible: active.workspace(vis.workspace()), draft: Some(active), is_draft_inherited })
}

/// Waits for the draft, for a turn that has come to the head of its session's queue.
pub(super) fn acquire(workspace: &TurnWorkspace, store: &Store, session: SessionKey) -> Result<()> {
    match workspace.own_draft() {
        Some(active) if !active.has_begun() => begin(active, true, None, store, Some(session)),
        _ => Ok(()),
    }
}

fn create(
    vis: &Vis,
    config: &TurnConfig,
    store: &Store,
    session: Option<SessionKey>,
    session_id: &str,
) -> Result<ActiveDraft> {
    let root = vis.workspace().root();
    if !vis.workspace().is_git() {
        let message = format!("a draft needs a git repository, and {} is in none", root.display());
        return Err(Error::new(Kind::Usage, message).with_hint("run `git init` there, or leave out --draft"));
    }
    let private = private_under(vis, config, root);
    let source = DraftSource::read_for(root, private.clone(), config.origin.draft_start.as_ref())?;
    if let Some(attempt) = &config.attempt {
        return create_for_attempt(vis, session_id, source, private, attempt.parent_draft.as_ref());
    }
    let catch_up = |root: &Path| session.map_or(Ok(()), |key| redo_drafted(store, key, root));
    let draft = Draft::create(vis.home(), session_id, &source, catch_up)?;
    // Only for a new session is it certain that no other process made the draft.
    let copied = session.is_none().then_some(source);
    let begun = ActiveDraft::new(draft, private)
        .and_then(|active| begin(&active, false, copied, store, session).map(|()| active));
    if begun.is_err() && session.is_none() {
        let _ = Draft::remove(vis.home(), session_id);
    }
    begun
}

fn create_for_attempt(
    vis: &Vis,
    session_id: &str,
    source: DraftSource,
    private: Vec<PathBuf>,
    parent: Option<&Draft>,
) -> Result<ActiveDraft> {
    let catch_up =
        |root: &Path| parent.map_or(Ok(()), |parent| redo(root, parent.changes(vis.workspace().root())?, Vec::new()));
    let draft = Draft::create(vis.home(), session_id, &source, catch_up)?;
    let active = ActiveDraft::new(draft, private)?;
    active.begin(true, Some(source), || Ok(AppliedChanges::default()))?;
    parent.map_or(Ok(()), |parent| active.take_over_from(parent))?;
    Ok(active)
}

/// The paths that the draft gets no copy of. Whatever this turn's level is, a later one must not find credentials there.
fn private_under(vis: &Vis, config: &TurnConfig, root: &Path) -> Vec<PathBuf> {
    let paths = sandbox::paths(vis, &config.access, &TurnWorkspace::checkout(vis));
    let mut private = Policy::new(Level::Write, paths).private_under(root);
    private.extend(std::env::temp_dir().canonicalize().ok().filter(|temp| temp.starts_with(root) && temp != root));
    private
}

fn begin(
    active: &ActiveDraft,
    waits: bool,
    copied: Option<DraftSource>,
    store: &Store,
    session: Option<SessionKey>,
) -> Result<()> {
    let applied = || session.map_or(Ok(AppliedChanges::default()), |session| applied(store, session, &active.draft));
    refuse_conflicts(
        &active.begin(waits, copied, applied)?,
        "the draft cannot take in what the checkout has changed",
        "make the two agree (`vis sessions diff SESSION --jq .draft` prints the draft's path), drop the draft's \
         changes with `vis sessions undo SESSION --all`, or start another session",
    )
}

fn applied(store: &Store, session: SessionKey, draft: &Draft) -> Result<AppliedChanges> {
    let stored = store.session_changes(session)?;
    let is_in_origin = |set: &ChangeSet| set.workspace.as_deref().map(Path::new) == Some(&draft.origin);
    let last = stored.iter().enumerate().rfind(|(_, it)| {
        it.set.by == ChangedBy::Apply && !it.set.is_undone && !it.set.is_partial && is_in_origin(&it.set)
    });
    let mut offered = Vec::new();
    if let Some((place, last)) = last
        && place >= draft.sets_taken_in()?
    {
        offered = store.with_contents(session, last.set.clone(), SecretCopies::Decrypted)?.offered;
    }
    Ok(AppliedChanges { offered, sets: stored.len() })
}

/// A fork or an imported session comes without a draft, but with the changes that its turns made in one.
fn redo_drafted(store: &Store, session: SessionKey, root: &Path) -> Result<()> {
    let mut stored = store.session_changes(session)?;
    stored.retain(|stored| stored.set.by == ChangedBy::DraftTurn);
    redo(root, net_changes(store, &stored, SecretCopies::Decrypted)?, net_empty_folders(&stored))
}

fn redo(root: &Path, changes: Vec<FileChange>, folders: Vec<EmptyFolder>) -> Result<()> {
    let file_plan = FilePlan::plan(root, changes, IfChanged::Merge).with_empty_folders(folders);
    refuse_conflicts(
        &file_plan.conflicts,
        "the session's changes do not fit a new draft",
        "check out the files that it began with",
    )?;
    file_plan.execute()
}
