//! How a tool call presents itself to people. The shapes are those of the Vis SDK's `activity.json`.

use std::time::Instant;

use parking_lot::{Mutex, MutexGuard};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};

use super::{BlockId, EventBody, Verdict};

const MAX_LINE_BYTES: usize = 512;
/// The SDK's limit on an event is 256 KiB, with its envelope.
const MAX_BYTES: usize = 250 << 10;
const MAX_ROWS: usize = 64;

/// A call and those that it made.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Activity {
    /// That of the call itself.
    pub state: ActivityState,
    pub counts: Counts,
    /// The call itself comes first. Of many others, only the latest are kept, and those with a verdict.
    pub rows: Vec<Receipt>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ActivityState {
    #[default]
    Running,
    Succeeded,
    Failed,
    Cancelled,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Counts {
    running: u32,
    succeeded: u32,
    failed: u32,
    cancelled: u32,
}

/// One call.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Receipt {
    pub id: String,
    pub sequence: u32,
    /// The tool's name.
    pub operation: String,
    pub presenter: String,
    /// The tool's tag.
    pub signal: String,
    pub state: ActivityState,
    pub summary: String,
    pub resources: Vec<Value>,
    pub evidence: Vec<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration_ms: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub presentation: Option<Presentation>,
    /// Whether content was dropped for its size.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_truncated: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Presentation {
    #[serde(flatten)]
    pub main: Section,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sections: Vec<Section>,
    /// Calls with the same one are about one thing, and only the latest is shown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handle_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub aside: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Section {
    pub headline: String,
    pub summary: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary_format: Option<String>,
    pub content: Vec<Piece>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Piece {
    Text {
        text: String,
    },
    Heading {
        text: String,
    },
    Markdown {
        text: String,
    },
    Code(Source),
    Diff(Source),
    Table {
        columns: Vec<String>,
        rows: Vec<Vec<String>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        paths: Option<Vec<String>>,
    },
    File(Attached),
    Image(Attached),
    Video(Attached),
    Audio(Attached),
    Progress {
        label: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        value: Option<Number>,
        #[serde(skip_serializing_if = "Option::is_none")]
        total: Option<Number>,
    },
    Terminal {
        command: Vec<String>,
        lines: Vec<TerminalLine>,
        #[serde(skip_serializing_if = "Option::is_none")]
        omitted_lines: Option<u64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        exit: Option<i64>,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Source {
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    language: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Attached {
    pub attachment_id: String,
    pub label: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TerminalLine {
    pub text: String,
    stream: String,
}

impl Presentation {
    pub fn line(headline: &str, summary: &str) -> Self {
        let main = Section { headline: headline.into(), summary: summary.into(), ..Section::default() };
        Self { main, ..Self::default() }
    }

    fn tidy(&mut self) {
        let sections = self.sections.iter_mut().chain([&mut self.main]);
        let lines = sections.flat_map(|section| [&mut section.headline, &mut section.summary]);
        for line in lines.chain(&mut self.outcome).chain(&mut self.aside).chain(&mut self.handle_id) {
            line.truncate(line.floor_char_boundary(MAX_LINE_BYTES));
            *line = line.replace(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'), " ");
        }
    }
}

impl Activity {
    /// Each tool's verdicts, in order.
    pub fn verdicts(&self) -> impl Iterator<Item = (&str, Verdict)> {
        self.rows.iter().filter_map(|row| Some((&*row.operation, row.presentation.as_ref()?.verdict?)))
    }

    /// Drops the content of the oldest rows until it fits an event.
    fn fit(&mut self) {
        let size = |row: &Receipt| serde_json::to_vec(row).map_or(0, |json| json.len());
        let mut room = MAX_BYTES.saturating_sub(self.rows.len() * 3 * MAX_LINE_BYTES);
        let has_content =
            |row: &Receipt| row.presentation.as_ref().is_some_and(|it| it.main.content.len() + it.sections.len() > 0);
        for row in self.rows.iter_mut().rev().filter(|row| has_content(row)) {
            match (room.checked_sub(size(row)), &mut row.presentation) {
                (None, Some(shown)) => (shown.main.content, shown.sections, row.is_truncated) = (vec![], vec![], true),
                (left, _) => room = left.unwrap_or(room),
            }
        }
    }
}

/// Collects the activity of one of the model's calls while that runs.
#[derive(Debug)]
pub struct ActivityLog {
    block: BlockId,
    step: u32,
    entries: Mutex<Entries>,
}

#[derive(Debug, Default)]
struct Entries {
    /// With its start, and whether it shows before it has ended.
    rows: Vec<(Receipt, Instant, bool)>,
    counts: Counts,
    next: u32,
    is_published: bool,
}

impl ActivityLog {
    pub fn new(block: BlockId, step: u32) -> Self {
        Self { block, step, entries: Mutex::default() }
    }

    pub fn begin(&self, receipt: Receipt, shows_start: bool) {
        let entries = &mut *self.entries();
        (entries.next, entries.counts.running) = (entries.next + 1, entries.counts.running + 1);
        entries.rows.push((Receipt { sequence: entries.next, ..receipt }, Instant::now(), shows_start));
    }

    /// Replaces what the call showed before, and gives the event that says so.
    pub fn publish(&self, id: &str, presentation: Presentation) -> Option<EventBody> {
        self.present(id, presentation);
        self.entries().is_published = true;
        self.event()
    }

    pub fn present(&self, id: &str, mut presentation: Presentation) {
        presentation.tidy();
        if let Some((row, _, is_shown)) = self.entries().rows.iter_mut().rfind(|(row, ..)| row.id == id) {
            (row.presentation, *is_shown) = (Some(presentation), true);
        }
    }

    pub fn end(&self, id: &str, state: ActivityState) {
        let Entries { rows, counts, .. } = &mut *self.entries();
        let Some((row, start, is_shown)) = rows.iter_mut().rfind(|(row, ..)| row.id == id) else { return };
        (row.state, row.duration_ms, *is_shown) = (state, Some(start.elapsed().as_millis() as u64), true);
        counts.running -= 1;
        *match state {
            ActivityState::Succeeded => &mut counts.succeeded,
            ActivityState::Cancelled => &mut counts.cancelled,
            _ => &mut counts.failed,
        } += 1;
        let has_verdict = |row: &Receipt| row.presentation.as_ref().is_some_and(|shown| shown.verdict.is_some());
        let is_spent = |place: &usize| {
            let (row, later) = (&rows[*place].0, &rows[*place + 1..]);
            let is_overruled = || later.iter().any(|(it, ..)| it.operation == row.operation && has_verdict(it));
            row.state != ActivityState::Running && (!has_verdict(row) || is_overruled())
        };
        if let Some(place) = (1..rows.len()).find(is_spent).filter(|_| rows.len() > MAX_ROWS) {
            rows.remove(place);
        }
    }

    /// None unless a tool has published something.
    pub fn event(&self) -> Option<EventBody> {
        let activity = Box::new(self.activity().filter(|_| self.entries().is_published)?);
        Some(EventBody::BlockActivity {
            block_id: self.block,
            iteration: self.step,
            form_index: self.block.0,
            activity,
        })
    }

    /// None if no tool ran.
    pub fn activity(&self) -> Option<Activity> {
        let entries = self.entries();
        let rows = entries.rows.iter().filter(|(.., is_shown)| *is_shown).map(|(row, ..)| row.clone()).collect();
        let mut activity = Activity { state: entries.rows.first()?.0.state, counts: entries.counts, rows };
        activity.fit();
        Some(activity)
    }

    fn entries(&self) -> MutexGuard<'_, Entries> {
        self.entries.lock()
    }
}
