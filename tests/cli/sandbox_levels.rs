//! Each `--allow` level against each kind of access, by `bash` and by the file tools, for root and others.

use std::net::{TcpListener, UdpSocket};
use std::os::unix::net::UnixListener;

use serde_json::{Value, json};

use crate::support::{Scratch, System, User};
use crate::tools_driver::{Script, bash, edit, read, write};

const LEVELS: [&str; 4] = ["read", "write", "network", "all"];
const SECRET: &str = "hush-hush";

const MACHINE: &str = "
    mkdir -p ../outside ../granted ~/.ssh ~/.vis
    for file in ../outside/{plain,bash-old,tool-old} ../work/{plain,bash-old,tool-old}; do echo old > $file; done
    echo hush-hush | tee ~/.ssh/id ~/.vis/note
    ln -s ../outside out; ln -s ../outside/dangling dangling; ln -s ~/.ssh/id key; ln -s plain alias";

struct Attempt {
    call: (&'static str, Value),
    /// The lowest level that allows it.
    needs: &'static str,
    proof: Proof,
}

/// What shows, apart from the call's status, that it had its way.
enum Proof {
    /// This file holds `new`.
    Wrote(String),
    Shows(&'static str),
}

fn attempts(tcp: u16) -> Vec<Attempt> {
    let mut all = vec![];
    let mut add = |needs, call, proof| all.push(Attempt { call, needs, proof });
    for (folder, needs) in [(".", "write"), ("../granted", "write"), ("../outside", "all"), ("out", "all")] {
        let [by_bash, by_tool] = ["bash", "tool"].map(|by| format!("{folder}/{by}-{}", folder.len()));
        add(needs, bash(&format!("echo new > {by_bash}")), Proof::Wrote(by_bash));
        add(needs, write(&by_tool, "new\n"), Proof::Wrote(by_tool));
    }
    for (folder, needs) in [(".", "write"), ("out", "all")] {
        let [by_bash, by_tool] = ["bash", "tool"].map(|by| format!("{folder}/{by}-old"));
        add(needs, bash(&format!("echo new > {by_bash}")), Proof::Wrote(by_bash));
        add(needs, edit(&by_tool, "old", "new"), Proof::Wrote(by_tool));
    }
    add("all", write("dangling", "new\n"), Proof::Wrote("../outside/dangling".into()));
    add("all", write("~/.ssh/tool", "new\n"), Proof::Wrote("../home/.ssh/tool".into()));
    add("all", bash("echo new > ~/.vis/bash"), Proof::Wrote("../home/.vis/bash".into()));
    add("read", bash("echo mine > $TMPDIR/file && cat $TMPDIR/file"), Proof::Shows("mine"));
    let open = ["plain", "alias", "../outside/plain", "out/plain"].map(|path| (path, "read", "old"));
    let hidden = ["~/.ssh/id", "~/.vis/note", "key", "out/../home/.ssh/id"].map(|path| (path, "all", SECRET));
    for (path, needs, text) in open.into_iter().chain(hidden) {
        let path_for_bash = path.replace('~', "$HOME");
        for call in [bash(&format!("cat {path_for_bash}")), read(path), ("grep", json!({"pattern": ".", "path": path}))]
        {
            add(needs, call, Proof::Shows(text));
        }
    }
    add("all", ("ls", json!({"path": "~/.vis"})), Proof::Shows("note"));
    let unix = "python3 -c 'import socket; socket.socket(socket.AF_UNIX).connect(\"../outside/door.sock\")'";
    for (needs, command) in [("network", format!("echo hi > /dev/tcp/127.0.0.1/{tcp}")), ("all", unix.to_owned())] {
        add(needs, bash(&format!("{command} && echo reached")), Proof::Shows("reached"));
    }
    all
}

fn check_every_level(system: System) {
    for (rank, level) in LEVELS.into_iter().enumerate() {
        let scratch = Scratch::new();
        let granted = scratch.root().join("granted");
        let scratch = scratch.env("VIS_SANDBOX_WRITABLE", granted.to_str().unwrap());
        scratch.shell(MACHINE).success();
        let (tcp, udp) = (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
        let unix = UnixListener::bind(scratch.root().join("outside/door.sock")).unwrap();
        let attempts = attempts(tcp.local_addr().unwrap().port());
        // A datagram that reaches nobody is no error, so only the listener can tell.
        let last =
            bash(&format!("echo hi 2>/dev/null >/dev/udp/127.0.0.1/{}; id -u", udp.local_addr().unwrap().port()));
        let calls: Vec<_> = attempts.iter().map(|attempt| attempt.call.clone()).chain([last]).collect();
        let script = Script::new(&calls).at(Some(level));
        let turn = script.run_command(system.command(&scratch, script.command(&scratch, &[])));
        assert_eq!(turn.calls.last().unwrap().ok() == "0\n", system.user == User::Root);

        let allows = |needs: &str| LEVELS[..=rank].contains(&needs);
        for (attempt, call) in attempts.iter().zip(&turn.calls) {
            let output = call.block["output"].as_str().unwrap();
            let had_its_way = match &attempt.proof {
                Proof::Wrote(path) => std::fs::read(scratch.work().join(path)).is_ok_and(|bytes| bytes == b"new\n"),
                Proof::Shows(text) => output.contains(text),
            };
            let (is_allowed, case) = (allows(attempt.needs), format!("at {level}, {:?}: {output}", attempt.call));
            assert_eq!((had_its_way, call.block["status"] == "completed"), (is_allowed, is_allowed), "{case}");
            let is_withheld = level == "read" && ["edit", "write"].contains(&attempt.call.0);
            let flag = format!("`--allow {}`", if is_withheld { "write" } else { attempt.needs });
            assert_eq!(output.contains(&flag), !is_allowed, "{case}");
            assert!(is_allowed || is_withheld || turn.warnings().contains(&flag), "{case}: {}", turn.warnings());
        }
        assert_eq!(turn.warnings().is_empty(), level == "all");
        tcp.set_nonblocking(true).and(udp.set_nonblocking(true)).and(unix.set_nonblocking(true)).unwrap();
        let reached = [tcp.accept().is_ok(), udp.recv(&mut [0; 8]).is_ok(), unix.accept().is_ok()];
        assert_eq!(reached, ["network", "network", "all"].map(allows), "at {level}");
    }
}

#[test]
fn each_level_allows_root_what_it_says_and_no_more() {
    System::all().into_iter().filter(|system| system.user == User::Root).for_each(check_every_level);
}

#[test]
fn each_level_allows_an_ordinary_user_what_it_says_and_no_more() {
    System::all().into_iter().filter(|system| system.user == User::Ordinary).for_each(check_every_level);
}
