//! Redacting text that comes in pieces or in lines.

use std::borrow::Cow;

use super::Redactor;
use super::shape::Scanner;
use super::utf16::Utf16Filter;

impl Redactor {
    pub fn stream(&self) -> RedactingStream {
        RedactingStream { redactor: self.clone(), scanner: Scanner::default(), held: Vec::new(), utf16: None }
    }

    /// For a command's output, which may be UTF-16.
    pub fn output_stream(&self) -> RedactingStream {
        RedactingStream { utf16: Some(Utf16Filter::default()), ..self.stream() }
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
    utf16: Option<Utf16Filter>,
}

impl RedactingStream {
    /// Gives what is now safe to pass on.
    pub fn push<'a>(&mut self, piece: &'a [u8]) -> Cow<'a, [u8]> {
        match self.utf16.as_mut().map_or(piece.into(), |filter| filter.push(piece)) {
            Cow::Borrowed(piece) => self.redact(piece),
            Cow::Owned(piece) => self.redact(&piece).into_owned().into(),
        }
    }

    fn redact<'a>(&mut self, piece: &'a [u8]) -> Cow<'a, [u8]> {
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
        self.held.extend(self.utf16.iter_mut().flat_map(Utf16Filter::finish));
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
        self.scanner.scan(line.as_bytes(), line.len(), true, &mut Vec::new());
    }
}
