//! Replies that stop without being an answer or a call. The model is told, and asked again a few times.

use super::call_markup;
use crate::protocol::{Error, Kind, Part, PartContent, ToolSpec};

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

    pub fn instruction(self) -> &'static str {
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

    pub fn error(self, times: u32) -> Error {
        let message = |what: &str| format!("the model's {what} (asked {times} times)");
        match self {
            Self::Empty => Error::new(Kind::InvalidReply, message("reply was empty"))
                .with_hint("go on with `vis turn -c`, or try another model"),
            Self::CallAsText => Error::new(Kind::InvalidReply, message("tool call came as text")).with_hint(
                "turn on the server's parser for this model's calls: `--jinja` for llama-server, \
                 `--enable-auto-tool-choice --tool-call-parser NAME` for vLLM",
            ),
            Self::CutCall => {
                Error::from_provider(Kind::ReplyTruncated, message("reply was cut by the limit on its length"))
            }
        }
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
