//! A Chat Completions request.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::protocol::{AttachmentKind, Media, Message, Part, PartContent, Reasoning, Request, ToolResult};
use crate::provider::wire::calls::{self, CallIds, DeclaredTool, wire_name};
use crate::provider::wire::content::{CACHE_MARK, DataUrl, TypeTag, UserPiece, is_blank, result_text, user_pieces};
use crate::provider::wire::format::{Format, MaxTokensField, PdfStyle, ReasoningStyle};

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    messages: Vec<ChatMessage<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    #[serde(flatten)]
    options: Value,
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "snake_case")]
enum ChatMessage<'a> {
    System {
        content: Content<'a>,
    },
    User {
        content: Content<'a>,
    },
    Assistant {
        content: String,
        #[serde(flatten)]
        reasoning: Map<String, Value>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        tool_calls: Vec<Call<'a>>,
    },
    Tool {
        tool_call_id: Cow<'a, str>,
        content: Content<'a>,
    },
}

struct Content<'a> {
    blocks: Vec<Block<'a>>,
    /// Whether a lone text is written as a list too, so that only the mark changes when a cache mark moves on.
    is_markable: bool,
}

impl Serialize for Content<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.blocks[..] {
            [Block::Text { text, .. }] if !self.is_markable => text.serialize(serializer),
            blocks => blocks.serialize(serializer),
        }
    }
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block<'a> {
    Text {
        text: Cow<'a, str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        cache_control: Option<TypeTag>,
    },
    ImageUrl {
        image_url: Image<'a>,
    },
    File {
        file: File<'a>,
    },
}

#[derive(Serialize)]
struct Image<'a> {
    url: DataUrl<'a>,
}

#[derive(Serialize)]
struct File<'a> {
    filename: &'a str,
    file_data: DataUrl<'a>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Call<'a> {
    id: Cow<'a, str>,
    function: FunctionCall<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extra_content: Option<Cow<'a, Value>>,
}

#[derive(Serialize)]
struct FunctionCall<'a> {
    name: Cow<'a, str>,
    arguments: &'a str,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Tool<'a> {
    function: Function<'a>,
}

#[derive(Serialize)]
struct Function<'a> {
    name: Cow<'a, str>,
    description: &'a str,
    parameters: Cow<'a, Value>,
}

pub fn encode(format: &Format, request: &Request<'_>) -> serde_json::Result<Vec<u8>> {
    let tool = |DeclaredTool { name, description, schema }| Tool {
        function: Function { name, description, parameters: schema },
    };
    let tools: Vec<Tool<'_>> = calls::declared(format.wire, request).into_iter().map(tool).collect();
    let mut options = options(format);
    if request.tools.is_empty() && !tools.is_empty() {
        options["tool_choice"] = "none".into();
    }
    serde_json::to_vec(&Body { model: &format.model, messages: HistoryWriter::write(format, request), tools, options })
}

fn options(format: &Format) -> Value {
    let mut options = json!({"stream": true});
    if !format.dialect.refuses_stream_options {
        options["stream_options"] = json!({"include_usage": true});
    }
    match (format.asked_output_limit, format.dialect.max_tokens_field) {
        (None, _) => {}
        (Some(limit), MaxTokensField::MaxTokens) => options["max_tokens"] = limit.into(),
        (Some(limit), MaxTokensField::MaxCompletionTokens) => options["max_completion_tokens"] = limit.into(),
    }
    match (format.reasoning_level(), format.dialect.reasoning_style) {
        (None, _) => {}
        (Some(level), ReasoningStyle::Object) => options["reasoning"] = json!({"effort": level}),
        (Some(Reasoning::None), ReasoningStyle::Switch) => options["thinking"] = json!({"type": "disabled"}),
        (Some(level), _) => options["reasoning_effort"] = json!(level),
    }
    options
}

struct HistoryWriter<'a> {
    format: &'a Format,
    request: &'a Request<'a>,
    messages: Vec<ChatMessage<'a>>,
    ids: CallIds<'a>,
    marks_cache: bool,
}

