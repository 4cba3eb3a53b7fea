//! The options of a turn: the flags of `vis turn`, the fields of a batch job, and those of a gateway request.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::protocol::{Error, Kind, Level, Reasoning, Result};
use crate::sandbox::Hosts;
use crate::settings::{LEVELS, REASONING_LEVELS, parse_duration};
use crate::workspace::Globs;

const SESSION: &str = "Session";
const MODEL: &str = "Model";
const LIMITS: &str = "Tools and limits";
const RESULT: &str = "Result";
const MAX_ATTEMPTS: u32 = 32;

/// How a turn is to run. An option that is not given comes from the session, or else from the settings.
#[derive(Debug, Clone, Default, PartialEq, clap::Args, Serialize, Deserialize, JsonSchema)]
#[command(about = None, long_about = None)]
#[serde(default)]
pub struct TurnOptions {
    /// Send a text file, image or PDF with the prompt; `-` waits for stdin. May be given more than once
    #[arg(short, long, value_name = "FILE")]
    #[schemars(skip)]
    pub file: Vec<PathBuf>,

    // These six are for one turn alone, so `vis turn` declares their flags, and `vis batch` has none.
    /// Continue this session: an id, a prefix of one, or a name
    #[arg(skip)]
    #[schemars(skip)]
    pub session: Option<String>,
    /// Continue the session of this name in this workspace, or start it
    #[arg(skip)]
    #[schemars(skip)]
    pub name: Option<String>,
    /// Continue the session that last ran in this workspace
    #[arg(skip)]
    #[serde(rename = "continue")]
    #[schemars(skip)]
    pub latest: bool,
    /// Run this request at most once to completion, however often it is sent with this key
    #[arg(skip)]
    pub idempotency_key: Option<String>,
    /// Your own label for the turn, kept in its record
    #[arg(skip)]
    pub client_id: Option<String>,
    /// Stop once the turn has cost this many US dollars
    #[arg(skip)]
    pub max_cost: Option<f64>,

    /// Store nothing
    #[arg(long, help_heading = SESSION)]
    #[schemars(skip)]
    pub ephemeral: bool,
    /// The session's title [default: from its first request]
    #[arg(long, value_name = "TEXT", help_heading = SESSION)]
    pub title: Option<String>,
    /// What the session is for, kept with it
    #[arg(long, value_name = "TEXT", help_heading = SESSION)]
    pub goal: Option<String>,
    /// Put the session in a group
    #[arg(long, value_name = "NAME", help_heading = SESSION)]
    pub group: Option<String>,
    /// What transcripts show in place of the prompt
    #[arg(long, value_name = "TEXT", help_heading = SESSION)]
    pub display_text: Option<String>,

