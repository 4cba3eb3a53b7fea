//! Room on the store's disk. Deleting needs room, so a little is held in reserve, and freed pages are given back.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use rustix::fs::{FallocateFlags, fallocate};

use super::connection::with_ending;
use super::wal_file::{WalFile, read_u32s};
use super::{Store, error};
use crate::file::available_bytes;
use crate::protocol::{Context, Kind, Result};

/// With less than this on its disk, a store may soon be unable to grow.
pub const LOW_SPACE_BYTES: u64 = 64 << 20;

const RESERVE: &str = "-reserve";
const MAX_RESERVE_BYTES: u64 = 1 << 20;
/// By this much the database may have yet to grow when the log is checkpointed. The reserve covers that.
const MAX_UNALLOCATED_BYTES: u64 = MAX_RESERVE_BYTES / 2;
/// Where the header of the database has the first page of the list of free pages, and their number.
const FREE_LIST_OFFSET: u64 = 32;

impl Store {
    pub(super) fn available_bytes(&self) -> u64 {
        self.path.as_deref().and_then(available_bytes).unwrap_or(u64::MAX)
    }

    /// Takes at most a quarter of what is free. A store works without its reserve, so this cannot fail.
    pub fn fill_reserve(&self) {
        let Some(path) = self.beside(RESERVE) else { return };
        let held = path.metadata().map_or(0, |file| file.blocks() * 512);
        if held >= MAX_RESERVE_BYTES {
            return;
        }
        let wanted = MAX_RESERVE_BYTES.min(self.available_bytes().saturating_add(held) / 4);
        let _ = grow(&path, wanted);
    }

    pub(super) fn release_reserve(&self) {
        if let Some(path) = self.beside(RESERVE) {
            release(&path, u64::MAX);
        }
    }

    /// Call this before a commit. A log that the database has no room to take in could never be emptied, and
    /// nothing could then be deleted.
    pub(super) fn allocate_growth(&self) -> Result<()> {
        let Some(path) = self.path.as_ref().filter(|_| cfg!(target_os = "linux")) else { return Ok(()) };
        let pragma = |sql| self.value::<u32>(sql, []).map(|number| u64::from(number.unwrap_or(0)));
        let pages = pragma("PRAGMA page_count")?;
        let page_size = self.page_size()?;
        let used = pages.saturating_sub(pragma("PRAGMA freelist_count")?) * page_size;
        match self.allocate(path, pages * page_size, used) {
            Err(cause) if matches!(cause.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded) => {
                Err(error::disk_full(cause))
            }
            _ => Ok(()),
        }
    }

    fn page_size(&self) -> Result<u64> {
        let known = &self.connection().page_size;
        if let Some(&size) = known.get() {
            return Ok(size);
        }
        let size = self.value::<u32>("PRAGMA page_size", [])?.unwrap_or(0);
        Ok(*known.get_or_init(|| size.into()))
    }

    fn allocate(&self, path: &Path, length: u64, used: u64) -> io::Result<()> {
        let mut found = path.metadata()?;
        if length > found.len() + MAX_UNALLOCATED_BYTES {
            fallocate(&*database_file(path)?, FallocateFlags::empty(), found.len(), length - found.len())?;
            found = path.metadata()?;
        }
        // Free pages that are used again are holes, and SQLite does not say which. So the reserve holds their room.
        let lacking = used.saturating_sub(found.blocks() * 512);
        if lacking > MAX_UNALLOCATED_BYTES {
            self.connection().db.cache_flush().map_err(io::Error::other)?;
            let lacking = lacking.min(self.wal_bytes());
            if lacking > MAX_UNALLOCATED_BYTES {
                grow(&with_ending(path, RESERVE), lacking + MAX_UNALLOCATED_BYTES)?;
            }
        }
        Ok(())
    }

    /// Call this once the log is checkpointed.
    pub(super) fn release_extra_reserve(&self) {
        let Some(path) = self.beside(RESERVE) else { return };
        let extra = path.metadata().map_or(0, |file| file.len().saturating_sub(MAX_RESERVE_BYTES));
        if extra > 0 {
            release(&path, extra);
        }
    }

    /// Whether [`Self::discard_free_pages`] does anything on this file system.
    pub(super) fn can_discard(&self) -> bool {
        const BEYOND_ANY_STORE: u64 = 1 << 40;
        let file = self.path.as_deref().and_then(|path| database_file(path).ok());
        file.is_some_and(|file| punch_hole(&file, BEYOND_ANY_STORE..BEYOND_ANY_STORE + 1).is_ok())
    }

