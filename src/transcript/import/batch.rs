//! Gathers what was read, and stores it in short transactions. No lock is held while reading.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::merge::Merge;
use super::{Item, Report, Sink};
use crate::protocol::Result;
use crate::store::{BulkWriter, Store};

const MAX_BYTES: usize = 8 << 20;
/// How long a transaction goes on taking items. With their indexing, a live turn waits about twice that.
const LONGEST_HOLD: Duration = Duration::from_millis(250);
/// SQLite's lock is not fair: those who wait get it only if they find it free.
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
        while start.elapsed() < LONGEST_HOLD
            && let Some(item) = self.items.pop_front()
        {
            if let Item::Session(header) = item {
                self.merge = Some(Merge::open(self.store, self.report, header.0, header.1)?);
                is_checked = false;
                continue;
            }
            let Some(merge) = &mut self.merge else { continue };
            if std::mem::replace(&mut is_checked, true) || merge.may_write()? {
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
