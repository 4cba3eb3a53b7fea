//! Turns a transcript's bytes, however they were packed and encoded, into UTF-8.

use std::io::{self, Cursor, Read};

use encoding_rs::{UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

type Stream<'a> = Box<dyn Read + 'a>;

/// The text, and whether it is the very bytes of the input.
pub(super) fn decode(input: Stream<'_>) -> io::Result<(Stream<'_>, bool)> {
    let (start, input) = peek(input)?;
    let (unpacked, is_packed): (Stream, _) = match start[..] {
        [0x28, 0xB5, 0x2F, 0xFD] | [0x50..=0x5F, 0x2A, 0x4D, 0x18] => (Box::new(zstd::Decoder::new(input)?), true),
        [0x1F, 0x8B, ..] => (Box::new(flate2::read::MultiGzDecoder::new(input)), true),
        _ => (input, false),
    };
    let (start, unpacked) = peek(unpacked)?;
    let encoding = match start[..] {
        [0xFF, 0xFE, ..] | [1..=255, 0, 1..=255, 0] => UTF_16LE,
        [0xFE, 0xFF, ..] | [0, 1..=255, 0, 1..=255] => UTF_16BE,
        _ => return Ok((unpacked, !is_packed)),
    };
    Ok((Box::new(DecodeReaderBytesBuilder::new().encoding(Some(encoding)).build(unpacked)), false))
}

fn peek(mut input: Stream<'_>) -> io::Result<(Vec<u8>, Stream<'_>)> {
    let mut start = Vec::new();
    input.by_ref().take(4).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(input))))
}
