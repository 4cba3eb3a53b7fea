//! `--progress` and `--quiet`

use std::io::{BufRead, BufReader};

use serde_json::json;

use crate::support::{Gate, ModelServer, Reply, Wire, assert_never_seen, made_up, shell_model};

fn bash(command: &str) -> Reply {
    Reply::call("bash", json!({"command": command}))
}

#[test]
fn each_call_check_and_retry_has_one_line_and_stdout_is_unchanged() {
    for format in ["text", "json", "jsonl"] {
        let replies =
            [bash("echo no; exit 3"), Reply::error(500, "oops"), Reply::text("first"), bash("touch made\n  true")];
        let server = ModelServer::start(replies.into_iter().chain([Reply::text("done")]));
        let scratch = server.scratch().env("CI", "true");
        let output = scratch.vis(&["turn", "go", "--verify", "test -e made", "--output", format]).success();
        let lines: Vec<_> = output.stderr.lines().collect();
        let starts = [
            "• bash echo no; exit 3",
            "  bash failed: no [",
            "warning: ",
            "• check failed: test -e made",
            "• bash touch made true",
            "• check passed: test -e made",
            "completed · 4 steps · ",
        ];
        assert_eq!(lines.len(), starts.len(), "{lines:#?}");
        assert!(lines.iter().zip(starts).all(|(line, start)| line.starts_with(start)), "{lines:#?}");
        assert!(lines[2].contains("trying again") && lines[6].ends_with("changed made"), "{lines:#?}");
        match format {
            "text" => assert_eq!(output.stdout, "done\n"),
            "json" => assert_eq!(output.json()["answer"], "done"),
            _ => assert_eq!(output.last_turn()["answer"], "done"),
        }
    }
}

#[test]
fn the_variable_ci_turns_it_on_and_the_last_flag_decides() {
    let server = shell_model();
    let cases: [(&str, &[&str], bool); 9] = [
        ("1", &[], true),
        ("woodpecker", &[], true),
        ("", &[], false),
        ("0", &[], false),
        ("False", &[], false),
        ("false", &["--progress"], true),
        ("true", &["--quiet"], false),
        ("true", &["--progress", "--quiet"], false),
        ("", &["--quiet", "--progress"], true),
    ];
    for (ci, flags, is_on) in cases {
        let output = server.scratch().env("CI", ci).vis(&[&["turn", "echo hi"], flags].concat()).success();
        assert_eq!(output.stderr.lines().count(), if is_on { 2 } else { 0 }, "{ci} {flags:?} {output:?}");
    }
}

#[test]
fn a_failed_turn_has_its_closing_line_and_quiet_keeps_the_error() {
    let server = shell_model();
    let (scratch, args) = (server.scratch().env("CI", "true"), ["turn", "true", "--require-change"]);
    scratch.vis(&args).exits(6).says("\nfailed (no_change) · 2 steps · ").says("\nerror: the turn changed no file");
    assert!(scratch.vis(&[&args[..], &["--quiet"]].concat()).exits(6).stderr.starts_with("error: "));
}

#[test]
fn a_terminal_gets_each_line_once_or_with_quiet_not_at_all() {
    for (flag, times) in [("--progress", 1), ("--quiet", 0)] {
        let server = ModelServer::start([bash("true").saying("Let me see"), Reply::text("all is well")]);
        let (code, screen) = server.scratch().at_terminal(&["turn", "go", flag]).finish();
        assert_eq!(code, Some(0));
        assert_eq!([screen.matches("• bash true").count(), screen.matches("2 steps").count()], [times; 2], "{screen}");
        assert!(screen.contains("Let me see\r\n") && screen.contains("all is well\r\n"), "{screen}");
        assert!(!screen.contains("00:00:0"), "it has a spinner: {screen}");
    }
}

#[test]
fn the_models_text_is_one_bounded_line_with_no_secret() {
    let secret = made_up(1, 32);
    let command = format!("echo {secret} \x1b[2J\necho {} {secret}; false", "long".repeat(5000));
    let server = ModelServer::start([bash(&command), Reply::call(&"x\n".repeat(20), json!({})), Reply::text(&secret)]);
    let server = server.lenient();
    let scratch = server.scratch().env("DEPLOY_TOKEN", &secret);
    let output = scratch.vis(&["turn", "go", "--progress", "--summary", "../tmp/summary.md"]).success();
    assert_eq!(output.stderr.lines().count(), 5, "{output:?}");
    assert!(output.stderr.lines().all(|line| line.len() < 300 && !line.contains('\x1b')), "{output:?}");
    assert_never_seen(&[&secret], &server, &scratch, &output);
}

