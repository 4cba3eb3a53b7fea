//! The way back up from a tool, a hook or a host to its turn.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use serde_json::{Map, Value, json};

use super::attachments::AttachmentAccess;
use super::lent_model::LentModel;
use super::sessions::{ServedSession, SessionAccess};
use crate::app::{Reporter, Vis};
use crate::ext::{Dispatcher, Extensions};
use crate::notebook::agents::AgentDefinition;
use crate::protocol::{
    Arguments, Call, Caller, Cancel, Context, Error, EventBody, HostContext, Kind, Model, ModelChoice, Operation,
    Provider, Result, Services, ToolOutput, Toolbox, new_id,
};
use crate::provider::{self, merge};
use crate::secret::{Redactor, Secret};
use crate::settings::Settings;
use crate::tool::{self, ToolContext};
use crate::turn::config::TurnConfig;
use crate::turn::input::{ExtensionCaller, Inherited, RunTurn, TurnOrigin};
use crate::turn::model_opener::ModelOpener;
use crate::turn::options::TurnOptions;
use crate::turn::recorder::Inbox;
use crate::turn::subagents::{Delegation, Delegator};
use crate::turn::workspace::TurnWorkspace;

/// A host may keep these after the turn has ended. All that needs no running turn then still works.
pub struct TurnServices {
    vis: Vis,
    config: Arc<TurnConfig>,
    workspace: TurnWorkspace,
    settings: Settings,
    redactor: Redactor,
    session: Option<ServedSession>,
    run_turn: RunTurn,
    inbox: Arc<Inbox>,
    /// Gives events to the turn while it runs, and else to the origin's listener.
    reporter: Reporter,
    /// Extensions change the tools between steps. None before the turn starts and after it ends.
    tools: Mutex<Option<ToolsInUse>>,
    /// What extensions add to the `session` of `python_execution`.
    facts: Mutex<Map<String, Value>>,
    /// That of the turn's own model, for which any URL and key were given. An agent's model may be another's.
    pub own_provider: OnceLock<String>,
}

#[derive(Clone)]
pub struct ToolsInUse {
    pub context: Arc<ToolContext>,
    pub extensions: Extensions,
    pub dispatcher: Arc<Dispatcher>,
    /// Has the built-in tools for the agents that pi's extensions start.
    pub lent: Arc<Dispatcher>,
    /// The model that they are offered to.
    pub model: Option<Model>,
}

impl TurnServices {
    pub(in crate::turn) fn new(
        vis: &Vis,
        config: &Arc<TurnConfig>,
        workspace: &TurnWorkspace,
        settings: &Settings,
        redactor: &Redactor,
        session: Option<ServedSession>,
        run_turn: RunTurn,
    ) -> Arc<Self> {
        let inbox = Arc::new(Inbox::default());
        Arc::new(Self {
            reporter: reporter(inbox.clone(), config.clone(), redactor.clone()),
            vis: vis.clone(),
            config: config.clone(),
            workspace: workspace.clone(),
            settings: settings.clone(),
            redactor: redactor.clone(),
            session,
            run_turn,
            inbox,
            tools: Mutex::default(),
            facts: Mutex::default(),
            own_provider: OnceLock::new(),
        })
    }

    pub(in crate::turn) fn inbox(&self) -> Arc<Inbox> {
        self.inbox.clone()
    }

    pub fn set_tools(&self, tools: Option<ToolsInUse>) {
        // Dropping the old ones may end hosts, so the lock is released first.
        let old = std::mem::replace(&mut *self.tools.lock(), tools);
        drop(old);
    }

    pub fn add_facts(&self, facts: &[Value]) {
        let mut all = self.facts.lock();
        for mut fields in facts.iter().filter_map(Value::as_object).cloned() {
            let variables = fields.shift_remove("session_env").map(|variables| ("env".to_owned(), variables));
            merge(&mut all, &fields);
            merge(&mut all, &variables.into_iter().collect());
        }
    }

    pub fn close_views(&self) {
        self.vis.views().close_all_of(&self.reporter, self.config.origin.keeps_panels);
    }

    /// For the tools that run sub-agents.
    pub(in crate::turn) fn delegator(self: &Arc<Self>) -> Delegator {
        let services = self.clone();
        Arc::new(move |agent, cancel| services.delegation(agent, cancel))
    }

