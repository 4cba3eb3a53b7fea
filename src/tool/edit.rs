//! `edit`: replaces unique pieces of a text file, all of them or none.

use std::ops::Range;
use std::path::Path;

use serde_json::{Value, json};

use super::arguments::{Arguments, spec};
use super::file_tool::{FileCall, FileToolDefinition};
use super::rewrite::{diff, hidden_secret, load};
use super::{ToolContext, near_match};
use crate::file::{Replacement, TextFile};
use crate::protocol::{ToolOutput, ToolSpec};
use crate::sandbox::Access;
use crate::secret::MARK;

pub(super) const DEFINITION: FileToolDefinition =
    FileToolDefinition { spec: tool_spec, is_read_only: false, run, normalize: normalized, adds_no_mark };

fn tool_spec() -> ToolSpec {
    let edit = json!({
        "type": "object",
        "properties": {"oldText": {"type": "string"}, "newText": {"type": "string"}},
        "required": ["oldText", "newText"],
    });
    let properties = json!({"path": {"type": "string"}, "edits": {"type": "array", "items": edit}});
    let description = "Replace exact text in a file. Each oldText must occur exactly once in the original \
                       and not overlap another. Encoding and line ends are kept.";
    spec("edit", description, properties, &["path", "edits"])
}

struct Edit {
    old: String,
    new: String,
}

fn run(call: &FileCall) -> Result<ToolOutput, String> {
    let given = call.arguments.text("path")?;
    let edits = edits(&call.arguments)?;
    let path = call.context.resolve(&given, Access::Write)?;
    let failed = |cause: String| format!("cannot edit {given}: {cause}. Nothing was changed.");
    let old = load(&call.context, &path).map_err(|cause| failed(cause.to_string()))?;
    let new = apply(&old, &edits).map_err(|error| {
        let has_mark = edits.iter().any(|edit| edit.old.contains(MARK));
        match error.missing {
            _ if has_mark && call.context.redactor.is_in(old.text()) => failed(hidden_secret()),
            Some(wanted) => format!("{} {}", failed(error.message), nearest(&call.context, &path, old.text(), &wanted)),
            None => failed(error.message),
        }
    })?;
    call.check_cancel()?;
    call.context.sandbox.write(&path, new.bytes()).map_err(|cause| failed(cause.to_string()))?;
    let text = format!("Made {} {} in {given}", edits.len(), if edits.len() == 1 { "edit" } else { "edits" });
    Ok(ToolOutput { diff: diff(&call.context, &given, old.text(), new.text()), ..ToolOutput::text(text) })
}

/// The text that the edits in `input` would leave; None if they would fail.
pub(super) fn outcome(file: &TextFile, input: &Value) -> Option<String> {
    Some(apply(file, &edits(&Arguments::new(input.clone(), tool_spec)).ok()?).ok()?.text().to_owned())
}

/// An `oldText` must match the file itself, so a mark in it is one that the file really has.
fn adds_no_mark(mark: &str, arguments: &Arguments, _: &ToolContext) -> bool {
    let keeps = |edit: &Edit| edit.new.matches(mark).count() <= edit.old.matches(mark).count();
    edits(arguments).is_ok_and(|edits| edits.iter().all(keeps))
}

/// Input that cannot be read is left for validation to refuse.
fn normalized(input: Value) -> Value {
    let Ok(edits) = edits(&Arguments::new(input.clone(), tool_spec)) else { return input };
    let edits: Vec<_> = edits.iter().map(|edit| json!({"oldText": edit.old, "newText": edit.new})).collect();
    json!({"path": input["path"], "edits": edits})
}

