//! Keeps the KV cache of the prompt's fixed beginning on disk, so that the next process need not compute it.
//!
//! A file is the KV cache's bytes and then their CRC-32. Its name is a hash of all that the bytes depend on.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;

use flate2::Crc;
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use super::config::Config;
use crate::settings::cache_dir;

/// Raise this when the forward pass or the layout of the KV cache changes.
const FORMAT: u32 = 1;
const MAX_FILES: usize = 4;
const MAX_FILE_SIZE: usize = 100_000_000;

pub(super) struct PrefixCache {
    folder: PathBuf,
    /// All that a file depends on, apart from its tokens.
    model: String,
}

impl PrefixCache {
    pub fn new(config: &Config, weights: &[PathBuf]) -> Option<Self> {
        let stamp = |path| fs::metadata(path).and_then(|file| Ok((path, file.len(), file.modified()?))).ok();
        let stamps = weights.iter().map(stamp).collect::<Option<Vec<_>>>()?;
        let model = format!("{:?}", (FORMAT, env!("CARGO_PKG_VERSION"), config, stamps));
        Some(Self { folder: cache_dir().ok()?.join("prefixes"), model })
    }

    /// After an error, `buffers` may hold anything.
    pub fn load(&self, tokens: &[u32], buffers: Vec<&mut [u8]>) -> io::Result<()> {
        let mut file = File::open(self.path(tokens))?;
        let mut crc = Crc::new();
        for buffer in buffers {
            file.read_exact(buffer)?;
            crc.update(buffer);
        }
        let mut stored = [0; 4];
        file.read_exact(&mut stored)?;
        if stored == crc.sum().to_le_bytes() { Ok(()) } else { Err(io::ErrorKind::InvalidData.into()) }
    }

    pub fn save(&self, tokens: &[u32], buffers: Vec<&mut [u8]>) -> io::Result<()> {
        if buffers.iter().map(|buffer| buffer.len()).sum::<usize>() > MAX_FILE_SIZE {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        fs::create_dir_all(&self.folder)?;
        let mut file = NamedTempFile::new_in(&self.folder)?;
        let mut crc = Crc::new();
        self.remove_oldest()?;
        for buffer in buffers {
            file.write_all(buffer)?;
            crc.update(buffer);
        }
        file.write_all(&crc.sum().to_le_bytes())?;
        file.persist(self.path(tokens))?;
        Ok(())
    }

    /// Unfinished files count too, so those of killed processes do not pile up.
    fn remove_oldest(&self) -> io::Result<()> {
        let mut files: Vec<_> = fs::read_dir(&self.folder)?.flatten().collect();
        files.sort_by_cached_key(|file| Reverse(file.metadata().and_then(|file| file.modified()).ok()));
        for file in files.iter().skip(MAX_FILES) {
            // Another process may have removed the file already.
            let _ = fs::remove_file(file.path());
        }
        Ok(())
    }

    fn path(&self, tokens: &[u32]) -> PathBuf {
        let hash = Sha256::digest(format!("{} {tokens:?}", self.model));
        self.folder.join(hash.iter().map(|byte| format!("{byte:02x}")).collect::<String>())
    }
}
