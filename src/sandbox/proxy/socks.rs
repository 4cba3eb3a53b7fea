//! The proxy's SOCKS5 side (RFC 1928): CONNECT, with no authentication.

use std::io;
use std::net::IpAddr;

use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional};
use tokio::net::TcpStream;

use super::access::AccessControl;
use super::dial::Stream;
use super::error::ProxyError;
use super::target::Target;

pub const VERSION: u8 = 5;
const NO_AUTHENTICATION: u8 = 0;
const CONNECT: u8 = 1;

const IPV4: u8 = 1;
const NAME: u8 = 3;
const IPV6: u8 = 4;

#[derive(Clone, Copy)]
enum Reply {
    Succeeded = 0,
    NotAllowed = 2,
    Refused = 5,
    UnsupportedCommand = 7,
    UnsupportedAddress = 8,
}

pub async fn serve(access: &AccessControl, mut client: TcpStream) -> io::Result<()> {
    let _version = client.read_u8().await?;
    let _methods = read_counted(&mut client).await?;
    client.write_all(&[VERSION, NO_AUTHENTICATION]).await?;
    let [_version, command, _reserved, address_type] = client.read_u32().await?.to_be_bytes();
    let host = match address_type {
        IPV4 => IpAddr::from(client.read_u32().await?.to_be_bytes()).to_string(),
        IPV6 => IpAddr::from(client.read_u128().await?.to_be_bytes()).to_string(),
        NAME => String::from_utf8_lossy(&read_counted(&mut client).await?).into_owned(),
        _ => return reply(&mut client, Reply::UnsupportedAddress).await,
    };
    let port = client.read_u16().await?;
    if command != CONNECT {
        return reply(&mut client, Reply::UnsupportedCommand).await;
    }
    match open(access, &host, port).await {
        Ok(mut server) => {
            reply(&mut client, Reply::Succeeded).await?;
            copy_bidirectional(&mut client, &mut server).await.map(drop)
        }
        Err(ProxyError::Unreachable(_)) => reply(&mut client, Reply::Refused).await,
        Err(_) => reply(&mut client, Reply::NotAllowed).await,
    }
}

async fn open(access: &AccessControl, host: &str, port: u16) -> Result<Box<dyn Stream>, ProxyError> {
    let target = Target::parse(host, port).ok_or(ProxyError::Malformed("the host or the port is not valid"))?;
    let event = json!({"phase": "socks", "host": target.host.to_string(), "port": port});
    access.admit(&target, "https", &event).await?.open().await
}

/// Reads a length of one byte, and then that many bytes.
async fn read_counted(client: &mut TcpStream) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; client.read_u8().await?.into()];
    client.read_exact(&mut bytes).await?;
    Ok(bytes)
}

async fn reply(client: &mut TcpStream, reply: Reply) -> io::Result<()> {
    client.write_all(&[VERSION, reply as u8, 0, IPV4, 0, 0, 0, 0, 0, 0]).await
}
