//! `vis models`

use super::App;
use super::settings::warned;
use crate::protocol::Result;
use crate::provider::{self, ModelRow};
use crate::render::{Cell, Tabular};

/// List the known models, with their limits and prices
///
/// Prices are US dollars per million tokens. -m also takes models that are not listed.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  vis models --jq '.[] | select(.is_ready) | .name'")]
pub struct Args {}

pub fn run(app: &App, _: &Args) -> Result<()> {
    app.printer.list(&provider::models(&warned(app.engine.settings()?))?)
}

impl Tabular for ModelRow {
    const COLUMNS: &'static [&'static str] = &["model", "window", "input", "output", "status"];

    fn cells(&self) -> Vec<Cell> {
        let status = match &self.key_variable {
            Some(variable) if !self.is_ready => format!("needs {variable}"),
            _ if self.is_default => "default".into(),
            _ => "ready".into(),
        };
        vec![
            Cell::Word(self.name.clone()),
            Cell::or_unknown(self.model.context_window, Cell::Count),
            Cell::or_unknown(self.model.price.map(|price| price.input), Cell::Dollars),
            Cell::or_unknown(self.model.price.map(|price| price.output), Cell::Dollars),
            Cell::Text(status),
        ]
    }
}
