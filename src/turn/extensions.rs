//! Loads a turn's extensions, and loads them anew after `vis ext reload`.

use super::config::TurnConfig;
use super::workspace::TurnWorkspace;
use crate::app::Vis;
use crate::ext::claude::ClaudeScope;
use crate::ext::{DraftRoot, ExtensionSearch, Extensions, Freshness, Origin};
use crate::protocol::{Error, Kind, Result};
use crate::sandbox::Checkout;
use crate::settings::{Declaration, Project, Settings};

/// A turn's extensions, and the settings with theirs among them.
pub(super) struct LoadedExtensions {
    pub extensions: Extensions,
    pub settings: Settings,
    /// The reload generation that the extensions were loaded at, or None with no extensions.
    pub generation: Option<u64>,
}

pub(super) struct ExtensionLoader<'a> {
    vis: &'a Vis,
    config: &'a TurnConfig,
    project: Project,
    draft: Option<DraftRoot>,
}

impl<'a> ExtensionLoader<'a> {
    pub fn new(vis: &'a Vis, config: &'a TurnConfig, workspace: &TurnWorkspace) -> Self {
        let draft = workspace.draft.as_ref().map(|draft| DraftRoot {
            root: workspace.visible.root().to_owned(),
            view: if let Checkout::Covered(view) = draft.checkout() { Some(view) } else { None },
        });
        Self { vis, config, project: vis.project(), draft }
    }

    pub fn search<'s>(&'s self, settings: &'s Settings) -> ExtensionSearch<'s> {
        let wanted = &self.config.extensions;
        let workspace = self.vis.workspace();
        let base = self.config.origin.inherited.instructions.as_deref();
        ExtensionSearch {
            claude: Some(base.map_or(ClaudeScope::All(workspace), |base| ClaudeScope::RulesAt(workspace, base))),
            last: if self.config.is_hermetic { Origin::Flag } else { Origin::User },
            draft: self.draft.as_ref(),
            branch: wanted.branch.as_deref(),
            ..ExtensionSearch::new(&wanted.paths, &self.project, settings)
        }
    }

    /// Blocks while those hosts start whose registration is not known. `load_settings` reads the settings again, if
    /// extensions declare any.
    pub fn load(
        &self,
        settings: Settings,
        load_settings: impl FnOnce(Vec<Declaration>) -> Result<Settings>,
    ) -> Result<LoadedExtensions> {
        let (hosts, search) = (self.vis.hosts(), self.search(&settings));
        let mut extensions = Extensions::load(hosts, &search, Freshness::Cached)?;
        let generation = current_generation(self.vis, &extensions);
        if generation.is_some_and(|generation| hosts.is_newer_generation(generation)) {
            extensions = Extensions::load(hosts, &search, Freshness::Fresh)?;
        }
        extensions.require(&self.config.extensions.required)?;
        let declared = extensions.declarations(&self.project.root);
        let settings = if declared.is_empty() { settings } else { load_settings(declared)? };
        Ok(LoadedExtensions { extensions, settings, generation })
    }

    /// Takes over those of the turn that started this one.
    pub fn inherit(&self, (extensions, settings): &(Extensions, Settings)) -> LoadedExtensions {
        let generation = current_generation(self.vis, extensions);
        LoadedExtensions { extensions: extensions.clone(), settings: settings.clone(), generation }
    }

    /// Fails if one of the `old` extensions no longer loads.
    pub fn reload(&self, old: &Extensions, settings: &Settings, generation: u64) -> Result<Extensions> {
        let hosts = self.vis.hosts();
        let is_stale = hosts.is_newer_generation(generation) || self.draft.is_some();
        let freshness = if is_stale { Freshness::Fresh } else { Freshness::Cached };
        let extensions = Extensions::load(hosts, &self.search(settings), freshness)?;
        let was_loaded = |path: &_| old.loaded.iter().any(|extension| extension.source.path == *path);
        if let Some(failure) = extensions.failures.iter().find(|failure| was_loaded(&failure.source.path)) {
            return Err(Error::new(Kind::Extension, failure.to_string()));
        }
        extensions.require(&self.config.extensions.required)?;
        extensions.flag_values(&self.config.extensions.flags)?;
        Ok(extensions)
    }
}

/// None where there are no extensions, so that such a turn pays nothing for it.
pub(super) fn current_generation(vis: &Vis, extensions: &Extensions) -> Option<u64> {
    extensions.loaded.first()?;
    vis.reload_generation().ok()
}
