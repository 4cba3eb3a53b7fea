//! Keeps the paths of `--protect` as they were, or says that it could not.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::step::JournalStep;
use super::warnings::named;
use super::{Journal, JournalPosition};
use crate::protocol::{EmptyFolder, Error, FileChange, FolderChange, Kind};
use crate::workspace::scan::{FileClass, StateChange};
use crate::workspace::versions::is_direct;
use crate::workspace::{FilePlan, IfChanged};

impl Journal {
    /// Takes back the changes to protected paths `since` then, and says so. `is_live` if they have just happened.
    pub(in crate::workspace) fn revert_protected(&mut self, since: JournalPosition, is_live: bool) -> Option<String> {
        let protected = Some(self.scope.protected.clone()).filter(|protected| !protected.is_empty())?;
        if is_live && self.restore_protected_modes(since) {
            // A folder that was closed hid its files.
            self.update(self.open.all);
        }
        let changes = || self.changes[since.files..].iter().filter(|change| change.class() != FileClass::Git);
        let paths: Vec<_> = changes().map(|change| change.path.path()).filter(|path| protected.matches(path)).collect();
        // A file or a link may have taken the place of a folder above.
        let is_due = |path: &Path| protected.matches(path) || paths.iter().any(|below| below.starts_with(path));
        let due = self.net(changes().filter(|change| is_due(change.path.path()))).into_iter();
        let due: Vec<_> = due.map(|net| net.change.reversed()).filter(FileChange::may_differ).collect();
        let plan = FilePlan::plan(&self.scope.root, due, if is_live { IfChanged::Force } else { IfChanged::Refuse });
        let plan = if is_live { plan.with_empty_folders(self.protected_folders(since)) } else { plan };
        if plan.is_empty() {
            return None;
        }
        // It may have been the user who changed them, so what is replaced is kept.
        let last: BTreeMap<_, _> = self.changes.iter().map(|change| (change.path.path(), change)).collect();
        let reverted: Vec<StateChange> =
            plan.steps.iter().filter_map(|step| last.get(&*step.path).copied().cloned()).collect();
        let named_now = reverted.iter().map(|change| (change.path.clone(), change.after)).collect();
        let mut step = JournalStep { named: named_now, ..self.empty_step() };
        step.open.files.extend(reverted.iter().map(|change| change.path.clone()));
        let _ = self.commit(JournalStep { reverted, ..step });
        let outcome = plan.execute();
        if !plan.empty_folders.is_empty() {
            self.restore_protected_modes(since);
        }
        self.close_files();

        let folders: Vec<_> = plan.listed_folders().map(|folder| PathBuf::from(&folder.path)).collect();
        let paths: Vec<_> = plan.steps.iter().map(|step| &step.path).chain(&folders).collect();
        let names = named(paths.into_iter());
        Some(match (outcome, self.protected_in_git()) {
            (Err(error), _) => format!("could not revert the changes to the protected {names}: {}", error.message),
            (_, left) if left.is_empty() => format!("reverted the changes to protected paths: {names}"),
            (_, left) => format!(
                "reverted the changes to protected paths: {names}; the turn fails unless they also leave git's index \
                 and HEAD: {}",
                named(left.iter())
            ),
        })
    }

    /// What takes the protected folders that have changed `since` then back to the turn's start. An earlier revert is
    /// among the changes too, and must stand.
    fn protected_folders(&self, since: JournalPosition) -> Vec<EmptyFolder> {
        let changed = self.folder_changes[since.folders..].iter().map(|(folder, _)| folder.path());
        let changed: HashSet<_> = changed.filter(|folder| self.scope.protected.matches(folder)).collect();
        let back = |FolderChange { path, before }| EmptyFolder {
            path,
            was_there: before.is_none(),
            is_there: before.is_some(),
        };
        self.folders().into_iter().filter(|folder| changed.contains(Path::new(&folder.path))).map(back).collect()
    }

    /// Gives protected folders their modes back, and says whether any needed that.
    fn restore_protected_modes(&self, since: JournalPosition) -> bool {
        let mut has_restored = false;
        for (folder, mode) in &self.folder_changes[since.folders..] {
            if !self.scope.protected.may_match_below(folder.path()) {
                continue;
            }
            let path = self.scope.absolute(folder.path());
            let now = path.symlink_metadata().ok().filter(|found| found.is_dir() && is_direct(&path));
            let differs = |mode: &u32| now.as_ref().is_some_and(|now| now.permissions().mode() & 0o7777 != *mode);
            if let Some(mode) = mode.filter(differs) {
                has_restored |= fs::set_permissions(&path, PermissionsExt::from_mode(mode)).is_ok();
            }
        }
        has_restored
    }

    /// The reverted paths whose change was staged or committed, from where it would be pushed.
    fn protected_in_git(&self) -> Vec<PathBuf> {
        let at_first = self.git_entries_at_first.as_ref().filter(|_| !self.reverted.is_empty());
        let Some((at_first, now)) = at_first.and_then(|at_first| Some((at_first, self.git_entries()?))) else {
            return Vec::new();
        };
        let is_new = |path: &Path| now.iter().any(|now| at_first.iter().all(|old| old.get(path) != now.get(path)));
        let mut paths: Vec<_> = self.reverted.iter().map(|change| change.path.path().to_owned()).collect();
        paths.sort();
        paths.dedup();
        paths.retain(|path| is_new(path));
        paths
    }

    /// The error for protected paths that are left changed. Call this when the turn is over.
    pub(super) fn protection_failure(&self) -> Option<Error> {
        let protected = Some(&self.scope.protected).filter(|protected| !protected.is_empty())?;
        let changes =
            self.changes.iter().filter(|it| it.class() != FileClass::Git && protected.matches(it.path.path()));
        let left_changed = self.net(changes).into_iter().map(|net| net.change).filter(FileChange::may_differ);
        let left_changed: Vec<_> = left_changed.map(|change| change.path).collect();
        let (place, paths, hint) = match self.protected_in_git() {
            _ if !left_changed.is_empty() => ("", left_changed, "`vis sessions undo` restores those that have a copy"),
            paths if !paths.is_empty() => (" in git's index or HEAD", paths, "take them out before you push"),
            _ => return None,
        };
        let message = format!("protected paths are left changed{place}: {}", named(paths.iter()));
        Some(Error::new(Kind::Conflict, message).with_hint(hint))
    }
}
