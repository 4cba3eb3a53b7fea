//! Drafts of the first release, whose base was a list of git objects, most of them the user's.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use git2::{ObjectType, Odb, Oid};

use super::Draft;
use super::base::{Base, BaseFile, BaseIndex, StoredContent};
use crate::workspace::file_state::Stat;
use crate::workspace::{common_git_dir, git_dir, versions};

/// A record for each file, ended by NUL: its mode, its blob or `-`, its fingerprint and its path.
const LIST: &str = "files";

/// The draft's base, which is built first if the draft is of the first release. `here` may be where the checkout has
/// moved to.
pub(super) fn load_base(draft: &Draft, here: &Path) -> io::Result<Base> {
    Base::load(draft)?.map_or_else(|| base_of_first_release(draft, here), Ok)
}

/// Copies the contents from wherever they are found. `here` may be a clone that has them.
fn base_of_first_release(draft: &Draft, here: &Path) -> io::Result<Base> {
    let list = File::open(draft.record(LIST))?;
    list.lock()?;
    if let Some(upgraded_meanwhile) = Base::load(draft)? {
        return Ok(upgraded_meanwhile);
    }
    let objects = Odb::new().map_err(io::Error::other)?;
    let clones = [&draft.origin, here].into_iter().filter_map(git_dir).map(|dir| common_git_dir(&dir).join("objects"));
    for folder in clones.chain([draft.record("objects")]) {
        let _ = objects.add_disk_alternate(&folder.to_string_lossy());
    }
    let root = draft.root();
    let mut base = Base::with_index(draft, BaseIndex::default())?;
    for record in fs::read(draft.record(LIST))?.split(|&byte| byte == 0).filter(|record| !record.is_empty()) {
        let (mode, blob, as_copied, path) = parse(record).ok_or_else(|| io::Error::other("its list is damaged"))?;
        let file = root.join(path);
        let stat = versions::direct_stat(&file);
        let is_blob = |bytes: &Vec<u8>| Oid::hash_object(ObjectType::Blob, bytes).ok() == blob;
        let bytes = blob.and_then(|id| Some(objects.read(id).ok()?.data().to_owned()));
        let content = match (bytes.or_else(|| versions::read(&file, &stat?).filter(is_blob)), stat) {
            (Some(bytes), _) => base.add_bytes(&bytes)?,
            (None, Some(stat)) if blob.is_none() && fingerprint(&stat) == as_copied => {
                base.add_file(&file, &stat)?.content
            }
            (None, _) => StoredContent::Lost,
        };
        base.index.entries.insert(path.into(), BaseFile::new(mode, content));
    }
    // From another folder, what is missing may yet be found.
    if base.entries().all(|(_, entry)| entry.content != StoredContent::Lost) {
        base.save(draft)?;
    }
    Ok(base)
}

fn parse(record: &[u8]) -> Option<(u32, Option<Oid>, &str, &Path)> {
    let mut fields = record.splitn(4, |&byte| byte == b' ');
    let mut text = || str::from_utf8(fields.next()?).ok();
    let (mode, blob, fingerprint) = (text()?.parse().ok()?, text()?.parse().ok(), text()?);
    Some((mode, blob, fingerprint, OsStr::from_bytes(fields.next()?).as_ref()))
}

fn fingerprint(stat: &Stat) -> String {
    format!("{}:{}:{}:{}.{}", stat.mode, stat.size, stat.inode, stat.modified.0, stat.modified.1)
}

/// Removes the first release's links to the checkout's folders, through which commands could write there.
pub(super) fn remove_shared_links(draft: &mut Draft) -> io::Result<()> {
    if draft.shared.is_empty() {
        return Ok(());
    }
    let root = draft.root();
    for link in draft.shared.drain(..).map(|folder| root.join(folder)) {
        if versions::direct_stat(&link).is_some_and(|stat| stat.is_link) {
            fs::remove_file(link)?;
        }
    }
    draft.save_metadata()
}
