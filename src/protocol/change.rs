//! Files as they were before and after a turn: what `diff`, `apply` and `undo` work from.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::KeptFile;

/// What is at a path at one moment.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Version {
    Absent,
    Kept(KeptFile),
    /// How the store keeps a file that holds a secret. The store decrypts it into another variant when it reads.
    Encrypted(KeptFile),
    /// Too large for the database, and for a patch. Its content may be in a file beside the database.
    Large(KeptFile),
    /// There was a file, or may have been, but there is no copy of it.
    NotKept,
}

impl Version {
    pub fn kept(&self) -> Option<&KeptFile> {
        if let Self::Kept(file) = self { Some(file) } else { None }
    }

    /// The file, whether it is kept or large.
    pub fn file(&self) -> Option<&KeptFile> {
        if let Self::Kept(file) | Self::Large(file) = self { Some(file) } else { None }
    }

    /// Leaves only the hash of a large file.
    pub fn forget_if_large(&mut self) {
        if let Self::Large(file) = self {
            *file = file.without_content();
        }
    }

    /// Whether this version can be put back on the disk.
    pub fn can_be_written(&self) -> bool {
        *self == Self::Absent || self.file().is_some_and(KeptFile::has_content)
    }

    /// Whether the two are known to be the same, as git would judge: a umask makes no difference.
    pub fn matches(&self, other: &Self) -> bool {
        let as_git_sees = |file: &KeptFile| (file.is_link, file.is_executable());
        match (self.file(), other.file()) {
            (Some(one), Some(other)) => as_git_sees(one) == as_git_sees(other) && one.sha256 == other.sha256,
            _ => (self, other) == (&Self::Absent, &Self::Absent),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FileChange {
    /// Relative to the workspace's root.
    #[serde(serialize_with = "write_path", deserialize_with = "read_path")]
    pub path: PathBuf,
    pub before: Version,
    pub after: Version,
}

impl FileChange {
    pub fn reversed(self) -> Self {
        Self { path: self.path, before: self.after, after: self.before }
    }

    /// Whether a patch can hold this change.
    pub fn is_kept(&self) -> bool {
        ![&self.before, &self.after].iter().any(|version| matches!(version, Version::NotKept | Version::Large(_)))
    }

    /// False only if the two sides are known to be the same.
    pub fn may_differ(&self) -> bool {
        match (self.before.file(), self.after.file()) {
            (Some(before), Some(after)) => before != after,
            _ => self.before != self.after || self.before == Version::NotKept,
        }
    }

    /// The net effect of successive changes, one for each path.
    pub fn net(changes: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut net = BTreeMap::<PathBuf, Self>::new();
        for change in changes {
            net.entry(change.path.clone()).and_modify(|first| first.after = change.after.clone()).or_insert(change);
        }
        net.into_values().filter(Self::may_differ).collect()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangedBy {
    Turn,
    /// The files are those of the session's draft, which was made from the set's `workspace`.
    DraftTurn,
    Apply,
}

/// All that one turn or one `apply` changed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ChangeSet {
    pub by: ChangedBy,
    /// None if it was on another machine.
    pub workspace: Option<String>,
    pub files: Vec<FileChange>,
    /// What `files` cannot say of folders, outermost first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub empty_folders: Vec<EmptyFolder>,
    /// For an `apply`, the session's changes at the time, before any was merged. The next `apply` starts from these.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub offered: Vec<FileChange>,
    /// Files that git ignores and commands changed. They are in no patch, and a conflict in one stops nothing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ignored: Vec<FileChange>,
    /// Changes that someone else wrote over during the turn, or may have made once it was killed. Only force undoes them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub overtaken: Vec<FileChange>,
    /// The steps of an `undo` that replaced what is nowhere else in the set, so that `apply` can bring it back.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub replaced: Vec<FileChange>,
    /// Each `before` is a version that `undo` or `--protect` replaced. It is only added to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub set_aside: Vec<FileChange>,
    /// New paths of old files that came from where nothing is watched. Only force removes them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub moved_in: Vec<String>,
    /// Outermost first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub folders: Vec<FolderChange>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub repositories: Vec<RepositoryLoss>,
    #[serde(default)]
    pub is_undone: bool,
    /// How many turns of the session had changes when this was undone. `apply` redoes it until there is another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undone_after: Option<usize>,
    /// An `apply` or an `undo` of this set has begun and not ended, so each file may be on either side.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_partial: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FolderChange {
    pub path: String,
    /// The folder's earlier permissions; None if it is new.
    pub before: Option<u32>,
}

/// A folder that is left empty, or that was removed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct EmptyFolder {
    /// Relative to the workspace's root.
    pub path: String,
    pub was_there: bool,
    pub is_there: bool,
}

impl EmptyFolder {
    pub fn reversed(self) -> Self {
        Self { path: self.path, was_there: self.is_there, is_there: self.was_there }
    }

    /// The net effect of successive changes, outermost first.
    pub fn net(changes: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut net = BTreeMap::<String, Self>::new();
        for change in changes {
            net.entry(change.path.clone()).and_modify(|first| first.is_there = change.is_there).or_insert(change);
        }
        net.into_values().filter(|change| change.was_there || change.is_there).collect()
    }
}

/// What a turn took from a repository.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct RepositoryLoss {
    pub git_dir: String,
    /// Paths are relative to `git_dir`. Objects are [`Version::Large`].
    pub files: Vec<FileChange>,
    pub refs: Vec<LostRef>,
    /// Newest first.
    pub stashes: Vec<Stash>,
    /// For each index among the files, a hash of what the turn left staged in it.
    pub staged_after: BTreeMap<String, String>,
    /// If the whole git folder was removed, the refs of whatever the turn left in its place.
    pub refs_after: Option<BTreeMap<String, String>>,
}

/// A ref that was deleted, or moved to where its commits are not.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LostRef {
    pub name: String,
    pub before: String,
    pub after: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Stash {
    pub id: String,
    pub message: String,
}

impl ChangeSet {
    pub fn new(by: ChangedBy, root: &Path, files: Vec<FileChange>) -> Self {
        Self {
            by,
            workspace: Some(root.to_string_lossy().into_owned()),
            files,
            empty_folders: Vec::new(),
            offered: Vec::new(),
            ignored: Vec::new(),
            overtaken: Vec::new(),
            replaced: Vec::new(),
            set_aside: Vec::new(),
            moved_in: Vec::new(),
            folders: Vec::new(),
            repositories: Vec::new(),
            is_undone: false,
            undone_after: None,
            is_partial: false,
        }
    }

    /// The set without the data that serves only to undo it on this machine.
    pub fn shareable(self) -> Self {
        let Self { by, workspace, files, empty_folders, offered, is_undone, .. } = self;
        Self { workspace, empty_folders, offered, is_undone, ..Self::new(by, "".as_ref(), files) }
    }

    pub fn versions(&self) -> impl Iterator<Item = &Version> {
        let lists =
            [&self.files, &self.offered, &self.ignored, &self.overtaken, &self.replaced, &self.set_aside].into_iter();
        let changes = lists.chain(self.repositories.iter().map(|loss| &loss.files)).flatten();
        changes.flat_map(|change| [&change.before, &change.after])
    }

    pub fn versions_mut(&mut self) -> impl Iterator<Item = &mut Version> {
        let Self { files, offered, ignored, overtaken, replaced, set_aside, repositories, .. } = self;
        let lists = [files, offered, ignored, overtaken, replaced, set_aside].into_iter();
        let changes = lists.chain(repositories.iter_mut().map(|loss| &mut loss.files)).flatten();
        changes.flat_map(|change| [&mut change.before, &mut change.after])
    }
}

/// A name that is not UTF-8 is written as its bytes.
fn write_path<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    match path.to_str() {
        Some(text) => text.serialize(serializer),
        None => path.as_os_str().as_bytes().serialize(serializer),
    }
}

fn read_path<'de, D: Deserializer<'de>>(deserializer: D) -> Result<PathBuf, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Written {
        Text(String),
        Bytes(Vec<u8>),
    }
    Ok(match Written::deserialize(deserializer)? {
        Written::Text(text) => text.into(),
        Written::Bytes(bytes) => OsString::from_vec(bytes).into(),
    })
}
