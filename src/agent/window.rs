//! How full the model's context window is. Sizes are estimates in tokens, corrected by what the
//! provider reports.

use super::Conversation;
use super::repeated_reads::without_repeated_reads;
use crate::protocol::{Message, PartContent, Prefix, Usage, UserPart, estimate_tokens};

const TOKENS_PER_MEDIA: u64 = 1500;
/// The framing of one part of a message.
const TOKENS_PER_PART: u64 = 16;
/// History is never squeezed below this, however large the request beside it is.
const MIN_ROOM: u64 = 500;
/// A server that cuts a prompt drops whole messages, so it may count far less than its window holds.
const MIN_COUNTED_WINDOW: u64 = 2048;

#[derive(Clone)]
pub(super) struct Window {
    /// From the model table or the settings.
    stated: Option<u64>,
    /// `stated`, or less once a request has overflowed.
    limit: Option<u64>,
    /// The size of the system prompt and the tools.
    prefix: u64,
    /// How far the provider's latest count was above our estimate.
    underestimate: u64,
}

impl Window {
    pub fn new(stated: Option<u64>, prefix: &Prefix) -> Self {
        let tools = serde_json::to_string(&prefix.tools).unwrap_or_default();
        Self {
            stated,
            limit: stated,
            prefix: estimate_tokens(&prefix.system) + estimate_tokens(&tools),
            underestimate: 0,
        }
    }

    /// Describes the sizes, if the turn's request could not fit even with no history.
    pub fn request_excess(&self, conversation: &Conversation) -> Option<String> {
        let (size, window) = (self.fixed(conversation), self.stated?);
        (size > window).then(|| format!("it takes about {size} tokens, and the window holds {window}"))
    }

    /// True above four fifths of the room. The last fifth is for the reply, and for the error of the estimate.
    pub fn is_nearly_full(&self, conversation: &Conversation) -> bool {
        let history = history_tokens(conversation);
        self.limit.is_some() && history > MIN_ROOM && history + self.underestimate > self.room(conversation) / 5 * 4
    }

    /// What history may take beside the prefix and the request.
    pub fn room(&self, conversation: &Conversation) -> u64 {
        self.limit.unwrap_or(u64::MAX).saturating_sub(self.fixed(conversation)).max(MIN_ROOM)
    }

    pub fn limit(&self) -> u64 {
        self.limit.unwrap_or(u64::MAX).max(2 * MIN_ROOM)
    }

    pub fn learn_from_usage(&mut self, conversation: &Conversation, usage: Usage) {
        self.underestimate = usage.input.saturating_sub(self.prefix + tokens(conversation.messages()));
    }

    /// Notes that the conversation did not fit. Returns whether compacting it can still help.
    pub fn learn_from_overflow(&mut self, conversation: &Conversation, was_compacted: bool) -> bool {
        self.note_too_large(self.prefix + tokens(conversation.messages()));
        history_tokens(conversation) > if was_compacted { MIN_ROOM } else { 0 }
    }

    /// A reply that overflowed has counted all the input that fits.
    pub fn note_filled(&mut self, usage: Usage) {
        if usage.input > MIN_ROOM {
            self.limit = Some(self.limit.unwrap_or(u64::MAX).min(usage.input.max(MIN_COUNTED_WINDOW)));
        }
    }

    pub fn note_too_large(&mut self, size: u64) {
        self.limit = Some(self.limit.unwrap_or(size).min(size) / 4 * 3);
    }

    pub fn note_compaction(&mut self) {
        self.underestimate = 0;
    }

    /// The size of what no compaction removes: the prefix and the request.
    fn fixed(&self, conversation: &Conversation) -> u64 {
        self.prefix + message_tokens(conversation.request())
    }
}

fn history_tokens(conversation: &Conversation) -> u64 {
    tokens(conversation.messages()) - message_tokens(conversation.request())
}

pub(super) fn tokens(messages: &[Message]) -> u64 {
    without_repeated_reads(messages).iter().map(message_tokens).sum()
}

fn message_tokens(message: &Message) -> u64 {
    let text = |text: &str| estimate_tokens(text) + TOKENS_PER_PART;
    match message {
        Message::User(parts) => {
            parts.iter().map(|part| if let UserPart::Text(body) = part { text(body) } else { TOKENS_PER_MEDIA }).sum()
        }
        Message::Assistant(parts) => parts
            .iter()
            .map(|part| match &part.content {
                PartContent::Reasoning(_) if part.native.is_none() => 0,
                PartContent::Text(body) | PartContent::Reasoning(body) => text(body),
                PartContent::ToolCall(call) => text(&call.arguments) + TOKENS_PER_PART,
            })
            .sum(),
        Message::ToolResults(results) => {
            results.iter().map(|result| text(&result.text) + result.media.len() as u64 * TOKENS_PER_MEDIA).sum()
        }
    }
}
