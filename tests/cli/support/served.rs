//! A running `vis serve`, and plain HTTP to it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Child;

use serde_json::Value;

use super::{Output, Scratch};

pub struct Served {
    child: Option<Child>,
    pub url: String,
    pub token: String,
}

impl Scratch {
    pub fn serve(&self, args: &[&str]) -> Served {
        let mut child = self.command(&["serve", "--port", "0", "--json"]).args(args).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let Ok(said) = serde_json::from_str::<Value>(&line) else { panic!("{:?}", Output::of(child)) };
        let text = |key: &str| said[key].as_str().unwrap().to_owned();
        Served { child: Some(child), url: text("url"), token: text("token") }
    }
}

impl Served {
    /// `target` is a method and a path. HTTP/1.0 has the reply come unchunked.
    pub fn open(&self, target: &str, headers: &str, body: &str) -> BufReader<TcpStream> {
        let mut socket = TcpStream::connect(self.url.trim_start_matches("http://")).unwrap();
        socket.set_read_timeout(Some(std::time::Duration::from_secs(60))).unwrap();
        let length =
            if headers.contains("Length") { String::new() } else { format!("Content-Length: {}\r\n", body.len()) };
        write!(socket, "{target} HTTP/1.0\r\n{headers}{length}\r\n{body}").unwrap();
        BufReader::new(socket)
    }

    pub fn headers(&self) -> String {
        format!("Host: localhost\r\nAuthorization: Bearer {}\r\n", self.token)
    }

    pub fn ask_with(&self, target: &str, headers: &str, body: &str) -> (u16, Value) {
        let mut reply = String::new();
        self.open(target, headers, body).read_to_string(&mut reply).unwrap();
        let body = reply.split_once("\r\n\r\n").unwrap().1;
        (reply[9..12].parse().unwrap(), serde_json::from_str(body).unwrap_or(body.into()))
    }

    #[track_caller]
    pub fn expect(&self, status: u16, target: &str, body: Value) -> Value {
        let reply =
            self.ask_with(target, &self.headers(), &body.as_object().map(|_| body.to_string()).unwrap_or_default());
        assert_eq!(reply.0, status, "{target}: {}", reply.1);
        reply.1
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.expect(200, &format!("GET {path}"), Value::Null)
    }

    /// Its path.
    pub fn new_session(&self) -> String {
        format!("/v1/sessions/{}", self.expect(201, "POST /v1/sessions", Value::Null)["id"].as_str().unwrap())
    }

    pub fn events(&self, sids: &str) -> impl Iterator<Item = Value> + use<> {
        let lines =
            self.open(&format!("GET /v1/events?sids={sids}"), &self.headers(), "").lines().map_while(Result::ok);
        lines.filter_map(|line| serde_json::from_str(line.strip_prefix("data: ")?).ok())
    }

    pub fn stop(mut self) -> Output {
        let child = self.child.take().unwrap();
        // SAFETY: the child is ours and has not been waited for, so the id is still its own.
        unsafe { libc::kill(child.id() as i32, libc::SIGTERM) };
        Output::of(child)
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.child.iter_mut().for_each(|child| drop(child.kill().and_then(|()| child.wait())));
    }
}
