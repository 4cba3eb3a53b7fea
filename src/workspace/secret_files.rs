//! The files that hold a workspace's secrets: its env files, and the configuration of git.
//!
//! It is the ignored files that hold secrets, so the walk enters ignored folders. After the first search, only
//! folders and files whose times have changed are read again. The inside of a large ignored folder is read once.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::file_state::Stat;
use super::git_settings::{
    MAX_INCLUDE_DEPTH, config_home, configs_of_checkout, configs_of_user, included_path, with_home,
};
use super::parallel::map_in_parallel;
use super::walk::IgnoredFolders;
use super::{Workspace, git_config};
use crate::file::{read_head, searchable_text};
use crate::secret::{SearchDepth, Secret, SecretSource, in_env_file, in_git_credentials, in_git_entry, is_env_file};

const MAX_FILE_BYTES: usize = 1 << 20;
/// Entries of folders that the walk looks at, nearest to the root first.
const MAX_ENTRIES_IN_GIT: usize = 200_000;
/// A folder outside git may be a whole home or disk.
const MAX_ENTRIES_OUTSIDE_GIT: usize = 20_000;
const MAX_ENTRIES_NEAR: usize = 1000;
/// Past this many folders, those inside an ignored one are not watched for changes.
const MAX_FOLDERS_BEFORE_IGNORING: usize = 500;
/// Folders of other people's code, and the files that mark a cache or a Python environment.
const SKIPPED_FOLDERS: [&str; 3] = ["node_modules", "site-packages", "__pycache__"];
const SKIPPING_FILES: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];

pub struct SecretFiles {
    workspace: Workspace,
    searched: Option<SystemTime>,
    /// The folders that each search checks for changes. A `PathBuf` would be parsed for each hash or comparison.
    folders: HashSet<OsString>,
    ignored: IgnoredFolders,
    /// Folders inside an ignored one, which wait for a search of the whole.
    deferred: VecDeque<PathBuf>,
    /// The folders that were ever deferred.
    unwatched: HashSet<OsString>,
    entries_seen: usize,
    files: BTreeMap<PathBuf, FileFormat>,
}

#[derive(Clone, Copy)]
enum FileFormat {
    Env,
    GitCredentials,
    GitConfig { include_depth: usize },
}

/// What one search has yet to read.
#[derive(Default)]
struct ReadQueue {
    folders: VecDeque<PathBuf>,
    files: Vec<(PathBuf, FileFormat)>,
}

/// What matters of one folder's entries.
#[derive(Default)]
struct FolderSummary {
    subfolders: Vec<PathBuf>,
    env_files: Vec<PathBuf>,
    git_configs: Vec<PathBuf>,
    entries: usize,
}

impl FolderSummary {
    fn of(folder: &Path, is_root: bool, max_entries: usize) -> Self {
        let (mut listed, mut is_skipped) = (Self::default(), false);
        for entry in folder.read_dir().into_iter().flatten().flatten().take(max_entries) {
            let name = entry.file_name();
            let name = name.to_string_lossy();
            listed.entries += 1;
            if name == ".git" {
                listed.git_configs = configs_of_checkout(folder);
            } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                listed.subfolders.extend((!SKIPPED_FOLDERS.contains(&&*name)).then(|| entry.path()));
            } else if is_env_file(&name) {
                listed.env_files.push(entry.path());
            } else {
                is_skipped |= SKIPPING_FILES.contains(&&*name) && !is_root;
            }
        }
        if is_skipped {
            listed.subfolders.clear();
        }
        listed
    }
}

impl SecretFiles {
    pub fn new(workspace: Workspace) -> Self {
        Self {
            workspace,
            searched: None,
            folders: HashSet::new(),
            ignored: IgnoredFolders::default(),
            deferred: VecDeque::new(),
            unwatched: HashSet::new(),
            entries_seen: 0,
            files: BTreeMap::new(),
        }
    }

    fn add_file(&mut self, path: PathBuf, format: FileFormat, pending: &mut ReadQueue) {
        if !self.files.contains_key(&path) {
            self.files.insert(path.clone(), format);
            pending.files.push((path, format));
        }
    }

