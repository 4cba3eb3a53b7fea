//! `vis settings list`

use schemars::JsonSchema;
use serde::Serialize;

use super::scoped::shown;
use crate::admin::SettingValue;
use crate::cli::App;
use crate::protocol::Result;
use crate::render::{Cell, Tabular};
use crate::settings::{Effective, Scope, Settings};

/// A setting, with its value and what is declared of it.
#[derive(Serialize, JsonSchema)]
pub struct SettingRow {
    #[serde(flatten)]
    pub current: SettingValue,
    /// The values that it takes, in words.
    allowed: String,
    /// Where it can be stored.
    scopes: Vec<Scope>,
    /// The setting that it is shown under.
    parent: Option<String>,
    description: String,
}

pub fn print(app: &App, settings: &Settings) -> Result<()> {
    let all = settings.all();
    let is_tree = app.printer.stdout.is_terminal() && !app.printer.wants_json;
    app.printer.list(&if is_tree { tree(&all) } else { all.iter().map(row).collect() })
}

/// Rows whose keys are drawn as branches under their parents.
pub fn tree(all: &[Effective]) -> Vec<SettingRow> {
    let parent = |scope_args: usize| all.get(scope_args).and_then(|entry| entry.setting.declared.parent.as_ref());
    let branch = |(scope_args, entry)| {
        let mut row = row(entry);
        if parent(scope_args).is_some() {
            row.current.key.insert_str(0, if parent(scope_args + 1) == parent(scope_args) { "├ " } else { "└ " });
        }
        row
    };
    all.iter().enumerate().map(branch).collect()
}

fn row(entry: &Effective) -> SettingRow {
    let declared = &entry.setting.declared;
    SettingRow {
        current: entry.into(),
        allowed: declared.value_type.to_string(),
        scopes: declared.scopes.clone(),
        parent: declared.parent.clone(),
        description: declared.description.clone(),
    }
}

impl Tabular for SettingRow {
    const COLUMNS: &'static [&'static str] = &["key", "value", "from", "description"];

    fn cells(&self) -> Vec<Cell> {
        vec![
            Cell::Word(self.current.key.clone()),
            Cell::Text(shown(&self.current)),
            Cell::Word(self.current.scope.as_str().into()),
            Cell::Text(self.description.clone()),
        ]
    }
}
