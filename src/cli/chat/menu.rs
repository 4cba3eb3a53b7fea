//! The chat's verbs, and the menu of keys under C-x.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::ext::{Ecosystem, Extension};
use crate::turn::SessionExtensions;

pub(super) struct Verb {
    pub name: &'static str,
    pub label: &'static str,
    /// In the group Session.
    key: Option<char>,
}

pub(super) const VERBS: [Verb; 10] = [
    Verb { name: "new-session", label: "Open a fresh session", key: Some('n') },
    Verb { name: "fork-session", label: "Go on in a copy of this session", key: Some('f') },
    Verb { name: "switch-session", label: "List sessions, or open one by its id", key: Some('s') },
    Verb { name: "older", label: "Show older turns", key: Some('o') },
    Verb { name: "cancel-turn", label: "Cancel the running turn", key: Some('c') },
    Verb { name: "view", label: "Show the live views, or act on the newest", key: Some('v') },
    Verb { name: "model", label: "Choose the model of the next turns", key: None },
    Verb { name: "reload", label: "Load the extensions anew", key: Some('r') },
    Verb { name: "help", label: "List the commands", key: Some('h') },
    Verb { name: "quit", label: "Leave", key: Some('q') },
];

#[derive(Clone)]
pub(super) enum Action {
    /// As if it were typed.
    Line(String),
    /// By its place among the extension's.
    Shortcut(Arc<Extension>, usize),
    /// A shortcut of a pi extension, by the name of its key.
    Key(String),
}

#[derive(Clone, Default)]
pub(super) struct Menu {
    pub label: String,
    /// None for a group.
    pub action: Option<Action>,
    pub keys: BTreeMap<char, Menu>,
}

impl Menu {
    fn group(label: &str) -> Self {
        Self { label: label.into(), ..Self::default() }
    }

    fn verb(verb: &Verb) -> Self {
        Self { action: Some(Action::Line(format!("/{}", verb.name))), ..Self::group(verb.label) }
    }

    /// A later binding of a key takes it.
    pub fn new(extensions: &SessionExtensions) -> Self {
        let (mut session, mut theirs) = (Self::group("Session"), Self::group("Extensions"));
        session.keys.extend(VERBS.iter().filter_map(|verb| Some((verb.key?, Self::verb(verb)))));
        let mut named = BTreeMap::<String, Self>::new();
        for owner in extensions.all().loaded.iter().filter(|it| it.source.ecosystem == Ecosystem::Python) {
            for (place, bound) in owner.registration.shortcuts.iter().enumerate() {
                let verb = VERBS.iter().find(|verb| bound.action.as_deref() == Some(verb.name));
                let action = bound.command.clone().map_or_else(|| Action::Shortcut(owner.clone(), place), Action::Line);
                let mut item = verb.map_or(Self { action: Some(action), ..Self::default() }, Self::verb);
                item.label = bound.label.clone().unwrap_or(item.label);
                verb.into_iter().for_each(|verb| session.keys.retain(|_, it| it.label != verb.label));
                let group = match bound.group.as_deref().map(|name| (name, name.to_lowercase())) {
                    _ if bound.action.is_some() && verb.is_none() => continue,
                    None if verb.is_some() => &mut session,
                    Some((_, lower)) if lower == "session" => &mut session,
                    Some((name, lower)) if lower != "extensions" => {
                        named.entry(lower).or_insert_with(|| Self::group(name))
                    }
                    _ => &mut theirs,
                };
                group.keys.extend(bound.key.chars().next().map(|key| (key, item)));
            }
        }
        // A terminal cannot send every key that pi's extensions bind.
        let of_pi = extensions.registered_by_pi().shortcuts.into_iter().map(|bound| {
            let label = format!("{} ({})", bound.label.unwrap_or_default(), bound.key);
            let letter = bound.key.rsplit('+').next().unwrap_or_default().to_lowercase();
            (letter, Self { action: Some(Action::Key(bound.key)), ..Self::group(label.trim()) })
        });
        for (name, group) in named.into_iter().chain(of_pi) {
            let free = name
                .chars()
                .filter(char::is_ascii_alphabetic)
                .chain('a'..='z')
                .find(|key| !theirs.keys.contains_key(key));
            theirs.keys.extend(free.map(|key| (key, group)));
        }
        Self { keys: [('s', session), ('e', theirs)].into(), ..Self::group("Keys") }
    }

    pub fn text(&self) -> String {
        self.keys
            .iter()
            .fold(format!("{}:", self.label), |text, (key, item)| format!("{text}\n  {key}  {}", item.label))
    }
}
