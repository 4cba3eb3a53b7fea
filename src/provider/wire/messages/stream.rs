//! An Anthropic Messages stream.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::protocol::{Error, Kind, Part, PartContent, Stop, ToolCall, Usage};
use crate::provider::fault::Fault;
use crate::provider::wire::decode::{self, Decoded, Decoder, Flow, OnProgress, Text, non_empty, push_part};
use crate::provider::wire::merge;

const NEEDED_EVENT_TYPES: &[&str] =
    &["message_start", "content_block_start", "content_block_delta", "message_delta", "message_stop", "error"];

#[derive(Deserialize)]
struct Event<'a> {
    #[serde(borrow, default)]
    r#type: Text<'a>,
    index: Option<u64>,
    delta: Option<Delta<'a>>,
    content_block: Option<Value>,
    message: Option<Value>,
    usage: Option<Map<String, Value>>,
    error: Option<Value>,
}

#[derive(Default, Deserialize)]
struct Delta<'a> {
    #[serde(borrow)]
    text: Option<Text<'a>>,
    thinking: Option<Text<'a>>,
    partial_json: Option<Text<'a>>,
    signature: Option<Text<'a>>,
    stop_reason: Option<String>,
    stop_details: Option<Value>,
}

/// A content block, as much of it as has come.
struct StreamedBlock {
    index: Option<u64>,
    start: Value,
    content: PartContent,
    signature: String,
    /// The input of a hosted tool's block.
    hosted_input: String,
}

#[derive(Default)]
pub struct MessagesDecoder {
    blocks: Vec<StreamedBlock>,
    counts: Map<String, Value>,
    stop_reason: Option<String>,
    stop_details: Option<Value>,
    has_ended: bool,
}

impl Decoder for MessagesDecoder {
    fn event(&mut self, data: &[u8], on_progress: OnProgress<'_>) -> Result<Flow, Fault> {
        if data == b"[DONE]" {
            return Ok(Flow::Finished);
        }
        let Some(event) = decode::parse_known::<Event<'_>>(data, NEEDED_EVENT_TYPES)? else {
            return Ok(Flow::Progress);
        };
        match &*event.r#type {
            "content_block_delta" => self.add_delta(event.index, &event.delta.unwrap_or_default(), on_progress)?,
            "content_block_start" => {
                self.start_block(event.index, event.content_block.unwrap_or_default(), on_progress)?
            }
            "message_start" => self.count(event.message.unwrap_or_default()["usage"].as_object().cloned()),
            "message_delta" => {
                let delta = event.delta.unwrap_or_default();
                self.stop_reason = delta.stop_reason.or(self.stop_reason.take());
                self.stop_details = delta.stop_details.or(self.stop_details.take());
                self.count(event.usage);
            }
            "message_stop" => {
                self.has_ended = true;
                return Ok(Flow::Finished);
            }
            name if name == "error" || event.error.is_some() => return Err(Fault::of_event(&decode::parse(data)?)),
            "ping" => return Ok(Flow::KeepAlive),
            _ => {}
        }
        Ok(Flow::Progress)
    }

    fn is_whole(&self) -> bool {
        self.has_ended && self.stop_reason.is_some()
    }

    fn assume_whole(&mut self) {
        self.has_ended = true;
        self.stop_reason.get_or_insert_with(|| "end_turn".into());
    }

    fn finish(self: Box<Self>) -> Option<Decoded> {
        let stop =
            stop(self.stop_reason.as_deref().filter(|_| self.has_ended)?, &self.stop_details.unwrap_or_default());
        let parts = self.blocks.into_iter().map(StreamedBlock::into_part).collect();
        Some(Decoded { parts, stop, usage: usage(&self.counts.into()), billed_usd: None, warning: None })
    }
}

impl MessagesDecoder {
    fn start_block(&mut self, index: Option<u64>, start: Value, on_progress: OnProgress<'_>) -> Result<(), Fault> {
        let field = |key| start[key].as_str().unwrap_or_default().to_owned();
        let (content, text) = match start["type"].as_str() {
            Some("text") => (PartContent::Text(String::new()), field("text")),
            Some("tool_use") => {
                let call = ToolCall { id: field("id"), name: field("name"), arguments: String::new() };
                (PartContent::ToolCall(call), String::new())
            }
            _ => (PartContent::Reasoning(String::new()), field("thinking")),
        };
        let block = StreamedBlock { index, content, signature: field("signature"), hosted_input: String::new(), start };
        let part = push_part(&mut self.blocks, block)?;
        decode::append(&mut self.blocks[part].content, part, &text, on_progress);
        Ok(())
    }

    fn add_delta(&mut self, index: Option<u64>, delta: &Delta<'_>, on_progress: OnProgress<'_>) -> Result<(), Fault> {
        let part = self.blocks.iter().rposition(|block| index.is_none() || block.index == index);
        let part =
            part.ok_or_else(|| Error::new(Kind::InvalidReply, "the reply adds to a block that never started"))?;
        let block = &mut self.blocks[part];
        block.signature += non_empty(&delta.signature).unwrap_or_default();
        let more = match block.content {
            PartContent::Text(_) => &delta.text,
            PartContent::ToolCall(_) => &delta.partial_json,
            PartContent::Reasoning(_) => {
                block.hosted_input += non_empty(&delta.partial_json).unwrap_or_default();
                &delta.thinking
            }
        };
        decode::append(&mut block.content, part, non_empty(more).unwrap_or_default(), on_progress);
        Ok(())
    }

    /// Later totals replace earlier ones, unless they are null.
    fn count(&mut self, counts: Option<Map<String, Value>>) {
        let mut counts = counts.unwrap_or_default();
        counts.retain(|_, count| !count.is_null());
        merge(&mut self.counts, &counts);
    }
}

impl StreamedBlock {
    fn into_part(mut self) -> Part {
        let native = match &mut self.content {
            PartContent::Text(_) => None,
            PartContent::ToolCall(call) => {
                if call.arguments.is_empty() && self.start["input"].is_object() {
                    call.arguments = self.start["input"].to_string();
                }
                None
            }
            PartContent::Reasoning(_) if self.start["type"] == "thinking" => Some(json!({"signature": self.signature})),
            PartContent::Reasoning(_) if self.start.is_object() => {
                if let Ok(input) = serde_json::from_str(&self.hosted_input) {
                    self.start["input"] = input;
                }
                Some(json!({"block": self.start}))
            }
            PartContent::Reasoning(_) => None,
        };
        Part { content: self.content, native }
    }
}

/// Here `input_tokens` leaves out what was cached.
fn usage(counts: &Value) -> Option<Usage> {
    let count = |value: &Value| value.as_u64().unwrap_or(0);
    let cache_read = count(&counts["cache_read_input_tokens"]);
    let cache_write = count(&counts["cache_creation_input_tokens"]);
    Some(Usage {
        input: counts["input_tokens"].as_u64()?.saturating_add(cache_read).saturating_add(cache_write),
        cache_read,
        cache_write,
        output: count(&counts["output_tokens"]),
        reasoning: count(&counts["output_tokens_details"]["thinking_tokens"]),
    })
}

fn stop(reason: &str, details: &Value) -> Stop {
    match reason {
        "end_turn" | "tool_use" | "stop_sequence" => Stop::Finished,
        "pause_turn" => Stop::Paused,
        "max_tokens" => decode::truncated(),
        "refusal" => decode::refused(
            details["explanation"].as_str().or(details["category"].as_str()).unwrap_or("no reason given"),
        ),
        "model_context_window_exceeded" => decode::filled_window(),
        _ => decode::unknown_stop(reason),
    }
}
