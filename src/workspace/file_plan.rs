//! Makes recorded changes in a folder, all or none. Only the files themselves are touched: no
//! index, branch or hook, and nothing behind a symbolic link.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Seek};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, MetadataExt, PermissionsExt};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use git2::MergeFileInput;
use walkdir::WalkDir;

use super::versions;
use crate::file::{linkless, restore_owner_access};
use crate::protocol::{EmptyFolder, Error, FileChange, FolderChange, KeptFile, Kind, Result, Version};

/// What to do with a file that is no longer as the change found it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum IfChanged {
    /// Merge the lines, where the two sides changed different ones.
    Merge,
    Refuse,
    /// Replace it.
    Force,
}

pub struct FilePlan {
    pub root: PathBuf,
    /// What a turn did is taken back even in a folder that it made read-only.
    opens_folders: bool,
    /// From what is there now to what will be.
    pub steps: Vec<FileChange>,
    /// The same for folders, outermost first. One that stays is here if removing its files would take it along.
    pub empty_folders: Vec<EmptyFolder>,
    /// The changes that cannot be made, and why.
    pub conflicts: Vec<(PathBuf, &'static str)>,
}

impl FilePlan {
    /// `root` is free of links. Nothing is written yet.
    pub fn plan(root: &Path, changes: Vec<FileChange>, if_changed: IfChanged) -> Self {
        let (mut steps, mut conflicts) = (Vec::new(), Vec::new());
        for change in changes {
            match step(root, &change, if_changed) {
                Ok(step) => steps.extend(Some(step).filter(FileChange::may_differ)),
                Err(reason) => conflicts.push((change.path, reason)),
            }
        }
        let removed = steps.iter().filter(|step| step.after == Version::Absent);
        let removed: HashSet<_> = removed.map(|step| root.join(&step.path)).collect();
        let blocked =
            steps.extract_if(.., |step| step.before == Version::Absent && is_blocked(root, &step.path, &removed));
        conflicts.extend(blocked.map(|step| (step.path, "a folder, file or link is in its way")));
        let opens_folders = if_changed != IfChanged::Merge;
        Self { root: root.to_owned(), opens_folders, steps, empty_folders: Vec::new(), conflicts }
    }

    /// Adds folders to be made or removed. One that holds anything by then is not removed.
    pub fn with_empty_folders(mut self, wanted: Vec<EmptyFolder>) -> Self {
        let removed = self.steps.iter().filter(|step| step.after == Version::Absent);
        let mut removed: HashSet<_> = removed.map(|step| self.root.join(&step.path)).collect();
        let is_planned = |folder: &&Path| *folder != self.root;
        let pruned = removed.iter().flat_map(|file| file.ancestors().skip(1).take_while(is_planned));
        let pruned: HashSet<_> = pruned.map(Path::to_owned).collect();
        for EmptyFolder { path, is_there, .. } in wanted.into_iter().rev() {
            let folder = self.root.join(&path);
            let was_there = folder.is_dir() && versions::is_direct(&folder);
            let is_in_the_way = |it: &Path| it.symlink_metadata().is_ok_and(|found| !found.is_dir());
            let is_due = if !is_work_file(path.as_ref()) {
                self.conflicts.push((path.into(), "it is no folder of the workspace"));
                continue;
            } else if !is_there {
                let ends_up_empty =
                    |entries: fs::ReadDir| entries.flatten().all(|entry| removed.contains(&entry.path()));
                was_there && folder.read_dir().is_ok_and(ends_up_empty) && removed.insert(folder)
            } else if folder.ancestors().take_while(is_planned).any(|it| is_in_the_way(it) && !removed.contains(it)) {
                self.conflicts.push((path.into(), "a file or link is in its way"));
                continue;
            } else {
                !was_there || pruned.contains(&folder)
            };
            self.empty_folders.extend(is_due.then_some(EmptyFolder { path, was_there, is_there }));
        }
        self.empty_folders.reverse();
        self
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty() && self.empty_folders.is_empty()
    }

