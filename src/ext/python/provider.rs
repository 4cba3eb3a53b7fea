//! A provider whose address and key an extension gives. Its requests are vis's own.

use std::sync::Arc;

use async_trait::async_trait;
use futures_util::future::BoxFuture;
use serde_json::{Map, Value, json};
use tokio::sync::Mutex;

use super::process::{PythonProcess, Requester};
use super::provider_table::table;
use crate::ext::fault_reporter::FaultReporter;
use crate::ext::{ProviderDeclaration, WantedModel, runtime};
use crate::protocol::{Error, Kind, Model, Progress, Provider, Reply, Request, Result, Services};
use crate::provider::{self, Options};
use crate::settings::{Settings, keys};

struct Account {
    process: Arc<PythonProcess>,
    reporter: Arc<FaultReporter>,
    services: Arc<dyn Services>,
    declared: ProviderDeclaration,
    model_name: String,
    settings: Settings,
    options: Options,
}

struct SignedInProvider {
    account: Account,
    model: Model,
    /// The token, and the provider that sends it.
    current: Mutex<(Value, Arc<dyn Provider>)>,
}

pub(super) fn open(
    process: Arc<PythonProcess>,
    reporter: &Arc<FaultReporter>,
    wanted: WantedModel<'_>,
    services: &Arc<dyn Services>,
) -> Result<Box<dyn Provider>> {
    let mut account = Account {
        process,
        reporter: reporter.clone(),
        services: services.clone(),
        declared: wanted.provider.clone(),
        model_name: wanted.name.to_owned(),
        settings: wanted.settings.clone(),
        options: wanted.options.clone(),
    };
    let (account, credential) = runtime::wait_for(async move { account.sign_in().await.map(|it| (account, it)) })?;
    let provider = account.provider(&credential)?;
    let model = provider.model().clone();
    Ok(Box::new(SignedInProvider { account, model, current: Mutex::new((credential["token"].clone(), provider)) }))
}

impl Account {
    fn has(&self, function: &str) -> bool {
        self.declared.functions.iter().any(|known| known == function)
    }

    /// Null if the provider has no such function.
    async fn run(&self, function: &str, args: Value) -> Result<Value> {
        if !self.has(function) {
            return Ok(Value::Null);
        }
        let requester = Requester { registration: &self.reporter.registration, services: &self.services, call: None };
        let request = self.process.request(
            requester,
            "run_provider",
            json!({"id": self.declared.name, "function": function, "args": args}),
        );
        let raised = |exception| {
            let message = format!("`{function}` of the provider {} raised {exception}", self.declared.name);
            Error::new(Kind::Extension, message)
        };
        self.reporter.try_ask(&*self.services, request).await.map_err(|error| error.into_error(raised))
    }

    async fn sign_in(&mut self) -> Result<Value> {
        let name = self.declared.name.clone();
        let mut credential = self.run("get_token_fn", json!([])).await?;
        if credential.is_null() {
            credential = self.run("detect_fn", json!([])).await?;
        }
        let has_own_key =
            self.settings.get(keys::API_KEY).is_some() || self.settings.providers()[&name]["api_key"].is_string();
        if credential.is_null() && (self.has("get_token_fn") || self.has("detect_fn")) && !has_own_key {
            return Err(Error::new(Kind::MissingCredentials, format!("you are not logged in to {name}"))
                .with_hint(format!("run `vis models login {name}`")));
        }
        let known: Vec<_> = self.declared.table["models"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(id, _)| json!({"name": id}))
            .collect();
        let about = json!({"id": name, "label": self.declared.description, "models": known});
        for model in self.run("enrich_models_fn", json!([about, {}])).await?.as_array().into_iter().flatten() {
            if let Some((id, window)) = model["name"].as_str().zip(model["context"].as_u64()) {
                self.options.declared[&name]["models"][id]["context_window"] = window.into();
            }
        }
        let model = self.provider(&credential)?.model().id.clone();
        self.run("on_selected_fn", json!([{"provider": about, "model": model}])).await?;
        Ok(credential)
    }

    fn provider(&self, credential: &Value) -> Result<Arc<dyn Provider>> {
        let mut options = self.options.clone();
        provider::merge(
            &mut options.declared,
            &Map::from_iter([(self.declared.name.clone(), table(credential).into())]),
        );
        provider::open(&self.model_name, &self.settings, &options).map(Arc::from)
    }
}

#[async_trait]
impl Provider for SignedInProvider {
    fn model(&self) -> &Model {
        &self.model
    }

    fn prefetch_key(&self) -> Option<BoxFuture<'_, ()>> {
        let provider = self.current.try_lock().ok()?.1.clone();
        drop(provider.prefetch_key()?);
        Some(Box::pin(async move {
            if let Some(fetch) = provider.prefetch_key() {
                fetch.await;
            }
        }))
    }

    /// A rejected token is refreshed, and the request sent once more.
    async fn reply(&self, request: &Request<'_>, progress: &(dyn for<'p> Fn(Progress<'p>) + Sync)) -> Result<Reply> {
        let (token, provider) = &mut *self.current.lock().await;
        let rejection = match provider.reply(request, progress).await {
            Err(error) if error.kind == Kind::RejectedCredentials => error,
            outcome => return outcome,
        };
        let login = |error: Error| match error.kind {
            Kind::RejectedCredentials => {
                error.with_hint(format!("run `vis models login {}`", self.account.declared.name))
            }
            _ => error,
        };
        let credential = self.account.run("refresh_token_fn", json!([token])).await?;
        if credential.is_null() {
            return Err(login(rejection));
        }
        *provider = self.account.provider(&credential)?;
        *token = credential["token"].clone();
        provider.reply(request, progress).await.map_err(login)
    }
}
