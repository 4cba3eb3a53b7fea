//! One MCP server, as the core sees it.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use async_trait::async_trait;
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::client::Caller;
use super::config::{self, Roots, Server, Transport};
use super::connection::Connection;
use super::content;
use super::declarations::{self, McpDetails};
use super::handshake::Target;
use super::oauth::Account;
use crate::ext::fault::{Fault, RequestError};
use crate::ext::fault_reporter::HostStatus;
use crate::ext::host::Candidate;
use crate::ext::{CommandOutcome, Host, HostEnv, Origin, Registration, Source, runtime, scripts};
use crate::protocol::{Call, Cancel, EventBody, Services, ToolOutput, now_ms};
use crate::settings::{TrustedFile, cache_dir, keys};
use crate::tool::with_note;

const UNASKED_QUESTION: &str = "The server had a question for the user, who could not be asked, so vis declined it.";

/// A candidate for each server in a configuration file, or one that says why the file cannot be used.
pub(in crate::ext) fn candidates(source: Source, path: &Path, host_env: &Arc<HostEnv>) -> Vec<Candidate> {
    let server = |(name, entry)| candidate(Source { name, ..source.clone() }, &entry, host_env);
    match config::read(path) {
        Ok(entries) => entries.into_iter().filter_map(server).collect(),
        Err(cause) => vec![Candidate { source, host: Err(cause) }],
    }
}

/// None for a server that is turned off.
pub(in crate::ext) fn candidate(source: Source, entry: &Value, host_env: &Arc<HostEnv>) -> Option<Candidate> {
    let server = Server::read(entry, source.path.as_deref(), &host_env.root).transpose()?;
    let host = server.and_then(|server| {
        // The user's own servers serve every workspace, and need no trust in any.
        let scripts = (source.origin != Origin::User).then(|| scripts_of(&server, host_env)).transpose()?;
        let host = McpHost {
            name: source.name.clone(),
            account: account_of(&source, &server, host_env),
            server,
            scripts,
            host_env: Arc::clone(host_env),
            session: Mutex::default(),
            connecting: tokio::sync::Mutex::default(),
        };
        Ok(Arc::new(host) as Arc<dyn Host>)
    });
    Some(Candidate { source, host })
}

/// The account of the server that was found at `source`, or why it has none.
pub(in crate::ext) fn account(source: &Source, host_env: &HostEnv) -> Result<Arc<Account>, String> {
    let entries = match &source.path {
        Some(path) => config::read(path)?,
        None => config::in_settings(&host_env.settings, |_| true).into_iter().collect(),
    };
    let entry = entries.get(&source.name).ok_or("it is no longer there")?;
    let server = Server::read(entry, source.path.as_deref(), &host_env.root)?.ok_or("it is turned off")?;
    account_of(source, &server, host_env).ok_or_else(|| match server.transport {
        Transport::Stdio { .. } => "it has a `command`, and takes its credentials through `env`".into(),
        Transport::Http(_) => "it has an Authorization header, or `oauth` is false".into(),
    })
}

fn account_of(source: &Source, server: &Server, host_env: &HostEnv) -> Option<Arc<Account>> {
    let Transport::Http(remote) = &server.transport else { return None };
    let given = source.path.as_ref().filter(|_| source.origin == Origin::Flag).map(|path| path.to_string_lossy());
    let mut command = vec!["vis", "ext", "login", &source.name];
    command.extend(given.iter().flat_map(|path| ["-e", path]));
    let command = host_env.settings.takes_stored_secrets().then(|| shell_words::join(command));
    Some(Arc::new(Account::new(&remote.url, remote.oauth.as_ref()?, &host_env.home, command)))
}

struct McpHost {
    name: String,
    server: Server,
    account: Option<Arc<Account>>,
    /// As they were when the server was found. None if they are not watched.
    scripts: Option<Vec<TrustedFile>>,
    host_env: Arc<HostEnv>,
    session: Mutex<Option<Arc<Session>>>,
    connecting: tokio::sync::Mutex<()>,
}

/// A connection, and what the server last listed on it.
struct Session {
    connection: Connection,
    listed: tokio::sync::Mutex<Registration>,
    settled: tokio::sync::OnceCell<()>,
}

impl McpHost {
    fn open_session(&self) -> Option<Arc<Session>> {
        self.session.lock().clone().filter(|session| session.connection.is_open())
    }

