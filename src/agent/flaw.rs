//! Replies that stop without being an answer or a call. The model is told, and asked again a few times.

use super::{Agent, call_markup};
use crate::protocol::{Error, Kind, Part, PartContent, Result, ToolSpec};

/// How many flawed replies in a row are sent back.
const MAX_SENT_BACK: u32 = 3;

#[derive(Clone, Copy)]
pub(super) enum Flaw {
    Empty,
    /// The server did not recognise a tool call, and passed it on as text.
    CallAsText,
    /// The limit on a reply's length fell inside a tool call.
    CutCall,
}

impl Flaw {
    /// With a schema, JSON in the shape of a call may be just what was asked for.
    pub fn in_answer(text: &str, tools: &[ToolSpec], has_schema: bool) -> Option<Self> {
        if text.trim().is_empty() {
            return Some(Self::Empty);
        }
        let is_call =
            call_markup::has_tagged_call(text, tools) || !has_schema && call_markup::is_json_call(text, tools);
        is_call.then_some(Self::CallAsText)
    }

    fn instruction(self) -> &'static str {
        match self {
            Self::Empty => "Your reply was empty. Go on with the task, or if it is finished, give your answer.",
            Self::CallAsText => {
                "Your reply has a tool call written as text, so nothing was run. Make it again as a real tool call. \
                 If you only meant to quote it, answer again with it in a code fence."
            }
            Self::CutCall => {
                "Your reply was cut off by the limit on its length, so none of its tool calls was run. Work in smaller \
                 pieces: write the start of a long file, and add the rest in further calls."
            }
        }
    }

    fn error(self, times: u32) -> Error {
        let (kind, what, hint) = match self {
            Self::Empty => (Kind::InvalidReply, "reply was empty", "go on with `vis turn -c`, or try another model"),
            Self::CallAsText => (
                Kind::InvalidReply,
                "tool call came as text",
                "turn on the server's parser for this model's calls: `--jinja` for llama-server, \
                 `--enable-auto-tool-choice --tool-call-parser NAME` for vLLM",
            ),
            Self::CutCall => (
                Kind::ReplyTruncated,
                "reply was cut by the limit on its length",
                "ask for less at once, lower --reasoning, or raise VIS_MAX_OUTPUT_TOKENS",
            ),
        };
        Error::new(kind, format!("the model's {what} (asked {times} times)")).with_hint(hint)
    }
}

/// Whether a reply that was cut short was making a call. Some servers leave out a call that they could not finish.
pub(super) fn is_cut_in_call(parts: &[Part], tools: &[ToolSpec]) -> bool {
    let has_call = parts.iter().any(|part| match &part.content {
        PartContent::ToolCall(_) => true,
        PartContent::Text(text) => call_markup::has_tagged_call(text, tools),
        PartContent::Reasoning(_) => false,
    });
    let has_text = parts.iter().any(|part| matches!(&part.content, PartContent::Text(text) if !text.trim().is_empty()));
    !tools.is_empty() && (has_call || !has_text)
}

impl Agent<'_> {
    pub(super) fn send_back(&mut self, flaw: Flaw) -> Result<()> {
        self.flaws += 1;
        if self.flaws > MAX_SENT_BACK {
            return Err(flaw.error(self.flaws));
        }
        self.instruct(flaw.instruction())
    }
}
