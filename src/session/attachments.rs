//! The files that are kept with a session.

use super::handle::SessionHandle;
use super::{redaction, upload};
use crate::protocol::{Attachment, AttachmentKind, Audience, Error, Kind, Result, Upload, now_ms};
use crate::store::{Delivery, SessionKey, Store};

/// A file to add. The session keeps the last part of `path` as its filename.
pub struct NewFile {
    pub path: String,
    pub bytes: Vec<u8>,
    /// As its sender names it. By default the content decides.
    pub media_type: Option<String>,
}

/// Adds all the files or none. Gives their records, and a warning for each that only people can
/// read or that held a secret.
pub fn add(
    handle: &SessionHandle,
    files: impl IntoIterator<Item = Result<NewFile>>,
    audience: Audience,
) -> Result<(Vec<Attachment>, Vec<String>)> {
    let (store, session) = (&handle.store, handle.key);
    let mut warnings = Vec::new();
    let uploads = files.into_iter().map(|file| prepare(file?, audience, &mut warnings));
    let mut uploads = uploads.collect::<Result<Vec<_>>>()?;
    let redactor = handle.vis.redactor();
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
        uploads.iter().map(|upload| insert(store, session, upload, audience)).collect()
    })?;
    Ok((added, warnings))
}

/// Oldest first: all of the session's, or the versions of one filename.
pub fn list(session: &SessionHandle, filename: Option<&str>) -> Result<Vec<Attachment>> {
    let all = session.store.attachments(session.key)?.into_iter().map(|stored| stored.attachment);
    let is_wanted = |file: &Attachment| filename.is_none_or(|name| file.media.filename == upload::filename(name));
    Ok(all.filter(is_wanted).collect())
}

/// `target` is a filename, an id or a prefix of one. Version -1 is the latest.
pub fn get(session: &SessionHandle, target: &str, version: Option<i64>) -> Result<Attachment> {
    let all = list(session, None)?;
    let found = find(&all, target)?;
    version.map_or(Ok(found), |version| find_version(&all, &found.media.filename, version)).cloned()
}

/// Like [`get`], with its bytes.
pub fn read(session: &SessionHandle, target: &str, version: Option<i64>) -> Result<Attachment> {
    let mut attachment = get(session, target, version)?;
    session.load_bytes(&mut attachment.media)?;
    Ok(attachment)
}

/// Puts an image before the model for the next request. One that was waiting for the next turn is then shown once, and not kept in the history.
pub fn show(session: &SessionHandle, target: &str, version: Option<i64>) -> Result<Attachment> {
    let attachment = get(session, target, version)?;
    check_showable(&attachment)?;
    let store = &session.store;
    store.write_durably(|| store.set_pending(session.key, &attachment.id, Some(Delivery::NextRequest)))?;
    Ok(attachment)
}

/// For a file that a running turn's extension makes. It waits for no later turn.
pub fn add_from_turn(session: &SessionHandle, upload: &Upload, audience: Audience) -> Result<Attachment> {
    session.store.write(|| session.store.add_attachment(session.key, None, upload, audience))
}

pub fn check_showable(attachment: &Attachment) -> Result<()> {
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

fn prepare(
    NewFile { path, bytes, media_type }: NewFile,
    audience: Audience,
    warnings: &mut Vec<String>,
) -> Result<Upload> {
    let mut upload = Upload { original: upload::original(&path, bytes), for_model: None };
    if audience != Audience::User {
        let readable = upload::for_model(&path, &upload.original).and_then(|for_model| {
            upload.for_model = for_model;
            upload::check_model_can_read(&upload)
        });
        match readable {
            Err(error) if audience == Audience::Model => return Err(error),
            Err(error) => warnings.push(format!("{error}, so it is kept for the user only")),
            Ok(()) => {}
        }
    }
    if let Some(media_type) = media_type {
        upload::set_media_type(&mut upload, &media_type);
    }
    Ok(upload)
}

/// Files of one command never replace each other: `a/mod.rs` and `b/mod.rs` are both meant.
fn supersede(store: &Store, session: SessionKey, uploads: &[Upload]) -> Result<()> {
    let sent = || uploads.iter().filter(|upload| upload.for_model.is_some());
    for earlier in store.pending_attachments(session, Delivery::NextTurn)? {
        if sent().any(|upload| upload.original.filename == earlier.media.filename) {
            store.set_pending(session, &earlier.id, None)?;
        }
    }
    Ok(())
}

fn insert(store: &Store, session: SessionKey, upload: &Upload, audience: Audience) -> Result<Attachment> {
    if upload.for_model.is_none() {
        return store.add_attachment(session, None, upload, Audience::User);
    }
    let attachment = store.add_attachment(session, None, upload, audience)?;
    store.set_pending(session, &attachment.id, Some(Delivery::NextTurn))?;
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
