//! A copy of the instructions, skills and settings that the base has, so that a change cannot instruct its own reviewer.

use std::path::{Component, Path};

use tempfile::TempDir;

use crate::protocol::{Context, Kind, Result};
use crate::workspace::git::{Git, Object, Objects, fields};
use crate::workspace::{INSTRUCTION_FILES, SKILL_FOLDERS, Workspace};

const MAX_FILE_BYTES: u64 = 8 << 20;
/// These two bound the copy where a link leads to a large tree, or back to its own folder.
const MAX_DEPTH: usize = 8;
const MAX_ENTRIES: usize = 5000;

/// Laid out as in the repository. With no `base` the folder is empty.
pub fn copy(git: &Git, base: Option<&str>, workspace: &Workspace) -> Result<TempDir> {
    let top = tempfile::Builder::new().prefix("vis-review-").tempdir();
    let top = top.or_kind(Kind::Io, || "cannot make a temporary folder".into())?;
    let Some(base) = base else { return Ok(top) };
    let mut copier = Copier { git, objects: git.objects()?, base, top: top.path(), entries: 0 };
    copier.copy(Path::new(".vis/settings.toml"), MAX_DEPTH)?;
    let cwd = workspace.cwd().strip_prefix(workspace.root()).unwrap_or("".as_ref());
    for folder in cwd.ancestors() {
        if let Object::Folder(id) = copier.read(folder)? {
            let is_wanted = |name: &String| INSTRUCTION_FILES.iter().any(|it| it.eq_ignore_ascii_case(name));
            for name in copier.names(&id)?.into_iter().filter(is_wanted) {
                copier.copy(&folder.join(name), MAX_DEPTH)?;
            }
        }
        for skills in SKILL_FOLDERS {
            copier.copy(&folder.join(skills), 0)?;
        }
    }
    Ok(top)
}

struct Copier<'a> {
    git: &'a Git,
    objects: Objects,
    base: &'a str,
    top: &'a Path,
    entries: usize,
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
