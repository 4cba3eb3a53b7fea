//! What commands see in their mount namespace: all is read-only but for the writable places, and `/tmp` and the
//! caches have a layer that is thrown away. A read-only mount also keeps modes, owners and times, as Landlock does not.

#![allow(unsafe_code)]

use std::collections::BTreeSet;
use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::fs::{DirBuilderExt, FileTypeExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, OFlags};
use rustix::mount::{
    FsMountFlags, FsOpenFlags, MountAttrFlags, MoveMountFlags, OpenTreeFlags, UnmountFlags, fsconfig_create,
    fsconfig_set_flag, fsconfig_set_string, fsmount, fsopen, move_mount, open_tree, unmount,
};

use super::procfs;
use super::raw::{path_of, succeeded};
use crate::file::linkless;
use crate::sandbox::temp::TMP;
use crate::sandbox::{Access, Policy, SandboxPlan};

pub(super) const SHARED_MEMORY: &str = "/dev/shm";
const TERMINALS: &str = "/dev/pts";
/// Stands in for a hidden folder. A process under Landlock may not look into another's descriptors, so even root is
/// told "Permission denied" there, which no mode could do.
const CLOSED_FOLDER: &str = "/proc/self/fdinfo";

pub(super) enum Mount {
    /// A detached mount tree, made before any other mount covered its source.
    Tree(OwnedFd),
    /// Whatever is at the path when its turn comes, made read-only.
    ReadOnly,
    Hidden,
}

/// Returns the folders that are now the turn's own. `host_sockets` are closed even where they lie in a writable place.
pub(super) fn set_up(plan: &SandboxPlan, host_sockets: &[PathBuf]) -> io::Result<Vec<PathBuf>> {
    let policy = &plan.policy;
    let copies = plan.copies();
    let writable = policy.rule_paths_where(|access| access == Access::Write).filter(|place| !is_device(place));
    let writable: BTreeSet<_> = writable.chain([copies.as_path()]).collect();
    let mut mounts = Vec::new();
    for place in &writable {
        // A place that cannot be made or opened stays read-only.
        let Ok(opened) = linkless::open(place, OFlags::PATH).or_else(|_| linkless::create_folders(place)) else {
            continue;
        };
        mounts.push((place.to_path_buf(), Mount::Tree(clone_tree(&path_of(&opened))?)));
    }

    // A layer over /tmp would show the checkout in place of a draft that may only be read.
    for place in plan.view_mounts.iter().map(Path::new).filter(|place| !writable.contains(place)) {
        mounts.push((place.to_owned(), Mount::Tree(read_only(clone_tree(place)?, 0)?)));
    }

    let layers = layers(plan);
    let mut private: Vec<_> = layers.iter().map(|(folder, _)| folder.clone()).collect();
    let is_layered = |path: &Path| private.iter().any(|layer| path.starts_with(layer));
    let is_in_writable = |path: &Path| writable.iter().any(|place| path.starts_with(place));
    // What lies beside the workspace or the home folder is no temporary file: a write there must fail, not vanish.
    let tmp_neighbours = policy.kept_in_tmp().filter(|_| is_layered(TMP.as_ref()));
    let neighbours = writable.iter().filter_map(|place| entry_holding(place, &private)).chain(tmp_neighbours);
    let neighbours: BTreeSet<_> = neighbours.filter(|entry| !is_in_writable(entry)).collect();
    mounts.extend(neighbours.into_iter().filter(|entry| entry.exists()).map(|entry| (entry, Mount::ReadOnly)));

    let hidden = policy.rule_paths_where(|access| access == Access::Hidden).chain([plan.folder()]);
    let hidden: BTreeSet<_> = hidden.filter(|place| is_layered(place) && is_mount_target(place)).collect();
    let shown: BTreeSet<_> =
        policy.rule_paths_where(|access| access > Access::Hidden).chain([copies.as_path()]).collect();
    for place in &hidden {
        let inside = shown.iter().copied().filter(|inner| inner.starts_with(place) && is_mount_target(inner));
        let inside: Vec<_> = inside.collect();
        let mount = if inside.is_empty() { Mount::Hidden } else { Mount::Tree(skeleton(place, &inside)?) };
        mounts.push((place.to_path_buf(), mount));
        for inner in inside.into_iter().filter(|inner| !writable.contains(inner)) {
            mounts.push((inner.to_owned(), Mount::Tree(read_only(clone_tree(inner)?, 0)?)));
        }
    }
    let protected = policy.rule_paths_where(|access| access < Access::Write);
    let protected = protected.filter(|place| is_in_writable(place) && !hidden.contains(place));
    mounts.extend(protected.filter(|place| is_mount_target(place)).map(|place| (place.to_owned(), Mount::ReadOnly)));
    let is_socket = |path: &Path| path.symlink_metadata().is_ok_and(|found| found.file_type().is_socket());
    let host_sockets = host_sockets.iter().filter_map(|path| path.canonicalize().ok());
    let host_sockets: BTreeSet<_> = host_sockets.filter(|path| is_in_writable(path) && is_socket(path)).collect();
    mounts.extend(host_sockets.into_iter().map(|path| (path, Mount::Hidden)));

    mounts.extend(layers.into_iter().map(|(folder, layer)| (folder, Mount::Tree(layer))));
    let terminals = [("ptmxmode", "666"), ("mode", "620")];
    for (folder, kind, options) in
        [(SHARED_MEMORY, "tmpfs", &[("mode", "1777")][..]), (TERMINALS, "devpts", &terminals)]
    {
        // Where /dev/shm serves as a disk, its files must stay in view.
        if Path::new(folder).is_dir() && !shown.iter().any(|place| place.starts_with(folder)) {
            mounts.push((folder.into(), Mount::Tree(new_file_system(kind, options)?)));
            private.push(folder.into());
        }
    }

    if plan.is_private() {
        mounts.extend(own_hosts_file(plan).ok());
    }

    read_only(File::open("/")?.into(), 0)?;
    mounts.sort_by_key(|(path, _)| path.components().count());
    for (path, mount) in mounts {
        attach(&path, mount)?;
    }
    Ok(private)
}

