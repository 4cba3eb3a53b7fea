//! Files added to a session between turns, and how they come before the model.

use super::{Engine, TurnRequest, history, redaction, upload};
use crate::protocol::{
    Attachment, AttachmentKind, Audience, Error, Kind, Media, Model, Prefix, Result, Turn, Upload, estimate_tokens,
    now_ms,
};
use crate::store::{Pending, SessionKey, Store, TurnKey};

/// A file to add. The session keeps the last part of `path` as its filename.
pub struct NewFile {
    pub path: String,
    pub bytes: Vec<u8>,
}

impl Engine {
    /// Adds all the files or none. Gives their records, and a warning for each that only people can
    /// read or that held a secret.
    pub fn add_attachments(
        &self,
        session: &str,
        files: impl IntoIterator<Item = Result<NewFile>>,
        audience: Audience,
    ) -> Result<(Vec<Attachment>, Vec<String>)> {
        let (store, session) = self.find_session(session)?;
        let mut warnings = Vec::new();
        let uploads = files.into_iter().map(|file| prepare(file?, audience, &mut warnings));
        let (mut uploads, redactor) = (uploads.collect::<Result<Vec<_>>>()?, self.redactor());
        for upload in &mut uploads {
            if redaction::clean_upload(&redactor, upload) {
                warnings.push(redaction::replaced_warning(&upload.original.filename));
            }
        }
        let added = store.write_durably(|| {
            // It may have been deleted while the files were read.
            store.session_id(session)?;
            store.touch_session(session, now_ms())?;
            supersede(store, session, &uploads)?;
            uploads.iter().map(|upload| add(store, session, upload, audience)).collect()
        })?;
        Ok((added, warnings))
    }

    /// Oldest first: all of the session's, or the versions of one filename.
    pub fn list_attachments(&self, session: &str, filename: Option<&str>) -> Result<Vec<Attachment>> {
        let (store, session) = self.find_session(session)?;
        let all = store.attachments(session)?.into_iter().map(|stored| stored.attachment);
        let is_wanted = |file: &Attachment| filename.is_none_or(|name| file.media.filename == upload::filename(name));
        Ok(all.filter(is_wanted).collect())
    }

    /// `target` is a filename, an id or a prefix of one. Version -1 is the latest.
    pub fn attachment(&self, session: &str, target: &str, version: Option<i64>) -> Result<Attachment> {
        let all = self.list_attachments(session, None)?;
        let found = find(&all, target)?;
        version.map_or(Ok(found), |version| find_version(&all, &found.media.filename, version)).cloned()
    }

    /// Like [`Self::attachment`], with its bytes.
    pub fn read_attachment(&self, session: &str, target: &str, version: Option<i64>) -> Result<Attachment> {
        let mut attachment = self.attachment(session, target, version)?;
        self.store()?.load_bytes(&mut attachment.media)?;
        Ok(attachment)
    }

    /// An image that was waiting for the next turn is then shown once, and not kept in the history.
    pub fn show_attachment(&self, session: &str, target: &str, version: Option<i64>) -> Result<Attachment> {
        let attachment = self.attachment(session, target, version)?;
        check_showable(&attachment)?;
        let (store, session) = self.find_session(session)?;
        store.write_durably(|| store.set_pending(session, &attachment.id, Some(Pending::NextRequest)))?;
        Ok(attachment)
    }
}

pub(super) fn check_showable(attachment: &Attachment) -> Result<()> {
    let name = &attachment.media.filename;
    if attachment.kind != AttachmentKind::Image {
        return Err(Error::new(Kind::InvalidInput, format!("{name} is not an image"))
            .with_hint("only PNG, JPEG, GIF and WebP are shown; `vis attach SESSION FILE` sends text and PDF"));
    }
    if attachment.for_model.is_none() {
        return Err(Error::new(Kind::InvalidInput, format!("{name} is for the user only"))
            .with_hint("add it again with --audience both"));
    }
    Ok(())
}

fn prepare(NewFile { path, bytes }: NewFile, audience: Audience, warnings: &mut Vec<String>) -> Result<Upload> {
    let mut upload = Upload { original: upload::original(&path, bytes), for_model: None };
    if audience == Audience::User {
        return Ok(upload);
    }
    let readable = upload::for_model(&path, &upload.original).and_then(|for_model| {
        upload.for_model = for_model;
        upload::check_model_can_read(&upload)
    });
    match readable {
        Err(error) if audience == Audience::Model => return Err(error),
        Err(error) => warnings.push(format!("{error}, so it is kept for the user only")),
        Ok(()) => {}
    }
    Ok(upload)
}

/// Files of one command never replace each other: `a/mod.rs` and `b/mod.rs` are both meant.
fn supersede(store: &Store, session: SessionKey, uploads: &[Upload]) -> Result<()> {
    let sent = || uploads.iter().filter(|upload| upload.for_model.is_some());
    for earlier in store.pending_attachments(session, Pending::NextTurn)? {
        if sent().any(|upload| upload.original.filename == earlier.media.filename) {
            store.set_pending(session, &earlier.id, None)?;
        }
    }
    Ok(())
}

