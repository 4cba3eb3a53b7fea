//! Stops sending a model's jobs once its key or its credit is refused.

use std::collections::HashMap;

use parking_lot::Mutex;

use crate::protocol::{Error, Kind};

/// One job can be refused for what it holds, with the same status as a bad key. It must not hold up the rest.
const JOBS_IN_A_ROW: u32 = 3;

/// By the model that a job names, if it names one: how many jobs in a row were refused, and the latest refusal.
#[derive(Default)]
pub struct Refusals(Mutex<HashMap<Option<String>, (u32, Error)>>);

impl Refusals {
    pub fn note(&self, model: Option<String>, failure: Option<&Error>) {
        let mut all = self.0.lock();
        let count = all.get(&model).map_or(0, |(count, _)| *count);
        match failure.filter(|error| matches!(error.kind, Kind::RejectedCredentials | Kind::QuotaExhausted)) {
            _ if count == JOBS_IN_A_ROW => {}
            Some(error) => _ = all.insert(model, (count + 1, error.clone())),
            None => _ = all.remove(&model),
        }
    }

    /// Why the model's jobs are no longer sent.
    pub fn stop_of(&self, model: &Option<String>) -> Option<Error> {
        self.0.lock().get(model).filter(|(count, _)| *count == JOBS_IN_A_ROW).map(|(_, error)| error.clone())
    }

    /// A refused key comes before spent credit.
    pub fn worst_stop(self) -> Option<Error> {
        let stops = self.0.into_inner().into_values().filter(|(count, _)| *count == JOBS_IN_A_ROW);
        stops.map(|(_, error)| error).max_by_key(|error| error.kind.exit_code())
    }
}
