//! Keeps the mark `[redacted]` out of files and commands, where a model may repeat it in place of the hidden secret.

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::Value;

/// What replaces a secret. It needs no escaping in JSON, HTML or Markdown.
pub const MARK: &str = "[redacted]";
/// How a model that has been refused asks for the mark's own text.
const LITERAL: &str = "[literal:redacted]";

/// Until the mark has stood for a secret, it is text like any other.
#[derive(Default)]
pub struct MarkGuard {
    is_shown: AtomicBool,
    has_refused: AtomicBool,
}

impl MarkGuard {
    /// The model may have seen the mark where a secret was.
    pub fn note_shown(&self) {
        self.is_shown.store(true, Ordering::Relaxed);
    }

    /// `text` is from before this turn. Compaction may have dropped the refusal, so its spelling is enough.
    pub fn note_earlier(&self, text: &str) {
        if text.contains(MARK) {
            self.note_shown();
        }
        if text.contains(LITERAL) {
            self.has_refused.store(true, Ordering::Relaxed);
        }
    }

    pub fn may_hide_secret(&self, input: &Value) -> bool {
        self.is_shown.load(Ordering::Relaxed) && input.to_string().contains(MARK)
    }

    /// What the model is told of its own call.
    pub fn refusal(&self) -> String {
        self.has_refused.store(true, Ordering::Relaxed);
        format!("{} If you mean that very text, write {LITERAL}, which becomes {MARK}.", Self::refusal_to_code())
    }

    /// What code is told of a call that it makes.
    pub fn refusal_to_code() -> String {
        format!(
            "The call was not run: it has {MARK}, which you are shown in place of a secret. Leave a secret where it \
             is, and edit the text around it. A command can use one from its variable or its file, as in \"$NAME\" or \
             `cp`."
        )
    }

    /// Changes nothing before a refusal has taught the spelling.
    pub fn with_literals(&self, input: Value) -> Value {
        if !self.has_refused.load(Ordering::Relaxed) {
            return input;
        }
        serde_json::from_str(&input.to_string().replace(LITERAL, MARK)).unwrap_or(input)
    }
}
