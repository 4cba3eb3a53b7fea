//! A small model that runs inside the binary, so that a turn needs no key and no server.

mod config;
mod decode;
mod examples;
mod grammar;
mod hub;
mod llama;
mod menu;
mod prefix;
mod prompt;
mod schema;
mod source;
mod vocabulary;

use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot};

use self::config::Config;
use self::decode::{Job, Listener, Loaded};
use self::hub::Patience;
use self::menu::Menu;
use self::source::{PINNED_REPO, Source};
use super::ModelRow;
use crate::protocol::{
    Context, Error, GIVE_UP, Kind, Message, Model, Price, Progress, Provider, Reply, Request, Result,
};
use crate::settings::{Settings, keys, variable};

const PINNED_WINDOW: u64 = 8192;
const MAX_OUTPUT_TOKENS: u64 = 512;
const MAX_THREADS: usize = 8;

/// The row of the model table for `-m local`.
pub(super) fn row(settings: &Settings) -> ModelRow {
    let model = pinned_model();
    let is_default = settings.get(keys::MODEL).is_some_and(|name| name == model.provider || name == model.name());
    ModelRow { name: model.name(), model, is_default, is_ready: true, key_variable: None }
}

/// Where the local model is, if it has been downloaded.
pub fn folder(settings: &Settings) -> Result<Option<PathBuf>> {
    chosen_source(settings)?.on_disk()
}

/// Downloads it ahead of its first turn.
pub async fn fetch(settings: &Settings) -> Result<PathBuf> {
    chosen_source(settings)?.fetch(Patience::new(settings)).await
}

/// The local model that the settings name, or else the one that `-m local` stands for.
fn chosen_source(settings: &Settings) -> Result<Source> {
    let named = settings.get(keys::MODEL).and_then(|name| name.split_once('/'));
    let local = named.filter(|(provider, spec)| provider.eq_ignore_ascii_case("local") && !spec.is_empty());
    Source::parse(local.map(|(_, spec)| spec))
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
    let source = Source::parse(spec)?;
    let window = match source.on_disk()? {
        _ if matches!(source, Source::Pinned) => Some(PINNED_WINDOW),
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
    Ok(Box::new(Local { model, source, patience: Patience::new(settings), loaded: Arc::default() }))
}

struct Local {
    model: Model,
    source: Source,
    patience: Patience,
    loaded: Arc<Mutex<Option<Loaded>>>,
}

#[async_trait]
impl Provider for Local {
    fn model(&self) -> &Model {
        &self.model
    }

    async fn reply(&self, request: &Request<'_>, progress: &(dyn for<'p> Fn(Progress<'p>) + Sync)) -> Result<Reply> {
        // A small model cannot judge that a task is impossible, and does worse for having the choice.
        let tools: Vec<_> = request.tools.iter().filter(|tool| tool.name != GIVE_UP).cloned().collect();
        let request = &Request { tools: &tools, ..*request };
        self.warnings(request)?.iter().for_each(|warning| progress(Progress::Warning(warning)));
        let folder = self.source.fetch(self.patience).await?;
        let job = Job {
            prompt: prompt::lay_out(request),
            menu: Menu::new(request),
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
        tokio::join!(off_thread(move || infer(&loaded, folder, job, sender)), relay).0?
    }
}

impl Local {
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

impl Listener for mpsc::UnboundedSender<String> {
    fn text(&self, delta: &str) {
        let _ = self.send(delta.to_owned());
    }

    fn is_gone(&self) -> bool {
        self.is_closed()
    }
}

fn infer(loaded: &Mutex<Option<Loaded>>, folder: PathBuf, job: Job, listener: impl Listener + Send) -> Result<Reply> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count()).build();
    pool.or_kind(Kind::Io, || "cannot start the local model's threads".into())?.install(move || {
        let mut slot = loaded.lock();
        let model = slot.take().map_or_else(|| Loaded::load(&folder), Ok)?;
        slot.insert(model).reply(job, &listener)
    })
}

/// One for each physical core that the process may use: a second thread on a core would only compete with the first.
fn thread_count() -> usize {
    let allowed = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_THREADS));
    let default = || candle_core::utils::get_num_threads().min(allowed);
    variable("RAYON_NUM_THREADS").and_then(|count| count.parse().ok()).unwrap_or_else(default)
}

/// Runs `work` on a thread that, unlike tokio's blocking ones, never holds up the exit of the process.
async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let (sender, outcome) = oneshot::channel();
    let thread = std::thread::Builder::new().spawn(move || drop(sender.send(work())));
    thread.or_kind(Kind::Io, || "cannot start a thread for the local model".into())?;
    outcome.await.or_kind(Kind::Io, || "the local model's thread died".into())
}
