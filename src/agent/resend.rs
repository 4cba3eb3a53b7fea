//! Finds out what in a history the provider refuses, by sending the request in other forms until one is taken.
//!
//! Servers word their refusals in too many ways to go by the text. Nothing is stored until a form has worked.

use super::Agent;
use super::repair::{RepairSearch, RequestForm, forms_to_try};
use crate::protocol::{Error, Result};

impl Agent<'_> {
    /// Sets up the next form to try. Gives the first refusal once there is none left.
    pub(super) fn try_next_form(&mut self, refusal: Error) -> Result<RequestForm> {
        let setup = &mut self.setup;
        let mut search = self.repair_search.take().unwrap_or_else(|| RepairSearch {
            first_refusal: refusal,
            repairs_before: setup.prefix.repairs,
            window_before: self.window.clone(),
            untried: forms_to_try(&setup.conversation, &setup.shown_once, setup.prefix.repairs),
            compactions: Vec::new(),
        });
        while let Some(form) = search.untried.pop_front() {
            if form.is_compacted && !self.window.learn_from_overflow(&setup.conversation, true) {
                continue;
            }
            if form.repairs != setup.prefix.repairs {
                // Signed reasoning is bound to the history as it was.
                setup.conversation.forget_reasoning();
            }
            setup.prefix.repairs = form.repairs;
            tracing::debug!(repairs = ?form.repairs, is_compacted = form.is_compacted, "sending a refused history again");
            self.repair_search = Some(search);
            return Ok(form);
        }
        Err(search.first_refusal)
    }

    /// Call when the provider has taken a request. If that took another form, the session keeps it.
    pub(super) fn keep_accepted_form(&mut self) -> Result<()> {
        let Some(search) = self.repair_search.take() else { return Ok(()) };
        let RepairSearch { first_refusal: refusal, repairs_before: before, window_before, compactions, .. } = search;
        if !compactions.is_empty() {
            // A summary also leaves out whatever else was wrong, so only a second one shows that the window is smaller.
            if !self.was_refused_for_size {
                self.window = window_before;
            }
            self.was_refused_for_size = true;
        }
        let repairs = self.setup.prefix.repairs;
        let changes = [
            (repairs.drops_reasoning && !before.drops_reasoning, "without its reasoning"),
            (repairs.hides_pdfs && !before.hides_pdfs, "without its PDFs"),
            (repairs.hides_images && !before.hides_images, "without its images"),
            (repairs.alternates_roles && !before.alternates_roles, "with its roles in strict alternation"),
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
}
