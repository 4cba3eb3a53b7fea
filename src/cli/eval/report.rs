//! What an evaluation prints and writes when it ends, and its exit code.

use std::path::PathBuf;

use crate::cli::log_args::{LogArgs, Summary, after_writing};
use crate::cli::report_file::ReportFile;
use crate::cli::{App, ExitCode};
use crate::eval::{self, Baseline, Evaluation};
use crate::protocol::{Kind, Result};
use crate::render;

#[derive(Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct ReportArgs {
    /// Write one page to FILE, with a chart, a grid of the tasks and each transcript
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Exit 6 if the tasks pass less often than in FILE, an earlier --json result, beyond noise
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
}

impl ReportArgs {
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.html.iter().chain(&self.baseline)
    }
}

pub struct Report<'a> {
    app: &'a App,
    args: &'a ReportArgs,
    is_quiet: bool,
    summary: Summary,
    baseline: Option<Baseline>,
    page: Option<ReportFile>,
}

impl<'a> Report<'a> {
    pub fn open(app: &'a App, args: &'a ReportArgs, log: &LogArgs) -> Result<Self> {
        let baseline = args.baseline.as_deref().map(Baseline::read).transpose()?;
        Ok(Self { app, args, is_quiet: log.quiet, summary: log.open_summary()?, baseline, page: None })
    }

    pub fn baseline(&self) -> Option<&Baseline> {
        self.baseline.as_ref()
    }

    /// Empties the page. Call this once the input is known to be good, and before anything is paid for.
    pub fn open_page(&mut self) -> Result<()> {
        if let (None, Some(path)) = (&self.page, &self.args.html) {
            self.page = Some(ReportFile::to_replace_html("--html", path)?);
        }
        Ok(())
    }

    /// Reports what `make` gives, or its failure.
    pub fn of(mut self, make: impl FnOnce(&mut Self) -> Result<Evaluation>) -> Result<ExitCode> {
        let mut evaluation = match make(&mut self).and_then(|made| self.open_page().map(|()| made)) {
            Ok(evaluation) => evaluation,
            Err(error) => return Ok(self.summary.fail_unstarted(self.app, "eval", error)),
        };
        let compared = self.baseline.as_ref().and_then(|baseline| baseline.compare(&mut evaluation).err());
        evaluation.error = evaluation.error.or(compared);
        self.app.vis.redactor().clean_record(&mut evaluation)?;
        let code = evaluation.error.as_ref().map_or((!evaluation.is_complete()).into(), |error| error.kind.exit_code());
        let code = after_writing(code, self.write_page(&evaluation));
        let code = self.summary.append(code, || render::eval_summary(&evaluation));
        let printer = &self.app.printer;
        if printer.wants_json { printer.json(&evaluation) } else { printer.list(&evaluation.results) }?;
        self.tell(&evaluation);
        Ok(code)
    }

    fn tell(&self, evaluation: &Evaluation) {
        if evaluation.tasks.is_empty() {
            render::tell_warning("this shard has no tasks, so nothing was run");
        } else if !self.is_quiet || !evaluation.is_complete() {
            render::tell(&render::eval_totals(evaluation));
        }
        if self.baseline.is_some() {
            render::comparison_lines(evaluation).iter().for_each(|line| render::tell(line));
        }
        evaluation.error.iter().filter(|error| error.kind != Kind::OutputClosed).for_each(render::tell_error);
    }

    fn write_page(&self, evaluation: &Evaluation) -> Result<()> {
        let Some(page) = &self.page else { return Ok(()) };
        let (sessions, redactor) = (self.app.sessions()?, self.app.vis.redactor());
        page.write(&render::eval_page_start(evaluation))?;
        for (place, task) in evaluation.tasks.iter().enumerate() {
            for (index, run) in task.runs.iter().enumerate() {
                let transcript = match run.session_id.as_ref().map(|id| eval::transcript(&sessions, id, &redactor)) {
                    Some(Err(error)) if error.kind == Kind::NotFound => None,
                    transcript => transcript.transpose()?,
                };
                page.write(&render::eval_page_run(place, task, index, transcript.as_ref()))?;
            }
        }
        page.write(render::PAGE_END)
    }
}
