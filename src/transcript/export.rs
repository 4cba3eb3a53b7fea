//! Writes a stored session as the lines of an export.

use std::collections::HashSet;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::format::{AttachmentLine, ContentLine, ExportLine, SessionLine, TurnLine};
use super::redacted_files::RedactedFiles;
use crate::file::searchable_text;
use crate::protocol::{ChangeSet, Content, Context, Error, Kind, Media, Result, ToolStatus, Turn, Version};
use crate::secret::Redactor;
use crate::store::{SecretCopies, SessionKey, Store, StoredAttachment, StoredTurn, TurnKey};

/// Gives the session's lines to `write`, all from one snapshot. Returns how many turns had not ended.
pub fn export(
    store: &Store,
    key: SessionKey,
    redactor: &Redactor,
    write: &mut dyn FnMut(&ExportLine) -> Result<()>,
) -> Result<usize> {
    store.read(|| {
        let (session, turns) = (store.session(key)?, store.all_turns(key)?);
        let (session_id, mut line) = (session.id.clone(), SessionLine::new(session, store.prefix(key)?, turns.len()));
        let is_altered = redactor.clean_record(&mut line)?;
        write(&ExportLine::Session(Box::new(line)))?;
        let mut writer = Writer {
            store,
            write,
            session_id,
            written: HashSet::new(),
            redactor,
            files: RedactedFiles::default(),
            is_altered,
        };
        store.attachments(key)?.into_iter().try_for_each(|stored| writer.attachment(stored))?;
        turns.into_iter().try_for_each(|turn| writer.turn(turn))?;
        Ok(store.unfinished_turns(key)?.len())
    })
}

struct Writer<'a> {
    store: &'a Store,
    write: &'a mut dyn FnMut(&ExportLine) -> Result<()>,
    session_id: String,
    /// The hashes of the contents so far.
    written: HashSet<String>,
    /// For secrets that were not yet known when they were stored.
    redactor: &'a Redactor,
    files: RedactedFiles,
    /// Whether a secret was taken out. What a provider signed holds only after the very history that it saw.
    is_altered: bool,
}

impl Writer<'_> {
    fn content(&mut self, media: &Media) -> Result<()> {
        if !self.written.insert(media.sha256.clone()) {
            return Ok(());
        }
        let mut media = media.clone();
        self.store.load_bytes(&mut media)?;
        self.is_altered |= self.files.clean(&mut media, self.redactor);
        let (session_id, base64) = (self.session_id.clone(), BASE64_STANDARD.encode(&media.bytes));
        (self.write)(&ExportLine::Content(ContentLine { session_id, sha256: media.sha256, base64 }))
    }

    fn attachment(&mut self, StoredAttachment { mut attachment, pending, .. }: StoredAttachment) -> Result<()> {
        let mut for_model = attachment.for_model.take();
        std::iter::once(&attachment.media).chain(&for_model).try_for_each(|media| self.content(media))?;
        for_model.iter_mut().chain([&mut attachment.media]).for_each(|media| self.files.repoint(media));
        let line = AttachmentLine { session_id: self.session_id.clone(), attachment, for_model, pending };
        (self.write)(&ExportLine::Attachment(Box::new(line)))
    }

    /// A file that holds a secret is left out: redacted, it would be applied with the secret gone.
    fn changes(&mut self, key: TurnKey, set: ChangeSet) -> Result<ChangeSet> {
        let mut set = self.store.with_contents(key.session(), set, SecretCopies::Withheld)?;
        for version in set.versions_mut() {
            let Some(file) = version.kept() else { continue };
            let bytes = file.bytes().or_kind(Kind::Store, || "the store's copy of a changed file is damaged".into())?;
            if self.redactor.is_in(&searchable_text(&bytes)) {
                *version = Version::NotKept;
            } else {
                self.content(&Media::new("", "", bytes))?;
            }
        }
        Ok(ChangeSet { workspace: None, ..set })
    }

    fn turn(&mut self, key: TurnKey) -> Result<()> {
        let StoredTurn { mut turn, standing, idempotency } = self.store.stored_turn(key)?;
        if !turn.status.is_final() {
            let at = self.store.last_event_time(key)?.unwrap_or(turn.created_at);
            end_as_it_stands(&mut turn, at);
        }
        for block in &turn.content {
            if let Content::Tool(call) = &block.content {
                call.media.iter().try_for_each(|media| self.content(media))?;
            }
        }
        let replay = turn.content.iter_mut().filter_map(|block| Some((block.id, block.replay.take()?))).collect();
        turn.attachments.iter_mut().for_each(|attachment| self.files.repoint(&mut attachment.media));
        let changes = self.store.turn_changes(key)?.map(|set| self.changes(key, set)).transpose()?;
        let mut line = TurnLine { turn, standing, idempotency, replay, changes };
        self.is_altered |= self.redactor.clean_record(&mut line)?;
        if self.is_altered {
            line.replay.values_mut().for_each(|replay| replay.native = None);
        }
        (self.write)(&ExportLine::Turn(Box::new(line)))
    }
}

/// Makes a copy of a turn that is under way into one that another store can keep.
pub(super) fn end_as_it_stands(turn: &mut Turn, at: i64) {
    cancel_open_calls(turn);
    let error = Error::new(Kind::Interrupted, "the transcript ends before the turn does")
        .with_hint("if the turn went on, importing a later transcript completes it");
    turn.end(Some(error), at);
}

pub(super) fn cancel_open_calls(turn: &mut Turn) {
    for block in &mut turn.content {
        match &mut block.content {
            Content::Tool(call) if call.status == ToolStatus::Running => call.status = ToolStatus::Cancelled,
            _ => {}
        }
    }
}
