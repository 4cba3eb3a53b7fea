//! The names of a table's columns. Letter case and blanks around a name do not count.

use std::collections::HashMap;

use serde_json::Value;

use super::invalid;
use crate::protocol::{Error, Kind, Result};

const MAX_COLUMNS: usize = 2000;
/// Every table has this column, and none lists it.
const ID: &str = "_id";

/// The spelling, among `columns`, that `name` stands for. An exact one wins, since an older table may have two.
fn find<'a>(mut columns: impl Iterator<Item = &'a str> + Clone, name: &str) -> Option<&'a str> {
    let wanted = folded(name);
    columns.clone().find(|column| *column == name).or_else(|| columns.find(|column| folded(column) == wanted))
}

fn folded(name: &str) -> String {
    name.trim().to_lowercase()
}

/// The field of a row that `name` stands for.
pub(super) fn field_of<'a>(row: &'a Value, name: &str) -> Option<&'a str> {
    find(row.as_object()?.keys().map(String::as_str), name)
}

/// The column that `name` stands for, which is added if it is new.
pub(super) fn find_or_add(columns: &mut Vec<String>, name: &str) -> Result<String> {
    if let Some(column) = find(columns.iter().map(String::as_str).chain([ID]), name) {
        return Ok(column.to_owned());
    }
    check_count(columns.len() + 1)?;
    columns.push(name.trim().to_owned());
    Ok(name.trim().to_owned())
}

/// Refuses two names for one column, since one of their cells would be lost, and more names than a table may have.
pub(super) fn check_names<'a>(names: impl IntoIterator<Item = &'a str>) -> Result<()> {
    let mut seen = HashMap::new();
    for name in names {
        let message = match seen.insert(folded(name), name) {
            None => continue,
            Some(first) if first == name => format!("two columns are named `{name}`"),
            Some(first) => format!("the columns `{first}` and `{name}` differ only in letter case or blanks"),
        };
        return Err(invalid(message).with_hint("rename one"));
    }
    seen.remove(ID);
    check_count(seen.len())
}

fn check_count(count: usize) -> Result<()> {
    if count > MAX_COLUMNS {
        return Err(Error::new(Kind::InputTooLarge, format!("a table may have at most {MAX_COLUMNS} columns")));
    }
    Ok(())
}
