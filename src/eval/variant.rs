//! One way to run the tasks: a model, or any options of a turn.

use std::path::Path;

use clap::Parser;
use serde_json::{Value, json};

use crate::app::Vis;
use crate::protocol::{Context, Error, Kind, Result, sha256_hex};
use crate::turn::{self, TurnOptions};

#[derive(Debug, Clone)]
pub struct Variant {
    pub name: String,
    /// These take the place of a task's own.
    pub options: TurnOptions,
}

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true, args_override_self = true)]
struct Flags {
    #[command(flatten)]
    options: TurnOptions,
    #[arg(long, value_parser = turn::dollars)]
    max_cost: Option<f64>,
}

impl Variant {
    pub fn of_model(model: &str) -> Self {
        Self {
            name: model.to_owned(),
            options: TurnOptions { model: Some(model.to_owned()), ..TurnOptions::default() },
        }
    }

    /// From `NAME=OPTIONS`, whose options are split as a shell would.
    pub fn parse(text: &str) -> Result<Self, String> {
        let parts = text.split_once('=').filter(|(name, _)| !name.trim().is_empty() && !name.starts_with('-'));
        let (name, flags) = parts.ok_or("expected NAME=OPTIONS, such as 'short=--max-steps 10'")?;
        let words = shell_words::split(flags).map_err(|cause| cause.to_string())?;
        let Flags { options, max_cost } = Flags::try_parse_from(words).map_err(|error| {
            let told = error.to_string();
            format!(
                "{}; expected flags of `vis turn`",
                told.lines().next().unwrap_or_default().trim_start_matches("error: ")
            )
        })?;
        options.check_values().map_err(|error| error.message)?;
        if !options.verify.is_empty() || !options.verify_may_change.is_empty() || options.setup.is_some() {
            return Err(
                "--verify, --verify-may-change and --setup belong to the tasks, which all variants share".into()
            );
        }
        if options.ephemeral {
            return Err("each run needs a draft, which --ephemeral rules out".into());
        }
        Ok(Self { name: name.trim().to_owned(), options: TurnOptions { max_cost, ..options } })
    }

    pub(super) fn applied_to(&self, task: &TurnOptions) -> Result<TurnOptions> {
        task.with_fields(self.options.given_fields()?, |_, _| Ok(()))
    }

    /// Stands for the row's model and options. None if they are not valid, which each task reports.
    pub(super) fn fingerprint(&self, vis: &Vis, defaults: &TurnOptions) -> Option<String> {
        let options = self.applied_to(defaults).ok()?;
        let model = turn::chosen_model(vis, &options).map(|model| model.name);
        Some(sha256_hex(json!([model, identity(&options).ok()?]).to_string().as_bytes())[..16].to_owned())
    }

    pub(super) fn check_names(all: &[Self]) -> Result<()> {
        let repeated =
            all.iter().enumerate().find(|(place, it)| all[..*place].iter().any(|other| other.name == it.name));
        repeated.map_or(Ok(()), |(_, variant)| {
            Err(Error::new(Kind::Usage, format!("two rows are named `{}`", variant.name))
                .with_hint("give each variant a name of its own; --repeat runs one several times"))
        })
    }
}

/// The options, with the content of the files that they name.
pub(super) fn identity(options: &TurnOptions) -> Result<Value> {
    let paths =
        options.file.iter().chain(&options.extension).map(AsRef::as_ref).chain(options.schema.iter().map(Path::new));
    let hash = |path: &Path| {
        let bytes = std::fs::read(path).or_kind(Kind::InvalidInput, || format!("cannot read {}", path.display()))?;
        Ok(sha256_hex(&bytes))
    };
    let contents = paths.filter(|path| path.is_file()).map(hash).collect::<Result<Vec<_>>>()?;
    Ok(json!([options.to_flags()?, contents]))
}
