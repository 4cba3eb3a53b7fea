//! `vis sessions read`

use serde_json::{Value, json};

use crate::support::{ModelServer, Reply, Scratch, Wire};

fn turn(scratch: &Scratch, prompt: &str) -> Value {
    scratch.vis(&["turn", prompt, "--name", "s", "--json"]).json()
}

fn read(scratch: &Scratch, filter: &str) -> Value {
    scratch.vis(&["sessions", "read", "s", "--jq", filter]).success().json()
}

fn bash(command: &str) -> Reply {
    Reply::call("bash", json!({"command": command}))
}

/// The requests served, the offset and `has_more`; and stderr.
fn window(scratch: &Scratch, flags: &[&str]) -> (Value, String) {
    let filter = ".transcript | [(.turns | map(.request | tonumber)), .offset, .has_more]";
    let output = scratch.vis(&[&["sessions", "read", "s", "--jq", filter], flags].concat()).success();
    (output.json(), output.stderr)
}

#[test]
fn the_window_is_the_newest_turns_or_counts_from_the_oldest() {
    let scratch = ModelServer::answering(Wire::Chat, |_| Reply::text("ok")).scratch();
    (0..22).for_each(|number| _ = turn(&scratch, &number.to_string()));
    let numbers = |range: std::ops::Range<u32>| range.collect::<Vec<_>>();
    let (newest, note) = window(&scratch, &[]);
    assert_eq!(newest, json!([numbers(2..22), 2, true]));
    assert!(note.contains("20 of 22 turns") && note.contains("--all"), "{note}");
    assert!(window(&scratch, &["--offset", "1"]).1.contains("--offset 21"));
    for (flags, expected) in [
        (&["--all"][..], json!([numbers(0..22), 0, false])),
        (&["-n", "2"], json!([[20, 21], 20, true])),
        (&["--offset", "0", "-n", "2"], json!([[0, 1], 0, false])),
        (&["--offset", "20"], json!([[20, 21], 20, true])),
        (&["--offset", "99"], json!([[], 22, true])),
        (&["-n", "0"], json!([[], 22, true])),
    ] {
        assert_eq!(window(&scratch, flags), (expected, String::new()), "{flags:?}");
    }
}

#[test]
fn the_cap_in_bytes_cuts_the_far_end_and_always_leaves_a_turn() {
    // A record holds the text twice, as content and as answer.
    let scratch = ModelServer::answering(Wire::Chat, |_| Reply::text("x".repeat(200_000))).scratch();
    (0..3).for_each(|number| _ = turn(&scratch, &number.to_string()));
    let (newest, note) = window(&scratch, &["-n", "3"]);
    assert_eq!(newest, json!([[1, 2], 1, true]));
    assert!(note.contains("1 MiB"), "{note}");
    assert_eq!(read(&scratch, ".transcript.is_capped"), true);
    assert_eq!(window(&scratch, &["--offset", "0"]).0, json!([[0, 1], 0, false]));
    assert_eq!(window(&scratch, &["--max-bytes", "1"]), (json!([[2], 2, true]), String::new()));
    assert_eq!(window(&scratch, &["--all"]), (json!([[0, 1, 2], 0, false]), String::new()));
}

#[test]
fn failures_of_the_whole_session_are_grouped_by_cause() {
    let missing = |path| Reply::call("read", json!({"path": path}));
    let calls = [missing("a"), missing("e.rs"), bash("echo why; exit 3"), bash("exit 127"), bash("true")];
    let server =
        ModelServer::start(calls.into_iter().chain([Reply::text("done"), Reply::error(402, "no"), Reply::text("ok")]));
    let scratch = server.scratch();
    let turns = ["work", "fail", "fine"].map(|prompt| turn(&scratch, prompt));
    let report = scratch.vis(&["sessions", "read", "s", "-n", "1", "--json"]).success().json();
    let failures = &report["failures"];
    assert_eq!(failures.as_array().unwrap().len(), 5);
    assert_eq!((&failures[2]["tool"], &failures[2]["block_id"]), (&json!("bash"), &json!("b3")));
    assert!(failures[2]["message"].as_str().unwrap().starts_with("why\n"));
    assert_eq!(
        (&failures[4]["turn_id"], &failures[4]["message"]),
        (&turns[1]["turn_id"], &turns[1]["error"]["message"])
    );
    assert_eq!(
        read(&scratch, ".diagnosis | [.failure_count, .loops, (.causes | map([.tool // .kind, .count, .offset]))]"),
        json!([5, [], [["read", 2, 0], ["quota_exhausted", 1, 1], ["bash", 1, 0], ["bash", 1, 0]]])
    );
    assert_eq!(report["diagnosis"]["causes"][3]["message"], "why [The command exited with code 3.]");
    let text = scratch.vis(&["sessions", "read", "s"]).success().stdout;
    assert!(
        text.contains("> work\n") && text.contains("✗ bash exit 127\n") && text.contains("failed 2× read:"),
        "{text}"
    );
}