impl<'a> HistoryWriter<'a> {
    fn write(format: &'a Format, request: &'a Request<'a>) -> Vec<ChatMessage<'a>> {
        let marks_cache = format.dialect.cache_marks_for.include(&format.model);
        let mut history = Self { format, request, messages: Vec::new(), ids: CallIds::default(), marks_cache };
        if !is_blank(request.system) {
            history.messages.push(ChatMessage::System { content: history.content([UserPiece::Text(request.system)]) });
            history.mark_cache();
        }
        for message in request.messages {
            match message {
                Message::User(parts) => history.add_user(user_pieces(parts)),
                Message::Assistant(parts) => history.add_assistant(parts),
                Message::ToolResults(results) => history.add_results(results),
            }
        }
        history.mark_cache();
        history.messages
    }

    fn content(&self, pieces: impl IntoIterator<Item = UserPiece<'a>>) -> Content<'a> {
        let sends_pdfs_as_images = self.format.dialect.pdf_style == PdfStyle::ImageUrl;
        let blocks = pieces.into_iter().map(|piece| match piece {
            UserPiece::Text(text) => Block::Text { text: text.into(), cache_control: None },
            UserPiece::Media(media) if media.kind() == AttachmentKind::Image || sends_pdfs_as_images => {
                Block::ImageUrl { image_url: Image { url: DataUrl(media) } }
            }
            UserPiece::Media(media) => {
                Block::File { file: File { filename: &media.filename, file_data: DataUrl(media) } }
            }
        });
        Content { blocks: blocks.collect(), is_markable: self.marks_cache }
    }

    /// Marks the latest text as the end of what is to be cached.
    fn mark_cache(&mut self) {
        let blocks = self.messages.iter_mut().flat_map(|message| match message {
            ChatMessage::System { content } | ChatMessage::User { content } | ChatMessage::Tool { content, .. } => {
                &mut content.blocks[..]
            }
            ChatMessage::Assistant { .. } => &mut [],
        });
        let latest = blocks.rev().find(|block| matches!(block, Block::Text { .. }));
        if let Some(Block::Text { cache_control, .. }) = latest {
            *cache_control = self.marks_cache.then_some(CACHE_MARK);
        }
    }

    /// Many chat templates refuse two user messages in a row, so they become one.
    fn add_user(&mut self, pieces: impl IntoIterator<Item = UserPiece<'a>>) {
        let content = self.content(pieces);
        match self.messages.last_mut() {
            Some(ChatMessage::User { content: earlier }) => earlier.blocks.extend(content.blocks),
            _ => self.messages.push(ChatMessage::User { content }),
        }
    }

    fn add_assistant(&mut self, parts: &'a [Part]) {
        let (mut texts, mut reasoning, mut tool_calls) = (Vec::new(), Map::new(), Vec::new());
        for part in parts {
            let native = part.native.as_ref();
            match &part.content {
                PartContent::Text(text) if is_blank(text) => {}
                PartContent::Text(text) => texts.push(text.as_str()),
                PartContent::Reasoning(text) => reasoning.extend(native.and_then(|native| replay(native, text))),
                PartContent::ToolCall(call) => tool_calls.push(Call {
                    id: self.ids.of_call(call, native.is_some()),
                    function: FunctionCall {
                        name: wire_name(&call.name, self.request.tools),
                        arguments: calls::arguments(call),
                    },
                    extra_content: native.and_then(|native| native.get("extra_content")).map(Cow::Borrowed),
                }),
            }
        }
        if self.format.dialect.requires_reasoning_content {
            reasoning.entry("reasoning_content").or_insert("".into());
        }
        if self.format.dialect.requires_thought_signatures && tool_calls.iter().all(|call| call.extra_content.is_none())
        {
            let stand_in = json!({"google": {"thought_signature": "skip_thought_signature_validator"}});
            for call in &mut tool_calls {
                call.extra_content = Some(Cow::Owned(stand_in.clone()));
            }
        }
        if !texts.is_empty() || !tool_calls.is_empty() {
            self.messages.push(ChatMessage::Assistant { content: texts.join("\n\n"), reasoning, tool_calls });
        }
    }

    fn takes(&self, media: &Media) -> bool {
        let Format { dialect, model, .. } = self.format;
        !dialect.text_only_for.include(model)
            && (media.kind() == AttachmentKind::Image || dialect.pdf_style != PdfStyle::None)
    }

    /// Tool messages hold only text, so their files follow in a user message. A file that the server
    /// would refuse, in this request and in every later one, is only named.
    fn add_results(&mut self, results: &'a [ToolResult]) {
        let mut files = Vec::new();
        for result in results {
            let mut text = Cow::from(result_text(result));
            for media in &result.media {
                if self.takes(media) {
                    files.push(UserPiece::Media(media));
                } else {
                    *text.to_mut() +=
                        &format!("\n[{} is not shown: you cannot read this kind of file]", media.filename);
                }
            }
            let content =
                Content { blocks: vec![Block::Text { text, cache_control: None }], is_markable: self.marks_cache };
            self.messages.push(ChatMessage::Tool { tool_call_id: self.ids.of_result(&result.call_id), content });
        }
        if !files.is_empty() {
            self.add_user([UserPiece::Text("The files from the tool results above:")].into_iter().chain(files));
        }
    }
}

/// Reasoning goes back under the key that it came in.
fn replay(native: &Value, text: &str) -> Option<(String, Value)> {
    let Some(mut details) = native["details"].as_array().cloned() else {
        return Some((native["field"].as_str()?.to_owned(), text.into()));
    };
    let holder = native["text_in"].as_u64().and_then(|index| details.get_mut(index as usize)?.get_mut("text"));
    if let Some(holder) = holder {
        *holder = text.into();
    }
    Some(("reasoning_details".into(), details.into()))
}
