//! The notebook as the engine's callers use it, the model among them.

use std::sync::Arc;

use async_trait::async_trait;
use clap::Subcommand;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Engine, reload};
use crate::ext::python::script_tools;
use crate::ext::{Search, runtime};
use crate::notebook::{self, Branch, IdeasCall, Notebook, NotesCall};
use crate::protocol::{Call, Context, Error, Kind, Level, Result, Tool, ToolOutput, ToolSpec};
use crate::settings::{keys, plain};
use crate::store::Store;

impl Engine {
    pub fn branch(&self, given: Option<&str>) -> Result<Branch> {
        Branch::find(&self.home, given, self.workspace.root())
    }

    fn python(&self) -> Result<String> {
        Ok(self.settings_declaring(Vec::new())?.get(keys::PYTHON_PROGRAM).unwrap_or("python3").to_owned())
    }

    pub fn notes(&self, branch: Option<&str>, call: NotesCall) -> Result<Value> {
        let python = if let NotesCall::Run { .. } = call { self.python()? } else { String::new() };
        Notebook::open(self.branch(branch)?)?.notes(call, &python)
    }

    pub fn ideas(&self, branch: Option<&str>, call: IdeasCall) -> Result<Value> {
        Notebook::open(self.branch(branch)?)?.ideas(call)
    }

    /// `door` is `notes` or `ideas`, and `input` names its call. It is refused above `level`.
    pub fn notebook_call(&self, door: &str, branch: Option<&str>, input: Value, level: Level) -> Result<Value> {
        let doing = || format!("the call of {door} does not fit");
        let allowed = |needed: Level| match needed <= level {
            true => Ok(()),
            false => Err(Error::new(Kind::Blocked, format!("that call needs --allow {}", needed.as_str()))),
        };
        if door == "notes" {
            let call = NotesCall::deserialize(input).or_kind(Kind::InvalidInput, doing)?;
            return allowed(call.level()).and_then(|()| self.notes(branch, call));
        }
        let call = IdeasCall::deserialize(input).or_kind(Kind::InvalidInput, doing)?;
        allowed(call.level()).and_then(|()| self.ideas(branch, call))
    }

    /// The tools in a folder of the branch, which from now on counts as `scripts` does.
    pub fn discover_tools(&self, branch: Option<&str>, folder: &str, reloads: bool) -> Result<Vec<String>> {
        let (project, settings) = (self.project(), self.settings_declaring(Vec::new())?);
        let (branch, host_env) = (self.branch(branch)?, Search::new(&[], &project, &settings).host_env());
        let found = runtime::wait_for(script_tools::discover(branch.folder, folder.to_owned(), host_env));
        let names =
            found.map_err(|fault| Error::new(Kind::InvalidInput, format!("the host of the branch's tools {fault}")))?;
        if reloads {
            self.note_reload()?;
        }
        Ok(names)
    }

    pub fn note_reload(&self) -> Result<u64> {
        reload::raise_generation(&Store::open(&self.home)?)
    }

    pub fn add_requirements(&self, branch: Option<&str>, packages: &[String]) -> Result<Value> {
        let branch = self.branch(branch)?;
        Notebook::open(branch.clone())?;
        notebook::add_requirements(&branch, packages, &self.python()?)
    }
}

/// `notes` or `ideas`, for the model.
#[derive(Clone)]
pub(super) struct NotebookTool {
    pub engine: Arc<Engine>,
    pub door: &'static str,
    pub branch: Option<String>,
    pub level: Level,
    pub has_network_filter: bool,
    pub redactor: crate::secret::Redactor,
}

impl NotebookTool {
    pub fn describe(door: &str) -> ToolSpec {
        let (calls, about) = match door {
            "notes" => (
                NotesCall::augment_subcommands(clap::Command::new("")),
                "A notebook of Markdown pages that outlasts the session.",
            ),
            _ => (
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
            name: door.into(),
            description: format!("{about} The calls:{}", offered().map(line).collect::<String>()),
            input_schema: json!({"type": "object", "properties": properties, "required": ["call"]}),
        }
    }
}

#[async_trait]
impl Tool for NotebookTool {
    fn spec(&self) -> ToolSpec {
        Self::describe(self.door)
    }

    fn is_read_only(&self) -> bool {
        false
    }

    /// Models also put the arguments beside the call's name.
    async fn run(&self, mut input: Value, call: &Call<'_>) -> ToolOutput {
        let arguments = input.as_object_mut().and_then(|fields| fields.shift_remove("arguments")).unwrap_or_default();
        arguments
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(key, _)| *key != "call")
            .for_each(|(key, value)| input[key] = value.clone());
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
        let Self { engine, door, branch, level, .. } = self.clone();
        let work = tokio::task::spawn_blocking(move || engine.notebook_call(door, branch.as_deref(), input, level));
        tokio::select! {
            _ = call.cancel.cancelled() => ToolOutput::error("The call was cancelled."),
            outcome = work => match outcome.or_kind(Kind::Io, || "the call failed".into()).flatten() {
                Ok(value) => ToolOutput { text: Some(plain(&value)).filter(|it| !it.is_empty()).unwrap_or("[Empty.]".into()), value: Some(value), ..ToolOutput::default() },
                Err(error) => ToolOutput::error(error.message),
            },
        }
    }
}
