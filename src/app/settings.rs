//! Whose stored settings count for a turn or a command.

use crate::protocol::{Error, Kind, Result};
use crate::settings::Scope;
use crate::store::{SessionKey, SettingsOwner, Store};

/// The session and the group whose stored values count.
#[derive(Clone, Default)]
pub struct SettingsOwners {
    session_id: Option<String>,
    group: Option<String>,
}

impl SettingsOwners {
    /// A group that is named beats the session's own.
    pub fn new(session: Option<(&Store, SessionKey)>, group: Option<&str>) -> Result<Self> {
        let stored = session.map(|(store, key)| store.session_and_group(key)).transpose()?;
        let (session_id, own_group) = stored.flatten().unzip();
        Ok(Self { session_id, group: group.map(str::to_owned).or(own_group.flatten()) })
    }

    pub fn of(&self, scope: Scope) -> Option<SettingsOwner<'_>> {
        match scope {
            Scope::Group => self.group.as_deref().map(SettingsOwner::Group),
            Scope::Session => self.session_id.as_deref().map(SettingsOwner::Session),
            _ => None,
        }
    }

    /// Refuses the scope of a session or a group where there is none.
    pub fn check(&self, scope: Scope) -> Result<()> {
        let hint = match scope {
            Scope::Group if self.group.is_none() => "name one with --group, or with -s a session that is in one",
            Scope::Session if self.session_id.is_none() => "name one with -s",
            _ => return Ok(()),
        };
        Err(Error::new(Kind::Usage, format!("--scope {0} needs a {0}", scope.as_str())).with_hint(hint))
    }
}
