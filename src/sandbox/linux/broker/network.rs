//! Where a command's socket may lead: to the turn's own sockets, and to the listed loopback addresses.

#![allow(unsafe_code)]

use std::ffi::OsStr;
use std::io;
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::sync::{Arc, LazyLock};
use std::time::SystemTime;

use rustix::fs::OFlags;
use rustix::io::Errno;
use rustix::net::sockopt::{socket_domain, socket_type};
use rustix::net::{AddressFamily, SocketType};

use super::super::listeners::{self, LOOPBACK_INTERFACE, Transport};
use super::super::procfs;
use super::super::raw::{SOCKET_TYPE_MASK, path_of, succeeded};
use super::address::{family_of, internet_address, read_address, with_ip};
use super::call::{Answer, Call};
use super::sockets::Sockets;
use super::writable::WritableFiles;
use crate::sandbox::{Network, SandboxPlan};

const SO_BINDTOIFINDEX: i32 = 62;

/// A kernel that cannot look UDP sockets up says that there is none, which must not let a datagram through.
static CAN_FIND_UDP: LazyLock<bool> = LazyLock::new(|| {
    let find = |socket: UdpSocket| listeners::receiver(Transport::Udp, socket.local_addr()?);
    matches!(UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).and_then(find), Ok(Some(_)))
});

/// An address that has been judged.
pub(super) struct Destination {
    address: Vec<u8>,
    /// A Unix socket's file, which the address then names by this descriptor.
    _file: Option<OwnedFd>,
}

impl Destination {
    pub fn address(&self) -> &[u8] {
        &self.address
    }
}

/// Makes sockets and connections for commands, and judges where they lead.
pub(super) struct NetworkBroker {
    plan: Arc<SandboxPlan>,
    /// Whether TCP and UDP are judged here, for want of a network namespace.
    judges_internet: bool,
    /// When the turn began, by the clock that stamps files.
    began: SystemTime,
    pub sockets: Sockets,
    writable: Arc<WritableFiles>,
}

impl NetworkBroker {
    pub fn new(
        plan: Arc<SandboxPlan>,
        judges_internet: bool,
        sockets: Sockets,
        writable: Arc<WritableFiles>,
    ) -> io::Result<Self> {
        let began = creation_time(&plan.copies().metadata()?)?;
        Ok(Self { plan, judges_internet, began, sockets, writable })
    }

    pub fn socket(&self, call: &Call) -> io::Result<Answer> {
        let (family, kind, protocol) = (call.int(0), call.int(1), call.int(2));
        let is_judged = self.judges_internet && matches!(family, libc::AF_INET | libc::AF_INET6);
        let is_plain = matches!(
            (kind & SOCKET_TYPE_MASK, protocol),
            (libc::SOCK_STREAM, 0 | libc::IPPROTO_TCP) | (libc::SOCK_DGRAM, 0 | libc::IPPROTO_UDP)
        );
        if is_judged && !is_plain {
            return Err(Errno::PROTONOSUPPORT.into());
        }
        // SAFETY: the call takes numbers, and makes the descriptor.
        let socket = unsafe {
            OwnedFd::from_raw_fd(succeeded(libc::socket(family, kind | libc::SOCK_CLOEXEC, protocol))? as i32)
        };
        if is_judged {
            keep_to_loopback(&socket)?;
        }
        let socket = Arc::new(socket);
        self.sockets.add(&socket)?;
        Ok(Answer::Descriptor(socket, kind))
    }

    pub fn connect(self: &Arc<Self>, call: &Call) -> io::Result<Answer> {
        let socket = self.sockets.of(call)?;
        let address = read_address(call, call.arguments[1], call.arguments[2])?;
        let is_disconnect = family_of(&address)? == libc::AF_UNSPEC;
        let is_datagram = socket_type(&socket)? == SocketType::DGRAM;
        let destination =
            if is_disconnect { Destination { address, _file: None } } else { self.judge(call, &socket, address)? };
        let broker = self.clone();
        let may_block = !is_datagram && is_blocking(&socket)?;
        let connect = move || {
            let address = destination.address();
            // SAFETY: the pointer and the length are those of `address`.
            let result =
                succeeded(unsafe { libc::connect(socket.as_raw_fd(), address.as_ptr().cast(), address.len() as _) });
            let is_begun = result.as_ref().err().is_none_or(|error| error.raw_os_error() == Some(libc::EINPROGRESS));
            if is_disconnect && broker.judges(&socket)? {
                // Disconnecting UDP also unties it from its interface.
                let _ = keep_to_loopback(&socket);
            } else if is_begun && !is_datagram {
                broker.sockets.release(&socket);
            }
            result.map(Answer::Value)
        };
        if may_block { Ok(Answer::later(connect)) } else { connect() }
    }

