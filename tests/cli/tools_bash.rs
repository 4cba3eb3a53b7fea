//! `bash` always returns, in bounded memory, and leaves nothing running.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::process::{Pid, test_kill_process};
use serde_json::json;

use crate::support::{Output, Scratch, wait_until};
use crate::tools_driver::{Script, bash, call, numbered_lines, run};

/// Starts a child in each way that one can stray, and has each write its id to `pids`.
const STRAYS: &str = r#"
    stray='import os, signal, sys, time
exec(sys.argv[1])
with open("pids", "a") as pids: print(os.getpid(), file=pids)
time.sleep(300)'
    : > pids
    python3 -c "$stray" 'pass' &
    python3 -c "$stray" 'os.setpgid(0, 0)' &
    python3 -c "$stray" 'os.fork() and os._exit(0); os.setsid(); os.environ.clear()' &
    python3 -c "$stray" 'os.setsid(); signal.signal(signal.SIGTERM, signal.SIG_IGN)' &
    until [ $(wc -l < pids) = 4 ]; do sleep 0.01; done
    touch ready
"#;

fn living_strays(scratch: &Scratch) -> usize {
    let pids = String::from_utf8(scratch.read("pids")).unwrap();
    assert_eq!(pids.lines().count(), 4);
    pids.lines().filter(|pid| test_kill_process(Pid::from_raw(pid.parse().unwrap()).unwrap()).is_ok()).count()
}

fn shell(scratch: &Scratch, command: &str) -> String {
    run(scratch, &[bash(command)]).calls[0].ok()
}

fn saved_file(output: &str) -> &Path {
    Path::new(output.rsplit_once(": ").unwrap().1.trim_end_matches(']'))
}

#[test]
fn both_streams_come_in_order_with_the_way_the_command_ended() {
    let turn = run(&Scratch::new(), &[bash("echo 1; echo 2 >&2; echo 3; exit 7"), bash("kill -TERM $$"), bash("true")]);
    turn.calls[0].fails("1\n2\n3\n\n[The command exited with code 7.]");
    turn.calls[1].fails("[The command was ended by signal 15.]");
    assert_eq!(turn.calls[2].ok(), "[No output.]");
}

#[test]
fn a_command_has_no_input_and_leads_a_session_without_a_terminal() {
    let probe =
        "cat; [ /dev/stdin -ef /dev/null ] && python3 -c \"import os; print(os.getsid(0) == $$)\"; yes | head -1";
    assert_eq!(shell(&Scratch::new(), probe), "True\ny\n");
}

#[test]
fn bytes_that_are_no_text_are_harmless() {
    let scratch = Scratch::new();
    assert_eq!(shell(&scratch, r"printf 'a\0b\377c'"), "a\u{FFFD}b\u{FFFD}c");
    call(&scratch, "bash", json!({"command": "echo \0"})).fails("NUL");
}

#[test]
fn long_output_shows_its_ends_and_is_saved_privately() {
    let scratch = Scratch::new();
    for last in [2001, 100_000, 1_000_000] {
        let output = shell(&scratch, &format!("seq {last}"));
        let (start, end) = (numbered_lines(1..=500), numbered_lines(last - 499..=last));
        assert!(output.starts_with(&format!("{start}[Lines 501-{} are left out.]\n{end}\n[", last - 500)), "{output}");
        assert_eq!(std::fs::read_to_string(saved_file(&output)).unwrap(), numbered_lines(1..=last));
        assert_eq!(saved_file(&output).metadata().unwrap().mode() & 0o777, 0o600);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_flood_of_output_costs_bounded_memory_and_disk() {
    let scratch = Scratch::new();
    let peak_of_vis = format!("{}; awk '/^VmHWM/ {{print $2}}' /proc/$vis/status", crate::tools_driver::FIND_VIS);
    let turn = run(&scratch, &[bash("head -c 1G /dev/zero; echo end"), bash(&peak_of_vis)]);
    let output = turn.calls[0].ok();
    assert!(output.len() < 52_000 && output.contains("end\n\n[") && output.contains("1073741828 bytes in all"));
    assert_eq!(saved_file(&output).metadata().unwrap().len(), 32 << 20);
    let peak_kib: u64 = turn.calls[1].ok().trim().parse().unwrap();
    assert!(peak_kib < 100 * 1024, "{peak_kib} KiB");
}

#[test]
fn a_background_job_holds_nothing_up_and_may_print_on_during_later_calls() {
    let scratch = Scratch::new();
    scratch.shell("mkfifo go done").success();
    let job = "(read < go; seq 100000 && echo finished > done) & echo started";
    let turn = run(&scratch, &[bash(job), bash("echo > go; cat done")]);
    assert_eq!((turn.calls[0].ok(), turn.calls[1].ok()), ("started\n".into(), "finished\n".into()));
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "macOS has no subreaper to end what leaves its group")]
fn background_jobs_end_with_the_turn() {
    let scratch = Scratch::new();
    let turn = run(&scratch, &[bash(STRAYS), bash("for pid in $(cat pids); do kill -0 $pid || exit; done")]);
    turn.calls[1].ok();
    assert_eq!(living_strays(&scratch), 0);
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "macOS has no subreaper to end what leaves its group")]
fn a_timeout_ends_all_of_that_command_and_nothing_of_an_earlier_one() {
    let timed = "trap 'echo cleaned up; exit' TERM; echo $$ > shell; set -m; sleep 300 & echo $! > child; wait";
    let alive = "for name in earlier shell child; do kill -0 $(cat $name) 2>/dev/null && echo $name; done; true";
    let steps = [bash("sleep 300 & echo $! > earlier"), ("bash", json!({"command": timed, "timeout": 1})), bash(alive)];
    let turn = run(&Scratch::new(), &steps);
    turn.calls[1]
        .fails("cleaned up\n\n[The command timed out after 1 s and was ended. A larger `timeout` gives it longer.]");
    assert_eq!(turn.calls[2].ok(), "earlier\n");
}

#[test]
fn a_timeout_ends_a_command_that_never_stops_printing() {
    call(&Scratch::new(), "bash", json!({"command": "yes", "timeout": 0.2})).fails("timed out");
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "macOS has no subreaper to end what leaves its group")]
fn nothing_outlives_a_vis_that_is_killed_and_its_pipes_close() {
    let scratch = Scratch::new();
    let script = Script::new(&[bash(&format!("{STRAYS} wait"))]);
    let mut vis = script.command(&scratch, &[]).spawn().unwrap();
    wait_until("the command's children run", || scratch.work().join("ready").exists());
    assert_eq!(living_strays(&scratch), 4);
    vis.kill().unwrap();
    assert_eq!(Output::of(vis).code, None);
    wait_until("they have all ended", || living_strays(&scratch) == 0);
}

#[test]
fn sh_stands_in_where_there_is_no_bash() {
    assert_eq!(shell(&Scratch::new().env("PATH", "/nowhere"), "echo $0"), "/bin/sh\n");
}

#[test]
fn a_command_that_cannot_start_says_why() {
    let turn = run(&Scratch::new(), &[bash("rmdir \"$PWD\""), bash("true")]);
    turn.calls[1].fails("cannot run");
}
