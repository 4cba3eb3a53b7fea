//! The lines of a text file of any size, in bounded memory.

use std::fs::File;
use std::io::{self, Read};

use encoding_rs::Decoder;

use super::encoding::{decode_into, detect};
use crate::protocol::Cancel;

/// How much of a file to read before choosing its encoding.
pub const SNIFF_BYTES: usize = 4 * 1024 * 1024;
const CHUNK_BYTES: usize = 256 * 1024;
/// The rest of a longer line is skipped.
const MAX_LINE_BYTES: usize = 4 * 1024 * 1024;

pub struct Lines {
    /// None once all of it is decoded.
    file: Option<File>,
    decoder: Decoder,
    cancel: Cancel,
    decoded: String,
    position: usize,
    line: String,
    ends_lines_with_cr: bool,
    is_inside_long_line: bool,
}

impl Lines {
    /// `head` is the first `SNIFF_BYTES` of `file`, already read from it. None for binary.
    pub fn new(head: &[u8], file: File, cancel: &Cancel) -> Option<Self> {
        let is_whole = head.len() < SNIFF_BYTES;
        let (encoding, bom) = detect(head, is_whole)?;
        let mut decoder = encoding.new_decoder_without_bom_handling();
        let mut decoded = String::new();
        decode_into(&mut decoder, &head[bom..], is_whole, &mut decoded);
        Some(Self {
            file: (!is_whole).then_some(file),
            decoder,
            cancel: cancel.clone(),
            ends_lines_with_cr: !decoded.contains('\n') && decoded.contains('\r'),
            decoded,
            position: 0,
            line: String::new(),
            is_inside_long_line: false,
        })
    }

    /// The next line with its line end. In a file whose lines end in a lone CR, that reads as LF.
    pub fn next_line(&mut self) -> io::Result<Option<&str>> {
        self.line.clear();
        while self.position < self.decoded.len() || self.refill()? {
            let rest = &self.decoded[self.position..];
            let end = memchr::memchr(self.line_end(), rest.as_bytes());
            let piece = &rest[..end.map_or(rest.len(), |end| end + 1)];
            self.position += piece.len();
            if self.is_inside_long_line {
                self.is_inside_long_line = end.is_none();
                continue;
            }
            self.line.push_str(piece);
            if end.is_some() {
                self.line.pop();
                self.line.push('\n');
                break;
            }
            if self.line.len() >= MAX_LINE_BYTES {
                self.is_inside_long_line = true;
                break;
            }
        }
        Ok((!self.line.is_empty()).then_some(&self.line))
    }

    /// How many lines are left, where that is known without reading on.
    pub fn remaining(&self) -> Option<usize> {
        let rest = &self.decoded.as_bytes()[self.position..];
        let unended = usize::from(rest.last().is_some_and(|&last| last != self.line_end()));
        self.file.is_none().then(|| memchr::memchr_iter(self.line_end(), rest).count() + unended)
    }

    fn line_end(&self) -> u8 {
        if self.ends_lines_with_cr { b'\r' } else { b'\n' }
    }

    fn refill(&mut self) -> io::Result<bool> {
        let Some(file) = &self.file else { return Ok(false) };
        self.cancel.check().map_err(io::Error::other)?;
        let mut chunk = Vec::with_capacity(CHUNK_BYTES);
        let is_last = file.take(CHUNK_BYTES as u64).read_to_end(&mut chunk)? < CHUNK_BYTES;
        self.decoded.clear();
        self.position = 0;
        decode_into(&mut self.decoder, &chunk, is_last, &mut self.decoded);
        if is_last {
            self.file = None;
        }
        Ok(true)
    }
}
