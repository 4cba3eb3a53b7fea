//! Finds extensions, in the order in which they win a clash. Nothing is run.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::claude::ClaudeScope;
use super::host::Candidate;
use super::{Ecosystem, HostEnv, Origin, Source, mcp, pi, python};
use crate::notebook::Branch;
use crate::protocol::{Error, Kind, Result};
use crate::sandbox::View;
use crate::settings::{Project, Scope, Settings, TrustState, TrustedFile, keys};

pub(super) const FOLDER: &str = "extensions";
pub(super) const PROJECT_FOLDER: &str = ".vis/extensions";
const PROJECT_PARTS: [&str; 3] = [PROJECT_FOLDER, ".pi/extensions", ".mcp.json"];
/// These files lie beside TypeScript files, and are no extensions.
const NODE_FILES: [&str; 4] = ["node_modules", "package.json", "package-lock.json", "tsconfig.json"];
const KINDS: &str = "a Python file or package, a pi extension (.ts, .js) or package, an MCP configuration (.json)";

#[derive(Clone)]
pub struct DraftRoot {
    /// As commands see it.
    pub root: PathBuf,
    pub view: Option<Arc<View>>,
}

/// Where to look for extensions.
pub struct ExtensionSearch<'a> {
    /// The paths given by `-e`.
    pub given: &'a [PathBuf],
    pub project: &'a Project,
    pub settings: &'a Settings,
    /// Origins that come after this one are left out.
    pub last: Origin,
    /// Where hosts run in place of the project.
    pub draft: Option<&'a DraftRoot>,
    /// For callers that want only settings and providers, which no MCP server has.
    pub skips_servers: bool,
    /// The notebook's branch, if it is not the default.
    pub branch: Option<&'a str>,
    /// None for callers that want no commands, agents or rules of the project.
    pub claude: Option<ClaudeScope<'a>>,
}

impl<'a> ExtensionSearch<'a> {
    /// A search of every origin.
    pub fn new(given: &'a [PathBuf], project: &'a Project, settings: &'a Settings) -> Self {
        Self {
            given,
            project,
            settings,
            last: Origin::User,
            draft: None,
            skips_servers: false,
            branch: None,
            claude: None,
        }
    }

    pub fn host_env(&self) -> Arc<HostEnv> {
        let checkout = self.project.root.clone();
        let view = self.draft.and_then(|draft| draft.view.clone());
        let given = self.given.iter().filter_map(|path| path.canonicalize().ok());
        let code = PROJECT_PARTS.iter().map(|part| checkout.join(part)).chain(given);
        Arc::new(HostEnv {
            home: self.project.home.clone(),
            root: self.draft.map_or(&checkout, |draft| &draft.root).clone(),
            code: if view.is_some() { code.collect() } else { Vec::new() },
            checkout,
            is_draft: self.draft.is_some(),
            view,
            settings: self.settings.clone(),
        })
    }

    /// The workspace's files that each of the project's MCP servers runs, whether they are trusted or not.
    pub fn server_scripts(project: &Project, settings: &Settings) -> Result<Vec<(String, Vec<TrustedFile>)>> {
        let project = Project { is_trusted_for_run: true, ..project.clone() };
        let search = ExtensionSearch { last: Origin::Project, ..ExtensionSearch::new(&[], &project, settings) };
        let own = Discovery::run(&search)?.candidates.into_iter().filter(|it| it.source.origin == Origin::Project);
        Ok(own.filter_map(|it| Some((it.source.name, it.host.ok()?.scripts().to_vec()))).collect())
    }
}

/// One run of a [`ExtensionSearch`], and what it found.
pub(super) struct Discovery<'a> {
    search: &'a ExtensionSearch<'a>,
    host_env: OnceLock<Arc<HostEnv>>,
    extension_set: OnceLock<Arc<pi::PiExtensionSet>>,
    pub candidates: Vec<Candidate>,
    pub warnings: Vec<String>,
}

impl<'a> Discovery<'a> {
    pub fn run(search: &'a ExtensionSearch<'a>) -> Result<Self> {
        let mut found = Self {
            search,
            host_env: OnceLock::new(),
            extension_set: OnceLock::new(),
            candidates: Vec::new(),
            warnings: Vec::new(),
        };
        search.given.iter().try_for_each(|path| found.add_given(path))?;
        found.add_settings(Origin::Flag, |scope| scope > Scope::Project);
        if search.last >= Origin::Project {
            for part in PROJECT_PARTS {
                found.add_project_part(part);
            }
            found.add_settings(Origin::Project, |scope| scope == Scope::Project);
            found.drop_servers_with_changed_scripts();
        }
        if search.last >= Origin::User {
            found.add_file_or_folder(&search.project.home.join(FOLDER), Origin::User);
            if let Ok(branch) = Branch::find(&search.project.home, search.branch, &search.project.root) {
                found.candidates.extend(python::script_tools::candidate(&branch.folder, || found.host_env().clone()));
            }
            if search.settings.get(keys::PI_USER_FOLDER) == Some(true) {
                for path in pi::user_extensions() {
                    if !found.add_extension(&path, Origin::User) {
                        found.add_file_or_folder(&path, Origin::User);
                    }
                }
            }
            found.add_settings(Origin::User, |scope| scope < Scope::Project);
        }
        Ok(found)
    }

