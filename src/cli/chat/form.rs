//! Forms in the chat. The line editor is the terminal's only reader, so the next lines answer their fields.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;

use super::screen::Screen;
use crate::cli::forms::{Filling, options};
use crate::render::document_lines;
use crate::settings::plain;

/// A form is copied out to be sent or cancelled, since its owner reports to the screen meanwhile.
#[derive(Clone, Default)]
pub(super) struct Forms(Arc<Mutex<VecDeque<Filling>>>);

fn ask(form: &Filling, screen: &Screen) {
    let Some(field) = form.next_field() else { return screen.say("? Enter sends the form") };
    let default = Some(&field["default"]).filter(|it| !it.is_null()).map(|it| format!(" [{}]", plain(it)));
    let kind = if field["type"] == "checkbox" { " (y/n)" } else { "" };
    let choices: String =
        (1..).zip(options(field)).map(|(number, it)| format!("\n  {number}. {}", plain(&it["label"]))).collect();
    let about = field["description"].as_str().map(|text| format!("\n  {text}")).unwrap_or_default();
    screen.say(&format!("? {}{kind}{}{about}{choices}", plain(&field["label"]), default.unwrap_or_default()));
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
    pub fn is_asking(&self) -> bool {
        !self.0.lock().is_empty()
    }

    pub fn wants_secret(&self) -> bool {
        let is_secret = |field: &Value| field["type"] == "password" || field["type"] == "otp";
        self.0.lock().front().and_then(Filling::next_field).is_some_and(is_secret)
    }

    pub fn open(&self, document: &Value, screen: &Screen) {
        let mut waiting = self.0.lock();
        waiting.push_back(Filling::new(document));
        document_lines(document, true).iter().for_each(|line| screen.say(line));
        waiting.front().filter(|_| waiting.len() == 1).inspect(|form| ask(form, screen));
    }

    pub fn close(&self, id: &str, screen: &Screen) {
        let mut waiting = self.0.lock();
        let was_first = waiting.front().is_some_and(|form| form.id() == id);
        waiting.retain(|form| form.id() != id);
        waiting.front().filter(|_| was_first).inspect(|form| ask(form, screen));
    }

    /// False if none is open, or it will not be cancelled.
    pub fn cancel(&self) -> bool {
        let first = self.0.lock().front().cloned();
        first.is_some_and(|form| form.cancel())
    }

    /// False if none is open.
    pub fn answer(&self, typed: &str, screen: &Screen) -> bool {
        let mut waiting = self.0.lock();
        let Some(form) = waiting.front_mut() else { return false };
        if let Some(field) = form.next_field() {
            form.answer(value_of(field, typed));
        }
        if form.next_field().is_some() {
            ask(form, screen);
        } else {
            let whole = form.clone();
            drop(waiting);
            self.submit(whole, screen);
        }
        true
    }

    fn submit(&self, form: Filling, screen: &Screen) {
        let id = form.id().to_owned();
        let Some(refused) = form.submit() else { return self.close(&id, screen) };
        if let Some(first) = self.0.lock().front_mut().filter(|first| first.id() == id) {
            *first = refused;
            first.complaints().for_each(|complaint| screen.say(&complaint));
            ask(first, screen);
        }
    }
}
