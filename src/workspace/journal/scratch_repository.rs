//! A temporary repository that borrows objects, so that git can read them with none of their owner's configuration.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use crate::workspace::refs::git_in;

pub(super) struct ScratchRepository {
    _folder: tempfile::TempDir,
    /// Free of links.
    pub path: PathBuf,
}

impl ScratchRepository {
    pub fn new(stores: &[PathBuf], is_sha256: bool, is_reftable: bool) -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("vis-turn-").tempdir()?;
        let path = folder.path().canonicalize()?;
        ["refs", "objects/info"].iter().try_for_each(|name| fs::create_dir_all(path.join(name)))?;
        let mut config = "[core]\nrepositoryformatversion = 1\nbare = true\n[extensions]\n".to_owned();
        config += if is_sha256 { "objectformat = sha256\n" } else { "" };
        config += if is_reftable { "refstorage = reftable\n" } else { "" };
        fs::write(path.join("config"), config)?;
        fs::write(path.join("HEAD"), "ref: refs/heads/main\n")?;
        let line = |store: &Path| [store.as_os_str().as_encoded_bytes(), b"\n"].concat();
        fs::write(path.join("objects/info/alternates"), stores.iter().flat_map(|it| line(it)).collect::<Vec<_>>())?;
        Ok(Self { _folder: folder, path })
    }

    pub fn git(&self) -> Command {
        git_in(&self.path)
    }
}