    fn delegation(&self, named: Option<&AgentDefinition>, cancel: &Cancel) -> Result<Delegation> {
        let session = self.session_access().served()?;
        let (mut options, mut origin) = self.for_child("subagent");
        let tools = self.tools_in_use()?.dispatcher.all_specs();
        origin.inherited.parent_session_id = Some(session.id.clone());
        // An agent's list that names another agent grants it the tools that it declares. A bound from further up stays,
        // and so does what the agent itself denies.
        let own = &self.config.tools;
        let is_granted = own.is_list_of_agent && own.list.is_some() && own.denied_by_agent.is_empty();
        if !(is_granted && named.is_some_and(|agent| agent.allowed_tools.is_some())) {
            origin.inherited.tools = Some(tools.into_iter().map(|tool| tool.name).collect());
        }
        options.ephemeral = session.sessions.is_in_memory();
        Ok(Delegation::new(&self.vis, options, origin, cancel.clone(), self.run_turn))
    }

    /// What a turn that this one starts begins with. It may do no more than this one.
    fn for_child(&self, channel: &str) -> (TurnOptions, TurnOrigin) {
        let (config, in_use) = (&self.config, self.tools_in_use().ok());
        let model = in_use.as_ref().and_then(|tools| tools.model.as_ref()).map(Model::name);
        let inherited = &config.origin.inherited;
        // An agent or a command may lead to another provider than the one that the URL and the key are for.
        let first_provider = inherited.first_provider.clone().or_else(|| self.own_provider.get().cloned());
        let options =
            TurnOptions { model: model.or(config.child_options.model.clone()), ..config.child_options.clone() };
        let origin = TurnOrigin {
            max_level: Some(config.access.level),
            max_hosts: Some(config.access.hosts.clone()),
            budgets: config.budgets.clone(),
            inherited: Inherited {
                extensions: in_use.map(|tools| (tools.extensions, self.settings.clone())),
                redactor: Some(self.redactor.clone()),
                protected: config.access.protected.clone(),
                draft: self.workspace.draft.clone(),
                first_provider,
                ..inherited.clone()
            },
            ..config.origin.unattended(channel)
        };
        (options, origin)
    }

    fn tools_in_use(&self) -> Result<ToolsInUse> {
        self.tools.lock().clone().ok_or_else(|| Error::new(Kind::Usage, "that needs a turn or a call that is running"))
    }

    fn session_id(&self) -> Option<String> {
        self.session.as_ref().map(|session| session.id.clone())
    }

