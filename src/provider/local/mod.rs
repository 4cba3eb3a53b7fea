//! A small model that runs inside the binary, so that a turn needs no key and no server.

mod choices;
mod config;
mod decode;
mod examples;
mod grammar;
mod hub;
mod llama;
mod prefix;
mod prompt;
mod schema;
mod source;
mod threads;
mod vocabulary;

use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;
use tokio::sync::mpsc;

use self::choices::ReplyChoices;
use self::config::Config;
use self::decode::{LoadedModel, ReplyJob, TextSink};
use self::hub::RetryPolicy;
use self::source::{ModelSource, PINNED_REPO};
use self::threads::{inference_pool, off_thread};
use super::ModelRow;
use crate::protocol::{Error, GIVE_UP, Kind, Message, Model, Price, Progress, Provider, Reply, Request, Result};
use crate::settings::{Settings, keys};

const PINNED_WINDOW: u64 = 8192;
const MAX_OUTPUT_TOKENS: u64 = 512;

/// The row of the model table for `-m local`.
pub(super) fn row(settings: &Settings) -> ModelRow {
    let model = pinned_model();
    let is_default = settings.get(keys::MODEL).is_some_and(|name| name == model.provider || name == model.name());
    ModelRow { name: model.name(), model, is_default, is_ready: true, key_variable: None, details: Default::default() }
}

/// Where the local model is, if it has been downloaded.
pub fn folder(settings: &Settings) -> Result<Option<PathBuf>> {
    chosen_source(settings)?.on_disk()
}

/// Downloads the local model ahead of its first turn.
pub async fn fetch(settings: &Settings) -> Result<PathBuf> {
    chosen_source(settings)?.fetch(RetryPolicy::new(settings)).await
}

/// The local model that the settings name, or else the one that `-m local` stands for.
fn chosen_source(settings: &Settings) -> Result<ModelSource> {
    let named = settings.get(keys::MODEL).and_then(|name| name.split_once('/'));
    let local = named.filter(|(provider, spec)| provider.eq_ignore_ascii_case("local") && !spec.is_empty());
    ModelSource::parse(local.map(|(_, spec)| spec))
}

fn pinned_model() -> Model {
    Model {
        provider: "local".into(),
        id: PINNED_REPO.into(),
        context_window: Some(PINNED_WINDOW),
        max_output_tokens: Some(MAX_OUTPUT_TOKENS),
        price: Some(Price { input: 0.0, cache_read: 0.0, cache_write: 0.0, output: 0.0 }),
    }
}

/// `spec` is a hub repository or a folder. Nothing is downloaded or loaded before the first reply.
pub(super) fn open(spec: Option<&str>, settings: &Settings) -> Result<Box<dyn Provider>> {
    let source = ModelSource::parse(spec)?;
    let window = match source.on_disk()? {
        _ if matches!(source, ModelSource::Pinned) => Some(PINNED_WINDOW),
        Some(folder) => {
            source::weight_files(&folder)?;
            Some(Config::read(&folder)?.max_position_embeddings as u64)
        }
        None => None,
    };
    let model = Model {
        id: spec.unwrap_or(PINNED_REPO).into(),
        context_window: window.into_iter().chain(settings.get(keys::CONTEXT_WINDOW)).min(),
        max_output_tokens: settings.get(keys::MAX_OUTPUT_TOKENS).or(Some(MAX_OUTPUT_TOKENS)),
        ..pinned_model()
    };
    Ok(Box::new(LocalProvider { model, source, retry_policy: RetryPolicy::new(settings), loaded: Arc::default() }))
}

struct LocalProvider {
    model: Model,
    source: ModelSource,
    retry_policy: RetryPolicy,
    loaded: Arc<Mutex<Option<LoadedModel>>>,
}

#[async_trait]
impl Provider for LocalProvider {
    fn model(&self) -> &Model {
        &self.model
    }

    async fn reply(&self, request: &Request<'_>, progress: &(dyn for<'p> Fn(Progress<'p>) + Sync)) -> Result<Reply> {
        // A small model cannot judge that a task is impossible, and does worse for having the choice.
        let tools: Vec<_> = request.tools.iter().filter(|tool| tool.name != GIVE_UP).cloned().collect();
        let request = &Request { tools: &tools, ..*request };
        for warning in self.warnings(request)? {
            progress(Progress::Warning(&warning));
        }
        let folder = self.source.fetch(self.retry_policy).await?;
        let job = ReplyJob {
            prompt: prompt::lay_out(request),
            choices: ReplyChoices::new(request),
            context_window: self.model.context_window,
            max_output_tokens: self.model.max_output_tokens.unwrap_or(MAX_OUTPUT_TOKENS),
        };
        let (sender, mut deltas) = mpsc::unbounded_channel::<String>();
        let loaded = Arc::clone(&self.loaded);
        let relay = async {
            while let Some(delta) = deltas.recv().await {
                progress(Progress::Text { part: 0, delta: &delta });
            }
        };
        let inference = off_thread(move || infer(&loaded, folder, job, sender));
        let (reply, ()) = tokio::join!(inference, relay);
        reply?
    }
}

impl LocalProvider {
    /// What the user must know about this step. A question about something that the model cannot see is an error.
    fn warnings(&self, request: &Request<'_>) -> Result<Vec<String>> {
        let Some(last) = request.messages.last() else { return Ok(vec![]) };
        let media = prompt::media_of(last);
        let mut unseen = media.iter().map(|media| format!("the local model reads only text, not {}", media.filename));
        if !matches!(last, Message::User(_)) {
            return Ok(unseen.collect());
        }
        if let Some(message) = unseen.next() {
            return Err(Error::new(Kind::InvalidInput, message).with_hint("use a model that takes images and PDFs"));
        }
        let name = &self.model.id;
        let small = format!("{name} is a small model and often wrong; real work needs an API, Ollama or llama-server");
        let unusable = request.tools.iter().filter(|tool| schema::arguments(&tool.input_schema, None).is_none());
        let unusable = unusable.map(|tool| format!("the local model cannot follow the schema of `{}`", tool.name));
        Ok([small].into_iter().chain(unusable).collect())
    }
}

impl TextSink for mpsc::UnboundedSender<String> {
    fn text(&self, delta: &str) {
        let _ = self.send(delta.to_owned());
    }

    fn is_gone(&self) -> bool {
        self.is_closed()
    }
}

/// Makes one reply. The first call loads the model from `folder`.
fn infer(
    loaded: &Mutex<Option<LoadedModel>>,
    folder: PathBuf,
    job: ReplyJob,
    sink: impl TextSink + Send,
) -> Result<Reply> {
    inference_pool()?.install(move || {
        let mut loaded = loaded.lock();
        let model = match loaded.take() {
            Some(model) => model,
            None => LoadedModel::load(&folder)?,
        };
        loaded.insert(model).reply(job, &sink)
    })
}