    /// The model; `vis models` lists the known ones, and `local` needs no key
    #[arg(short, long, value_name = "PROVIDER/MODEL", help_heading = MODEL)]
    pub model: Option<String>,
    /// The model that takes over when the first one's retries are spent
    #[arg(long, value_name = "PROVIDER/MODEL", help_heading = MODEL)]
    pub fallback_model: Option<String>,
    /// How hard the model thinks
    #[arg(long, value_name = "LEVEL", ignore_case = true, value_parser = choice::<Reasoning>(REASONING_LEVELS), help_heading = MODEL)]
    #[schemars(with = "Option<String>")]
    pub reasoning: Option<Reasoning>,
    /// Fields to merge into each request to the provider
    #[arg(long, value_name = "JSON", value_parser = json_object, help_heading = MODEL)]
    pub extra_body: Option<Map<String, Value>>,
    /// Replace vis's own system prompt
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help_heading = MODEL)]
    pub system: Option<String>,
    /// Add to the end of the system prompt
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help_heading = MODEL)]
    pub append_system: Option<String>,

    /// What the tools may do: read, also write in the workspace, also use the network, or all [default: write]
    #[arg(long, value_name = "LEVEL", ignore_case = true, value_parser = choice::<Level>(LEVELS), help_heading = LIMITS)]
    pub allow: Option<Level>,
    /// Let commands reach this host without opening the network; *.example.com names those below it. May be given more than once
    #[arg(long, value_name = "HOST[:PORT]", help_heading = LIMITS)]
    pub allow_host: Vec<String>,
    /// Let no tool or command leave these paths changed, renamed or removed. May be given more than once
    #[arg(long, value_name = "GLOB", help_heading = LIMITS)]
    pub protect: Vec<String>,
    /// The tools to offer: read, bash, edit, write, grep, find, ls, give_up, an extension or its tools; "" for none
    /// [default: the first four, give_up, and the extensions']
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = LIMITS)]
    pub tools: Option<Vec<String>>,
    /// Tools to withhold from this turn
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = LIMITS)]
    pub deny_tools: Vec<String>,
    /// Load this extension too: a file or a folder. It must load. May be given more than once
    #[arg(short, long, value_name = "EXTENSION", help_heading = LIMITS)]
    #[schemars(skip)]
    pub extension: Vec<PathBuf>,
    /// Take the prompt as plain text, even if it looks like a /command
    #[arg(long, help_heading = LIMITS)]
    pub literal: bool,
    /// Be this sub-agent: take its prompt, tools, model and limits
    #[arg(long, value_name = "NAME", help_heading = LIMITS)]
    pub agent: Option<String>,
    /// The notebook's branch [default: $AGENT_BRANCH_ID, else the workspace's own]
    #[arg(long, value_name = "ID", help_heading = LIMITS)]
    pub branch: Option<String>,
    /// Set a flag of an extension. May be given more than once
    #[arg(long, value_name = "NAME[=VALUE]", allow_hyphen_values = true, help_heading = LIMITS)]
    #[schemars(skip)]
    pub flag: Vec<String>,
    /// Depend on flags and the environment alone: no stored settings or secrets, found extensions, AGENTS.md or skills
    #[arg(long, help_heading = LIMITS)]
    #[schemars(skip)]
    pub hermetic: bool,
    /// Stop after this many model replies [default: 1000]
    #[arg(long, value_name = "N", help_heading = LIMITS)]
    pub max_steps: Option<u64>,
    /// Stop after this long, such as 90s or 5m
    #[arg(long, value_name = "DURATION", help_heading = LIMITS)]
    pub timeout: Option<String>,

    /// Have the answer fit this JSON Schema, given as a file or inline; exit 6 if it never does
    #[arg(long, value_name = "FILE", help_heading = RESULT)]
    #[schemars(with = "Option<Map<String, Value>>")]
    pub schema: Option<String>,
    /// Run COMMAND when the model has finished, and send a failure back; exit 6 if it never passes. May be given more than once
    #[arg(long, value_name = "COMMAND", help_heading = RESULT)]
    pub verify: Vec<String>,
    /// How often a failure of --verify goes back to the model [default: 3]
    #[arg(long, value_name = "N", help_heading = RESULT)]
    pub verify_rounds: Option<u32>,
    /// Let the commands of --verify do more than the model's tools
    #[arg(long, value_name = "LEVEL", ignore_case = true, value_parser = choice::<Level>(LEVELS), help_heading = RESULT)]
    pub verify_allow: Option<Level>,
    /// Verify before the turn too, and ask no model if that passes
    #[arg(long, help_heading = RESULT)]
    pub verify_first: bool,
    /// Let the model change these tests or other files of the checks, which must otherwise also pass as they were. May be given more than once
    #[arg(long, value_name = "GLOB", help_heading = RESULT)]
    pub verify_may_change: Vec<String>,
    /// Exit 6 if any row of `checks` has failed, an extension's too
    #[arg(long, help_heading = RESULT)]
    pub fail_on_check: bool,
    /// Exit 6 if the turn changes no file
    #[arg(long, help_heading = RESULT)]
    pub require_change: bool,
    /// Make N attempts side by side, each in its own draft, and keep the first that passes --verify
    #[arg(long, value_name = "N", help_heading = RESULT)]
    pub attempts: Option<u32>,
    /// If the model fails a check, is stuck or gives up, discard its work and let this one start over. May be given more than once
    #[arg(long, value_name = "PROVIDER/MODEL", help_heading = RESULT)]
    pub escalate: Vec<String>,
    /// Work in the session's own copy of the checkout; `vis sessions diff` and `apply` bring the changes out
    #[arg(long, help_heading = RESULT)]
    pub draft: bool,
    /// Run COMMAND once in a new draft, confined, before the model is asked
    #[arg(long, value_name = "COMMAND", help_heading = RESULT)]
    pub setup: Option<String>,
}

