//! The `hooks` of a settings file: which command runs at which event.

use std::path::{Path, PathBuf};
use std::time::Duration;

use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use super::permissions::Rule;
use super::tool_names::current_name;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
pub(super) enum Event {
    SessionStart,
    UserPromptSubmit,
    PreToolUse,
    PostToolUse,
    PostToolUseFailure,
    SubagentStart,
    SubagentStop,
    Stop,
    SessionEnd,
}

pub(super) struct CommandHook {
    pub event: Event,
    pub matcher: Matcher,
    /// Its `if`.
    pub condition: Option<Rule>,
    pub command: String,
    /// Holds the `.claude` that has the hook. Relative to the workspace's root.
    pub folder: PathBuf,
    pub timeout: Duration,
    pub is_async: bool,
    pub blocks_on_failure: bool,
}

pub(super) struct Matcher {
    pub text: String,
    /// None for a list of names.
    regex: Option<Regex>,
}

#[derive(Deserialize)]
struct Group {
    matcher: Option<String>,
    hooks: Vec<Handler>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Handler {
    r#type: String,
    command: Option<String>,
    /// With these, `command` is a program and not shell text.
    args: Option<Vec<String>>,
    #[serde(default)]
    timeout: Value,
    r#if: Option<String>,
    #[serde(default)]
    r#async: bool,
    on_failure: Option<String>,
}

impl Matcher {
    fn new(text: &str) -> Result<Self, String> {
        let text = if text.trim() == "*" { "" } else { text.trim() };
        let is_list = text.chars().all(|it| it.is_alphanumeric() || "_-|, ".contains(it));
        let regex = (!is_list).then(|| Regex::new(text)).transpose();
        Ok(Self {
            text: text.into(),
            regex: regex
                .map_err(|_| format!("its matcher `{text}` is not a regular expression without look-around"))?,
        })
    }

    pub fn matches(&self, name: &str) -> bool {
        match &self.regex {
            Some(regex) => regex.is_match(name),
            None => self.text.is_empty() || self.text.split(['|', ',']).any(|it| current_name(it.trim()) == name),
        }
    }
}

/// The hooks of one group of `hooks.EVENT`, each or why it cannot run.
pub(super) fn read_group(event: Event, group: &Value, folder: &Path) -> Vec<Result<CommandHook, String>> {
    let group = match Group::deserialize(group) {
        Ok(group) => group,
        Err(cause) => {
            return vec![Err(format!(r#"it must be {{"matcher": …, "hooks": [{{"type": "command", …}}]}}: {cause}"#))];
        }
    };
    let read = |handler: Handler| {
        if handler.r#type != "command" {
            return Err(format!("vis runs hooks of the type `command`, and this is of the type `{}`", handler.r#type));
        }
        let mut command = handler.command.ok_or("it has no `command`")?;
        if let Some(arguments) = handler.args {
            let quoted =
                |word: String| shell_words::quote(&word).replace("${CLAUDE_PROJECT_DIR}", "'\"$CLAUDE_PROJECT_DIR\"'");
            command = [command].into_iter().chain(arguments).map(quoted).collect::<Vec<_>>().join(" ");
        }
        let seconds = handler.timeout.as_f64().or_else(|| handler.timeout.as_str()?.trim().parse().ok());
        let timeout = seconds.filter(|it| *it > 0.0).and_then(|it| Duration::try_from_secs_f64(it).ok());
        Ok(CommandHook {
            event,
            matcher: Matcher::new(group.matcher.as_deref().unwrap_or_default())?,
            condition: handler
                .r#if
                .map(|rule| Rule::parse(&rule, folder).map_err(|why| format!("its `if`: {why}")))
                .transpose()?,
            command,
            folder: folder.to_owned(),
            timeout: timeout.unwrap_or(DEFAULT_TIMEOUT),
            is_async: handler.r#async,
            blocks_on_failure: handler.on_failure.as_deref() == Some("block"),
        })
    };
    group.hooks.into_iter().map(read).collect()
}
