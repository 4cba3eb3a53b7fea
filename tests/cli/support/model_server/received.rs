//! A request that the scripted model got, readable without knowing its format.

use std::collections::BTreeMap;

use serde_json::Value;

use super::Wire;

#[derive(Debug, Clone)]
pub struct Received {
    pub wire: Wire,
    /// A whole URL if the server was asked as a proxy.
    pub path: String,
    /// The names are in lower case.
    pub headers: BTreeMap<String, String>,
    pub body: Value,
    /// The body as it was sent.
    pub bytes: Vec<u8>,
    /// Bytes in the body.
    pub size: usize,
    /// Counts the server's connections from 0.
    pub connection: usize,
}

impl Received {
    /// Claude on Vertex has the model in the path, and not in the body.
    pub(super) fn is_for_vertex(&self) -> bool {
        self.wire == Wire::Messages && self.path.ends_with(":streamRawPredict")
    }

    /// The messages, or the input items.
    pub fn history(&self) -> &[Value] {
        list(&self.body[if self.wire == Wire::Responses { "input" } else { "messages" }])
    }

    pub fn system(&self) -> String {
        match self.wire {
            Wire::Chat => self.texts_of("system").concat(),
            Wire::Responses => texts(&self.body["instructions"]).concat(),
            Wire::Messages => texts(&self.body["system"]).concat(),
        }
    }

    /// Every text block of every user message.
    pub fn user_texts(&self) -> Vec<String> {
        self.texts_of("user")
    }

    pub fn assistant_texts(&self) -> Vec<String> {
        self.texts_of("assistant")
    }

    pub fn tool_names(&self) -> Vec<String> {
        let tools = list(&self.body["tools"]).iter().map(|tool| tool.get("function").unwrap_or(tool));
        tools.map(|tool| text(&tool["name"]).to_owned()).collect()
    }

    pub fn tool_results(&self) -> Vec<String> {
        let outputs: Vec<&Value> = match self.wire {
            Wire::Chat => self.with_role("tool").map(|message| &message["content"]).collect(),
            Wire::Responses => self.history().iter().filter_map(|item| item.get("output")).collect(),
            Wire::Messages => {
                let blocks = self.with_role("user").flat_map(|message| list(&message["content"]));
                blocks.filter(|block| block["type"] == "tool_result").map(|block| &block["content"]).collect()
            }
        };
        outputs.into_iter().map(|output| texts(output).concat()).collect()
    }

    fn with_role(&self, role: &str) -> impl Iterator<Item = &Value> {
        self.history().iter().filter(move |message| message["role"] == role)
    }

    fn texts_of(&self, role: &str) -> Vec<String> {
        self.with_role(role).flat_map(|message| texts(&message["content"])).filter(|text| !text.is_empty()).collect()
    }
}

pub(super) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The texts in content that is a string or a list of blocks.
pub(super) fn texts(content: &Value) -> Vec<String> {
    let blocks = list(content).iter().filter_map(|block| block["text"].as_str());
    content.as_str().into_iter().chain(blocks).map(str::to_owned).collect()
}
