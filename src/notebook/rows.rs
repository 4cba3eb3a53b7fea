//! Reads the rows that are given to a table, as JSON or CSV, and bounds the size of rows.

use serde_json::{Map, Value};

use super::{columns, invalid};
use crate::protocol::{Context, Error, Kind, Result};

/// Each row repeats the names of its columns, and each ref its value, so a small page can make a huge result.
const MAX_REPEATED_BYTES: usize = 256 << 20;

pub(super) type Row = Map<String, Value>;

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

/// An object or a list of them; or text that is JSON, JSON lines or CSV.
pub(super) fn read_rows(given: Value) -> Result<Vec<Row>> {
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

/// CSV cells are text. The first line names the columns, and shows which delimiter is meant.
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
    columns::check_names(names.iter().filter(|name| !name.is_empty()))?;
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
        if record.iter().any(|cell| !cell.trim().is_empty()) {
            rows.push(cells.collect());
        }
    }
    Ok(rows)
}