    fn add_git_configs(&mut self, paths: impl IntoIterator<Item = PathBuf>, pending: &mut ReadQueue) {
        for path in paths {
            self.add_file(path, FileFormat::GitConfig { include_depth: 0 }, pending);
        }
    }

    /// Notes the folders' files, and gives the subfolders of each, with how many entries it has.
    fn list(&mut self, folders: &[PathBuf], max_entries: usize, pending: &mut ReadQueue) -> Vec<(Vec<PathBuf>, usize)> {
        let root = self.workspace.root();
        let listed = map_in_parallel(folders, |folder| FolderSummary::of(folder, folder == root, max_entries));
        let note = |listed: FolderSummary| {
            self.add_git_configs(listed.git_configs, pending);
            for path in listed.env_files {
                self.add_file(path, FileFormat::Env, pending);
            }
            (listed.subfolders, listed.entries)
        };
        listed.into_iter().map(note).collect()
    }

    fn defers_subfolders(&mut self, folder: &Path, pending_folders: usize) -> bool {
        let root = self.workspace.root();
        self.folders.len() + self.unwatched.len() + pending_folders > MAX_FOLDERS_BEFORE_IGNORING
            && folder.starts_with(root)
            && self.ignored.contains(root, folder)
    }

    fn walk(&mut self, depth: SearchDepth, pending: &mut ReadQueue) {
        let max_entries = if self.workspace.is_git() { MAX_ENTRIES_IN_GIT } else { MAX_ENTRIES_OUTSIDE_GIT };
        while !pending.folders.is_empty() {
            let mut batch = Vec::new();
            while batch.len() < self.batch_size(max_entries)
                && let Some(folder) = pending.folders.pop_front()
            {
                let is_new = !self.folders.contains(folder.as_os_str());
                let waiting = pending.folders.len() + batch.len();
                if is_new && self.entries_seen >= max_entries {
                    continue;
                }
                if is_new && folder.parent().is_some_and(|parent| self.defers_subfolders(parent, waiting)) {
                    self.unwatched.insert(folder.clone().into());
                    self.deferred.push_back(folder);
                } else {
                    batch.push(folder);
                }
            }
            for ((subfolders, entries), folder) in self.list(&batch, max_entries, pending).into_iter().zip(batch) {
                let is_new =
                    |it: &PathBuf| !self.folders.contains(it.as_os_str()) && !self.unwatched.contains(it.as_os_str());
                pending.folders.extend(subfolders.into_iter().filter(is_new));
                if self.folders.insert(folder.into()) {
                    self.entries_seen += entries;
                }
            }
        }
        while depth == SearchDepth::Whole && self.entries_seen < max_entries && !self.deferred.is_empty() {
            let batch: Vec<_> = self.deferred.drain(..self.batch_size(max_entries).min(self.deferred.len())).collect();
            for (subfolders, entries) in self.list(&batch, max_entries, pending) {
                self.entries_seen += entries;
                self.deferred.extend(subfolders);
            }
        }
    }

    /// How many folders to list at once, so that the limit is seldom passed by much.
    fn batch_size(&self, max_entries: usize) -> usize {
        max_entries.saturating_sub(self.entries_seen) / 100 + 1
    }

    /// Whatever its condition, an included file is read: a secret is one whether or not git uses it here.
    fn read_git_config(&mut self, path: &Path, include_depth: usize, pending: &mut ReadQueue) -> Vec<Secret> {
        let Ok((bytes, _)) = read_head(path, git_config::MAX_BYTES) else { return Vec::new() };
        let mut found = Vec::new();
        for (key, value) in git_config::entries(&bytes) {
            if let Some(included) = included_path(&key, &value).filter(|_| include_depth < MAX_INCLUDE_DEPTH) {
                let format = FileFormat::GitConfig { include_depth: include_depth + 1 };
                self.add_file(path.with_file_name("").join(included), format, pending);
            }
            if let Some(store) = credential_store(&key, &value) {
                self.add_file(self.workspace.root().join(store), FileFormat::GitCredentials, pending);
            }
            found.extend(in_git_entry(&key, &value));
        }
        found
    }
}