    /// Lists the tools even where they are cached: a server may have others by now, and rmcp reads from the list which
    /// arguments go into headers.
    async fn connect(&self) -> Result<Arc<Session>, Fault> {
        let _alone = self.connecting.lock().await;
        if let Some(open) = self.open_session() {
            return Ok(open);
        }
        let target = Target {
            name: self.name.clone(),
            server: self.checked_server()?,
            account: self.account.clone(),
            host_env: Arc::clone(&self.host_env),
        };
        let connection = runtime::run(Connection::open(target)).await?;
        let listed = match declarations::register(&self.name, &connection).await {
            Ok(listed) => listed.into(),
            Err(fault) => {
                connection.close().await;
                return Err(fault);
            }
        };
        let session = Session { connection, listed, settled: tokio::sync::OnceCell::new() };
        Ok(Arc::clone(self.session.lock().insert(Arc::new(session))))
    }

    async fn ready_session(&self, cancel: &Cancel) -> Result<Arc<Session>, RequestError> {
        let session = tokio::select! {
            session = self.connect() => session?,
            _ = cancel.cancelled() => return Err(RequestError::cancelled()),
        };
        session.settled.get_or_init(|| session.connection.let_roots_settle(cancel)).await;
        Ok(session)
    }

    /// A token may have been renewed since the turn learned the stored secrets.
    fn share_secrets(&self, services: &Arc<dyn Services>) {
        if let Some(account) = &self.account {
            services.learn_secrets(&account.secrets());
        }
    }

    /// A server may be started long after it was found, when the model has had its chance to edit it.
    fn checked_server(&self) -> Result<Server, Fault> {
        let mut server = self.server.clone();
        let Some(found) = &self.scripts else { return Ok(server) };
        let unstarted = |cause: String| Fault::Down(format!("could not be started: {cause}"));
        let current = scripts_of(&server, &self.host_env).map_err(unstarted)?;
        if let Some(path) = scripts::first_change(found, &current) {
            return Err(Fault::edited(Path::new(path)));
        }
        let in_draft = scripts_in_draft(&server, &self.host_env).map_err(unstarted)?;
        // A folder stands for the names of its modules.
        if let Some(folder) = in_draft.iter().find(|file| file.path.ends_with('/') && !found.contains(file)) {
            return Err(Fault::edited_in_draft(Path::new(&folder.path)));
        }
        let paths = found.iter().chain(&in_draft).map(|file| self.host_env.root.join(&file.path));
        self.host_env.require_unchanged(paths)?;
        // Python would prefer the workspace's `__pycache__`, which trust cannot cover, to the sources.
        if let Transport::Stdio { variables, .. } = &mut server.transport
            && found.iter().any(|file| file.path.ends_with(".py"))
        {
            let bytecode = cache_dir().map_err(|error| unstarted(error.message))?.join("bytecode");
            variables.insert("PYTHONPYCACHEPREFIX".into(), bytecode.display().to_string());
        }
        Ok(server)
    }

    fn own_name<'a>(&self, public: &'a str) -> &'a str {
        &public[self.name.len() + 1..]
    }

    async fn call(
        &self,
        name: &str,
        input: Value,
        details: &McpDetails,
        is_for_model: bool,
        caller: &Arc<Caller>,
        cancel: &Cancel,
    ) -> Result<ToolOutput, RequestError> {
        let session = self.ready_session(cancel).await?;
        let connection = &session.connection;
        match name {
            declarations::LIST_RESOURCES if details.has_resource_tools => {
                let mut listed = connection.list("resources/list", "resources", cancel).await?;
                // Many servers with resources do not know this request.
                let templates = connection.list("resources/templates/list", "resourceTemplates", cancel).await;
                listed.extend(templates.unwrap_or_default());
                Ok(content::resource_list(listed))
            }
            declarations::READ_RESOURCE if details.has_resource_tools => Ok(content::resource(
                &connection.request("resources/read", json!({"uri": input["uri"]}), Some(caller), cancel).await?,
            )),
            _ => {
                let params = json!({"name": name, "arguments": input});
                Ok(content::tool_result(
                    connection.request("tools/call", params, Some(caller), cancel).await?,
                    is_for_model,
                ))
            }
        }
    }
}

impl HostStatus for McpHost {
    fn is_running(&self) -> bool {
        self.open_session().is_some()
    }

    fn take_complaint(&self) -> Option<String> {
        self.session.lock().as_ref()?.connection.take_complaint()
    }
}

#[async_trait]
impl Host for McpHost {
    fn identity(&self) -> String {
        let root = (self.server.roots != Roots::Withheld).then_some(&self.host_env.root);
        let takes_login = self.account.is_some() && self.host_env.settings.takes_stored_secrets();
        format!("mcp {:?} {:?} {root:?} {takes_login}", self.name, self.server)
    }

    fn scripts(&self) -> &[TrustedFile] {
        self.scripts.as_deref().unwrap_or_default()
    }

