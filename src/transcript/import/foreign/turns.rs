//! Builds the turns of a session from the requests, replies and results that a reader finds.

use std::collections::HashMap;

use serde_json::Value;

use super::fields::{MessageContent, derived_id};
use crate::file;
use crate::protocol::{
    Attachment, Audience, Block, BlockId, Content, Error, Kind, Media, Result, Session, Tokens, ToolBlock, ToolStatus,
    Turn, prose_of_step, title_from,
};
use crate::store::{StoredTurn, TurnRole};
use crate::transcript::export::{cancel_open_calls, end_as_it_stands};
use crate::transcript::import::inputs::Program;
use crate::transcript::import::item::{Item, Sink};

/// What a transcript has said so far of how a turn ends.
#[derive(Debug, Default, PartialEq)]
pub(super) enum Outcome {
    /// Completed if the last reply is prose alone.
    #[default]
    Unstated,
    UnderWay,
    Completed,
    Failed(Error),
}

impl Outcome {
    pub fn cancelled() -> Self {
        Self::Failed(Error::new(Kind::Cancelled, "the user stopped the turn"))
    }

    pub fn truncated() -> Self {
        Self::Failed(Error::new(Kind::ReplyTruncated, "the reply reached the output limit"))
    }

    pub fn provider_failed(message: &str) -> Self {
        let message = if message.is_empty() { "the request to the model failed" } else { message };
        Self::Failed(Error::new(Kind::ProviderUnavailable, message))
    }
}

pub(super) struct TurnBuilder<'a> {
    sink: &'a mut dyn Sink,
    session_id: String,
    /// Held back until there is a turn, so that an empty transcript adds no session.
    session: Option<Session>,
    open_turn: Option<OpenTurn>,
    /// When the latest turn began, and how many before it began then too.
    latest_start: Option<(i64, u32)>,
    file_count: u32,
    /// The time of the line that is being read.
    pub now: i64,
    /// Whether a turn that begins now was copied from the session's parent.
    pub is_inherited: bool,
    pub provider: String,
    pub model: String,
}

#[derive(Default)]
struct OpenTurn {
    stored: StoredTurn,
    outcome: Outcome,
    last_active_at: i64,
    is_in_step: bool,
    /// The places of the calls that have no result yet, by their ids.
    open_calls: HashMap<String, Vec<usize>>,
    bytes: usize,
}

impl<'a> TurnBuilder<'a> {
    pub fn new(program: Program, session: Session, sink: &'a mut dyn Sink) -> Self {
        Self {
            sink,
            session_id: session.id.clone(),
            now: session.created_at,
            session: Some(Session { channel: program.name().into(), ..session }),
            open_turn: None,
            latest_start: None,
            file_count: 0,
            is_inherited: false,
            provider: String::new(),
            model: String::new(),
        }
    }

    /// Names the session's parent, unless it has one or its first turn is stored.
    pub fn adopt_parent(&mut self, id: Option<String>) {
        if let Some(session) = self.session.as_mut().filter(|session| session.parent_id.is_none()) {
            session.parent_id = id;
        }
    }

    /// Begins a turn. `id` is that of the line, in formats where it never changes.
    pub fn request(&mut self, id: Option<&str>, said: MessageContent) -> Result<()> {
        self.push_turn()?;
        self.open_turn = Some(self.begin_turn(id, said));
        Ok(())
    }

    fn begin_turn(&mut self, id: Option<&str>, said: MessageContent) -> OpenTurn {
        let repeats = self.latest_start.filter(|(at, _)| *at == self.now).map_or(0, |(_, repeats)| repeats + 1);
        self.latest_start = Some((self.now, repeats));
        let turn_id = match id {
            Some(id) => derived_id(&[&self.session_id, id]),
            None => derived_id(&[&self.session_id, &format!("{} {repeats}", self.now), &said.text]),
        };
        let bytes = said.text.len() + said.files.iter().map(Vec::len).sum::<usize>();
        let files = said.files.into_iter().enumerate();
        let turn = Turn {
            attachments: files
                .map(|(n, bytes)| self.attachment(derived_id(&[&turn_id, &n.to_string()]), bytes))
                .collect(),
            turn_id,
            session_id: self.session_id.clone(),
            request: said.text,
            provider: self.provider.clone(),
            model: self.model.clone(),
            created_at: self.now,
            started_at: Some(self.now),
            ..Turn::default()
        };
        let standing = if self.is_inherited { TurnRole::Inherited } else { TurnRole::Own };
        let stored = StoredTurn { turn, standing, idempotency: None };
        OpenTurn { stored, last_active_at: self.now, bytes, ..OpenTurn::default() }
    }

