//! The files that `grep` and `find` look at.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};

use super::file_tool::FileCall;
use crate::sandbox::Access;
use crate::workspace::{Walk, WalkEntry};

/// The place that the call's `path` names, which must exist.
pub(super) fn start(call: &FileCall) -> Result<PathBuf, String> {
    let given = call.arguments.folder()?;
    let path = call.context.resolve(&given, Access::Read)?;
    call.context
        .sandbox
        .policy()
        .locate(&path)
        .metadata()
        .map_err(|cause| format!("cannot search {given}: {cause}"))?;
    Ok(path)
}

/// `top` and what git does not ignore under it, less what is hidden. Ends early on cancel.
pub(super) fn entries(call: &FileCall, top: &Path) -> impl Iterator<Item = WalkEntry> {
    let policy = call.context.sandbox.policy();
    // In a mounted draft and the turn's own /tmp, vis takes another path than the one that the model knows.
    let located = policy.locate(top).into_owned();
    let hidden = policy.hidden_under(top).into_iter().map(|path| moved(path, top, &located)).collect();
    let workspace = call.context.workspace.at(&policy.locate(call.context.workspace.root()));
    let walk = Walk::new(&workspace, &located).without(hidden);
    let entries = walk.take_while(|_| call.cancel.reason().is_none()).filter(|entry| !entry.is_ignored);
    entries.map(move |entry| WalkEntry { path: moved(entry.path, &located, top), ..entry })
}

fn moved(path: PathBuf, from: &Path, to: &Path) -> PathBuf {
    match path.strip_prefix(from) {
        Ok(rest) if from != to => to.iter().chain(rest).collect(),
        _ => path,
    }
}

/// A pattern without a slash matches names at any depth; one with a slash, paths from the top of the search.
pub(super) struct Glob {
    matcher: GlobMatcher,
    is_negated: bool,
}

impl Glob {
    pub fn new(given: &str) -> Result<Self, String> {
        let (pattern, is_negated) = given.strip_prefix('!').map_or((given, false), |rest| (rest, true));
        let pattern = pattern.trim_end_matches('/');
        let pattern = if pattern.contains('/') { pattern.trim_start_matches("./") } else { &format!("**/{pattern}") };
        let glob = GlobBuilder::new(pattern).literal_separator(true).build();
        let glob = glob.map_err(|cause| format!("`{given}` is not a valid glob: {}", cause.kind()))?;
        Ok(Self { matcher: glob.compile_matcher(), is_negated })
    }

    pub fn matches(&self, top: &Path, path: &Path) -> bool {
        let below = path.strip_prefix(top).is_ok_and(|relative| self.matcher.is_match(relative));
        (below || self.matcher.is_match(path)) != self.is_negated
    }
}
