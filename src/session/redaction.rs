//! Keeps known secrets out of the files that a session stores: its attachments, and its copies of changed files.

use crate::file::{redacted_file, searchable_text};
use crate::protocol::{ChangeSet, FileChange, KeptFile, Upload, Version};
use crate::secret::{self, MARK, Redactor, SearchDepth};
use crate::store::Store;

/// Says whether the file held a secret. If so, its redacted text is kept in place of its own bytes.
pub fn clean_upload(redactor: &Redactor, upload: &mut Upload) -> bool {
    if secret::is_env_file(&upload.original.filename) {
        redactor.learn(secret::in_env_file(&searchable_text(&upload.original.bytes)));
    }
    let mut held_secret = false;
    for media in upload.for_model.iter_mut().chain([&mut upload.original]) {
        if let Some(clean) = redacted_file(media, redactor) {
            *media = clean;
            held_secret = true;
        }
    }
    held_secret
}

pub fn replaced_warning(what: &str) -> String {
    format!("{what} held a known secret, which was replaced by {MARK}")
}

/// A redacted copy of a file would undo it into something that it never was, so one with a secret is encrypted.
pub fn encrypt_copies(redactor: &Redactor, store: &Store, set: &mut ChangeSet) {
    learn_for(redactor, set.files.iter().chain(&set.ignored));
    for version in set.versions_mut() {
        if let Some(file) = version.kept().filter(|file| holds_secret(redactor, file)) {
            *version = store.encrypt(file).map_or(Version::NotKept, Version::Encrypted);
        }
    }
}

/// Keeps the files that hold a secret out of a patch, which often ends up in a log or a pull request.
pub fn withhold_secrets(redactor: &Redactor, changes: &mut [FileChange]) {
    learn_for(redactor, changes.iter());
    for version in changes.iter_mut().flat_map(|change| [&mut change.before, &mut change.after]) {
        if version.kept().is_some_and(|file| holds_secret(redactor, file)) {
            *version = Version::NotKept;
        }
    }
}

/// The redactor's search may not have reached the changed env files, and `apply` brings some that are nowhere else yet.
fn learn_for<'a>(redactor: &Redactor, changes: impl Iterator<Item = &'a FileChange>) {
    for change in
        changes.filter(|it| it.path.file_name().is_some_and(|name| secret::is_env_file(&name.to_string_lossy())))
    {
        let texts = [&change.before, &change.after]
            .into_iter()
            .filter_map(|it| Some(searchable_text(&it.kept()?.bytes().ok()?)));
        redactor.learn(texts.flat_map(|text| secret::in_env_file(&text)));
    }
    redactor.search_to(SearchDepth::Sources);
}

fn holds_secret(redactor: &Redactor, file: &KeptFile) -> bool {
    file.bytes()
        .is_ok_and(|bytes| redactor.is_in(&String::from_utf8_lossy(&bytes)) || redactor.is_in(&searchable_text(&bytes)))
}
