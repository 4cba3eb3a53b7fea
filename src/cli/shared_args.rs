//! Flags that several commands have.

use std::path::PathBuf;

use super::values;
use crate::protocol::{Level, Result};
use crate::settings::LEVELS;
use crate::turn::TurnOptions;

#[derive(Debug, clap::Args)]
pub struct ExtensionArgs {
    /// Load this extension too: a file or a folder. It must load. May be given more than once
    #[arg(short = 'e', long = "extension", value_name = "EXTENSION")]
    pub extensions: Vec<PathBuf>,
}

/// What the turns of a lasting channel start from.
#[derive(Debug, clap::Args)]
pub struct ChannelArgs {
    /// The model of new sessions
    #[arg(short, long, global = true, value_name = "PROVIDER/ID")]
    model: Option<String>,
    /// The most that any turn's tools may do [default: write]
    #[arg(long, global = true, value_name = "LEVEL", ignore_case = true, value_parser = values::choice::<Level>(LEVELS))]
    allow: Option<Level>,
    /// Let turns' commands reach this host without opening the network. May be given more than once
    #[arg(long, global = true, value_name = "HOST[:PORT]")]
    allow_host: Vec<String>,
    /// Let no turn leave these paths changed, renamed or removed. May be given more than once
    #[arg(long, global = true, value_name = "GLOB")]
    protect: Vec<String>,
    #[command(flatten)]
    given: ExtensionArgs,
    /// Set a flag of an extension. May be given more than once
    #[arg(long = "flag", value_name = "NAME[=VALUE]", allow_hyphen_values = true)]
    flags: Vec<String>,
}

impl ChannelArgs {
    pub fn into_options(self) -> Result<TurnOptions> {
        let Self { model, allow, allow_host, protect, given: ExtensionArgs { extensions }, flags } = self;
        let options = TurnOptions {
            model,
            allow,
            allow_host,
            protect,
            extension: extensions,
            flag: flags,
            ..TurnOptions::default()
        };
        options.check()?;
        Ok(options)
    }
}
