//! A server's question as one of our forms, and the person's answer in the server's terms.

use std::time::{Duration, Instant};

use futures_util::FutureExt;
use serde_json::{Map, Value, json};

use crate::protocol::{Caller, EventBody, Operation, Services, new_id, now_ms};
use crate::settings::plain;

const TIME_TO_ANSWER: Duration = Duration::from_secs(300);
const MAX_HEADING_BYTES: usize = 120;
/// The one field of a question that asks for nothing but consent.
const CONSENT: &str = "consent";

pub(super) fn declined() -> Value {
    json!({"action": "decline"})
}

pub(super) fn cancelled() -> Value {
    json!({"action": "cancel"})
}

/// For a message. With its URL, which can be opened later too.
pub(super) fn quoted(question: &Value) -> String {
    let message = format!("{:.200}", question["message"].as_str().unwrap_or_default());
    match question["url"].as_str().and_then(|url| url::Url::parse(url).ok()) {
        Some(url) => format!("{message:?} at <{:.2000}>", url.as_str()),
        None => format!("{message:?}"),
    }
}

/// Fails if the form cannot be shown. Dropping the future closes the form.
pub(super) async fn ask(server: &str, question: &Value, services: &dyn Services) -> Result<Value, String> {
    let fields = fields_of(&question["requestedSchema"]);
    let mut nodes =
        if fields.is_empty() { vec![consent_node(question)] } else { fields.iter().map(Field::node).collect() };
    // A terminal shortens a form's description, and nobody should agree to what they could not read.
    if let Some(message) = question["message"].as_str().filter(|message| message.len() > MAX_HEADING_BYTES) {
        let own = nodes[0]["description"].as_str().unwrap_or_default();
        nodes[0]["description"] = format!("{message}\n{own}").trim_end().into();
    }
    let mut form = Form { server, services, id: new_id(), reason: "cancelled" };
    let view = json!({
        "id": form.id,
        "title": format!("{server} asks"),
        "description": question["message"],
        "nodes": nodes,
        "submit_label": "Submit",
        "cancel_label": "Cancel",
        "is_cancellable": true,
        "timeout_ms": TIME_TO_ANSWER.as_secs() * 1000,
        "created_at": now_ms(),
    });
    form.show(EventBody::ViewOpen { kind: "input".into(), view_id: form.id.clone(), view }).await?;
    let deadline = Instant::now() + TIME_TO_ANSWER;
    loop {
        let timeout_ms = deadline.saturating_duration_since(Instant::now()).as_millis().try_into().ok();
        let action = form.perform(Operation::NextAction { view_id: form.id.clone(), timeout_ms }).await?;
        let outcome = match action["action"].as_str() {
            None => {
                form.reason = "timeout";
                return Err(format!("nobody answered for {}", humantime::format_duration(TIME_TO_ANSWER)));
            }
            Some("submit") if fields.is_empty() => Ok(consent(question, &action["values"])),
            Some("submit") => accept(&fields, &action["values"]),
            Some("cancel" | "interrupt") => Ok(cancelled()),
            Some(_) => Err(json!({"is_accepted": false, "reason": "unsupported"})),
        };
        let reply = outcome.as_ref().err().cloned().unwrap_or_else(|| json!({"is_accepted": true}));
        form.perform(Operation::AnswerAction { view_id: form.id.clone(), reply }).await?;
        if let Ok(answer) = outcome {
            if action["action"] == "submit" {
                form.reason = "submitted";
            }
            return Ok(answer);
        }
    }
}

struct Form<'a> {
    server: &'a str,
    services: &'a dyn Services,
    id: String,
    /// Why it closes.
    reason: &'static str,
}

impl Form<'_> {
    async fn perform(&self, operation: Operation) -> Result<Value, String> {
        self.services.perform(Caller::Extension(self.server), operation).await.map_err(|error| error.message)
    }

    async fn show(&self, event: EventBody) -> Result<Value, String> {
        self.perform(Operation::ShowView { event: Box::new(event) }).await
    }
}

impl Drop for Form<'_> {
    fn drop(&mut self) {
        let (view_id, result) = (self.id.clone(), json!({"reason": self.reason}));
        // Closing a view waits for nothing.
        let _ = self.show(EventBody::ViewClose { kind: "input".into(), view_id, result }).now_or_never();
    }
}

