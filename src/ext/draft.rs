//! Hosts in a draft that is mounted over its checkout. They start inside it, so that no path leads them to the user's
//! files. There the model may have changed their own code, which the user has never seen.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{Fault, HostEnv};
use crate::file::read_head;

const MAX_COMPARED_BYTES: usize = 16 << 20;
/// A draft does not get the checkout's bytecode. Any in the draft counts as a change: Python prefers it to the source.
const BYTECODE: &str = "__pycache__";

impl HostEnv {
    /// Fails if the draft's version of the extension at `entry`, or of what it was found with, is not the checkout's.
    pub(super) fn require_code_unchanged(&self, entry: &Path) -> Result<(), Fault> {
        let Some(view) = &self.view else { return Ok(()) };
        let entry = entry.canonicalize().unwrap_or(entry.to_owned());
        let mut files = BTreeSet::new();
        for place in self.code.iter().filter(|place| entry.starts_with(place)) {
            let Some(located) = view.locate(place) else { continue };
            for top in [place, &located] {
                let walk = WalkDir::new(top).into_iter();
                let walk = walk.filter_entry(|it| *top == located || it.file_name() != BYTECODE).flatten();
                let inside = |path: &Path| Some(place.iter().chain(path.strip_prefix(top).ok()?).collect::<PathBuf>());
                files.extend(walk.filter(|it| !it.file_type().is_dir()).filter_map(|it| inside(it.path())));
            }
        }
        self.require_unchanged(files)
    }

    /// `files` are absolute.
    pub(super) fn require_unchanged(&self, files: impl IntoIterator<Item = PathBuf>) -> Result<(), Fault> {
        let Some(view) = &self.view else { return Ok(()) };
        let version = |path: &Path| (path.read_link().ok(), read_head(path, MAX_COMPARED_BYTES).ok());
        let differs = |path: &PathBuf| view.locate(path).is_some_and(|located| version(&located) != version(path));
        match files.into_iter().find(differs) {
            Some(path) => Err(Fault::edited_in_draft(path.strip_prefix(&view.checkout).unwrap_or(&path))),
            None => Ok(()),
        }
    }
}
