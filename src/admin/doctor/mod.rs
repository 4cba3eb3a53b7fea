//! Checks what a turn depends on, and says how to mend each fault. It asks no provider.

mod finding;
mod home;
mod programs;

use self::finding::CheckResult;
pub use self::finding::{Finding, Health};
use super::extensions::Inventory;
use super::providers;
use super::settings::SettingsEditor;
use crate::app::Vis;
use crate::ext::{ExtensionSearch, Extensions, Freshness, HostTask, Origin};
use crate::protocol::{Error, Kind, Result};
use crate::provider;
use crate::settings::{Settings, TrustState, keys};
use crate::turn;

/// With `fixes`, it first fetches what a first run would, and closes vis's home to other users. The local model is
/// among that if the settings choose it, or if it `is_local_wanted`.
pub fn doctor(editor: &SettingsEditor, fixes: bool, is_local_wanted: bool) -> Vec<Finding> {
    let vis = &editor.vis;
    let loaded = editor.settings();
    let settings = loaded.as_ref().ok();
    let chosen = settings.and_then(|settings| settings.get(keys::MODEL));
    let is_local_chosen =
        chosen.is_some_and(|name| name.split('/').next().is_some_and(|it| it.eq_ignore_ascii_case("local")));
    let fetches_model = fixes && (is_local_wanted || is_local_chosen);
    let results = [
        ("home", home::modes(vis.home(), fixes)),
        ("store", home::store(vis)),
        ("settings", loaded.as_ref().map_err(Error::clone).and_then(check_settings)),
        ("keys", check_keys(vis, settings, editor.load_extensions(&[]).ok())),
        ("trust", Ok(check_trust(vis, settings))),
        (
            "sandbox",
            Ok(turn::probe_sandbox(vis)
                .map_or_else(|error| CheckResult::of_error(Health::Warning, error), CheckResult::ok)),
        ),
        ("python", programs::PYTHON.check(settings)),
        ("node", programs::NODE.check(settings)),
        ("extensions", check_extensions(editor, settings.filter(|_| fixes))),
        ("local_model", check_local_model(&settings.cloned().unwrap_or_default(), fetches_model)),
        ("path", programs::shadowing()),
    ];
    let redactor = vis.redactor();
    let name = |(name, result): (_, Result<CheckResult>)| {
        let CheckResult { status, detail, fix } =
            result.unwrap_or_else(|error| CheckResult::of_error(Health::Fault, error));
        Finding { name, status, detail: redactor.text(&detail).into_owned(), fix }
    };
    results.into_iter().map(name).collect()
}

/// Loading the extensions fetches what their hosts need. With `prefetching`, they also fetch what they may need later.
fn check_extensions(editor: &SettingsEditor, prefetching: Option<&Settings>) -> Result<CheckResult> {
    let Ok(found) = Inventory::load(&editor.vis, &[], Origin::User, Freshness::Fresh) else {
        return Ok(CheckResult::new(Health::Warning, "not checked", "mend the settings first"));
    };
    found.require()?;
    if let Some(settings) = prefetching {
        for extension in &found.extensions.loaded {
            editor.run_task(settings, extension, HostTask::Prefetch)?;
        }
    }
    Ok(match found.require_all() {
        Ok(()) => CheckResult::ok(format!("{} loaded", found.extensions.loaded.len())),
        Err(error) => CheckResult::new(Health::Warning, error.message, "mend them, and run `vis ext check`"),
    })
}

fn check_trust(vis: &Vis, settings: Option<&Settings>) -> CheckResult {
    let project = vis.project();
    let mut trust_states: Vec<_> = project.trust_states().into_iter().map(|(part, it)| (part.to_owned(), it)).collect();
    if trust_states.iter().all(|(_, trust_state)| *trust_state == TrustState::Trusted) {
        let servers = settings.and_then(|settings| ExtensionSearch::server_scripts(&project, settings).ok());
        for (name, scripts) in servers.unwrap_or_default() {
            if let changed @ TrustState::Changed(_) = project.trust_state_of_scripts(&scripts) {
                trust_states.push((format!("the MCP server `{name}`"), changed));
            }
        }
    }
    let describe = |(part, trust_state): &(String, TrustState)| match trust_state {
        _ if vis.is_trusted_for_run() => format!("{part} is trusted for this run"),
        TrustState::Trusted => format!("{part} is trusted"),
        TrustState::Untrusted => format!("{part} is not trusted"),
        TrustState::Changed(changed) if changed == part => format!("{part} has changed since it was trusted"),
        TrustState::Changed(changed) => format!("{part} lost its trust when {changed} changed"),
    };
    let detail = trust_states.iter().map(describe).collect::<Vec<_>>().join("; ");
    if trust_states.is_empty() {
        CheckResult::ok("the project has no file that needs trust")
    } else if trust_states.iter().all(|(_, trust_state)| *trust_state == TrustState::Trusted) {
        CheckResult::ok(detail)
    } else {
        CheckResult::new(Health::Warning, detail, "read those files, then run `vis trust`; in CI, pass --trust")
    }
}

fn check_settings(settings: &Settings) -> Result<CheckResult> {
    provider::check_tables(settings)?;
    Ok(match settings.warnings() {
        [] => CheckResult::ok("all values are valid"),
        warnings => CheckResult::new(Health::Warning, warnings.join("\n"), "mend those lines, or trust the project"),
    })
}

fn check_keys(vis: &Vis, settings: Option<&Settings>, extensions: Option<&Extensions>) -> Result<CheckResult> {
    let Some(settings) = settings else {
        return Ok(CheckResult::new(Health::Warning, "not checked", "mend the settings first"));
    };
    let model =
        match settings.get(keys::MODEL).map_or_else(|| provider::default_model(settings), |name| Ok(name.into())) {
            // An image is built, and checked, before it has its keys.
            Err(error) if error.kind == Kind::MissingCredentials => {
                return Ok(CheckResult::of_error(Health::Warning, error));
            }
            model => model?,
        };
    if let Some((_, provider)) = extensions.and_then(|extensions| extensions.provider_of(&model)) {
        return Ok(CheckResult::ok(format!(
            "{model} is an extension's; `vis models status {}` asks it",
            provider.name
        )));
    }
    let description = provider::describe(&model, settings, &providers::options(vis, settings))?;
    Ok(CheckResult::ok(format!("{description}; no request was sent")))
}

#[cfg(feature = "local")]
fn check_local_model(settings: &Settings, fetches: bool) -> Result<CheckResult> {
    let folder = match provider::local_model_folder(settings)? {
        None if fetches => Some(crate::app::block_on(provider::fetch_local_model(settings))?),
        found => found,
    };
    Ok(match folder {
        Some(folder) => CheckResult::ok(format!("in {}", folder.display())),
        None => CheckResult::new(
            Health::Note,
            "not downloaded; its first turn will do that",
            "run `vis doctor --fix --local-model`",
        ),
    })
}

#[cfg(not(feature = "local"))]
fn check_local_model(_: &Settings, fetches: bool) -> Result<CheckResult> {
    Ok(CheckResult::new(
        if fetches { Health::Fault } else { Health::Note },
        "this build has none",
        "build vis with the cargo feature `local`",
    ))
}
