//! A home on a full disk: a small tmpfs, in a namespace of the test's own.

use crate::support::{ModelServer, Output, Reply, Scratch, Wire, shell_model};

/// `fill` takes all the room that is left, and `free` prints that in KiB.
const PRELUDE: &str = r#"set -eu -o pipefail; trap 'echo "failed: $BASH_COMMAND" >&2' ERR
    mkdir ../disk; mount -t tmpfs -o size=48m none ../disk; export VIS_HOME=$(realpath ../disk)/home
    fill() { ! cat /dev/zero >> ../disk/filler 2> /dev/null; }
    free() { df -k --output=avail ../disk | tail -1; }
    names() { vis sessions list --all --jq 'map(.name) | sort | join(" ")'; }
    sound() { python3 -c 'import sqlite3, sys; print(*sqlite3.connect(sys.argv[1]).execute("PRAGMA integrity_check"))' \
        $VIS_HOME/vis.db | grep -qx "('ok',)"; }
    reads() { vis sessions list --all; vis sessions read kept --json; vis sessions search marten
        vis sessions export --all; vis sessions diff kept; vis sessions usage; }
    vis turn --name kept 'echo marten > file' > /dev/null
"#;

fn on_small_disk(scratch: &Scratch, script: &str) -> Output {
    scratch.write("../script", format!("{PRELUDE}{script}"));
    scratch.shell("unshare -rm bash ../script").success()
}

fn numbers(output: &Output) -> Vec<u64> {
    output.stdout.split_whitespace().map(|number| number.parse().unwrap()).collect()
}

#[test]
fn reading_works_with_or_without_the_index_of_the_log_and_the_reserve() {
    let server = shell_model();
    let script = "git init -q; vis turn --draft --name drafted 'echo new > new' > /dev/null
        (reads; vis sessions diff drafted) > ../before
        for gone in none vis.db-shm 'vis.db-shm vis.db-reserve'; do
            (cd $VIS_HOME; rm -f $gone); fill; (reads; vis sessions diff drafted) | cmp - ../before
        done";
    on_small_disk(&server.scratch(), script);
}

#[test]
fn a_turn_fails_clearly_and_the_doctor_sees_why() {
    let server = shell_model();
    let script = r#"doctor() { vis doctor --jq '.[] | select(.name == "store") | .status, .detail' || echo exit $?; }
        doctor; fill; doctor
        vis turn true || echo exit $?
        VIS_HOME=../disk/new vis turn true || echo exit $?
        rm ../disk/filler; vis turn -s kept 'echo back'"#;
    let output = on_small_disk(&server.scratch(), script).says("vis sessions prune");
    let lines: Vec<_> = output.stdout.lines().map(|line| line.split([',', ';']).next().unwrap()).collect();
    assert_eq!(lines[0], "warning");
    assert_eq!(lines[2..8], ["fault", "its disk is full", "exit 1", "exit 1", "exit 1", "back"], "{output:#?}");
    assert_eq!(output.stderr.matches("the store's disk is full").count(), 2, "{output:#?}");
}

#[test]
fn a_turn_that_the_disk_filled_under_can_be_read_and_deleted() {
    let server = shell_model();
    let script = "vis turn --name dead --allow all 'cat /dev/zero > ../disk/filler' > /dev/null 2> ../said && exit 1
        grep -q 'disk is full' ../said; fill; reads > /dev/null; names
        vis sessions diff dead 2> ../said && exit 1; grep -q -i -e 'disk is full' -e 'no space' ../said
        vis sessions delete dead --yes > /dev/null; names; sound";
    assert_eq!(on_small_disk(&server.scratch(), script).stdout, "dead kept\nkept\n");
}

