//! A draft's `.git`, and those of its submodules: the user's history, branch and staged state.
//!
//! The model may have put anything there, so git is never run in it, and no link in it is followed.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::copy;
use super::git_state::{GitState, Refs, parse_refs};
use super::layout::{BORROWED, name_for};
use super::{Draft, DraftSource};
use crate::file::{linkless, remove_all};
use crate::workspace::versions::is_direct;
use crate::workspace::{common_git_dir, git_dir};

/// For each repository, the user's state as the draft last took it in.
const RECORD: &str = "repositories";
const SHARED_FILES: [&str; 3] = ["shallow", "info/exclude", "info/attributes"];

/// Makes the repositories, or takes in what the user has changed in them.
pub(super) fn update_all(draft: &Draft, source: &DraftSource) -> io::Result<()> {
    let mut known: HashMap<OsString, GitState> = draft.load(RECORD)?.unwrap_or_default();
    for stale in draft.folder.join(BORROWED).read_dir()? {
        remove_all(&stale?.path())?;
    }
    for checkout in &source.checkouts {
        let root = draft.root().join(checkout);
        // The draft may have put a file there. Without its folder, git takes a submodule for deleted.
        if linkless::create_folders(&root).is_err() {
            continue;
        }
        let Some(users) = git_dir(&source.root.join(checkout)) else { continue };
        let (state, lfs) = GitState::read(&users)?;
        let borrowed = draft.folder.join(BORROWED).join(name_for(checkout));
        fs::create_dir(&borrowed)?;
        // Git LFS looks for its own objects beside git's.
        for (name, folder) in [("objects", common_git_dir(&users).join("objects")), ("lfs", lfs)] {
            if let Ok(folder) = folder.canonicalize() {
                std::os::unix::fs::symlink(folder, borrowed.join(name))?;
            }
        }
        let repository = DraftRepository { dir: root.join(".git"), users };
        repository.update(known.remove(checkout.as_os_str()), &state, &borrowed.join("objects"))?;
        known.insert(checkout.into(), state);
    }
    draft.save(RECORD, &known)
}

/// Each link below [`BORROWED`] by its path from there, and the user's folder that it leads to.
pub(super) fn borrowed_folders(draft: &Draft) -> Vec<(PathBuf, PathBuf)> {
    let top = draft.folder.join(BORROWED);
    let links = walkdir::WalkDir::new(&top).min_depth(2).max_depth(2).into_iter().flatten();
    links.filter_map(|it| Some((it.path().strip_prefix(&top).ok()?.to_owned(), it.path().read_link().ok()?))).collect()
}

impl Draft {
    /// Whether a commit was made in the draft, or another branch checked out.
    pub fn has_other_head(&self) -> bool {
        let known: HashMap<OsString, GitState> = self.load(RECORD).ok().flatten().unwrap_or_default();
        let Some((head, commit)) = known.get(OsStr::new("")).map(GitState::checked_out) else { return false };
        let differs = |name: &[u8], expected: &[u8]| {
            let file = self.root().join(".git").join(OsStr::from_bytes(name));
            read(&file).is_some_and(|text| text.trim_ascii() != expected)
        };
        let commit = commit.map(String::as_bytes).unwrap_or_default();
        differs(b"HEAD", head) || head.strip_prefix(b"ref: ").is_some_and(|branch| differs(branch, commit))
    }
}

struct DraftRepository {
    dir: PathBuf,
    /// The user's git folder.
    users: PathBuf,
}

