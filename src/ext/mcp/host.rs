//! One MCP server, as the core sees it.

use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::config::{self, Server, Transport};
use super::connection::Connection;
use super::content;
use super::declarations::{self, McpDetails};
use crate::ext::fault::{Fault, RequestError};
use crate::ext::fault_reporter::HostStatus;
use crate::ext::host::Candidate;
use crate::ext::{CommandOutcome, Host, HostEnv, Origin, Registration, Source, runtime, scripts};
use crate::protocol::{Call, Cancel, Services, ToolOutput, now_ms};
use crate::settings::{TrustedFile, cache_dir, keys};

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
            server,
            scripts,
            host_env: Arc::clone(host_env),
            connection: Mutex::default(),
            connecting: tokio::sync::Mutex::default(),
        };
        Ok(Arc::new(host) as Arc<dyn Host>)
    });
    Some(Candidate { source, host })
}

struct McpHost {
    name: String,
    server: Server,
    /// As they were when the server was found. None if they are not watched.
    scripts: Option<Vec<TrustedFile>>,
    host_env: Arc<HostEnv>,
    connection: Mutex<Option<Arc<Connection>>>,
    connecting: tokio::sync::Mutex<()>,
}

impl McpHost {
    async fn connect(&self) -> Result<Arc<Connection>, Fault> {
        let _alone = self.connecting.lock().await;
        if let Some(open) = self.connection.lock().clone().filter(|connection| connection.is_open()) {
            return Ok(open);
        }
        let opened =
            runtime::run(Connection::open(self.name.clone(), self.checked_server()?, Arc::clone(&self.host_env)))
                .await?;
        Ok(Arc::clone(self.connection.lock().insert(Arc::new(opened))))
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
        cancel: &Cancel,
    ) -> Result<ToolOutput, RequestError> {
        let connection = tokio::select! {
            connection = self.connect() => connection?,
            _ = cancel.cancelled() => return Err(RequestError::cancelled()),
        };
        match name {
            declarations::LIST_RESOURCES if details.has_resource_tools => {
                let mut listed = connection.list("resources/list", "resources", cancel).await?;
                // Many servers with resources do not know this request.
                let templates = connection.list("resources/templates/list", "resourceTemplates", cancel).await;
                listed.extend(templates.unwrap_or_default());
                Ok(content::resource_list(listed))
            }
            declarations::READ_RESOURCE if details.has_resource_tools => Ok(content::resource(
                &connection.request("resources/read", json!({"uri": input["uri"]}), cancel).await?,
            )),
            _ => {
                let params = json!({"name": name, "arguments": input});
                Ok(content::tool_result(connection.request("tools/call", params, cancel).await?))
            }
        }
    }
}

impl HostStatus for McpHost {
    fn is_running(&self) -> bool {
        self.connection.lock().as_ref().is_some_and(|connection| connection.is_open())
    }

    fn take_complaint(&self) -> Option<String> {
        self.connection.lock().as_ref()?.take_complaint()
    }
}

#[async_trait]
impl Host for McpHost {
    fn identity(&self) -> String {
        format!("mcp {:?} {:?}", self.name, self.server)
    }

    fn scripts(&self) -> &[TrustedFile] {
        self.scripts.as_deref().unwrap_or_default()
    }

    async fn register(&self) -> Result<Registration, Fault> {
        let connection = self.connect().await?;
        let mut registration = declarations::register(&self.name, &connection).await?;
        let scripts = self.scripts().iter().filter(|file| !file.path.ends_with('/'));
        for path in scripts.map(|file| self.host_env.root.join(&file.path)).chain(self.server.files()) {
            registration.dependencies.add_file(path);
        }
        let kept_for = self.host_env.settings.get(keys::EXTENSIONS_CACHE_TIME).unwrap_or_default().as_millis();
        registration.dependencies.expires_at = Some(now_ms().saturating_add(kept_for.try_into().unwrap_or(i64::MAX)));
        Ok(registration)
    }

    async fn call_tool(
        &self,
        registration: &Registration,
        name: &str,
        input: Value,
        call: &Call<'_>,
        _: &Arc<dyn Services>,
    ) -> Result<ToolOutput, Fault> {
        let outcome = self.call(self.own_name(name), input, &McpDetails::of(registration), call.cancel).await;
        outcome.or_else(|error| error.into_refusal().map(ToolOutput::error))
    }

    async fn run_command(
        &self,
        registration: &Registration,
        name: &str,
        arguments: &str,
        cancel: &Cancel,
        _: &Arc<dyn Services>,
    ) -> Result<CommandOutcome, Fault> {
        let name = self.own_name(name);
        let arguments = match McpDetails::of(registration).prompt_arguments(name, arguments) {
            Ok(arguments) => arguments,
            Err(fault) => return Ok(CommandOutcome::WrongUsage(fault)),
        };
        match self.connect().await?.request("prompts/get", json!({"name": name, "arguments": arguments}), cancel).await
        {
            Ok(prompt) => Ok(CommandOutcome::Prompt(content::prompt(&prompt))),
            Err(error) => error.into_refusal().map(CommandOutcome::Failed),
        }
    }

    async fn shut_down(&self) {
        let connection = self.connection.lock().take();
        if let Some(connection) = connection {
            connection.close().await;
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