/// The session that a turn goes to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Target<'a> {
    New,
    /// A new session that is not stored.
    Ephemeral,
    /// By id, prefix or name.
    Existing(&'a str),
    /// The one with this name in the workspace, which is made if there is none.
    Named(&'a str),
    /// The one that last ran in the workspace.
    Latest,
}

impl TurnOptions {
    pub(crate) fn target(&self) -> Target<'_> {
        match (&self.session, &self.name) {
            (Some(reference), _) => Target::Existing(reference),
            (_, Some(name)) => Target::Named(name),
            _ if self.latest => Target::Latest,
            _ if self.ephemeral => Target::Ephemeral,
            _ => Target::New,
        }
    }

    /// The options that a turn passes on to the turns that it starts.
    pub(crate) fn for_child(&self) -> Self {
        Self {
            model: self.model.clone(),
            reasoning: self.reasoning,
            allow: self.allow,
            allow_host: self.allow_host.clone(),
            protect: self.protect.clone(),
            deny_tools: self.deny_tools.clone(),
            extension: self.extension.clone(),
            flag: self.flag.clone(),
            branch: self.branch.clone(),
            hermetic: self.hermetic,
            max_steps: self.max_steps,
            ..Self::default()
        }
    }

    /// The flag that has attempts do the turn's work, if one is given.
    pub(super) fn attempts_flag(&self) -> Option<&'static str> {
        self.attempts.map(|_| "--attempts").or((!self.escalate.is_empty()).then_some("--escalate"))
    }

    /// Without what picks or describes the session, and what the turn has read already.
    pub(super) fn for_attempt(&self) -> Self {
        Self {
            session: None,
            name: None,
            latest: false,
            idempotency_key: None,
            client_id: None,
            title: None,
            goal: None,
            group: None,
            file: Vec::new(),
            schema: None,
            agent: None,
            attempts: None,
            escalate: Vec::new(),
            ..self.clone()
        }
    }

    pub(super) fn parsed_timeout(&self) -> Result<Option<Duration>> {
        let parse = |text: &str| {
            let duration = parse_duration(text).filter(|duration| !duration.is_zero());
            duration.ok_or_else(|| invalid("timeout", text, "expected a duration such as 90s or 5m"))
        };
        self.timeout.as_deref().map(parse).transpose()
    }

    /// Refuses a wrong value, and options that do not go together.
    pub(crate) fn check(&self) -> Result<()> {
        self.check_values()?;
        let targets = [
            ("--session", self.session.is_some()),
            ("--name", self.name.is_some()),
            ("--continue", self.latest),
            ("--ephemeral", self.ephemeral),
        ];
        let exclusive: [&[(&str, bool)]; 4] = [
            &targets,
            &[("--idempotency-key", self.idempotency_key.is_some()), ("--ephemeral", self.ephemeral)],
            &[("--draft", self.draft), ("--ephemeral", self.ephemeral)],
            &[
                (self.attempts_flag().unwrap_or_default(), self.attempts_flag().is_some()),
                ("--ephemeral", self.ephemeral),
            ],
        ];
        for flags in exclusive {
            let mut given = flags.iter().filter(|(_, is_given)| *is_given).map(|(flag, _)| flag);
            if let (Some(one), Some(other)) = (given.next(), given.next()) {
                return Err(Error::new(Kind::Usage, format!("{one} cannot be used with {other}"))
                    .with_hint("leave out one of them"));
            }
        }
        let need_checks = [
            ("--verify-first", self.verify_first),
            ("--verify-may-change", !self.verify_may_change.is_empty()),
            ("--attempts", self.attempts.is_some()),
        ];
        if let Some((flag, _)) = need_checks.iter().find(|(_, is_given)| *is_given && self.verify.is_empty()) {
            return Err(Error::new(Kind::Usage, format!("{flag} needs --verify")).with_hint("add --verify COMMAND"));
        }
        Ok(())
    }

    /// Checks each option alone, as for the defaults of a batch, to which a job may add.
    pub(crate) fn check_values(&self) -> Result<()> {
        let texts: [(&str, &[String]); 11] = [
            ("session", self.session.as_slice()),
            ("name", self.name.as_slice()),
            ("idempotency-key", self.idempotency_key.as_slice()),
            ("group", self.group.as_slice()),
            ("model", self.model.as_slice()),
            ("fallback-model", self.fallback_model.as_slice()),
            ("escalate", &self.escalate),
            ("allow-host", &self.allow_host),
            ("schema", self.schema.as_slice()),
            ("verify", &self.verify),
            ("setup", self.setup.as_slice()),
        ];
        for (flag, values) in texts {
            // An empty value is mostly a shell variable that was not set.
            if let Some(blank) = values.iter().find(|value| value.trim().is_empty()) {
                return Err(invalid(flag, blank, "it is empty"));
            }
        }
        for hosts in &self.allow_host {
            Hosts::parse([hosts]).map_err(|error| invalid("allow-host", hosts, &error.in_full()))?;
        }
        for (flag, globs) in [("protect", &self.protect), ("verify-may-change", &self.verify_may_change)] {
            for glob in globs {
                Globs::check(glob).map_err(|error| invalid(flag, glob, &error.in_full()))?;
            }
        }
        if self.max_steps == Some(0) {
            return Err(invalid("max-steps", "0", "expected 1 or more"));
        }
        if let Some(count) = self.attempts.filter(|count| !(1..=MAX_ATTEMPTS).contains(count)) {
            return Err(invalid("attempts", &count.to_string(), &format!("expected 1 to {MAX_ATTEMPTS}")));
        }
        if let Some(cost) = self.max_cost.map(|cost| cost.to_string()) {
            dollars(&cost).map_err(|why| invalid("max-cost", &cost, &why))?;
        }
        self.parsed_timeout().map(drop)
    }
}

fn invalid(flag: &str, value: &str, why: &str) -> Error {
    Error::new(Kind::Usage, format!("invalid value '{value}' for --{flag}: {why}")).with_hint("see `vis turn --help`")
}

pub fn dollars(text: &str) -> Result<f64, String> {
    let amount = text.trim_start_matches('$').parse().ok().filter(|amount: &f64| amount.is_finite() && *amount > 0.0);
    amount.ok_or("expected an amount of US dollars above zero, such as 0.50".into())
}

pub fn json_object(text: &str) -> Result<Map<String, Value>, String> {
    serde_json::from_str(text).map_err(|error| format!("expected a JSON object: {error}"))
}

/// Parses a flag that is one of `names`, in any letter case, as the enum that has those names in JSON.
pub fn choice<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: serde::de::DeserializeOwned + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| serde_json::from_value(name.to_lowercase().into()))
}
