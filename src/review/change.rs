//! The change under review: its files, and those of the repository around it.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io::Read;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;

use super::file_diff::{FileDiff, SourceText};
use super::left_out::Attributes;
use super::range::Range;
use super::record::{SkipReason, Skipped};
use crate::app::Vis;
use crate::file::{linkless, searchable_text};
use crate::protocol::{Error, Kind, Result};
use crate::sandbox::{Access, Policy};
use crate::secret::{self, Redactor, SearchDepth};
use crate::workspace::git::{Git, Object, Objects, fields};

const MAX_FILES: usize = 10_000;
const MAX_FILE_BYTES: u64 = 2 << 20;
/// About two million tokens.
const MAX_DIFF_BYTES: usize = 8 << 20;
const SUBMODULE: &str = "160000";
const LINK: &str = "120000";

pub struct Change {
    pub range: Range,
    pub files: Vec<FileDiff>,
    pub skipped: Vec<Skipped>,
    git: Git,
    redactor: Redactor,
    /// What the model's tools may not read is not sent to it either.
    policy: Policy,
}

/// One side of a changed file.
struct Version {
    path: PathBuf,
    /// Empty for an untracked file.
    mode: String,
    /// None where git has not read the file.
    id: Option<String>,
    is_in_working_tree: bool,
}

#[derive(Default)]
struct ChangedPath {
    old: Option<Version>,
    new: Option<Version>,
}

impl ChangedPath {
    fn old_name<'a>(&'a self, path: &'a str) -> &'a str {
        self.old.as_ref().and_then(|old| old.path.to_str()).unwrap_or(path)
    }
}

impl Change {
    /// `is_denied` says whether a project's rule keeps a path from the model.
    pub fn read(vis: &Vis, git: Git, range: Range, is_denied: &dyn Fn(&str) -> bool) -> Result<Self> {
        let (redactor, policy) = (vis.redactor(), Policy::for_reading(git.root(), vis.home()));
        let base = match &range.base {
            Some(base) => base.clone(),
            None => git.ask(&["hash-object", "-t", "tree", "/dev/null"])?.unwrap_or_default(),
        };
        let changed = changed_paths(&git, &base, range.head.as_deref())?;
        let mut change = Self { range, files: Vec::new(), skipped: Vec::new(), git, redactor, policy };
        if changed.len() > MAX_FILES {
            return Err(too_large(&format!("{} files, and the limit is {MAX_FILES}", changed.len())));
        }
        if changed.is_empty() {
            return Ok(change);
        }
        change.redactor.search_to(SearchDepth::Sources);
        let names = changed.iter().flat_map(|(path, sides)| [path, sides.old_name(path)]);
        let attributes = Attributes::of_base(&change.git, &base, names)?;
        let (mut objects, mut size) = (change.git.objects()?, 0);
        for (path, sides) in &changed {
            if is_denied(path) || is_denied(sides.old_name(path)) {
                change.skipped.push(Skipped { path: path.clone(), reason: SkipReason::Unreadable });
                continue;
            }
            match change.compare(&mut objects, &attributes, path, sides)? {
                Ok(Some(file)) => {
                    size += file.size();
                    change.files.push(file);
                }
                Ok(None) => {}
                Err(reason) => change.skipped.push(Skipped { path: path.clone(), reason }),
            }
            if size > MAX_DIFF_BYTES {
                return Err(too_large(&format!("a diff of more than {} MiB", MAX_DIFF_BYTES >> 20)));
            }
        }
        Ok(change)
    }

