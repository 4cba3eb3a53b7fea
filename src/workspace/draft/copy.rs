//! Copying many files into a draft, on every core. No link is followed on either side.

use std::ffi::{OsStr, OsString};
use std::fs::{File, Metadata};
use std::io::{self, Read, Seek, Write};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use rustix::fs::{Mode, OFlags, Timespec, Timestamps, UTIME_OMIT};

use super::base::{Base, BaseFile, BaseIndex, FileStamp, MAX_PACKED_BYTES, StoredContent};
use super::{Draft, DraftSource};
use crate::file::linkless;
use crate::workspace::file_state::Stat;
use crate::workspace::versions;

const READ_FLAGS: OFlags = OFlags::RDONLY.union(OFlags::NONBLOCK).union(OFlags::NOCTTY);
const FILES_PER_BATCH: usize = 500;
/// Making a file often waits for the disk, to read the place of its inode.
const THREADS_PER_CORE: usize = 3;
/// More threads would only wait for the file system's locks.
const MAX_THREADS: usize = 8;

/// Fills a new draft and its base.
pub(super) fn copy_sources(draft: &Draft, source: &DraftSource) -> io::Result<()> {
    let root = draft.root();
    let mut base = Base::with_index(draft, BaseIndex::default())?;
    let entries = in_batches(&source.files, |files| {
        let mut batch =
            CopyBatch { base: &base, writer: FileWriter::default(), bytes: Vec::new(), held: 0, entries: Vec::new() };
        for (path, stat) in files {
            let from = source.root.join(path);
            match batch.copy(&from, stat, &root.join(path)) {
                Ok(entry) => {
                    batch.add(path, BaseFile { in_checkout: FileStamp::unless_recent(stat, source.taken), ..entry })?
                }
                // The file has just been deleted, or the index lists it behind what is now a link.
                Err(_) if versions::direct_stat(&from).is_none() => {}
                Err(cause) => return Err(cannot_copy(path, cause)),
            }
        }
        batch.flush().map(|()| batch.entries)
    })?;
    base.index.entries.extend(entries);
    base.save(draft)
}

pub(super) fn cannot_copy(path: &Path, cause: io::Error) -> io::Error {
    io::Error::new(cause.kind(), format!("cannot copy {}: {cause}", path.display()))
}

/// Copies sources, and adds the small ones to the base many at a time.
struct CopyBatch<'a> {
    base: &'a Base,
    writer: FileWriter,
    /// Not yet in the base. The offsets of the last `held` entries count from the start of these.
    bytes: Vec<u8>,
    held: usize,
    entries: Vec<(OsString, BaseFile)>,
}

impl CopyBatch<'_> {
    /// `stat` is older than the bytes that are read, so a change in between is noticed by the next turn.
    fn copy(&mut self, from: &Path, stat: &Stat, to: &Path) -> io::Result<BaseFile> {
        let start = self.bytes.len();
        let in_draft = if stat.is_link {
            let target = from.read_link()?;
            self.writer.link(to, &target)?;
            self.bytes.extend(target.as_os_str().as_bytes());
            FileStamp::default()
        } else if stat.size > MAX_PACKED_BYTES {
            let mut file = open(from)?.0;
            let (mut copy, copied) = self.writer.file(to, stat, |copy| io::copy(&mut file, copy).map(drop))?;
            // The user may be writing to the original, and the two copies must agree.
            copy.rewind()?;
            let content = self.base.add_separate(&mut copy)?;
            return Ok(BaseFile { in_draft: FileStamp::of(&copied), ..BaseFile::new(stat.mode, content) });
        } else {
            let mut file = File::from(linkless::open(from, READ_FLAGS)?);
            // One read does, unless the size has changed.
            self.bytes.resize(start + stat.size as usize + 1, 0);
            let count = file.read(&mut self.bytes[start..])?;
            self.bytes.truncate(start + count);
            if count as u64 != stat.size {
                file.read_to_end(&mut self.bytes)?;
            }
            FileStamp::of(&self.writer.file(to, stat, |copy| copy.write_all(&self.bytes[start..]))?.1)
        };
        let content = StoredContent::Packed { offset: start as u64, size: (self.bytes.len() - start) as u64 };
        Ok(BaseFile { in_draft, ..BaseFile::new(stat.mode, content) })
    }

    fn add(&mut self, path: &Path, entry: BaseFile) -> io::Result<()> {
        self.entries.push((path.into(), entry));
        self.held += 1;
        if self.bytes.len() as u64 > MAX_PACKED_BYTES { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        let start = self.base.pack(&self.bytes)?;
        for (_, entry) in self.entries.iter_mut().rev().take(std::mem::take(&mut self.held)) {
            if let StoredContent::Packed { offset, .. } = &mut entry.content {
                *offset += start;
            }
        }
        self.bytes.clear();
        Ok(())
    }
}

