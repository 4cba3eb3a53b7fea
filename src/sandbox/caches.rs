//! Toolchains' caches: commands may fill them, yet the user's own never change.
//!
//! With namespaces a cache gets a throw-away layer. Otherwise its toolchain is pointed at a copy, in which whatever
//! is large and never rewritten is only a link.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{fs, io};

use globset::{GlobBuilder, GlobSetBuilder};
use rustix::fs::{CWD, RenameFlags};
use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

use super::{Access, Plan, Policy};
use crate::file::real_path;

struct Kind {
    /// What points the toolchain at another folder: a variable, or a Java property after `-D`.
    setting: &'static str,
    /// Under the home folder. `.cache` stands for `$XDG_CACHE_HOME`. Empty if it has no default of its own.
    default: &'static str,
    /// The copy is made when one of these first starts. With none, it is made at once.
    programs: &'static [&'static str],
    /// What the copy only links to.
    linked: &'static [&'static str],
    /// Whether the toolchain takes a link for a folder. If not, only files are linked.
    follows_folders: bool,
    /// Whether the toolchain can build from it read-only. A copy would then only make it compile all again.
    is_for_downloads: bool,
}

const fn kind(setting: &'static str, default: &'static str) -> Kind {
    Kind { setting, default, programs: &[], linked: &[], follows_folders: true, is_for_downloads: false }
}

const CARGO_LINKS: &[&str] = &["bin/*", "registry/{src,cache}/*/*", "git/checkouts/*/*", "git/db/*/objects/pack/*"];
const GO_LINKS: &[&str] = &["src", "bin/*", "**/?*@?*", "**/*.zip"];
const JAVA_LINKS: &[&str] = &["**/*.{jar,zip}", "wrapper/dists/*", "jdks/*"];

const KINDS: [Kind; 10] = [
    Kind { linked: &["*"], ..kind("XDG_CACHE_HOME", ".cache") },
    Kind { programs: &["go"], linked: &["*/*-d"], ..kind("GOCACHE", GO_CACHE) },
    Kind { programs: &["go"], linked: GO_LINKS, is_for_downloads: true, ..kind("GOPATH", "go") },
    Kind { programs: &["go"], linked: GO_LINKS, is_for_downloads: true, ..kind("GOMODCACHE", "") },
    Kind {
        programs: &["uv", "uvx"],
        linked: &["archive-v*/**"],
        follows_folders: false,
        ..kind("UV_CACHE_DIR", ".cache/uv")
    },
    Kind { programs: &["pip", "pip3"], linked: &["**/*.{body,whl}"], ..kind("PIP_CACHE_DIR", PIP_CACHE) },
    Kind { programs: &["npm", "npx"], linked: &["_cacache/content-v2/*/*/*/*", "_npx/*"], ..kind(NPM, ".npm") },
    Kind { programs: &["cargo"], linked: CARGO_LINKS, is_for_downloads: true, ..kind("CARGO_HOME", ".cargo") },
    Kind { programs: &["gradle", "gradlew"], linked: JAVA_LINKS, ..kind("GRADLE_USER_HOME", ".gradle") },
    Kind { programs: &["mvn", "mvnw"], linked: JAVA_LINKS, is_for_downloads: true, ..kind(MAVEN, ".m2/repository") },
];
const GO_CACHE: &str = if cfg!(target_os = "macos") { "Library/Caches/go-build" } else { ".cache/go-build" };
const PIP_CACHE: &str = if cfg!(target_os = "macos") { "Library/Caches/pip" } else { ".cache/pip" };
const NPM: &str = "npm_config_cache";
const MAVEN: &str = "-Dmaven.repo.local";
/// These npm commands leave its cache alone, so they do not wait for a copy.
const NPM_SCRIPT_COMMANDS: [&str; 5] = ["test", "t", "run", "run-script", "start"];

/// Caches that get a layer where they exist, but no copy: their tools record the path, or take no variable.
const LAYER_ONLY: [&str; 9] =
    [".local/share/pnpm", ".yarn", ".bun", ".nuget", ".dotnet", ".ivy2", ".sbt", ".bundle", ".ccache"];

#[derive(Clone, Serialize, Deserialize)]
pub struct Cache {
    /// Free of links. It need not exist.
    folder: OsString,
    /// Its row of `KINDS`, if a copy can stand in for it.
    copied_as: Option<usize>,
}

