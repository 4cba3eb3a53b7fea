//! A terminal's codes and control characters, which can stand inside a secret or join it to the word before.

const ESCAPE: u8 = 0x1b;
const BACKSPACE: char = '\x08';
/// What is longer is no code, so that text full of unfinished ones is read in linear time.
const MAX_CODE_BYTES: usize = 2048;

/// NUL is left to the search for UTF-16.
fn is_control(byte: u8) -> bool {
    matches!(byte, 1..=8 | 11 | 12 | 14..=31 | 127)
}

pub fn has_controls(bytes: &[u8]) -> bool {
    // Without an early exit, a chunk is compared many bytes at a time.
    bytes.chunks(256).any(|chunk| chunk.iter().fold(false, |found, byte| found | is_control(*byte)))
}

/// The length of the code that `bytes` start with: an escape sequence, or a shift between character sets.
pub fn code_length(bytes: &[u8]) -> Option<usize> {
    let ended = |from: usize, inner: std::ops::RangeInclusive<u8>| {
        let last = from + bytes[from..].iter().take_while(|byte| inner.contains(byte)).count();
        bytes.get(last).filter(|byte| (0x30..=0x7e).contains(*byte)).map(|_| last + 1)
    };
    let length = match bytes {
        [0x0e | 0x0f, ..] => Some(1),
        [ESCAPE, b'[', ..] => ended(2, 0x20..=0x3f),
        [ESCAPE, b']', text @ ..] => {
            let end = text.iter().take(MAX_CODE_BYTES).position(u8::is_ascii_control);
            end.and_then(|end| match text[end..] {
                [7, ..] => Some(end + 3),
                [ESCAPE, b'\\', ..] => Some(end + 4),
                _ => None,
            })
        }
        [ESCAPE, ..] => ended(1, 0x20..=0x2f),
        _ => return None,
    };
    Some(length.unwrap_or(1))
}

/// Which codes end a word. The others are taken out.
#[derive(Clone, Copy)]
pub(super) enum WordEnds {
    None,
    CursorMoves,
    All,
}

/// A text without its controls, and without what its backspaces erase.
pub(super) struct PlainText {
    pub text: String,
    /// Where each byte was in the original.
    pub offsets: Vec<usize>,
}

impl PlainText {
    pub fn new(original: &str, word_ends: WordEnds) -> Self {
        let (mut text, mut offsets, mut at) = (String::new(), Vec::new(), 0);
        while let Some(character) = original[at..].chars().next() {
            let rest = &original.as_bytes()[at..];
            let length = code_length(rest).unwrap_or(character.len_utf8());
            let ends_word = match word_ends {
                WordEnds::None => false,
                WordEnds::CursorMoves => matches!(rest[..length], [ESCAPE, b'[', .., b'A'..=b'H'] | [.., b'2', b'K']),
                WordEnds::All => true,
            };
            if !is_control(rest[0]) {
                text.push(character);
                offsets.extend(at..at + length);
            } else if ends_word {
                text.push(' ');
                offsets.push(at);
            } else if character == BACKSPACE {
                text.pop();
                offsets.truncate(text.len());
            }
            at += length;
        }
        Self { text, offsets }
    }
}
