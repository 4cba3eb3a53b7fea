//! What a session did to files, as a patch or as counts of lines.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use super::Engine;
use super::changes::{ChangedFile, listed, standing};
use crate::protocol::{Error, FileChange, Kind, Result};
use crate::store::SecretCopies;
use crate::workspace::{Draft, FilePatch};

/// What a session changed.
pub struct Diff {
    /// The root of the session's draft, if it has one.
    pub draft: Option<PathBuf>,
    changes: Vec<FileChange>,
}

/// How much a session changed in one file.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct FileStat {
    /// Relative to the workspace's root.
    pub path: String,
    /// `added`, `modified`, `deleted` or `renamed`.
    pub status: &'static str,
    /// Lines added; null for a binary file, and for one of which no copy was kept.
    pub added: Option<u64>,
    /// Lines removed; null where `added` is.
    pub removed: Option<u64>,
    /// Where a renamed file was; null for any other.
    pub old_path: Option<String>,
}

impl Diff {
    pub fn files(&self) -> Vec<ChangedFile> {
        listed(&self.changes)
    }

    /// Gives `output` the patch in pieces. With `as_utf8`, as for JSON, each piece is UTF-8.
    pub fn write_patch(&self, as_utf8: bool, output: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        FilePatch::all(&self.changes)?.iter().try_for_each(|file| file.write(as_utf8, output))
    }

    pub fn stat(&self) -> Result<Vec<FileStat>> {
        let mut rows = Vec::new();
        for file in FilePatch::all(&self.changes)? {
            let ChangedFile { path, status } = listed(std::slice::from_ref(file.change)).remove(0);
            let (added, removed) = file.count_lines()?.map(|lines| (lines.added, lines.removed)).unzip();
            let old_path = file.moved_from.map(|source| source.path.to_string_lossy().into_owned());
            let status = if old_path.is_some() { "renamed" } else { status };
            rows.push(FileStat { path, status, added, removed, old_path });
        }
        Ok(rows)
    }

    /// Those that the patch lacks, since no copy of them was kept.
    pub fn left_out(&self) -> Vec<String> {
        let not_kept = self.changes.iter().filter(|change| !change.is_kept());
        not_kept.map(|change| change.path.to_string_lossy().into_owned()).collect()
    }
}

impl Engine {
    /// The reference that was given, or else the id of the session that `vis turn -c` would continue.
    pub fn given_or_latest(&self, reference: Option<&str>) -> Result<String> {
        if let Some(reference) = reference {
            return Ok(reference.to_owned());
        }
        let (store, workspace) = (self.store()?, self.workspace_name());
        store.session_id(store.latest_session_run_in(&workspace)?.ok_or_else(|| {
            Error::new(Kind::NotFound, format!("no session has run in {workspace}"))
                .with_hint("name one; `vis sessions list` shows them")
        })?)
    }

    /// Of one turn, or else of all that have not been undone. A draft is compared as it is now.
    pub fn diff(&self, reference: &str, turn: Option<&str>) -> Result<Diff> {
        let (store, session) = self.find_session(reference)?;
        let draft = Draft::open(&self.home, &store.session_id(session)?)?;
        let changes = match (turn, &draft) {
            (Some(turn), _) => {
                let set = store.turn_changes(super::fork::ended_turn(store, session, turn)?)?;
                let set = set.map(|set| store.with_contents(session, set, SecretCopies::Withheld));
                set.transpose()?.map_or(Vec::new(), |set| set.files)
            }
            (None, Some(draft)) => {
                let mut changes = draft.changes(self.workspace.root())?;
                // The draft's checkout has the env files and the fixtures, unless it has moved here.
                let redactor = Engine::new(&draft.origin).map_or_else(|_| self.redactor(), |there| there.redactor());
                super::redaction::withhold_secrets(&redactor, &mut changes);
                changes
            }
            (None, None) => {
                // This fails while a full disk keeps the changes of a turn that died from being stored.
                super::closing::recover(store, store.unfinished_turns(session)?)?;
                standing(store, &store.session_changes(session)?, SecretCopies::Withheld)?
            }
        };
        Ok(Diff { draft: draft.map(|draft| draft.root()), changes })
    }
}
