//! Socket addresses, as the bytes that system calls take.

#![allow(unsafe_code)]

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use rustix::io::Errno;
use rustix::net::SocketAddrAny;

use super::super::raw::bytes_at;
use super::call::Call;

pub(super) fn read_address(call: &Call, pointer: u64, length: u64) -> io::Result<Vec<u8>> {
    let length = Some(length as u32 as usize).filter(|&length| length <= size_of::<libc::sockaddr_storage>());
    call.bytes(pointer, length.ok_or(Errno::INVAL)?)
}

pub(super) fn address_bytes(address: &SocketAddrAny) -> &[u8] {
    // SAFETY: that many bytes of it are filled in.
    unsafe { std::slice::from_raw_parts(address.as_ptr().cast(), address.addr_len() as usize) }
}

pub(super) fn family_of(address: &[u8]) -> io::Result<i32> {
    Ok(u16::from_ne_bytes(bytes_at(address, 0)?).into())
}

/// Where the kernel would send to: the unspecified address means loopback.
pub(super) fn internet_address(address: &[u8]) -> io::Result<SocketAddr> {
    let ip = match family_of(address)? {
        libc::AF_INET => IpAddr::from(bytes_at::<4>(address, 4)?),
        libc::AF_INET6 => IpAddr::from(bytes_at::<16>(address, 8)?).to_canonical(),
        _ => return Err(Errno::AFNOSUPPORT.into()),
    };
    let ip = match ip {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
        ip => ip,
    };
    Ok(SocketAddr::new(ip, u16::from_be_bytes(bytes_at(address, 2)?)))
}

/// `address` with `ip` in it, so that the kernel cannot take an unspecified one for the socket's own.
pub(super) fn with_ip(mut address: Vec<u8>, ip: IpAddr) -> io::Result<Vec<u8>> {
    match (family_of(&address)?, ip) {
        (libc::AF_INET, IpAddr::V4(ip)) => address[4..8].copy_from_slice(&ip.octets()),
        (_, IpAddr::V4(ip)) => address[8..24].copy_from_slice(&ip.to_ipv6_mapped().octets()),
        (_, IpAddr::V6(ip)) => address[8..24].copy_from_slice(&ip.octets()),
    }
    Ok(address)
}