#[test]
fn a_secret_in_a_changed_files_name_is_in_no_log_and_no_summary() {
    let (server, secret) = (shell_model(), made_up(2, 32));
    let scratch = server.scratch();
    scratch.write(".env", format!("DEPLOY_TOKEN={secret}\n"));
    scratch.write("../name", format!("of-{secret}"));
    let args = ["turn", "touch $(cat ../name)", "--allow", "all", "--progress", "--summary", "../s.md"];
    let output = scratch.vis(&[&args[..], &["--json"]].concat()).success();
    assert_eq!(output.json()["files_changed"], json!([format!("of-{secret}")]));
    let batch = scratch.vis_with_stdin(&["batch", "--allow", "all", "--progress"], "rm of-*").success();
    for text in
        [output.stderr, batch.stderr.replace("rm of-*", ""), String::from_utf8(scratch.read("../s.md")).unwrap()]
    {
        assert!(text.contains("of-") && !text.contains(&secret), "{text}");
    }
}

#[test]
fn each_line_of_a_batch_has_its_jobs_id() {
    let server = ModelServer::start([Reply::error(500, "oops"), bash("true"), Reply::text("a")]);
    server.push(Reply::error(500, "oops"));
    server.push(Reply::text("b"));
    let scratch = server.scratch().env("CI", "true");
    scratch.write("jobs", "{\"id\": \"one\\ntwo\", \"prompt\": \"a\"}\nb\n");
    let output = scratch.vis(&["batch", "jobs", "-j", "1", "--run-id", "r"]).success();
    let starts =
        ["warning: [one two] ", "[one two] • bash true", "[one two] completed · ", "warning: [2] ", "[2] completed · "];
    let lines: Vec<_> = output.stderr.lines().collect();
    assert!(lines.len() == 6 && lines.iter().zip(starts).all(|(line, start)| line.starts_with(start)), "{lines:#?}");
    assert_eq!(output.json_lines().len(), 2);

    scratch.vis(&["batch", "jobs", "--run-id", "r"]).success().says("[2] completed, replayed · ");
    assert_eq!(scratch.vis(&["batch", "jobs", "--run-id", "r", "--quiet"]).success().stderr, "");
}

/// This takes half a minute. Every job waits until the test has seen a line of each.
#[test]
fn a_long_wait_for_a_tool_a_check_or_the_model_shows_signs_of_life() {
    const WAIT: &str = "until test -e go; do sleep 0.2; done";
    let gate = Gate::new();
    let held = gate.clone();
    let server = ModelServer::answering(Wire::Chat, move |request| match request.user_texts()[0].as_str() {
        "tool" if request.tool_results().is_empty() => bash(WAIT),
        "model" => Reply::text("one two").held(&held),
        _ => Reply::text("done"),
    });
    let scratch = server.scratch();
    let jobs = [("tool", "true"), ("model", "true"), ("check", WAIT)];
    let jobs = jobs.map(|(id, check)| json!({"id": id, "prompt": id, "verify": check}).to_string());
    scratch.write("jobs", jobs.join("\n"));
    let mut child =
        scratch.command(&["batch", "jobs", "--progress", "--allow", "write", "--timeout", "4m"]).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let mut awaited = vec![
        ("[tool]   after ", format!(": still running bash {WAIT}")),
        ("[model]   after ", ": the model is still writing".into()),
        ("[check]   after ", ": still running the checks".into()),
    ];
    while !awaited.is_empty() {
        let line = lines.next().unwrap_or_else(|| panic!("no line for {awaited:?}"));
        awaited.retain(|(start, end)| !(line.starts_with(start) && line.ends_with(end)));
    }
    scratch.write("go", "");
    gate.open();
    assert!(lines.last().unwrap().starts_with("3 completed"));
    assert!(child.wait().unwrap().success());
}
