//! A Responses request. Nothing is stored at the provider, so each one holds the whole history.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::{Value, json};

use super::item;
use crate::protocol::{AttachmentKind, Message, Part, PartContent, Reasoning, Request, ToolResult};
use crate::provider::wire::Format;
use crate::provider::wire::calls::{self, CallIds, DeclaredTool, wire_name};
use crate::provider::wire::content::{DataUrl, UserPiece, is_blank, result_text, user_pieces};

const MIN_OUTPUT_TOKENS: u64 = 16;

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    #[serde(skip_serializing_if = "is_blank")]
    instructions: &'a str,
    input: Vec<Item<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    #[serde(flatten)]
    options: Value,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Item<'a> {
    Message {
        role: &'static str,
        content: Vec<Block<'a>>,
    },
    FunctionCallOutput {
        call_id: Cow<'a, str>,
        output: Output<'a>,
    },
    /// An item that a model made.
    #[serde(untagged)]
    Made(Value),
}

#[derive(Serialize)]
#[serde(untagged)]
enum Output<'a> {
    Text(&'a str),
    Blocks(Vec<Block<'a>>),
}

#[derive(Serialize)]
#[serde(tag = "type")]
enum Block<'a> {
    #[serde(rename = "input_text")]
    Text { text: &'a str },
    #[serde(rename = "input_image")]
    Image { image_url: DataUrl<'a>, detail: &'static str },
    #[serde(rename = "input_file")]
    File { filename: &'a str, file_data: DataUrl<'a> },
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Tool<'a> {
    name: Cow<'a, str>,
    description: &'a str,
    parameters: Cow<'a, Value>,
    strict: bool,
}

pub fn encode(format: &Format, request: &Request<'_>) -> serde_json::Result<Vec<u8>> {
    let tool =
        |DeclaredTool { name, description, schema }| Tool { name, description, parameters: schema, strict: false };
    let tools: Vec<Tool<'_>> = calls::declared(format.wire, request).into_iter().map(tool).collect();
    let mut options = options(format, request.cache_key);
    if request.tools.is_empty() && !tools.is_empty() {
        options["tool_choice"] = "none".into();
    }
    serde_json::to_vec(&Body {
        model: &format.model,
        instructions: request.system,
        input: input(request),
        tools,
        options,
    })
}

fn options(format: &Format, cache_key: &str) -> Value {
    let mut options = json!({"stream": true, "store": false, "prompt_cache_key": cache_key});
    if let Some(limit) = format.asked_output_limit {
        options["max_output_tokens"] = limit.max(MIN_OUTPUT_TOKENS).into();
    }
    options["reasoning"] = match format.reasoning_level() {
        Some(Reasoning::None) => json!({"effort": "none"}),
        Some(level) => json!({"effort": level, "summary": "auto"}),
        None if format.thinks => json!({"summary": "auto"}),
        None => return options,
    };
    options["include"] = json!(["reasoning.encrypted_content"]);
    options
}

fn input<'a>(request: &Request<'a>) -> Vec<Item<'a>> {
    let (mut items, mut ids) = (Vec::new(), CallIds::default());
    for message in request.messages {
        match message {
            Message::User(parts) => {
                items
                    .push(Item::Message { role: "user", content: user_pieces(parts).into_iter().map(block).collect() });
            }
            Message::Assistant(parts) => {
                let mut made: Vec<Value> = parts.iter().filter_map(|part| made_item(part, request, &mut ids)).collect();
                // Reasoning is refused without the item that it led to.
                while made.pop_if(|last| item::is_reasoning(last)).is_some() {}
                items.extend(made.into_iter().map(Item::Made));
            }
            Message::ToolResults(results) => items.extend(results.iter().map(|result| Item::FunctionCallOutput {
                call_id: ids.of_result(&result.call_id),
                output: output(result),
            })),
        }
    }
    items
}

fn made_item<'a>(part: &'a Part, request: &Request<'_>, ids: &mut CallIds<'a>) -> Option<Value> {
    match (&part.content, part.native.as_ref().filter(|native| native.is_object())) {
        (PartContent::Text(text) | PartContent::Reasoning(text), Some(native)) => Some(item::with_text(native, text)),
        (PartContent::Reasoning(_), None) => None,
        (PartContent::Text(text), None) => (!is_blank(text)).then(|| {
            let content = json!([{"type": "output_text", "text": text, "annotations": []}]);
            json!({"type": "message", "role": "assistant", "content": content})
        }),
        (PartContent::ToolCall(call), native) => {
            let mut item = native.cloned().unwrap_or_else(|| json!({"type": "function_call"}));
            item["call_id"] = ids.of_call(call, native.is_some()).into();
            item["name"] = wire_name(&call.name, request.tools).into();
            item["arguments"] = calls::arguments(call).into();
            Some(item)
        }
    }
}

fn output(result: &ToolResult) -> Output<'_> {
    let text = result_text(result);
    if result.media.is_empty() {
        return Output::Text(text);
    }
    Output::Blocks(
        [UserPiece::Text(text)].into_iter().chain(result.media.iter().map(UserPiece::Media)).map(block).collect(),
    )
}

fn block(piece: UserPiece<'_>) -> Block<'_> {
    match piece {
        UserPiece::Text(text) => Block::Text { text },
        UserPiece::Media(media) if media.kind() == AttachmentKind::Image => {
            Block::Image { image_url: DataUrl(media), detail: "auto" }
        }
        UserPiece::Media(media) => Block::File { filename: &media.filename, file_data: DataUrl(media) },
    }
}
