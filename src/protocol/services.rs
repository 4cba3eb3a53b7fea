//! What an extension may ask of the turn or the command that it serves.

use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Audience, Call, EventBody, ModelChoice, Provider, Result, ToolOutput};

#[async_trait]
pub trait Services: Send + Sync {
    fn host_context(&self) -> HostContext;

    /// Takes the secrets out of what an extension made.
    fn redact(&self, value: Value) -> Value;

    /// Has these redacted from now on.
    fn learn_secrets(&self, secrets: &[String]);

    /// Adds to the session's log, in order with the turn's own events.
    fn report(&self, event: EventBody);

    /// Takes the one path of every tool call. The output is not cut to size.
    async fn call_tool(&self, name: &str, arguments: Arguments, parent: &Call<'_>) -> ToolOutput;

    async fn perform(&self, caller: Caller<'_>, operation: Operation) -> Result<Value>;

    /// A model that answers while the turn runs, at the turn's cost. Blocks while a host is asked for a key.
    fn lend_model(self: Arc<Self>, choice: &ModelChoice) -> Result<Box<dyn Provider>>;

    /// Runs a built-in tool for an agent that an extension has started, as if the turn's own model had called it.
    async fn call_lent_tool(&self, name: &str, input: Value, call: &Call<'_>) -> ToolOutput;
}

/// Where a turn or a command runs.
#[derive(Debug, Clone, Serialize)]
pub struct HostContext {
    /// None outside a turn.
    pub session_id: Option<String>,
    pub channel: String,
    /// In a draft, the root of the draft.
    pub workspace_root: String,
    pub cwd: String,
    /// Whether a person can answer forms.
    pub is_attended: bool,
}

/// A call's arguments, as Python gives them.
#[derive(Debug, Clone, Default, Deserialize)]
pub struct Arguments {
    pub args: Vec<Value>,
    pub kwargs: Map<String, Value>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Caller<'a> {
    /// Holds the extension's name.
    Extension(&'a str),
    /// Code that the model wrote.
    Model,
}

/// A request from an extension's host.
#[derive(Debug, Deserialize)]
#[serde(tag = "method", content = "params", rename_all = "snake_case")]
pub enum Operation {
    Setting {
        key: String,
    },
    StateGet {
        key: String,
    },
    /// Null deletes.
    StatePut {
        key: String,
        value: Value,
    },
    StateKeys {},
    WorkspaceFiles {},
    /// The turn's model, flags and tools, and the session's turns.
    Situation {},
    /// The files that a turn of the session gave the model.
    TurnFiles {
        turn_id: String,
    },
    /// Starts a turn of the session, where the channel lets extensions do that.
    StartTurn {
        prompt: String,
    },
    /// For the gateway's router.
    Request {
        frame: Value,
    },
    SetTitle {
        title: String,
    },
    /// As `vis ext reload`.
    Reload {},
    /// The turn's `tools`, and the facts of its `session`.
    Describe {},
    /// How to run a command in the turn's sandbox, with these folders writable too.
    Jail {
        folders: Vec<PathBuf>,
    },
    /// The file as `edit` or `write` would leave it; null if it would fail.
    PreviewEdit {
        tool: String,
        input: Value,
    },
    Attach(NewAttachment),
    ListAttachments {},
    GetAttachment(AttachmentChoice),
    ReadAttachment(AttachmentChoice),
    ShowAttachment(AttachmentChoice),
    ListSessions {
        search: Option<String>,
    },
    ReadSession {
        target: Option<String>,
    },
    /// Opens, changes or closes a form or a live view.
    ShowView {
        event: Box<EventBody>,
    },
    /// Waits for what a person does in a view; null once it has closed, or the time is up.
    NextAction {
        view_id: String,
        timeout_ms: Option<u64>,
    },
    AnswerAction {
        view_id: String,
        reply: Value,
    },
}

#[derive(Debug, Deserialize)]
pub struct AttachmentChoice {
    pub target: String,
    pub version: Option<i64>,
}

#[derive(Debug, Deserialize)]
pub struct NewAttachment {
    pub base64: String,
    pub filename: String,
    pub audience: Audience,
    pub media_type: Option<String>,
}
