//! A provider whose address and key an extension gives. Its requests are vis's own.

use std::sync::Arc;

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::sync::Mutex;

use super::host::{Client, PythonHost};
use crate::ext::{Extension, ProviderDeclaration, WantedModel, runtime};
use crate::protocol::{Error, Kind, Model, Progress, Provider, Reply, Request, Result, Services};
use crate::provider::{self, Options};
use crate::settings::{Settings, keys};

#[derive(Deserialize)]
pub(super) struct Declared {
    id: String,
    label: String,
    #[serde(default)]
    preset: Value,
    functions: Vec<String>,
}

impl Declared {
    pub fn declaration(&self) -> ProviderDeclaration {
        let mut table = table(&self.preset);
        let models = Vec::<String>::deserialize(&self.preset["default_models"]).unwrap_or_default();
        table.extend(models.first().map(|first| ("default_model".into(), json!(first))));
        table.insert("models".into(), models.into_iter().map(|id| (id, json!({}))).collect());
        let (name, description, functions) = (self.id.clone(), self.label.clone(), self.functions.clone());
        ProviderDeclaration { name, description, table: table.into(), functions }
    }
}

/// What a preset or a credential says, as the fields of `[providers.NAME]`.
fn table(given: &Value) -> Map<String, Value> {
    let wire = given["api_style"].as_str().map(|style| match style {
        _ if style.contains("responses") => "responses",
        _ if ["anthropic", "claude", "messages"].iter().any(|word| style.contains(word)) => "messages",
        _ => "chat",
    });
    let base = given["api_url"].as_str().or(given["base_url"].as_str()).map(|url| url.trim_end_matches('/'));
    let path = given["responses_path"].as_str().filter(|_| wire == Some("responses")).unwrap_or_default();
    let fields = [
        ("wire", json!(wire)),
        ("key_header", json!(wire.filter(|wire| *wire == "messages").map(|_| "x-api-key"))),
        ("base_url", json!(base.map(|base| format!("{base}{path}")))),
        ("headers", given["llm_headers"].clone()),
        ("extra_body", given["extra_body"].clone()),
        ("api_key", given["token"].clone()),
    ];
    fields.into_iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| (key.to_owned(), value)).collect()
}

struct Account {
    host: Arc<PythonHost>,
    owner: Arc<Extension>,
    services: Arc<dyn Services>,
    declared: ProviderDeclaration,
    model_name: String,
    settings: Settings,
    options: Options,
}

struct SignedIn {
    account: Account,
    model: Model,
    /// The token, and the provider that sends it.
    current: Mutex<(Value, Arc<dyn Provider>)>,
}

pub(super) fn open(
    host: Arc<PythonHost>,
    owner: &Arc<Extension>,
    wanted: WantedModel<'_>,
    services: &Arc<dyn Services>,
) -> Result<Box<dyn Provider>> {
    let mut account = Account {
        host,
        owner: owner.clone(),
        services: services.clone(),
        declared: wanted.provider.clone(),
        model_name: wanted.name.to_owned(),
        settings: wanted.settings.clone(),
        options: wanted.options.clone(),
    };
    let (account, credential) = runtime::wait_for(async move { account.sign_in().await.map(|it| (account, it)) })?;
    let provider = account.provider(&credential)?;
    let model = provider.model().clone();
    Ok(Box::new(SignedIn { account, model, current: Mutex::new((credential["token"].clone(), provider)) }))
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
        let client = Client { registration: &self.owner.registration, services: &self.services, call: None };
        let request = self.host.request(
            client,
            "run_provider",
            json!({"id": self.declared.name, "function": function, "args": args}),
        );
        self.owner.try_ask(&*self.services, request).await?.map_err(|exception| {
            Error::new(
                Kind::Extension,
                format!("`{function}` of the provider {} raised {exception}", self.declared.name),
            )
        })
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
        self.run("on_selected_fn", json!([{"provider": about, "model": model}])).await.map(|_| credential)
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
impl Provider for SignedIn {
    fn model(&self) -> &Model {
        &self.model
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
        (*token, *provider) = (credential["token"].clone(), self.account.provider(&credential)?);
        provider.reply(request, progress).await.map_err(login)
    }
}