    /// The folders that it adds or removes, and that none of its files accounts for.
    pub fn listed_folders(&self) -> impl Iterator<Item = &EmptyFolder> {
        let of_files: HashSet<_> = self.steps.iter().flat_map(|step| step.path.ancestors().skip(1)).collect();
        self.empty_folders
            .iter()
            .filter(move |it| it.was_there != it.is_there && !of_files.contains(Path::new(&it.path)))
    }

    /// The folders that taking the files back would not leave as they are now, outermost first: the plan's empty ones,
    /// the missing ones above those, and those that get their first file.
    pub fn folders_before(&self) -> Vec<FolderChange> {
        let mode = |path: &Path| {
            let found = self.root.join(path).symlink_metadata().ok().filter(fs::Metadata::is_dir);
            found.map(|found| found.mode() & 0o7777)
        };
        let added = self.steps.iter().filter(|step| step.before == Version::Absent);
        let mut paths: BTreeSet<_> = added.flat_map(|step| step.path.ancestors()).collect();
        paths.retain(|path| is_work_file(path) && is_folder_without_files(&self.root.join(path)));
        for path in self.empty_folders.iter().map(|folder| Path::new(&folder.path)) {
            paths.insert(path);
            paths.extend(path.ancestors().take_while(|above| mode(above).is_none()));
        }
        paths.into_iter().map(|path| FolderChange { path: path.to_string_lossy().into(), before: mode(path) }).collect()
    }

    /// Whether `root` holds this version of the file.
    pub fn finds(root: &Path, path: &Path, version: &Version) -> bool {
        versions::current(&root.join(path)).matches(version)
    }

    /// If a step fails, those before it are taken back.
    pub fn execute(&self) -> Result<()> {
        // Removals come first, since a file may give way to a folder of its name, or the reverse.
        let mut steps: Vec<_> = self.steps.iter().collect();
        steps.sort_by_key(|step| step.after != Version::Absent);
        let (mut replaced, mut done, folders) = (ReplacedFiles::default(), Vec::new(), self.folders_before());
        let written = steps.into_iter().try_for_each(|step| {
            let write = |before| self.put(&step.path, &step.after).map(|()| done.push((&step.path, before)));
            replaced.keep(&step.before).and_then(write).map_err(|cause| (step.path.as_path(), cause))
        });
        let Err((path, cause)) = written.and_then(|()| self.put_empty_folders(&folders)) else { return Ok(()) };
        for made in folders.iter().rev().filter(|folder| folder.before.is_none()) {
            remove_empty_folder(&self.root.join(&made.path));
        }
        let stuck = done.iter().rev().filter(|(path, before)| self.put(path, before).is_err());
        let stuck: Vec<_> = stuck.map(|(path, _)| path.to_string_lossy()).collect();
        let hint = match stuck.is_empty() {
            true => "nothing was changed".into(),
            false => format!("these could not be put back: {}", stuck.join(", ")),
        };
        Err(Error::new(Kind::Io, format!("cannot write {}: {cause}", path.display())).with_hint(hint))
    }

    /// What may fail comes first, so that no removal has to be taken back.
    fn put_empty_folders(&self, before: &[FolderChange]) -> Result<(), (&Path, io::Error)> {
        for EmptyFolder { path, was_there, .. } in self.empty_folders.iter().filter(|folder| folder.is_there) {
            let folder = self.root.join(path);
            create_folders(&folder).map_err(|cause| (Path::new(path), cause))?;
            if *was_there && let Some(mode) = before.iter().find(|it| it.path == *path).and_then(|it| it.before) {
                let _ = fs::set_permissions(folder, PermissionsExt::from_mode(mode));
            }
        }
        for removed in self.empty_folders.iter().rev().filter(|folder| !folder.is_there) {
            remove_empty_folder(&self.root.join(&removed.path));
        }
        Ok(())
    }

