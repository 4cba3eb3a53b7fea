//! Telling text from binary, naming its encoding, and converting to and from it.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

/// How much of a file the slower guesses look at.
const SAMPLE_BYTES: usize = 64 * 1024;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Endian {
    Little,
    Big,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf16(Endian),
    Utf32(Endian),
    Legacy(&'static encoding_rs::Encoding),
}

/// UTF-32 comes first, since its little-endian mark begins like UTF-16's.
const BOMS: [(&[u8], Encoding); 5] = [
    (b"\xFF\xFE\0\0", Encoding::Utf32(Endian::Little)),
    (b"\0\0\xFE\xFF", Encoding::Utf32(Endian::Big)),
    (b"\xFF\xFE", Encoding::Utf16(Endian::Little)),
    (b"\xFE\xFF", Encoding::Utf16(Endian::Big)),
    (b"\xEF\xBB\xBF", Encoding::Utf8),
];

/// The text of a file in any common encoding, without its BOM and with its line ends. None for binary.
pub fn decode_text(bytes: &[u8]) -> Option<String> {
    decode_head(bytes, true)
}

/// As `decode_text`, for bytes that may be only the start of a file.
pub fn decode_head(bytes: &[u8], is_whole: bool) -> Option<String> {
    let (encoding, bom) = detect(bytes, is_whole)?;
    let mut text = String::new();
    encoding.decoder().push(&bytes[bom..], is_whole, &mut text);
    Some(text)
}

/// The encoding and the length of the BOM, or None for binary.
pub fn detect(bytes: &[u8], is_whole: bool) -> Option<(Encoding, usize)> {
    let sample = &bytes[..bytes.len().min(SAMPLE_BYTES)];
    if let Some(&(bom, encoding)) = BOMS.iter().find(|(bom, _)| bytes.starts_with(bom)) {
        let text = encoding.decode(&sample[bom.len()..]);
        return (!is_binary(text.as_bytes(), true)).then_some((encoding, bom.len()));
    }
    if let Some(encoding) = unmarked_wide_encoding(sample) {
        return Some((encoding, 0));
    }
    let is_utf8 = is_mostly_utf8(bytes, is_whole);
    if is_binary(sample, is_utf8) {
        return None;
    }
    Some((if is_utf8 { Encoding::Utf8 } else { legacy_encoding(bytes, is_whole) }, 0))
}

/// Control codes that neither documents nor terminal logs hold.
fn is_odd_control(byte: u8) -> bool {
    byte < 0x20 && !matches!(byte, 0x07..=0x0D | 0x1A | 0x1B)
}

/// Unicode text may hold a stray NUL. Any bytes at all are valid in some legacy encoding, so those get less credit.
fn is_binary(sample: &[u8], is_unicode: bool) -> bool {
    let controls = sample.iter().filter(|&&byte| is_odd_control(byte)).count();
    let allowed_percent = match (is_unicode, sample.contains(&0)) {
        (true, false) => 30,
        (false, false) => 3,
        (true, true) => 2,
        (false, true) => 0,
    };
    controls * 100 > sample.len() * allowed_percent
}

/// UTF-16 or UTF-32 without a BOM: the reading that is free of faults and gives the most ASCII.
fn unmarked_wide_encoding(sample: &[u8]) -> Option<Encoding> {
    memchr::memchr(0, sample)?;
    let is_nul_separated_text = str::from_utf8(sample).is_ok() && !sample.iter().any(|&b| b != 0 && is_odd_control(b));
    let score = |encoding: Encoding| {
        let mut text = String::new();
        encoding.decoder().push(sample, sample.len() < SAMPLE_BYTES, &mut text);
        let ascii = text.bytes().filter(u8::is_ascii).count();
        let is_clean = !text.bytes().any(is_odd_control) && !text.contains(['\u{FFFD}', '\u{FFFF}']);
        let is_mostly_ascii = ascii * 2 > text.chars().count();
        let is_other_script = !is_nul_separated_text && text.contains(['\n', ' ']);
        (is_clean && (is_mostly_ascii || is_other_script)).then_some((ascii, encoding))
    };
    let candidates = BOMS.iter().map(|&(_, encoding)| encoding).filter(|&encoding| encoding != Encoding::Utf8);
    candidates.filter_map(score).max_by_key(|&(ascii, _)| ascii).map(|(_, encoding)| encoding)
}

/// Legacy text forms a valid multi-byte sequence only by rare accident.
fn is_mostly_utf8(bytes: &[u8], is_whole: bool) -> bool {
    match str::from_utf8(bytes) {
        Ok(_) => return true,
        Err(fault) if !is_whole && fault.error_len().is_none() => return true,
        Err(_) => {}
    }
    let (mut valid, mut invalid) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        valid += chunk.valid().bytes().filter(|&byte| byte >= 0xC0).count();
        invalid += usize::from(!chunk.invalid().is_empty());
    }
    valid >= invalid
}

