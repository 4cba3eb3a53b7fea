//! Runners that a package manager has installed in the workspace. The journal does not watch their folders.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::workspace_fs::WorkspaceFs;

const INSTALL_FOLDERS: [&str; 4] = ["node_modules", "site-packages", ".venv", "venv"];
/// Of a larger package, only the program itself is kept.
const MAX_PACKAGE_BYTES: u64 = 8 << 20;
const MAX_RECORD_BYTES: usize = 4 << 20;

/// Whether a package manager put it there. `path` is relative to the root.
pub(super) fn is_installed(path: &Path) -> bool {
    path.iter().any(|part| INSTALL_FOLDERS.iter().any(|folder| part == *folder))
}

/// The `site-packages` of the Python environment whose programs are in `bin`.
pub(super) fn sites(fs: &WorkspaceFs, bin: &Path) -> Vec<PathBuf> {
    entries(fs, &bin.with_file_name("lib")).into_iter().map(|version| version.join("site-packages")).collect()
}

/// What Python runs as it starts, there or not, unless a package has brought it.
pub(super) fn startup_files(fs: &WorkspaceFs, site: &Path) -> Vec<PathBuf> {
    let entries = entries(fs, site);
    let has_ending = |path: &Path, ending: &str| path.extension().is_some_and(|found| found == ending);
    let mut unlisted: Vec<_> = entries.iter().filter(|path| has_ending(path, "pth")).cloned().collect();
    for package in entries.iter().filter(|path| has_ending(path, "dist-info")) {
        if unlisted.is_empty() {
            break;
        }
        let record = text(fs, &package.join("RECORD"));
        unlisted.retain(|path| !record.contains(&*path.file_name().unwrap_or_default().to_string_lossy()));
    }
    unlisted.extend(["sitecustomize.py", "usercustomize.py"].map(|name| site.join(name)));
    unlisted
}

/// The files with these endings in the package at `folder`.
pub(super) fn sources(fs: &WorkspaceFs, folder: &Path, endings: &[&str]) -> Vec<PathBuf> {
    let located = fs.locate(folder);
    let entries = WalkDir::new(&located).into_iter().filter_entry(|entry| entry.file_name() != "node_modules");
    let is_source = |path: &Path| endings.iter().any(|ending| path.extension().unwrap_or_default() == *ending);
    let sources: Vec<_> =
        entries.flatten().filter(|entry| !entry.file_type().is_dir() && is_source(entry.path())).collect();
    let size: u64 = sources.iter().filter_map(|entry| entry.metadata().ok()).map(|found| found.len()).sum();
    if size > MAX_PACKAGE_BYTES {
        return Vec::new();
    }
    sources.iter().filter_map(|entry| Some(folder.join(entry.path().strip_prefix(&located).ok()?))).collect()
}

/// What changes when a package manager installs, upgrades or removes one of the packages called `names`.
/// `programs` is the files of the check.
pub(super) fn versions(fs: &WorkspaceFs, programs: &BTreeSet<PathBuf>, names: &BTreeSet<String>) -> Vec<String> {
    let mut versions = Vec::new();
    for (program, bin) in programs.iter().filter(|it| is_installed(it)).filter_map(|it| Some((it, it.parent()?))) {
        if bin.ends_with(".bin") {
            let package = bin.with_file_name(program.file_name().unwrap_or_default());
            versions.push(text(fs, &package.join("package.json")));
        } else if bin.ends_with("bin")
            && bin.parent().is_some_and(|environment| !environment.iter().any(|it| it == "node_modules"))
        {
            versions.push(text(fs, &bin.with_file_name("pyvenv.cfg")));
            let entries = sites(fs, bin).into_iter().flat_map(|site| entries(fs, &site));
            let found = entries.filter_map(|path| Some(path.file_name()?.to_string_lossy().into_owned()));
            versions.extend(found.filter(|it| it.split_once('-').is_some_and(|(name, _)| names.contains(name))));
        }
    }
    versions
}

/// Sorted.
fn entries(fs: &WorkspaceFs, folder: &Path) -> Vec<PathBuf> {
    let found = fs.locate(folder).read_dir().into_iter().flatten().flatten();
    found.map(|entry| folder.join(entry.file_name())).collect::<BTreeSet<_>>().into_iter().collect()
}

fn text(fs: &WorkspaceFs, path: &Path) -> String {
    let bytes = fs.real_path(path).and_then(|real| fs.head(&real, MAX_RECORD_BYTES));
    String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned()
}
