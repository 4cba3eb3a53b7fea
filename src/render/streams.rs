//! Writing to stdout and stderr. Whatever goes to a terminal or to a job's log is made harmless on the way.

use std::borrow::Cow;
use std::io::{IsTerminal, Write};

use console::style;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{FileType, fstat};
use rustix::io::Errno;

use super::{ci, escape_controls};
use crate::protocol::{Cancel, CancelReason, Error, Kind, Result};

/// What a pipe that is ready takes without blocking.
const PIPE_WRITE_BYTES: usize = 4096;

#[derive(Clone)]
pub struct Stdout {
    is_terminal: bool,
    may_reach_runner: bool,
    cancel: Cancel,
}

impl Stdout {
    /// Once `cancel` has fired, a reader that has stopped reading is no longer waited for.
    pub fn new(cancel: Cancel) -> Self {
        let is_file = || fstat(std::io::stdout()).is_ok_and(|it| FileType::from_raw_mode(it.st_mode).is_file());
        let may_reach_runner = ci::is_github_actions() && !is_file();
        Self { is_terminal: std::io::stdout().is_terminal(), may_reach_runner, cancel }
    }

    /// Whether GitHub's runner may read this. The runner's pipe looks like any other.
    pub fn may_reach_runner(&self) -> bool {
        self.may_reach_runner
    }

    pub fn is_terminal(&self) -> bool {
        self.is_terminal
    }

    /// Text or JSON. A workflow command is defused only if one call has all of it, so give this whole lines.
    pub fn text(&self, text: &str) -> Result<()> {
        // Escaping drops each CR, which may join a command, so it comes first.
        self.styled(&self.for_terminal(text))
    }

    /// As [`Self::text`], for text whose only control characters are vis's own styles.
    pub fn styled(&self, text: &str) -> Result<()> {
        if self.may_reach_runner { self.bytes(ci::defuse(text).as_bytes()) } else { self.bytes(text.as_bytes()) }
    }

    /// Text that another program must get as it is, workflow commands included. Only a terminal gets it escaped.
    pub fn verbatim(&self, text: &str) -> Result<()> {
        self.bytes(self.for_terminal(text).as_bytes())
    }

    fn for_terminal<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.is_terminal { escape_controls(text) } else { text.into() }
    }

    /// The text, ending in a newline.
    pub fn line(&self, text: &str) -> Result<()> {
        if text.ends_with('\n') { self.text(text) } else { self.text(&format!("{text}\n")) }
    }

    /// The exact bytes. Waits for a slow reader, even if the caller made the pipe non-blocking.
    pub fn bytes(&self, mut bytes: &[u8]) -> Result<()> {
        let stdout = rustix::stdio::stdout();
        while !bytes.is_empty() {
            let timeout = Timespec { tv_sec: 0, tv_nsec: 500_000_000 };
            // A signal ends the wait too, and a write to a full pipe would then block for good.
            if matches!(poll(&mut [PollFd::new(&stdout, PollFlags::OUT)], Some(&timeout)), Ok(0) | Err(Errno::INTR)) {
                self.cancel.check()?;
                continue;
            }
            match rustix::io::write(stdout, &bytes[..bytes.len().min(PIPE_WRITE_BYTES)]) {
                Ok(written) => bytes = &bytes[written..],
                Err(Errno::INTR | Errno::AGAIN) => {}
                Err(Errno::PIPE | Errno::CONNRESET) => return Err(CancelReason::OutputClosed.into()),
                Err(errno) => return Err(Error::new(Kind::Io, format!("cannot write to stdout: {errno}"))),
            }
        }
        Ok(())
    }
}

/// Lets serializers and templates stream to stdout. Our own error travels inside the I/O error.
impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.bytes(bytes).map(|()| bytes.len()).map_err(std::io::Error::other)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// A line of progress on stderr.
pub fn tell(text: &str) {
    write_stderr(style(escape_controls(text)).dim().for_stderr());
}

pub fn tell_warning(text: &str) {
    write_stderr(format_args!("{} {}", style("warning:").yellow().for_stderr(), escape_controls(text)));
}

pub fn tell_error(error: &Error) {
    write_stderr(format_args!("{} {}", style("error:").red().bold().for_stderr(), escape_controls(&error.message)));
    if let Some(hint) = &error.hint {
        write_stderr(format_args!("{} {}", style("hint:").cyan().for_stderr(), escape_controls(hint)));
    }
}

/// One write for the line, so that those of several processes do not mix. A closed stderr is no failure.
fn write_stderr(line: impl std::fmt::Display) {
    let _ = std::io::stderr().write_all(ci::for_job_log(&format!("{line}\n")).as_bytes());
}
