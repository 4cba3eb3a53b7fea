//! The attachments of the turn's session.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::{Value, json};

use super::EngineServices;
use crate::engine::{MAX_UPLOAD_BYTES, attachments, redaction, upload};
use crate::protocol::{
    Attachment, AttachmentChoice, AttachmentKind, Audience, Caller, Context, Error, Kind, NewAttachment, Result, Upload,
};

impl EngineServices {
    /// An image is shown to the model in its next request. It reads any other file if it chooses to.
    pub(super) fn attach(
        &self,
        NewAttachment { base64, filename, audience, media_type }: NewAttachment,
    ) -> Result<Value> {
        let turn = self.bound()?;
        let bytes = BASE64_STANDARD.decode(base64).or_kind(Kind::InvalidInput, || format!("cannot read {filename}"))?;
        if bytes.len() as u64 > MAX_UPLOAD_BYTES {
            return Err(Error::new(
                Kind::InputTooLarge,
                format!("{filename} is larger than {} MiB", MAX_UPLOAD_BYTES >> 20),
            ));
        }
        let original = upload::original(&filename, bytes);
        let is_page = original.kind() == AttachmentKind::Pdf || media_type.as_deref() == Some("text/html");
        let audience = if is_page { Audience::User } else { audience };
        let mut upload = Upload { for_model: upload::for_model(&filename, &original).ok().flatten(), original };
        redaction::clean_upload(&self.reporter.redactor, &mut upload);
        // Only its bytes make a file an image or a PDF.
        let is_signed = |kind| matches!(kind, AttachmentKind::Image | AttachmentKind::Pdf);
        let mut named = upload.original.clone();
        named.media_type = media_type.unwrap_or(named.media_type);
        if !is_signed(upload.original.kind()) && !is_signed(named.kind()) {
            upload.original = named;
        }
        let (store, session) = turn.engine.find_session(&turn.session_id)?;
        let attachment = store.write(|| store.add_attachment(session, None, &upload, audience))?;
        if attachment.kind == AttachmentKind::Image {
            self.show(&attachment)?;
        }
        Ok(json!(attachment))
    }

    pub(super) fn list_attachments(&self, caller: Caller) -> Result<Value> {
        let turn = self.bound()?;
        let mut all = turn.engine.list_attachments(&turn.session_id, None)?;
        all.retain(|attachment| may_read(caller, attachment));
        Ok(json!(all))
    }

    pub(super) fn attachment(
        &self,
        AttachmentChoice { target, version }: &AttachmentChoice,
        caller: Caller,
    ) -> Result<Attachment> {
        let turn = self.bound()?;
        let found = turn.engine.attachment(&turn.session_id, target, *version)?;
        Some(found)
            .filter(|it| may_read(caller, it))
            .ok_or_else(|| Error::new(Kind::Blocked, format!("{target} is for the user only")))
    }

    pub(super) fn read_attachment(&self, choice: &AttachmentChoice, caller: Caller) -> Result<Value> {
        let mut media = self.attachment(choice, caller)?.media;
        self.bound()?.engine.store()?.load_bytes(&mut media)?;
        Ok(BASE64_STANDARD.encode(media.bytes).into())
    }

    pub(super) fn show_attachment(&self, choice: &AttachmentChoice) -> Result<Value> {
        let attachment = self.attachment(choice, Caller::Model)?;
        attachments::check_showable(&attachment)?;
        self.show(&attachment).map(|()| json!(attachment))
    }

    fn show(&self, attachment: &Attachment) -> Result<()> {
        if let Some((mut image, inbox)) = attachment.for_model.clone().zip(self.reporter.inbox.get()) {
            self.bound()?.engine.store()?.load_bytes(&mut image)?;
            inbox.post(move |state| {
                state.shown.retain(|shown| shown.sha256 != image.sha256);
                state.shown.push(image);
            });
        }
        Ok(())
    }
}

fn may_read(caller: Caller, attachment: &Attachment) -> bool {
    caller != Caller::Model || attachment.audience != Audience::User
}
