//! Prints the chat's text above its prompt.

use std::io::Write;
use std::sync::mpsc;
use std::thread::JoinHandle;

use rustyline::ExternalPrinter;

use crate::protocol::Error;
use crate::render::{escape_controls, for_job_log};

#[derive(Clone)]
pub(super) struct ChatPrinter {
    /// None ends the printing.
    texts: mpsc::Sender<Option<String>>,
}

impl ChatPrinter {
    /// The editor's printer waits for the editor, whose own thread prints too, so it gets a thread.
    pub fn start(mut printer: Option<impl ExternalPrinter + Send + 'static>) -> (Self, JoinHandle<()>) {
        let (texts, to_print) = mpsc::channel::<Option<String>>();
        let printing = std::thread::spawn(move || {
            for text in to_print.iter().map_while(|text| text) {
                if printer.as_mut().is_none_or(|printer| printer.print(format!("{text}\n")).is_err()) {
                    let _ = writeln!(std::io::stdout(), "{text}");
                }
            }
        });
        (Self { texts }, printing)
    }

    /// Ends the printing thread, once it has printed what it has.
    pub fn stop(&self) {
        let _ = self.texts.send(None);
    }

    /// For text that is harmless already, and may have styles.
    pub fn print(&self, text: String) {
        let _ = self.texts.send(Some(for_job_log(&text).into_owned()));
    }

    pub fn say(&self, text: &str) {
        self.print(escape_controls(text).into_owned());
    }

    pub fn fail(&self, error: &Error) {
        self.say(&format!(
            "error: {}{}",
            error.message,
            error.hint.as_ref().map(|hint| format!("\nhint: {hint}")).unwrap_or_default()
        ));
    }
}
