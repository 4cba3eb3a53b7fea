//! A branch: Markdown pages, files, tables, a graph of ideas, and the definitions of sub-agents.

pub mod agents;
mod blocks;
mod calls;
mod columns;
mod files;
mod graph;
mod ideas;
mod pages;
mod programs;
mod reads;
mod rows;
mod tables;

use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::types::ValueRef;
use rusqlite::{Connection, Params};
use serde_json::Value;

#[cfg(feature = "fuzzing")]
pub use self::blocks::{Block, cells, parse, refs};
pub use self::calls::{IdeasCall, NotesCall};
pub use self::programs::add_requirements;
use crate::protocol::{Context, Error, Kind, Result, sha256_hex};
use crate::settings::{create_private_folder, variable};

const FORMAT: i64 = 1;
const MAX_NAME_BYTES: usize = 200;

/// Where a branch is, whether it has been made or not.
#[derive(Debug, Clone)]
pub struct Branch {
    pub id: String,
    pub folder: PathBuf,
}

impl Branch {
    /// `given`, else `AGENT_BRANCH_ID`, else the workspace's own.
    pub fn find(home: &Path, given: Option<&str>, workspace: &Path) -> Result<Self> {
        let named = given.map(str::to_owned).or_else(|| variable("AGENT_BRANCH_ID"));
        let id =
            named.unwrap_or_else(|| format!("workspace-{:.16}", sha256_hex(workspace.as_os_str().as_encoded_bytes())));
        let id = id.strip_prefix("branch_").unwrap_or(&id).to_owned();
        if !is_word(&id) {
            return Err(
                invalid(format!("`{id:.80}` cannot be the name of a branch")).with_hint("use letters, digits, _ and -")
            );
        }
        Ok(Self { folder: home.join("branches").join(&id), id })
    }
}

fn is_word(name: &str) -> bool {
    (1..=MAX_NAME_BYTES).contains(&name.len())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-')
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(Kind::InvalidInput, message)
}

pub struct Notebook {
    branch: Branch,
    /// The database's write lock also keeps the writers of pages apart.
    db: Connection,
}

impl Notebook {
    /// Makes the branch on first use.
    pub fn open(branch: Branch) -> Result<Self> {
        let doing = || format!("cannot open the branch in {}", branch.folder.display());
        create_private_folder(&branch.folder.join("notes")).or_kind(Kind::Io, doing)?;
        let db = Connection::open(branch.folder.join("notebook.db")).or_kind(Kind::Store, doing)?;
        db.busy_timeout(Duration::from_secs(120))?;
        let notebook = Self { branch, db };
        let format = || Ok::<i64, Error>(notebook.db.pragma_query_value(None, "user_version", |row| row.get(0))?);
        if format()? == 0 {
            notebook.write(|| if format()? == 0 { notebook.begin() } else { Ok(()) })?;
        }
        match format()? {
            FORMAT => Ok(notebook),
            _ => Err(Error::new(Kind::Store, "a newer vis made this branch").with_hint("upgrade vis")),
        }
    }

    fn begin(&self) -> Result<()> {
        self.db.execute_batch(include_str!("schema.sql"))?;
        self.db.pragma_update(None, "user_version", FORMAT)?;
        self.make_first_page()
    }

    /// One writer at a time. It may be nested.
    fn write<T>(&self, body: impl FnOnce() -> Result<T>) -> Result<T> {
        if !self.db.is_autocommit() {
            return body();
        }
        let transaction = rusqlite::Transaction::new_unchecked(&self.db, rusqlite::TransactionBehavior::Immediate)?;
        let done = body()?;
        Ok(transaction.commit().map(|()| done)?)
    }

    /// Each row as an object, by the names of its columns.
    fn rows(&self, sql: &str, params: impl Params) -> Result<Vec<Value>> {
        let mut statement = self.db.prepare_cached(sql)?;
        let names: Vec<_> = statement.column_names().map(str::to_owned).collect();
        let cell = |value: ValueRef| match value {
            ValueRef::Integer(number) => number.into(),
            ValueRef::Real(number) => number.into(),
            ValueRef::Text(text) => String::from_utf8_lossy(text).into(),
            ValueRef::Null | ValueRef::Blob(_) => Value::Null,
        };
        let object = |row: &rusqlite::Row| {
            Ok(names.iter().enumerate().map(|(at, name)| (name.clone(), cell(row.get_ref_unwrap(at)))).collect())
        };
        Ok(statement.query_map(params, object)?.collect::<Result<_, _>>()?)
    }
}
