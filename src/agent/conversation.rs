//! The messages that a model is sent. They are derived from blocks here alone, both while a turn
//! runs and when a session is read back, which is why a later request repeats an earlier one exactly.

use crate::protocol::{
    AttachmentKind, Block, Content, GivenCall, GivenFile, GivenMessage, Media, Message, Part, PartContent, ToolCall,
    ToolResult, ToolStatus, Turn, UserPart, input_block,
};

#[derive(Debug, Default)]
pub struct Conversation {
    messages: Vec<Message>,
    /// The index of the latest turn's request.
    request_at: usize,
}

impl Conversation {
    pub(super) fn messages(&self) -> &[Message] {
        &self.messages
    }

    /// Every text that the model is sent, its own included.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.messages.iter().flat_map(Message::texts)
    }

    pub(super) fn request_at(&self) -> usize {
        self.request_at
    }

    pub(super) fn request(&self) -> &Message {
        &self.messages[self.request_at]
    }

    /// Adds a turn, whose media must have their bytes. Reasoning is kept only where it was made
    /// under the prefix version `prefix`.
    pub fn push_turn(&mut self, turn: &Turn, prefix: u32) {
        let files = turn.attachments.iter().filter_map(|attachment| attachment.for_model.as_ref()).map(file_part);
        let prompt = turn.expanded_request.as_ref().unwrap_or(&turn.request);
        let prompt = (!prompt.is_empty()).then(|| UserPart::Text(prompt.clone()));
        self.request_at = self.messages.len();
        self.messages.push(Message::User(files.chain(prompt).collect()));

        let is_from_vis = |block: &Block| {
            matches!(
                block.content,
                Content::Compaction { .. }
                    | Content::Instruction { .. }
                    | Content::Messages { .. }
                    | Content::Note { .. }
            )
        };
        for blocks in turn.content.chunk_by(|a, b| a.step == b.step && !is_from_vis(a) && !is_from_vis(b)) {
            match &blocks[0].content {
                Content::Compaction { summary, kept_steps, kept_result_bytes } => {
                    self.compact(summary, *kept_steps as usize, *kept_result_bytes as usize);
                }
                Content::Instruction { text, is_preface } => self.push_instruction(text, *is_preface),
                Content::Messages { messages, replaces_history } => self.push_given(messages, *replaces_history),
                _ => self.push_step(blocks, prefix),
            }
        }
    }

    /// An instruction that comes before any reply is part of the request, and so outlasts a compaction.
    pub(super) fn push_instruction(&mut self, text: &str, is_preface: bool) {
        let part = UserPart::Text(text.to_owned());
        match &mut self.messages[self.request_at..] {
            [Message::User(request)] if is_preface => request.insert(0, part),
            [Message::User(request)] => request.push(part),
            _ => self.messages.push(Message::User(vec![part])),
        }
    }

    /// In a new history, the last user message stands for the turn's request.
    pub(super) fn push_given(&mut self, given: &[GivenMessage], replaces_history: bool) {
        if replaces_history {
            *self = Self::default();
        }
        for message in given.iter().flat_map(given_messages) {
            match (message, &mut self.messages[self.request_at..]) {
                (Message::User(parts), [Message::User(request)]) => request.extend(parts),
                (message, _) => {
                    if replaces_history && matches!(message, Message::User(_)) {
                        self.request_at = self.messages.len();
                    }
                    self.messages.push(message);
                }
            }
        }
    }

    /// Adds one reply, and the results of its calls.
    pub(super) fn push_step(&mut self, blocks: &[Block], prefix: u32) {
        let parts: Vec<_> = blocks.iter().filter_map(|block| reply_part(block, prefix)).collect();
        let results: Vec<_> = blocks.iter().filter_map(tool_result).collect();
        if !parts.is_empty() {
            self.messages.push(Message::Assistant(parts));
        }
        if !results.is_empty() {
            self.messages.push(Message::ToolResults(results));
        }
    }

    /// Whether any reasoning or signature is sent back.
    pub(super) fn has_reasoning(&self) -> bool {
        let has_native = |parts: &[Part]| parts.iter().any(|part| part.native.is_some());
        self.messages.iter().any(|message| matches!(message, Message::Assistant(parts) if has_native(parts)))
    }

    /// For when the prefix changes: signed reasoning is bound to all that came before it.
    pub(super) fn forget_reasoning(&mut self) {
        for message in &mut self.messages {
            if let Message::Assistant(parts) = message {
                for part in parts {
                    part.native = None;
                }
            }
        }
    }

    /// The latest turn's steps, newest first. Each is a reply and its results.
    pub(super) fn recent_steps(&self) -> impl Iterator<Item = &[Message]> {
        let messages = self.messages[self.request_at..].chunk_by(|_, next| matches!(next, Message::ToolResults(_)));
        messages.rev().take_while(|step| matches!(step[0], Message::Assistant(_)))
    }

    /// Leaves the latest request, the summary, and the last `kept_steps` steps.
    pub(super) fn compact(&mut self, summary: &str, kept_steps: usize, kept_result_bytes: usize) {
        let kept_count: usize = self.recent_steps().take(kept_steps).map(<[_]>::len).sum();
        let mut kept = self.messages.split_off(self.messages.len() - kept_count);
        for message in &mut kept {
            if let Message::ToolResults(results) = message {
                for result in results {
                    shorten(result, kept_result_bytes);
                }
            }
        }
        let summary = format!("The session's earlier messages were replaced by this summary:\n\n{summary}");
        self.messages = vec![self.messages.swap_remove(self.request_at), Message::User(vec![UserPart::Text(summary)])];
        self.messages.append(&mut kept);
        self.request_at = 0;
        self.forget_reasoning();
    }
}

