//! The model table: the listed models, the built-in providers over them, and the user's `[providers.NAME]` over both.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

use super::cloud::{self, Cloud};
use super::listed;
use super::pricing::{Rates, Tier};
use super::wire::{Dialect, Wire, merge};
use crate::protocol::{Error, Kind, Model, Reasoning, Result};
use crate::settings::{Key, Settings, variable};

/// `models.toml`, which `build.rs` has turned into JSON.
static BUILT_IN: LazyLock<Map<String, Value>> = LazyLock::new(|| {
    serde_json::from_str(include_str!(concat!(env!("OUT_DIR"), "/providers.json"))).expect("it is a JSON object")
});

/// The providers, built-in ones first.
pub struct ModelTable(pub Vec<Preset>);

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct Preset {
    #[serde(skip)]
    pub name: String,
    wire: Option<Wire>,
    pub cloud: Option<Cloud>,
    pub base_url: Option<String>,
    pub base_url_variable: Option<String>,
    #[serde(rename = "key_variable", deserialize_with = "one_or_many")]
    pub key_variables: Vec<String>,
    /// The stored secret.
    api_key: Option<String>,
    pub key_command: Option<String>,
    pub key_optional: bool,
    /// The header that takes the bare key, in place of `Authorization: Bearer`.
    pub key_header: Option<String>,
    pub headers: BTreeMap<String, String>,
    /// Headers whose values come from the environment.
    pub header_variables: BTreeMap<String, String>,
    /// A variable with a line `Name: value` for each further header.
    pub headers_variable: Option<String>,
    pub extra_body: Map<String, Value>,
    pub default_model: Option<String>,
    pub dialect: Dialect,
    models: BTreeMap<String, ModelEntry>,
}

/// What the table knows of one model.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct ModelEntry {
    pub context_window: Option<u64>,
    pub max_output_tokens: Option<u64>,
    /// Whether the model reasons unasked, so that a summary of it can be requested.
    pub thinks: Option<bool>,
    #[serde(rename = "least_reasoning")]
    pub min_reasoning: Option<Reasoning>,
    pub price: Option<Rates>,
    pub tiers: Option<Vec<Tier>>,
}

impl ModelEntry {
    /// Each figure that this lacks is taken from `listed`.
    fn or(self, listed: Self) -> Self {
        Self {
            context_window: self.context_window.or(listed.context_window),
            max_output_tokens: self.max_output_tokens.or(listed.max_output_tokens),
            price: self.price.into_iter().chain(listed.price).reduce(Rates::or),
            tiers: self.tiers.or(listed.tiers),
            thinks: self.thinks.or(listed.thinks),
            min_reasoning: self.min_reasoning.or(listed.min_reasoning),
        }
    }
}

impl ModelTable {
    pub fn load(settings: &Settings) -> Result<Self> {
        Self::with_declared(&Map::new(), settings)
    }

    pub fn with_declared(declared: &Map<String, Value>, settings: &Settings) -> Result<Self> {
        Self::laid_over(BUILT_IN.clone(), declared, settings)
    }

    /// Enough of the table to resolve a model of `provider`, and to find any mistake in what was laid over it.
    pub fn for_provider(provider: &str, declared: &Map<String, Value>, settings: &Settings) -> Result<Self> {
        let is_needed = |name: &str| {
            name == provider
                || !BUILT_IN.contains_key(provider)
                || declared.contains_key(name)
                || settings.providers().get(name).is_some()
        };
        let needed = BUILT_IN.iter().filter(|(name, _)| is_needed(name));
        Self::laid_over(needed.map(|(name, table)| (name.clone(), table.clone())).collect(), declared, settings)
    }

