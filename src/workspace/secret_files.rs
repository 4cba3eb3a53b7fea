//! The files that hold a workspace's secrets: its env files, and the configuration of git.
//!
//! Ignore rules do not steer the walk, since it is the ignored files that hold secrets. After the first
//! search, only folders and files whose times have changed are read again.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs::DirEntry;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::file_state::Stat;
use super::{Workspace, common_git_dir, git_config, git_dir};
use crate::file::{decode_text, read_head};
use crate::secret::{Depth, Places, Secret, in_env_file, in_git_entry, is_env_file};

const MAX_FILE_BYTES: usize = 1 << 20;
/// Entries of folders that the walk looks at, nearest to the root first.
const MAX_ENTRIES_IN_GIT: usize = 200_000;
/// A folder outside git may be a whole home or disk.
const MAX_ENTRIES_OUTSIDE_GIT: usize = 20_000;
const MAX_ENTRIES_NEAR: usize = 1000;
/// Git's own limit, which also ends a file that includes itself by ever longer paths.
const MAX_INCLUDE_DEPTH: usize = 10;
/// Folders of other people's code, and the files that mark a cache or a Python environment.
const SKIPPED_FOLDERS: [&str; 3] = ["node_modules", "site-packages", "__pycache__"];
const SKIPPING_FILES: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];

pub struct SecretFiles {
    workspace: Workspace,
    searched: Option<SystemTime>,
    folders: BTreeSet<PathBuf>,
    entries_seen: usize,
    files: BTreeMap<PathBuf, Format>,
}

#[derive(Clone, Copy)]
enum Format {
    Env,
    GitConfig { include_depth: usize },
}

/// What one search has yet to read.
#[derive(Default)]
struct Pending {
    folders: VecDeque<PathBuf>,
    files: Vec<(PathBuf, Format)>,
}

impl SecretFiles {
    pub fn new(workspace: Workspace) -> Self {
        Self { workspace, searched: None, folders: BTreeSet::new(), entries_seen: 0, files: BTreeMap::new() }
    }

    fn add_file(&mut self, path: PathBuf, format: Format, pending: &mut Pending) {
        if !self.files.contains_key(&path) {
            self.files.insert(path.clone(), format);
            pending.files.push((path, format));
        }
    }

    fn add_git_configs(&mut self, paths: impl IntoIterator<Item = PathBuf>, pending: &mut Pending) {
        for path in paths {
            self.add_file(path, Format::GitConfig { include_depth: 0 }, pending);
        }
    }

    /// Notes the folder's files, and gives its subfolders.
    fn list(&mut self, folder: &Path, max_entries: usize, pending: &mut Pending) -> (Vec<PathBuf>, usize) {
        let entries: Vec<_> = folder.read_dir().into_iter().flatten().flatten().take(max_entries).collect();
        let is_folder = |entry: &DirEntry| entry.file_type().is_ok_and(|kind| kind.is_dir());
        let (mut subfolders, mut is_skipped) = (Vec::new(), false);
        for entry in &entries {
            let name = entry.file_name();
            let name = name.to_string_lossy();
            if name == ".git" {
                self.add_git_configs(configs_of_checkout(folder), pending);
            } else if is_folder(entry) {
                subfolders.extend((!SKIPPED_FOLDERS.contains(&&*name)).then(|| entry.path()));
            } else if is_env_file(&name) {
                self.add_file(entry.path(), Format::Env, pending);
            } else {
                is_skipped |= SKIPPING_FILES.contains(&&*name) && folder != self.workspace.root();
            }
        }
        (if is_skipped { Vec::new() } else { subfolders }, entries.len())
    }

    fn walk(&mut self, pending: &mut Pending) {
        let max_entries = if self.workspace.is_git() { MAX_ENTRIES_IN_GIT } else { MAX_ENTRIES_OUTSIDE_GIT };
        while let Some(folder) = pending.folders.pop_front() {
            let is_new = !self.folders.contains(&folder);
            if is_new && self.entries_seen >= max_entries {
                continue;
            }
            let (subfolders, entries) = self.list(&folder, max_entries, pending);
            self.entries_seen += if is_new { entries } else { 0 };
            pending.folders.extend(subfolders.into_iter().filter(|it| !self.folders.contains(it)));
            self.folders.insert(folder);
        }
    }