/// The machine's name resolves to an address that the private network lacks, so it is given a loopback one.
fn own_hosts_file(plan: &SandboxPlan) -> io::Result<(PathBuf, Mount)> {
    let (real, own) = (Path::new("/etc/hosts").canonicalize()?, plan.folder().join("hosts"));
    let name = fs::read("/proc/sys/kernel/hostname")?;
    if name == b"localhost\n" {
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    fs::write(&own, [&b"127.0.1.1 "[..], &name[..], &fs::read(&real)?].concat())?;
    fs::set_permissions(&own, PermissionsExt::from_mode(0o644))?;
    Ok((real, Mount::Tree(read_only(clone_tree(&own)?, 0)?)))
}

/// A folder cannot be removed while something is mounted on it.
pub(super) fn detach_inside(folder: &Path) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let _ = unmount(entry.path(), UnmountFlags::DETACH | UnmountFlags::NOFOLLOW);
    }
}

/// Whether `path` is writable through `layer`.
pub(super) fn covers(layer: &Path, path: &Path, policy: &Policy) -> bool {
    path.starts_with(layer) && (layer != Path::new(TMP) || policy.is_scratch(path))
}

fn is_device(path: &Path) -> bool {
    path.starts_with("/dev") && !path.starts_with(SHARED_MEMORY)
}

fn is_mount_target(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| !found.is_symlink())
}

/// The entry of one of `folders` that is or holds `path`.
fn entry_holding(path: &Path, folders: &[PathBuf]) -> Option<PathBuf> {
    path.ancestors().find(|entry| folders.iter().any(|folder| entry.parent() == Some(folder))).map(Path::to_owned)
}

pub(super) fn attach(path: &Path, mount: Mount) -> io::Result<()> {
    let target = match linkless::open(path, OFlags::PATH) {
        Ok(target) => target,
        // It lies in a folder that is already hidden, or it has gone.
        Err(error) if error.kind() == io::ErrorKind::NotFound && !matches!(mount, Mount::Tree(_)) => return Ok(()),
        Err(error) => return Err(error),
    };
    let tree = match mount {
        Mount::Tree(tree) => tree,
        Mount::ReadOnly => read_only(clone_tree(path)?, 0)?,
        Mount::Hidden if path.is_dir() => clone_tree(CLOSED_FOLDER.as_ref())?,
        Mount::Hidden => read_only(clone_tree("/dev/null".as_ref())?, MountAttrFlags::MOUNT_ATTR_NODEV.bits())?,
    };
    let flags = MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH | MoveMountFlags::MOVE_MOUNT_T_EMPTY_PATH;
    Ok(move_mount(tree, "", target, "", flags)?)
}

