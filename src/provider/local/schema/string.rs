//! Regular expressions for the JSON strings that fit a schema's lengths and pattern.

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Look, Repetition};

use super::expression::{MAX_REPEATS, Object, count, repeats};

/// One character. There is no `\u`, which could spell half a surrogate pair.
const CHARACTER: &str = r#"(?:[^"\\\x00-\x1f]|\\["\\nrt])"#;

pub(super) fn expression(schema: &Object) -> Option<String> {
    let (min, max) = (count(schema, "minLength").unwrap_or(0), count(schema, "maxLength"));
    let content = match schema.get("pattern") {
        Some(pattern) => matching(pattern.as_str()?, min, max)?,
        None => {
            let max = max.map(|max| max.min(MAX_REPEATS));
            (min <= max.unwrap_or(MAX_REPEATS)).then(|| format!("{CHARACTER}{}", repeats(min, max)))?
        }
    };
    Some(format!("\"{content}\""))
}

fn matching(pattern: &str, min: u64, max: Option<u64>) -> Option<String> {
    let parsed = regex_syntax::parse(pattern).ok()?;
    let mut parts = match parsed.kind() {
        HirKind::Concat(parts) => parts.as_slice(),
        _ => std::slice::from_ref(&parsed),
    };
    parts = parts.strip_prefix(&[Hir::look(Look::Start)]).unwrap_or(parts);
    parts = parts.strip_suffix(&[Hir::look(Look::End)]).unwrap_or(parts);
    let plain = without_escapes(&Hir::concat(parts.to_vec()))?;
    // Only ASCII is left, so these lengths in bytes are lengths in characters.
    let (shortest, longest) = (plain.properties().minimum_len()?, plain.properties().maximum_len());
    let is_short_enough = max.is_none_or(|max| longest.is_some_and(|longest| longest as u64 <= max));
    (shortest as u64 >= min && is_short_enough).then(|| format!("(?:{plain})"))
}

/// Narrows a pattern to the ASCII that JSON writes as it is. Dialects agree on what classes mean there.
fn without_escapes(pattern: &Hir) -> Option<Hir> {
    let ranges = [(' ', '!'), ('#', '['), (']', '~')].map(|(first, last)| ClassUnicodeRange::new(first, last));
    let is_plain = |byte: &u8| ranges.iter().any(|range| (range.start()..=range.end()).contains(&char::from(*byte)));
    match pattern.kind() {
        HirKind::Empty => Some(Hir::empty()),
        HirKind::Literal(text) => text.0.iter().all(is_plain).then(|| pattern.clone()),
        HirKind::Class(Class::Unicode(class)) => {
            let mut plain = ClassUnicode::new(ranges);
            plain.intersect(class);
            (!plain.ranges().is_empty()).then(|| Hir::class(Class::Unicode(plain)))
        }
        HirKind::Class(Class::Bytes(_)) | HirKind::Look(_) => None,
        HirKind::Repetition(repetition) => {
            Some(Hir::repetition(Repetition { sub: Box::new(without_escapes(&repetition.sub)?), ..*repetition }))
        }
        HirKind::Capture(group) => without_escapes(&group.sub),
        HirKind::Concat(parts) => parts.iter().map(without_escapes).collect::<Option<_>>().map(Hir::concat),
        HirKind::Alternation(options) => {
            let options: Vec<_> = options.iter().filter_map(without_escapes).collect();
            (!options.is_empty()).then(|| Hir::alternation(options))
        }
    }
}
