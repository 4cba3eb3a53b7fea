//! Redacting text that comes in pieces or in lines.

use std::borrow::Cow;

use super::Redactor;
use super::controls::{PlainText, WordEnds, has_controls};
use super::shape::Scanner;

impl Redactor {
    pub fn stream(&self) -> RedactingStream {
        RedactingStream { redactor: self.clone(), scanner: Scanner::default(), held: Vec::new() }
    }

    pub fn lines(&self) -> LineRedactor<'_> {
        LineRedactor { redactor: self, scanner: Scanner::default() }
    }
}

/// Holds back only what may be the start of a secret, and cuts only there, so pieces of UTF-8 stay UTF-8.
pub struct RedactingStream {
    redactor: Redactor,
    scanner: Scanner,
    held: Vec<u8>,
}

impl RedactingStream {
    /// Gives what is now safe to pass on.
    pub fn push<'a>(&mut self, piece: &'a [u8]) -> Cow<'a, [u8]> {
        if self.held.is_empty() {
            let (clean, used) = self.redactor.piece(piece, &mut self.scanner, false);
            self.held.extend(&piece[used..]);
            return clean;
        }
        self.held.extend(piece);
        let (clean, used) = self.redactor.piece(&self.held, &mut self.scanner, false);
        let clean = clean.into_owned();
        self.held.drain(..used);
        clean.into()
    }

    /// Gives what was held back, once nothing more will come.
    pub fn finish(&mut self) -> Vec<u8> {
        self.redactor.piece(&std::mem::take(&mut self.held), &mut self.scanner, true).0.into_owned()
    }
}

/// Takes every line of a file in turn, so that a line of a private key is known without its header beside it.
pub struct LineRedactor<'r> {
    redactor: &'r Redactor,
    scanner: Scanner,
}

impl LineRedactor<'_> {
    /// `line` has its line end.
    pub fn clean<'a>(&mut self, line: &'a str) -> Cow<'a, str> {
        self.redactor.text_after(line, &mut self.scanner)
    }

    /// For a line that nobody will see.
    pub fn skip(&mut self, line: &str) {
        let plain = has_controls(line.as_bytes()).then(|| PlainText::new(line, WordEnds::None).text);
        let line = plain.as_deref().unwrap_or(line);
        self.scanner.scan(line.as_bytes(), line.len(), true, &mut Vec::new());
    }
}
