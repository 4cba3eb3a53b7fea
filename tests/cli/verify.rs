//! `--verify` and its companions.

use serde_json::{Value, json};

use crate::support::{ModelServer, Reply, Wire};

fn bash(command: &str) -> Reply {
    Reply::call("bash", json!({"command": command}))
}

#[test]
fn a_failure_goes_back_until_every_command_passes_on_the_final_files() {
    for wire in Wire::ALL {
        let done = |text| Reply::text(text).thinking("so");
        let replies =
            [bash("touch a"), done("one"), bash("rm a; touch b"), done("two"), bash("touch a"), done("three")];
        let server = ModelServer::start_with(wire, replies.into_iter().chain([Reply::text("later")]));
        let scratch = server.scratch();
        let noisy = "seq 100000; ls b";
        let turn = scratch.vis(&["turn", "fix", "--verify", "ls a", "--verify", noisy, "--json"]).success().json();
        assert_eq!(
            turn["checks"],
            json!([{"name": "ls a", "verdict": "passed"}, {"name": noisy, "verdict": "passed"}])
        );
        assert_eq!((&turn["answer"], &turn["files_changed"]), (&json!("three"), &json!(["a", "b"])));
        scratch.vis(&["turn", "-c", "more"]).success();

        let requests = server.requests();
        let told = requests[5].user_texts();
        assert!(
            told[1].contains("100000\nls: cannot access 'b'") && told[1].contains("code 2") && told[1].len() < 10_000
        );
        assert!(told[2].contains("`ls a` failed") && !told[2].contains("seq"), "{told:?}");
        assert!(requests[6].history().starts_with(requests[5].history()), "{wire:?}");
    }
}

#[test]
fn a_command_that_never_passes_is_exit_6_with_the_answer_kept() {
    for (rounds, requests) in [(&[][..], 4), (&["--verify-rounds", "1"], 2), (&["--verify-rounds", "0"], 1)] {
        let server = ModelServer::answering(Wire::Chat, |_| Reply::text("done"));
        let args = [&["turn", "fix", "--json", "--fail-on-check", "--verify", "echo 3 broken | tr b B; false"], rounds]
            .concat();
        let turn = server.scratch().vis(&args).exits(6).says("3 Broken").json();
        assert_eq!((&turn["error"]["kind"], &turn["answer"]), (&json!("check_failed"), &json!("done")));
        assert_eq!((&turn["checks"][0]["verdict"], server.requests().len()), (&json!("failed"), requests));
    }
}

#[test]
fn verify_first_asks_the_model_only_if_something_fails() {
    let server = ModelServer::start([bash("touch ok"), Reply::text("fixed"), Reply::text("hello")]);
    let scratch = server.scratch();
    let args = ["turn", "--name", "n", "--verify", "ls ok", "--verify-first", "--json"];
    assert_eq!(scratch.vis(&[&args[..], &["fix"]].concat()).success().json()["answer"], "fixed");
    assert!(server.requests()[0].user_texts()[1].contains("cannot access 'ok'"));

    let turn = scratch.vis(&[&args[..], &["fix anew"]].concat()).success().json();
    assert_eq!((&turn["iteration_count"], &turn["answer"]), (&json!(0), &Value::Null));
    assert_eq!((&turn["checks"][0]["verdict"], server.requests().len()), (&json!("passed"), 2));
    scratch.vis(&["turn", "-c", "hi"]).success();
    assert!(!server.requests()[2].user_texts().contains(&"fix anew".into()));
    scratch.vis(&["turn", "fix", "--verify-first"]).exits(2).says("--verify");
    scratch.vis(&["turn", "fix", "--verify", " "]).exits(2);
}

