//! vis in one workspace.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Once, Weak};

use parking_lot::Mutex;

use super::background::BackgroundWork;
use super::client_tools::ClientTools;
use super::settings::SettingsOwners;
use super::views::Views;
use crate::ext::{HostPool, claude};
use crate::file::read_head;
use crate::notebook::Branch;
use crate::notebook::agents::AgentCatalog;
use crate::protocol::Result;
use crate::provider;
use crate::secret::{self, Redactor, Secret};
use crate::settings::{Declaration, Project, Scope, Settings, home_dir, variable};
use crate::store::Store;
use crate::workspace::{HeadCommit, SecretFiles, Workspace};

/// Where the reload generation is kept among the extensions' state. No extension has an empty name.
const GENERATION: (&str, &str) = ("", "generation");

/// vis in one workspace. Clones share one connection to the store, the extension hosts and the running turns.
/// Nothing is opened or started until it is needed.
#[derive(Clone)]
pub struct Vis {
    workspace: Arc<Workspace>,
    /// By `--trust`.
    is_trusted: bool,
    /// Holds the sessions in place of the home's store.
    other_store: Option<Store>,
    /// Has the project's settings in place of the workspace.
    settings_root: Option<PathBuf>,
    shared: Arc<Shared>,
}

struct Shared {
    home: PathBuf,
    store: Mutex<Option<Store>>,
    reserve_filled: Once,
    hosts: HostPool,
    background: Arc<BackgroundWork>,
    views: Views,
    client_tools: Arc<ClientTools>,
    /// Those of the running turns, while the log is on.
    turn_redactors: Mutex<Vec<Weak<Redactor>>>,
}

impl Vis {
    /// Works in the git checkout around `folder`, or else in `folder` itself. Its home is `$VIS_HOME`, or `~/.vis`.
    pub fn new(folder: &Path) -> Result<Self> {
        let shared = Shared {
            home: home_dir()?,
            store: Mutex::default(),
            reserve_filled: Once::new(),
            hosts: HostPool::default(),
            background: Arc::default(),
            views: Views::default(),
            client_tools: Arc::default(),
            turn_redactors: Mutex::default(),
        };
        let workspace = Arc::new(Workspace::discover(folder)?);
        Ok(Self { workspace, is_trusted: false, other_store: None, settings_root: None, shared: Arc::new(shared) })
    }

    /// Trusts the project's settings and extensions, as `--trust` does. Nothing is stored.
    pub fn trusting(self, is_trusted: bool) -> Self {
        Self { is_trusted, ..self }
    }

    /// Cancels the turns that run in the background, ends the extension hosts and closes the store.
    pub fn shut_down(&self) {
        self.shared.background.stop();
        self.shared.hosts.shut_down();
        // The last user of the connection checkpoints it, and threads that never end may hold this `Vis`.
        self.shared.store.lock().take();
    }

    pub(crate) fn with_database(self, path: &Path) -> Result<Self> {
        Ok(Self { other_store: Some(Store::open(path)?), ..self })
    }

    /// Unless the project is trusted, its settings are those under `root`, a copy of another version of it.
    pub(crate) fn with_untrusted_settings_from(self, root: &Path) -> Self {
        let own = self.project();
        let copy = Project { root: root.to_owned(), ..self.project() };
        let [own_file, copied_file] = [&own, &copy].map(|it| read_head(&it.settings_path(), 1 << 20).ok());
        // An equal file is read where it is, so that a warning names a path that the user knows.
        Self { settings_root: (own_file != copied_file && !own.is_trusted()).then_some(copy.root), ..self }
    }

    /// `--trust` was given for one project, and does not carry over to another.
    pub(crate) fn in_folder(&self, folder: &Path) -> Result<Self> {
        let workspace = Arc::new(Workspace::discover(folder)?);
        let is_trusted = self.is_trusted && workspace.root() == self.workspace.root();
        Ok(Self { workspace, is_trusted, ..self.clone() })
    }

    pub(crate) fn home(&self) -> &Path {
        &self.shared.home
    }

    pub(crate) fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    /// The workspace as sessions record it.
    pub(crate) fn workspace_name(&self) -> String {
        self.workspace.root().to_string_lossy().into_owned()
    }

    pub(crate) fn is_trusted_for_run(&self) -> bool {
        self.is_trusted
    }

    pub(crate) fn project(&self) -> Project {
        let (root, home) = (self.workspace.root().to_owned(), self.home().to_owned());
        Project { root, home, is_trusted_for_run: self.is_trusted }
    }

    pub(crate) fn hosts(&self) -> &HostPool {
        &self.shared.hosts
    }

    pub(crate) fn background(&self) -> &Arc<BackgroundWork> {
        &self.shared.background
    }

    pub(crate) fn views(&self) -> &Views {
        &self.shared.views
    }

    pub(crate) fn client_tools(&self) -> &Arc<ClientTools> {
        &self.shared.client_tools
    }

    /// The store, which is made if there is none.
    pub(crate) fn store(&self) -> Result<Store> {
        self.other_store.clone().map_or_else(|| self.home_store(), Ok)
    }

