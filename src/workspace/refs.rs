//! A repository's branches, tags and stashes, read and written by git itself, which knows every way to store them.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::protocol::{Stash, sha256_hex};

/// Runs no hook, monitor or fetch, and works without an identity.
pub(super) fn git_in(git_dir: &Path) -> Command {
    let mut git = Command::new("git");
    git.args(["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false", "-c", "log.showSignature=false"]);
    git.arg("--git-dir").arg(git_dir).current_dir("/").stdin(Stdio::null()).stderr(Stdio::null());
    for name in ["GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE"] {
        git.env_remove(name);
    }
    git.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none").env("GIT_OPTIONAL_LOCKS", "0");
    git.env("GIT_COMMITTER_NAME", "vis").env("GIT_COMMITTER_EMAIL", "vis@localhost");
    git
}

/// For a commit that cannot get its old name back.
pub(super) fn restored_branch(commit: &str) -> String {
    format!("refs/heads/restored-{}", &commit[..commit.len().min(12)])
}

/// The mode and blob of each path: in `HEAD`, and in the index.
pub(super) type GitEntries = [BTreeMap<PathBuf, String>; 2];

pub(super) struct Refs<'a>(pub &'a Path);

impl Refs<'_> {
    /// None if git fails.
    fn ask(&self, arguments: &[&str]) -> Option<String> {
        let output = git_in(self.0).args(arguments).output().ok().filter(|output| output.status.success())?;
        Some(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// The object of each ref, by the ref's full name. Leaves out the stash and symbolic refs.
    pub fn all(&self) -> Option<BTreeMap<String, String>> {
        let listed = self.ask(&["for-each-ref", "--format=%(refname) %(objectname)%(if)%(symref)%(then) -%(end)"])?;
        let pairs = listed.lines().filter(|line| !line.ends_with(" -")).filter_map(|line| line.split_once(' '));
        Some(pairs.filter(|(name, _)| *name != "refs/stash").map(|(name, id)| (name.into(), id.into())).collect())
    }

    /// Newest first.
    pub fn stashes(&self) -> Vec<Stash> {
        let listed = self.ask(&["log", "--walk-reflogs", "--format=%H %gs", "refs/stash", "--"]).unwrap_or_default();
        let pairs = listed.lines().filter_map(|line| line.split_once(' '));
        pairs.map(|(id, message)| Stash { id: id.into(), message: message.into() }).collect()
    }

    pub fn entries(&self) -> GitEntries {
        let entry = |line: &[u8]| {
            let (fields, path) = line.split_at(memchr::memchr(b'\t', line)?);
            // One list also has the kind of each object, and the other its stage.
            let fields =
                str::from_utf8(fields).ok()?.split(' ').filter(|field| !["blob", "commit", "0"].contains(field));
            Some((OsStr::from_bytes(&path[1..]).into(), fields.collect::<Vec<_>>().join(" ")))
        };
        [&["ls-tree", "-r", "-z", "--full-tree", "HEAD"][..], &["ls-files", "--stage", "-z"]].map(|arguments| {
            let listed = git_in(self.0).args(arguments).output().map(|output| output.stdout).unwrap_or_default();
            listed.split(|&byte| byte == 0).filter_map(entry).collect()
        })
    }

    /// A hash of what is in the index.
    pub fn staged(&self) -> String {
        sha256_hex(self.ask(&["ls-files", "--stage"]).unwrap_or_default().as_bytes())
    }

    pub fn has(&self, object: &str) -> bool {
        self.ask(&["cat-file", "-e", object]).is_some()
    }

    pub fn current_branch(&self) -> Option<String> {
        Some(self.ask(&["symbolic-ref", "--quiet", "HEAD"])?.trim().to_owned())
    }

    pub fn contains(&self, tip: &str, commit: &str) -> bool {
        tip == commit || self.ask(&["merge-base", "--is-ancestor", commit, tip]).is_some()
    }

    /// Whether every object is there that a ref, a reflog or the index leads to.
    pub fn have_all_objects(&self) -> bool {
        let everything = ["--objects", "--all", "--reflog", "--indexed-objects", "--missing=allow-promisor"];
        self.ask(&[&["rev-list", "--quiet"], &everything[..]].concat()).is_some()
    }

    /// Says whether it worked. It does not unless the ref is at `old`, or with None does not exist.
    pub fn set(&self, name: &str, id: &str, old: Option<&str>) -> bool {
        self.ask(&["update-ref", "--create-reflog", "-m", "vis undo", name, id, old.unwrap_or_default()]).is_some()
    }

    pub fn push_stash(&self, Stash { id, message }: &Stash) -> bool {
        self.ask(&["update-ref", "--create-reflog", "-m", message, "refs/stash", id]).is_some()
    }
}