    fn session_access(&self) -> SessionAccess<'_> {
        let reads_all = self.config.tools.reads_other_sessions;
        SessionAccess { vis: &self.vis, session: self.session.as_ref(), model_reads_all: reads_all }
    }

    fn attachment_access(&self) -> Result<AttachmentAccess<'_>> {
        let session = self.session_access().served()?.handle()?;
        Ok(AttachmentAccess { session, redactor: &self.redactor, inbox: &self.inbox })
    }

    /// What pi's host is told when it enters a turn, or is given a task outside one.
    fn turn_state(&self) -> Result<Value> {
        let in_use = self.tools_in_use().ok();
        let in_use = in_use.as_ref();
        let flags = in_use.map(|tools| tools.extensions.flag_values(&self.config.extensions.flags)).transpose()?;
        let built_in: Vec<_> = tool::ALL_TOOLS.into_iter().filter_map(tool::describe).map(|(spec, _)| spec).collect();
        let turns = self.session.as_ref().map(|session| session.handle()?.started_turns()).transpose()?;
        let model = in_use.and_then(|tools| tools.model.as_ref());
        let usable =
            |tools: &ToolsInUse| provider::usable_models(model, &tools.extensions.provider_tables(), &self.settings);
        Ok(json!({
            "is_in_turn": self.inbox.is_open(),
            "level": self.config.access.level.as_str(),
            "keeps_hosts": self.config.origin.keeps_hosts,
            "models": in_use.map(usable).transpose()?.unwrap_or_default(),
            "flags": flags.unwrap_or_default(),
            "model": model,
            "reasoning": self.config.model.reasoning,
            "is_literal": self.config.prompt.is_literal,
            "place": self.host_context(),
            "tools": in_use.map(|tools| tools.dispatcher.all_specs()).unwrap_or_default(),
            "built_in": built_in,
            "is_trusted": self.vis.project().is_trusted(),
            "turns": turns.unwrap_or_default(),
        }))
    }

    /// What `python_execution` knows of its tools and its session.
    fn describe(&self) -> Result<Value> {
        let tools = self.tools_in_use()?.dispatcher.manuals();
        let mut session = json!(self.host_context());
        session["id"] = json!(self.session_id());
        session["env"] = json!({});
        session["agent"] = json!({"role": if self.config.origin.inherited.depth > 0 { "subagent" } else { "leader" }});
        if let Some(fields) = session.as_object_mut() {
            merge(fields, &self.facts.lock());
        }
        self.redactor.clean_record(&mut session)?;
        Ok(json!({"tools": tools, "session": session}))
    }

    fn workspace_files(&self) -> Value {
        let root = self.workspace.visible.root();
        let path = |path: &Vec<u8>| root.join(&*String::from_utf8_lossy(path)).display().to_string();
        self.workspace.on_disk().git_files().map_or(Value::Null, |files| files.paths.iter().map(path).collect())
    }

    async fn ask_gateway(&self, extension: &str, frame: Value) -> Result<Value> {
        let answer =
            self.config.origin.gateway.ok_or_else(|| Error::new(Kind::Usage, "this channel has no gateway"))?;
        let (options, origin) = self.for_child("extension");
        let caller = ExtensionCaller { extension: extension.into(), session_id: self.session_id(), options, origin };
        let vis = self.vis.clone();
        let reply = tokio::task::spawn_blocking(move || answer(&vis, caller, &frame.to_string())).await;
        serde_json::from_str(&reply.unwrap_or_default()).or_kind(Kind::Io, || "the gateway failed".into())
    }

    async fn start_turn(&self, prompt: String) -> Result<Value> {
        let refusal = || Error::new(Kind::Usage, "an extension can start a turn only in `vis chat`");
        let start = self.config.origin.start_turn.clone().ok_or_else(refusal)?;
        let session_id = self.session_access().served()?.id.clone();
        let started = tokio::task::spawn_blocking(move || start(&session_id, &prompt)).await;
        started.or_kind(Kind::Io, || "cannot start the turn".into())?.map(|()| Value::Null)
    }

    /// What only an extension may ask for. Its state is in the store on disk, also for an ephemeral turn.
    async fn perform_for(&self, extension: &str, operation: Operation) -> Result<Value> {
        let views = self.vis.views();
        Ok(match operation {
            Operation::Setting { key } => {
                let own = self.settings.setting(&key).ok().filter(|it| it.declared.owner.as_deref() == Some(extension));
                json!(own.and_then(|setting| self.settings.effective(&setting).value))
            }
            Operation::StateGet { key } => self.vis.store()?.state(extension, &key)?,
            Operation::StatePut { key, value } => json!(self.vis.store()?.put_state(extension, &key, &value)?),
            Operation::StateKeys {} => json!(self.vis.store()?.state_keys(extension)?),
            Operation::Request { frame } => self.ask_gateway(extension, frame).await?,
            Operation::Situation {} => self.turn_state()?,
            Operation::TurnFiles { turn_id } => json!(self.attachment_access()?.of_turn(&turn_id)?),
            Operation::StartTurn { prompt } => self.start_turn(prompt).await?,
            Operation::SetTitle { title } => {
                json!(self.session_access().served()?.handle()?.rename(Some(&title), None)?)
            }
            Operation::Reload {} => json!(self.vis.raise_reload_generation()?),
            Operation::WorkspaceFiles {} => self.workspace_files(),
            Operation::Jail { folders } => {
                let context = self.tools_in_use()?.context;
                let changing = context.before_command(&Cancel::default()).await;
                let _changing = changing.map_err(|cause| Error::new(Kind::Io, cause))?;
                context.sandbox().jail(&folders).or_kind(Kind::Io, || "cannot confine the command".into())?
            }
            Operation::PreviewEdit { tool, input } => {
                let context = self.tools_in_use()?.context;
                json!(tokio::task::spawn_blocking(move || tool::preview(&context, &tool, &input)).await.ok())
            }
            Operation::ShowView { event } => {
                let is_open = views.show(*event, self.session_id(), &self.reporter)?;
                json!({"is_open": is_open, "is_attended": self.config.origin.is_attended})
            }
            Operation::NextAction { view_id, timeout_ms } => {
                json!(views.next_action(&view_id, timeout_ms.map(Duration::from_millis)).await)
            }
            Operation::AnswerAction { view_id, reply } => json!(views.reply(&view_id, reply)),
            other => return Err(Error::new(Kind::Usage, format!("{other:?} is not for extensions"))),
        })
    }
}

