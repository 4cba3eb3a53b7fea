//! An Anthropic Messages request.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::protocol::{AttachmentKind, Message, Part, PartContent, Reasoning, Request, ToolResult};
use crate::provider::wire::Format;
use crate::provider::wire::calls::{self, CallIds, DeclaredTool, wire_name};
use crate::provider::wire::content::{Base64, CACHE_MARK, TypeTag, UserPiece, is_blank, result_text, user_pieces};

/// The format requires a limit. This one is for models that the table does not know.
const DEFAULT_OUTPUT_TOKENS: u64 = 32_000;
const MIN_THINKING_BUDGET: u64 = 1024;

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    system: Option<[Block<'a>; 1]>,
    messages: Vec<WireMessage<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    #[serde(flatten)]
    options: Value,
}

#[derive(Serialize)]
struct WireMessage<'a> {
    role: &'static str,
    content: Vec<Block<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block<'a> {
    Text {
        text: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        cache_control: Option<TypeTag>,
    },
    Image {
        source: Source<'a>,
    },
    Document {
        source: Source<'a>,
    },
    Thinking {
        thinking: &'a str,
        signature: &'a str,
    },
    ToolUse {
        id: Cow<'a, str>,
        name: Cow<'a, str>,
        input: &'a RawValue,
    },
    ToolResult {
        tool_use_id: Cow<'a, str>,
        content: Vec<Block<'a>>,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        is_error: bool,
    },
    /// Redacted thinking, or a hosted tool's block.
    #[serde(untagged)]
    Opaque(&'a Value),
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "base64")]
struct Source<'a> {
    media_type: &'a str,
    data: Base64<'a>,
}

#[derive(Serialize)]
struct Tool<'a> {
    name: Cow<'a, str>,
    description: &'a str,
    input_schema: Cow<'a, Value>,
}

pub fn encode(format: &Format, request: &Request<'_>) -> serde_json::Result<Vec<u8>> {
    let tool = |DeclaredTool { name, description, schema }| Tool { name, description, input_schema: schema };
    let tools: Vec<Tool<'_>> = calls::declared(format.wire, request).into_iter().map(tool).collect();
    let mut options = options(format);
    if request.tools.is_empty() && !tools.is_empty() {
        options["tool_choice"] = json!({"type": "none"});
    }
    // This mark lets other sessions share the tools and the system prompt; the top-level one covers the rest.
    let system = [Block::Text { text: request.system, cache_control: Some(CACHE_MARK) }];
    let system = (!is_blank(request.system)).then_some(system);
    serde_json::to_vec(&Body { model: &format.model, system, messages: messages(request), tools, options })
}

fn options(format: &Format) -> Value {
    let max_tokens = format.output_limit.unwrap_or(DEFAULT_OUTPUT_TOKENS);
    let mut options = json!({"max_tokens": max_tokens, "stream": true, "cache_control": CACHE_MARK});
    if format.dialect.thinking_budget_for.include(&format.model) {
        let budget =
            format.reasoning_level().map_or(0, thinking_budget).min(max_tokens.saturating_sub(MIN_THINKING_BUDGET));
        if budget >= MIN_THINKING_BUDGET {
            options["thinking"] = json!({"type": "enabled", "budget_tokens": budget});
        }
    } else if format.thinks || format.reasoning.is_some() {
        options["thinking"] = json!({"type": "adaptive", "display": "summarized"});
        if let Some(level) = format.reasoning_level() {
            // Current models refuse to have thinking turned off.
            let effort = if matches!(level, Reasoning::None | Reasoning::Minimal) { Reasoning::Low } else { level };
            options["output_config"] = json!({"effort": effort});
        }
    }
    options
}

fn thinking_budget(level: Reasoning) -> u64 {
    match level {
        Reasoning::None => 0,
        Reasoning::Minimal => MIN_THINKING_BUDGET,
        Reasoning::Low => 2048,
        Reasoning::Medium => 8192,
        Reasoning::High => 16_384,
        Reasoning::Xhigh | Reasoning::Max => 24_576,
    }
}

fn messages<'a>(request: &Request<'a>) -> Vec<WireMessage<'a>> {
    let (mut messages, mut ids) = (Vec::<WireMessage<'a>>::new(), CallIds::default());
    for message in request.messages {
        let (role, content) = match message {
            Message::User(parts) => ("user", user_pieces(parts).into_iter().map(block).collect()),
            Message::Assistant(parts) => ("assistant", assistant_blocks(parts, request, &mut ids)),
            Message::ToolResults(results) => ("user", result_blocks(results, &mut ids)),
        };
        match messages.last_mut() {
            _ if content.is_empty() => {}
            Some(last) if last.role == role => last.content.extend(content),
            _ => messages.push(WireMessage { role, content }),
        }
    }
    messages
}

fn assistant_blocks<'a>(parts: &'a [Part], request: &Request<'_>, ids: &mut CallIds<'a>) -> Vec<Block<'a>> {
    let blocks = parts.iter().filter_map(|part| match &part.content {
        PartContent::Text(text) => (!is_blank(text)).then(|| block(UserPiece::Text(text))),
        PartContent::Reasoning(thinking) => {
            let native = part.native.as_ref()?;
            let signed = native["signature"].as_str().map(|signature| Block::Thinking { thinking, signature });
            native.get("block").map(Block::Opaque).or(signed)
        }
        PartContent::ToolCall(call) => Some(Block::ToolUse {
            id: ids.of_call(call, false),
            name: wire_name(&call.name, request.tools),
            input: serde_json::from_str(calls::arguments(call)).ok()?,
        }),
    });
    let mut blocks: Vec<Block<'a>> = blocks.collect();
    // A message may not end in thinking.
    let is_thinking = |block: &mut Block<'_>| match block {
        Block::Opaque(block) => block["type"] == "redacted_thinking",
        other => matches!(other, Block::Thinking { .. }),
    };
    while blocks.pop_if(is_thinking).is_some() {}
    blocks
}

/// An error result may hold only text, so its files follow the results.
fn result_blocks<'a>(results: &'a [ToolResult], ids: &mut CallIds<'a>) -> Vec<Block<'a>> {
    let (mut blocks, mut following) = (Vec::new(), Vec::new());
    for result in results {
        let mut content = vec![block(UserPiece::Text(result_text(result)))];
        let holder = if result.is_error { &mut following } else { &mut content };
        holder.extend(result.media.iter().map(UserPiece::Media).map(block));
        blocks.push(Block::ToolResult {
            tool_use_id: ids.of_result(&result.call_id),
            content,
            is_error: result.is_error,
        });
    }
    blocks.extend(following);
    blocks
}

fn block(piece: UserPiece<'_>) -> Block<'_> {
    match piece {
        UserPiece::Text(text) => Block::Text { text, cache_control: None },
        UserPiece::Media(media) => {
            let source = Source { media_type: &media.media_type, data: Base64(media) };
            if media.kind() == AttachmentKind::Image { Block::Image { source } } else { Block::Document { source } }
        }
    }
}
