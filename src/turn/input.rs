//! What a turn is asked, and by whom.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use serde_json::json;

use super::options::TurnOptions;
use crate::agent::Budget;
use crate::app::Vis;
use crate::ext::Extensions;
use crate::notebook::agents::AgentDefinition;
use crate::protocol::{Cancel, CancelReason, EventBody, Level, Result, Schema, Turn, Upload, sha256_hex};
use crate::sandbox::Hosts;
use crate::secret::Redactor;
use crate::settings::Settings;
use crate::workspace::{ActiveDraft, Draft, DraftStart, Globs};

/// What a turn is asked. The files and the schema that its options name are read when it is submitted.
#[derive(Clone, Default)]
pub struct TurnInput {
    pub(crate) prompt: String,
    pub(crate) uploads: Vec<Upload>,
    pub(crate) schema: Option<Schema>,
    /// What went wrong in gathering the input, for the turn's record.
    pub(crate) warnings: Vec<String>,
    /// What the time limit counts from; by default, the submission.
    pub(crate) began: Option<Instant>,
    /// The sub-agent that the turn is run as.
    pub(crate) agent: Option<AgentDefinition>,
    pub(crate) origin: TurnOrigin,
    /// Set for an attempt at another turn. The attempts of one model share it.
    pub(crate) attempt: Option<Arc<AttemptInput>>,
}

pub(crate) struct AttemptInput {
    /// The draft of the session, if it has one. The attempt's own begins as a copy of it.
    pub(super) parent_draft: Option<Draft>,
    /// What the model is told of earlier attempts.
    pub(super) account: Option<String>,
    has_winner: AtomicBool,
}

impl AttemptInput {
    pub(super) fn new(parent_draft: Option<Draft>, account: Option<String>) -> Self {
        Self { parent_draft, account, has_winner: AtomicBool::new(false) }
    }

    /// Of attempts that pass at the same moment, only one completes.
    pub(super) fn claim_win(&self) -> Result<()> {
        if self.has_winner.swap(true, Ordering::SeqCst) { Err(CancelReason::Interrupt.into()) } else { Ok(()) }
    }
}

impl TurnInput {
    /// A prompt from a program that uses vis as a library. Its session has the channel `api`.
    pub fn new(prompt: impl Into<String>) -> Self {
        Self::from_origin(prompt, TurnOrigin { channel: "api".into(), ..TurnOrigin::default() })
    }

    pub(crate) fn from_origin(prompt: impl Into<String>, origin: TurnOrigin) -> Self {
        Self { prompt: prompt.into(), origin, ..Self::default() }
    }

    /// Identifies what is asked, but not how: a failed turn may be tried again with another model or wider limits
    /// under the same idempotency key. Stores hold these hashes, so the form must not change.
    pub(crate) fn hash(&self, options: &TurnOptions) -> String {
        let uploads: Vec<_> = self.uploads.iter().map(|upload| &upload.original.sha256).collect();
        let mut asked = vec![json!(self.prompt), json!(uploads), json!(options.system), json!(options.append_system)];
        asked.extend(self.schema.iter().map(|schema| json!({"schema": schema.as_value()})));
        asked.extend(options.verify.iter().map(|command| json!({"verify": command})));
        asked.extend(options.agent.iter().map(|agent| json!({"agent": agent})));
        asked.extend(options.draft.then(|| json!("draft")));
        sha256_hex(json!(asked).to_string().as_bytes())
    }
}

/// Who submits a turn: what that caller offers it, and the bounds that no option or setting can widen.
#[derive(Clone, Default)]
pub struct TurnOrigin {
    pub channel: String,
    /// Whether a person can answer extensions' forms.
    pub is_attended: bool,
    /// Whether views that are panels outlast their turn.
    pub keeps_panels: bool,
    /// Whether a session's hosts wait for its next turn.
    pub keeps_hosts: bool,
    pub listener: Option<Listener>,
    /// Answers a request that an extension makes of the gateway.
    pub gateway: Option<fn(&Vis, ExtensionCaller, &str) -> String>,
    /// Set where an extension may wake an idle session.
    pub start_turn: Option<StartTurn>,
    pub max_level: Option<Level>,
    pub max_hosts: Option<Hosts>,
    /// Whether an option may only lower the settings' limits on steps, time and cost.
    pub keeps_settings_limits: bool,
    /// Outside a draft, and unless a level is given for this run, the tools may only read.
    pub only_reads_by_default: bool,
    /// Limits on cost that the turn shares with others.
    pub budgets: Vec<Budget>,
    /// Tools that a turn without a list has besides the default ones.
    pub extra_tools: &'static [&'static str],
    /// The caller's own secrets, which no command or extension gets, whatever the settings pass on.
    pub withheld_variables: &'static [&'static str],
    /// What a new draft is made of, where it is not to follow the checkout.
    pub draft_start: Option<DraftStart>,
    pub inherited: Inherited,
}

/// Is told what extensions report before a turn has started, or after it has ended.
pub type Listener = Arc<dyn Fn(&EventBody) + Send + Sync>;

/// Takes a session's id and a prompt.
pub type StartTurn = Arc<dyn Fn(&str, &str) -> Result<()> + Send + Sync>;

impl TurnOrigin {
    /// For turns with the same bounds that nobody attends or listens to.
    pub fn unattended(&self, channel: &str) -> Self {
        Self {
            channel: channel.into(),
            gateway: self.gateway,
            max_level: self.max_level,
            max_hosts: self.max_hosts.clone(),
            budgets: self.budgets.clone(),
            withheld_variables: self.withheld_variables,
            draft_start: self.draft_start.clone(),
            inherited: self.inherited.clone(),
            ..Self::default()
        }
    }

    pub fn tell(&self, event: &EventBody) {
        if let Some(listen) = &self.listener {
            listen(event);
        }
    }
}

/// What a turn has from the turn that started it.
#[derive(Clone, Default)]
pub struct Inherited {
    pub(super) parent_session_id: Option<String>,
    /// How many delegations lead to this turn.
    pub(super) depth: u32,
    /// The turn gets no tool that is not among these.
    pub(super) tools: Option<Vec<String>>,
    /// Loading these anew could run what the parent's model has written since.
    pub(super) extensions: Option<(Extensions, Settings)>,
    /// Shared, so that what the parent has committed since it began does not pass as a fixture.
    pub(super) redactor: Option<Redactor>,
    pub(super) protected: Globs,
    pub(super) draft: Option<Arc<ActiveDraft>>,
    /// The provider that the URL and the key were given for, where that may not be the turn's own.
    pub(crate) first_provider: Option<String>,
    /// A folder, laid out as the workspace, whose AGENTS.md and skills take the place of the workspace's own.
    pub(crate) instructions: Option<PathBuf>,
}

/// An extension that makes a request of the gateway.
pub struct ExtensionCaller {
    pub extension: String,
    pub session_id: Option<String>,
    /// What the turns that it submits start from.
    pub options: TurnOptions,
    pub origin: TurnOrigin,
}

/// Runs a turn to its end. The tools are handed this from above, since they start turns and are a part of one.
pub(super) type RunTurn = fn(&Vis, TurnInput, &TurnOptions, &Cancel) -> Result<Turn>;
