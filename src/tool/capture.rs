//! A command's output in bounded memory and disk: a short form for the model, and the whole in a private file.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::PathBuf;

use super::ToolContext;
use super::excerpt::{Allowance, excerpt};
use super::kept_output::{KeptOutput, line_ends};
use super::output_kind::OutputKind;
use super::page::{MAX_BYTES, MAX_LINES, MAX_PROMPT_BYTES, with_note};
use super::repeated_lines::fold_runs;
use super::routine_lines::fold_routine;
use super::terminal::Screen;
use crate::file::{head_of, linkless};
use crate::protocol::SHORTENED_OUTPUT;
use crate::sandbox::TempFolder;
use crate::secret::{OutputStream, Redactor, has_controls};

const MAX_SAVED_BYTES: u64 = 32 * 1024 * 1024;

/// For text that the model's own code has printed.
pub fn fit_to_page(context: &ToolContext, printed: &str) -> String {
    let mut capture = OutputCapture::new(context.sandbox.policy().temp(), &context.redactor, OutputKind::Data);
    capture.keep(printed.as_bytes());
    capture.into_text()
}

pub(super) struct OutputCapture<'a> {
    temp: &'a TempFolder,
    redactor: Redactor,
    kind: OutputKind,
    /// How many secrets were known when the command began.
    known_count: usize,
    redaction: OutputStream,
    kept: KeptOutput,
    total_bytes: u64,
    /// Whether there is a code or a control character, which hides a secret from `redaction` if it stands inside it.
    has_controls: bool,
    /// Exists once `kept` no longer has all of the output.
    saved: Option<io::Result<OutputFile>>,
}

/// What the model is shown, and how that differs from the output.
struct Shown {
    text: String,
    omissions: Vec<&'static str>,
}

impl<'a> OutputCapture<'a> {
    pub fn new(temp: &'a TempFolder, redactor: &Redactor, kind: OutputKind) -> Self {
        Self {
            temp,
            redactor: redactor.clone(),
            kind,
            known_count: redactor.known_count(),
            redaction: redactor.output_stream(),
            kept: KeptOutput::new(),
            total_bytes: 0,
            has_controls: false,
            saved: None,
        }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        let clean = self.redaction.push(bytes);
        self.keep(&clean);
    }

    fn keep(&mut self, bytes: &[u8]) {
        // Past what is saved, only the pieces that are kept in the end are looked at.
        self.has_controls |= self.total_bytes < MAX_SAVED_BYTES && has_controls(bytes);
        self.total_bytes += bytes.len() as u64;
        self.kept.push(bytes);
        self.saved = self.saved.take().map(|saved| saved?.append(bytes));
        if self.kept.is_too_large() {
            self.save();
            self.kept.shrink();
        }
    }

    fn save(&mut self) {
        if let Some(whole) = self.kept.whole() {
            self.saved = Some(OutputFile::create(self.temp, whole));
        }
    }

    /// The command may have made an env file and printed it. Says whether the output may have changed.
    fn redact_again(&mut self) -> bool {
        self.redactor.search();
        if self.redactor.known_count() == self.known_count && !self.has_controls {
            return false;
        }
        for piece in self.kept.pieces_mut() {
            piece.bytes = redacted(&self.redactor, &piece.bytes);
        }
        self.saved = self.saved.take().map(|saved| saved?.redact(&self.redactor));
        true
    }

    pub fn into_text(mut self) -> String {
        let held = self.redaction.finish();
        self.keep(&held);
        self.has_controls |= self.kept.pieces().any(|piece| has_controls(&piece.bytes));
        let mut shown = self.shown();
        // The caller redacts the text once more, which is enough for output that is plain, whole and not UTF-16.
        let is_utf16 = || self.kept.whole().is_some_and(|whole| whole.contains(&0));
        if (self.has_controls || !shown.omissions.is_empty() || is_utf16()) && self.redact_again() {
            shown = self.shown();
        }
        let Shown { text, omissions } = shown;
        if omissions.is_empty() {
            return text;
        }
        self.save();
        let rest = match self.saved.expect("the output is saved") {
            Ok(saved) if saved.is_whole => format!("Full output: {}", saved.path.display()),
            Ok(saved) => format!("First {} MiB: {}", MAX_SAVED_BYTES >> 20, saved.path.display()),
            Err(cause) => format!("The rest could not be saved: {cause}"),
        };
        let (omissions, size) = (omissions.join(", "), self.total_bytes);
        with_note(&text, &format!("{SHORTENED_OUTPUT} {omissions} ({size} bytes in all). {rest}"))
    }

