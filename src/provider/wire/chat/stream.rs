//! A Chat Completions stream, as the many servers of that format really send it.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Map, Value, json};

use super::content::Content;
use crate::protocol::{Error, Kind, Part, PartContent, Stop, ToolCall};
use crate::provider::fault::Fault;
use crate::provider::wire::calls::is_safe_id;
use crate::provider::wire::decode::{
    self, Decoded, Decoder, Flow, OnProgress, OpenAiUsage, Text, non_empty, push_part,
};
use crate::provider::wire::event_template::EventTemplate;

#[derive(Deserialize)]
struct Chunk<'a> {
    #[serde(borrow)]
    choices: Option<Vec<Choice<'a>>>,
    usage: Option<Box<OpenAiUsage>>,
    error: Option<Value>,
    x_groq: Option<GroqExtras>,
}

#[derive(Default, Deserialize)]
struct GroqExtras {
    usage: Option<Box<OpenAiUsage>>,
    /// Why the stream was stopped early.
    error: Option<Value>,
}

#[derive(Deserialize)]
struct Choice<'a> {
    index: Option<u64>,
    #[serde(borrow)]
    delta: Option<Delta<'a>>,
    finish_reason: Option<Text<'a>>,
    /// What OpenRouter was told by the model's own provider.
    native_finish_reason: Option<Text<'a>>,
    error: Option<Value>,
}

#[derive(Deserialize)]
struct Delta<'a> {
    #[serde(borrow, default)]
    content: Content<'a>,
    refusal: Option<Text<'a>>,
    reasoning_content: Option<Text<'a>>,
    reasoning: Option<Text<'a>>,
    reasoning_text: Option<Text<'a>>,
    reasoning_details: Option<Vec<Map<String, Value>>>,
    tool_calls: Option<Vec<CallDelta<'a>>>,
}

impl Delta<'_> {
    /// The delta's text, if it adds nothing else.
    fn lone_text(&self) -> Option<&str> {
        let Self { content, refusal, reasoning_content, reasoning, reasoning_text, reasoning_details, tool_calls } =
            self;
        let others = [&content.thinking, refusal, reasoning_content, reasoning, reasoning_text];
        let has_more = others.into_iter().find_map(non_empty).is_some();
        non_empty(&content.text).filter(|_| !has_more && reasoning_details.is_none() && tool_calls.is_none())
    }
}

#[derive(Deserialize)]
struct CallDelta<'a> {
    index: Option<i64>,
    #[serde(borrow)]
    id: Option<Text<'a>>,
    function: Option<FunctionDelta>,
    extra_content: Option<Value>,
}

#[derive(Default, Deserialize)]
struct FunctionDelta {
    name: Option<String>,
    /// A fragment of JSON text, or the whole object.
    arguments: Option<Value>,
}

#[derive(Default)]
pub struct ChatDecoder {
    parts: Vec<Part>,
    text_part: Option<usize>,
    reasoning_part: Option<usize>,
    reasoning_details: Vec<Map<String, Value>>,
    /// Each call's index on the wire, and its part.
    calls: Vec<(Option<i64>, usize)>,
    refusal: String,
    stop: Option<Stop>,
    /// The last event that was parsed, if it had text alone.
    template: EventTemplate,
    /// The text of the events that have matched `template` since the last flush.
    held_text: String,
    usage: Option<Box<OpenAiUsage>>,
}

impl Decoder for ChatDecoder {
    fn event(&mut self, data: &[u8], on_progress: OnProgress<'_>) -> Result<Flow, Fault> {
        if let Some(text) = self.template.text_in(data) {
            self.held_text += text;
            return Ok(Flow::Progress);
        }
        self.flush(on_progress);
        if data == b"[DONE]" {
            return Ok(Flow::Finished);
        }
        let chunk: Chunk<'_> = decode::parse(data)?;
        let choice = chunk.choices.into_iter().flatten().find(|choice| choice.index.unwrap_or(0) == 0);
        let groq = chunk.x_groq.unwrap_or_default();
        let error = chunk.error.or(groq.error);
        if let Some(error) = error.as_ref().or(choice.as_ref().and_then(|choice| choice.error.as_ref())) {
            return Err(Fault::of_event(error));
        }
        self.usage = chunk.usage.or(groq.usage).or(self.usage.take());
        self.template.learn(data, choice.as_ref().and_then(|choice| choice.delta.as_ref()?.lone_text()));
        let Some(choice) = choice else { return Ok(Flow::KeepAlive) };
        let mut flow = choice.delta.map_or(Ok(Flow::KeepAlive), |delta| self.add(delta, on_progress))?;
        if let Some(reason) = non_empty(&choice.finish_reason).filter(|_| !matches!(self.stop, Some(Stop::Unusable(_))))
        {
            // OpenRouter calls it a plain stop when Gemini breaks off after its reasoning.
            let is_empty = self.text_part.is_none() && self.calls.is_empty();
            let hidden = non_empty(&choice.native_finish_reason).filter(|native| is_empty && is_malformed(native));
            self.stop = Some(stop(hidden.unwrap_or(reason))?);
            flow = Flow::Progress;
        }
        Ok(flow)
    }

