//! What `edit` and `write` share: loading the old text, and showing the change.

use std::io;
use std::path::Path;
use std::time::Duration;

use super::ToolContext;
use super::page::{Page, with_note};
use crate::file::{SAVE_AS_UTF8, TextFile, head_of};
use crate::secret::MARK;

const MAX_FILE_BYTES: usize = 64 * 1024 * 1024;
pub(super) const DIFF_TIMEOUT: Duration = Duration::from_millis(200);

/// A binary or oversized file is `InvalidData`.
pub(super) fn load(context: &ToolContext, path: &Path) -> io::Result<TextFile> {
    let unfit = |fault: &str| io::Error::new(io::ErrorKind::InvalidData, format!("it is {fault}; use bash"));
    match head_of(context.sandbox.policy().open(path)?, MAX_FILE_BYTES)? {
        (bytes, true) => TextFile::new(bytes).ok_or_else(|| unfit(&format!("binary ({SAVE_AS_UTF8})"))),
        (_, false) => Err(unfit(&format!("larger than {} MiB", MAX_FILE_BYTES >> 20))),
    }
}

/// Tells the model that the redaction mark cannot stand in for the secret in a file.
pub(super) fn hidden_secret() -> String {
    format!("it holds a secret, which you are shown as {MARK}; use edit on the text around that")
}

/// A unified diff, cut to a page. None where nothing differs.
pub(super) fn diff(context: &ToolContext, name: &str, old: &str, new: &str) -> Option<String> {
    // A hunk may hold lines of a private key without the header that gives them away.
    let (old, new) = (&*context.redactor.text(old), &*context.redactor.text(new));
    let lines = similar::TextDiff::configure().timeout(DIFF_TIMEOUT).diff_lines(old, new);
    let whole = lines.unified_diff().header(name, name).to_string();
    let mut page = Page::default();
    let fits = whole.split_inclusive('\n').all(|line| page.push(line));
    (old != new).then(|| if fits { page.text } else { with_note(&page.text, "The diff is cut here.") })
}
