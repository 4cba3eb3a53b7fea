//! One tool of a turn: how the model learns of it, the check of its arguments, and its activity record.

use std::sync::Arc;

use serde_json::Value;

use super::ToolDeclaration;
use super::arguments::Validator;
use crate::protocol::{ActivityLog, ActivityState, Call, Receipt, Tool, ToolOutput};
use crate::secret::Redactor;
use crate::tool;

pub struct ToolEntry {
    pub name: String,
    pub(super) tool: Arc<dyn Tool>,
    pub(super) visibility: Visibility,
    /// None for one of vis's own.
    pub declared: Option<ToolDeclaration>,
    /// Empty for one of vis's own.
    pub ecosystem: &'static str,
    validator: Validator,
}

/// How the model learns of a tool.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Visibility {
    /// One of vis's own, which reads its arguments itself, leniently.
    BuiltIn,
    /// An extension's. It is sent with each request, unless there are too many.
    Listed,
    /// Through the search tool.
    Searched,
    Hidden,
}

impl ToolEntry {
    pub fn new(name: String, tool: Arc<dyn Tool>, visibility: Visibility) -> Self {
        Self { name, tool, visibility, declared: None, ecosystem: "", validator: Validator::default() }
    }

    fn begin(&self, log: &ActivityLog, id: &str, input: &Value) {
        let declared = self.declared.as_ref().and_then(|declared| declared.activity.as_ref());
        let (presenter, presentation) = tool::present(&self.name, input).filter(|_| self.declared.is_none()).unzip();
        let own_signal = if self.tool.is_read_only() { "observation" } else { "mutation" };
        let receipt = Receipt {
            id: id.to_owned(),
            operation: self.name.clone(),
            presenter: declared.map(|it| &*it.presenter).or(presenter).unwrap_or("generic").into(),
            signal: self.declared.as_ref().map_or(own_signal, |declared| declared.tag.as_str()).into(),
            summary: declared.and_then(|declared| declared.label.clone()).unwrap_or_default(),
            ..Receipt::default()
        };
        log.begin(receipt, declared.and_then(|declared| declared.show_start).unwrap_or(true));
        if let Some(presentation) = presentation {
            log.present(id, presentation);
        }
    }

    pub(super) async fn run(&self, input: Value, call: &Call<'_>, redactor: &Redactor) -> ToolOutput {
        // An activity shortens what it shows, and half a secret could not be recognised afterwards.
        if let Some(log) = call.activity {
            self.begin(log, call.id, &redactor.value(input.clone()));
        }
        let output = self.tool.run(input, call).await;
        if !self.tool.is_read_only() {
            redactor.search();
        }
        let state = match (output.is_error, call.cancel.reason()) {
            (false, _) => ActivityState::Succeeded,
            (true, None) => ActivityState::Failed,
            (true, Some(_)) => ActivityState::Cancelled,
        };
        if let Some(log) = call.activity {
            log.end(call.id, state);
        }
        output
    }

    pub(super) fn validate(&self, input: Value) -> Result<Value, String> {
        self.validator.conform(self.tool.normalize(input), || self.tool.spec())
    }
}
