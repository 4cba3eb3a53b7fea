//! Finds out what in a history the provider refuses, by sending the request in other forms until one is taken.
//!
//! Servers word their refusals in too many ways to go by the text. Nothing is stored until a form has worked.

use std::borrow::Cow;
use std::collections::VecDeque;

use super::Agent;
use super::window::Window;
use crate::protocol::{AttachmentKind, Error, EventBody, Media, Message, Part, PartContent, Repairs, Result, UserPart};

pub(super) struct Trial {
    refusal: Error,
    /// The session's repairs before the trial.
    known: Repairs,
    /// The window as it was known before the trial.
    window: Window,
    untried: VecDeque<Attempt>,
    /// The blocks of the compactions that were made for it.
    pub compactions: Vec<EventBody>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Attempt {
    repairs: Repairs,
    pub is_smaller: bool,
}

impl Trial {
    /// Leaves nothing more to try, and gives the first refusal.
    pub fn give_up(&mut self) -> Error {
        self.untried.clear();
        self.refusal.clone()
    }
}

impl Agent<'_> {
    /// Sets up the next form to try. Gives the first refusal once there is none left.
    pub(super) fn next_attempt(&mut self, refusal: Error) -> Result<Attempt> {
        if self.trial.is_none() {
            let (known, untried) = (self.setup.prefix.repairs, self.attempts());
            self.trial = Some(Trial {
                refusal: refusal.clone(),
                known,
                window: self.window.clone(),
                untried,
                compactions: Vec::new(),
            });
        }
        while let Some(attempt) = self.trial.as_mut().and_then(|trial| trial.untried.pop_front()) {
            if !attempt.is_smaller || self.window.learn_from_overflow(&self.setup.conversation, true) {
                if attempt.repairs != self.setup.prefix.repairs {
                    // Signed reasoning is bound to the history as it was.
                    self.setup.conversation.forget_reasoning();
                }
                self.setup.prefix.repairs = attempt.repairs;
                return Ok(attempt);
            }
        }
        Err(self.trial.take().map_or(refusal, |trial| trial.refusal))
    }

    /// The same request, so that no repair gets the credit for a passing fault; each repair that would change it, alone;
    /// all of them; and a summary, first without them.
    fn attempts(&self) -> VecDeque<Attempt> {
        let (known, messages) = (self.setup.prefix.repairs, self.messages());
        // With nothing but the turn's own request, it is not the history that is wrong.
        if self.setup.conversation.messages().len() == 1 {
            return VecDeque::new();
        }
        let changes_messages = |repairs: &Repairs| self.messages_with(*repairs) != messages;
        let of_messages = [
            Repairs { alternates_roles: true, ..known },
            Repairs { hides_pdfs: true, ..known },
            Repairs { hides_images: true, ..known },
        ];
        let of_reasoning =
            self.setup.conversation.has_reasoning().then_some(Repairs { drops_reasoning: true, ..known });
        let mut forms: Vec<_> =
            of_reasoning.into_iter().chain(of_messages.into_iter().filter(changes_messages)).collect();
        let all = forms.iter().copied().fold(known, Repairs::and);
        forms.extend((forms.len() > 1).then_some(all));
        let same_size = [known].into_iter().chain(forms).map(|repairs| Attempt { repairs, is_smaller: false });
        same_size.chain([known, all].map(|repairs| Attempt { repairs, is_smaller: true })).collect()
    }

    /// Call when the provider has taken a request.
    pub(super) fn end_trial(&mut self) -> Result<()> {
        let Some(Trial { refusal, known, window, compactions, .. }) = self.trial.take() else { return Ok(()) };
        // A summary also leaves out whatever else was wrong, so only a second one shows that the window is smaller.
        if !compactions.is_empty() && !std::mem::replace(&mut self.was_refused_for_size, true) {
            self.window = window;
        }
        let repairs = self.setup.prefix.repairs;
        let changes = [
            (repairs.drops_reasoning && !known.drops_reasoning, "without its reasoning"),
            (repairs.hides_pdfs && !known.hides_pdfs, "without its PDFs"),
            (repairs.hides_images && !known.hides_images, "without its images"),
            (repairs.alternates_roles && !known.alternates_roles, "with its roles in strict alternation"),
            (!compactions.is_empty(), "with a summary for its earlier messages"),
        ];
        let changes: Vec<_> = changes.into_iter().filter_map(|(is_made, words)| is_made.then_some(words)).collect();
        if changes.is_empty() {
            self.setup.sink.warn(&format!("a request was refused, and taken when it was sent again: {refusal}"));
            return Ok(());
        }
        self.setup.sink.warn(&format!(
            "the session is now sent {}, since the request was refused otherwise: {refusal}",
            changes.join(" and ")
        ));
        self.setup.prefix_version = self.setup.sink.keep_repairs(repairs)?;
        self.emit(compactions)
    }

    /// What the next request holds.
    pub(super) fn messages(&self) -> Cow<'_, [Message]> {
        self.messages_with(self.setup.prefix.repairs)
    }

    fn messages_with(&self, repairs: Repairs) -> Cow<'_, [Message]> {
        let mut messages = Cow::from(self.setup.conversation.messages());
        if !self.setup.shown_once.is_empty() {
            messages.to_mut().push(Message::User(self.setup.shown_once.iter().cloned().map(UserPart::Media).collect()));
        }
        if repairs.hides_images || repairs.hides_pdfs {
            // An answer that has not seen the file which it is asked about would be wrong, so that is always sent.
            let request_at = self.setup.conversation.request_at();
            let others = messages.to_mut().iter_mut().enumerate().filter(|(index, _)| *index != request_at);
            others.for_each(|(_, message)| hide_media(message, repairs));
        }
        if repairs.alternates_roles { alternating(messages.into_owned()).into() } else { messages }
    }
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
    ordered.extend(matches!(ordered.last(), Some(Message::Assistant(_))).then(go_on));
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
