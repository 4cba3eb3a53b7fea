//! Changes one key in TOML text and leaves every other byte alone. Printing a parsed document
//! again would not: it gathers dotted keys, and drops the comments above a key that is removed.

use std::ops::Range;

use toml_edit::{Document, DocumentMut, Item, TableLike};

use super::Key;

/// The table that a key's line belongs in: the root, one with a header, or one in braces.
struct Owner<'a> {
    item: &'a Item,
    depth: usize,
    /// Whether the key's own table, or one above it, is made by dotted keys and so can have no header.
    has_dotted_part: bool,
}

impl<'a> Owner<'a> {
    fn of(root: &'a Item, key: &Key) -> Self {
        let (mut owner, mut item) = (Self { item: root, depth: 0, has_dotted_part: false }, root);
        for (place, part) in key.0[..key.0.len() - 1].iter().enumerate() {
            let Some(inner) = item.get(part).filter(|inner| inner.is_table_like()) else { break };
            item = inner;
            if item.as_table_like().is_some_and(TableLike::is_dotted) {
                owner.has_dotted_part = true;
            } else if !item.as_table().is_some_and(toml_edit::Table::is_implicit) {
                owner = Self { item, depth: place + 1, has_dotted_part: false };
            }
        }
        owner
    }

    /// Where each of its values ends, those of dotted keys too.
    fn value_ends(&self) -> impl Iterator<Item = usize> {
        let values = self.item.as_table_like().map(TableLike::get_values).unwrap_or_default();
        values.into_iter().filter_map(|(_, value)| Some(value.span()?.end))
    }
}

/// Gives `key` the TOML `value`. None if the text is no TOML.
pub(super) fn set(text: &str, key: &Key, value: &str) -> Option<String> {
    let document = Document::parse(text).ok()?;
    match item_at(document.as_item(), key) {
        None => insert(text, document.as_item(), key, value),
        Some(item) => match written_whole(item) {
            Some(span) => Some(spliced(text, span, value)),
            None => set(&remove(text, key)?, key, value),
        },
    }
}

/// Comments above the key and after its value stay. None if the text is no TOML or lacks the key.
pub(super) fn remove(text: &str, key: &Key) -> Option<String> {
    let document = Document::parse(text).ok()?;
    let (name, above) = key.0.split_last()?;
    let Some(value) = written_whole(item_at(document.as_item(), key)?) else {
        let mut document: DocumentMut = document.into_mut();
        let parent = above.iter().try_fold(document.as_item_mut(), |item, part| item.get_mut(part))?;
        parent.as_table_like_mut()?.remove(name)?;
        return Some(document.to_string());
    };
    let owner = Owner::of(document.as_item(), key);
    if owner.item.is_inline_table() {
        return remove_from_braces(text, &owner, value);
    }
    let (start, end) = (line_start(text, value.start), line_end(text, value.end));
    Some(match text[value.end..end].find('#') {
        Some(comment) => spliced(text, skip(text, start, " \t")..value.end + comment, ""),
        None => spliced(text, start..text.len().min(end + 1), ""),
    })
}

fn remove_from_braces(text: &str, owner: &Owner, value: Range<usize>) -> Option<String> {
    let before = owner.value_ends().filter(|&end| end <= value.start).max();
    let mut start = skip(text, before.unwrap_or(owner.item.span()?.start + 1), " \t\n,");
    while text[start..].starts_with('#') {
        start = skip(text, line_end(text, start), " \t\n,");
    }
    let mut after = skip(text, value.end, " \t\n");
    while text[after..].starts_with('#') {
        after = skip(text, line_end(text, after), " \t\n");
    }
    let is_plain = |gap: Range<usize>| !text[gap].contains(['\n', '#']);
    Some(match before {
        _ if text[after..].starts_with(',') && is_plain(value.end..after) => {
            spliced(text, start..skip(text, after + 1, " \t"), "")
        }
        _ if text[after..].starts_with(',') => spliced(text, start..after + 1, &text[value.end..after]),
        Some(before) if is_plain(before..start) => spliced(text, before..value.end, ""),
        _ => spliced(text, start..value.end, ""),
    })
}

fn insert(text: &str, root: &Item, key: &Key, value: &str) -> Option<String> {
    let owner = Owner::of(root, key);
    let pair = format!("{} = {value}", Key(key.0[owner.depth..].to_vec()));
    let last_value = owner.value_ends().max();
    let at = |place: usize, new: String| Some(spliced(text, place..place, &new));
    if owner.item.is_inline_table() {
        return match last_value {
            Some(end) => at(end, format!(", {pair}")),
            None => at(owner.item.span()?.start + 1, format!(" {pair} ")),
        };
    }
    let (name, above) = key.0.split_last()?;
    if above.len() > owner.depth && !owner.has_dotted_part {
        let gap = if text.trim().is_empty() || text.ends_with("\n\n") { "" } else { "\n" };
        let (header, name) = (Key(above.to_vec()), Key(vec![name.clone()]));
        return Some(format!("{}{gap}[{header}]\n{name} = {value}\n", ended(text)));
    }
    let header = || Some(owner.item.span().filter(|_| owner.depth > 0)?.start);
    match (last_value.or_else(header), first_table(text)) {
        (Some(last), _) => at(line_end(text, last), format!("\n{pair}")),
        (None, Some(table)) => at(table, format!("{pair}\n\n")),
        (None, None) => Some(format!("{}{pair}\n", ended(text))),
    }
}

