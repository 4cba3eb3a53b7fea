//! What a project tells the model: AGENTS.md files, and the list of skills.

use std::path::{Path, PathBuf};

use super::{Workspace, skills};
use crate::file::{decode_head, head_of};
use crate::sandbox::{Access, Policy};

/// Instructions are paid for on every request.
const MAX_TEXT_BYTES: usize = 64 * 1024;
/// Enough for that much text in UTF-32.
const MAX_FILE_BYTES: usize = 4 * MAX_TEXT_BYTES + 8;
const NAMES: [&str; 2] = ["AGENTS.md", "CLAUDE.md"];

#[derive(Debug, Default)]
pub struct Instructions {
    /// To append to the system prompt. Empty when there are none.
    pub text: String,
    pub warnings: Vec<String>,
}

/// `skill_folders` are those of extensions.
pub fn instructions(workspace: &Workspace, policy: &Policy, skill_folders: &[PathBuf]) -> Instructions {
    let mut warnings = vec![];
    let folders: Vec<_> = workspace.folders_upwards().collect();
    let mut sections: Vec<_> =
        folders.iter().rev().filter_map(|folder| folder_section(workspace, policy, folder, &mut warnings)).collect();
    sections.extend(skills::section(workspace, policy, skill_folders, &mut warnings));
    Instructions { text: sections.join("\n\n"), warnings }
}

fn folder_section(workspace: &Workspace, policy: &Policy, folder: &Path, warnings: &mut Vec<String>) -> Option<String> {
    files_named(policy, folder, &NAMES).iter().find_map(|path| {
        let name = workspace.display(path);
        let text =
            read_markdown(policy, path).map_err(|cause| warnings.push(format!("ignored {name}: {cause}"))).ok()?;
        if text.len() > MAX_TEXT_BYTES {
            warnings.push(format!("{name} is too long: the model was given its first {} KiB", MAX_TEXT_BYTES / 1024));
        }
        let text = text[..text.floor_char_boundary(MAX_TEXT_BYTES)].trim();
        (!text.is_empty()).then(|| format!("Project instructions from {name}:\n\n{text}"))
    })
}

/// The entries of a folder with one of these names in any letter case: by name, the exact spelling first.
pub(super) fn files_named(policy: &Policy, folder: &Path, names: &[&str]) -> Vec<PathBuf> {
    let ranked = policy.locate(folder).read_dir().into_iter().flatten().flatten().filter_map(|entry| {
        let found = entry.file_name();
        let rank = names.iter().position(|name| found.eq_ignore_ascii_case(name))?;
        Some((rank, found != names[rank], folder.join(&found)))
    });
    let mut ranked: Vec<_> = ranked.collect();
    ranked.sort();
    ranked.into_iter().map(|(.., path)| path).collect()
}

/// The start of a regular text file that the tools may read, with LF line ends.
pub(super) fn read_markdown(policy: &Policy, path: &Path) -> Result<String, String> {
    let path = policy.real_path(path).map_err(|cause| cause.to_string())?;
    policy.check(&path, Access::Read).map_err(|denial| format!("it leads to {}: {denial}", path.display()))?;
    let head = policy.open(&path).and_then(|file| head_of(file, MAX_FILE_BYTES));
    let (bytes, is_whole) = head.map_err(|cause| cause.to_string())?;
    let text = decode_head(&bytes, is_whole).ok_or("it is not text")?;
    let text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n");
    // A doubled BOM, padding and the DOS end-of-file mark are no part of the text.
    Ok(text.replace(['\u{FEFF}', '\0', '\x1A'], ""))
}
