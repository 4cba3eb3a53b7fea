//! What a page holds, by kind. Nothing here runs anything.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value, json};

use super::blocks::{self, Block};
use super::rows::{check_repeated, size_of_rows};
use super::tables::RowIndexes;
use super::{Notebook, columns};
use crate::protocol::Result;

const TRIGGERS: [&str; 4] = ["action", "on", "every", "compute"];

impl Notebook {
    pub(super) fn blocks(&self, page: &str) -> Result<Vec<Block>> {
        Ok(blocks::parse(&self.read(page)?).into_iter().map(|(_, block)| block).collect())
    }

    pub(super) fn blocks_of_type(&self, page: &str, wanted: &str) -> Result<Value> {
        let without_type = |mut block: Value| (block.as_object_mut()?.shift_remove("type")? == wanted).then_some(block);
        Ok(self.blocks(page)?.iter().filter_map(|block| without_type(json!(block))).collect())
    }

    /// `read` is given a fence's kind, argument and body.
    fn fences(&self, page: &str, read: impl Fn(&str, &str, &str) -> Option<Value>) -> Result<Vec<Value>> {
        let fence = |block: &Block| {
            if let Block::Fence { kind, arg, body } = block { read(&kind.to_lowercase(), arg, body) } else { None }
        };
        Ok(self.blocks(page)?.iter().filter_map(fence).collect())
    }

    pub(super) fn markdown_tables(&self, page: &str) -> Result<Value> {
        let table = |block: &Block| {
            let Block::Table { lines } = block else { return None };
            let headers = blocks::cells(&lines[0]);
            let row = |line: &String| {
                headers
                    .iter()
                    .cloned()
                    .zip(blocks::cells(line).into_iter().chain(std::iter::repeat(String::new())))
                    .collect()
            };
            Some(json!({"headers": headers, "rows": lines[2..].iter().map(row).collect::<Vec<Value>>()}))
        };
        let size = |block: &Block| match block {
            Block::Table { lines } => size_of_rows(blocks::cells(&lines[0]), lines.len() - 2),
            _ => 0,
        };
        let blocks = self.blocks(page)?;
        check_repeated(blocks.iter().map(size).sum())?;
        Ok(blocks.iter().filter_map(table).collect())
    }

    pub(super) fn ideas_in(&self, page: &str) -> Result<Vec<Value>> {
        let mut seen = HashSet::new();
        let refs =
            blocks::refs(&self.read(page)?).into_iter().filter(|it| it.db == "ideas" && seen.insert(it.row.clone()));
        refs.filter_map(|it| self.idea(it.row.strip_prefix('#')?).transpose()).collect()
    }

    pub(super) fn databases(&self, page: &str) -> Result<Value> {
        let read = |kind: &str, arg: &str, body: &str| {
            let db = arg.split_whitespace().next();
            match kind {
                "db" => Some(json!({"kind": kind, "db": db, "rows": null, "spec": null})),
                "database" => Some(json!({"kind": kind, "db": db, "rows": null, "spec": body})),
                "db-row" | "sql" | "query" | "pquery" | "calc" => Some(json!({"kind": kind, "arg": arg, "code": body})),
                _ => None,
            }
        };
        let mut fences = self.fences(page, read)?;
        let shown = |fence: &Value| fence["db"].as_str().filter(|_| fence["kind"] == "db").map(str::to_owned);
        let (mut tables, mut repeated) = (HashMap::new(), 0);
        for name in fences.iter().filter_map(shown) {
            let (_, size) = tables.entry(name).or_insert_with_key(|name| {
                let rows = self.table_rows(name).map_or(Value::Null, Value::from);
                let size = rows.to_string().len();
                (rows, size)
            });
            repeated += *size;
            check_repeated(repeated)?;
        }
        for fence in &mut fences {
            if let Some(name) = shown(fence) {
                fence["rows"] = tables[&name].0.clone();
            }
        }
        Ok(fences.into())
    }

    pub(super) fn plugins(&self, page: &str) -> Result<Value> {
        let read = |kind: &str, arg: &str, body: &str| {
            let mut words = arg.split_whitespace();
            let id = words.next();
            let in_header =
                words.filter_map(|word| word.split_once('=').or(word.parse::<f64>().ok().map(|_| ("height", word))));
            let pairs = in_header.chain(body.lines().filter_map(|line| line.split_once([':', '='])));
            let params: Map<_, _> = pairs.map(|(key, value)| (key.trim().to_owned(), value.trim().into())).collect();
            (kind == "plugin").then(|| json!({"id": id, "params": params}))
        };
        self.fences(page, read).map(Value::from)
    }

    pub(super) fn handlers(&self, page: &str) -> Result<Vec<Value>> {
        let trigger_in = |line: &str| {
            let (kind, value) = line.trim().strip_prefix('#')?.split_once(':')?;
            let kind = kind.trim().to_lowercase();
            TRIGGERS.contains(&&*kind).then(|| json!({"kind": kind, "value": value.trim()}))
        };
        self.fences(page, |kind, arg, body| {
            let (name, trigger) = (arg.split_whitespace().next(), body.lines().find_map(trigger_in));
            (kind == "python").then(|| json!({"name": name, "trigger": trigger, "code": body, "is_cell": name.is_none() && trigger.is_none()}))
        })
    }

    pub(super) fn refs(&self, page: &str) -> Result<Value> {
        let (mut indexes, mut repeated) = (RowIndexes::new(), 0);
        let with_value = |found: blocks::Ref| {
            let row = self.referred_row(&found, &mut indexes).unwrap_or_default();
            let mut record = json!(found);
            record["value"] = columns::field_of(&row, &found.field).map_or(Value::Null, |field| row[field].clone());
            repeated += record["value"].to_string().len();
            check_repeated(repeated).map(|()| record)
        };
        blocks::refs(&self.read(page)?).into_iter().filter(|it| !it.field.is_empty()).map(with_value).collect()
    }
}