/// In text with no value above its first header: where that header, or the comment on it, starts.
fn first_table(text: &str) -> Option<usize> {
    let (mut start, mut end) = (0, 0);
    for line in text.split_inclusive('\n') {
        end += line.len();
        match line.trim_start().chars().next() {
            Some('[') => return Some(start),
            Some('#') => {}
            _ => start = end,
        }
    }
    None
}

fn item_at<'a>(root: &'a Item, key: &Key) -> Option<&'a Item> {
    key.0.iter().try_fold(root, |item, part| item.get(part))
}

/// The place of a value that stands after one `=`, unlike a table that headers or dotted keys make.
fn written_whole(item: &Item) -> Option<Range<usize>> {
    item.as_value().filter(|_| !item.as_table_like().is_some_and(TableLike::is_dotted))?.span()
}

fn spliced(text: &str, range: Range<usize>, new: &str) -> String {
    [&text[..range.start], new, &text[range.end..]].concat()
}

fn ended(text: &str) -> String {
    if text.is_empty() || text.ends_with('\n') { text.to_owned() } else { format!("{text}\n") }
}

fn skip(text: &str, from: usize, characters: &str) -> usize {
    text.len() - text[from..].trim_start_matches(|c| characters.contains(c)).len()
}

fn line_start(text: &str, within: usize) -> usize {
    text[..within].rfind('\n').map_or(0, |end| end + 1)
}

fn line_end(text: &str, within: usize) -> usize {
    text[within..].find('\n').map_or(text.len(), |length| within + length)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::path::Path;

    use proptest::prelude::*;

    use super::*;
    use crate::settings::file;
    use crate::settings::registry::Registry;

    #[test]
    fn a_new_key_goes_where_a_person_would_put_it() {
        for (before, key, after) in [
            ("", "a.b", "[a]\nb = 9\n"),
            ("# top\n\n# on a\n[a]\n", "x", "# top\n\nx = 9\n\n# on a\n[a]\n"),
            ("a.x = 1\nb = 2\na.y = 3 # y", "a.z", "a.x = 1\nb = 2\na.y = 3 # y\na.z = 9"),
            ("[a] # a\n\n[b]\n", "a.x", "[a] # a\nx = 9\n\n[b]\n"),
            ("a = { x = 1 } # a\n", "a.y.z", "a = { x = 1, y.z = 9 } # a\n"),
            ("[a.b]\nx = 1\n", "a.y", "[a.b]\nx = 1\n\n[a]\ny = 9\n"),
            ("[a.b]\nx = 1\n", "a.b", "[a]\nb = 9\n"),
        ] {
            assert_eq!(set(before, &Key::parse(key), "9").unwrap(), after);
        }
    }

    const KEYS: [&str; 9] = ["x", "y", "a.x", "a.y", "a.b.x", "a.b.y", "a.\"c.d\".x", "e.x", "e.f.y"];
    const LAYOUTS: [&str; 6] = [
        "",
        "# 1\nx = 0 # 2\na.x = 0\n# 3\ne.x = 0\na.b.y = 0",
        "a = { x = 0, b = { x = 0, y = 0 }, y = 0 } # 1\ne = {}\n",
        "# 1\n[a.b] # 2\n  x = 0\n\n# 3\n[a]\ny = 0 # 4\n[e]\nf.y = 0\n",
        "a = {\n  # 1\n  b.x = 0, # 2\n  x = 0 # 3\n  , b.y = 0,\n}\n",
        "a.x = 0 # 1\n[a.b]\ny = 0\n",
    ];

    fn values(text: &str) -> BTreeMap<Key, serde_json::Value> {
        let entries = file::entries(text, Path::new(text), &Registry::new(vec![])).unwrap();
        entries.into_iter().map(|entry| (entry.written, entry.value)).collect()
    }

    proptest! {
        #![proptest_config(crate::seeded(200))]

        #[test]
        fn any_run_of_changes_keeps_the_comments_and_the_other_values(
            layout in prop::sample::select(&LAYOUTS[..]),
            changes in prop::collection::vec((prop::sample::select(&KEYS[..]), any::<Option<u8>>()), 1..12),
        ) {
            let (mut text, mut expected) = (layout.to_owned(), values(layout));
            for (key, value) in changes {
                let key = Key::parse(key);
                if let Some(value) = value {
                    text = set(&text, &key, &value.to_string()).unwrap();
                    expected.insert(key, value.into());
                } else if expected.remove(&key).is_some() {
                    text = remove(&text, &key).unwrap();
                }
                prop_assert_eq!(&values(&text), &expected);
                prop_assert_eq!(text.matches("# ").count(), layout.matches("# ").count());
            }
        }
    }
}