#[test]
fn deleting_gives_the_room_back_while_most_of_the_store_stays() {
    let server = shell_model();
    let script = r#"for name in a b c d; do
            vis turn --name $name "(echo secret-of-$name | rev; head -c 3000000 /dev/urandom) > $name" > /dev/null
            rm $name
        done
        vis sessions export kept c d > ../before
        vis sessions delete a --yes > /dev/null; free
        fill; vis sessions delete b --yes > /dev/null; free
        if grep -q -r -a -e a-fo-terces -e b-fo-terces $VIS_HOME; then exit 1; fi
        grep -q -a c-fo-terces $VIS_HOME/vis.db
        vis sessions export kept c d | cmp - ../before; sound
        # The log has room for this turn, and the database's holes then have none.
        vis turn --name e 'head -c 2000000 /dev/urandom > e' > /dev/null 2>&1 || true
        fill; vis sessions delete c --yes > /dev/null; sound; vis turn true > /dev/null"#;
    let [with_room, when_full] = numbers(&on_small_disk(&server.scratch(), script))[..] else { panic!() };
    assert!(with_room > (48 << 10) - 11_500 && when_full > 2400, "{with_room} {when_full}");
}

#[test]
fn copies_for_undo_leave_the_store_room_to_end_the_turn() {
    let server = shell_model();
    let script = "vis sessions prune --older-than 30d --yes; head -c 3000000 /dev/urandom > mine
        fill; truncate -s -3200K ../disk/filler
        vis turn --name tight 'echo junk > mine' > /dev/null || echo exit $?
        vis sessions list --jq '.[0].status'; stat -c %s mine
        rm mine; vis turn true > /dev/null";
    let output = on_small_disk(&server.scratch(), script).says("has no room for a copy of");
    assert_eq!(output.stdout, "exit 1\nfailed\n3000000\n");
}

#[test]
fn a_disk_that_turns_have_filled_is_freed_by_pruning() {
    let server = shell_model();
    let script = r#"head -c 38000000 /dev/zero > ../disk/filler
        while vis turn 'head -c 1500000 /dev/urandom > file' > /dev/null 2>&1; do :; done
        fill; vis sessions prune --older-than 0s --yes > /dev/null
        test -z "$(names)"; sound; echo $(du -sk $VIS_HOME | cut -f1) $(stat -c %s $VIS_HOME/vis.db)"#;
    let [home_kib, length] = numbers(&on_small_disk(&server.scratch(), script))[..] else { panic!() };
    assert!(home_kib < 1500 && length < 400_000, "{home_kib} {length}");
}

#[test]
fn a_session_far_larger_than_the_reserve_is_deleted_too() {
    let server = ModelServer::answering(Wire::Chat, |request| {
        let command = request.user_texts().pop().unwrap();
        let calls = if command.starts_with("seq") { 150 } else { 1 };
        match request.history().last().unwrap()["role"].as_str() {
            Some("tool") => Reply::text("done"),
            _ => Reply::calls((0..calls).map(|_| ("bash", serde_json::json!({"command": command})))),
        }
    });
    let script = r#"for turn in 1 2 3; do vis turn --name large 'seq 7001 8400' > /dev/null; done
        vis sessions search 7777 | grep -q .
        vis sessions prune --older-than 0 --yes; fill
        vis sessions delete large --yes > /dev/null; test "$(names)" = kept
        test -z "$(vis sessions search 7777)"; reads > /dev/null; sound; free"#;
    let scratch = server.scratch().env("VIS_CONTEXT_WINDOW", "10000000");
    assert!(numbers(&on_small_disk(&scratch, script))[0] > 2500);
}

#[test]
fn many_sessions_with_a_large_search_index_are_pruned() {
    let server = ModelServer::answering(Wire::Chat, |request| Reply::text(request.user_texts().concat()));
    let (scratch, mut random) = (server.scratch(), fastrand::Rng::with_seed(1));
    let mut job = || {
        let words: String = (0..1500).map(|_| format!("w{} ", random.u16(..))).collect();
        format!("{}\n", serde_json::json!({"prompt": words + "common"}))
    };
    scratch.write("../jobs", (0..200).map(|_| job()).collect::<String>());
    let script = r#"vis batch ../jobs > /dev/null
        for part in 0.1 0.7; do
            time=$(vis sessions list --all --jq "map(.modified_at) | sort | .[length * $part | floor]")
            left=$(vis sessions list --all --since $time)
            fill; vis sessions prune --older-than $time --yes > /dev/null
            test "$(vis sessions list --all)" = "$left"; sound
            test $(vis sessions search common --all | wc -l) = $(vis sessions list --all | grep -vc kept)
        done; free"#;
    let output = on_small_disk(&scratch, script);
    assert!(numbers(&output)[0] > 4000 && !output.stderr.contains("warning"), "{output:#?}");
}
