//! Files as they were before and after a turn: what `diff`, `apply` and `undo` work from.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::sha256_hex;

/// What is at a path at one moment.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Version {
    Absent,
    Kept(KeptFile),
    /// How the store keeps a file that holds a secret. It gives it back as one of the others.
    Encrypted(KeptFile),
    /// There was a file, or may have been, but there is no copy of it.
    NotKept,
}

/// A regular file, or a symbolic link whose bytes are its target.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct KeptFile {
    pub is_link: bool,
    pub permissions: u32,
    pub sha256: String,
    /// The store fills these in for those who need them.
    #[serde(skip)]
    pub bytes: Arc<[u8]>,
}

impl KeptFile {
    pub fn new(is_link: bool, mode: u32, bytes: Vec<u8>) -> Self {
        Self { is_link, permissions: mode & 0o777, sha256: sha256_hex(&bytes), bytes: bytes.into() }
    }

    pub fn is_executable(&self) -> bool {
        !self.is_link && self.permissions & 0o100 != 0
    }
}

impl PartialEq for KeptFile {
    fn eq(&self, other: &Self) -> bool {
        (self.is_link, self.permissions, &self.sha256) == (other.is_link, other.permissions, &other.sha256)
    }
}

impl Version {
    pub fn kept(&self) -> Option<&KeptFile> {
        if let Self::Kept(file) = self { Some(file) } else { None }
    }

    /// Whether the two are known to be the same, as git would judge: a umask makes no difference.
    pub fn matches(&self, other: &Self) -> bool {
        let as_git_sees = |file: &KeptFile| (file.is_link, file.is_executable());
        match (self, other) {
            (Self::Kept(one), Self::Kept(other)) => {
                as_git_sees(one) == as_git_sees(other) && one.sha256 == other.sha256
            }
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

    pub fn is_kept(&self) -> bool {
        self.before != Version::NotKept && self.after != Version::NotKept
    }

    /// What changes that follow each other come to, by path.
    pub fn net(changes: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut net = BTreeMap::<PathBuf, Self>::new();
        for change in changes {
            net.entry(change.path.clone()).and_modify(|first| first.after = change.after.clone()).or_insert(change);
        }
        net.into_values().filter(|change| change.before != change.after || !change.is_kept()).collect()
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
    /// For an `apply`, the session's changes at the time, before any was merged. The next goes on from these.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub offered: Vec<FileChange>,
    #[serde(default)]
    pub is_undone: bool,
}

impl ChangeSet {
    pub fn versions_mut(&mut self) -> impl Iterator<Item = &mut Version> {
        self.files.iter_mut().chain(&mut self.offered).flat_map(|change| [&mut change.before, &mut change.after])
    }

    pub fn kept_files(&self) -> impl Iterator<Item = &KeptFile> {
        let versions = self.files.iter().chain(&self.offered).flat_map(|change| [&change.before, &change.after]);
        versions.filter_map(|version| match version {
            Version::Kept(file) | Version::Encrypted(file) => Some(file),
            Version::Absent | Version::NotKept => None,
        })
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