    /// For a prompt, which has all of the output or none.
    pub fn into_whole_text(mut self) -> Result<String, String> {
        let held = self.redaction.finish();
        self.keep(&held);
        if self.total_bytes > MAX_PROMPT_BYTES as u64 {
            return Err(format!("it printed more than {} MiB", MAX_PROMPT_BYTES >> 20));
        }
        self.redact_again();
        let whole = match self.saved {
            None => Ok(self.kept.whole().unwrap_or_default().to_vec()),
            Some(saved) => {
                saved.and_then(|it| Ok(head_of(linkless::open_regular(&it.path)?, MAX_SAVED_BYTES as usize)?.0))
            }
        };
        whole.map(|whole| as_text(&whole).into_owned()).map_err(|cause| format!("cannot keep its output: {cause}"))
    }

    fn shown(&self) -> Shown {
        let fits_page = |whole: &&[u8]| whole.len() <= MAX_BYTES && line_ends(whole) <= MAX_LINES;
        if let Some(whole) = self.kept.whole().filter(|_| self.kind == OutputKind::Data).filter(fits_page) {
            let text = as_text(whole);
            if text.len() <= MAX_BYTES {
                return Shown { text: text.into_owned(), omissions: Vec::new() };
            }
        }
        let pieces: Vec<_> = self.kept.pieces().map(|piece| (piece.first_line, as_text(&piece.bytes))).collect();
        let (mut screen, mut gaps, mut next_line) = (Screen::default(), Vec::new(), 1);
        for (index, (first_line, text)) in pieces.iter().enumerate() {
            if *first_line > next_line {
                gaps.push(next_line);
            } else if index > 0 && !pieces[index - 1].1.ends_with('\n') {
                gaps.push(*first_line);
            }
            for (number, line) in (*first_line..).zip(text.split_inclusive('\n')) {
                screen.push(number, line);
                next_line = number + 1;
            }
        }
        let Screen { mut lines, had_codes, had_overwritten } = screen;
        if had_codes || had_overwritten {
            // What was overwritten may have hidden where a token starts.
            let mut redactor = self.redactor.lines();
            for line in &mut lines {
                if let Cow::Owned(clean) = redactor.clean(&line.text) {
                    line.text = clean.into();
                }
            }
        }
        let lacks_routine = self.kind != OutputKind::Data && fold_routine(&mut lines);
        let is_folded = fold_runs(&mut lines);
        let allowance = match self.kind {
            OutputKind::Data => Allowance::DATA,
            OutputKind::Log => Allowance::LOG,
            OutputKind::Check => Allowance::CHECK,
        };
        let (text, is_cut) = excerpt(&lines, &gaps, allowance);
        let is_cut = is_cut || self.kept.whole().is_none();
        let omissions = [
            (had_codes, "colour codes"),
            (had_overwritten, "overwritten text"),
            (lacks_routine, "routine lines"),
            (is_folded, "repeats"),
            (is_cut, "its middle"),
        ];
        Shown { text, omissions: omissions.iter().filter(|it| it.0).map(|it| it.1).collect() }
    }
}

fn as_text(bytes: &[u8]) -> Cow<'_, str> {
    let text = String::from_utf8_lossy(bytes);
    if text.contains('\0') { text.replace('\0', "\u{FFFD}").into() } else { text }
}

fn redacted(redactor: &Redactor, output: &[u8]) -> Vec<u8> {
    let mut stream = redactor.output_stream();
    let output = [stream.push(output).into_owned(), stream.finish()].concat();
    if !has_controls(&output) {
        return output;
    }
    let (mut lines, mut clean) = (redactor.lines(), Vec::with_capacity(output.len()));
    for line in output.split_inclusive(|byte| *byte == b'\n') {
        match lines.clean(&String::from_utf8_lossy(line)) {
            Cow::Borrowed(_) => clean.extend(line),
            Cow::Owned(line) => clean.extend(line.as_bytes()),
        }
    }
    clean
}

struct OutputFile {
    file: File,
    path: PathBuf,
    size: u64,
    is_whole: bool,
}

