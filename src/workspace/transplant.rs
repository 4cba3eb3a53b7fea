//! Makes recorded changes in a folder, all or none. Only the files themselves are touched: no
//! index, branch or hook, and nothing behind a symbolic link.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use git2::MergeFileInput;
use walkdir::WalkDir;

use super::versions;
use crate::file::linkless;
use crate::protocol::{Error, FileChange, KeptFile, Kind, Result, Version};

/// What to do with a file that is no longer as the change found it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum IfChanged {
    /// Merge the lines, where the two sides changed different ones.
    Merge,
    Refuse,
}

pub struct Transplant {
    root: PathBuf,
    /// From what is there now to what will be.
    pub steps: Vec<FileChange>,
    /// The changes that cannot be made, and why.
    pub conflicts: Vec<(PathBuf, &'static str)>,
}

impl Transplant {
    /// `root` is free of links. Nothing is written yet.
    pub fn plan(root: &Path, changes: Vec<FileChange>, if_changed: IfChanged) -> Self {
        let (mut steps, mut conflicts) = (Vec::new(), Vec::new());
        for change in changes {
            match step(root, &change, if_changed) {
                Ok(step) => steps.extend(Some(step).filter(|step| step.before != step.after)),
                Err(reason) => conflicts.push((change.path, reason)),
            }
        }
        let removed = steps.iter().filter(|step| step.after == Version::Absent);
        let removed: HashSet<_> = removed.map(|step| root.join(&step.path)).collect();
        let blocked =
            steps.extract_if(.., |step| step.before == Version::Absent && is_blocked(root, &step.path, &removed));
        conflicts.extend(blocked.map(|step| (step.path, "a folder, file or link is in its way")));
        Self { root: root.to_owned(), steps, conflicts }
    }

    /// Whether `root` holds this version of the file.
    pub fn finds(root: &Path, path: &Path, version: &Version) -> bool {
        versions::current(&root.join(path)).matches(version)
    }

    /// If a step fails, those before it are taken back.
    pub fn carry_out(&self) -> Result<()> {
        // Removals come first, since a file may give way to a folder of its name, or the reverse.
        let mut steps: Vec<_> = self.steps.iter().collect();
        steps.sort_by_key(|step| step.after != Version::Absent);
        for (done, step) in steps.iter().enumerate() {
            let Err(cause) = self.put(&step.path, &step.after) else { continue };
            let is_changed = |step: &&&FileChange| versions::current(&self.root.join(&step.path)) != step.before;
            let stuck =
                steps[..=done].iter().rev().filter(is_changed).filter(|it| self.put(&it.path, &it.before).is_err());
            let stuck: Vec<_> = stuck.map(|step| step.path.to_string_lossy()).collect();
            let hint = match stuck.is_empty() {
                true => "nothing was changed".into(),
                false => format!("these could not be put back: {}", stuck.join(", ")),
            };
            return Err(Error::new(Kind::Io, format!("cannot write {}: {cause}", step.path.display())).with_hint(hint));
        }
        Ok(())
    }

    fn put(&self, relative: &Path, version: &Version) -> io::Result<()> {
        let path = self.root.join(relative);
        let Some(file) = version.kept() else {
            fs::remove_file(&path)?;
            // As git does; but a shell may stand in the working folder.
            let here = std::env::current_dir().unwrap_or_default();
            let mut folders = path.ancestors().skip(1).take_while(|folder| *folder != self.root && *folder != here);
            let _ = folders.try_for_each(fs::remove_dir);
            return Ok(());
        };
        linkless::create_folders(path.parent().unwrap_or(&self.root))?;
        match path.symlink_metadata() {
            Ok(found) if found.is_dir() => {
                WalkDir::new(&path).contents_first(true).into_iter().try_for_each(|it| fs::remove_dir(it?.path()))?;
            }
            Ok(found) if file.is_link || found.is_symlink() || found.permissions().readonly() => {
                fs::remove_file(&path)?
            }
            _ => {}
        }
        if file.is_link {
            return std::os::unix::fs::symlink(OsStr::from_bytes(&file.bytes), &path);
        }
        linkless::replace(&path, &file.bytes)?;
        fs::set_permissions(&path, PermissionsExt::from_mode(file.permissions & 0o777))
    }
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
        _ if !change.is_kept() => return Err("no copy of it was kept"),
        (Version::Kept(before), Version::Kept(ours), Version::Kept(after)) if now.matches(&change.before) => {
            Version::Kept(KeptFile { permissions: permissions(before, ours, after), ..after.clone() })
        }
        (before, now, after) if now.matches(before) => after.clone(),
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

fn merged(before: &KeptFile, ours: &KeptFile, after: &KeptFile) -> Option<KeptFile> {
    let sides = [before, ours, after];
    if sides.iter().any(|file| file.is_link) {
        return None;
    }
    let bytes = if ours.sha256 == before.sha256 {
        after.bytes.to_vec()
    } else if after.sha256 == before.sha256 {
        ours.bytes.to_vec()
    } else if sides.iter().any(|file| file.bytes.contains(&0)) {
        return None;
    } else {
        let mut inputs = sides.map(|_| MergeFileInput::new());
        inputs.iter_mut().zip(sides).for_each(|(input, file)| _ = input.content(&file.bytes));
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
