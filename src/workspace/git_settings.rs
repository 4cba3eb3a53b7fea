//! Where git's configuration is, and the settings in it that decide how files are stored.

use std::path::{Path, PathBuf};

use super::{common_git_dir, git_config, git_dir};
use crate::file::read_head;

/// Git's own limit, which also ends a file that includes itself by ever longer paths.
pub(super) const MAX_INCLUDE_DEPTH: usize = 10;

/// Gathered from all configuration files, with every conditional include taken.
#[derive(Default)]
pub(super) struct GitSettings {
    pub is_sha256: bool,
    pub converts_line_ends: bool,
    pub attributes_files: Vec<PathBuf>,
}

impl GitSettings {
    pub fn of(checkout: &Path) -> Self {
        let usual = config_home().map(|folder| folder.join("git/attributes")).into_iter();
        let attributes_files = usual.chain(["/etc/gitattributes".into()]).collect();
        let mut settings = Self { attributes_files, ..Self::default() };
        let mut pending: Vec<_> = configs_of_user().chain(configs_of_checkout(checkout)).map(|it| (it, 0)).collect();
        let mut read = Vec::new();
        while let Some((path, depth)) = pending.pop() {
            if read.contains(&path) {
                continue;
            }
            let bytes = read_head(&path, git_config::MAX_BYTES).unwrap_or_default().0;
            for (key, value) in git_config::entries(&bytes) {
                let included = included_path(&key, &value).filter(|_| depth < MAX_INCLUDE_DEPTH);
                pending.extend(included.map(|included| (path.with_file_name("").join(included), depth + 1)));
                match key.as_str() {
                    "extensions.objectformat" => settings.is_sha256 = value == "sha256",
                    "core.autocrlf" => settings.converts_line_ends |= !value.eq_ignore_ascii_case("false"),
                    "core.attributesfile" => {
                        settings.attributes_files.extend(with_home(&value).map(|it| checkout.join(it)))
                    }
                    _ => {}
                }
            }
            read.push(path);
        }
        settings
    }
}

fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

pub(super) fn config_home() -> Option<PathBuf> {
    variable("XDG_CONFIG_HOME").or_else(|| Some(dirs::home_dir()?.join(".config")))
}

pub(super) fn configs_of_checkout(checkout: &Path) -> Vec<PathBuf> {
    git_dir(checkout).map_or(Vec::new(), |dir| vec![common_git_dir(&dir).join("config"), dir.join("config.worktree")])
}

pub(super) fn configs_of_user() -> impl Iterator<Item = PathBuf> {
    let files = [
        variable("GIT_CONFIG_SYSTEM").or_else(|| Some("/etc/gitconfig".into())),
        variable("GIT_CONFIG_GLOBAL"),
        config_home().map(|folder| folder.join("git/config")),
        dirs::home_dir().map(|home| home.join(".gitconfig")),
    ];
    let count = std::env::var("GIT_CONFIG_COUNT").ok().and_then(|count| count.parse().ok()).unwrap_or(0_usize);
    let entry = |number| {
        let part = |part: &str| std::env::var(format!("GIT_CONFIG_{part}_{number}")).ok();
        part("KEY").zip(part("VALUE"))
    };
    let included = (0..count).map_while(entry).map(|(key, value)| included_path(&key.to_lowercase(), &value));
    files.into_iter().chain(included).flatten()
}

pub(super) fn included_path(key: &str, value: &str) -> Option<PathBuf> {
    if key != "include.path" && !(key.starts_with("includeif.") && key.ends_with(".path")) {
        return None;
    }
    with_home(value)
}

pub(super) fn with_home(path: &str) -> Option<PathBuf> {
    path.strip_prefix("~/").map_or(Some(path.into()), |rest| Some(dirs::home_dir()?.join(rest)))
}
