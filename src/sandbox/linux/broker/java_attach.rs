//! The socket by which tools attach to a Java program, as Mockito does to its own. HotSpot puts it in the literal
//! `/tmp` whatever it is told, so the broker makes that one file for it.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use rustix::net::SocketAddrUnix;

use super::address::read_address;
use super::call::{Answer, Call};
use super::sockets::Sockets;

const PREFIX: &str = "/tmp/.java_pid";

/// The call that the C library renames with, and the indexes of its two paths.
#[cfg(target_arch = "x86_64")]
pub(crate) const RENAME: (i64, [usize; 2]) = (libc::SYS_rename, [0, 1]);
#[cfg(target_arch = "aarch64")]
pub(crate) const RENAME: (i64, [usize; 2]) = (38, [1, 3]);
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
pub(crate) const RENAME: (i64, [usize; 2]) = (libc::SYS_renameat2, [1, 3]);

/// The socket files that the broker has made.
#[derive(Default)]
pub(super) struct AttachSockets(Mutex<HashSet<PathBuf>>);

impl AttachSockets {
    pub fn contains(&self, path: &Path) -> bool {
        self.0.lock().contains(path)
    }

    /// None if the call binds anything else.
    pub fn bind(&self, call: &Call, sockets: &Sockets) -> Option<io::Result<Answer>> {
        let address = read_address(call, call.arguments[1], call.arguments[2]).ok()?;
        let named = address.get(2..)?.split(|&byte| byte == 0).next().filter(|it| it.starts_with(PREFIX.as_bytes()))?;
        let path = PathBuf::from(format!("{PREFIX}{}.tmp", call.process().ok()?.as_raw_nonzero()));
        let bind = || {
            rustix::net::bind(&*sockets.of(call)?, &SocketAddrUnix::new(&path)?)?;
            self.0.lock().insert(path.clone());
            Ok(Answer::Value(0))
        };
        (OsStr::from_bytes(named) == path).then(bind)
    }

    /// HotSpot takes the ending off once the socket is ready. Landlock judges any other renaming.
    pub fn rename(&self, call: &Call) -> io::Result<Answer> {
        let mut made = self.0.lock();
        if made.is_empty() {
            return Ok(Answer::Continue);
        }
        let [from, to] =
            RENAME.1.map(|index| call.string(call.arguments[index]).map(PathBuf::from).unwrap_or_default());
        if !made.contains(&from) || from.with_extension("") != to {
            return Ok(Answer::Continue);
        }
        std::fs::rename(&from, &to)?;
        made.remove(&from);
        made.insert(to);
        Ok(Answer::Value(0))
    }

    pub fn remove_all(&self) {
        for path in self.0.lock().drain() {
            let _ = std::fs::remove_file(path);
        }
    }
}
