//! `vis chat`: a line editor over a session. All that it shows comes from the session's log.

mod editor;
mod form;
mod keys;
mod menu;
mod screen;
mod views;

use std::io::IsTerminal;
use std::sync::Arc;

use self::editor::{Editor, Typed};
use self::menu::{Action, VERBS};
use self::screen::Screen;
use super::serve::ChannelArgs;
use super::{App, forms, sessions};
use crate::engine::{self, Console, Engine, Fork, Keyboard, Listener, Target, TranscriptWindow, TurnRequest};
use crate::ext::HostTask;
use crate::protocol::{Cancel, CancelReason, Result, Session, title_from};
use crate::render::{self, words::short_id};

const TURNS_PER_PAGE: usize = 3;

/// Talk with a session, line by line
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  vis chat\n  vis chat --session-id nightly")]
pub struct Args {
    /// Go on with this session: an id, a prefix of one, or a name
    #[arg(short, long, value_name = "SESSION")]
    session_id: Option<String>,
    /// Pick the session to go on with
    #[arg(long, conflicts_with = "session_id")]
    resume: bool,
    #[command(flatten)]
    channel: ChannelArgs,
}

struct Chat {
    engine: Arc<Engine>,
    base: TurnRequest,
    screen: Screen,
}

/// The session that is open.
struct Open {
    id: String,
    /// Whether this chat made it, and so removes it if it stays empty.
    is_own: bool,
    keyboard: Arc<Keyboard>,
    /// The place of the oldest turn that was shown.
    shown_from: usize,
    following: Cancel,
}

pub fn run(app: &App, args: Args) -> Result<()> {
    let reference = if args.resume { Some(sessions::pick_session(app)?) } else { args.session_id };
    let (mut editor, screen) = Editor::new(app.engine.home())?;
    let listening = screen.clone();
    let listener = Some(Listener(Arc::new(move |event| listening.show_aside(event))));
    let console = Console { is_attended: true, keeps_panels: true, listener, ..forms::console() };
    let mut chat = Chat {
        engine: Arc::new(app.engine.sharing_store(None)?),
        base: args.channel.into_request("chat", console),
        screen,
    };
    let mut open = chat.open(reference.as_deref(), &mut editor)?;
    loop {
        let done = match editor.read() {
            Typed::End => break,
            Typed::Interrupt => chat.interrupt(&open),
            Typed::Escape(note) => views::interrupt(&open.id, &note),
            Typed::Line(line) if chat.screen.forms.answer(&line, &chat.screen) || line.trim().is_empty() => Ok(()),
            Typed::Line(line) | Typed::Chosen(Action::Line(line)) if line.trim() == "/quit" => break,
            Typed::Line(line) | Typed::Chosen(Action::Line(line)) => chat.take(&line, &mut open, &mut editor),
            Typed::Chosen(Action::Shortcut(owner, place)) => {
                chat.in_background(&open, move |keyboard| keyboard.run(&owner, HostTask::Shortcut(place)));
                Ok(())
            }
        };
        done.unwrap_or_else(|error| chat.screen.fail(&error));
    }
    // A text that waits for the editor to print it would wait for ever.
    drop(editor);
    // Piped prompts all come at once, and their answers are still wanted.
    if std::io::stdin().is_terminal() {
        engine::stop_background_turns()
    } else {
        engine::wait_for_background_turns()
    }
    chat.close(&open)?;
    chat.screen.finish();
    Ok(())
}

impl Chat {
    fn open(&self, reference: Option<&str>, editor: &mut Editor) -> Result<Open> {
        let fresh = || {
            self.engine.create_session(Session { channel: "chat".into(), ..Session::default() }, &Default::default())
        };
        let session = reference.map_or_else(fresh, |reference| self.engine.session(reference))?;
        let keyboard = Arc::new(self.engine.keyboard(&session.id, &self.base)?);
        keyboard.extensions().warnings().iter().for_each(|warning| self.screen.say(&format!("warning: {warning}")));
        self.screen.say(&format!(
            "session {} {} · /help lists commands, and C-x opens the key menu",
            short_id(&session.id),
            session.title
        ));
        let after = self.engine.seq_before_unfinished(&session.id)?;
        let (id, is_own, following) = (session.id, reference.is_none(), Cancel::default());
        let mut open = Open { id, is_own, keyboard, shown_from: session.turn_count as usize, following };
        self.show_older(&mut open)?;
        self.screen.follow(self.engine.feed(&open.id, after)?, open.following.clone());
        editor.serve(&open.id, &open.keyboard);
        self.in_background(&open, |keyboard| {
            keyboard
                .extensions()
                .loaded
                .iter()
                .try_for_each(|it| keyboard.run(it, HostTask::Wake).map(drop))
                .map(|()| ().into())
        });
        Ok(open)
    }

