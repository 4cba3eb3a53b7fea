//! A Responses stream. The deltas are for watching; the finished items are what counts.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::item;
use crate::protocol::{Part, PartContent, Stop};
use crate::provider::fault::Fault;
use crate::provider::wire::decode::{self, Decoded, Decoder, Flow, OnProgress, OpenAiUsage, Text, push_part};

const ITEM_ADDED: &str = "response.output_item.added";
const ITEM_DONE: &str = "response.output_item.done";
const TEXT_DELTA: &str = "response.output_text.delta";
const ARGUMENTS_DELTA: &str = "response.function_call_arguments.delta";
const COMPLETED: &str = "response.completed";
const INCOMPLETE: &str = "response.incomplete";
const FAILED: &str = "response.failed";
const NEEDED_EVENT_TYPES: &[&str] =
    &[ITEM_ADDED, ITEM_DONE, TEXT_DELTA, ARGUMENTS_DELTA, COMPLETED, INCOMPLETE, FAILED, "error"];

#[derive(Deserialize)]
struct Event<'a> {
    #[serde(borrow, default)]
    r#type: Text<'a>,
    output_index: Option<u64>,
    summary_index: Option<u64>,
    item_id: Option<Text<'a>>,
    delta: Option<Text<'a>>,
    item: Option<Map<String, Value>>,
    response: Option<Box<Response>>,
    error: Option<Value>,
}

#[derive(Default, Deserialize)]
struct Response {
    status: Option<String>,
    output: Option<Vec<Map<String, Value>>>,
    usage: Option<OpenAiUsage>,
    #[serde(default)]
    incomplete_details: Value,
    #[serde(default)]
    input_transformations: Value,
    error: Option<Value>,
}

/// An output item, as much of it as has come.
struct StreamedItem {
    output_index: Option<u64>,
    item: Value,
    is_done: bool,
    streamed: PartContent,
    summary_index: Option<u64>,
}

#[derive(Default)]
pub struct ResponsesDecoder {
    outputs: Vec<StreamedItem>,
    ending: Option<Response>,
}

impl Decoder for ResponsesDecoder {
    fn event(&mut self, data: &[u8], on_progress: OnProgress<'_>) -> Result<Flow, Fault> {
        if data == b"[DONE]" {
            return Ok(Flow::Finished);
        }
        let Some(event) = decode::parse_known::<Event<'_>>(data, NEEDED_EVENT_TYPES)? else {
            return Ok(Flow::Progress);
        };
        match &*event.r#type {
            TEXT_DELTA => self.add_delta("message", &event, on_progress)?,
            ARGUMENTS_DELTA => self.add_delta("function_call", &event, on_progress)?,
            "response.reasoning_summary_text.delta" | "response.reasoning_text.delta" => {
                self.add_delta("reasoning", &event, on_progress)?;
            }
            ITEM_ADDED => drop(self.add_output(event.output_index, event.item.unwrap_or_default().into())?),
            ITEM_DONE => self.finish_item(event.output_index, event.item.unwrap_or_default().into())?,
            name @ (COMPLETED | INCOMPLETE | FAILED) => return self.end(name, *event.response.unwrap_or_default()),
            name if name == "error" || event.error.is_some() => return Err(Fault::of_event(&decode::parse(data)?)),
            "keepalive" | "ping" | "response.in_progress" => return Ok(Flow::KeepAlive),
            _ => {}
        }
        Ok(Flow::Progress)
    }

    fn is_whole(&self) -> bool {
        self.ending.is_some()
    }

    fn assume_whole(&mut self) {
        self.ending.get_or_insert_default();
    }

    fn finish(self: Box<Self>) -> Option<Decoded> {
        let response = self.ending?;
        let stop = stop(&response, &self.outputs);
        let has_dangling = self.outputs.iter().any(|output| item::is_dangling(&output.item));
        // Models that use only the current turn's reasoning list all earlier reasoning as `turn_boundary`.
        let mut changes = response.input_transformations.as_array().into_iter().flatten();
        let dropped = changes.find(|change| change["reason"] != "turn_boundary");
        Some(Decoded {
            parts: self.outputs.into_iter().map(|output| output.into_part(has_dangling)).collect(),
            stop,
            usage: response.usage.as_ref().and_then(OpenAiUsage::usage),
            billed_usd: response.usage.as_ref().and_then(OpenAiUsage::billed_usd),
            warning: dropped.map(|change| format!("the provider left out some earlier reasoning: {change}")),
        })
    }
}

impl ResponsesDecoder {
    fn add_output(&mut self, output_index: Option<u64>, item: Value) -> Result<usize, Fault> {
        let streamed = item::to_part(item.clone()).content;
        push_part(&mut self.outputs, StreamedItem { output_index, item, is_done: false, streamed, summary_index: None })
    }

