//! Before a limit ends the turn, the model gets one reply to say what it has.

use super::{Agent, typed_answer};
use crate::protocol::{Error, Kind, Part, PartContent, Result};

/// A model that finishes with its very last reply ends it with this line. Without it, the reply could as well be an
/// account of what is left to do, and the turn must not pass for complete.
const FINISHED: &str = "TASK COMPLETE";

impl Agent<'_> {
    /// Call before each step.
    pub(super) fn check_limits(&mut self) -> Result<()> {
        self.setup.limits.check(self.spending)?;
        if let Some(limit) = self.near_limit.take() {
            return Err(limit);
        }
        // Before its first reply the model has nothing to tell.
        self.near_limit = self.setup.limits.near(self.spending, self.latest_reply).filter(|_| self.spending.steps > 0);
        let Some(limit) = &self.near_limit else { return Ok(()) };
        let scarce = match limit.kind {
            Kind::MaxSteps => "steps",
            Kind::MaxCost => "money",
            _ => "time",
        };
        let if_finished = match self.setup.schema {
            Some(_) => "give the JSON value alone".to_owned(),
            None => format!("give your answer, and end it with the line {FINISHED}"),
        };
        self.instruct(format!(
            "This turn is out of {scarce}, so this is your last reply in it. Call no tool. Say in plain words what you \
             have done and found, and what is left to do. Only if the task is wholly finished, instead {if_finished}."
        ))
    }

    /// If the last reply before a limit fails, the turn ends with the limit's error in place of `error`.
    pub(super) fn or_limit(&mut self, error: Error) -> Error {
        let is_of_reply = self.setup.cancel.reason().is_none() && error.kind != Kind::Store;
        let Some(limit) = self.near_limit.take().filter(|limit| is_of_reply && limit.kind != error.kind) else {
            return error;
        };
        self.setup.sink.warn(&format!("the model gave no last reply: {error}"));
        limit
    }
}

/// Whether a last reply says that the task is done: by being a value alone, or else by its last line. That line is
/// taken out, unless it is all that the reply says.
pub(super) fn says_finished(parts: &mut [Part], has_schema: bool) -> bool {
    let Some(PartContent::Text(text)) = parts.last_mut().map(|part| &mut part.content) else { return false };
    if has_schema {
        return typed_answer::is_value_alone(text);
    }
    let (before, line) = text.trim_end().rsplit_once('\n').unwrap_or(("", text));
    let is_marked = line.trim_matches(|c: char| c.is_whitespace() || "*_`#.!".contains(c)) == FINISHED;
    if is_marked && !before.trim().is_empty() {
        text.truncate(before.trim_end().len());
    }
    is_marked
}
