//! Wakes the followers of a session after each commit to its log.

use std::io::Write;
use std::path::PathBuf;

use super::fifo::{self, FifoReader};
use super::{SessionKey, Store};
use crate::protocol::{Error, Kind, Result, new_id};

/// Make this first, then read the log, then wait: no commit can slip between the three.
pub struct CommitListener {
    reader: FifoReader,
    _folder: RemovedIfEmpty,
}

struct RemovedIfEmpty(PathBuf);

impl Drop for RemovedIfEmpty {
    fn drop(&mut self) {
        let _ = std::fs::remove_dir(&self.0);
    }
}

impl CommitListener {
    pub async fn next_commit(&self) -> Result<()> {
        self.reader.signalled().await
    }
}

impl Store {
    pub fn listen_for_commits(&self, session: SessionKey) -> Result<CommitListener> {
        let folder =
            self.listener_folder(session).ok_or_else(|| Error::new(Kind::Store, "nothing is stored to follow"))?;
        // `notify_listeners` removes pipes that nobody reads, which ours is for a moment. So the pipe gets a
        // name without an ending, as that looks for, only once it is open.
        let id = new_id();
        let reader = FifoReader::create(folder.join(format!("{id}.new")))?.renamed(folder.join(id))?;
        Ok(CommitListener { reader, _folder: RemovedIfEmpty(folder) })
    }

    /// Costs one failed system call when nobody follows.
    pub(super) fn notify_listeners(&self, session: SessionKey) {
        let Some(Ok(entries)) = self.listener_folder(session).map(std::fs::read_dir) else { return };
        for path in entries.flatten().map(|entry| entry.path()).filter(|path| path.extension().is_none()) {
            // A follower that cannot be told must not fail the turn, and a full pipe wakes its reader anyway.
            let _ = match fifo::connect(&path) {
                Ok(Some(mut pipe)) => pipe.write_all(b"!"),
                Ok(None) => std::fs::remove_file(&path),
                Err(error) => Err(error),
            };
        }
    }

    fn listener_folder(&self, session: SessionKey) -> Option<PathBuf> {
        self.run_path(format!("followers-{}", session.0))
    }
}