#[test]
fn the_command_runs_in_the_sandbox_until_that_is_widened() {
    let server = ModelServer::answering(Wire::Chat, |_| Reply::text("done"));
    let scratch = server.scratch();
    let args = ["turn", "fix", "--verify-rounds", "0", "--verify"];
    scratch.vis(&[&args[..], &["touch ../outside"]].concat()).exits(6).says("--verify-allow all");
    assert!(!scratch.root().join("outside").exists());
    scratch.vis(&[&args[..], &["touch ../outside", "--verify-allow", "all"]].concat()).success();

    let building = [&args[..], &["touch built", "--allow", "read", "--jq", ".files_changed"]].concat();
    scratch.vis(&building).exits(6).says("--verify-allow write");
    assert_eq!(scratch.vis(&[&building[..], &["--verify-allow", "write"]].concat()).success().stdout, "[\"built\"]\n");
}

#[test]
fn nothing_that_the_model_left_running_outlasts_the_check() {
    let server = ModelServer::start([bash("sleep 600 >/dev/null & echo $! > pid"), Reply::text("done")]);
    let gone = "test -s pid && ! kill -0 $(cat pid)";
    server.scratch().vis(&["turn", "fix", "--verify", gone, "--verify-rounds", "0"]).success();
}

#[test]
fn a_signal_ends_the_command_with_the_turn() {
    let scratch = ModelServer::start([Reply::text("done")]).scratch();
    let running = scratch.start(&["turn", "fix", "--verify", "echo $$ > pid; exec sleep 600"]);
    let pid = scratch.pid_in("pid");
    running.signal(libc::SIGINT);
    assert_eq!(running.finish().exits(130).last_turn()["checks"], json!([]));
    crate::support::wait_until_gone(pid);
}

#[test]
fn the_output_is_that_of_the_round_that_passed() {
    let server = ModelServer::start([Reply::text("1"), bash("touch ok"), Reply::text("yes"), Reply::text("2")]);
    let args = ["turn", "fix", "--verify", "ls ok", "--schema", r#"{"type": "integer"}"#];
    assert_eq!(server.scratch().vis(&args).success().stdout, "2\n");
}

#[cfg(target_os = "linux")]
#[test]
fn only_a_check_that_the_sandbox_has_stopped_gets_no_rounds() {
    let site = crate::support::Site::start();
    let fetch = format!("curl -sS http://{}/", site.address);
    let write = "python3 -c 'open(\"../outside\", \"w\")'";
    for system in crate::support::System::all() {
        for (check, flags, named) in [
            ("touch ../outside", &[][..], Some("--verify-allow all")),
            (write, &["--verify-first"], Some("--verify-allow all")),
            ("touch built", &["--allow", "read"], Some("--verify-allow write")),
            (&fetch, &[], Some("--allow-host")),
            ("echo 'test_login failed: Permission denied'; false", &[], None),
            ("echo 'GET /admin/users: Permission denied'; false", &[], None),
            ("touch plain; ./plain", &[], None),
            ("echo \"AssertionError: 'Could not resolve host: db.example.com' != 'ok'\"; false", &[], None),
            ("touch ../outside; echo 'AssertionError: 4 != 5'; false", &[], None),
            ("echo 'no row for db.example.com'; false", &[], None),
            (&format!("{fetch} 2>/dev/null; echo 2 tests failed; false"), &[], None),
        ] {
            let server = ModelServer::answering(Wire::Chat, |_| Reply::text("done"));
            let scratch = server.scratch();
            let args = [&["turn", "fix", "--json", "--verify-rounds", "1", "--verify", check], flags].concat();
            let output = crate::support::Output::of(system.command(&scratch, scratch.command(&args)).spawn().unwrap());
            let error = output.exits(6).json()["error"].take();
            let requests = if named.is_some() { usize::from(flags != ["--verify-first"]) } else { 2 };
            assert_eq!(server.requests().len(), requests, "{check}: {error}");
            assert!(named.is_none_or(|flag| error["hint"].as_str().unwrap().contains(flag)), "{check}: {error}");
        }
    }
}
