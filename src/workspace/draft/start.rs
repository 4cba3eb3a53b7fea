//! The start of a draft that does not follow its checkout, as an evaluation's task has it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// Package managers fill these. A Python environment is known by its contents.
const DEPENDENCY_FOLDERS: [&str; 8] =
    ["node_modules", "vendor", "deps", "Pods", ".bundle", ".yarn", ".pixi", "__pypackages__"];
const ENVIRONMENT_MARKS: [&str; 2] = ["pyvenv.cfg", "conda-meta"];
/// Such a file may quote or pack the sources.
const DERIVED_ENDINGS: [&str; 11] = ["diff", "patch", "log", "swp", "map", "gz", "tgz", "zip", "whl", "jar", "bundle"];

/// Such a draft has a repository of its own, borrows no object and takes in no change.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct DraftStart {
    /// The id of the commit whose files it has. None for the checkout's files as they are.
    pub commit: Option<String>,
    /// Files and folders that its turns must not read, in the checkout or elsewhere. Free of links.
    pub withheld: Vec<PathBuf>,
}

/// Whether an ignored path of the checkout at `root` may go into the draft of another commit. What was built from the
/// checkout's sources would give them away. `stems` has each of those [`without_endings`].
pub(super) fn is_independent_of_sources(root: &Path, path: &Path, stems: &HashSet<PathBuf>) -> bool {
    let (whole, ending) = (root.join(path), path.extension().unwrap_or_default());
    if whole.is_dir() {
        return ending == "egg-info"
            || DEPENDENCY_FOLDERS.iter().any(|name| path.ends_with(name))
            || ENVIRONMENT_MARKS.iter().any(|mark| whole.join(mark).exists());
    }
    !DERIVED_ENDINGS.iter().any(|derived| ending == *derived)
        && without_endings(path).is_none_or(|stem| !stems.contains(&stem))
}

/// `a/b` for `a/b.ts`, `a/b.d.ts` and `a/b.ts.orig`. None for a name that begins with a dot.
pub(super) fn without_endings(path: &Path) -> Option<PathBuf> {
    let stem = path.file_name()?.to_str()?.split('.').next().filter(|stem| !stem.is_empty())?;
    Some(path.with_file_name(stem))
}
