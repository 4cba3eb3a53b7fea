//! What the real services answer with a 400.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Value, json};

use super::received::{list, text, texts};
use super::{Received, Wire};

type Verdict = Result<(), String>;

fn require(is_so: bool, fault: &str) -> Verdict {
    if is_so { Ok(()) } else { Err(fault.to_owned()) }
}

pub fn check(request: &Received) -> Verdict {
    let body = &request.body;
    require(
        body["model"].is_string() != request.is_for_vertex() && body["stream"] == true,
        "a model and `stream` are required",
    )?;
    require(!request.history().is_empty(), "the conversation is empty")?;
    require(["temperature", "top_p", "top_k"].iter().all(|key| body.get(key).is_none()), "sampling is not supported")?;
    check_tools(request)?;
    check_output_schema(body)?;
    let mut calls = Calls { max_id_bytes: if request.wire == Wire::Chat { 40 } else { 64 }, ..Calls::default() };
    for (index, entry) in request.history().iter().enumerate() {
        match request.wire {
            Wire::Chat => check_chat_message(request, index, &mut calls)?,
            Wire::Responses => check_item(request, index, &mut calls)?,
            Wire::Messages => check_message(request, index, &mut calls)?,
        }
        let may_be_empty = entry.get("tool_calls").is_some() || entry.get("id").is_some();
        require(may_be_empty || entry.get("content").is_none_or(is_filled), "text content must not be empty")?;
    }
    calls.all_answered()?;
    require(calls.seen.is_empty() || body.get("tools").is_some(), "a history with calls needs `tools`")?;
    match request.wire {
        Wire::Chat => Ok(()),
        Wire::Responses => require(body["store"] == false, "`store` must be false"),
        Wire::Messages => check_messages_options(request),
    }
}

fn is_filled(content: &Value) -> bool {
    *content != json!([]) && texts(content).iter().all(|text| !text.trim().is_empty())
}

fn is_identifier(text: &str, max_bytes: usize) -> bool {
    (1..=max_bytes).contains(&text.len()) && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
}

fn check_name(name: &str) -> Verdict {
    require(is_identifier(name, 64) && !name.starts_with(|c: char| c.is_ascii_digit() || c == '-'), "invalid tool name")
}

fn check_tools(request: &Received) -> Verdict {
    let names = request.tool_names();
    names.iter().try_for_each(|name| check_name(name))?;
    require(names.iter().collect::<HashSet<_>>().len() == names.len(), "tool names must be unique")?;
    require(request.body["tools"] != json!([]), "`tools` must not be empty")?;
    list(&request.body["tools"]).iter().try_for_each(|tool| {
        let tool = tool.get("function").unwrap_or(tool);
        let schema = tool.get("parameters").unwrap_or(&tool["input_schema"]);
        let is_plain = ["anyOf", "oneOf", "allOf"].iter().all(|key| schema.get(key).is_none());
        require(schema["type"] == "object" && is_plain, "a tool's schema must be a plain object")?;
        if request.wire == Wire::Messages {
            return Ok(());
        }
        require(schema.get("enum").or(schema.get("not")).is_none(), "a tool's schema must be a plain object")?;
        let lacks_items = |part: &Value| part["type"] == "array" && part.get("items").is_none();
        require(!has_part(schema, &lacks_items), "array schema missing items")
    })
}

fn has_part(value: &Value, is_it: &dyn Fn(&Value) -> bool) -> bool {
    let mut children = value.as_object().into_iter().flat_map(|fields| fields.values()).chain(list(value));
    is_it(value) || children.any(|child| has_part(child, is_it))
}

fn check_output_schema(body: &Value) -> Verdict {
    let has_notes = |part: &Value| part["$ref"].is_string() && part.get("description").or(part.get("title")).is_some();
    for format in [&body["response_format"]["json_schema"], &body["text"]["format"]] {
        require(format["strict"] != true || !has_part(&format["schema"], &has_notes), "$ref cannot have keywords")?;
    }
    let is_mixed = |part: &Value| part["enum"].is_array() && part["type"].is_array();
    require(!has_part(&body["output_config"]["format"], &is_mixed), "an enum value does not match the declared type")
}

#[derive(Default)]
struct Calls<'a> {
    max_id_bytes: usize,
    seen: HashSet<&'a str>,
    unanswered: HashSet<&'a str>,
}

impl<'a> Calls<'a> {
    fn call(&mut self, id: &'a Value, name: &Value, input: &Value) -> Verdict {
        check_name(text(name))?;
        require(is_identifier(text(id), self.max_id_bytes), "invalid call id")?;
        require(input.is_object(), "a call's arguments must be a JSON object")?;
        self.unanswered.insert(text(id));
        require(self.seen.insert(text(id)), "call ids must be unique")
    }

    fn result(&mut self, id: &Value) -> Verdict {
        require(self.unanswered.remove(text(id)), "a tool result has no call")
    }

