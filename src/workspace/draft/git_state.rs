//! What a draft takes from the user's repository: its refs, its HEAD, and the settings that decide what a commit holds.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};

use git2::{ConfigLevel, Repository};
use serde::{Deserialize, Serialize};

use crate::workspace::{common_git_dir, repository};

const COPIED_REFS: [&str; 3] = ["refs/heads/", "refs/tags/", "refs/remotes/"];
const COPIED_SETTINGS: [&str; 16] = [
    "user.name",
    "user.email",
    "core.attributesfile",
    "core.autocrlf",
    "core.eol",
    "core.excludesfile",
    "core.filemode",
    "core.ignorecase",
    "core.precomposeunicode",
    "core.sparsecheckout",
    "core.sparsecheckoutcone",
    "core.symlinks",
    "extensions.objectformat",
    "extensions.partialclone",
    "index.sparse",
    "submodule.active",
];
const OWN_SETTINGS: [(&str, &str); 10] = [
    // A commit must work with no identity, as in CI, and without the keys that the sandbox hides.
    ("user.name", "vis"),
    ("user.email", "vis@localhost"),
    ("commit.gpgsign", "false"),
    ("gc.auto", "0"),
    ("maintenance.auto", "false"),
    // The copied index knows other inodes and change times, for which git would read every file again.
    ("core.checkstat", "minimal"),
    ("core.trustctime", "false"),
    ("core.untrackedcache", "false"),
    ("core.fsmonitor", "false"),
    ("lfs.storage", "lfs"),
];

/// By name, each with the id of its object.
pub(super) type Refs = BTreeMap<Vec<u8>, String>;
type Settings = BTreeMap<String, String>;

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(super) struct GitState {
    pub refs: Refs,
    /// As the file `HEAD` has it, without the line end.
    pub head: Vec<u8>,
    /// The text of the draft's configuration.
    pub config: String,
    pub sparse_patterns: Vec<u8>,
}

impl GitState {
    /// Also gives the folder where Git LFS keeps its objects.
    pub fn read(git_dir: &Path) -> io::Result<(Self, PathBuf)> {
        let common = common_git_dir(git_dir);
        let (refs, head) = refs_by_libgit2(git_dir).or_else(|_| refs_by_git(git_dir))?;
        let settings = settings(git_dir, &common).map_err(io::Error::other)?;
        let sparse_patterns = fs::read(git_dir.join("info/sparse-checkout")).unwrap_or_default();
        let lfs = common.join(settings.get("lfs.storage").map_or("lfs", String::as_str));
        Ok((Self { refs, head, config: config_text(&settings, lfs.is_dir()), sparse_patterns }, lfs))
    }

    /// What HEAD names, and the commit that this comes to.
    pub fn checked_out(&self) -> (&[u8], Option<&String>) {
        (&self.head, self.head.strip_prefix(b"ref: ").and_then(|name| self.refs.get(name)))
    }
}

fn refs_by_libgit2(git_dir: &Path) -> Result<(Refs, Vec<u8>), git2::Error> {
    if common_git_dir(git_dir).join("reftable").is_dir() {
        return Err(git2::Error::from_str("libgit2 does not read a reftable"));
    }
    let (repository, mut refs) = (Repository::open_bare(git_dir)?, Refs::new());
    for reference in repository.references()?.flatten() {
        let name = reference.name_bytes();
        if COPIED_REFS.iter().any(|kind| name.starts_with(kind.as_bytes()))
            && let Some(id) = reference.resolve().ok().and_then(|direct| direct.target())
        {
            refs.insert(name.to_vec(), id.to_string());
        }
    }
    let head = repository.find_reference("HEAD")?;
    let branch = || [b"ref: ", head.symbolic_target_bytes().unwrap_or_default()].concat();
    Ok((refs, head.target().map_or_else(branch, |id| id.to_string().into())))
}

/// For the formats that libgit2 does not know. These commands run no hook, and fetch nothing.
fn refs_by_git(git_dir: &Path) -> io::Result<(Refs, Vec<u8>)> {
    let git = |arguments: &[&str]| {
        let mut git = Command::new("git");
        git.arg("--git-dir").arg(git_dir).args(arguments).env("GIT_NO_LAZY_FETCH", "1").stdin(Stdio::null());
        let lack = |why: &str| io::Error::other(format!("{} has a format that needs git: {why}", git_dir.display()));
        match git.env_remove("GIT_COMMON_DIR").output().map_err(|cause| lack(&cause.to_string()))? {
            output if output.status.success() => Ok(output.stdout.trim_ascii_end().to_vec()),
            output => Err(lack(String::from_utf8_lossy(&output.stderr).trim())),
        }
    };
    let listed = git(&[&["for-each-ref", "--format=%(objectname) %(refname)"], &COPIED_REFS[..]].concat())?;
    let branch = git(&["symbolic-ref", "--quiet", "HEAD"]).map(|name| [b"ref: ", &name[..]].concat());
    Ok((parse_refs(&listed), branch.or_else(|_| git(&["rev-parse", "--verify", "HEAD"]))?))
}

