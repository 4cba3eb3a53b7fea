//! Undo copies of files that hold secrets. Their key lies beside the database, so the database alone gives none away.

use std::io::{self, Write};
use std::path::Path;

use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};

use super::Store;
use crate::protocol::KeptFile;

const KEY_FILE: &str = "undo.key";

impl Store {
    /// The same file, with a nonce and the encrypted content as its bytes. None if no key can be kept.
    pub fn encrypt(&self, file: &KeptFile) -> Option<KeptFile> {
        let path = self.path.as_ref()?.with_file_name(KEY_FILE);
        // Of two processes that both make a key, one wins, and both read that.
        let key = read_key(&path).or_else(|| {
            let _ = create_key(&path);
            read_key(&path)
        })?;
        let (mut nonce, mut bytes) = ([0; NONCE_LEN], file.bytes().ok()?);
        getrandom::fill(&mut nonce).ok()?;
        key.seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::empty(), &mut bytes).ok()?;
        Some(KeptFile::new(file.is_link, file.permissions, [&nonce[..], &bytes].concat()))
    }

    /// None if the key is gone, or is another.
    pub(super) fn decrypt(&self, file: &KeptFile) -> Option<KeptFile> {
        let key = read_key(&self.path.as_ref()?.with_file_name(KEY_FILE))?;
        let stored = file.bytes().ok()?;
        let (nonce, encrypted) = stored.split_first_chunk()?;
        let mut encrypted = encrypted.to_vec();
        let bytes = key.open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::empty(), &mut encrypted).ok()?;
        Some(KeptFile::new(file.is_link, file.permissions, bytes.to_vec()))
    }
}

fn read_key(path: &Path) -> Option<LessSafeKey> {
    UnboundKey::new(&CHACHA20_POLY1305, &std::fs::read(path).ok()?).ok().map(LessSafeKey::new)
}

/// The file is owner-only, and appears whole or not at all.
fn create_key(path: &Path) -> io::Result<()> {
    let mut key = [0; 32];
    getrandom::fill(&mut key)?;
    let mut file = tempfile::Builder::new().prefix(".vis-").tempfile_in(path.parent().unwrap_or(path))?;
    file.write_all(&key)?;
    file.as_file().sync_data()?;
    file.persist_noclobber(path).map(drop).map_err(|failure| failure.error)
}
