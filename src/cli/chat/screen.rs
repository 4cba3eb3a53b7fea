//! What the chat prints above its prompt.

use std::io::Write;
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;

use parking_lot::Mutex;
use rustyline::ExternalPrinter;

use super::form::Forms;
use crate::engine::{Feed, open_views};
use crate::protocol::{Cancel, Error, EventBody};
use crate::render::{Dialogue, aside_lines, harmless};

#[derive(Clone)]
pub(super) struct Screen {
    /// None ends the printing.
    texts: mpsc::Sender<Option<String>>,
    threads: Arc<Mutex<Vec<JoinHandle<()>>>>,
    pub forms: Forms,
}

impl Screen {
    /// The printer waits for the editor, whose own thread prints too, so it gets a thread.
    pub fn new(mut printer: Option<impl ExternalPrinter + Send + 'static>) -> Self {
        let (texts, to_print) = mpsc::channel::<Option<String>>();
        let printing = std::thread::spawn(move || {
            for text in to_print.iter().map_while(|text| text) {
                if printer.as_mut().is_none_or(|printer| printer.print(format!("{text}\n")).is_err()) {
                    let _ = writeln!(std::io::stdout(), "{text}");
                }
            }
        });
        Self { texts, threads: Arc::new(Mutex::new(vec![printing])), forms: Forms::default() }
    }

    /// For text that is harmless already, and may have styles.
    pub fn print(&self, text: String) {
        let _ = self.texts.send(Some(text));
    }

    pub fn say(&self, text: &str) {
        self.print(harmless(text).into_owned());
    }

    pub fn fail(&self, error: &Error) {
        self.say(&format!(
            "error: {}{}",
            error.message,
            error.hint.as_ref().map(|hint| format!("\nhint: {hint}")).unwrap_or_default()
        ));
    }

    /// For what extensions report, in a turn or between turns.
    pub fn show_aside(&self, event: &EventBody) {
        match event {
            EventBody::ViewOpen { kind, view, .. } if kind == "input" => self.forms.open(view, self),
            EventBody::ViewClose { kind, view_id, .. } if kind == "input" => self.forms.close(view_id, self),
            _ => aside_lines(event).into_iter().for_each(|line| self.print(line)),
        }
    }

    /// Until `cancel` fires, and all that was stored by then is shown.
    pub fn follow(&self, feed: Feed, cancel: Cancel) {
        let (screen, mut dialogue) = (self.clone(), Dialogue::default());
        let following = std::thread::spawn(move || {
            let followed = feed.follow(&cancel, |event| {
                dialogue.lines(event).into_iter().for_each(|line| screen.print(line));
                match &event.body {
                    // Only the process that runs a turn can answer its forms.
                    EventBody::ViewOpen { kind, view_id, .. }
                        if kind == "input" && open_views(&event.session_id).iter().all(|it| it.id != *view_id) => {}
                    body => screen.show_aside(body),
                }
            });
            followed.unwrap_or_else(|error| screen.fail(&error));
        });
        self.threads.lock().push(following);
    }

    pub fn finish(&self) {
        let mut threads = std::mem::take(&mut *self.threads.lock());
        threads.drain(1..).for_each(|following| drop(following.join()));
        let _ = self.texts.send(None);
        threads.into_iter().for_each(|printing| drop(printing.join()));
    }
}
