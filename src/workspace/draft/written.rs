//! The files that file tools have added to a draft. They are part of its patch even if git ignores them, or a fix that
//! needs one would pass its checks and not be whole once it is applied.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io;
use std::path::PathBuf;

use super::Draft;

const RECORD: &str = "written";

pub(super) fn load(draft: &Draft) -> io::Result<BTreeSet<OsString>> {
    Ok(draft.load(RECORD)?.unwrap_or_default())
}

pub(super) fn add(draft: &Draft, paths: &[PathBuf]) -> io::Result<()> {
    if paths.is_empty() {
        return Ok(());
    }
    let mut written = load(draft)?;
    written.extend(paths.iter().map(OsString::from));
    draft.save(RECORD, &written)
}

pub(super) fn take_over(from: &Draft, to: &Draft) -> io::Result<()> {
    add(to, &load(from)?.into_iter().map(PathBuf::from).collect::<Vec<_>>())
}

/// Once the checkout has such a file, it is one of the user's ignored files like any other.
pub(super) fn forget_applied(draft: &Draft) -> io::Result<()> {
    let mut written = load(draft)?;
    let applied = written.extract_if(.., |path| draft.origin.join(path).symlink_metadata().is_ok()).count();
    if applied == 0 { Ok(()) } else { draft.save(RECORD, &written) }
}
