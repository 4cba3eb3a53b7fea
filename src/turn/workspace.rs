//! Where a turn works: in the user's files, or in its session's draft.

use std::sync::Arc;

use crate::app::Vis;
use crate::workspace::{ActiveDraft, Workspace};

#[derive(Clone)]
pub(super) struct TurnWorkspace {
    /// By the paths that commands see.
    pub visible: Workspace,
    pub draft: Option<Arc<ActiveDraft>>,
    /// Whether the draft is that of the turn that started this one.
    pub is_draft_inherited: bool,
}

impl TurnWorkspace {
    /// The user's own files.
    pub fn checkout(vis: &Vis) -> Self {
        Self { visible: vis.workspace().clone(), draft: None, is_draft_inherited: false }
    }

    /// The workspace by the paths that its files have on the disk.
    pub fn on_disk(&self) -> Workspace {
        self.draft.as_ref().map_or_else(|| self.visible.clone(), |active| self.visible.at(&active.draft.root()))
    }

    /// The draft that this turn brings up to date, sets up and releases.
    pub fn own_draft(&self) -> Option<&ActiveDraft> {
        self.draft.as_deref().filter(|_| !self.is_draft_inherited)
    }

    /// Lets the session's next turn have the draft.
    pub fn release(&self) {
        if let Some(active) = self.own_draft() {
            active.end();
        }
    }
}
