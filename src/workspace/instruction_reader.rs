//! Reads files of instructions, each with the files that it imports as `@path`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::markdown_file::{MAX_TEXT_BYTES, is_markdown, read_markdown};
use super::mentions::{mentions, without_comments};
use super::{FrontMatter, Workspace, secrets_of_env_file};
use crate::sandbox::Policy;
use crate::secret::{Redactor, SearchDepth};

pub const MAX_IMPORT_DEPTH: usize = 4;
/// For all the files together. Nothing more is imported once they have filled it.
const MAX_TOTAL_BYTES: usize = 4 * MAX_TEXT_BYTES;

pub struct InstructionReader<'a> {
    pub(super) workspace: &'a Workspace,
    pub(super) policy: &'a Policy,
    redactor: &'a Redactor,
    /// Says why a file may not be read, although the policy allows it.
    denial: &'a dyn Fn(&Path) -> Option<String>,
    /// Real paths, so that no file is given twice.
    seen: HashSet<PathBuf>,
    pub sections: Vec<String>,
    pub warnings: Vec<String>,
}

impl<'a> InstructionReader<'a> {
    pub fn new(
        workspace: &'a Workspace,
        policy: &'a Policy,
        redactor: &'a Redactor,
        denial: &'a dyn Fn(&Path) -> Option<String>,
    ) -> Self {
        Self { workspace, policy, redactor, denial, seen: HashSet::new(), sections: Vec::new(), warnings: Vec::new() }
    }

    /// Adds a file and what it imports. False if it has nothing to tell.
    pub fn add(&mut self, path: &Path) -> bool {
        self.add_at(path, 0)
    }

    /// For a file that is one of many, and so counts against the limit on them all.
    pub(super) fn add_if_room(&mut self, path: &Path, depth: usize) {
        if self.sections.iter().map(String::len).sum::<usize>() < MAX_TOTAL_BYTES {
            self.add_at(path, depth);
        } else {
            self.ignore(path, &format!("the instructions have reached {} KiB", MAX_TOTAL_BYTES >> 10));
        }
    }

    fn add_at(&mut self, path: &Path, depth: usize) -> bool {
        let real = self.policy.real_path(path).unwrap_or_else(|_| path.to_owned());
        if self.seen.contains(&real) {
            return true;
        }
        let denial = (self.denial)(path).or_else(|| (self.denial)(&real));
        let mut text = match denial.map_or_else(|| read_markdown(self.policy, path), Err) {
            Ok(text) => text,
            Err(cause) => {
                self.ignore(path, &cause);
                return false;
            }
        };
        if depth > 0 && !is_markdown(&real) {
            self.redactor.search_to(SearchDepth::Sources);
        }
        if depth > 0 || real != path {
            self.redactor.learn(secrets_of_env_file(&self.policy.locate(&real)));
        }
        if is_markdown(path) && !is_agents_file(path) {
            text = without_comments(
                &FrontMatter::of(&text).filter(FrontMatter::has_fields).map_or(text.clone(), |it| it.body()),
            );
        }
        // Half a secret could not be recognised after the cut.
        self.redactor.clean(&mut text);
        let name = self.workspace.display(if depth > 0 { &real } else { path });
        if text.len() > MAX_TEXT_BYTES {
            self.warnings
                .push(format!("{name} is too long: the model was given its first {} KiB", MAX_TEXT_BYTES >> 10));
        }
        let text = text[..text.floor_char_boundary(MAX_TEXT_BYTES)].trim();
        if text.is_empty() {
            return false;
        }
        self.sections.push(format!("Project instructions from {name}:\n\n{text}"));
        self.seen.insert(real);
        for mention in mentions(text) {
            self.import(&imported_path(path, &mention), depth + 1);
        }
        true
    }

    fn import(&mut self, path: &Path, depth: usize) {
        let real = self.policy.real_path(path).ok();
        match real.filter(|real| self.policy.locate(real).is_file()) {
            Some(real) if self.seen.contains(&real) => {}
            Some(_) if depth > MAX_IMPORT_DEPTH => {
                self.ignore(path, &format!("imports go only {MAX_IMPORT_DEPTH} deep"))
            }
            Some(_) => self.add_if_room(path, depth),
            // A file in the home folder is there for those who want one.
            None if is_markdown(path) && path.starts_with(self.workspace.root()) => {
                self.ignore(path, "it is imported with `@`, and is not there");
            }
            None => {}
        }
    }

    fn ignore(&mut self, path: &Path, cause: &str) {
        self.warnings.push(format!("ignored {}: {cause}", self.workspace.display(path)));
    }
}

/// What a mention in the file `importer` names.
pub fn imported_path(importer: &Path, mention: &str) -> PathBuf {
    match mention.strip_prefix("~/").zip(dirs::home_dir()) {
        Some((rest, home)) => home.join(rest),
        None => importer.with_file_name("").join(mention),
    }
}

/// Other programs give these to the model as they are, with their comments.
pub(super) fn is_agents_file(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().to_lowercase().starts_with("agents."))
}
