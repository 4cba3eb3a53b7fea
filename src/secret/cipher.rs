//! Encrypts the copies of files that vis keeps, so that they give no secret away without the key in its home.

use std::io::{self, Read, Write};
use std::path::Path;

use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, MAX_TAG_LEN, NONCE_LEN, Nonce, UnboundKey};

use crate::protocol::sha256_hex;

const KEY_FILE: &str = "undo.key";
/// A stream is encrypted in pieces of this size, each of which grows by a nonce and a tag.
const PIECE_BYTES: usize = 1 << 20;
const ADDED_BYTES: usize = NONCE_LEN + MAX_TAG_LEN;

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

    /// Encrypts what `fill` writes.
    pub fn encrypt_stream(
        &self,
        output: &mut dyn Write,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut pieces = EncryptingWriter { cipher: self, output, piece: Vec::new() };
        fill(&mut pieces).and_then(|()| pieces.write_piece())
    }

    pub fn decrypt_stream(&self, mut input: impl Read, output: &mut dyn Write) -> io::Result<()> {
        loop {
            let mut piece = Vec::new();
            if (&mut input).take((PIECE_BYTES + ADDED_BYTES) as u64).read_to_end(&mut piece)? == 0 {
                return Ok(());
            }
            output.write_all(&self.decrypt(piece)?)?;
        }
    }

    /// The plain size of a stream that has `size` bytes when encrypted.
    pub fn plain_size(size: u64) -> u64 {
        size.saturating_sub(size.div_ceil((PIECE_BYTES + ADDED_BYTES) as u64) * ADDED_BYTES as u64)
    }
}

struct EncryptingWriter<'a> {
    cipher: &'a Cipher,
    output: &'a mut dyn Write,
    piece: Vec<u8>,
}

impl EncryptingWriter<'_> {
    fn write_piece(&mut self) -> io::Result<()> {
        let piece = std::mem::take(&mut self.piece);
        if piece.is_empty() { Ok(()) } else { self.output.write_all(&self.cipher.encrypt(piece)?) }
    }
}

impl Write for EncryptingWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.piece.len() == PIECE_BYTES {
            self.write_piece()?;
        }
        let taken = bytes.len().min(PIECE_BYTES - self.piece.len());
        self.piece.extend_from_slice(&bytes[..taken]);
        Ok(taken)
    }

    /// Only the last piece may be short.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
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
