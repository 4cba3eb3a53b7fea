//! Takes into a draft what its checkout has changed since the last time, all or nothing.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use serde::{Deserialize, Serialize};
use tracing::debug;

use super::base::{Base, BaseFile, BaseIndex, FileStamp};
use super::copy::{self, cannot_copy};
use super::{Draft, DraftSource, ignored, upgrade, written};
use crate::protocol::{FileChange, Version};
use crate::workspace::file_plan::put;
use crate::workspace::file_state::Stat;
use crate::workspace::parallel::map_in_parallel;
use crate::workspace::{FilePlan, IfChanged, versions};

/// Written before the draft is changed, and removed after, so that whoever comes next can finish the work.
const PENDING: &str = "pending";

/// What the session has brought into the checkout since the draft last took that in.
#[derive(Default)]
pub struct AppliedChanges {
    /// The draft's changes at the time of the latest such `apply`.
    pub offered: Vec<FileChange>,
    /// How many change sets the session has.
    pub sets: usize,
}

#[derive(Serialize, Deserialize)]
struct PendingSync {
    /// Each file of the draft that changes, and what it becomes.
    steps: Vec<(OsString, Option<BaseFile>)>,
    index: BaseIndex,
}

/// Gives the conflicts. If there are any, nothing was changed.
pub(super) fn take_in(
    draft: &Draft,
    source: &DraftSource,
    applied: AppliedChanges,
) -> io::Result<Vec<(PathBuf, &'static str)>> {
    let root = draft.root();
    let mut base = upgrade::load_base(draft, &source.root)?;
    let mut theirs = HashMap::new();
    let mut retouched = Vec::new();
    for (path, stat) in &source.files {
        let (file, known) = (source.root.join(path), base.get(path));
        let in_checkout = FileStamp::unless_recent(stat, source.taken);
        match known {
            Some(known) if known.in_checkout.matches(stat) => {}
            Some(known) if base.is_same(known, &file, stat) => retouched.push((path, in_checkout)),
            _ => match base.add_file(&file, stat) {
                Ok(entry) => _ = theirs.insert(path.clone(), Some(BaseFile { in_checkout, ..entry })),
                Err(_) if versions::direct_stat(&file).is_none() => {}
                Err(cause) => return Err(cannot_copy(path, cause)),
            },
        }
    }
    let removed = base.entries().filter(|(path, _)| source.stat(path).is_none());
    theirs.extend(removed.map(|(path, _)| (path.to_owned(), None)));

    let file_plan = FilePlan::plan(&root, incoming(draft, &base, &theirs, applied.offered)?, IfChanged::Merge);
    if !file_plan.conflicts.is_empty() {
        for entry in theirs.values().flatten() {
            base.discard(entry.content);
        }
        return Ok(file_plan.conflicts);
    }
    let mut steps = Vec::new();
    for step in file_plan.steps {
        let entry = match (theirs[&step.path].clone(), &step.after) {
            // Lines or modes may have been merged.
            (Some(entry), Version::Kept(file)) if base.version(&entry) != step.after => Some(base.add_version(file)?),
            (entry, _) => entry,
        };
        steps.push((step.path.into_os_string(), entry));
    }
    // Removals come first, since a file may give way to a folder of its name, or the reverse.
    steps.sort_by_key(|(_, entry)| entry.is_some());

    let mut outdated = Vec::new();
    for (path, entry) in theirs {
        outdated.extend(match entry {
            Some(entry) => base.index.entries.insert(path.into(), entry),
            None => base.index.entries.remove(path.as_os_str()),
        });
    }
    for (path, in_checkout) in retouched {
        // The user may have built another version of it meanwhile.
        touch(&root.join(path));
        base.index.entries.entry(path.into()).and_modify(|entry| entry.in_checkout = in_checkout);
    }
    base.index.sets_taken_in = applied.sets;
    written::forget_applied(draft)?;
    if !steps.is_empty() {
        debug!(files = steps.len(), "copying the checkout's changes into the draft");
        let pending = PendingSync { steps, index: std::mem::take(&mut base.index) };
        draft.save(PENDING, &pending)?;
        base = execute(draft, pending)?;
    }
    for (path, in_draft) in touch_changed(&base, &root)? {
        base.index.entries.entry(path).and_modify(|entry| entry.in_draft = in_draft);
    }
    base.save(draft)?;
    for entry in &outdated {
        base.discard(entry.content);
    }
    Ok(Vec::new())
}

