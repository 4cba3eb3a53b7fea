//! Changes as a patch that `git apply` takes.

use std::os::unix::ffi::OsStrExt;

use git2::{
    DiffFindOptions, DiffFormat, DiffOptions, FileMode, Index, IndexEntry, IndexTime, ObjectType, Odb, Repository,
};

use crate::protocol::{Context, FileChange, Kind, Result, Version};

/// Leaves out files that were not kept. With `as_utf8`, a file in another encoding comes in git's binary form.
pub fn patch(changes: &[FileChange], as_utf8: bool) -> Result<Vec<u8>> {
    // git refuses a rename from or to a path whose file becomes a link, or the reverse.
    let is_link = |version: &Version| version.kept().map(|file| file.is_link);
    let changes_type =
        |it: &&FileChange| is_link(&it.before).zip(is_link(&it.after)).is_some_and(|(was, is)| was != is);
    let (retyped, others): (Vec<_>, Vec<_>) = changes.iter().filter(|change| change.is_kept()).partition(changes_type);
    let write = |as_binary| {
        let parts = retyped.chunks(1).chain([&*others]).map(|part| write(part, as_binary));
        let written = parts.collect::<Result<Vec<_>, _>>().map(|parts| parts.concat());
        let written = written.map_err(|cause| cause.message().to_owned());
        written.or_kind(Kind::Io, || "cannot make the patch".into())
    };
    let mut files = write(false)?;
    if as_utf8 && files.iter().any(|text| str::from_utf8(text).is_err()) {
        for (text, binary) in files.iter_mut().zip(write(true)?).filter(|(text, _)| str::from_utf8(text).is_err()) {
            *text = binary;
        }
    }
    Ok(files.concat())
}

/// The patch of each file, made in a repository that exists only in memory, which no attribute or setting bends.
fn write(changes: &[&FileChange], as_binary: bool) -> Result<Vec<Vec<u8>>, git2::Error> {
    let objects = Odb::new()?;
    objects.add_new_mempack_backend(1)?;
    let (before, after) = (index(changes, |it| &it.before, &objects)?, index(changes, |it| &it.after, &objects)?);
    let repository = Repository::from_odb(objects)?;
    repository.set_config(&git2::Config::new()?)?;
    let mut options = DiffOptions::new();
    options.show_binary(true).force_binary(as_binary).id_abbrev(40).old_prefix("a/").new_prefix("b/");
    let mut diff = repository.diff_index_to_index(&before, &after, Some(&mut options))?;
    diff.find_similar(Some(DiffFindOptions::new().renames(true).dont_ignore_whitespace(true)))?;
    let mut files: Vec<Vec<u8>> = Vec::new();
    diff.print(DiffFormat::Patch, |delta, _, line| {
        // For a binary file that only moved or changed its mode, libgit2 adds a hunk that git refuses.
        if line.origin() != 'F' && delta.old_file().id() == delta.new_file().id() {
            return true;
        }
        files.extend((line.origin() == 'F').then(Vec::new));
        let Some(text) = files.last_mut() else { return false };
        text.extend(matches!(line.origin(), '+' | '-' | ' ').then_some(line.origin() as u8));
        text.extend(line.content());
        true
    })?;
    Ok(files)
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
            id: objects
                .write(ObjectType::Blob, &file.bytes().map_err(|cause| git2::Error::from_str(&cause.to_string()))?)?,
            mode: mode.into(),
            file_size: file.size() as u32,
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
