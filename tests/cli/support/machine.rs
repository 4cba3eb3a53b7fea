//! Runs a command as on each kind of Linux machine, by root or by an ordinary user, whoever runs the tests.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{CStr, CString};
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, lchown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::ptr::null;

use rustix::process::{getegid, geteuid};

use super::{Scratch, test_tools, tool_home};

const NOBODY: u32 = 65534;

/// CHOWN, DAC_OVERRIDE, FOWNER, FSETID, KILL, SETGID, SETUID, SETPCAP, NET_BIND_SERVICE, NET_RAW, SYS_CHROOT, MKNOD,
/// AUDIT_WRITE and SETFCAP.
const DOCKER_CAPABILITIES: u64 = 0xa804_25fb;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Machine {
    /// Anyone may make namespaces.
    Namespaces,
    /// The limits on user, network and mount namespaces are 0.
    NoNamespaces,
    /// Docker's defaults: seccomp refuses namespaces and mounts, and root has few capabilities.
    Container,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum User {
    Root,
    Ordinary,
}

impl User {
    pub const ALL: [Self; 2] = [Self::Root, Self::Ordinary];
}

impl Machine {
    pub const ALL: [Self; 3] = [Self::Namespaces, Self::NoNamespaces, Self::Container];

    /// The same command, as `user` runs it on this machine. The child is the command's own program.
    ///
    /// An ordinary user is given all that is in `scratch` now, so write the test's files first.
    pub fn command(self, user: User, scratch: &Scratch, mut command: Command) -> Command {
        let is_root = geteuid().is_root();
        let becomes_nobody = is_root && user == User::Ordinary;
        let mut closed_folders = BTreeMap::new();
        if becomes_nobody {
            give_to_nobody(&scratch.root());
            closed_folders = tools_in_closed_folders();
        }
        let needs_privileges = self == Self::Container || user == User::Root;
        let needs_namespace = self == Self::NoNamespaces || (needs_privileges && !is_root);
        let namespace = needs_namespace.then(|| new_user_namespace(user));
        let prepare = move || {
            if !closed_folders.is_empty() {
                open_closed_folders(&closed_folders)?;
            }
            if let Some(namespace) = &namespace {
                // SAFETY: the descriptor is open.
                check(unsafe { libc::setns(namespace.as_raw_fd(), libc::CLONE_NEWUSER) })?;
            }
            match self {
                Self::Namespaces => {}
                Self::NoNamespaces => forbid_namespaces()?,
                Self::Container => confine_as_docker_does()?,
            }
            if becomes_nobody {
                become_nobody()?;
            }
            Ok(())
        };
        // SAFETY: the closure takes no lock but the allocator's, which the C library resets in a forked child.
        unsafe { command.pre_exec(prepare) };
        command
    }
}

fn check(result: libc::c_int) -> io::Result<()> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

fn give_to_nobody(folder: &Path) {
    // What is that user's already keeps its change time, and a running vis may remove files meanwhile.
    for entry in walkdir::WalkDir::new(folder).into_iter().flatten() {
        if entry.path().symlink_metadata().is_ok_and(|metadata| metadata.uid() != NOBODY) {
            lchown(entry.path(), Some(NOBODY), Some(NOBODY)).unwrap();
        }
    }
}

fn become_nobody() -> io::Result<()> {
    // SAFETY: an empty list of groups is not read.
    unsafe {
        check(libc::setgroups(0, null()))?;
        check(libc::setgid(NOBODY))?;
        check(libc::setuid(NOBODY))
    }
}

/// Root maps every id to itself. Anyone else can map only their own, to the id that `user` is to have.
fn new_user_namespace(user: User) -> File {
    // The maps must be written from outside, so another process holds the namespace until it is opened.
    let mut command = Command::new("cat");
    // SAFETY: the closure makes one system call.
    unsafe { command.pre_exec(|| check(libc::unshare(libc::CLONE_NEWUSER))) };
    let mut holder = command.stdin(Stdio::piped()).spawn().expect("the tests need user namespaces");
    let process = PathBuf::from(format!("/proc/{}", holder.id()));
    if !geteuid().is_root() {
        std::fs::write(process.join("setgroups"), "deny").unwrap();
    }
    for (file, id) in [("uid_map", geteuid().as_raw()), ("gid_map", getegid().as_raw())] {
        let map = match user {
            _ if geteuid().is_root() => identity_map(file),
            User::Root => format!("0 {id} 1"),
            User::Ordinary => format!("{id} {id} 1"),
        };
        std::fs::write(process.join(file), map).unwrap();
    }
    let namespace = File::open(process.join("ns/user")).unwrap();
    holder.kill().unwrap();
    holder.wait().unwrap();
    namespace
}

fn identity_map(file: &str) -> String {
    let own_map = std::fs::read_to_string(Path::new("/proc/self").join(file)).unwrap();
    let ranges = own_map.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    ranges.map(|range| format!("{0} {0} {1}\n", range[0], range[2])).collect()
}

/// These limits belong to the writer's user namespace, which must be the test's own by now.
fn forbid_namespaces() -> io::Result<()> {
    for kind in ["user", "net", "mnt"] {
        std::fs::write(format!("/proc/sys/user/max_{kind}_namespaces"), "0")?;
    }
    Ok(())
}

fn confine_as_docker_does() -> io::Result<()> {
    let mut filter = docker_filter();
    let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_mut_ptr() };
    // SAFETY: `program` points at `filter`, which outlives the call.
    check(unsafe { libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER as libc::c_ulong, &program) })?;
    // At its next `exec`, root gets the capabilities of the bounding set.
    let last: u64 = std::fs::read_to_string("/proc/sys/kernel/cap_last_cap")?.trim().parse().unwrap();
    for capability in (0..=last).filter(|capability| DOCKER_CAPABILITIES & (1 << capability) == 0) {
        // SAFETY: the call takes no pointer.
        check(unsafe { libc::prctl(libc::PR_CAPBSET_DROP, capability) })?;
    }
    Ok(())
}

