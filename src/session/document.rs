//! Reads a session for a page that people read.

use super::handle::SessionHandle;
use super::sessions::Sessions;
use super::transfer::keys_to_export;
use crate::protocol::{Attachment, AttachmentKind, Audience, Content, Media, Result, Session, Turn};
use crate::secret::Redactor;
use crate::store::Store;

/// A larger image is named, not shown. One that a model was given is never larger.
const MAX_IMAGE_BYTES: u64 = 8 << 20;

/// A session's whole transcript. The images in it that people may see have their bytes, if those were asked for.
#[derive(Debug, Default)]
pub struct Document {
    pub session: Session,
    pub turns: Vec<Turn>,
    /// The files that went with none of the turns.
    pub attachments: Vec<Attachment>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Images {
    Named,
    Loaded,
}

/// The sessions named, or with None all, oldest first.
pub fn sessions_to_show(all: &Sessions, references: Option<&[String]>, redactor: &Redactor) -> Result<Vec<Session>> {
    let store = &all.store;
    let mut sessions =
        store.read(|| keys_to_export(all, references)?.into_iter().map(|key| store.session(key)).collect())?;
    redactor.clean_record(&mut sessions).map(|_| sessions)
}

pub fn document(session: &SessionHandle, images: Images, redactor: &Redactor) -> Result<Document> {
    let (store, key) = (&session.store, session.key);
    store.read(|| {
        let keys = store.transcript_turns(key)?;
        let mut apart = store.attachments(key)?;
        apart.retain(|stored| stored.turn.is_none_or(|turn| keys.binary_search(&turn).is_err()));
        let mut document = Document {
            session: store.session(key)?,
            turns: keys.into_iter().map(|key| store.turn(key)).collect::<Result<_>>()?,
            attachments: apart.into_iter().map(|stored| stored.attachment).collect(),
        };
        redactor.clean_record(&mut document.session)?;
        document.turns.iter_mut().try_for_each(|turn| redactor.clean_record(turn).map(drop))?;
        if images == Images::Loaded {
            document.load_images(store)?;
        }
        Ok(document)
    })
}

impl Document {
    fn load_images(&mut self, store: &Store) -> Result<()> {
        let mut all: Vec<&mut Media> = self.attachments.iter_mut().filter_map(shown_form).collect();
        for Turn { attachments, content, .. } in &mut self.turns {
            all.extend(attachments.iter_mut().filter_map(shown_form));
            all.extend(content.iter_mut().flat_map(|block| match &mut block.content {
                Content::Tool(call) => call.media.as_mut_slice(),
                _ => &mut [],
            }));
        }
        all.retain(|media| media.kind() == AttachmentKind::Image && media.size <= MAX_IMAGE_BYTES);
        all.into_iter().try_for_each(|media| store.load_bytes(media))
    }
}

/// The form that the model got is scaled down, and so keeps the page small.
fn shown_form(attachment: &mut Attachment) -> Option<&mut Media> {
    (attachment.audience != Audience::Model).then(|| attachment.for_model.as_mut().unwrap_or(&mut attachment.media))
}
