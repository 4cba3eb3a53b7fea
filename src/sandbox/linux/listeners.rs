//! Asks the kernel which socket would get a connection or a datagram, through netlink's `sock_diag`.

use std::io;
use std::net::{IpAddr, SocketAddr};

use rustix::net::{AddressFamily, RecvFlags, SendFlags, SocketFlags, SocketType, netlink};

use super::raw::bytes_at;

pub(super) const LOOPBACK_INTERFACE: u32 = 1;

const BY_FAMILY: u16 = 20;
const STATE_LISTENING: u32 = 1 << 10;
const HEADER_BYTES: usize = 16;
/// Offsets in `struct inet_diag_msg`.
const PORT_AT: usize = 4;
const INODE_AT: usize = 68;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Transport {
    Tcp = libc::IPPROTO_TCP as isize,
    Udp = libc::IPPROTO_UDP as isize,
}

/// The inode of the socket that is bound to take what is sent to `address`, one of this machine's.
pub(super) fn receiver(transport: Transport, address: SocketAddr) -> io::Result<Option<u64>> {
    let (family, ip) = match address.ip() {
        IpAddr::V4(ip) => (libc::AF_INET, [&ip.octets()[..], &[0; 12]].concat()),
        IpAddr::V6(ip) => (libc::AF_INET6, ip.octets().to_vec()),
    };
    // The kernel takes TCP's local port first, and UDP's second.
    let mut ports = [address.port().to_be_bytes(), [0, 0]];
    if transport == Transport::Udp {
        ports.reverse();
    }
    let id = [ports.as_flattened(), &ip, &ip, &LOOPBACK_INTERFACE.to_ne_bytes(), &[0xFF; 8]].concat();
    match ask(family, transport, Some(&id)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        found => Ok(found?.first().map(|&(_, inode)| inode)),
    }
}

/// The TCP ports that anything in this network namespace listens on.
pub fn listening_ports() -> Vec<u16> {
    let found = [libc::AF_INET, libc::AF_INET6].map(|family| ask(family, Transport::Tcp, None).unwrap_or_default());
    found.iter().flatten().map(|&(port, _)| port).collect()
}

/// The port and inode of the socket with this `struct inet_diag_sockid`, or else of all that listen.
fn ask(family: i32, transport: Transport, id: Option<&[u8]>) -> io::Result<Vec<(u16, u64)>> {
    let flags = (libc::NLM_F_REQUEST | if id.is_none() { libc::NLM_F_DUMP } else { 0 }) as u16;
    let body = [&[family as u8, transport as u8, 0, 0], &STATE_LISTENING.to_ne_bytes()[..], id.unwrap_or(&[0; 48])];
    let body = body.concat();
    let length = (HEADER_BYTES + body.len()) as u32;
    let request = [&length.to_ne_bytes()[..], &BY_FAMILY.to_ne_bytes(), &flags.to_ne_bytes(), &[0; 8], &body].concat();
    let protocol = Some(netlink::SOCK_DIAG);
    let socket = rustix::net::socket_with(AddressFamily::NETLINK, SocketType::DGRAM, SocketFlags::CLOEXEC, protocol)?;
    rustix::net::send(&socket, &request, SendFlags::empty())?;

    let (mut found, mut buffer) = (Vec::new(), vec![0; 32 << 10]);
    loop {
        let (length, _) = rustix::net::recv(&socket, &mut buffer[..], RecvFlags::empty())?;
        let mut messages = &buffer[..length];
        while !messages.is_empty() {
            let body = messages.get(HEADER_BYTES..).unwrap_or_default();
            match i32::from(u16::from_ne_bytes(bytes_at(messages, 4)?)) {
                libc::NLMSG_DONE => return Ok(found),
                libc::NLMSG_ERROR => return Err(io::Error::from_raw_os_error(-i32::from_ne_bytes(bytes_at(body, 0)?))),
                _ => {}
            }
            let inode = u32::from_ne_bytes(bytes_at(body, INODE_AT)?);
            found.push((u16::from_be_bytes(bytes_at(body, PORT_AT)?), inode.into()));
            let length = (u32::from_ne_bytes(bytes_at(messages, 0)?) as usize).max(HEADER_BYTES);
            messages = messages.get(length.next_multiple_of(4)..).unwrap_or_default();
        }
        if id.is_some() {
            return Ok(found);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::net::{TcpListener, UdpSocket};
    use std::os::fd::AsFd;

    use super::*;

    #[test]
    fn the_receiver_is_found_by_address_and_port() {
        let inode = |socket: &dyn AsFd| Some(rustix::fs::fstat(socket).unwrap().st_ino);
        let (tcp, udp) = (TcpListener::bind("127.0.0.2:0").unwrap(), UdpSocket::bind("127.0.0.2:0").unwrap());
        let (tcp_address, udp_address) = (tcp.local_addr().unwrap(), udp.local_addr().unwrap());
        assert_eq!(receiver(Transport::Tcp, tcp_address).unwrap(), inode(&tcp));
        assert_eq!(receiver(Transport::Udp, udp_address).unwrap(), inode(&udp));
        assert_eq!(receiver(Transport::Tcp, ([127, 0, 0, 3], tcp_address.port()).into()).unwrap(), None);
        assert!(listening_ports().contains(&tcp_address.port()));
    }
}
