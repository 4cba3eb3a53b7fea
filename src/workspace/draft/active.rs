//! A draft while a turn uses it: mounted over its checkout where that can be done, and brought up to date.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use tracing::debug;

use super::layout::BORROWED;
use super::{AppliedChanges, Draft, DraftSource, ignored, own_ignored, repository, setup, sync, upgrade, written};
use crate::file::linkless;
use crate::process::ViewMounts;
use crate::protocol::{Context, Error, Kind, Result};
use crate::sandbox::Checkout;
use crate::workspace::{Workspace, git_dir};

pub struct ActiveDraft {
    pub draft: Draft,
    /// What lies in the checkout, but is no part of the work.
    private: Vec<PathBuf>,
    mounts: Option<ViewMounts>,
    /// Held from [`Self::begin`] to [`Self::end`].
    lease: Mutex<Option<Lease>>,
}

struct Lease {
    _lock: File,
    has_layers: bool,
}

impl std::fmt::Debug for ActiveDraft {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.draft.fmt(f)
    }
}

impl Draft {
    /// If the checkout is gone, as after a CI cache, the draft follows the one at `here` from now on.
    pub fn follow_if_moved(&mut self, here: &Workspace) -> Result<()> {
        if git_dir(&self.origin).is_some() {
            return Ok(());
        }
        let base = upgrade::load_base(self, here.root()).or_kind(Kind::Io, || self.unreadable())?;
        let found = base.entries().filter(|(path, _)| here.root().join(path).symlink_metadata().is_ok()).count();
        if !here.is_git() || 2 * found < base.entries().count() {
            let message = format!("the draft's checkout is no longer at {}", self.origin.display());
            return Err(Error::new(Kind::NotFound, message).with_hint("run this in a clone of the same project"));
        }
        self.name = self.root().file_name().map(|name| name.to_string_lossy().into_owned());
        self.origin = here.root().to_owned();
        self.save_metadata().or_kind(Kind::Io, || self.unreadable())
    }
}

impl ActiveDraft {
    /// Mounts the draft over its checkout if it can. `private` are the folders there that are no part of the work.
    pub fn new(mut draft: Draft, private: Vec<PathBuf>) -> Result<Self> {
        let borrowed = draft.folder.join(BORROWED);
        let prepared = upgrade::remove_shared_links(&mut draft).and_then(|()| fs::create_dir_all(&borrowed));
        prepared.or_kind(Kind::Io, || draft.unreadable())?;
        let mounts = mount(&draft, &private, &borrowed);
        Ok(Self { draft, private, mounts, lease: Mutex::default() })
    }

    pub fn checkout(&self) -> Checkout {
        match &self.mounts {
            Some(mounts) => Checkout::Covered(mounts.view().clone()),
            None if self.draft.start.is_some() => {
                Checkout::Closed { root: self.draft.origin.clone(), readable: Vec::new() }
            }
            None => {
                let readable = repository::borrowed_folders(&self.draft).into_iter().map(|(_, folder)| folder);
                // The turn that will make the links may still be queued.
                let objects = self.draft.origin.join(".git/objects");
                Checkout::Closed { root: self.draft.origin.clone(), readable: readable.chain([objects]).collect() }
            }
        }
    }

    /// What commands must not read outside the checkout. What is withheld inside it is not in the draft.
    pub fn withheld(&self) -> impl Iterator<Item = &PathBuf> {
        let all = self.draft.start.iter().flat_map(|start| &start.withheld);
        all.filter(|path| !path.starts_with(&self.draft.origin))
    }

    /// Commands must be able to read this folder, which lies in vis's home.
    pub fn borrowed(&self) -> PathBuf {
        self.draft.folder.join(BORROWED)
    }

    /// The draft as commands see it, entered at the folder that stands for the one that the user is in.
    pub fn workspace(&self, users: &Workspace) -> Workspace {
        let on_disk = self.draft.root();
        let root = if self.mounts.is_some() { self.draft.origin.clone() } else { on_disk.clone() };
        let can_enter = |inside: &&Path| {
            let located = self.mounts.as_ref().and_then(|mounts| mounts.view().locate(users.cwd()));
            linkless::create_folders(&located.unwrap_or_else(|| on_disk.join(inside))).is_ok()
        };
        let inside = users.cwd().strip_prefix(&self.draft.origin).ok().filter(can_enter);
        Workspace { cwd: root.iter().chain(inside.into_iter().flatten()).collect(), repository: Some(root) }
    }

    pub fn has_begun(&self) -> bool {
        self.lease.lock().is_some()
    }

