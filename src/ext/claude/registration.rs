//! A project's files as extensions, for `vis ext` and for running their commands.

use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use serde_json::Value;

use super::commands::PromptCommand;
use super::project::{ClaudeProject, OWN_COMMANDS};
use crate::ext::fault_reporter::HostStatus;
use crate::ext::{CommandOutcome, Ecosystem, Extension, Fault, Host, NamedDeclaration, Origin, Registration, Source};
use crate::protocol::{Call, Cancel, Services, ToolOutput};

/// What loading gives besides the extensions.
pub(in crate::ext) struct Loaded {
    pub extensions: Vec<Extension>,
    pub warnings: Vec<String>,
    /// The settings files that cannot be read and may have deny rules, each with the cause.
    pub failures: Vec<(Source, String)>,
}

struct ProjectHost {
    project: Arc<ClaudeProject>,
    /// Whether it stands for `.vis/commands`.
    is_own: bool,
}

pub(in crate::ext) fn extensions(project: &Arc<ClaudeProject>) -> Loaded {
    let source = |name: &str, path: &PathBuf| Source {
        name: name.into(),
        ecosystem: Ecosystem::Claude,
        origin: Origin::Project,
        path: Some(path.clone()),
    };
    let mut loaded = Loaded { extensions: Vec::new(), warnings: project.warnings.clone(), failures: Vec::new() };
    for (folder, is_own) in [(&project.own_folder, true), (&project.folder, false)] {
        let Some(folder) = folder else { continue };
        let host = ProjectHost { project: project.clone(), is_own };
        let registration = host.registration();
        loaded.extensions.push(Extension::new(source(&registration.name, folder), registration.into(), Arc::new(host)));
    }
    for file in &project.unreadable {
        if file.may_deny {
            loaded.failures.push((source("claude", &file.path), format!("{}; its deny rules must hold", file.cause)));
        } else {
            loaded.warnings.push(format!("ignored {}: {}", project.name_of(&file.path), file.cause));
        }
    }
    loaded
}

impl ProjectHost {
    fn commands(&self) -> &[PromptCommand] {
        if self.is_own { &self.project.own_commands } else { &self.project.commands }
    }

    fn registration(&self) -> Registration {
        let (project, commands) = (&self.project, self.commands().iter().map(|it| it.declared.clone()).collect());
        if self.is_own {
            let description = format!("The prompts in `{OWN_COMMANDS}`.");
            return Registration { name: "commands".into(), description, commands, ..Registration::default() };
        }
        let named = |name: &str, description: String| NamedDeclaration { name: name.into(), description };
        let hooks = project.hooks().map(|hook| {
            let only =
                if hook.matcher.text.is_empty() { String::new() } else { format!("For {}: ", hook.matcher.text) };
            named(&format!("{:?}", hook.event), only + &hook.command)
        });
        let (mut rules, mut warnings) = (Vec::new(), Vec::new());
        for file in &project.settings {
            rules.extend(file.denied.iter().map(|rule| named(&rule.text, format!("Denied by {}.", file.name))));
            rules.extend(
                file.asked.iter().map(|rule| named(&rule.text, format!("Denied, since {} would ask.", file.name))),
            );
            if !file.unused.is_empty() {
                warnings.push(format!("does not use `{}` of {}", file.unused.join("`, `"), file.name));
            }
        }
        rules.extend(project.rule_files.iter().map(|(_, rule)| {
            let files =
                if rule.globs.is_empty() { "every turn".into() } else { format!("`{}`", rule.globs.join("`, `")) };
            named(&project.name_of(&rule.path), format!("Instructions for {files}."))
        }));
        Registration {
            name: "claude".into(),
            description: "The project's files for Claude Code.".into(),
            commands,
            hooks: hooks.collect(),
            agents: project.agents.iter().map(|agent| named(&agent.name, agent.description.clone())).collect(),
            rules,
            warnings,
            ..Registration::default()
        }
    }
}

impl HostStatus for ProjectHost {
    fn is_running(&self) -> bool {
        true
    }
}

#[async_trait]
impl Host for ProjectHost {
    fn identity(&self) -> String {
        self.project.root.display().to_string()
    }

    async fn register(&self) -> Result<Registration, Fault> {
        Ok(self.registration())
    }

    async fn call_tool(
        &self,
        _: &Registration,
        name: &str,
        _: Value,
        _: &Call<'_>,
        _: &Arc<dyn Services>,
    ) -> Result<ToolOutput, Fault> {
        Err(Fault::Down(format!("has no tool `{name}`")))
    }

    async fn run_command(
        &self,
        _: &Registration,
        name: &str,
        arguments: &str,
        cancel: &Cancel,
        services: &Arc<dyn Services>,
    ) -> Result<CommandOutcome, Fault> {
        let command = self.commands().iter().find(|command| command.declared.name == name);
        let command = command.ok_or_else(|| Fault::Down(format!("has no command `{name}`")))?;
        Ok(command.expand(arguments, cancel, &**services).await)
    }

    async fn shut_down(&self) {}
}
