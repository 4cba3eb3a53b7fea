//! A task: a batch job with a check, a commit to start from, and hidden files.

use std::collections::HashMap;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::hidden::{Hidden, plain_path};
use crate::protocol::{Error, Kind, Result, sha256_hex};
use crate::turn::{TurnInput, TurnOptions, field_text};
use crate::workspace::git::Git;

/// What a task has beside the fields of a job.
pub(super) const FIELDS: &[&str] = &["ref", "hidden", "hidden_ref", "hidden_dir"];

pub(super) struct Task {
    pub input: TurnInput,
    pub options: TurnOptions,
    /// None for the checkout's files as they are.
    pub commit: Option<String>,
    pub hidden: Hidden,
}

impl Task {
    pub fn new(git: &Git, (input, options): (TurnInput, TurnOptions), extra: &HashMap<&str, Value>) -> Result<Self> {
        if options.verify.is_empty() {
            return Err(Error::new(Kind::InvalidInput, "it has no check")
                .with_hint("give the task a `verify` command, or pass --verify for all tasks"));
        }
        if options.session.is_some() || options.name.is_some() || options.latest {
            return Err(Error::new(Kind::InvalidInput, "it names a session, but each run has a new one")
                .with_hint("leave out `session`, `name` and `continue`; a task is named by its `id`"));
        }
        let commit = commit_in(git, extra, "ref")?;
        let hidden_commit = commit_in(git, extra, "hidden_ref")?;
        let listed = extra.get("hidden").filter(|hidden| *hidden != "").cloned();
        let mut hidden = Hidden::read(git, listed, hidden_commit.as_deref(), commit.as_deref())?;
        if let Some(folder) = hidden_folder(extra) {
            hidden.add_folder(&folder)?;
        }
        let options = TurnOptions { draft: true, idempotency_key: None, ..options };
        Ok(Self { input, options, commit, hidden })
    }

    /// Whether the task may be to make `program`: the prompt names it, or the check looks for commands in the project.
    pub fn may_ask_for(&self, program: &str) -> bool {
        let name = program.rsplit('/').next().unwrap_or(program);
        let words = self.input.prompt.split(|letter: char| !letter.is_alphanumeric() && !"_-.".contains(letter));
        let is_own_folder = |folder: &str| {
            !["$PATH", "${PATH", "$HOME", "${HOME", "/", "~"].iter().any(|outside| folder.starts_with(outside))
                && !["venv", "node_modules"].iter().any(|installed| folder.contains(installed))
        };
        let extends_path = |command: &String| {
            let mut values = command.split([' ', '\n', ';', '(']).filter_map(|word| word.strip_prefix("PATH="));
            values.any(|value| value.replace(['"', '\''], "").split(':').any(is_own_folder))
        };
        words.map(|word| word.trim_end_matches('.')).any(|word| word == name)
            || program == name && self.options.verify.iter().any(extends_path)
    }

    /// Stands for the problem, and not for how a model is set to it. Baselines hold these, so the form must not change.
    pub fn fingerprint(&self) -> String {
        let TurnOptions { verify, setup, verify_may_change, .. } = &self.options;
        let asked = self.input.hash(&TurnOptions { verify: verify.clone(), ..TurnOptions::default() });
        let hidden = self
            .hidden
            .files
            .iter()
            .map(|(path, version)| (path.to_string_lossy(), version.file().map(|it| &it.sha256)));
        let identity = json!([asked, self.commit, setup, verify_may_change, hidden.collect::<Vec<_>>()]);
        sha256_hex(identity.to_string().as_bytes())[..16].to_owned()
    }
}

pub(super) fn hidden_folder(extra: &HashMap<&str, Value>) -> Option<PathBuf> {
    text_in(extra, "hidden_dir").map(PathBuf::from)
}

/// The commit that a line starts from, even if the line has some other fault.
pub(super) fn start_of(git: &Git, extra: &HashMap<&str, Value>) -> Option<String> {
    commit_in(git, extra, "ref").ok()?
}

/// The paths from the root at which the checkout has a line's hidden files, even if the line has some other fault.
pub(super) fn hidden_in_checkout(extra: &HashMap<&str, Value>) -> Vec<PathBuf> {
    let listed = match extra.get("hidden").filter(|_| text_in(extra, "hidden_ref").is_none()) {
        Some(Value::Array(paths)) => &paths[..],
        other => other.map(std::slice::from_ref).unwrap_or_default(),
    };
    listed.iter().filter_map(|path| plain_path(path.as_str()?).ok()).collect()
}

/// A spreadsheet gives an empty cell as an empty string.
fn text_in(extra: &HashMap<&str, Value>, field: &str) -> Option<String> {
    Some(field_text(extra.get(field)?.clone()).trim().to_owned()).filter(|text| !text.is_empty())
}

fn commit_in(git: &Git, extra: &HashMap<&str, Value>, field: &str) -> Result<Option<String>> {
    let Some(name) = text_in(extra, field) else { return Ok(None) };
    git.commit(&name).ok().flatten().map(Some).ok_or_else(|| {
        Error::new(Kind::NotFound, format!("its `{field}` is `{name}`, which is no commit of this repository"))
            .with_hint("a shallow clone lacks old commits; `git fetch --unshallow` gets them")
    })
}
