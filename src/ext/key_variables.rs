//! The variables of a user's own key command: vis's, without the paths that lead to where a model may write.
//!
//! Any variable may make some program load code, so the rule goes by values and not by a list of names.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::file::real_path;
use crate::sandbox::credential_paths;

/// CI systems name the checkout in these. No program loads code by them, and the scan follows a script that uses one.
const CHECKOUT_VARIABLES: [&str; 2] = ["GITHUB_WORKSPACE", "CI_PROJECT_DIR"];

/// The variables that `command` does not get as they are, each with what is left of it, which may be nothing.
/// `folders` are real paths. The first call must come before any tool runs.
pub(super) fn changed_variables(command: &str, folders: &[PathBuf]) -> BTreeMap<OsString, OsString> {
    // One that appears later was not hidden, so a model may have made it.
    static HIDDEN: LazyLock<Vec<PathBuf>> = LazyLock::new(credential_paths);
    let hidden = &*HIDDEN;
    let is_open = |path: &Path| leads_into(path, folders) && !hidden.iter().any(|hidden| hidden == path);
    let changed = std::env::vars_os().filter(|(name, value)| !is_asked_for(command, &name.to_string_lossy(), value));
    changed.filter_map(|(name, value)| Some((name, without_paths(&value, is_open)?))).collect()
}

/// The files that a command reaches by a variable which it names need trust. A search path leads to more than those.
fn is_asked_for(command: &str, name: &str, value: &OsStr) -> bool {
    let is_named = command.split('$').skip(1).any(|rest| {
        let rest = rest.strip_prefix('{').unwrap_or(rest);
        rest.split(|it: char| !it.is_ascii_alphanumeric() && it != '_').next() == Some(name)
    });
    CHECKOUT_VARIABLES.contains(&name) || (is_named && (!name.ends_with("PATH") || Path::new(value).is_file()))
}

/// None if `value` has no such path. A list loses those entries; options and URLs would not survive that, and go whole.
fn without_paths(value: &OsStr, is_dropped: impl Fn(&Path) -> bool) -> Option<OsString> {
    let (dropped, kept): (Vec<_>, Vec<_>) = std::env::split_paths(value)
        .partition(|entry| is_dropped(entry) || paths_in(&entry.to_string_lossy()).any(|path| is_dropped(&path)));
    if dropped.is_empty() {
        return None;
    }
    let text = value.to_string_lossy();
    let is_list = !text.trim_start().starts_with('-') && !text.contains("://");
    Some(std::env::join_paths(kept).ok().filter(|_| is_list).unwrap_or_default())
}

/// As in `--require "/a b/c.js"`, `--import=/a`, `-I/a`, `@/a` and `~/a`.
fn paths_in(text: &str) -> impl Iterator<Item = PathBuf> {
    let plain = text.split(|it: char| it.is_whitespace() || "=,;'\"".contains(it)).map(str::to_owned);
    plain.chain(shell_words::split(text).unwrap_or_default()).filter_map(|word| {
        let (before, path) = word.split_at(word.find('/')?);
        match before {
            "~" => Some(dirs::home_dir()?.join(&path[1..])),
            _ => (before.is_empty() || before.starts_with(['-', '@'])).then(|| path.into()),
        }
    })
}

/// A link in one of `folders` counts wherever it leads, since it can be replaced. A relative path starts at `/`,
/// where the command does, and so leads to no checkout.
fn leads_into(path: &Path, folders: &[PathBuf]) -> bool {
    let is_inside = |path: &Path| real_path(path).is_ok_and(|real| folders.iter().any(|it| real.starts_with(it)));
    let mut looked_in = path.ancestors().filter(|path| path.file_name().is_some()).filter_map(Path::parent);
    path.is_absolute() && (is_inside(path) || looked_in.any(is_inside))
}
