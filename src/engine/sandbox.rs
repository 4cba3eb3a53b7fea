//! A turn's sandbox, from its `--allow` and the settings.

use std::path::PathBuf;
use std::sync::Arc;

use super::draft::Site;
use super::{Engine, TurnRequest};
use crate::process::Sandbox;
use crate::protocol::{Error, Kind, Level, Result};
use crate::provider;
use crate::sandbox::{Environment, Proxy, SandboxPaths};
use crate::settings::{self, Settings, keys};

impl Engine {
    pub(super) fn places(&self, site: &Site, settings: &Settings) -> Result<SandboxPaths> {
        Ok(SandboxPaths {
            workspace: site.workspace.root().to_owned(),
            // A draft's `.git` is the model's to change, and must not lead to the user's.
            git_dir: site.workspace.shared_git_dir().filter(|_| site.draft.is_none()),
            writable: folders(settings, keys::SANDBOX_WRITABLE)?,
            readable: folders(settings, keys::SANDBOX_READABLE)?,
            shown: site.draft.iter().map(|draft| draft.borrowed()).collect(),
            checkout: site.draft.as_ref().map(|draft| draft.checkout()),
            vis_home: self.home.clone(),
            cache: settings::cache_dir().ok(),
            ..SandboxPaths::default()
        })
    }

    /// Sets a sandbox up as a turn would, and says what enforces it.
    pub(super) fn probe_sandbox(&self) -> Result<String> {
        let settings = Settings::default();
        let places = self.places(&self.own_site(), &settings)?;
        let sandbox = sandbox(Level::Read, places, &settings, Arc::new(Proxy::new(None, Vec::new())));
        sandbox.can_run_commands()?;
        sandbox.start().map_err(|cause| {
            Error::new(Kind::Io, cause.to_string()).with_hint("allow user namespaces, or pass `--allow all`")
        })
    }
}

pub(super) fn sandbox(level: Level, places: SandboxPaths, settings: &Settings, proxy: Arc<Proxy>) -> Sandbox {
    let passed = settings.get(keys::SANDBOX_PASS_ENV).unwrap_or_default().split(',');
    let (passed, settings) = (passed.map(|name| name.trim().to_owned()).collect(), settings.clone());
    Sandbox::new(level, places, Arc::new(Environment::new(move || provider::key_variables(&settings), passed)), proxy)
}

pub(super) fn level(request: &TurnRequest, site: &Site, settings: &Settings) -> Level {
    let only_reads = request.only_reads_by_default && site.draft.is_none() && !settings.overrides_session(keys::ALLOW);
    let wanted = request.allow.or(only_reads.then_some(Level::Read)).or_else(|| settings.get(keys::ALLOW));
    wanted.unwrap_or(Level::Write).min(request.ceiling.unwrap_or(Level::All))
}

/// A relative path is refused: a link in the workspace could lead it anywhere.
fn folders(settings: &Settings, typed: keys::TypedKey<&'static str>) -> Result<Vec<PathBuf>> {
    let key = typed.name;
    let listed = std::env::split_paths(settings.get(typed).unwrap_or_default());
    let expand = |given: PathBuf| {
        let path = given.strip_prefix("~").ok().and_then(|rest| Some(dirs::home_dir()?.join(rest)));
        Some(path.unwrap_or_else(|| given.clone())).filter(|path| path.is_absolute()).ok_or_else(|| {
            Error::new(Kind::Usage, format!("`{key}` holds `{}`, which is not an absolute path", given.display()))
                .with_hint("start each folder with / or ~/, and separate them with `:`")
        })
    };
    listed.filter(|path| !path.as_os_str().is_empty()).map(expand).collect()
}
