//! One `.claude/settings.json` or `settings.local.json`: its deny rules and its hooks.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Map, Value};

use super::hook_config::{CommandHook, Event, read_group};
use super::permissions::Rule;
use crate::file::{SAVE_AS_UTF8, decode_text};
use crate::protocol::sha256_hex;
use crate::sandbox::Policy;
use crate::settings::TrustedFile;

pub(super) const FILES: [&str; 2] = ["settings.json", "settings.local.json"];
const MAX_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(super) struct SettingsFile {
    /// Relative to the workspace's root.
    pub name: String,
    pub denied: Vec<Rule>,
    /// What Claude Code would ask a person about.
    pub asked: Vec<Rule>,
    pub hooks: Vec<CommandHook>,
    /// The digest of `hooks` alone, since Claude Code rewrites the file whenever a person allows a command.
    pub hooks_digest: Option<TrustedFile>,
    /// Its `disableAllHooks`.
    pub disables_hooks: Option<bool>,
    /// Its `env`, which vis does not set.
    pub variables: Vec<(String, String)>,
    /// For each turn.
    pub warnings: Vec<String>,
    /// For `vis ext`: what has no effect in vis.
    pub unused: Vec<String>,
}

pub(super) struct Unreadable {
    pub path: PathBuf,
    pub cause: String,
    /// No turn may go on without the file then.
    pub may_deny: bool,
}

impl SettingsFile {
    /// `folder` holds the `.claude`, and is relative to `root`.
    pub fn read(policy: &Policy, root: &Path, folder: &Path, path: &Path) -> Result<Self, Unreadable> {
        let unreadable = |cause, may_deny| Unreadable { path: path.to_owned(), cause, may_deny };
        let text = read_text(policy, path).map_err(|cause| unreadable(cause, true))?;
        let name = path.strip_prefix(root).unwrap_or(path).display().to_string();
        Self::parse(&text, name, folder)
            .map_err(|cause| unreadable(cause, text.contains("\"deny\"") || text.contains("\"ask\"")))
    }

    fn parse(text: &str, name: String, folder: &Path) -> Result<Self, String> {
        let fields: Option<Map<String, Value>> = jsonc_parser::parse_to_serde_value(text, &Default::default())
            .map_err(|cause| format!("it is not a valid JSON object: {cause}"))?;
        let mut file = Self { name, ..Self::default() };
        for (key, value) in fields.unwrap_or_default() {
            match (&*key, value) {
                ("$schema", _) | (_, Value::Null) => {}
                ("disableAllHooks", value) => file.disables_hooks = value.as_bool(),
                ("permissions", Value::Object(lists)) => {
                    for (list, value) in lists {
                        match &*list {
                            "deny" => file.denied = file.read_rules(&list, &value, folder)?,
                            "ask" => file.asked = file.read_rules(&list, &value, folder)?,
                            _ => file.unused.push(format!("permissions.{list}")),
                        }
                    }
                }
                ("hooks", Value::Object(events)) => file.read_hooks(&events, folder),
                ("hooks", _) => {
                    file.warnings.push(format!("ignored the hooks of {}: they must be an object", file.name))
                }
                ("permissions", _) => return Err("its `permissions` must be an object".into()),
                ("env", Value::Object(variables)) => {
                    let texts = variables.into_iter().filter_map(|(name, it)| Some((name, it.as_str()?.to_owned())));
                    file.variables = texts.collect();
                    file.unused.push(key);
                }
                _ => file.unused.push(key),
            }
        }
        Ok(file)
    }

    fn read_rules(&mut self, list: &str, value: &Value, folder: &Path) -> Result<Vec<Rule>, String> {
        let texts = Option::<Vec<String>>::deserialize(value);
        let mut rules = Vec::new();
        for text in
            texts.map_err(|_| format!("its `permissions.{list}` must be a list of strings"))?.unwrap_or_default()
        {
            match Rule::parse(&text, folder) {
                Ok(rule) => rules.push(rule),
                Err(_) if text.trim().is_empty() => {}
                Err(why) => self.warnings.push(format!("ignored the rule `{text}` of {}: {why}", self.name)),
            }
        }
        Ok(rules)
    }

    fn read_hooks(&mut self, events: &Map<String, Value>, folder: &Path) {
        for (name, groups) in events {
            let Ok(event) = Event::deserialize(Value::from(&**name)) else {
                self.unused.push(format!("hooks.{name}"));
                continue;
            };
            let groups = groups.as_array().map_or(std::slice::from_ref(groups), Vec::as_slice);
            for hook in groups.iter().flat_map(|group| read_group(event, group, folder)) {
                match hook {
                    Ok(hook) => self.hooks.push(hook),
                    Err(why) => self.warnings.push(format!("ignored a {name} hook of {}: {why}", self.name)),
                }
            }
        }
        let sha256 = sha256_hex(Value::from(events.clone()).to_string().as_bytes());
        self.hooks_digest =
            (!self.hooks.is_empty()).then(|| TrustedFile { path: self.name.clone(), sha256, target: None });
    }
}

fn read_text(policy: &Policy, path: &Path) -> Result<String, String> {
    match policy.read_head(path, MAX_BYTES)? {
        (bytes, true) => decode_text(&bytes).ok_or_else(|| format!("it is not text; {SAVE_AS_UTF8}")),
        _ => Err(format!("it is larger than {} MiB", MAX_BYTES >> 20)),
    }
}