    fn attachment(&mut self, id: String, bytes: Vec<u8>) -> Attachment {
        let media = Media::new(self.filename(&bytes), file::media_type(&bytes), bytes.as_slice());
        let for_model = for_model(&media.filename, bytes);
        Attachment {
            id,
            version: 1,
            kind: media.kind(),
            audience: if for_model.is_some() { Audience::Both } else { Audience::User },
            created_at: self.now,
            media,
            for_model,
        }
    }

    fn filename(&mut self, bytes: &[u8]) -> String {
        self.file_count += 1;
        match file::signed_media_type(bytes).and_then(|media_type| media_type.split_once('/')) {
            Some(("image", extension)) => format!("image-{}.{extension}", self.file_count),
            Some((_, extension)) => format!("document-{}.{extension}", self.file_count),
            None => format!("file-{}", self.file_count),
        }
    }

    /// The turn that is under way. What comes before any request makes a turn that has none.
    fn open_turn(&mut self) -> &mut OpenTurn {
        let open_turn = self.open_turn.take().unwrap_or_else(|| self.begin_turn(None, MessageContent::default()));
        self.open_turn.insert(open_turn)
    }

    /// The next block begins another reply.
    pub fn end_step(&mut self) {
        if let Some(open_turn) = &mut self.open_turn {
            open_turn.is_in_step = false;
        }
    }

    pub fn prose(&mut self, text: &str) {
        if !text.trim().is_empty() {
            self.add_to_reply(Content::Prose { markdown: text.into() }, text.len());
        }
    }

    pub fn reasoning(&mut self, text: &str) {
        if !text.trim().is_empty() {
            self.add_to_reply(Content::Reasoning { text: text.into() }, text.len());
        }
    }

