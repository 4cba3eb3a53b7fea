//! Files and piped input on their way into a session.

use std::io::Read;
use std::path::Path;

use crate::file;
use crate::protocol::{AttachmentKind, Context, Error, Kind, Media, Result, Upload};

pub const MAX_UPLOAD_BYTES: u64 = 32 << 20;

/// Reads to the end, but refuses as soon as there is too much.
pub fn read_limited(source: impl Read, name: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = source.take(MAX_UPLOAD_BYTES + 1).read_to_end(&mut bytes);
    check_size(read.or_kind(Kind::InvalidInput, || format!("cannot read {name}"))? as u64, name)?;
    Ok(bytes)
}

fn check_size(size: u64, name: &str) -> Result<()> {
    if size <= MAX_UPLOAD_BYTES {
        return Ok(());
    }
    Err(Error::new(Kind::InputTooLarge, format!("{name} is larger than the limit of {} MiB", MAX_UPLOAD_BYTES >> 20))
        .with_hint("keep it in a file and name that in the prompt: the model can read and search it in parts"))
}

/// A regular file that is too large is refused unread.
pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    let name = path.to_string_lossy();
    let opened = std::fs::File::open(path).or_kind(Kind::InvalidInput, || format!("cannot read {name}"));
    let bytes = opened.and_then(|file| {
        check_size(file.metadata().map_or(0, |metadata| metadata.len()), &name)?;
        read_limited(file, &name)
    });
    bytes.map_err(|error| match error.hint {
        None => error.with_hint("give the path of a readable file"),
        Some(_) => error,
    })
}

pub fn from_file(path: &Path) -> Result<Upload> {
    from_bytes(&path.to_string_lossy(), read_file(path)?)
}

/// The model is told the whole of `path`, so that it can find the file; the session keeps its last part.
pub fn from_bytes(path: &str, bytes: Vec<u8>) -> Result<Upload> {
    let original = original(path, bytes);
    Ok(Upload { for_model: for_model(path, &original)?, original })
}

/// For what is known to be text, whatever it starts with or holds.
pub fn from_text(name: &str, text: &str) -> Upload {
    let media = |text: &str| Media::new(name, "text/plain", text.as_bytes());
    Upload { original: media(text), for_model: Some(media(text.strip_prefix('\u{feff}').unwrap_or(text))) }
}

/// Gives an upload the type that its sender names, such as `text/html`. Only its bytes make a file an image or a PDF.
pub fn set_media_type(upload: &mut Upload, media_type: &str) {
    let is_signed = |media: &Media| matches!(media.kind(), AttachmentKind::Image | AttachmentKind::Pdf);
    let named = Media {
        media_type: media_type.split(';').next().unwrap_or_default().trim().to_lowercase(),
        ..upload.original.clone()
    };
    let is_word =
        |part: &str| !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || "+-._".contains(c));
    let is_well_formed =
        named.media_type.split_once('/').is_some_and(|(kind, subtype)| is_word(kind) && is_word(subtype));
    if is_well_formed && !is_signed(&upload.original) && !is_signed(&named) {
        upload.original = named;
    }
}

pub fn original(path: &str, bytes: Vec<u8>) -> Media {
    // A PDF can be all text, so only its name can say that such a file is not meant as one.
    let is_text =
        path.to_ascii_lowercase().ends_with(".txt") && str::from_utf8(&bytes).is_ok_and(|it| !it.contains('\0'));
    Media::new(filename(path), if is_text { "text/plain" } else { file::media_type(&bytes) }, bytes)
}

pub fn filename(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn for_model(path: &str, original: &Media) -> Result<Option<Media>> {
    Ok(match original.kind() {
        AttachmentKind::Image | AttachmentKind::Pdf => Some(file::load_media(path, original.bytes.to_vec())?),
        AttachmentKind::Text if !is_named_as_media(&original.filename) => {
            file::decode_text(&original.bytes).map(|text| Media::new(path, "text/plain", text.into_bytes()))
        }
        AttachmentKind::Text | AttachmentKind::Binary => None,
    })
}

/// Text under such a name is a failed download or an LFS pointer, not what the user meant to send.
fn is_named_as_media(filename: &str) -> bool {
    let extension = filename.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase());
    matches!(extension.as_deref(), Some("png" | "jpg" | "jpeg" | "gif" | "webp" | "pdf"))
}

pub fn check_model_can_read(upload: &Upload) -> Result<()> {
    let name = &upload.original.filename;
    let message = match upload.for_model {
        Some(_) => return Ok(()),
        None if is_named_as_media(name) => format!("{name} is not the image or PDF that its name says"),
        None => format!("{name} is binary data that a model cannot read"),
    };
    Err(Error::new(Kind::InvalidInput, message)
        .with_hint(format!("a model takes text, PDF, PNG, JPEG, GIF and WebP; {}", file::SAVE_AS_UTF8)))
}
