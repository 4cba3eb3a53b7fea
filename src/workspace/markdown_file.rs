//! Finds and reads the Markdown files that instruct the model, as far as the sandbox's policy allows.

use std::path::{Path, PathBuf};

use crate::file::{SAVE_AS_UTF8, decode_head};
use crate::sandbox::Policy;

/// Instructions are paid for on every request.
pub const MAX_TEXT_BYTES: usize = 64 * 1024;
/// Enough for that much text in UTF-32.
const MAX_FILE_BYTES: usize = 4 * MAX_TEXT_BYTES + 8;
/// These bound a search where a link leads to a large tree.
const MAX_DEPTH: usize = 6;
const MAX_ENTRIES: usize = 5000;

pub(super) fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("md"))
}

/// In a folder and below it, by name, without hidden ones.
pub fn markdown_files(policy: &Policy, folder: &Path) -> Vec<PathBuf> {
    let located = policy.locate(folder);
    let walk = walkdir::WalkDir::new(&located).follow_links(true).min_depth(1).max_depth(MAX_DEPTH).sort_by_file_name();
    let shown = walk.into_iter().filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let files = shown.take(MAX_ENTRIES).flatten().filter(|it| !it.file_type().is_dir() && is_markdown(it.path()));
    files.filter_map(|entry| Some(folder.join(entry.path().strip_prefix(&located).ok()?))).collect()
}

/// The entries of a folder with one of these names in any letter case: by name, the exact spelling first.
pub fn files_named(policy: &Policy, folder: &Path, names: &[&str]) -> Vec<PathBuf> {
    let ranked = policy.locate(folder).read_dir().into_iter().flatten().flatten().filter_map(|entry| {
        let found = entry.file_name();
        let rank = names.iter().position(|name| found.eq_ignore_ascii_case(name))?;
        Some((rank, found != names[rank], folder.join(&found)))
    });
    let mut ranked: Vec<_> = ranked.collect();
    ranked.sort();
    ranked.into_iter().map(|(.., path)| path).collect()
}

/// The start of a regular text file that the tools may read, with LF line ends.
pub fn read_markdown(policy: &Policy, path: &Path) -> Result<String, String> {
    let (bytes, is_whole) = policy.read_head(path, MAX_FILE_BYTES)?;
    let text = decode_head(&bytes, is_whole).ok_or_else(|| format!("it is not text; {SAVE_AS_UTF8}"))?;
    let text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n");
    // A doubled BOM, padding and the DOS end-of-file mark are no part of the text.
    Ok(text.replace(['\u{FEFF}', '\0', '\x1A'], ""))
}
