//! Fills a draft that has a [`DraftStart`]: its files, and a repository that holds nothing later than those.
//!
//! Git runs in the draft only here, before any turn has touched it.

use std::ffi::OsStr;
use std::fs;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::base::{Base, BaseIndex};
use super::git_state::own_config;
use super::start::DraftStart;
use super::{Draft, DraftSource, copy};
use crate::file::remove_all;
use crate::protocol::{Context, Kind, Result};
use crate::workspace::git::{Git, fields, output_of};
use crate::workspace::{common_git_dir, git_dir, versions};

/// Enough for `git log` and `git blame`. All of a long history would be slow to copy for every run.
const HISTORY_DEPTH: &str = "--depth=50";
/// A git hook has these set, and they would lead the draft's commands to the user's repository.
const REPOSITORY_VARIABLES: [&str; 6] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
];

pub(super) fn fill(draft: &Draft, source: &DraftSource, start: &DraftStart) -> io::Result<()> {
    let root = draft.root();
    let Some(commit) = &start.commit else {
        copy::copy_sources(draft, source)?;
        return make_repository(&root, source, "HEAD").map_err(io::Error::other);
    };
    export(&source.root, commit, &root, &draft.record("index")).map_err(io::Error::other)?;
    for path in source.private.iter().map(|path| root.join(path)) {
        if path.parent().is_some_and(versions::is_direct) {
            remove_all(&path)?;
        }
    }
    make_repository(&root, source, commit).map_err(io::Error::other)?;
    let mut base = Base::with_index(draft, BaseIndex::default())?;
    for (path, stat) in DraftSource::read(&root, Vec::new()).map_err(io::Error::other)?.files {
        let entry = base.add_file(&root.join(&path), &stat)?;
        base.index.entries.insert(path.into(), entry);
    }
    base.save(draft)
}

/// Writes the commit's files to `target` through the user's filters, and those of each submodule that is checked out.
fn export(checkout: &Path, commit: &str, target: &Path, index: &Path) -> Result<()> {
    let run = |arguments: &[&str]| {
        let mut git = isolated_git(checkout, &[&["-c", "core.sparseCheckout=false"], arguments].concat());
        git.env("GIT_INDEX_FILE", index);
        git
    };
    output_of(&mut run(&["read-tree", "--no-recurse-submodules", commit]))?;
    output_of(run(&["checkout-index", "--all", "--force", "--prefix"]).arg(target.join("")))?;
    let entries = output_of(&mut run(&["ls-files", "--stage", "-z"]))?;
    let _ = fs::remove_file(index);
    for entry in fields(&entries).filter_map(|entry| entry.strip_prefix(b"160000 ")) {
        let Some(tab) = memchr::memchr(b'\t', entry) else { continue };
        let (id, path) = (String::from_utf8_lossy(&entry[..tab]), Path::new(OsStr::from_bytes(&entry[tab + 1..])));
        if git_dir(&checkout.join(path)).is_some() {
            export(&checkout.join(path), id.split(' ').next().unwrap_or_default(), &target.join(path), index)?;
        }
    }
    Ok(())
}

/// The repository has the history up to `tip`. If a withheld file is in that, it has one new commit instead.
fn make_repository(root: &Path, source: &DraftSource, tip: &str) -> Result<()> {
    let run = |arguments: &[&str]| output_of(&mut isolated_git(root, arguments));
    let mut history = Git::new(&source.root).commit(tip)?;
    if let Some(tip) = history.as_ref().filter(|_| !source.private.is_empty()) {
        let search = ["--literal-pathspecs", "rev-list", "--full-history", "-1", tip, "--"];
        if !output_of(isolated_git(&source.root, &search).args(&source.private))?.is_empty() {
            history = None;
        }
    }
    let format = if history.as_ref().is_some_and(|id| id.len() == 64) { "sha256" } else { "sha1" };
    run(&["init", "--quiet", "--template=", "--initial-branch=main", "--object-format", format])?;
    configure(&root.join(".git"), source).or_kind(Kind::Io, || "cannot configure its repository".into())?;
    // A partial clone cannot give the files that it has never fetched.
    let fetch = |tip: &String| {
        let options = ["-c", "protocol.version=2", "-c", "protocol.file.allow=always", "-c", "fetch.unpackLimit=1"];
        let fetch =
            ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", HISTORY_DEPTH];
        output_of(isolated_git(root, &[&options[..], &fetch].concat()).arg(&source.root).arg(tip)).is_ok()
    };
    match history.filter(fetch) {
        Some(tip) => run(&["reset", "--quiet", &tip])?,
        None => run(&["add", "--all"]).and_then(|_| run(&["commit", "--quiet", "--allow-empty", "-m", "Start"]))?,
    };
    Ok(())
}

/// What the checkout ignores is ignored in the draft too, even if its commit's `.gitignore` does not know of it yet.
fn configure(dir: &Path, source: &DraftSource) -> io::Result<()> {
    fs::write(dir.join("config"), fs::read_to_string(dir.join("config"))? + &own_config())?;
    let users = git_dir(&source.root).and_then(|dir| fs::read(common_git_dir(&dir).join("info/exclude")).ok());
    let is_empty = |path: &PathBuf| source.root.join(path).read_dir().is_ok_and(|mut it| it.next().is_none());
    let ignored = source.ignored.iter().filter(|path| !is_empty(path));
    let patterns: String = ignored.map(|path| format!("\n/{}", globset::escape(&path.to_string_lossy()))).collect();
    fs::create_dir_all(dir.join("info"))?;
    fs::write(dir.join("info/exclude"), [users.unwrap_or_default(), patterns.into(), b"\n".into()].concat())
}

fn isolated_git(folder: &Path, arguments: &[&str]) -> Command {
    let mut git = Git::new(folder).command(&[&["-c", "core.hooksPath=/dev/null"], arguments].concat());
    for name in REPOSITORY_VARIABLES {
        git.env_remove(name);
    }
    git
}
