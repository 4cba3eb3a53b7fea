//! The files of the commit that a checkout has out, read from git's objects.
//!
//! No repository is opened, so its owner and its configuration do not matter.

use std::path::{Path, PathBuf};

use git2::{ObjectType, Odb, Oid, Repository, TreeWalkMode, TreeWalkResult};

use super::{common_git_dir, git_dir, path_in};
use crate::file::read_head;
use crate::secret::Commit;

const MAX_FILE_BYTES: usize = 1 << 20;
const MAX_PACKED_REFS_BYTES: usize = 256 << 20;
/// Files are read in the order of the first of these lists that has a part of their path.
const LIKELY_PARTS: [&[&str]; 2] =
    [&[".env", "compose", ".yml", ".yaml", ".pem", ".key"], &["test", "fixture", "spec", "example", "sample", ".md"]];

pub struct HeadCommit {
    root: PathBuf,
    is_pinned: bool,
    /// In hex, so that pinning it does not start libgit2. None where there is no commit.
    id: Option<String>,
    listing: Option<CommitFiles>,
}

#[derive(Default)]
struct CommitFiles {
    /// The object stores of the checkout and of its submodules.
    stores: Vec<Repository>,
    files: Vec<CommitFile>,
    /// Every path, one on a line: the name of a folder is no secret either.
    paths: String,
}

struct CommitFile {
    store: usize,
    id: Oid,
    rank: usize,
}

impl HeadCommit {
    pub fn new(root: &Path) -> Self {
        Self { root: root.to_owned(), is_pinned: false, id: None, listing: None }
    }
}

impl Commit for HeadCommit {
    fn pin(&mut self) {
        if !std::mem::replace(&mut self.is_pinned, true) {
            self.id = head(&self.root);
        }
    }

    fn file(&mut self, number: usize) -> Option<Vec<u8>> {
        self.pin();
        let commit = Oid::from_str(self.id.as_ref()?).ok()?;
        let listing = self.listing.get_or_insert_with(|| {
            let mut listing = CommitFiles::default();
            listing.add(&self.root, commit);
            listing.files.sort_by_key(|file| file.rank);
            listing
        });
        match number {
            0 => Some(listing.paths.clone().into_bytes()),
            _ => listing.content(number - 1),
        }
    }
}

impl CommitFiles {
    fn add(&mut self, checkout: &Path, commit: Oid) -> Option<()> {
        let objects = Odb::new().ok()?;
        objects.add_disk_alternate(common_git_dir(&git_dir(checkout)?).join("objects").to_str()?).ok()?;
        let repository = Repository::from_odb(objects).ok()?;
        let (store, mut submodules) = (self.stores.len(), Vec::new());
        let tree = repository.find_commit(commit).and_then(|commit| commit.tree()).ok()?;
        // What a partial clone lacks is left out.
        let _ = tree.walk(TreeWalkMode::PreOrder, |folder, entry| {
            let path = format!("{folder}{}", String::from_utf8_lossy(entry.name_bytes()));
            if entry.kind() == Some(ObjectType::Commit) {
                submodules.push((checkout.join(&path), entry.id()));
            } else if entry.kind() == Some(ObjectType::Blob) {
                let rank =
                    LIKELY_PARTS.iter().take_while(|parts| !parts.iter().any(|part| path.contains(part))).count();
                self.files.push(CommitFile { store, id: entry.id(), rank });
            }
            self.paths.extend([&path, "\n"]);
            TreeWalkResult::Ok
        });
        drop(tree);
        self.stores.push(repository);
        for (checkout, commit) in submodules {
            self.add(&checkout, commit);
        }
        Some(())
    }

    /// Empty for a file that is too large or cannot be read.
    fn content(&self, number: usize) -> Option<Vec<u8>> {
        let file = self.files.get(number)?;
        let objects = self.stores[file.store].odb().ok()?;
        let is_small = objects.read_header(file.id).is_ok_and(|(size, _)| size <= MAX_FILE_BYTES);
        let blob = is_small.then(|| objects.read(file.id).ok()).flatten();
        Some(blob.map_or(Vec::new(), |blob| blob.data().to_owned()))
    }
}

fn head(checkout: &Path) -> Option<String> {
    let dir = git_dir(checkout)?;
    let line_of = |file: &Path| path_in(file, "")?.into_os_string().into_string().ok();
    let head = line_of(&dir.join("HEAD"))?;
    let Some(branch) = head.strip_prefix("ref: ") else { return Some(head) };
    let common = common_git_dir(&dir);
    line_of(&common.join(branch)).or_else(|| {
        let packed = read_head(&common.join("packed-refs"), MAX_PACKED_REFS_BYTES).ok()?.0;
        let packed = String::from_utf8_lossy(&packed);
        packed.lines().find_map(|line| Some(line.strip_suffix(branch)?.strip_suffix(' ')?.to_owned()))
    })
}
