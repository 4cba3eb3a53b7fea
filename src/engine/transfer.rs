//! Moves sessions out of the store and into it.

use super::{Engine, closing};
use crate::protocol::{Kind, Result};
use crate::store::{SessionKey, Store};
use crate::transcript::{self, ExportLine, ImportInput, ImportObserver, ImportSummary};

impl Engine {
    /// Exports the sessions named, or with None all, oldest first. Gives how many turns had not ended.
    pub fn export_sessions(
        &self,
        references: Option<&[String]>,
        write: &mut dyn FnMut(&ExportLine) -> Result<()>,
    ) -> Result<usize> {
        let (store, redactor, mut unfinished) = (self.store()?, self.redactor(), 0);
        for key in self.sessions_to_export(references)? {
            match transcript::export(store, key, &redactor, write) {
                // It was deleted while those before it were written.
                Err(error) if error.kind == Kind::NotFound && references.is_none() => {}
                outcome => unfinished += outcome?,
            }
        }
        Ok(unfinished)
    }

    pub(super) fn sessions_to_export(&self, references: Option<&[String]>) -> Result<Vec<SessionKey>> {
        let Some(references) = references else {
            self.store()?.check_sessions()?;
            return self.store()?.sessions_by_age();
        };
        let mut keys = Vec::new();
        for reference in references {
            let (_, key) = self.find_session(reference)?;
            if !keys.contains(&key) {
                keys.push(key);
            }
        }
        Ok(keys)
    }

    pub fn import_sessions(&self, inputs: Vec<ImportInput>, observer: &dyn ImportObserver) -> Result<ImportSummary> {
        inputs.iter().try_for_each(ImportInput::check)?;
        let store = Store::open(&self.home)?;
        closing::recover(&store, store.all_unfinished_turns()?)?;
        transcript::import(&store, inputs, &self.redactor(), observer)
    }
}
