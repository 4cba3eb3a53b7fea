//! Reads git's index: which files are tracked, and which blob each held when git last looked.
//!
//! libgit2 knows no split, sparse or SHA-256 index, and takes as long to read one as `git status` does in all.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::file_state::{Stat, Timestamp};
use super::git_dir;
use super::git_settings::GitSettings;
use super::repository::SUBMODULE_MODE;
use crate::file::read_head;

const MAX_BYTES: usize = 1 << 30;
const HAS_MORE_FLAGS: u16 = 0x4000;

/// A SHA-1 fills only the first 20 bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct ObjectId {
    bytes: [u8; 32],
    length: u8,
}

impl ObjectId {
    fn new(id: &[u8]) -> Self {
        let mut bytes = [0; 32];
        bytes[..id.len()].copy_from_slice(id);
        Self { bytes, length: id.len() as u8 }
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..usize::from(self.length).min(32)]
    }

    pub fn hex(&self) -> String {
        self.as_bytes().iter().map(|byte| format!("{byte:02x}")).collect()
    }
}

pub(super) struct IndexEntry {
    pub name: Vec<u8>,
    id: ObjectId,
    modified: Timestamp,
    status_changed: Timestamp,
    inode: u32,
    size: u32,
    /// If not, the file may have been written again in the clock tick in which git looked.
    is_older_than_index: bool,
}

impl IndexEntry {
    /// The blob of a file that has not changed since git looked.
    pub fn blob(&self, stat: &Stat) -> Option<ObjectId> {
        // A file may be rewritten under its old time. In a copy of a checkout that cannot be told.
        let was_touched = stat.inode as u32 == self.inode && stat.status_changed != self.status_changed;
        let is_same = stat.modified == self.modified && stat.size == u64::from(self.size);
        (is_same && self.is_older_than_index && !was_touched).then_some(self.id)
    }
}

#[derive(Default)]
pub(super) struct GitIndex {
    /// By path from the top of the checkout, each with its entries in order. Has the folders on the way too.
    folders: HashMap<Vec<u8>, Vec<IndexEntry>>,
    /// Entries of other modes are left out.
    only_mode: Option<u32>,
}

enum IndexKind {
    Whole,
    /// More entries are in the shared index that `base` names.
    Split {
        base: ObjectId,
    },
}

impl GitIndex {
    /// An index that is missing or damaged tracks nothing.
    pub fn read(git_dir: &Path, is_sha256: bool, only_mode: Option<u32>) -> Self {
        let id_length = if is_sha256 { 32 } else { 20 };
        let read = || {
            let mut index = Self { only_mode, ..Self::default() };
            // What a split index has removed from its base still says truly what a file with that stat held.
            if let IndexKind::Split { base } = index.add_file(&git_dir.join("index"), id_length)? {
                index.add_file(&git_dir.join(format!("sharedindex.{}", base.hex())), id_length);
                for entries in index.folders.values_mut() {
                    entries.sort_by(|a, b| a.name.cmp(&b.name));
                }
            }
            Some(index)
        };
        read().unwrap_or_default()
    }

    /// None unless something at or below `folder` is tracked.
    pub fn folder(&self, folder: &[u8]) -> Option<&[IndexEntry]> {
        self.folders.get(folder).map(Vec::as_slice)
    }

    fn add_file(&mut self, path: &Path, id_length: usize) -> Option<IndexKind> {
        let written = Stat::of(path)?.modified;
        self.add(&read_head(path, MAX_BYTES).ok()?.0, id_length, written)
    }

    /// None if the index is damaged.
    fn add(&mut self, bytes: &[u8], id_length: usize, written: Timestamp) -> Option<IndexKind> {
        let mut input = IndexReader(bytes.strip_prefix(b"DIRC")?);
        let (version, count) = (input.number().filter(|version| (2..=4).contains(version))?, input.number()?);
        let (mut path, mut folder, mut entries) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..count {
            let start = input.0.len();
            let mut fields = [0; 10];
            for field in &mut fields {
                *field = input.number()?;
            }
            let [_, _, _, _, _, inode, mode, _, _, size] = fields;
            let [status_changed, modified] = [0, 2].map(|at| (fields[at].into(), fields[at + 1].into()));
            let id = ObjectId::new(input.take(id_length)?);
            if u16::from_be_bytes(*input.take(2)?.first_chunk()?) & HAS_MORE_FLAGS != 0 {
                input.take(2)?;
            }
            // Version 4 gives only how a path differs from the last one. The others pad each entry.
            let kept = if version == 4 { path.len().checked_sub(input.varint()?)? } else { 0 };
            path.truncate(kept);
            path.extend_from_slice(input.take(memchr::memchr(0, input.0)?)?);
            input.take(if version == 4 { 1 } else { 8 - (start - input.0.len()) % 8 })?;
            if self.only_mode.is_some_and(|wanted| wanted != mode) {
                continue;
            }

            let (parent, name) = split(&path);
            if parent != folder {
                self.extend(std::mem::replace(&mut folder, parent.to_owned()), std::mem::take(&mut entries));
            }
            let (name, is_older_than_index) = (name.to_owned(), modified < written);
            entries.push(IndexEntry { name, id, modified, status_changed, inode, size, is_older_than_index });
        }
        self.extend(folder, entries);
        while input.0.len() > id_length {
            let (name, length) = (input.take(4)?, input.number()?);
            let extension = input.take(length as usize)?;
            if name == b"link" {
                return Some(IndexKind::Split { base: ObjectId::new(extension.get(..id_length)?) });
            }
        }
        Some(IndexKind::Whole)
    }

