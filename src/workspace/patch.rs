//! Changes as a patch that `git apply` takes.

use std::os::unix::ffi::OsStrExt;

use git2::{
    DiffFindOptions, DiffFormat, DiffOptions, FileMode, Index, IndexEntry, IndexTime, ObjectType, Odb, Repository,
};

use crate::protocol::{Context, FileChange, Kind, Result, Version};

/// Leaves out files that were not kept. With `as_binary`, text is encoded too, so that the patch is ASCII.
pub fn patch(changes: &[FileChange], as_binary: bool) -> Result<Vec<u8>> {
    let changes: Vec<_> = changes.iter().filter(|change| change.is_kept()).collect();
    write(&changes, as_binary)
        .map_err(|cause| cause.message().to_owned())
        .or_kind(Kind::Io, || "cannot make the patch".into())
}

/// In a repository that exists only in memory, so that no attribute or setting bends the patch.
fn write(changes: &[&FileChange], as_binary: bool) -> Result<Vec<u8>, git2::Error> {
    let objects = Odb::new()?;
    objects.add_new_mempack_backend(1)?;
    let (before, after) = (index(changes, |it| &it.before, &objects)?, index(changes, |it| &it.after, &objects)?);
    let repository = Repository::from_odb(objects)?;
    repository.set_config(&git2::Config::new()?)?;
    let mut options = DiffOptions::new();
    options.show_binary(true).force_binary(as_binary).id_abbrev(40).old_prefix("a/").new_prefix("b/");
    let mut diff = repository.diff_index_to_index(&before, &after, Some(&mut options))?;
    diff.find_similar(Some(DiffFindOptions::new().renames(true).dont_ignore_whitespace(true)))?;
    let mut text = Vec::new();
    diff.print(DiffFormat::Patch, |_, _, line| {
        text.extend(matches!(line.origin(), '+' | '-' | ' ').then_some(line.origin() as u8));
        text.extend(line.content());
        true
    })?;
    Ok(text)
}

fn index(changes: &[&FileChange], side: fn(&FileChange) -> &Version, objects: &Odb) -> Result<Index, git2::Error> {
    let mut index = Index::new()?;
    for (change, file) in changes.iter().filter_map(|change| Some((change, side(change).kept()?))) {
        let mode = match (file.is_link, file.is_executable()) {
            (true, _) => FileMode::Link,
            (_, true) => FileMode::BlobExecutable,
            _ => FileMode::Blob,
        };
        index.add(&IndexEntry {
            path: change.path.as_os_str().as_bytes().to_owned(),
            id: objects.write(ObjectType::Blob, &file.bytes)?,
            mode: mode.into(),
            file_size: file.bytes.len() as u32,
            ctime: IndexTime::new(0, 0),
            mtime: IndexTime::new(0, 0),
            dev: 0,
            ino: 0,
            uid: 0,
            gid: 0,
            flags: 0,
            flags_extended: 0,
        })?;
    }
    Ok(index)
}
