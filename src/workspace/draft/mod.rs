//! A session's own copy of a checkout.
//!
//! The copy is a repository that borrows the user's objects, not a linked worktree. So nothing of it
//! is in the user's `.git`, the sandbox keeps that read-only, and drafts share no branch or stash.

mod active;
mod base;
mod copy;
mod git_state;
mod ignored;
mod layout;
mod own_ignored;
mod relocate;
mod repository;
mod setup;
mod snapshot;
mod source;
mod start;
mod sync;
mod upgrade;
mod written;

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tracing::debug;

pub use self::active::ActiveDraft;
use self::base::Base;
pub use self::layout::Draft;
use self::layout::{BASE, METADATA_FILE};
pub use self::source::DraftSource;
pub use self::start::DraftStart;
pub use self::sync::AppliedChanges;
use super::versions;
use crate::file::remove_all;
use crate::protocol::{Context, Error, FileChange, Kind, Result, Version, new_id, sha256_hex};

const FOLDER: &str = "worktrees";
/// A draft is made just before its session is stored.
const ORPHAN_AGE: Duration = Duration::from_secs(24 * 3600);
const MAX_LFS_POINTER_BYTES: u64 = 1024;

impl Draft {
    pub fn open(home: &Path, session_id: &str) -> Result<Option<Self>> {
        let folder = folder(home, session_id);
        let doing = || format!("cannot open the draft in {}", folder.display());
        let metadata = match fs::read(folder.join(METADATA_FILE)) {
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                return Ok(None);
            }
            read => read.or_kind(Kind::Io, doing)?,
        };
        let draft: Self = serde_json::from_slice(&metadata).or_kind(Kind::Io, doing)?;
        let draft = Self { folder: folder.canonicalize().or_kind(Kind::Io, doing)?, ..draft };
        if sync::is_unfinished(&draft)
            && let Some(_lock) = draft.try_lock().or_kind(Kind::Io, doing)?
        {
            sync::finish(&draft).or_kind(Kind::Io, doing)?;
        }
        Ok(Some(draft))
    }

    /// Copies the source's files, or those of its start's commit. The draft appears only once it is whole, which
    /// includes what `prepare` does to its root. If another process gets there first, its draft is given.
    pub fn create(
        home: &Path,
        session_id: &str,
        source: &DraftSource,
        prepare: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<Self> {
        let doing = || format!("cannot make a draft of {}", source.root.display());
        let unfinished = home.join(FOLDER).join(new_id());
        fs::DirBuilder::new().recursive(true).mode(0o700).create(&unfinished).or_kind(Kind::Io, doing)?;
        let folder_so_far = unfinished.canonicalize().or_kind(Kind::Io, doing)?;
        let (origin, start) = (source.root.clone(), source.start.clone());
        let draft = Self { folder: folder_so_far, origin, name: None, shared: Vec::new(), start };
        let made = draft.fill(source).or_kind(Kind::Io, doing).and_then(|()| prepare(&draft.root())).and_then(|()| {
            let renamed = fs::rename(&unfinished, folder(home, session_id)).or_kind(Kind::Io, doing);
            Self::open(home, session_id)?.ok_or_else(|| renamed.err().unwrap_or(Error::new(Kind::Io, doing())))
        });
        let _ = remove_all(&unfinished);
        let draft = made?;
        debug!(checkout = ?source.root, draft = ?draft.root(), copied_files = source.files.len(), "made a draft");
        Ok(draft)
    }

    fn fill(&self, source: &DraftSource) -> io::Result<()> {
        self.save_metadata()?;
        fs::create_dir(self.root())?;
        fs::create_dir(self.folder.join(BASE))?;
        match &source.start {
            Some(start) => snapshot::fill(self, source, start),
            None => copy::copy_sources(self, source),
        }
    }

    /// How its files differ from the checkout's as it last took those in, whoever changed them.
    pub fn changes(&self, here: &Path) -> Result<Vec<FileChange>> {
        self.changes_of(&self.listed()?, here)
    }

    fn listed(&self) -> Result<DraftSource> {
        let root = self.root();
        DraftSource::read(&root, self.shared.iter().map(|folder| root.join(folder)).collect())
    }

    fn changes_of(&self, listed: &DraftSource, here: &Path) -> Result<Vec<FileChange>> {
        let root = self.root();
        let base = upgrade::load_base(self, here).or_kind(Kind::Io, || self.unreadable())?;
        let mut changes = Vec::new();
        for (path, entry) in base.entries() {
            let file = root.join(path);
            let stat = listed.stat(path).copied().or_else(|| versions::direct_stat(&file));
            if !stat.is_some_and(|stat| entry.in_draft.matches(&stat) || base.is_same(entry, &file, &stat)) {
                let (before, after) = (base.version(entry), versions::current(&file));
                changes.push(FileChange { path: path.to_owned(), before, after });
            }
        }
        changes.retain(|change| !is_own_lfs_pointer(change));
        let written = written::load(self).or_kind(Kind::Io, || self.unreadable())?;
        let paths = listed.files.iter().map(|(path, _)| path.as_path()).chain(written.iter().map(Path::new));
        let added: BTreeSet<_> = paths.filter(|path| base.get(path).is_none()).collect();
        if !added.is_empty() {
            // A change to `.gitignore` does not make the user's ignored files part of the work.
            let ignored = ignored::IgnoredRecord::load(self).or_kind(Kind::Io, || self.unreadable())?;
            changes.extend(added.into_iter().filter(|path| !ignored.has_copy_of_file(path)).map(|path| FileChange {
                path: path.to_owned(),
                before: Version::Absent,
                after: versions::current(&root.join(path)),
            }));
        }
        Ok(FileChange::net(changes))
    }

    /// How many of the session's change sets there were when it last took in the checkout. What an `apply`
    /// among those brought there is no longer a change of the draft.
    pub fn sets_taken_in(&self) -> Result<usize> {
        Ok(Base::load(self).or_kind(Kind::Io, || self.unreadable())?.map_or(0, |base| base.index.sets_taken_in))
    }

    pub fn remove(home: &Path, session_id: &str) -> Result<()> {
        let folder = folder(home, session_id);
        remove_all(&folder).or_kind(Kind::Io, || format!("cannot remove the draft in {}", folder.display()))
    }

    /// Removes what processes left behind that died between making a draft and storing its session.
    pub fn remove_orphans(home: &Path, is_session: impl Fn(&str) -> bool) {
        for entry in home.join(FOLDER).read_dir().into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let age = entry
                .path()
                .join(METADATA_FILE)
                .metadata()
                .ok()
                .and_then(|metadata| metadata.modified().ok()?.elapsed().ok());
            if age > Some(ORPHAN_AGE) && uuid::Uuid::try_parse(&name).is_ok() && !is_session(&name) {
                let _ = remove_all(&entry.path());
            }
        }
    }
}

/// The id of an imported session may be any text.
fn folder(home: &Path, session_id: &str) -> PathBuf {
    let is_plain = uuid::Uuid::try_parse(session_id).is_ok();
    home.join(FOLDER).join(if is_plain { session_id.to_owned() } else { sha256_hex(session_id.as_bytes()) })
}

/// Where Git LFS is told not to fetch, restoring a file gives the pointer to the content that it had.
fn is_own_lfs_pointer(change: &FileChange) -> bool {
    let (Some(before), Some(after)) = (change.before.file(), change.after.kept()) else { return false };
    let pointer = (after.size() <= MAX_LFS_POINTER_BYTES).then(|| after.bytes().ok()).flatten().unwrap_or_default();
    pointer.starts_with(b"version ")
        && pointer.ends_with(format!("\noid sha256:{}\nsize {}\n", before.sha256, before.size()).as_bytes())
}