/// A form with no field would be sent without anyone having seen it.
fn consent_node(question: &Value) -> Value {
    let mut node =
        json!({"id": CONSENT, "name": CONSENT, "type": "checkbox", "label": "Accept?", "is_required": false});
    if let Some(url) = question["url"].as_str() {
        node["label"] = "Have you opened it?".into();
        node["description"] = format!("If you trust it, open this page: {url}").into();
    }
    node
}

fn consent(question: &Value, values: &Value) -> Value {
    match (values[CONSENT] == true, question["url"].is_string()) {
        (false, _) => declined(),
        (true, true) => json!({"action": "accept"}),
        (true, false) => json!({"action": "accept", "content": {}}),
    }
}

/// The answer for the server, or else the reply that has the person try again.
fn accept(fields: &[Field], values: &Value) -> Result<Value, Value> {
    let (mut content, mut errors) = (Map::new(), Map::new());
    for field in fields {
        match field.read(&values[field.name]) {
            Ok(value) => content.extend(value.map(|value| (field.name.to_owned(), value))),
            Err(fault) => drop(errors.insert(field.name.to_owned(), fault.into())),
        }
    }
    if !errors.is_empty() {
        return Err(json!({"is_accepted": false, "reason": "invalid", "errors": errors}));
    }
    Ok(json!({"action": "accept", "content": content}))
}

struct Field<'a> {
    name: &'a str,
    schema: &'a Value,
    is_required: bool,
}

fn fields_of(schema: &Value) -> Vec<Field<'_>> {
    let is_required = |name: &str| schema["required"].as_array().is_some_and(|all| all.iter().any(|it| it == name));
    let properties = schema["properties"].as_object().into_iter().flatten();
    properties.map(|(name, schema)| Field { name, schema, is_required: is_required(name) }).collect()
}

impl Field<'_> {
    fn node(&self) -> Value {
        let mut options = options_of(self.schema.get("items").unwrap_or(self.schema));
        let kind = match self.schema["type"].as_str() {
            Some("boolean") => "checkbox",
            Some("array") => "multiselect",
            _ if options.is_empty() => "plaintext",
            _ => "select",
        };
        let default = self.schema.get("default");
        if kind == "select" && !self.is_required && default.is_none() {
            options.insert(0, json!({"value": "", "label": "(none)"}));
        }
        let mut node = json!({
            "id": self.name,
            "name": self.name,
            "type": kind,
            "label": self.schema["title"].as_str().unwrap_or(self.name),
            // A checkbox that is required would have to be ticked.
            "is_required": self.is_required && kind != "checkbox",
        });
        let default = default.map(|it| if kind == "plaintext" { plain(it).into() } else { it.clone() });
        let options = (!options.is_empty()).then(|| options.into());
        for (key, value) in
            [("description", self.schema.get("description").cloned()), ("default", default), ("options", options)]
        {
            if let Some(value) = value {
                node[key] = value;
            }
        }
        node
    }

    /// None for a field that is left out.
    fn read(&self, given: &Value) -> Result<Option<Value>, String> {
        let given = Some(given).filter(|it| !it.is_null() && **it != "").or(self.schema.get("default"));
        let value = match (given, self.schema["type"].as_str()) {
            (None, _) if !self.is_required => return Ok(None),
            (None, Some("boolean")) => false.into(),
            (None, _) => return Err("is required".into()),
            (Some(Value::Array(chosen)), _) if chosen.is_empty() && !self.is_required => return Ok(None),
            (Some(Value::String(text)), Some("number" | "integer")) => {
                Value::Number(text.trim().parse().map_err(|_| "must be a number")?)
            }
            (Some(given), _) => given.clone(),
        };
        // What we cannot check, the server will.
        if let Ok(validator) = jsonschema::options().should_validate_formats(true).build(self.schema) {
            validator.validate(&value).map_err(|fault| format!("does not fit: {fault}"))?;
        }
        Ok(Some(value))
    }
}

/// The protocol has three spellings of a choice.
fn options_of(schema: &Value) -> Vec<Value> {
    let option = |value: &Value, label: &Value| json!({"value": value, "label": label.as_str().or(value.as_str())});
    if let Some(titled) = schema["oneOf"].as_array().or(schema["anyOf"].as_array()) {
        return titled.iter().map(|it| option(&it["const"], &it["title"])).collect();
    }
    let values = schema["enum"].as_array().into_iter().flatten();
    values.enumerate().map(|(index, value)| option(value, &schema["enumNames"][index])).collect()
}