/// Lines of an id and a name, as in `packed-refs`.
pub(super) fn parse_refs(text: &[u8]) -> Refs {
    let parse = |line: &[u8]| {
        let (id, name) = line.split_at(memchr::memchr(b' ', line)?);
        name.starts_with(b" refs/").then(|| (name[1..].to_vec(), String::from_utf8_lossy(id).into_owned()))
    };
    text.split(|&byte| byte == b'\n').filter_map(parse).collect()
}

fn settings(git_dir: &Path, common: &Path) -> Result<Settings, git2::Error> {
    let mut settings = Settings::new();
    let Some(mut config) = repository::config(git_dir, common) else { return Ok(settings) };
    // `git sparse-checkout` writes there.
    let of_worktree = git_dir.join("config.worktree");
    if of_worktree.is_file() {
        config.add_file(&of_worktree, ConfigLevel::App, true)?;
    }
    let mut keys = Vec::new();
    config.entries(None)?.for_each(|entry| keys.extend(entry.name().map(str::to_owned)))?;
    for key in keys {
        // Asking by name gives the value that wins.
        let entry = config.get_entry(&key)?;
        settings
            .extend(if entry.has_value() { entry.value() } else { Ok("true") }.map(|value| (key, value.to_owned())));
    }
    Ok(settings)
}

/// The settings that every draft's repository has.
pub(super) fn own_config() -> String {
    OWN_SETTINGS.iter().map(|(key, value)| config_entry(key, value)).collect()
}

fn config_text(users: &Settings, uses_lfs: bool) -> String {
    let mut own: Settings = OWN_SETTINGS.iter().map(|&(key, value)| (key.to_owned(), value.to_owned())).collect();
    if uses_lfs {
        // Git LFS installs its hooks whenever it runs, and each turn would end in warnings that they were reverted.
        own.insert("core.hookspath".into(), "/dev/null".into());
    }
    for (key, value) in users {
        let (section, name) = key.rsplit_once('.').unwrap_or_default();
        let has = |name: &str| users.contains_key(&format!("{section}.{name}"));
        // A partial clone fetches what it lacks from such a remote.
        let is_promisor =
            has("promisor") || users.get("extensions.partialclone").is_some_and(|it| section == format!("remote.{it}"));
        let value = match (section.split_once('.').map(|(kind, _)| kind), name) {
            _ if COPIED_SETTINGS.contains(&key.as_str()) => value.clone(),
            (Some("filter"), "clean" | "smudge" | "process") => {
                // A filter that fails in the sandbox must not leave what git stores in place of the file.
                if has("process") || (has("clean") && has("smudge")) {
                    own.insert(format!("{section}.required"), "true".into());
                }
                value.clone()
            }
            (Some("submodule"), "active") | (Some("remote"), "promisor" | "partialclonefilter") => value.clone(),
            (Some("submodule"), "url") => without_credentials(value),
            (Some("remote"), "url") if is_promisor => without_credentials(value),
            _ => continue,
        };
        own.insert(key.clone(), value);
    }
    let has_extensions = own.keys().any(|key| key.starts_with("extensions.") || key.ends_with(".promisor"));
    own.insert("core.repositoryformatversion".into(), u8::from(has_extensions).to_string());
    own.iter().map(|(key, value)| config_entry(key, value)).collect()
}

fn config_entry(key: &str, value: &str) -> String {
    let quoted = |text: &str| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"));
    let (section, name) = key.rsplit_once('.').unwrap_or_default();
    let header = section.split_once('.').map_or(section.to_owned(), |(kind, sub)| format!("{kind} {}", quoted(sub)));
    format!("[{header}]\n\t{name} = {}\n", quoted(value))
}

/// Over HTTP, a token may stand in place of the user's name too.
fn without_credentials(address: &str) -> String {
    let Some(mut url) = url::Url::parse(address).ok().filter(url::Url::has_host) else { return address.to_owned() };
    let _ = url.set_password(None);
    if url.scheme() != "ssh" {
        let _ = url.set_username("");
    }
    url.set_query(None);
    url.into()
}
