//! A draft's `.git`: the user's history, branch and staged state, without a write to the user's own.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use git2::{Config, Index, Repository, RepositoryInitOptions};

use super::base::copy_file;
use crate::workspace::git_dir;

const COPIED_REFS: [&str; 3] = ["refs/heads/", "refs/tags/", "refs/remotes/"];
/// They decide what a commit holds, and none of them runs a program.
const COPIED_SETTINGS: [&str; 6] =
    ["user.name", "user.email", "core.autocrlf", "core.eol", "core.filemode", "core.excludesfile"];

/// Gives the folder of the user's objects.
pub(super) fn create(origin: &Path, root: &Path, shared: &[PathBuf]) -> Result<PathBuf> {
    let users = Repository::open_bare(git_dir(origin).context("it has no .git")?)?;
    let objects = users.commondir().join("objects").canonicalize()?;
    let dir = root.join(".git");
    init(root, false, &objects)?;
    fs::create_dir_all(dir.join("info"))?;
    for name in ["shallow", "info/exclude", "info/attributes"] {
        if users.commondir().join(name).is_file() {
            fs::copy(users.commondir().join(name), dir.join(name))?;
        }
    }
    // A rule such as `target/` matches no link.
    let links: String = shared.iter().map(|folder| format!("\n/{}\n", folder.display())).collect();
    let excludes = fs::read(dir.join("info/exclude")).unwrap_or_default();
    fs::write(dir.join("info/exclude"), [excludes, links.into()].concat())?;
    copy_refs(&users, &dir)?;
    copy_settings(&users.config()?, &mut Config::open(&dir.join("config"))?)?;
    let index = users.path().join("index");
    if index.is_file() && Index::open(&index).is_ok() {
        copy_file(&index, &dir.join("index"))?;
    } else if let Ok(tree) = users.head().and_then(|head| head.peel_to_tree()) {
        // A split or sparse index cannot stand alone.
        let mut index = Index::open(&dir.join("index"))?;
        index.read_tree(&tree)?;
        index.write()?;
    }
    Ok(objects)
}

/// Makes a repository that finds objects in `borrowed` too.
pub(super) fn init(path: &Path, is_bare: bool, borrowed: &Path) -> Result<()> {
    let repository = Repository::init_opts(path, RepositoryInitOptions::new().bare(is_bare).external_template(false))?;
    let alternates = repository.path().join("objects/info/alternates");
    Ok(fs::write(alternates, [borrowed.as_os_str().as_bytes(), b"\n"].concat())?)
}

fn copy_refs(users: &Repository, dir: &Path) -> Result<()> {
    let mut packed = Vec::new();
    for reference in users.references()?.flatten() {
        let name = reference.name_bytes();
        if let Some(id) =
            reference.target().filter(|_| COPIED_REFS.iter().any(|kind| name.starts_with(kind.as_bytes())))
        {
            packed.extend([id.to_string().as_bytes(), b" ", name, b"\n"].concat());
        }
    }
    fs::write(dir.join("packed-refs"), packed)?;
    let head = users.find_reference("HEAD")?;
    let head = match head.target() {
        Some(id) => format!("{id}\n").into(),
        None => [b"ref: ", head.symbolic_target_bytes().unwrap_or_default(), b"\n"].concat(),
    };
    Ok(fs::write(dir.join("HEAD"), head)?)
}

/// A commit must work with no identity, as in CI, and without the keys that the sandbox hides.
fn copy_settings(users: &Config, own: &mut Config) -> Result<()> {
    own.set_str("user.name", "vis")?;
    own.set_str("user.email", "vis@localhost")?;
    own.set_bool("commit.gpgsign", false)?;
    own.set_i32("gc.auto", 0)?;
    for key in COPIED_SETTINGS {
        if let Ok(value) = users.get_string(key) {
            own.set_str(key, &value)?;
        }
    }
    Ok(())
}
