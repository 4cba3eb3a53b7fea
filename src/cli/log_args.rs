//! `--progress`, `--quiet` and `--summary`: what a run leaves in a CI job.

use std::borrow::Cow;
use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressStyle};

use super::report_file::ReportFile;
use super::{App, ExitCode};
use crate::protocol::{Error, Result, Turn};
use crate::render::{self, Progress};
use crate::secret::Redactor;

const LOG: &str = "Log";

#[derive(Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct LogArgs {
    /// Print a plain line on stderr for each tool call, check and retry [default: if $CI is set]
    #[arg(long, overrides_with = "quiet", help_heading = LOG)]
    progress: bool,
    /// Print no progress, in CI or at a terminal; warnings and errors stay
    #[arg(long, overrides_with = "progress", help_heading = LOG)]
    pub quiet: bool,
    /// Append a short Markdown report to FILE, such as "$GITHUB_STEP_SUMMARY"
    #[arg(long, value_name = "FILE", help_heading = LOG)]
    summary: Option<PathBuf>,
}

impl LogArgs {
    pub fn shows_progress(&self) -> bool {
        !self.quiet && (self.progress || render::is_ci())
    }

    /// It prints nothing unless progress is on.
    pub fn start_progress(&self) -> Progress {
        if self.shows_progress() { Progress::start() } else { Progress::default() }
    }

    /// It does not show beside lines of progress.
    pub fn progress_bar(&self, count: Option<usize>) -> ProgressBar {
        if self.quiet || self.shows_progress() { ProgressBar::hidden() } else { progress_bar(count) }
    }

    /// The turn as progress and a summary show it. A record keeps the names of files as they are, even with a secret.
    pub fn redacted<'a>(&self, turn: &'a Turn, redactor: impl FnOnce() -> Redactor) -> Cow<'a, Turn> {
        if turn.files_changed.is_empty() || !self.shows_progress() && self.summary.is_none() {
            return Cow::Borrowed(turn);
        }
        let redactor = redactor();
        redactor.search();
        let files_changed = turn.files_changed.iter().map(|path| redactor.text(path).into_owned()).collect();
        Cow::Owned(Turn { files_changed, ..turn.clone() })
    }

    /// Call this before anything is paid for: it fails if the file cannot be written.
    pub fn open_summary(&self) -> Result<Summary> {
        self.summary.as_deref().map(|path| ReportFile::to_append("--summary", path)).transpose().map(Summary)
    }
}

/// The file of `--summary`, if that was given.
pub struct Summary(Option<ReportFile>);

impl Summary {
    pub fn is_wanted(&self) -> bool {
        self.0.is_some()
    }

    /// Tells and reports the failure of a `command` that has nothing else to report, and gives its exit code.
    pub fn fail_unstarted(&self, app: &App, command: &str, error: Error) -> ExitCode {
        let error = app.vis.redactor().error(error);
        self.append(app.printer.fail(&error), || render::unstarted_summary(command, &error))
    }

    /// Gives the command's exit code: `code`, or that of a failure to write where all else went well.
    pub fn append(&self, code: ExitCode, markdown: impl FnOnce() -> String) -> ExitCode {
        // The blank line keeps the report apart from whatever the file ends with.
        after_writing(
            code,
            self.0.as_ref().map_or(Ok(()), |file| file.write(&format!("\n{}\n\n", markdown().trim_end()))),
        )
    }
}

/// Tells a failure to write a report. The command's own failure says more, so its exit code comes first.
pub fn after_writing(code: ExitCode, written: Result<()>) -> ExitCode {
    let Err(error) = written else { return code };
    render::tell_error(&error);
    if code == 0 { error.kind.exit_code() } else { code }
}

/// It shows only at a terminal.
pub fn progress_bar(count: Option<usize>) -> ProgressBar {
    let (bar, template) = match count {
        Some(count) => (ProgressBar::new(count as u64), "{bar:24} {pos}/{len} {elapsed} (about {eta} left) {msg}"),
        None => (ProgressBar::no_length(), "{spinner} {elapsed} {msg}"),
    };
    bar.set_style(ProgressStyle::with_template(template).unwrap_or(ProgressStyle::default_bar()));
    if !bar.is_hidden() {
        bar.enable_steady_tick(std::time::Duration::from_millis(200));
    }
    bar
}
