//! Gathers what was read, and stores it in short transactions. No lock is held while reading.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::item::{Item, Sink};
use super::merge::Merge;
use super::report::Report;
use crate::protocol::Result;
use crate::store::{BulkWriter, Store};

const MAX_BYTES: usize = 8 << 20;
/// How long a transaction goes on taking items. With their indexing, a live turn waits about twice that.
const MAX_TRANSACTION_TIME: Duration = Duration::from_millis(250);
/// SQLite's lock is not fair: a waiting writer gets it only if it finds it free, so transactions leave a gap.
const PAUSE: Duration = Duration::from_millis(10);

pub(super) struct Batch<'a> {
    store: &'a Store,
    bulk: BulkWriter<'a>,
    report: &'a Report<'a>,
    items: VecDeque<Item>,
    bytes: usize,
    /// None while the items are those of a session that is in use.
    merge: Option<Merge<'a>>,
}

impl<'a> Batch<'a> {
    pub fn new(store: &'a Store, report: &'a Report<'a>) -> Self {
        Self { store, bulk: BulkWriter::new(store), report, items: VecDeque::new(), bytes: 0, merge: None }
    }

    pub fn flush(&mut self) -> Result<()> {
        while !self.items.is_empty() {
            self.store.write(|| self.write_some())?;
            self.bulk.committed();
            self.report.tell();
            if !self.items.is_empty() {
                std::thread::sleep(PAUSE);
            }
        }
        self.bytes = 0;
        Ok(())
    }

    fn write_some(&mut self) -> Result<()> {
        let (start, mut is_checked) = (Instant::now(), false);
        while start.elapsed() < MAX_TRANSACTION_TIME
            && let Some(item) = self.items.pop_front()
        {
            if let Item::Session(header) = item {
                self.merge = Some(Merge::open(self.store, self.report, header.0, header.1)?);
                is_checked = false;
                continue;
            }
            let Some(merge) = &mut self.merge else { continue };
            if is_checked || merge.may_write()? {
                is_checked = true;
                merge.add(item)?;
            } else {
                self.merge = None;
            }
        }
        Ok(())
    }
}

impl Sink for Batch<'_> {
    fn push(&mut self, item: Item, bytes: usize) -> Result<()> {
        self.items.push_back(item);
        self.bytes += bytes + size_of::<Item>();
        if self.bytes > MAX_BYTES { self.flush() } else { Ok(()) }
    }
}
