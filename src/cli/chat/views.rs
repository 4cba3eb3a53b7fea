//! What a person does in live views: `/view`, and Escape.

use serde_json::{Value, json};

use super::screen::Screen;
use crate::app::{OpenView, Views};
use crate::protocol::{Error, Kind, Result};
use crate::render::{document_lines, leaf_nodes};
use crate::settings::plain;

const USAGE: &str = "write /view change NODE VALUE, submit NODE, activate NODE, select NODE ITEM..., shortcut KEY, or send [NODE COMMENT]";

fn live(views: &Views, session_id: &str) -> Vec<OpenView> {
    views.of_session(session_id).into_iter().filter(|view| !view.is_form).collect()
}

fn on_newest(views: &Views, session_id: &str, action: Value) -> Result<()> {
    let view = live(views, session_id).pop().ok_or_else(|| Error::new(Kind::NotFound, "no live view is open"))?;
    let reply = views.act(&view.id, action)?;
    if reply["is_accepted"] == false {
        return Err(Error::new(Kind::InvalidInput, format!("the view refuses that: {reply}")).with_hint(USAGE));
    }
    Ok(())
}

pub(super) fn interrupt(views: &Views, session_id: &str, note: &str) -> Result<()> {
    let mut action = json!({"action": "interrupt"});
    if !note.trim().is_empty() {
        action["note"] = note.trim().into();
    }
    on_newest(views, session_id, action)
}

pub(super) fn act(session_id: &str, words: &str, screen: &Screen) -> Result<()> {
    let views = &screen.views;
    let mut words = words.splitn(3, ' ');
    let [action, node, rest] = [(); 3].map(|()| words.next().unwrap_or_default());
    let action = match action {
        "" => return live(views, session_id).iter().try_for_each(|view| show(view, screen)),
        "shortcut" => json!({"action": action, "key": node}),
        "send" if node.is_empty() => json!({"action": "submit"}),
        "send" => json!({"action": "submit", "comments": [{"node_id": node, "body": rest}]}),
        "change" => {
            let value = serde_json::from_str::<Value>(rest).unwrap_or(rest.into());
            json!({"action": action, "node_id": node, "value": value})
        }
        "select" => json!({"action": action, "node_id": node, "item_ids": rest.split_whitespace().collect::<Vec<_>>()}),
        "submit" | "activate" => json!({"action": action, "node_id": node}),
        _ => return Err(Error::new(Kind::Usage, format!("a view has no action `{action}`")).with_hint(USAGE)),
    };
    on_newest(views, session_id, action)
}

fn show(view: &OpenView, screen: &Screen) -> Result<()> {
    let now = screen.views.act(&view.id, json!({"action": "state"}))?;
    let nodes: Vec<_> =
        leaf_nodes(&now).iter().map(|node| format!("{} ({})", plain(&node["id"]), plain(&node["type"]))).collect();
    screen.printer.say(&format!("{}\n  └ {}", document_lines(&now, false).join("\n"), nodes.join(", ")));
    Ok(())
}
