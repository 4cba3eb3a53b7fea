//! Opening files without hanging, and replacing them without loss.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::{Component, Path, PathBuf};

/// The kernel's own limit on links in one path.
const MAX_LINKS: u32 = 40;

/// Opens a file for reading. Refuses FIFOs and devices, which may block or never end.
pub fn open_regular(path: &Path) -> io::Result<File> {
    // Before, since opening a device can have effects; after, since the path may have been swapped.
    require_regular(&fs::metadata(path)?)?;
    let file = File::options().read(true).custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY).open(path)?;
    require_regular(&file.metadata()?)?;
    Ok(file)
}

fn require_regular(metadata: &Metadata) -> io::Result<()> {
    if metadata.is_file() {
        Ok(())
    } else if metadata.is_dir() {
        Err(io::Error::new(ErrorKind::IsADirectory, "it is a folder"))
    } else {
        Err(io::Error::new(ErrorKind::InvalidInput, "it is a pipe, socket or device, not a regular file"))
    }
}

/// Up to `limit` bytes of a regular file, and whether they are all of it.
pub fn read_head(path: &Path, limit: usize) -> io::Result<(Vec<u8>, bool)> {
    let file = open_regular(path)?;
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(limit as u64) as usize + 1);
    file.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    let is_whole = bytes.len() <= limit;
    bytes.truncate(limit);
    Ok((bytes, is_whole))
}

/// Like `canonicalize`, but the path, or the target of a link in it, need not exist.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    let mut real = PathBuf::new();
    follow(&mut real, &std::path::absolute(path)?, &mut 0)?;
    Ok(real)
}

fn follow(real: &mut PathBuf, path: &Path, links: &mut u32) -> io::Result<()> {
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = real.pop(),
            Component::RootDir | Component::Prefix(_) => real.push(component),
            Component::Normal(name) => {
                real.push(name);
                let Ok(target) = fs::read_link(&real) else { continue };
                *links += 1;
                if *links > MAX_LINKS {
                    return Err(io::Error::from_raw_os_error(libc::ELOOP));
                }
                real.pop();
                follow(real, &target, links)?;
            }
        }
    }
    Ok(())
}

/// Readers see the old content or the new, never a part. Keeps the mode, the owner where it can, and
/// symbolic links. A new file follows the umask.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = real_path(path)?;
    let old = replaceable(&path)?;
    let mode = if old.is_some() { 0o600 } else { 0o666 };
    let create = |name: &Path| File::options().write(true).create_new(true).mode(mode).open(name);
    let mut new = tempfile::Builder::new().prefix(".vis-").make_in(path.parent().unwrap_or(&path), create)?;
    new.as_file_mut().write_all(bytes)?;
    if let Some(old) = old {
        copy_owner_and_mode(&old, new.as_file())?;
    }
    new.persist(&path).map(drop).map_err(|failure| failure.error)
}

fn copy_owner_and_mode(old: &Metadata, new: &File) -> io::Result<()> {
    let mut mode = old.mode();
    if fchown(new, Some(old.uid()), Some(old.gid())).is_err() {
        // Only root may give a file away. Its group may still be kept, but setuid must not pass to us.
        let _ = fchown(new, None, Some(old.gid()));
        mode &= 0o777;
    }
    new.set_permissions(Permissions::from_mode(mode))
}

/// What is at `path` now, if anything. A rename would replace even a device or a read-only file.
fn replaceable(path: &Path) -> io::Result<Option<Metadata>> {
    let metadata = match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        other => other?,
    };
    require_regular(&metadata)?;
    rustix::fs::access(path, rustix::fs::Access::WRITE_OK)?;
    Ok(Some(metadata))
}
