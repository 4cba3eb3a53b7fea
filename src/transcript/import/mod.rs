//! Imports transcripts: a reader for each format gives items, and a batch merges them into the store.

mod batch;
mod foreign;
mod inputs;
mod item;
mod line;
mod merge;
mod own;
mod report;
mod source;
#[cfg(test)]
mod tests;
mod unpack;

pub use inputs::{ImportInput, Program};
pub use report::{ImportObserver, ImportSummary, Unobserved};

use crate::file::SAVE_AS_UTF8;
use crate::protocol::{Context, Error, Kind, Result};
use crate::secret::Redactor;
use crate::store::Store;
use batch::Batch;
use foreign::codex::SessionNames;
use inputs::InputFile;
use item::Sink;
use line::Format;
use report::Report;
use source::Source;

/// An input that is refused does not stop the others; the summary's `error` is the first such.
pub fn import(
    store: &Store,
    inputs: Vec<ImportInput>,
    redactor: &Redactor,
    observer: &dyn ImportObserver,
) -> Result<ImportSummary> {
    let report = Report::new(observer);
    let found: Vec<_> = inputs.into_iter().flat_map(|input| input.expand(&report)).collect();
    observer.will_read(found.iter().map(InputFile::size).sum());
    let mut batch = Batch::new(store, &report);
    let mut names = SessionNames::default();
    for input in found {
        match read_input(input, redactor, &report, &mut batch, &mut names) {
            Ok(true) => report.count(|summary| summary.files += 1),
            Ok(false) => {}
            Err(error) if error.kind == Kind::InvalidInput => report.refused(error),
            Err(error) => return Err(error),
        }
    }
    batch.flush()?;
    store.write_durably(|| Ok(()))?;
    Ok(report.finish())
}

/// False for a file that merely lay in a folder, and is no transcript.
fn read_input(
    input: InputFile,
    redactor: &Redactor,
    report: &Report,
    sink: &mut dyn Sink,
    names: &mut SessionNames,
) -> Result<bool> {
    let is_named = !matches!(input, InputFile::InFolder(_));
    let path;
    let mut source = match input {
        InputFile::Stdin(stdin) => Source::new("stdin".into(), stdin, None, report)
            .or_kind(Kind::InvalidInput, || "cannot read stdin".into())?,
        InputFile::Named(given) | InputFile::InFolder(given) => {
            path = given;
            Source::of_file(&path, report).or_kind(Kind::InvalidInput, || format!("cannot read {}", path.display()))?
        }
    };
    source.redactor = redactor.clone();
    let is_transcript = read_transcripts(&mut source, sink, names)? || !source.has_text;
    if let Some(cause) = source.failure {
        return Err(Error::new(Kind::InvalidInput, format!("cannot read {} to its end: {cause}", source.name))
            .with_hint("what came before was imported; import a whole copy to add the rest"));
    }
    if is_named && !is_transcript {
        let formats =
            "vis reads its own exports and the session files of Claude Code, Codex and pi: one JSON object a line";
        return Err(Error::new(Kind::InvalidInput, format!("{} is not a transcript that vis knows", source.name))
            .with_hint(if source.is_binary { SAVE_AS_UTF8 } else { formats }));
    }
    if !is_transcript {
        report.skipped(&source.name);
    }
    Ok(is_transcript)
}

/// False if the source holds no transcript.
fn read_transcripts(source: &mut Source, sink: &mut dyn Sink, names: &mut SessionNames) -> Result<bool> {
    let mut has_any = false;
    while let Some(format) = source.next_transcript() {
        has_any = true;
        match format {
            Format::Vis => own::read(source, sink)?,
            Format::Claude => foreign::claude::read(source, sink)?,
            Format::Codex => foreign::codex::read(source, sink, names)?,
            Format::Pi => foreign::pi::read(source, sink)?,
        }
    }
    Ok(has_any)
}
