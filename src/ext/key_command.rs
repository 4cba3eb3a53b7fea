//! Runs the commands that print a provider's key. They are not confined, so none runs a file that a model has changed.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;

use super::key_variables::changed_variables;
use super::scripts;
use crate::file::{decode_exactly, real_path};
use crate::process::{Exit, Launch, Streams, Supervisor};
use crate::protocol::{Error, Kind, Result};
use crate::provider::{KeyCommandOpener, Token, TokenSource};
use crate::secret::{Redactor, Secret};
use crate::settings::{MAX_SECRET_BYTES, Project, Scope, Settings, TrustState, TrustedFile, cache_dir, keys};

const SHELL: &str = "/bin/sh";
const MAX_STDERR_BYTES: usize = 64 * 1024;
const MAX_QUOTED_CHARS: usize = 400;

/// The `key_command` settings of one workspace.
#[derive(Clone)]
pub struct KeyCommands {
    project: Project,
    settings: Settings,
    /// The folders in which a model may write and for which no trust is on record. A command's files there must stay
    /// as this process first saw them.
    pinned_folders: Vec<PathBuf>,
}

struct KeyCommand {
    all: KeyCommands,
    provider: String,
    text: String,
    cwd: PathBuf,
    /// What it gets in place of vis's variables. An empty one is unset.
    changed_variables: BTreeMap<OsString, OsString>,
}

impl KeyCommands {
    /// Call before any tool runs. `writable` are the folders outside the workspace in which tools may write.
    pub fn new(project: Project, settings: &Settings, writable: &[PathBuf]) -> Self {
        let mut all = Self { project, settings: settings.clone(), pinned_folders: Vec::new() };
        if settings.key_commands().next().is_some() {
            all.pinned_folders.extend(writable.iter().filter_map(|folder| real_path(folder).ok()));
            all.pinned_folders.extend(all.project.is_trusted_for_run.then(|| all.project.root.clone()));
        }
        // A sub-agent may open another provider later. Whoever opens one is told of a fault in its command.
        for command in all.commands() {
            let _ = command.check_pins();
        }
        all
    }

    /// The workspace's files that each provider's command runs, whether they are trusted or not.
    pub fn scripts(&self) -> Result<Vec<(String, Vec<TrustedFile>)>> {
        self.commands().map(|command| Ok((command.provider.clone(), command.scripts_in(&self.project.root)?))).collect()
    }

    fn commands(&self) -> impl Iterator<Item = KeyCommand> {
        self.settings.key_commands().map(|(provider, text, _)| self.command(provider, text))
    }

    /// Programs load code and settings from their working folder and from the paths in their variables, so only
    /// the project's own command starts in the workspace and keeps those that lead there.
    fn command(&self, provider: &str, text: &str) -> KeyCommand {
        let is_of_project = self.settings.key_commands().any(|own| own == (provider, text, Scope::Project));
        let (cwd, changed_variables) = if is_of_project {
            (self.project.root.clone(), BTreeMap::new())
        } else {
            let root = real_path(&self.project.root).unwrap_or_else(|_| self.project.root.clone());
            ("/".into(), changed_variables(text, &[&self.pinned_folders[..], &[root]].concat()))
        };
        KeyCommand { all: self.clone(), provider: provider.to_owned(), text: text.to_owned(), cwd, changed_variables }
    }
}

impl KeyCommandOpener for KeyCommands {
    fn open(&self, provider: &str, text: &str) -> Result<Box<dyn TokenSource>> {
        let command = self.command(provider, text);
        command.checked_scripts()?;
        Ok(Box::new(command))
    }
}

impl KeyCommand {
    fn failure(&self, what: &str) -> Error {
        Error::new(Kind::MissingCredentials, format!("the key command of {} {what}", self.provider))
    }

    fn scripts_in(&self, folder: &Path) -> Result<Vec<TrustedFile>> {
        let arguments = ["-c".to_owned(), self.text.clone()];
        let text = |it: &OsString| it.to_string_lossy().into_owned();
        let variables = self.changed_variables.iter().map(|(name, value)| (text(name), text(value))).collect();
        scripts::find(SHELL.as_ref(), &arguments, &variables, &self.cwd, [folder; 2])
            .map_err(|cause| self.failure(&format!("cannot be checked: {cause}")))
    }

    /// The files that the command runs and that a model could change, once it is certain that none did.
    fn checked_scripts(&self) -> Result<Vec<TrustedFile>> {
        let mut scripts = self.check_pins()?;
        if !self.all.project.is_trusted_for_run {
            let in_workspace = self.scripts_in(&self.all.project.root)?;
            if let TrustState::Changed(path) = self.all.project.trust_state_of_scripts(&in_workspace) {
                return Err(self.failure(&format!("was not run: the workspace's {path} is not trusted as it is now")).with_hint(
                    "move that file out of the workspace; or read it, then run `vis trust`, or pass --trust for one run",
                ));
            }
            scripts.extend(in_workspace);
        }
        Ok(scripts)
    }

