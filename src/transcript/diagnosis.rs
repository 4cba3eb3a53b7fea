//! What went wrong in a session: its failures, their causes, and calls that the model kept repeating.

use std::cmp::Reverse;
use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::protocol::{BlockId, Content, Kind, Status, ToolBlock, ToolStatus, Turn, is_shortening_note};

const MAX_MESSAGE_BYTES: usize = 500;
const MAX_SUMMARY_BYTES: usize = 200;
/// Twice is a second try.
const MIN_LOOP_CALLS: usize = 3;

/// A turn that failed or was interrupted, or a tool call that failed.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Failure {
    pub turn_id: String,
    /// The turn's place in the transcript, counted from 0.
    pub offset: usize,
    /// The kind of a turn's error; null for a tool call.
    pub kind: Option<Kind>,
    /// Null for a turn.
    pub tool: Option<String>,
    /// Null for a turn.
    pub block_id: Option<BlockId>,
    /// The turn's error, or the end of the call's output.
    pub message: String,
}

/// The failures of a whole session by cause, and its loops.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Diagnosis {
    pub failure_count: usize,
    /// The most frequent first.
    pub causes: Vec<Cause>,
    /// Oldest first.
    pub loops: Vec<Loop>,
}

/// Turns that failed with one kind of error, or calls of one tool that failed in the same words.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Cause {
    pub kind: Option<Kind>,
    pub tool: Option<String>,
    pub count: usize,
    /// One line of the latest of them.
    pub message: String,
    pub hint: Option<String>,
    /// The latest turn in which it happened.
    pub turn_id: String,
    pub offset: usize,
}

/// One call, made three times or more in a turn with the same result and no file edited between.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Loop {
    pub turn_id: String,
    pub offset: usize,
    pub tool: String,
    pub input: Value,
    pub status: ToolStatus,
    pub count: usize,
    /// The first of the calls.
    pub block_id: BlockId,
}

/// Takes a transcript a turn at a time, so that no session need be in memory whole.
#[derive(Default)]
pub struct Diagnoser {
    failures: Vec<Failure>,
    causes: HashMap<(Option<String>, String), Cause>,
    loops: Vec<Loop>,
}

impl Diagnoser {
    pub fn examine(&mut self, offset: usize, turn: &Turn) {
        let failure = |kind, tool, block_id, message: &str| {
            let message = tail(message, MAX_MESSAGE_BYTES);
            Failure { turn_id: turn.turn_id.clone(), offset, kind, tool, block_id, message }
        };
        for (id, call) in calls(turn).filter(|(_, call)| call.status == ToolStatus::Failed) {
            let output = call.output.as_deref().unwrap_or_default().trim();
            let words = call.last_words();
            self.note(failure(None, Some(call.tool.clone()), Some(id), output), gist(call, &words), &words, None);
        }
        if matches!(turn.status, Status::Failed | Status::Interrupted) {
            // An imported turn may have failed without saying why.
            let error = turn.error.as_ref();
            let (kind, message) =
                (error.map(|error| error.kind), error.map_or("no reason was recorded", |e| &e.message));
            let (first_line, hint) = (message.lines().next().unwrap_or_default(), error.and_then(|e| e.hint.clone()));
            let failure = Failure { message: message.to_owned(), ..failure(kind, None, None, "") };
            self.note(failure, format!("{kind:?}"), first_line, hint);
        }
        self.loops.extend(loops(offset, turn));
    }

    fn note(&mut self, failure: Failure, gist: String, line: &str, hint: Option<String>) {
        let key = (failure.tool.clone(), gist);
        let cause = Cause {
            kind: failure.kind,
            tool: failure.tool.clone(),
            count: self.causes.get(&key).map_or(0, |cause| cause.count) + 1,
            message: line[..line.floor_char_boundary(MAX_SUMMARY_BYTES)].to_owned(),
            hint,
            turn_id: failure.turn_id.clone(),
            offset: failure.offset,
        };
        self.causes.insert(key, cause);
        self.failures.push(failure);
    }

    /// The failures come oldest first.
    pub fn finish(self) -> (Vec<Failure>, Diagnosis) {
        let mut causes: Vec<_> = self.causes.into_iter().collect();
        causes.sort_by_cached_key(|(key, cause)| (Reverse((cause.count, cause.offset)), key.clone()));
        let causes = causes.into_iter().map(|(_, cause)| cause).collect();
        let diagnosis = Diagnosis { failure_count: self.failures.len(), causes, loops: self.loops };
        (self.failures, diagnosis)
    }
}

fn calls(turn: &Turn) -> impl Iterator<Item = (BlockId, &ToolBlock)> {
    turn.content.iter().filter_map(|block| match &block.content {
        Content::Tool(call) => Some((block.id, &**call)),
        _ => None,
    })
}

fn loops(offset: usize, turn: &Turn) -> Vec<Loop> {
    let calls: Vec<_> = calls(turn).filter(|(_, call)| call.output.is_some()).collect();
    let mut loops = Vec::new();
    for between_edits in calls.split(|(_, call)| call.diff.is_some()) {
        for same_call in repeated(between_edits, |(_, call)| (&call.tool, &call.input)) {
            for same_result in repeated(&same_call, |(_, call)| call.output.as_deref().map(without_numbers)) {
                let ((block_id, call), count) = (same_result[0], same_result.len());
                let (turn_id, tool, input) = (turn.turn_id.clone(), call.tool.clone(), call.input.clone());
                loops.push(Loop { turn_id, offset, tool, input, status: call.status, count, block_id });
            }
        }
    }
    loops.sort_by_key(|found| found.block_id);
    loops
}

/// The groups of items with one key that are large enough for a loop.
fn repeated<T: Copy, K: std::hash::Hash + Eq>(items: &[T], key: impl Fn(T) -> K) -> impl Iterator<Item = Vec<T>> {
    let mut groups: HashMap<K, Vec<T>> = HashMap::new();
    items.iter().for_each(|&item| groups.entry(key(item)).or_default().push(item));
    groups.into_values().filter(|group| group.len() >= MIN_LOOP_CALLS)
}

/// What a call's last words say apart from the path and the numbers that differ from call to call.
fn gist(call: &ToolBlock, line: &str) -> String {
    let line = match call.input.get("path").and_then(Value::as_str) {
        Some(path) if !path.is_empty() => line.replacen(&format!(" {path}"), "", 1),
        _ => line.to_owned(),
    };
    without_numbers(&line)
}

/// Times and line numbers vary where nothing else does. An exit code tells causes apart, so it stays.
fn without_numbers(text: &str) -> String {
    let mut rest = String::with_capacity(text.len());
    // The note names a new file each time.
    for c in text.split_inclusive('\n').filter(|line| !is_shortening_note(line)).flat_map(str::chars) {
        let is_exit_code = rest.ends_with("code ") || rest.ends_with(|c: char| c.is_ascii_digit());
        if !c.is_ascii_digit() || is_exit_code {
            rest.push(c);
        }
    }
    rest
}

fn tail(text: &str, max_bytes: usize) -> String {
    match text.ceil_char_boundary(text.len().saturating_sub(max_bytes)) {
        0 => text.to_owned(),
        start => format!("…{}", &text[start..]),
    }
}
