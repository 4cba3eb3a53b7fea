//! Finds the files to import: under folders, and where the other programs keep theirs.

use std::io::Read;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::report::Report;
use crate::protocol::{Error, Kind, Result};

/// What the user asked to import.
pub enum ImportInput {
    /// A file, or a folder to look through.
    Path(PathBuf),
    Stdin(Box<dyn Read>),
}

/// Another program whose transcripts can be imported.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Program {
    Claude,
    Codex,
    Pi,
}

impl Program {
    /// The name that its sessions have as their channel.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Pi => "pi",
        }
    }

    /// The folders in which it keeps transcripts on this machine.
    pub fn folders(self) -> Result<Vec<PathBuf>> {
        let home = dirs::home_dir().unwrap_or_default();
        let set = |name| {
            let path = PathBuf::from(std::env::var_os(name).filter(|value| !value.is_empty())?);
            Some(path.strip_prefix("~").map_or_else(|_| path.clone(), |rest| home.join(rest)))
        };
        let root = |name, usual| set(name).unwrap_or_else(|| home.join(usual));
        let (variable, usual) = match self {
            Self::Claude => ("CLAUDE_CONFIG_DIR", vec![root("CLAUDE_CONFIG_DIR", ".claude").join("projects")]),
            Self::Codex => (
                "CODEX_HOME",
                ["sessions", "archived_sessions"].map(|name| root("CODEX_HOME", ".codex").join(name)).into(),
            ),
            Self::Pi => {
                let sessions = root("PI_CODING_AGENT_DIR", ".pi/agent").join("sessions");
                ("PI_CODING_AGENT_DIR", vec![set("PI_CODING_AGENT_SESSION_DIR").unwrap_or(sessions)])
            }
        };
        if !usual.iter().any(|folder| folder.is_dir()) {
            let message = format!("{} has no transcripts here: there is no {}", self.name(), usual[0].display());
            return Err(
                Error::new(Kind::NotFound, message).with_hint(format!("set {variable}, or give the folder as PATH"))
            );
        }
        Ok(usual.into_iter().filter(|folder| folder.is_dir()).collect())
    }
}

pub(super) enum InputFile {
    /// It is an error if this is no transcript.
    Named(PathBuf),
    InFolder(PathBuf),
    Stdin(Box<dyn Read>),
}

impl InputFile {
    pub fn size(&self) -> Option<u64> {
        match self {
            Self::Named(path) | Self::InFolder(path) => {
                path.metadata().ok().filter(|metadata| metadata.is_file()).map(|metadata| metadata.len())
            }
            Self::Stdin(_) => None,
        }
    }
}

impl ImportInput {
    /// Fails on a path that is not there, so that a typing mistake imports nothing.
    pub fn check(&self) -> Result<()> {
        let Self::Path(path) = self else { return Ok(()) };
        path.metadata().map(drop).map_err(|cause| {
            Error::new(Kind::InvalidInput, format!("cannot read {}: {cause}", path.display()))
                .with_hint("give the path of a transcript or of a folder, or - for stdin")
        })
    }

    pub(super) fn expand(self, report: &Report) -> Vec<InputFile> {
        match self {
            Self::Path(folder) if folder.is_dir() => files_under(&folder, report),
            Self::Path(path) => vec![InputFile::Named(path)],
            Self::Stdin(stdin) => vec![InputFile::Stdin(stdin)],
        }
    }
}

fn files_under(folder: &Path, report: &Report) -> Vec<InputFile> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        match entry.map(walkdir::DirEntry::into_path) {
            Ok(path) if is_named_as_json(&path) && path.is_file() => files.push(InputFile::InFolder(path)),
            Ok(_) => {}
            Err(cause) => report.warn(&format!("skipped: {cause}")),
        }
    }
    files
}

fn is_named_as_json(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let unpacked = name.trim_end_matches(".zst").trim_end_matches(".gz");
    [".jsonl", ".ndjson", ".json"].iter().any(|ending| unpacked.ends_with(ending))
}
