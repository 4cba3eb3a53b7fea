//! The checkout's files as the draft last took them in: what its changes are measured against.
//!
//! The contents are vis's own copies. Git's objects would not do: filters change what they hold, `git gc` prunes
//! them, and a clone at another path may lack them.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::{self, File, OpenOptions};
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use rustix::fs::FileType;
use serde::{Deserialize, Serialize};

use super::Draft;
use crate::file::linkless;
use crate::protocol::{KeptFile, Version};
use crate::workspace::file_state::{Stat, Timestamp};
use crate::workspace::versions;

const INDEX: &str = "sources";
/// Small contents, one after another, since making a file for each would double the time that a draft takes.
const PACK: &str = "contents";
const SEPARATE: &str = "large";
pub(super) const MAX_PACKED_BYTES: u64 = 1 << 20;

pub(super) struct Base {
    pub index: BaseIndex,
    pack_path: PathBuf,
    pack: Arc<File>,
    /// The pack opened for writing, and its size.
    writer: OnceLock<(File, AtomicU64)>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct BaseIndex {
    pub entries: HashMap<OsString, BaseFile>,
    pub sets_taken_in: usize,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct BaseFile {
    pub mode: u32,
    pub content: StoredContent,
    /// How each side's file looked when it was last found to have this content.
    pub in_checkout: FileStamp,
    pub in_draft: FileStamp,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum StoredContent {
    Packed {
        offset: u64,
        size: u64,
    },
    Separate {
        name: u64,
    },
    /// A draft of the first release relied on a git object that is gone.
    Lost,
}

/// The default matches no file.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct FileStamp(Option<(u64, u64, Timestamp, Timestamp)>);

impl FileStamp {
    pub fn of(stat: &Stat) -> Self {
        Self(Some((stat.size, stat.inode, stat.modified, stat.status_changed)))
    }

    /// A write in the same clock tick as the last one would leave the times as they were.
    pub fn unless_recent(stat: &Stat, taken: SystemTime) -> Self {
        if stat.is_touched_since(taken) { Self::default() } else { Self::of(stat) }
    }

    pub fn matches(&self, stat: &Stat) -> bool {
        *self == Self::of(stat)
    }
}

impl BaseFile {
    pub fn new(mode: u32, content: StoredContent) -> Self {
        Self { mode, content, in_checkout: FileStamp::default(), in_draft: FileStamp::default() }
    }

    fn is_link(&self) -> bool {
        FileType::from_raw_mode(self.mode as _).is_symlink()
    }
}

impl Base {
    pub fn with_index(draft: &Draft, index: BaseIndex) -> io::Result<Self> {
        let pack_path = draft.record(PACK);
        if !pack_path.exists() {
            OpenOptions::new().append(true).create(true).open(&pack_path)?;
        }
        Ok(Self { index, pack: File::open(&pack_path)?.into(), pack_path, writer: OnceLock::new() })
    }

    pub fn load(draft: &Draft) -> io::Result<Option<Self>> {
        draft.load(INDEX)?.map(|index| Self::with_index(draft, index)).transpose()
    }

    pub fn save(&self, draft: &Draft) -> io::Result<()> {
        draft.save(INDEX, &self.index)
    }

    pub fn get(&self, path: &Path) -> Option<&BaseFile> {
        self.index.entries.get(path.as_os_str())
    }

    pub fn entries(&self) -> impl Iterator<Item = (&Path, &BaseFile)> {
        self.index.entries.iter().map(|(path, entry)| (Path::new(path), entry))
    }

    fn separate(&self, name: u64) -> PathBuf {
        self.pack_path.with_file_name(SEPARATE).join(format!("{name:016x}"))
    }

    pub fn add_bytes(&self, bytes: &[u8]) -> io::Result<StoredContent> {
        let size = bytes.len() as u64;
        if size > MAX_PACKED_BYTES {
            return self.add_separate(&mut &*bytes);
        }
        Ok(StoredContent::Packed { offset: self.pack(bytes)?, size })
    }

    /// Gives the offset at which the bytes now lie in the pack.
    pub fn pack(&self, bytes: &[u8]) -> io::Result<u64> {
        let (pack, end) = match self.writer.get() {
            Some(writer) => writer,
            None => {
                let pack = OpenOptions::new().write(true).open(&self.pack_path)?;
                let end = AtomicU64::new(pack.metadata()?.len());
                self.writer.get_or_init(|| (pack, end))
            }
        };
        let offset = end.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        pack.write_all_at(bytes, offset).map(|()| offset)
    }

    /// Between files, this shares the blocks where the file system can.
    pub fn add_separate(&self, from: &mut impl Read) -> io::Result<StoredContent> {
        let name = fastrand::u64(..);
        fs::create_dir_all(self.pack_path.with_file_name(SEPARATE))?;
        io::copy(from, &mut linkless::create_private(&self.separate(name))?)?;
        Ok(StoredContent::Separate { name })
    }

    /// Keeps the content of the file or link at `path`.
    pub fn add_file(&self, path: &Path, stat: &Stat) -> io::Result<BaseFile> {
        let content = if stat.is_link {
            self.add_bytes(&path.read_link()?.into_os_string().into_vec())?
        } else if stat.size > MAX_PACKED_BYTES {
            self.add_separate(&mut linkless::open_regular(path)?)?
        } else {
            let mut bytes = Vec::new();
            linkless::open_regular(path)?.read_to_end(&mut bytes)?;
            self.add_bytes(&bytes)?
        };
        Ok(BaseFile::new(stat.mode, content))
    }

    pub fn add_version(&self, file: &KeptFile) -> io::Result<BaseFile> {
        let content = match file.path() {
            Some(path) if file.size() > MAX_PACKED_BYTES => self.add_separate(&mut File::open(path)?)?,
            _ => self.add_bytes(&file.bytes()?)?,
        };
        let kind = if file.is_link { FileType::Symlink } else { FileType::RegularFile };
        #[allow(clippy::useless_conversion, reason = "the type differs between systems")]
        Ok(BaseFile::new(u32::from(kind.as_raw_mode()) | file.permissions, content))
    }

    /// Frees a content that the index no longer has, if it is large.
    pub fn discard(&self, content: StoredContent) {
        if let StoredContent::Separate { name } = content {
            let _ = fs::remove_file(self.separate(name));
        }
    }

    pub fn version(&self, entry: &BaseFile) -> Version {
        match entry.content {
            StoredContent::Packed { offset, size } => {
                let pack = Arc::clone(&self.pack);
                let load = move || read_packed(&pack, offset, size);
                let file = load().map(|bytes| KeptFile::new(entry.is_link(), entry.mode, bytes));
                file.map_or(Version::NotKept, |file| Version::Kept(file.loaded_by(size, load)))
            }
            StoredContent::Separate { name } => match Stat::of(&self.separate(name)) {
                Some(stat) => versions::in_file(&self.separate(name), &Stat { mode: entry.mode, ..stat }),
                None => Version::NotKept,
            },
            StoredContent::Lost => Version::NotKept,
        }
    }

    /// Whether the file at `path` is this one, as git would judge.
    pub fn is_same(&self, entry: &BaseFile, path: &Path, stat: &Stat) -> bool {
        if entry.is_link() != stat.is_link || (!stat.is_link && (entry.mode ^ stat.mode) & 0o100 != 0) {
            return false;
        }
        match entry.content {
            StoredContent::Packed { offset, size } => {
                size == stat.size
                    && read_packed(&self.pack, offset, size)
                        .ok()
                        .is_some_and(|kept| versions::read(path, stat).is_some_and(|found| found == kept))
            }
            StoredContent::Separate { name } => have_same_bytes(&self.separate(name), path).unwrap_or(false),
            StoredContent::Lost => false,
        }
    }
}

fn read_packed(pack: &File, offset: u64, size: u64) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; size as usize];
    pack.read_exact_at(&mut bytes, offset).map(|()| bytes)
}

fn have_same_bytes(one: &Path, other: &Path) -> io::Result<bool> {
    let (one, mut other) = (linkless::open_regular(one)?, linkless::open_regular(other)?);
    if one.metadata()?.len() != other.metadata()?.len() {
        return Ok(false);
    }
    let (mut one, mut buffer) = (BufReader::with_capacity(1 << 16, one), vec![0; 1 << 16]);
    while let chunk @ [_, ..] = one.fill_buf()? {
        let length = chunk.len();
        other.read_exact(&mut buffer[..length])?;
        if *chunk != buffer[..length] {
            return Ok(false);
        }
        one.consume(length);
    }
    Ok(true)
}
