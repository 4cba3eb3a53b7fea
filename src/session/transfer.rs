//! Moves sessions out of the store and into it.

use super::sessions::Sessions;
use crate::app::Vis;
use crate::protocol::{Kind, Result};
use crate::store::SessionKey;
use crate::transcript::{self, ExportLine, ImportInput, ImportObserver, ImportSummary};

/// Exports the sessions named, or with None all, oldest first. Gives how many turns had not ended.
pub fn export(
    all: &Sessions,
    references: Option<&[String]>,
    write: &mut dyn FnMut(&ExportLine) -> Result<()>,
) -> Result<usize> {
    let redactor = all.vis.redactor();
    let mut unfinished = 0;
    for key in keys_to_export(all, references)? {
        match transcript::export(&all.store, key, &redactor, write) {
            // It was deleted while those before it were written.
            Err(error) if error.kind == Kind::NotFound && references.is_none() => {}
            outcome => unfinished += outcome?,
        }
    }
    Ok(unfinished)
}

/// The session and its sub-agents, in ATIF.
pub fn trajectory(all: &Sessions, reference: &str) -> Result<serde_json::Value> {
    transcript::trajectory(&all.store, all.key_of(reference)?, &all.vis.redactor())
}

pub(super) fn keys_to_export(all: &Sessions, references: Option<&[String]>) -> Result<Vec<SessionKey>> {
    let Some(references) = references else {
        all.store.check_sessions()?;
        return all.store.sessions_by_age();
    };
    let mut keys = Vec::new();
    for reference in references {
        let key = all.key_of(reference)?;
        if !keys.contains(&key) {
            keys.push(key);
        }
    }
    Ok(keys)
}

pub fn import(vis: &Vis, inputs: Vec<ImportInput>, observer: &dyn ImportObserver) -> Result<ImportSummary> {
    inputs.iter().try_for_each(ImportInput::check)?;
    let all = Sessions::open_or_create(vis)?;
    transcript::import(&all.store, inputs, &vis.redactor(), observer)
}
