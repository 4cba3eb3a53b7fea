//! The attachments of the turn's session, as extensions and the model's code reach them.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::{Value, json};

use crate::protocol::{
    Attachment, AttachmentChoice, AttachmentKind, Audience, Caller, Context, Error, GivenFile, Kind, NewAttachment,
    Result, Upload,
};
use crate::secret::Redactor;
use crate::session::upload::{self, MAX_UPLOAD_BYTES};
use crate::session::{SessionHandle, attachments, redaction};
use crate::turn::recorder::Inbox;

pub(super) struct AttachmentAccess<'a> {
    pub session: SessionHandle,
    pub redactor: &'a Redactor,
    pub inbox: &'a Inbox,
}

impl AttachmentAccess<'_> {
    /// An image is shown to the model in its next request. It reads any other file if it chooses to.
    pub fn attach(&self, NewAttachment { base64, filename, audience, media_type }: NewAttachment) -> Result<Value> {
        let bytes = BASE64_STANDARD.decode(base64).or_kind(Kind::InvalidInput, || format!("cannot read {filename}"))?;
        if bytes.len() as u64 > MAX_UPLOAD_BYTES {
            let message = format!("{filename} is larger than {} MiB", MAX_UPLOAD_BYTES >> 20);
            return Err(Error::new(Kind::InputTooLarge, message));
        }
        let original = upload::original(&filename, bytes);
        let is_page = original.kind() == AttachmentKind::Pdf || media_type.as_deref() == Some("text/html");
        let audience = if is_page { Audience::User } else { audience };
        let mut upload = Upload { for_model: upload::for_model(&filename, &original).ok().flatten(), original };
        redaction::clean_upload(self.redactor, &mut upload);
        if let Some(media_type) = media_type {
            upload::set_media_type(&mut upload, &media_type);
        }
        let attachment = attachments::add_from_turn(&self.session, &upload, audience)?;
        if attachment.kind == AttachmentKind::Image {
            self.show_next(&attachment)?;
        }
        Ok(json!(attachment))
    }

    pub fn list(&self, caller: Caller) -> Result<Value> {
        let mut all = attachments::list(&self.session, None)?;
        all.retain(|attachment| may_read(caller, attachment));
        Ok(json!(all))
    }

    pub fn get(&self, AttachmentChoice { target, version }: &AttachmentChoice, caller: Caller) -> Result<Attachment> {
        let found = attachments::get(&self.session, target, *version)?;
        if !may_read(caller, &found) {
            return Err(Error::new(Kind::Blocked, format!("{target} is for the user only")));
        }
        Ok(found)
    }

    pub fn read(&self, choice: &AttachmentChoice, caller: Caller) -> Result<Value> {
        let mut media = self.get(choice, caller)?.media;
        self.session.load_bytes(&mut media)?;
        Ok(BASE64_STANDARD.encode(media.bytes).into())
    }

    /// As the model was given them.
    pub fn of_turn(&self, turn_id: &str) -> Result<Vec<GivenFile>> {
        let files = self.session.turn(turn_id)?.attachments.into_iter().filter_map(|attachment| attachment.for_model);
        files.map(|mut file| self.session.load_bytes(&mut file).map(|()| GivenFile::of(&file))).collect()
    }

    pub fn show(&self, choice: &AttachmentChoice) -> Result<Value> {
        let attachment = self.get(choice, Caller::Model)?;
        attachments::check_showable(&attachment)?;
        self.show_next(&attachment)?;
        Ok(json!(attachment))
    }

    /// Puts an image into the running turn's next request.
    fn show_next(&self, attachment: &Attachment) -> Result<()> {
        if let Some(mut image) = attachment.for_model.clone().filter(|_| self.inbox.is_open()) {
            self.session.load_bytes(&mut image)?;
            self.inbox.post(move |state| {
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
