//! A form that a person is filling in: which field comes next, and which come again once they are refused.

use std::collections::VecDeque;

use serde_json::{Map, Value, json};

use crate::app::Views;
use crate::render::leaf_nodes;
use crate::settings::plain;

#[derive(Clone)]
pub struct OpenForm {
    views: Views,
    document: Value,
    unanswered: VecDeque<Value>,
    values: Map<String, Value>,
    /// By the names of the fields that were refused last.
    faults: Value,
}

impl OpenForm {
    pub fn new(views: &Views, document: &Value) -> Self {
        let unanswered = fields(document).cloned().collect();
        Self { views: views.clone(), document: document.clone(), unanswered, values: Map::new(), faults: Value::Null }
    }

    pub fn id(&self) -> &str {
        self.document["id"].as_str().unwrap_or_default()
    }

    /// None once the form can be sent.
    pub fn next_field(&self) -> Option<&Value> {
        self.unanswered.front()
    }

    /// Why each of the fields that are left is asked again. None the first time.
    pub fn complaints(&self) -> impl Iterator<Item = String> {
        self.unanswered.iter().filter_map(|field| {
            let fault = self.faults.get(plain(&field["name"]))?;
            Some(format!("{} {}", plain(&field["label"]), plain(fault)))
        })
    }

    pub fn answer(&mut self, value: Value) {
        if let Some(field) = self.unanswered.pop_front() {
            self.values.insert(plain(&field["name"]), value);
        }
    }

    /// Blocks while the form's owner judges it. Gives it back if there are fields to answer again.
    pub fn submit(mut self) -> Option<Self> {
        let mut reply = self.views.act(self.id(), json!({"action": "submit", "values": self.values})).ok()?;
        self.faults = reply.get_mut("errors")?.take();
        let refused = fields(&self.document).filter(|field| self.faults.get(plain(&field["name"])).is_some());
        self.unanswered = refused.cloned().collect();
        self.next_field().is_some().then_some(self)
    }

    /// Blocks too. False if its owner does not let it go.
    pub fn cancel(&self) -> bool {
        self.views.act(self.id(), json!({"action": "cancel"})).is_ok_and(|reply| reply["is_accepted"] == true)
    }
}

fn fields(document: &Value) -> impl Iterator<Item = &Value> {
    leaf_nodes(document).into_iter().filter(|node| node["name"].is_string())
}

pub fn options(field: &Value) -> &[Value] {
    field["options"].as_array().map_or(&[], Vec::as_slice)
}
