//! The one place where bytes become text, and edited text becomes bytes again.

use std::io::{self, BufRead, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{CoderResult, Decoder, Encoding, UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

/// The hint for input that [`decode_text`] refuses.
pub const SAVE_AS_UTF8: &str = "if it is text, save it as UTF-8; UTF-32, and UTF-16 without a BOM, count as binary";

/// As in git, a file is binary if there is a NUL in this many first bytes.
const BINARY_CHECK_BYTES: usize = 8000;
/// How much chardetng is given, from the first byte that is not ASCII.
const GUESS_BYTES: usize = 64 * 1024;

/// The text of a file, without its BOM and with its line ends. None for binary.
pub fn decode_text(bytes: &[u8]) -> Option<String> {
    decode_head(bytes, true)
}

/// As `decode_text`, for bytes that may be only the start of a file.
pub fn decode_head(bytes: &[u8], is_whole: bool) -> Option<String> {
    let (encoding, bom) = detect(bytes, is_whole)?;
    let mut text = String::new();
    decode_into(&mut encoding.new_decoder_without_bom_handling(), &bytes[bom..], is_whole, &mut text);
    Some(text)
}

/// Only faultless UTF-8, or UTF-16 with a BOM. For secrets, where nobody would see that a guess was wrong.
pub fn decode_exactly(bytes: &[u8]) -> Option<String> {
    let (encoding, bom) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes[bom..])?;
    (!text.contains('\0')).then(|| text.into_owned())
}

/// The text to look for secrets in, never to show or store. A binary file has some too: without its NULs, the ASCII
/// of UTF-32 and of UTF-16 without a BOM is plain ASCII.
pub fn searchable_text(bytes: &[u8]) -> String {
    decode_text(bytes).unwrap_or_else(|| {
        // What is left of a BOM would spoil the first name in an env file.
        String::from_utf8_lossy(&without_nuls(bytes)).trim_start_matches('\u{FFFD}').to_owned()
    })
}

pub(super) fn without_nuls(bytes: &[u8]) -> Vec<u8> {
    bytes.iter().copied().filter(|&byte| byte != 0).collect()
}

/// The encoding and the length of the BOM, or None for binary.
pub(super) fn detect(bytes: &[u8], is_whole: bool) -> Option<(&'static Encoding, usize)> {
    let start = &bytes[..bytes.len().min(BINARY_CHECK_BYTES)];
    if let Some((encoding, bom)) = Encoding::for_bom(bytes) {
        // UTF-16 is full of zero bytes, so its characters are checked. That also refuses UTF-32, whose BOM starts alike.
        return (!decode(encoding, &start[bom..]).contains('\0')).then_some((encoding, bom));
    }
    if start.contains(&0) {
        return None;
    }
    Some((if is_utf8(bytes, is_whole) { UTF_8 } else { legacy_encoding(bytes, is_whole) }, 0))
}

/// Stray bytes are allowed, up to one for each valid character outside ASCII. chardetng rules UTF-8 out at the first
/// one, so a build log would read as mojibake, and an edit would write legacy bytes into it.
fn is_utf8(bytes: &[u8], is_whole: bool) -> bool {
    match str::from_utf8(bytes) {
        Ok(_) => return true,
        Err(fault) if !is_whole && fault.error_len().is_none() => return true,
        Err(_) => {}
    }
    let valid = bytes.utf8_chunks().flat_map(|chunk| chunk.valid().chars()).filter(|c| !c.is_ascii());
    let stray = bytes.utf8_chunks().filter(|chunk| !chunk.invalid().is_empty());
    stray.count() <= valid.count()
}

fn legacy_encoding(bytes: &[u8], is_whole: bool) -> &'static Encoding {
    let end = bytes.len().min(Encoding::ascii_valid_up_to(bytes) + GUESS_BYTES);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..end], is_whole && end == bytes.len());
    detector.guess(None, Utf8Detection::Deny)
}

/// Each malformed sequence becomes U+FFFD.
pub(super) fn decode(encoding: &'static Encoding, bytes: &[u8]) -> String {
    encoding.decode_without_bom_handling(bytes).0.into_owned()
}

