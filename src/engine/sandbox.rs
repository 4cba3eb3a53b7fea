//! A turn's sandbox, from its `--allow` and the settings.

use std::path::PathBuf;

use super::Engine;
use crate::protocol::{Error, Kind, Level, Result};
use crate::provider;
use crate::sandbox::{Environment, Places, Sandbox};
use crate::settings::{self, Settings};

impl Engine {
    pub(super) fn sandbox(&self, allow: Option<Level>, settings: &Settings) -> Result<Sandbox> {
        let level = allow.or_else(|| settings.choice("allow")).unwrap_or(Level::Write);
        let places = Places {
            workspace: self.workspace.root().to_owned(),
            git_dir: self.workspace.shared_git_dir(),
            writable: folders(settings, "sandbox.writable")?,
            readable: folders(settings, "sandbox.readable")?,
            vis_home: self.home.clone(),
            cache: settings::cache_dir().ok(),
        };
        let passed = settings.text("sandbox.pass_env").unwrap_or_default().split(',');
        let (passed, settings) = (passed.map(|name| name.trim().to_owned()).collect(), settings.clone());
        Ok(Sandbox::new(level, places, Environment::new(move || provider::key_variables(&settings), passed)))
    }
}

/// A relative path is refused: a link in the workspace could lead it anywhere.
fn folders(settings: &Settings, key: &str) -> Result<Vec<PathBuf>> {
    let listed = std::env::split_paths(settings.text(key).unwrap_or_default());
    let expand = |given: PathBuf| {
        let path = given.strip_prefix("~").ok().and_then(|rest| Some(dirs::home_dir()?.join(rest)));
        Some(path.unwrap_or_else(|| given.clone())).filter(|path| path.is_absolute()).ok_or_else(|| {
            Error::new(Kind::Usage, format!("`{key}` holds `{}`, which is not an absolute path", given.display()))
                .with_hint("start each folder with / or ~/, and separate them with `:`")
        })
    };
    listed.filter(|path| !path.as_os_str().is_empty()).map(expand).collect()
}
