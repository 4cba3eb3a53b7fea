//! Turns that run on threads of their own, for a process that serves others.

use std::path::Path;
use std::sync::{Arc, LazyLock, mpsc};

use parking_lot::{Condvar, Mutex};

use super::batch::{STACK_BYTES, allow_descriptors};
use super::{Engine, Submission, TurnRequest};
use crate::protocol::{Cancel, CancelReason, Context, Error, Kind, Result, Turn};
use crate::store::Store;
use crate::workspace::Workspace;

/// Each has a thread. Queued ones count too.
const MAX_TURNS: usize = 1000;
const DESCRIPTORS: u64 = 32 * MAX_TURNS as u64;

#[derive(Default)]
struct Running {
    count: Mutex<usize>,
    has_fallen: Condvar,
    cancel: Cancel,
}

static RUNNING: LazyLock<Running> = LazyLock::new(Running::default);

/// Work that the process waits for before it ends.
pub struct Place(());

impl Place {
    pub fn take() -> Result<Self> {
        let mut count = RUNNING.count.lock();
        if *count == MAX_TURNS {
            return Err(Error::new(Kind::RateLimited, format!("{MAX_TURNS} turns are running or queued already")));
        }
        *count += 1;
        Ok(Self(()))
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        *RUNNING.count.lock() -= 1;
        RUNNING.has_fallen.notify_all();
    }
}

/// It fires when the process ends.
pub fn background_cancel() -> Cancel {
    RUNNING.cancel.child()
}

pub fn wait_for_background_turns() {
    RUNNING.has_fallen.wait_while(&mut RUNNING.count.lock(), |count| *count > 0);
}

/// Returns once each has recorded its end.
pub fn stop_background_turns() {
    if *RUNNING.count.lock() > 0 {
        RUNNING.cancel.cancel(CancelReason::Terminate);
        wait_for_background_turns();
    }
}

impl Engine {
    /// One whose readers and turns all share a connection: to `database`, or else to the store that this has.
    pub fn sharing_store(&self, database: Option<&Path>) -> Result<Self> {
        allow_descriptors(DESCRIPTORS);
        let store = match (database, self.store.get().filter(|store| !store.is_in_memory())) {
            (Some(path), _) => Store::open_file(path)?,
            (None, Some(store)) => store.clone(),
            (None, None) => Store::open(&self.home)?,
        };
        super::closing::recover(&store, store.all_unfinished_turns()?)?;
        Ok(self.twin(Some(store.clone())).storing_turns_in(store))
    }

    /// The same store in another folder. `--trust` was given for one project, and does not go along.
    pub fn in_folder(&self, folder: &Path) -> Result<Self> {
        let (store, workspace) = (self.store()?.clone(), Workspace::discover(folder)?);
        let is_trusted = self.is_trusted && workspace.root() == self.workspace.root();
        Ok(Self { workspace, is_trusted, ..self.twin(Some(store.clone())) }.storing_turns_in(store))
    }

    /// Gives the record as soon as the turn is stored.
    pub fn start_turn(self: &Arc<Self>, request: TurnRequest) -> Result<Turn> {
        let (engine, place, (sender, stored)) = (self.clone(), Place::take()?, mpsc::channel());
        let run = move || {
            let _place = place;
            match engine.submit(request) {
                Ok(submission) => {
                    let _ = sender.send(submission.record());
                    if let Submission::New(runner) = submission {
                        runner.run(&background_cancel(), &mut |_| Ok(()));
                    }
                }
                Err(error) => drop(sender.send(Err(error))),
            }
        };
        let doing = || "cannot start the turn".into();
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn(run).or_kind(Kind::Io, doing)?;
        stored.recv().or_kind(Kind::Io, doing)?
    }
}
