//! Where a draft lies on the disk: its tree, and beside that the records that vis keeps of it.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::start::DraftStart;
use crate::file::write_atomically;
use crate::protocol::sha256_hex;

/// In a draft's folder, beside the tree and out of the tools' reach.
pub(super) const METADATA_FILE: &str = ".vis-draft.json";
pub(super) const BASE: &str = ".vis-base";
/// Leads to the user's git objects, by a path that a mounted draft does not cover.
pub(super) const BORROWED: &str = ".vis-git";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Draft {
    #[serde(skip)]
    pub(super) folder: PathBuf,
    /// The root of the checkout that it follows.
    pub origin: PathBuf,
    /// The name of the tree, once the checkout has moved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) name: Option<String>,
    /// The links to the checkout's folders that a draft of the first release has, until its next turn.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) shared: Vec<PathBuf>,
    /// Set for a draft that does not follow its checkout.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) start: Option<DraftStart>,
}

impl Draft {
    pub(super) fn save_metadata(&self) -> io::Result<()> {
        write_atomically(&self.folder.join(METADATA_FILE), &serde_json::to_vec(self)?)
    }

    /// The draft's tree. It has the name of the checkout that it was made from, which some build tools go by.
    pub fn root(&self) -> PathBuf {
        let name = self.name.as_deref().map(AsRef::as_ref).or(self.origin.file_name());
        self.folder.join(name.unwrap_or("root".as_ref()))
    }

    /// A file or folder in which vis keeps what it knows of the draft.
    pub(super) fn record(&self, name: &str) -> PathBuf {
        self.folder.join(BASE).join(name)
    }

    pub(super) fn load<T: DeserializeOwned>(&self, name: &str) -> io::Result<Option<T>> {
        match fs::read(self.record(name)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            read => {
                postcard::from_bytes(&read?).map(Some).map_err(|_| io::Error::other(format!("`{name}` is damaged")))
            }
        }
    }

    pub(super) fn save(&self, name: &str, value: &impl Serialize) -> io::Result<()> {
        write_atomically(&self.record(name), &postcard::to_stdvec(value).map_err(io::Error::other)?)
    }

    /// The lock that a turn holds while it uses the draft. None if another turn holds it.
    pub(super) fn try_lock(&self) -> io::Result<Option<File>> {
        let lock = File::open(&self.folder)?;
        match lock.try_lock() {
            Ok(()) => Ok(Some(lock)),
            Err(fs::TryLockError::WouldBlock) => Ok(None),
            Err(fs::TryLockError::Error(cause)) => Err(cause),
        }
    }

    pub(super) fn unreadable(&self) -> String {
        format!("cannot read the draft in {}", self.root().display())
    }
}

/// A file name that stands for a path.
pub(super) fn name_for(path: &Path) -> String {
    sha256_hex(path.as_os_str().as_encoded_bytes())[..16].to_owned()
}
