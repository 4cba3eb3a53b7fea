//! The providers of pi extensions.

use std::io::{self, Read};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use serde_json::json;

use super::host::PiHost;
use super::messages;
use super::process::Serving;
use crate::ext::{Extension, WantedModel, runtime};
use crate::process::{Exit, Launch, Streams, Supervisor};
use crate::protocol::{Error, Kind, Model, Progress, Provider, Reply, Request, Result, Services, Stop, Usage};
use crate::provider;
use crate::settings::keys;

/// One with `streamSimple`.
struct Hosted {
    host: Arc<PiHost>,
    owner: Arc<Extension>,
    services: Arc<dyn Services>,
    model: Model,
}

pub(super) fn open(
    host: Arc<PiHost>,
    owner: &Arc<Extension>,
    WantedModel { name, provider, settings, options }: WantedModel<'_>,
    services: &Arc<dyn Services>,
) -> Result<Box<dyn Provider>> {
    if !provider.functions.is_empty() {
        let model = provider::model(name, settings, options)?;
        return Ok(Box::new(Hosted { host, owner: owner.clone(), services: services.clone(), model }));
    }
    let mut options = options.clone();
    if let Some(command) = provider.table["api_key"].as_str().and_then(|key| key.strip_prefix('!')) {
        let limit = host.extension_set.host_env.limit(keys::EXTENSIONS_CALL_TIMEOUT).0;
        let key = runtime::wait_for(printed_key(command.to_owned(), limit)).map_err(|cause| {
            Error::new(
                Kind::MissingCredentials,
                format!("the command that gives the key of {} failed: {cause}", provider.name),
            )
            .with_hint(format!("see its `apiKey` in {}", owner.source.place()))
        })?;
        options.declared[&provider.name]["api_key"] = json!(key);
    }
    provider::open(name, settings, &options)
}

/// The command runs under a supervisor, so that it ends with vis.
async fn printed_key(command: String, limit: Duration) -> io::Result<String> {
    let (mut output, writer) = io::pipe()?;
    let launch =
        Launch::new("/bin/sh".as_ref(), &["-c", &command], std::env::vars_os().collect(), &std::env::current_dir()?);
    let mut supervisor = Supervisor::start()?;
    let mut running = supervisor.spawn(&launch, Streams { input: None, output: Some(writer.into()) })?;
    let exit = tokio::time::timeout(limit, running.wait(&mut |_| {})).await;
    let exit = exit.map_err(|_| io::Error::other("it took longer than `extensions.call_timeout`"))?;
    if !matches!(exit, Exit::Code(0)) {
        return Err(io::Error::other("it exited with an error"));
    }
    // What it has left running may hold the pipe open.
    let mut key = vec![0; rustix::io::ioctl_fionread(&output)? as usize];
    output.read_exact(&mut key)?;
    Ok(String::from_utf8_lossy(&key).trim().to_owned())
}

#[async_trait]
impl Provider for Hosted {
    fn model(&self) -> &Model {
        &self.model
    }

    async fn reply(&self, request: &Request<'_>, progress: &(dyn for<'p> Fn(Progress<'p>) + Sync)) -> Result<Reply> {
        let Model { provider, id, .. } = &self.model;
        let history = messages::history(request.messages);
        let params = json!({"provider": provider, "id": id, "system": request.system, "messages": history, "tools": request.tools});
        let serving = Serving { progress: Some(progress), ..Serving::new(&self.services) };
        let streamed =
            self.host.request("stream", params, Some(self.host.extension_set.host_env.call_limit()), serving);
        let failure = |kind, cause: &str| Error::new(kind, format!("{provider}: {cause}"));
        let message =
            self.owner.try_ask(&*self.services, streamed).await?.map_err(|it| failure(Kind::Extension, &it))?;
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
