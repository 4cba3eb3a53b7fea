//! Lists: a table at a terminal, tab-separated rows for a pipe.

use comfy_table::presets::NOTHING;
use comfy_table::{CellAlignment, ColumnConstraint, ContentArrangement, Row, Table, Width};

use serde_json::Value;

use super::words;
use crate::settings::plain;

const GAP: u16 = 2;

/// A record that is a row of a list. Scripts count on the columns: add new ones at the end only.
pub trait Tabular {
    const COLUMNS: &'static [&'static str];

    fn cells(&self) -> Vec<Cell>;
}

/// A terminal gets each kind as people read it; a pipe gets it whole and plain.
pub enum Cell {
    Id(String),
    /// Short text, never cut.
    Word(String),
    /// Text that is cut to fit the terminal.
    Text(String),
    Time(i64),
    Count(u64),
    Dollars(f64),
    /// A number or a range, as a pipe gets it and as people read it.
    Figure {
        plain: String,
        shown: String,
    },
    Unknown,
}

impl Cell {
    pub fn or_unknown<T>(value: Option<T>, cell: fn(T) -> Self) -> Self {
        value.map_or(Self::Unknown, cell)
    }

    fn plain(&self) -> String {
        match self {
            Self::Id(text) | Self::Word(text) | Self::Text(text) => {
                text.replace('\\', "\\\\").replace('\t', "\\t").replace('\n', "\\n").replace('\r', "\\r")
            }
            Self::Time(epoch_ms) => epoch_ms.to_string(),
            Self::Count(number) => number.to_string(),
            Self::Dollars(cost) => ((cost * 1e9).round() / 1e9).to_string(),
            Self::Figure { plain, .. } => plain.clone(),
            Self::Unknown => String::new(),
        }
    }

    fn readable(&self) -> comfy_table::Cell {
        let number = |text: String| comfy_table::Cell::new(text).set_alignment(CellAlignment::Right);
        match self {
            Self::Id(id) => words::one_line(words::short_id(id), 40).into(),
            Self::Word(text) | Self::Text(text) => words::one_line(text, 300).into(),
            Self::Time(epoch_ms) => words::age(*epoch_ms).into(),
            Self::Count(count) => number(words::count(*count)),
            Self::Dollars(cost) => number(words::dollars(*cost)),
            Self::Figure { shown, .. } => number(shown.clone()),
            Self::Unknown => "".into(),
        }
    }
}

pub fn tab_separated<T: Tabular>(rows: &[T]) -> String {
    let line = |row: &T| row.cells().iter().map(Cell::plain).collect::<Vec<_>>().join("\t") + "\n";
    rows.iter().map(line).collect()
}

/// One line to a row, within the terminal's width. A column with nothing in it is left out.
pub fn table<T: Tabular>(rows: &[T]) -> String {
    table_of(T::COLUMNS, rows.iter().map(T::cells).collect())
}

/// A text as it is, and a list of records as a table, or with tabs for a pipe.
pub fn value_text(value: &Value, is_terminal: bool) -> String {
    let rows = match value {
        Value::Bool(true) => return String::new(),
        Value::Array(rows) => rows.as_slice(),
        Value::Object(fields) if !fields.values().all(Value::is_array) => std::slice::from_ref(value),
        Value::Object(groups) => {
            return value_text(
                &groups.values().flat_map(|group| group.as_array().cloned().unwrap_or_default()).collect(),
                is_terminal,
            );
        }
        other => return plain(other),
    };
    let mut seen = std::collections::HashSet::new();
    let names: Vec<_> = rows
        .iter()
        .filter_map(Value::as_object)
        .flat_map(|row| row.keys())
        .map(String::as_str)
        .filter(|name| seen.insert(*name))
        .collect();
    let cell = |value: &Value| match plain(value) {
        _ if value.is_null() => Cell::Unknown,
        short if short.len() <= 16 => Cell::Word(short),
        long => Cell::Text(long),
    };
    let cells = |row: &Value| {
        if names.is_empty() { vec![cell(row)] } else { names.iter().map(|name| cell(&row[name])).collect() }
    };
    if is_terminal && !names.is_empty() {
        return table_of(&names, rows.iter().map(cells).collect());
    }
    rows.iter().map(|row| cells(row).iter().map(Cell::plain).collect::<Vec<_>>().join("\t") + "\n").collect()
}

fn table_of(names: &[&str], rows: Vec<Vec<Cell>>) -> String {
    let mut table = Table::new();
    table.load_style(NOTHING).set_content_arrangement(ContentArrangement::Dynamic).set_truncation_indicator("…");
    table.set_header(one_line_row(names.iter().map(|name| words::one_line(name, 40).to_uppercase().into())));
    table.add_rows(rows.iter().map(|cells| one_line_row(cells.iter().map(Cell::readable))));
    let constraints = fit(&rows, &table.column_max_content_widths(), table.width().unwrap_or(u16::MAX));
    for (column, constraint) in table.column_iter_mut().zip(constraints) {
        column.set_padding((0, GAP)).set_delimiter('\0').set_constraint(constraint);
    }
    table.trim_fmt() + "\n"
}

/// The last text column says the most, so any other gets only a share of the width. If the table is still too
/// wide, columns that cannot be cut are left out, from the right.
fn fit(rows: &[Vec<Cell>], widths: &[u16], room: u16) -> Vec<ColumnConstraint> {
    const MIN_TEXT: u16 = 12;
    let last_text = rows.iter().filter_map(|cells| cells.iter().rposition(|cell| matches!(cell, Cell::Text(_)))).max();
    let share = (room.saturating_sub(40) / 3).max(MIN_TEXT);
    let column = |(index, &width): (usize, &u16)| {
        let known = || rows.iter().map(|cells| &cells[index]).filter(|cell| !matches!(cell, Cell::Unknown));
        let first = known().find(|cell| matches!(cell, Cell::Text(_))).or(known().next());
        match first {
            None => (ColumnConstraint::Hidden, 0),
            Some(Cell::Text(_)) => {
                let max_width = if Some(index) == last_text { room } else { share };
                (ColumnConstraint::UpperBoundary(Width::Fixed(max_width)), MIN_TEXT.min(width + GAP))
            }
            Some(_) => (ColumnConstraint::ContentWidth, width + GAP),
        }
    };
    let (mut constraints, needs): (Vec<_>, Vec<u16>) = widths.iter().enumerate().map(column).unzip();
    let mut needed: u16 = needs.iter().sum();
    for (constraint, need) in constraints.iter_mut().zip(needs).skip(1).rev() {
        if needed > room && *constraint == ColumnConstraint::ContentWidth {
            *constraint = ColumnConstraint::Hidden;
            needed -= need;
        }
    }
    constraints
}

fn one_line_row(cells: impl Iterator<Item = comfy_table::Cell>) -> Row {
    let mut row = Row::from(cells);
    row.max_height(1);
    row
}