    /// Made on first need, since most runs have no extension.
    pub fn host_env(&self) -> &Arc<HostEnv> {
        self.host_env.get_or_init(|| self.search.host_env())
    }

    fn add_given(&mut self, given: &Path) -> Result<()> {
        let refusal = |why: String| {
            Error::new(Kind::Extension, format!("cannot load the extension {}: {why}", given.display()))
                .with_hint(format!("-e takes {KINDS}, or a folder of those"))
        };
        let path = std::path::absolute(given).and_then(|path| path.metadata().map(|_| path));
        match self.add_file_or_folder(&path.map_err(|cause| refusal(cause.to_string()))?, Origin::Flag) {
            0 => Err(refusal("it holds no extension".into())),
            _ => Ok(()),
        }
    }

    fn add_project_part(&mut self, part: &str) {
        match self.search.project.trusted_part(part) {
            Ok(Some(path)) => {
                self.add_file_or_folder(&path, Origin::Project);
            }
            Ok(None) => {}
            Err(warning) => self.warnings.push(warning),
        }
    }

    fn drop_servers_with_changed_scripts(&mut self) {
        self.candidates.retain(|candidate| {
            let (Origin::Project, Ok(host)) = (candidate.source.origin, &candidate.host) else { return true };
            let trust_state = self.search.project.trust_state_of_scripts(host.scripts());
            if trust_state != TrustState::Trusted {
                self.warnings.push(trust_state.ignored(&format!("the MCP server `{}`", candidate.source.name)));
            }
            trust_state == TrustState::Trusted
        });
    }

    fn add_settings(&mut self, origin: Origin, is_wanted: fn(Scope) -> bool) {
        if self.search.skips_servers {
            return;
        }
        for (name, server) in mcp::in_settings(self.search.settings, is_wanted) {
            let source = Source { name, ecosystem: Ecosystem::Mcp, origin, path: None };
            self.candidates.extend(mcp::candidate(source, &server, self.host_env()));
        }
    }

    /// An extension, or a folder of them. Gives the number of files and packages found.
    fn add_file_or_folder(&mut self, path: &Path, origin: Origin) -> usize {
        // A folder given by -e may be one package. Our own folders never are, whatever files they hold.
        if (origin == Origin::Flag && is_extension(path)) || path.is_file() {
            return self.add_extension(path, origin).into();
        }
        let entries = match path.read_dir() {
            Ok(entries) => entries.flatten().map(|entry| entry.path()),
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => return 0,
            Err(cause) => {
                self.warnings.push(format!("cannot look for extensions in {}: {cause}", path.display()));
                return 0;
            }
        };
        let is_hidden = |path: &PathBuf| path.file_name().is_some_and(|name| name.as_encoded_bytes()[0] == b'.');
        let mut entries: Vec<_> = entries.filter(|path| !is_hidden(path) && !python::is_auxiliary(path)).collect();
        entries.sort();
        entries.iter().filter(|entry| self.add_extension(entry, origin)).count()
    }

    /// False if `path` is no extension.
    fn add_extension(&mut self, path: &Path, origin: Origin) -> bool {
        let Some(ecosystem) = ecosystem_of(path) else { return false };
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let source = Source { name, ecosystem, origin, path: Some(path.to_owned()) };
        let found = match ecosystem {
            Ecosystem::Claude => Vec::new(),
            Ecosystem::Mcp if self.search.skips_servers => Vec::new(),
            Ecosystem::Mcp => mcp::candidates(source, path, self.host_env()),
            Ecosystem::Pi => {
                let extension_set = self.extension_set.get_or_init(|| pi::PiExtensionSet::new(self.host_env()));
                vec![pi::candidate(extension_set, source, path)]
            }
            Ecosystem::Python | Ecosystem::Script => {
                python::candidate(source, path, self.host_env()).into_iter().collect()
            }
        };
        self.candidates.extend(found);
        true
    }
}

pub(super) fn is_extension(path: &Path) -> bool {
    ecosystem_of(path).is_some()
}

/// For a file or a package.
fn ecosystem_of(path: &Path) -> Option<Ecosystem> {
    if path.file_name().is_some_and(|name| NODE_FILES.iter().any(|own| name == *own)) {
        return None;
    }
    if python::entry_of(path).is_some() {
        Some(Ecosystem::Python)
    } else if pi::is_extension(path) {
        Some(Ecosystem::Pi)
    } else {
        mcp::configuration_at(path).map(|_| Ecosystem::Mcp)
    }
}