/// An overlay for `/tmp` and for each cache that can have one.
fn layers(plan: &SandboxPlan) -> Vec<(PathBuf, OwnedFd)> {
    let (policy, user) = (&plan.policy, rustix::process::geteuid().as_raw());
    // An overlay cannot copy up the files of an owner whom the user namespace does not map.
    let is_ours = |folder: &&Path| folder.metadata().is_ok_and(|it| it.is_dir() && (user == 0 || it.uid() == user));
    let caches = plan.caches.iter().map(|cache| cache.folder()).filter(is_ours);
    let tmp = Some(Path::new(TMP)).filter(|tmp| policy.access(tmp) == Access::Read && is_mount_target(tmp));
    let mut mount_points = procfs::mount_points();
    // A draft's mounts are made again above the layer.
    mount_points.retain(|point| !plan.view_mounts.iter().any(|place| point.starts_with(place)));
    let mut layers: Vec<(PathBuf, OwnedFd)> = Vec::new();
    for folder in caches.chain(tmp).collect::<BTreeSet<_>>() {
        let is_covered = layers.iter().any(|(outer, _)| covers(outer, folder, policy));
        // An overlay would not show other mounts, and a grant of all of it would undo a grant in parts.
        let holds_mount = mount_points.iter().any(|point| point.starts_with(folder) && point != folder);
        let holds_rules = policy
            .rule_paths_where(|_| true)
            .any(|place| place == folder || place.starts_with(folder) && policy.is_granted_in_parts(place));
        if is_covered || holds_mount || holds_rules {
            continue;
        }
        // The upper folder cannot lie on another overlay, as in a container, or on NFS.
        let on_disk = overlay(folder, &plan.folder().join(layers.len().to_string()));
        let in_memory = |_| {
            let memory = new_file_system("tmpfs", &[])?;
            let place = plan.folder().join(format!("{}-memory", layers.len()));
            fs::create_dir_all(&place)?;
            attach(&place, Mount::Tree(memory))?;
            overlay(folder, &place.join("layer"))
        };
        if let Ok(layer) = on_disk.or_else(in_memory) {
            layers.push((folder.to_owned(), layer));
        }
    }
    layers
}

pub(super) fn overlay(lower: &Path, place: &Path) -> io::Result<OwnedFd> {
    let (upper, work) = (place.with_extension("upper"), place.with_extension("work"));
    fs::create_dir_all(&upper)?;
    fs::create_dir(&work)?;
    fs::set_permissions(&upper, PermissionsExt::from_mode(lower.metadata()?.mode() | 0o700))?;
    // Options are short, and commas and colons would split them.
    let folders = [File::open(lower)?, File::open(upper)?, File::open(work)?];
    let [lower, upper, work] = folders.each_ref().map(|folder| path_of(folder).display().to_string());
    // `volatile` spares the disk a sync when the layer goes.
    let options =
        [("lowerdir", &*lower), ("upperdir", &upper), ("workdir", &work), ("userxattr", ""), ("volatile", "")];
    new_file_system("overlay", &options)
}

/// A read-only folder for `hidden` that has only the way to each of the places inside it.
fn skeleton(hidden: &Path, inside: &[&Path]) -> io::Result<OwnedFd> {
    let tree = new_file_system("tmpfs", &[("mode", "755")])?;
    for place in inside {
        let stand_in = path_of(&tree).join(place.strip_prefix(hidden).unwrap_or(place));
        let folder = if place.is_dir() { &stand_in } else { stand_in.parent().unwrap_or(&stand_in) };
        DirBuilder::new().recursive(true).mode(0o755).create(folder)?;
        if !place.is_dir() {
            File::create(&stand_in)?;
        }
    }
    read_only(tree, 0)
}

/// An option with no value is a flag.
pub(super) fn new_file_system(kind: &str, options: &[(&str, &str)]) -> io::Result<OwnedFd> {
    let context = fsopen(kind, FsOpenFlags::FSOPEN_CLOEXEC)?;
    for &(name, value) in options {
        if value.is_empty() { fsconfig_set_flag(&context, name) } else { fsconfig_set_string(&context, name, value) }?;
    }
    fsconfig_create(&context)?;
    Ok(fsmount(&context, FsMountFlags::FSMOUNT_CLOEXEC, MountAttrFlags::MOUNT_ATTR_NOSUID)?)
}

pub(super) fn clone_tree(path: &Path) -> io::Result<OwnedFd> {
    let flags = OpenTreeFlags::OPEN_TREE_CLONE | OpenTreeFlags::OPEN_TREE_CLOEXEC | OpenTreeFlags::AT_RECURSIVE;
    Ok(open_tree(CWD, path, flags)?)
}

/// Makes a mount and all below it read-only, and gives them the attributes `more`.
pub(super) fn read_only(tree: OwnedFd, more: u32) -> io::Result<OwnedFd> {
    // What is set and what is cleared; the propagation; a user namespace.
    let attributes = [u64::from(MountAttrFlags::MOUNT_ATTR_RDONLY.bits() | more), 0, 0, 0];
    let (descriptor, flags) = (tree.as_fd().as_raw_fd(), libc::AT_EMPTY_PATH | libc::AT_RECURSIVE);
    // SAFETY: the array has the layout of `struct mount_attr`, and its size is passed.
    succeeded(unsafe {
        libc::syscall(libc::SYS_mount_setattr, descriptor, c"".as_ptr(), flags, &attributes, size_of_val(&attributes))
    })?;
    Ok(tree)
}
