//! Reads a workspace's `.claude` folders and `.vis/commands`, from the working folder up to the root.

use std::path::{Path, PathBuf};

use super::agents;
use super::commands::{self, PromptCommand};
use super::hook_config::{CommandHook, Event};
use super::permissions::Rule;
use super::settings::{self, SettingsFile, Unreadable};
use super::shell_access::ShellAccess;
use crate::notebook::agents::AgentDefinition;
use crate::sandbox::Policy;
use crate::secret::{Secret, in_variable};
use crate::settings::{Project, TrustState, TrustedFile};
use crate::workspace::{CLAUDE_FOLDER, RuleFile, Workspace, rule_files};

pub(super) const OWN_COMMANDS: &str = ".vis/commands";

/// Which of a workspace's files are wanted.
#[derive(Clone, Copy)]
pub enum ClaudeScope<'a> {
    All(&'a Workspace),
    /// Only the rules, from a copy of the workspace at this root. A review takes them from its base.
    RulesAt(&'a Workspace, &'a Path),
}

#[derive(Default)]
pub struct ClaudeProject {
    /// Where the files were read.
    pub(super) root: PathBuf,
    /// The nearest `.claude`, and the nearest `.vis/commands`.
    pub(super) folder: Option<PathBuf>,
    pub(super) own_folder: Option<PathBuf>,
    pub(super) commands: Vec<PromptCommand>,
    pub(super) own_commands: Vec<PromptCommand>,
    pub(super) agents: Vec<AgentDefinition>,
    /// Each with the folder that its globs start from, relative to the root.
    pub(super) rule_files: Vec<(PathBuf, RuleFile)>,
    /// Without the hooks that may not run.
    pub(super) settings: Vec<SettingsFile>,
    pub(super) unreadable: Vec<Unreadable>,
    /// For each turn.
    pub(super) warnings: Vec<String>,
}

impl ClaudeProject {
    /// None for a workspace with none of these files, which costs two stats a folder.
    pub fn read(project: &Project, scope: ClaudeScope) -> Option<Self> {
        let (workspace, is_whole) = match scope {
            ClaudeScope::All(workspace) => (workspace.clone(), true),
            ClaudeScope::RulesAt(workspace, root) => (workspace.at(root), false),
        };
        let mut found = Self { root: workspace.root().to_owned(), ..Self::default() };
        let policy = Policy::for_reading(workspace.root(), &project.home);
        // The `.claude` of a home folder has a person's settings, and no project's.
        let is_home = |folder: &Path| dirs::home_dir().is_some_and(|home| home == folder);
        for folder in workspace.folders_upwards() {
            let (claude, own) = (folder.join(CLAUDE_FOLDER), folder.join(OWN_COMMANDS));
            if is_whole && own.is_dir() {
                let read = found.read_commands(&policy, commands::files_in(&policy, &own));
                found.own_commands.extend(read);
                found.own_folder.get_or_insert(own);
            }
            if claude.is_dir() && !is_home(folder) {
                found.add_folder(&policy, &claude, is_whole);
                found.folder.get_or_insert(claude);
            }
        }
        found.folder.as_ref().or(found.own_folder.as_ref())?;
        if is_whole {
            let (agents, warnings) = agents::read(project);
            found.agents = agents;
            found.warnings.extend(warnings);
        }
        found.drop_hooks_that_may_not_run(project, is_whole);
        Some(found)
    }

    fn add_folder(&mut self, policy: &Policy, claude: &Path, has_commands: bool) {
        let folder = claude.parent().and_then(|it| it.strip_prefix(&self.root).ok()).unwrap_or("".as_ref());
        for path in settings::FILES.map(|name| claude.join(name)).iter().filter(|path| path.exists()) {
            match SettingsFile::read(policy, &self.root, folder, path) {
                Ok(mut file) => {
                    self.warnings.append(&mut file.warnings);
                    self.settings.push(file);
                }
                Err(unreadable) => self.unreadable.push(unreadable),
            }
        }
        self.rule_files.extend(rule_files(policy, claude).into_iter().map(|rule| (folder.to_owned(), rule)));
        if has_commands {
            // The list of skills warns of one that cannot be read.
            let skills = commands::skills_in(policy, &claude.join("skills"));
            self.commands
                .extend(skills.iter().flat_map(|(name, path)| PromptCommand::read(policy, &self.root, name, path)));
            let read = self.read_commands(policy, commands::files_in(policy, &claude.join("commands")));
            self.commands.extend(read);
        }
    }

