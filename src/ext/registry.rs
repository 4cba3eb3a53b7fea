//! Loads the extensions that were found, and settles their clashes: the first of a name wins.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Map, Value};

use super::claude::{self, ClaudeProject};
use super::discovery::Discovery;
use super::host::Candidate;
use super::pool::Registered;
use super::{
    CommandDeclaration, Ecosystem, Extension, ExtensionSearch, Fault, Freshness, HostPool, Origin, ProviderDeclaration,
    Source, ToolDeclaration,
};
use crate::protocol::{Error, Hook, Kind, Result, Services};
use crate::settings::Declaration;
use crate::tool::ALL_TOOLS;

/// The extensions of one turn or command.
#[derive(Clone, Default)]
pub struct Extensions {
    pub loaded: Vec<Arc<Extension>>,
    pub failures: Vec<Failure>,
    /// What was ignored or lost a clash. Failures are not among these.
    pub notes: Vec<String>,
    pub claude: Option<Arc<ClaudeProject>>,
}

#[derive(Debug, Clone)]
pub struct Failure {
    pub source: Source,
    pub cause: String,
}

impl Extensions {
    /// Blocks while hosts start. One that fails spares the others; see [`Self::require`].
    pub fn load(pool: &HostPool, search: &ExtensionSearch, freshness: Freshness) -> Result<Self> {
        let mut found = Discovery::run(search)?;
        let mut all = Self { notes: std::mem::take(&mut found.warnings), ..Self::default() };
        let (mut sources, mut hosts) = (Vec::<Source>::new(), Vec::new());
        for Candidate { source, host } in std::mem::take(&mut found.candidates) {
            tracing::debug!(
                extension = source.name,
                ecosystem = source.ecosystem.as_str(),
                origin = source.origin.as_str(),
                place = source.place(),
                is_usable = host.is_ok(),
                "found an extension"
            );
            // Except in Python, a name is known before its host starts, so the loser of a clash need not start.
            let is_rival = |other: &&Source| {
                (other.ecosystem, &other.name) == (source.ecosystem, &source.name)
                    && (source.ecosystem != Ecosystem::Python || is_same_file(other, &source))
            };
            match (sources.iter().find(is_rival), host) {
                (Some(winner), _) => all.note_clash(&source.name, winner, &source),
                (None, Err(cause)) => all.failures.push(Failure { source, cause }),
                (None, Ok(host)) => {
                    sources.push(source);
                    hosts.push(host);
                }
            }
        }
        if !hosts.is_empty() {
            all.add_registered(sources, pool.register(hosts, found.host_env(), freshness));
            all.note_hooks_without_tools();
        }
        let scope = search.claude.filter(|_| search.last >= Origin::Project);
        if let Some(project) = scope.and_then(|scope| ClaudeProject::read(search.project, scope)) {
            all.add_claude(Arc::new(project));
        }
        all.note_name_clashes();
        Ok(all)
    }

    /// They come last, so that an extension's command wins over a prompt of the same name.
    fn add_claude(&mut self, project: Arc<ClaudeProject>) {
        let loaded = claude::extensions(&project);
        self.loaded.extend(loaded.extensions.into_iter().map(Arc::new));
        self.failures.extend(loaded.failures.into_iter().map(|(source, cause)| Failure { source, cause }));
        self.notes.extend(loaded.warnings);
        self.claude = Some(project);
    }

    fn add_registered(&mut self, sources: Vec<Source>, outcomes: Vec<Result<Registered, Fault>>) {
        let registrations: Vec<_> = outcomes.iter().flatten().map(|it| it.registration.clone()).collect();
        let is_imported =
            |path: &PathBuf| registrations.iter().any(|it| !it.name.is_empty() && it.dependencies.has_file(path));
        for (source, outcome) in sources.into_iter().zip(outcomes) {
            let Registered { registration, host, from } = match outcome {
                Ok(registered) => registered,
                Err(fault) => {
                    tracing::debug!(extension = source.name, why = fault.summary(), "a host failed to register");
                    self.failures.push(Failure { source, cause: format!("it {fault}") });
                    continue;
                }
            };
            tracing::debug!(extension = source.name, from, "got a registration");
            if !registration.name.is_empty() {
                self.add(Extension::new(source, registration, host));
            } else if !source.path.as_ref().is_some_and(is_imported) {
                self.failures.push(Failure { source, cause: "it registers no extension".into() });
            }
        }
    }

