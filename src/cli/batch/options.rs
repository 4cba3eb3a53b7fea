//! A job's options. They are the flags of `vis turn` and go through its parser, so the two cannot drift apart.

use std::collections::BTreeMap;

use clap::builder::Resettable::Reset;
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use serde_json::Value;

use crate::cli::input::Input;
use crate::cli::turn;
use crate::engine::TurnRequest;
use crate::protocol::{Error, Kind, Result};

/// Flags that are about the process and not about the turn.
const NOT_FOR_JOBS: [&str; 3] = ["output", "detach", "no-stdin"];
/// Flags that name one session or turn. `--max-cost` is the batch's total.
const FOR_ONE_JOB: [&str; 6] = ["session", "name", "continue", "idempotency-key", "client-id", "max-cost"];

/// Each flag that is given, by its long name, with its values.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize)]
pub struct Options(pub BTreeMap<String, Vec<String>>);

pub struct Parser(Command);

impl Parser {
    pub fn new() -> Self {
        Self(turn::Args::augment_args(Command::new("turn").no_binary_name(true).disable_help_flag(true)))
    }

    fn flags(&self) -> impl Iterator<Item = (&str, &Arg)> {
        let flags = self.0.get_arguments().filter_map(|arg| Some((arg.get_long()?, arg)));
        flags.filter(|(name, _)| !NOT_FOR_JOBS.contains(name))
    }

    fn flags_of_batch(&self) -> impl Iterator<Item = (&str, &Arg)> {
        self.flags().filter(|(name, _)| !FOR_ONE_JOB.contains(name))
    }

    /// Lays one field of a job over `options`. Files and protected paths are added, and anything else replaces.
    pub fn set(&self, options: &mut Options, field: &str, value: Value) -> Result<()> {
        let wanted = plain(field);
        let is_named = |name: &str| wanted == plain(name) || wanted.strip_suffix('s') == Some(&plain(name));
        let (name, arg) = self.flags().find(|(name, _)| is_named(name)).ok_or_else(|| self.unknown(field))?;
        let wrong = |expected| Error::new(Kind::InvalidInput, format!("`{field}` must be {expected}"));
        let values = match value {
            Value::Null => return Ok(()),
            value if !arg.get_action().takes_values() => match text(value).to_lowercase().as_str() {
                "true" => Vec::new(),
                "false" => {
                    options.0.remove(name);
                    return Ok(());
                }
                _ => return Err(wrong("true or false")),
            },
            Value::Array(_) if !matches!(arg.get_action(), ArgAction::Append) => return Err(wrong("one value")),
            Value::Array(items) if items.is_empty() && arg.get_value_delimiter().is_some() => vec![String::new()],
            Value::Array(items) => items.into_iter().map(text).collect(),
            value => vec![text(value)],
        };
        let given = options.0.entry(name.to_owned()).or_default();
        given.retain(|_| ["file", "protect"].contains(&name));
        given.extend(values);
        Ok(())
    }

    fn unknown(&self, field: &str) -> Error {
        let known = self.flags().map(|(name, _)| name).chain(["id", "prompt"]);
        let nearest = known.map(|name| (strsim::damerau_levenshtein(&plain(name), &plain(field)), name)).min();
        let guess = nearest.filter(|(distance, _)| *distance <= 2).map(|(_, name)| name.replace('-', "_"));
        let guess = guess.map(|name| format!("did you mean `{name}`? ")).unwrap_or_default();
        Error::new(Kind::InvalidInput, format!("a job has no field `{field}`"))
            .with_hint(format!("{guess}its fields are `id`, `prompt` and the flags of `vis turn`, as in `max_steps`"))
    }

    /// A request with no input yet.
    pub fn request(&mut self, options: &Options) -> Result<TurnRequest> {
        let words = self.flags().filter_map(|(name, arg)| Some((name, arg, options.0.get(name)?)));
        let words = words.flat_map(|(name, arg, values)| {
            let switch = (!arg.get_action().takes_values()).then(|| format!("--{name}"));
            values.iter().map(move |value| format!("--{name}={value}")).chain(switch)
        });
        let words: Vec<_> = words.collect();
        let args = self.0.try_get_matches_from_mut(words).and_then(|matches| turn::Args::from_arg_matches(&matches));
        let args = args.map_err(|error| {
            let text = error.render().to_string();
            let message = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
            Error::new(Kind::InvalidInput, message.split_whitespace().collect::<Vec<_>>().join(" "))
        })?;
        args.into_request(Input::default())
    }
}

/// `max_steps`, `max-steps` and `maxSteps` are one name.
pub fn plain(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Spreadsheets and pandas write 3 as 3.0.
pub fn text(value: Value) -> String {
    match value {
        Value::String(text) => text,
        Value::Number(number) => number.to_string().trim_end_matches(".0").to_owned(),
        other => other.to_string(),
    }
}

/// On the command line of `vis batch`, they are the defaults of every job.
impl Args for Options {
    fn augment_args(command: Command) -> Command {
        // How they go together is checked for each job, which may add to them.
        let loosened = |(_, arg): (_, &Arg)| arg.clone().group(Reset).conflicts_with(Reset).requires(Reset);
        command.args(Parser::new().flags_of_batch().map(loosened))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Options {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |(name, arg): (&str, &Arg)| {
            let id = arg.get_id().as_str();
            let raw = matches.get_raw(id).filter(|_| matches.value_source(id) == Some(ValueSource::CommandLine))?;
            let values = raw.filter(|_| arg.get_action().takes_values());
            Some((name.to_owned(), values.map(|value| value.to_string_lossy().into_owned()).collect()))
        };
        Ok(Self(Parser::new().flags_of_batch().filter_map(given).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|given| self.0.extend(given.0))
    }
}