    /// None where there turns out to be no difference.
    fn compare(
        &self,
        objects: &mut Objects,
        attributes: &Attributes,
        path: &str,
        sides @ ChangedPath { old, new }: &ChangedPath,
    ) -> Result<Result<Option<FileDiff>, SkipReason>> {
        let old_path = sides.old_name(path);
        if old.iter().chain(new).any(|side| side.mode == SUBMODULE) {
            return Ok(Err(SkipReason::Submodule));
        }
        // Both names count, so that no rename hides a file.
        if let Some(reason) = attributes.reason_by_name(old_path).and(attributes.reason_by_name(path)) {
            return Ok(Err(reason));
        }
        let mut bytes_of =
            |side: &Option<Version>| side.as_ref().map_or(Ok(Ok(Vec::new())), |it| self.bytes(objects, it));
        let (before, after) = match (bytes_of(old)?, bytes_of(new)?) {
            (Ok(before), Ok(after)) => (before, after),
            (Err(reason), _) | (_, Err(reason)) => return Ok(Err(reason)),
        };
        if let Some(reason) =
            attributes.reason_by_content(path, &before, new.as_ref().map(|_| &*after)).filter(|_| old_path == path)
        {
            return Ok(Err(reason));
        }
        // `vis review > review.json` has made such a file by now.
        if old.is_none() && after.is_empty() && new.as_ref().is_some_and(|new| new.mode.is_empty()) {
            return Ok(Ok(None));
        }
        if secret::is_env_file(path.rsplit('/').next().unwrap_or(path)) {
            self.redactor.learn([&before, &after].into_iter().flat_map(|it| secret::in_env_file(&searchable_text(it))));
        }
        let decode = |bytes: &[u8]| SourceText::decode(bytes, &self.redactor);
        let (old_text, new_text) = match (decode(&before), decode(&after)) {
            (Some(old_text), Some(new_text)) => (old_text, new_text),
            (None, Some(new_text)) if !after.is_empty() => (SourceText::default(), new_text),
            // Code still runs with a NUL in one of its comments.
            (Some(old_text), None) if !before.is_empty() => {
                (old_text, SourceText::new(&String::from_utf8_lossy(&after).replace('\0', "␀"), &self.redactor))
            }
            _ => return Ok(Err(SkipReason::Binary)),
        };

        let has_other_line_ends = old_text.has_crlf != new_text.has_crlf;
        let mut file = FileDiff::new(path.into(), old_path.into(), old_text, new.is_some().then_some(new_text))?;
        match (old, new) {
            (None, _) => file.notes.push("new".into()),
            (_, None) => file.notes.push("deleted; its lines have their old numbers".into()),
            (Some(old), Some(new)) => {
                file.notes.extend((old_path != path).then(|| format!("renamed from {old_path:?}")));
                let has_other_mode = old.mode != new.mode && !new.mode.is_empty();
                file.notes.extend(has_other_mode.then(|| format!("mode {} to {}", old.mode, new.mode)));
                // With `core.autocrlf`, every file in a working tree has other line ends than git's copy.
                if has_other_line_ends && (!new.is_in_working_tree || file.lines.is_empty()) {
                    file.notes.push(format!("its lines now end in {}", if file.text.has_crlf { "CRLF" } else { "LF" }));
                } else if file.lines.is_empty() && before != after {
                    file.notes.push("only its encoding, a line end or a secret changed".into());
                }
            }
        }
        file.notes.extend(new.as_ref().filter(|new| new.mode == LINK).map(|_| "a symbolic link".into()));
        Ok(Ok((!file.lines.is_empty() || !file.notes.is_empty()).then_some(file)))
    }

