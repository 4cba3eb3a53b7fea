//! Sending for a command: a datagram can name its own destination, so it is judged as a connection is.

#![allow(unsafe_code)]

use std::io;
use std::mem::offset_of;
use std::os::fd::{AsRawFd, OwnedFd};

use libc::{cmsghdr, iovec, mmsghdr, msghdr};
use rustix::io::Errno;
use rustix::net::SocketType;
use rustix::net::sockopt::socket_type;

use super::super::raw::{bytes_at, succeeded};
use super::address::read_address;
use super::call::{Answer, Call};
use super::network::{Destination, NetworkBroker, is_blocking};

/// More than any datagram can hold.
const MAX_DATA_BYTES: usize = 8 << 20;
const MAX_CONTROL_BYTES: usize = 4096;
const MAX_BUFFERS: u64 = 1024;

/// The parts of a message in a command's memory, each as an address and a length.
struct MessageHeader {
    name: (u64, u64),
    buffers: Buffers,
    control: (u64, u64),
    flags: i32,
}

enum Buffers {
    One(u64, u64),
    /// An array of `iovec`.
    Listed(u64, u64),
}

/// Of several messages only the first is sent. Callers of `sendmmsg` go on from the count that they get.
pub(super) fn send(call: &Call, network: &NetworkBroker) -> io::Result<Answer> {
    let is_batch = call.number == libc::SYS_sendmmsg;
    if is_batch && call.int(2) == 0 {
        return Ok(Answer::Value(0));
    }
    let header = MessageHeader::of(call)?;
    let has_name = header.name.0 != 0 && header.name.1 != 0;
    let socket = network.sockets.of(call);
    let is_udp = |socket: &OwnedFd| Ok(network.judges(socket)? && socket_type(socket)? == SocketType::DGRAM);
    let is_udp = socket.as_ref().map_or(Ok::<_, io::Error>(false), |socket| is_udp(socket))?;
    if !(has_name || is_udp || is_batch) {
        // It may pass descriptors, which only the kernel can. Landlock stops a command that makes it a datagram
        // with a name meanwhile, where it is new enough.
        return Ok(Answer::Continue);
    }
    let socket = socket?;
    let judge = || network.judge(call, &socket, read_address(call, header.name.0, header.name.1)?);
    let destination = has_name.then(judge).transpose()?;
    let message = Message { destination, data: header.data(call)?, control: header.control(call)? };
    let caller = call.clone();
    let flags = header.flags | libc::MSG_NOSIGNAL;
    let report = move |sent: i64| {
        if !is_batch {
            return Ok(Answer::Value(sent));
        }
        let length = caller.arguments[1] + offset_of!(mmsghdr, msg_len) as u64;
        caller.write(length, &(sent as u32).to_ne_bytes()).map(|()| Answer::Value(1))
    };
    let may_block = flags & libc::MSG_DONTWAIT == 0 && is_blocking(&socket)?;
    match message.send(&socket, flags | libc::MSG_DONTWAIT) {
        Err(error) if may_block && error.kind() == io::ErrorKind::WouldBlock => {
            Ok(Answer::later(move || report(message.send(&socket, flags)?)))
        }
        sent => report(sent?),
    }
}

fn word(bytes: &[u8], offset: usize) -> io::Result<u64> {
    bytes_at(bytes, offset).map(u64::from_ne_bytes)
}

impl MessageHeader {
    fn of(call: &Call) -> io::Result<Self> {
        let [_, pointer, length, _, name, name_length] = call.arguments;
        if call.number == libc::SYS_sendto {
            let (name, buffers) = ((name, u64::from(name_length as u32)), Buffers::One(pointer, length));
            return Ok(Self { name, buffers, control: (0, 0), flags: call.int(3) });
        }
        let header = call.bytes(pointer, size_of::<msghdr>())?;
        let field = |offset| word(&header, offset);
        let name_length = u32::from_ne_bytes(bytes_at(&header, offset_of!(msghdr, msg_namelen))?);
        Ok(Self {
            name: (field(offset_of!(msghdr, msg_name))?, name_length.into()),
            buffers: Buffers::Listed(field(offset_of!(msghdr, msg_iov))?, field(offset_of!(msghdr, msg_iovlen))?),
            control: (field(offset_of!(msghdr, msg_control))?, field(offset_of!(msghdr, msg_controllen))?),
            flags: call.int(if call.number == libc::SYS_sendmsg { 2 } else { 3 }),
        })
    }

    fn data(&self, call: &Call) -> io::Result<Vec<u8>> {
        let buffers = match self.buffers {
            Buffers::One(address, length) => vec![(address, length)],
            Buffers::Listed(_, count) if count > MAX_BUFFERS => return Err(Errno::MSGSIZE.into()),
            Buffers::Listed(address, count) => {
                let list = call.bytes(address, count as usize * size_of::<iovec>())?;
                let buffer_of = |iovec| Ok((word(iovec, 0)?, word(iovec, offset_of!(iovec, iov_len))?));
                list.chunks(size_of::<iovec>()).map(buffer_of).collect::<io::Result<_>>()?
            }
        };
        let mut data = Vec::new();
        for (address, length) in buffers {
            if length > (MAX_DATA_BYTES - data.len()) as u64 {
                return Err(Errno::MSGSIZE.into());
            }
            data.extend(call.bytes(address, length as usize)?);
        }
        Ok(data)
    }

    /// Keeps UDP's own options. IP options could choose another interface, and descriptor numbers would name ours.
    fn control(&self, call: &Call) -> io::Result<Vec<u8>> {
        let length = Some(self.control.1 as usize).filter(|&length| length <= MAX_CONTROL_BYTES);
        let all = call.bytes(self.control.0, length.ok_or(Errno::NOBUFS)?)?;
        let (mut rest, mut kept) = (&all[..], Vec::new());
        while rest.len() >= size_of::<cmsghdr>() {
            let length = word(rest, offset_of!(cmsghdr, cmsg_len))? as usize;
            if !(size_of::<cmsghdr>()..=rest.len()).contains(&length) {
                return Err(Errno::INVAL.into());
            }
            let (option, after) = rest.split_at(length.next_multiple_of(8).min(rest.len()));
            match i32::from_ne_bytes(bytes_at(option, offset_of!(cmsghdr, cmsg_level))?) {
                libc::SOL_UDP => kept.extend_from_slice(option),
                libc::SOL_SOCKET => return Err(Errno::OPNOTSUPP.into()),
                _ => {}
            }
            rest = after;
        }
        Ok(kept)
    }
}

struct Message {
    destination: Option<Destination>,
    data: Vec<u8>,
    control: Vec<u8>,
}

impl Message {
    fn send(&self, socket: &OwnedFd, flags: i32) -> io::Result<i64> {
        let mut data = iovec { iov_base: self.data.as_ptr().cast_mut().cast(), iov_len: self.data.len() };
        // SAFETY: zeroes are a valid header, and each pointer comes with the length of what it points to.
        unsafe {
            let mut header: msghdr = std::mem::zeroed();
            if let Some(address) = self.destination.as_ref().map(Destination::address) {
                header.msg_name = address.as_ptr().cast_mut().cast();
                header.msg_namelen = address.len() as _;
            }
            header.msg_iov = &mut data;
            header.msg_iovlen = 1;
            header.msg_control = self.control.as_ptr().cast_mut().cast();
            header.msg_controllen = self.control.len() as _;
            succeeded(libc::sendmsg(socket.as_raw_fd(), &header, flags))
        }
    }
}
