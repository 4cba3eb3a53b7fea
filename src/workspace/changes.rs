//! Which files a turn changed. Tools announce what they are about to do, so a turn that only reads pays nothing.

use std::io;
use std::os::fd::OwnedFd;
use std::path::Path;
use std::sync::{Arc, OnceLock, Weak};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use parking_lot::Mutex;

use super::git_guard::GitGuard;
use super::journal::{Journal, JournalLocation, TurnChanges};
use super::scan::ScanScope;
use super::{Globs, Workspace};
use crate::protocol::{Cancel, Error, FileChange, FolderChange, Kind};
use crate::sandbox::Policy;

/// How often an open journal is touched, and commands in the background are checked on.
const HEARTBEAT: Duration = Duration::from_millis(100);

pub struct ChangeTracker {
    workspace: Workspace,
    policy: Arc<Policy>,
    guard: GitGuard,
    /// Whether something that a command started is still running, and may write.
    has_commands: Box<dyn Fn() -> bool + Send + Sync>,
    location: OnceLock<JournalLocation>,
    protected: OnceLock<Globs>,
    state: Mutex<TrackerState>,
}

#[derive(Default)]
struct TrackerState {
    journal: Option<Journal>,
    /// The commands and the file tools that are at work.
    commands: usize,
    writers: usize,
    has_heartbeat: bool,
    is_handed_over: bool,
    /// What was reverted, and how much of that the model has been told.
    reverted: Vec<String>,
    told: usize,
    failure: Option<Error>,
}

impl ChangeTracker {
    pub fn new(
        workspace: Workspace,
        policy: Arc<Policy>,
        has_commands: impl Fn() -> bool + Send + Sync + 'static,
    ) -> Arc<Self> {
        Arc::new(Self {
            workspace,
            guard: GitGuard::new(Arc::clone(&policy)),
            policy,
            has_commands: Box::new(has_commands),
            location: OnceLock::new(),
            protected: OnceLock::new(),
            state: Mutex::default(),
        })
    }

    /// Stores the journal at `location`, so that it outlasts this process. Call before any tool runs.
    pub(crate) fn keep_at(&self, location: JournalLocation) {
        let _ = self.location.set(location);
    }

    /// Call before any tool runs.
    pub(crate) fn protect(&self, globs: Globs) {
        let _ = self.protected.set(globs);
    }

