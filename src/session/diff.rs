//! What a session did to files, as a patch or as counts of lines.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use super::changes::{ChangedFile, listed, net_changes, stored_changes};
use super::handle::SessionHandle;
use super::redaction;
use crate::app::Vis;
use crate::protocol::{FileChange, Result};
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

    /// The files that the patch lacks, since no copy of them was kept.
    pub fn left_out(&self) -> Vec<String> {
        let not_kept = self.changes.iter().filter(|change| !change.is_kept());
        not_kept.map(|change| change.path.to_string_lossy().into_owned()).collect()
    }
}

/// The changes of one turn, or else of all that have not been undone. A draft is compared as it is now.
pub fn diff(session: &SessionHandle, turn: Option<&str>) -> Result<Diff> {
    let SessionHandle { vis, store, key } = session;
    let draft = Draft::open(vis.home(), &session.id()?)?;
    let changes = match (turn, &draft) {
        (Some(turn), _) => {
            let set = store.turn_changes(session.ended_turn(turn)?)?;
            let set = set.map(|set| store.with_contents(*key, set, SecretCopies::Withheld));
            set.transpose()?.map_or(Vec::new(), |set| set.files)
        }
        (None, Some(draft)) => {
            let mut changes = draft.changes(vis.workspace().root())?;
            // The draft's checkout has the env files and the fixtures, unless it has moved here.
            let redactor = Vis::new(&draft.origin).map_or_else(|_| vis.redactor(), |there| there.redactor());
            redaction::withhold_secrets(&redactor, &mut changes);
            changes
        }
        (None, None) => {
            // This fails while a full disk keeps the changes of a turn that died from being stored.
            session.recover()?;
            net_changes(store, &stored_changes(session)?, SecretCopies::Withheld)?
        }
    };
    Ok(Diff { draft: draft.map(|draft| draft.root()), changes })
}
