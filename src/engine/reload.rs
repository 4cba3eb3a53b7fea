//! The generation of the extensions. Running processes load them anew when it rises.

use super::{Engine, Survey, Surveyed};
use crate::ext::{Freshness, Origin};
use crate::protocol::Result;
use crate::store::Store;

/// No extension has an empty name.
const KEY: (&str, &str) = ("", "generation");

pub(super) fn generation(store: &Store) -> Result<u64> {
    Ok(store.state(KEY.0, KEY.1)?.as_u64().unwrap_or(1))
}

pub(super) fn raise_generation(store: &Store) -> Result<u64> {
    store.write(|| {
        let next = generation(store)? + 1;
        store.put_state(KEY.0, KEY.1, &next.into()).map(|()| next)
    })
}

impl Engine {
    /// Only if every extension loads. Gives the new generation.
    pub fn reload_extensions(&self, given: &[std::path::PathBuf]) -> Result<(Surveyed, u64)> {
        let found = self.survey(&Survey { given, last: Origin::User, freshness: Freshness::Fresh })?;
        found.require_all()?;
        Ok((found, raise_generation(&Store::open(&self.home)?)?))
    }
}
