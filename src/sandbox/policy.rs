//! What may be read and written at a level. The kernel's rules and the file tools both follow from this.

use std::borrow::Cow;
use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tracing::debug;

use super::temp::TMP;
use super::{Checkout, Denial, Exclusion, Hosts, TempFolder, View, credentials};
use crate::file::{head_of, linkless, real_path, real_path_with};
use crate::protocol::Level;

/// The rest of `/dev` is hidden: disks, and the user's terminals.
const DEVICES: [&str; 6] = ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"];

/// The folders that a policy is made from. All are absolute.
#[derive(Debug, Clone, Default)]
pub struct SandboxPaths {
    /// Free of links.
    pub workspace: PathBuf,
    /// The workspace's git folder, if that lies outside it. Free of links.
    pub git_dir: Option<PathBuf>,
    pub writable: Vec<PathBuf>,
    /// Readable although they hold credentials.
    pub readable: Vec<PathBuf>,
    /// Files and folders outside the workspace that the turn must not read.
    pub withheld: Vec<PathBuf>,
    /// Extensions' own folders, which are readable even in vis's home.
    pub shown: Vec<PathBuf>,
    pub vis_home: PathBuf,
    pub cache: Option<PathBuf>,
    /// What commands may reach at `read` and `write`.
    pub hosts: Hosts,
    /// The user's own files, if the workspace is a draft of them.
    pub checkout: Option<Checkout>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Access {
    Hidden,
    Read,
    Write,
}

/// The deepest rule above a path decides, and of two for one path the later.
type Rules = Vec<(PathBuf, Access)>;

/// Paths that are asked about must be absolute and free of links.
pub struct Policy {
    level: Level,
    paths: SandboxPaths,
    rules: OnceLock<Rules>,
    temp: TempFolder,
    /// The `/tmp` of the turn's commands, once they have one of their own.
    private_tmp: OnceLock<OwnedFd>,
}

/// Only the resolved rules go to the supervisor, so that it enforces just what the file tools do.
impl Serialize for Policy {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let rules = self.rules().iter().map(|(path, access)| (path.as_os_str(), *access));
        let rules: Vec<_> = rules.chain(self.temp.path().map(|temp| (temp.as_os_str(), Access::Write))).collect();
        (self.level, rules).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Policy {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (level, rules) = <(Level, Vec<(OsString, Access)>)>::deserialize(deserializer)?;
        let rules: Rules = rules.into_iter().map(|(path, access)| (path.into(), access)).collect();
        Ok(Self { rules: rules.into(), ..Self::new(level, SandboxPaths::default()) })
    }
}

impl Policy {
    pub fn new(level: Level, paths: SandboxPaths) -> Self {
        Self { level, paths, rules: OnceLock::new(), temp: TempFolder::default(), private_tmp: OnceLock::new() }
    }

    /// What the file tools may read by default, for reading a project's files before its turn has a policy.
    pub(crate) fn for_reading(workspace: &Path, vis_home: &Path) -> Self {
        let (workspace, vis_home) = (workspace.to_owned(), vis_home.to_owned());
        Self::new(Level::Read, SandboxPaths { workspace, vis_home, ..SandboxPaths::default() })
    }

    /// The policy's paths with `folders` writable too, except those that are hidden or hold the home folder.
    /// None if that adds nothing.
    pub(crate) fn granting(&self, folders: &[PathBuf]) -> Option<SandboxPaths> {
        let home = dirs::home_dir().map(|home| resolved(&home));
        let is_fit = |path: &PathBuf| {
            self.access(path) == Access::Read && home.as_ref().is_none_or(|home| !home.starts_with(path))
        };
        let granted: Vec<_> = folders.iter().map(|path| resolved(path)).filter(is_fit).collect();
        let adds_any = self.level > Level::Read && !granted.is_empty();
        adds_any.then(|| SandboxPaths { writable: [&self.paths.writable[..], &granted].concat(), ..self.paths.clone() })
    }

    pub fn hosts(&self) -> &Hosts {
        &self.paths.hosts
    }

    pub fn level(&self) -> Level {
        self.level
    }

    pub(crate) fn view(&self) -> Option<&View> {
        match &self.paths.checkout {
            Some(Checkout::Covered(view)) => Some(view),
            _ => None,
        }
    }

    /// The workspace, if it is a draft.
    pub(crate) fn draft(&self) -> Option<&Path> {
        self.paths.checkout.as_ref().map(|_| self.paths.workspace.as_path())
    }

    /// The checkout and its draft, if that is not mounted over it.
    pub(crate) fn closed_checkout(&self) -> Option<(&Path, &Path)> {
        match &self.paths.checkout {
            Some(Checkout::Closed { root, .. }) => Some((root, &self.paths.workspace)),
            _ => None,
        }
    }

