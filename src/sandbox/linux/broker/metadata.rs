//! Changing a file's mode, owner, times or attributes, which Landlock does not govern.

#![allow(unsafe_code)]

use std::ffi::CString;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStringExt;

use libc::{AT_EMPTY_PATH, AT_FDCWD, AT_SYMLINK_NOFOLLOW, timespec};
use rustix::fs::{FileType, Mode, XattrFlags};
use rustix::io::Errno;

use super::super::raw::{path_of, succeeded};
use super::call::{Answer, Call};
use super::writable::WritableFiles;

const SYS_FCHMODAT2: i64 = 452;
const MAX_ATTRIBUTE_BYTES: u64 = 64 << 10;

/// How a call names its file. The arguments that say what to change come next.
#[derive(Clone, Copy)]
enum FileArgument {
    Descriptor,
    Path,
    Link,
    /// A folder and a path, with the index of the flags, if there are any.
    At(Option<usize>),
}

#[derive(Clone, Copy)]
enum MetadataChange {
    Mode,
    Owner,
    /// Two times, each in seconds and, unless this is 0, a fraction with this many nanoseconds in its unit.
    Times(i64),
    SetAttribute,
    RemoveAttribute,
}

const CALLS: &[(i64, FileArgument, MetadataChange)] = &[
    (libc::SYS_fchmod, FileArgument::Descriptor, MetadataChange::Mode),
    (libc::SYS_fchmodat, FileArgument::At(None), MetadataChange::Mode),
    (SYS_FCHMODAT2, FileArgument::At(Some(3)), MetadataChange::Mode),
    (libc::SYS_fchown, FileArgument::Descriptor, MetadataChange::Owner),
    (libc::SYS_fchownat, FileArgument::At(Some(4)), MetadataChange::Owner),
    (libc::SYS_utimensat, FileArgument::At(Some(3)), MetadataChange::Times(1)),
    (libc::SYS_setxattr, FileArgument::Path, MetadataChange::SetAttribute),
    (libc::SYS_lsetxattr, FileArgument::Link, MetadataChange::SetAttribute),
    (libc::SYS_fsetxattr, FileArgument::Descriptor, MetadataChange::SetAttribute),
    (libc::SYS_removexattr, FileArgument::Path, MetadataChange::RemoveAttribute),
    (libc::SYS_lremovexattr, FileArgument::Link, MetadataChange::RemoveAttribute),
    (libc::SYS_fremovexattr, FileArgument::Descriptor, MetadataChange::RemoveAttribute),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_chmod, FileArgument::Path, MetadataChange::Mode),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_chown, FileArgument::Path, MetadataChange::Owner),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_lchown, FileArgument::Link, MetadataChange::Owner),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_utime, FileArgument::Path, MetadataChange::Times(0)),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_utimes, FileArgument::Path, MetadataChange::Times(1000)),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_futimesat, FileArgument::At(None), MetadataChange::Times(1000)),
];

pub(crate) fn metadata_calls() -> impl Iterator<Item = i64> {
    CALLS.iter().map(|&(number, ..)| number)
}

pub(super) fn change(call: &Call, writable: &WritableFiles) -> io::Result<Answer> {
    let &(_, argument, change) = CALLS.iter().find(|(number, ..)| *number == call.number).ok_or(Errno::NOSYS)?;
    let file = open(call, argument, change)?;
    writable.require(&file)?;
    let values = &call.arguments[if matches!(argument, FileArgument::At(_)) { 2 } else { 1 }..];
    apply(call, &file, change, values).map(|()| Answer::Value(0))
}

fn open(call: &Call, argument: FileArgument, change: MetadataChange) -> io::Result<OwnedFd> {
    match argument {
        FileArgument::Descriptor if call.int(0) < 0 => Err(Errno::BADF.into()),
        FileArgument::Descriptor => call.descriptor(call.int(0)),
        FileArgument::Path => call.resolve(AT_FDCWD, &call.string(call.arguments[0])?, true),
        FileArgument::Link => call.resolve(AT_FDCWD, &call.string(call.arguments[0])?, false),
        // This is how `futimens` calls it.
        FileArgument::At(_) if call.arguments[1] == 0 && matches!(change, MetadataChange::Times(_)) => {
            open(call, FileArgument::Descriptor, change)
        }
        FileArgument::At(flags) => {
            let (path, flags) = (call.string(call.arguments[1])?, flags.map_or(0, |index| call.int(index)));
            if path.is_empty() && flags & AT_EMPTY_PATH != 0 {
                return call.descriptor(call.int(0));
            }
            call.resolve(call.int(0), &path, flags & AT_SYMLINK_NOFOLLOW == 0)
        }
    }
}

fn apply(call: &Call, file: &OwnedFd, change: MetadataChange, values: &[u64]) -> io::Result<()> {
    let (descriptor, itself) = (file.as_raw_fd(), c"".as_ptr());
    let attribute = || CString::new(call.string(values[0])?.into_vec()).map_err(io::Error::other);
    match change {
        MetadataChange::Mode if FileType::from_raw_mode(rustix::fs::fstat(file)?.st_mode).is_symlink() => {
            Err(Errno::OPNOTSUPP.into())
        }
        MetadataChange::Mode => Ok(rustix::fs::chmod(path_of(file), Mode::from_bits_truncate(values[0] as u32))?),
        MetadataChange::Owner => {
            // SAFETY: the path is a C string, and the rest are numbers.
            succeeded(unsafe { libc::fchownat(descriptor, itself, values[0] as _, values[1] as _, AT_EMPTY_PATH) })
                .map(drop)
        }
        MetadataChange::Times(unit) => {
            let times = (values[0] != 0).then(|| read_times(call, values[0], unit)).transpose()?;
            let times = times.as_ref().map_or(std::ptr::null(), |times| times.as_ptr());
            // SAFETY: the path is a C string, and `times` is null or points to two of them.
            succeeded(unsafe { libc::utimensat(descriptor, itself, times, AT_EMPTY_PATH) }).map(drop)
        }
        MetadataChange::SetAttribute if values[2] > MAX_ATTRIBUTE_BYTES => Err(Errno::TOOBIG.into()),
        MetadataChange::SetAttribute => {
            let (value, flags) = (call.bytes(values[1], values[2] as usize)?, values[3] as u32);
            Ok(rustix::fs::setxattr(path_of(file), attribute()?, &value, XattrFlags::from_bits_retain(flags))?)
        }
        MetadataChange::RemoveAttribute => Ok(rustix::fs::removexattr(path_of(file), attribute()?)?),
    }
}

fn read_times(call: &Call, address: u64, unit: i64) -> io::Result<[timespec; 2]> {
    let field = |index: u64| call.word(address.wrapping_add(8 * index)).map(|word| word as i64);
    let time = |index| match unit {
        0 => Ok::<_, io::Error>(timespec { tv_sec: field(index)?, tv_nsec: 0 }),
        _ => Ok(timespec { tv_sec: field(2 * index)?, tv_nsec: field(2 * index + 1)?.saturating_mul(unit) }),
    };
    Ok([time(0)?, time(1)?])
}
