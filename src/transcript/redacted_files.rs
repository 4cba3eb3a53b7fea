//! Takes secrets out of a session's files in transit. Files go by their hash, so what refers to one changes too.

use std::collections::HashMap;

use crate::file::redacted_file;
use crate::protocol::Media;
use crate::secret::Redactor;

/// The new hash and size of each redacted file, by its old hash.
#[derive(Default)]
pub(super) struct RedactedFiles(HashMap<String, (String, u64)>);

impl RedactedFiles {
    /// Says whether the content held a secret.
    pub fn clean(&mut self, content: &mut Media, redactor: &Redactor) -> bool {
        let Some(clean) = redacted_file(content, redactor) else { return false };
        self.0.insert(content.sha256.clone(), (clean.sha256.clone(), clean.size));
        *content = clean;
        true
    }

    pub fn repoint(&self, reference: &mut Media) {
        if let Some(new) = self.0.get(&reference.sha256) {
            (reference.sha256, reference.size) = new.clone();
        }
    }
}
