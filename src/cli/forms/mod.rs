//! Extensions' forms, asked at the terminal.

mod open_form;

use std::io::IsTerminal;
use std::sync::{Arc, OnceLock};

use dialoguer::{Confirm, Input, MultiSelect, Password, Select};
use parking_lot::Mutex;
use rustix::termios::{OptionalActions, Termios, tcgetattr, tcsetattr};
use serde_json::{Value, json};

pub use self::open_form::{OpenForm, options};
use crate::app::{Views, Vis};
use crate::protocol::EventBody;
use crate::render;
use crate::render::words::one_line;
use crate::turn::TurnOrigin;

/// The terminal's modes before the first form.
static MODES: OnceLock<Option<Termios>> = OnceLock::new();
static ASKING: Mutex<()> = Mutex::new(());

/// The origin of what runs at this terminal: a person is there if stdin and stderr both are one.
pub fn terminal_origin(vis: &Vis) -> TurnOrigin {
    let is_attended = std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
    let views = vis.views().clone();
    let listen = move |event: &EventBody| {
        render::tell_notice(event);
        if is_attended {
            render::view_lines(event).iter().for_each(|line| render::tell(line));
            answer_in_background(&views, event);
        }
    };
    TurnOrigin {
        channel: "cli".into(),
        is_attended,
        listener: Some(Arc::new(listen)),
        gateway: Some(crate::gateway::answer_extension),
        ..TurnOrigin::default()
    }
}

/// Asks the form that the event opens, if it opens one. Its validators run in the turn, which must not wait for this.
pub fn answer_in_background(views: &Views, event: &EventBody) {
    if let EventBody::ViewOpen { kind, view, .. } = event
        && kind == "input"
    {
        let form = OpenForm::new(views, view);
        std::thread::spawn(move || answer(form));
    }
}

/// A form may have been cut short while a key was awaited.
pub fn restore_terminal() {
    if let Some(Some(modes)) = MODES.get() {
        let _ = tcsetattr(std::io::stdin(), OptionalActions::Now, modes);
        let _ = console::Term::stderr().show_cursor();
    }
}

fn answer(form: OpenForm) {
    let _alone = ASKING.lock();
    MODES.get_or_init(|| tcgetattr(std::io::stdin()).ok());
    let mut open = Some(form);
    while let Some(mut form) = open {
        while let Some(field) = form.next_field() {
            if let Some(complaint) = form.complaints().next() {
                render::tell_warning(&complaint);
            }
            let Some(value) = ask(field) else {
                form.cancel();
                return;
            };
            form.answer(value);
        }
        open = form.submit();
    }
}

fn text<'a>(node: &'a Value, key: &str) -> &'a str {
    node[key].as_str().unwrap_or_default()
}

/// None if the person backs out.
fn ask(field: &Value) -> Option<Value> {
    if let Some(description) = field["description"].as_str() {
        render::tell(description);
    }
    let (label, default) = (one_line(text(field, "label"), 200), &field["default"]);
    let options = options(field);
    let labels = options.iter().map(|option| one_line(text(option, "label"), 200));
    let line = |prompt: String| Input::<String>::new().with_prompt(prompt).allow_empty(true).interact_text().ok();
    let hint =
        Some(default).filter(|it| !it.is_null()).map(|it| format!(" [{}]", one_line(&crate::settings::plain(it), 60)));
    let hinted = format!("{label}{}", hint.unwrap_or_default());
    let typed = match text(field, "type") {
        "checkbox" => {
            return Confirm::new().with_prompt(label).default(*default == true).interact_opt().ok()?.map(Value::from);
        }
        "select" => {
            let start = options.iter().position(|option| option["value"] == *default).unwrap_or(0);
            let chosen = Select::new().with_prompt(label).items(labels).default(start).interact_opt().ok()??;
            return Some(options[chosen]["value"].clone());
        }
        "multiselect" => {
            let is_on = options.iter().map(|it| default.as_array().is_some_and(|all| all.contains(&it["value"])));
            let chosen =
                MultiSelect::new().with_prompt(label).items_checked(labels.zip(is_on)).interact_opt().ok()??;
            return Some(chosen.into_iter().map(|place| options[place]["value"].clone()).collect());
        }
        "password" | "otp" => Password::new().with_prompt(label).allow_empty_password(true).interact().ok()?,
        "multiline" => {
            render::tell(&format!("{hinted} (a line with only a dot ends it)"));
            std::iter::from_fn(|| line(String::new()).filter(|line| line != ".")).collect::<Vec<_>>().join("\n")
        }
        "range" => {
            let typed = line(format!("{hinted} ({} to {})", field["min"], field["max"]))?;
            return Some(
                serde_json::from_str(&typed).unwrap_or_else(|_| json!(Some(typed).filter(|it| !it.is_empty()))),
            );
        }
        _ => line(hinted)?,
    };
    Some(json!(Some(typed).filter(|text| !text.is_empty())))
}
