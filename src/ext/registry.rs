//! Loads the extensions that were found, and settles their clashes: the first of a name wins.

use std::collections::HashMap;
use std::sync::Arc;

use super::discovery::{Candidate, Discovery};
use super::{CommandDeclaration, Ecosystem, Extension, Origin, Search, Source, ToolDeclaration, pool};
use crate::protocol::{Error, Kind, Result};

/// The extensions of one turn or command.
#[derive(Default)]
pub struct Extensions {
    pub loaded: Vec<Arc<Extension>>,
    pub failures: Vec<Failure>,
    /// What was ignored or lost a clash. Failures are not among these.
    pub notes: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Failure {
    pub source: Source,
    pub cause: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Freshness {
    Cached,
    /// Every host is asked.
    Fresh,
}

impl Extensions {
    /// Blocks while hosts start. One that fails spares the others; see [`Self::require`].
    pub fn load(search: &Search, freshness: Freshness) -> Result<Self> {
        let mut found = Discovery::run(search)?;
        let mut all = Self { notes: std::mem::take(&mut found.warnings), ..Self::default() };
        let (mut sources, mut hosts) = (Vec::<Source>::new(), Vec::new());
        for Candidate { source, host } in std::mem::take(&mut found.candidates) {
            // A server's name is known, so one that has lost need not start.
            let is_rival = |other: &&Source| {
                (other.ecosystem, &other.name) == (source.ecosystem, &source.name)
                    && (source.ecosystem == Ecosystem::Mcp || is_same_file(other, &source))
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
            for (source, outcome) in sources.into_iter().zip(pool::register(hosts, found.surroundings(), freshness)) {
                match outcome {
                    Ok((registration, host)) => all.add(Extension::new(source, registration, host)),
                    Err(fault) => all.failures.push(Failure { source, cause: format!("it {fault}") }),
                }
            }
            all.note_name_clashes();
        }
        Ok(all)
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
            for (kind, name) in tools.chain(commands).chain(settings) {
                let (winner, loser) = (*owners.entry((kind, name)).or_insert(extension.name()), extension.name());
                if winner != loser {
                    self.notes.push(format!("`{winner}` and `{loser}` both have the {kind} `{name}`: using the first"));
                }
            }
        }
    }

    /// Fails unless all loaded that `-e` gave and that `required` names: a guard must not go missing in silence.
    pub fn require(&self, required: &[String]) -> Result<()> {
        let missing = required.iter().find(|name| self.named(name).is_none());
        let failure = self.failures.iter().find(|failure| failure.source.origin == Origin::Flag);
        match (failure.or_else(|| self.failures.iter().find(|failure| Some(&failure.source.name) == missing)), missing)
        {
            (Some(failure), _) => {
                Err(Error::new(Kind::Extension, failure.to_string())
                    .with_hint("mend it, and try it with `vis ext check`"))
            }
            (None, Some(name)) => {
                let hint = ["install it, or take it out of the setting `extensions.required`".to_owned()];
                Err(Error::new(Kind::Extension, format!("the required extension `{name}` was not found"))
                    .with_hint(hint.into_iter().chain(self.warnings()).collect::<Vec<_>>().join("\n")))
            }
            (None, None) => Ok(()),
        }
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