impl OutputFile {
    /// The file outlasts the turn, since a later turn of the session may be asked about it.
    fn create(temp: &TempFolder, bytes: &[u8]) -> io::Result<Self> {
        let (file, path) = temp.create_lasting_file()?;
        Self { file, path, size: 0, is_whole: true }.append(bytes)
    }

    fn redact(mut self, redactor: &Redactor) -> io::Result<Self> {
        let old = linkless::open_regular(&self.path).and_then(|file| head_of(file, MAX_SAVED_BYTES as usize));
        self.file.set_len(0)?;
        self.file.rewind()?;
        Self { size: 0, ..self }.append(&redacted(redactor, &old?.0))
    }

    fn append(mut self, bytes: &[u8]) -> io::Result<Self> {
        let room = (MAX_SAVED_BYTES - self.size) as usize;
        self.is_whole &= bytes.len() <= room;
        let bytes = &bytes[..bytes.len().min(room)];
        self.file.write_all(bytes).inspect_err(|_| _ = std::fs::remove_file(&self.path))?;
        self.size += bytes.len() as u64;
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::secret::Secret;

    const SECRET: &str = "zq7_4f9c2e71d8b3";

    fn shown(output: &str, kind: OutputKind, piece_bytes: usize) -> String {
        let (temp, redactor) = (TempFolder::default(), Redactor::default());
        redactor.learn(Secret::own(SECRET));
        let mut capture = OutputCapture::new(&temp, &redactor, kind);
        output.as_bytes().chunks(piece_bytes).for_each(|piece| capture.push(piece));
        let text = capture.into_text();
        let Some((text, note)) = text.split_once(&format!("\n[{SHORTENED_OUTPUT}")) else { return text };
        let path = note.split_once("Full output: ").unwrap().1.trim_end_matches(']');
        let saved = std::fs::read_to_string(path).unwrap();
        assert!(!saved.contains("zq7") && !saved.contains("8b3"));
        std::fs::remove_file(path).unwrap();
        text.into()
    }

    /// Lines of a log, none of them a failure. Some hold the secret, with a code or a backspace inside it.
    fn noise() -> impl Strategy<Value = String> {
        let hidden =
            (1..SECRET.len(), prop::sample::select(vec!["", "\x1b[1;31m", "\x1b[m\x1b[K", "x\x08", "\x1b[m\x0f"]));
        prop_oneof![
            ("(\x1b\\[3[0-7]m|é|\r|\x08|\x1b|[g-k ]{1,9}){0,12}", 1..400_usize)
                .prop_map(|(it, n)| format!("{it}\n").repeat(n)),
            (0..900_usize).prop_map(|count| (0..count).map(|it| format!("step {}\n", it * it)).collect()),
            (0..900_usize).prop_map(|count| (0..count).map(|it| format!("step {it}\n")).collect()),
            (hidden, 0..3000_usize).prop_map(|((at, code), width)| {
                format!("{0} {1}{code}{2} {0}\n", "é".repeat(width), &SECRET[..at], &SECRET[at..])
            }),
        ]
    }

    proptest! {
        #![proptest_config(crate::seeded(64))]

        #[test]
        fn a_log_keeps_its_ends_and_failures_within_a_page_and_shows_no_part_of_a_secret(
            stretches in prop::collection::vec(noise(), 0..12),
            kind in prop::sample::select(vec![OutputKind::Log, OutputKind::Check]),
            piece_bytes in 1..9000_usize,
        ) {
            let middle = stretches.iter().enumerate().map(|(at, it)| format!("{it}\x1b[31merror\x1b[0m: case {at}\n"));
            let text = shown(&format!("first\n{}last\n", middle.collect::<String>()), kind, piece_bytes);
            prop_assert!(text.starts_with("first\n") && text.ends_with("last\n") && text.len() <= MAX_BYTES);
            for at in 0..stretches.len() {
                let failure = format!("error: case {at}\n");
                prop_assert!(text.contains(&failure), "{}", failure);
            }
            prop_assert!(!text.contains("\x1b[3") && !text.contains("zq7") && !text.contains("8b3"));
        }

        #[test]
        fn data_that_fits_a_page_is_unchanged(line in "(\x1b\\[31m|\r|\x08|é|\n|[a-k ]){0,20}", times in 0..90_usize) {
            let data = line.repeat(times);
            prop_assert_eq!(shown(&data, OutputKind::Data, 7), data);
        }
    }
}
