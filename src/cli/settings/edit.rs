//! `vis settings edit`

use std::io::IsTerminal;

use dialoguer::{Input, Select};

use super::list;
use super::prompt::{self, answer};
use super::scoped::{Scoped, shown, warned};
use crate::admin::SettingValue;
use crate::protocol::{Error, Kind, Result};
use crate::render::{self, escape_controls};
use crate::settings::{Effective, Type};

const MAX_VALUE_COLUMNS: usize = 32;

enum Choice {
    Keep,
    Set(String),
    Unset,
}

/// Each change is stored as it is made. With --json, what the scope then holds is printed at the end.
pub fn run(scoped: &Scoped) -> Result<()> {
    if !std::io::stdin().is_terminal() || !std::io::stderr().is_terminal() {
        return Err(Error::new(Kind::Usage, "`vis settings edit` needs a terminal")
            .with_hint("use `vis settings set KEY VALUE`"));
    }
    prompt::restore_terminal_on_interrupt();
    let (mut settings, mut scope_args) = (warned(scoped.settings()?), 0);
    loop {
        let mut offered = settings.all();
        offered.retain(|entry| entry.setting.declared.scopes.contains(&scoped.scope));
        let title = format!("Settings in the {} scope (Enter changes one, Esc ends)", scoped.scope.as_str());
        let menu = Select::new().with_prompt(title).items(labels(&offered)).default(scope_args.min(offered.len() - 1));
        let Some(chosen) = answer(menu.report(false).interact_opt())? else {
            let own = offered.iter().filter(|entry| entry.scope == scoped.scope).map(SettingValue::from);
            let printer = &scoped.app.printer;
            return if printer.wants_json { printer.json(&own.collect::<Vec<_>>()) } else { Ok(()) };
        };
        let setting = &offered[chosen].setting;
        let outcome = match ask(&offered[chosen], offered[chosen].scope == scoped.scope)? {
            Choice::Keep => Ok(()),
            Choice::Set(text) => scoped.set(setting, &text).map(drop),
            Choice::Unset => scoped.unset(&setting.key.to_string()),
        };
        outcome.unwrap_or_else(|error| render::tell_error(&error));
        (settings, scope_args) = (scoped.settings()?, chosen);
    }
}

fn labels(entries: &[Effective]) -> Vec<String> {
    let rows: Vec<_> = list::tree(entries).into_iter().map(|row| row.current).collect();
    let width = rows.iter().map(|row| row.key.chars().count()).max().unwrap_or_default();
    let columns = usize::from(console::Term::stderr().size().1).saturating_sub(3);
    let label = |row: &SettingValue| {
        let value = escape_controls(&shown(row)).into_owned();
        let value = console::pad_str(&value, MAX_VALUE_COLUMNS, console::Alignment::Left, Some("…"));
        let label = format!("{:width$}  {value}  {}", escape_controls(&row.key), row.scope.as_str());
        console::truncate_str(&label, columns, "…").into_owned()
    };
    rows.iter().map(label).collect()
}

fn ask(entry: &Effective, is_set_here: bool) -> Result<Choice> {
    let (key, declared) = (&entry.setting.key, &entry.setting.declared);
    let (name, current) = (escape_controls(&key.to_string()).into_owned(), shown(&entry.into()));
    let mut items = match &declared.value_type {
        Type::Choice(names) => names.clone(),
        Type::Boolean => vec!["true".into(), "false".into()],
        _ => Vec::new(),
    };
    let choices = items.len();
    items.extend((choices == 0).then(|| "enter a value".to_owned()));
    items.extend(is_set_here.then(|| "unset".to_owned()));
    render::tell(&declared.description);
    let start = items.iter().position(|item| *item == current).unwrap_or_default();
    let menu = Select::new().with_prompt(&name).items(&items).default(start).report(choices > 0);
    Ok(match if items.len() == 1 { Some(0) } else { answer(menu.interact_opt())? } {
        None => Choice::Keep,
        Some(chosen) if is_set_here && chosen == items.len() - 1 => Choice::Unset,
        Some(chosen) if chosen < choices => Choice::Set(items.swap_remove(chosen)),
        Some(_) => {
            let question = format!("{name} ({}; empty keeps it)", declared.value_type);
            let typed = || answer(Input::<String>::new().with_prompt(question).allow_empty(true).interact_text());
            let text = if declared.is_secret { prompt::hidden(key)? } else { typed()? };
            if text.trim().is_empty() { Choice::Keep } else { Choice::Set(text) }
        }
    })
}
