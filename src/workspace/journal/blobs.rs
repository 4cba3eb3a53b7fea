//! The bytes of tracked files, from the objects of a workspace's repositories and of their mirrors.

use std::collections::HashSet;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::Arc;

use git2::{Odb, Oid};
use parking_lot::Mutex;

use super::mirror::Mirror;
use super::scratch_repository::ScratchRepository;
use crate::protocol::{KeptFile, Version};
use crate::workspace::git_index::ObjectId;
use crate::workspace::scan::{ContentOrigin, FileState};
use crate::workspace::versions::{self, MAX_KEPT_BYTES};

/// A blob is read whole.
const MAX_BLOB_BYTES: u64 = 1 << 30;
const SIZES_FILE: &str = "exact-blobs";

/// No configuration is read, and nothing is written to a repository.
pub(super) struct Blobs {
    git_dirs: Vec<PathBuf>,
    sha1: Mutex<Option<Odb<'static>>>,
    /// libgit2 does not read SHA-256 objects, so git does.
    sha256: Mutex<Option<CatFile>>,
}

impl Blobs {
    pub fn new(mirrors: &[Mirror]) -> Arc<Self> {
        let git_dirs = mirrors.iter().flat_map(|mirror| [mirror.git_dir.clone(), mirror.folder.clone()]).collect();
        Arc::new(Self { git_dirs, sha1: Mutex::default(), sha256: Mutex::default() })
    }

    /// None unless the file is in git, or if a filter made it of something else.
    pub fn version(self: &Arc<Self>, &FileState { stat, origin, .. }: &FileState) -> Option<Version> {
        let (ContentOrigin::Blob(id) | ContentOrigin::Text(id) | ContentOrigin::Filtered(id)) = origin else {
            return None;
        };
        if matches!(origin, ContentOrigin::Filtered(_)) {
            let object = self.lfs_object(&self.read(id).ok()?)?;
            return object.metadata().is_ok_and(|it| it.len() == stat.size).then(|| versions::in_file(&object, &stat));
        }
        let blobs = self.clone();
        let load = move || blobs.checked_out(id, stat.size);
        let file = KeptFile::new(stat.is_link, stat.mode, (stat.size <= MAX_BLOB_BYTES).then(&load)?.ok()?);
        let version = if stat.size <= MAX_KEPT_BYTES { Version::Kept } else { Version::Large };
        Some(version(file.loaded_by(stat.size, load)))
    }

    /// Marks for copying the text files that their blobs do not reproduce, such as those with mixed line ends.
    /// The others are remembered in `backup`, since asking git takes longer than all the rest of a scan.
    pub fn check_text(&self, files: Vec<&mut FileState>, backup: &Path) {
        let mark = |id: ObjectId, size: u64| id.as_bytes().first_chunk().map_or(0, |it| u64::from_le_bytes(*it)) ^ size;
        let remembered = std::fs::read(backup.join(SIZES_FILE)).unwrap_or_default();
        let remembered: HashSet<_> = remembered.as_chunks().0.iter().map(|mark| u64::from_le_bytes(*mark)).collect();
        let (mut exact, mut has_news) = (Vec::new(), false);
        for state in files {
            let (ContentOrigin::Text(id), size) = (state.origin, state.stat.size) else { continue };
            let is_known = remembered.contains(&mark(id, size));
            if is_known || self.size(id) == Some(size) || size <= MAX_KEPT_BYTES && self.checked_out(id, size).is_ok() {
                exact.extend(mark(id, size).to_le_bytes());
                has_news |= !is_known;
            } else {
                state.origin = ContentOrigin::Filtered(id);
            }
        }
        if has_news {
            let _ = crate::file::write_atomically(&backup.join(SIZES_FILE), &exact);
        }
    }

    /// What git checked out as a file of `size` bytes.
    fn checked_out(&self, id: ObjectId, size: u64) -> io::Result<Vec<u8>> {
        let blob = self.read(id)?;
        let bytes = if blob.len() as u64 == size { blob } else { with_crlf(&blob) };
        if bytes.len() as u64 == size { Ok(bytes) } else { Err(io::Error::other("git has converted it")) }
    }

    fn lfs_object(&self, pointer: &[u8]) -> Option<PathBuf> {
        let hash = str::from_utf8(pointer).ok()?.lines().find_map(|line| line.strip_prefix("oid sha256:"))?;
        let hash = Some(hash).filter(|hash| hash.len() == 64 && hash.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
        let relative = format!("lfs/objects/{}/{}/{hash}", &hash[..2], &hash[2..4]);
        self.git_dirs.iter().map(|dir| dir.join(&relative)).find(|object| object.is_file())
    }

    fn size(&self, id: ObjectId) -> Option<u64> {
        let oid = Oid::from_bytes(id.as_bytes()).ok()?;
        self.with_odb(|odb| odb.read_header(oid)).ok().map(|(size, _)| size as u64)
    }

    fn read(&self, id: ObjectId) -> io::Result<Vec<u8>> {
        if let Ok(oid) = Oid::from_bytes(id.as_bytes()) {
            return self.with_odb(|odb| Ok(odb.read(oid)?.data().to_owned()));
        }
        let mut slot = self.sha256.lock();
        let git = slot.take().map_or_else(|| CatFile::start(&self.stores()), Ok)?;
        slot.insert(git).read(id)
    }

    fn with_odb<T>(&self, work: impl FnOnce(&Odb) -> Result<T, git2::Error>) -> io::Result<T> {
        let open = || {
            let odb = Odb::new()?;
            for store in self.stores().iter().filter_map(|store| store.to_str()) {
                let _ = odb.add_disk_alternate(store);
            }
            Ok(odb)
        };
        let mut slot = self.sha1.lock();
        slot.take().map_or_else(open, Ok).and_then(|odb| work(slot.insert(odb))).map_err(io::Error::other)
    }

    fn stores(&self) -> Vec<PathBuf> {
        self.git_dirs.iter().map(|dir| dir.join("objects")).filter(|store| store.is_dir()).collect()
    }
}

/// A running `git cat-file --batch`.
struct CatFile {
    process: Child,
    output: BufReader<ChildStdout>,
    _repository: ScratchRepository,
}

impl CatFile {
    fn start(stores: &[PathBuf]) -> io::Result<Self> {
        let repository = ScratchRepository::new(stores, true, false)?;
        let mut git = repository.git();
        let mut process = git.args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let output = BufReader::new(process.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        Ok(Self { process, output, _repository: repository })
    }

    fn read(&mut self, id: ObjectId) -> io::Result<Vec<u8>> {
        writeln!(self.process.stdin.as_ref().ok_or(io::ErrorKind::BrokenPipe)?, "{}", id.hex())?;
        let mut header = String::new();
        self.output.read_line(&mut header)?;
        let size = header.split_whitespace().nth(2).and_then(|size| size.parse::<usize>().ok());
        let mut bytes = vec![0; size.ok_or_else(|| io::Error::other("git no longer has it"))? + 1];
        self.output.read_exact(&mut bytes)?;
        bytes.pop();
        Ok(bytes)
    }
}

impl Drop for CatFile {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn with_crlf(bytes: &[u8]) -> Vec<u8> {
    let lines = bytes.split_inclusive(|&byte| byte == b'\n');
    let parts = lines.flat_map(|line| match line.strip_suffix(b"\n") {
        Some(text) if !text.ends_with(b"\r") => [text, b"\r\n"],
        _ => [line, b""],
    });
    parts.flatten().copied().collect()
}