impl DraftRepository {
    /// Safe to run again after an interruption.
    fn update(&self, known: Option<GitState>, now: &GitState, objects: &Path) -> io::Result<()> {
        let known = if is_direct(&self.dir.join("HEAD")) {
            // A draft of the first release has no record, but has the user's refs as its packed ones.
            known.unwrap_or_else(|| GitState {
                refs: self.packed_refs(),
                head: now.head.clone(),
                ..GitState::default()
            })
        } else {
            remove_all(&self.dir)?;
            GitState::default()
        };
        linkless::create_folders(&self.dir.join("refs"))?;
        self.write("objects/info/alternates", &[objects.as_os_str().as_bytes(), b"\n"].concat())?;
        for name in SHARED_FILES {
            self.copy(&common_git_dir(&self.users), name)?;
        }
        if known.config != now.config {
            self.write("config", now.config.as_bytes())?;
        }
        if known.refs != now.refs {
            self.update_refs(&known.refs, &now.refs)?;
        }
        let has_moved = known.checked_out() != now.checked_out();
        if has_moved || known.sparse_patterns != now.sparse_patterns {
            self.copy_index()?;
        }
        if has_moved { self.write("HEAD", &[&now.head[..], b"\n"].concat()) } else { Ok(()) }
    }

    /// The user's change to a ref wins. Where the draft has moved it too, its commits keep a name of their own.
    fn update_refs(&self, known: &Refs, now: &Refs) -> io::Result<()> {
        let (mut packed, mut outdated) = (self.packed_refs(), Vec::new());
        let gone = known.keys().filter(|name| !now.contains_key(*name));
        for name in now.keys().filter(|name| known.get(*name) != now.get(*name)).chain(gone) {
            let file = self.dir.join(OsStr::from_bytes(name));
            let loose = read(&file).map(|text| String::from_utf8_lossy(&text).trim().to_owned());
            outdated.extend(loose.is_some().then_some(file));
            let own = loose.or(packed.remove(name)).filter(|id| ![known.get(name), now.get(name)].contains(&Some(id)));
            if let Some(id) = own.filter(|id| id.len() >= 40 && id.bytes().all(|digit| digit.is_ascii_hexdigit())) {
                packed.insert([name, format!("-draft-{id:.7}").as_bytes()].concat(), id);
            }
            packed.extend(now.get(name).map(|id| (name.clone(), id.clone())));
        }
        let lines = packed.iter().flat_map(|(name, id)| [id.as_bytes(), b" ", name, b"\n"]);
        self.write("packed-refs", &lines.collect::<Vec<_>>().concat())?;
        outdated.iter().try_for_each(fs::remove_file)
    }

    fn packed_refs(&self) -> Refs {
        parse_refs(&read(&self.dir.join("packed-refs")).unwrap_or_default())
    }

    fn copy_index(&self) -> io::Result<()> {
        // A split index has the most of its entries in one of these.
        let names = self.users.read_dir()?.flatten().filter_map(|entry| entry.file_name().into_string().ok());
        for name in names.filter(|name| name.starts_with("sharedindex.")) {
            self.copy(&self.users, &name)?;
        }
        self.copy(&self.users, "info/sparse-checkout")?;
        self.copy(&self.users, "index")
    }

    /// Keeps the time, by which git tells whether the index can be trusted.
    fn copy(&self, folder: &Path, name: &str) -> io::Result<()> {
        let Ok((mut original, found)) = folder.join(name).canonicalize().and_then(|path| copy::open(&path)) else {
            return Ok(());
        };
        self.replace(name, |copy| io::copy(&mut original, copy).and_then(|_| copy.set_modified(found.modified()?)))
    }

    fn write(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        self.replace(name, |file| io::Write::write_all(file, bytes))
    }

    fn replace(&self, name: &str, fill: impl FnOnce(&mut fs::File) -> io::Result<()>) -> io::Result<()> {
        let path = self.dir.join(name);
        linkless::create_folders(path.parent().unwrap_or(&self.dir))
            .and_then(|_| linkless::overwrite(&path, 0o644, fill))
            .map_err(|cause| io::Error::other(format!("cannot write {}: {cause}", path.display())))
    }
}

fn read(path: &Path) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    copy::open(path).ok()?.0.read_to_end(&mut bytes).ok().map(|_| bytes)
}