/// Also takes the list as JSON text, one edit in place of a list, and `oldText` and `newText` at the top level.
fn edits(arguments: &Arguments) -> Result<Vec<Edit>, String> {
    let malformed = || arguments.invalid("edits", "must be a list of at least one edit");
    let listed = match arguments.get("edits") {
        Some(Value::String(json)) => serde_json::from_str(json).map_err(|_| malformed())?,
        Some(value) => value.clone(),
        None => json!([]),
    };
    let listed = match listed {
        Value::Array(items) => items,
        item @ Value::Object(_) => vec![item],
        _ => return Err(malformed()),
    };
    let edit = |fields: &Arguments| Ok(Edit { old: fields.text("oldText")?, new: fields.text("newText")? });
    let mut edits = listed.into_iter().map(|item| edit(&arguments.nested(item))).collect::<Result<Vec<_>, String>>()?;
    if arguments.get("oldText").or(arguments.get("newText")).is_some() {
        edits.push(edit(arguments)?);
    }
    if edits.is_empty() { Err(malformed()) } else { Ok(edits) }
}

fn apply(file: &TextFile, edits: &[Edit]) -> Result<TextFile, EditError> {
    let label = |index: usize| if edits.len() == 1 { "oldText".into() } else { format!("edits[{index}].oldText") };
    let mut found = vec![];
    for (index, edit) in edits.iter().enumerate() {
        let (old, new) = (file.normalize(&edit.old), file.normalize(&edit.new));
        let range = locate(file.text(), &old)
            .map_err(|error| EditError { message: format!("{} {}", label(index), error.message), ..error })?;
        let own = &file.text()[range.clone()];
        found.push((range, index, if own == old { new } else { near_match::with_own_spelling(own, &new) }));
    }
    found.sort_by_key(|(range, ..)| range.start);
    if let Some(pair) = found.windows(2).find(|pair| pair[0].0.end > pair[1].0.start) {
        return Err(format!("{} and {} overlap; merge them into one edit", label(pair[0].1), label(pair[1].1)).into());
    }
    let replacements: Vec<_> =
        found.iter().map(|(range, _, text)| Replacement { range: range.clone(), text }).collect();
    let changed = file.replace(&replacements)?;
    if changed.bytes() == file.bytes() {
        return Err("newText is the same as oldText".to_owned().into());
    }
    Ok(changed)
}

/// The one place where `wanted` is, or what is wrong with it, in words that follow its label.
fn locate(text: &str, wanted: &str) -> Result<Range<usize>, EditError> {
    if wanted.is_empty() && !text.is_empty() {
        return Err("is empty; give text to replace, or use write".to_owned().into());
    }
    let line_at = |offset: usize| text[..offset].matches('\n').count() + 1;
    let ambiguous = |places: String| {
        EditError::from(format!("occurs more than once ({places}); add nearby text to make it unique"))
    };
    let find_from = |start: usize| memchr::memmem::find(text.as_bytes().get(start..)?, wanted.as_bytes());
    match find_from(0) {
        Some(first) if find_from(first + 1).is_none() => Ok(first..first + wanted.len()),
        Some(first) => {
            let last = text.rfind(wanted).unwrap_or(first);
            Err(ambiguous(format!("first on line {}, last on line {}", line_at(first), line_at(last))))
        }
        None => match &near_match::look_alikes(text, wanted)[..] {
            [] => Err(EditError { message: "was not found".into(), missing: Some(wanted.to_owned()) }),
            [only] => Ok(only.clone()),
            [first, second, ..] => {
                Err(ambiguous(format!("on lines {} and {}", line_at(first.start), line_at(second.start))))
            }
        },
    }
}

/// Why edits cannot be made.
struct EditError {
    message: String,
    /// The `oldText` that is not in the file, if that is why.
    missing: Option<String>,
}

impl From<String> for EditError {
    fn from(message: String) -> Self {
        Self { message, missing: None }
    }
}

/// What to tell a model whose `oldText` is not in the file.
fn nearest(context: &ToolContext, path: &Path, text: &str, wanted: &str) -> String {
    // Some lines of a private key would not be known for a secret without its header.
    let lines = near_match::nearest_lines(&context.redactor.text(text), wanted);
    match lines.filter(|_| context.ask_guard(path, Access::Read).is_ok()) {
        Some((number, lines)) => {
            let squeeze = |text: &str| text.split_whitespace().collect::<String>();
            let how = if squeeze(&lines).contains(&squeeze(wanted)) { ", differs only in whitespace" } else { "" };
            format!("The nearest text, from line {number}{how}:\n{lines}")
        }
        None => "Read the file and copy the text exactly.".into(),
    }
}
