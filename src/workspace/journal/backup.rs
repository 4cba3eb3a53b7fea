//! Copies of the files that git could not bring back, made before anything can change them.
//!
//! A copy is named by its file's stat, so the turns in one checkout share it, and only the first pays for it.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use crate::file::{available_bytes, linkless, remove_all};
use crate::protocol::{Cancel, KeptFile, Version};
use crate::secret::{Cipher, is_env_file};
use crate::workspace::file_state::Stat;
use crate::workspace::scan::{ContentOrigin, FileClass, FileState};
use crate::workspace::versions::{self, MAX_KEPT_BYTES};

const COPIES: &str = "copies";
/// Has a folder for each turn that may still need the copies, with the links that it made.
const TURNS: &str = "turns";
const MAX_UNUSED_AGE: Duration = Duration::from_secs(7 * 24 * 3600);
/// A killed turn is recovered by the next command that reads the store, which may be long in coming.
const MAX_ABANDONED_AGE: Duration = Duration::from_secs(90 * 24 * 3600);
/// What making a file counts for against a budget.
const FILE_COST: u64 = 4096;
/// Left free for the store. A turn whose end cannot be recorded holds on to its copies, and nothing could prune them.
const STORE_ROOM_BYTES: u64 = 1 << 20;

/// How much one scan of the workspace may copy or link. Small sources come first, and bulk last.
pub(super) struct CopyBudget {
    pub bytes: u64,
    pub large_bytes: u64,
    pub links: usize,
}

pub(super) struct Backup {
    pub folder: PathBuf,
    turn: PathBuf,
    cipher: Arc<Cipher>,
    /// Shared by the turns that use the folder.
    lock: File,
    /// The copies that were there at first, or have been made.
    known: HashSet<OsString>,
    made: Vec<OsString>,
}

impl Backup {
    pub fn open(folder: &Path, turn: &str, cipher: Cipher) -> io::Result<Self> {
        let create = |folder: &Path| DirBuilder::new().recursive(true).mode(0o700).create(folder);
        create(&folder.join(COPIES))?;
        let folder = folder.canonicalize()?;
        let lock = File::open(&folder)?;
        let turn = folder.join(TURNS).join(turn);
        let _ = lock.lock_shared();
        create(&turn)?;
        let known = folder.join(COPIES).read_dir()?.flatten().map(|entry| entry.file_name()).collect();
        Ok(Self { folder, turn, cipher: Arc::new(cipher), lock, known, made: Vec::new() })
    }

    /// Gives each file its origin. Fails if a copy that is due cannot be written.
    pub fn keep(
        &mut self,
        mut files: Vec<(PathBuf, &mut FileState)>,
        mut budget: CopyBudget,
        cancel: &Cancel,
    ) -> io::Result<()> {
        let is_env = |path: &Path| path.file_name().is_some_and(|name| is_env_file(&name.to_string_lossy()));
        files.sort_by_cached_key(|(path, it)| (if is_env(path) { FileClass::Source } else { it.class }, it.stat.size));
        let mut failure = None;
        for (path, state) in files {
            let is_wanted = failure.is_none() && cancel.reason().is_none();
            let kept = if is_wanted { self.keep_one(&path, state, &mut budget) } else { Ok(None) };
            let without_copy =
                if state.origin == ContentOrigin::Undecided { ContentOrigin::Nowhere } else { state.origin };
            state.origin = match kept {
                Ok(origin) => origin.unwrap_or(without_copy),
                Err(cause) => {
                    failure = Some(cause);
                    without_copy
                }
            };
        }
        failure.map_or(Ok(()), Err)
    }

    fn keep_one(
        &mut self,
        path: &Path,
        state: &mut FileState,
        left: &mut CopyBudget,
    ) -> io::Result<Option<ContentOrigin>> {
        let size = state.stat.size;
        if size == 0 {
            return Ok(Some(ContentOrigin::Empty));
        }
        if size <= MAX_KEPT_BYTES && spend(&mut left.bytes, size + FILE_COST) {
            return self.copy(path, state).or_else(|cause| self.link(path, state, left).map(Some).ok_or(cause));
        }
        let is_large = size > MAX_KEPT_BYTES && !state.is_racy;
        if is_large && spend(&mut left.large_bytes, size) && self.copy_large(path, &state.stat).is_ok() {
            return Ok(Some(ContentOrigin::LargeCopy));
        }
        Ok(self.link(path, state, left))
    }

