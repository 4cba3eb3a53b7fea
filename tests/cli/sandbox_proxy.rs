//! The sandbox's proxy by itself, for what a command cannot stage or see.

use std::io::{BufReader, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde_json::Value;
use vis::internals::{Blocked, Hook};
use vis::internals::{Hosts, Proxy};

use crate::support::{Output, Scratch, Site, read_body, read_head, wait_until};

fn listen() -> (TcpListener, SocketAddr) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    (listener, address)
}

fn start(hosts: &str, filters: Vec<Arc<dyn Hook>>) -> (Proxy, SocketAddr) {
    let (listener, address) = listen();
    let proxy = Proxy::new(Some(Hosts::parse([hosts]).unwrap()), filters);
    proxy.serve(listener).unwrap();
    (proxy, address)
}

struct Client(BufReader<TcpStream>);

impl Client {
    fn of(address: SocketAddr) -> Self {
        let stream = TcpStream::connect(address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        Self(BufReader::new(stream))
    }

    fn send(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.0.get_mut().write_all(bytes.as_ref()).unwrap();
        self
    }

    fn stop_sending(&mut self) -> &mut Self {
        self.0.get_ref().shutdown(Shutdown::Write).unwrap();
        self
    }

    /// The head and the body of a response.
    fn response(&mut self) -> (String, String) {
        let head = read_head(&mut self.0).unwrap();
        let body = read_body(&mut self.0, &head).unwrap();
        (head, String::from_utf8(body).unwrap())
    }

    /// `target` is a method and what it applies to.
    fn ask(&mut self, target: &str) -> (String, String) {
        self.send(format!("{target} HTTP/1.1\r\nHost: other.test\r\nProxy-Authorization: Basic eA==\r\n\r\n"))
            .response()
    }

    /// The code of the SOCKS reply.
    fn socks(&mut self, host: &str, port: u16) -> u8 {
        self.send([5, 1, 0, 5, 1, 0, 3, host.len() as u8]).send(host).send(port.to_be_bytes());
        let mut replies = [0; 12];
        self.0.read_exact(&mut replies).unwrap();
        replies[3]
    }

    fn rest(&mut self) -> String {
        std::io::read_to_string(&mut self.0).unwrap()
    }
}

fn flags(proxy: &Proxy) -> Vec<String> {
    proxy.denied().into_iter().map(|denied| denied.flag).collect()
}

#[test]
fn one_connection_carries_many_requests_and_large_bodies_and_each_is_judged() {
    let (site, unlisted) = (Site::start(), Site::start());
    let (_proxy, address) = start(&site.address.to_string(), vec![]);
    let mut client = Client::of(address);
    assert_eq!(client.ask(&format!("GET http://{}?q", site.address)).1, "hello");
    assert!(client.ask(&format!("GET http://{}/", unlisted.address)).0.starts_with("HTTP/1.1 403"));
    let large = "0123456789".repeat(1_000_000);
    client.send(format!("PUT http://{}/a HTTP/1.1\r\nContent-Length: {}\r\n\r\n{large}", site.address, large.len()));
    assert!(client.stop_sending().response().1 == large);
    assert_eq!(site.connections()[0], format!("GET /?q HTTP/1.1\r\nHost: {}\r\n\r\n", site.address));
    assert!(unlisted.connections().is_empty());
}

#[test]
fn tunnels_and_relays_pass_on_a_half_close() {
    let (server, target) = listen();
    std::thread::spawn(move || {
        for mut client in server.incoming().flatten() {
            let text = std::io::read_to_string(&client).unwrap();
            client.write_all(text.to_uppercase().as_bytes()).unwrap();
        }
    });
    let (proxy, address) = start(&target.to_string(), vec![]);
    let mut tunnel = Client::of(address);
    assert!(tunnel.ask(&format!("CONNECT {target}")).0.starts_with("HTTP/1.1 200"));
    assert_eq!(tunnel.send("tunnel").stop_sending().rest(), "TUNNEL");
    let mut socks = Client::of(address);
    assert_eq!(socks.socks("localhost", target.port()), 0);
    assert_eq!(socks.send("socks").stop_sending().rest(), "SOCKS");
    let (listener, relayed) = listen();
    proxy.relay(listener, target).unwrap();
    assert_eq!(Client::of(relayed).send("relay").stop_sending().rest(), "RELAY");
}

#[test]
fn loopback_is_refused_in_every_spelling_and_under_a_listed_name() {
    let site = Site::start();
    let port = site.address.port();
    let (proxy, address) = start("app.localhost", vec![]);
    let flag = format!("--allow-host {}", site.address);
    for host in ["app.localhost", "127.0.0.1", "0x7f.1", "2130706433", "[::ffff:127.0.0.1]"] {
        for target in [format!("GET http://{host}:{port}/"), format!("CONNECT {host}:{port}")] {
            let (head, body) = Client::of(address).ask(&target);
            assert!(
                head.starts_with("HTTP/1.1 403") && head.contains(&format!("X-Proxy-Error: {}", body.trim())),
                "{head}"
            );
            assert!(body.contains(&flag), "{body}");
        }
        assert_eq!(Client::of(address).socks(host, port), 2, "{host}");
    }
    assert_eq!(flags(&proxy), [flag]);
    assert!(site.connections().is_empty());

    let (_proxy, address) = start(&format!("app.localhost {}", site.address), vec![]);
    assert_eq!(Client::of(address).ask(&format!("GET http://app.localhost:{port}/")).1, "hello");
}

#[test]
fn filters_are_asked_only_about_listed_hosts() {
    #[derive(Default)]
    struct Filter(Mutex<Vec<Value>>);

    #[async_trait::async_trait]
    impl Hook for Filter {
        async fn guard_network(&self, event: &Value) -> Result<(), Blocked> {
            self.0.lock().unwrap().push(event["port"].clone());
            Err(Blocked("not today".into()))
        }
    }

    let (site, unlisted, filter) = (Site::start(), Site::start(), Arc::new(Filter::default()));
    let (proxy, address) = start(&site.address.to_string(), vec![filter.clone()]);
    assert_eq!(Client::of(address).ask(&format!("GET http://{}/", site.address)).1, "not today\n");
    assert!(Client::of(address).ask(&format!("GET http://{}/", unlisted.address)).1.contains("is not listed"));
    assert_eq!(*filter.0.lock().unwrap(), [site.address.port()]);
    assert_eq!(flags(&proxy), [format!("--allow-host {}", unlisted.address)]);
    assert!(site.connections().is_empty());
}

#[test]
fn the_record_of_denials_is_plain_and_bounded() {
    let proxy = Proxy::new(Some(Hosts::default()), vec![]);
    for host in ["a.test.", "A.TEST", "\x1b[2J.test", "$(id).test", "-x.test", &"a".repeat(300), "::1"] {
        proxy.note_denied(host, Some(80));
    }
    proxy.note_denied("a.test", None);
    assert_eq!(flags(&proxy), ["--allow-host a.test:80", "--allow-host [::1]:80", "--allow-host a.test"]);
    for port in 1..1000 {
        proxy.note_denied("b.test", Some(port));
    }
    assert_eq!(proxy.denied().len(), 50);
}

#[test]
fn dropping_the_proxy_ends_its_connections_and_listeners() {
    let site = Site::start();
    let (proxy, address) = start(&site.address.to_string(), vec![]);
    let mut tunnel = Client::of(address);
    assert!(tunnel.ask(&format!("CONNECT {}", site.address)).0.starts_with("HTTP/1.1 200"));
    drop(proxy);
    assert_eq!(tunnel.rest(), "");
    wait_until("the port is free", || TcpListener::bind(address).is_ok());
}

#[test]
fn a_failed_accept_ends_neither_the_proxy_nor_a_relay() {
    // The limit on file descriptors holds for a whole process, so the test runs again in one of its own.
    if std::env::var_os("VIS_TEST_IS_ALONE").is_none() {
        let mut alone = Scratch::new().env("VIS_TEST_IS_ALONE", "1").program(std::env::current_exe().unwrap());
        alone.current_dir("/").args(["--exact", "sandbox_proxy::a_failed_accept_ends_neither_the_proxy_nor_a_relay"]);
        assert!(Output::of(alone.spawn().unwrap()).success().stdout.contains("1 passed"));
        return;
    }
    let site = Site::start();
    let (proxy, address) = start(&site.address.to_string(), vec![]);
    let mut connected = Client::of(address);
    connected.ask("GET http://unlisted.test/");
    let ((served, served_address), (relayed, relayed_address)) = (listen(), listen());
    let waiting = [Client::of(served_address), Client::of(relayed_address)];

    let limit = getrlimit(Resource::Nofile);
    setrlimit(Resource::Nofile, Rlimit { current: Some(0), ..limit }).unwrap();
    proxy.serve(served).unwrap();
    proxy.relay(relayed, site.address).unwrap();
    // One thread serves all the listeners, so it has tried the new ones by the time it has answered these.
    for _ in 0..3 {
        connected.ask("GET http://unlisted.test/");
    }
    setrlimit(Resource::Nofile, limit).unwrap();

    for mut client in waiting {
        assert_eq!(client.ask(&format!("GET http://{}/", site.address)).1, "hello");
    }
}
