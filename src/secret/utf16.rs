//! Makes the ASCII in a command's UTF-16 output plain, so that the secrets in it can be found.

/// Four NULs with one other byte between each two are taken for UTF-16. Fewer may be a list of short names.
const RUN_START_BYTES: usize = 7;
const ZEROS: [u8; 256] = [0; 256];

/// Drops the NULs of UTF-16 in either byte order, with or without a BOM, wherever it starts in a stream.
#[derive(Default)]
pub(super) struct Utf16Filter {
    /// What may be the start of a run, from its first NUL on.
    held: Vec<u8>,
    /// In a run, the number of bytes since its last NUL.
    since_nul: Option<u8>,
}

impl Utf16Filter {
    /// Adds to `passed`, and for each NUL that it drops adds the length of `passed` at that point to `nuls`.
    pub fn push(&mut self, piece: &[u8], passed: &mut Vec<u8>, nuls: &mut Vec<usize>) {
        for block in piece.chunks(ZEROS.len()) {
            // Binary output has long stretches of NULs. One that is held may stand for the last of them.
            if self.passes_whole(block) || (self.held == [0] && block == ZEROS) {
                passed.extend_from_slice(block);
                continue;
            }
            for &byte in block {
                self.take(byte, passed, nuls);
            }
        }
    }

    pub fn finish(&mut self) -> Vec<u8> {
        std::mem::take(self).held
    }

    pub fn passes_whole(&self, bytes: &[u8]) -> bool {
        self.held.is_empty() && self.since_nul.is_none() && memchr::memchr(0, bytes).is_none()
    }

    fn take(&mut self, byte: u8, passed: &mut Vec<u8>, nuls: &mut Vec<usize>) {
        let mut pass_in_run = |byte, passed: &mut Vec<u8>| match byte {
            0 => nuls.push(passed.len()),
            _ => passed.push(byte),
        };
        self.since_nul = match (self.since_nul, byte) {
            (Some(1), 0) => Some(0),
            (Some(0), 1..) => Some(1),
            _ => None,
        };
        if self.since_nul.is_some() {
            pass_in_run(byte, passed);
            return;
        }
        let fits = |held: &[u8]| held.len().is_multiple_of(2) == (byte == 0);
        if !fits(&self.held) {
            passed.append(&mut self.held);
        }
        if fits(&self.held) { &mut self.held } else { &mut *passed }.push(byte);
        if self.held.len() == RUN_START_BYTES {
            self.held.drain(..).for_each(|byte| pass_in_run(byte, passed));
            self.since_nul = Some(0);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn filtered(bytes: &[u8], piece_bytes: usize) -> Vec<u8> {
        let mut filter = Utf16Filter::default();
        let mut passed = Vec::new();
        bytes.chunks(piece_bytes).for_each(|piece| filter.push(piece, &mut passed, &mut Vec::new()));
        [passed, filter.finish()].concat()
    }

    #[test]
    fn lists_that_nuls_separate_stay_as_they_are() {
        for list in [&b"src/a.rs\0b\0c\0Makefile\0"[..], b"\0\0\0\0\0\0\0\0a\0", b"a\0b\0c\0"] {
            assert_eq!(filtered(list, 3), list);
        }
    }

    #[test]
    fn text_is_found_between_long_stretches_of_nuls() {
        for length in 510..515 {
            let bytes = [&vec![0; length][..], b"t\0e\0x\0t\0", &[0; 700]].concat();
            assert_eq!(filtered(&bytes, bytes.len()), [&vec![0; length - 1][..], b"text", &[0; 700]].concat());
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn ascii_comes_out_whole_whatever_surrounds_it(
            [before, after] in prop::array::uniform2(prop::collection::vec(0..3_u8, 0..12)),
            text in "[ -~]{4,20}",
            to_bytes in prop::sample::select(vec![u16::to_le_bytes as fn(u16) -> [u8; 2], u16::to_be_bytes]),
            piece_bytes in 1..30_usize,
        ) {
            let bytes = [before, text.encode_utf16().flat_map(to_bytes).collect(), after].concat();
            let passed = filtered(&bytes, piece_bytes);
            prop_assert!(memchr::memmem::find(&passed, text.as_bytes()).is_some());
            prop_assert_eq!(passed, filtered(&bytes, bytes.len()));
        }
    }
}
