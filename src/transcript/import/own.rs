//! Reads an export of vis.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;

use super::item::{Item, Sink};
use super::line::Line;
use super::source::Source;
use crate::protocol::{Attachment, ChangeSet, ChangedBy, Error, Kind, Media, Result};
use crate::secret::Redactor;
use crate::store::StoredTurn;
use crate::transcript::format::{AttachmentLine, ContentLine, SessionLine, TurnLine, VERSION};
use crate::transcript::redacted_files::RedactedFiles;

/// The session whose lines are being read.
#[derive(Default)]
struct OpenSession {
    id: Option<String>,
    turns_to_come: usize,
    files: RedactedFiles,
}

pub(super) fn read(source: &mut Source, sink: &mut dyn Sink) -> Result<()> {
    let mut current = OpenSession::default();
    let mut damaged_lines = source.report.damaged_lines();
    while let Some(line) = source.next_line() {
        if source.report.damaged_lines() != damaged_lines {
            damaged_lines = source.report.damaged_lines();
            sink.push(Item::Gap, 0)?;
        }
        let (size, held_secret) = (line.text.len(), source.redactor.is_in(&line.text));
        if line.kind == "vis.session" {
            std::mem::take(&mut current).end(source);
            if let Some(header) = header(source, &line)? {
                current =
                    OpenSession { id: Some(header.id.clone()), turns_to_come: header.turns, ..OpenSession::default() };
                let (session, prefix) = header.into_parts();
                sink.push(Item::Session(Box::new((session, prefix))), size)?;
                if held_secret {
                    sink.push(Item::Gap, 0)?;
                }
            }
            continue;
        }
        let read = match line.kind.as_str() {
            "vis.content" => source.parse(&line).map(content),
            "vis.attachment" => source.parse(&line).map(attachment),
            "vis.turn" => source.parse(&line).map(turn),
            _ => None,
        };
        match read {
            Some(Ok((session_id, mut item))) if Some(&session_id) == current.id.as_ref() => {
                if matches!(item, Item::Turn(..)) {
                    current.turns_to_come = current.turns_to_come.saturating_sub(1);
                }
                if current.clean_files(&mut item, &source.redactor) || held_secret {
                    sink.push(Item::Gap, 0)?;
                }
                sink.push(item, size)?;
            }
            Some(Ok(_)) => source.damaged(line.position, "it does not follow the `vis.session` line of its session"),
            Some(Err(cause)) => source.damaged(line.position, cause),
            None => {}
        }
    }
    current.end(source);
    Ok(())
}

impl OpenSession {
    /// Says whether the item is a file that held a secret.
    fn clean_files(&mut self, item: &mut Item, redactor: &Redactor) -> bool {
        if let Item::Attachment(file, _) = item {
            file.for_model.iter_mut().chain([&mut file.media]).for_each(|media| self.files.repoint(media));
        }
        if let Item::Content(content) = item { self.files.clean(content, redactor) } else { false }
    }

    fn end(self, source: &Source) {
        if let (Some(id), missing @ 1..) = (self.id, self.turns_to_come) {
            source.report.warn(&format!("{}: session {id} lacks {missing} of its turns", source.name));
        }
    }
}

fn header(source: &Source, line: &Line) -> Result<Option<SessionLine>> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u64,
    }
    let Some(Versioned { version }) = source.parse(line) else { return Ok(None) };
    if version > VERSION {
        let message = format!(
            "{}:{}: the export has format version {version}, and this vis reads up to {VERSION}",
            source.name, line.position.number
        );
        return Err(Error::new(Kind::InvalidInput, message).with_hint("upgrade vis to import it"));
    }
    let header = source.parse::<SessionLine>(line);
    if header.as_ref().is_some_and(|header| header.id.trim().is_empty() || header.id != header.id.to_lowercase()) {
        source.damaged(line.position, "a session needs an `id` in lower case");
        return Ok(None);
    }
    Ok(header)
}

/// An item and the id of its session, or what is wrong with it.
type ParsedItem = Result<(String, Item), &'static str>;

fn content(line: ContentLine) -> ParsedItem {
    let media = Media::new("", "", BASE64_STANDARD.decode(line.base64).map_err(|_| "its content is not base64")?);
    if media.sha256 != line.sha256 {
        return Err("its content does not match its hash");
    }
    Ok((line.session_id, Item::Content(media)))
}

fn attachment(AttachmentLine { session_id, attachment, for_model, pending }: AttachmentLine) -> ParsedItem {
    Ok((session_id, Item::Attachment(Box::new(Attachment { for_model, ..attachment }), pending)))
}

fn turn(TurnLine { mut turn, standing, idempotency, mut replay, changes }: TurnLine) -> ParsedItem {
    if !turn.status.is_final() || turn.completed_at.is_none() {
        return Err("its turn has not ended");
    }
    if !turn.content.is_sorted_by(|a, b| a.id < b.id) {
        return Err("the ids of its blocks do not rise");
    }
    turn.content.iter_mut().for_each(|block| block.replay = replay.remove(&block.id));
    // A transcript has no say in which folder `apply` and `undo` write to.
    let changes = changes.filter(|set| set.by != ChangedBy::Apply).map(|set| ChangeSet { workspace: None, ..set });
    Ok((turn.session_id.clone(), Item::Turn(Box::new(StoredTurn { turn, standing, idempotency }), changes)))
}
