//! What a project tells the model: AGENTS.md files, and the list of skills.

use std::path::{Path, PathBuf};

use super::markdown_file::{MAX_TEXT_BYTES, files_named, read_markdown};
use super::{Workspace, skills};
use crate::sandbox::Policy;

pub const INSTRUCTION_FILES: [&str; 2] = ["AGENTS.md", "CLAUDE.md"];

#[derive(Debug, Default)]
pub struct Instructions {
    /// To append to the system prompt. Empty when there are none.
    pub text: String,
    pub warnings: Vec<String>,
}

/// The project's files are read from `copy`, if there is one. `skill_folders` are those of extensions.
pub fn instructions(
    workspace: &Workspace,
    copy: Option<&Path>,
    policy: &Policy,
    skill_folders: &[PathBuf],
) -> Instructions {
    let mut warnings = vec![];
    let source = workspace.at(copy.unwrap_or(workspace.root()));
    let folders: Vec<_> = source.folders_upwards().collect();
    let mut sections: Vec<_> =
        folders.iter().rev().filter_map(|folder| folder_section(&source, policy, folder, &mut warnings)).collect();
    sections.extend(skills::section(workspace, &folders, policy, skill_folders, &mut warnings));
    Instructions { text: sections.join("\n\n"), warnings }
}

fn folder_section(workspace: &Workspace, policy: &Policy, folder: &Path, warnings: &mut Vec<String>) -> Option<String> {
    files_named(policy, folder, &INSTRUCTION_FILES).iter().find_map(|path| {
        let name = workspace.display(path);
        let text = match read_markdown(policy, path) {
            Ok(text) => text,
            Err(cause) => {
                warnings.push(format!("ignored {name}: {cause}"));
                return None;
            }
        };
        if text.len() > MAX_TEXT_BYTES {
            warnings.push(format!("{name} is too long: the model was given its first {} KiB", MAX_TEXT_BYTES / 1024));
        }
        let text = text[..text.floor_char_boundary(MAX_TEXT_BYTES)].trim();
        (!text.is_empty()).then(|| format!("Project instructions from {name}:\n\n{text}"))
    })
}
