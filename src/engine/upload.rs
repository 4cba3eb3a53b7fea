//! Files and piped input on their way into a session.

use std::io::Read;
use std::path::Path;

use crate::file;
use crate::protocol::{AttachmentKind, Context, Error, Kind, Media, Result, Upload};

pub const MOST_UPLOAD_BYTES: u64 = 32 << 20;

/// Reads to the end, but refuses as soon as there is too much.
pub fn read_limited(source: impl Read, name: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = source.take(MOST_UPLOAD_BYTES + 1).read_to_end(&mut bytes);
    if read.or_kind(Kind::InvalidInput, || format!("cannot read {name}"))? as u64 > MOST_UPLOAD_BYTES {
        let message = format!("{name} is larger than the limit of {} MiB", MOST_UPLOAD_BYTES >> 20);
        return Err(Error::new(Kind::InputTooLarge, message)
            .with_hint("keep it in a file and name that in the prompt: the model can read and search it in parts"));
    }
    Ok(bytes)
}

pub fn upload_file(path: &Path) -> Result<Upload> {
    let name = path.to_string_lossy();
    let with_hint = |error: Error| match error.hint {
        None => error.with_hint("give the path of a readable file"),
        Some(_) => error,
    };
    let opened = std::fs::File::open(path).or_kind(Kind::InvalidInput, || format!("cannot read {name}"));
    upload(&name, opened.and_then(|file| read_limited(file, &name)).map_err(with_hint)?)
}

/// The model is told the whole of `path`, so that it can find the file; the session keeps its last part.
pub fn upload(path: &str, bytes: Vec<u8>) -> Result<Upload> {
    let filename = path.rsplit('/').next().unwrap_or(path);
    let original = Media::new(filename, file::media_type(&bytes), bytes.as_slice());
    let for_model = match original.kind() {
        AttachmentKind::Image | AttachmentKind::Pdf => Some(file::load_media(path, bytes)?),
        AttachmentKind::Text if !is_named_as_media(filename) => {
            file::decode_text(&bytes).map(|text| Media::new(path, "text/plain", text.into_bytes()))
        }
        AttachmentKind::Text | AttachmentKind::Binary => None,
    };
    Ok(Upload { original, for_model })
}

/// Text under such a name is a failed download or an LFS pointer, not what the user meant to send.
fn is_named_as_media(filename: &str) -> bool {
    let extension = filename.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase());
    matches!(extension.as_deref(), Some("png" | "jpg" | "jpeg" | "gif" | "webp" | "pdf"))
}

pub(super) fn check_model_can_read(upload: &Upload) -> Result<()> {
    let name = &upload.original.filename;
    let message = match upload.for_model {
        Some(_) => return Ok(()),
        None if is_named_as_media(name) => format!("{name} is not the image or PDF that its name says"),
        None => format!("{name} is binary data that a model cannot read"),
    };
    Err(Error::new(Kind::InvalidInput, message).with_hint("a model takes text, PDF, PNG, JPEG, GIF and WebP"))
}
