//! Changes as a patch that `git apply` takes. It is made one file at a time, so its size does not matter.

use std::collections::{HashMap, HashSet, VecDeque};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use git2::{
    Delta, DiffFindOptions, DiffFormat, DiffOptions, FileMode, Index, IndexEntry, IndexTime, ObjectType, Odb,
    Repository,
};

use crate::protocol::{Context, Error, FileChange, KeptFile, Kind, Result, Version};

/// Files that were both moved and edited are looked for among the smallest added and deleted ones, up to these bounds.
const MAX_COMPARED_BYTES: u64 = 16 << 20;
const MAX_COMPARED_FILES: usize = 2000;

/// The part of a patch that is about one file.
#[derive(Clone, Copy)]
pub struct FilePatch<'a> {
    pub change: &'a FileChange,
    /// The deletion that makes a rename of `change`.
    pub moved_from: Option<&'a FileChange>,
}

#[derive(Default)]
pub struct LineCounts {
    pub added: u64,
    pub removed: u64,
}

impl<'a> FilePatch<'a> {
    /// One for each change, in their order, but one for both halves of a rename.
    pub fn all(changes: &'a [FileChange]) -> Result<Vec<Self>> {
        let renames = find_renames(changes)?;
        let sources: HashSet<_> = renames.values().map(|source| &source.path).collect();
        let rest = changes.iter().filter(|change| !sources.contains(&change.path));
        Ok(rest.map(|change| Self { change, moved_from: renames.get(change.path.as_path()).copied() }).collect())
    }

    /// Writes nothing for a file that was not kept. With `as_utf8`, one in another encoding comes in git's binary form.
    pub fn write(&self, as_utf8: bool, output: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        if !self.change.is_kept() {
            return Ok(());
        }
        let (sides, mut as_binary) = (self.load()?, false);
        if as_utf8 && !sides.is_utf8 {
            sides.print(DiffOptions::new(), &mut |_, line| {
                as_binary |= str::from_utf8(line).is_err();
                Ok(())
            })?;
        }
        let mut options = DiffOptions::new();
        options.show_binary(true).force_binary(as_binary);
        sides.print(options, &mut |origin, line| {
            if matches!(origin, '+' | '-' | ' ') {
                output(&[origin as u8])?;
            }
            output(line)
        })
    }

    /// None for a binary file, and for one that was not kept.
    pub fn count_lines(&self) -> Result<Option<LineCounts>> {
        if !self.change.is_kept() {
            return Ok(None);
        }
        let (mut counts, mut is_binary) = (LineCounts::default(), false);
        self.load()?.print(DiffOptions::new(), &mut |origin, _| {
            counts.added += u64::from(origin == '+');
            counts.removed += u64::from(origin == '-');
            is_binary |= origin == 'B';
            Ok(())
        })?;
        Ok((!is_binary).then_some(counts))
    }

    fn load(&self) -> Result<DiffSides> {
        DiffSides::load(self.moved_from.into_iter().chain([self.change]))
    }
}

/// The deleted file that each added one was moved from, by the added one's path.
fn find_renames(changes: &[FileChange]) -> Result<HashMap<&Path, &FileChange>> {
    let mut deleted = HashMap::<_, VecDeque<_>>::new();
    for change in changes.iter().filter(|change| change.after == Version::Absent) {
        if let Some(file) = change.before.kept() {
            deleted.entry((&file.sha256, file.is_link)).or_default().push_back((file.size(), change));
        }
    }
    let (mut renames, mut others) = (HashMap::new(), Vec::new());
    for change in changes.iter().filter(|change| change.before == Version::Absent) {
        let Some(file) = change.after.kept() else { continue };
        match deleted.get_mut(&(&file.sha256, file.is_link)).and_then(VecDeque::pop_front) {
            Some((_, source)) => _ = renames.insert(change.path.as_path(), source),
            None => others.push((file.size(), change)),
        }
    }
    let (sources, targets) = (smallest(deleted.into_values().flatten().collect()), smallest(others));
    if sources.is_empty() || targets.is_empty() {
        return Ok(renames);
    }
    let compared: HashMap<_, _> = sources.into_iter().chain(targets).map(|it| (it.path.as_path(), it)).collect();
    let sides = DiffSides::load(compared.values().copied())?;
    for delta in sides.diff(DiffOptions::new())?.deltas().filter(|delta| delta.status() == Delta::Renamed) {
        let [source, target] = [delta.old_file(), delta.new_file()].map(|file| compared.get(file.path()?).copied());
        renames.extend(target.map(|target| target.path.as_path()).zip(source));
    }
    Ok(renames)
}

