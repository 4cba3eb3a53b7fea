//! Prints a command's result as JSON or as text, and its failure.

use std::sync::Arc;

use serde::Serialize;

use super::jq::{Filter, Filtered};

use crate::protocol::{Context, Error, Kind, Result};
use crate::render::{self, Stdout, Tabular};
use crate::session::Page;

pub type ExitCode = u8;

/// A command's failure.
#[derive(schemars::JsonSchema, Serialize)]
pub struct Failure<'a> {
    pub error: &'a Error,
}

#[derive(Clone)]
pub struct Printer {
    pub stdout: Stdout,
    pub wants_json: bool,
    filter: Option<Arc<Filter>>,
}

impl Printer {
    pub fn new(stdout: Stdout, wants_json: bool) -> Self {
        Self { stdout, wants_json, filter: None }
    }

    /// Compiles the filter now, so that a wrong one costs no turn.
    pub fn set_filter(&mut self, expression: Option<&str>) -> Result<()> {
        self.filter = expression.map(Filter::compile).transpose()?.map(Arc::new);
        Ok(())
    }

    pub(super) fn filter(&self) -> Option<&Filter> {
        self.filter.as_deref()
    }

    pub fn has_filter(&self) -> bool {
        self.filter.is_some()
    }

    /// One JSON value: indented at a terminal, on one line elsewhere.
    pub fn json(&self, value: &impl Serialize) -> Result<()> {
        if self.stdout.is_terminal() && self.filter.is_none() {
            return self.stdout.line(&serde_json::to_string_pretty(value).or_kind(Kind::Io, encoding)?);
        }
        self.json_line(value)
    }

    pub fn json_line(&self, value: &impl Serialize) -> Result<()> {
        let json = serde_json::to_string(value).or_kind(Kind::Io, encoding)?;
        match &self.filter {
            Some(filter) => filter.run(&json, |result| match result {
                Filtered::Raw(text) => self.stdout.verbatim(&(text + "\n")),
                Filtered::Json(json) => self.stdout.text(&(json + "\n")),
            }),
            None => self.stdout.text(&(json + "\n")),
        }
    }

    /// The value as JSON, or else the line of text that stands for it.
    pub fn value(&self, value: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        if self.wants_json { self.json(value) } else { self.stdout.line(&text()) }
    }

    /// The record as JSON, or else as a list of one.
    pub fn record<T: Serialize + Tabular>(&self, record: &T) -> Result<()> {
        if self.wants_json { self.json(record) } else { self.list(std::slice::from_ref(record)) }
    }

    pub fn list<T: Serialize + Tabular>(&self, rows: &[T]) -> Result<()> {
        if self.wants_json {
            self.json(&rows)
        } else if !self.stdout.is_terminal() {
            self.stdout.text(&render::tab_separated(rows))
        } else if rows.is_empty() {
            render::tell("nothing to list");
            Ok(())
        } else {
            self.stdout.text(&render::table(rows))
        }
    }

    /// A list that says how to go on, if a limit that the user did not set has cut it.
    pub fn page<T: Serialize + Tabular>(
        &self,
        page: &Page<T>,
        is_default_limit: bool,
        id: fn(&T) -> &str,
    ) -> Result<()> {
        self.list(&page.rows)?;
        if let Some(last) = page.rows.last().filter(|_| page.has_more && is_default_limit) {
            tell_cut(page.rows.len(), id(last));
        }
        Ok(())
    }

    /// The one place where a failure is told and becomes an exit code.
    pub fn fail(&self, error: &Error) -> ExitCode {
        if error.kind != Kind::OutputClosed {
            render::tell_error(error);
            self.print_error(error);
        }
        error.kind.exit_code()
    }

    pub fn print_error(&self, error: &Error) {
        if self.wants_json {
            // A filter written for the result may well fail on this; stderr has told it already.
            let _ = self.json(&Failure { error });
        }
    }
}

pub fn tell_cut(count: usize, last_id: &str) {
    render::tell(&format!("showing the first {count}; go on with --after {last_id}, or use --all"));
}

fn encoding() -> String {
    "cannot encode the result".into()
}