    async fn register(&self) -> Result<Registration, Fault> {
        let mut registration = match self.open_session() {
            Some(session) => {
                let mut listed = session.listed.lock().await;
                *listed = declarations::register(&self.name, &session.connection).await?;
                listed.clone()
            }
            None => self.connect().await?.listed.lock().await.clone(),
        };
        let scripts = self.scripts().iter().filter(|file| !file.path.ends_with('/'));
        for path in scripts.map(|file| self.host_env.root.join(&file.path)).chain(self.server.files()) {
            registration.dependencies.add_file(path);
        }
        let kept_for = self.host_env.settings.get(keys::EXTENSIONS_CACHE_TIME).unwrap_or_default().as_millis();
        registration.dependencies.expires_at = Some(now_ms().saturating_add(kept_for.try_into().unwrap_or(i64::MAX)));
        Ok(registration)
    }

    async fn changed_registration(&self, known: &Registration, services: &Arc<dyn Services>) -> Option<Registration> {
        self.share_secrets(services);
        let session = self.open_session()?;
        let mut listed = session.listed.lock().await;
        if session.connection.have_tools_changed().await {
            match declarations::register(&self.name, &session.connection).await {
                Ok(registration) => *listed = registration,
                Err(fault) => {
                    let message = format!("the tools of `{}` have changed, but it {fault}", self.name);
                    services.report(EventBody::notice("warning", &message));
                }
            }
        }
        let is_changed = json!(listed.tools) != json!(known.tools);
        is_changed.then(|| Registration { dependencies: known.dependencies.clone(), ..listed.clone() })
    }

    async fn call_tool(
        &self,
        registration: &Registration,
        name: &str,
        input: Value,
        call: &Call<'_>,
        services: &Arc<dyn Services>,
    ) -> Result<ToolOutput, Fault> {
        let is_for_model = call.depth == 0 && services.host_context().session_id.is_some();
        let (details, caller) = (McpDetails::of(registration), Caller::new(services));
        let outcome = self.call(self.own_name(name), input, &details, is_for_model, &caller, call.cancel).await;
        self.share_secrets(services);
        let mut output = outcome.or_else(|error| error.into_refusal().map(ToolOutput::error))?;
        if is_for_model && caller.has_unasked_question.load(Ordering::Relaxed) {
            output.text = with_note(&output.text, UNASKED_QUESTION);
        }
        Ok(output)
    }

    async fn run_command(
        &self,
        registration: &Registration,
        name: &str,
        arguments: &str,
        cancel: &Cancel,
        services: &Arc<dyn Services>,
    ) -> Result<CommandOutcome, Fault> {
        let name = self.own_name(name);
        let arguments = match McpDetails::of(registration).prompt_arguments(name, arguments) {
            Ok(arguments) => arguments,
            Err(fault) => return Ok(CommandOutcome::WrongUsage(fault)),
        };
        let (params, caller) = (json!({"name": name, "arguments": arguments}), Caller::new(services));
        let outcome = match self.ready_session(cancel).await {
            Ok(session) => session.connection.request("prompts/get", params, Some(&caller), cancel).await,
            Err(error) => Err(error),
        };
        self.share_secrets(services);
        match outcome {
            Ok(prompt) => Ok(CommandOutcome::Prompt(content::prompt(&prompt))),
            Err(error) => error.into_refusal().map(CommandOutcome::Failed),
        }
    }

    async fn shut_down(&self) {
        let session = self.session.lock().take();
        if let Some(session) = session {
            session.connection.close().await;
        }
    }
}

/// The workspace's files that the server runs. One that is reached by its URL runs none.
fn scripts_of(server: &Server, host_env: &HostEnv) -> Result<Vec<TrustedFile>, String> {
    let Transport::Stdio { program, arguments, variables, cwd } = &server.transport else { return Ok(Vec::new()) };
    scripts::find(program, arguments, variables, cwd, [&host_env.root, &host_env.checkout])
}

/// The files that the server would run in a mounted draft, which may have added some.
fn scripts_in_draft(server: &Server, host_env: &HostEnv) -> Result<Vec<TrustedFile>, String> {
    let (Some(view), Transport::Stdio { program, arguments, variables, cwd }) = (&host_env.view, &server.transport)
    else {
        return Ok(Vec::new());
    };
    let moved = |path: &Path| path.strip_prefix(&view.checkout).map_or(path.to_owned(), |rest| view.draft.join(rest));
    let moved_in = |text: &String| text.replace(&*view.checkout.to_string_lossy(), &view.draft.to_string_lossy());
    let arguments: Vec<_> = arguments.iter().map(moved_in).collect();
    let variables = variables.iter().map(|(name, value)| (name.clone(), moved_in(value))).collect();
    scripts::find(&moved(program), &arguments, &variables, &moved(cwd), [&view.draft, &view.checkout])
}