/// Decodes the next piece of a file onto the end of `text`.
pub(super) fn decode_into(decoder: &mut Decoder, mut bytes: &[u8], is_last: bool, text: &mut String) {
    loop {
        text.reserve(bytes.len() + 16);
        let (result, read, _) = decoder.decode_to_string(bytes, text, is_last);
        if result == CoderResult::InputEmpty {
            return;
        }
        bytes = &bytes[read..];
    }
}

/// Fails with the first character that the encoding cannot hold.
pub(super) fn encode(encoding: &'static Encoding, text: &str) -> Result<Vec<u8>, char> {
    // encoding_rs reads UTF-16, but does not write it.
    if encoding == UTF_16LE {
        return Ok(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
    }
    if encoding == UTF_16BE {
        return Ok(text.encode_utf16().flat_map(u16::to_be_bytes).collect());
    }
    // Encoders substitute look-alikes without saying so; only reading the bytes back tells.
    let bytes = encoding.encode(text).0.into_owned();
    match text.chars().zip(decode(encoding, &bytes).chars()).find(|(given, stored)| given != stored) {
        Some((lost, _)) => Err(lost),
        None => Ok(bytes),
    }
}

/// Maps rising offsets in `text`, which is `bytes` decoded, to offsets in `bytes`.
pub(super) fn byte_offsets(encoding: &'static Encoding, bytes: &[u8], text: &str, offsets: &[usize]) -> Vec<usize> {
    if bytes == text.as_bytes() {
        return offsets.to_vec();
    }
    let mut widths = widths(encoding, bytes, text);
    let (mut in_text, mut in_bytes) = (0, 0);
    let locate = |&offset: &usize| {
        while in_text < offset {
            let Some((decoded, encoded)) = widths.next() else { break };
            in_text += decoded;
            in_bytes += encoded;
        }
        if offset == text.len() { bytes.len() } else { in_bytes.min(bytes.len()) }
    };
    offsets.iter().map(locate).collect()
}

/// The file in small steps, each with its length in `text` and in `bytes`.
fn widths<'a>(
    encoding: &'static Encoding,
    bytes: &'a [u8],
    text: &'a str,
) -> Box<dyn Iterator<Item = (usize, usize)> + 'a> {
    if encoding == UTF_8 {
        return Box::new(bytes.utf8_chunks().flat_map(|chunk| {
            let stray = (!chunk.invalid().is_empty()).then_some(('\u{FFFD}'.len_utf8(), chunk.invalid().len()));
            chunk.valid().chars().map(|c| (c.len_utf8(), c.len_utf8())).chain(stray)
        }));
    }
    if encoding == UTF_16LE || encoding == UTF_16BE {
        return Box::new(text.chars().map(|c| (c.len_utf8(), c.len_utf16() * 2)));
    }
    let mut decoder = encoding.new_decoder_without_bom_handling();
    let mut piece = String::new();
    Box::new(bytes.iter().map(move |&byte| {
        piece.clear();
        decode_into(&mut decoder, &[byte], false, &mut piece);
        (piece.len(), 1)
    }))
}

/// A stream in which UTF-16 with a BOM comes as UTF-8, and all else as it is.
pub enum Utf8Stream<R> {
    Unchanged(R),
    Transcoded(DecodeReaderBytes<R, Vec<u8>>),
}

impl<R: BufRead> Utf8Stream<R> {
    pub fn new(mut input: R) -> io::Result<Self> {
        // The transcoder waits for three bytes, which would hold up a short first line on a pipe.
        Ok(match input.fill_buf()? {
            [0xFE | 0xFF, ..] => Self::Transcoded(DecodeReaderBytesBuilder::new().strip_bom(true).build(input)),
            _ => Self::Unchanged(input),
        })
    }
}

impl<R: Read> Read for Utf8Stream<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Unchanged(input) => input.read(buffer),
            Self::Transcoded(input) => input.read(buffer),
        }
    }
}
