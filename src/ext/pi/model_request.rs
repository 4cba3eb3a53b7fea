//! A request to a model in pi's own wire format, `pi-messages`, and the events that answer it.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::messages;
use crate::protocol::{Error, Kind, Message, ModelChoice, Price, Reasoning, Reply, Request, Result, Stop, ToolSpec};

pub(super) struct ModelRequest {
    pub choice: ModelChoice,
    system: String,
    tools: Vec<ToolSpec>,
    messages: Vec<Message>,
    cache_key: String,
}

impl ModelRequest {
    /// `session_id` is the cache's key, unless the request has its own.
    pub fn read(provider: &str, body: &Value, session_id: &str) -> Result<Self> {
        let refusal = |why: String| Error::new(Kind::InvalidInput, why);
        let (options, context) = (&body["options"], &body["context"]);
        let (Some(id), Some(all)) = (body["model"].as_str(), context["messages"].as_array()) else {
            return Err(refusal("the request needs `model` and `context.messages`, as pi-messages has them".into()));
        };
        if !options["toolChoice"].is_null() && options["toolChoice"] != "auto" {
            return Err(refusal("the option toolChoice is not supported in vis".into()));
        }
        let reasoning = match &options["reasoning"] {
            level if *level == "off" => Some(Reasoning::None),
            level => Deserialize::deserialize(level).map_err(|_| refusal(format!("{level} is no reasoning level")))?,
        };
        let choice = ModelChoice {
            name: format!("{provider}/{id}"),
            reasoning,
            max_output_tokens: options["maxTokens"].as_u64(),
            temperature: options["temperature"].as_f64(),
        };
        let first = json!({"content": context["systemPrompt"], "toolsAdded": context["tools"]});
        let (system, tools) = prefix([&first].into_iter().chain(all.iter().filter(|it| it["role"] == "system")));
        let cache_key = options["sessionId"].as_str().unwrap_or(session_id).to_owned();
        Ok(Self { choice, system, tools, messages: messages::read_history(&context["messages"]), cache_key })
    }

    pub fn request(&self) -> Request<'_> {
        let Self { system, tools, messages, cache_key, .. } = self;
        Request { system, tools, messages, cache_key, output_schema: None, wire_hook: None }
    }
}

/// Each system message adds text, sets or removes sections, and adds or removes tools.
fn prefix<'a>(system_messages: impl Iterator<Item = &'a Value>) -> (String, Vec<ToolSpec>) {
    let (mut texts, mut sections, mut tools) = (Vec::new(), Map::new(), Vec::<ToolSpec>::new());
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    for message in system_messages {
        let list = |key: &str| message[key].as_array().into_iter().flatten();
        texts.push(messages::read_content(&message["content"]).0);
        sections.extend(message["sections"].as_object().cloned().unwrap_or_default());
        tools.retain(|tool| list("toolsRemoved").chain(list("toolsAdded")).all(|it| it["name"] != tool.name));
        tools.extend(list("toolsAdded").map(|it| ToolSpec {
            name: text(&it["name"]),
            description: text(&it["description"]),
            input_schema: it["parameters"].clone(),
        }));
    }
    texts.extend(sections.values().map(text));
    texts.retain(|text| !text.is_empty());
    (texts.join("\n\n"), tools)
}

pub(super) fn reply_events(reply: &Reply, price: Option<Price>) -> Vec<Value> {
    let mut events = vec![json!({"type": "start"})];
    let mut reason = "stop";
    for (index, part) in messages::reply(&reply.parts).as_array().into_iter().flatten().enumerate() {
        let kind = part["type"].as_str().unwrap_or_default();
        let stages = if kind == "toolCall" {
            reason = "toolUse";
            let start = json!({"id": part["id"], "toolName": part["name"]});
            [start, json!({"delta": part["arguments"].to_string()}), json!({"toolCall": part})]
        } else {
            [json!({}), json!({"delta": part[kind]}), json!({"content": part[kind]})]
        };
        for (stage, mut event) in ["start", "delta", "end"].into_iter().zip(stages) {
            event["type"] = json!(format!("{}_{stage}", kind.to_lowercase()));
            event["contentIndex"] = json!(index);
            events.push(event);
        }
    }
    let usage = usage(Some(reply), price);
    events.push(match &reply.stop {
        Stop::Unusable(error) if error.kind == Kind::ReplyTruncated => {
            json!({"type": "done", "reason": "length", "usage": usage})
        }
        Stop::Unusable(error) => failure(error, usage),
        Stop::Finished | Stop::Paused => json!({"type": "done", "reason": reason, "usage": usage}),
    });
    events
}

pub(super) fn error_event(error: &Error) -> Value {
    failure(error, usage(None, None))
}

fn failure(error: &Error, usage: Value) -> Value {
    json!({"type": "error", "reason": "error", "errorMessage": error.message, "usage": usage})
}

fn usage(reply: Option<&Reply>, price: Option<Price>) -> Value {
    let used = reply.map(|reply| reply.usage).unwrap_or_default();
    let input = used.input.saturating_sub(used.cache_read).saturating_sub(used.cache_write);
    let cost = |tokens: u64, rate: fn(Price) -> f64| tokens as f64 * price.map_or(0.0, rate) / 1e6;
    json!({
        "input": input,
        "output": used.output,
        "cacheRead": used.cache_read,
        "cacheWrite": used.cache_write,
        "totalTokens": used.input.saturating_add(used.output),
        "cost": {
            "input": cost(input, |price| price.input),
            "output": cost(used.output, |price| price.output),
            "cacheRead": cost(used.cache_read, |price| price.cache_read),
            "cacheWrite": cost(used.cache_write, |price| price.cache_write),
            "total": reply.and_then(|reply| reply.cost_usd).unwrap_or(0.0),
        },
    })
}
