//! `vis chat`: a line editor over a session. All that it shows comes from the session's log.

mod editor;
mod form;
mod keys;
mod menu;
mod printer;
mod screen;
mod turns;
mod views;

use std::io::IsTerminal;
use std::sync::Arc;

use self::editor::Editor;
use self::keys::Typed;
use self::menu::{Action, VERBS};
use self::screen::Screen;
use self::turns::ChatTurns;
use super::shared_args::ChannelArgs;
use super::{App, sessions};
use crate::admin;
use crate::app::Vis;
use crate::ext::HostTask;
use crate::protocol::{Cancel, CancelReason, Result, Session};
use crate::render::{self, words::short_id};
use crate::session::{self, Fork, Paging, PendingDeletion, SessionHandle, Sessions, TranscriptWindow, follow, queue};
use crate::turn::{SessionExtensions, TurnOrigin};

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
    vis: Vis,
    sessions: Sessions,
    turns: Arc<ChatTurns>,
    screen: Screen,
}

/// The session that is open.
struct OpenSession {
    id: String,
    handle: SessionHandle,
    /// Whether this chat made it, and so removes it if it stays empty.
    is_own: bool,
    extensions: Arc<SessionExtensions>,
    /// The place of the oldest turn that was shown.
    shown_from: usize,
    following: Cancel,
}

pub fn run(app: &App, args: Args) -> Result<()> {
    let reference = if args.resume { Some(sessions::pick_session(app)?) } else { args.session_id };
    let (mut editor, screen) = Editor::new(&app.vis)?;
    let listening = screen.clone();
    let origin = TurnOrigin {
        is_attended: true,
        keeps_panels: true,
        keeps_hosts: true,
        listener: Some(Arc::new(move |event| listening.show_aside(event))),
        ..app.origin.unattended("chat")
    };
    app.vis.background().prepare();
    let (sessions, options) = (Sessions::open_or_create(&app.vis)?, args.channel.into_options()?);
    let chat = Chat { vis: app.vis.clone(), sessions, turns: ChatTurns::new(&app.vis, options, origin), screen };
    let mut open = chat.open(reference.as_deref(), &mut editor)?;
    loop {
        let done = match editor.read() {
            Typed::End => break,
            Typed::Interrupt => chat.interrupt(&open),
            Typed::Escape(note) => views::interrupt(app.vis.views(), &open.id, &note),
            Typed::Line(line) if chat.screen.forms.answer(&line) || line.trim().is_empty() => Ok(()),
            Typed::Line(line) | Typed::Chosen(Action::Line(line)) if line.trim() == "/quit" => break,
            Typed::Line(line) | Typed::Chosen(Action::Line(line)) => chat.take(&line, &mut open, &mut editor),
            Typed::Chosen(Action::Shortcut(owner, place)) => {
                chat.in_background(&open, move |extensions| extensions.run(&owner, HostTask::Shortcut(place)));
                Ok(())
            }
            Typed::Chosen(Action::Key(key)) => {
                chat.in_background(&open, move |extensions| match extensions.all().first_of_pi() {
                    Some(first) => extensions.run(first, HostTask::Key(&key)),
                    None => Ok(().into()),
                });
                Ok(())
            }
        };
        done.unwrap_or_else(|error| chat.screen.printer.fail(&error));
    }
    // A text that waits for the editor to print it would wait for ever.
    drop(editor);
    // Piped prompts all come at once, and their answers are still wanted.
    if std::io::stdin().is_terminal() {
        app.vis.background().stop()
    } else {
        app.vis.background().wait()
    }
    chat.close(&open)?;
    chat.screen.finish();
    Ok(())
}

impl Chat {
    fn open(&self, reference: Option<&str>, editor: &mut Editor) -> Result<OpenSession> {
        let handle = match reference {
            Some(reference) => self.sessions.find(reference)?,
            None => self.sessions.add(Session { channel: "chat".into(), ..Session::default() }, &Default::default())?,
        };
        let session = handle.record()?;
        let extensions = self.load_extensions(&session.id)?;
        extensions.all().warnings().iter().for_each(|warning| self.screen.printer.say(&format!("warning: {warning}")));
        self.screen.printer.say(&format!(
            "session {} {} · /help lists commands, and C-x opens the key menu",
            short_id(&session.id),
            session.title
        ));
        let after = handle.seq_before_unfinished()?;
        let (id, is_own, following) = (session.id, reference.is_none(), Cancel::default());
        let mut open =
            OpenSession { id, handle, is_own, extensions, shown_from: session.turn_count as usize, following };
        self.show_older(&mut open)?;
        self.screen.follow(follow::feed(&open.handle, after)?, open.following.clone());
        self.turns.open_session.lock().clone_from(&open.id);
        self.wake_extensions(&open, editor);
        Ok(open)
    }

    fn load_extensions(&self, session_id: &str) -> Result<Arc<SessionExtensions>> {
        let options = self.turns.options.lock().clone();
        SessionExtensions::load(&self.vis, session_id, &options, &self.turns.origin).map(Arc::new)
    }

