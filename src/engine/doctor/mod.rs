//! Checks what a turn depends on, and says how to mend each fault. It asks no provider.

mod home;
mod programs;

use schemars::JsonSchema;
use serde::Serialize;

use super::Engine;
use super::Survey;
use crate::ext::{Extensions, Freshness, HostTask, Origin, Search};
use crate::protocol::{Error, Kind, Result};
use crate::provider::{self, Options};
use crate::settings::{Settings, TrustState, keys};

/// The outcome of one check.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Finding {
    pub name: &'static str,
    pub status: Health,
    pub detail: String,
    /// What to do about it; null if nothing.
    pub fix: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    Ok,
    /// Something optional is absent.
    Note,
    /// Turns run, but perhaps not as they are meant to.
    Warning,
    /// Turns fail, or a secret lies open.
    Fault,
}

/// A finding that is yet to be named.
struct Verdict(Health, String, Option<String>);

impl Verdict {
    fn ok(detail: impl Into<String>) -> Self {
        Self(Health::Ok, detail.into(), None)
    }

    fn new(status: Health, detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self(status, detail.into(), Some(fix.into()))
    }

    fn of_error(status: Health, error: Error) -> Self {
        Self(status, error.message, error.hint.or(Some("remove that cause, and run `vis doctor` again".into())))
    }
}

impl Engine {
    /// With `mends`, it first fetches what a first run would, and closes vis's home to other users.
    pub fn doctor(&self, mends: bool) -> Vec<Finding> {
        let loaded = self.settings();
        let settings = loaded.as_ref().ok();
        let verdicts = [
            ("home", home::modes(&self.home, mends)),
            ("store", home::store(&self.home)),
            ("settings", loaded.as_ref().map_err(Error::clone).and_then(check_settings)),
            ("keys", check_keys(settings, self.learn_settings(&[]).ok())),
            ("trust", Ok(self.check_trust(settings))),
            (
                "sandbox",
                Ok(self.probe_sandbox().map_or_else(|error| Verdict::of_error(Health::Warning, error), Verdict::ok)),
            ),
            ("python", programs::PYTHON.check(settings)),
            ("node", programs::NODE.check(settings)),
            ("extensions", self.check_extensions(settings.filter(|_| mends))),
            ("local_model", check_local_model(&settings.cloned().unwrap_or_default(), mends)),
            ("path", programs::shadowing()),
        ];
        let redactor = self.redactor();
        let name = |(name, verdict): (_, Result<Verdict>)| {
            let Verdict(status, detail, fix) = verdict.unwrap_or_else(|error| Verdict::of_error(Health::Fault, error));
            Finding { name, status, detail: redactor.text(&detail).into_owned(), fix }
        };
        verdicts.into_iter().map(name).collect()
    }

    /// Loading them also fetches what their hosts need. With settings, so is what they may need later.
    fn check_extensions(&self, prefetching: Option<&Settings>) -> Result<Verdict> {
        let Ok(found) = self.survey(&Survey { given: &[], last: Origin::User, freshness: Freshness::Fresh }) else {
            return Ok(Verdict::new(Health::Warning, "not checked", "mend the settings first"));
        };
        found.require()?;
        for (extension, settings) in found.extensions.loaded.iter().zip(prefetching.into_iter().cycle()) {
            self.run_task(extension, HostTask::Prefetch, settings)?;
        }
        Ok(match found.require_all() {
            Ok(()) => Verdict::ok(format!("{} loaded", found.extensions.loaded.len())),
            Err(error) => Verdict::new(Health::Warning, error.message, "mend them, and run `vis ext check`"),
        })
    }

    fn check_trust(&self, settings: Option<&Settings>) -> Verdict {
        let project = self.project();
        let mut trust_states: Vec<_> =
            project.trust_states().into_iter().map(|(part, it)| (part.to_owned(), it)).collect();
        if trust_states.iter().all(|(_, trust_state)| *trust_state == TrustState::Trusted) {
            let servers = settings.and_then(|settings| Search::server_scripts(&project, settings).ok());
            for (name, scripts) in servers.unwrap_or_default() {
                if let changed @ TrustState::Changed(_) = project.trust_state_of_scripts(&scripts) {
                    trust_states.push((format!("the MCP server `{name}`"), changed));
                }
            }
        }
        let describe = |(part, trust_state): &(String, TrustState)| match trust_state {
            _ if self.is_trusted => format!("{part} is trusted for this run"),
            TrustState::Trusted => format!("{part} is trusted"),
            TrustState::Untrusted => format!("{part} is not trusted"),
            TrustState::Changed(changed) if changed == part => format!("{part} has changed since it was trusted"),
            TrustState::Changed(changed) => format!("{part} lost its trust when {changed} changed"),
        };
        let detail = trust_states.iter().map(describe).collect::<Vec<_>>().join("; ");
        if trust_states.is_empty() {
            Verdict::ok("the project has no file that needs trust")
        } else if trust_states.iter().all(|(_, trust_state)| *trust_state == TrustState::Trusted) {
            Verdict::ok(detail)
        } else {
            Verdict::new(Health::Warning, detail, "read those files, then run `vis trust`; in CI, pass --trust")
        }
    }
}

fn check_settings(settings: &Settings) -> Result<Verdict> {
    provider::check_tables(settings)?;
    Ok(match settings.warnings() {
        [] => Verdict::ok("all values are valid"),
        warnings => Verdict::new(Health::Warning, warnings.join("\n"), "mend those lines, or trust the project"),
    })
}

fn check_keys(settings: Option<&Settings>, extensions: Option<&Extensions>) -> Result<Verdict> {
    let Some(settings) = settings else {
        return Ok(Verdict::new(Health::Warning, "not checked", "mend the settings first"));
    };
    let model = match settings
        .get(keys::MODEL)
        .map_or_else(|| provider::default_model(settings), |name| Ok(name.into()))
    {
        // An image is built, and checked, before it has its keys.
        Err(error) if error.kind == Kind::MissingCredentials => return Ok(Verdict::of_error(Health::Warning, error)),
        model => model?,
    };
    if let Some((_, provider)) = extensions.and_then(|extensions| extensions.provider_of(&model)) {
        return Ok(Verdict::ok(format!("{model} is an extension's; `vis models status {}` asks it", provider.name)));
    }
    let name = provider::open(&model, settings, &Options::default())?.model().name();
    Ok(Verdict::ok(format!("{name} has its key, or needs none; no request was sent")))
}

#[cfg(feature = "local")]
fn check_local_model(settings: &Settings, mends: bool) -> Result<Verdict> {
    let folder = match provider::local_model_folder(settings)? {
        None if mends => Some(super::block_on(provider::fetch_local_model(settings))?),
        found => found,
    };
    Ok(match folder {
        Some(folder) => Verdict::ok(format!("in {}", folder.display())),
        None => Verdict::new(Health::Note, "not downloaded; its first turn will do that", "run `vis doctor --fix`"),
    })
}

#[cfg(not(feature = "local"))]
fn check_local_model(_: &Settings, _: bool) -> Result<Verdict> {
    Ok(Verdict::new(Health::Note, "this build has none", "build vis with the cargo feature `local`"))
}