    /// A link gives the path that it holds, and is never followed.
    fn bytes(&self, objects: &mut Objects, version: &Version) -> Result<Result<Vec<u8>, SkipReason>> {
        let (path, mut bytes) = (self.git.root().join(&version.path), Vec::new());
        if self.policy.check(&path, Access::Read).is_err() {
            return Ok(Err(SkipReason::Unreadable));
        }
        match version.id.as_ref().map(|id| objects.read(id, MAX_FILE_BYTES)).transpose()? {
            Some(Object::File(bytes)) => return Ok(Ok(bytes)),
            Some(Object::TooLarge) => return Ok(Err(SkipReason::TooLarge)),
            // In looking for renames, git gives a file of the working tree an id, and stores nothing under it.
            _ if version.is_in_working_tree => {}
            _ => {
                return Err(Error::new(Kind::NotFound, format!("this clone lacks {}", version.path.display()))
                    .with_hint("clone without a filter, or let git reach its remote"));
            }
        }
        if let Ok(target) = path.read_link() {
            return Ok(Ok(target.into_os_string().into_vec()));
        }
        Ok(match linkless::open_regular(&path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)) {
            Ok(size) if size as u64 > MAX_FILE_BYTES => Err(SkipReason::TooLarge),
            Ok(_) => Ok(bytes),
            Err(_) => Err(SkipReason::Unreadable),
        })
    }

    pub fn root(&self) -> &std::path::Path {
        self.git.root()
    }

    pub fn git(&self) -> &Git {
        &self.git
    }

    /// A text file that the diff does not show, as it is at the end of the change. An ignored file does not count.
    pub fn other_file(&self, path: &str) -> Option<SourceText> {
        let listing = match &self.range.head {
            Some(head) => vec!["--literal-pathspecs", "ls-tree", "-z", "--name-only", head, "--", path],
            None => {
                vec!["--literal-pathspecs", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", path]
            }
        };
        fields(&self.git.run(&listing).ok()?).find(|listed| *listed == path.as_bytes())?;
        let id = self.range.head.as_ref().map(|head| format!("{head}:{path}"));
        let version = Version { path: path.into(), mode: String::new(), is_in_working_tree: id.is_none(), id };
        SourceText::decode(&self.bytes(&mut self.git.objects().ok()?, &version).ok()?.ok()?, &self.redactor)
    }
}

/// By the path after the change. With no `head` that is the working tree, with its untracked files.
fn changed_paths(git: &Git, base: &str, head: Option<&str>) -> Result<BTreeMap<String, ChangedPath>> {
    let diff =
        ["diff", "--raw", "-z", "--no-abbrev", "--find-renames", "--no-relative", "--ignore-submodules=dirty", base];
    let raw = git.run(&[&diff[..], head.as_slice(), &["--"]].concat())?;
    let path_of = |bytes: &[u8]| PathBuf::from(OsStr::from_bytes(bytes));
    let (mut changed, mut rest) = (BTreeMap::new(), fields(&raw));
    while let (Some(facts), Some(old_path)) = (rest.next(), rest.next()) {
        let facts = String::from_utf8_lossy(&facts[1..]);
        let [old_mode, new_mode, old_id, new_id, status] = facts.split(' ').collect::<Vec<_>>()[..] else {
            return Err(Error::new(Kind::Io, format!("git listed a change as `{facts}`")));
        };
        let new_path = if status.starts_with(['R', 'C']) { rest.next().unwrap_or(old_path) } else { old_path };
        let is_zero = |digits: &str| digits.bytes().all(|digit| digit == b'0');
        let side = |path, mode: &str, id: &str, is_in_working_tree| {
            let id = (!is_zero(id)).then(|| id.to_owned());
            (!is_zero(mode)).then(|| Version { path: path_of(path), mode: mode.into(), id, is_in_working_tree })
        };
        let sides = ChangedPath {
            old: side(old_path, old_mode, old_id, false),
            new: side(new_path, new_mode, new_id, head.is_none()),
        };
        changed.insert(String::from_utf8_lossy(new_path).into_owned(), sides);
    }
    if head.is_none() {
        for path in fields(&git.run(&["ls-files", "-z", "--others", "--exclude-standard"])?) {
            // A folder is listed only if it is a repository of its own.
            let mode = if path.ends_with(b"/") { SUBMODULE.into() } else { String::new() };
            let sides: &mut ChangedPath = changed.entry(String::from_utf8_lossy(path).into_owned()).or_default();
            sides.new = Some(Version { path: path_of(path), mode, id: None, is_in_working_tree: true });
        }
    }
    Ok(changed)
}

fn too_large(size: &str) -> Error {
    Error::new(Kind::InputTooLarge, format!("the change is too large to review: it has {size}"))
        .with_hint("give a nearer --base, and put what builds and installs leave behind in .gitignore")
}
