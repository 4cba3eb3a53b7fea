//! The output of a turn, the same for the process that runs it and for those that follow it.

use super::ExitCode;
use super::log_args::LogArgs;
use super::printer::Printer;
use crate::protocol::{Error, Event, Kind, Result, Turn};
use crate::render::{self, Live, TurnProgress};

#[derive(Debug, clap::Args)]
pub struct OutputArgs {
    /// What to print [default: text]
    #[arg(long, value_name = "FORMAT")]
    pub output: Option<Format>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// The answer
    Text,
    /// The turn's record, once it has ended
    Json,
    /// Each event as it happens, one to a line
    Jsonl,
}

impl Format {
    pub fn is_json(self) -> bool {
        self != Self::Text
    }
}

impl OutputArgs {
    pub fn format(&self, printer: &Printer) -> Result<Format> {
        match self.output {
            Some(Format::Text) if printer.wants_json => {
                Err(Error::new(Kind::Usage, "--output text cannot go with --json or --jq")
                    .with_hint("leave out one of them"))
            }
            Some(format) => Ok(format),
            None => Ok(if printer.wants_json { Format::Json } else { Format::Text }),
        }
    }
}

pub struct TurnOutput<'a> {
    printer: &'a Printer,
    format: Format,
    live: Live,
    progress: TurnProgress,
    /// Why an event could not be printed.
    failure: Option<Error>,
}

impl<'a> TurnOutput<'a> {
    pub fn new(printer: &'a Printer, format: Format, is_session: bool, started_at: Option<i64>) -> Self {
        let live = Live::new(printer.stdout.clone(), is_session, started_at);
        Self { printer, format, live, progress: TurnProgress::default(), failure: None }
    }

    /// Plain lines of progress take the place of a terminal's own.
    pub fn logged(mut self, log: &LogArgs) -> Self {
        self.progress = log.start_progress().turn(None);
        if self.progress.is_on() {
            self.live.stream_by_line();
        }
        if self.progress.is_on() || log.quiet {
            self.live.hide_progress();
        }
        self
    }

    /// With a schema, text mode prints the value that fits it, or nothing.
    pub fn typed(mut self, is_typed: bool) -> Self {
        self.live.is_typed = is_typed;
        self
    }

    pub fn show(&mut self, event: &Event) -> Result<()> {
        let tell = || self.progress.show_with_notices(event);
        if self.format.is_json() {
            tell();
        }
        let shown = match self.format {
            Format::Text => self.live.show(event, tell),
            Format::Json => Ok(()),
            Format::Jsonl => self.printer.json_line(event),
        };
        shown.inspect_err(|error| self.failure = Some(error.clone()))
    }

    /// Prints the closing line, if there are lines of progress.
    pub fn end_progress(&mut self, turn: &Turn) {
        std::mem::take(&mut self.progress).finish(turn);
    }

    /// Prints the record or tells the failure, and gives the turn's exit code.
    pub fn finish(self, turn: &Turn) -> ExitCode {
        let printed = if self.format == Format::Json { self.printer.json(turn) } else { Ok(()) };
        let failure = self.failure.or(printed.err()).filter(|failure| Some(failure) != turn.error.as_ref());
        // A turn's own failure comes first: it says more than that its record could not be printed.
        let errors = turn.error.iter().filter(|error| error.kind != Kind::OutputClosed).chain(&failure);
        errors.clone().filter(|error| error.kind != Kind::OutputClosed).for_each(render::tell_error);
        errors.chain(&turn.error).next().map_or(0, |error| error.kind.exit_code())
    }
}
