//! What a turn took from a repository: branches, tags, stashes, objects or the whole git folder.
//!
//! What it added, such as commits, is no loss.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::mirror::Mirror;
use super::scratch_repository::ScratchRepository;
use crate::file::read_head;
use crate::protocol::{FileChange, LostRef, RepositoryLoss, Stash, Version};
use crate::workspace::file_plan::put;
use crate::workspace::refs::{Refs, restored_branch};
use crate::workspace::{git_config, versions};

const REF_PATHS: [&str; 4] = ["refs", "packed-refs", "reftable", "logs/refs/stash"];

/// Whether a change at this path from a git folder can be a loss by itself.
pub(super) fn may_be_loss(path: &Path, is_removed: bool) -> bool {
    path == "HEAD"
        || is_removed && (path == "config" || path.starts_with("worktrees"))
        || REF_PATHS.iter().any(|place| path.starts_with(place))
}

/// `changes` are the turn's to the files of the git folder, by path from there.
pub(super) fn find(mirror: &Mirror, is_replaced: bool, changes: Vec<FileChange>) -> Option<RepositoryLoss> {
    let lost_objects = mirror.lost();
    let is_removed = |name: &str| changes.iter().any(|it| it.path == Path::new(name) && it.after == Version::Absent);
    let is_destroyed = is_replaced || is_removed("HEAD");
    let (refs, stashes) =
        if changes.is_empty() { Default::default() } else { lost_refs(mirror, &changes, is_destroyed) };
    let has_lost_refs = !refs.is_empty() || !stashes.is_empty();
    // Packing removes many files, and loses nothing that a ref leads to.
    let keeps_objects =
        is_destroyed || has_lost_refs || !lost_objects.is_empty() && !Refs(&mirror.git_dir).have_all_objects();
    let object = |path: PathBuf| {
        // These stay out of the database, whatever their size.
        let before = versions::current(&mirror.folder.join(&path)).file().cloned().map(Version::Large)?;
        Some(FileChange { path, before, after: Version::Absent })
    };
    let mut files: Vec<_> = lost_objects.into_iter().filter(|_| keeps_objects).filter_map(object).collect();
    let is_removed_worktree =
        |change: &FileChange| !mirror.git_dir.join(change.path.iter().take(2).collect::<PathBuf>()).exists();
    let is_needed = |change: &FileChange| match change.path.to_str() {
        _ if is_destroyed => true,
        Some("config") => change.after == Version::Absent,
        _ if change.path.starts_with("worktrees") && is_removed_worktree(change) => true,
        _ => change.path.ends_with("index") && refs.iter().any(|lost| lost.after.is_some()),
    };
    let needed = changes.into_iter().filter(|change| change.before.kept().is_some() && is_needed(change));
    files.extend(needed.map(|change| FileChange { after: Version::Absent, ..change }));
    let indexes = files.iter().filter(|change| change.path.ends_with("index"));
    let staged = |index: &FileChange| Refs(&mirror.git_dir.join(&index.path).with_file_name("")).staged();
    let staged_after = indexes.map(|index| (index.path.to_string_lossy().into_owned(), staged(index))).collect();
    let refs_after = is_destroyed.then(|| Refs(&mirror.git_dir).all().unwrap_or_default());
    let git_dir = mirror.git_dir.to_string_lossy().into_owned();
    (has_lost_refs || !files.is_empty()).then_some(RepositoryLoss {
        git_dir,
        files,
        refs,
        stashes,
        staged_after,
        refs_after,
    })
}

fn lost_refs(mirror: &Mirror, changes: &[FileChange], is_destroyed: bool) -> (Vec<LostRef>, Vec<Stash>) {
    let (Some(before), Some(after)) = (refs_at(mirror, changes), refs_at(mirror, &[])) else {
        return Default::default();
    };
    let (old, new) = (Refs(&before.path), Refs(&after.path));
    let now: BTreeMap<_, _> = new.all().unwrap_or_default();
    let is_lost = |name: &str, id: &str| match now.get(name) {
        None => true,
        // A fetch may move these anywhere.
        Some(_) if name.starts_with("refs/remotes/") && !is_destroyed => false,
        Some(tip) if name.starts_with("refs/tags/") => tip != id,
        Some(tip) => !new.contains(tip, id),
    };
    let lost = old.all().unwrap_or_default().into_iter().filter(|(name, id)| is_lost(name, id));
    let mut refs: Vec<_> =
        lost.map(|(name, before)| LostRef { after: now.get(&name).cloned(), name, before }).collect();
    let detached = changes.iter().find(|it| it.path == Path::new("HEAD")).and_then(|it| it.before.kept()?.bytes().ok());
    let detached = detached.map(|id| String::from_utf8_lossy(&id).trim().to_owned());
    let is_commit = |id: &String| id.len() >= 40 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    // The reflog has such a commit for a while, but once that is expired only this does.
    if let Some(id) = detached.filter(|id| is_commit(id) && !is_destroyed && !Refs(&mirror.git_dir).has(id)) {
        refs.push(LostRef { name: restored_branch(&id), before: id, after: None });
    }
    let (mut stashes, kept) = (old.stashes(), new.stashes());
    stashes.retain(|stash| kept.iter().all(|it| it.id != stash.id));
    (refs, stashes)
}

/// A repository with the refs that there were before `changes`.
fn refs_at(mirror: &Mirror, changes: &[FileChange]) -> Option<ScratchRepository> {
    let changed = |name: &str| changes.iter().find(|change| change.path == Path::new(name));
    let config = changed("config").and_then(|change| change.before.file()?.bytes().ok());
    let config = config.or_else(|| Some(read_head(&mirror.git_dir.join("config"), git_config::MAX_BYTES).ok()?.0));
    let entries: Vec<_> = git_config::entries(&config.unwrap_or_default()).collect();
    let has = |key: &str, value: &str| entries.iter().any(|entry| (&*entry.0, &*entry.1) == (key, value));
    let stores = [&mirror.git_dir, &mirror.folder].map(|dir| dir.join("objects"));
    let (is_sha256, is_reftable) = (has("extensions.objectformat", "sha256"), has("extensions.refstorage", "reftable"));
    let repository = ScratchRepository::new(&stores, is_sha256, is_reftable).ok()?;

    let found = REF_PATHS.iter().flat_map(|place| walkdir::WalkDir::new(mirror.git_dir.join(place))).flatten();
    let found = found.filter(|entry| entry.file_type().is_file());
    let found = found.filter_map(|entry| Some(entry.path().strip_prefix(&mirror.git_dir).ok()?.to_owned()));
    let mut files: BTreeMap<_, _> =
        found.map(|path| (path.clone(), versions::current(&mirror.git_dir.join(path)))).collect();
    let to_refs = changes.iter().filter(|change| REF_PATHS.iter().any(|place| change.path.starts_with(place)));
    files.extend(to_refs.map(|change| (change.path.clone(), change.before.clone())));
    for (path, version) in files.iter().filter(|(_, version)| version.kept().is_some_and(|file| !file.is_link)) {
        put(&repository.path, path, version).ok()?;
    }
    Some(repository)
}