    /// Whatever its condition, an included file is read: a secret is one whether or not git uses it here.
    fn read_git_config(&mut self, path: &Path, include_depth: usize, pending: &mut Pending) -> Vec<Secret> {
        let Ok((bytes, _)) = read_head(path, git_config::MAX_BYTES) else { return Vec::new() };
        let mut found = Vec::new();
        for (key, value) in git_config::entries(&bytes) {
            if let Some(included) = included_path(&key, &value).filter(|_| include_depth < MAX_INCLUDE_DEPTH) {
                let format = Format::GitConfig { include_depth: include_depth + 1 };
                self.add_file(path.with_file_name("").join(included), format, pending);
            }
            found.extend(in_git_entry(&key, &value));
        }
        found
    }
}

impl Places for SecretFiles {
    fn search(&mut self, depth: Depth) -> Vec<Secret> {
        let (mut pending, started) = (Pending::default(), SystemTime::now());
        if let Some(searched) = self.searched {
            let is_touched = |path: &Path| path.metadata().is_ok_and(|it| Stat::from(it).is_touched_since(searched));
            pending.folders.extend(self.folders.iter().filter(|path| is_touched(path)).cloned());
            pending.files.extend(self.files.clone().into_iter().filter(|(path, _)| is_touched(path)));
        } else {
            self.add_git_configs(configs_of_user().chain(configs_of_checkout(self.workspace.root())), &mut pending);
        }
        self.searched = Some(started);
        if self.folders.is_empty() {
            let near: Vec<_> = self.workspace.folders_upwards().map(Path::to_owned).collect();
            match depth {
                Depth::Near => near.iter().for_each(|folder| _ = self.list(folder, MAX_ENTRIES_NEAR, &mut pending)),
                Depth::Whole => pending.folders.extend(near),
            }
        }
        self.walk(&mut pending);
        let mut found = Vec::new();
        while let Some((path, format)) = pending.files.pop() {
            found.extend(match format {
                Format::Env => secrets_of_env_file(&path),
                Format::GitConfig { include_depth } => self.read_git_config(&path, include_depth, &mut pending),
            });
        }
        found
    }
}

/// None unless the file is named like an env file.
pub fn secrets_of_env_file(path: &Path) -> Vec<Secret> {
    let is_named_so = path.file_name().is_some_and(|name| is_env_file(&name.to_string_lossy()));
    let bytes = is_named_so.then(|| read_head(path, MAX_FILE_BYTES).ok()).flatten();
    bytes.and_then(|(bytes, _)| decode_text(&bytes)).map_or(Vec::new(), |text| in_env_file(&text))
}

fn configs_of_checkout(checkout: &Path) -> Vec<PathBuf> {
    git_dir(checkout).map_or(Vec::new(), |dir| vec![common_git_dir(&dir).join("config"), dir.join("config.worktree")])
}

fn configs_of_user() -> impl Iterator<Item = PathBuf> {
    let variable = |name: &str| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let home = dirs::home_dir();
    let config_home = variable("XDG_CONFIG_HOME").or_else(|| Some(home.as_ref()?.join(".config")));
    let files = [
        variable("GIT_CONFIG_SYSTEM").or_else(|| Some("/etc/gitconfig".into())),
        variable("GIT_CONFIG_GLOBAL"),
        config_home.map(|folder| folder.join("git/config")),
        home.map(|home| home.join(".gitconfig")),
    ];
    let count = std::env::var("GIT_CONFIG_COUNT").ok().and_then(|count| count.parse().ok()).unwrap_or(0_usize);
    let entry = |number| {
        let part = |part: &str| std::env::var(format!("GIT_CONFIG_{part}_{number}")).ok();
        part("KEY").zip(part("VALUE"))
    };
    let included = (0..count).map_while(entry).map(|(key, value)| included_path(&key.to_lowercase(), &value));
    files.into_iter().chain(included).flatten()
}

fn included_path(key: &str, value: &str) -> Option<PathBuf> {
    if key != "include.path" && !(key.starts_with("includeif.") && key.ends_with(".path")) {
        return None;
    }
    value.strip_prefix("~/").map_or(Some(value.into()), |rest| Some(dirs::home_dir()?.join(rest)))
}
