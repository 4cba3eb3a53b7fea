//! Encrypts the copies of files that vis keeps, so that they give no secret away without the key in its home.

use std::io::{self, Write};
use std::path::Path;

use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};

use crate::protocol::sha256_hex;

const KEY_FILE: &str = "undo.key";

pub struct Cipher {
    key: LessSafeKey,
    /// Tells keys apart, and says nothing of them.
    pub fingerprint: String,
}

impl Cipher {
    /// Makes the key if there is none. Of two processes that both do, one wins, and both read that.
    pub fn of_home(home: &Path) -> io::Result<Self> {
        Self::existing(home).or_else(|_| {
            let made = create_key(home);
            Self::existing(home).map_err(|cause| made.err().unwrap_or(cause))
        })
    }

    pub fn existing(home: &Path) -> io::Result<Self> {
        Self::new(&std::fs::read(home.join(KEY_FILE))?)
    }

    /// For copies that need not outlast the process.
    pub fn random() -> io::Result<Self> {
        Self::new(&random::<32>()?)
    }

    fn new(key: &[u8]) -> io::Result<Self> {
        let damaged = |_| io::Error::other(format!("{KEY_FILE} is damaged; remove it, and vis makes a new one"));
        let fingerprint = sha256_hex(key);
        Ok(Self { key: LessSafeKey::new(UnboundKey::new(&CHACHA20_POLY1305, key).map_err(damaged)?), fingerprint })
    }

    /// Gives a nonce, followed by the encrypted bytes.
    pub fn encrypt(&self, mut bytes: Vec<u8>) -> io::Result<Vec<u8>> {
        let nonce = random::<NONCE_LEN>()?;
        let sealed = self.key.seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::empty(), &mut bytes);
        sealed.map_err(|_| io::Error::other("it is too large to encrypt"))?;
        bytes.splice(..0, nonce);
        Ok(bytes)
    }

    pub fn decrypt(&self, mut bytes: Vec<u8>) -> io::Result<Vec<u8>> {
        let wrong = || io::Error::other(format!("its copy is damaged, or {KEY_FILE} is another"));
        let nonce = Nonce::assume_unique_for_key(*bytes.first_chunk().ok_or_else(wrong)?);
        let size = self.key.open_within(nonce, Aad::empty(), &mut bytes, NONCE_LEN..).map_err(|_| wrong())?.len();
        bytes.truncate(size);
        Ok(bytes)
    }
}

fn random<const N: usize>() -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes)?;
    Ok(bytes)
}

/// The file is owner-only, and appears whole or not at all.
fn create_key(home: &Path) -> io::Result<()> {
    let mut file = tempfile::Builder::new().prefix(".vis-").tempfile_in(home)?;
    file.write_all(&random::<32>()?)?;
    file.as_file().sync_data()?;
    file.persist_noclobber(home.join(KEY_FILE)).map(drop).map_err(|failure| failure.error)
}
