//! The settings as one scope sees them, for the subcommands of `vis settings`.

use crate::admin::SettingValue;
use crate::app::SettingsOwners;
use crate::cli::App;
use crate::protocol::Result;
use crate::render;
use crate::settings::{Scope, Setting, Settings, plain};

/// One scope, with the session and the group that go with it.
pub(super) struct Scoped<'a> {
    pub app: &'a App,
    pub scope: Scope,
    pub owners: SettingsOwners,
}

impl Scoped<'_> {
    pub fn settings(&self) -> Result<Settings> {
        self.app.settings.settings_in(self.scope, &self.owners)
    }

    /// Warns if a turn would not get the value.
    pub fn set(&self, setting: &Setting, text: &str) -> Result<SettingValue> {
        let stored = self.app.settings.set(setting, text, self.scope, &self.owners)?;
        let winner = self.app.settings.settings_in(Scope::Environment, &self.owners);
        match winner.map(|settings| warned(settings).effective(setting)) {
            Ok(winner) if winner.scope > self.scope && winner.value != stored.value => {
                let (key, scope) = (&setting.key, winner.scope.as_str());
                render::tell_warning(&format!("`{key}` was stored, but its value in the {scope} wins"));
            }
            Ok(_) => {}
            Err(error) => render::tell_warning(&self.app.vis.redactor().text(&error.message)),
        }
        Ok((&stored).into())
    }

    pub fn unset(&self, key: &str) -> Result<()> {
        if !self.app.settings.unset(key, self.scope, &self.owners)? {
            render::tell(&format!("`{key}` was not set in the {} scope", self.scope.as_str()));
        }
        Ok(())
    }
}

/// Tells what was ignored in loading them.
pub fn warned(settings: Settings) -> Settings {
    settings.warnings().iter().for_each(|warning| render::tell_warning(warning));
    settings
}

/// Empty where there is no value.
pub fn shown(setting: &SettingValue) -> String {
    match (&setting.value, setting.is_set) {
        (_, Some(true)) => "(set)".into(),
        (Some(value), _) if !value.is_null() => plain(value),
        _ => String::new(),
    }
}