impl SecretSource for SecretFiles {
    fn search(&mut self, depth: SearchDepth) -> Vec<Secret> {
        let (mut pending, started) = (ReadQueue::default(), SystemTime::now());
        if let Some(searched) = self.searched {
            let is_touched = |path: &Path| path.metadata().is_ok_and(|it| Stat::from(it).is_touched_since(searched));
            let folders: Vec<_> = self.folders.iter().map(Path::new).collect();
            let touched = map_in_parallel(&folders, |path| is_touched(path).then(|| path.to_path_buf()));
            pending.folders.extend(touched.into_iter().flatten());
            pending.files.extend(self.files.clone().into_iter().filter(|(path, _)| is_touched(path)));
        } else {
            self.add_git_configs(configs_of_user().chain(configs_of_checkout(self.workspace.root())), &mut pending);
            for store in default_credential_stores() {
                self.add_file(store, FileFormat::GitCredentials, &mut pending);
            }
        }
        self.searched = Some(started);
        if self.folders.is_empty() {
            let near: Vec<_> = self.workspace.folders_upwards().map(Path::to_owned).collect();
            match depth {
                SearchDepth::Near => _ = self.list(&near, MAX_ENTRIES_NEAR, &mut pending),
                SearchDepth::Sources | SearchDepth::Whole => pending.folders.extend(near),
            }
        }
        self.walk(depth, &mut pending);
        let mut found = Vec::new();
        while let Some((path, format)) = pending.files.pop() {
            found.extend(match format {
                FileFormat::Env => secrets_of_env_file(&path),
                FileFormat::GitCredentials => read_text(&path).map_or(Vec::new(), |text| in_git_credentials(&text)),
                FileFormat::GitConfig { include_depth } => self.read_git_config(&path, include_depth, &mut pending),
            });
        }
        found
    }
}

/// None unless the file is named like an env file.
pub fn secrets_of_env_file(path: &Path) -> Vec<Secret> {
    let is_named_so = path.file_name().is_some_and(|name| is_env_file(&name.to_string_lossy()));
    is_named_so.then(|| read_text(path)).flatten().map_or(Vec::new(), |text| in_env_file(&text))
}

fn read_text(path: &Path) -> Option<String> {
    Some(searchable_text(&read_head(path, MAX_FILE_BYTES).ok()?.0))
}

fn default_credential_stores() -> impl Iterator<Item = PathBuf> {
    let in_home = dirs::home_dir().map(|home| home.join(".git-credentials"));
    in_home.into_iter().chain(config_home().map(|folder| folder.join("git/credentials")))
}

/// The file in `credential.helper = store --file=FILE`.
fn credential_store(key: &str, value: &str) -> Option<PathBuf> {
    let options =
        value.strip_prefix("store ").filter(|_| key.starts_with("credential.") && key.ends_with(".helper"))?;
    let file = shell_words::split(options).ok()?.pop()?;
    with_home(file.strip_prefix("--file=").unwrap_or(&file))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_ignored_folder_is_entered_only_by_a_whole_search_and_is_not_watched() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        git2::Repository::init(&root).unwrap();
        for number in 0..600 {
            std::fs::create_dir_all(root.join(format!("app/build/{number}"))).unwrap();
        }
        std::fs::create_dir_all(root.join("app/src/a/b")).unwrap();
        std::fs::write(root.join("app/.gitignore"), "build\n.env\n").unwrap();
        let paths = ["app/build/.env", "app/src/a/b/.env", "app/build/7/.env"].map(|path| root.join(path));
        paths.iter().for_each(|path| std::fs::write(path, "").unwrap());

        let mut files = SecretFiles::new(Workspace::discover(&root).unwrap());
        files.search(SearchDepth::Sources);
        assert_eq!(paths.each_ref().map(|path| files.files.contains_key(path)), [true, true, false]);
        files.search(SearchDepth::Whole);
        assert!(files.files.contains_key(&paths[2]));
        assert_eq!(files.folders.len(), 6);
    }
}