fn reporter(inbox: Arc<Inbox>, config: Arc<TurnConfig>, redactor: Redactor) -> Reporter {
    Arc::new(move |mut event: EventBody| {
        if redactor.clean_record(&mut event).is_err() {
            return;
        }
        if inbox.is_open() {
            inbox.post(move |state| state.add_reported(event));
        } else {
            config.origin.tell(&event);
        }
    })
}

#[async_trait]
impl Services for TurnServices {
    fn host_context(&self) -> HostContext {
        HostContext {
            session_id: self.session_id(),
            channel: self.config.origin.channel.clone(),
            workspace_root: self.workspace.visible.root().to_string_lossy().into_owned(),
            cwd: self.workspace.visible.cwd().to_string_lossy().into_owned(),
            is_attended: self.config.origin.is_attended,
        }
    }

    fn redact(&self, value: Value) -> Value {
        self.redactor.value(value)
    }

    fn learn_secrets(&self, secrets: &[String]) {
        self.redactor.learn(secrets.iter().filter_map(|secret| Secret::own(secret)));
    }

    fn report(&self, event: EventBody) {
        (self.reporter)(event);
    }

    async fn call_tool(&self, name: &str, arguments: Arguments, parent: &Call<'_>) -> ToolOutput {
        let outcome = match self.tools_in_use().map(|tools| tools.dispatcher) {
            Ok(dispatcher) => dispatcher.dispatch_within(name, arguments, &new_id(), parent).await,
            Err(ended) => Err(ended),
        };
        outcome.unwrap_or_else(|refusal| ToolOutput::error(refusal.message))
    }

    fn lend_model(self: Arc<Self>, choice: &ModelChoice) -> Result<Box<dyn Provider>> {
        let in_use = self.tools_in_use()?;
        let opener = ModelOpener {
            vis: &self.vis,
            config: &self.config,
            settings: &self.settings,
            redactor: &self.redactor,
            extensions: &in_use.extensions,
            services: self.clone(),
        };
        let provider = opener.open_chosen(choice, self.own_provider.get())?;
        Ok(Box::new(LentModel { provider, inbox: self.inbox() }))
    }

    async fn call_lent_tool(&self, name: &str, input: Value, call: &Call<'_>) -> ToolOutput {
        match self.tools_in_use() {
            Ok(tools) => tools.lent.call(name, input, call).await,
            Err(ended) => ToolOutput::error(ended.message),
        }
    }

    async fn perform(&self, caller: Caller<'_>, operation: Operation) -> Result<Value> {
        match (operation, caller) {
            (Operation::Describe {}, _) => self.describe(),
            (Operation::Attach(file), _) => self.attachment_access()?.attach(file),
            (Operation::ListAttachments {}, _) => self.attachment_access()?.list(caller),
            (Operation::GetAttachment(choice), _) => Ok(json!(self.attachment_access()?.get(&choice, caller)?)),
            (Operation::ReadAttachment(choice), _) => self.attachment_access()?.read(&choice, caller),
            (Operation::ShowAttachment(choice), _) => self.attachment_access()?.show(&choice),
            (Operation::ListSessions { search }, _) => self.session_access().list(search.as_deref(), caller),
            (Operation::ReadSession { target }, _) => self.session_access().read(target.as_deref(), caller),
            (operation, Caller::Extension(name)) => self.perform_for(name, operation).await,
            (_, Caller::Model) => Err(Error::new(Kind::Blocked, "only an extension may do that")),
        }
    }
}
