//! Shows a session's events in the chat, and the forms that its extensions open.

use std::sync::Arc;
use std::thread::JoinHandle;

use parking_lot::Mutex;
use rustyline::ExternalPrinter;

use super::form::Forms;
use super::printer::ChatPrinter;
use crate::app::Views;
use crate::protocol::{Cancel, EventBody};
use crate::render::{ChatRenderer, aside_lines};
use crate::session::follow::Feed;

#[derive(Clone)]
pub(super) struct Screen {
    pub printer: ChatPrinter,
    pub forms: Forms,
    pub views: Views,
    /// The thread that prints, and then those that follow sessions.
    threads: Arc<Mutex<Vec<JoinHandle<()>>>>,
}

impl Screen {
    pub fn new(views: &Views, printer: Option<impl ExternalPrinter + Send + 'static>) -> Self {
        let (printer, printing) = ChatPrinter::start(printer);
        let threads = Arc::new(Mutex::new(vec![printing]));
        Self { forms: Forms::new(views, &printer), printer, views: views.clone(), threads }
    }

    /// For what extensions report, in a turn or between turns.
    pub fn show_aside(&self, event: &EventBody) {
        match event {
            EventBody::ViewOpen { kind, view, .. } if kind == "input" => self.forms.open(view),
            EventBody::ViewClose { kind, view_id, .. } if kind == "input" => self.forms.close(view_id),
            _ => aside_lines(event).into_iter().for_each(|line| self.printer.print(line)),
        }
    }

    /// Until `cancel` fires, and all that was stored by then is shown.
    pub fn follow(&self, feed: Feed, cancel: Cancel) {
        let (screen, mut dialogue) = (self.clone(), ChatRenderer::default());
        let following = std::thread::spawn(move || {
            let followed = feed.follow(&cancel, |event| {
                dialogue.lines(event).into_iter().for_each(|line| screen.printer.print(line));
                match &event.body {
                    // Only the process that runs a turn can answer its forms.
                    EventBody::ViewOpen { kind, view_id, .. }
                        if kind == "input"
                            && screen.views.of_session(&event.session_id).iter().all(|it| it.id != *view_id) => {}
                    body => screen.show_aside(body),
                }
            });
            followed.unwrap_or_else(|error| screen.printer.fail(&error));
        });
        self.threads.lock().push(following);
    }

    pub fn finish(&self) {
        let mut threads = std::mem::take(&mut *self.threads.lock());
        threads.drain(1..).for_each(|following| drop(following.join()));
        self.printer.stop();
        threads.into_iter().for_each(|printing| drop(printing.join()));
    }
}