    fn add(&mut self, extension: Extension) {
        match self.named(extension.name()).cloned() {
            Some(winner) => self.note_clash(extension.name(), &winner.source, &extension.source),
            None => self.loaded.push(Arc::new(extension)),
        }
    }

    fn note_clash(&mut self, name: &str, winner: &Source, loser: &Source) {
        if !is_same_file(winner, loser) {
            let (used, unused) = (winner.place(), loser.place());
            self.notes.push(format!("two extensions are named `{name}`: using that of {used}, and not of {unused}"));
        }
    }

    fn note_name_clashes(&mut self) {
        let mut owners = HashMap::new();
        for extension in &self.loaded {
            let declared = &extension.registration;
            let tools = declared.tools.iter().map(|tool| ("tool", &tool.name));
            let commands = declared.commands.iter().map(|command| ("command", &command.name));
            let settings = declared.settings.iter().map(|setting| ("setting", &setting.key));
            let providers = declared.providers.iter().map(|provider| ("provider", &provider.name));
            for (kind, name) in tools.chain(commands).chain(settings).chain(providers) {
                let loser = extension.name();
                let winner = *owners.entry((kind, name)).or_insert(loser);
                if winner != loser {
                    self.notes.push(format!("`{winner}` and `{loser}` both have the {kind} `{name}`: using the first"));
                }
            }
        }
    }

    fn note_hooks_without_tools(&mut self) {
        let is_known = |name: &str| ALL_TOOLS.contains(&name) || self.tools().any(|(_, tool)| tool.name == name);
        let hooked = self.loaded.iter().flat_map(|it| it.registration.hooked_tools.iter().map(move |name| (it, name)));
        let idle = hooked.filter(|(_, name)| !is_known(name));
        let notes: Vec<_> =
            idle.map(|(it, name)| format!("`{}` hooks `{name}`, which is no tool", it.name())).collect();
        self.notes.extend(notes);
    }

    /// Fails unless all loaded that `-e` gave, that `required` names and that has deny rules: a guard must not go
    /// missing in silence.
    pub fn require(&self, required: &[String]) -> Result<()> {
        let missing = required.iter().find(|name| self.named(name).is_none());
        let is_needed = |source: &Source| source.origin == Origin::Flag || source.ecosystem == Ecosystem::Claude;
        let given = self.failures.iter().find(|failure| is_needed(&failure.source));
        let failure = given.or_else(|| self.failures.iter().find(|failure| Some(&failure.source.name) == missing));
        if let Some(failure) = failure {
            let error = Error::new(Kind::Extension, failure.to_string());
            return Err(error.with_hint("mend it, and try it with `vis ext check`"));
        }
        let Some(name) = missing else { return Ok(()) };
        let mut hint = vec!["install it, or take it out of the setting `extensions.required`".to_owned()];
        hint.extend(self.warnings());
        Err(Error::new(Kind::Extension, format!("the required extension `{name}` was not found"))
            .with_hint(hint.join("\n")))
    }

    pub fn warnings(&self) -> Vec<String> {
        self.notes.iter().cloned().chain(self.failures.iter().map(Failure::to_string)).collect()
    }

    pub fn named(&self, name: &str) -> Option<&Arc<Extension>> {
        self.loaded.iter().find(|extension| extension.name() == name)
    }

    /// One of each name.
    pub fn tools(&self) -> impl Iterator<Item = (&Arc<Extension>, &ToolDeclaration)> {
        self.winners(|extension| &extension.registration.tools, |tool| &tool.name)
    }

    /// One of each name.
    pub fn commands(&self) -> impl Iterator<Item = (&Arc<Extension>, &CommandDeclaration)> {
        self.winners(|extension| &extension.registration.commands, |command| &command.name)
    }

    /// The pi extensions share a runner, so the first one's hook stands for them all.
    pub fn hooks(&self, services: &Arc<dyn Services>) -> Vec<Arc<dyn Hook>> {
        let gives_hook = |it: &&Arc<Extension>| {
            it.source.ecosystem != Ecosystem::Pi || self.first_of_pi().is_some_and(|first| Arc::ptr_eq(first, it))
        };
        self.loaded.iter().filter(gives_hook).filter_map(|extension| extension.hook(services)).collect()
    }

    pub fn first_of_pi(&self) -> Option<&Arc<Extension>> {
        self.loaded.iter().find(|extension| extension.source.ecosystem == Ecosystem::Pi)
    }

