//! Where a turn's journal of changes lies, and how it gets into the store if the turn's process dies.

use std::path::Path;

use super::redaction;
use crate::app::Vis;
use crate::protocol::{Context, Kind, Result};
use crate::store::{Store, TurnKey};
use crate::workspace::{JournalLocation, TurnChanges, recover_changes, remove_unused_copies};

/// None for a store in memory. `origin` is the checkout of the turn's draft.
pub fn location(store: &Store, turn: TurnKey, origin: Option<&Path>) -> Option<JournalLocation> {
    let (home, origin) = (store.home()?.to_owned(), origin.map(Path::to_owned));
    Some(JournalLocation { home, turn: turn.to_string(), origin })
}

/// What a turn whose process died had changed, ready to be stored.
pub fn recover(store: &Store, turn: TurnKey) -> Result<TurnChanges> {
    let Some(location) = location(store, turn, None) else { return Ok(TurnChanges::default()) };
    let recovered = recover_changes(&location).or_kind(Kind::Io, || "cannot read the journal of a killed turn".into());
    let mut changes = recovered?.unwrap_or_default();
    if let Some(set) = &mut changes.set {
        let root = set.workspace.as_deref().map(Path::new).filter(|root| root.is_dir());
        redaction::encrypt_copies(&Vis::new(root.unwrap_or(&location.home))?.redactor(), store, set);
    }
    Ok(changes)
}

/// Frees the space of the copies that no session needs.
pub fn remove_unused(store: &Store) -> Result<()> {
    let Some(home) = store.home() else { return Ok(()) };
    let is_unfinished = |name: &str| {
        store.all_unfinished_turns().map_or(true, |turns| turns.iter().any(|turn| turn.to_string() == name))
    };
    remove_unused_copies(home, is_unfinished);
    store.remove_unused_copies()
}
