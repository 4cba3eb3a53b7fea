//! Tables with rows, which pages show and refer to.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::blocks::{self, Ref};
use super::rows::{Row, check_repeated, read_rows, size_of_rows};
use super::{Notebook, columns, invalid, is_word};
use crate::protocol::{Error, Kind, Result};
use crate::settings::plain;

/// The tables that refs have looked through. Each has its rows by `#ID`, and by name.
pub(super) type RowIndexes = HashMap<String, HashMap<String, Value>>;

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

    /// A table that exists gets the columns that it lacks.
    pub(super) fn create_table(&self, table: &str, wanted: &[String]) -> Result<()> {
        if !is_word(table)
            || !table.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            || ["ideas", "edges"].contains(&table)
        {
            return Err(invalid(format!("`{table:.80}` cannot be the name of a new table"))
                .with_hint("use letters, digits, _ and -, and begin with a letter"));
        }
        columns::check_names(wanted.iter().map(String::as_str))?;
        self.write(|| {
            let mut columns = self.columns(table).unwrap_or_default();
            for name in wanted {
                columns::find_or_add(&mut columns, name)?;
            }
            self.store_columns(table, &columns)
        })
    }

    fn store_columns(&self, table: &str, columns: &[String]) -> Result<()> {
        self.db.execute("INSERT OR REPLACE INTO tables VALUES (?, ?)", (table, json!(columns).to_string()))?;
        Ok(())
    }

    /// The rows with their fields named as the table's columns are. Adds the columns that are new.
    fn fit_to_columns(&self, table: &str, rows: Vec<Row>) -> Result<Vec<Row>> {
        let mut columns = self.columns(table)?;
        let mut column_by_name = HashMap::new();
        for row in &rows {
            columns::check_names(row.keys().map(String::as_str))?;
            for name in row.keys() {
                if !column_by_name.contains_key(name) {
                    column_by_name.insert(name.clone(), columns::find_or_add(&mut columns, name)?);
                }
            }
        }
        self.store_columns(table, &columns)?;
        let renamed = |row: Row| row.into_iter().map(|(name, cell)| (column_by_name[&name].clone(), cell)).collect();
        Ok(rows.into_iter().map(renamed).collect())
    }

    /// Adds all of the rows or none. Gives their ids, which count from 1 where rows have none.
    pub(super) fn insert(&self, table: &str, given: Value) -> Result<Vec<String>> {
        let rows = read_rows(given)?;
        self.write(|| {
            let rows = self.fit_to_columns(table, rows)?;
            let mut last: i64 = self.db.query_row(
                "SELECT ifnull(max(CAST(_id AS INTEGER)), 0) FROM cells WHERE name = ? AND _id NOT GLOB '*[^0-9]*'",
                [table],
                |row| row.get(0),
            )?;
            let mut statement = self.db.prepare_cached("INSERT OR IGNORE INTO cells VALUES (?, ?, ?)")?;
            let mut ids = Vec::new();
            for mut row in rows {
                let id = match row.shift_remove("_id") {
                    Some(id) if !id.is_null() && id != "" => plain(&id),
                    _ => last.saturating_add(1).to_string(),
                };
                last = last.max(id.parse().unwrap_or(0));
                if statement.execute((table, &id, json!(row).to_string()))? == 0 {
                    return Err(Error::new(Kind::Conflict, format!("`{table}` has a row `{id}` already"))
                        .with_hint("leave out `_id`; no row was added"));
                }
                ids.push(id);
            }
            Ok(ids)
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
    pub(super) fn referred_row(&self, Ref { db, row, .. }: &Ref, indexes: &mut RowIndexes) -> Result<Value> {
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
            let mut row = self.referred_row(&found, &mut RowIndexes::new())?;
            let field = columns::field_of(&row, &found.field).unwrap_or(&found.field).to_owned();
            let is_fixed =
                found.db == "edges" || field == "_id" || found.db == "ideas" && ["seq", "created"].contains(&&*field);
            let cell = row.get_mut(&field).filter(|_| !is_fixed);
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
            let sql = "UPDATE cells SET data = ? WHERE name = ? AND _id = ?";
            self.db.execute(sql, (row.to_string(), &found.db, row["_id"].as_str()))?;
            Ok(())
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
