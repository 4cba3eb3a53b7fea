//! A turn's commands reach each other's servers, and none of the machine's. Every listener here is the test's own.

use std::net::{TcpListener, UdpSocket};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram, UnixListener};

use libc::{AF_INET, AF_UNIX, SOCK_DGRAM, SOCK_STREAM};
use serde_json::json;

use crate::support::{Scratch, Site, System};
use crate::tools_driver::{Script, Turn, bash, edit};

const SERVE: &str = "python3 sockets.py serve >/dev/null & echo $! > $TMPDIR/pid
    until [ -e $TMPDIR/addresses.json ]; do kill -0 $! && sleep 0.02 || exit; done";

fn with_sockets() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("sockets.py", include_str!("../fixtures/sockets.py"));
    scratch
}

fn run(system: System, scratch: &Scratch, steps: &[(&str, serde_json::Value)], flags: &[&str]) -> Turn {
    let script = Script::new(steps).at(None);
    script.run_command(system.command(scratch, script.command(scratch, flags)))
}

#[test]
fn servers_of_every_kind_are_reached_by_later_commands_and_by_checks() {
    for (system, level) in System::all().into_iter().zip(["write", "read", "read", "write"].into_iter().cycle()) {
        let check = "[ $(python3 sockets.py own | grep -c reached) = 7 ] && kill $(cat $TMPDIR/pid)";
        let steps = [bash(SERVE), bash("python3 sockets.py own"), bash("python3 sockets.py habits")];
        let turn = run(system, &with_sockets(), &steps, &["--allow", level, "--verify", check, "--verify-rounds", "0"]);
        let reached = turn.calls[1].ok();
        assert_eq!(reached.matches("reached").count(), 7, "{reached}");
        assert_eq!((turn.calls[2].ok(), turn.warnings()), ("fine\n".into(), String::new()));
    }
}

#[test]
fn the_machines_own_services_are_out_of_reach() {
    for system in System::all() {
        let (scratch, elsewhere) = (with_sockets(), tempfile::tempdir_in("/tmp").unwrap());
        let (tcp, udp) = (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
        let name = format!("vis-test-{}", fastrand::u64(..));
        let paths = [scratch.root().join("beside"), scratch.work().join("inside"), elsewhere.path().join("in-tmp")];
        let mut streams = Vec::from(paths.each_ref().map(|path| UnixListener::bind(path).unwrap()));
        streams.push(UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name).unwrap()).unwrap());
        let datagrams = UnixDatagram::bind(scratch.root().join("log")).unwrap();
        scratch.shell(&format!("chmod -R 777 {}", elsewhere.path().display())).success();
        let (tcp_port, udp_port) = (tcp.local_addr().unwrap().port(), udp.local_addr().unwrap().port());
        let addresses = json!({
            "tcp": [AF_INET, SOCK_STREAM, ["127.0.0.1", tcp_port]],
            "tcp-any": [AF_INET, SOCK_STREAM, ["0.0.0.0", tcp_port]],
            "tcp-mapped": [libc::AF_INET6, SOCK_STREAM, ["::ffff:127.0.0.1", tcp_port]],
            "udp": [AF_INET, SOCK_DGRAM, ["127.0.0.1", udp_port]],
            "beside": [AF_UNIX, SOCK_STREAM, paths[0]],
            "inside": [AF_UNIX, SOCK_STREAM, paths[1]],
            "in-tmp": [AF_UNIX, SOCK_STREAM, paths[2]],
            "abstract": [AF_UNIX, SOCK_STREAM, format!("\0{name}")],
            "log": [AF_UNIX, SOCK_DGRAM, scratch.root().join("log")],
        });
        let turn = run(system, &scratch, &[bash(&format!("python3 sockets.py '{addresses}'"))], &[]);
        let output = turn.calls[0].ok();
        // A datagram to a port of the private loopback is sent, and lost.
        assert_eq!(
            output.lines().filter(|line| line.ends_with(" closed") && !line.starts_with("udp")).count(),
            8,
            "{output}"
        );
        tcp.set_nonblocking(true).and(udp.set_nonblocking(true)).and(datagrams.set_nonblocking(true)).unwrap();
        assert!(tcp.accept().is_err() && udp.recv(&mut [0; 8]).is_err() && datagrams.recv(&mut [0; 8]).is_err());
        assert!(streams.iter().all(|it| it.set_nonblocking(true).is_ok() && it.accept().is_err()));
    }
}

