//! Closes the journal of a turn that was killed.

use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::time::{Duration, SystemTime};

use super::location::JournalLocation;
use super::log::JournalLog;
use super::step::JournalStep;
use super::storage::JournalStorage;
use super::{Author, Journal, TurnChanges};
use crate::file::linkless;
use crate::protocol::Cancel;
use crate::workspace::scan::StateChange;

/// A few of the intervals at which a live turn touches its journal.
const HEARTBEAT_SLACK: Duration = Duration::from_millis(300);

impl Journal {
    fn read(file: File, location: Option<&JournalLocation>) -> io::Result<Option<Self>> {
        Ok(JournalStorage::read(file, location)?.map(|(scope, storage, steps)| {
            let mut journal = Self::new(scope, storage);
            for step in steps {
                journal.apply(step);
            }
            journal
        }))
    }

    /// Runs in the supervisor, as soon as the turn's commands have ended, so that nothing later counts as the turn's.
    pub(in crate::workspace) fn close_abandoned(descriptor: OwnedFd) -> Option<Self> {
        let ended = SystemTime::now();
        let mut journal = Self::read(descriptor.into(), None).ok()??;
        journal.close_dead(ended);
        Some(journal)
    }

    /// What has changed since the turn was last known to be alive may be anyone's.
    fn close_dead(&mut self, alive_until: SystemTime) {
        linkless::remove_unfinished(self.open.files.iter().map(|name| self.scope.absolute(name.path())));
        let cancel = Cancel::default();
        let mut step = match self.open.all {
            true => self.scan_files(Author::Turn, &cancel).unwrap_or_default(),
            false if self.open.files.is_empty() => return,
            false => JournalStep { named: self.scan_named(self.open.files.iter()), ..JournalStep::default() },
        };
        let _ = self.keep(&mut step, Author::Turn, &cancel);
        self.attribute(&mut step);
        let is_late =
            |change: &mut StateChange| change.after.is_some_and(|after| after.stat.is_touched_after(alive_until));
        step.late = step.changes.extract_if(.., |change| !self.storage.is_draft && is_late(change)).collect();
        step.open = Default::default();
        let _ = self.commit(step);
    }
}

/// What a turn whose process died had changed. None if it has no journal.
pub fn recover_changes(location: &JournalLocation) -> io::Result<Option<TurnChanges>> {
    let file = match JournalLog::open_abandoned(&location.journal()) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
        opened => opened?,
    };
    // This counts only if the supervisor was killed too, and so left the journal open.
    let alive_until = file.metadata()?.modified()? + HEARTBEAT_SLACK;
    let Some(mut journal) = Journal::read(file, Some(location))? else { return Ok(None) };
    // On another machine, the files are not there to look at.
    if journal.scope.root.is_dir() {
        journal.close_dead(alive_until);
    }
    let reverted = journal.revert_protected(Default::default(), false);
    let mut changes = journal.finish();
    changes.warnings.extend(reverted);
    Ok(Some(changes))
}