    fn extend(&mut self, folder: Vec<u8>, entries: Vec<IndexEntry>) {
        let mut above = split(&folder).0;
        while !self.folders.contains_key(above) {
            self.folders.insert(above.to_owned(), Vec::new());
            above = split(above).0;
        }
        self.folders.entry(folder).or_default().extend(entries);
    }
}

/// The submodules of the checkout whose top is `checkout`, by path from there.
pub(super) fn submodules(checkout: &Path) -> Vec<PathBuf> {
    let Some(git_dir) = git_dir(checkout) else { return Vec::new() };
    let index = GitIndex::read(&git_dir, GitSettings::of(checkout).is_sha256, Some(SUBMODULE_MODE));
    let path = |folder: &[u8], name: &[u8]| Path::new(OsStr::from_bytes(folder)).join(OsStr::from_bytes(name));
    let entries = index.folders.iter().flat_map(|(folder, entries)| entries.iter().map(move |entry| (folder, entry)));
    entries.map(|(folder, entry)| path(folder, &entry.name)).collect()
}

pub(super) fn find<'a>(entries: &'a [IndexEntry], name: &[u8]) -> Option<&'a IndexEntry> {
    entries.binary_search_by(|entry| entry.name[..].cmp(name)).ok().map(|at| &entries[at])
}

fn split(path: &[u8]) -> (&[u8], &[u8]) {
    memchr::memrchr(b'/', path).map_or((&[], path), |slash| (&path[..slash], &path[slash + 1..]))
}

struct IndexReader<'a>(&'a [u8]);

impl<'a> IndexReader<'a> {
    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }

    fn number(&mut self) -> Option<u32> {
        Some(u32::from_be_bytes(*self.take(4)?.first_chunk()?))
    }

    fn varint(&mut self) -> Option<usize> {
        let mut value = 0_usize;
        loop {
            let byte = self.take(1)?[0];
            value += usize::from(byte & 0x7f);
            if byte < 0x80 {
                return Some(value);
            }
            value = value.checked_add(1)?.checked_mul(128)?;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    fn shell(folder: &Path, script: &str) -> String {
        let mut command = Command::new("sh");
        command.args(["-ec", script]).current_dir(folder).env("GIT_CONFIG_GLOBAL", "/dev/null");
        let output = command.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    #[test]
    fn every_kind_of_index_gives_the_blobs_that_git_does_and_damage_never_panics() {
        let long = format!("a/{}/x", "d".repeat(200));
        let paths = ["top", "a.b", "a/b/one", "a/b/two", &long, "a/z"];
        let mut random = fastrand::Rng::with_seed(7);
        for (format, then) in [
            ("sha1", "true"),
            ("sha256", "true"),
            ("sha1", "touch new; git add -N new"),
            ("sha1", "git update-index --index-version 4"),
            ("sha256", "git update-index --split-index --index-version 4"),
            ("sha1", "git -c user.name=a -c user.email=a@b commit -qm.; git sparse-checkout set --sparse-index a"),
        ] {
            let folder = tempfile::tempdir().unwrap();
            let root = folder.path();
            let fill = "mkdir -p $(dirname $f); echo $f > $f; touch -t 202001010000 $f";
            let files = paths.join(" ");
            let script = format!("for f in {files} out/side; do {fill}; done; git add .; {then}");
            shell(root, &format!("git init -q --object-format={format}; {script}"));
            let index = GitIndex::read(&root.join(".git"), format == "sha256", None);
            for path in paths {
                let (parent, name) = split(path.as_bytes());
                let entry = find(index.folder(parent).unwrap(), name).unwrap();
                let blob = entry.blob(&Stat::of(&root.join(path)).unwrap()).unwrap();
                assert_eq!(blob.hex(), shell(root, &format!("git hash-object {path}")).trim(), "{then}");
            }
            let whole = std::fs::read(root.join(".git/index")).unwrap();
            for _ in 0..500 {
                let mut bytes = whole[..random.usize(1..=whole.len())].to_vec();
                let at = random.usize(..bytes.len());
                bytes[at] = random.u8(..);
                GitIndex::default().add(&bytes, 20, (0, 0));
            }
        }
    }
}
