//! Chooses a provider's credential, and says how to get one where there is none.

use std::time::Duration;

use reqwest::Url;

use super::federation::Federation;
use super::sigv4::Signer;
use super::token::TokenCache;
use crate::protocol::{Error, Kind, Result};
use crate::provider::cloud::Cloud;
use crate::provider::options::Options;
use crate::provider::table::Preset;
use crate::provider::wire::Wire;
use crate::settings::as_in_variable;

/// What a provider without a key proves itself with. Finding one runs and sends nothing.
pub enum Credential {
    Command(TokenCache),
    Federated(TokenCache),
    Signed(Signer),
}

impl Credential {
    /// `time_limit` is for one request to a token service.
    pub fn find(
        preset: &Preset,
        wire: Wire,
        url: &Url,
        time_limit: Duration,
        options: &Options,
    ) -> Result<Option<Self>> {
        let cached = |source| TokenCache::new(source, options.redactor.clone());
        if let Some(command) = &preset.key_command {
            let opener = options.key_commands.as_ref();
            let opener = opener.ok_or_else(|| Error::new(Kind::Usage, "a key command cannot be run from here"))?;
            return Ok(Some(Self::Command(cached(opener.open(&preset.name, command)?))));
        }
        if can_sign(preset) {
            return Ok(Some(Self::Signed(Signer::new(url, wire, &options.redactor)?)));
        }
        Ok(Federation::new(&preset.name, url, time_limit)?.map(|source| Self::Federated(cached(Box::new(source)))))
    }

    pub fn tokens(&self) -> Option<&TokenCache> {
        match self {
            Self::Command(tokens) | Self::Federated(tokens) => Some(tokens),
            Self::Signed(_) => None,
        }
    }

    /// Where the key comes from, for messages.
    pub fn source(&self, preset: &Preset) -> String {
        match self {
            Self::Command(_) => format!("the output of `{}`", preset.setting("key_command")),
            Self::Federated(_) => "the exchange of the identity token".into(),
            Self::Signed(_) => Signer::SOURCE.into(),
        }
    }
}

fn can_sign(preset: &Preset) -> bool {
    preset.cloud == Some(Cloud::Bedrock) && Signer::has_keys()
}

/// Whether the provider has a key, or a way to get one.
pub fn is_offered(preset: &Preset, wire: Wire) -> bool {
    preset.key(wire).is_some()
        || preset.key_command.is_some()
        || can_sign(preset)
        || Federation::is_on_for(&preset.name)
}

pub fn missing_key_hint(preset: &Preset, wire: Wire) -> String {
    let variables = preset.key_variables(wire).collect::<Vec<_>>().join(" or ");
    match preset.cloud {
        Some(cloud) => {
            let command_variable = format!("VIS_PROVIDERS_{}_KEY_COMMAND", as_in_variable(&preset.name));
            format!("set {variables}, or {}", cloud.login_hint(&command_variable))
        }
        None => format!("set {variables}, or run `vis settings set {}`", preset.setting("api_key")),
    }
}