fn legacy_encoding(bytes: &[u8], is_whole: bool) -> Encoding {
    let end = bytes.len().min(encoding_rs::Encoding::ascii_valid_up_to(bytes) + SAMPLE_BYTES);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..end], is_whole && end == bytes.len());
    Encoding::Legacy(detector.guess(None, Utf8Detection::Deny))
}

impl Encoding {
    pub fn name(self) -> &'static str {
        match self {
            Self::Utf8 => "UTF-8",
            Self::Utf16(_) => "UTF-16",
            Self::Utf32(_) => "UTF-32",
            Self::Legacy(encoding) => encoding.name(),
        }
    }

    pub fn decoder(self) -> Decoder {
        let encoding = match self {
            Self::Utf32(endian) => return Decoder::Utf32(endian),
            Self::Utf8 => UTF_8,
            Self::Utf16(Endian::Little) => UTF_16LE,
            Self::Utf16(Endian::Big) => UTF_16BE,
            Self::Legacy(encoding) => encoding,
        };
        Decoder::Other(encoding.new_decoder_without_bom_handling())
    }

    /// Each malformed sequence becomes U+FFFD.
    pub fn decode(self, bytes: &[u8]) -> String {
        let mut text = String::new();
        self.decoder().push(bytes, true, &mut text);
        text
    }

    /// Fails with the first character that the encoding cannot hold.
    pub fn encode(self, text: &str) -> Result<Vec<u8>, char> {
        Ok(match self {
            Self::Utf8 => text.into(),
            Self::Utf16(Endian::Little) => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16(Endian::Big) => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Self::Utf32(Endian::Little) => text.chars().flat_map(|c| u32::from(c).to_le_bytes()).collect(),
            Self::Utf32(Endian::Big) => text.chars().flat_map(|c| u32::from(c).to_be_bytes()).collect(),
            Self::Legacy(encoding) => {
                // Encoders substitute look-alikes without saying so; only reading it back tells.
                let bytes = encoding.encode(text).0.into_owned();
                let read_back = self.decode(&bytes);
                match text.chars().zip(read_back.chars()).find(|(given, stored)| given != stored) {
                    Some((lost, _)) => return Err(lost),
                    None => bytes,
                }
            }
        })
    }

    /// Maps rising offsets in `text`, which is `bytes` decoded, to offsets in `bytes`.
    pub fn byte_offsets(self, bytes: &[u8], text: &str, offsets: &[usize]) -> Vec<usize> {
        let mut widths: Box<dyn Iterator<Item = (usize, usize)>> = match self {
            Self::Utf8 if bytes == text.as_bytes() => return offsets.to_vec(),
            Self::Utf8 => Box::new(bytes.utf8_chunks().flat_map(|chunk| {
                let stray = (!chunk.invalid().is_empty()).then_some(('\u{FFFD}'.len_utf8(), chunk.invalid().len()));
                chunk.valid().chars().map(|c| (c.len_utf8(), c.len_utf8())).chain(stray)
            })),
            Self::Utf16(_) => Box::new(text.chars().map(|c| (c.len_utf8(), c.len_utf16() * 2))),
            Self::Utf32(_) => Box::new(text.chars().map(|c| (c.len_utf8(), 4))),
            Self::Legacy(_) => Box::new(self.legacy_widths(bytes)),
        };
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

    /// For each byte, how much text it completes.
    fn legacy_widths(self, bytes: &[u8]) -> impl Iterator<Item = (usize, usize)> {
        let (mut decoder, mut piece) = (self.decoder(), String::new());
        bytes.iter().map(move |&byte| {
            piece.clear();
            decoder.push(&[byte], false, &mut piece);
            (piece.len(), 1)
        })
    }
}

/// Decodes a file piece by piece. Every piece but the last must be a multiple of four bytes long for UTF-32.
pub enum Decoder {
    Utf32(Endian),
    Other(encoding_rs::Decoder),
}

impl Decoder {
    pub fn push(&mut self, bytes: &[u8], is_last: bool, text: &mut String) {
        match self {
            Self::Utf32(endian) => {
                let number = if *endian == Endian::Little { u32::from_le_bytes } else { u32::from_be_bytes };
                let character = |unit: &[u8]| unit.try_into().ok().map(number).and_then(char::from_u32);
                text.extend(bytes.chunks(4).map(|unit| character(unit).unwrap_or('\u{FFFD}')));
            }
            Self::Other(decoder) => {
                let mut rest = bytes;
                loop {
                    text.reserve(rest.len() + 16);
                    let (result, read, _) = decoder.decode_to_string(rest, text, is_last);
                    if result == encoding_rs::CoderResult::InputEmpty {
                        return;
                    }
                    rest = &rest[read..];
                }
            }
        }
    }
}