    /// What extensions declare beats what is built in, and the settings beat both.
    fn laid_over(
        mut providers: Map<String, Value>,
        declared: &Map<String, Value>,
        settings: &Settings,
    ) -> Result<Self> {
        let layers = [Some(declared), settings.providers().as_object()];
        let is_set =
            |name: &str, key: &str| layers.iter().flatten().any(|it| it.get(name).is_some_and(|it| !it[key].is_null()));
        // A provider of the user's own may be named after a cloud. It is known by its own URL, and takes nothing over.
        providers.retain(|name, table| {
            let has_own_url = is_set(name, "base_url") || is_set(name, "base_url_variable");
            table["cloud"].is_null() || !has_own_url || is_set(name, "cloud")
        });
        for layer in layers.into_iter().flatten() {
            merge(&mut providers, layer);
        }
        providers.values_mut().for_each(add_dialect_of_cloud);
        providers.into_iter().map(|(name, table)| Preset::read(name, table)).collect::<Result<_>>().map(Self)
    }

    pub fn preset(&self, name: &str) -> Option<&Preset> {
        self.0.iter().find(|preset| preset.name.eq_ignore_ascii_case(name))
    }

    /// The provider and model id that `PROVIDER/ID`, `PROVIDER` or a known `ID` stands for.
    pub fn resolve<'a>(&'a self, name: &'a str) -> Result<(&'a Preset, &'a str)> {
        let (provider, id) = name.split_once('/').unwrap_or((name, ""));
        let Some(preset) = self.preset(provider) else {
            let mut owner = self.0.iter().find(|preset| preset.models.contains_key(name));
            if owner.is_none() && name == provider {
                owner = self.0.iter().find(|preset| preset.is_listed() && listed::entry(&preset.name, name).is_some());
            }
            return owner.map(|preset| (preset, name)).ok_or_else(|| self.unknown(name, provider));
        };
        let id = Some(id).filter(|id| !id.is_empty()).or(preset.default_model.as_deref());
        id.map(|id| (preset, id)).ok_or_else(|| {
            Error::new(Kind::Usage, format!("`{provider}` has no default model"))
                .with_hint(format!("name one, as in `-m {provider}/NAME`"))
        })
    }

    fn unknown(&self, name: &str, provider: &str) -> Error {
        let providers: Vec<&str> = self.0.iter().map(|preset| preset.name.as_str()).chain(["local"]).collect();
        let ids = self.0.iter().flat_map(Preset::ids);
        let nearest = (providers.iter().copied().chain(ids))
            .map(|known| (strsim::damerau_levenshtein(known, provider), known))
            .min()
            .filter(|(distance, _)| *distance <= 2);
        let guess = nearest.map(|(_, known)| format!("did you mean `{known}`? ")).unwrap_or_default();
        let what = if name == provider { "provider or model" } else { "provider" };
        Error::new(Kind::Usage, format!("unknown {what} `{provider}`"))
            .with_hint(format!("{guess}write PROVIDER/MODEL, where PROVIDER is one of {}", providers.join(", ")))
    }
}

impl Preset {
    fn read(name: String, table: Value) -> Result<Self> {
        if name.is_empty() || name.contains('/') || name.eq_ignore_ascii_case("local") {
            return Err(wrong_setting(&format!("providers.{name}"), "a provider cannot have that name"));
        }
        match serde_path_to_error::deserialize(table) {
            Ok(preset) => Ok(Self { name, ..preset }),
            Err(error) => {
                let path = format!("providers.{name}.{}", error.path());
                Err(wrong_setting(path.trim_end_matches('.'), &error.inner().to_string()))
            }
        }
    }

    /// A cloud speaks the format of each model's maker.
    pub fn wire(&self, id: &str) -> Wire {
        self.wire.or(self.cloud.map(|_| Cloud::wire_of(id))).unwrap_or_default()
    }

    pub fn key_variables(&self, wire: Wire) -> impl Iterator<Item = &str> {
        let of_cloud = self.cloud.map(|cloud| cloud.key_variables(wire)).unwrap_or_default();
        self.key_variables.iter().map(String::as_str).chain(of_cloud.iter().copied())
    }

    /// Where the provider's key comes from, and the key. A variable beats the stored one.
    pub fn key(&self, wire: Wire) -> Option<(String, String)> {
        let in_variable = self.key_variables(wire).find_map(|name| Some((name.to_owned(), variable(name)?)));
        in_variable.or_else(|| Some((format!("`{}`", self.setting("api_key")), self.api_key.clone()?)))
    }

