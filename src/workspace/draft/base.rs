//! The files that a draft began with: a list, and as git objects those that the user's repository lacks.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use anyhow::{Context, Result};
use git2::{ObjectType, Odb, Oid, Repository};

use super::{Files, repository};
use crate::file::linkless;
use crate::protocol::{FileChange, KeptFile, Version};
use crate::workspace::file_state::Stat;
use crate::workspace::versions;

/// A record for each file, ended by NUL: its mode, its blob or `-`, its fingerprint and its path.
const LIST: &str = "files";

/// Copies the files from `origin` to `root`, and notes in `base` what they were.
pub(super) fn copy(origin: &Path, files: &Files, root: &Path, base: &Path, users_objects: &Path) -> Result<()> {
    repository::init(base, true, users_objects)?;
    let repository = Repository::open_bare(base)?;
    let (objects, mut list) = (repository.odb()?, Vec::new());
    for (path, blob) in files {
        let (from, to) = (origin.join(path), root.join(path));
        match copy_entry(&from, &to) {
            // It has just been deleted, or the index lists it behind what is now a link.
            Err(_) if versions::current(&from) == Version::Absent => continue,
            copied => copied.with_context(|| format!("cannot copy {}", path.display()))?,
        }
        let stat = Stat::of(&to).context("a copy has vanished")?;
        let blob = keep(&objects, &to, &stat, *blob)?.map_or("-".into(), |id| id.to_string());
        list.extend(format!("{} {blob} {} ", stat.mode, fingerprint(&stat)).bytes());
        list.extend(path.as_os_str().as_bytes().iter().chain(b"\0"));
    }
    Ok(fs::write(base.join(LIST), list)?)
}

fn copy_entry(from: &Path, to: &Path) -> io::Result<()> {
    let copy = || match from.read_link() {
        Ok(target) => std::os::unix::fs::symlink(target, to),
        Err(_) => copy_opened(linkless::open_regular(from)?, to),
    };
    match copy() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            linkless::create_folders(to.parent().unwrap_or(to))?;
            copy()
        }
        copied => copied,
    }
}

pub(super) fn copy_file(from: &Path, to: &Path) -> io::Result<()> {
    copy_opened(File::open(from)?, to)
}

/// The time is kept, since the index and build tools go by it.
fn copy_opened(mut from: File, to: &Path) -> io::Result<()> {
    let (found, mut copy) = (from.metadata()?, linkless::create_private(to)?);
    io::copy(&mut from, &mut copy)?;
    copy.set_permissions(found.permissions())?;
    copy.set_modified(found.modified()?)
}

/// The blob with the file's exact bytes. That of the index is not it where git converts the file.
fn keep(objects: &Odb, path: &Path, stat: &Stat, indexed: Option<Oid>) -> Result<Option<Oid>> {
    if stat.size > versions::MOST_KEPT_BYTES {
        return Ok(None);
    }
    if indexed.is_some_and(|id| objects.read_header(id).is_ok_and(|(size, _)| size as u64 == stat.size)) {
        return Ok(indexed);
    }
    let Some(bytes) = versions::read(path, stat) else { return Ok(None) };
    let id = Oid::hash_object(ObjectType::Blob, &bytes)?;
    // Writing one that exists would touch the user's copy of it.
    Ok(Some(if objects.exists(id) { id } else { objects.write(ObjectType::Blob, &bytes)? }))
}

fn fingerprint(stat: &Stat) -> String {
    format!("{}:{}:{}:{}.{}", stat.mode, stat.size, stat.inode, stat.modified.0, stat.modified.1)
}

/// How the draft at `root`, which now lists `files`, differs from its base.
pub(super) fn changes(root: &Path, mut files: Files, base: &Path) -> Result<Vec<FileChange>> {
    let (list, made) = (fs::read(base.join(LIST))?, base.join(LIST).metadata()?.modified()?);
    let repository = Repository::open_bare(base)?;
    let (objects, mut changes) = (repository.odb()?, Vec::new());
    for record in list.split(|&byte| byte == 0).filter(|record| !record.is_empty()) {
        let mut fields = record.splitn(4, |&byte| byte == b' ');
        let mut text = || str::from_utf8(fields.next().unwrap_or_default());
        let (mode, blob, as_copied): (u32, _, _) = (text()?.parse()?, text()?.parse::<Oid>().ok(), text()?);
        let path = Path::new(OsStr::from_bytes(fields.next().context("its list of files is damaged")?));
        let is_listed = files.remove(path).is_some();
        let is_as_copied =
            |stat: Stat| fingerprint(&stat) == as_copied && (blob.is_none() || !stat.is_touched_since(made));
        if is_listed && Stat::of(&root.join(path)).is_some_and(is_as_copied) {
            continue;
        }
        let is_link = rustix::fs::FileType::from_raw_mode(mode as _).is_symlink();
        let before = blob.and_then(|id| Some(KeptFile::new(is_link, mode, objects.read(id).ok()?.data().to_owned())));
        let before = before.map_or(Version::NotKept, Version::Kept);
        changes.push(FileChange { path: path.to_owned(), before, after: versions::current(&root.join(path)) });
    }
    let new = files.into_keys().map(|path| FileChange {
        after: versions::current(&root.join(&path)),
        before: Version::Absent,
        path,
    });
    Ok(FileChange::net(changes.into_iter().chain(new)))
}
