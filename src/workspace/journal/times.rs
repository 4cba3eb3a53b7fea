//! When the turn's changes took place, which a file's own time does not tell once an older copy is moved over it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{File, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::{CLOCK_TICK, Journal};
use crate::file::linkless;
use crate::workspace::scan::{FileClass, StateChange};

impl Journal {
    /// When a file tool last wrote a file, or a command last changed one that was there before. Files that commands
    /// add do not count, since servers write logs.
    pub(in crate::workspace) fn last_edit(&self) -> SystemTime {
        let mut is_new = BTreeMap::new();
        for change in self.changes.iter().filter(|change| change.class() == FileClass::Source) {
            is_new.entry(&change.path).or_insert(change.before.is_none() && !self.named.contains_key(&change.path));
        }
        // A removal shows in the time of the folder above.
        let time = |path: PathBuf| path.ancestors().find_map(|path| path.symlink_metadata().ok()?.modified().ok());
        let edited = is_new.into_iter().filter(|(_, is_new)| !is_new);
        let times = edited.filter_map(|(path, _)| time(self.scope.absolute(path.path())));
        times.chain(self.backdated().into_iter().map(|(_, arrived)| arrived)).max().unwrap_or(UNIX_EPOCH)
    }

    /// The sources that the turn has replaced with older files, each with the time when that happened.
    pub(in crate::workspace) fn backdated(&self) -> Vec<(PathBuf, SystemTime)> {
        let is_replacement = |change: &&StateChange| {
            change.class() == FileClass::Source
                && change.before.is_some_and(|before| change.after.is_none_or(|after| after.stat != before.stat))
                && !self.scope.protected.matches(change.path.path())
        };
        let replaced: BTreeSet<_> = self.changes.iter().filter(is_replacement).map(|it| it.path.path()).collect();
        let arrival = |path: &Path| {
            let file = self.scope.absolute(path);
            let modified = file.symlink_metadata().ok().filter(Metadata::is_file)?.modified().ok()?;
            let places = file.ancestors().take_while(|place| *place != self.scope.root);
            let arrived = places.filter_map(|place| moved_at(&place.symlink_metadata().ok()?)).max()?;
            (arrived > modified).then_some((file, arrived))
        };
        replaced.into_iter().filter_map(arrival).collect()
    }

    /// Dates those files by their arrival. Else make and cargo take what was built from another version for fresh.
    pub(in crate::workspace) fn correct_times(&self) {
        for (file, arrived) in self.backdated() {
            let _ = linkless::open_regular(&file).and_then(|file: File| file.set_modified(arrived));
        }
    }
}

/// A move, and a copy that keeps times, change the time of status alone.
fn moved_at(found: &Metadata) -> Option<SystemTime> {
    let status_changed = UNIX_EPOCH + Duration::new(found.ctime().try_into().ok()?, found.ctime_nsec() as u32);
    (found.modified().ok()? + CLOCK_TICK < status_changed).then_some(status_changed)
}
