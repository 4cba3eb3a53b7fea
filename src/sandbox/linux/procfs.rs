//! What `/proc` says of processes, sockets and mounts.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

pub(super) fn descendants(pid: u32) -> Vec<u32> {
    let mut found = children(pid);
    let mut next = 0;
    while let Some(&parent) = found.get(next) {
        found.extend(children(parent));
        next += 1;
    }
    found
}

fn children(pid: u32) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let lists: Vec<_> = threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok()).collect();
    lists.iter().flat_map(|list| list.split_whitespace()).filter_map(|child| child.parse().ok()).collect()
}

/// Each open descriptor's number, and what it leads to.
pub(super) fn descriptors(pid: u32) -> impl Iterator<Item = (i32, PathBuf)> {
    let entries = fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
    entries.filter_map(|entry| Some((entry.file_name().to_str()?.parse().ok()?, entry.path().read_link().ok()?)))
}

/// The inode in a link such as `socket:[1234]`.
pub(super) fn socket_inode(link: &std::path::Path) -> Option<u64> {
    link.to_str()?.strip_prefix("socket:[")?.strip_suffix(']')?.parse().ok()
}

fn sockets_of(pid: u32) -> impl Iterator<Item = u64> {
    descriptors(pid).filter_map(|(_, link)| socket_inode(&link))
}

/// The inodes of the sockets that the descendants of this process hold.
pub(super) fn sockets_of_commands() -> HashSet<u64> {
    descendants(std::process::id()).into_iter().flat_map(sockets_of).collect()
}

/// The value of a `name: value` line, as `status` and `fdinfo` have them.
pub(super) fn field(file: &str, name: &str) -> Option<u32> {
    let text = fs::read(file).ok()?;
    let text = String::from_utf8_lossy(&text);
    text.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':')?.trim().parse().ok())
}

pub(super) struct UnixSocket {
    pub inode: u64,
    pub is_listening: bool,
    /// An abstract name has `@` for each NUL.
    pub name: Vec<u8>,
}

/// The named Unix sockets in the network namespace of a process.
pub(super) fn unix_sockets(process: &str) -> Vec<UnixSocket> {
    let table = fs::read(format!("/proc/{process}/net/unix")).unwrap_or_default();
    let socket = |line: &[u8]| {
        let (mut columns, mut rest) = (Vec::new(), line);
        for _ in 0..7 {
            let trimmed = rest.trim_ascii_start();
            let (column, after) = trimmed.split_at(trimmed.iter().position(|&byte| byte == b' ')?);
            columns.push(str::from_utf8(column).ok()?);
            rest = after;
        }
        let is_listening = columns[3] == "00010000";
        Some(UnixSocket { inode: columns[6].parse().ok()?, is_listening, name: rest[1..].to_vec() })
    };
    table.split(|&byte| byte == b'\n').filter_map(socket).collect()
}

pub(super) fn unix_socket_paths() -> Vec<PathBuf> {
    let names = unix_sockets("self").into_iter().map(|socket| socket.name).filter(|name| name.starts_with(b"/"));
    names.collect::<HashSet<_>>().iter().map(|name| OsStr::from_bytes(name).into()).collect()
}

/// Spaces in them are left escaped, which does not matter to the question of what folder they lie under.
pub(super) fn mount_points() -> Vec<PathBuf> {
    let table = fs::read("/proc/self/mountinfo").unwrap_or_default();
    let points = table.split(|&byte| byte == b'\n').filter_map(|line| line.split(|&byte| byte == b' ').nth(4));
    points.map(|point| OsStr::from_bytes(point).into()).collect()
}

/// When each descendant of `pid` that listens on a socket was started.
pub fn servers_below(pid: u32) -> Vec<SystemTime> {
    descendants(pid).into_iter().filter(|&process| is_server(process)).filter_map(start_time).collect()
}

fn is_server(pid: u32) -> bool {
    const LISTENING: &str = "0A";
    const UNCONNECTED: &str = "07";
    let held: HashSet<_> = sockets_of(pid).collect();
    let listens_in = |(table, state): (&str, &str)| {
        let table = fs::read_to_string(format!("/proc/{pid}/net/{table}")).unwrap_or_default();
        let mut rows = table.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
        rows.any(|row| row.len() > 9 && row[3] == state && row[9].parse().is_ok_and(|inode| held.contains(&inode)))
    };
    let tables = [("tcp", LISTENING), ("tcp6", LISTENING), ("udp", UNCONNECTED), ("udp6", UNCONNECTED)];
    !held.is_empty()
        && (tables.into_iter().any(listens_in)
            || unix_sockets(&pid.to_string()).iter().any(|it| it.is_listening && held.contains(&it.inode)))
}

/// The kernel counts start times in hundredths of a second. This gives the end of that interval.
fn start_time(pid: u32) -> Option<SystemTime> {
    let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
    let ticks: u64 = String::from_utf8_lossy(&stat).rsplit_once(')')?.1.split_whitespace().nth(19)?.parse().ok()?;
    let uptime = Duration::try_from(rustix::time::clock_gettime(rustix::time::ClockId::Boottime)).ok()?;
    Some(SystemTime::now() - uptime + Duration::from_millis((ticks + 1) * 10))
}
