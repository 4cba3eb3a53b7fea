//! What an import tells its user, as it goes and at the end.

use std::cell::RefCell;

use schemars::JsonSchema;
use serde::Serialize;

use crate::protocol::Error;

/// Past this many, damaged lines are only counted.
const MAX_DAMAGE_WARNINGS: u64 = 100;
/// The same for files that are no transcripts.
const MAX_SKIP_WARNINGS: u64 = 20;

/// What an import did.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct ImportSummary {
    /// Files and streams that were read as transcripts.
    pub files: u64,
    /// Those that were no transcripts, or could not be read to their end.
    pub files_skipped: u64,
    pub sessions_added: u64,
    pub sessions_updated: u64,
    /// Left as they were, since a turn was running in them.
    pub sessions_busy: u64,
    pub turns_added: u64,
    /// Stored before, and since completed or retried.
    pub turns_updated: u64,
    pub turns_unchanged: u64,
    pub damaged_lines: u64,
    /// The first input that was refused; null if none was.
    pub error: Option<Error>,
}

pub trait ImportObserver {
    /// Told once, with None if a stream is among the inputs.
    fn will_read(&self, bytes: Option<u64>);
    fn has_read(&self, bytes: u64);
    fn has_stored(&self, so_far: &ImportSummary);
    fn warn(&self, warning: &str);
}

pub struct Unobserved;

impl ImportObserver for Unobserved {
    fn will_read(&self, _: Option<u64>) {}
    fn has_read(&self, _: u64) {}
    fn has_stored(&self, _: &ImportSummary) {}
    fn warn(&self, _: &str) {}
}

pub(super) struct Report<'a> {
    pub observer: &'a dyn ImportObserver,
    summary: RefCell<ImportSummary>,
    /// Kept until no transaction is open, since a write to stderr may block.
    warnings: RefCell<Vec<String>>,
}

impl<'a> Report<'a> {
    pub fn new(observer: &'a dyn ImportObserver) -> Self {
        Self { observer, summary: RefCell::default(), warnings: RefCell::default() }
    }

    pub fn count(&self, change: impl FnOnce(&mut ImportSummary)) {
        change(&mut self.summary.borrow_mut());
    }

    pub fn warn(&self, warning: &str) {
        self.warnings.borrow_mut().push(warning.to_owned());
    }

    pub fn damaged(&self, warning: &str) {
        self.count(|summary| summary.damaged_lines += 1);
        match self.damaged_lines() {
            ..MAX_DAMAGE_WARNINGS => self.observer.warn(warning),
            MAX_DAMAGE_WARNINGS => self.observer.warn(&format!("{warning}; further ones are only counted")),
            _ => {}
        }
    }

    pub fn damaged_lines(&self) -> u64 {
        self.summary.borrow().damaged_lines
    }

    pub fn skipped(&self, file: &str) {
        self.count(|summary| summary.files_skipped += 1);
        let warning = format!("skipped {file}: it is not a transcript that vis knows");
        match self.summary.borrow().files_skipped {
            ..MAX_SKIP_WARNINGS => self.warn(&warning),
            MAX_SKIP_WARNINGS => self.warn(&format!("{warning}; further ones are only counted")),
            _ => {}
        }
    }

    pub fn refused(&self, error: Error) {
        let mut summary = self.summary.borrow_mut();
        summary.files_skipped += 1;
        match summary.error {
            Some(_) => self.observer.warn(&error.message),
            None => summary.error = Some(error),
        }
    }

    /// Call this outside a transaction.
    pub fn tell(&self) {
        self.warnings.take().iter().for_each(|warning| self.observer.warn(warning));
        self.observer.has_stored(&self.summary.borrow());
    }

    pub fn finish(&self) -> ImportSummary {
        self.tell();
        self.summary.take()
    }
}
