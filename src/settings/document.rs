//! Sets or removes one key of a settings file through `toml_edit`, and keeps the comments that it would drop.

use toml_edit::{DocumentMut, InlineTable, Item, RawString, Table, TableLike, Value};

use super::Key;
use super::statements::{in_original_order, statements};

/// None if the text is no TOML, or a part of the key is a value in it.
pub(super) fn set(text: &str, key: &Key, mut value: Value) -> Option<String> {
    let mut document: DocumentMut = text.parse().ok()?;
    match item_at(document.as_item_mut(), &key.0) {
        Some(Item::Value(old)) if !old.as_inline_table().is_some_and(InlineTable::is_dotted) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        Some(_) => return set(&remove(text, key)?, key, value),
        None => insert(&mut document, text, key, value)?,
    }
    in_original_order(&document.to_string(), text, None)
}

/// Comments above the key and after its value stay. None if the text is no TOML or lacks the key.
pub(super) fn remove(text: &str, key: &Key) -> Option<String> {
    let mut document: DocumentMut = text.parse().ok()?;
    let (name, above) = key.0.split_last()?;
    let mut comments = None;
    if let Some((braces, path)) = enclosing_braces(&mut document, key) {
        remove_from_braces(braces, path)?;
    } else if let (before, Some(after)) = take(item_at(document.as_item_mut(), above)?, name)? {
        comments = Some(match after.trim_start() {
            "" => before.trim_end_matches([' ', '\t']).to_owned(),
            comment => format!("{before}{comment}\n"),
        });
    }
    in_original_order(&document.to_string(), text, comments.as_deref().map(|comments| (key, comments)))
}

fn insert(document: &mut DocumentMut, text: &str, key: &Key, mut value: Value) -> Option<()> {
    let (name, above) = key.0.split_last()?;
    if let Some((braces, _)) = enclosing_braces(document, key) {
        detach_closing_space(braces);
        value.decor_mut().set_suffix("");
    }
    let mut before_key = String::new();
    if above.is_empty() && document.get_values().is_empty() {
        before_key = take_opening_comments(document, text).unwrap_or_default();
    }
    let mut table = document.as_item_mut();
    for part in above {
        let new = new_table_in(table);
        table = table.as_table_like_mut()?.entry(part).or_insert(new);
    }
    let needs_header = table.as_table().is_some_and(|table| table.is_implicit() && !table.is_dotted());
    let table = table.as_table_like_mut()?;
    table.insert(name, Item::Value(value));
    if !before_key.is_empty() {
        table.key_mut(name)?.leaf_decor_mut().set_prefix(before_key);
    }
    if needs_header {
        // A new header goes at the very end, below any last comments and an empty line.
        let gap = if text.trim().is_empty() || text.ends_with("\n\n") { "" } else { "\n" };
        let before_header = take_closing_comments(document) + gap;
        let table = item_at(document.as_item_mut(), above)?.as_table_mut()?;
        table.set_position(Some(isize::MAX));
        table.decor_mut().set_prefix(before_header);
    }
    Some(())
}

/// Inside braces or below a dotted key, a table can only be made by dotted keys.
fn new_table_in(parent: &Item) -> Item {
    let Some(parent) = parent.as_table() else {
        let mut table = InlineTable::new();
        table.set_dotted(true);
        return Item::Value(table.into());
    };
    let mut table = Table::new();
    table.set_implicit(true);
    table.set_dotted(parent.is_dotted());
    Item::Table(table)
}

/// The comments that must stay above a file's first top-level key. A comment right above a header is the header's.
fn take_opening_comments(document: &mut DocumentMut, text: &str) -> Option<String> {
    let Some(first) = statements(text)?.into_iter().next() else { return Some(take_closing_comments(document)) };
    let header = item_at(document.as_item_mut(), &first.key.0)?.as_table_mut()?.decor_mut();
    let mut opening = owned(header.prefix());
    let of_header = opening.split_off(opening.rfind("\n\n").map_or(0, |gap| gap + 2));
    header.set_prefix(format!("\n{of_header}"));
    Some(opening)
}

fn take_closing_comments(document: &mut DocumentMut) -> String {
    let comments = owned(Some(document.trailing()));
    document.set_trailing("");
    if comments.is_empty() || comments.ends_with('\n') { comments } else { comments + "\n" }
}

