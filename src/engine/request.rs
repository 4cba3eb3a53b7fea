//! What a caller asks for when it submits a turn.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::json;

use super::{Budget, Deadline, Engine, Lineage};
use crate::ext::ToolDeclaration;
use crate::protocol::{EventBody, Level, Reasoning, Schema, Tool, Upload, sha256_hex};
use crate::sandbox::Hosts;
use crate::settings::{Settings, keys};

/// The session that a turn goes to.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Target {
    #[default]
    New,
    /// A new session that is not stored.
    Ephemeral,
    /// By id, prefix or name.
    Existing(String),
    /// The one with this name in the workspace, which is made if there is none.
    Named(String),
    /// The one that last ran in the workspace.
    Latest,
}

/// Who is there for extensions to address.
#[derive(Debug, Clone, Default)]
pub struct Console {
    /// Whether a person can answer forms.
    pub is_attended: bool,
    /// Whether views that are panels outlast their turn.
    pub keeps_panels: bool,
    /// Whether a session's hosts wait for its next turn.
    pub keeps_hosts: bool,
    pub listener: Option<Listener>,
    /// Answers an extension's frame for the gateway. Every turn uses that of the engine's console.
    pub router: Option<fn(&Engine, Asker, &str) -> String>,
}

/// An extension that uses the gateway.
pub struct Asker {
    pub extension: String,
    pub session_id: Option<String>,
    /// What its turns start from.
    pub base: TurnRequest,
}

/// Tools that come with a request.
#[derive(Clone, Default)]
pub struct Guests {
    pub tools: Vec<Guest>,
    /// For the system prompt.
    pub advice: Vec<String>,
}

#[derive(Clone)]
pub struct Guest {
    pub declared: ToolDeclaration,
    pub tool: Arc<dyn Tool>,
}

impl std::fmt::Debug for Guests {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.tools.iter().map(|guest| &guest.declared.name)).finish()
    }
}

/// Is told what extensions report before a turn has started, or after it has ended.
#[derive(Clone)]
pub struct Listener(pub Arc<dyn Fn(&EventBody) + Send + Sync>);

impl std::fmt::Debug for Listener {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Listener")
    }
}

/// Commands that must pass for a turn to succeed.
#[derive(Debug, Clone, Default)]
pub struct Verify {
    pub commands: Vec<String>,
    /// How often their failure goes back to the model.
    pub rounds: u32,
    /// A wider level than the turn's own.
    pub allow: Option<Level>,
    /// Whether they also run before the model, which is not asked if they pass.
    pub is_first: bool,
    /// Globs of the files of the checks that the model is meant to change.
    pub may_change: Vec<String>,
}

/// An option that is None comes from the session, or else from the settings.
#[derive(Debug, Clone, Default)]
pub struct TurnRequest {
    pub target: Target,
    pub channel: String,
    pub prompt: String,
    pub uploads: Vec<Upload>,
    pub display_text: Option<String>,
    pub title: Option<String>,
    pub goal: Option<String>,
    pub group: Option<String>,
    pub client_id: Option<String>,
    pub idempotency_key: Option<String>,
    pub model: Option<String>,
    pub fallback_model: Option<String>,
    pub reasoning: Option<Reasoning>,
    pub extra_body: Option<serde_json::Map<String, serde_json::Value>>,
    pub system: Option<String>,
    /// An agent's prompt. Unlike `system`, it leaves what vis says of the folder, the sandbox and the limits.
    pub role: Option<String>,
    pub append_system: Option<String>,
    pub allow: Option<Level>,
    /// No setting takes the level above this.
    pub ceiling: Option<Level>,
    /// What commands may reach below `network`, besides the hosts of `sandbox.hosts`.
    pub hosts: Hosts,
    /// No setting or request adds a host beyond these.
    pub host_ceiling: Option<Hosts>,
    /// Globs of the paths that the turn may not change, besides those of the setting `protect`.
    pub protect: Vec<String>,
    pub guests: Guests,
    pub tools: Option<Vec<String>>,
    pub denied_tools: Vec<String>,
    /// Files and folders of extensions that must load.
    pub extensions: Vec<std::path::PathBuf>,
    /// For extensions: `NAME` or `NAME=VALUE`.
    pub flags: Vec<String>,
    /// The prompt is plain text, even if it looks like a command.
    pub is_literal: bool,
    pub max_steps: Option<u64>,
    pub timeout: Option<Duration>,
    /// What `timeout` counts from; by default, the submission.
    pub began: Option<Instant>,
    pub max_cost_usd: Option<f64>,
    /// Takes no settings but the environment's, and no AGENTS.md or skills.
    pub is_hermetic: bool,
    /// Outside a draft, and unless a level is given for this run, the tools may only read.
    pub only_reads_by_default: bool,
    pub budgets: Vec<Budget>,
    /// By its name; see [`Self::for_agent`].
    pub agent: Option<String>,
    pub lineage: Lineage,
    /// Of the notebook.
    pub branch: Option<String>,
    pub schema: Option<Schema>,
    pub verify: Verify,
    /// Whether any check whose latest verdict is a failure fails the turn.
    pub fails_on_check: bool,
    pub requires_change: bool,
    pub is_draft: bool,
    /// The command that prepares the draft.
    pub setup: Option<String>,
    pub console: Console,
    /// What went wrong in gathering the input, for the turn's record.
    pub warnings: Vec<String>,
}

impl TurnRequest {
    /// What a turn takes over from the one that starts it.
    pub fn for_child(&self, channel: &str) -> Self {
        Self {
            channel: channel.into(),
            model: self.model.clone(),
            allow: self.allow,
            ceiling: self.ceiling,
            hosts: self.hosts.clone(),
            host_ceiling: self.host_ceiling.clone(),
            protect: self.protect.clone(),
            denied_tools: self.denied_tools.clone(),
            extensions: self.extensions.clone(),
            flags: self.flags.clone(),
            is_hermetic: self.is_hermetic,
            budgets: self.budgets.clone(),
            lineage: self.lineage.clone(),
            branch: self.branch.clone(),

            ..Self::default()
        }
    }

    pub fn deadline(&self, settings: &Settings) -> Option<Deadline> {
        let limit = self.timeout.or(settings.get(keys::TIMEOUT))?;
        Some(Deadline { began: self.began.unwrap_or_else(Instant::now), limit })
    }

    /// Identifies what is asked, but not how: a failed turn may be tried again with another model
    /// or wider limits under the same idempotency key.
    pub fn hash(&self) -> String {
        let uploads: Vec<_> = self.uploads.iter().map(|upload| &upload.original.sha256).collect();
        let mut asked = vec![json!(self.prompt), json!(uploads), json!(self.system), json!(self.append_system)];
        asked.extend(self.schema.iter().map(|schema| json!({"schema": schema.as_value()})));
        asked.extend(self.verify.commands.iter().map(|command| json!({"verify": command})));
        asked.extend(self.agent.iter().map(|agent| json!({"agent": agent})));
        asked.extend(self.is_draft.then(|| json!("draft")));
        sha256_hex(json!(asked).to_string().as_bytes())
    }
}
