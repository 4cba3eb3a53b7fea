//! A long run of large transactions, such as an import.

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
    /// Whatever fails here only makes it slower.
    pub fn new(store: &'a Store) -> Self {
        let _ = store.link().db.execute_batch("PRAGMA cache_size = -32768; PRAGMA wal_autocheckpoint = 32768");
        let copier = store.path.as_ref().and_then(|path| {
            let (db, (sender, commits)) = (Connection::open(path).ok()?, sync_channel(1));
            let copy = move || commits.iter().for_each(|()| _ = db.execute_batch("PRAGMA wal_checkpoint(PASSIVE)"));
            Some((sender, std::thread::Builder::new().spawn(copy).ok()?))
        });
        Self { store, copier }
    }

    /// Call this after each transaction.
    pub fn committed(&self) {
        self.copier.iter().for_each(|(sender, _)| _ = sender.try_send(()));
    }
}

impl Drop for BulkWriter<'_> {
    fn drop(&mut self) {
        if let Some((sender, copier)) = self.copier.take() {
            drop(sender);
            let _ = copier.join();
        }
        let _ = self.store.link().db.execute_batch("PRAGMA cache_size = -2000; PRAGMA wal_autocheckpoint = 1000");
    }
}
