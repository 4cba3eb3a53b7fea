//! What the journal knows of a workspace's files at one moment, and how two such moments differ.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::workspace::file_state::Stat;
use crate::workspace::git_index::ObjectId;

/// A name or a path, which need not be UTF-8. Compared and hashed as bytes, which is far quicker than by its parts.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::workspace) struct BytePath(pub OsString);

impl BytePath {
    pub fn path(&self) -> &Path {
        self.0.as_ref()
    }

    pub fn join(&self, name: &Self) -> Self {
        self.path().join(name.path()).into()
    }
}

impl<T: AsRef<OsStr>> From<&T> for BytePath {
    fn from(name: &T) -> Self {
        Self(name.as_ref().into())
    }
}

impl From<PathBuf> for BytePath {
    fn from(path: PathBuf) -> Self {
        Self(path.into())
    }
}

impl Serialize for BytePath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0.as_bytes())
    }
}

impl<'de> Deserialize<'de> for BytePath {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&[u8]>::deserialize(deserializer).map(|bytes| Self(OsString::from_vec(bytes.into())))
    }
}

/// In the order in which files get copies.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(in crate::workspace) enum FileClass {
    /// Tracked, or not ignored.
    Source,
    /// Inside a git folder.
    Git,
    Ignored,
    /// Ignored, and made again by a build. In such a folder, only what is tracked or protected is watched.
    Remade,
    /// A folder that cannot be read, or that came past a limit.
    Unwatched,
}

/// Where a file's bytes can be found once the file has changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::workspace) enum ContentOrigin {
    /// The journal has yet to decide whether to copy the file.
    Undecided,
    Nowhere,
    Empty,
    Blob(ObjectId),
    /// A blob whose line ends git may have changed.
    Text(ObjectId),
    /// A blob that a filter made, which may be a pointer of Git LFS.
    Filtered(ObjectId),
    /// An encrypted copy, named by the file's stat and this number.
    Copy(u64),
    /// An encrypted copy that is too large to hold in memory.
    LargeCopy,
    /// A hard link, which outlasts the file's removal but not a write to it.
    Link,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(in crate::workspace) struct FileState {
    pub stat: Stat,
    pub class: FileClass,
    pub origin: ContentOrigin,
    /// The file was written so lately that another write could leave its times as they are.
    pub is_racy: bool,
}

