//! Takes known secrets out of a whole file.

use std::ops::Range;

use memchr::memmem;

use super::encoding::{decode_text, without_nuls};
use super::media::signed_media_type;
use crate::protocol::{AttachmentKind, Media};
use crate::secret::{MARK, Redactor};

/// The file without the secrets that it holds. None if it holds none, or is an image or a PDF. Text becomes UTF-8.
pub fn redacted_file(media: &Media, redactor: &Redactor) -> Option<Media> {
    if matches!(media.kind(), AttachmentKind::Image | AttachmentKind::Pdf) && signed_media_type(&media.bytes).is_some()
    {
        return None;
    }
    let bytes = match decode_text(&media.bytes) {
        Some(mut text) => redactor.clean(&mut text).then(|| text.into_bytes())?,
        None => overwrite_secrets(&media.bytes, redactor)?,
    };
    Some(Media::new(&media.filename, &media.media_type, bytes))
}

/// A binary file may be UTF-32, UTF-16 without a BOM, or a log with a NUL in it. Putting `*` over each byte of a
/// secret needs no guess at which, and moves no other byte.
fn overwrite_secrets(bytes: &[u8], redactor: &Redactor) -> Option<Vec<u8>> {
    let mut searched = without_nuls(bytes);
    let redacted = redactor.bytes(&searched);
    if redacted == searched {
        return None;
    }
    for secret in replaced_ranges(&searched, &redacted) {
        searched[secret].fill(b'*');
    }
    let mut clean = bytes.to_vec();
    for (byte, new) in clean.iter_mut().filter(|byte| **byte != 0).zip(searched) {
        *byte = new;
    }
    Some(clean)
}

/// The parts of `original` that stand where `redacted` has its marks.
fn replaced_ranges(original: &[u8], redacted: &[u8]) -> Vec<Range<usize>> {
    let marks: Vec<_> = memmem::find_iter(redacted, MARK).collect();
    let mut ranges = Vec::new();
    let mut start = marks.first().copied().unwrap_or_default();
    for (index, mark) in marks.iter().enumerate() {
        let next_mark = marks.get(index + 1).copied();
        let kept = &redacted[mark + MARK.len()..next_mark.unwrap_or(redacted.len())];
        let end = match next_mark {
            Some(_) => start + memmem::find(&original[start..], kept).expect("redaction keeps all but the secrets"),
            None => original.len() - kept.len(),
        };
        if original[start..end] != *MARK.as_bytes() {
            ranges.push(start..end);
        }
        start = end + kept.len();
    }
    ranges
}