    /// The last resort: gzip refuses a file that has a link, and git reads a tracked one again.
    fn link(&self, path: &Path, state: &FileState, left: &mut CopyBudget) -> Option<ContentOrigin> {
        let is_bulk = state.class != FileClass::Source
            || state.stat.size > MAX_KEPT_BYTES
            || left.bytes < state.stat.size + FILE_COST;
        if !is_bulk || state.origin != ContentOrigin::Undecided {
            return None;
        }
        left.links = left.links.checked_sub(1)?;
        let failure = fs::hard_link(path, self.link_path(&state.stat)).err().map(|cause| cause.kind());
        matches!(failure, None | Some(io::ErrorKind::AlreadyExists)).then_some(ContentOrigin::Link)
    }

    fn copy(&mut self, path: &Path, state: &mut FileState) -> io::Result<Option<ContentOrigin>> {
        if !state.is_racy && self.known.contains(&copy_name(&state.stat, 0)) {
            return Ok(Some(ContentOrigin::Copy(0)));
        }
        let Some(bytes) = versions::read(path, &state.stat) else { return Ok(None) };
        self.require_room(state.stat.size + STORE_ROOM_BYTES, path)?;
        state.is_racy |= Stat::of(path) != Some(state.stat);
        // The stat of a racy file does not name its content.
        let number = if state.is_racy { fastrand::u64(1..) } else { 0 };
        let bytes = self.cipher.encrypt(bytes)?;
        self.add(copy_name(&state.stat, number), |copy| copy.write_all(&bytes))?;
        Ok(Some(ContentOrigin::Copy(number)))
    }

    fn copy_large(&mut self, path: &Path, stat: &Stat) -> io::Result<()> {
        if self.known.contains(&copy_name(stat, 0)) {
            return Ok(());
        }
        self.require_room(4 * stat.size, path)?;
        let (cipher, mut file) = (self.cipher.clone(), linkless::open_regular(path)?);
        self.add(copy_name(stat, 0), |copy| {
            cipher.encrypt_stream(copy, |plain| io::copy(&mut file, plain).map(drop))?;
            if Stat::of(path) == Some(*stat) { Ok(()) } else { Err(io::Error::other("it is being written")) }
        })
    }

    fn require_room(&self, bytes: u64, copied: &Path) -> io::Result<()> {
        if available_bytes(&self.folder).is_some_and(|free| free < bytes) {
            let message =
                format!("the disk of {} has no room for a copy of {}", self.folder.display(), copied.display());
            return Err(io::Error::new(io::ErrorKind::StorageFull, message));
        }
        Ok(())
    }

    /// Adds a copy, which appears whole or not at all.
    fn add(&mut self, name: OsString, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
        let mut copy = tempfile::NamedTempFile::new_in(&self.turn)?;
        fill(copy.as_file_mut())?;
        copy.persist(self.folder.join(COPIES).join(&name))?;
        self.made.push(name.clone());
        self.known.insert(name);
        Ok(())
    }

    fn link_path(&self, stat: &Stat) -> PathBuf {
        self.turn.join(format!("{:x}-{:x}-{:x}.{:x}", stat.inode, stat.size, stat.modified.0, stat.modified.1))
    }