    /// Whether `path` is one of the user's own files, which a draft's tools reach at no level.
    pub(crate) fn is_closed(&self, path: &Path) -> bool {
        self.closed_checkout().is_some_and(|(root, _)| {
            is_within(path, root)
                && access_under(self.rules(), path) == Access::Hidden
                && !self.own_under(root).any(|own| is_within(path, &own))
        })
    }

    /// The draft's path for one in its closed checkout. Any other stays as it is.
    pub(crate) fn in_draft(&self, path: PathBuf) -> PathBuf {
        let Some((checkout, draft)) = self.closed_checkout().filter(|_| path.is_absolute()) else { return path };
        let is_plain = path.starts_with(checkout) && !path.iter().any(|part| part == "..");
        let real = if is_plain { path.clone() } else { resolved(&path) };
        match real.strip_prefix(checkout) {
            Ok(inside) if self.is_closed(&real) => draft.iter().chain(inside).collect(),
            _ => path,
        }
    }

    /// What closes the checkout at `--allow all`.
    pub(crate) fn exclusion(&self) -> Option<Exclusion> {
        let Some(Checkout::Closed { root, readable }) = &self.paths.checkout else { return None };
        let (readable, writable) = (readable.iter().map(OsString::from), self.own_under(root).map(OsString::from));
        Some(Exclusion { closed: root.into(), readable: readable.collect(), writable: writable.collect() })
    }

    /// The same policy, for the paths that a mounted draft has on the disk.
    pub(crate) fn for_disk(&self) -> Option<Self> {
        let workspace = self.view()?.draft.clone();
        Some(Self::new(self.level, SandboxPaths { workspace, checkout: None, ..self.paths.clone() }))
    }

