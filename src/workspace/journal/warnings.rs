//! Tells the user what a turn has changed with no way back, and what it has taken from a repository.

use std::path::Path;

use super::Journal;
use crate::protocol::{ChangeSet, RepositoryLoss, Version};
use crate::workspace::scan::{self, BytePath, FileClass};

const MAX_NAMED: usize = 20;

impl Journal {
    pub(super) fn warnings(&self, set: &ChangeSet) -> Vec<String> {
        let mut warnings = Vec::new();
        let mut add = |start: &str, paths: Vec<&Path>, end: &str| {
            if !paths.is_empty() {
                warnings.push(format!("{start} {}{end}", named(paths.into_iter())));
            }
        };
        let why = ", of which no copy is kept: it is unreadable, moved, or has too many files";
        add("files_changed may miss what commands did in", self.unseen(FileClass::Unwatched), why);
        if self.storage.is_lasting() {
            let without_copy = set.files.iter().chain(&set.ignored).filter(|it| it.before == Version::NotKept);
            add("no copy was kept of", without_copy.map(|it| &*it.path).collect(), ", so undo cannot restore that");
            let mut removed = self.unseen(FileClass::Remade);
            removed.retain(|path| !self.storage.is_draft && !self.scope.absolute(path).exists());
            add("the turn removed", removed, ", of which no copy is kept, since a build makes it");
            let partial = self.destroyed.iter().filter(|dir| self.mirrored.get(dir) == Some(&false));
            add("no copy was kept of some objects in", partial.map(BytePath::path).collect(), "");
        }
        if self.is_past_limit {
            let limit = scan::max_sources(&self.scope);
            warnings.push(format!("files_changed may miss what commands did: there are more than {limit} files"));
        }
        warnings.extend(set.repositories.iter().map(of_loss));
        warnings
    }

    /// The topmost folders of this class whose changes the journal could not see.
    fn unseen(&self, class: FileClass) -> Vec<&Path> {
        let is_topmost =
            |path: &&Path| !path.ancestors().skip(1).any(|it| self.unseen.contains_key(&BytePath::from(&it)));
        self.unseen.iter().filter(|(_, it)| **it == class).map(|(path, _)| path.path()).filter(is_topmost).collect()
    }
}

fn of_loss(loss: &RepositoryLoss) -> String {
    let stashes = loss.stashes.iter().map(|stash| format!("the stash `{}`", stash.message));
    let mut lost: Vec<_> = loss.refs.iter().map(|lost| lost.name.clone()).chain(stashes).collect();
    if loss.refs_after.is_some() || lost.is_empty() {
        lost = vec![format!("files of the repository in {}", loss.git_dir)];
    }
    format!("the turn removed or rewrote {}; `vis sessions undo` restores that", named(lost.iter()))
}

pub(super) fn named(paths: impl ExactSizeIterator<Item = impl AsRef<Path>>) -> String {
    let others = paths.len().saturating_sub(MAX_NAMED);
    let names: Vec<_> = paths.take(MAX_NAMED).map(|path| path.as_ref().display().to_string()).collect();
    if others == 0 { names.join(", ") } else { format!("{} and {others} more", names.join(", ")) }
}
