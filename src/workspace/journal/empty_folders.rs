//! The folders that a turn has left empty or removed, which its changes of files do not tell.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;

use super::Journal;
use super::step::JournalStep;
use crate::protocol::{EmptyFolder, FileChange, FolderChange, Version};
use crate::workspace::scan::{BytePath, FileClass, FileTree};
use crate::workspace::versions::is_direct;

impl Journal {
    /// Call before vis itself makes or removes these folders.
    pub(in crate::workspace) fn open_folders(&mut self, folders: &[FolderChange]) -> io::Result<()> {
        let folder_changes = folders.iter().map(|folder| (BytePath::from(&folder.path), folder.before)).collect();
        self.commit(JournalStep { folder_changes, ..self.empty_step() })
    }

    pub(super) fn note_ignored_folders(&mut self, changed: &[(BytePath, Option<u32>)]) {
        let is_ignored = |key: &&BytePath| self.tree.folders.get(key).is_some_and(|it| it.class != FileClass::Source);
        self.ignored_folders.extend(changed.iter().map(|(key, _)| key).filter(is_ignored).cloned());
    }

    /// Looks only at the `changed` folders, and at those above the removed `files`. `sources_now` is given if the turn
    /// has changed what git ignores.
    pub(super) fn empty_folders(
        &self,
        changed: &[FolderChange],
        files: &[FileChange],
        sources_now: Option<&FileTree>,
    ) -> Vec<EmptyFolder> {
        let removed = files.iter().filter(|file| file.after == Version::Absent);
        let above: BTreeSet<_> = removed.flat_map(|file| file.path.ancestors().skip(1)).collect();
        let mut was_there: BTreeMap<_, _> = above.iter().map(|&folder| (folder, true)).collect();
        was_there.extend(changed.iter().map(|folder| (Path::new(&folder.path), folder.before.is_some())));
        let is_source = |path: &Path| {
            sources_now.is_none_or(|now| {
                now.folders.get(&BytePath::from(&path)).is_some_and(|it| it.class == FileClass::Source)
            })
        };
        let outcome = |(path, was_there): (&Path, bool)| {
            if path.file_name().is_none()
                || self.ignored_folders.contains(&BytePath::from(&path))
                || self.scope.protected.matches(path)
            {
                return None;
            }
            let folder = self.scope.absolute(path);
            let is_there = folder.symlink_metadata().is_ok_and(|found| found.is_dir());
            let is_empty = || folder.read_dir().is_ok_and(|mut entries| entries.next().is_none()) && is_direct(&folder);
            let counts = match is_there {
                true => (!was_there || above.contains(path)) && is_empty() && is_source(path),
                false => was_there,
            };
            counts.then_some(EmptyFolder { path: path.to_str()?.into(), was_there, is_there })
        };
        // On another machine, a killed turn's folders are not there to look at.
        if was_there.is_empty() || !self.scope.root.is_dir() {
            return Vec::new();
        }
        was_there.into_iter().filter_map(outcome).collect()
    }
}
