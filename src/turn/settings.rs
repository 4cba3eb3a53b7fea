//! The settings that a turn reads.

use super::options::TurnOptions;
use crate::app::{SettingsOwners, Vis};
use crate::protocol::Result;
use crate::settings::{Declaration, Scope, Settings};
use crate::store::{SessionKey, Store};

pub(super) fn turn_settings(
    vis: &Vis,
    options: &TurnOptions,
    session: Option<(&Store, SessionKey)>,
    declared: Vec<Declaration>,
) -> Result<Settings> {
    if options.hermetic {
        let mut settings = Settings::declaring(declared);
        settings.know_stored_secrets(vis.home());
        settings.add_environment()?;
        return Ok(settings);
    }
    vis.settings(declared, Scope::Environment, &SettingsOwners::new(session, options.group.as_deref())?)
}
