//! Forms in the chat. The line editor is the terminal's only reader, so the next lines answer their fields.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;

use super::printer::ChatPrinter;
use crate::app::Views;
use crate::cli::forms::{OpenForm, options};
use crate::render::document_lines;
use crate::settings::plain;

/// A form is copied out to be sent or cancelled, since its owner reports to the screen meanwhile.
#[derive(Clone)]
pub(super) struct Forms {
    waiting: Arc<Mutex<VecDeque<OpenForm>>>,
    views: Views,
    printer: ChatPrinter,
}

fn ask(form: &OpenForm, printer: &ChatPrinter) {
    let Some(field) = form.next_field() else { return printer.say("? Enter sends the form") };
    let default = Some(&field["default"]).filter(|it| !it.is_null()).map(|it| format!(" [{}]", plain(it)));
    let kind = if field["type"] == "checkbox" { " (y/n)" } else { "" };
    let choices: String =
        (1..).zip(options(field)).map(|(number, it)| format!("\n  {number}. {}", plain(&it["label"]))).collect();
    let about = field["description"].as_str().map(|text| format!("\n  {text}")).unwrap_or_default();
    printer.say(&format!("? {}{kind}{}{about}{choices}", plain(&field["label"]), default.unwrap_or_default()));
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
    pub fn new(views: &Views, printer: &ChatPrinter) -> Self {
        Self { waiting: Arc::default(), views: views.clone(), printer: printer.clone() }
    }

    pub fn is_asking(&self) -> bool {
        !self.waiting.lock().is_empty()
    }

    pub fn wants_secret(&self) -> bool {
        let is_secret = |field: &Value| field["type"] == "password" || field["type"] == "otp";
        self.waiting.lock().front().and_then(OpenForm::next_field).is_some_and(is_secret)
    }

    pub fn open(&self, document: &Value) {
        let mut waiting = self.waiting.lock();
        waiting.push_back(OpenForm::new(&self.views, document));
        document_lines(document, true).iter().for_each(|line| self.printer.say(line));
        if waiting.len() == 1 {
            ask(&waiting[0], &self.printer);
        }
    }

    pub fn close(&self, id: &str) {
        let mut waiting = self.waiting.lock();
        let was_first = waiting.front().is_some_and(|form| form.id() == id);
        waiting.retain(|form| form.id() != id);
        if let Some(next) = waiting.front().filter(|_| was_first) {
            ask(next, &self.printer);
        }
    }

    /// False if none is open, or it will not be cancelled.
    pub fn cancel(&self) -> bool {
        let first = self.waiting.lock().front().cloned();
        first.is_some_and(|form| form.cancel())
    }

    /// False if none is open.
    pub fn answer(&self, typed: &str) -> bool {
        let mut waiting = self.waiting.lock();
        let Some(form) = waiting.front_mut() else { return false };
        if let Some(field) = form.next_field() {
            form.answer(value_of(field, typed));
        }
        if form.next_field().is_some() {
            ask(form, &self.printer);
        } else {
            let whole = form.clone();
            drop(waiting);
            self.submit(whole);
        }
        true
    }

    fn submit(&self, form: OpenForm) {
        let id = form.id().to_owned();
        let Some(refused) = form.submit() else { return self.close(&id) };
        if let Some(first) = self.waiting.lock().front_mut().filter(|first| first.id() == id) {
            *first = refused;
            first.complaints().for_each(|complaint| self.printer.say(&complaint));
            ask(first, &self.printer);
        }
    }
}
