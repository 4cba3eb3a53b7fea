//! The state of one scan for the files that a command runs, and adding a file to it.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::file::{open_regular, read_head, real_path, searchable_text};
use crate::protocol::sha256_hex;
use crate::settings::TrustedFile;
use crate::workspace::without_dots;

const MAX_FILES: usize = 10_000;
/// A larger file is covered, but not searched for the files that it names.
const MAX_SCRIPT_BYTES: usize = 4 << 20;

pub(super) struct ScriptScan<'a> {
    /// Where the server runs, and the checkout if that is a draft. Both are canonical.
    pub roots: [PathBuf; 2],
    /// The server's `env`.
    pub variables: &'a BTreeMap<String, String>,
    /// Each folder that a relative path in a command may start from.
    pub folders: BTreeSet<PathBuf>,
    /// The folders that Python imports from.
    pub python_roots: BTreeSet<PathBuf>,
    /// Dotted names, which may be in any of `python_roots`.
    pub python_modules: BTreeSet<String>,
    /// Python files that are only imported. The folder of any other is one of `python_roots`.
    pub imported: BTreeSet<PathBuf>,
    /// The commands that were read, since a package's scripts may call each other in a circle.
    pub commands: BTreeSet<String>,
    /// Covered files, by their real paths, that may name more.
    pub unread: Vec<PathBuf>,
    seen: BTreeSet<PathBuf>,
    pub files: BTreeMap<String, TrustedFile>,
    pub failure: Option<String>,
    /// If this is set, commands are only listed here, and no file is covered.
    pub tasks: Option<Vec<String>>,
}

impl<'a> ScriptScan<'a> {
    pub fn new(roots: [&Path; 2], variables: &'a BTreeMap<String, String>, folders: BTreeSet<PathBuf>) -> Self {
        Self {
            roots: roots.map(|root| real_path(root).unwrap_or(root.to_owned())),
            variables,
            folders,
            python_roots: BTreeSet::new(),
            python_modules: BTreeSet::new(),
            imported: BTreeSet::new(),
            commands: BTreeSet::new(),
            unread: Vec::new(),
            seen: BTreeSet::new(),
            files: BTreeMap::new(),
            failure: None,
            tasks: None,
        }
    }

    /// Relative to the workspace, for a path in it.
    pub fn name_of(&self, path: &Path) -> Option<String> {
        self.roots.iter().find_map(|root| path.strip_prefix(root).ok()).map(|name| name.display().to_string())
    }

    /// The real path of a folder of the workspace.
    pub fn workspace_folder(&self, path: &Path) -> Option<PathBuf> {
        real_path(path).ok().filter(|real| real.is_dir() && self.name_of(real).is_some())
    }

    pub fn variable(&self, name: &str) -> Option<String> {
        self.variables.get(name).cloned().or_else(|| std::env::var(name).ok())
    }

    pub fn add_file(&mut self, path: &Path) {
        if self.tasks.is_some() || !path.is_file() || self.failure.is_some() || !self.seen.insert(path.to_owned()) {
            return;
        }
        if self.files.len() >= MAX_FILES {
            self.failure = Some(format!("its command runs more than {MAX_FILES} files of the workspace"));
        } else if let Err(cause) = self.describe(path) {
            self.failure = Some(format!("cannot read {}: {cause}", path.display()));
        }
    }

    fn describe(&mut self, path: &Path) -> io::Result<()> {
        let real = real_path(path)?;
        let real_name = self.name_of(&real);
        if let Some(name) = real_name.clone().filter(|name| !self.files.contains_key(name)) {
            self.files.insert(name.clone(), TrustedFile { path: name, sha256: sha256_of_file(&real)?, target: None });
            self.unread.push(real.clone());
        }
        // A link is covered by where it leads. Outside the workspace no turn can change the content.
        let plain = without_dots(path);
        if let Some(name) = self.name_of(&plain).filter(|_| plain != real) {
            let target = real_name.unwrap_or_else(|| real.display().to_string());
            let link = TrustedFile { path: name.clone(), sha256: sha256_hex(target.as_bytes()), target: Some(target) };
            self.files.entry(name).or_insert(link);
        }
        Ok(())
    }
}

pub(super) fn read_manifest(path: &Path) -> Value {
    read_text(path).and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
}

pub(super) fn read_text(path: &Path) -> Option<String> {
    let (bytes, is_whole) = read_head(path, MAX_SCRIPT_BYTES).ok()?;
    // A NUL in a script must not hide what it runs from the trust check.
    is_whole.then(|| searchable_text(&bytes))
}

fn sha256_of_file(path: &Path) -> io::Result<String> {
    let mut reader = BufReader::with_capacity(1 << 16, open_regular(path)?);
    let mut digest = Sha256::new();
    while let chunk @ [_, ..] = reader.fill_buf()? {
        digest.update(chunk);
        let length = chunk.len();
        reader.consume(length);
    }
    Ok(digest.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}
