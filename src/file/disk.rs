//! Reading, replacing and removing files by their paths, and resolving the links in a path.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Component, Path, PathBuf};

use rustix::fs::{Mode, OFlags};

use super::linkless;
use super::regular::open_regular;

/// The kernel's own limit on links in one path.
const MAX_LINKS: u32 = 40;

/// For many files of vis's own, where the checks of [`open_regular`] would take longer than the reading.
pub fn open_without_waiting(path: &Path) -> io::Result<File> {
    Ok(rustix::fs::open(path, OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty())?
        .into())
}

/// Up to `limit` bytes of a regular file, and whether they are all of it.
pub fn read_head(path: &Path, limit: usize) -> io::Result<(Vec<u8>, bool)> {
    head_of(open_regular(path)?, limit)
}

pub fn head_of(file: File, limit: usize) -> io::Result<(Vec<u8>, bool)> {
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(limit as u64) as usize + 1);
    file.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    let is_whole = bytes.len() <= limit;
    bytes.truncate(limit);
    Ok((bytes, is_whole))
}

/// Like `canonicalize`, but the path, or the target of a link in it, need not exist.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    real_path_with(path, &|link| fs::read_link(link))
}

type ReadLink<'a> = &'a dyn Fn(&Path) -> io::Result<PathBuf>;

pub fn real_path_with(path: &Path, read_link: ReadLink) -> io::Result<PathBuf> {
    let mut real = PathBuf::new();
    follow(&mut real, &std::path::absolute(path)?, read_link, &mut 0)?;
    Ok(real)
}

fn follow(real: &mut PathBuf, path: &Path, read_link: ReadLink, links: &mut u32) -> io::Result<()> {
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = real.pop(),
            Component::RootDir | Component::Prefix(_) => real.push(component),
            Component::Normal(name) => {
                real.push(name);
                let Ok(target) = read_link(real) else { continue };
                *links += 1;
                if *links > MAX_LINKS {
                    return Err(io::Error::from_raw_os_error(libc::ELOOP));
                }
                real.pop();
                follow(real, &target, read_link, links)?;
            }
        }
    }
    Ok(())
}

/// Readers see the old content or the new, never a part. Keeps the mode, the owner where it can, and
/// symbolic links. A new file follows the umask.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    linkless::replace(&real_path(path)?, bytes)
}

/// Removes a file, a link or a whole folder, read-only parts included. Follows no link.
pub fn remove_all(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Ok(found) if found.is_dir() => fs::remove_dir_all(path).or_else(|_| {
            restore_owner_access(path);
            path.read_dir()?.try_for_each(|entry| remove_all(&entry?.path()))?;
            fs::remove_dir(path)
        }),
        _ => fs::remove_file(path),
    }
}

/// Gives a folder's owner back the rights to list and change it, where we may.
pub fn restore_owner_access(folder: &Path) {
    if let Ok(found) = fs::symlink_metadata(folder)
        && found.is_dir()
        && found.mode() & 0o700 != 0o700
    {
        let _ = fs::set_permissions(folder, PermissionsExt::from_mode(found.mode() | 0o700));
    }
}

/// What this user can still write to the file system of `path`. None if it does not say.
pub(crate) fn available_bytes(path: &Path) -> Option<u64> {
    let disk = rustix::fs::statvfs(path).ok().filter(|disk| disk.f_blocks > 0)?;
    let blocks = if rustix::process::geteuid().is_root() { disk.f_bfree } else { disk.f_bavail };
    Some(if disk.f_files > 0 && disk.f_ffree == 0 { 0 } else { blocks.saturating_mul(disk.f_frsize) })
}
