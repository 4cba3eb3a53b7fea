//! Forms in the chat. The line editor is the terminal's only reader, so the next lines answer their fields.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use serde_json::{Map, Value, json};

use super::screen::Screen;
use crate::engine::act_on_view;
use crate::render::{document_lines, leaf_nodes};
use crate::settings::plain;

#[derive(Clone, Default)]
pub(super) struct Forms(Arc<Mutex<VecDeque<Form>>>);

struct Form {
    document: Value,
    unanswered: VecDeque<Value>,
    values: Map<String, Value>,
}

fn fields(document: &Value) -> VecDeque<Value> {
    leaf_nodes(document).into_iter().filter(|node| node["name"].is_string()).cloned().collect()
}

fn options(field: &Value) -> &[Value] {
    field["options"].as_array().map_or(&[], Vec::as_slice)
}

impl Form {
    fn ask(&self, screen: &Screen) {
        let Some(field) = self.unanswered.front() else { return screen.say("? Enter sends the form") };
        let default = Some(&field["default"]).filter(|it| !it.is_null()).map(|it| format!(" [{}]", plain(it)));
        let kind = if field["type"] == "checkbox" { " (y/n)" } else { "" };
        let choices: String =
            (1..).zip(options(field)).map(|(number, it)| format!("\n  {number}. {}", plain(&it["label"]))).collect();
        let about = field["description"].as_str().map(|text| format!("\n  {text}")).unwrap_or_default();
        screen.say(&format!("? {}{kind}{}{about}{choices}", plain(&field["label"]), default.unwrap_or_default()));
    }
}

/// An option is named by its number or its value. The form's owner judges the result.
fn value_of(field: &Value, typed: &str) -> Value {
    let choice = |word: &str| {
        let numbered = word.trim().parse::<usize>().ok().and_then(|number| options(field).get(number.checked_sub(1)?));
        numbered.map_or(word.trim().into(), |option| option["value"].clone())
    };
    match field["type"].as_str() {
        _ if typed.is_empty() => field["default"].clone(),
        Some("checkbox") => typed.trim().to_lowercase().starts_with('y').into(),
        Some("select") => choice(typed),
        Some("multiselect") => typed.split(',').map(choice).collect(),
        Some("range") => serde_json::from_str(typed).unwrap_or(typed.into()),
        _ => typed.into(),
    }
}

impl Forms {
    fn waiting(&self) -> MutexGuard<'_, VecDeque<Form>> {
        self.0.lock()
    }

    pub fn is_asking(&self) -> bool {
        !self.waiting().is_empty()
    }

    pub fn wants_secret(&self) -> bool {
        self.waiting()
            .front()
            .and_then(|form| form.unanswered.front())
            .is_some_and(|it| it["type"] == "password" || it["type"] == "otp")
    }

    pub fn open(&self, document: &Value, screen: &Screen) {
        let mut waiting = self.waiting();
        waiting.push_back(Form { document: document.clone(), unanswered: fields(document), values: Map::new() });
        document_lines(document, true).iter().for_each(|line| screen.say(line));
        waiting.front().filter(|_| waiting.len() == 1).inspect(|form| form.ask(screen));
    }

    pub fn close(&self, id: &str, screen: &Screen) {
        let mut waiting = self.waiting();
        let was_first = waiting.front().is_some_and(|form| form.document["id"] == id);
        waiting.retain(|form| form.document["id"] != id);
        waiting.front().filter(|_| was_first).inspect(|form| form.ask(screen));
    }

    /// False if none is open, or it will not be cancelled.
    pub fn cancel(&self) -> bool {
        let id = self.waiting().front().map(|form| plain(&form.document["id"]));
        id.is_some_and(|id| {
            act_on_view(&id, json!({"action": "cancel"})).is_ok_and(|reply| reply["is_accepted"] == true)
        })
    }

    /// False if none is open.
    pub fn answer(&self, typed: &str, screen: &Screen) -> bool {
        let mut waiting = self.waiting();
        let Some(form) = waiting.front_mut() else { return false };
        if let Some(field) = form.unanswered.pop_front() {
            form.values.insert(plain(&field["name"]), value_of(&field, typed));
        }
        if !form.unanswered.is_empty() {
            form.ask(screen);
            return true;
        }
        let (id, action) = (plain(&form.document["id"]), json!({"action": "submit", "values": form.values}));
        drop(waiting);
        let faults = act_on_view(&id, action).unwrap_or_default()["errors"].take();
        let mut waiting = self.waiting();
        match waiting.front_mut().filter(|_| faults.is_object()) {
            Some(form) => {
                form.unanswered =
                    fields(&form.document).into_iter().filter(|it| faults.get(plain(&it["name"])).is_some()).collect();
                form.unanswered.iter().for_each(|it| {
                    screen.say(&format!("{} {}", plain(&it["label"]), plain(&faults[plain(&it["name"])])))
                });
                form.ask(screen);
            }
            None => {
                drop(waiting);
                self.close(&id, screen);
            }
        }
        true
    }
}
