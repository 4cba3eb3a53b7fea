//! Versions of files that are too large for the database. Each is a file beside it, named by its hash.

use std::fs::{self, DirBuilder};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;

use super::{SessionKey, Store};
use crate::file::linkless;
use crate::protocol::{Context, KeptFile, Kind, Result};

const FOLDER: &str = "copies";

impl Store {
    /// The hash of an imported file may be any text.
    fn large_copy_path(&self, sha256: &str) -> Option<PathBuf> {
        let is_hash = sha256.len() == 64 && sha256.bytes().all(|byte| byte.is_ascii_hexdigit());
        Some(self.home().filter(|_| is_hash)?.join(FOLDER).join(sha256))
    }

    /// The file that it is read from must be about to go, or never change, since the copy may be a link to it.
    /// Call this in a write transaction.
    pub(super) fn put_large_copy(&self, session: SessionKey, file: &KeptFile) -> Result<()> {
        let Some(path) = self.large_copy_path(&file.sha256) else { return Ok(()) };
        let put = || -> io::Result<()> {
            let folder = path.with_file_name("");
            DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
            let link = || file.path().is_some_and(|from| fs::hard_link(from, &path).is_ok());
            let fill = |copy: &mut fs::File| file.write_to(copy);
            if link() { Ok(()) } else { linkless::overwrite(&folder.canonicalize()?.join(&file.sha256), 0o600, fill) }
        };
        // One that is there may be a link to a file that stayed after all, and has been written since.
        let is_there = || self.large_copy(file).write_to(&mut io::sink()).is_ok();
        if file.has_content() && !is_there() {
            put().or_kind(Kind::Io, || format!("cannot keep a copy of a large file in {}", path.display()))?;
        }
        self.put_bytes(session, &file.sha256, None)
    }

    /// The same file, with its content if there is a copy.
    pub(super) fn large_copy(&self, file: &KeptFile) -> KeptFile {
        let found = self.large_copy_path(&file.sha256).and_then(|path| Some((path.metadata().ok()?.len(), path)));
        found.map_or_else(|| file.without_content(), |(size, path)| file.found_at(size, path))
    }

    /// Removes those that no session refers to.
    pub fn remove_unused_copies(&self) -> Result<()> {
        let Some(copies) = self.home().and_then(|home| home.join(FOLDER).read_dir().ok()) else { return Ok(()) };
        self.write(|| {
            for copy in copies.flatten() {
                let name = copy.file_name().to_string_lossy().into_owned();
                if self.value::<i64>("SELECT 1 FROM blob_users WHERE sha256 = ?", [name])?.is_none() {
                    let _ = fs::remove_file(copy.path());
                }
            }
            Ok(())
        })
    }
}
