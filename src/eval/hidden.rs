//! The files of a task that arrive only for its final check.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};

use serde_json::Value;
use walkdir::WalkDir;

use crate::protocol::{Context, Error, KeptFile, Kind, Result, Version};
use crate::workspace::git::{Git, fields, output_of};

#[derive(Default)]
pub(super) struct Hidden {
    /// By their paths from the root. An absent one is removed.
    pub files: Vec<(PathBuf, Version)>,
}

impl Hidden {
    /// `given` is a task's `hidden`, `commit` its `hidden_ref`, and `start` its `ref`.
    pub fn read(git: &Git, given: Option<Value>, commit: Option<&str>, start: Option<&str>) -> Result<Self> {
        let listed = match (given, commit) {
            (None, None) => Vec::new(),
            (Some(Value::Object(texts)), None) => {
                let files = texts.into_iter().map(|(path, text)| written(&path, text)).collect::<Result<_>>()?;
                return Ok(Self { files });
            }
            (None | Some(Value::Object(_)), Some(_)) => {
                return Err(bad("`hidden_ref` needs a list of paths in `hidden`"));
            }
            (Some(Value::Array(paths)), _) => paths,
            (Some(path), _) => vec![path],
        };
        let mut hidden = Self::default();
        for path in listed {
            let path =
                plain_path(path.as_str().ok_or_else(|| bad(&format!("`hidden` has {path}, which is no path")))?)?;
            if let Some(commit) = commit {
                hidden.files.extend(of_commit(git, commit, start.unwrap_or("HEAD"), &path)?);
            } else {
                hidden.files.extend(on_disk(git.root(), &git.root().join(path))?);
            }
        }
        Ok(hidden)
    }

    /// Adds the files of a folder that is laid out as the repository is.
    pub fn add_folder(&mut self, folder: &Path) -> Result<()> {
        if !folder.is_dir() {
            return Err(bad(&format!("`hidden_dir` is {}, which is no folder", folder.display())));
        }
        self.files.extend(on_disk(folder, folder)?);
        Ok(())
    }
}

fn written(path: &str, text: Value) -> Result<(PathBuf, Version)> {
    let version = match text {
        Value::Null => Version::Absent,
        Value::String(text) => {
            let mode = if text.starts_with("#!") { 0o755 } else { 0o644 };
            Version::Kept(KeptFile::new(false, mode, text.into_bytes()))
        }
        _ => return Err(bad(&format!("the hidden file {path} needs its text as a string"))),
    };
    Ok((plain_path(path)?, version))
}

/// The files at or under `path` in `commit`. Those that only `start` has are absent.
fn of_commit(git: &Git, commit: &str, start: &str, path: &Path) -> Result<Vec<(PathBuf, Version)>> {
    let list =
        |tree| output_of(git.command(&["--literal-pathspecs", "ls-tree", "-rz", "--name-only", tree, "--"]).arg(path));
    let listed = [list(commit)?, list(start)?].concat();
    let mut paths: Vec<_> = fields(&listed).map(|path| Path::new(OsStr::from_bytes(path))).collect();
    paths.sort();
    paths.dedup();
    if paths.is_empty() {
        return Err(bad(&format!("the hidden path {} is not in the commit {commit:.12}", path.display())));
    }
    paths.into_iter().map(|path| Ok((path.to_owned(), git.version(commit, path)?))).collect()
}

/// The files at or under `place`, by their paths from `top`.
fn on_disk(top: &Path, place: &Path) -> Result<Vec<(PathBuf, Version)>> {
    let doing = || format!("cannot read the hidden files at {}", place.display());
    let walk = WalkDir::new(place).follow_links(true).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| entry.file_name() != ".git" && entry.file_name() != "__pycache__") {
        let entry = entry.or_kind(Kind::InvalidInput, doing)?;
        if entry.file_type().is_file() {
            let mode = entry.path().metadata().or_kind(Kind::InvalidInput, doing)?.mode();
            let file = KeptFile::new(false, mode, std::fs::read(entry.path()).or_kind(Kind::InvalidInput, doing)?);
            files.push((entry.path().strip_prefix(top).unwrap_or(entry.path()).to_owned(), Version::Kept(file)));
        }
    }
    if files.is_empty() { Err(bad(&format!("{}: there are none", doing()))) } else { Ok(files) }
}

pub(super) fn plain_path(given: &str) -> Result<PathBuf> {
    let path: PathBuf = Path::new(given).components().filter(|part| *part != Component::CurDir).collect();
    let is_plain = |part| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git"));
    if path.file_name().is_some() && path.components().all(is_plain) {
        return Ok(path);
    }
    Err(bad(&format!("the hidden path `{given}` is no file of the repository")).with_hint(
        "give it from the repository's root, as in `tests/test_a.py`; `hidden_dir` names a folder elsewhere",
    ))
}

fn bad(fault: &str) -> Error {
    Error::new(Kind::InvalidInput, fault)
}
