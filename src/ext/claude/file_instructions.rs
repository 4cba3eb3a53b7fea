//! Instructions that wait for a file: rules with `paths`, and the CLAUDE.md of a folder below the working one.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use super::project::ClaudeProject;
use crate::sandbox::Policy;
use crate::tool::ToolContext;
use crate::workspace::{Globs, InstructionReader, files_named};

/// What a package brings with it is not the project's word.
const INSTALLED: [&str; 3] = ["node_modules", "site-packages", "vendor"];

#[derive(Default)]
pub(super) struct FileInstructions {
    /// The rules and the folders that the turn has had.
    given: Mutex<HashSet<PathBuf>>,
}

impl FileInstructions {
    /// Those that the turn has not had yet, and the warnings from reading them.
    pub fn for_file(&self, project: &ClaudeProject, context: &ToolContext, path: &Path) -> (Vec<String>, Vec<String>) {
        let Ok(relative) = path.strip_prefix(context.workspace.root()) else { return Default::default() };
        let (source, policy) = (
            context.workspace.at(&project.root),
            Policy::for_reading(&project.root, context.sandbox().policy().vis_home()),
        );
        let denial = |path: &Path| project.file_denial(&project.root, path, false);
        let mut reader = InstructionReader::new(&source, &policy, &context.redactor, &denial);

        let mut folder = project.root.clone();
        for name in relative.parent().into_iter().flatten().take_while(|name| !INSTALLED.iter().any(|it| *name == *it))
        {
            folder.push(name);
            if !source.cwd().starts_with(&folder) && self.given.lock().insert(folder.clone()) {
                files_named(&policy, &folder, &["CLAUDE.md"]).iter().any(|path| reader.add(path));
            }
        }
        for (folder, rule) in &project.rule_files {
            let Ok(relative) = relative.strip_prefix(folder) else { continue };
            if self.given.lock().contains(&rule.path) {
                continue;
            }
            match Globs::new(&rule.globs) {
                Ok(globs) if globs.matches(relative) && self.given.lock().insert(rule.path.clone()) => {
                    reader.add(&rule.path);
                }
                Ok(_) => {}
                Err(error) => {
                    reader.warnings.push(format!("ignored {}: {}", project.name_of(&rule.path), error.message))
                }
            }
        }
        (reader.sections, reader.warnings)
    }
}
