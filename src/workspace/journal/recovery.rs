//! Closes the journal of a turn that was killed.

use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::time::Duration;

use super::location::{Location, Storage};
use super::log::Log;
use super::{Author, Changes, Journal, Step};
use crate::protocol::Cancel;
use crate::workspace::scan::Change;

/// A few of the intervals at which a live turn touches its journal.
const HEARTBEAT_SLACK: Duration = Duration::from_millis(300);

impl Journal {
    fn read(file: File, location: Option<&Location>) -> io::Result<Option<Self>> {
        Ok(Storage::read(file, location)?.map(|(scope, storage, steps)| {
            let mut journal = Self::new(scope, storage);
            steps.into_iter().for_each(|step| journal.apply(step));
            journal
        }))
    }

    /// Runs in the supervisor, as soon as the turn's commands have ended, so that nothing later counts as the turn's.
    pub(in crate::workspace) fn close_abandoned(descriptor: OwnedFd) -> Option<Self> {
        let mut journal = Self::read(descriptor.into(), None).ok()??;
        if journal.open.all {
            journal.update(false);
        }
        journal.close_files();
        Some(journal)
    }

    /// For a turn whose supervisor was killed too. What has changed since its last sign of life may be anyone's.
    fn close_late(&mut self) -> io::Result<()> {
        let Some(log) = &self.storage.log else { return Ok(()) };
        let (alive_until, cancel) = (log.file.metadata()?.modified()? + HEARTBEAT_SLACK, Cancel::default());
        let mut step = match self.open.all {
            true => self.look(Author::Turn, &cancel).unwrap_or_default(),
            false => Step { named: self.look_at_named(self.open.files.iter()), ..Step::default() },
        };
        let _ = self.keep(&mut step, Author::Turn, &cancel);
        self.attribute(&mut step);
        let is_late = |change: &mut Change| change.after.is_some_and(|after| after.stat.is_touched_since(alive_until));
        step.late = step.changes.extract_if(.., |change| !self.storage.is_draft && is_late(change)).collect();
        step.open = Default::default();
        let _ = self.commit(step);
        Ok(())
    }
}

/// What a turn whose process died had changed. None if it has no journal.
pub fn recover_changes(location: &Location) -> io::Result<Option<Changes>> {
    let file = match Log::open_abandoned(&location.journal()) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
        opened => opened?,
    };
    let Some(mut journal) = Journal::read(file, Some(location))? else { return Ok(None) };
    // On another machine, the files are not there to look at.
    if journal.scope.root.is_dir() && (journal.open.all || !journal.open.files.is_empty()) {
        journal.close_late()?;
    }
    let reverted = journal.revert_protected(0, false);
    let mut changes = journal.finish();
    changes.warnings.extend(reverted);
    Ok(Some(changes))
}