    /// Whether this is a TCP or UDP socket that only the broker keeps from the machine's network.
    pub fn judges(&self, socket: &OwnedFd) -> io::Result<bool> {
        Ok(self.judges_internet && matches!(socket_domain(socket)?, AddressFamily::INET | AddressFamily::INET6))
    }

    pub fn judge(&self, call: &Call, socket: &OwnedFd, mut address: Vec<u8>) -> io::Result<Destination> {
        if self.judges(socket)? {
            let transport = if socket_type(socket)? == SocketType::DGRAM { Transport::Udp } else { Transport::Tcp };
            let target = internet_address(&address)?;
            self.judge_internet(transport, target)?;
            address = with_ip(address, target.ip())?;
        } else if socket_domain(socket)? == AddressFamily::UNIX {
            match address.get(2..).filter(|_| family_of(&address).is_ok_and(|it| it == libc::AF_UNIX)) {
                Some(name @ [0, ..]) => self.judge_abstract(name)?,
                Some(path @ [_, ..]) => return self.judge_path(call, path),
                _ => return Err(Errno::INVAL.into()),
            }
        }
        Ok(Destination { address, _file: None })
    }

    fn judge_internet(&self, transport: Transport, target: SocketAddr) -> io::Result<()> {
        let refusal = if !target.ip().is_loopback() {
            // The machine's name often resolves to the address of its interface.
            let is_local = UdpSocket::bind((target.ip(), 0)).is_ok();
            match is_local.then(|| listeners::receiver(transport, target)).transpose()? {
                Some(Some(inode)) if self.sockets.is_own(inode) => return Ok(()),
                Some(None) => return Err(Errno::CONNREFUSED.into()),
                _ => Errno::NETUNREACH,
            }
        } else if matches!(&self.plan.network, Network::Private(hosts) if hosts.allows_address(target)) {
            return Ok(());
        } else {
            match listeners::receiver(transport, target)? {
                Some(inode) if self.sockets.is_own(inode) => return Ok(()),
                // A client may be ready before its server is.
                None if transport == Transport::Udp && *CAN_FIND_UDP => return Ok(()),
                None => return Err(Errno::CONNREFUSED.into()),
                Some(_) => Errno::CONNREFUSED,
            }
        };
        if transport == Transport::Tcp {
            // The pipe to vis does not block, and vis needs only the first few.
            let _ = rustix::io::write(rustix::stdio::stdout(), format!("{target}\n").as_bytes());
        }
        Err(refusal.into())
    }

    fn judge_abstract(&self, name: &[u8]) -> io::Result<()> {
        let printed: Vec<_> = name.iter().map(|&byte| if byte == 0 { b'@' } else { byte }).collect();
        // A connection that is not yet accepted has the name, but no inode.
        let named = procfs::unix_sockets("self").into_iter().filter(|it| it.name == printed && it.inode != 0);
        let inodes: Vec<_> = named.map(|socket| socket.inode).collect();
        let is_own = !inodes.is_empty() && inodes.into_iter().all(|inode| self.sockets.is_own(inode));
        if is_own { Ok(()) } else { Err(Errno::CONNREFUSED.into()) }
    }

    fn judge_path(&self, call: &Call, path: &[u8]) -> io::Result<Destination> {
        let path = path.split(|&byte| byte == 0).next().unwrap_or_default();
        let file = call.resolve(libc::AT_FDCWD, OsStr::from_bytes(path), true)?;
        self.writable.require(&file)?;
        // A socket that was there before the turn is one of the machine's services.
        if self.plan.is_private() && creation_time(&path_of(&file).metadata()?)? < self.began {
            return Err(Errno::CONNREFUSED.into());
        }
        let address = [&(libc::AF_UNIX as u16).to_ne_bytes(), path_of(&file).as_os_str().as_bytes()].concat();
        Ok(Destination { address, _file: Some(file) })
    }
}

/// The socket then neither hears nor reaches another interface, whatever address it binds. Undoing that takes a
/// capability that commands lack.
fn keep_to_loopback(socket: &OwnedFd) -> io::Result<()> {
    let (value, size) = (std::ptr::from_ref(&LOOPBACK_INTERFACE).cast(), size_of::<u32>() as _);
    // SAFETY: the pointer and the size are those of the index.
    succeeded(unsafe { libc::setsockopt(socket.as_raw_fd(), libc::SOL_SOCKET, SO_BINDTOIFINDEX, value, size) })
        .map(drop)
}

pub(super) fn is_blocking(socket: &OwnedFd) -> io::Result<bool> {
    Ok(!rustix::fs::fcntl_getfl(socket)?.contains(OFlags::NONBLOCK))
}

fn creation_time(file: &std::fs::Metadata) -> io::Result<SystemTime> {
    file.created().or_else(|_| file.modified())
}
