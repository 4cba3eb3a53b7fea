//! Changing a text file by splicing its bytes, so that all the others stay as they were.

use std::ops::Range;
use std::time::{Duration, Instant};

use encoding_rs::Encoding;
use similar::algorithms::{Capture, Replace, diff_slices_deadline};
use similar::{Algorithm, DiffOp, DiffTag};

use super::encoding::{byte_offsets, decode, detect, encode};

/// Past this the line diff gets coarser. The resulting text is the same.
const DIFF_TIMEOUT: Duration = Duration::from_millis(500);

pub struct TextFile {
    bytes: Vec<u8>,
    bom: usize,
    encoding: &'static Encoding,
    /// With the file's own line ends.
    decoded: String,
    /// With LF for every line end.
    text: String,
    /// The offsets in `text` of the LFs that stand for CRLF.
    crlfs: Vec<usize>,
}

/// New text for a range of `TextFile::text`.
#[derive(Debug)]
pub struct Replacement<'a> {
    pub range: Range<usize>,
    pub text: &'a str,
}

impl TextFile {
    /// None for binary.
    pub fn new(bytes: Vec<u8>) -> Option<Self> {
        let (encoding, bom) = detect(&bytes, true)?;
        Some(Self::with_encoding(bytes, encoding, bom))
    }

    fn with_encoding(bytes: Vec<u8>, encoding: &'static Encoding, bom: usize) -> Self {
        let decoded = decode(encoding, &bytes[bom..]);
        let text = if decoded.contains('\n') { decoded.replace("\r\n", "\n") } else { decoded.replace('\r', "\n") };
        let crlfs = decoded.match_indices("\r\n").enumerate().map(|(earlier, (at, _))| at - earlier).collect();
        Self { bytes, bom, encoding, decoded, text, crlfs }
    }

    /// The content without a BOM, and with LF for every line end.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Text from elsewhere in the form of `text()`. A file with no line end has no style to impose.
    pub fn normalize(&self, given: &str) -> String {
        let given = if self.bom > 0 { given.trim_start_matches('\u{FEFF}') } else { given };
        match (self.decoded.contains('\n'), self.decoded.contains('\r')) {
            (true, _) => given.replace("\r\n", "\n"),
            (false, true) => given.replace("\r\n", "\n").replace('\r', "\n"),
            (false, false) => given.to_owned(),
        }
    }

    /// The file after `replacements`, which are in order and do not overlap.
    pub fn replace(&self, replacements: &[Replacement]) -> Result<Self, String> {
        let changes: Vec<_> = replacements.iter().flat_map(|replacement| self.narrow(replacement)).collect();
        let bounds = changes.iter().flat_map(|change| [change.range.start, change.range.end]);
        let in_decoded: Vec<_> = bounds.map(|offset| self.decoded_offset(offset)).collect();
        let body = &self.bytes[self.bom..];
        let in_body = byte_offsets(self.encoding, body, &self.decoded, &in_decoded);

        let (mut bytes, mut expected) = (self.bytes[..self.bom].to_vec(), String::new());
        let (mut body_done, mut decoded_done) = (0, 0);
        for (change, (decoded, encoded)) in changes.iter().zip(in_decoded.chunks(2).zip(in_body.chunks(2))) {
            let new = self.with_line_ends(change);
            bytes.extend(&body[body_done..encoded[0]]);
            bytes.extend(encode(self.encoding, &new).map_err(|character| self.cannot_hold(character))?);
            expected.extend([&self.decoded[decoded_done..decoded[0]], &new]);
            body_done = encoded[1];
            decoded_done = decoded[1];
        }
        bytes.extend(&body[body_done..]);
        expected.push_str(&self.decoded[decoded_done..]);

        let changed = Self::with_encoding(bytes, self.encoding, self.bom);
        if changed.decoded != expected {
            return Err(format!("the change borders on bytes that are not valid {}; use bash", self.encoding.name()));
        }
        Ok(changed)
    }

    /// Only the parts that differ. What a replacement merely repeats then keeps its line ends and stray bytes.
    fn narrow<'a>(&self, replacement: &Replacement<'a>) -> Vec<Replacement<'a>> {
        let (old, new) = (&self.text[replacement.range.clone()], replacement.text);
        let ((old_lines, old_starts), (new_lines, new_starts)) = (split_lines(old), split_lines(new));
        let (mut old_line, mut new_line, mut changes) = (0, 0, vec![]);
        for operation in line_diff(&old_lines, &new_lines) {
            let (old_count, new_count) = (operation.old_range().len(), operation.new_range().len());
            let mut change = |old: Range<usize>, new: Range<usize>| {
                let base = replacement.range.start;
                let range = base + old_starts[old.start]..base + old_starts[old.end];
                changes.push(self.trim(range, &replacement.text[new_starts[new.start]..new_starts[new.end]]));
            };
            if operation.tag() != DiffTag::Equal {
                // Lines are paired off so that each keeps its own end; the last pair takes what is left over.
                let pairs = old_count.min(new_count).saturating_sub(1);
                for i in 0..pairs {
                    change(old_line + i..old_line + i + 1, new_line + i..new_line + i + 1);
                }
                change(old_line + pairs..old_line + old_count, new_line + pairs..new_line + new_count);
            }
            old_line += old_count;
            new_line += new_count;
        }
        changes
    }

    /// Drops what the old and the new text share at either end.
    fn trim<'a>(&self, range: Range<usize>, new: &'a str) -> Replacement<'a> {
        let old = &self.text[range.clone()];
        let prefix = shared_length(old.chars(), new.chars());
        let suffix = shared_length(old[prefix..].chars().rev(), new[prefix..].chars().rev());
        Replacement { range: range.start + prefix..range.end - suffix, text: &new[prefix..new.len() - suffix] }
    }

    fn decoded_offset(&self, offset: usize) -> usize {
        offset + self.crlfs.partition_point(|&at| at < offset)
    }

    /// New lines end like the line that they go into, or else like the last one.
    fn with_line_ends(&self, change: &Replacement) -> String {
        if !change.text.contains('\n') {
            return change.text.to_owned();
        }
        let start = change.range.start;
        let nearest = self.text[start..].find('\n').map(|at| start + at).or_else(|| self.text.rfind('\n'));
        let line_end = match nearest {
            Some(at) if self.crlfs.binary_search(&at).is_ok() => "\r\n",
            Some(at) if self.decoded.as_bytes()[self.decoded_offset(at)] == b'\r' => "\r",
            _ => "\n",
        };
        change.text.replace('\n', line_end)
    }

    fn cannot_hold(&self, character: char) -> String {
        format!(
            "its encoding, {}, cannot hold `{character}` (U+{:04X}). Use an escape or another character, \
             or first convert the file with iconv",
            self.encoding.name(),
            u32::from(character)
        )
    }
}

/// Without the usual sliding of hunks, which would take a changed line for an equal line beside it.
fn line_diff(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    let mut hook = Replace::new(Capture::new());
    let Ok(()) = diff_slices_deadline(Algorithm::Myers, &mut hook, old, new, Some(Instant::now() + DIFF_TIMEOUT));
    hook.into_inner().into_ops()
}

/// The lines, and the offset of each followed by that of the end.
fn split_lines(text: &str) -> (Vec<&str>, Vec<usize>) {
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let mut starts = vec![0];
    for line in &lines {
        starts.push(starts[starts.len() - 1] + line.len());
    }
    (lines, starts)
}

fn shared_length(a: impl Iterator<Item = char>, b: impl Iterator<Item = char>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).map(|(shared, _)| shared.len_utf8()).sum()
}