/// Written out, since seccompiler would set `no_new_privs`, which Docker leaves unset.
fn docker_filter() -> Vec<libc::sock_filter> {
    const REFUSED: [libc::c_long; 13] = [
        libc::SYS_unshare,
        libc::SYS_setns,
        libc::SYS_mount,
        libc::SYS_umount2,
        libc::SYS_pivot_root,
        libc::SYS_open_tree,
        libc::SYS_move_mount,
        libc::SYS_fsopen,
        libc::SYS_fsconfig,
        libc::SYS_fsmount,
        libc::SYS_fspick,
        libc::SYS_mount_setattr,
        libc::SYS_pidfd_getfd,
    ];
    const NAMESPACE_FLAGS: libc::c_int = libc::CLONE_NEWNS
        | libc::CLONE_NEWCGROUP
        | libc::CLONE_NEWUTS
        | libc::CLONE_NEWIPC
        | libc::CLONE_NEWUSER
        | libc::CLONE_NEWPID
        | libc::CLONE_NEWNET;
    let instruction = |code: u32, k: u32, jf: u8| libc::sock_filter { code: code as u16, jt: 0, jf, k };
    let load = |offset: usize| instruction(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, offset as u32, 0);
    let skip_unless = |test: u32, value: u32, count: u8| instruction(libc::BPF_JMP | test, value, count);
    let fail = |errno: i32| instruction(libc::BPF_RET, libc::SECCOMP_RET_ERRNO | errno as u32, 0);

    let mut filter = vec![load(std::mem::offset_of!(libc::seccomp_data, nr))];
    for call in REFUSED {
        filter.extend([skip_unless(libc::BPF_JEQ, call as u32, 1), fail(libc::EPERM)]);
    }
    filter.extend([
        skip_unless(libc::BPF_JEQ, libc::SYS_clone3 as u32, 1),
        fail(libc::ENOSYS),
        skip_unless(libc::BPF_JEQ, libc::SYS_clone as u32, 3),
        load(std::mem::offset_of!(libc::seccomp_data, args)),
        skip_unless(libc::BPF_JSET, NAMESPACE_FLAGS as u32, 1),
        fail(libc::EPERM),
        instruction(libc::BPF_RET, libc::SECCOMP_RET_ALLOW, 0),
    ]);
    filter
}

/// The folders of vis and of the tests' tools, under each folder (such as root's home) that others may not enter.
fn tools_in_closed_folders() -> BTreeMap<PathBuf, Vec<PathBuf>> {
    let is_closed = |folder: &Path| folder.metadata().is_ok_and(|metadata| metadata.mode() & 0o001 == 0);
    let vis = Path::new(env!("CARGO_BIN_EXE_vis")).parent().unwrap();
    let mut tools =
        vec![vis.to_owned(), env!("CARGO_MANIFEST_DIR").into(), test_tools(), tool_home("RUSTUP_HOME", ".rustup")];
    for folder in std::env::split_paths(&std::env::var_os("PATH").unwrap()) {
        // A program's libraries lie beside its `bin`.
        tools.extend(folder.ancestors().take(2).map(Path::to_owned));
    }
    let tools: BTreeSet<_> = tools.iter().flat_map(|tool| tool.canonicalize()).filter(|it| !is_closed(it)).collect();
    let mut closed_folders: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
    for tool in &tools {
        let is_inside_another = tool.ancestors().skip(1).take_while(|it| !is_closed(it)).any(|it| tools.contains(it));
        if let Some(closed) = tool.ancestors().filter(|folder| is_closed(folder)).last()
            && !is_inside_another
        {
            let inside = tool.strip_prefix(closed).unwrap();
            closed_folders.entry(closed.to_owned()).or_default().push(inside.to_owned());
        }
    }
    closed_folders
}

/// In a private mount namespace, covers each closed folder with an open one that holds only its tools.
fn open_closed_folders(closed_folders: &BTreeMap<PathBuf, Vec<PathBuf>>) -> io::Result<()> {
    // SAFETY: the call takes no pointer.
    check(unsafe { libc::unshare(libc::CLONE_NEWNS) })?;
    mount(Path::new("none"), Path::new("/"), libc::MS_REC | libc::MS_PRIVATE, c"")?;
    for (closed, tools) in closed_folders {
        let covered = File::open(closed)?;
        let covered_path = PathBuf::from(format!("/proc/self/fd/{}", covered.as_raw_fd()));
        mount(Path::new("tmpfs"), closed, 0, c"mode=755")?;
        for tool in tools {
            std::fs::create_dir_all(closed.join(tool))?;
            mount(&covered_path.join(tool), &closed.join(tool), libc::MS_BIND | libc::MS_REC, c"")?;
        }
    }
    Ok(())
}

/// The kernel ignores the type, tmpfs, when `flags` ask for a bind mount or a change of propagation.
fn mount(source: &Path, target: &Path, flags: libc::c_ulong, options: &CStr) -> io::Result<()> {
    let source = CString::new(source.as_os_str().as_bytes())?;
    let target = CString::new(target.as_os_str().as_bytes())?;
    // SAFETY: each pointer is to a C string that outlives the call.
    check(unsafe { libc::mount(source.as_ptr(), target.as_ptr(), c"tmpfs".as_ptr(), flags, options.as_ptr().cast()) })
}
