//! Which model a turn would ask, for a caller that runs turns of several.

use std::collections::BTreeSet;

use super::config::TurnConfig;
use super::input::TurnOrigin;
use super::options::TurnOptions;
use super::settings::turn_settings;
use crate::app::Vis;
use crate::protocol::{Error, Kind, Level, Result};
use crate::provider;
use crate::settings::{Settings, keys};

/// It has no URL but that of `base_url`, unless the settings give it a table.
const ANY_SERVER: &str = "openai-compatible";

pub struct ChosenModel {
    pub name: String,
    pub provider: String,
    /// What its tools may do.
    pub level: Level,
}

impl ChosenModel {
    pub fn is_local(&self) -> bool {
        self.provider == "local"
    }
}

/// That of a new session, where it is known without loading extensions.
pub fn chosen_model(vis: &Vis, options: &TurnOptions) -> Option<ChosenModel> {
    let settings = turn_settings(vis, options, None, Vec::new()).ok()?;
    let config = TurnConfig::without_turn(vis, options, &TurnOrigin::default(), &settings).ok()?;
    let name = config.model.name.or_else(|| provider::default_model(&settings).ok())?;
    Some(ChosenModel { provider: provider_of(&name, &settings), name, level: config.access.level })
}

pub(super) fn provider_of(model: &str, settings: &Settings) -> String {
    let as_written = || model.trim().split('/').next().unwrap_or_default().to_lowercase();
    match as_written() {
        local if local == "local" => local,
        written => {
            provider::model(model, settings, &provider::Options::default()).map_or(written, |model| model.provider)
        }
    }
}

/// Which provider the settings `base_url` and `api_key` are meant for, where turns ask several. Fails if nothing tells.
pub fn endpoint_owner(vis: &Vis, providers: &BTreeSet<&str>) -> Result<Option<String>> {
    let settings = vis.core_settings()?;
    let has_url = settings.get(keys::BASE_URL).is_some();
    if providers.len() < 2 || !has_url && settings.get(keys::API_KEY).is_none() {
        return Ok(None);
    }
    if has_url && providers.contains(ANY_SERVER) {
        return Ok(Some(ANY_SERVER.into()));
    }
    settings.get(keys::MODEL).map(|model| Some(provider_of(model, &settings))).ok_or_else(|| {
        let names = providers.iter().copied().collect::<Vec<_>>().join(", ");
        Error::new(
            Kind::Usage,
            format!("VIS_API_KEY and VIS_BASE_URL are for one provider, and these are asked: {names}"),
        )
        .with_hint("set VIS_MODEL to the model that they are for, or use each provider's own variables")
    })
}
