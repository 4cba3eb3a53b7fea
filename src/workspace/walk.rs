//! Walking a tree under git's ignore rules.
//!
//! The `ignore` crate's own walker reads whatever is named `.gitignore`, so a FIFO or a committed
//! link to `/dev/zero` would hang it. Only its matcher is used.

use std::collections::HashMap;
use std::ffi::OsString;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use ignore::gitignore::Gitignore;
use walkdir::WalkDir;

use super::ignore_file::{matcher, read_rules};
use super::{Workspace, git_dir};

pub(crate) struct WalkEntry {
    pub path: PathBuf,
    pub kind: walkdir::FileType,
    /// An ignored folder is not entered.
    pub is_ignored: bool,
}

/// Yields `top`, then what is under it in order of name. Follows no link, and leaves out `.git`.
pub(crate) struct Walk {
    entries: walkdir::IntoIter,
    /// One for each folder above the next entry, outermost first.
    rules: Vec<IgnoreRules>,
    folders_above_top: usize,
    /// Outside git, other file systems such as `/proc` are not entered.
    device: Option<u64>,
    left_out: Vec<PathBuf>,
}

impl Walk {
    pub fn new(workspace: &Workspace, top: &Path) -> Self {
        let above = top.ancestors().skip(1).take_while(|folder| folder.starts_with(workspace.root()));
        let mut rules: Vec<_> = above.map(IgnoreRules::of).collect();
        rules.reverse();
        Self {
            entries: WalkDir::new(top).sort_by_file_name().into_iter(),
            folders_above_top: rules.len(),
            rules,
            device: device(top).filter(|_| !workspace.is_git()),
            left_out: vec![],
        }
    }

    /// Treats these files and folders as ignored.
    pub fn without(self, left_out: Vec<PathBuf>) -> Self {
        Self { left_out, ..self }
    }

    fn is_ignored(&self, path: &Path, is_folder: bool) -> bool {
        if self.left_out.iter().any(|left_out| left_out == path) {
            return true;
        }
        is_ignored_by(self.rules.iter().rev(), path, is_folder)
    }
}

impl Iterator for Walk {
    type Item = WalkEntry;

    fn next(&mut self) -> Option<WalkEntry> {
        loop {
            let Ok(entry) = self.entries.next()? else { continue };
            let (kind, is_top) = (entry.file_type(), entry.depth() == 0);
            self.rules.truncate(self.folders_above_top + entry.depth());
            let is_git = !is_top && entry.file_name() == ".git";
            let is_ignored = !is_top && (is_git || self.is_ignored(entry.path(), kind.is_dir()));
            if kind.is_dir() {
                if is_ignored || (self.device.is_some() && self.device != device(entry.path())) {
                    self.entries.skip_current_dir();
                } else {
                    self.rules.push(IgnoreRules::of(entry.path()));
                }
            }
            if !is_git {
                return Some(WalkEntry { path: entry.into_path(), kind, is_ignored });
            }
        }
    }
}

/// Tells of folders, in any order, whether they are ignored or inside one that is.
#[derive(Default)]
pub(super) struct IgnoredFolders {
    /// None for an ignored folder. The key is not a `PathBuf`, which is parsed each time it is hashed or compared.
    rules: HashMap<OsString, Option<IgnoreRules>>,
}

impl IgnoredFolders {
    /// `folder` is `root` or under it.
    pub fn contains(&mut self, root: &Path, folder: &Path) -> bool {
        if let Some(rules) = self.rules.get(folder.as_os_str()) {
            return rules.is_none();
        }
        let is_ignored = folder.parent().filter(|_| folder != root).is_some_and(|parent| {
            self.contains(root, parent)
                || is_ignored_by(
                    parent.ancestors().map_while(|it| self.rules.get(it.as_os_str())?.as_ref()),
                    folder,
                    true,
                )
        });
        self.rules.insert(folder.into(), (!is_ignored).then(|| IgnoreRules::of(folder)));
        is_ignored
    }
}

/// `above` has the rules of each folder above `path`, innermost first.
pub(super) fn is_ignored_by<'a>(above: impl Iterator<Item = &'a IgnoreRules>, path: &Path, is_folder: bool) -> bool {
    for rules in above {
        let mut verdicts = rules.matchers.iter().map(|matcher| matcher.matched(path, is_folder));
        if let Some(verdict) = verdicts.find(|verdict| !verdict.is_none()) {
            return verdict.is_ignore();
        }
        if rules.is_checkout {
            break;
        }
    }
    false
}

fn device(path: &Path) -> Option<u64> {
    path.metadata().ok().map(|metadata| metadata.dev())
}

/// The rules that one folder adds.
pub(super) struct IgnoreRules {
    /// The first to match decides.
    matchers: Vec<Gitignore>,
    /// Rules from above a checkout do not reach into it.
    is_checkout: bool,
}

impl IgnoreRules {
    pub fn of(folder: &Path) -> Self {
        let git_dir = git_dir(folder);
        let mut files = vec![folder.join(".gitignore")];
        if let Some(git_dir) = &git_dir {
            // A linked worktree shares the main checkout's `info`.
            let common = read_rules(&git_dir.join("commondir")).unwrap_or_default();
            files.push(git_dir.join(common.trim()).join("info/exclude"));
            files.extend(ignore::gitignore::gitconfig_excludes_path());
        }
        let matchers = files.iter().filter_map(|file| matcher(folder, file, false)).collect();
        Self { matchers, is_checkout: git_dir.is_some() }
    }
}