    pub fn setting(&self, field: &str) -> String {
        format!("providers.{}.{field}", toml_edit::Key::new(&self.name))
    }

    /// The base URL that the provider's own variable gives.
    pub fn base_url_from_env(&self) -> Option<String> {
        variable(self.base_url_variable.as_ref()?)
    }

    pub fn needs_key(&self) -> bool {
        let takes_key = self.cloud.is_some() || !self.key_variables.is_empty();
        takes_key && !self.key_optional && self.base_url_from_env().is_none()
    }

    /// False for a provider of the user's own that only shares a cloud's name, which the list's rows are not about.
    fn is_listed(&self) -> bool {
        self.cloud.is_some() || BUILT_IN.get(&self.name).is_none_or(|table| table["cloud"].is_null())
    }

    pub fn entry(&self, id: &str) -> ModelEntry {
        let listed_as = self.cloud.map_or(&*self.name, |cloud| cloud.name());
        let listed = listed::entry(listed_as, id).filter(|_| self.is_listed());
        let entry = self.models.get(id).cloned().unwrap_or_default().or(read_entry(listed));
        if self.cloud.is_none() {
            return entry;
        }
        // The model is the same as at its maker, but the price need not be.
        let (maker, id) = cloud::maker_of(id);
        let at_maker = read_entry(BUILT_IN[maker]["models"].get(id).cloned()).or(read_entry(listed::entry(maker, id)));
        entry.or(ModelEntry { price: None, tiers: None, ..at_maker })
    }

    /// The ids of the provider's models. Some may come twice.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        let listed = self.is_listed().then(|| listed::ids(&self.name)).into_iter().flatten();
        self.models.keys().map(String::as_str).chain(listed.map(|id| -> &str { id }))
    }

    pub fn model(&self, id: &str) -> Model {
        self.model_from(id, &self.entry(id))
    }

    pub fn model_from(&self, id: &str, entry: &ModelEntry) -> Model {
        Model {
            provider: self.name.clone(),
            id: id.to_owned(),
            context_window: entry.context_window,
            max_output_tokens: entry.max_output_tokens,
            price: entry.price.and_then(Rates::price),
        }
    }
}

/// A table with `cloud` speaks as that cloud's preset does, wherever it does not say otherwise.
fn add_dialect_of_cloud(table: &mut Value) {
    let preset = table["cloud"].as_str().and_then(|cloud| BUILT_IN.get(cloud));
    let Some(mut dialect) = preset.and_then(|preset| preset["dialect"].as_object().cloned()) else { return };
    match &table["dialect"] {
        Value::Object(own) => merge(&mut dialect, own),
        Value::Null => {}
        _ => return,
    }
    table["dialect"] = dialect.into();
}

fn read_entry(entry: Option<Value>) -> ModelEntry {
    entry.and_then(|entry| serde_json::from_value(entry).ok()).unwrap_or_default()
}

pub fn built_in_key_variables() -> impl Iterator<Item = String> {
    let fields = BUILT_IN.values().flat_map(|table| [&table["key_variable"], &table["headers_variable"]]);
    fields.filter(|field| !field.is_null()).flat_map(one_or_many).flatten()
}

/// What the built-in providers have under a key of the settings.
pub fn built_in_value(key: &Key) -> Option<Value> {
    let [_, provider, fields @ ..] = key.parts() else { return None };
    let value_at = |table: &Value, fields: &[String]| fields.iter().try_fold(table, |it, field| it.get(field)).cloned();
    value_at(BUILT_IN.get(provider)?, fields).or_else(|| match fields {
        [models, id, fields @ ..] if models == "models" => value_at(&listed::entry(provider, id)?, fields),
        _ => None,
    })
}

fn wrong_setting(path: &str, why: &str) -> Error {
    Error::new(Kind::Usage, format!("the setting `{path}` is wrong: {why}"))
        .with_hint("docs/providers.md lists the keys; a name with a dot in it needs quotes")
}

fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a variable's name, or a list of them")]
    enum Names {
        One(String),
        Many(Vec<String>),
    }
    Ok(match Names::deserialize(deserializer)? {
        Names::One(name) => vec![name],
        Names::Many(names) => names,
    })
}
