//! One pi extension, as the core sees it.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use serde_json::{Value, json};

use super::extension_set::PiExtensionSet;
use super::process::{Serving, hook_limit};
use super::step_hook::PiStepHook;
use super::{messages, provider};
use crate::ext::process::{Channel, Limit, Unanswered};
use crate::ext::{CommandOutcome, Extension, Fault, Host, HostTask, Registration, WantedModel};
use crate::protocol::{Call, Cancel, Error, Hook, Provider, Services, ToolOutput};

/// Typing must not wait for an extension.
const KEY_LIMIT: Limit = Limit(Duration::from_millis(4), "none");

pub(super) struct PiHost {
    pub extension_set: Arc<PiExtensionSet>,
    pub place: usize,
}

impl PiHost {
    /// A host that runs stays with the turn that it is in, or was in last.
    async fn between_turns(&self, services: &Arc<dyn Services>) -> Result<(Arc<Channel>, Arc<dyn Services>), Fault> {
        let process = self.extension_set.process(&**services);
        match process.channel().zip(process.audience()) {
            Some(running) => Ok(running),
            None => Ok((process.enter(&self.extension_set, services).await?, services.clone())),
        }
    }

    pub async fn request(
        &self,
        method: &str,
        params: Value,
        limit: Option<Limit>,
        serving: Serving<'_>,
    ) -> Result<Value, Unanswered> {
        let answer = async {
            let channel =
                self.extension_set.process(&**serving.services).enter(&self.extension_set, serving.services).await?;
            channel.request(method, params, limit, &serving).await
        };
        tokio::select! {
            biased;
            Some(_) = async { Some(serving.call?.cancel.cancelled().await) } => Err(Unanswered::cancelled()),
            answer = answer => answer,
        }
    }
}

#[async_trait]
impl Host for PiHost {
    fn identity(&self) -> String {
        format!("pi {} {}", self.place, self.extension_set.identity())
    }

    fn group(&self) -> String {
        format!("pi {}", self.extension_set.identity())
    }

    fn is_running(&self) -> bool {
        self.extension_set.is_running()
    }

    async fn register(&self) -> Result<Registration, Fault> {
        self.extension_set.registration(self.place).await
    }

    async fn call_tool(
        &self,
        _: &Registration,
        name: &str,
        input: Value,
        call: &Call<'_>,
        services: &Arc<dyn Services>,
    ) -> Result<ToolOutput, Fault> {
        let (params, serving) = (json!({"id": call.id, "name": name, "input": input}), Serving::new(services));
        let result = self.request("call_tool", params, None, Serving { call: Some(call), ..serving }).await;
        Ok(Unanswered::split(result)?
            .map_or_else(ToolOutput::error, |result| messages::amended(ToolOutput::default(), &result)))
    }

    async fn run_command(
        &self,
        _: &Registration,
        name: &str,
        arguments: &str,
        _: &Cancel,
        services: &Arc<dyn Services>,
    ) -> Result<CommandOutcome, Fault> {
        let (params, limit) = (json!({"name": name, "text": arguments}), self.extension_set.host_env.call_limit());
        let result = self.request("command", params, Some(limit), Serving::new(services)).await;
        Ok(Unanswered::split(result)?.map_or_else(CommandOutcome::Failed, |result| match result["prompt"].as_str() {
            Some(prompt) => CommandOutcome::Prompt(prompt.into()),
            None => CommandOutcome::Answer(result["answer"].as_str().unwrap_or_default().into(), None),
        }))
    }

    fn hook(self: Arc<Self>, owner: &Arc<Extension>, services: &Arc<dyn Services>) -> Option<Arc<dyn Hook>> {
        self.extension_set.dependencies.get_or_init(|| owner.registration.dependencies.clone());
        Some(Arc::new(PiStepHook::new(self.extension_set.clone(), owner, services)))
    }

    async fn run_task(
        &self,
        own: &Registration,
        task: HostTask<'_>,
        services: &Arc<dyn Services>,
    ) -> Result<Value, Unanswered> {
        let (limit, serving) = (Some(hook_limit(&self.extension_set.host_env)), Serving::new(services));
        let is_handled = |event| own.details["events"].as_array().is_some_and(|all| all.iter().any(|it| it == event));
        match task {
            HostTask::Wake if own.details["events"] != json!([]) => {
                Ok(self.between_turns(services).await.map(|_| Value::Null)?)
            }
            HostTask::Shortcut(index) => {
                let (channel, audience) = self.between_turns(services).await?;
                channel
                    .request("shortcut", json!({"key": own.shortcuts[index].key}), limit, &Serving::new(&audience))
                    .await
            }
            HostTask::BeforeFork if is_handled("session_before_fork") => {
                self.request("before_fork", json!({}), limit, serving).await
            }
            HostTask::TerminalInput(data) => match self.extension_set.process(&**services).channel() {
                Some(channel) => {
                    let reply =
                        channel.request("terminal_input", json!({"data": data}), Some(KEY_LIMIT), &serving).await;
                    Ok(reply.unwrap_or_default())
                }
                None => Ok(Value::Null),
            },
            _ => Ok(Value::Null),
        }
    }

    fn open_provider(
        self: Arc<Self>,
        owner: &Arc<Extension>,
        wanted: WantedModel<'_>,
        services: &Arc<dyn Services>,
    ) -> Result<Box<dyn Provider>, Error> {
        provider::open(self, owner, wanted, services)
    }

    /// One that failed to load must not take the others' process with it.
    async fn shut_down(&self) {
        if self.extension_set.has_failed(self.place) {
            return;
        }
        self.extension_set.shut_down().await;
    }
}
