//! Versions of files that are too large for the database. Each is a file beside it, named by its hash and encrypted,
//! since nobody looks for secrets in it.

use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use super::{SessionKey, Store};
use crate::file::{available_bytes, linkless};
use crate::protocol::{Context, KeptFile, Kind, Result};
use crate::secret::Cipher;

const FOLDER: &str = "copies";
/// Marks a hard link, which stands in where there is no room for a copy.
const LINK_ENDING: &str = "link";

impl Store {
    /// The hash of an imported file may be any text.
    fn large_copy_path(&self, sha256: &str) -> Option<(&Path, PathBuf)> {
        let is_hash = sha256.len() == 64 && sha256.bytes().all(|byte| byte.is_ascii_hexdigit());
        self.home().filter(|_| is_hash).map(|home| (home, home.join(FOLDER).join(sha256)))
    }

    /// The file that the copy is read from must be about to go, or never change. Call this in a write transaction.
    pub(super) fn put_large_copy(&self, session: SessionKey, file: &KeptFile) -> Result<()> {
        let Some((home, path)) = self.large_copy_path(&file.sha256) else { return Ok(()) };
        let put = || -> io::Result<()> {
            let (folder, link) = (home.join(FOLDER), path.with_extension(LINK_ENDING));
            DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
            let is_tight = available_bytes(&folder).is_some_and(|free| free / 4 < file.size());
            if is_tight && file.path().is_some_and(|from| link.exists() || fs::hard_link(from, &link).is_ok()) {
                return Ok(());
            }
            let cipher = Cipher::of_home(home)?;
            let fill = |copy: &mut File| cipher.encrypt_stream(copy, |mut plain| file.write_to(&mut plain));
            linkless::overwrite(&folder.canonicalize()?.join(&file.sha256), 0o600, fill)
        };
        if file.has_content() && !path.exists() {
            put().or_kind(Kind::Io, || format!("cannot keep a copy of a large file in {}", path.display()))?;
        }
        self.put_bytes(session, &file.sha256, None)
    }

    /// The same file, with its content if there is a copy.
    pub(super) fn large_copy(&self, file: &KeptFile) -> KeptFile {
        let found = self.large_copy_path(&file.sha256).and_then(|(home, path)| {
            let Ok(found) = path.metadata() else {
                let link = path.with_extension(LINK_ENDING);
                return Some(file.found_at(link.metadata().ok()?.len(), link));
            };
            let (cipher, size) = (Cipher::existing(home).ok()?, Cipher::plain_size(found.len()));
            Some(file.written_by(size, move |output| cipher.decrypt_stream(File::open(&path)?, output)))
        });
        found.unwrap_or_else(|| file.without_content())
    }

    /// Removes the copies that no session refers to.
    pub fn remove_unused_copies(&self) -> Result<()> {
        let Some(copies) = self.home().and_then(|home| home.join(FOLDER).read_dir().ok()) else { return Ok(()) };
        self.write(|| {
            for copy in copies.flatten().map(|entry| entry.path()) {
                let sha256 = copy.file_stem().unwrap_or_default().to_string_lossy();
                if self.value::<i64>("SELECT 1 FROM blob_users WHERE sha256 = ?", [&*sha256])?.is_none() {
                    let _ = fs::remove_file(&copy);
                }
            }
            Ok(())
        })
    }
}