impl Cache {
    /// The user's caches that `policy` leaves read-only.
    pub fn all(policy: &Policy, can_download: bool) -> Vec<Self> {
        let Some(home) = dirs::home_dir() else { return Vec::new() };
        let named = |name: &str| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
        let cache_home = named("XDG_CACHE_HOME").unwrap_or_else(|| home.join(".cache"));
        let known = KINDS.iter().enumerate().filter_map(|(row, kind)| {
            let default = || match Path::new(kind.default).strip_prefix(".cache") {
                Ok(rest) => Some(cache_home.join(rest)),
                Err(_) => (!kind.default.is_empty()).then(|| home.join(kind.default)),
            };
            let folder = named(kind.setting).or_else(|| named(&kind.setting.to_uppercase())).or_else(default)?;
            let is_written = can_download || !kind.is_for_downloads || has_packed_crates(&folder);
            Some((folder, is_written.then_some(row)))
        });
        let others = LAYER_ONLY.iter().map(|name| (home.join(name), None));
        let caches = known.chain(others).filter(|(folder, row)| row.is_some() || folder.is_dir());
        let caches = caches.filter_map(|(folder, copied_as)| Some((real_path(&folder).ok()?, copied_as)));
        let caches = caches.filter(|(folder, _)| policy.access(folder) == Access::Read && !home.starts_with(folder));
        caches.map(|(folder, copied_as)| Self { folder: folder.into(), copied_as }).collect()
    }

    pub(super) fn folder(&self) -> &Path {
        self.folder.as_ref()
    }

    /// None if no copy can stand in for it.
    pub(super) fn copy(&self, plan: &Plan) -> Option<CacheCopy> {
        let kind = &KINDS[self.copied_as?];
        let name = kind.setting.trim_start_matches("-D").to_lowercase();
        Some(CacheCopy { kind, original: self.folder().to_owned(), path: plan.copies().join(name) })
    }
}

/// CI caches keep cargo's downloads without their unpacked sources, which cargo must then write.
fn has_packed_crates(cargo_home: &Path) -> bool {
    let count = |part| {
        let registries = cargo_home.join("registry").join(part).read_dir().into_iter().flatten().flatten();
        registries.map(|registry| registry.path().read_dir().map_or(0, Iterator::count)).sum::<usize>()
    };
    count("cache") > count("src")
}

pub(super) struct CacheCopy {
    kind: &'static Kind,
    original: PathBuf,
    path: PathBuf,
}

impl CacheCopy {
    /// The variable or Java property that points the toolchain here, with its value.
    pub fn setting(&self) -> (String, OsString) {
        (self.kind.setting.into(), self.path.clone().into())
    }

    pub fn has_content(&self) -> bool {
        self.original.is_dir()
    }

    pub fn can_wait(&self) -> bool {
        !self.kind.programs.is_empty()
    }

    pub fn is_needed_by(&self, program: &OsStr, first_argument: &OsStr) -> bool {
        let runs_script = program == "npm" && NPM_SCRIPT_COMMANDS.iter().any(|command| first_argument == *command);
        !runs_script && self.kind.programs.iter().any(|name| program == *name)
    }

    /// It is put together where commands cannot write, since a link of theirs would lead us anywhere.
    pub fn make(&self, plan: &Plan) -> io::Result<()> {
        let staging = plan.folder().join(self.path.file_name().unwrap_or_default());
        let mut linked = GlobSetBuilder::new();
        for pattern in self.kind.linked {
            linked.add(GlobBuilder::new(pattern).literal_separator(true).build().map_err(io::Error::other)?);
        }
        let linked = linked.build().map_err(io::Error::other)?;
        fs::create_dir(&staging)?;
        let mut entries = WalkDir::new(&self.original).min_depth(1).into_iter();
        while let Some(entry) = entries.next() {
            // What cannot be read or copied is downloaded or built again.
            let Ok(entry) = entry else { continue };
            let (from, kind) = (entry.path(), entry.file_type());
            let name = from.strip_prefix(&self.original).unwrap_or(from);
            let to = staging.join(name);
            let is_hidden = plan.policy.access(from) == Access::Hidden;
            let is_linked = linked.is_match(name) && (self.kind.follows_folders || !kind.is_dir());
            if kind.is_dir() && (is_hidden || is_linked) {
                entries.skip_current_dir();
            }
            if !is_hidden {
                let _ = if is_linked { symlink(from, to) } else { copy_entry(&entry, &to) };
            }
        }
        // A program that needed no copy, such as `npm test`, may have left its logs there.
        let exchanged = rustix::fs::renameat_with(CWD, &staging, CWD, &self.path, RenameFlags::EXCHANGE);
        exchanged.or_else(|_| fs::rename(&staging, &self.path))
    }
}

fn copy_entry(entry: &DirEntry, to: &Path) -> io::Result<()> {
    match entry.file_type() {
        kind if kind.is_symlink() => symlink(entry.path().read_link()?, to),
        kind if kind.is_dir() => fs::create_dir(to),
        kind if kind.is_file() => fs::copy(entry.path(), to).map(drop),
        _ => Ok(()),
    }
}

/// Sets a variable or, for a name that starts with `-D`, a property of every Java program.
pub fn set_variable(variables: &mut BTreeMap<OsString, OsString>, name: &str, value: &OsStr) {
    if !name.starts_with("-D") {
        // npm reads its variables in either case.
        if name == NPM {
            variables.remove(OsStr::new(&NPM.to_uppercase()));
        }
        variables.insert(name.into(), value.into());
        return;
    }
    let options = variables.entry("JAVA_TOOL_OPTIONS".into()).or_default();
    let space = if options.is_empty() { "" } else { " " };
    options.push(format!("{space}{name}=\"{}\"", value.display()));
}