    /// `arguments` is an object, or JSON text.
    pub fn call(&mut self, id: &str, name: &str, arguments: &Value) {
        let arguments = match arguments {
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        let name = if name.is_empty() { "unknown" } else { name };
        let call = ToolBlock::running(name.into(), id.into(), &arguments);
        self.add_to_reply(Content::Tool(Box::new(call)), arguments.len());
    }

    fn add_to_reply(&mut self, content: Content, bytes: usize) {
        let (now, provider, model) = (self.now, self.provider.clone(), self.model.clone());
        let open_turn = self.open_turn();
        if !std::mem::replace(&mut open_turn.is_in_step, true) {
            let turn = &mut open_turn.stored.turn;
            turn.iteration_count += 1;
            turn.provider = provider;
            turn.model = model;
        }
        open_turn.outcome = Outcome::Unstated;
        open_turn.last_active_at = now;
        open_turn.add(content, bytes);
    }

    /// Marks the reply as cut short, so that it is neither the answer nor sent to a model.
    pub fn cut_step(&mut self) {
        let Some(open_turn) = self.open_turn.as_mut().filter(|open_turn| open_turn.is_in_step) else { return };
        let Turn { content, iteration_count, .. } = &mut open_turn.stored.turn;
        let step = content.iter_mut().rev().take_while(|block| block.step == *iteration_count);
        step.for_each(|block| block.is_partial = true);
    }

    /// A result that answers no open call of the turn is dropped.
    pub fn result(&mut self, call_id: &str, said: MessageContent, is_error: bool) {
        let mut output = said.text;
        let mut media = Vec::new();
        for bytes in said.files {
            match for_model(&self.filename(&bytes), bytes) {
                Some(file) => media.push(file),
                None => output += "\n[an image that could not be read was left out]",
            }
        }
        let Some(open_turn) = &mut self.open_turn else { return };
        let Some(place) = open_turn.open_calls.get_mut(call_id).and_then(Vec::pop) else { return };
        let Content::Tool(call) = &mut open_turn.stored.turn.content[place].content else { return };
        open_turn.bytes += output.len() + media.iter().map(|media| media.bytes.len()).sum::<usize>();
        open_turn.last_active_at = self.now;
        call.status = if is_error { ToolStatus::Failed } else { ToolStatus::Completed };
        call.output = Some(output);
        call.media = media;
    }

    /// A command that the user ran by hand is a turn of one call, whose id this gives.
    pub fn shell_command(&mut self, id: Option<&str>, command: &str) -> Result<String> {
        self.request(id, MessageContent { text: format!("!{command}"), files: Vec::new() })?;
        let call_id = self.open_turn().stored.turn.turn_id.clone();
        self.call(&call_id, "bash", &serde_json::json!({"command": command}));
        self.end(Outcome::Completed);
        Ok(call_id)
    }

    /// From here on a model is sent `summary` in place of all that came before.
    pub fn compaction(&mut self, summary: &str) {
        if let Some(open_turn) = self.open_turn.as_mut().filter(|_| !summary.trim().is_empty()) {
            open_turn.is_in_step = false;
            open_turn.add(
                Content::Compaction { summary: summary.into(), kept_steps: 0, kept_result_bytes: 0 },
                summary.len(),
            );
        }
    }

    pub fn spend(&mut self, tokens: Tokens, cost_usd: Option<f64>) {
        let Some(OpenTurn { stored: StoredTurn { turn, .. }, .. }) = &mut self.open_turn else { return };
        turn.tokens += tokens;
        // No real reply costs this much, and a sum must stay finite.
        if let Some(cost) = cost_usd.filter(|cost| *cost > 0.0 && *cost < 1e9) {
            *turn.cost_usd.get_or_insert(0.0) += cost;
        }
    }

    /// Says how the turn ends, unless another reply follows.
    pub fn end(&mut self, outcome: Outcome) {
        if let Some(open_turn) = &mut self.open_turn {
            open_turn.outcome = outcome;
            open_turn.last_active_at = self.now;
        }
    }

    /// For a turn whose end should have been told, and was not.
    pub fn mark_under_way(&mut self) {
        if let Some(open_turn) = &mut self.open_turn {
            open_turn.outcome = Outcome::UnderWay;
        }
    }

    /// Takes back the latest turns.
    pub fn roll_back(&mut self, count: u64) -> Result<()> {
        self.push_turn()?;
        if self.session.is_some() { Ok(()) } else { self.sink.push(Item::RolledBack(count), 0) }
    }

    /// Call after the last line of a transcript that took the place of an earlier one at the time `at`.
    pub fn supersede(&mut self, at: i64) -> Result<()> {
        self.push_turn()?;
        if let Some(session) = self.session.take() {
            self.sink.push(Item::Session(Box::new((session, None))), 0)?;
        }
        self.sink.push(Item::Reverted(at), 0)
    }

    /// `titles` are those that the program gave the session, the best last.
    pub fn finish(mut self, titles: Vec<String>) -> Result<()> {
        self.push_turn()?;
        let titles: Vec<_> = titles.into_iter().filter(|title| !title.trim().is_empty()).collect();
        if self.session.is_some() || titles.is_empty() { Ok(()) } else { self.sink.push(Item::Titles(titles), 0) }
    }

    fn push_turn(&mut self) -> Result<()> {
        let Some(open_turn) = self.open_turn.take() else { return Ok(()) };
        let (bytes, stored) = (open_turn.bytes, open_turn.close());
        if let Some(mut session) = self.session.take() {
            session.title = title_from(&stored.turn.request);
            if session.created_at == 0 {
                session.created_at = stored.turn.created_at;
            }
            self.sink.push(Item::Session(Box::new((session, None))), 0)?;
        }
        for attachment in &stored.turn.attachments {
            self.sink.push(Item::Attachment(Box::new(attachment.clone()), None), 0)?;
        }
        self.sink.push(Item::Turn(Box::new(stored), None), bytes + size_of::<StoredTurn>())
    }
}

/// None for anything that would make a provider refuse the session.
fn for_model(filename: &str, bytes: Vec<u8>) -> Option<Media> {
    file::signed_media_type(&bytes)?;
    file::load_media(filename, bytes).ok()
}

impl OpenTurn {
    fn add(&mut self, content: Content, bytes: usize) {
        let turn = &mut self.stored.turn;
        if let Content::Tool(call) = &content {
            self.open_calls.entry(call.call_id.clone()).or_default().push(turn.content.len());
        }
        turn.content.push(Block::new(BlockId(turn.content.len() as u32 + 1), turn.iteration_count, content));
        self.bytes += bytes + size_of::<Block>();
    }

    fn close(mut self) -> StoredTurn {
        let turn = &mut self.stored.turn;
        let at = self.last_active_at.max(turn.created_at);
        let answer = prose_of_step(&turn.content, turn.iteration_count);
        let mut last_step = turn.content.iter().rev().take_while(|block| block.step == turn.iteration_count);
        let has_answered = !answer.is_empty() && !last_step.any(|block| matches!(block.content, Content::Tool(_)));
        cancel_open_calls(turn);
        match self.outcome {
            Outcome::Failed(error) => turn.end(Some(error), at),
            Outcome::Unstated if !has_answered => end_as_it_stands(turn, at),
            Outcome::UnderWay => end_as_it_stands(turn, at),
            Outcome::Unstated | Outcome::Completed => {
                turn.answer = Some(answer).filter(|answer| !answer.is_empty());
                turn.end(None, at);
            }
        }
        self.stored
    }
}
