//! The paths that a turn may not change, and those of its checks that it may.

use super::TurnRequest;
use crate::protocol::Result;
use crate::settings::{Settings, keys};
use crate::workspace::{Globs, Workspace};

/// Protected along with the setting's paths, or one turn could lift the protection for the next.
const PROJECT_SETTINGS: &str = "/.vis/settings.toml";

/// The request's globs, the setting's and those of the turn that started this one.
pub(super) fn protected(request: &TurnRequest, settings: &Settings, workspace: &Workspace) -> Result<Globs> {
    let mut patterns = request.lineage.protected.patterns().to_vec();
    for pattern in &request.protect {
        patterns.extend(Globs::from_folder(pattern, workspace, workspace.cwd())?);
    }
    // A sub-agent has its parent's settings, whose globs are among those that it inherits.
    if request.lineage.protected.is_empty() {
        for pattern in settings.get(keys::PROTECT).unwrap_or_default() {
            patterns.extend(Globs::from_folder(&pattern, workspace, workspace.root())?);
            patterns.push(PROJECT_SETTINGS.into());
        }
    }
    patterns.sort();
    patterns.dedup();
    Globs::new(&patterns)
}

/// The globs of `--verify-may-change`.
pub(super) fn may_change(request: &TurnRequest, workspace: &Workspace) -> Result<Globs> {
    let mut patterns = Vec::new();
    for pattern in &request.verify.may_change {
        patterns.extend(Globs::from_folder(pattern, workspace, workspace.cwd())?);
    }
    Globs::new(&patterns)
}

/// For the system prompt.
pub(super) fn instruction(protected: &Globs) -> Option<String> {
    (!protected.is_empty()).then(|| {
        format!(
            "These paths, written as in the workspace's top .gitignore, are protected. Any change to them is refused \
             or reverted: {}",
            protected.patterns().join(", ")
        )
    })
}
