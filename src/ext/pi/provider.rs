//! The providers of pi extensions.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use serde_json::json;

use super::callbacks::RequestCallbacks;
use super::extension_set::PiExtensionSet;
use super::messages;
use crate::ext::fault_reporter::FaultReporter;
use crate::ext::key_command::run_for_key;
use crate::ext::{WantedModel, runtime};
use crate::process::Exit;
use crate::protocol::{
    Error, Kind, Model, Progress, Provider, Reasoning, Reply, Request, Result, Services, Stop, Usage,
};
use crate::provider;
use crate::settings::keys;

/// A provider with `streamSimple`, whose requests the host makes.
struct HostedProvider {
    extension_set: Arc<PiExtensionSet>,
    reporter: Arc<FaultReporter>,
    services: Arc<dyn Services>,
    model: Model,
    reasoning: Option<Reasoning>,
    temperature: Option<f64>,
}

/// `path` is the extension's, for messages.
pub(super) fn open(
    extension_set: &Arc<PiExtensionSet>,
    path: &Path,
    reporter: &Arc<FaultReporter>,
    WantedModel { name, provider, settings, options }: WantedModel<'_>,
    services: &Arc<dyn Services>,
) -> Result<Box<dyn Provider>> {
    if !provider.functions.is_empty() {
        let mut model = provider::model(name, settings, options)?;
        let limits = [model.max_output_tokens, settings.get(keys::MAX_OUTPUT_TOKENS), options.max_output_tokens];
        model.max_output_tokens = limits.into_iter().flatten().min();
        return Ok(Box::new(HostedProvider {
            extension_set: extension_set.clone(),
            reporter: reporter.clone(),
            services: services.clone(),
            model,
            reasoning: options.reasoning.filter(|level| *level != Reasoning::None),
            temperature: options.extra_body.as_ref().and_then(|body| body.get("temperature")?.as_f64()),
        }));
    }
    let mut options = options.clone();
    if let Some(command) = provider.table["api_key"].as_str().and_then(|key| key.strip_prefix('!')) {
        let timeout = extension_set.members.host_env.call_timeout().duration;
        let key = runtime::wait_for(printed_key(command.to_owned(), timeout)).map_err(|cause| {
            Error::new(
                Kind::MissingCredentials,
                format!("the command that gives the key of {} failed: {cause}", provider.name),
            )
            .with_hint(format!("see its `apiKey` in {}", path.display()))
        })?;
        options.declared[&provider.name]["api_key"] = json!(key);
    }
    provider::open(name, settings, &options)
}

async fn printed_key(command: String, timeout: Duration) -> io::Result<String> {
    let printed = run_for_key(&command, std::env::vars_os().collect(), &std::env::current_dir()?, timeout).await?;
    let printed = printed.ok_or_else(|| io::Error::other("it took longer than `extensions.call_timeout`"))?;
    if printed.exit != Exit::Code(0) {
        return Err(io::Error::other("it exited with an error"));
    }
    printed.key.ok_or_else(|| io::Error::other("what it printed is not UTF-8"))
}

#[async_trait]
impl Provider for HostedProvider {
    fn model(&self) -> &Model {
        &self.model
    }

    async fn reply(&self, request: &Request<'_>, progress: &(dyn for<'p> Fn(Progress<'p>) + Sync)) -> Result<Reply> {
        let Model { provider, id, .. } = &self.model;
        let history = messages::history(request.messages);
        let options = json!({"reasoning": self.reasoning, "maxTokens": self.model.max_output_tokens,
            "temperature": self.temperature, "sessionId": request.cache_key});
        let params = json!({"provider": provider, "id": id, "system": request.system, "messages": history,
            "tools": request.tools, "options": options, "is_step": request.wire_hook.is_some()});
        let callbacks = RequestCallbacks { progress: Some(progress), ..RequestCallbacks::new(&self.services) };
        let timeout = self.extension_set.members.host_env.call_timeout();
        let streamed = self.extension_set.request("stream", params, Some(timeout), callbacks);
        let failure = |kind, cause: &str| Error::new(kind, format!("{provider}: {cause}"));
        let outcome = self.reporter.try_ask(&*self.services, streamed).await;
        let message = outcome.map_err(|error| error.into_error(|exception| failure(Kind::Extension, &exception)))?;
        let stop = match message["stopReason"].as_str() {
            Some("error" | "aborted") => {
                return Err(failure(
                    Kind::RequestRejected,
                    message["errorMessage"].as_str().unwrap_or("the request failed"),
                ));
            }
            Some("length") => Stop::Unusable(failure(Kind::ReplyTruncated, "the reply was cut by the length limit")),
            _ => Stop::Finished,
        };
        let count = |key| message["usage"][key].as_u64().unwrap_or(0);
        let (cache_read, cache_write) = (count("cacheRead"), count("cacheWrite"));
        let input = count("input").saturating_add(cache_read).saturating_add(cache_write);
        let usage = Usage { input, cache_read, cache_write, output: count("output"), reasoning: 0 };
        Ok(Reply {
            redacted_calls: Vec::new(),
            parts: messages::read_reply(&message["content"]),
            stop,
            usage,
            cost_usd: message["usage"]["cost"]["total"].as_f64(),
        })
    }
}