    fn flush(&mut self, on_progress: OnProgress<'_>) {
        if let Some(part) = self.text_part {
            decode::append(&mut self.parts[part].content, part, &self.held_text, on_progress);
            self.held_text.clear();
        }
    }

    fn is_whole(&self) -> bool {
        self.stop.is_some()
    }

    fn assume_whole(&mut self) {
        self.stop.get_or_insert(Stop::Finished);
    }

    fn finish(mut self: Box<Self>) -> Option<Decoded> {
        self.flush(&|_| {});
        self.keep_reasoning_details();
        let stop = self.stop?;
        Some(Decoded {
            parts: self.parts,
            stop: if self.refusal.is_empty() { stop } else { decode::refused(&self.refusal) },
            usage: self.usage.as_ref().and_then(|usage| usage.usage()),
            billed_usd: self.usage.and_then(|usage| usage.billed_usd()),
            warning: None,
        })
    }
}

impl ChatDecoder {
    fn add(&mut self, delta: Delta<'_>, on_progress: OnProgress<'_>) -> Result<Flow, Fault> {
        // Some servers send the same reasoning under two keys.
        let thought = [
            (Some("reasoning_content"), &delta.reasoning_content),
            (Some("reasoning"), &delta.reasoning),
            (Some("reasoning_text"), &delta.reasoning_text),
            (None, &delta.content.thinking),
        ];
        let thought = thought.into_iter().find_map(|(field, text)| Some((field, non_empty(text)?)));
        let (details, calls) = (delta.reasoning_details.unwrap_or_default(), delta.tool_calls.unwrap_or_default());
        let (text, refusal) = (non_empty(&delta.content.text), non_empty(&delta.refusal));
        if thought.is_none() && text.or(refusal).is_none() && details.is_empty() && calls.is_empty() {
            return Ok(Flow::KeepAlive);
        }
        if thought.is_some() || !details.is_empty() {
            let part = open(&mut self.parts, &mut self.reasoning_part, PartContent::Reasoning(String::new()))?;
            if let Some((field, text)) = thought {
                if let Some(field) = field {
                    self.parts[part].native.get_or_insert_with(|| json!({"field": field}));
                }
                decode::append(&mut self.parts[part].content, part, text, on_progress);
            }
            details.into_iter().try_for_each(|detail| self.add_detail(detail))?;
        }
        if let Some(text) = text {
            let part = open(&mut self.parts, &mut self.text_part, PartContent::Text(String::new()))?;
            decode::append(&mut self.parts[part].content, part, text, on_progress);
        }
        self.refusal.push_str(refusal.unwrap_or_default());
        calls.into_iter().try_for_each(|call| self.add_call(call))?;
        Ok(Flow::Progress)
    }

    /// OpenRouter sends a detail's text in pieces, and its signature last.
    fn add_detail(&mut self, detail: Map<String, Value>) -> Result<(), Fault> {
        let continued = self.reasoning_details.last_mut().filter(|last| {
            !detail.contains_key("data") && ["type", "index"].iter().all(|key| last.get(*key) == detail.get(*key))
        });
        let Some(last) = continued else { return push_part(&mut self.reasoning_details, detail).map(drop) };
        for (key, value) in detail {
            match (last.get_mut(&key), value) {
                (Some(Value::String(text)), Value::String(more)) if key == "text" || key == "summary" => *text += &more,
                (Some(_), value) if value.is_null() || value == "" => {}
                (_, value) => drop(last.insert(key, value)),
            }
        }
        Ok(())
    }