fn add(store: &Store, session: SessionKey, upload: &Upload, audience: Audience) -> Result<Attachment> {
    if upload.for_model.is_none() {
        return store.add_attachment(session, None, upload, Audience::User);
    }
    let attachment = store.add_attachment(session, None, upload, audience)?;
    store.set_pending(session, &attachment.id, Some(Pending::NextTurn))?;
    Ok(attachment)
}

fn find<'a>(all: &'a [Attachment], target: &str) -> Result<&'a Attachment> {
    if let Some(latest) = all.iter().rfind(|file| file.media.filename == upload::filename(target)) {
        return Ok(latest);
    }
    let prefix = target.trim().to_lowercase();
    let found: Vec<_> = all.iter().filter(|file| !prefix.is_empty() && file.id.starts_with(&prefix)).collect();
    match found.as_slice() {
        [] => Err(Error::new(Kind::NotFound, format!("no attachment of this session matches `{target}`"))
            .with_hint("`vis attachments list SESSION` shows the filenames and ids")),
        [one] => Ok(one),
        several => {
            let lines: String =
                several.iter().map(|file| format!("\n  {}  {}", file.id, file.media.filename)).collect();
            Err(Error::new(Kind::Ambiguous, format!("several attachments match `{target}`:{lines}"))
                .with_hint("give more of the id"))
        }
    }
}

fn find_version<'a>(all: &'a [Attachment], filename: &str, version: i64) -> Result<&'a Attachment> {
    let versions = || all.iter().filter(|file| file.media.filename == filename);
    let found = match version {
        0.. => versions().find(|file| i64::from(file.version) == version),
        _ => usize::try_from(-(version + 1)).ok().and_then(|back| versions().nth_back(back)),
    };
    found.ok_or_else(|| {
        let latest = versions().next_back().map_or(0, |file| file.version);
        Error::new(Kind::NotFound, format!("{filename} has no version {version}"))
            .with_hint(format!("versions count from 1; the latest is {latest}, or -1"))
    })
}

/// Makes the waiting files part of a turn that starts. Gives a warning for each that is too large
/// for the model, and which is therefore given up. Call this in a write transaction.
pub(super) fn bind_pending(
    store: &Store,
    key: TurnKey,
    turn: &mut Turn,
    model: &Model,
    prefix: &Prefix,
) -> Result<Vec<String>> {
    let own = turn.attachments.iter().map(text_tokens).sum::<u64>();
    let asked = own + estimate_tokens(&turn.request) + estimate_tokens(&prefix.system);
    // The last quarter is for the tools, the history and the reply.
    let mut room = model.context_window.map_or(u64::MAX, |window| window / 4 * 3).saturating_sub(asked);
    let (mut bound, mut warnings) = (Vec::new(), Vec::new());
    for file in store.pending_attachments(key.session(), Pending::NextTurn)? {
        let (name, tokens) = (&file.media.filename, text_tokens(&file));
        if turn.attachments.iter().any(|own| own.media.filename == *name && own.version > file.version) {
            store.set_pending(key.session(), &file.id, None)?;
        } else if tokens > room {
            store.set_pending(key.session(), &file.id, None)?;
            warnings.push(format!(
                "the attachment {name} was not sent: it takes about {tokens} tokens, and {} has room for {room}; \
                 name its path in a prompt, and the model can read it in parts",
                model.name()
            ));
        } else {
            room -= tokens;
            store.bind_attachment(key, &file.id)?;
            bound.push(file);
        }
    }
    turn.attachments.splice(..0, bound);
    Ok(warnings)
}

fn text_tokens(attachment: &Attachment) -> u64 {
    let text = attachment.for_model.as_ref().filter(|media| media.kind() == AttachmentKind::Text);
    text.map_or(0, |media| media.size.div_ceil(4))
}

/// The images for the turn's first request, with their bytes.
pub(super) fn take_shown(store: &Store, key: TurnKey) -> Result<Vec<Media>> {
    let mut images = Vec::new();
    for file in store.pending_attachments(key.session(), Pending::NextRequest)? {
        store.write(|| store.set_pending(key.session(), &file.id, None))?;
        images.extend(file.for_model);
    }
    images.iter_mut().try_for_each(|image| store.load_bytes(image))?;
    Ok(images)
}

/// A refused request is left out of the history, and with it files that its sender may not know of.
pub(super) fn dropped_warning(turn: &Turn, request: &TurnRequest, error: Option<&Error>) -> Option<String> {
    error.filter(|error| turn.iteration_count == 0 && history::is_refusal(error))?;
    let is_own = |file: &Attachment| request.uploads.iter().any(|own| own.original.sha256 == file.media.sha256);
    let names: Vec<_> =
        turn.attachments.iter().filter(|file| !is_own(file)).map(|file| &*file.media.filename).collect();
    (!names.is_empty()).then(|| {
        format!("the refused request held these attachments, which later turns go without: {}", names.join(", "))
    })
}