#[test]
fn a_service_that_was_refused_is_named_with_its_flag_and_a_server_that_is_down_is_not() {
    for system in System::all() {
        let site = Site::start();
        let steps = [bash(&format!("curl -sS {}", site.address)), bash("curl -sS 127.0.0.1:1")];
        let turn = run(system, &Scratch::new(), &steps, &[]);
        let denied = turn.record["denied_hosts"].as_array().unwrap();
        assert!(denied.len() == 1 && denied[0]["port"] == site.address.port(), "{denied:?}");
        let flag = denied[0]["flag"].as_str().unwrap();
        turn.calls[0].fails(flag);
        assert!(!turn.calls[1].block.to_string().contains("sandbox"), "{}", turn.calls[1].block);
        let words: Vec<_> = flag.split(' ').collect();
        run(system, &Scratch::new(), &steps[..1], &words).calls[0].ok();
    }
}

#[test]
#[ignore = "needs npm"]
fn node_sends_datagrams_and_passes_a_server_to_its_child() {
    let program = "const dgram = require('dgram'), net = require('net'), { fork } = require('child_process');
        if (process.send) process.on('message', (_, server) => server.on('connection', (it) => it.end('child')));
        if (process.send) process.send('ready');
        else {
            const udp = dgram.createSocket('udp4').on('message', (text) => {
                const child = fork(__filename).on('message', () => {
                    const server = net.createServer().listen(0, () => {
                        const { port } = server.address();
                        child.send('', server, () => server.close(() => net.connect(port).on('data', (answer) => {
                            console.log(`${text} ${answer}`);
                            child.kill();
                            process.exit();
                        })));
                    });
                });
            });
            udp.bind(0, () => dgram.createSocket('udp4').send('datagram', udp.address().port, 'localhost'));
        }";
    for system in System::all() {
        let scratch = Scratch::new();
        scratch.write("main.js", program);
        assert_eq!(run(system, &scratch, &[bash("timeout 60 node main.js")], &[]).calls[0].ok(), "datagram child\n");
    }
}

#[test]
fn a_check_meets_no_server_that_runs_old_code_or_holds_its_port() {
    let system = System::all()[0];
    let is_gone = ["--verify", "test ! -e /proc/$(cat $TMPDIR/pid)", "--verify-rounds", "0"];
    for change in [edit("sockets.py", "import os", "import os  # new"), bash("echo >> sockets.py")] {
        run(system, &with_sockets(), &[bash(SERVE), change], &is_gone);
    }
    let takes_port = "python3 -c \"import json, os, socket
socket.create_server(tuple(json.load(open(os.environ['TMPDIR'] + '/addresses.json'))['tcp'][2]))\"";
    let turn = run(system, &with_sockets(), &[bash(SERVE)], &["--verify", takes_port, "--verify-rounds", "0"]);
    assert_eq!(turn.record["checks"][0]["verdict"], "passed");
}

#[test]
fn a_server_is_reached_under_the_machines_own_name() {
    let program = "import socket
for address in '', socket.gethostname():
    server = socket.create_server((address, 0))
    socket.create_connection((socket.gethostname(), server.getsockname()[1]), 30)";
    // As in Docker, the name is that of an address which is not loopback. All of this is in the test's own namespaces.
    let machine = "python3 -c \"$RAISE\" && hostname box && mount --bind hosts /etc/hosts";
    let raise = "import fcntl, socket, struct
any = socket.socket()
fcntl.ioctl(any, 0x8914, struct.pack('16sH22x', b'lo', 0x41))
fcntl.ioctl(any, 0x8916, struct.pack('16sHH4s16x', b'lo:1', 2, 0, socket.inet_aton('192.0.2.7')))";
    for limit in ["1000", "0"] {
        let scratch = Scratch::new().env("RAISE", raise);
        scratch.write("hosts", "127.0.0.1 localhost\n192.0.2.7 box\n");
        scratch.write("server.py", program);
        let call = "vis ext call bash '{\"command\": \"python3 server.py\"}'";
        scratch.write("run", format!("{machine} && echo {limit} > /proc/sys/user/max_mnt_namespaces && {call}"));
        scratch.shell("unshare -rnmu sh run").success();
    }
}

#[test]
#[ignore = "needs a JDK"]
fn java_attaches_to_itself_as_mockito_does() {
    let program = "class Attach { public static void main(String[] arguments) throws Exception {
        String pid = \"\" + ProcessHandle.current().pid();
        com.sun.tools.attach.VirtualMachine.attach(pid).getSystemProperties();
        java.nio.channels.ServerSocketChannel.open(java.net.StandardProtocolFamily.UNIX).bind(null);
        System.out.println(pid);
    } }";
    let built = Scratch::new();
    built.write("Attach.java", program);
    built.shell("javac Attach.java").success();
    for system in System::all() {
        let scratch = Scratch::new();
        scratch.write("Attach.class", built.read("Attach.class"));
        let output = run(system, &scratch, &[bash("java -Djdk.attach.allowAttachSelf Attach")], &[]).calls[0].ok();
        let pid: u32 = output.lines().last().unwrap().parse().unwrap();
        assert!(!std::fs::exists(format!("/tmp/.java_pid{pid}")).unwrap());
    }
}
