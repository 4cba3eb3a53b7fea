//! What a project tells the model: AGENTS.md files and their like, and the list of skills.

use std::path::{Path, PathBuf};

use super::instruction_reader::{InstructionReader, imported_path, is_agents_file};
use super::markdown_file::{files_named, markdown_files, read_markdown};
use super::{FrontMatter, Workspace, mentions, skills, without_dots};
use crate::sandbox::Policy;

pub const CLAUDE_FOLDER: &str = ".claude";
const LOCAL_FILE: &str = "CLAUDE.local.md";
/// Of the first three, a folder's first counts.
pub const INSTRUCTION_FILES: [&str; 4] = ["AGENTS.override.md", "AGENTS.md", "CLAUDE.md", LOCAL_FILE];

#[derive(Debug, Default)]
pub struct Instructions {
    /// To append to the system prompt. Empty when there are none.
    pub text: String,
    pub warnings: Vec<String>,
}

/// A file of `.claude/rules`.
pub struct RuleFile {
    pub path: PathBuf,
    /// The globs of the files that it is about. With none, it is for every turn.
    pub globs: Vec<String>,
}

/// `reader` may be at a copy of the workspace. `skill_folders` are those of extensions.
pub fn instructions(workspace: &Workspace, mut reader: InstructionReader, skill_folders: &[PathBuf]) -> Instructions {
    let folders: Vec<_> = reader.workspace.folders_upwards().collect();
    for folder in folders.iter().rev() {
        add_folder(&mut reader, folder);
    }
    let skills = skills::section(workspace, &folders, reader.policy, skill_folders, &mut reader.warnings);
    reader.sections.extend(skills);
    Instructions { text: reader.sections.join("\n\n"), warnings: reader.warnings }
}

fn add_folder(reader: &mut InstructionReader, folder: &Path) {
    let policy = reader.policy;
    let found = files_named(policy, folder, &[&INSTRUCTION_FILES[..], &[CLAUDE_FOLDER]].concat());
    let is_named = |path: &Path, name: &str| path.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name));
    let named = |name: &str| found.iter().find(|path| is_named(path, name));

    let mut main = found.iter().filter(|path| !is_named(path, LOCAL_FILE) && !is_named(path, CLAUDE_FOLDER));
    if let Some(first) = main.find(|path| reader.add(path)).filter(|path| is_agents_file(path))
        && let Some(claude) = named("CLAUDE.md").filter(|claude| imports(policy, claude, first))
    {
        // It adds to AGENTS.md, where any other would say the same again.
        reader.add(claude);
    }
    if let Some(claude_folder) = named(CLAUDE_FOLDER) {
        files_named(policy, claude_folder, &["CLAUDE.md"]).iter().any(|path| reader.add(path));
        for rule in rule_files(policy, claude_folder).iter().filter(|rule| rule.globs.is_empty()) {
            reader.add_if_room(&rule.path, 0);
        }
    }
    if let Some(local) = named(LOCAL_FILE) {
        reader.add(local);
    }
}

fn imports(policy: &Policy, importer: &Path, wanted: &Path) -> bool {
    let text = read_markdown(policy, importer).unwrap_or_default();
    mentions(&text).iter().any(|mention| without_dots(&imported_path(importer, mention)) == wanted)
}

/// One that cannot be read counts as for every turn, so that the turn warns of it.
pub fn rule_files(policy: &Policy, claude_folder: &Path) -> Vec<RuleFile> {
    let rule = |path: PathBuf| {
        let text = read_markdown(policy, &path).unwrap_or_default();
        RuleFile { globs: FrontMatter::of(&text).and_then(|fields| fields.list("paths")).unwrap_or_default(), path }
    };
    markdown_files(policy, &claude_folder.join("rules")).into_iter().map(rule).collect()
}
