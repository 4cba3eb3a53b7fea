//! Keys that are not the editor's: the menu, Escape, and those of extensions.

use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use rustyline::{Cmd, ConditionalEventHandler, Event, EventContext, KeyCode, KeyEvent, Modifiers, RepeatCount};

use super::menu::{Action, Menu};
use super::screen::Screen;
use crate::ext::HostTask;
use crate::turn::SessionExtensions;

/// What ended a line.
pub(super) enum Typed {
    Line(String),
    Chosen(Action),
    /// With what had been typed.
    Escape(String),
    Interrupt,
    End,
}

#[derive(Clone)]
pub(super) struct Keys {
    screen: Screen,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    session: Option<(String, Arc<SessionExtensions>)>,
    /// The menu that waits for its key.
    open: Option<Menu>,
    pressed: Option<Typed>,
}

impl Keys {
    pub fn new(screen: Screen) -> Self {
        Self { screen, state: Arc::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    pub fn serve(&self, session_id: &str, extensions: &Arc<SessionExtensions>) {
        self.state().session = Some((session_id.into(), extensions.clone()));
    }

    /// What ended the line, if Enter did not.
    pub fn take_pressed(&self) -> Option<Typed> {
        self.state().pressed.take()
    }

    fn enter(&self, state: &mut State, item: Option<Menu>) -> Cmd {
        if let Some(action) = item.as_ref().and_then(|item| item.action.clone()) {
            state.pressed = Some(Typed::Chosen(action));
            return Cmd::AcceptLine;
        }
        if let Some(menu) = &item {
            self.screen.printer.say(&menu.text());
        }
        state.open = item;
        Cmd::Noop
    }
}

impl ConditionalEventHandler for Keys {
    fn handle(&self, event: &Event, _: RepeatCount, _: bool, _: &EventContext) -> Option<Cmd> {
        let (key, state) = (*event.get(0)?, &mut *self.state());
        let (session_id, extensions) = state.session.clone()?;
        if let Some(mut menu) = state.open.take() {
            return Some(self.enter(state, if let KeyCode::Char(key) = key.0 { menu.keys.remove(&key) } else { None }));
        }
        let shortcuts = extensions.registered_by_pi().shortcuts;
        let bound = shortcuts.into_iter().rfind(|it| is_key(&it.key, key)).map(|it| Action::Key(it.key));
        state.pressed = match key {
            _ if key == KeyEvent::ctrl('X') => return Some(self.enter(state, Some(Menu::new(&extensions)))),
            _ if bound.is_some() => bound.map(Typed::Chosen),
            KeyEvent(KeyCode::Esc, _) if self.screen.views.of_session(&session_id).iter().any(|view| !view.is_form) => {
                Some(Typed::Escape(String::new()))
            }
            _ if self.screen.forms.wants_secret() => return None,
            _ => {
                let data = bytes_of(key)?;
                return match extensions
                    .run(extensions.all().first_of_pi()?, HostTask::TerminalInput(&data))
                    .ok()?
                    .get("data")?
                    .as_str()
                {
                    None => Some(Cmd::Noop),
                    Some(changed) => (changed != data).then(|| Cmd::Insert(1, changed.into())),
                };
            }
        };
        Some(Cmd::AcceptLine)
    }
}

/// `name` is as pi writes keys, such as `ctrl+alt+p`. With Ctrl, a terminal sends the same for a letter with and without
/// Shift, and that counts as the key without.
fn is_key(name: &str, KeyEvent(code, modifiers): KeyEvent) -> bool {
    let name = name.to_lowercase().replace("escape", "esc").replace("return", "enter");
    let (has_ctrl, has_shift) = (modifiers.contains(Modifiers::CTRL), modifiers.contains(Modifiers::SHIFT));
    let (own, has_shift) = match code {
        KeyCode::Char(' ') => ("space".into(), false),
        KeyCode::Char(letter) => (letter.to_lowercase().to_string(), letter.is_uppercase() && !has_ctrl),
        KeyCode::BackTab => ("tab".into(), true),
        KeyCode::F(number) => (format!("f{number}"), has_shift),
        other => (format!("{other:?}").to_lowercase(), has_shift),
    };
    let held = [("ctrl+", has_ctrl), ("alt+", modifiers.contains(Modifiers::ALT)), ("shift+", has_shift)];
    let bare = held.iter().fold(name.clone(), |name, (word, _)| name.replace(word, ""));
    bare == own && held.iter().all(|(word, is_held)| name.contains(word) == *is_held)
}

/// What a terminal sends for the key.
fn bytes_of(KeyEvent(code, modifiers): KeyEvent) -> Option<String> {
    let plain = match code {
        KeyCode::Char(letter) if modifiers.contains(Modifiers::CTRL) => {
            char::from(u8::try_from(letter).ok()? & 0x1f).into()
        }
        KeyCode::Char(letter) => letter.into(),
        KeyCode::Enter => "\r".into(),
        KeyCode::Tab => "\t".into(),
        KeyCode::BackTab => "\x1b[Z".into(),
        KeyCode::Esc => "\x1b".into(),
        KeyCode::Backspace => "\x7f".into(),
        KeyCode::Up => "\x1b[A".into(),
        KeyCode::Down => "\x1b[B".into(),
        KeyCode::Right => "\x1b[C".into(),
        KeyCode::Left => String::from("\x1b[D"),
        _ => return None,
    };
    Some(if modifiers.contains(Modifiers::ALT) { format!("\x1b{plain}") } else { plain })
}