/// The smallest files, as many as one side of the comparison may hold.
fn smallest(mut sized: Vec<(u64, &FileChange)>) -> Vec<&FileChange> {
    sized.sort_by_key(|&(size, change)| (size, &change.path));
    let mut total = 0;
    let fitting = sized.into_iter().take(MAX_COMPARED_FILES / 2).take_while(|(size, _)| {
        total += size;
        total <= MAX_COMPARED_BYTES / 2
    });
    fitting.map(|(_, change)| change).collect()
}

/// Some files before and after, in a repository that exists only in memory, where no attribute or setting applies.
struct DiffSides {
    repository: Repository,
    before: Index,
    after: Index,
    is_utf8: bool,
}

impl DiffSides {
    fn load<'a>(changes: impl Iterator<Item = &'a FileChange>) -> Result<Self> {
        let objects = Odb::new().map_err(failed)?;
        objects.add_new_mempack_backend(1).map_err(failed)?;
        let (mut before, mut after) = (Index::new().map_err(failed)?, Index::new().map_err(failed)?);
        let mut is_utf8 = true;
        for change in changes {
            for (index, version) in [(&mut before, &change.before), (&mut after, &change.after)] {
                let Some(file) = version.kept() else { continue };
                let bytes = file.bytes().or_kind(Kind::Io, || format!("cannot read {}", change.path.display()))?;
                is_utf8 &= str::from_utf8(&bytes).is_ok();
                let id = objects.write(ObjectType::Blob, &bytes).map_err(failed)?;
                index.add(&entry(&change.path, file, id)).map_err(failed)?;
            }
        }
        let repository = Repository::from_odb(objects).map_err(failed)?;
        git2::Config::new().and_then(|config| repository.set_config(&config)).map_err(failed)?;
        Ok(Self { repository, before, after, is_utf8 })
    }

    fn diff(&self, mut options: DiffOptions) -> Result<git2::Diff<'_>> {
        options.id_abbrev(40).old_prefix("a/").new_prefix("b/");
        let diff = self.repository.diff_index_to_index(&self.before, &self.after, Some(&mut options));
        let mut diff = diff.map_err(failed)?;
        diff.find_similar(Some(DiffFindOptions::new().renames(true).dont_ignore_whitespace(true))).map_err(failed)?;
        Ok(diff)
    }

    /// Gives `print` each line, or header, with libgit2's letter for its kind.
    fn print(&self, options: DiffOptions, print: &mut dyn FnMut(char, &[u8]) -> Result<()>) -> Result<()> {
        let mut outcome = Ok(());
        let printed = self.diff(options)?.print(DiffFormat::Patch, |delta, _, line| {
            // For a binary file that only moved or changed its mode, libgit2 adds a hunk that git refuses.
            if line.origin() == 'F' || delta.old_file().id() != delta.new_file().id() {
                outcome = print(line.origin(), line.content());
            }
            outcome.is_ok()
        });
        outcome.and(printed.map_err(failed))
    }
}

fn failed(cause: git2::Error) -> Error {
    Error::new(Kind::Io, format!("cannot make the patch: {}", cause.message()))
}

fn entry(path: &Path, file: &KeptFile, id: git2::Oid) -> IndexEntry {
    let mode = match (file.is_link, file.is_executable()) {
        (true, _) => FileMode::Link,
        (_, true) => FileMode::BlobExecutable,
        _ => FileMode::Blob,
    };
    IndexEntry {
        path: path.as_os_str().as_bytes().to_owned(),
        id,
        mode: mode.into(),
        file_size: file.size() as u32,
        ctime: IndexTime::new(0, 0),
        mtime: IndexTime::new(0, 0),
        dev: 0,
        ino: 0,
        uid: 0,
        gid: 0,
        flags: 0,
        flags_extended: 0,
    }
}
