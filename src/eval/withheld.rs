//! The places on this machine that would give a task's answer away.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::workspace::Workspace;
use crate::workspace::git::{Git, fields, output_of};

/// Whatever its name, a file is an evaluation's page if a line begins with this.
pub const PAGE_MARK: &str = "<meta name=\"generator\" content=\"vis eval\">";
const PAGE_HEAD_BYTES: u64 = 2048;
const PAGE_NAMES: &str = ":(icase)*.*htm*";
/// So many commits before a draft's start are searched for pages of any name. A draft has about 50.
const RECENT_COMMITS: &str = "--max-count=200";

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
    let paths = |arguments: &[&str]| paths_in(&git.run(arguments).unwrap_or_default());
    let grep =
        |more: &[&str]| paths(&[&["grep", "-lzI", "--untracked", "-e", &format!("^{PAGE_MARK}")], more].concat());
    let is_page = |path: &PathBuf| {
        let (path, mut head) = (git.root().join(path), Vec::new());
        path.is_file()
            && File::open(path).and_then(|file| file.take(PAGE_HEAD_BYTES).read_to_end(&mut head)).is_ok()
            && head.split(|&byte| byte == b'\n').any(|line| line.starts_with(PAGE_MARK.as_bytes()))
    };
    // Ignored folders may be huge, so only the files with a page's name are read in them.
    let mut found = paths(&["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]);
    found.retain(is_page);
    found.extend([grep(&[]), grep(&["--no-exclude-standard", "--", PAGE_NAMES])].concat());
    found.iter().map(|path| git.root().join(path)).collect()
}

/// The paths from the root that have held such a page in the history of `starts` or of the checkout.
pub(super) fn committed_pages(git: &Git, mut starts: BTreeSet<String>) -> BTreeSet<PathBuf> {
    starts.extend(git.commit("HEAD").ok().flatten());
    let search = |revisions: &[&str], rest: &[&str]| {
        let mark = format!("-S^{PAGE_MARK}");
        let log = ["log", "-z", "--format=", "--name-only", "--no-renames", "--no-show-signature", "--no-textconv"];
        let arguments = [&log[..], &["--root", "--pickaxe-regex", &mark], revisions, rest].concat();
        // A partial clone would download its history, of which a draft gets none.
        paths_in(&output_of(git.command(&arguments).env("GIT_NO_LAZY_FETCH", "1")).unwrap_or_default())
    };
    let starts: Vec<_> = starts.iter().map(String::as_str).collect();
    let listed =
        starts.iter().flat_map(|start| git.run(&["rev-list", RECENT_COMMITS, start, "--"]).unwrap_or_default());
    let listed = String::from_utf8(listed.collect()).unwrap_or_default();
    let recent: Vec<_> = listed.lines().collect::<BTreeSet<_>>().into_iter().collect();
    let of_any_name = recent.chunks(1000).flat_map(|commits| search(commits, &["--no-walk", "--"]));
    of_any_name.chain(search(&starts, &["--full-history", "--no-follow", "--", PAGE_NAMES])).collect()
}

fn paths_in(output: &[u8]) -> Vec<PathBuf> {
    fields(output).map(|path| OsStr::from_bytes(path).into()).collect()
}

/// The files that an installer has copied from the checkout, or from a package built of it, to a virtual environment in
/// it. For a draft of another commit they are the later code, which its tests might also import.
pub(super) fn installed_copies(workspace: &Workspace) -> Vec<PathBuf> {
    let entries = |folder: &Path| folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let tops = workspace.cwd().ancestors().take_while(|folder| folder.starts_with(workspace.root()));
    let environments = tops.flat_map(entries).filter(|folder| folder.join("pyvenv.cfg").exists());
    let sites = environments.flat_map(|it| entries(&it.join("lib"))).map(|python| python.join("site-packages"));
    let git = Git::new(workspace.root());
    let (names, modules) = (project_names(&git), paths_in(&git.run(&["ls-files", "-z", "*.py"]).unwrap_or_default()));
    let copied = |info: PathBuf| {
        let name = info.file_name()?.to_str()?.strip_suffix(".dist-info")?.split('-').next()?;
        let has_our_name = names.contains(&normalized(name));
        let origin = std::fs::read(info.join("direct_url.json")).unwrap_or_default();
        let origin: Value = serde_json::from_slice(&origin).unwrap_or_default();
        let source = origin["url"].as_str().and_then(|url| url::Url::parse(url).ok()?.to_file_path().ok());
        let is_from_here = source.is_some_and(|source| source.starts_with(workspace.root()));
        if origin["dir_info"]["editable"] == true || !is_from_here && !has_our_name {
            return None;
        }
        let rows = csv::ReaderBuilder::new().has_headers(false).from_path(info.join("RECORD")).ok()?.into_records();
        let files = rows.filter_map(|row| Some(PathBuf::from(row.ok()?.get(0)?)));
        let files: Vec<_> = files.filter(|file| !file.starts_with("..")).collect();
        // One sign is not enough: a checkout may hold others' wheels, and a manifest has other names too.
        let is_ours = is_from_here && (has_our_name || origin["dir_info"].is_object())
            || files.iter().any(|file| modules.iter().any(|module| module.ends_with(file)));
        let files = files.iter().map(|file| info.with_file_name(file)).filter(|file| !file.starts_with(&info));
        is_ours.then(|| files.collect::<Vec<_>>())
    };
    sites.flat_map(|site| entries(&site)).filter_map(copied).flatten().collect()
}

/// Each `name` in the checkout's Python manifests.
fn project_names(git: &Git) -> HashSet<String> {
    let grep = ["grep", "-hoIE", "--no-color", "--no-line-number", "--no-column", "name *= *[\"']?[A-Za-z0-9._-]+"];
    let found = git.run(&[&grep[..], &["--", "*pyproject.toml", "*setup.cfg", "*setup.py"]].concat());
    let found = String::from_utf8_lossy(&found.unwrap_or_default()).into_owned();
    found.lines().filter_map(|line| line.rsplit([' ', '=', '"', '\'']).next()).map(normalized).collect()
}

fn normalized(name: &str) -> String {
    name.to_lowercase().replace(['-', '.'], "_")
}
