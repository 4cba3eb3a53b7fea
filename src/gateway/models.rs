//! The routes of the model table.

use serde_json::{Value, json};

use super::records::extended;
use super::reply::{Failure, Outcome, json};
use super::request::Request;
use super::state::Gateway;
use crate::admin::{Providers, SettingsEditor};
use crate::provider::ModelRow;

/// It knows the providers of the extensions that the server was given.
fn editor(gateway: &Gateway) -> Result<SettingsEditor, Failure> {
    let editor = SettingsEditor::new(&gateway.vis, &gateway.origin);
    editor.load_extensions(&gateway.options.extension)?;
    Ok(editor)
}

pub(super) fn list(gateway: &Gateway, _: Request) -> Outcome {
    let editor = editor(gateway)?;
    let providers = Providers(&editor);
    let rows = providers.models(&editor.settings()?)?;
    let mut models = Vec::new();
    for rows in rows.chunk_by(|one, next| one.model.provider == next.model.provider) {
        let name = &rows[0].model.provider;
        let billing = match rows[0].details.needs_key {
            _ if providers.has_login(name)? => "subscription",
            true => "metered",
            false => "local",
        };
        let shared = json!({"billing": billing, "limits": providers.limits_or_error(name)});
        models.extend(rows.iter().map(|row| extended(describe(row, gateway.options.model.as_deref()), shared.clone())));
    }
    json(200, json!({"models": models}))
}

pub(super) fn limits(gateway: &Gateway, request: Request) -> Outcome {
    let (editor, name) = (editor(gateway)?, request.path("provider"));
    let providers = Providers(&editor);
    let is_known = providers.models(&editor.settings()?)?.iter().any(|row| row.model.provider == name);
    let report = providers.limits_or_error(name);
    json(200, if is_known { report } else { extended(report, json!({"status": "unknown-provider"})) })
}

/// `servers_model` is the default in place of the settings'.
fn describe(
    ModelRow { name, model, details, is_default, is_ready, .. }: &ModelRow,
    servers_model: Option<&str>,
) -> Value {
    let tiers =
        details.tiers.iter().map(|(above, price)| extended(json!(price), json!({"above_tokens": above.max(&1)})));
    let pricing = model.price.map(|price| extended(json!(price), json!({"tiers": tiers.collect::<Vec<_>>()})));
    let input = if details.takes_images { &["text", "image"][..] } else { &["text"] };
    let context = model.context_window.filter(|&tokens| tokens > 0);
    json!({
        "provider": model.provider, "name": model.id, "label": model.id,
        "pricing_source": pricing.as_ref().map(|_| "catalog"), "pricing": pricing,
        "context": context, "input_limit": context, "output_limit": model.max_output_tokens.filter(|&tokens| tokens > 0),
        "is_reasoning": details.thinks, "reasoning_options": details.reasoning_levels, "is_tool_call": true,
        "is_image_input": details.takes_images, "modalities": {"input": input, "output": ["text"]},
        "is_available": is_ready,
        "is_default": servers_model.map_or(*is_default, |given| given == name || given == model.id),
    })
}
