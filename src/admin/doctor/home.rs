//! Checks vis's home: who may read it, and the store in it.

use std::fs::Permissions;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::{Access, access};

use super::finding::{CheckResult, Health};
use crate::app::Vis;
use crate::file::available_bytes;
use crate::protocol::{Context, Error, Kind, Result};
use crate::settings::{SECRETS_FILE, TRUST_FOLDER};
use crate::store::{FREE_SPACE, LOW_SPACE_BYTES};

/// Another program may share the folder, so only what is ours is named.
const PRIVATE: [&str; 5] = ["vis.db", "vis.db-wal", "vis.db-shm", SECRETS_FILE, TRUST_FOLDER];
/// The log alone takes this much over a few short turns.
const FULL_DISK_BYTES: u64 = 1 << 20;
const OTHERS: u32 = 0o077;
const STICKY: u32 = 0o1000;

pub(super) fn modes(home: &Path, fixes: bool) -> Result<CheckResult> {
    let paths = [home.to_owned()].into_iter().chain(PRIVATE.map(|name| home.join(name)));
    let found = paths.filter_map(|path| Some((path.metadata().ok()?, path)));
    let (mut open, mut closed) = (Vec::new(), Vec::new());
    for (metadata, path) in found.filter(|(metadata, _)| metadata.mode() & OTHERS != 0) {
        // A folder that all share, such as /tmp, is not ours to close, even for root.
        if fixes && metadata.mode() & STICKY == 0 && metadata.uid() == rustix::process::geteuid().as_raw() {
            std::fs::set_permissions(&path, Permissions::from_mode(metadata.mode() & 0o700))
                .or_kind(Kind::Io, || format!("cannot change the mode of {}", path.display()))?;
            closed.push(path);
        } else {
            open.push(path);
        }
    }
    let names = |paths: &[PathBuf]| paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", ");
    let fix = if fixes { "set VIS_HOME to a folder of your own" } else { "run `vis doctor --fix`" };
    Ok(if !open.is_empty() {
        let status = if open.contains(&home.join(SECRETS_FILE)) { Health::Fault } else { Health::Warning };
        CheckResult::new(status, format!("open to other users: {}", names(&open)), fix)
    } else if !closed.is_empty() {
        CheckResult::ok(format!("closed to other users: {}", names(&closed)))
    } else {
        CheckResult::ok(format!(
            "{} {}",
            home.display(),
            if home.exists() { "is yours alone" } else { "is yet to be made" }
        ))
    })
}

pub(super) fn store(vis: &Vis) -> Result<CheckResult> {
    let (home, path) = (vis.home(), vis.database_path());
    let nearest = path.ancestors().find(|path| path.exists()).unwrap_or(home);
    if access(nearest, Access::WRITE_OK).is_err() || nearest != path && !nearest.is_dir() {
        return Err(Error::new(Kind::Store, format!("{} cannot be written", path.display()))
            .with_hint("set VIS_HOME to a writable folder"));
    }
    let state = match nearest == path {
        true => format!("{} is sound (format {})", path.display(), vis.existing_store()?.check()?),
        false => "there is none yet; the first turn makes it".to_owned(),
    };
    Ok(match available_bytes(nearest) {
        Some(free) if free < FULL_DISK_BYTES => CheckResult::new(
            Health::Fault,
            format!("its disk is full, with {} KiB free; {state}", free >> 10),
            FREE_SPACE,
        ),
        Some(free) if free < LOW_SPACE_BYTES => {
            CheckResult::new(Health::Warning, format!("its disk has only {} MiB free; {state}", free >> 20), FREE_SPACE)
        }
        _ => CheckResult::ok(state),
    })
}
