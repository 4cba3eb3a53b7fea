//! A model hub on loopback, whose downloads of the weights go wrong as scripted.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use super::tiny::Files;

pub enum Fault {
    CutAfter(usize),
    StallAfter(usize),
    IgnoreRange,
    Corrupt,
    Status(u16),
}

#[derive(Debug, Clone)]
pub struct Seen {
    pub method: String,
    pub file: String,
    /// Where the range began; 0 without one.
    pub from: usize,
    pub authorization: Option<String>,
}

pub struct Hub {
    pub url: String,
    seen: Arc<Mutex<Vec<Seen>>>,
}

impl Hub {
    pub fn start(files: Files, faults: impl Into<VecDeque<Fault>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let hub = Self { url: format!("http://{}", listener.local_addr().unwrap()), seen: Arc::default() };
        let (seen, mut faults) = (Arc::clone(&hub.seen), faults.into());
        std::thread::spawn(move || {
            let mut stalled = vec![];
            for mut stream in listener.incoming().flatten() {
                let Some(request) = read_request(&stream) else { continue };
                seen.lock().unwrap().push(request.clone());
                let fault = is_for_weights(&request).then(|| faults.pop_front()).flatten();
                let _ = stream.write_all(&response(&request, &files, fault.as_ref()));
                if let Some(Fault::StallAfter(_)) = fault {
                    stalled.push(stream);
                }
            }
        });
        hub
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }

    /// Where each download of the weights began.
    pub fn weight_offsets(&self) -> Vec<usize> {
        self.seen().iter().filter(|request| is_for_weights(request)).map(|request| request.from).collect()
    }
}

fn is_for_weights(request: &Seen) -> bool {
    request.method == "GET" && request.file.ends_with(".safetensors")
}

fn read_request(stream: &TcpStream) -> Option<Seen> {
    let head: Vec<_> =
        BufReader::new(stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let header = |start| head.iter().find_map(|line| line.strip_prefix(start));
    let mut words = head.first()?.split(' ');
    Some(Seen {
        method: words.next()?.into(),
        file: words.next()?.rsplit('/').next()?.into(),
        from: header("range: bytes=").map_or(0, |range| range.trim_end_matches('-').parse().unwrap()),
        authorization: header("authorization: ").map(String::from),
    })
}

fn response(request: &Seen, files: &Files, fault: Option<&Fault>) -> Vec<u8> {
    let head = |status: u16, length: usize, more: &str| {
        format!("HTTP/1.1 {status} -\r\nconnection: close\r\ncontent-length: {length}\r\n{more}\r\n").into_bytes()
    };
    let Some(content) = files.get(&request.file) else { return head(404, 0, "") };
    let (size, commit) = (content.len(), format!("x-repo-commit: {}\r\n", "c".repeat(40)));
    if request.method == "HEAD" && request.file.ends_with(".safetensors") {
        let sha256 = vis::internals::sha256_hex(content);
        let linked = format!("{commit}x-linked-etag: \"{sha256}\"\r\nx-linked-size: {size}\r\nlocation: /storage\r\n");
        return head(302, 0, &linked);
    }
    if request.method == "HEAD" {
        let id = git2::Oid::hash_object(git2::ObjectType::Blob, content).unwrap();
        return head(200, size, &format!("{commit}etag: \"{id}\"\r\n"));
    }
    let from = if let Some(Fault::IgnoreRange) = fault { 0 } else { request.from };
    let mut body = content[from..].to_vec();
    match fault {
        Some(Fault::Status(status)) => return head(*status, 0, ""),
        Some(Fault::CutAfter(length) | Fault::StallAfter(length)) => body.truncate(*length),
        Some(Fault::Corrupt) => body[0] ^= 1,
        Some(Fault::IgnoreRange) | None => {}
    }
    let range = format!("content-range: bytes {from}-{}/{size}\r\n", size - 1);
    [if from > 0 { head(206, size - from, &range) } else { head(200, size, "") }, body].concat()
}
