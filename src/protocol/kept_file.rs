//! One version of a file. Its bytes are loaded when they are needed, so that a change of any size fits in memory.

use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::media::hex;
use super::sha256_hex;

/// A regular file, or a symbolic link whose bytes are its target.
#[derive(Clone, Serialize, Deserialize)]
pub struct KeptFile {
    pub is_link: bool,
    pub permissions: u32,
    pub sha256: String,
    /// The store fills in `size` and `content` only for callers that need them.
    #[serde(skip)]
    size: u64,
    #[serde(skip)]
    content: Option<ContentSource>,
}

#[derive(Clone)]
enum ContentSource {
    Loaded(Arc<dyn Fn() -> io::Result<Vec<u8>> + Send + Sync>),
    Written(Arc<WriteContent>),
    File(PathBuf),
}

type WriteContent = dyn Fn(&mut dyn Write) -> io::Result<()> + Send + Sync;

impl KeptFile {
    pub fn new(is_link: bool, mode: u32, bytes: Vec<u8>) -> Self {
        let (sha256, size) = (sha256_hex(&bytes), bytes.len() as u64);
        let content = Some(ContentSource::Loaded(Arc::new(move || Ok(bytes.clone()))));
        Self { is_link, permissions: mode & 0o777, sha256, size, content }
    }

    /// Reads a regular file through, and keeps only its hash.
    pub fn hashed(mode: u32, file: File) -> io::Result<Self> {
        Self::hashed_from(mode, |output| copy(file, output))
    }

    /// Keeps only the hash of the regular file that `fill` writes.
    pub fn hashed_from(mode: u32, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<Self> {
        let (sha256, size) = hash(&mut io::sink(), fill)?;
        Ok(Self { is_link: false, permissions: mode & 0o777, sha256, size, content: None })
    }

    /// The same file, whose `size` bytes are not held but come from `load`.
    pub fn loaded_by(&self, size: u64, load: impl Fn() -> io::Result<Vec<u8>> + Send + Sync + 'static) -> Self {
        Self { size, content: Some(ContentSource::Loaded(Arc::new(load))), ..self.clone() }
    }

    /// The same file, whose `size` bytes may be too many to hold, and are what `write` writes.
    pub fn written_by(
        &self,
        size: u64,
        write: impl Fn(&mut dyn Write) -> io::Result<()> + Send + Sync + 'static,
    ) -> Self {
        Self { size, content: Some(ContentSource::Written(Arc::new(write))), ..self.clone() }
    }

    /// The same file, whose `size` bytes are those of the regular file at `path`.
    pub fn found_at(&self, size: u64, path: PathBuf) -> Self {
        Self { size, content: Some(ContentSource::File(path)), ..self.clone() }
    }

    pub fn without_content(&self) -> Self {
        Self { content: None, ..self.clone() }
    }

    pub fn with_permissions(&self, permissions: u32) -> Self {
        Self { permissions, ..self.clone() }
    }

    pub fn has_content(&self) -> bool {
        self.content.is_some()
    }

    pub fn path(&self) -> Option<&Path> {
        if let Some(ContentSource::File(path)) = &self.content { Some(path) } else { None }
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn is_executable(&self) -> bool {
        !self.is_link && self.permissions & 0o100 != 0
    }

    /// Fails if what is found does not have the hash.
    pub fn bytes(&self) -> io::Result<Vec<u8>> {
        if let Some(ContentSource::Loaded(load)) = &self.content {
            let bytes = load()?;
            return self.check(&sha256_hex(&bytes)).map(|()| bytes);
        }
        let mut bytes = Vec::new();
        self.write_to(&mut bytes).map(|()| bytes)
    }

    /// Fails if what is found does not have the hash, perhaps after writing it.
    pub fn write_to(&self, output: &mut impl Write) -> io::Result<()> {
        match &self.content {
            Some(ContentSource::Loaded(_)) => output.write_all(&self.bytes()?),
            Some(ContentSource::Written(write)) => self.check(&hash(output, |output| write(output))?.0),
            Some(ContentSource::File(path)) if path.symlink_metadata()?.is_file() => {
                self.check(&hash(output, |output| copy(File::open(path)?, output))?.0)
            }
            _ => Err(io::Error::other("no copy of it was kept")),
        }
    }

    fn check(&self, sha256: &str) -> io::Result<()> {
        if sha256 == self.sha256 { Ok(()) } else { Err(io::Error::other("its content is not what was recorded")) }
    }
}

impl PartialEq for KeptFile {
    fn eq(&self, other: &Self) -> bool {
        (self.is_link, self.permissions, &self.sha256) == (other.is_link, other.permissions, &other.sha256)
    }
}

impl std::fmt::Debug for KeptFile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:o} {}", self.permissions, self.sha256)
    }
}

/// Passes on what `fill` writes, and gives its hash and size.
fn hash(output: &mut dyn Write, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<(String, u64)> {
    let mut hashing = HashingWriter { output, hasher: Sha256::new(), size: 0 };
    fill(&mut hashing)?;
    Ok((hex(&hashing.hasher.finalize()), hashing.size))
}

struct HashingWriter<'a> {
    output: &'a mut dyn Write,
    hasher: Sha256,
    size: u64,
}

impl Write for HashingWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.output.write_all(bytes)?;
        self.hasher.update(bytes);
        self.size += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}

fn copy(file: File, output: &mut dyn Write) -> io::Result<()> {
    io::copy(&mut BufReader::with_capacity(1 << 16, file), output).map(drop)
}
