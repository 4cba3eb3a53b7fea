//! Server-sent events. Only their data matters: every format repeats the event's name inside it.

use super::fault::Fault;
use crate::protocol::{Error, Kind};

const MAX_EVENT_MIB: usize = 16;
const BOM: &[u8] = b"\xEF\xBB\xBF";

#[derive(Default)]
pub struct Parser {
    /// The start of a line whose end has not come yet.
    line: Vec<u8>,
    /// The data lines of the present event, each with a line feed.
    data: Vec<u8>,
    follows_carriage_return: bool,
}

impl Parser {
    /// Calls `on_data` for each event that `bytes` completes.
    pub fn feed(&mut self, mut bytes: &[u8], mut on_data: impl FnMut(&[u8]) -> Result<(), Fault>) -> Result<(), Fault> {
        while let Some(&first) = bytes.first() {
            if std::mem::take(&mut self.follows_carriage_return) && first == b'\n' {
                bytes = &bytes[1..];
                continue;
            }
            let end = memchr::memchr2(b'\n', b'\r', bytes);
            let piece = &bytes[..end.unwrap_or(bytes.len())];
            if self.line.len() + self.data.len() + piece.len() > MAX_EVENT_MIB << 20 {
                let message = format!("an event of the reply is larger than {MAX_EVENT_MIB} MiB");
                return Err(Error::new(Kind::InvalidReply, message).into());
            }
            let Some(end) = end else {
                self.line.extend_from_slice(piece);
                break;
            };
            self.follows_carriage_return = bytes[end] == b'\r';
            bytes = &bytes[end + 1..];
            self.end_line(piece, &mut on_data)?;
        }
        Ok(())
    }

    fn end_line(&mut self, rest: &[u8], on_data: &mut impl FnMut(&[u8]) -> Result<(), Fault>) -> Result<(), Fault> {
        let line = if self.line.is_empty() {
            rest
        } else {
            self.line.extend_from_slice(rest);
            &self.line
        };
        if line.is_empty() {
            let data = self.data.trim_ascii();
            if !data.is_empty() {
                on_data(data)?;
            }
            self.data.clear();
        } else if let Some(value) = line.strip_prefix(BOM).unwrap_or(line).strip_prefix(b"data:") {
            self.data.extend_from_slice(value.strip_prefix(b" ").unwrap_or(value));
            self.data.push(b'\n');
        }
        self.line.clear();
        Ok(())
    }
}

#[cfg(test)]
pub mod tests {
    use proptest::prelude::*;
    use proptest::sample::{Index, select};

    use super::*;

    /// The events in `bytes`, which arrive in pieces.
    pub fn events(bytes: &[u8], cuts: &[Index]) -> Vec<Vec<u8>> {
        let mut ends: Vec<usize> = cuts.iter().map(|cut| cut.index(bytes.len() + 1)).chain([0, bytes.len()]).collect();
        ends.sort_unstable();
        let (mut parser, mut events) = (Parser::default(), Vec::new());
        for piece in ends.windows(2) {
            let keep = |data: &[u8]| {
                events.push(data.to_vec());
                Ok(())
            };
            parser.feed(&bytes[piece[0]..piece[1]], keep).unwrap();
        }
        events
    }

    #[test]
    fn reads_every_spelling_of_an_event() {
        let stream = "\u{feff}data: a\r\n\r\n: note\n\nevent: x\ndata:b\rid: 1\rdata: c\r\rdata:\n\ndata: torn";
        assert_eq!(events(stream.as_bytes(), &[]), [&b"a"[..], b"b\nc"]);
    }

    #[test]
    fn an_endless_line_is_refused() {
        let (mut parser, mebibyte) = (Parser::default(), vec![b'x'; 1 << 20]);
        let refused_at = (0..2 * MAX_EVENT_MIB).position(|_| parser.feed(&mebibyte, |_| Ok(())).is_err());
        assert_eq!(refused_at, Some(MAX_EVENT_MIB));
    }

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn any_split_gives_the_same_events(
            tokens in prop::collection::vec(select(&["data:", "data: ", "\n", "\n", "\r", "\r\n", ":", "é", "x", "\u{feff}"][..]), 0..80),
            cuts: Vec<Index>,
        ) {
            let stream = tokens.concat();
            prop_assert_eq!(events(stream.as_bytes(), &cuts), events(stream.as_bytes(), &[]));
        }
    }
}
