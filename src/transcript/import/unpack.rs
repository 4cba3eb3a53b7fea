//! Unpacks a transcript that was compressed with zstd or gzip.

use std::io::{self, Cursor, Read};

type Stream<'a> = Box<dyn Read + 'a>;

/// The content, and whether it was compressed.
pub(super) fn unpack(mut input: Stream<'_>) -> io::Result<(Stream<'_>, bool)> {
    let mut signature = Vec::new();
    input.by_ref().take(4).read_to_end(&mut signature)?;
    let input = Cursor::new(signature.clone()).chain(input);
    Ok(match signature[..] {
        [0x28, 0xB5, 0x2F, 0xFD] | [0x50..=0x5F, 0x2A, 0x4D, 0x18] => (Box::new(zstd::Decoder::new(input)?), true),
        [0x1F, 0x8B, ..] => (Box::new(flate2::read::MultiGzDecoder::new(input)), true),
        _ => (Box::new(input), false),
    })
}