    fn put(&self, relative: &Path, version: &Version) -> io::Result<()> {
        match put(&self.root, relative, version) {
            Err(cause) if self.opens_folders && cause.kind() == io::ErrorKind::PermissionDenied => {
                let path = self.root.join(relative);
                let folder = path.ancestors().skip(1).find(|folder| versions::is_direct(folder)).ok_or(cause)?;
                let permissions = folder.metadata()?.permissions();
                restore_owner_access(folder);
                let outcome = put(&self.root, relative, version);
                let _ = fs::set_permissions(folder, permissions);
                outcome
            }
            outcome => outcome,
        }
    }
}

/// What root makes in another user's folder is that user's, or they could not work on it.
fn give_to_folders_owner(path: &Path) {
    if rustix::process::geteuid().is_root()
        && let Some(Ok(folder)) = path.parent().map(Path::metadata)
    {
        let _ = std::os::unix::fs::lchown(path, Some(folder.uid()), Some(folder.gid()));
    }
}

pub(super) fn create_folders(path: &Path) -> io::Result<()> {
    let missing: Vec<_> = path.ancestors().take_while(|folder| folder.symlink_metadata().is_err()).collect();
    linkless::create_folders(path)?;
    for folder in missing.into_iter().rev() {
        give_to_folders_owner(folder);
    }
    Ok(())
}

fn is_folder_without_files(path: &Path) -> bool {
    let mut entries = WalkDir::new(path).follow_root_links(false).into_iter();
    entries.all(|entry| entry.is_ok_and(|entry| entry.file_type().is_dir())) && versions::is_direct(path)
}

/// The working folder stays, since a shell may stand in it.
pub(super) fn remove_empty_folder(path: &Path) {
    if versions::is_direct(path) && std::env::current_dir().is_ok_and(|here| here != path) {
        let _ = fs::remove_dir(path);
    }
}

/// The contents that a plan has replaced so far, one after another in an anonymous temporary file.
#[derive(Default)]
struct ReplacedFiles(Option<Arc<File>>);

impl ReplacedFiles {
    /// Fails if the file is no longer as it was when the plan was made.
    fn keep(&mut self, version: &Version) -> io::Result<Version> {
        let Some(file) = version.file() else { return Ok(version.clone()) };
        let copies = match &self.0 {
            Some(copies) => copies.clone(),
            None => self.0.insert(Arc::new(tempfile::tempfile()?)).clone(),
        };
        let (offset, size) = ((&*copies).stream_position()?, file.size());
        file.write_to(&mut &*copies)?;
        Ok(Version::Kept(file.loaded_by(size, move || {
            let mut bytes = vec![0; size as usize];
            copies.read_exact_at(&mut bytes, offset).map(|()| bytes)
        })))
    }
}

/// Makes `root` hold this version of a file, in one step.
pub(super) fn put(root: &Path, relative: &Path, version: &Version) -> io::Result<()> {
    let path = root.join(relative);
    if *version == Version::Absent {
        fs::remove_file(&path)?;
        // As git does; but a shell may stand in the working folder.
        let here = std::env::current_dir().unwrap_or_default();
        let mut folders = path.ancestors().skip(1).take_while(|folder| *folder != root && *folder != here);
        let _ = folders.try_for_each(fs::remove_dir);
        return Ok(());
    }
    let file = version.file().ok_or_else(|| io::Error::other("no copy of it was kept"))?;
    create_folders(path.parent().unwrap_or(root))?;
    let found = path.symlink_metadata();
    if found.as_ref().is_ok_and(|found| found.is_dir()) {
        WalkDir::new(&path).contents_first(true).into_iter().try_for_each(|it| fs::remove_dir(it?.path()))?;
    }
    match file.is_link {
        true => linkless::overwrite_with_link(&path, OsStr::from_bytes(&file.bytes()?))?,
        false => linkless::overwrite(&path, file.permissions & 0o777, |new| file.write_to(new))?,
    }
    if !found.is_ok_and(|found| found.is_file()) {
        give_to_folders_owner(&path);
    }
    Ok(())
}

/// An imported session could name any path.
pub(super) fn is_work_file(path: &Path) -> bool {
    let is_plain = |part| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git"));
    path.file_name().is_some() && path.components().all(is_plain)
}

fn step(root: &Path, change: &FileChange, if_changed: IfChanged) -> Result<FileChange, &'static str> {
    if !is_work_file(&change.path) {
        return Err("it is no file of the workspace");
    }
    let now = versions::current(&root.join(&change.path));
    let after = match (&change.before, &now, &change.after) {
        (before, now, after) if now.matches(after) && !now.matches(before) => now.clone(),
        (.., after) if !after.can_be_written() => return Err("no copy of it was kept"),
        (_, Version::NotKept, _) => return Err("it cannot be read"),
        (Version::Kept(before), Version::Kept(ours), Version::Kept(after)) if now.matches(&change.before) => {
            Version::Kept(after.with_permissions(permissions(before, ours, after)))
        }
        (before, now, after) if now.matches(before) => after.clone(),
        (.., after) if if_changed == IfChanged::Force => after.clone(),
        (Version::Absent, ..) => return Err("another file of that name has appeared"),
        (_, Version::Absent, _) => return Err("it has been deleted since"),
        (Version::Kept(before), Version::Kept(ours), Version::Kept(after)) if if_changed == IfChanged::Merge => {
            Version::Kept(merged(before, ours, after).ok_or("it has changed in the same place since")?)
        }
        _ => return Err("it has changed since"),
    };
    Ok(FileChange { path: change.path.clone(), before: now, after })
}

