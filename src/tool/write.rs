//! `write`: creates a file, or replaces its text in the form that it had.

use std::io::{self, ErrorKind};
use std::path::Path;

use serde_json::json;

use super::ToolContext;
use super::arguments::{Arguments, spec};
use super::file_tool::{FileCall, FileToolDefinition};
use super::rewrite::{diff, hidden_secret, load};
use crate::file::{Replacement, TextFile};
use crate::protocol::{ToolOutput, ToolSpec};
use crate::sandbox::Access;
use crate::secret::MARK;

/// How much of a file that the session has not seen is shown.
const START_BYTES: usize = 1000;
/// A refusal is found again in the session by these words.
pub const UNSEEN_FILE: &str = "exists, and you have not read it";

pub(super) const DEFINITION: FileToolDefinition =
    FileToolDefinition { spec: tool_spec, is_read_only: false, run, normalize: std::convert::identity, adds_no_mark };

fn tool_spec() -> ToolSpec {
    let properties = json!({"path": {"type": "string"}, "content": {"type": "string"}});
    let description = "Create a file and its folders, or replace a whole file. Use edit to change a part.";
    spec("write", description, properties, &["path", "content"])
}

fn run(call: &FileCall) -> Result<ToolOutput, String> {
    let (given, content) = (call.arguments.text("path")?, call.arguments.text("content")?);
    let path = call.context.resolve(&given, Access::Write)?;
    call.check_cancel()?;
    let old = load(&call.context, &path);
    let failed = |cause: String| format!("cannot write {given}: {cause}. Nothing was changed.");
    if content.contains(MARK) && old.as_ref().is_ok_and(|old| call.context.redactor.is_in(old.text())) {
        return Err(failed(hidden_secret()));
    }
    if !call.is_from_code {
        require_seen(&call.context, &path, &given, &old, &content)?;
    }
    write(&call.context, &path, &given, old, &content).map_err(|cause| failed(cause.to_string()))
}

/// A model that has not seen a file may not know that there is one, or may mean to change only a part of it.
fn require_seen(
    context: &ToolContext,
    path: &Path,
    name: &str,
    old: &io::Result<TextFile>,
    new: &str,
) -> Result<(), String> {
    let text = match old {
        Ok(old) if old.text().trim().is_empty() || old.text() == old.normalize(new) => return Ok(()),
        Ok(old) => context.redactor.text(old.text()),
        Err(cause) if cause.kind() == ErrorKind::InvalidData => "".into(),
        Err(_) => return Ok(()),
    };
    if context.has_seen(path, &text) {
        return Ok(());
    }
    let shown = match text[..text.floor_char_boundary(START_BYTES)].trim_end() {
        start if start.is_empty() || context.ask_guard(path, Access::Read).is_err() => String::new(),
        start => format!(" It begins:\n{start}"),
    };
    Err(format!(
        "{name} {UNSEEN_FILE}. Nothing was changed. Use edit to change a part, or write again to replace \
         all of it.{shown}"
    ))
}

/// Whether the file already has as many marks as the new content.
fn adds_no_mark(mark: &str, arguments: &Arguments, context: &ToolContext) -> bool {
    let Some(given) = arguments.text("path").ok().filter(|given| !given.contains(mark)) else { return false };
    let old = context.resolve(&given, Access::Read).ok().and_then(|path| load(context, &path).ok());
    let (Some(old), Ok(new)) = (old, arguments.text("content")) else { return false };
    new.matches(mark).count() <= old.text().matches(mark).count()
}

fn write(
    context: &ToolContext,
    path: &Path,
    name: &str,
    old: io::Result<TextFile>,
    content: &str,
) -> io::Result<ToolOutput> {
    let save = |bytes: &[u8], diff| {
        context.sandbox.write(path, bytes)?;
        let is_temporary = context.sandbox.policy().is_in_private_tmp(path);
        let note =
            if is_temporary { ". This /tmp is the turn's own, and is discarded when the turn ends." } else { "" };
        Ok(ToolOutput { diff, ..ToolOutput::text(format!("Wrote {} bytes to {name}{note}", bytes.len())) })
    };
    match old {
        Ok(old) => {
            let whole = Replacement { range: 0..old.text().len(), text: &old.normalize(content) };
            let new = old.replace(&[whole]).map_err(io::Error::other)?;
            save(new.bytes(), diff(context, name, old.text(), new.text()))
        }
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::InvalidData) => {
            save(content.as_bytes(), diff(context, name, "", content))
        }
        Err(cause) => Err(cause),
    }
}