    fn all_answered(&self) -> Verdict {
        require(self.unanswered.is_empty(), "a tool call has no result")
    }
}

fn parsed(arguments: &Value) -> Value {
    serde_json::from_str(text(arguments)).unwrap_or_default()
}

fn check_chat_message<'a>(request: &'a Received, index: usize, calls: &mut Calls<'a>) -> Verdict {
    let message = &request.history()[index];
    if message["role"] == "tool" {
        let is_text = list(&message["content"]).iter().all(|block| block["type"] == "text");
        require(is_text, "a tool message holds only text")?;
        return calls.result(&message["tool_call_id"]);
    }
    calls.all_answered()?;
    let repeats_user = index > 0 && message["role"] == "user" && request.history()[index - 1]["role"] == "user";
    require(!repeats_user, "roles must alternate")?;
    list(&message["tool_calls"]).iter().try_for_each(|call| {
        calls.call(&call["id"], &call["function"]["name"], &parsed(&call["function"]["arguments"]))
    })
}

fn check_item<'a>(request: &'a Received, index: usize, calls: &mut Calls<'a>) -> Verdict {
    let items = request.history();
    let item = &items[index];
    let number = |item: &Value| text(&item["id"]).split('_').nth(1).map(str::to_owned);
    if item["type"] != "reasoning" && item.get("id").is_some() {
        let has_reasoning =
            items[..index].iter().any(|other| other["type"] == "reasoning" && number(other) == number(item));
        require(has_reasoning, "an item was provided without its required reasoning item")?;
    }
    match text(&item["type"]) {
        "reasoning" => {
            let has_follower = items.get(index + 1).is_some_and(|next| number(next) == number(item));
            require(has_follower, "a reasoning item was provided without its required following item")?;
            let expected = signature(request, index, &texts(&item["summary"]).join("\n\n"));
            require(item["encrypted_content"] == expected, "reasoning is bound to a different conversation")
        }
        "function_call" => calls.call(&item["call_id"], &item["name"], &parsed(&item["arguments"])),
        "function_call_output" => calls.result(&item["call_id"]),
        _ if item["role"] == "user" => calls.all_answered(),
        _ => Ok(()),
    }
}

fn check_message<'a>(request: &'a Received, index: usize, calls: &mut Calls<'a>) -> Verdict {
    let blocks = list(&request.history()[index]["content"]);
    let results = blocks.iter().take_while(|block| block["type"] == "tool_result").count();
    for result in &blocks[..results] {
        calls.result(&result["tool_use_id"])?;
        require(is_filled(&result["content"]), "text content must not be empty")?;
        let is_text = list(&result["content"]).iter().all(|block| block["type"] == "text");
        require(is_text || result["is_error"] != true, "an error result holds only text")?;
    }
    calls.all_answered()?;
    require(blocks.last().is_none_or(|block| block["type"] != "thinking"), "a message cannot end in thinking")?;
    blocks[results..].iter().try_for_each(|block| match text(&block["type"]) {
        "tool_use" => calls.call(&block["id"], &block["name"], &block["input"]),
        "tool_result" => Err("tool results must come first".into()),
        "thinking" => {
            let expected = signature(request, index, text(&block["thinking"]));
            require(block["signature"] == expected, "thinking is bound to a different conversation")
        }
        _ => Ok(()),
    })
}

fn check_messages_options(request: &Received) -> Verdict {
    let body = &request.body;
    require(
        request.is_for_vertex() || request.headers.contains_key("anthropic-version"),
        "the header anthropic-version is required",
    )?;
    require(body["max_tokens"].is_u64(), "`max_tokens` is required")?;
    require(!matches!(text(&body["output_config"]["effort"]), "none" | "minimal"), "no such effort")?;
    require(body["thinking"]["type"] != "disabled", "thinking cannot be disabled")?;
    require(body["thinking"]["budget_tokens"].as_u64() < body["max_tokens"].as_u64(), "the budget is too large")?;
    require(!matches!(text(&body["tool_choice"]["type"]), "any" | "tool"), "a tool cannot be forced")
}

/// Binds reasoning to the model, the system prompt, the tools and the first `length` entries of the history.
pub fn signature(request: &Received, length: usize, reasoning: &str) -> String {
    let body = &request.body;
    let mut prefix = json!([body["model"], request.system(), body["tools"], request.history()[..length], reasoning]);
    remove_cache_marks(&mut prefix);
    let mut hasher = DefaultHasher::new();
    prefix.to_string().hash(&mut hasher);
    format!("signed-{:016x}", hasher.finish())
}

fn remove_cache_marks(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.shift_remove("cache_control");
            fields.values_mut().for_each(remove_cache_marks);
        }
        Value::Array(items) => items.iter_mut().for_each(remove_cache_marks),
        _ => {}
    }
}