    fn close(&self, open: &Open) -> Result<()> {
        open.following.cancel(CancelReason::Terminate);
        if open.is_own && self.engine.last_seq(&open.id)? == 0 {
            self.engine.choose_sessions(std::slice::from_ref(&open.id))?.delete()?;
        }
        Ok(())
    }

    /// An extension may open a dialog, which the editor must be free to answer.
    fn in_background(&self, open: &Open, work: impl FnOnce(&Keyboard) -> Result<serde_json::Value> + Send + 'static) {
        let (keyboard, screen) = (open.keyboard.clone(), self.screen.clone());
        std::thread::spawn(move || match work(&keyboard) {
            Ok(said) => said.as_str().into_iter().filter(|text| !text.is_empty()).for_each(|text| screen.say(text)),
            Err(error) => screen.fail(&error),
        });
    }

    fn show_older(&self, open: &mut Open) -> Result<()> {
        let offset = open.shown_from.saturating_sub(TURNS_PER_PAGE);
        let window = TranscriptWindow {
            offset: Some(offset),
            limit: Some(open.shown_from - offset),
            ..TranscriptWindow::default()
        };
        let turns = self.engine.transcript(&open.id, window)?.turns;
        if offset > 0 {
            self.screen.say(&format!("/older shows the {offset} before these"));
        }
        let ended = (offset + 1..).zip(&turns).filter(|(_, turn)| turn.status.is_final());
        ended.for_each(|(number, turn)| self.screen.print(render::turn_text(number, turn)));
        open.shown_from = offset;
        Ok(())
    }

    fn interrupt(&self, open: &Open) -> Result<()> {
        match self.engine.unfinished_turns(&open.id)?.first() {
            _ if self.screen.forms.cancel() => {}
            Some(running) => self.engine.request_stop(&open.id, &running.turn_id)?,
            None => self.screen.say("nothing is running; C-d leaves"),
        }
        Ok(())
    }

    fn take(&mut self, line: &str, open: &mut Open, editor: &mut Editor) -> Result<()> {
        let (word, rest) = line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
        let is_extensions = open.keyboard.extensions().command_in(line).is_some();
        match word.strip_prefix('/').filter(|_| !is_extensions).unwrap_or_default() {
            "new-session" => self.switch(None, open, editor)?,
            "fork-session" => {
                self.switch(Some(&self.engine.fork_session(&open.id, &Fork::default())?.id), open, editor)?
            }
            "switch-session" if !rest.is_empty() => self.switch(Some(rest), open, editor)?,
            "switch-session" => {
                let newest =
                    self.engine.list_sessions(&Default::default(), &engine::Paging { limit: Some(10), after: None })?;
                newest.rows.iter().for_each(|session| self.screen.print(render::session_line(session)));
                self.screen.say("/switch-session ID opens one");
            }
            "older" => self.show_older(open)?,
            "cancel-turn" => self.interrupt(open)?,
            "model" => self.base.model = Some(rest.to_owned()).filter(|name| !name.is_empty()),
            "view" => views::act(&open.id, rest, &self.screen)?,
            "help" => {
                let theirs = open.keyboard.extensions().commands().map(|(_, it)| (&*it.name, &*it.description));
                VERBS
                    .iter()
                    .map(|verb| (verb.name, verb.label))
                    .chain(theirs)
                    .for_each(|(name, text)| self.screen.say(&format!("/{name}  {text}")));
            }
            "reload" => {
                self.screen.say(&format!(
                    "the extensions are at generation {}",
                    self.engine.reload_extensions(&self.base.extensions)?.1
                ));
                open.keyboard = Arc::new(self.engine.keyboard(&open.id, &self.base)?);
                editor.serve(&open.id, &open.keyboard);
            }
            _ => {
                let title = self.engine.session(&open.id)?.title.is_empty().then(|| title_from(line));
                self.engine.start_turn(TurnRequest {
                    target: Target::Existing(open.id.clone()),
                    prompt: line.into(),
                    title,
                    ..self.base.clone()
                })?;
            }
        }
        Ok(())
    }

    fn switch(&self, reference: Option<&str>, open: &mut Open, editor: &mut Editor) -> Result<()> {
        let old = std::mem::replace(open, self.open(reference, editor)?);
        self.close(&Open { is_own: old.is_own && old.id != open.id, ..old })
    }
}
