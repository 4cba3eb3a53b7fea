//! Grants and revokes trust in a project.

use schemars::JsonSchema;
use serde::Serialize;

use super::settings::{SettingValue, SettingsEditor};
use crate::app::Vis;
use crate::ext::claude::ClaudeProject;
use crate::ext::{ExtensionSearch, KeyCommands};
use crate::protocol::Result;
use crate::settings::{Scope, Settings, TrustedFile};

/// What is trusted in a workspace.
#[derive(Debug, Serialize, JsonSchema)]
pub struct TrustReport {
    pub workspace: String,
    pub is_trusted: bool,
    pub files: Vec<TrustedFile>,
    /// What the project's settings file sets.
    pub settings: Vec<SettingValue>,
    pub warnings: Vec<String>,
}

/// Trusts the project's files as they are now.
pub fn trust(editor: &SettingsEditor) -> Result<TrustReport> {
    let project = editor.vis.project();
    let mut settings = Settings::default();
    let mut files = settings.trust(&project)?;
    if settings.has_unknown_key() {
        settings = Settings::declaring(editor.load_extensions(&[])?.declarations(&project.root));
        files = settings.trust(&project)?;
    }
    let servers = ExtensionSearch::server_scripts(&project, &settings)?;
    // The user's own key commands may name the workspace's files too. A fault in those settings is no bar to trust.
    let in_effect = editor.vis.core_settings().unwrap_or_else(|_| settings.clone());
    let key_commands = KeyCommands::new(project.clone(), &in_effect, &[]).scripts()?;
    let mut scripts: Vec<_> = servers.into_iter().chain(key_commands).flat_map(|(_, scripts)| scripts).collect();
    scripts.extend(ClaudeProject::hook_digests(&project, editor.vis.workspace()));
    scripts.sort_by(|one, other| one.path.cmp(&other.path));
    scripts.dedup();
    project.grant_scripts(&scripts)?;
    scripts.retain(|script| files.iter().all(|file| file.path != script.path));
    files.extend(scripts);
    Ok(TrustReport {
        workspace: editor.vis.workspace_name(),
        is_trusted: true,
        files,
        settings: settings.all().iter().filter(|entry| entry.scope == Scope::Project).map(Into::into).collect(),
        warnings: settings.warnings().to_vec(),
    })
}

pub fn revoke_trust(vis: &Vis) -> Result<TrustReport> {
    vis.project().revoke()?;
    let workspace = vis.workspace_name();
    Ok(TrustReport { workspace, is_trusted: false, files: vec![], settings: vec![], warnings: vec![] })
}
