//! What extensions, and the model's own code, may ask of the turn or the command that they serve.

mod attachments;
mod children;
mod sessions;

use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use serde_json::{Map, Value, json};

use super::recorder::Inbox;
use super::{Console, Engine, Listener, TurnRequest, reload, views};
use crate::ext::Dispatcher;
use crate::protocol::{
    Arguments, Call, Caller, Context, Error, EventBody, HostContext, Kind, Operation, Result, Services, ToolOutput,
    new_id,
};
use crate::secret::Redactor;
use crate::settings::Settings;
use crate::store::Store;
use crate::tool::{self, ToolContext};
use crate::workspace::Workspace;

/// Its tools and hooks hold these services, so what leads back to those is weak.
pub(super) struct EngineServices {
    engine: Engine,
    home_store: OnceLock<Store>,
    settings: Settings,
    workspace: Workspace,
    channel: String,
    console: Console,
    /// What turns that it starts take from this one.
    inherited: Mutex<TurnRequest>,
    reporter: Reporter,
    turn: OnceLock<BoundTurn>,
    pub context: OnceLock<Weak<ToolContext>>,
    dispatcher: Mutex<Weak<Dispatcher>>,
    /// What extensions add to the `session` of `python_execution`.
    facts: Mutex<Map<String, Value>>,
    situation: Mutex<Map<String, Value>>,
}

struct BoundTurn {
    session_id: String,
    /// Over the turn's store, which may be in memory.
    engine: Engine,
}

/// Where events go: to the turn while that runs, and else to whoever listens.
#[derive(Clone)]
pub(super) struct Reporter {
    inbox: Arc<OnceLock<Arc<Inbox>>>,
    listener: Option<Listener>,
    redactor: Redactor,
}

impl Reporter {
    pub fn report(&self, mut event: EventBody) {
        if self.redactor.clean_record(&mut event).is_err() {
            return;
        }
        match self.inbox.get().filter(|inbox| inbox.is_open()) {
            Some(inbox) => inbox.post(move |state| state.add_reported(event)),
            None => self.listener.iter().for_each(|Listener(listen)| listen(&event)),
        }
    }

    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.inbox, &other.inbox)
    }
}

impl EngineServices {
    pub fn new(
        engine: &Engine,
        request: &TurnRequest,
        workspace: &Workspace,
        settings: &Settings,
        redactor: Redactor,
    ) -> Self {
        Self {
            engine: engine.twin(None),
            home_store: OnceLock::new(),
            settings: settings.clone(),
            workspace: workspace.clone(),
            channel: request.channel.clone(),
            console: request.console.clone(),
            inherited: request.for_child("extension").into(),
            reporter: Reporter { inbox: Arc::default(), listener: request.console.listener.clone(), redactor },
            turn: OnceLock::new(),
            context: OnceLock::new(),
            dispatcher: Mutex::default(),
            facts: Mutex::default(),
            situation: Mutex::default(),
        }
    }

    pub fn serve_turn(&self, session_id: String, store: Store, inbox: Arc<Inbox>) {
        self.serve_session(session_id, store);
        let _ = self.reporter.inbox.set(inbox);
    }

    pub fn serve_session(&self, session_id: String, store: Store) {
        let _ = self.turn.set(BoundTurn { session_id, engine: self.engine.twin(Some(store)) });
    }

    pub fn dispatch_through(&self, dispatcher: &Arc<Dispatcher>) {
        *self.dispatcher.lock() = Arc::downgrade(dispatcher);
    }

    pub fn add_facts(&self, facts: &[Value]) {
        for mut fields in facts.iter().filter_map(Value::as_object).cloned() {
            let variables = fields.shift_remove("session_env").map(|variables| ("env".to_owned(), variables));
            for part in [fields, variables.into_iter().collect()] {
                crate::provider::merge(&mut self.facts.lock(), &part);
            }
        }
    }

    pub fn note_situation(&self, fields: Value) {
        self.situation.lock().extend(fields.as_object().cloned().unwrap_or_default());
    }

    fn situation(&self) -> Result<Value> {
        let mut situation = Value::Object(self.situation.lock().clone());
        situation["place"] = json!(self.host_context());
        situation["tools"] = json!(self.dispatcher.lock().upgrade().map(|tools| tools.all_specs()).unwrap_or_default());
        situation["built_in"] =
            tool::ALL_TOOLS.into_iter().filter_map(tool::describe).map(|(spec, _)| json!(spec)).collect();
        situation["is_trusted"] = json!(self.engine.project().is_trusted());
        situation["turns"] = json!(self.own_turns()?);
        Ok(situation)
    }

    pub fn close_views(&self) {
        views::close_all_of(&self.reporter, self.console.keeps_panels);
    }

    fn bound(&self) -> Result<&BoundTurn> {
        self.turn.get().ok_or_else(|| Error::new(Kind::Usage, "there is no session: this works only in a turn"))
    }

    fn context(&self) -> Result<Arc<ToolContext>> {
        self.context.get().and_then(Weak::upgrade).ok_or_else(ended)
    }

    /// The store in vis's home, also for a turn that is not kept there.
    fn lasting_store(&self) -> Result<&Store> {
        let of_turn = self.turn.get().map(|turn| turn.engine.store()).transpose()?;
        match of_turn.filter(|store| !store.is_in_memory()).or(self.home_store.get()) {
            Some(store) => Ok(store),
            None => Store::open(&self.engine.home).map(|store| self.home_store.get_or_init(|| store)),
        }
    }