impl FileState {
    pub fn is_current(&self, now: &Stat) -> bool {
        match self.origin {
            // Making or removing a link changes the time of status.
            ContentOrigin::Link | ContentOrigin::Nowhere | ContentOrigin::Undecided => self.stat.is_same_file(now),
            _ => self.stat == *now && !self.is_racy,
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(in crate::workspace) struct FolderState {
    pub class: FileClass,
    pub stat: Stat,
    pub is_racy: bool,
    pub marks: FolderMarks,
    /// Files and subfolders are sorted by name.
    pub files: Vec<(BytePath, FileState)>,
    pub subfolders: Vec<BytePath>,
}

/// Entries that bear on all that is below a folder.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(in crate::workspace) struct FolderMarks {
    pub is_checkout: bool,
    pub has_ignore_rules: bool,
    pub has_attributes: bool,
    pub is_remade: bool,
    /// A git folder with objects of its own.
    pub has_objects: bool,
    /// The folder could not be read, so its entries are those of an earlier scan.
    pub is_unread: bool,
}

impl FolderState {
    pub fn file(&self, name: &OsStr) -> Option<&FileState> {
        self.files.binary_search_by(|(known, _)| known.0.as_os_str().cmp(name)).ok().map(|at| &self.files[at].1)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(in crate::workspace) struct StateChange {
    pub path: BytePath,
    pub before: Option<FileState>,
    pub after: Option<FileState>,
    /// The path is new, but the file is older than the turn and was not watched.
    pub is_moved_in: bool,
}

impl StateChange {
    pub fn class(&self) -> FileClass {
        self.before.or(self.after).map_or(FileClass::Source, |state| state.class)
    }
}

/// The folders that are new or different, and with None those that are gone.
pub(in crate::workspace) type FolderUpdates = Vec<(BytePath, Option<FolderState>)>;

/// Paths are relative to the workspace's root, but for those of a git folder outside it.
#[derive(Default)]
pub(in crate::workspace) struct FileTree {
    pub folders: HashMap<BytePath, FolderState>,
}

impl FileTree {
    pub fn file(&self, path: &Path) -> Option<&FileState> {
        self.folders.get(&BytePath::from(&path.parent()?))?.file(path.file_name()?)
    }

    /// Whether a change to a file in this folder would be seen.
    pub fn watches(&self, folder: &Path) -> bool {
        let mut known = folder.ancestors().filter_map(|folder| self.folders.get(&BytePath::from(&folder)));
        known.next().is_some_and(|folder| folder.class < FileClass::Remade)
    }

    pub fn changes(&self, updates: &FolderUpdates) -> Vec<StateChange> {
        let mut changes = Vec::new();
        for (key, new) in updates {
            let (old, new) = (self.folders.get(key), new.as_ref());
            for (name, before) in old.iter().flat_map(|old| &old.files) {
                let after = new.and_then(|new| new.file(&name.0)).copied();
                if after != Some(*before) {
                    changes.push(StateChange {
                        path: key.join(name),
                        before: Some(*before),
                        after,
                        is_moved_in: false,
                    });
                }
            }
            for (name, after) in new.iter().flat_map(|new| &new.files) {
                if old.and_then(|old| old.file(&name.0)).is_none() {
                    changes.push(StateChange {
                        path: key.join(name),
                        before: None,
                        after: Some(*after),
                        is_moved_in: false,
                    });
                }
            }
        }
        changes
    }

    /// The folders without copies that were removed, and those too large to watch that were made or changed.
    pub fn unseen_changes(&self, updates: &FolderUpdates) -> Vec<(BytePath, FileClass)> {
        let unseen = |(key, new): &(BytePath, Option<FolderState>)| {
            let class = match (self.folders.get(key), new) {
                (Some(old), None) if old.class >= FileClass::Remade && !key.path().ends_with("__pycache__") => {
                    old.class
                }
                (old, Some(new)) if new.class == FileClass::Unwatched && old.is_none_or(|old| old.stat != new.stat) => {
                    new.class
                }
                (Some(old), Some(new))
                    if new.marks.is_unread
                        && old.class != FileClass::Unwatched
                        && (!old.marks.is_unread || old.stat != new.stat) =>
                {
                    FileClass::Unwatched
                }
                _ => return None,
            };
            Some((key.clone(), class))
        };
        updates.iter().filter_map(unseen).collect()
    }

    /// The folders that are new, and the permissions of those that were removed, were empty or have other ones now.
    pub fn folder_changes(&self, updates: &FolderUpdates) -> Vec<(BytePath, Option<u32>)> {
        let is_work = |folder: &&FolderState| matches!(folder.class, FileClass::Source | FileClass::Ignored);
        let change = |(key, new): &(BytePath, Option<FolderState>)| {
            let Some(old) = self.folders.get(key) else {
                return new.as_ref().filter(is_work).map(|_| (key.clone(), None));
            };
            let was_empty = old.files.is_empty() && old.subfolders.is_empty();
            let is_due = was_empty || new.as_ref().is_none_or(|new| new.stat.mode != old.stat.mode);
            (is_work(&old) && is_due).then(|| (key.clone(), Some(old.stat.mode & 0o7777)))
        };
        updates.iter().filter_map(change).collect()
    }

    pub fn apply(&mut self, updates: FolderUpdates) {
        for (key, folder) in updates {
            match folder {
                Some(folder) => self.folders.insert(key, folder),
                None => self.folders.remove(&key),
            };
        }
    }

    pub fn folders_where(&self, is_wanted: impl Fn(&FolderState) -> bool) -> Vec<BytePath> {
        self.folders.iter().filter(|(_, folder)| is_wanted(folder)).map(|(key, _)| key.clone()).collect()
    }
}
