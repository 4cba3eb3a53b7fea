//! Keeps the order of a settings file's lines. `toml_edit` has no place for it: it prints dotted keys table by table,
//! so that `a.x`, `b`, `a.y` would come back as `a.x`, `a.y`, `b`.

use std::collections::BTreeMap;

use toml_edit::{Document, Item, Table};

use super::Key;

/// A `[header]`, or a `key = value` outside of braces.
pub(super) struct Statement {
    pub key: Key,
    is_header: bool,
    /// The offset of the end of the header or the value.
    end: usize,
}

/// In the order of the text. None if the text is no TOML.
pub(super) fn statements(text: &str) -> Option<Vec<Statement>> {
    let mut found = Vec::new();
    collect(Document::parse(text).ok()?.as_table(), &[], &mut found);
    found.sort_by_key(|statement| statement.end);
    Some(found)
}

fn collect(table: &Table, path: &[String], found: &mut Vec<Statement>) {
    if let Some(header) = table.span().filter(|_| !path.is_empty() && !table.is_implicit()) {
        found.push(Statement { key: Key(path.to_vec()), is_header: true, end: header.end });
    }
    for (name, item) in table {
        let path = [path, &[name.to_owned()]].concat();
        match item {
            Item::Table(inner) => collect(inner, &path, found),
            Item::ArrayOfTables(tables) => {
                for (index, inner) in tables.iter().enumerate() {
                    collect(inner, &[&path[..], &[index.to_string()]].concat(), found);
                }
            }
            _ => found.extend(item.span().map(|value| Statement { key: Key(path), is_header: false, end: value.end })),
        }
    }
}

/// `printed`, with the keys under each header in the order of `original`, and a new key last.
/// `removed` is a key that only `original` has, with the comments to leave where it was.
pub(super) fn in_original_order(printed: &str, original: &str, removed: Option<(&Key, &str)>) -> Option<String> {
    let ranks: BTreeMap<Key, usize> = statements(original)?.into_iter().map(|old| old.key).zip(0..).collect();
    // Each statement's lines, with the comments above it.
    let mut pieces = Vec::new();
    let mut start = 0;
    for statement in statements(printed)? {
        let end = statement.end + printed[statement.end..].find('\n')? + 1;
        pieces.push((statement, &printed[start..end]));
        start = end;
    }
    for section in pieces.split_mut(|(statement, _)| statement.is_header) {
        section.sort_by_key(|(statement, _)| ranks.get(&statement.key).unwrap_or(&usize::MAX));
    }
    let mut lines: Vec<_> = pieces.into_iter().map(|(_, lines)| lines).collect();
    if let Some((key, comments)) = removed {
        lines.insert(lines.len().min(*ranks.get(key)?), comments);
    }
    let mut text = lines.concat() + &printed[start..];
    if !original.is_empty() && !original.ends_with('\n') && text.ends_with('\n') {
        text.pop();
    }
    Some(text)
}
