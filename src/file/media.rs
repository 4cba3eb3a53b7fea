//! Typing a file by its content, and making images fit what providers accept.

use std::io::Cursor;

use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, ImageResult, Limits};

use super::encoding::detect;
use crate::protocol::{Error, Kind, Media, Result};

const MAX_SIDE: u32 = 2000;
/// 4.5 MiB once in base64, which is what providers measure.
const MAX_IMAGE_BYTES: usize = 4608 * 1024 / 4 * 3;
const MAX_DECODED_BYTES: u64 = 256 * 1024 * 1024;
const JPEG_QUALITY: u8 = 85;

/// The type of an image or a PDF, by the signature that it starts with. Text may start with the letters of one too,
/// but has no NUL, which every GIF and WebP has, and no end of a PDF's object or file.
pub fn signed_media_type(bytes: &[u8]) -> Option<&'static str> {
    let has = |part: &[u8]| memchr::memmem::find(bytes, part).is_some();
    match bytes {
        [0x89, b'P', b'N', b'G', b'\r', b'\n', 0x1A, b'\n', ..] => Some("image/png"),
        [0xFF, 0xD8, 0xFF, ..] => Some("image/jpeg"),
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] if has(b"\0") => Some("image/gif"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] if has(b"\0") => Some("image/webp"),
        [b'%', b'P', b'D', b'F', b'-', ..] if has(b"\0") || has(b"endobj") || has(b"%%EOF") => Some("application/pdf"),
        _ => None,
    }
}

/// What the content looks like. Only `load_media` proves that an image is one.
pub fn media_type(bytes: &[u8]) -> &'static str {
    let unsigned = || if detect(bytes, true).is_some() { "text/plain" } else { "application/octet-stream" };
    signed_media_type(bytes).unwrap_or_else(unsigned)
}

/// Types a file by content, never by name. An image is decoded in full, since a broken one in a
/// session's history would make the provider reject every later request; a large one is scaled down.
pub fn load_media(filename: &str, bytes: Vec<u8>) -> Result<Media> {
    let media_type = media_type(&bytes);
    let Some(format) = ImageFormat::from_mime_type(media_type) else {
        return Ok(Media::new(filename, media_type, bytes));
    };
    let (format, bytes) = fit(format, bytes).map_err(|cause| match cause {
        ImageError::Limits(_) => Error::new(Kind::InputTooLarge, format!("{filename} has too many pixels to decode"))
            .with_hint("scale it down to 60 megapixels or fewer"),
        _ => Error::new(Kind::InvalidInput, format!("{filename} starts like {media_type} but is damaged: {cause}"))
            .with_hint("save or download the image again"),
    })?;
    Ok(Media::new(filename, format.to_mime_type(), bytes))
}

fn fit(format: ImageFormat, bytes: Vec<u8>) -> ImageResult<(ImageFormat, Vec<u8>)> {
    let mut image = decode(format, &bytes)?;
    let mut side = image.width().max(image.height());
    if side <= MAX_SIDE && bytes.len() <= MAX_IMAGE_BYTES {
        return Ok((format, bytes));
    }
    side = side.min(MAX_SIDE);
    loop {
        image = image.thumbnail(side, side);
        if format != ImageFormat::Jpeg {
            let mut png = Cursor::new(vec![]);
            image.write_to(&mut png, ImageFormat::Png)?;
            if png.get_ref().len() <= MAX_IMAGE_BYTES {
                return Ok((ImageFormat::Png, png.into_inner()));
            }
        }
        let mut jpeg = vec![];
        JpegEncoder::new_with_quality(&mut jpeg, JPEG_QUALITY).encode_image(&image.to_rgb8())?;
        if jpeg.len() <= MAX_IMAGE_BYTES {
            return Ok((ImageFormat::Jpeg, jpeg));
        }
        side = side * 3 / 4;
    }
}

fn decode(format: ImageFormat, bytes: &[u8]) -> ImageResult<DynamicImage> {
    if format == ImageFormat::Jpeg && !jpeg_has_end(bytes) {
        return Err(std::io::Error::other("its end is missing").into());
    }
    let mut limits = Limits::default();
    limits.max_alloc = Some(MAX_DECODED_BYTES);
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.limits(limits.clone());
    let mut decoder = reader.into_decoder()?;
    limits.reserve(decoder.total_bytes())?;
    let orientation = decoder.orientation();
    let mut image = DynamicImage::from_decoder(decoder)?;
    // Scaling drops the EXIF data that says which way is up.
    if let Ok(orientation) = orientation {
        image.apply_orientation(orientation);
    }
    Ok(image)
}

/// The decoder pads a JPEG that was cut short, but providers reject it.
fn jpeg_has_end(bytes: &[u8]) -> bool {
    // Metadata segments are stepped over, since a thumbnail in one has an end marker of its own.
    let mut rest = &bytes[2..];
    while let [0xFF, 0xE0..=0xEF, high, low, ..] = *rest {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    memchr::memmem::find(rest, b"\xFF\xD9").is_some()
}