    /// Call before a file tool runs. Until the result is dropped, changes to the files that it names in
    /// [`Self::before_write`] count as the turn's.
    pub(crate) fn writing(&self) -> WriteGuard<'_> {
        self.state.lock().writers += 1;
        WriteGuard(self)
    }

    /// `path` is absolute and free of links. If this fails, the file must not be written.
    pub(crate) fn before_write(&self, path: &Path) -> Result<(), String> {
        let root = self.workspace.root();
        self.guard.before_write(root, path);
        let is_private = self.policy.private_under(root).iter().any(|private| path.starts_with(private));
        let in_outer_git_dir =
            || self.workspace.shared_git_dir().is_some_and(|dir| path.starts_with(dir)).then_some(path);
        match path.strip_prefix(root).ok().or_else(in_outer_git_dir) {
            Some(path) if !is_private => self.record(&mut self.state.lock(), |journal| journal.open_file(path)),
            _ => Ok(()),
        }
    }

    /// As [`Self::before_write`], for folders that vis is about to make or remove.
    pub(crate) fn before_folders(&self, folders: &[FolderChange]) -> Result<(), String> {
        if folders.is_empty() { Ok(()) } else { self.record(&mut self.state.lock(), |it| it.open_folders(folders)) }
    }

    pub(crate) fn has_journal(&self) -> bool {
        self.state.lock().has_heartbeat
    }

    /// Call before a command that may change any file. If this fails, the command must not run. Blocks while it scans.
    pub(crate) fn before_command(self: &Arc<Self>, cancel: &Cancel) -> Result<CommandGuard, String> {
        let state = &mut *self.state.lock();
        if !state.journal.as_ref().is_some_and(Journal::is_open) {
            let is_handed_over = state.is_handed_over;
            let checkouts = self.record(state, |journal| journal.open(is_handed_over, cancel))?;
            for checkout in &checkouts {
                self.guard.watch(checkout);
            }
            self.guard.watch(self.workspace.root());
        }
        if !state.has_heartbeat {
            let tracker = Arc::downgrade(self);
            state.has_heartbeat = std::thread::Builder::new().spawn(move || run_heartbeat(&tracker)).is_ok();
        }
        state.commands += 1;
        Ok(CommandGuard(Some(self.clone())))
    }

    fn record<T>(
        &self,
        state: &mut TrackerState,
        write: impl FnOnce(&mut Journal) -> io::Result<T>,
    ) -> Result<T, String> {
        let journal = state.journal.take().map_or_else(|| Journal::create(self.scope(), self.location.get()), Ok);
        journal.and_then(|journal| write(state.journal.insert(journal))).map_err(|cause| {
            let message = format!("a change was not made, since the way back cannot be recorded: {cause}");
            if cause.kind() != io::ErrorKind::Interrupted {
                let hint = "free some space, as with `vis sessions prune`, or use --ephemeral to go without undo";
                state.failure.get_or_insert(Error::new(Kind::Io, message.clone()).with_hint(hint));
            }
            message
        })
    }

    fn scope(&self) -> ScanScope {
        let root = self.workspace.root();
        let is_draft = self.location.get().is_some_and(|location| location.origin.is_some());
        ScanScope {
            root: root.to_owned(),
            is_git: self.workspace.is_git(),
            outer_git_dir: self.workspace.shared_git_dir().filter(|_| !is_draft),
            private: self.policy.private_under(root),
            protected: self.protected.get().cloned().unwrap_or_default(),
            is_sources_only: false,
        }
    }

    /// Scans for what the turn's commands have changed, and closes the journal unless some may still be running.
    fn update(&self, state: &mut TrackerState, is_over: bool) {
        let Some(journal) = state.journal.as_mut().filter(|journal| journal.is_open()) else { return };
        let since = journal.update(!is_over && (state.commands > 0 || (self.has_commands)()));
        state.reverted.extend(journal.revert_protected(since, true));
    }

    /// Gives `keep` what [`close_abandoned`] needs, if that has grown since the last time.
    pub(crate) fn hand_over(
        &self,
        keep: impl FnOnce(Vec<u8>, Option<OwnedFd>) -> io::Result<()>,
    ) -> Result<(), String> {
        let state = &mut *self.state.lock();
        let journal = state.journal.as_ref().filter(|journal| journal.is_open() || state.is_handed_over);
        let is_due = journal.is_some() && !state.is_handed_over;
        let handed = self.guard.hand_over(is_due, |saved| keep(saved, journal.and_then(Journal::descriptor)));
        handed.map_err(|cause| format!("cannot guard git's hooks: {cause}"))?;
        if is_due {
            self.record(state, Journal::confirm_open)?;
            state.is_handed_over = true;
        }
        Ok(())
    }

    /// The turn's changes up to now, by path from the root. Ignored files are among them, but for those that a build
    /// makes.
    pub(crate) fn so_far(&self) -> Vec<FileChange> {
        let state = &mut *self.state.lock();
        self.update(state, false);
        state.journal.as_ref().map_or(Vec::new(), Journal::so_far)
    }

    /// When a file tool last wrote a file, or a command last changed one that was there before.
    pub(crate) fn last_edit(&self) -> SystemTime {
        let state = &mut *self.state.lock();
        self.update(state, false);
        state.journal.as_ref().map_or(UNIX_EPOCH, Journal::last_edit)
    }

    /// Whether the turn has replaced a source with an older file.
    pub(crate) fn has_backdated(&self) -> bool {
        self.state.lock().journal.as_ref().is_some_and(|journal| !journal.backdated().is_empty())
    }

    /// Gives such files a new time, so that builds notice them. Call while a [`CommandGuard`] lives.
    pub(crate) fn correct_times(&self) {
        if let Some(journal) = &self.state.lock().journal {
            journal.correct_times();
        }
    }

    /// The files whose content, mode or existence the turn has changed. Also reverts what would make git run a
    /// command, so nothing of the turn may still be running.
    pub fn finish(&self) -> TurnChanges {
        let state = &mut *self.state.lock();
        self.update(state, true);
        if let Some(journal) = &mut state.journal {
            journal.close_files();
        }
        let reverted = self.guard.revert(state.journal.as_ref());
        let mut changes = state.journal.take().map(Journal::finish).unwrap_or_default();
        changes.warnings.splice(..0, reverted.into_iter().chain(state.reverted.drain(..)));
        changes.failure = state.failure.take().or(changes.failure);
        changes
    }
}

/// Closes the journal soon after the last command in the background has ended.
fn run_heartbeat(tracker: &Weak<ChangeTracker>) {
    loop {
        std::thread::sleep(HEARTBEAT);
        let Some(tracker) = tracker.upgrade() else { return };
        let state = &mut *tracker.state.lock();
        let Some(journal) = state.journal.as_ref().filter(|journal| journal.is_open()) else { continue };
        journal.touch();
        if state.commands == 0 && !(tracker.has_commands)() {
            tracker.update(state, false);
        }
    }
}

/// While this lives, any change to a file is the turn's.
pub struct CommandGuard(Option<Arc<ChangeTracker>>);

impl CommandGuard {
    /// For a command that cannot write to the workspace.
    pub(crate) const NOTHING: Self = Self(None);

    /// Scans for changes, and says which of them were reverted. Blocks.
    pub(crate) fn end(mut self) -> Option<String> {
        let tracker = self.0.take()?;
        let state = &mut *tracker.state.lock();
        state.commands -= 1;
        tracker.update(state, false);
        let untold = state.reverted.get(state.told..)?.join("; ");
        state.told = state.reverted.len();
        Some(untold).filter(|untold| !untold.is_empty())
    }
}

impl Drop for CommandGuard {
    /// The heartbeat closes the journal.
    fn drop(&mut self) {
        if let Some(tracker) = &self.0 {
            tracker.state.lock().commands -= 1;
        }
    }
}

pub(crate) struct WriteGuard<'a>(&'a ChangeTracker);

impl Drop for WriteGuard<'_> {
    fn drop(&mut self) {
        let state = &mut *self.0.state.lock();
        state.writers -= 1;
        if state.writers == 0
            && let Some(journal) = &mut state.journal
        {
            journal.close_files();
        }
    }
}

/// Runs in the supervisor of a turn whose vis was killed, on what [`ChangeTracker::hand_over`] gave it.
pub fn close_abandoned(guarded: &[u8], journal: Option<OwnedFd>) {
    GitGuard::revert_abandoned(guarded, journal.and_then(Journal::close_abandoned).as_ref());
}
