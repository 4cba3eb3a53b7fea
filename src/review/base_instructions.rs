//! A copy of the instructions, skills and settings that the base has, so that a change cannot instruct its own reviewer.

use std::path::{Component, Path, PathBuf};

use tempfile::TempDir;

use crate::file::searchable_text;
use crate::protocol::{Context, Kind, Result};
use crate::workspace::git::{Git, Object, Objects, fields};
use crate::workspace::{
    CLAUDE_FOLDER, INSTRUCTION_FILES, MAX_IMPORT_DEPTH, SKILL_FOLDERS, Workspace, imported_path, mentions, without_dots,
};

const MAX_FILE_BYTES: u64 = 8 << 20;
/// These two bound the copy where a link leads to a large tree, or back to its own folder.
const MAX_DEPTH: usize = 8;
const MAX_ENTRIES: usize = 5000;
const CLAUDE_PARTS: [&str; 3] = ["CLAUDE.md", "settings.json", "rules"];

/// Laid out as in the repository. With no `base` the folder is empty.
pub fn copy(git: &Git, base: Option<&str>, workspace: &Workspace) -> Result<TempDir> {
    let top = tempfile::Builder::new().prefix("vis-review-").tempdir();
    let top = top.or_kind(Kind::Io, || "cannot make a temporary folder".into())?;
    let Some(base) = base else { return Ok(top) };
    let mut copier = Copier { git, objects: git.objects()?, base, top: top.path(), entries: 0, imports: Vec::new() };
    copier.copy(Path::new(".vis/settings.toml"), MAX_DEPTH)?;
    let cwd = workspace.cwd().strip_prefix(workspace.root()).unwrap_or("".as_ref());
    for folder in cwd.ancestors() {
        if let Object::Folder(id) = copier.read(folder)? {
            let is_wanted = |name: &String| INSTRUCTION_FILES.iter().any(|it| it.eq_ignore_ascii_case(name));
            for name in copier.names(&id)?.into_iter().filter(is_wanted) {
                copier.copy(&folder.join(name), MAX_DEPTH)?;
            }
        }
        for part in CLAUDE_PARTS {
            copier.copy(&folder.join(CLAUDE_FOLDER).join(part), 0)?;
        }
    }
    for _ in 0..MAX_IMPORT_DEPTH {
        for path in std::mem::take(&mut copier.imports).iter().filter(|path| !top.path().join(path).exists()) {
            copier.copy(path, MAX_DEPTH)?;
        }
    }
    for skills in cwd.ancestors().flat_map(|folder| SKILL_FOLDERS.map(|name| folder.join(name))) {
        copier.copy(&skills, 0)?;
    }
    Ok(top)
}

struct Copier<'a> {
    git: &'a Git,
    objects: Objects,
    base: &'a str,
    top: &'a Path,
    entries: usize,
    /// What the copied files mention as `@path`.
    imports: Vec<PathBuf>,
}

impl Copier<'_> {
    /// Links are followed within the base.
    fn read(&mut self, path: &Path) -> Result<Object> {
        match path.to_string_lossy().as_ref() {
            "" => Ok(Object::Folder(self.base.into())),
            path => self.objects.read(&format!("{}:{path}", self.base), MAX_FILE_BYTES),
        }
    }

    fn names(&self, tree: &str) -> Result<Vec<String>> {
        let listed = self.git.run(&["ls-tree", "-z", "--name-only", tree])?;
        Ok(fields(&listed).map(|name| String::from_utf8_lossy(name).into_owned()).collect())
    }

    fn copy(&mut self, path: &Path, depth: usize) -> Result<()> {
        self.entries += 1;
        if self.entries > MAX_ENTRIES || !path.components().all(|part| matches!(part, Component::Normal(_))) {
            return Ok(());
        }
        match self.read(path)? {
            Object::File(bytes) => {
                let copy = self.top.join(path);
                let named =
                    mentions(&searchable_text(&bytes)).into_iter().map(|it| without_dots(&imported_path(&copy, &it)));
                self.imports.extend(named.filter_map(|path| Some(path.strip_prefix(self.top).ok()?.to_owned())));
                let written = std::fs::create_dir_all(copy.parent().unwrap_or(self.top))
                    .and_then(|()| std::fs::write(&copy, bytes));
                written.or_kind(Kind::Io, || format!("cannot write {}", copy.display()))
            }
            Object::Folder(id) if depth < MAX_DEPTH => {
                self.names(&id)?.into_iter().try_for_each(|name| self.copy(&path.join(name), depth + 1))
            }
            _ => Ok(()),
        }
    }
}
