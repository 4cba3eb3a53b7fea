//! Calls of the notebook by name, as the model and the gateway make them.

use async_trait::async_trait;
use clap::Subcommand;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::app::Vis;
use crate::notebook::{IdeasCall, Notebook, NotesCall};
use crate::protocol::{Call, Context, Error, Kind, Level, Result, Tool, ToolOutput, ToolSpec};
use crate::secret::Redactor;
use crate::settings::{keys, plain};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NotebookPart {
    Notes,
    Ideas,
}

impl NotebookPart {
    pub const ALL: [Self; 2] = [Self::Notes, Self::Ideas];

    /// The name of its tool.
    pub fn name(self) -> &'static str {
        match self {
            Self::Notes => "notes",
            Self::Ideas => "ideas",
        }
    }
}

pub fn python(vis: &Vis) -> Result<String> {
    Ok(vis.core_settings()?.get(keys::PYTHON_PROGRAM).unwrap_or_default().to_owned())
}

pub fn notes(vis: &Vis, branch: Option<&str>, call: NotesCall) -> Result<Value> {
    let python = if let NotesCall::Run { .. } = call { python(vis)? } else { String::new() };
    Notebook::open(vis.branch(branch)?)?.notes(call, &python)
}

pub fn ideas(vis: &Vis, branch: Option<&str>, call: IdeasCall) -> Result<Value> {
    Notebook::open(vis.branch(branch)?)?.ideas(call)
}

/// `input` names its call, which is refused if it needs more than `level`.
pub fn call(vis: &Vis, part: NotebookPart, branch: Option<&str>, input: Value, level: Level) -> Result<Value> {
    let doing = || format!("the call of {} does not fit", part.name());
    let require = |needed: Level| match needed <= level {
        true => Ok(()),
        false => Err(Error::new(Kind::Blocked, format!("that call needs --allow {}", needed.as_str()))),
    };
    match part {
        NotebookPart::Notes => {
            let call = NotesCall::deserialize(input).or_kind(Kind::InvalidInput, doing)?;
            require(call.level())?;
            notes(vis, branch, call)
        }
        NotebookPart::Ideas => {
            let call = IdeasCall::deserialize(input).or_kind(Kind::InvalidInput, doing)?;
            require(call.level())?;
            ideas(vis, branch, call)
        }
    }
}

/// `notes` or `ideas`, for the model.
#[derive(Clone)]
pub(super) struct NotebookTool {
    pub vis: Vis,
    pub part: NotebookPart,
    pub branch: Option<String>,
    pub level: Level,
    pub has_network_filter: bool,
    pub redactor: Redactor,
}

#[async_trait]
impl Tool for NotebookTool {
    fn spec(&self) -> ToolSpec {
        let (calls, about) = match self.part {
            NotebookPart::Notes => (
                NotesCall::augment_subcommands(clap::Command::new("")),
                "A notebook of Markdown pages that outlasts the session.",
            ),
            NotebookPart::Ideas => (
                IdeasCall::augment_subcommands(clap::Command::new("")),
                "A graph of short ideas that outlasts the session.",
            ),
        };
        let offered = || calls.get_subcommands().filter(|call| call.get_name() != "run");
        let name = |call: &clap::Command| call.get_name().replace('-', "_");
        let line = |call: &clap::Command| {
            let arguments: Vec<_> = call
                .get_arguments()
                .map(|it| format!("{}{}", it.get_id(), if it.is_required_set() { "" } else { "?" }))
                .collect();
            format!("\n{}({}): {}", name(call), arguments.join(", "), call.get_about().unwrap_or_default())
        };
        let properties = json!({"call": {"type": "string", "enum": offered().map(name).collect::<Vec<_>>()}, "arguments": {"type": "object"}});
        ToolSpec {
            name: self.part.name().into(),
            description: format!("{about} The calls:{}", offered().map(line).collect::<String>()),
            input_schema: json!({"type": "object", "properties": properties, "required": ["call"]}),
        }
    }

    fn is_read_only(&self) -> bool {
        false
    }

    /// Models also put the arguments beside the call's name.
    async fn run(&self, mut input: Value, call: &Call<'_>) -> ToolOutput {
        let arguments = input.as_object_mut().and_then(|fields| fields.shift_remove("arguments")).unwrap_or_default();
        for (key, value) in arguments.as_object().into_iter().flatten().filter(|(key, _)| *key != "call") {
            input[key] = value.clone();
        }
        match input["call"].as_str() {
            Some("run") => return ToolOutput::error("Only a person may run a handler."),
            Some("download_to_files") if self.has_network_filter => {
                return ToolOutput::error(
                    "A download would go round this turn's network filters; fetch it with a command.",
                );
            }
            _ => {}
        }
        if self.redactor.is_in(&input.to_string()) {
            return ToolOutput::error("The call was not run: it holds a secret, and the notebook keeps none.");
        }
        let Self { vis, part, branch, level, .. } = self.clone();
        let work = tokio::task::spawn_blocking(move || self::call(&vis, part, branch.as_deref(), input, level));
        let outcome = tokio::select! {
            _ = call.cancel.cancelled() => return ToolOutput::error("The call was cancelled."),
            outcome = work => outcome,
        };
        match outcome.or_kind(Kind::Io, || "the call failed".into()).flatten() {
            Ok(value) => {
                let text = Some(plain(&value)).filter(|text| !text.is_empty()).unwrap_or("[Empty.]".into());
                ToolOutput { value: Some(value), ..ToolOutput::text(text) }
            }
            Err(error) => ToolOutput::error(error.message),
        }
    }
}