    /// Where a file that commands see at `path` lies on the disk, unless it is in a layer.
    pub(crate) fn on_disk<'a>(&self, path: &'a Path) -> Cow<'a, Path> {
        let inside = self.view().and_then(|view| Some((view, path.strip_prefix(&view.checkout).ok()?)));
        inside.map_or(path.into(), |(view, rest)| view.draft.iter().chain(rest).collect::<PathBuf>().into())
    }

    pub(crate) fn vis_home(&self) -> &Path {
        &self.paths.vis_home
    }

    #[cfg(target_os = "macos")]
    pub(super) fn cache(&self) -> Option<&Path> {
        self.paths.cache.as_deref()
    }

    pub(crate) fn temp(&self) -> &TempFolder {
        &self.temp
    }

    /// Makes a temporary folder that no command under this policy can change.
    pub(crate) fn create_protected_temp(&self) -> io::Result<TempFolder> {
        let parents = [std::env::temp_dir(), TMP.into(), "/var/tmp".into(), self.vis_home().into()];
        let is_protected = |parent: &PathBuf| real_path(parent).is_ok_and(|real| self.access(&real) < Access::Write);
        let folder = TempFolder::default();
        folder.create_in(parents.into_iter().filter(is_protected))?;
        Ok(folder)
    }

    pub(crate) fn access(&self, path: &Path) -> Access {
        if self.level == Level::All || self.temp.path().is_some_and(|temp| path.starts_with(temp)) {
            return Access::Write;
        }
        access_under(self.rules(), path)
    }

    /// The entries of `/tmp` that hold the workspace, the home folder or another place with a rule.
    pub(super) fn kept_in_tmp(&self) -> impl Iterator<Item = PathBuf> {
        let entries =
            self.rule_paths_where(|_| true).filter_map(|rule_path| rule_path.strip_prefix(TMP).ok()?.iter().next());
        entries.map(|entry| Path::new(TMP).join(entry))
    }

    /// Whether `path` would lie in the turn's private `/tmp`, if the turn had one.
    pub(crate) fn is_scratch(&self, path: &Path) -> bool {
        path.starts_with(TMP)
            && self.access(path) == Access::Read
            && !self.kept_in_tmp().any(|entry| path.starts_with(entry))
    }

    pub(crate) fn set_private_tmp(&self, folder: OwnedFd) {
        let _ = self.private_tmp.set(folder);
    }

    /// True once commands run in namespaces.
    pub(super) fn has_private_tmp(&self) -> bool {
        self.private_tmp.get().is_some()
    }

    pub(crate) fn is_in_private_tmp(&self, path: &Path) -> bool {
        self.private_tmp.get().is_some() && self.is_scratch(path)
    }

    /// The path by which vis reaches what commands see at `path`.
    pub(crate) fn locate<'a>(&self, path: &'a Path) -> Cow<'a, Path> {
        if let Some(located) = self.view().and_then(|view| view.locate(path)) {
            return located.into();
        }
        match (self.private_tmp.get(), path.strip_prefix(TMP)) {
            (Some(folder), Ok(rest)) if self.is_scratch(path) => linkless::below(folder, rest).into(),
            _ => path.into(),
        }
    }

    /// Where `path` leads for commands.
    pub(crate) fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        real_path_with(path, &|link| self.locate(link).read_link())
    }

    /// Whether a file tool may have the `wanted` access to `path`.
    pub(crate) fn check(&self, path: &Path, wanted: Access) -> Result<(), Denial> {
        let is_in_reach = self.access(path) >= wanted || self.is_in_private_tmp(path);
        let is_granted = is_in_reach && (wanted == Access::Read || self.level > Level::Read);
        let denial = if !is_granted || self.is_closed(path) {
            self.denial_at(path)
        } else if self.level < Level::All && path.starts_with("/proc") {
            Denial::Processes
        } else {
            return Ok(());
        };
        debug!(?path, ?wanted, ?denial, "the policy refused a path");
        Err(denial)
    }

    /// Opens a regular file that has passed [`Self::check`], or that a walk found below one.
    pub(crate) fn open(&self, path: &Path) -> io::Result<File> {
        let file = linkless::open_regular(&self.locate(path))?;
        // vis is not confined, so in procfs it would read its own keys and those of other processes.
        let holds_keys = path.ends_with("environ") || path.ends_with("mem");
        if (self.level < Level::All || holds_keys) && is_in_procfs(&file) {
            debug!(?path, wanted = ?Access::Read, denial = ?Denial::Processes, "the policy refused a path");
            return Err(io::Error::other("the file tools do not read the state of processes"));
        }
        Ok(file)
    }

    /// Up to `limit` bytes of a regular file that the tools may read, and whether that is all. `path` may have links.
    pub(crate) fn read_head(&self, path: &Path, limit: usize) -> Result<(Vec<u8>, bool), String> {
        let path = self.real_path(path).map_err(|cause| cause.to_string())?;
        self.check(&path, Access::Read).map_err(|denial| format!("it leads to {}: {denial}", path.display()))?;
        self.open(&path).and_then(|file| head_of(file, limit)).map_err(|cause| cause.to_string())
    }

    /// Why `path` cannot be written to.
    pub(super) fn denial_at(&self, path: &Path) -> Denial {
        let at_write = || Self::new(Level::Write, self.paths.clone()).access(path);
        match self.access(path) {
            _ if self.is_closed(path) => Denial::Checkout,
            Access::Hidden if is_within(path, &resolved(&self.paths.vis_home)) => Denial::VisHome,
            Access::Hidden if path.starts_with("/dev") => Denial::Outside,
            Access::Hidden => Denial::Credentials,
            Access::Write => Denial::ReadOnly,
            Access::Read if self.level == Level::Read && at_write() == Access::Write => Denial::ReadOnly,
            Access::Read => Denial::Outside,
        }
    }

    /// What a walk from `top` must not enter.
    pub(crate) fn hidden_under(&self, top: &Path) -> Vec<PathBuf> {
        if self.level == Level::All {
            return vec![];
        }
        let hidden = self.rule_paths_where(|access| access == Access::Hidden);
        hidden.map(Path::to_owned).chain(["/proc".into()]).filter(|path| path.starts_with(top) && path != top).collect()
    }

    /// What lies in the workspace at `root` but is no part of the work, at any level.
    pub(crate) fn private_under(&self, root: &Path) -> Vec<PathBuf> {
        self.own_under(root).chain(self.hidden_under(root)).collect()
    }

    /// vis's own folders under `root`.
    fn own_under(&self, root: &Path) -> impl Iterator<Item = PathBuf> {
        let own = [Some(&*self.paths.vis_home), self.paths.cache.as_deref(), self.temp.path()];
        own.into_iter().flatten().map(resolved).filter(move |path| path.starts_with(root))
    }

    /// Whether a writable folder holds something that is not, so that commands get its entries one by one.
    pub(crate) fn is_granted_in_parts(&self, folder: &Path) -> bool {
        cfg!(target_os = "linux")
            && self.level < Level::All
            && self.access(folder) == Access::Write
            && self.rule_paths_where(|access| access < Access::Write).any(|rule_path| rule_path.starts_with(folder))
    }

    /// The top folders of what commands may write to, less devices and the turn's own mounts.
    pub(crate) fn writable_folders(&self) -> Vec<&Path> {
        if self.level == Level::All {
            return vec![Path::new("/")];
        }
        let is_device = |path: &Path| DEVICES.iter().any(|device| path == Path::new(device));
        self.rule_paths_where(|access| access == Access::Write).filter(|path| !is_device(path)).collect()
    }

    /// The paths that have a rule of their own, chosen by their access.
    pub(super) fn rule_paths_where(&self, is_wanted: impl Fn(Access) -> bool) -> impl Iterator<Item = &Path> {
        let rule_paths = self.rules().iter().map(|(path, _)| path.as_path()).chain(self.temp.path());
        rule_paths.filter(move |path| is_wanted(self.access(path)))
    }

    /// Links are resolved once, before any tool has run that could change them.
    fn rules(&self) -> &Rules {
        self.rules.get_or_init(|| rules(self.level, &self.paths))
    }
}