    /// Gives the blocks of free pages back to the file system, which needs no room as `VACUUM` does. They then read
    /// as zeros. Call this only in [`Self::with_wal_locked`].
    pub(super) fn discard_free_pages(&self, wal: &WalFile) -> Result<()> {
        let Some(path) = self.path.as_deref().filter(|_| self.can_discard()) else { return Ok(()) };
        let doing = || format!("cannot give back the free space in {}", path.display());
        let file = database_file(path).or_kind(Kind::Store, doing)?;
        let unused = unused_ranges(&file, wal).or_kind(Kind::Store, doing)?;
        // The commit that freed them must outlast a power cut.
        wal.file.sync_data().or_kind(Kind::Store, doing)?;
        unused.into_iter().try_for_each(|range| punch_hole(&file, range)).or_kind(Kind::Store, doing)
    }
}

/// Gives up a part of the reserve of the database at `path`.
pub(super) fn release_some_reserve(path: &Path) {
    release(&with_ending(path, RESERVE), MAX_RESERVE_BYTES / 8);
}

fn grow(reserve: &Path, length: u64) -> io::Result<()> {
    let file = File::options().create(true).append(true).mode(0o600).open(reserve)?;
    Ok(fallocate(file, FallocateFlags::empty(), 0, length)?)
}

/// The file stays, since a full disk may have no room to make it again.
fn release(reserve: &Path, bytes: u64) {
    if let Ok(file) = File::options().write(true).open(reserve) {
        let _ = file.metadata().and_then(|found| file.set_len(found.len().saturating_sub(bytes)));
    }
}

/// The file is never closed: closing any descriptor of a file drops all the process's locks on it, SQLite's too.
fn database_file(path: &Path) -> io::Result<Arc<File>> {
    type ByIdentity = HashMap<(u64, u64), Arc<File>>;
    static OPEN: LazyLock<Mutex<ByIdentity>> = LazyLock::new(Mutex::default);
    let found = path.metadata()?;
    let mut open = OPEN.lock();
    let identity = (found.dev(), found.ino());
    if let Some(file) = open.get(&identity) {
        return Ok(file.clone());
    }
    let file = Arc::new(File::options().read(true).write(true).open(path)?);
    open.insert(identity, file.clone());
    Ok(file)
}

/// The bytes of the database that hold nothing. Free pages are listed in a chain of pages, each of which has the
/// number of the next, a count, and that many page numbers.
fn unused_ranges(database: &File, wal: &WalFile) -> io::Result<Vec<Range<u64>>> {
    let (in_wal, size) = (wal.page_offsets()?, wal.page_size);
    let start = |page: u32| u64::from(page - 1) * size;
    let locate = |page| in_wal.get(&page).map_or((database, start(page)), |&offset| (&wal.file, offset));
    let damaged = || io::Error::other("the list of free pages is damaged");
    let (file, offset) = locate(1);
    let [mut list_page, count] = read_u32s(file, offset + FREE_LIST_OFFSET)?;
    let (mut seen, mut ranges) = (BTreeSet::from([0, 1]), Vec::new());
    while list_page != 0 {
        let (file, offset) = locate(list_page);
        let [next, listed] = read_u32s(file, offset)?;
        let used = 8 + 4 * u64::from(listed);
        if used > size || !seen.insert(list_page) {
            return Err(damaged());
        }
        ranges.push(start(list_page) + used..start(list_page) + size);
        for at in (offset + 8..offset + used).step_by(4) {
            let [page] = read_u32s(file, at)?;
            if !seen.insert(page) {
                return Err(damaged());
            }
            ranges.push(start(page)..start(page) + size);
        }
        list_page = next;
    }
    if ranges.len() != count as usize {
        return Err(damaged());
    }
    ranges.retain(|range| !range.is_empty());
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, run| {
        let is_adjacent = run.end == next.start;
        if is_adjacent {
            run.end = next.end;
        }
        is_adjacent
    });
    Ok(ranges)
}

#[cfg(target_os = "linux")]
fn punch_hole(file: &File, range: Range<u64>) -> io::Result<()> {
    Ok(fallocate(file, FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE, range.start, range.end - range.start)?)
}

#[cfg(not(target_os = "linux"))]
fn punch_hole(_: &File, _: Range<u64>) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
