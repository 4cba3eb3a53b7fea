//! A server's lists as a registration: its tools, two tools for its resources, and its prompts as commands.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::connection::Connection;
use crate::ext::fault::RequestError;
use crate::ext::{CommandDeclaration, Fault, Registration, Tag, ToolDeclaration};
use crate::protocol::Cancel;

pub(super) const LIST_RESOURCES: &str = "list_resources";
pub(super) const READ_RESOURCE: &str = "read_resource";

/// What the adapter keeps with the registration.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct McpDetails {
    /// False too where the server has tools of its own by those names.
    pub has_resource_tools: bool,
    prompts: BTreeMap<String, Vec<PromptArgument>>,
}

#[derive(Serialize, Deserialize)]
struct PromptArgument {
    name: String,
    required: Option<bool>,
}

pub(super) async fn register(server: &str, connection: &Connection) -> Result<Registration, Fault> {
    let greeting = connection.greeting();
    let cancel = Cancel::default();
    connection.watch_tools().await;
    let has = |capability: &str| greeting["capabilities"].get(capability).is_some();
    let unless_refused = |listed| match listed {
        Err(RequestError::Refused(_)) => Ok(Vec::new()),
        listed => listed,
    };
    // Servers forget to announce their tools, and announce prompts that they lack.
    let tools = connection.list("tools/list", "tools", &cancel).await;
    let mut tools = if has("tools") { tools } else { unless_refused(tools) }?;
    let prompts = if has("prompts") { connection.list("prompts/list", "prompts", &cancel).await } else { Ok(vec![]) };
    let prompts = unless_refused(prompts)?;
    // What the server printed while it was listing did no harm.
    connection.take_complaint();

    let is_taken = tools.iter().any(|tool| tool["name"] == LIST_RESOURCES || tool["name"] == READ_RESOURCE);
    let arguments = |prompt: &Value| Vec::deserialize(&prompt["arguments"]).unwrap_or_default();
    let details = McpDetails {
        has_resource_tools: has("resources") && !is_taken,
        prompts: prompts.iter().map(|prompt| (text(&prompt["name"]), arguments(prompt))).collect(),
    };
    if details.has_resource_tools {
        tools.extend(resource_tools(server));
    }
    let command = |prompt: &Value| CommandDeclaration {
        name: format!("{server}.{}", text(&prompt["name"])),
        description: text(&prompt["description"]),
        usage: usage(&details.prompts[&text(&prompt["name"])]),
    };
    let about = ["description", "title"].map(|key| text(&greeting["serverInfo"][key]));
    let mut registration = Registration {
        name: server.to_owned(),
        description: about.into_iter().find(|text| !text.is_empty()).unwrap_or_default(),
        instructions: text(&greeting["instructions"]),
        tools: tools.iter().map(|listed| tool(server, listed)).collect(),
        commands: prompts.iter().map(command).collect(),
        details: json!(details),
        ..Registration::default()
    };
    // These are cached, and a turn sends and stores them before it has learned the token.
    let Registration { description, instructions, tools, commands, .. } = &mut registration;
    let of_tools = tools.iter_mut().map(|it| &mut it.description);
    for text in of_tools.chain(commands.iter_mut().map(|it| &mut it.description)).chain([description, instructions]) {
        *text = connection.redact(text);
    }
    Ok(registration)
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn tool(server: &str, listed: &Value) -> ToolDeclaration {
    ToolDeclaration {
        name: format!("{server}.{}", text(&listed["name"])),
        description: text(listed.get("description").unwrap_or(&listed["title"])),
        tag: if listed["annotations"]["readOnlyHint"] == true { Tag::Observation } else { Tag::Mutation },
        input_schema: listed["inputSchema"].clone(),
        output_schema: listed.get("outputSchema").cloned(),
        ..ToolDeclaration::default()
    }
}

fn resource_tools(server: &str) -> [Value; 2] {
    let tool = |name, description: String, schema| json!({"name": name, "description": description, "inputSchema": schema, "annotations": {"readOnlyHint": true}});
    let by_uri = json!({"type": "object", "properties": {"uri": {"type": "string"}}, "required": ["uri"]});
    let nothing = json!({"type": "object", "properties": {}});
    [
        tool(LIST_RESOURCES, format!("List the resources of {server}, and its URI templates."), nothing),
        tool(READ_RESOURCE, format!("Read a resource of {server}."), by_uri),
    ]
}

fn usage(arguments: &[PromptArgument]) -> String {
    let word = |it: &PromptArgument| if it.required == Some(true) { it.name.clone() } else { format!("[{}]", it.name) };
    arguments.iter().map(word).collect::<Vec<_>>().join(" ")
}

impl McpDetails {
    pub fn of(registration: &Registration) -> Self {
        Self::deserialize(&registration.details).unwrap_or_default()
    }

    /// Words go to the arguments in order, or to the one that they name as `name=value`. The last
    /// argument takes all that is left.
    pub fn prompt_arguments(&self, prompt: &str, given: &str) -> Result<Map<String, Value>, String> {
        let declared = self.prompts.get(prompt).map(Vec::as_slice).unwrap_or_default();
        let (mut values, mut unnamed) = (Map::new(), Vec::new());
        for word in words(given) {
            match word.split_once('=').filter(|(name, _)| declared.iter().any(|it| it.name == *name)) {
                Some((name, value)) => drop(values.insert(name.into(), unquoted(value).into())),
                None => unnamed.push(word),
            }
        }
        let open: Vec<_> = declared.iter().filter(|it| !values.contains_key(&it.name)).collect();
        if let Some(missing) = open.iter().skip(unnamed.len()).find(|it| it.required == Some(true)) {
            return Err(format!("`{}` is missing; the arguments are: {}", missing.name, usage(declared)));
        }
        if open.is_empty() && !unnamed.is_empty() {
            return Err(format!("it takes no more arguments, but was given `{:.80}`", unnamed.join(" ")));
        }
        let rest = unnamed.split_off(open.len().saturating_sub(1).min(unnamed.len())).join(" ");
        unnamed.extend(Some(rest.as_str()).filter(|rest| !rest.is_empty()));
        values.extend(open.iter().zip(unnamed).map(|(it, word)| (it.name.clone(), unquoted(word).into())));
        Ok(values)
    }
}

/// Only double quotes group words. A shell's other rules would eat the `'`, `#` and `\` of plain prose.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    let ends_word = move |c: char| {
        is_quoted ^= c == '"';
        c.is_whitespace() && !is_quoted
    };
    text.split(ends_word).filter(|word| !word.is_empty())
}

fn unquoted(word: &str) -> &str {
    word.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).filter(|inner| !inner.contains('"')).unwrap_or(word)
}
