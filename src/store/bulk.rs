//! A long run of large transactions, such as an import.

use std::path::Path;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::JoinHandle;

use rusqlite::Connection;

use super::Store;

/// Spends 32 MiB of memory and about 256 MiB of log on speed. A second thread copies the log into the database and
/// waits for the disk, so that the writer's own checkpoints, which let the log begin anew, have little left to do.
pub struct BulkWriter<'a> {
    store: &'a Store,
    copier: Option<(SyncSender<()>, JoinHandle<()>)>,
}

impl<'a> BulkWriter<'a> {
    /// Whatever fails here only makes the writing slower.
    pub fn new(store: &'a Store) -> Self {
        let _ = store.connection().db.execute_batch("PRAGMA cache_size = -32768; PRAGMA wal_autocheckpoint = 32768");
        let copier = store.path.as_deref().and_then(start_copier);
        Self { store, copier }
    }

    /// Call this after each transaction.
    pub fn committed(&self) {
        if let Some((sender, _)) = &self.copier {
            let _ = sender.try_send(());
        }
    }
}

/// Starts a thread that checkpoints the database at `path` for each message.
fn start_copier(path: &Path) -> Option<(SyncSender<()>, JoinHandle<()>)> {
    let db = Connection::open(path).ok()?;
    let (sender, commits) = sync_channel(1);
    let copy = move || {
        for () in commits {
            let _ = db.execute_batch("PRAGMA wal_checkpoint(PASSIVE)");
        }
    };
    Some((sender, std::thread::Builder::new().spawn(copy).ok()?))
}

impl Drop for BulkWriter<'_> {
    fn drop(&mut self) {
        if let Some((sender, copier)) = self.copier.take() {
            drop(sender);
            let _ = copier.join();
        }
        let _ = self.store.connection().db.execute_batch("PRAGMA cache_size = -2000; PRAGMA wal_autocheckpoint = 1000");
    }
}
