//! Where a turn works: in the user's files, or in its session's draft.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::changes::{refuse_conflicts, standing};
use super::{Engine, Target, TurnRequest};
use crate::protocol::{ChangeSet, ChangedBy, Context, Error, Kind, Level, Result, new_id};
use crate::sandbox::Policy;
use crate::settings::Settings;
use crate::store::{SecretCopies, SessionKey, Store};
use crate::workspace::{ActiveDraft, Applied, Draft, DraftSource, FilePlan, IfChanged, Workspace};

#[derive(Clone)]
pub(super) struct Site {
    /// The session's id, or the one that it will get.
    pub session_id: String,
    /// By the paths that commands see.
    pub workspace: Workspace,
    pub draft: Option<Arc<ActiveDraft>>,
    /// Whether the draft is that of the turn that started this one.
    pub is_inherited: bool,
}

impl Site {
    /// The workspace by the paths that its files have on the disk.
    pub fn on_disk(&self) -> Workspace {
        self.draft.as_ref().map_or_else(|| self.workspace.clone(), |active| self.workspace.at(&active.draft.root()))
    }

    /// The draft that this turn brings up to date, sets up and leaves.
    pub fn own_draft(&self) -> Option<&ActiveDraft> {
        self.draft.as_deref().filter(|_| !self.is_inherited)
    }

    /// For a turn that has come to the head of its session's queue.
    pub fn begin(&self, store: &Store, session: SessionKey) -> Result<()> {
        match self.own_draft() {
            Some(active) if !active.has_begun() => begin(active, true, None, store, Some(session)),
            _ => Ok(()),
        }
    }

    pub fn end(&self) {
        if let Some(active) = self.own_draft() {
            active.end();
        }
    }
}

impl Engine {
    /// A session that has worked in a draft stays in one, so that a forgotten flag cannot reach the user's files.
    pub(super) fn site(
        &self,
        store: &Store,
        session: Option<SessionKey>,
        request: &TurnRequest,
        settings: &Settings,
    ) -> Result<Site> {
        if request.is_draft && request.target == Target::Ephemeral {
            return Err(Error::new(Kind::Usage, "a draft cannot be ephemeral: only its session leads to it")
                .with_hint("leave out --draft or --ephemeral"));
        }
        let session_id = session.map_or_else(|| Ok(new_id()), |key| store.session_id(key))?;
        let (mut draft, mut is_wanted) = (None, request.is_draft);
        if let Some(key) = session {
            draft = Draft::open(&self.home, &session_id)?;
            is_wanted |= store.prefix(key)?.is_some_and(|(prefix, _)| prefix.is_draft);
        }
        let (active, is_inherited) = match (draft, &request.lineage.draft) {
            (Some(mut draft), _) => {
                draft.follow_if_moved(&self.workspace)?;
                let private = self.private_under(&draft.origin, settings)?;
                let active = ActiveDraft::new(draft, private)?;
                begin(&active, false, None, store, session)?;
                (Arc::new(active), false)
            }
            (None, Some(parents)) => (Arc::clone(parents), true),
            (None, None) if is_wanted => (Arc::new(self.new_draft(store, session, &session_id, settings)?), false),
            (None, None) if request.setup.is_some() => {
                return Err(Error::new(Kind::Usage, "--setup prepares a draft, and this session has none")
                    .with_hint("add --draft, or run the command yourself"));
            }
            (None, None) => return Ok(Site { session_id, ..self.own_site() }),
        };
        Ok(Site { session_id, workspace: active.workspace(&self.workspace), draft: Some(active), is_inherited })
    }

    /// The user's files, outside of any session.
    pub(super) fn own_site(&self) -> Site {
        Site { session_id: String::new(), workspace: self.workspace.clone(), draft: None, is_inherited: false }
    }

    fn new_draft(
        &self,
        store: &Store,
        session: Option<SessionKey>,
        session_id: &str,
        settings: &Settings,
    ) -> Result<ActiveDraft> {
        let root = self.workspace.root();
        if !self.workspace.is_git() {
            let message = format!("a draft needs a git repository, and {} is in none", root.display());
            return Err(Error::new(Kind::Usage, message).with_hint("run `git init` there, or leave out --draft"));
        }
        let private = self.private_under(root, settings)?;
        let source = DraftSource::read(root, private.clone())?;
        let catch_up = |root: &Path| session.map_or(Ok(()), |key| redo_drafted(store, key, root));
        let draft = Draft::create(&self.home, session_id, &source, catch_up)?;
        // Only for a new session is it certain that no other process made the draft.
        let copied = session.is_none().then_some(source);
        let begun = ActiveDraft::new(draft, private)
            .and_then(|active| begin(&active, false, copied, store, session).map(|()| active));
        if begun.is_err() && session.is_none() {
            let _ = Draft::remove(&self.home, session_id);
        }
        begun
    }

    /// Whatever this turn's level is, a later one must not find credentials in the draft.
    fn private_under(&self, root: &Path, settings: &Settings) -> Result<Vec<PathBuf>> {
        let mut private = Policy::new(Level::Write, self.places(&self.own_site(), settings)?).private_under(root);
        private.extend(std::env::temp_dir().canonicalize().ok().filter(|temp| temp.starts_with(root) && temp != root));
        Ok(private)
    }
}

fn begin(
    active: &ActiveDraft,
    waits: bool,
    copied: Option<DraftSource>,
    store: &Store,
    session: Option<SessionKey>,
) -> Result<()> {
    let applied = || session.map_or(Ok(Applied::default()), |session| applied(store, session, &active.draft));
    refuse_conflicts(
        &active.begin(waits, copied, applied)?,
        "the draft cannot take in what the checkout has changed",
        "make the two agree (`vis sessions diff SESSION --jq .draft` prints the draft's path), drop the draft's \
         changes with `vis sessions undo SESSION --all`, or start another session",
    )
}

fn applied(store: &Store, session: SessionKey, draft: &Draft) -> Result<Applied> {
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
    Ok(Applied { offered, sets: stored.len() })
}

/// Call before `file_plans` undo `sets`.
pub(super) fn reclaim_applied<'a>(
    draft: &Draft,
    sets: &[ChangeSet],
    file_plans: impl Iterator<Item = &'a FilePlan>,
) -> Result<()> {
    let applied = sets.iter().filter(|set| set.by == ChangedBy::Apply).flat_map(|set| &set.files);
    let applied: HashSet<_> = applied.map(|change| &change.path).collect();
    if applied.is_empty() {
        return Ok(());
    }
    let steps = file_plans.filter(|it| it.root == draft.origin).flat_map(|it| &it.steps);
    let reclaimed = draft.reclaim(steps.filter(|step| applied.contains(&step.path)));
    reclaimed.or_kind(Kind::Io, || "cannot give the draft its changes back".into())
}

/// A fork or an imported session comes without a draft, but with the changes that its turns made in one.
fn redo_drafted(store: &Store, session: SessionKey, root: &Path) -> Result<()> {
    let mut stored = store.session_changes(session)?;
    stored.retain(|stored| stored.set.by == ChangedBy::DraftTurn);
    let file_plan = FilePlan::plan(root, standing(store, &stored, SecretCopies::Decrypted)?, IfChanged::Merge);
    refuse_conflicts(
        &file_plan.conflicts,
        "the session's changes do not fit a new draft",
        "check out the files that it began with",
    )?;
    file_plan.execute()
}
