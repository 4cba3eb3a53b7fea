//! Crashes, and stores that are locked, full, damaged or not ours.

use std::time::Duration;

use serde_json::json;

use crate::support::{ModelServer, Reply, Wire, column, scale, wait_until_gone};

#[test]
fn after_kill_9_the_turn_is_interrupted_its_tools_are_gone_and_none_is_run_again() {
    let command = "echo ran >> runs; sleep 600 & echo $! > pid; wait";
    let calls = Reply::calls([("bash", json!({"command": "echo first"})), ("bash", json!({"command": command}))]);
    let server = ModelServer::start_with(Wire::Messages, [calls.thinking("plan").usage(50, 5), Reply::text("Back.")]);
    let scratch = server.scratch();
    let runner = scratch.start(&["turn", "go", "--name", "s"]);
    let pid = scratch.pid_in("pid");
    let mut follower = scratch.start(&["attach", "s"]);
    follower.until("turn.started");
    runner.signal(libc::SIGKILL);

    let turn = follower.finish().exits(1).last_turn();
    assert_eq!(
        json!([turn["status"], turn["error"]["kind"], turn["tokens"]["input"]]),
        json!(["interrupted", "interrupted", 50])
    );
    assert_eq!(column(&turn["content"], "status"), json!([null, "completed", "cancelled"]));
    wait_until_gone(pid);
    scratch.vis(&["turn", "go on", "-s", "s"]).success();
    assert!(server.requests()[1].tool_results()[1].contains("interrupted"));
    assert_eq!(scratch.read("runs"), b"ran\n");
}

/// `VIS_TEST_CRASHES=500` is the long form.
#[test]
fn a_crash_at_any_point_leaves_a_sound_store_and_a_session_that_goes_on() {
    let mut random = fastrand::Rng::with_seed(7);
    for round in 0..scale("VIS_TEST_CRASHES", 24) {
        let server = ModelServer::answering(Wire::ALL[round % 3], |request| {
            let calls = [
                ("bash", json!({"command": "echo x >> log"})),
                ("read", json!({"path": "log"})),
                ("read", json!({"path": "none"})),
            ];
            match request.tool_results().len() < 9 && request.user_texts().len() == 1 {
                true => Reply::calls(calls).thinking("a plan").saying("On it now."),
                false => Reply::text("That is all.").thinking("done"),
            }
        });
        let scratch = server.scratch();
        let mut runner = scratch.start(&["turn", "go", "--name", "s"]);
        // After some of the turn's events, and then anywhere in the work towards the next ones.
        (0..random.usize(0..40)).for_each(|_| _ = runner.next_event());
        std::thread::sleep(Duration::from_micros(random.u64(0..4000)));
        runner.signal(libc::SIGKILL);
        let printed = runner.finish().stdout;

        let whole_lines = printed.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        let stored = scratch.start(&["attach", "s"]).finish().stdout;
        for line in whole_lines.filter(|line| !line.contains("\"content.block.delta\"")) {
            assert!(stored.contains(line), "round {round}: {line} is not in\n{stored}");
        }
        assert_eq!(scratch.vis(&["turn", "go on", "--name", "s"]).success().stdout, "That is all.\n", "round {round}");
        let verdict: String = scratch.database().query_row("PRAGMA integrity_check", [], |row| row.get(0)).unwrap();
        assert_eq!(verdict, "ok", "round {round}");
    }
}

/// `VIS_TEST_LOCK_SECONDS=30` is the long form. The short one outlasts SQLite's usual 5 s.
#[test]
fn a_locked_store_delays_a_turn_and_does_not_fail_it() {
    let server = ModelServer::answering(Wire::Chat, |_| Reply::text("ok"));
    let scratch = server.scratch();
    scratch.vis(&["turn", "first"]).success();
    let holder = scratch.database();
    holder.execute_batch("BEGIN IMMEDIATE").unwrap();
    let delayed = scratch.start(&["turn", "second"]);
    assert_eq!(scratch.vis(&["sessions", "list", "--jq", "length"]).success().stdout, "1\n", "readers do not wait");
    std::thread::sleep(Duration::from_secs(scale("VIS_TEST_LOCK_SECONDS", 6) as u64));
    drop(holder);
    delayed.finish().success();
}

#[test]
fn a_full_disk_is_a_clear_error_and_destroys_nothing() {
    let server = ModelServer::start([Reply::text("Kept."), Reply::text("word ".repeat(400_000)), Reply::text("Back.")]);
    let scratch = server.scratch();
    scratch.vis(&["turn", "first", "--name", "s"]).success();
    // A limit on file size makes writes fail as a full disk does, and needs no privileges.
    let turn =
        scratch.shell("trap '' XFSZ; ulimit -f 1500; vis turn second -s s --json").exits(1).says("disk is full").json();
    assert_eq!((&turn["status"], &turn["error"]["kind"]), (&json!("failed"), &json!("store")));
    assert_eq!(scratch.vis(&["turn", "third", "-s", "s"]).success().stdout, "Back.\n");
    assert_eq!(server.requests()[2].assistant_texts(), ["Kept."]);
}

#[test]
fn a_store_that_is_damaged_newer_or_foreign_is_refused_untouched() {
    let server = ModelServer::answering(Wire::Chat, |_| Reply::text("ok"));
    let cases = [
        ("", "is damaged"),
        ("PRAGMA user_version = 99", "a newer vis"),
        ("PRAGMA application_id = 0", "another program"),
    ];
    for (change, problem) in cases {
        let scratch = server.scratch();
        scratch.vis(&["turn", "first"]).success();
        scratch.database().execute_batch(&format!("{change}; PRAGMA wal_checkpoint(TRUNCATE)")).unwrap();
        let path = scratch.vis_home().join("vis.db");
        let mut before = scratch.read(&path);
        if change.is_empty() {
            before[100..4000].fill(0xAB);
            scratch.write(&path, &before);
        }
        for args in [&["turn", "hi", "--json"][..], &["sessions", "list", "--json"]] {
            assert_eq!(scratch.vis(args).exits(1).says(problem).says("vis.db").json()["error"]["kind"], "store");
        }
        assert!(scratch.read(&path) == before, "{problem}");
        scratch.vis(&["turn", "hi", "--ephemeral"]).success();
    }
}

#[test]
fn the_log_stays_small_over_many_runs_and_loses_none() {
    let server = ModelServer::answering(Wire::Chat, |_| Reply::text("ok"));
    let scratch = server.scratch();
    for _ in 0..30 {
        scratch.vis(&["turn", "hi"]).success();
        assert!(scratch.vis_home().join("vis.db-wal").metadata().unwrap().len() < 2 << 20);
    }
    assert_eq!(scratch.vis(&["sessions", "search", "ok", "--all", "--jq", "length"]).success().stdout, "30\n");
}

#[test]
fn a_home_that_cannot_be_made_names_the_ways_out() {
    let server = ModelServer::start([]);
    server.scratch().env("VIS_HOME", "/proc/vis").vis(&["turn", "hi"]).exits(1).says("--ephemeral");
}