    fn read_commands(&mut self, policy: &Policy, files: Vec<(String, PathBuf)>) -> Vec<PromptCommand> {
        let mut commands = Vec::new();
        for (name, path) in files {
            match PromptCommand::read(policy, &self.root, &name, &path) {
                Ok(command) => commands.push(command),
                Err(cause) => self.warnings.push(format!("ignored the command {}: {cause}", self.name_of(&path))),
            }
        }
        commands
    }

    pub(super) fn name_of(&self, path: &Path) -> String {
        path.strip_prefix(&self.root).unwrap_or(path).display().to_string()
    }

    fn drop_hooks_that_may_not_run(&mut self, project: &Project, are_wanted: bool) {
        // In each folder, the local file comes last and wins.
        let is_off = !are_wanted || self.settings.iter().rev().find_map(|file| file.disables_hooks) == Some(true);
        for file in &mut self.settings {
            let trust_state = match project.trust_state_of_scripts(file.hooks_digest.as_slice()) {
                TrustState::Changed(_) if !project.is_trusted() => TrustState::Untrusted,
                trust_state => trust_state,
            };
            if !is_off && trust_state != TrustState::Trusted {
                self.warnings.push(trust_state.ignored(&format!("the hooks of {}", file.name)));
            }
            if is_off || trust_state != TrustState::Trusted {
                file.hooks.clear();
            }
        }
    }

    /// What `vis trust` records, so that the hooks may run.
    pub fn hook_digests(project: &Project, workspace: &Workspace) -> Vec<TrustedFile> {
        let settings = Self::read(project, ClaudeScope::All(workspace)).map(|found| found.settings);
        settings.into_iter().flatten().filter_map(|file| file.hooks_digest).collect()
    }

    pub(super) fn hooks(&self) -> impl Iterator<Item = &CommandHook> {
        self.settings.iter().flat_map(|file| &file.hooks)
    }

    /// Says which rule stands in the way, in words for the model.
    pub(super) fn denial(&self, is_covered: impl Fn(&Rule) -> bool) -> Option<String> {
        self.settings.iter().find_map(|SettingsFile { name, denied, asked, .. }| {
            let denial = denied.iter().find(|rule| is_covered(rule));
            denial.map(|rule| format!("the rule `{}` of {name} denies this", rule.text)).or_else(|| {
                let rule = &asked.iter().find(|rule| is_covered(rule))?.text;
                Some(format!("the rule `{rule}` of {name} needs a person's approval, and there is nobody to ask"))
            })
        })
    }

    /// `root` is the workspace's, as `path` has it.
    pub fn file_denial(&self, root: &Path, path: &Path, is_write: bool) -> Option<String> {
        self.denial(|rule| rule.covers_file(root, path, is_write))
    }

    pub(super) fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.settings.iter().flat_map(|file| file.denied.iter().chain(&file.asked))
    }

    /// The files that guard a turn, relative to the root: the settings, and the scripts of `PreToolUse` hooks.
    pub(super) fn guard_files(&self) -> Vec<PathBuf> {
        if self.rules().next().is_none() && self.hooks().next().is_none() {
            return Vec::new();
        }
        let beside = |file: &SettingsFile| settings::FILES.map(|name| self.root.join(&file.name).with_file_name(name));
        let mut paths: Vec<_> = self.settings.iter().flat_map(beside).collect();
        for hook in self.hooks().filter(|hook| hook.event == Event::PreToolUse) {
            let scripts = ShellAccess::of(&hook.command, &self.root.join(&hook.folder)).scripts;
            paths.extend(scripts.into_iter().filter(|path| path.is_file()));
        }
        paths.extend(paths.clone().iter().filter_map(|path| path.canonicalize().ok()));
        paths.iter().filter_map(|path| Some(path.strip_prefix(&self.root).ok()?.to_owned())).collect()
    }

    /// The keys among the settings' `env`, which a model may come across as it would an env file.
    pub fn secrets(&self) -> Vec<Secret> {
        self.settings
            .iter()
            .flat_map(|file| &file.variables)
            .flat_map(|(name, value)| in_variable(name, value))
            .collect()
    }

    pub fn has_agents(&self) -> bool {
        !self.agents.is_empty()
    }

    /// The model that a command's front matter names.
    pub fn model_of(&self, command: &str) -> Option<&str> {
        self.own_commands.iter().chain(&self.commands).find(|it| it.declared.name == command)?.model.as_deref()
    }
}