#[test]
fn a_loop_is_one_call_with_one_result_and_no_edit_between() {
    let write = |text| Reply::call("write", json!({"path": "f", "content": text}));
    let stuck = || bash("echo took $RANDOM ms; exit 1");
    let growing = || bash("echo more >> log; cat log");
    let looping = [stuck(), growing(), stuck(), growing(), stuck(), growing(), stuck(), Reply::text("stuck")];
    let working = [stuck(), write("a"), stuck(), write("b"), stuck(), stuck(), Reply::text("trying")];
    let scratch = ModelServer::start(looping.into_iter().chain(working)).scratch();
    turn(&scratch, "one");
    turn(&scratch, "two");
    assert_eq!(
        read(&scratch, ".diagnosis.loops | map([.offset, .block_id, .count, .status, .input.command])"),
        json!([[0, "b1", 4, "failed", "echo took $RANDOM ms; exit 1"]])
    );
    assert!(scratch.vis(&["sessions", "read", "s"]).stdout.contains("looped 4× bash echo took"));
}

#[test]
fn many_failures_are_all_counted_and_the_newest_listed() {
    let calls = (0..105).map(|number| ("read", json!({"path": format!("missing-{number}")})));
    let scratch = ModelServer::start([Reply::calls(calls), Reply::text("done")]).scratch();
    turn(&scratch, "go");
    let filter = "[(.failures | length), .failures[0].block_id, .diagnosis.causes[0].count]";
    let cut = scratch.vis(&["sessions", "read", "s", "--jq", filter]).says("newest 100 of 105");
    assert_eq!(cut.json(), json!([100, "b6", 105]));
    assert_eq!(scratch.vis(&["sessions", "read", "s", "--all", "--jq", filter]).json(), json!([105, "b1", 105]));
}

#[test]
fn earlier_attempts_are_listed_and_paid_for() {
    let refusal = || Reply::error(402, "no");
    let replies = [bash("true").usage(100, 10), refusal(), refusal(), Reply::text("ok").usage(7, 1)];
    let scratch = ModelServer::start(replies).scratch();
    let run =
        |model| scratch.vis(&["turn", "go", "--name", "s", "--idempotency-key", "k", "-m", model, "--json"]).json();
    let id = ["openai-compatible/a", "openai-compatible/a", "openai-compatible/b"].map(run)[2]["turn_id"].clone();
    assert_eq!(
        read(&scratch, ".turn_retries | map([.turn_id, .attempt, .error.kind, .tokens.input])"),
        json!([[id, 1, "quota_exhausted", 100], [id, 2, "quota_exhausted", 0]])
    );
    assert_eq!(
        read(&scratch, "[.failures, .transcript.total, .usage.totals.tokens == .session.tokens]"),
        json!([[], 1, true])
    );
    assert_eq!(
        read(&scratch, ".usage.totals | [.turns, .iterations, .tool_calls, .tokens.input]"),
        json!([3, 2, 1, 107])
    );
    assert_eq!(
        read(&scratch, ".usage.by_model | map([.model, .tokens.output])"),
        json!([["openai-compatible/b", 1], ["openai-compatible/a", 10]])
    );
}

#[test]
fn stored_text_cannot_command_the_terminal() {
    let scratch =
        ModelServer::start([bash("printf 'x\\033]0;title\\007'; exit 1"), Reply::text("\x1b[2Jgone")]).scratch();
    turn(&scratch, "\x1b[31mred");
    let text = scratch.vis(&["sessions", "read", "s"]).success().stdout;
    assert!(text.contains("\\u001b[2Jgone") && !text.contains(['\x1b', '\x07']), "{text:?}");
}

#[test]
fn without_a_session_a_terminal_gets_a_picker_and_a_script_an_error() {
    let scratch = ModelServer::start([Reply::text("FIRST"), Reply::text("SECOND")]).scratch();
    scratch.vis(&["turn", "count apples"]).success();
    scratch.vis(&["turn", "weigh melons"]).success();
    scratch.vis(&["sessions", "read"]).exits(2).says("SESSION is missing");
    let mut terminal = scratch.at_terminal(&["sessions", "read"]);
    terminal.wait_for("apples");
    terminal.press("apls\r");
    let (code, shown) = terminal.finish();
    assert!(code == Some(0) && shown.contains("FIRST") && !shown.contains("SECOND"), "{shown}");
}

#[test]
fn a_fork_is_listed_by_its_parent_and_has_paid_for_nothing() {
    let scratch = ModelServer::start([Reply::text("ok")]).scratch();
    turn(&scratch, "one");
    let fork = scratch.vis(&["sessions", "fork", "s", "--json"]).success().json();
    assert_eq!(read(&scratch, "[.session_forks, .usage.totals.turns]"), json!([[fork], 1]));
    let filter = "[.session_forks, .usage.totals.turns, .transcript.total]";
    let of_fork = scratch.vis(&["sessions", "read", fork["id"].as_str().unwrap(), "--jq", filter]);
    assert_eq!(of_fork.json(), json!([[], 0, 1]));
}
