//! Content blocks: what a turn shows its user, and the source of the model's history.

use std::borrow::Cow;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Activity, GivenMessage, Media, ToolOutput, Verdict, is_too_deep};

/// Begins the note that says what was left out of a command's output.
pub const SHORTENED_OUTPUT: &str = "Output is shown without";

pub fn is_shortening_note(line: &str) -> bool {
    line.strip_prefix('[').is_some_and(|note| note.starts_with(SHORTENED_OUTPUT))
}

/// A block's place in its turn, written `b1`, `b2` and so on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct BlockId(pub u32);

impl fmt::Display for BlockId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "b{}", self.0)
    }
}

impl From<BlockId> for String {
    fn from(id: BlockId) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for BlockId {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let number = text.strip_prefix('b').and_then(|digits| digits.parse().ok());
        number.map(Self).ok_or_else(|| format!("`{text}` is not a block id"))
    }
}

impl JsonSchema for BlockId {
    fn schema_name() -> Cow<'static, str> {
        "BlockId".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": "string", "description": "Unique within a turn."})
    }
}

/// One piece of a turn's content.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Block {
    pub id: BlockId,
    #[serde(flatten)]
    pub content: Content,
    /// The model reply that the block belongs to, from 1.
    pub step: u32,
    /// True for text of a reply that was cut short. It is never the answer, and never sent back.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_partial: bool,
    #[serde(skip)]
    pub replay: Option<Replay>,
}

impl Block {
    pub fn new(id: BlockId, step: u32, content: Content) -> Self {
        Self { id, content, step, is_partial: false, replay: None }
    }

    /// The block as its `content.block.started` event shows it.
    pub fn as_started(&self) -> Self {
        let content = match &self.content {
            Content::Prose { .. } => Content::Prose { markdown: String::new() },
            Content::Reasoning { .. } => Content::Reasoning { text: String::new() },
            Content::Tool(call) => {
                Content::Tool(Box::new(ToolBlock::running(call.tool.clone(), call.call_id.clone(), &call.arguments())))
            }
            _ => self.content.clone(),
        };
        Self { content, is_partial: false, replay: self.replay.clone(), ..*self }
    }
}

/// The whole prose of one model reply.
pub fn prose_of_step(blocks: &[Block], step: u32) -> String {
    let whole = blocks.iter().filter(|block| block.step == step && !block.is_partial);
    let texts = whole.filter_map(|block| match &block.content {
        Content::Prose { markdown } if !markdown.is_empty() => Some(markdown.as_str()),
        _ => None,
    });
    texts.collect::<Vec<_>>().join("\n\n")
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Content {
    Prose {
        markdown: String,
    },
    Reasoning {
        text: String,
    },
    Tool(Box<ToolBlock>),
    /// From here on the model is sent this summary in place of what came before, but for the
    /// turn's own request and its last `kept_steps` steps.
    Compaction {
        summary: String,
        kept_steps: u32,
        /// Each tool result of the kept steps is cut to this many bytes.
        kept_result_bytes: u32,
    },
    /// One run of a check. The model is not sent this.
    Check {
        name: String,
        verdict: Verdict,
        /// What it printed, shortened as for a model.
        output: String,
    },
    /// What vis itself told the model: the schema to follow, or why its answer did not do.
    Instruction {
        text: String,
        /// True for one that the model is sent ahead of the turn's request.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        is_preface: bool,
    },
    /// What an extension gave the model, where that is more than text.
    Messages {
        messages: Vec<GivenMessage>,
        /// True if from here on the model is sent these in place of all that came before.
        replaces_history: bool,
    },
    /// What an extension keeps with the session. The model is not sent this.
    Note {
        data: Value,
    },
}

impl Content {
    pub fn instruction(text: String) -> Self {
        Self::Instruction { text, is_preface: false }
    }

    pub fn replaces_history(&self) -> bool {
        matches!(self, Self::Messages { replaces_history: true, .. })
    }

    /// The verdicts that this content adds to the turn's checks.
    pub fn verdicts(&self) -> Vec<(&str, Verdict)> {
        match self {
            Self::Check { name, verdict, .. } => vec![(name, *verdict)],
            Self::Tool(call) => call.activity.iter().flat_map(|activity| activity.verdicts()).collect(),
            _ => Vec::new(),
        }
    }

    /// The text that deltas add to.
    pub fn text_mut(&mut self) -> Option<&mut String> {
        match self {
            Self::Prose { markdown: text } | Self::Reasoning { text } => Some(text),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ToolBlock {
    pub tool: String,
    pub call_id: String,
    pub status: ToolStatus,
    /// The arguments; the model's own text where that is no JSON object.
    pub input: Value,
    /// What the model was told, but see `same_as`; null until the call ends.
    pub output: Option<String>,
    /// How the call presents itself to people; null if no tool ran.
    pub activity: Option<Box<Activity>>,
    /// A unified diff of what the call changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
    /// Images and PDFs that the model was given with the output.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub media: Vec<Media>,
    /// What an extension's tool keeps with its result, or the `session_ids` of sub-agents. The model is not sent this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub details: Option<Value>,
    /// The call as an extension's tool draws it, in plain text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rendered: Option<String>,
    /// The id of an earlier `read` with the same output. While that is in the history, a note is sent in place of this one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub same_as: Option<String>,
}

impl ToolBlock {
    /// A call that has no result yet. `arguments` is JSON text, perhaps malformed.
    pub fn running(tool: String, call_id: String, arguments: &str) -> Self {
        let input = match serde_json::from_str(arguments) {
            Ok(object @ Value::Object(_)) if !is_too_deep(&object) => object,
            _ if arguments.trim().is_empty() => Value::Object(Default::default()),
            _ => Value::String(arguments.to_owned()),
        };
        Self {
            tool,
            call_id,
            status: ToolStatus::Running,
            input,
            output: None,
            activity: None,
            diff: None,
            media: vec![],
            details: None,
            rendered: None,
            same_as: None,
        }
    }

    /// Ends the call with its tool's output.
    pub fn finish(&mut self, status: ToolStatus, output: ToolOutput) {
        self.status = status;
        self.output = Some(output.text);
        self.diff = output.diff;
        self.media = output.media;
        self.activity = output.activity;
        self.rendered = output.rendered;
        self.details = output.details.filter(|details| !is_too_deep(details));
    }

    /// The output's last line, which mostly says why a call failed. A closing note in brackets, such as
    /// an exit code, comes with the line before it.
    pub fn last_words(&self) -> String {
        let lines = self.output.as_deref().unwrap_or_default().lines().rev();
        let mut lines = lines.map(str::trim).filter(|line| !line.is_empty() && !is_shortening_note(line));
        let last = lines.next().unwrap_or_default();
        match lines.next().filter(|_| last.starts_with('[') && last.ends_with(']')) {
            Some(before) => format!("{before} {last}"),
            None => last.to_owned(),
        }
    }

    /// The arguments as JSON text.
    pub fn arguments(&self) -> String {
        match &self.input {
            Value::String(malformed) => malformed.clone(),
            object => object.to_string(),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ToolStatus {
    Running,
    Completed,
    Failed,
    Cancelled,
}

/// What it takes to send a block back to its model exactly as it came.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Replay {
    /// The prefix version that the block was made under. Under any other, `native` is void.
    pub prefix: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub native: Option<Value>,
    /// A call's arguments, where the model spelled them otherwise than we would.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub arguments: Option<String>,
}
