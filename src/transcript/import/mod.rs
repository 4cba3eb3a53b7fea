//! Imports transcripts: a reader for each format gives items, and a batch merges them into the store.

mod batch;
mod decode;
mod foreign;
mod inputs;
mod line;
mod merge;
mod own;
mod report;
mod source;
#[cfg(test)]
mod tests;

pub use inputs::{ImportInput, Program};
pub use report::{ImportObserver, ImportSummary};

use crate::protocol::{Attachment, ChangeSet, Context, Error, Kind, Media, Prefix, Result, Session};
use crate::secret::Redactor;
use crate::store::{Pending, Store, StoredTurn};
use batch::Batch;
use inputs::Found;
use line::Format;
use report::Report;
use source::Source;

/// A piece of a transcript. Each belongs to the `Session` before it.
#[derive(Debug)]
enum Item {
    /// With its prefix and that one's version.
    Session(Box<(Session, Option<(Prefix, u32)>)>),
    /// Those that the other program gave the session, the best last.
    Titles(Vec<String>),
    /// Bytes that later items refer to by their hash.
    Content(Media),
    /// Comes before the turn that lists it.
    Attachment(Box<Attachment>, Option<Pending>),
    Turn(Box<StoredTurn>, Option<ChangeSet>),
    /// A line was lost or altered here.
    Gap,
}

trait Sink {
    /// `bytes` is roughly the memory that the item takes.
    fn push(&mut self, item: Item, bytes: usize) -> Result<()>;
}

/// An input that is refused does not stop the others; the summary's `error` is the first such.
pub fn import(
    store: &Store,
    inputs: Vec<ImportInput>,
    redactor: &Redactor,
    observer: &dyn ImportObserver,
) -> Result<ImportSummary> {
    let report = Report::new(observer);
    let found: Vec<_> = inputs.into_iter().flat_map(|input| input.expand(&report)).collect();
    observer.will_read(found.iter().map(Found::size).sum());
    let mut batch = Batch::new(store, &report);
    for input in found {
        match read_input(input, redactor, &report, &mut batch) {
            Ok(true) => report.count(|summary| summary.files += 1),
            Ok(false) => report.count(|summary| summary.files_skipped += 1),
            Err(error) if error.kind == Kind::InvalidInput => report.refused(error),
            Err(error) => return Err(error),
        }
    }
    batch.flush()?;
    store.write_durably(|| Ok(()))?;
    Ok(report.finish())
}

/// False for a file that merely lay in a folder, and is no transcript.
fn read_input(input: Found, redactor: &Redactor, report: &Report, sink: &mut dyn Sink) -> Result<bool> {
    let is_named = !matches!(input, Found::InFolder(_));
    let path;
    let mut source = match input {
        Found::Stdin(stdin) => Source::new("stdin".into(), stdin, None, report)
            .or_kind(Kind::InvalidInput, || "cannot read stdin".into())?,
        Found::Named(given) | Found::InFolder(given) => {
            path = given;
            Source::of_file(&path, report).or_kind(Kind::InvalidInput, || format!("cannot read {}", path.display()))?
        }
    };
    source.redactor = redactor.clone();
    let is_transcript = read_transcripts(&mut source, sink)? || !source.has_text;
    if let Some(cause) = source.failure {
        return Err(Error::new(Kind::InvalidInput, format!("cannot read {} to its end: {cause}", source.name))
            .with_hint("what came before was imported; import a whole copy to add the rest"));
    }
    if is_named && !is_transcript {
        return Err(Error::new(Kind::InvalidInput, format!("{} is not a transcript that vis knows", source.name))
            .with_hint(
                "vis reads its own exports and the session files of Claude Code, Codex and pi: one JSON object a line",
            ));
    }
    Ok(is_transcript)
}

/// False if there was none.
fn read_transcripts(source: &mut Source, sink: &mut dyn Sink) -> Result<bool> {
    let mut has_any = false;
    while let Some(format) = source.next_transcript() {
        has_any = true;
        match format {
            Format::Vis => own::read(source, sink)?,
            Format::Claude => foreign::claude::read(source, sink)?,
            Format::Codex => foreign::codex::read(source, sink)?,
            Format::Pi => foreign::pi::read(source, sink)?,
        }
    }
    Ok(has_any)
}
