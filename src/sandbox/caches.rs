//! Toolchains' caches: commands may fill them, yet the user's own never change.
//!
//! With namespaces a cache gets a throw-away layer. Otherwise its toolchain is pointed at a copy, in which whatever
//! is large and never rewritten is only a link.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Access, Policy};
use crate::file::real_path;

/// Where one toolchain keeps its cache, and how that is copied.
pub(super) struct CacheKind {
    /// What points the toolchain at another folder: a variable, or a Java property after `-D`.
    pub setting: &'static str,
    /// Under the home folder. `.cache` stands for `$XDG_CACHE_HOME`. Empty if there is no default.
    default: &'static str,
    /// The copy is made when one of these first starts. With none, it is made at once.
    pub programs: &'static [&'static str],
    /// What the copy only links to.
    pub linked: &'static [&'static str],
    /// Whether the toolchain takes a link for a folder. If not, only files are linked.
    pub follows_folders: bool,
    /// Whether the cache needs writing only for downloads. Without network, a copy would only force a full rebuild.
    is_for_downloads: bool,
}

const fn kind(setting: &'static str, default: &'static str) -> CacheKind {
    CacheKind { setting, default, programs: &[], linked: &[], follows_folders: true, is_for_downloads: false }
}

const CARGO_LINKS: &[&str] = &["bin/*", "registry/{src,cache}/*/*", "git/checkouts/*/*", "git/db/*/objects/pack/*"];
const GO_LINKS: &[&str] = &["src", "bin/*", "**/?*@?*", "**/*.zip"];
const JAVA_LINKS: &[&str] = &["**/*.{jar,zip}", "wrapper/dists/*", "jdks/*"];

const KINDS: [CacheKind; 10] = [
    CacheKind { linked: &["*"], ..kind("XDG_CACHE_HOME", ".cache") },
    CacheKind { programs: &["go"], linked: &["*/*-d"], ..kind("GOCACHE", GO_CACHE) },
    CacheKind { programs: &["go"], linked: GO_LINKS, is_for_downloads: true, ..kind("GOPATH", "go") },
    CacheKind { programs: &["go"], linked: GO_LINKS, is_for_downloads: true, ..kind("GOMODCACHE", "") },
    CacheKind {
        programs: &["uv", "uvx"],
        linked: &["archive-v*/**"],
        follows_folders: false,
        ..kind("UV_CACHE_DIR", ".cache/uv")
    },
    CacheKind { programs: &["pip", "pip3"], linked: &["**/*.{body,whl}"], ..kind("PIP_CACHE_DIR", PIP_CACHE) },
    CacheKind { programs: &["npm", "npx"], linked: &["_cacache/content-v2/*/*/*/*", "_npx/*"], ..kind(NPM, ".npm") },
    CacheKind { programs: &["cargo"], linked: CARGO_LINKS, is_for_downloads: true, ..kind("CARGO_HOME", ".cargo") },
    CacheKind { programs: &["gradle", "gradlew"], linked: JAVA_LINKS, ..kind("GRADLE_USER_HOME", ".gradle") },
    CacheKind {
        programs: &["mvn", "mvnw"],
        linked: JAVA_LINKS,
        is_for_downloads: true,
        ..kind(MAVEN, ".m2/repository")
    },
];
const GO_CACHE: &str = if cfg!(target_os = "macos") { "Library/Caches/go-build" } else { ".cache/go-build" };
const PIP_CACHE: &str = if cfg!(target_os = "macos") { "Library/Caches/pip" } else { ".cache/pip" };
const NPM: &str = "npm_config_cache";
const MAVEN: &str = "-Dmaven.repo.local";

/// Caches that get a layer where they exist, but no copy: their tools record the path, or take no variable.
const LAYER_ONLY: [&str; 9] =
    [".local/share/pnpm", ".yarn", ".bun", ".nuget", ".dotnet", ".ivy2", ".sbt", ".bundle", ".ccache"];

#[derive(Clone, Serialize, Deserialize)]
pub struct Cache {
    /// Has no symbolic link in its path, and need not exist.
    folder: OsString,
    /// The cache's row of `KINDS`, if a copy can stand in for the cache.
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

    /// None if no copy can stand in for this cache.
    pub(super) fn copied_kind(&self) -> Option<&'static CacheKind> {
        Some(&KINDS[self.copied_as?])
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