fn rules(level: Level, given: &SandboxPaths) -> Rules {
    let work = if level == Level::Read { Access::Read } else { Access::Write };
    let vis_home = resolved(&given.vis_home);
    let from_settings = |paths: &[PathBuf]| -> Vec<_> {
        paths.iter().map(|path| resolved(path)).filter(|path| !is_within(path, &vis_home)).collect()
    };
    let mut rules = vec![("/".into(), Access::Read), (given.workspace.clone(), work)];
    let mut add = |access, paths: Vec<PathBuf>| rules.extend(paths.into_iter().map(|path| (path, access)));
    add(work, given.git_dir.iter().cloned().collect());
    add(Access::Read, vec!["/proc".into(), "/sys".into()]);
    add(Access::Hidden, vec!["/dev".into()]);
    // Under this volume, the same files have a second path that is not a link.
    #[cfg(target_os = "macos")]
    add(Access::Hidden, vec!["/System/Volumes/Data".into()]);
    add(Access::Write, DEVICES.map(PathBuf::from).into());
    add(Access::Hidden, credentials::paths().iter().flat_map(|path| with_its_link(path)).collect());
    let mut writable = from_settings(&given.writable);
    let mut closed = None;
    if let Some(Checkout::Closed { root, readable }) = &given.checkout {
        add(Access::Hidden, vec![root.clone()]);
        add(Access::Read, readable.iter().filter(|path| is_within(path, root)).cloned().collect());
        writable.retain(|path| !is_within(path, root));
        closed = Some(root);
    }
    add(work, writable);
    add(Access::Hidden, given.withheld.clone());
    add(Access::Read, given.cache.iter().flat_map(|path| with_its_link(path)).collect());
    add(Access::Hidden, with_its_link(&given.vis_home));
    let is_below = |path: &PathBuf, folder: &PathBuf| path != folder && is_within(path, folder);
    let shown = given.shown.iter().map(|path| resolved(path)).filter(|path| *path != vis_home);
    let shown = shown.filter(|path| is_below(path, &vis_home) || closed.is_some_and(|root| is_below(path, root)));
    let shown = shown.chain([vis_home.join("skills")]);
    for path in from_settings(&given.readable).into_iter().chain(shown) {
        if access_under(&rules, &path) == Access::Hidden {
            rules.push((path, Access::Read));
        }
    }
    rules
}

fn access_under(rules: &Rules, path: &Path) -> Access {
    let above = rules.iter().filter(|(rule_path, _)| is_within(path, rule_path));
    above.max_by_key(|(rule_path, _)| rule_path.as_os_str().len()).map_or(Access::Hidden, |&(_, access)| access)
}

/// On macOS, names in any letter case reach the same file.
fn is_within(path: &Path, folder: &Path) -> bool {
    if !cfg!(target_os = "macos") {
        return path.starts_with(folder);
    }
    let folded = |path: &Path| PathBuf::from(path.to_string_lossy().to_uppercase());
    folded(path).starts_with(folded(folder))
}

fn resolved(path: &Path) -> PathBuf {
    real_path(path).unwrap_or_else(|_| path.to_owned())
}

/// Where a path leads and, if it is a link, the link too, which must not be pointed elsewhere.
fn with_its_link(path: &Path) -> Vec<PathBuf> {
    let link = path.parent().zip(path.file_name()).filter(|_| path.is_symlink());
    link.map(|(folder, name)| resolved(folder).join(name)).into_iter().chain([resolved(path)]).collect()
}

#[cfg(target_os = "linux")]
fn is_in_procfs(file: &File) -> bool {
    rustix::fs::fstatfs(file).is_ok_and(|system| system.f_type == rustix::fs::PROC_SUPER_MAGIC)
}

#[cfg(not(target_os = "linux"))]
fn is_in_procfs(_: &File) -> bool {
    false
}
