//! A turn's sandbox, from its config.

use std::sync::Arc;

use super::config::{AccessConfig, TurnConfig};
use super::input::TurnOrigin;
use super::options::TurnOptions;
use super::workspace::TurnWorkspace;
use crate::app::Vis;
use crate::process::Sandbox;
use crate::protocol::{Error, Kind, Level, Result};
use crate::provider;
use crate::sandbox::{Environment, Proxy, SandboxPaths};
use crate::settings::{self, Settings};

pub(super) fn paths(vis: &Vis, access: &AccessConfig, workspace: &TurnWorkspace) -> SandboxPaths {
    let draft = workspace.draft.as_ref();
    SandboxPaths {
        workspace: workspace.visible.root().to_owned(),
        // A draft's `.git` is the model's to change, and must not lead to the user's.
        git_dir: workspace.visible.shared_git_dir().filter(|_| draft.is_none()),
        writable: access.writable.clone(),
        readable: access.readable.clone(),
        withheld: draft.iter().flat_map(|draft| draft.withheld()).cloned().collect(),
        shown: draft.iter().map(|draft| draft.borrowed()).collect(),
        checkout: draft.map(|draft| draft.checkout()),
        hosts: access.hosts.clone(),
        vis_home: vis.home().to_owned(),
        cache: settings::cache_dir().ok(),
    }
}

/// The variables that commands get: none with a provider's key, and no other secret unless it is passed.
pub(super) fn environment(config: &TurnConfig, settings: &Settings) -> Arc<Environment> {
    let (settings, passed) = (settings.clone(), config.access.passed_variables.clone());
    let (model, fallback) = (config.model.name.clone(), config.model.fallback.clone());
    let withheld = move || {
        let shared = provider::shared_variables(model, fallback, &settings).iter().map(|name| (*name).to_owned());
        shared.filter(|name| !passed.contains(name)).chain(provider::key_variables(&settings)).collect()
    };
    Arc::new(Environment::new(withheld, config.access.passed_variables.clone()))
}

/// Sets a sandbox up as a turn with the default settings would, and says what enforces it.
pub fn probe(vis: &Vis) -> Result<String> {
    let settings = Settings::default();
    let config = TurnConfig::without_turn(vis, &TurnOptions::default(), &TurnOrigin::default(), &settings)?;
    let paths = paths(vis, &config.access, &TurnWorkspace::checkout(vis));
    let proxy = Arc::new(Proxy::new(None, Vec::new()));
    let sandbox = Sandbox::new(Level::Read, paths, environment(&config, &settings), proxy);
    sandbox.can_run_commands()?;
    sandbox.start().map_err(|cause| {
        Error::new(Kind::Io, cause.to_string()).with_hint("allow user namespaces, or pass `--allow all`")
    })
}