    fn check_pins(&self) -> Result<Vec<TrustedFile>> {
        static FIRST_SEEN: Mutex<BTreeMap<(String, PathBuf), Vec<TrustedFile>>> = Mutex::new(BTreeMap::new());
        let mut all = Vec::new();
        for folder in &self.all.pinned_folders {
            let current = self.scripts_in(folder)?;
            let first = FIRST_SEEN.lock().entry((self.id(), folder.clone())).or_insert_with(|| current.clone()).clone();
            if let Some(path) = scripts::first_change(&first, &current) {
                let path = folder.join(path);
                return Err(self
                    .failure(&format!("was not run: {} has changed since vis started", path.display()))
                    .with_hint("read that file and start vis again, or move it to where tools cannot write"));
            }
            all.extend(current);
        }
        Ok(all)
    }

    fn variables(&self) -> Result<BTreeMap<OsString, OsString>> {
        let mut variables: BTreeMap<_, _> = std::env::vars_os().collect();
        for (name, value) in &self.changed_variables {
            if value.is_empty() {
                variables.remove(name);
            } else {
                variables.insert(name.clone(), value.clone());
            }
        }
        // Python would prefer a `__pycache__`, which no check covers, to the sources.
        if self.checked_scripts()?.iter().any(|file| file.path.ends_with(".py")) {
            variables.insert("PYTHONPYCACHEPREFIX".into(), cache_dir()?.join("bytecode").into());
        }
        Ok(variables)
    }

    fn failure_hint(&self) -> String {
        let hint = format!("it must print the key alone, when {SHELL} runs it in {}", self.cwd.display());
        let names = self.changed_variables.keys().map(|name| name.to_string_lossy());
        // The shell sets these itself.
        let names: Vec<_> = names.filter(|name| !matches!(&**name, "PWD" | "OLDPWD" | "_")).collect();
        if names.is_empty() {
            return hint;
        }
        format!("{hint}, without the paths in {} that lead to where tools can write", names.join(", "))
    }
}

#[async_trait]
impl TokenSource for KeyCommand {
    fn id(&self) -> String {
        format!("{}\0{}", self.cwd.display(), self.text)
    }

    async fn fetch(&self, redactor: &Redactor) -> Result<Token> {
        let time_limit = self.all.settings.get(keys::REQUEST_KEY_TIMEOUT).unwrap_or_default();
        let printed = run_for_key(&self.text, self.variables()?, &self.cwd, time_limit).await;
        let Some(printed) = printed.map_err(|cause| self.failure(&format!("could not be started: {cause}")))? else {
            return Err(self
                .failure(&format!("took longer than {}", humantime::format_duration(time_limit)))
                .with_hint("it has no terminal, so log in first; or raise VIS_REQUEST_KEY_TIMEOUT"));
        };
        // A command that fails may have printed the key too, and may repeat it on stderr.
        redactor.learn(printed.key.iter().flat_map(|key| key.lines()).filter_map(Secret::own));
        let fault = match (printed.exit, printed.key) {
            (Exit::Signal(signal), _) => format!("was ended by signal {signal}"),
            (Exit::Code(code @ 1..), _) => format!("exited with {code}"),
            (_, None) => "printed what is not UTF-8".into(),
            (_, Some(key)) if key.is_empty() => "printed nothing".into(),
            (_, Some(key)) if key.contains(char::is_control) => "printed more than one plain line".into(),
            (_, Some(key)) if key.len() > MAX_SECRET_BYTES => format!("printed over {} KiB", MAX_SECRET_BYTES >> 10),
            (_, Some(value)) => return Ok(Token { value, lifetime: None, identity: None }),
        };
        let stderr = redactor.text(&printed.stderr);
        let start = stderr.char_indices().rev().nth(MAX_QUOTED_CHARS).map_or(0, |(start, _)| start);
        let said = format!("{fault}: {}", stderr[start..].trim());
        Err(self.failure(said.trim_end_matches([':', ' '])).with_hint(self.failure_hint()))
    }
}

/// What came of a command that is meant to print a key.
pub(super) struct Printed {
    pub exit: Exit,
    /// Its stdout, trimmed. None if that is not UTF-8.
    pub key: Option<String>,
    stderr: String,
}

/// None if it took too long. The command runs under a supervisor, so that it ends with vis or with the future.
pub(super) async fn run_for_key(
    command: &str,
    variables: BTreeMap<OsString, OsString>,
    cwd: &Path,
    time_limit: Duration,
) -> io::Result<Option<Printed>> {
    let (mut output, writer) = io::pipe()?;
    let launch = Launch::new(SHELL.as_ref(), &["-c", command], variables, cwd);
    let mut supervisor = Supervisor::start()?;
    let mut running = supervisor.spawn(&launch, Streams { input: None, output: Some(writer.into()) })?;
    let mut stderr = Vec::new();
    let mut keep = |bytes: &[u8]| {
        if stderr.len() <= MAX_STDERR_BYTES {
            stderr.extend_from_slice(bytes);
        }
    };
    let Ok(exit) = tokio::time::timeout(time_limit, running.wait(&mut keep)).await else { return Ok(None) };
    // Text that was cut may end in a part of a secret, which no redactor would find.
    let stderr = if stderr.len() > MAX_STDERR_BYTES { String::new() } else { String::from_utf8_lossy(&stderr).into() };
    // A process that the command left running may hold the pipe open.
    let mut key = vec![0; rustix::io::ioctl_fionread(&output)? as usize];
    output.read_exact(&mut key)?;
    Ok(Some(Printed { exit, key: decode_exactly(&key).map(|key| key.trim().to_owned()), stderr }))
}
