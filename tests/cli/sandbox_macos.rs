//! The Seatbelt sandbox. Every file and listener here is the test's own.

use std::fs;
use std::net::TcpListener;
use std::os::unix::net::UnixListener;

use crate::support::{Scratch, Site, tree, wait_until};
use crate::tools_driver::{Script, bash, run_confined};

const REFUSED: &str = "Operation not permitted";

fn python(code: &str) -> (&'static str, serde_json::Value) {
    bash(&format!("python3 -c 'import os, socket; {code}'"))
}

#[test]
fn the_probe_passes_and_is_run_again_only_for_other_versions() {
    let scratch = Scratch::new();
    let record = scratch.root().join("home/Library/Caches/vis/seatbelt-probe");
    let turn = run_confined(&scratch, &[bash("echo hello"), bash(&format!("echo > {}", record.display()))]);
    assert_eq!(turn.calls[0].ok(), "hello\n");
    turn.calls[1].fails(REFUSED);
    let (versions, written) = (fs::read(&record).unwrap(), record.metadata().unwrap().modified().unwrap());
    run_confined(&scratch, &[]);
    assert_eq!(record.metadata().unwrap().modified().unwrap(), written);
    fs::write(&record, "vis 0.0.1").unwrap();
    run_confined(&scratch, &[]);
    assert_eq!(fs::read(&record).unwrap(), versions);
}