fn permissions(before: &KeptFile, ours: &KeptFile, after: &KeptFile) -> u32 {
    if (before.is_link, before.permissions) == (after.is_link, after.permissions) { ours } else { after }.permissions
}

/// `ours`, changed as `before` was changed into `after`. None if both changed the same lines.
pub(super) fn merged(before: &KeptFile, ours: &KeptFile, after: &KeptFile) -> Option<KeptFile> {
    let sides = [before, ours, after];
    if sides.iter().any(|file| file.is_link) {
        return None;
    }
    let contents = [before.bytes().ok()?, ours.bytes().ok()?, after.bytes().ok()?];
    let bytes = if ours.sha256 == before.sha256 {
        contents[2].clone()
    } else if after.sha256 == before.sha256 {
        contents[1].clone()
    } else if contents.iter().any(|bytes| bytes.contains(&0)) {
        return None;
    } else {
        let mut inputs = sides.map(|_| MergeFileInput::new());
        for (input, bytes) in inputs.iter_mut().zip(&contents) {
            input.content(bytes);
        }
        // Any object starts libgit2, which the merge does not do for itself.
        let _started = git2::Odb::new().ok()?;
        let result = git2::merge_file(&inputs[0], &inputs[1], &inputs[2], None).ok()?;
        result.is_automergeable().then(|| result.content().to_vec())?
    };
    Some(KeptFile::new(false, permissions(before, ours, after), bytes))
}

/// Whether something that will stay keeps a new file from being made.
fn is_blocked(root: &Path, relative: &Path, removed: &HashSet<PathBuf>) -> bool {
    let path = root.join(relative);
    let folders: Vec<_> = path.ancestors().skip(1).take_while(|folder| *folder != root).collect();
    match folders.into_iter().rev().find(|folder| folder.symlink_metadata().is_ok_and(|found| !found.is_dir())) {
        Some(file) => !removed.contains(file),
        None => {
            let mut entries = WalkDir::new(&path).into_iter().flatten();
            entries.any(|entry| !entry.file_type().is_dir() && !removed.contains(entry.path()))
        }
    }
}
