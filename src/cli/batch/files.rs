//! The files that a batch writes when it ends: those of `--summary` and `--junit`.

use std::path::Path;

use super::report::Report;
use crate::batch::JobResult;
use crate::cli::ExitCode;
use crate::cli::log_args::{LogArgs, Summary, after_writing};
use crate::cli::report_file::ReportFile;
use crate::protocol::{Error, Kind, Result};
use crate::render;

pub struct ReportFiles {
    summary: Summary,
    junit: Option<ReportFile>,
}

impl ReportFiles {
    pub fn open(log: &LogArgs, junit: Option<&Path>, jobs: Option<&Path>) -> Result<Self> {
        if let Some(path) = junit.filter(|path| holds_jobs(path, jobs)) {
            return Err(Error::new(
                Kind::Usage,
                format!("--junit would overwrite {}, which has the jobs", path.display()),
            )
            .with_hint("give the report a file of its own, as in `--junit report.xml`"));
        }
        let summary = log.open_summary()?;
        Ok(Self { summary, junit: junit.map(|path| ReportFile::to_replace_xml("--junit", path)).transpose()? })
    }

    pub fn are_wanted(&self) -> bool {
        self.summary.is_wanted() || self.junit.is_some()
    }

    /// `stop` is what ended the batch early. Gives the exit code, as [`Summary::append`] does.
    pub fn write(&self, code: ExitCode, report: &Report, stop: Option<&Error>) -> ExitCode {
        let jobs = report.results.as_deref().unwrap_or_default();
        self.summary.append(self.write_junit(code, jobs, stop), || render::batch_summary(&report.totals(), jobs, stop))
    }

    pub fn write_unstarted(&self, code: ExitCode, error: &Error) -> ExitCode {
        self.summary.append(self.write_junit(code, &[], Some(error)), || render::unstarted_summary("batch", error))
    }

    fn write_junit(&self, code: ExitCode, jobs: &[JobResult], stop: Option<&Error>) -> ExitCode {
        after_writing(code, self.junit.as_ref().map_or(Ok(()), |file| file.write(&render::junit_report(jobs, stop))))
    }
}

/// Whether the jobs come from the file at `path`, under any name or through stdin.
fn holds_jobs(path: &Path, jobs: Option<&Path>) -> bool {
    let jobs = jobs.filter(|jobs| *jobs != "-");
    let source = jobs.map_or_else(|| rustix::fs::fstat(std::io::stdin()), rustix::fs::stat);
    match (source, rustix::fs::stat(path)) {
        (Ok(source), Ok(report)) => path.is_file() && (source.st_dev, source.st_ino) == (report.st_dev, report.st_ino),
        _ => jobs == Some(path),
    }
}
