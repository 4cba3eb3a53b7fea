//! A web server on loopback. It also stands in for a user's proxy and all the hosts behind that.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::sync::{Arc, Mutex};

/// Answers with the file at the request's path, else with the request's body, else with `hello`.
#[derive(Clone)]
pub struct Site {
    pub address: SocketAddr,
    files: Arc<Mutex<BTreeMap<String, Vec<u8>>>>,
    /// For each connection, the heads of its requests.
    connections: Arc<Mutex<Vec<String>>>,
}

impl Site {
    pub fn start() -> Self {
        Self::at("127.0.0.1:0").unwrap()
    }

    pub fn at(address: impl ToSocketAddrs) -> io::Result<Self> {
        let listener = TcpListener::bind(address)?;
        let site = Self { address: listener.local_addr()?, files: Arc::default(), connections: Arc::default() };
        let serving = site.clone();
        std::thread::spawn(move || {
            for (number, client) in listener.incoming().flatten().enumerate() {
                let site = serving.clone();
                site.connections.lock().unwrap().push(String::new());
                std::thread::spawn(move || site.serve(number, client));
            }
        });
        Ok(site)
    }

    pub fn put(&self, path: &str, content: impl Into<Vec<u8>>) {
        self.files.lock().unwrap().insert(path.to_owned(), content.into());
    }

    pub fn connections(&self) -> Vec<String> {
        self.connections.lock().unwrap().clone()
    }

    fn serve(&self, number: usize, mut client: TcpStream) -> io::Result<()> {
        let log = |text: &str| self.connections.lock().unwrap()[number].push_str(text);
        let mut reader = BufReader::new(client.try_clone()?);
        if reader.fill_buf()?.starts_with(&[5]) {
            log(&accept_socks(&mut reader, &mut client)?);
        }
        let mut head = read_head(&mut reader)?;
        if head.starts_with("CONNECT ") {
            log(&head);
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
            head = read_head(&mut reader)?;
        }
        log(&head);
        let mut body = read_body(&mut reader, &head)?;
        let target = head.split(' ').nth(1).unwrap_or_default();
        let path = target.strip_prefix("http://").map_or(target, |rest| &rest[rest.find('/').unwrap()..]);
        if let Some(file) = self.files.lock().unwrap().get(path) {
            body.clone_from(file);
        } else if body.is_empty() {
            body = b"hello".into();
        }
        let kind = if path.ends_with('/') { "text/html" } else { "application/octet-stream" };
        let length = body.len();
        write!(
            client,
            "HTTP/1.0 200 OK\r\nContent-Type: {kind}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n"
        )?;
        client.write_all(&body)
    }
}

/// Takes a password and a request for a name, and says what they were.
fn accept_socks(reader: &mut impl Read, client: &mut TcpStream) -> io::Result<String> {
    let mut counted_after = |skipped: usize, trailing: usize| {
        let mut start = vec![0; skipped + 1];
        reader.read_exact(&mut start)?;
        let mut bytes = vec![0; usize::from(start[skipped]) + trailing];
        reader.read_exact(&mut bytes)?;
        io::Result::Ok(String::from_utf8_lossy(&bytes[..bytes.len() - trailing]).into_owned())
    };
    counted_after(1, 0)?;
    client.write_all(&[5, 2])?;
    let (user, password) = (counted_after(1, 0)?, counted_after(0, 0)?);
    client.write_all(&[1, 0])?;
    let host = counted_after(4, 2)?;
    client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0])?;
    Ok(format!("SOCKS {user}:{password}@{host}\r\n"))
}

pub fn read_head(reader: &mut impl BufRead) -> io::Result<String> {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        if reader.read_line(&mut head)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    Ok(head)
}

pub fn read_body(reader: &mut impl Read, head: &str) -> io::Result<Vec<u8>> {
    let length = head.lines().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body)?;
    Ok(body)
}
