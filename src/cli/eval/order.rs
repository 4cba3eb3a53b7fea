//! Refuses what `vis eval` would ignore before a subcommand. The parser's own rule would refuse the global options too.

use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command, Error, FromArgMatches};

const GLOBALS: [&str; 4] = ["directory", "trust", "json", "jq"];

#[derive(Debug)]
pub struct OnlyGlobalsBeforeCommand;

impl Args for OnlyGlobalsBeforeCommand {
    fn augment_args(command: Command) -> Command {
        command
    }

    fn augment_args_for_update(command: Command) -> Command {
        command
    }
}

impl FromArgMatches for OnlyGlobalsBeforeCommand {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, Error> {
        let is_own = |id: &str| !GLOBALS.contains(&id) && matches.value_source(id) == Some(ValueSource::CommandLine);
        match matches.subcommand_name().filter(|_| matches.ids().any(|id| is_own(id.as_str()))) {
            None => Ok(Self),
            Some(name) => Err(Error::raw(
                ErrorKind::ArgumentConflict,
                format!(
                    "only global options may come before `{name}`; put its own after it, and write a tasks file of that name as ./{name}"
                ),
            )),
        }
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), Error> {
        Self::from_arg_matches(matches).map(drop)
    }
}
