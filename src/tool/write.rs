//! `write`: creates a file, or replaces its text in the form that it had.

use std::io::{self, ErrorKind};
use std::path::Path;

use serde_json::json;

use super::ToolContext;
use super::arguments::{Arguments, spec};
use super::file_tool::{Call, Definition};
use super::rewrite::{diff, hidden_secret, load};
use crate::file::Replacement;
use crate::protocol::ToolOutput;
use crate::sandbox::Access;
use crate::secret::MARK;

pub(super) const DEFINITION: Definition = Definition {
    spec: || {
        let properties = json!({"path": {"type": "string"}, "content": {"type": "string"}});
        let description = "Create a file and its folders, or replace a whole file. Use edit to change a part.";
        spec("write", description, properties, &["path", "content"])
    },
    is_read_only: false,
    run,
};

fn run(call: &Call) -> Result<ToolOutput, String> {
    let (given, content) = (call.arguments.text("path")?, call.arguments.text("content")?);
    let path = call.context.resolve(&given, Access::Write)?;
    call.check_cancel()?;
    write(&call.context, &path, &given, &content)
        .map_err(|cause| format!("cannot write {given}: {cause}. Nothing was changed."))
}

/// Whether the file has as many marks already.
pub(super) fn only_keeps(mark: &str, arguments: &Arguments, context: &ToolContext) -> bool {
    let path = arguments.text("path").and_then(|given| context.resolve(&given, Access::Read));
    let old = path.ok().and_then(|path| load(context, &path).ok());
    let (Some(old), Ok(new)) = (old, arguments.text("content")) else { return false };
    new.matches(mark).count() <= old.text().matches(mark).count()
}

fn write(context: &ToolContext, path: &Path, name: &str, content: &str) -> io::Result<ToolOutput> {
    let save = |bytes: &[u8], diff| {
        context.sandbox.write(path, bytes)?;
        let is_temporary = context.sandbox.policy().is_in_private_tmp(path);
        let note =
            if is_temporary { ". This /tmp is the turn's own, and is discarded when the turn ends." } else { "" };
        Ok(ToolOutput { diff, ..ToolOutput::text(format!("Wrote {} bytes to {name}{note}", bytes.len())) })
    };
    match load(context, path) {
        Ok(old) if content.contains(MARK) && context.redactor.is_in(old.text()) => {
            Err(io::Error::other(hidden_secret()))
        }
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