    /// Servers name an item by its index, by its id, by its call's id, or not at all.
    fn find(&self, kind: &str, output_index: Option<u64>, id: Option<&str>) -> Option<usize> {
        let latest = |is_it: &dyn Fn(&StreamedItem) -> bool| {
            self.outputs.iter().rposition(|output| is_it(output) && output.item["type"] == kind)
        };
        output_index
            .and_then(|_| latest(&|output| output.output_index == output_index))
            .or_else(|| id.and_then(|id| latest(&|output| output.item["id"] == id || output.item["call_id"] == id)))
            .or_else(|| latest(&|output| !output.is_done && output.output_index.and(output_index).is_none()))
    }

    fn add_delta(&mut self, kind: &str, event: &Event<'_>, on_progress: OnProgress<'_>) -> Result<(), Fault> {
        let part = match self.find(kind, event.output_index, event.item_id.as_deref()) {
            Some(part) => part,
            None => self.add_output(event.output_index, json!({"type": kind}))?,
        };
        let output = &mut self.outputs[part];
        let starts_paragraph = output.summary_index.is_some() && output.summary_index < event.summary_index;
        output.summary_index = event.summary_index;
        if starts_paragraph {
            decode::append(&mut output.streamed, part, item::PARAGRAPH_BREAK, on_progress);
        }
        decode::append(&mut output.streamed, part, event.delta.as_deref().unwrap_or_default(), on_progress);
        Ok(())
    }

    fn finish_item(&mut self, output_index: Option<u64>, item: Value) -> Result<(), Fault> {
        let id = item["call_id"].as_str().or(item["id"].as_str());
        let found = self.find(item["type"].as_str().unwrap_or_default(), output_index, id);
        let part = match found.filter(|part| !self.outputs[*part].is_done || self.outputs[*part].item == item) {
            Some(part) => part,
            None => self.add_output(output_index, json!({}))?,
        };
        self.outputs[part].item = item;
        self.outputs[part].is_done = true;
        Ok(())
    }

    fn end(&mut self, name: &str, mut response: Response) -> Result<Flow, Fault> {
        if name == FAILED || response.error.is_some() {
            return Err(Fault::of_event(&response.error.unwrap_or_else(|| "the response failed".into())));
        }
        if name == INCOMPLETE {
            response.status = Some("incomplete".into());
        }
        self.take_final_items(response.output.take().unwrap_or_default())?;
        self.ending = Some(response);
        Ok(Flow::Finished)
    }

    /// The final response has the items that never got an event, and on Azure the encrypted reasoning.
    fn take_final_items(&mut self, items: Vec<Map<String, Value>>) -> Result<(), Fault> {
        let mut unmatched: Vec<usize> = (0..self.outputs.len()).collect();
        for item in items.into_iter().map(Value::from) {
            let find = |keys: &[&str]| {
                unmatched.iter().position(|part| keys.iter().all(|key| self.outputs[*part].item[key] == item[key]))
            };
            let part = match find(&["type", "id", "call_id"]).or_else(|| find(&["type"])) {
                Some(position) => unmatched.remove(position),
                None => self.add_output(None, json!({}))?,
            };
            let output = &mut self.outputs[part];
            if !output.is_done || item::is_dangling(&output.item) {
                output.item = item;
                output.is_done = true;
            }
        }
        Ok(())
    }
}

impl StreamedItem {
    fn into_part(mut self, lacks_reasoning: bool) -> Part {
        if !self.is_done {
            return Part { content: self.streamed, native: None };
        }
        let is_dangling = item::is_dangling(&self.item);
        // An item's id is refused unless the reasoning before it comes along.
        if lacks_reasoning
            && !item::is_reasoning(&self.item)
            && let Some(fields) = self.item.as_object_mut()
        {
            fields.shift_remove("id");
        }
        match (item::to_part(self.item), self.streamed) {
            (Part { content: PartContent::Text(text), .. }, PartContent::Text(streamed))
                if text.is_empty() && !streamed.is_empty() =>
            {
                Part { content: PartContent::Text(streamed), native: None }
            }
            (part, _) => Part { native: part.native.filter(|_| !is_dangling), ..part },
        }
    }
}

fn stop(response: &Response, outputs: &[StreamedItem]) -> Stop {
    let mut contents = outputs.iter().filter_map(|output| output.item["content"].as_array()).flatten();
    if let Some(refusal) = contents.find(|content| content["type"] == "refusal") {
        return decode::refused(refusal["refusal"].as_str().unwrap_or("no reason given"));
    }
    match (response.status.as_deref().unwrap_or("completed"), response.incomplete_details["reason"].as_str()) {
        (_, Some("max_output_tokens" | "max_tokens")) => decode::truncated(),
        (_, Some("model_context_window_exceeded")) => decode::filled_window(),
        (_, Some("content_filter")) => decode::refused("content_filter"),
        ("completed", _) if is_only_commentary(outputs) => Stop::Paused,
        ("completed", _) => Stop::Finished,
        (status, reason) => decode::unknown_stop(reason.unwrap_or(status)),
    }
}

/// A remark such as "I will run the tests now" with nothing after it is no answer: the model has more to do.
fn is_only_commentary(outputs: &[StreamedItem]) -> bool {
    let mut items = outputs.iter().map(|output| &output.item).filter(|item| !item::is_reasoning(item)).peekable();
    items.peek().is_some() && items.all(|item| item["phase"] == "commentary")
}
