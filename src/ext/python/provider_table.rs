//! What a Python extension says of a provider, in the form of `[providers.NAME]` in the settings.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::ext::ProviderDeclaration;

#[derive(Deserialize)]
pub(super) struct DeclaredProvider {
    id: String,
    label: String,
    #[serde(default)]
    preset: Value,
    functions: Vec<String>,
}

impl DeclaredProvider {
    pub fn declaration(&self) -> ProviderDeclaration {
        let mut table = table(&self.preset);
        let models = Vec::<String>::deserialize(&self.preset["default_models"]).unwrap_or_default();
        if let Some(first) = models.first() {
            table.insert("default_model".into(), json!(first));
        }
        table.insert("models".into(), models.into_iter().map(|id| (id, json!({}))).collect());
        ProviderDeclaration {
            name: self.id.clone(),
            description: self.label.clone(),
            table: table.into(),
            functions: self.functions.clone(),
        }
    }
}

/// What a preset or a credential says, as the fields of `[providers.NAME]`.
pub(super) fn table(given: &Value) -> Map<String, Value> {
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
