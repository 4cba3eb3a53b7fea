//! The content of files, kept once however many sessions refer to it.

use super::error::damaged;
use super::{SessionKey, Store};
use crate::protocol::{Media, Result, sha256_hex};

impl Store {
    /// `media` may come without its bytes if the store has them already.
    pub(super) fn put_blob(&self, session: SessionKey, media: &Media) -> Result<()> {
        self.put_bytes(session, &media.sha256, (media.bytes.len() as u64 == media.size).then_some(&media.bytes))
    }

    pub(super) fn put_bytes(&self, session: SessionKey, sha256: &str, bytes: Option<&[u8]>) -> Result<()> {
        if let Some(bytes) = bytes {
            self.execute("INSERT OR IGNORE INTO blobs VALUES (?, ?)", (sha256, bytes))?;
        }
        self.execute("INSERT OR IGNORE INTO blob_users VALUES (?, ?)", (session, sha256)).map(drop)
    }

    /// Fills in `media.bytes`.
    pub fn load_bytes(&self, media: &mut Media) -> Result<()> {
        let bytes: Option<Vec<u8>> = self.value("SELECT data FROM blobs WHERE sha256 = ?", [&media.sha256])?;
        let bytes = bytes.filter(|bytes| sha256_hex(bytes) == media.sha256);
        media.bytes =
            bytes.ok_or_else(|| damaged(format!("the content of {} is missing or altered", media.filename)))?.into();
        Ok(())
    }
}
