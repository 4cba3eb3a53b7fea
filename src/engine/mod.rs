//! What every channel calls: submitting, running, following and reading turns.

mod agents;
mod apply;
mod attachments;
mod background;
mod batch;
mod briefing;
mod changes;
mod checks;
mod closing;
mod command;
mod deltas;
mod diff;
mod doctor;
mod document;
mod draft;
mod extensions;
mod follow;
mod fork;
mod history;
mod journal;
mod keyboard;
mod ledger;
mod manage;
mod network;
mod notebook;
mod outfit;
mod output;
mod plan;
mod prefix;
mod protection;
mod providers;
mod queue;
mod reading;
mod recorder;
mod redaction;
mod reload;
mod report;
mod request;
mod rounds;
mod runner;
mod runtime;
mod sandbox;
mod search;
mod seen;
mod selection;
mod services;
mod serving;
mod settings;
mod setup;
mod submit;
mod tools;
mod transfer;
mod undo;
mod upload;
mod views;
mod watchdog;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use parking_lot::Mutex;

pub use agents::{AgentsCall, Delegation, Lineage};
pub use attachments::NewFile;
pub use background::{Place, background_cancel, stop_background_turns, wait_for_background_turns};
pub use changes::ChangedFile;
pub use diff::{Diff, FileStat};
pub use doctor::{Finding, Health};
pub use document::{Document, Images};
pub use extensions::{ExtensionRow, Survey, Surveyed};
pub use follow::{Feed, Follow, Replay};
pub use fork::Fork;
pub use keyboard::Keyboard;
pub use ledger::TurnChoice;
pub use manage::Doomed;
pub use output::read_schema;
pub use providers::{ProviderStatus, ProviderTask};
pub use reading::{Page, Paging};
pub use report::{SessionReport, TranscriptWindow};
pub use request::{Asker, Console, Guest, Guests, Listener, Target, TurnRequest, Verify};
pub use runner::Runner;
pub use search::SearchMatch;
pub use serving::SessionMarks;
pub use settings::{Owners, SettingValue, TrustReport};
pub use submit::Submission;
pub use undo::{OnConflict, Undo};
pub use upload::{MAX_UPLOAD_BYTES, read_file, read_limited, upload, upload_file};
pub use views::{OpenView, act_on_view, open_views};
pub use watchdog::with_deadline;

use self::runtime::block_on;
pub use crate::agent::{Budget, Deadline};
use crate::ext::Extensions;
use crate::protocol::{Event, Kind, Result};
use crate::settings::home_dir;
use crate::store::{SessionKey, Store};
use crate::workspace::Workspace;

/// Is shown each event once it is stored. An error from it ends what is being observed.
pub type Observer<'a> = &'a mut (dyn FnMut(&Event) -> Result<()> + Send);

/// vis in one workspace. Nothing is opened until it is needed.
pub struct Engine {
    home: PathBuf,
    workspace: Workspace,
    /// By `--trust`.
    is_trusted: bool,
    console: Console,
    store: OnceLock<Store>,
    turn_store: Mutex<batch::TurnStore>,
    /// Those whose settings a command knows, once it needs to.
    declaring: OnceLock<Extensions>,
}

impl Engine {
    pub fn new(folder: &Path) -> Result<Self> {
        Ok(Self {
            home: home_dir()?,
            workspace: Workspace::discover(folder)?,
            is_trusted: false,
            console: Console::default(),
            store: OnceLock::new(),
            turn_store: Mutex::default(),
            declaring: OnceLock::new(),
        })
    }

    /// One for the same workspace that can outlive this, with a store of its own unless it is given one.
    fn twin(&self, store: Option<Store>) -> Self {
        Self {
            home: self.home.clone(),
            workspace: self.workspace.clone(),
            is_trusted: self.is_trusted,
            console: self.console.clone(),
            store: store.map_or_else(OnceLock::new, OnceLock::from),
            turn_store: Mutex::default(),
            declaring: OnceLock::new(),
        }
    }

    pub fn with_console(self, console: Console) -> Self {
        Self { console, ..self }
    }

    pub fn home(&self) -> &Path {
        &self.home
    }

    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    /// The workspace as sessions record it.
    pub fn workspace_name(&self) -> String {
        self.workspace.root().to_string_lossy().into_owned()
    }

    /// The store as readers must see it: with no turn left running by a process that died.
    fn store(&self) -> Result<&Store> {
        if let Some(store) = self.store.get() {
            return Ok(store);
        }
        let store = Store::open_existing(&self.home)?;
        match closing::recover(&store, store.all_unfinished_turns()?) {
            // A store that cannot be written, as on a full disk, must still be read and pruned.
            Err(error) if matches!(error.kind, Kind::Store | Kind::Io) => {}
            recovered => recovered?,
        }
        Ok(self.store.get_or_init(|| store))
    }

    fn find_session(&self, reference: &str) -> Result<(&Store, SessionKey)> {
        let store = self.store()?;
        Ok((store, store.find_session(&self.workspace_name(), reference)?))
    }
}

pub(crate) static HOSTS: std::sync::LazyLock<crate::ext::HostPool> = std::sync::LazyLock::new(Default::default);