pub(super) fn open(path: &Path) -> io::Result<(File, Metadata)> {
    let file = File::from(linkless::open(path, READ_FLAGS)?);
    let found = file.metadata()?;
    if found.is_file() { Ok((file, found)) } else { Err(io::ErrorKind::NotFound.into()) }
}

/// Gives all that `work` gives for each run of neighbouring items, in no order. After a failure no more is begun.
pub(super) fn in_batches<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(&[T]) -> io::Result<Vec<R>> + Sync,
) -> io::Result<Vec<R>> {
    let next = AtomicUsize::new(0);
    let take_batches = || -> io::Result<Vec<R>> {
        let mut results = Vec::new();
        while let Some(batch) = items.chunks(FILES_PER_BATCH).nth(next.fetch_add(1, Ordering::Relaxed)) {
            match work(batch) {
                Ok(done) => results.extend(done),
                Err(cause) => {
                    next.store(items.len(), Ordering::Relaxed);
                    return Err(cause);
                }
            }
        }
        Ok(results)
    };
    if items.len() <= FILES_PER_BATCH {
        return take_batches();
    }
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| {
        let threads: Vec<_> =
            (0..(cores * THREADS_PER_CORE).min(MAX_THREADS)).map(|_| scope.spawn(take_batches)).collect();
        let mut results = Vec::new();
        for thread in threads {
            results.extend(thread.join().expect("copying files does not panic")?);
        }
        Ok(results)
    })
}

/// Makes files where nothing is yet, with their folders.
#[derive(Default)]
pub(super) struct FileWriter {
    /// The folder of the last file, which the next file is likely to share.
    folder: Option<(PathBuf, OwnedFd)>,
}

impl FileWriter {
    fn folder_of<'a>(&mut self, path: &'a Path) -> io::Result<(&OwnedFd, &'a OsStr)> {
        let (parent, name) = path.parent().zip(path.file_name()).ok_or(io::ErrorKind::InvalidInput)?;
        let folder = match self.folder.take().filter(|(known, _)| known.as_os_str() == parent.as_os_str()) {
            Some(folder) => folder,
            None => (parent.to_owned(), linkless::create_folders(parent)?),
        };
        Ok((&self.folder.insert(folder).1, name))
    }

    pub fn link(&mut self, path: &Path, target: &Path) -> io::Result<()> {
        let (folder, name) = self.folder_of(path)?;
        Ok(rustix::fs::symlinkat(target, folder, name)?)
    }

    /// The file gets the mode of `original`, and its time too, since the index and build tools go by that.
    pub fn file(
        &mut self,
        path: &Path,
        original: &Stat,
        fill: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> io::Result<(File, Stat)> {
        let (folder, name) = self.folder_of(path)?;
        let flags = OFlags::RDWR | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
        let permissions = original.mode & 0o777;
        let mut file = File::from(rustix::fs::openat(folder, name, flags, Mode::from_raw_mode(permissions as _))?);
        fill(&mut file)?;
        let last_modification = Timespec { tv_sec: original.modified.0, tv_nsec: original.modified.1 as _ };
        let last_access = Timespec { tv_sec: 0, tv_nsec: UTIME_OMIT };
        rustix::fs::futimens(&file, &Timestamps { last_access, last_modification })?;
        let mut made = file.metadata()?;
        if made.mode() & 0o777 != permissions {
            file.set_permissions(PermissionsExt::from_mode(permissions))?;
            made = file.metadata()?;
        }
        Ok((file, made.into()))
    }
}
