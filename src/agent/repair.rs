//! The forms in which a history can be sent, for a provider that refuses it as it is.

use std::borrow::Cow;
use std::collections::VecDeque;

use super::Conversation;
use super::window::Window;
use crate::protocol::{AttachmentKind, Error, EventBody, Media, Message, Part, PartContent, Repairs, UserPart};

/// The state of the search for a form of a refused request that the provider takes.
pub(super) struct RepairSearch {
    pub first_refusal: Error,
    pub repairs_before: Repairs,
    pub window_before: Window,
    pub untried: VecDeque<RequestForm>,
    /// The events of the compactions that the search has made. They are stored only once a form has worked.
    pub compactions: Vec<EventBody>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct RequestForm {
    pub repairs: Repairs,
    pub is_compacted: bool,
}

impl RepairSearch {
    /// Leaves nothing more to try, and gives the first refusal.
    pub fn give_up(&mut self) -> Error {
        self.untried.clear();
        self.first_refusal.clone()
    }
}

/// In order: the same request, so that no repair gets the credit for a passing fault; each repair that would change the
/// request, alone; all of them together; and a compacted history, first without the repairs and then with them.
pub(super) fn forms_to_try(conversation: &Conversation, shown_once: &[Media], known: Repairs) -> VecDeque<RequestForm> {
    // With nothing but the turn's own request, it is not the history that is wrong.
    if conversation.messages().len() == 1 {
        return VecDeque::new();
    }
    let mut candidates = Vec::new();
    if conversation.has_reasoning() {
        candidates.push(Repairs { drops_reasoning: true, ..known });
    }
    let refused = repaired_messages(conversation, shown_once, known);
    for repairs in [
        Repairs { alternates_roles: true, ..known },
        Repairs { hides_pdfs: true, ..known },
        Repairs { hides_images: true, ..known },
    ] {
        if repaired_messages(conversation, shown_once, repairs) != refused {
            candidates.push(repairs);
        }
    }
    let all = candidates.iter().copied().fold(known, Repairs::and);
    if candidates.len() > 1 {
        candidates.push(all);
    }
    let same_size = [known].into_iter().chain(candidates).map(|repairs| RequestForm { repairs, is_compacted: false });
    same_size.chain([known, all].map(|repairs| RequestForm { repairs, is_compacted: true })).collect()
}

/// The messages of a request: the conversation and then `shown_once`, with `repairs` made.
pub(super) fn repaired_messages<'a>(
    conversation: &'a Conversation,
    shown_once: &[Media],
    repairs: Repairs,
) -> Cow<'a, [Message]> {
    let mut messages = Cow::from(conversation.messages());
    if !shown_once.is_empty() {
        messages.to_mut().push(Message::User(shown_once.iter().cloned().map(UserPart::Media).collect()));
    }
    if repairs.hides_images || repairs.hides_pdfs {
        for (index, message) in messages.to_mut().iter_mut().enumerate() {
            // The request keeps its files: an answer that has not seen what it is asked about would be wrong.
            if index != conversation.request_at() {
                hide_media(message, repairs);
            }
        }
    }
    if repairs.alternates_roles { alternating(messages.into_owned()).into() } else { messages }
}

fn hide_media(message: &mut Message, repairs: Repairs) {
    let is_hidden =
        |media: &Media| if media.kind() == AttachmentKind::Image { repairs.hides_images } else { repairs.hides_pdfs };
    let note = |media: &Media| format!("[{} is not shown: the server refused such a file]", media.filename);
    match message {
        Message::User(parts) => {
            for part in parts {
                if let UserPart::Media(media) = part
                    && is_hidden(media)
                {
                    *part = UserPart::Text(note(media));
                }
            }
        }
        Message::ToolResults(results) => {
            for result in results {
                for media in result.media.extract_if(.., |media| is_hidden(media)) {
                    result.text += &format!("\n{}", note(&media));
                }
            }
        }
        Message::Assistant(_) => {}
    }
}

/// The strictest order that servers ask for: the model speaks after each user message and each set of results, and
/// only then.
fn alternating(messages: Vec<Message>) -> Vec<Message> {
    let go_on = || Message::User(vec![UserPart::Text("Go on.".into())]);
    let mut ordered = Vec::new();
    for mut message in messages {
        let mut files = Vec::new();
        match &mut message {
            Message::Assistant(parts) if !parts.iter().any(is_sent) => continue,
            // Chat Completions would put these in a user message right after the results.
            Message::ToolResults(results) => files.extend(results.iter_mut().flat_map(|it| it.media.drain(..))),
            _ => {}
        }
        let files = (!files.is_empty()).then(|| Message::User(files.into_iter().map(UserPart::Media).collect()));
        for message in [message].into_iter().chain(files) {
            match (ordered.last_mut(), message) {
                (Some(Message::User(earlier)), Message::User(parts)) => earlier.extend(parts),
                (Some(Message::ToolResults(_)), user @ Message::User(_)) => {
                    let noted = Part { content: PartContent::Text("I have the results.".into()), native: None };
                    ordered.extend([Message::Assistant(vec![noted]), user]);
                }
                (Some(Message::Assistant(_)), reply @ Message::Assistant(_)) => ordered.extend([go_on(), reply]),
                (_, message) => ordered.push(message),
            }
        }
    }
    if let Some(Message::Assistant(_)) = ordered.last() {
        ordered.push(go_on());
    }
    ordered
}

/// A reply with no such part is left out of a request.
fn is_sent(part: &Part) -> bool {
    match &part.content {
        PartContent::Text(text) => !text.trim().is_empty(),
        PartContent::ToolCall(_) => true,
        PartContent::Reasoning(_) => false,
    }
}
