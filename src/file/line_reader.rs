//! Cuts a stream of bytes into lines as they come, and keeps none that is longer than a limit.

use std::io::{self, BufRead, Read};

#[derive(Debug, PartialEq, Eq)]
pub enum BoundedLine {
    /// With its LF, which only the last line may lack.
    Whole(Vec<u8>),
    /// Given as soon as the limit is passed, since the line may never end. The next read skips the rest of it.
    TooLong,
}

pub struct LineReader<R> {
    input: R,
    max_bytes: u64,
    offset: u64,
    is_inside_long_line: bool,
}

impl<R: BufRead> LineReader<R> {
    /// `max_bytes` counts a line's LF too.
    pub fn new(input: R, max_bytes: u64) -> Self {
        Self { input, max_bytes, offset: 0, is_inside_long_line: false }
    }

    /// None at the end of the stream.
    pub fn next_line(&mut self) -> io::Result<Option<BoundedLine>> {
        self.skip_long_line(u64::MAX)?;
        let mut line = Vec::new();
        let length = self.input.by_ref().take(self.max_bytes).read_until(b'\n', &mut line)? as u64;
        self.offset += length;
        if length == self.max_bytes && !line.ends_with(b"\n") && !self.input.fill_buf()?.is_empty() {
            self.is_inside_long_line = true;
            return Ok(Some(BoundedLine::TooLong));
        }
        Ok((length > 0).then_some(BoundedLine::Whole(line)))
    }

    /// Skips the rest of a line that was too long. False if that is `max_bytes` or more, and the caller should give up.
    pub fn skip_long_line(&mut self, max_bytes: u64) -> io::Result<bool> {
        if !std::mem::take(&mut self.is_inside_long_line) {
            return Ok(true);
        }
        let skipped = self.input.by_ref().take(max_bytes).skip_until(b'\n')? as u64;
        self.offset += skipped;
        Ok(skipped < max_bytes)
    }

    /// How many bytes were read or skipped so far.
    pub fn offset(&self) -> u64 {
        self.offset
    }
}

#[cfg(test)]
mod tests {
    use super::BoundedLine::{TooLong, Whole};
    use super::*;

    #[test]
    fn a_long_line_is_refused_and_the_next_is_read() {
        let mut reader = LineReader::new(&b"abc\nabcd\n\nabcdefghi\nlast"[..], 4);
        let lines: Vec<_> = std::iter::from_fn(|| reader.next_line().unwrap()).collect();
        assert_eq!(lines, [Whole("abc\n".into()), TooLong, Whole("\n".into()), TooLong, Whole("last".into())]);
        assert_eq!(reader.offset(), 24);
    }

    #[test]
    fn a_line_with_no_end_is_refused_too() {
        let mut reader = LineReader::new(io::BufReader::new(io::repeat(b'a')), 4);
        assert_eq!(reader.next_line().unwrap(), Some(TooLong));
        assert!(!reader.skip_long_line(100).unwrap());
    }
}
