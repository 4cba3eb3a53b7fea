//! Keeps known secrets out of a turn. Each way in (the request, a tool's output, the model's reply)
//! is cleaned before anything else sees it, so the store and all that is read from it are clean too.

mod provider;

pub(super) use provider::RedactingProvider;

use super::{Engine, TurnRequest};
use crate::file::{decode_text, redacted_text};
use crate::protocol::{ChangeSet, Redactor, Upload, Version};
use crate::sandbox::is_secret_name;
use crate::settings::{Settings, variable};

impl Engine {
    /// For commands that need no settings, and so must work when those are broken.
    pub fn redactor(&self) -> Redactor {
        redactor(&self.settings_declaring(Vec::new()).unwrap_or_else(|_| {
            let mut settings = Settings::default();
            settings.know_stored_secrets(&self.home);
            settings
        }))
    }
}

/// Knows the stored secrets, the provider keys, and the values of variables that are named like secrets.
pub(super) fn redactor(settings: &Settings) -> Redactor {
    let keys = crate::provider::key_variables(settings).into_iter().filter_map(|name| variable(&name));
    let named = std::env::vars_os().filter(|(name, _)| is_secret_name(&name.to_string_lossy()));
    let named = named.filter_map(|(_, value)| value.into_string().ok()).filter(|value| looks_secret(value));
    Redactor::new(settings.secret_values().into_iter().chain(keys).chain(named))
}

/// A name alone proves little: CI jobs set `POSTGRES_PASSWORD=postgres`, and `SSH_KEY` may be a path.
fn looks_secret(value: &str) -> bool {
    let is_plain_word = value.len() < 12 && value.bytes().all(|byte| byte.is_ascii_alphabetic());
    !(is_plain_word || value.starts_with('/') && std::path::Path::new(value).exists())
}

pub(super) fn clean_request(redactor: &Redactor, request: &mut TurnRequest) {
    let TurnRequest { prompt, display_text, title, goal, system, append_system, uploads, warnings, .. } = request;
    let texts = [display_text, title, goal, system, append_system].into_iter().flatten().chain([prompt]);
    let mut held_secret = texts.fold(false, |held, text| redactor.clean(text) | held);
    for upload in uploads {
        held_secret |= clean_upload(redactor, upload);
    }
    if held_secret {
        warnings.push(replaced_warning("the input"));
    }
}

/// Says whether the file held a secret. If so, its redacted text is kept in place of its own bytes.
pub(super) fn clean_upload(redactor: &Redactor, upload: &mut Upload) -> bool {
    let mut held_secret = false;
    for media in upload.for_model.iter_mut().chain([&mut upload.original]) {
        if let Some(clean) = redacted_text(media, redactor) {
            (*media, held_secret) = (clean, true);
        }
    }
    held_secret
}

pub(super) fn replaced_warning(what: &str) -> String {
    format!("{what} held a known secret, which was replaced by {}", Redactor::MARK)
}

/// A redacted copy of a file would undo it into something that it never was, so none is kept.
pub(super) fn withhold_copies(redactor: &Redactor, set: &mut ChangeSet) {
    let holds_secret = |bytes: &[u8]| {
        redactor.is_in(&String::from_utf8_lossy(bytes)) || decode_text(bytes).is_some_and(|text| redactor.is_in(&text))
    };
    for version in set.versions_mut().filter(|_| !redactor.is_empty()) {
        if version.kept().is_some_and(|file| holds_secret(&file.bytes)) {
            *version = Version::NotKept;
        }
    }
}