#[test]
fn bash_is_withheld_where_the_probe_fails() {
    let (scratch, script) = (Scratch::new(), Script::new(&[]).at(None));
    let vis = script.command(&scratch, &[]);
    // A process that is in one sandbox cannot enter another.
    let mut nested = scratch.program("/usr/bin/sandbox-exec");
    nested.args(["-p", "(version 1)(allow default)(deny nvram*)"]).arg(vis.get_program()).args(vis.get_args());
    nested.envs(vis.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let warnings = script.run_command(nested).warnings();
    assert!(warnings.contains("`bash` is withheld") && warnings.contains("failed its probe"), "{warnings}");
}

#[test]
fn the_workspace_and_the_temporary_folder_can_be_changed_and_nothing_else() {
    let scratch = Scratch::new();
    let file = scratch.write("../outside/file", "kept");
    let before = (tree(file.parent().unwrap()), file.metadata().unwrap().modified().unwrap());
    let work = "echo a > a && mkdir d && mv a d && chmod +x d/a && cp d/a $TMPDIR && cat <(cat $TMPDIR/a) >/dev/stdout";
    let changes = ["echo >>", "rm", "chmod 777", "touch -t 200001010000", "xattr -w name value"];
    let mut steps = Vec::from(changes.map(|change| bash(&format!("{change} ../outside/file"))));
    steps.extend([bash("ln ../outside/file link && echo >> link"), bash("mv ../work $TMPDIR"), bash(work)]);
    let mut turn = run_confined(&scratch, &steps);
    assert_eq!(turn.calls.pop().unwrap().ok(), "a\n");
    turn.calls.iter().for_each(|call| call.fails(REFUSED));
    turn.calls[0].fails("sandbox.writable");
    assert_eq!((tree(file.parent().unwrap()), file.metadata().unwrap().modified().unwrap()), before);
    Script::new(&[bash("touch b")]).at(Some("read")).run(&scratch, &[]).calls[0].fails("--allow write");
}

#[test]
fn credentials_in_the_workspace_stay_hidden_whatever_is_moved() {
    let scratch = Scratch::new();
    let home = scratch.work().join("a \")) (allow default) ;/home");
    let scratch = scratch.env("HOME", home.to_str().unwrap());
    scratch.write(home.join(".ssh/notes"), "private words");
    let attempts = ["cat ~/.ssh/notes", "cat ~/.SSH/notes", "mv ~ moved", "mv a* moved", "ln ~/.ssh/notes link"];
    let mut steps = Vec::from(attempts.map(bash));
    steps.extend([bash("mkdir ~/.AWS"), bash("touch ~/new")]);
    let mut turn = run_confined(&scratch, &steps);
    turn.calls.pop().unwrap().ok();
    turn.calls.iter().for_each(|call| call.fails(REFUSED));
    assert!(!turn.record.to_string().contains("private words"));
}

#[test]
fn commands_reach_and_signal_each_other_and_have_terminals() {
    let serve = "python3 -c 'import os, socket, time
unix = socket.socket(socket.AF_UNIX); unix.bind(\"unix\"); unix.listen()
tcp = socket.create_server((\"127.0.0.1\", 0)); print(tcp.getsockname()[1], flush=True); time.sleep(600)' > port &
        echo $! > pid; until [ -s port ]; do kill -0 $! && sleep 0.02 || exit; done";
    let steps = [
        bash(serve),
        python(r#"socket.create_connection(("localhost", int(open("port").read())))"#),
        python(r#"socket.socket(socket.AF_UNIX).connect("unix")"#),
        python(r#"a, b = os.openpty(); os.write(a, b"hi\n"); assert os.read(b, 3) == b"hi\n""#),
        python("import multiprocessing; multiprocessing.Manager().dict()"),
        bash("git init -q && kill $(cat pid)"),
    ];
    run_confined(&Scratch::new(), &steps).calls.iter().for_each(|call| drop(call.ok()));
}

#[test]
fn the_machines_services_are_closed_unless_they_are_listed() {
    let (scratch, site) = (Scratch::new(), Site::start());
    let unlisted = TcpListener::bind("127.0.0.1:0").unwrap();
    let _beside = UnixListener::bind(scratch.root().join("s")).unwrap();
    let connect = |port| python(&format!(r#"socket.create_connection(("127.0.0.1", {port}))"#));
    let steps = [
        connect(site.address.port()),
        connect(unlisted.local_addr().unwrap().port()),
        python(r#"socket.socket(socket.AF_UNIX).connect("../s")"#),
    ];
    run_confined(&scratch, &steps).calls.iter().for_each(|call| call.fails(REFUSED));
    let turn = Script::new(&steps).at(None).run(&scratch, &["--allow-host", &site.address.to_string()]);
    turn.calls[0].ok();
    turn.calls[1..].iter().for_each(|call| call.fails(REFUSED));
    let turn = Script::new(&steps).at(Some("network")).run(&scratch, &[]);
    turn.calls[1].ok();
    turn.calls[2].fails(REFUSED);
}

#[test]
fn a_process_outside_cannot_be_signalled() {
    let scratch = Scratch::new();
    let mut outside = scratch.program("sleep").arg("600").spawn().unwrap();
    let turn = run_confined(&scratch, &[bash(&format!("kill {}", outside.id()))]);
    let has_survived = outside.try_wait().unwrap().is_none();
    outside.kill().and_then(|()| outside.wait()).unwrap();
    assert!(has_survived);
    turn.calls[0].fails(REFUSED);
}

#[test]
fn a_process_that_left_its_group_ends_with_the_turn() {
    let daemon = "python3 -c 'import os, time; os.setsid(); print(os.getpid(), flush=True); time.sleep(600)' > pid &
        until [ -s pid ]; do kill -0 $! && sleep 0.02 || exit; done; cat pid";
    let pid = run_confined(&Scratch::new(), &[bash(daemon)]).calls[0].ok().trim().parse().unwrap();
    let pid = rustix::process::Pid::from_raw(pid).unwrap();
    wait_until("the daemon has ended", || rustix::process::test_kill_process(pid).is_err());
}

#[test]
fn a_cache_is_copied_for_the_first_command_that_names_its_toolchain() {
    let scratch = Scratch::new();
    let index = scratch.write("../home/.npm/_cacache/index-v5/entry", "known\n");
    let steps = [
        bash("test ! -e $npm_config_cache"),
        bash(": npm install; cd $npm_config_cache/_cacache/index-v5 && cat entry && echo more >> entry"),
    ];
    let turn = run_confined(&scratch, &steps);
    turn.calls[0].ok();
    assert_eq!(turn.calls[1].ok(), "known\n");
    assert_eq!(scratch.read(index), b"known\n");
}
