//! The files that wait in a session for its next turn, and how they come before the model.

use super::history;
use crate::protocol::{Attachment, AttachmentKind, Error, Media, Model, Prefix, Result, Turn, Upload, estimate_tokens};
use crate::store::{Delivery, Store, TurnKey};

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
    for file in store.pending_attachments(key.session(), Delivery::NextTurn)? {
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
    for file in store.pending_attachments(key.session(), Delivery::NextRequest)? {
        store.write(|| store.set_pending(key.session(), &file.id, None))?;
        images.extend(file.for_model);
    }
    images.iter_mut().try_for_each(|image| store.load_bytes(image))?;
    Ok(images)
}

/// A refused request is left out of the history, and with it files that its sender may not know of.
pub(super) fn dropped_warning(turn: &Turn, uploads: &[Upload], error: Option<&Error>) -> Option<String> {
    error.filter(|error| turn.iteration_count == 0 && history::is_refusal(error))?;
    let is_own = |file: &Attachment| uploads.iter().any(|own| own.original.sha256 == file.media.sha256);
    let names: Vec<_> =
        turn.attachments.iter().filter(|file| !is_own(file)).map(|file| &*file.media.filename).collect();
    (!names.is_empty()).then(|| {
        format!("the refused request held these attachments, which later turns go without: {}", names.join(", "))
    })
}
