//! `edit`: replaces unique pieces of a text file, all of them or none.

use std::ops::Range;

use serde_json::{Value, json};

use super::arguments::{Arguments, spec};
use super::file_tool::{Call, Definition};
use super::rewrite::{diff, hidden_secret, load};
use crate::file::{Replacement, TextFile};
use crate::protocol::ToolOutput;
use crate::sandbox::Access;
use crate::secret::MARK;

pub(super) const DEFINITION: Definition = Definition {
    spec: || {
        let edit = json!({
            "type": "object",
            "properties": {"oldText": {"type": "string"}, "newText": {"type": "string"}},
            "required": ["oldText", "newText"],
        });
        let properties = json!({"path": {"type": "string"}, "edits": {"type": "array", "items": edit}});
        let description = "Replace exact text in a file. Each oldText must occur exactly once in the original \
                           and not overlap another. Encoding and line ends are kept.";
        spec("edit", description, properties, &["path", "edits"])
    },
    is_read_only: false,
    run,
};

struct Edit {
    old: String,
    new: String,
}

fn run(call: &Call) -> Result<ToolOutput, String> {
    let given = call.arguments.text("path")?;
    let edits = edits(&call.arguments)?;
    let path = call.context.resolve(&given, Access::Write)?;
    let failed = |cause: String| format!("cannot edit {given}: {cause}. Nothing was changed.");
    let old = load(&call.context, &path).map_err(|cause| failed(cause.to_string()))?;
    let new = apply(&old, &edits).map_err(|fault| {
        let has_mark = edits.iter().any(|edit| edit.old.contains(MARK));
        failed(if has_mark && call.context.redactor.is_in(old.text()) { hidden_secret() } else { fault })
    })?;
    call.check_cancel()?;
    call.context.sandbox.write(&path, new.bytes()).map_err(|cause| failed(cause.to_string()))?;
    let text = format!("Made {} {} in {given}", edits.len(), if edits.len() == 1 { "edit" } else { "edits" });
    Ok(ToolOutput { diff: diff(&call.context, &given, old.text(), new.text()), ..ToolOutput::text(text) })
}

/// The text that the edits in `input` would leave; None if they would fail.
pub(super) fn outcome(file: &TextFile, input: &Value) -> Option<String> {
    Some(apply(file, &edits(&Arguments::new(input.clone(), DEFINITION.spec)).ok()?).ok()?.text().to_owned())
}

/// An `oldText` must match the file itself, so a mark in it is one that the file really has.
pub(super) fn only_keeps(mark: &str, arguments: &Arguments) -> bool {
    let keeps = |edit: &Edit| edit.new.matches(mark).count() <= edit.old.matches(mark).count();
    edits(arguments).is_ok_and(|edits| edits.iter().all(keeps))
}

/// Input that cannot be read is left for validation to refuse.
pub(super) fn normalized(input: Value) -> Value {
    let Ok(edits) = edits(&Arguments::new(input.clone(), DEFINITION.spec)) else { return input };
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

fn apply(file: &TextFile, edits: &[Edit]) -> Result<TextFile, String> {
    let label = |index: usize| if edits.len() == 1 { "oldText".into() } else { format!("edits[{index}].oldText") };
    let mut found = vec![];
    for (index, edit) in edits.iter().enumerate() {
        let range = locate(file.text(), &file.normalize(&edit.old));
        found.push((range.map_err(|fault| format!("{} {fault}", label(index)))?, index, file.normalize(&edit.new)));
    }
    found.sort_by_key(|(range, ..)| range.start);
    if let Some(pair) = found.windows(2).find(|pair| pair[0].0.end > pair[1].0.start) {
        return Err(format!("{} and {} overlap; merge them into one edit", label(pair[0].1), label(pair[1].1)));
    }
    let replacements: Vec<_> =
        found.iter().map(|(range, _, text)| Replacement { range: range.clone(), text }).collect();
    let changed = file.replace(&replacements)?;
    if changed.bytes() == file.bytes() {
        return Err("newText is the same as oldText".into());
    }
    Ok(changed)
}

/// The one place where `wanted` is, or what is wrong with it.
fn locate(text: &str, wanted: &str) -> Result<Range<usize>, String> {
    if wanted.is_empty() && !text.is_empty() {
        return Err("is empty; give text to replace, or use write".into());
    }
    let line_at = |offset: usize| text[..offset].matches('\n').count() + 1;
    let find_from = |start: usize| memchr::memmem::find(text.as_bytes().get(start..)?, wanted.as_bytes());
    match find_from(0) {
        Some(first) if find_from(first + 1).is_none() => Ok(first..first + wanted.len()),
        Some(first) => Err(format!(
            "occurs more than once (first on line {}, last on line {}); add nearby text to make it unique",
            line_at(first),
            line_at(text.rfind(wanted).unwrap_or(first))
        )),
        None => Err(match find_ignoring_whitespace(text, wanted) {
            Some(at) => format!("was not found, but the text at line {} differs only in whitespace", line_at(at)),
            None => "was not found; read the file and copy the text exactly".into(),
        }),
    }
}

fn find_ignoring_whitespace(text: &str, wanted: &str) -> Option<usize> {
    let squeeze = |text: &str| text.split_whitespace().collect::<String>();
    let wanted = Some(squeeze(wanted)).filter(|wanted| !wanted.is_empty())?;
    let squeezed = squeeze(text);
    let before = squeezed[..squeezed.find(&wanted)?].chars().count();
    text.char_indices().filter(|(_, c)| !c.is_whitespace()).nth(before).map(|(at, _)| at)
}