fn given_messages(given: &GivenMessage) -> Vec<Message> {
    let unless_blank = |text: &String| Some(text.clone()).filter(|text| !text.trim().is_empty());
    match given {
        GivenMessage::User { text, files } => {
            let files = files.iter().filter_map(GivenFile::media).map(|file| file_part(&file));
            let parts: Vec<_> = files.chain(unless_blank(text).map(UserPart::Text)).collect();
            if parts.is_empty() { Vec::new() } else { vec![Message::User(parts)] }
        }
        GivenMessage::Assistant { text, calls } => {
            let call = |it: &GivenCall| {
                let arguments = it.input.to_string();
                PartContent::ToolCall(ToolCall { id: it.call_id.clone(), name: it.tool.clone(), arguments })
            };
            let result = |it: &GivenCall| ToolResult {
                call_id: it.call_id.clone(),
                text: it.output.clone(),
                media: it.files.iter().filter_map(GivenFile::media).collect(),
                is_error: it.is_error,
                same_as: None,
            };
            let contents = unless_blank(text).map(PartContent::Text).into_iter().chain(calls.iter().map(call));
            let parts: Vec<_> = contents.map(|content| Part { content, native: None }).collect();
            let reply = (!parts.is_empty()).then_some(Message::Assistant(parts));
            let results = (!calls.is_empty()).then(|| Message::ToolResults(calls.iter().map(result).collect()));
            reply.into_iter().chain(results).collect()
        }
    }
}

fn file_part(file: &Media) -> UserPart {
    if file.kind() != AttachmentKind::Text {
        return UserPart::Media(file.clone());
    }
    UserPart::Text(input_block(&file.filename, &String::from_utf8_lossy(&file.bytes)))
}

fn reply_part(block: &Block, prefix: u32) -> Option<Part> {
    let replay = block.replay.as_ref();
    let content = match &block.content {
        _ if block.is_partial => return None,
        Content::Prose { markdown } if markdown.is_empty() && block.step == 0 => return None,
        Content::Prose { markdown } => PartContent::Text(markdown.clone()),
        Content::Reasoning { text } => PartContent::Reasoning(text.clone()),
        Content::Tool(call) => PartContent::ToolCall(ToolCall {
            id: call.call_id.clone(),
            name: call.tool.clone(),
            arguments: replay.and_then(|replay| replay.arguments.clone()).unwrap_or_else(|| call.arguments()),
        }),
        _ => return None,
    };
    Some(Part {
        content,
        native: replay.filter(|replay| replay.prefix == prefix).and_then(|replay| replay.native.clone()),
    })
}

fn tool_result(block: &Block) -> Option<ToolResult> {
    let Content::Tool(call) = &block.content else { return None };
    (!block.is_partial).then(|| ToolResult {
        call_id: call.call_id.clone(),
        text: call.output.clone().unwrap_or_else(|| "No result was recorded for this call.".into()),
        media: call.media.clone(),
        is_error: call.status != ToolStatus::Completed,
        same_as: call.same_as.clone(),
    })
}

fn shorten(result: &mut ToolResult, max_bytes: usize) {
    result.text = clip(&result.text, max_bytes);
    for media in result.media.drain(..) {
        result.text += &format!("\n[{} is no longer shown]", media.filename);
    }
}

/// Keeps the start and the end of a text that is longer than `max_bytes`.
pub(super) fn clip(text: &str, max_bytes: usize) -> String {
    if text.len() <= max_bytes {
        return text.to_owned();
    }
    let head = text.floor_char_boundary(max_bytes / 2);
    let tail = text.ceil_char_boundary(text.len() - max_bytes / 2);
    format!("{}\n[{} bytes left out]\n{}", &text[..head], tail - head, &text[tail..])
}
