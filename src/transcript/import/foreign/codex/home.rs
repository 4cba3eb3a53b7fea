//! What lies around a rollout in Codex's home: the other rollouts, and the names of the sessions.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::Value;
use walkdir::WalkDir;

use crate::secret::Redactor;
use crate::transcript::import::foreign::fields::text;
use crate::transcript::import::line::{is_padding, parse};

const FOLDERS: [&str; 2] = ["sessions", "archived_sessions"];
const INDEX: &str = "session_index.jsonl";

fn home_of(rollout: &Path) -> Option<&Path> {
    rollout.ancestors().find(|folder| FOLDERS.iter().any(|name| folder.ends_with(name)))?.parent()
}

/// Looks through the Codex home that holds `other`, or else in the folder of `other`.
pub(super) fn find_rollout(other: &Path, id: &str) -> Option<PathBuf> {
    let other = other.canonicalize().ok()?;
    let homes = home_of(&other).into_iter();
    let in_home = homes.flat_map(|home| FOLDERS.map(|name| WalkDir::new(home.join(name)).max_depth(4)));
    let walks = std::iter::once(WalkDir::new(other.parent()?).max_depth(1)).chain(in_home);
    let ending = format!("{id}.jsonl");
    let is_it = |path: &PathBuf| path.to_string_lossy().trim_end_matches(".zst").ends_with(&ending) && path.is_file();
    walks.flatten().flatten().map(walkdir::DirEntry::into_path).find(|path| *path != other && is_it(path))
}

/// Each index is read once: by its folder, the names of each session, the latest last.
#[derive(Default)]
pub struct SessionNames(HashMap<PathBuf, HashMap<String, Vec<String>>>);

impl SessionNames {
    /// The index is in the home that holds `rollout`, or else beside it.
    pub(super) fn of(&mut self, rollout: &Path, id: &str, redactor: &Redactor) -> Option<&[String]> {
        let rollout = rollout.canonicalize().ok()?;
        let folder = home_of(&rollout).or(rollout.parent())?;
        let names = self.0.entry(folder.to_owned()).or_insert_with(|| read_index(&folder.join(INDEX), redactor));
        names.get(id).map(Vec::as_slice)
    }
}

/// Codex passes over a damaged line too.
fn read_index(path: &Path, redactor: &Redactor) -> HashMap<String, Vec<String>> {
    let bytes = path.is_file().then(|| std::fs::read(path).ok()).flatten().unwrap_or_default();
    let mut names = HashMap::<_, Vec<_>>::new();
    for line in String::from_utf8_lossy(&bytes).lines() {
        if let Ok(entry) = parse::<Value>(&redactor.json(line.trim_start_matches(is_padding))) {
            names.entry(text(&entry["id"]).to_owned()).or_default().push(text(&entry["thread_name"]).to_owned());
        }
    }
    names
}