    /// None unless the backup has a copy of the file.
    pub fn version(&self, FileState { stat, origin, .. }: &FileState) -> Option<Version> {
        let copy = |number| self.folder.join(COPIES).join(copy_name(stat, number));
        match *origin {
            ContentOrigin::Empty => Some(versions::kept(stat, Some(Vec::new()))),
            ContentOrigin::Copy(number) => {
                let (cipher, path) = (self.cipher.clone(), copy(number));
                let load = move || cipher.decrypt(fs::read(&path)?);
                let file = KeptFile::new(stat.is_link, stat.mode, load().ok()?);
                Some(Version::Kept(file.loaded_by(file.size(), load)))
            }
            ContentOrigin::LargeCopy => {
                let (cipher, path) = (self.cipher.clone(), copy(0));
                let write = move |output: &mut dyn Write| cipher.decrypt_stream(File::open(&path)?, output);
                let file = KeptFile::hashed_from(stat.mode, &write).ok().filter(|file| file.size() == stat.size)?;
                Some(Version::Large(file.written_by(stat.size, write)))
            }
            ContentOrigin::Link => {
                let link = self.link_path(stat);
                let is_as_it_was = |now: &Stat| (now.size, now.modified) == (stat.size, stat.modified);
                let version = Stat::of(&link).filter(is_as_it_was).map(|_| versions::in_file(&link, stat))?;
                // There may be gigabytes of these, which are not for the database.
                Some(version.file().filter(|file| !file.is_link).cloned().map_or(version, Version::Large))
            }
            _ => None,
        }
    }

    /// Runs `work` if no other turn needs the folder, and keeps new ones waiting meanwhile.
    pub fn if_alone<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let is_locked = self.lock.try_lock().is_ok();
        let turns = || self.folder.join(TURNS).read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let is_gone = |turn: PathBuf| turn == self.turn || age(&turn) > MAX_ABANDONED_AGE && remove_all(&turn).is_ok();
        let outcome = (is_locked && turns().all(is_gone)).then(work);
        let _ = self.lock.lock_shared();
        outcome
    }

    /// Ends the turn's use, and removes the copies that the next turn could not use: those that are not `current`, or
    /// with None those that this turn made.
    pub fn release<'a>(&self, current: Option<impl Iterator<Item = &'a FileState>>) {
        let is_reusable =
            |state: &&FileState| matches!(state.origin, ContentOrigin::Copy(0) | ContentOrigin::LargeCopy);
        let stale = match current {
            Some(current) => &self.known - &current.filter(is_reusable).map(|it| copy_name(&it.stat, 0)).collect(),
            None => self.made.iter().cloned().collect(),
        };
        if !stale.is_empty() {
            self.if_alone(|| {
                for name in &stale {
                    let _ = fs::remove_file(self.folder.join(COPIES).join(name));
                }
            });
        }
        let _ = remove_all(&self.turn);
    }
}

/// Removes the backups among those in `parent` that no turn has used for a while, or with `is_urgent` needs now.
pub(super) fn remove_unused(parent: &Path, is_urgent: bool) {
    for folder in parent.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()) {
        let turns = folder.join(TURNS);
        let max_age = match turns.read_dir().is_ok_and(|mut turns| turns.next().is_some()) {
            true => MAX_ABANDONED_AGE,
            false if is_urgent => Duration::ZERO,
            false => MAX_UNUSED_AGE,
        };
        if age(&turns) > max_age && File::open(&folder).is_ok_and(|lock| lock.try_lock().is_ok()) {
            let _ = remove_all(&folder);
        }
    }
}

fn age(path: &Path) -> Duration {
    let modified = path.metadata().and_then(|found| found.modified()).unwrap_or_else(|_| SystemTime::now());
    modified.elapsed().unwrap_or_default()
}

/// Takes `cost` from `left`, unless it is more than that. Says whether it did.
fn spend(left: &mut u64, cost: u64) -> bool {
    let Some(rest) = left.checked_sub(cost) else { return false };
    *left = rest;
    true
}

fn copy_name(Stat { inode, size, modified, status_changed, .. }: &Stat, number: u64) -> OsString {
    let times = [modified.0, modified.1, status_changed.0, status_changed.1].map(|part| format!("{part:x}")).join("-");
    format!("{inode:x}-{size:x}-{times}-{number:x}").into()
}

/// For a turn that was killed after it had stored its changes.
pub(super) fn forget_turn(folder: &Path, turn: &str) {
    let _ = remove_all(&folder.join(TURNS).join(turn));
}
