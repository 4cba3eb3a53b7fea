//! `vis ext call`

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::cli::shared_args::ExtensionArgs;
use crate::cli::{App, ExitCode, signals, values};
use crate::file::{SAVE_AS_UTF8, decode_text};
use crate::protocol::{Error, Kind, Level, Media, Result};
use crate::render::tell_error;
use crate::session::upload::read_limited;
use crate::turn::{self, TurnOptions};

use crate::settings::LEVELS;

/// Run one tool, with no model
///
/// The call takes the path that a model's would, through hooks, guards and --allow.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  vis ext call read '{\"path\": \"README.md\", \"limit\": 5}'
  jq -n '{repo_path: \".\"}' | vis ext call git.git_status - --json")]
pub struct Args {
    /// Its name, or what follows the dot in that
    tool: String,
    /// The arguments, as a JSON object; `-` reads them from stdin
    #[arg(value_name = "JSON", default_value = "{}")]
    input: String,
    #[command(flatten)]
    given: ExtensionArgs,
    /// How much the tool may do [default: write]
    #[arg(long, value_name = "LEVEL", ignore_case = true, value_parser = values::choice::<Level>(LEVELS))]
    allow: Option<Level>,
    /// Let the tool's commands reach this host without opening the network. May be given more than once
    #[arg(long, value_name = "HOST[:PORT]")]
    allow_host: Vec<String>,
}

/// What a tool gave.
#[derive(Debug, Serialize, JsonSchema)]
pub struct CallResult {
    tool: String,
    /// The text that a model would read, uncut.
    output: String,
    /// The structured result; null if the tool has none.
    value: Option<Value>,
    media: Vec<MediaContent>,
    /// Null unless the tool failed.
    error: Option<Error>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct MediaContent {
    #[serde(flatten)]
    media: Media,
    base64: String,
}

pub fn run(app: &App, args: &Args) -> Result<ExitCode> {
    let input = arguments(&args.input)?;
    signals::cancel_on_signals(app.cancel.clone())?;
    let options = TurnOptions {
        extension: args.given.extensions.clone(),
        allow: args.allow,
        allow_host: args.allow_host.clone(),
        ..TurnOptions::default()
    };
    let (tool, output) = turn::call_tool(&app.vis, &args.tool, input, &options, &app.origin, &app.cancel)?;
    let error =
        output.is_error.then(|| Error::new(Kind::ToolFailed, format!("`{tool}` failed: {}", output.text.trim())));
    let media = output.media.into_iter().map(|media| MediaContent { base64: STANDARD.encode(&media.bytes), media });
    let result = CallResult { tool, output: output.text, value: output.value, media: media.collect(), error };
    if app.printer.wants_json || result.error.is_none() {
        app.printer.value(&result, || result.output.strip_suffix('\n').unwrap_or(&result.output).to_owned())?;
    }
    Ok(result.error.inspect(tell_error).map_or(0, |error| error.kind.exit_code()))
}

fn arguments(given: &str) -> Result<Value> {
    let text = match given {
        "-" => decode_text(&read_limited(std::io::stdin().lock(), "stdin")?)
            .ok_or_else(|| Error::new(Kind::Usage, "the arguments on stdin are not text").with_hint(SAVE_AS_UTF8))?,
        _ => given.to_owned(),
    };
    values::json_object(&text).map(Value::Object).map_err(|fault| {
        Error::new(Kind::Usage, format!("the arguments are wrong: {fault}"))
            .with_hint("give them as one JSON object, such as '{\"path\": \"a.txt\"}'")
    })
}
