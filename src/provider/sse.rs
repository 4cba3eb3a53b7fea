//! Server-sent events. Only their data matters: every format repeats the event's name inside it.

use std::num::NonZeroUsize;

use sse_core::{SseDecoder, SseEvent};

use super::fault::Fault;
use crate::protocol::{Error, Kind};

const MAX_EVENT_MIB: usize = 16;
const MAX_EVENT_BYTES: NonZeroUsize = NonZeroUsize::new(MAX_EVENT_MIB << 20).unwrap();
/// Far more than an event with one delta takes.
const LARGE_EVENT_BYTES: usize = 4096;

pub struct Parser(SseDecoder);

impl Default for Parser {
    fn default() -> Self {
        Self(SseDecoder::with_limit(MAX_EVENT_BYTES))
    }
}

impl Parser {
    /// Calls `on_data` for each event that `bytes` completes, unless its data is blank.
    pub fn feed(&mut self, mut bytes: &[u8], mut on_data: impl FnMut(&[u8]) -> Result<(), Fault>) -> Result<(), Fault> {
        while let Some(event) = self.0.next(&mut bytes) {
            let event = event.map_err(|_| {
                Error::new(Kind::InvalidReply, format!("an event of the reply is larger than {MAX_EVENT_MIB} MiB"))
            })?;
            let SseEvent::Message(message) = event else { continue };
            // The decoder allocates for each event as much as its largest has taken, and a Responses stream opens with
            // a copy of the system prompt and the tools.
            if message.data.len() > LARGE_EVENT_BYTES {
                *self = Self::default();
            }
            let data = message.data.as_bytes().trim_ascii();
            if !data.is_empty() {
                on_data(data)?;
            }
        }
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
    fn unknown_fields_and_broken_text_do_not_end_the_stream() {
        let stream = b"ping\nx-trace: 1\nretry: soon\nevent: a\nevent: b\ndata: \xff\n\nretry: 5\ndata: next\n\n";
        assert_eq!(events(stream, &[]), ["\u{fffd}".as_bytes(), b"next"]);
    }

    #[test]
    fn the_event_after_a_large_one_is_whole() {
        let large = "x".repeat(LARGE_EVENT_BYTES + 1);
        let stream = format!("data: {large}\r\n\r\ndata: a\r\ndata: b\r\n\r\n");
        assert_eq!(events(stream.as_bytes(), &[]), [large.as_bytes(), b"a\nb"]);
    }

    #[test]
    fn an_endless_line_is_refused() {
        let (mut parser, mebibyte) = (Parser::default(), vec![b'x'; 1 << 20]);
        parser.feed(b"data: ", |_| Ok(())).unwrap();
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
