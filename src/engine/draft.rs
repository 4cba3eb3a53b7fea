//! Where a turn works: in the user's files, or in its session's draft.

use std::path::{Path, PathBuf};

use super::changes::{refuse_conflicts, standing};
use super::{Engine, Target, TurnRequest};
use crate::protocol::{ChangeSet, ChangedBy, Error, FileChange, Kind, Level, Result, new_id};
use crate::sandbox::Policy;
use crate::settings::Settings;
use crate::store::{SecretCopies, SessionKey, Store};
use crate::workspace::{Draft, DraftSource, IfChanged, Transplant, Workspace};

#[derive(Clone)]
pub(super) struct Site {
    /// The session's id, or the one that it will get.
    pub session_id: String,
    pub workspace: Workspace,
    pub draft: Option<Draft>,
}

impl Site {
    /// None if the turn changed nothing.
    pub fn change_set(&self, files: Vec<FileChange>) -> Option<ChangeSet> {
        let (by, root) = match &self.draft {
            Some(draft) => (ChangedBy::DraftTurn, draft.origin.as_path()),
            None => (ChangedBy::Turn, self.workspace.root()),
        };
        let workspace = Some(root.to_string_lossy().into_owned());
        (!files.is_empty()).then_some(ChangeSet { by, workspace, files, offered: Vec::new(), is_undone: false })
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
        if draft.is_none() && is_wanted {
            let source = self.draft_source(settings)?;
            let catch_up = |root: &Path| session.map_or(Ok(()), |key| redo_drafted(store, key, root));
            draft = Some(Draft::create(&self.home, &session_id, source, catch_up)?);
        }
        let workspace = draft.as_ref().map_or_else(|| self.workspace.clone(), |draft| draft.workspace(&self.workspace));
        Ok(Site { session_id, workspace, draft })
    }

    /// The user's files, outside of any session.
    pub(super) fn own_site(&self) -> Site {
        Site { session_id: String::new(), workspace: self.workspace.clone(), draft: None }
    }

    fn draft_source(&self, settings: &Settings) -> Result<DraftSource<'_>> {
        // Whatever this turn's level is, a later one must not find credentials in the draft.
        let policy = Policy::new(Level::Write, self.places(&self.own_site(), settings)?);
        let named = settings.text("draft.share").unwrap_or_default().split(',').map(str::trim);
        Ok(DraftSource {
            workspace: &self.workspace,
            private: policy.private_under(self.workspace.root()),
            shared: named.filter(|name| !name.is_empty()).map(PathBuf::from).collect(),
        })
    }
}

/// A fork or an imported session comes without a draft, but with the changes that its turns made in one.
fn redo_drafted(store: &Store, session: SessionKey, root: &Path) -> Result<()> {
    let mut stored = store.session_changes(session)?;
    stored.retain(|stored| stored.set.by == ChangedBy::DraftTurn);
    let transplant = Transplant::plan(root, standing(store, &stored, SecretCopies::Decrypted)?, IfChanged::Merge);
    refuse_conflicts(
        &transplant.conflicts,
        "the session's changes do not fit a new draft",
        "check out the files that it began with",
    )?;
    transplant.carry_out()
}
