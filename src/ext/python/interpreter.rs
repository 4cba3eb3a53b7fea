//! `python_execution`: the model's own Python, in the sandbox, where every tool is an awaitable name.

use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use serde_json::{Value, json};

use super::operations::perform;
use super::toolchain;
use crate::ext::HostEnv;
use crate::ext::fault::{Fault, RequestError};
use crate::ext::process::{Callbacks, Channel, Child, LazyChannel, Streams};
use crate::protocol::{Call, Caller, Operation, Services, Tool, ToolOutput, ToolSpec};
use crate::settings::keys;
use crate::tool::{ToolContext, fit_to_page, with_note};

const DESCRIPTION: &str = "Run Python. Variables last for the turn, and you get what is printed. Every tool is an async \
function: `print(await read(\"a.txt\"))`. apropos(pattern) finds tools, and doc(name) describes one. Also: session, \
attach, list_attachments, get_attachment, read_attachment, show_attachment, read_session, list_sessions.";

pub struct Interpreter {
    context: Arc<ToolContext>,
    services: Arc<dyn Services>,
    host_env: Arc<HostEnv>,
    process: LazyChannel,
}

/// Answers what the model's code asks for during one call. Holds None between calls.
struct ModelCallbacks<'a>(Option<(&'a dyn Services, &'a Call<'a>)>);

#[async_trait]
impl Callbacks for ModelCallbacks<'_> {
    async fn answer(&self, method: &str, params: Value) -> Result<Value, String> {
        let (services, call) = self.0.ok_or("the call of python_execution has ended")?;
        if method == "call_tool" && params["name"] == Interpreter::NAME {
            return Err("python_execution cannot call itself".into());
        }
        perform(services, Caller::Model, Some(call), method, params).await
    }

    fn notice(&self, _: &str, _: Value) {}
}

impl Interpreter {
    pub const NAME: &str = "python_execution";

    pub fn new(context: Arc<ToolContext>, services: Arc<dyn Services>, host_env: Arc<HostEnv>) -> Self {
        Self { context, services, host_env, process: LazyChannel::default() }
    }

    pub fn describe() -> ToolSpec {
        let properties = json!({"code": {"type": "string"}, "timeout": {"type": "number", "description": crate::tool::TIMEOUT_DESCRIPTION}});
        let input_schema = json!({"type": "object", "properties": properties, "required": ["code"]});
        ToolSpec { name: Self::NAME.into(), description: DESCRIPTION.into(), input_schema }
    }

    /// The project's Python is the model's to change, so it runs only inside the sandbox.
    async fn start(&self) -> Result<Arc<Channel>, Fault> {
        let context = self.context.clone();
        let shared = toolchain::program(&self.host_env)?;
        let sdk = toolchain::sdk(&shared, &self.host_env).await?;
        let is_own_wanted = self.host_env.settings.get(keys::PYTHON_ENVIRONMENT) == Some("project");
        let own = Some(context.workspace.root().join(".venv/bin/python"));
        let own = own.filter(|it| is_own_wanted && context.sandbox().policy().locate(it).exists());
        let spawn = move |program: &Path, arguments: &[&str], streams: Streams| {
            let running = context.sandbox().spawn(
                program,
                arguments,
                context.workspace.cwd(),
                Streams { output: None, ..streams },
            )?;
            Ok(Child::watch(Self::NAME.into(), running, ()))
        };
        let command = toolchain::command(&own.unwrap_or(shared), "interpreter")?;
        let timeout = self.host_env.start_timeout();
        let (channel, _) = Channel::start(command, spawn, Arc::new(ModelCallbacks(None)), timeout).await?;
        let described = self.services.perform(Caller::Model, Operation::Describe {}).await;
        let mut params = described.map_err(|error| Fault::Down(error.message))?;
        params["sdk_folder"] = json!(sdk);
        channel.request("start", params, Some(timeout), &ModelCallbacks(None)).await?;
        Ok(channel)
    }

    async fn execute(&self, code: &str, call: &Call<'_>) -> Result<Value, RequestError> {
        let channel = self.process.get_or_start(self.start()).await?;
        channel.request("execute", json!({"code": code}), None, &ModelCallbacks(Some((&*self.services, call)))).await
    }

    fn output(&self, result: &Value) -> ToolOutput {
        self.context.redactor.search();
        let printed = self.context.redactor.text(result["stdout"].as_str().unwrap_or_default());
        let error = self.context.redactor.text(result["error"].as_str().unwrap_or_default());
        let text = match fit_to_page(&self.context, &format!("{printed}{error}")) {
            text if text.is_empty() => with_note("", "No output."),
            text => text,
        };
        let value = Some(json!({"stdout": printed, "forms": [], "error": result["error"]}));
        ToolOutput { value, is_error: result["error"].is_string(), ..ToolOutput::text(text) }
    }
}

#[async_trait]
impl Tool for Interpreter {
    fn spec(&self) -> ToolSpec {
        Self::describe()
    }

    fn is_read_only(&self) -> bool {
        false
    }

    async fn run(&self, input: Value, call: &Call<'_>) -> ToolOutput {
        let Some(code) = input["code"].as_str() else { return ToolOutput::error("`code` must be a string of Python") };
        let timeout = self.context.time_limits.of_command(input["timeout"].as_f64());
        let failure = tokio::select! {
            biased;
            _ = call.cancel.cancelled() => "was cancelled".to_owned(),
            () = tokio::time::sleep(timeout) => format!("timed out after {} s", timeout.as_secs_f64()),
            result = self.execute(code, call) => match result {
                Ok(result) => return self.output(&result),
                Err(failure) => Fault::from(failure).to_string(),
            },
        };
        if let Some(channel) = self.process.running() {
            channel.kill().await;
        }
        let error = format!("Python {failure}. Its variables are gone.");
        ToolOutput { value: Some(json!({"stdout": "", "forms": [], "error": error})), ..ToolOutput::error(&error) }
    }
}