    fn keep_reasoning_details(&mut self) {
        let Some(part) = self.reasoning_part.filter(|_| !self.reasoning_details.is_empty()) else { return };
        let Part { content: PartContent::Reasoning(text), native } = &mut self.parts[part] else { return };
        let details = &mut self.reasoning_details;
        let text_in = details.iter().position(|detail| detail.get("text").is_some_and(|copy| copy == text.as_str()));
        if let Some(index) = text_in {
            details[index]["text"] = Value::Null;
        }
        *native = Some(json!({"details": details, "text_in": text_in}));
    }

    fn add_call(&mut self, delta: CallDelta<'_>) -> Result<(), Fault> {
        let function = delta.function.unwrap_or_default();
        let (id, name) = (non_empty(&delta.id), function.name.filter(|name| !name.is_empty()));
        let arguments = match function.arguments {
            Some(Value::String(fragment)) => fragment,
            whole => whole.map(|whole| whole.to_string()).unwrap_or_default(),
        };
        let part = match self.continued_call(delta.index, id, name.is_some(), &arguments) {
            Some(part) => part,
            None => {
                let call =
                    ToolCall { id: id.unwrap_or_default().into(), name: String::new(), arguments: String::new() };
                // A `native` value marks an odd id as this model's own, to be sent back as it is.
                let native = id.filter(|id| !is_safe_id(id)).map(|_| json!({}));
                let part = push_part(&mut self.parts, Part { content: PartContent::ToolCall(call), native })?;
                self.calls.push((delta.index, part));
                part
            }
        };
        let Part { content: PartContent::ToolCall(call), native } = &mut self.parts[part] else { return Ok(()) };
        call.arguments += &arguments;
        if let Some(name) = name {
            call.name = name;
        }
        if let Some(extra_content) = delta.extra_content {
            *native = Some(json!({"extra_content": extra_content}));
        }
        Ok(())
    }

    /// The part of the call that a delta belongs to; None if it starts a new one.
    fn continued_call(&self, index: Option<i64>, id: Option<&str>, is_named: bool, arguments: &str) -> Option<usize> {
        let mut calls = self.calls.iter().rev().filter_map(|&(index, part)| match &self.parts[part].content {
            PartContent::ToolCall(call) => Some((index, part, call)),
            _ => None,
        });
        let latest = calls.clone().next().filter(|_| id.is_none() && !is_named);
        let matching =
            calls.find(|(known, _, call)| (index.is_none() || *known == index) && id.is_none_or(|id| id == call.id));
        let (_, part, call) = matching.or(latest)?;
        // With neither ids nor indexes to tell calls apart, a name and new arguments after whole ones do.
        let starts_again =
            is_named && arguments.starts_with('{') && serde_json::from_str::<IgnoredAny>(&call.arguments).is_ok();
        (!starts_again).then_some(part)
    }
}

/// The index of the reply's one part of a kind, which is added on first need.
fn open(parts: &mut Vec<Part>, index: &mut Option<usize>, content: PartContent) -> Result<usize, Fault> {
    match *index {
        Some(index) => Ok(index),
        None => Ok(*index.insert(push_part(parts, Part { content, native: None })?)),
    }
}

/// Gemini's reasons for a reply or a call that it could not read back. Another try usually works.
fn is_malformed(reason: &str) -> bool {
    reason.to_ascii_lowercase().contains("malformed_")
}

fn stop(reason: &str) -> Result<Stop, Fault> {
    let given_up =
        || Error::from_provider(Kind::ProviderUnavailable, format!("the server gave up on the reply: {reason}")).into();
    Ok(match reason.to_ascii_lowercase().as_str() {
        "stop" | "tool_calls" | "tool_call" | "function_call" | "tool_use" | "eos" | "eos_token" | "end"
        | "end_turn" | "stop_sequence" | "complete" => Stop::Finished,
        "length" | "max_tokens" | "model_length" => decode::truncated(),
        "model_context_window_exceeded" => decode::filled_window(),
        "safety" | "refusal" | "recitation" | "prohibited_content" => decode::refused(reason),
        filtered if filtered.starts_with("content_filter") => decode::refused(reason),
        "error" | "network_error" | "abort" | "insufficient_system_resource" => return Err(given_up()),
        _ if is_malformed(reason) => return Err(given_up()),
        _ => decode::unknown_stop(reason),
    })
}