    /// The old extensions end before the new ones start.
    fn take_up_reload(&self, open: &mut OpenSession, editor: &mut Editor) -> Result<()> {
        let old = std::mem::replace(&mut open.extensions, self.load_extensions(&open.id)?);
        for (extensions, task) in [(&old, HostTask::HandOver), (&open.extensions, HostTask::TakeOver)] {
            if let Some(Err(error)) = extensions.all().first_of_pi().map(|first| extensions.run(first, task)) {
                self.screen.printer.fail(&error);
            }
        }
        self.wake_extensions(open, editor);
        Ok(())
    }

    fn wake_extensions(&self, open: &OpenSession, editor: &mut Editor) {
        editor.serve(&open.id, &open.extensions);
        self.in_background(open, |extensions| {
            extensions
                .all()
                .loaded
                .iter()
                .try_for_each(|it| extensions.run(it, HostTask::Wake).map(drop))
                .map(|()| ().into())
        });
    }

    fn close(&self, open: &OpenSession) -> Result<()> {
        open.following.cancel(CancelReason::Terminate);
        if open.is_own && open.handle.last_seq()? == 0 {
            PendingDeletion::of(&self.sessions, std::slice::from_ref(&open.id))?.delete()?;
        }
        Ok(())
    }

    /// An extension may open a dialog, which the editor must be free to answer.
    fn in_background(
        &self,
        open: &OpenSession,
        work: impl FnOnce(&SessionExtensions) -> Result<serde_json::Value> + Send + 'static,
    ) {
        let (extensions, screen) = (open.extensions.clone(), self.screen.clone());
        std::thread::spawn(move || match work(&extensions) {
            Ok(serde_json::Value::String(text)) if !text.is_empty() => screen.printer.say(&text),
            Ok(_) => {}
            Err(error) => screen.printer.fail(&error),
        });
    }

    fn show_older(&self, open: &mut OpenSession) -> Result<()> {
        let offset = open.shown_from.saturating_sub(TURNS_PER_PAGE);
        let window = TranscriptWindow {
            offset: Some(offset),
            limit: Some(open.shown_from - offset),
            ..TranscriptWindow::default()
        };
        let turns = session::transcript(&open.handle, window)?.turns;
        if offset > 0 {
            self.screen.printer.say(&format!("/older shows the {offset} before these"));
        }
        let ended = (offset + 1..).zip(&turns).filter(|(_, turn)| turn.status.is_final());
        ended.for_each(|(number, turn)| self.screen.printer.print(render::turn_text(number, turn)));
        open.shown_from = offset;
        Ok(())
    }

    fn interrupt(&self, open: &OpenSession) -> Result<()> {
        match open.handle.unfinished_turns()?.first() {
            _ if self.screen.forms.cancel() => {}
            Some(running) => queue::request_stop(&open.handle, &running.turn_id)?,
            None => self.screen.printer.say("nothing is running; C-d leaves"),
        }
        Ok(())
    }

    fn take(&self, line: &str, open: &mut OpenSession, editor: &mut Editor) -> Result<()> {
        let (word, rest) = line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
        if open.extensions.are_outdated() && word != "/reload" {
            self.take_up_reload(open, editor)?;
        }
        let commands = open.extensions.commands();
        let is_extensions = commands.iter().any(|(name, _)| word.strip_prefix('/') == Some(name.as_str()));
        match word.strip_prefix('/').filter(|_| !is_extensions).unwrap_or_default() {
            "new-session" => self.switch(None, open, editor)?,
            "fork-session" => {
                let fork =
                    admin::extensions::fork_session(&self.vis, &self.turns.origin, &open.handle, &Fork::default())?;
                self.switch(Some(&fork.id()?), open, editor)?
            }
            "switch-session" if !rest.is_empty() => self.switch(Some(rest), open, editor)?,
            "switch-session" => {
                let newest = self.sessions.list(&Default::default(), &Paging { limit: Some(10), after: None })?;
                newest.rows.iter().for_each(|session| self.screen.printer.print(render::session_line(session)));
                self.screen.printer.say("/switch-session ID opens one");
            }
            "older" => self.show_older(open)?,
            "cancel-turn" => self.interrupt(open)?,
            "model" => self.turns.options.lock().model = Some(rest.to_owned()).filter(|name| !name.is_empty()),
            "view" => views::act(&open.id, rest, &self.screen)?,
            "help" => {
                let theirs = commands.iter().map(|(name, text)| (name.as_str(), text.as_str()));
                VERBS
                    .iter()
                    .map(|verb| (verb.name, verb.label))
                    .chain(theirs)
                    .for_each(|(name, text)| self.screen.printer.say(&format!("/{name}  {text}")));
            }
            "reload" => {
                let given = self.turns.options.lock().extension.clone();
                let (_, generation) = admin::extensions::reload(&self.vis, &given)?;
                self.take_up_reload(open, editor)?;
                self.screen.printer.say(&format!("the extensions are at generation {generation}"));
            }
            _ => self.turns.start(line)?,
        }
        Ok(())
    }

    fn switch(&self, reference: Option<&str>, open: &mut OpenSession, editor: &mut Editor) -> Result<()> {
        let old = std::mem::replace(open, self.open(reference, editor)?);
        self.close(&OpenSession { is_own: old.is_own && old.id != open.id, ..old })
    }
}
