//! What every channel calls: submitting, running, following and reading turns.

mod attachments;
mod closing;
mod command;
mod doctor;
mod document;
mod extensions;
mod follow;
mod fork;
mod history;
mod ledger;
mod manage;
mod plan;
mod prefix;
mod queue;
mod reading;
mod recorder;
mod redaction;
mod report;
mod request;
mod runner;
mod sandbox;
mod search;
mod services;
mod settings;
mod submit;
mod tools;
mod transfer;
mod upload;
mod watchdog;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

pub use attachments::NewFile;
pub use doctor::{Finding, Health};
pub use document::{Document, Images};
pub use extensions::{ExtensionRow, Survey, Surveyed};
pub use follow::{Follow, Replay};
pub use fork::Fork;
pub use ledger::TurnChoice;
pub use manage::Doomed;
pub use reading::{Page, Paging};
pub use report::{SessionReport, TranscriptWindow};
pub use request::{Target, TurnRequest};
pub use runner::Runner;
pub use search::SearchMatch;
pub use settings::{Owners, SettingValue, TrustReport};
pub use submit::Submission;
pub use upload::{MOST_UPLOAD_BYTES, read_file, read_limited, upload, upload_file};

use crate::protocol::{Context, Event, Kind, Result};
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
    store: OnceCell<Store>,
}

impl Engine {
    pub fn new(folder: &Path) -> Result<Self> {
        Ok(Self {
            home: home_dir()?,
            workspace: Workspace::discover(folder)?,
            is_trusted: false,
            store: OnceCell::new(),
        })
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
        closing::recover(&store, store.all_unfinished_turns()?)?;
        Ok(self.store.get_or_init(|| store))
    }

    fn find_session(&self, reference: &str) -> Result<(&Store, SessionKey)> {
        let store = self.store()?;
        Ok((store, store.find_session(&self.workspace_name(), reference)?))
    }
}

/// Runs `work` on a runtime of its own, and does not wait for what that leaves behind.
fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.or_kind(Kind::Io, || "cannot start the I/O runtime".into())?;
    let outcome = runtime.block_on(work);
    runtime.shutdown_background();
    outcome
}
