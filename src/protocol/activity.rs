//! How a tool call presents itself to people. The shapes are those of the Vis SDK's `activity.json`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};

use super::Verdict;

const MAX_LINE_BYTES: usize = 512;
/// The SDK's limit on an event is 256 KiB, with its envelope.
const MAX_BYTES: usize = 250 << 10;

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
    pub(super) running: u32,
    pub(super) succeeded: u32,
    pub(super) failed: u32,
    pub(super) cancelled: u32,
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

    /// Makes each heading and label one short line.
    pub(super) fn tidy(&mut self) {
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
    pub(super) fn fit(&mut self) {
        let size = |row: &Receipt| serde_json::to_vec(row).map_or(0, |json| json.len());
        let mut room = MAX_BYTES.saturating_sub(self.rows.len() * 3 * MAX_LINE_BYTES);
        let has_content =
            |row: &Receipt| row.presentation.as_ref().is_some_and(|it| it.main.content.len() + it.sections.len() > 0);
        for row in self.rows.iter_mut().rev().filter(|row| has_content(row)) {
            if let Some(left) = room.checked_sub(size(row)) {
                room = left;
            } else if let Some(presentation) = &mut row.presentation {
                presentation.main.content.clear();
                presentation.sections.clear();
                row.is_truncated = true;
            }
        }
    }
}