/// The innermost `{ }` that the key is in or would go into, and the rest of the key from there.
fn enclosing_braces<'a>(document: &'a mut DocumentMut, key: &'a Key) -> Option<(&'a mut Item, &'a [String])> {
    let depth = (1..key.0.len()).rfind(|&depth| {
        let item = item_at(document.as_item_mut(), &key.0[..depth]);
        item.is_some_and(|item| item.as_inline_table().is_some_and(|table| !table.is_dotted()))
    })?;
    Some((item_at(document.as_item_mut(), &key.0[..depth])?, &key.0[depth..]))
}

/// The key's comments go in front of the next key, or else of the closing brace.
fn remove_from_braces(braces: &mut Item, path: &[String]) -> Option<()> {
    detach_closing_space(braces);
    let next = paths_in(braces).into_iter().skip_while(|other| other != path).nth(1);
    let (name, above) = path.split_last()?;
    let (before, after) = take(item_at(braces, above)?, name)?;
    let around = before + &after.unwrap_or_default();
    if !around.contains('#') {
        return Some(());
    }
    let joined = |rest: String| format!("{}\n{}", around.trim_end(), rest.strip_prefix('\n').unwrap_or(&rest));
    if let Some((name, above)) = next.as_deref().and_then(<[String]>::split_last) {
        let mut next = item_at(braces, above)?.as_table_like_mut()?.key_mut(name)?;
        let prefix = joined(owned(next.leaf_decor().prefix()));
        next.leaf_decor_mut().set_prefix(prefix);
    } else {
        let braces = braces.as_inline_table_mut()?;
        braces.set_trailing(joined(owned(Some(braces.trailing()))));
    }
    Some(())
}

/// Gives the space before `}` to the table. The parser gives it to the last value, which may not stay the last.
fn detach_closing_space(braces: &mut Item) {
    let last = paths_in(braces).pop().and_then(|path| item_at(braces, &path)?.as_value_mut());
    let space = match last.map(Value::decor_mut) {
        Some(decor) if owned(decor.suffix()) == " " => {
            decor.set_suffix("");
            " "
        }
        Some(_) => "",
        None => " ",
    };
    if let Some(braces) = braces.as_inline_table_mut().filter(|braces| owned(Some(braces.trailing())).is_empty()) {
        braces.set_trailing(space);
    }
}

fn paths_in(table: &Item) -> Vec<Vec<String>> {
    let values = table.as_table_like().map(TableLike::get_values).unwrap_or_default();
    values.into_iter().map(|(path, _)| path.iter().map(|part| part.get().to_owned()).collect()).collect()
}

/// Removes a key. Gives the white space and comments before it, and those after its value unless it is a table.
fn take(table: &mut Item, name: &str) -> Option<(String, Option<String>)> {
    let table = table.as_table_like_mut()?;
    let before = owned(table.key(name)?.leaf_decor().prefix());
    let after = table.remove(name)?.as_value().map(|value| owned(value.decor().suffix()));
    Some((before, after))
}

fn item_at<'a>(root: &'a mut Item, path: &[String]) -> Option<&'a mut Item> {
    path.iter().try_fold(root, |item, part| item.as_table_like_mut()?.get_mut(part))
}

fn owned(decor: Option<&RawString>) -> String {
    decor.and_then(RawString::as_str).unwrap_or_default().to_owned()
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
            ("# mine\n", "x", "# mine\nx = 9\n"),
            ("# mine\n", "a.x", "# mine\n\n[a]\nx = 9\n"),
            ("a = {}\n", "a.x", "a = { x = 9 }\n"),
            ("[a.b]\nx = 1\n", "a.b", "[a]\nb = 9\n"),
        ] {
            assert_eq!(set(before, &Key::parse(key), 9.into()).unwrap(), after);
        }
    }

    #[test]
    fn a_removed_key_leaves_its_comments_where_they_were() {
        for (before, key, after) in [
            ("a.x = 1\n# on b\n  b = 2 # two\na.y = 3\n", "b", "a.x = 1\n# on b\n  # two\na.y = 3\n"),
            ("[a]\n# on x\nx = 1\n\n[b]\n", "a.x", "[a]\n# on x\n\n[b]\n"),
            ("a = { x = 1, y = 2 }\n", "a.y", "a = { x = 1 }\n"),
            ("a = {\n  # on x\n  x = 1,\n  y = 2,\n}\n", "a.x", "a = {\n  # on x\n  y = 2,\n}\n"),
        ] {
            assert_eq!(remove(before, &Key::parse(key)).unwrap(), after);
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
        let entries = file::entries(text, Path::new(text), &Registry::core()).unwrap();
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
                    text = set(&text, &key, i64::from(value).into()).unwrap();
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
