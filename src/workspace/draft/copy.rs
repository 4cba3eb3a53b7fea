//! Copying many files into a draft, on every core. No link is followed on either side.

use std::ffi::OsStr;
use std::fs::{File, Metadata};
use std::io::{self, Read, Seek, Write};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use rustix::fs::{Mode, OFlags};

use super::base::{Base, Entry, Index, MAX_PACKED_BYTES, Stamp};
use super::{Draft, DraftSource};
use crate::file::linkless;
use crate::workspace::file_state::Stat;
use crate::workspace::versions;

const FILES_PER_BATCH: usize = 500;
/// More would only wait for the file system's locks.
const MAX_THREADS: usize = 8;

/// Fills a new draft and its base.
pub(super) fn copy_sources(draft: &Draft, source: &DraftSource) -> io::Result<()> {
    let (root, mut base) = (draft.root(), Base::with_index(draft, Index::default())?);
    let entries = in_parallel(&source.files, |writer, (path, stat)| {
        let from = source.root.join(path);
        match copy_source(writer, &base, &from, stat, &root.join(path)) {
            Ok(entry) => {
                Ok(Some((path.into(), Entry { in_checkout: Stamp::unless_recent(stat, source.taken), ..entry })))
            }
            // It has just been deleted, or the index lists it behind what is now a link.
            Err(_) if versions::direct_stat(&from).is_none() => Ok(None),
            Err(cause) => Err(cannot_copy(path, cause)),
        }
    })?;
    base.index.entries.extend(entries);
    base.save(draft)
}

pub(super) fn cannot_copy(path: &Path, cause: io::Error) -> io::Error {
    io::Error::new(cause.kind(), format!("cannot copy {}: {cause}", path.display()))
}

fn copy_source(writer: &mut Writer, base: &Base, from: &Path, stat: &Stat, to: &Path) -> io::Result<Entry> {
    if stat.is_link {
        let target = from.read_link()?;
        writer.link(to, &target)?;
        return Ok(Entry::new(stat.mode, base.add_bytes(target.as_os_str().as_bytes())?));
    }
    let (mut file, found) = open(from)?;
    let (content, copied) = if found.len() > MAX_PACKED_BYTES {
        let (mut copy, copied) = writer.file(to, &found, |copy| io::copy(&mut file, copy).map(drop))?;
        // The user may be writing to the original, and the two copies must agree.
        copy.rewind()?;
        (base.add_separate(&mut copy)?, copied)
    } else {
        let mut bytes = Vec::with_capacity(found.len() as usize);
        file.take(found.len()).read_to_end(&mut bytes)?;
        (base.add_bytes(&bytes)?, writer.file(to, &found, |copy| copy.write_all(&bytes))?.1)
    };
    Ok(Entry { in_draft: Stamp::of(&copied.into()), ..Entry::new(found.mode(), content) })
}

pub(super) fn open(path: &Path) -> io::Result<(File, Metadata)> {
    let file = File::from(linkless::open(path, OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOCTTY)?);
    let found = file.metadata()?;
    if found.is_file() { Ok((file, found)) } else { Err(io::ErrorKind::NotFound.into()) }
}

/// Gives all that `work` gives, in no order. Each thread has a writer of its own.
pub(super) fn in_parallel<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(&mut Writer, &T) -> io::Result<Option<R>> + Sync,
) -> io::Result<Vec<R>> {
    let next = AtomicUsize::new(0);
    let take_batches = || -> io::Result<Vec<R>> {
        let (mut writer, mut results) = (Writer::default(), Vec::new());
        while let Some(batch) = items.chunks(FILES_PER_BATCH).nth(next.fetch_add(1, Ordering::Relaxed)) {
            for item in batch {
                results.extend(work(&mut writer, item).inspect_err(|_| next.store(items.len(), Ordering::Relaxed))?);
            }
        }
        Ok(results)
    };
    if items.len() <= FILES_PER_BATCH {
        return take_batches();
    }
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..cores.min(MAX_THREADS)).map(|_| scope.spawn(take_batches)).collect();
        let mut results = Vec::new();
        for thread in threads {
            results.extend(thread.join().expect("copying files does not panic")?);
        }
        Ok(results)
    })
}

/// Makes files where nothing is yet, with their folders.
#[derive(Default)]
pub(super) struct Writer {
    /// That of the last file, which the next is likely to share.
    folder: Option<(PathBuf, OwnedFd)>,
}

impl Writer {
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
        original: &Metadata,
        fill: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> io::Result<(File, Metadata)> {
        let (folder, name) = self.folder_of(path)?;
        let flags = OFlags::RDWR | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
        let permissions = original.mode() & 0o777;
        let mut file = File::from(rustix::fs::openat(folder, name, flags, Mode::from_raw_mode(permissions as _))?);
        fill(&mut file)?;
        file.set_modified(original.modified()?)?;
        let mut made = file.metadata()?;
        if made.mode() & 0o777 != permissions {
            file.set_permissions(PermissionsExt::from_mode(permissions))?;
            made = file.metadata()?;
        }
        Ok((file, made))
    }
}
