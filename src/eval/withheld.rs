//! The places on this machine that would give a task's answer away.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::workspace::Workspace;
use crate::workspace::git::{Git, fields};

/// An evaluation's page has this in its head.
pub const PAGE_MARK: &str = "<meta name=\"generator\" content=\"vis eval\">";

/// `named` is what the user gave: the tasks file and the folders of hidden files. The result is free of links.
pub(super) fn withheld(git: &Git, named: Vec<PathBuf>) -> Vec<PathBuf> {
    let all = named.into_iter().chain(other_clones(git)).chain(earlier_pages(git));
    let home = dirs::home_dir().and_then(|home| home.canonicalize().ok()).unwrap_or_default();
    let can_be_withheld =
        |path: &PathBuf| (path.is_file() || path.is_dir()) && path != git.root() && !home.starts_with(path);
    let mut all: Vec<_> = all.filter_map(|path| path.canonicalize().ok()).filter(can_be_withheld).collect();
    all.sort();
    all.dedup();
    all
}

/// Where the repository's commits are besides the checkout: its git folder, its other worktrees, the stores that it
/// borrows objects from, and remotes on this disk.
fn other_clones(git: &Git) -> Vec<PathBuf> {
    let lines = |arguments: &[&str]| String::from_utf8_lossy(&git.run(arguments).unwrap_or_default()).into_owned();
    let after = |prefix: &str, text: String| {
        text.lines().filter_map(|line| Some(git.root().join(line.strip_prefix(prefix)?))).collect()
    };
    let remotes = lines(&["config", "--get-regexp", r"^remote\..*\.url$"]);
    let remotes =
        remotes.lines().filter_map(|line| Some(git.root().join(line.split_once(' ')?.1.trim_start_matches("file://"))));
    let mut found: Vec<PathBuf> = remotes.collect();
    let others: [Vec<PathBuf>; 3] = [
        after("", lines(&["rev-parse", "--git-common-dir"])),
        after("worktree ", lines(&["worktree", "list", "--porcelain"])),
        after("alternate: ", lines(&["-c", "core.quotePath=false", "count-objects", "-v"])),
    ];
    found.extend(others.concat());
    // No draft has a copy of this.
    found.retain(|path| *path != git.root().join(".git"));
    found
}

/// The pages of earlier evaluations in the checkout, which have patches that passed and the hidden tests' output.
fn earlier_pages(git: &Git) -> Vec<PathBuf> {
    let search = ["grep", "-lzF", "--untracked", "--no-exclude-standard", "-e", PAGE_MARK, "--", "*.html"];
    let found = git.run(&search).unwrap_or_default();
    fields(&found).map(|path| git.root().join(Path::new(OsStr::from_bytes(path)))).collect()
}

/// The files that `pip install .` has copied from the checkout to a virtual environment in it. For a draft of another
/// commit they are the later code, which its tests might also import.
pub(super) fn installed_copies(workspace: &Workspace) -> Vec<PathBuf> {
    let entries = |folder: &Path| folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let tops = workspace.cwd().ancestors().take_while(|folder| folder.starts_with(workspace.root()));
    let environments = tops.flat_map(entries).filter(|folder| folder.join("pyvenv.cfg").exists());
    let sites = environments.flat_map(|it| entries(&it.join("lib"))).map(|python| python.join("site-packages"));
    let copied = |info: PathBuf| {
        let origin: Value = serde_json::from_slice(&std::fs::read(info.join("direct_url.json")).ok()?).ok()?;
        let source = url::Url::parse(origin["url"].as_str()?).ok()?.to_file_path().ok()?;
        if !source.starts_with(workspace.root())
            || !origin["dir_info"].is_object()
            || origin["dir_info"]["editable"] == true
        {
            return None;
        }
        let rows = csv::ReaderBuilder::new().has_headers(false).from_path(info.join("RECORD")).ok()?.into_records();
        let files =
            rows.filter_map(|row| Some(info.with_file_name(row.ok()?.get(0).filter(|path| !path.starts_with(".."))?)));
        Some(files.filter(|file| !file.starts_with(&info)).collect::<Vec<_>>())
    };
    sites.flat_map(|site| entries(&site)).filter_map(copied).flatten().collect()
}