    /// For work that adds nothing: where there is no store it sees an empty one, and leaves none behind.
    pub(crate) fn existing_store(&self) -> Result<Store> {
        match &self.other_store {
            Some(store) => Ok(store.clone()),
            None => self.existing_home_store()?.map_or_else(Store::in_memory, Ok),
        }
    }

    fn home_store(&self) -> Result<Store> {
        let store = self.connect()?;
        self.shared.reserve_filled.call_once(|| store.fill_reserve());
        Ok(store)
    }

    fn existing_home_store(&self) -> Result<Option<Store>> {
        let is_open = self.shared.store.lock().is_some();
        if !is_open && matches!(self.database_path().try_exists(), Ok(false)) {
            return Ok(None);
        }
        self.connect().map(Some)
    }

    fn connect(&self) -> Result<Store> {
        match &mut *self.shared.store.lock() {
            Some(store) => Ok(store.clone()),
            unopened => Ok(unopened.insert(Store::open(&self.database_path())?).clone()),
        }
    }

    pub(crate) fn database_path(&self) -> PathBuf {
        self.home().join("vis.db")
    }

    /// Rises at each `vis ext reload`. Running turns and servers then load their extensions anew.
    pub(crate) fn reload_generation(&self) -> Result<u64> {
        let Some(store) = self.existing_home_store()? else { return Ok(1) };
        Ok(store.state(GENERATION.0, GENERATION.1)?.as_u64().unwrap_or(1))
    }

    pub(crate) fn raise_reload_generation(&self) -> Result<u64> {
        let store = self.home_store()?;
        store.write(|| {
            let next = self.reload_generation()? + 1;
            store.put_state(GENERATION.0, GENERATION.1, &next.into())?;
            Ok(next)
        })
    }

    /// The settings of a new session, without those that extensions declare.
    pub(crate) fn core_settings(&self) -> Result<Settings> {
        self.settings(Vec::new(), Scope::Environment, &SettingsOwners::default())
    }

    /// Gathers the scopes up to and including `top`. `declared` are the extensions' settings.
    pub(crate) fn settings(&self, declared: Vec<Declaration>, top: Scope, owners: &SettingsOwners) -> Result<Settings> {
        let mut settings = Settings::declaring(declared);
        settings.add_global(self.home())?;
        if top >= Scope::Project {
            let project = self.project();
            settings.add_project(&Project { root: self.settings_root.clone().unwrap_or(project.root), ..project })?;
        }
        for scope in [Scope::Group, Scope::Session] {
            if let Some(owner) = owners.of(scope).filter(|_| top >= scope) {
                settings.add_stored(scope, self.existing_store()?.settings(owner)?)?;
            }
        }
        if top == Scope::Environment {
            settings.add_environment()?;
        }
        Ok(settings)
    }

    /// For commands that need no settings, and so must work when those are broken.
    pub(crate) fn redactor(&self) -> Redactor {
        self.redactor_with(&self.core_settings().unwrap_or_else(|_| {
            let mut settings = Settings::default();
            settings.know_stored_secrets(self.home());
            settings
        }))
    }

    /// Knows the stored secrets, the provider keys, and the secrets in the variables and in the workspace.
    pub(crate) fn redactor_with(&self, settings: &Settings) -> Redactor {
        let root = self.workspace.root();
        let redactor = Redactor::new(self.workspace.is_git().then(|| Box::new(HeadCommit::new(root)) as _));
        let mut keys = settings.secret_values();
        for value in provider::key_variables(settings).iter().filter_map(|name| variable(name)) {
            keys.extend(provider::secrets_in(&value).map(str::to_owned));
        }
        keys.extend(provider::identity_tokens_in_files());
        redactor.learn(keys.iter().filter_map(|key| Secret::own(key)));
        redactor.learn(secret::in_environment());
        redactor.watch(root, Box::new(SecretFiles::new(self.workspace().clone())));
        redactor
    }

    /// A turn learns secrets of its own, from its files and its draft. The log is redacted of those too, for as long as
    /// the result lives.
    pub(crate) fn share_with_log(&self, redactor: &Redactor) -> Option<Arc<Redactor>> {
        let shared = tracing::enabled!(tracing::Level::DEBUG).then(|| Arc::new(redactor.clone()))?;
        let mut all = self.shared.turn_redactors.lock();
        all.retain(|other| other.strong_count() > 0);
        all.push(Arc::downgrade(&shared));
        Some(shared)
    }

    pub(crate) fn turn_redactors(&self) -> Vec<Arc<Redactor>> {
        self.shared.turn_redactors.lock().iter().filter_map(Weak::upgrade).collect()
    }

    /// The notebook's branch of this id, or else the usual one.
    pub(crate) fn branch(&self, id: Option<&str>) -> Result<Branch> {
        Branch::find(self.home(), id, self.workspace.root())
    }

    /// The sub-agents that the branch and a trusted project define.
    pub(crate) fn agents(&self, branch: Option<&str>) -> Result<AgentCatalog> {
        let project = self.project().trusted_part(".vis/agents");
        let (others, warnings) = claude::agents::read(&self.project());
        let mut agents = AgentCatalog::load(&self.branch(branch)?, project.clone().ok().flatten().as_deref(), others);
        agents.warnings.extend(project.err().into_iter().chain(warnings));
        Ok(agents)
    }
}