    fn describe(&self) -> Result<Value> {
        let tools = self.dispatcher.lock().upgrade().ok_or_else(ended)?.manuals();
        let mut session = json!(self.host_context());
        (session["id"], session["env"]) = (session["session_id"].clone(), json!({}));
        session.as_object_mut().into_iter().for_each(|fields| crate::provider::merge(fields, &self.facts.lock()));
        self.reporter.redactor.clean_record(&mut session)?;
        Ok(json!({"tools": tools, "session": session}))
    }

    fn workspace_files(&self) -> Value {
        let path = |path: &Vec<u8>| self.workspace.root().join(&*String::from_utf8_lossy(path)).display().to_string();
        let root = self.workspace.root();
        let on_disk = self.context().map_or(root.into(), |context| context.sandbox().policy().on_disk(root));
        self.workspace.at(&on_disk).git_files().map_or(Value::Null, |files| files.paths.iter().map(path).collect())
    }

    /// What only an extension may ask for.
    async fn perform_for(&self, extension: &str, operation: Operation) -> Result<Value> {
        Ok(match operation {
            Operation::Setting { key } => {
                let own = self.settings.setting(&key).ok().filter(|it| it.declared.owner.as_deref() == Some(extension));
                json!(own.and_then(|setting| self.settings.effective(&setting).value))
            }
            Operation::StateGet { key } => self.lasting_store()?.state(extension, &key)?,
            Operation::StatePut { key, value } => json!(self.lasting_store()?.put_state(extension, &key, &value)?),
            Operation::StateKeys {} => json!(self.lasting_store()?.state_keys(extension)?),
            Operation::Request { frame } => self.route(extension, frame).await?,
            Operation::Situation {} => self.situation()?,
            Operation::SetTitle { title } => {
                let BoundTurn { session_id, engine } = self.bound()?;
                json!(engine.rename_session(session_id, Some(&title), None)?)
            }
            Operation::Reload {} => json!(reload::raise_generation(self.lasting_store()?)?),
            Operation::WorkspaceFiles {} => self.workspace_files(),
            Operation::Jail { folders } => {
                let context = self.context()?;
                let changing = context.before_command(&Default::default()).await;
                let _changing = changing.map_err(|cause| Error::new(Kind::Io, cause))?;
                context.sandbox().jail(&folders).or_kind(Kind::Io, || "cannot confine the command".into())?
            }
            Operation::PreviewEdit { tool, input } => {
                let context = self.context()?;
                json!(tokio::task::spawn_blocking(move || tool::preview(&context, &tool, &input)).await.ok())
            }
            Operation::ShowView { event } => {
                let is_open = views::show(*event, self.host_context().session_id, &self.reporter)?;
                json!({"is_open": is_open, "is_attended": self.console.is_attended})
            }
            Operation::NextAction { view_id, timeout_ms } => {
                json!(views::next_action(&view_id, timeout_ms.map(Duration::from_millis)).await)
            }
            Operation::AnswerAction { view_id, reply } => json!(views::answer(&view_id, reply)),
            other => return Err(Error::new(Kind::Usage, format!("{other:?} is not for extensions"))),
        })
    }
}

#[async_trait]
impl Services for EngineServices {
    fn host_context(&self) -> HostContext {
        HostContext {
            session_id: self.turn.get().map(|turn| turn.session_id.clone()),
            channel: self.channel.clone(),
            workspace_root: self.workspace.root().to_string_lossy().into_owned(),
            cwd: self.workspace.cwd().to_string_lossy().into_owned(),
            is_attended: self.console.is_attended,
        }
    }

    fn redact(&self, value: Value) -> Value {
        self.reporter.redactor.value(value)
    }

    fn report(&self, event: EventBody) {
        self.reporter.report(event);
    }

    async fn call_tool(&self, name: &str, arguments: Arguments, parent: &Call<'_>) -> ToolOutput {
        let Some(dispatcher) = self.dispatcher.lock().upgrade() else { return ToolOutput::error(ended().message) };
        let outcome = dispatcher.dispatch_within(name, arguments, &new_id(), parent).await;
        outcome.unwrap_or_else(|refusal| ToolOutput::error(refusal.message))
    }

    async fn perform(&self, caller: Caller<'_>, operation: Operation) -> Result<Value> {
        match (operation, caller) {
            (Operation::Describe {}, _) => self.describe(),
            (Operation::Attach(file), _) => self.attach(file),
            (Operation::ListAttachments {}, _) => self.list_attachments(caller),
            (Operation::GetAttachment(choice), _) => self.attachment(&choice, caller).map(|found| json!(found)),
            (Operation::ReadAttachment(choice), _) => self.read_attachment(&choice, caller),
            (Operation::ShowAttachment(choice), _) => self.show_attachment(&choice),
            (Operation::ListSessions { search }, _) => self.list_sessions(search.as_deref(), caller),
            (Operation::ReadSession { target }, _) => self.read_session(target.as_deref(), caller),
            (operation, Caller::Extension(name)) => self.perform_for(name, operation).await,
            (_, Caller::Model) => Err(Error::new(Kind::Blocked, "only an extension may do that")),
        }
    }
}

fn ended() -> Error {
    Error::new(Kind::Usage, "that needs a turn or a call that is running")
}
