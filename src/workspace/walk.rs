//! Walking a tree under git's ignore rules.
//!
//! The `ignore` crate's own walker reads whatever is named `.gitignore`, so a FIFO or a committed
//! link to `/dev/zero` would hang it. Only its matcher is used.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use ignore::gitignore::Gitignore;
use walkdir::WalkDir;

use super::ignore_file::{matcher, read_rules};
use super::{Workspace, git_dir};

pub(crate) struct Entry {
    pub path: PathBuf,
    pub kind: walkdir::FileType,
    /// An ignored folder is not entered.
    pub is_ignored: bool,
}

/// Yields `top`, then what is under it in order of name. Follows no link, and leaves out `.git`.
pub(crate) struct Walk {
    entries: walkdir::IntoIter,
    /// One for each folder above the next entry, outermost first.
    rules: Vec<Rules>,
    folders_above_top: usize,
    /// Outside git, other file systems such as `/proc` are not entered.
    device: Option<u64>,
    left_out: Vec<PathBuf>,
}

impl Walk {
    pub fn new(workspace: &Workspace, top: &Path) -> Self {
        let above = top.ancestors().skip(1).take_while(|folder| folder.starts_with(workspace.root()));
        let mut rules: Vec<_> = above.map(Rules::of).collect();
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
        let checkout = self.rules.iter().rposition(|rules| rules.is_checkout).unwrap_or(0);
        let matchers = self.rules[checkout..].iter().rev().flat_map(|rules| &rules.matchers);
        let mut verdicts = matchers.map(|matcher| matcher.matched(path, is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}

impl Iterator for Walk {
    type Item = Entry;

    fn next(&mut self) -> Option<Entry> {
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
                    self.rules.push(Rules::of(entry.path()));
                }
            }
            if !is_git {
                return Some(Entry { path: entry.into_path(), kind, is_ignored });
            }
        }
    }
}

fn device(path: &Path) -> Option<u64> {
    path.metadata().ok().map(|metadata| metadata.dev())
}

/// The rules that one folder adds.
struct Rules {
    /// The first to match decides.
    matchers: Vec<Gitignore>,
    /// Rules from above a checkout do not reach into it.
    is_checkout: bool,
}

impl Rules {
    fn of(folder: &Path) -> Self {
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