    /// Takes the draft for this turn, and brings it up to date. If there are conflicts, it only returns them.
    ///
    /// Unless it `waits`, it does nothing while another turn has the draft. `copied` is what a new draft was made of.
    pub fn begin(
        &self,
        waits: bool,
        copied: Option<DraftSource>,
        applied: impl FnOnce() -> Result<AppliedChanges>,
    ) -> Result<Vec<(PathBuf, &'static str)>> {
        let draft = &self.draft;
        let doing = || format!("cannot bring the draft of {} up to date", draft.origin.display());
        let wait = || File::open(&draft.folder).and_then(|lock| lock.lock().map(|()| Some(lock)));
        let Some(lock) = if waits { wait() } else { draft.try_lock() }.or_kind(Kind::Io, doing)? else {
            return Ok(Vec::new());
        };
        let source = match copied {
            Some(source) => source,
            None if draft.start.is_some() => {
                DraftSource::read_for(&draft.origin, self.private.clone(), draft.start.as_ref())?
            }
            None => {
                sync::finish(draft).or_kind(Kind::Io, doing)?;
                let source = DraftSource::read(&draft.origin, self.private.clone())?;
                let conflicts = sync::take_in(draft, &source, applied()?).or_kind(Kind::Io, doing)?;
                if !conflicts.is_empty() {
                    return Ok(conflicts);
                }
                source
            }
        };
        let has_layers = self.provide(&source).or_kind(Kind::Io, doing)?;
        *self.lease.lock() = Some(Lease { _lock: lock, has_layers });
        Ok(Vec::new())
    }

    /// Gives the draft its repositories and its ignored files. Says whether there are layers.
    fn provide(&self, source: &DraftSource) -> io::Result<bool> {
        if self.draft.start.is_none() {
            repository::update_all(&self.draft, source)?;
        }
        if let Some(mounts) = &self.mounts {
            mounts.borrow(&repository::borrowed_folders(&self.draft))?;
        }
        ignored::provide(&self.draft, source, self.mounts.as_ref())
    }

    /// Call before checks. A layer shows what the user builds during the turn from other sources, which must not
    /// pass for up to date.
    pub fn outdate_users_builds(&self) -> Result<()> {
        let shows_builds = self.draft.start.as_ref().is_none_or(|start| start.commit.is_none());
        if !shows_builds || !self.lease.lock().as_ref().is_some_and(|lease| lease.has_layers) {
            return Ok(());
        }
        sync::touch_differing(&self.draft).or_kind(Kind::Io, || self.draft.unreadable())
    }

    /// `paths` are the files that a turn's file tools have added.
    pub fn note_written(&self, paths: &[PathBuf]) -> Result<()> {
        let _one_at_a_time = self.lease.lock();
        written::add(&self.draft, paths).or_kind(Kind::Io, || self.draft.unreadable())
    }

    /// Takes what another draft of the same checkout has besides its patch: its ignored files, and its setup. Call this
    /// once the sources are the same, and while no command runs in either.
    pub fn take_over_from(&self, other: &Draft) -> Result<()> {
        let draft = &self.draft;
        let locate = |path: &Path| {
            let in_view = self.mounts.as_ref().and_then(|mounts| mounts.view().locate(&draft.origin.join(path)));
            in_view.unwrap_or_else(|| draft.root().join(path))
        };
        own_ignored::transfer(other, draft, &locate)?;
        written::take_over(other, draft)
            .and_then(|()| setup::take_over(other, draft))
            .or_kind(Kind::Io, || draft.unreadable())
    }

    /// Leaves the draft to the next turn. No command may be running.
    pub fn end(&self) {
        let Some(lease) = self.lease.lock().take() else { return };
        if let Some(mounts) = self.mounts.as_ref().filter(|_| lease.has_layers) {
            let _ = mounts.remove_layers();
        }
        ignored::clear_work_folders(&self.draft);
        let _ = ignored::remove_env_files(&self.draft);
    }
}

/// None if commands must use the draft where it lies.
fn mount(draft: &Draft, private: &[PathBuf], borrowed: &Path) -> Option<ViewMounts> {
    let root = draft.root();
    if !private.is_empty() {
        // The mount would cover vis's own home.
        debug!(draft = ?root, ?private, "the draft is not mounted, since its checkout holds private folders");
        return None;
    }
    match ViewMounts::bind(&root, &draft.origin, borrowed) {
        Ok(mounts) => {
            debug!(draft = ?root, checkout = ?draft.origin, "mounted a draft over its checkout");
            Some(mounts)
        }
        Err(cause) => {
            debug!(draft = ?root, %cause, "the draft cannot be mounted");
            None
        }
    }
}

impl Drop for ActiveDraft {
    fn drop(&mut self) {
        self.end();
    }
}
