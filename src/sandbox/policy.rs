//! What may be read and written at a level. The kernel's rules and the file tools both follow from this.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::{Denial, Hosts, TempFolder, credentials};
use crate::file::{linkless, real_path};
use crate::protocol::Level;

/// The rest of `/dev` is hidden: disks, and the user's terminals.
const DEVICES: [&str; 6] = ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"];

/// Named semaphores are files there, so Python's `multiprocessing` cannot do without it.
const SHARED_MEMORY: &str = "/dev/shm";

/// The folders that a policy is made from. All are absolute.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Places {
    /// Free of links.
    pub workspace: PathBuf,
    /// The workspace's git folder, if that lies outside it. Free of links.
    pub git_dir: Option<PathBuf>,
    pub writable: Vec<PathBuf>,
    /// Readable although they hold credentials.
    pub readable: Vec<PathBuf>,
    /// Extensions' own folders, which are readable even in vis's home.
    pub shown: Vec<PathBuf>,
    pub vis_home: PathBuf,
    pub cache: Option<PathBuf>,
    /// What commands may reach at `read` and `write`.
    pub hosts: Hosts,
    /// The only port that may be connected to, if the network is filtered.
    pub proxy_port: Option<u16>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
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
    places: Places,
    rules: OnceLock<Rules>,
    temp: TempFolder,
}

impl Policy {
    pub(super) fn new(level: Level, places: Places) -> Self {
        Self { level, places, rules: OnceLock::new(), temp: TempFolder::default() }
    }

    /// Its places, with these folders writable too, but for those that are hidden or hold the home folder.
    pub(super) fn granting(&self, folders: &[PathBuf]) -> Places {
        let home = dirs::home_dir().map(|home| resolved(&home));
        let is_fit = |path: &PathBuf| {
            self.access(path) > Access::Hidden && home.as_ref().is_none_or(|home| !home.starts_with(path))
        };
        let granted = folders.iter().map(|path| resolved(path)).filter(is_fit);
        Places { writable: self.places.writable.iter().cloned().chain(granted).collect(), ..self.places.clone() }
    }

    pub(super) fn proxy_port(&self) -> Option<u16> {
        self.places.proxy_port
    }

    pub fn level(&self) -> Level {
        self.level
    }

    pub(crate) fn vis_home(&self) -> &Path {
        &self.places.vis_home
    }

    pub(crate) fn temp(&self) -> &TempFolder {
        &self.temp
    }

    pub(crate) fn access(&self, path: &Path) -> Access {
        if self.level == Level::All || self.temp.path().is_some_and(|temp| path.starts_with(temp)) {
            return Access::Write;
        }
        access_under(self.rules(), path)
    }

    /// Whether a file tool may do that.
    pub(crate) fn check(&self, path: &Path, wanted: Access) -> Result<(), Denial> {
        let is_granted = self.access(path) >= wanted && (wanted == Access::Read || self.level > Level::Read);
        if !is_granted {
            Err(self.denial_at(path))
        } else if self.level < Level::All && path.starts_with("/proc") {
            Err(Denial::Processes)
        } else {
            Ok(())
        }
    }

    /// Opens a regular file that has passed [`Self::check`], or that a walk found below one.
    pub(crate) fn open(&self, path: &Path) -> io::Result<File> {
        let file = linkless::open_regular(path)?;
        // vis is not confined, so there it would read its own keys and those of other processes.
        let holds_keys = path.ends_with("environ") || path.ends_with("mem");
        if (self.level < Level::All || holds_keys) && is_in_procfs(&file) {
            return Err(io::Error::other("the file tools do not read the state of processes"));
        }
        Ok(file)
    }

    /// Why `path` cannot be written to.
    pub(super) fn denial_at(&self, path: &Path) -> Denial {
        let at_write = || Self::new(Level::Write, self.places.clone()).access(path);
        match self.access(path) {
            Access::Hidden if is_within(path, &resolved(&self.places.vis_home)) => Denial::VisHome,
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
        let hidden = self.places_where(|access| access == Access::Hidden);
        hidden.map(Path::to_owned).chain(["/proc".into()]).filter(|path| path.starts_with(top) && path != top).collect()
    }

    /// What lies in the workspace at `root` but is no part of the work, at any level.
    pub(crate) fn private_under(&self, root: &Path) -> Vec<PathBuf> {
        let own = [Some(&*self.places.vis_home), self.places.cache.as_deref(), self.temp.path()];
        let own = own.into_iter().flatten().map(resolved).filter(|path| path.starts_with(root));
        own.chain(self.hidden_under(root)).collect()
    }

    /// Whether a writable folder holds something that is not, so that commands get its entries one by one.
    pub(super) fn is_granted_in_parts(&self, folder: &Path) -> bool {
        self.level < Level::All
            && self.access(folder) == Access::Write
            && self.places_where(|access| access < Access::Write).any(|place| place.starts_with(folder))
    }

    /// The places that have a rule of their own, chosen by their access.
    pub(super) fn places_where(&self, is_wanted: impl Fn(Access) -> bool) -> impl Iterator<Item = &Path> {
        let places = self.rules().iter().map(|(path, _)| path.as_path()).chain(self.temp.path());
        places.filter(move |path| is_wanted(self.access(path)))
    }

    /// Links are resolved once, before any tool has run that could change them.
    fn rules(&self) -> &Rules {
        self.rules.get_or_init(|| rules(self.level, &self.places))
    }
}

fn rules(level: Level, places: &Places) -> Rules {
    let work = if level == Level::Read { Access::Read } else { Access::Write };
    let vis_home = resolved(&places.vis_home);
    let from_settings = |paths: &[PathBuf]| -> Vec<_> {
        paths.iter().map(|path| resolved(path)).filter(|path| !is_within(path, &vis_home)).collect()
    };
    let mut rules = vec![("/".into(), Access::Read), (places.workspace.clone(), work)];
    let mut add = |access, paths: Vec<PathBuf>| rules.extend(paths.into_iter().map(|path| (path, access)));
    add(work, places.git_dir.iter().cloned().collect());
    add(Access::Read, vec!["/proc".into(), "/sys".into()]);
    add(Access::Hidden, vec!["/dev".into()]);
    // There the same files have a second path that is no link.
    #[cfg(target_os = "macos")]
    add(Access::Hidden, vec!["/System/Volumes/Data".into()]);
    add(Access::Write, DEVICES.map(PathBuf::from).into());
    // Where it serves as a disk, it would open the workspace's neighbours.
    if level > Level::Read && !places.workspace.starts_with(SHARED_MEMORY) {
        add(Access::Write, vec![SHARED_MEMORY.into()]);
    }
    add(Access::Hidden, credentials::places().iter().flat_map(|path| with_its_link(path)).collect());
    add(work, from_settings(&places.writable));
    add(Access::Read, places.cache.iter().flat_map(|path| with_its_link(path)).collect());
    add(Access::Hidden, with_its_link(&places.vis_home));
    let shown = places.shown.iter().map(|path| resolved(path)).filter(|path| *path != vis_home);
    let shown = shown.filter(|path| is_within(path, &vis_home)).chain([vis_home.join("skills")]);
    for path in from_settings(&places.readable).into_iter().chain(shown) {
        if access_under(&rules, &path) == Access::Hidden {
            rules.push((path, Access::Read));
        }
    }
    rules
}

fn access_under(rules: &Rules, path: &Path) -> Access {
    let above = rules.iter().filter(|(place, _)| is_within(path, place));
    above.max_by_key(|(place, _)| place.as_os_str().len()).map_or(Access::Hidden, |&(_, access)| access)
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
