//! Redacting a command's output, which may be UTF-16 in whole or in part.

use std::borrow::Cow;

use super::shape::Scanner;
use super::utf16::Utf16Filter;
use super::{MARK, RedactingStream, Redactor};

impl Redactor {
    pub fn output_stream(&self) -> OutputStream {
        OutputStream {
            redactor: self.clone(),
            filter: Utf16Filter::default(),
            scanner: Scanner::default(),
            held: Vec::new(),
            nuls: Vec::new(),
            second_pass: None,
        }
    }
}

/// Secrets are looked for without the NULs of UTF-16. Those are then put back, so nothing but a secret changes.
pub struct OutputStream {
    redactor: Redactor,
    filter: Utf16Filter,
    scanner: Scanner,
    /// Filtered output that may be the start of a secret.
    held: Vec<u8>,
    /// The offsets in `held` before which the filter took a NUL out.
    nuls: Vec<usize>,
    /// From the first such NUL on. It may have separated names, and a token is not found if it is joined to another.
    second_pass: Option<RedactingStream>,
}

impl OutputStream {
    /// Gives what is now safe to pass on.
    pub fn push<'a>(&mut self, piece: &'a [u8]) -> Cow<'a, [u8]> {
        if self.held.is_empty() && self.second_pass.is_none() && self.filter.passes_whole(piece) {
            let (clean, used) = self.redactor.piece(piece, &mut self.scanner, false);
            self.held.extend(&piece[used..]);
            return clean;
        }
        self.filter.push(piece, &mut self.held, &mut self.nuls);
        self.release(false).into()
    }

    /// Gives what was held back, once nothing more will come.
    pub fn finish(&mut self) -> Vec<u8> {
        self.held.extend(self.filter.finish());
        let mut clean = self.release(true);
        clean.extend(self.second_pass.iter_mut().flat_map(RedactingStream::finish));
        clean
    }

    fn release(&mut self, is_last: bool) -> Vec<u8> {
        if !self.nuls.is_empty() {
            self.second_pass.get_or_insert_with(|| self.redactor.stream());
        }
        let (found, used) = self.redactor.find(&self.held, &mut self.scanner, is_last);
        let copy = |mut from: usize, to: usize, clean: &mut Vec<u8>| {
            let first = self.nuls.partition_point(|at| *at < from);
            for &at in self.nuls[first..].iter().take_while(|at| **at <= to) {
                clean.extend(&self.held[from..at]);
                clean.push(0);
                from = at;
            }
            clean.extend(&self.held[from..to]);
        };
        let (mut clean, mut done) = (Vec::with_capacity(used + self.nuls.len()), 0);
        for secret in found {
            // Secrets that overlap get one mark.
            if secret.start >= done {
                copy(done, secret.start, &mut clean);
                clean.extend(MARK.as_bytes());
                self.redactor.marks().note_shown();
            }
            done = done.max(secret.end);
        }
        copy(done, used, &mut clean);
        self.held.drain(..used);
        self.nuls = self.nuls.iter().filter(|at| **at > used).map(|at| at - used).collect();
        match &mut self.second_pass {
            Some(stream) => stream.push(&clean).into_owned(),
            None => clean,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::secret::Secret;

    const SECRET: &str = "zq7_4f9c2e71d8b3";

    fn redacted(bytes: &[u8], piece_bytes: usize) -> Vec<u8> {
        let redactor = Redactor::default();
        redactor.learn(Secret::own(SECRET));
        let mut stream = redactor.output_stream();
        let passed: Vec<u8> = bytes.chunks(piece_bytes).flat_map(|piece| stream.push(piece).into_owned()).collect();
        [passed, stream.finish()].concat()
    }

    #[test]
    fn a_token_after_a_list_of_short_names_is_found() {
        let list = format!("a\0b\0c\0d\0e\0{}_{}\0x", "ghp", "7Kq2Xz9Bv4Lm8Rt6Hn5Wc3Yp1Dg7Fs2Ja0Ue");
        assert_eq!(redacted(list.as_bytes(), 64), b"a\0b\0c\0d\0e\0[redacted]\0x");
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn output_without_a_secret_stays_as_it_is(text in "(\0|a\0|z\0q\0|z|\n|é|\0{300}){0,30}", piece_bytes in 1..700_usize) {
            prop_assert_eq!(redacted(text.as_bytes(), piece_bytes), text.as_bytes());
        }

        #[test]
        fn a_secret_in_utf16_is_all_that_changes(
            [before, after] in prop::array::uniform2(prop::collection::vec(0..3_u8, 0..12)),
            stretch in prop::sample::select(vec![0, 510, 511, 512, 513]),
            piece_bytes in prop_oneof![1..30_usize, Just(4096)],
        ) {
            let before = [vec![0; stretch], before].concat();
            let secret: Vec<u8> = SECRET.encode_utf16().flat_map(u16::to_le_bytes).collect();
            let secret = &secret[..secret.len() - 1];
            let passed = redacted(&[&before, secret, &after].concat(), piece_bytes);
            prop_assert_eq!(passed, [&before, MARK.as_bytes(), &after].concat());
        }
    }
}