/// The checkout's changes, each from the last version that both sides had.
fn incoming(
    draft: &Draft,
    base: &Base,
    theirs: &HashMap<PathBuf, Option<BaseFile>>,
    offered: Vec<FileChange>,
) -> io::Result<Vec<FileChange>> {
    if theirs.is_empty() {
        return Ok(Vec::new());
    }
    let root = draft.root();
    let ignored = ignored::IgnoredRecord::load(draft)?;
    let mut offered: HashMap<_, _> = offered.into_iter().map(|change| (change.path, change.after)).collect();
    let mut changes = Vec::new();
    for (path, entry) in theirs {
        let before = match (offered.remove(path), base.get(path)) {
            (Some(applied), _) => applied,
            (None, Some(known)) => base.version(known),
            (None, None) if ignored.has_unchanged_copy(&root, path) => versions::current(&root.join(path)),
            (None, None) => Version::Absent,
        };
        let after = entry.as_ref().map_or(Version::Absent, |entry| base.version(entry));
        if !before.matches(&after) {
            changes.push(FileChange { path: path.clone(), before, after });
        }
    }
    changes.sort_by(|one, other| one.path.cmp(&other.path));
    Ok(changes)
}

pub(super) fn is_unfinished(draft: &Draft) -> bool {
    draft.record(PENDING).exists()
}

/// Does what a killed process had begun. Call this with the draft's lock.
pub(super) fn finish(draft: &Draft) -> io::Result<()> {
    draft.load(PENDING)?.map_or(Ok(()), |pending| execute(draft, pending).map(drop))
}

fn execute(draft: &Draft, PendingSync { steps, index }: PendingSync) -> io::Result<Base> {
    let root = draft.root();
    let base = Base::with_index(draft, index)?;
    for (path, entry) in &steps {
        let path = Path::new(path);
        let version = entry.as_ref().map_or(Version::Absent, |entry| base.version(entry));
        if entry.is_some() || versions::direct_stat(&root.join(path)).is_some() {
            put(&root, path, &version).map_err(|cause| cannot_copy(path, cause))?;
        }
    }
    base.save(draft)?;
    fs::remove_file(draft.record(PENDING))?;
    Ok(base)
}

/// The ignored folders may hold what the user has built since the draft changed a file, and a build tool takes
/// whatever is newer than its source for fresh. Gives new stamps for the files that only seemed to have changed.
fn touch_changed(base: &Base, root: &Path) -> io::Result<Vec<(OsString, FileStamp)>> {
    let listed = DraftSource::read(root, Vec::new()).map_err(|error| io::Error::other(error.message))?;
    for (added, _) in listed.files.iter().filter(|(path, _)| base.get(path).is_none()) {
        touch(&root.join(added));
    }
    let stamps = map_in_parallel(&base.entries().collect::<Vec<_>>(), |&(path, entry)| {
        let file = root.join(path);
        let stat =
            listed.stat(path).copied().or_else(|| Stat::of(&file)).filter(|stat| !entry.in_draft.matches(stat))?;
        let is_same = base.is_same(entry, &file, &stat);
        // A file that is back to its old content may have been built while it differed.
        touch(&file);
        Some((path.into(), FileStamp::of(&Stat::of(&file).filter(|_| is_same)?)))
    });
    Ok(stamps.into_iter().flatten().collect())
}

/// As `touch_changed`, for a turn under way, during which the user may have changed files and built them.
pub(super) fn touch_differing(draft: &Draft) -> io::Result<()> {
    let root = draft.root();
    let base = upgrade::load_base(draft, &draft.origin)?;
    touch_changed(&base, &root)?;
    map_in_parallel(&base.entries().collect::<Vec<_>>(), |&(path, entry)| {
        if !Stat::of(&draft.origin.join(path)).is_some_and(|stat| entry.in_checkout.matches(&stat)) {
            touch(&root.join(path));
        }
    });
    Ok(())
}

impl Draft {
    /// Call before an `apply` is undone by these steps. What the draft has taken in of it becomes its own change
    /// again, or the next turn would take the undoing in too, and the work would be in neither.
    pub fn reclaim<'a>(&self, steps: impl Iterator<Item = &'a FileChange>) -> io::Result<()> {
        let Some(mut base) = Base::load(self)? else { return Ok(()) };
        for FileChange { path, before, after } in steps {
            if !base.get(path).map_or(Version::Absent, |entry| base.version(entry)).matches(before) {
                continue;
            }
            match after.file().map(|file| base.add_version(file)).transpose()? {
                Some(entry) => base.index.entries.insert(path.into(), entry),
                None => base.index.entries.remove(path.as_os_str()),
            };
        }
        base.save(self)
    }
}

fn touch(path: &Path) {
    if let Ok((file, _)) = copy::open(path) {
        let _ = file.set_modified(SystemTime::now());
    }
}
