//! A file that a command writes its report to when it ends.

use std::fs::{File, OpenOptions};
use std::io::{Read, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::protocol::{Context, Error, Kind, Result};
use crate::render;

const HEAD_BYTES: u64 = 256;

/// It is opened before any turn, so that a wrong path costs nothing, and so that no tool can put a link in its place.
pub struct ReportFile {
    file: File,
    path: PathBuf,
}

impl ReportFile {
    pub fn to_append(flag: &str, path: &Path) -> Result<Self> {
        Self::open(flag, path, OpenOptions::new().append(true))
    }

    pub fn to_replace_xml(flag: &str, path: &Path) -> Result<Self> {
        Self::to_replace(flag, path, "XML", &["<?xml", "<testsuite"])
    }

    pub fn to_replace_html(flag: &str, path: &Path) -> Result<Self> {
        Self::to_replace(flag, path, "HTML", &["<!DOCTYPE html", "<!doctype html", "<html"])
    }

    /// Empties the file at once, so that a run that is killed leaves no report of an earlier one.
    fn to_replace(flag: &str, path: &Path, format: &str, openings: &[&str]) -> Result<Self> {
        let mut head = Vec::new();
        if path.is_file() {
            let _ = File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head));
        }
        let text = String::from_utf8_lossy(&head);
        let text = text.trim_start_matches('\u{feff}').trim_start();
        let is_blank = text.is_empty() && (head.len() as u64) < HEAD_BYTES;
        // As after `vis batch --junit jobs.jsonl`, where the flag has taken the name of the jobs.
        if !is_blank && !openings.iter().any(|opening| text.starts_with(opening)) {
            return Err(Error::new(
                Kind::Usage,
                format!("{flag} would overwrite {}, which is no {format} report", path.display()),
            )
            .with_hint(format!(
                "name the report's file after {flag}, as in `{flag} report.{}`",
                format.to_lowercase()
            )));
        }
        Self::open(flag, path, OpenOptions::new().write(true).truncate(true))
    }

    fn open(flag: &str, path: &Path, options: &mut OpenOptions) -> Result<Self> {
        let file = if path == "-" {
            Err(Error::new(Kind::Usage, format!("{flag} cannot go to stdout, which has the result")))
        } else {
            options.create(true).open(path).or_kind(Kind::Usage, || format!("cannot write {flag} {}", path.display()))
        };
        let file = file.map_err(|error| error.with_hint("name a file in a folder that exists and can be written"))?;
        Ok(Self { file, path: path.to_owned() })
    }

    /// One write, so that the reports of several processes do not mix.
    pub fn write(&self, text: &str) -> Result<()> {
        let doing = || format!("cannot write {}", self.path.display());
        let found = self.file.metadata().or_kind(Kind::Io, doing)?;
        if found.is_file() && found.nlink() == 0 {
            return Err(Error::new(Kind::Io, format!("{}: it was removed or replaced while vis ran", doing()))
                .with_hint("name a file outside the workspace, where no tool can remove it"));
        }
        // Anything but a regular file, such as /dev/stderr, may be the job's log.
        let text = if found.is_file() { text.into() } else { render::for_job_log(text) };
        (&self.file).write_all(text.as_bytes()).or_kind(Kind::Io, doing)
    }
}
