//! Gathers a turn's input: the prompt, piped stdin and files.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use rustix::fs::FileType;

use super::stdin;
use crate::file::{SAVE_AS_UTF8, decode_text};
use crate::protocol::{Error, Kind, Result, Upload};
use crate::session::upload;
use crate::turn::TurnInput;

#[derive(Debug, clap::Args)]
pub struct InputArgs {
    /// What to do; `-` reads it from stdin
    #[arg(value_name = "PROMPT")]
    prompt: Option<String>,
    /// Never read stdin
    #[arg(long)]
    no_stdin: bool,
}

impl InputArgs {
    /// Whether the input may come from another program.
    pub fn may_wait(&self, files: &[PathBuf]) -> bool {
        let kind = rustix::fs::fstat(std::io::stdin()).map(|stdin| FileType::from_raw_mode(stdin.st_mode));
        !files.is_empty() || !self.no_stdin && matches!(kind, Ok(FileType::Fifo | FileType::Socket))
    }

    pub fn gather(&self, files: &[PathBuf]) -> Result<TurnInput> {
        let is_prompt_on_stdin = self.prompt.as_deref() == Some("-");
        let stdin_uses = files.iter().filter(|path| is_stdin(path)).count() + usize::from(is_prompt_on_stdin);
        if stdin_uses + usize::from(self.no_stdin) > 1 {
            return Err(Error::new(Kind::Usage, "stdin can serve only one of `-`, `-f -` and --no-stdin")
                .with_hint("give the prompt as an argument, or the data as a file"));
        }
        let mut input = TurnInput { uploads: read_files(files)?, ..TurnInput::default() };
        input.prompt = if is_prompt_on_stdin { prompt_from_stdin()? } else { self.prompt.clone().unwrap_or_default() };
        if stdin_uses == 0 && !self.no_stdin && !std::io::stdin().is_terminal() {
            add_piped(&mut input, self.prompt.is_some())?;
        }
        if input.prompt.trim().is_empty() {
            return Err(Error::new(Kind::Usage, "there is no prompt").with_hint(
                "say what to do, as in `vis turn \"explain src/main.rs\"`, or pipe the prompt to `vis turn -`",
            ));
        }
        Ok(input)
    }
}

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// The files of `-f`.
pub fn read_files(files: &[PathBuf]) -> Result<Vec<Upload>> {
    let read =
        |path| if is_stdin(path) { upload::from_bytes("stdin", required_stdin()?) } else { upload::from_file(path) };
    files.iter().map(PathBuf::as_path).map(read).collect()
}

pub fn prompt_from_stdin() -> Result<String> {
    prompt_from(&required_stdin()?)
}

/// Beside a prompt, what is piped is data. With none, it is the prompt.
fn add_piped(input: &mut TurnInput, has_prompt: bool) -> Result<()> {
    match stdin::read_unless_left_open()? {
        None => input.warnings.push(format!(
            "stdin was left open and stayed silent for {} s, so it was not read; \
             --no-stdin saves the wait, and `-f -` waits for input",
            stdin::WAIT_SECONDS
        )),
        Some(bytes) if bytes.is_empty() => {}
        Some(bytes) if has_prompt => input.uploads.insert(0, upload::from_bytes("stdin", bytes)?),
        Some(bytes) => input.prompt = prompt_from(&bytes)?,
    }
    Ok(())
}

fn required_stdin() -> Result<Vec<u8>> {
    let bytes = stdin::read()?;
    if bytes.trim_ascii().is_empty() {
        return Err(Error::new(Kind::InvalidInput, "nothing came on stdin")
            .with_hint("check that the command before the pipe printed something"));
    }
    Ok(bytes)
}

fn prompt_from(bytes: &[u8]) -> Result<String> {
    decode_text(bytes).ok_or_else(|| {
        Error::new(Kind::InvalidInput, "the prompt on stdin is not text")
            .with_hint(format!("give the prompt as an argument, and what is piped is sent as a file; {SAVE_AS_UTF8}"))
    })
}
