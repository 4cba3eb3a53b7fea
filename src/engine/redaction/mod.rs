//! Keeps known secrets out of a turn. Each way in (the request, a tool's output, the model's reply)
//! is cleaned before anything else sees it, so the store and all that is read from it are clean too.

mod provider;

pub(super) use provider::RedactingProvider;

use super::draft::Site;
use super::plan::Plan;
use super::{Engine, TurnRequest};
use crate::agent::Conversation;
use crate::file::{decode_text, redacted_text};
use crate::protocol::{ChangeSet, FileChange, KeptFile, Upload, Version};
use crate::secret::{self, Depth, MARK, Redactor, Secret};
use crate::settings::{Settings, variable};
use crate::store::Store;
use crate::workspace::{HeadCommit, SecretFiles};

impl Engine {
    /// For commands that need no settings, and so must work when those are broken.
    pub fn redactor(&self) -> Redactor {
        self.redactor_with(&self.settings_declaring(Vec::new()).unwrap_or_else(|_| {
            let mut settings = Settings::default();
            settings.know_stored_secrets(&self.home);
            settings
        }))
    }

    /// Knows the stored secrets, the provider keys, and those in the variables and the user's workspace.
    pub(super) fn redactor_with(&self, settings: &Settings) -> Redactor {
        let root = self.workspace.root();
        let redactor = Redactor::new(self.workspace.is_git().then(|| Box::new(HeadCommit::new(root)) as _));
        let keys = crate::provider::key_variables(settings).into_iter().filter_map(|name| variable(&name));
        let keys = keys.flat_map(|value| crate::provider::secrets_in(&value).map(str::to_owned).collect::<Vec<_>>());
        redactor.learn(settings.secret_values().into_iter().chain(keys).filter_map(|key| Secret::own(&key)));
        redactor.learn(secret::in_environment());
        redactor.watch(root, Box::new(SecretFiles::new(self.workspace.clone())));
        redactor
    }

    /// A sub-agent shares its parent's, so that what the parent has committed since is no fixture to it.
    /// A draft's own commit counts for nothing either: it holds the files that the user has not committed.
    pub(super) fn turn_redactor(&self, request: &TurnRequest, site: &Site, settings: &Settings) -> Redactor {
        let redactor = request.lineage.redactor.clone().unwrap_or_else(|| self.redactor_with(settings));
        if site.draft.is_some() {
            let on_disk = site.on_disk();
            redactor.watch(on_disk.root(), Box::new(SecretFiles::new(on_disk.clone())));
        }
        redactor
    }
}

/// Whether a stored mark stood for a secret is not recorded, so any in what the model is sent may have.
/// Only one in the prompt as the user gave it is known to be plain text.
pub(super) fn note_earlier_marks(plan: &Plan, system: &str, conversation: &Conversation) {
    for text in conversation.texts().chain([system]).filter(|text| *text != plan.request.prompt) {
        plan.tools.context.redactor.marks().note_earlier(text);
    }
}

pub(super) fn clean_request(redactor: &Redactor, request: &mut TurnRequest) {
    let TurnRequest { prompt, display_text, title, goal, system, role, append_system, uploads, warnings, .. } = request;
    let mut held_secret = false;
    for upload in uploads {
        held_secret |= clean_upload(redactor, upload);
    }
    for text in [display_text, title, goal, system, role, append_system].into_iter().flatten().chain([prompt]) {
        held_secret |= redactor.clean(text);
    }
    if held_secret {
        warnings.push(replaced_warning("the input"));
    }
}

/// Says whether the file held a secret. If so, its redacted text is kept in place of its own bytes.
pub(super) fn clean_upload(redactor: &Redactor, upload: &mut Upload) -> bool {
    if secret::is_env_file(&upload.original.filename) {
        redactor.learn(decode_text(&upload.original.bytes).iter().flat_map(|text| secret::in_env_file(text)));
    }
    let mut held_secret = false;
    for media in upload.for_model.iter_mut().chain([&mut upload.original]) {
        if let Some(clean) = redacted_text(media, redactor) {
            (*media, held_secret) = (clean, true);
        }
    }
    held_secret
}

pub(super) fn replaced_warning(what: &str) -> String {
    format!("{what} held a known secret, which was replaced by {}", MARK)
}

/// A redacted copy of a file would undo it into something that it never was, so one with a secret is encrypted.
pub(super) fn encrypt_copies(redactor: &Redactor, store: &Store, set: &mut ChangeSet) {
    learn_for(redactor, set.files.iter().chain(&set.ignored));
    for version in set.versions_mut() {
        if let Some(file) = version.kept().filter(|file| holds_secret(redactor, file)) {
            *version = store.encrypt(file).map_or(Version::NotKept, Version::Encrypted);
        }
    }
}

/// Keeps the files that hold a secret out of a patch, which often ends up in a log or a pull request.
pub(super) fn withhold_secrets(redactor: &Redactor, changes: &mut [FileChange]) {
    learn_for(redactor, changes.iter());
    for version in changes.iter_mut().flat_map(|change| [&mut change.before, &mut change.after]) {
        if version.kept().is_some_and(|file| holds_secret(redactor, file)) {
            *version = Version::NotKept;
        }
    }
}

/// The walk may not have reached the changed env files, and `apply` brings some that are nowhere else yet.
fn learn_for<'a>(redactor: &Redactor, changes: impl Iterator<Item = &'a FileChange>) {
    for change in
        changes.filter(|it| it.path.file_name().is_some_and(|name| secret::is_env_file(&name.to_string_lossy())))
    {
        let texts = [&change.before, &change.after].into_iter().filter_map(|it| decode_text(&it.kept()?.bytes().ok()?));
        redactor.learn(texts.flat_map(|text| secret::in_env_file(&text)));
    }
    redactor.search_to(Depth::Sources);
}

fn holds_secret(redactor: &Redactor, file: &KeptFile) -> bool {
    file.bytes().is_ok_and(|bytes| {
        redactor.is_in(&String::from_utf8_lossy(&bytes))
            || decode_text(&bytes).is_some_and(|text| redactor.is_in(&text))
    })
}
