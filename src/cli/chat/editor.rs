//! The line editor: history, completion, and lines that go on.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{Cmd, ColorMode, CompletionType, Config, Event, EventHandler, KeyCode, KeyEvent, Modifiers};

use super::form::Forms;
use super::keys::{Keys, Typed};
use super::menu::VERBS;
use super::screen::Screen;
use crate::app::Vis;
use crate::protocol::{Context, Kind, Result};
use crate::turn::SessionExtensions;

const HISTORY_FILE: &str = "chat-history";
/// A lone Escape is told from the start of a key's sequence by this much silence.
const ESCAPE_MS: u16 = 50;

pub(super) struct Editor {
    lines: rustyline::Editor<Helper, FileHistory>,
    keys: Keys,
    forms: Forms,
    history: PathBuf,
    /// What was on the line when a key did something else.
    kept: String,
    redactor: crate::secret::Redactor,
}

struct Helper {
    extensions: Option<Arc<SessionExtensions>>,
    forms: Forms,
}

impl Editor {
    pub fn new(vis: &Vis) -> Result<(Self, Screen)> {
        // Without colour the editor skips its highlighter, which is what hides a password.
        let config = Config::builder()
            .color_mode(ColorMode::Forced)
            .completion_type(CompletionType::List)
            .keyseq_timeout(Some(ESCAPE_MS))
            .build();
        let mut lines =
            rustyline::Editor::with_config(config).or_kind(Kind::Io, || "cannot use the terminal".into())?;
        let screen = Screen::new(vis.views(), lines.create_external_printer().ok());
        let (keys, forms, history) = (Keys::new(screen.clone()), screen.forms.clone(), vis.home().join(HISTORY_FILE));
        lines.set_helper(Some(Helper { extensions: None, forms: forms.clone() }));
        lines.bind_sequence(KeyEvent(KeyCode::Enter, Modifiers::ALT), Cmd::Newline);
        lines.bind_sequence(Event::Any, EventHandler::Conditional(Box::new(keys.clone())));
        let _ = lines.load_history(&history);
        Ok((Self { lines, keys, forms, history, kept: String::new(), redactor: Default::default() }, screen))
    }

    pub fn serve(&mut self, session_id: &str, extensions: &Arc<SessionExtensions>) {
        self.lines.set_helper(Some(Helper { extensions: Some(extensions.clone()), forms: self.forms.clone() }));
        self.redactor = extensions.redactor().clone();
        self.keys.serve(session_id, extensions);
    }

    pub fn read(&mut self) -> Typed {
        let line = match self.lines.readline_with_initial("> ", (&std::mem::take(&mut self.kept), "")) {
            Ok(line) => line,
            Err(ReadlineError::Interrupted) => return Typed::Interrupt,
            Err(_) => return Typed::End,
        };
        match self.keys.take_pressed() {
            Some(Typed::Escape(_)) => Typed::Escape(line),
            Some(other) => {
                self.kept = line;
                other
            }
            None => {
                if !self.forms.is_asking() && self.lines.add_history_entry(self.redactor.text(&line)).is_ok() {
                    let _ = self.lines.append_history(&self.history);
                }
                Typed::Line(line.replace("\\\n", "\n"))
            }
        }
    }
}

impl rustyline::Helper for Helper {}

impl rustyline::hint::Hinter for Helper {
    type Hint = String;
}

impl Completer for Helper {
    type Candidate = String;

    fn complete(&self, line: &str, at: usize, _: &rustyline::Context<'_>) -> rustyline::Result<(usize, Vec<String>)> {
        let theirs = self.extensions.iter().flat_map(|extensions| extensions.commands()).map(|(name, _)| name);
        let names = VERBS.iter().map(|verb| verb.name.to_owned()).chain(theirs);
        let commands = names.map(|name| format!("/{}", crate::render::escape_controls(&name)));
        Ok((0, commands.filter(|name| at > 0 && name.starts_with(&line[..at])).collect()))
    }
}

impl Validator for Helper {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        Ok(if context.input().ends_with('\\') { ValidationResult::Incomplete } else { ValidationResult::Valid(None) })
    }
}

impl Highlighter for Helper {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        if self.forms.wants_secret() { "*".repeat(line.chars().count()).into() } else { line.into() }
    }

    fn highlight_char(&self, _: &str, _: usize, _: CmdKind) -> bool {
        self.forms.wants_secret()
    }
}