    /// The extension that stands for pi's, if these have handlers, in which they may register more than they declared.
    pub fn late_registrar(&self) -> Option<&Arc<Extension>> {
        self.first_of_pi().filter(|it| it.registration.details["events"].as_array().is_some_and(|all| !all.is_empty()))
    }

    /// Like [`Self::command_in`], for a `/word` that only a started extension can tell from plain text.
    pub fn late_command_in<'a>(&self, prompt: &'a str) -> Option<(&Arc<Extension>, &'a str, &'a str)> {
        let line = prompt.strip_prefix('/')?;
        let (name, arguments) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let owner = self.late_registrar().filter(|_| !name.is_empty() && !name.contains('/'))?;
        Some((owner, name, arguments.trim()))
    }

    pub fn has(&self, ecosystem: Ecosystem) -> bool {
        self.loaded.iter().any(|extension| extension.source.ecosystem == ecosystem)
    }

    /// The folders that the model may need to read: packages, and folders of skills.
    pub fn folders(&self) -> Vec<PathBuf> {
        let packages = self
            .loaded
            .iter()
            .filter(|it| !matches!(it.source.ecosystem, Ecosystem::Mcp | Ecosystem::Claude))
            .filter_map(|it| it.source.path.clone());
        packages.filter(|path| path.is_dir()).chain(self.skills()).collect()
    }

    pub fn skills(&self) -> Vec<PathBuf> {
        self.loaded.iter().flat_map(|extension| extension.registration.skills.clone()).collect()
    }

    pub fn declarations(&self, project: &Path) -> Vec<Declaration> {
        let settings = self.winners(|extension| &extension.registration.settings, |setting| &setting.key);
        settings
            .map(|(owner, it)| {
                it.declaration(owner.name(), (owner.source.origin == Origin::Project).then_some(project))
            })
            .collect()
    }

    pub fn owner_of_setting(&self, key: &str) -> Option<&Arc<Extension>> {
        self.loaded.iter().find(|extension| extension.registration.settings.iter().any(|setting| setting.key == key))
    }

    /// One of each name.
    pub fn providers(&self) -> impl Iterator<Item = (&Arc<Extension>, &ProviderDeclaration)> {
        self.winners(|extension| &extension.registration.providers, |provider| &provider.name)
    }

    pub fn provider_tables(&self) -> Map<String, Value> {
        self.providers().map(|(_, provider)| (provider.name.clone(), provider.table.clone())).collect()
    }

    /// The provider of a model, by the model's name as `-m` takes it.
    pub fn provider_of(&self, model: &str) -> Option<(&Arc<Extension>, &ProviderDeclaration)> {
        let name = model.trim().split('/').next()?;
        self.providers().find(|(_, provider)| provider.name.eq_ignore_ascii_case(name))
    }

    /// Of the `items` of all extensions, the first of each name, with its extension.
    pub(super) fn winners<'a, T: 'a>(
        &'a self,
        items: fn(&Extension) -> &[T],
        name: fn(&T) -> &str,
    ) -> impl Iterator<Item = (&'a Arc<Extension>, &'a T)> {
        let mut seen = std::collections::HashSet::new();
        let all = self.loaded.iter().flat_map(move |owner| items(owner).iter().map(move |item| (owner, item)));
        all.filter(move |(_, item)| seen.insert(name(item)))
    }

    /// The command that a prompt calls, and its arguments. An unknown `/word` is plain text.
    pub fn command_in<'a>(&self, prompt: &'a str) -> Option<(&Arc<Extension>, &'a str, &'a str)> {
        let line = prompt.strip_prefix('/')?;
        let (name, arguments) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let (owner, _) = self.commands().find(|(_, command)| command.name == name)?;
        Some((owner, name, arguments.trim()))
    }

    /// The model that the command in a prompt asks for.
    pub fn model_of_command(&self, prompt: &str) -> Option<&str> {
        let (_, name, _) = self.command_in(prompt).filter(|(owner, ..)| owner.source.ecosystem == Ecosystem::Claude)?;
        self.claude.as_ref()?.model_of(name)
    }
}

fn is_same_file(one: &Source, other: &Source) -> bool {
    let real = |source: &Source| source.path.as_ref()?.canonicalize().ok();
    real(one).is_some_and(|path| Some(path) == real(other))
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "cannot load the extension `{}` of {}: {}", self.source.name, self.source.place(), self.cause)
    }
}
