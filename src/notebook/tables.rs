//! Tables with rows, which pages show and refer to.

use std::collections::HashMap;

use serde_json::{Map, Value, json};

use super::blocks::{self, Ref};
use super::{Notebook, invalid, is_word};
use crate::protocol::{Context, Error, Kind, Result};
use crate::settings::plain;

const MAX_COLUMNS: usize = 2000;
/// Each row repeats the names of its columns, and each ref its value, so a small page can make a huge result.
const MAX_REPEATED_BYTES: usize = 256 << 20;

type Row = Map<String, Value>;

/// The tables that refs have looked through. Each has its rows by `#ID`, and by name.
pub(super) type Indexes = HashMap<String, HashMap<String, Value>>;

/// What rows with these columns take as JSON, even if their cells are empty.
pub(super) fn size_of_rows(columns: impl IntoIterator<Item = impl AsRef<str>>, rows: usize) -> usize {
    columns.into_iter().map(|name| name.as_ref().len() + r#""":"","#.len()).sum::<usize>().saturating_mul(rows)
}

pub(super) fn check_repeated(bytes: usize) -> Result<()> {
    if bytes > MAX_REPEATED_BYTES {
        let message = format!("the rows would take more than {} MiB as JSON", MAX_REPEATED_BYTES >> 20);
        return Err(Error::new(Kind::InputTooLarge, message).with_hint("split the table, or the page"));
    }
    Ok(())
}

fn check_columns(count: usize) -> Result<()> {
    if count > MAX_COLUMNS {
        return Err(Error::new(Kind::InputTooLarge, format!("a table may have at most {MAX_COLUMNS} columns")));
    }
    Ok(())
}

fn not_found(message: String) -> Error {
    Error::new(Kind::NotFound, message)
}

impl Notebook {
    fn columns(&self, table: &str) -> Result<Vec<String>> {
        let found = self.rows("SELECT columns FROM tables WHERE name = ?", [table])?.pop();
        found.and_then(|row| serde_json::from_str(row["columns"].as_str()?).ok()).ok_or_else(|| {
            not_found(format!("there is no table `{table:.80}`")).with_hint("make it with `vis notes create-table`")
        })
    }

    /// One that exists gets the columns that it lacks.
    pub(super) fn create_table(&self, table: &str, wanted: &[String]) -> Result<()> {
        if !is_word(table)
            || !table.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            || ["ideas", "edges"].contains(&table)
        {
            return Err(invalid(format!("`{table:.80}` cannot be the name of a new table"))
                .with_hint("use letters, digits, _ and -, and begin with a letter"));
        }
        self.write(|| {
            let mut columns = self.columns(table).unwrap_or_default();
            for name in wanted.iter().filter(|name| *name != "_id") {
                columns.extend((!columns.contains(name)).then(|| name.clone()));
                check_columns(columns.len())?;
            }
            Ok(self
                .db
                .execute("INSERT OR REPLACE INTO tables VALUES (?, ?)", (table, json!(columns).to_string()))
                .map(drop)?)
        })
    }

    /// All or none. Gives their ids, which count from 1 where rows have none.
    pub(super) fn insert(&self, table: &str, given: Value) -> Result<Vec<String>> {
        let rows = read_rows(given)?;
        self.write(|| {
            self.columns(table)?;
            let mut seen = std::collections::HashSet::new();
            self.create_table(
                table,
                &rows.iter().flat_map(Row::keys).filter(|key| seen.insert(*key)).cloned().collect::<Vec<_>>(),
            )?;
            let mut last: i64 = self.db.query_row(
                "SELECT ifnull(max(CAST(_id AS INTEGER)), 0) FROM cells WHERE name = ? AND _id NOT GLOB '*[^0-9]*'",
                [table],
                |row| row.get(0),
            )?;
            let add = |mut row: Row| {
                let id = row
                    .shift_remove("_id")
                    .filter(|id| !id.is_null() && id != "")
                    .map_or_else(|| last.saturating_add(1).to_string(), |id| plain(&id));
                last = last.max(id.parse().unwrap_or(0));
                match self.db.prepare_cached("INSERT OR IGNORE INTO cells VALUES (?, ?, ?)")?.execute((
                    table,
                    &id,
                    json!(row).to_string(),
                ))? {
                    0 => Err(Error::new(Kind::Conflict, format!("`{table}` has a row `{id}` already"))
                        .with_hint("leave out `_id`; no row was added")),
                    _ => Ok(id),
                }
            };
            rows.into_iter().map(add).collect()
        })
    }

    pub(super) fn table_rows(&self, table: &str) -> Result<Vec<Value>> {
        match table {
            "ideas" => self.all_ideas(),
            "edges" => self.edges(None),
            _ => {
                self.whole_rows(table, self.rows("SELECT _id, data FROM cells WHERE name = ? ORDER BY rowid", [table])?)
            }
        }
    }

    fn whole_rows(&self, table: &str, stored: Vec<Value>) -> Result<Vec<Value>> {
        let columns = self.columns(table)?;
        check_repeated(size_of_rows(&columns, stored.len()))?;
        let whole = |row: Value| {
            let data: Value = serde_json::from_str(row["data"].as_str().unwrap_or_default()).unwrap_or_default();
            [("_id", &row["_id"])]
                .into_iter()
                .chain(columns.iter().map(|name| (&**name, &data[name])))
                .map(|(name, cell)| (name, cell.clone()))
                .collect()
        };
        Ok(stored.into_iter().map(whole).collect())
    }

    /// By `_id`; without a `#`, by the first column that holds text too.
    pub(super) fn referred_row(&self, Ref { db, row, .. }: &Ref, indexes: &mut Indexes) -> Result<Value> {
        let id = row.trim_start_matches('#');
        let mut look_up = |key: &str| {
            if !indexes.contains_key(db) {
                indexes.insert(db.clone(), index(self.table_rows(db)?));
            }
            Ok::<_, Error>(indexes[db].get(key).cloned())
        };
        let mut found = match &**db {
            "ideas" => self.idea(id)?,
            "edges" => look_up(&format!("#{id}"))?,
            _ => self
                .whole_rows(db, self.rows("SELECT _id, data FROM cells WHERE name = ? AND _id = ?", [db, id])?)?
                .pop(),
        };
        if found.is_none() && id == row {
            found = look_up(id)?;
        }
        found.ok_or_else(|| not_found(format!("`{db}` has no row `{row}`")))
    }

    pub(super) fn set_ref(&self, token: &str, value: String) -> Result<()> {
        let found = blocks::refs(token).pop().filter(|found| found.token == token.trim() && found.two_way);
        let found = found.ok_or_else(|| {
            invalid(format!("`{token:.80}` is no two-way ref")).with_hint("write !TABLE::#ROW::FIELD=")
        })?;
        self.write(|| {
            let mut row = self.referred_row(&found, &mut Indexes::new())?;
            let is_fixed = found.db == "edges"
                || found.field == "_id"
                || found.db == "ideas" && ["seq", "created"].contains(&&*found.field);
            let cell = row.get_mut(&found.field).filter(|_| !is_fixed);
            let cell =
                cell.ok_or_else(|| invalid(format!("`{}` has no field `{}` that can be set", found.db, found.field)))?;
            // A number stays a number, and a flag a flag.
            let typed = serde_json::from_str::<Value>(&value)
                .ok()
                .filter(|new| cell.is_number() && new.is_number() || cell.is_boolean() && new.is_boolean());
            *cell = typed.unwrap_or(value.into());
            if found.db == "ideas" {
                return self.update_idea(&row);
            }
            Ok(self
                .db
                .execute(
                    "UPDATE cells SET data = ? WHERE name = ? AND _id = ?",
                    (row.to_string(), &found.db, row["_id"].as_str()),
                )
                .map(drop)?)
        })
    }
}

/// Of several rows with one key, the first counts.
fn index(rows: Vec<Value>) -> HashMap<String, Value> {
    let mut index = HashMap::new();
    for row in rows.into_iter().rev() {
        let name = row.as_object().and_then(|cells| cells.values().skip(1).find_map(Value::as_str));
        index.extend(name.filter(|name| !name.starts_with('#')).map(|name| (name.to_owned(), row.clone())));
        index.insert(format!("#{}", plain(&row["_id"])), row);
    }
    index
}

/// An object or a list of them; or text that is JSON, JSON lines or CSV.
fn read_rows(given: Value) -> Result<Vec<Row>> {
    let objects = |value| match value {
        Value::Object(row) => Ok(vec![row]),
        other => serde_json::from_value(other).or_kind(Kind::InvalidInput, || "each row must be an object".into()),
    };
    match given {
        Value::String(text) => {
            let text = text.trim_start_matches('\u{feff}');
            if !text.trim_start().starts_with(['[', '{']) {
                return read_csv(text);
            }
            let values: Vec<Value> = serde_json::Deserializer::from_str(text)
                .into_iter()
                .collect::<Result<_, _>>()
                .or_kind(Kind::InvalidInput, || "the rows are not JSON".into())?;
            Ok(values.into_iter().map(objects).collect::<Result<Vec<_>>>()?.concat())
        }
        other => objects(other),
    }
}

/// Its cells are text. The first line names the columns, and shows which delimiter is meant.
fn read_csv(text: &str) -> Result<Vec<Row>> {
    let text = text.trim_start_matches(['\r', '\n']);
    let (stated, text) = text
        .strip_prefix("sep=")
        .and_then(|rest| rest.split_at_checked(1))
        .map_or((None, text), |(mark, rest)| (mark.bytes().next(), rest));
    let header = text.trim_start().lines().next().unwrap_or_default().split('"').step_by(2).collect::<String>();
    let likeliest =
        [b'|', b'\t', b';', b','].into_iter().max_by_key(|mark| header.bytes().filter(|byte| byte == mark).count());
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(stated.or(likeliest).unwrap_or(b','))
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes());
    let doing = || "the rows are neither JSON nor CSV".to_owned();
    let names = reader.headers().or_kind(Kind::InvalidInput, doing)?.clone();
    check_columns(names.iter().filter(|name| !["", "_id"].contains(name)).count())?;
    let mut seen = std::collections::HashSet::new();
    if let Some(name) = names.iter().find(|name| !name.is_empty() && !seen.insert(*name)) {
        return Err(invalid(format!("two columns are named `{name}`")).with_hint("rename one"));
    }
    let (mut rows, mut repeated) = (Vec::new(), 0);
    for record in reader.records() {
        let record = record.or_kind(Kind::InvalidInput, doing)?;
        if record.iter().enumerate().any(|(place, cell)| !cell.is_empty() && names.get(place).is_none_or(str::is_empty))
        {
            let line = record.position().map_or(0, csv::Position::line);
            return Err(invalid(format!("line {line} has a cell under no column's name"))
                .with_hint("name the column, or quote the cell"));
        }
        repeated += size_of_rows(names.iter().take(record.len()), 1);
        check_repeated(repeated)?;
        let cells = names
            .iter()
            .zip(&record)
            .filter(|(name, _)| !name.is_empty())
            .map(|(name, cell)| (name.to_owned(), cell.into()));
        rows.extend(record.iter().any(|cell| !cell.trim().is_empty()).then(|| cells.collect::<Row>()));
    }
    Ok(rows)
}
