//! Tools and their calls on the wire: names, ids and arguments that no provider refuses.

use std::borrow::Cow;
use std::collections::HashSet;

use serde_json::{Map, Value, json};

use super::{Wire, parameters};
use crate::protocol::{Message, Part, PartContent, Request, ToolCall, ToolSpec, sha256_hex};

const MAX_NAME_BYTES: usize = 64;
/// The lowest limit of any provider.
const MAX_ID_BYTES: usize = 40;

fn is_safe_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

pub fn is_safe_id(id: &str) -> bool {
    (1..=MAX_ID_BYTES).contains(&id.len()) && id.chars().all(is_safe_char)
}

fn safe_chars(name: &str) -> impl Iterator<Item = char> {
    let starts_well = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
    (!starts_well).then_some('_').into_iter().chain(name.chars().map(|c| if is_safe_char(c) { c } else { '_' }))
}

/// `shop.price` becomes `shop_price`, with a hash if that is too long or another tool's too.
pub fn wire_name<'a>(name: &'a str, tools: &[ToolSpec]) -> Cow<'a, str> {
    if name.len() <= MAX_NAME_BYTES && safe_chars(name).eq(name.chars()) {
        return name.into();
    }
    let safe: String = safe_chars(name).collect();
    let clashes = tools.iter().any(|tool| tool.name != name && safe_chars(&tool.name).eq(safe.chars()));
    if safe.len() <= MAX_NAME_BYTES && !clashes {
        return safe.into();
    }
    format!("{safe:.55}_{:.8}", sha256_hex(name.as_bytes())).into()
}

/// Gives a reply's calls their tools' public names, and ids of their own where the server gave none.
pub fn restore_calls(parts: &mut [Part], tools: &[ToolSpec]) {
    let mut ids = HashSet::new();
    for part in parts {
        let PartContent::ToolCall(call) = &mut part.content else { continue };
        if let Some(tool) = tools.iter().find(|tool| wire_name(&tool.name, tools) == call.name) {
            call.name.clone_from(&tool.name);
        }
        if call.id.is_empty() || !ids.insert(call.id.clone()) {
            call.id = format!("call_{:016x}", fastrand::u64(..));
        }
        if call.arguments.trim().is_empty() {
            call.arguments = "{}".into();
        }
    }
}

/// The call's arguments if they are a JSON object. Servers parse the history, and refuse anything else.
pub fn arguments(call: &ToolCall) -> &str {
    if serde_json::from_str::<Map<String, Value>>(&call.arguments).is_ok() { &call.arguments } else { "{}" }
}

/// The wire ids of one request's calls. Each depends only on what comes before it, so it never changes.
#[derive(Default)]
pub struct CallIds<'a> {
    used: HashSet<Cow<'a, str>>,
    unanswered: Vec<(&'a str, Cow<'a, str>)>,
}

impl<'a> CallIds<'a> {
    /// A model gets its own ids back in whatever shape it made them, unless it made one twice.
    pub fn of_call(&mut self, call: &'a ToolCall, is_own: bool) -> Cow<'a, str> {
        let mut id = Cow::from(&call.id);
        if !(is_own || is_safe_id(&id)) || self.used.contains(&id) {
            id = format!("call_{:.24}", sha256_hex(format!("{} {id}", self.used.len()).as_bytes())).into();
        }
        self.used.insert(id.clone());
        self.unanswered.push((&call.id, id.clone()));
        id
    }

    pub fn of_result(&mut self, call_id: &'a str) -> Cow<'a, str> {
        let position = self.unanswered.iter().position(|(original, _)| *original == call_id);
        position.map_or(call_id.into(), |position| self.unanswered.remove(position).1)
    }
}

/// A tool as the request declares it.
pub struct DeclaredTool<'a> {
    pub name: Cow<'a, str>,
    pub description: &'a str,
    pub schema: Cow<'a, Value>,
}

/// The request's tools. With none on offer, those that the history called stand in, since some
/// servers refuse calls of undeclared tools; the request must then forbid calling them.
pub fn declared<'a>(wire: Wire, request: &Request<'a>) -> Vec<DeclaredTool<'a>> {
    let declare =
        |name, description, schema| DeclaredTool { name: wire_name(name, request.tools), description, schema };
    if !request.tools.is_empty() {
        let schema = |tool: &'a ToolSpec| parameters::accepted(wire, &tool.input_schema);
        return request.tools.iter().map(|tool| declare(&tool.name, &tool.description, schema(tool))).collect();
    }
    let mut names = HashSet::new();
    let parts = request.messages.iter().flat_map(|message| match message {
        Message::Assistant(parts) => parts.as_slice(),
        _ => &[],
    });
    let stand_ins = parts.filter_map(|part| match &part.content {
        PartContent::ToolCall(call) => {
            Some(declare(&call.name, "No longer available.", Cow::Owned(json!({"type": "object", "properties": {}}))))
        }
        _ => None,
    });
    stand_ins.filter(|tool| names.insert(tool.name.clone())).collect()
}
