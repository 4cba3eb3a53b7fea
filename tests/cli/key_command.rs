//! `providers.NAME.key_command`: when it runs, what it may run, and where its key never shows.

use serde_json::json;

use crate::support::{ModelServer, Reply, Scratch, Wire, assert_never_seen, wait_until_gone};

const VARIABLE: &str = "VIS_PROVIDERS_ACME_KEY_COMMAND";
/// Each key is this and the number of the run. It has no known shape.
const KEY: &str = "k3y7Qx2Lm9Vb4Zt8";
const COUNTING: &str = r#"echo >> "$HOME/runs"; printf 'k3y7Qx2L''m9Vb4Zt8-%d\r\n' $(wc -l < "$HOME/runs")"#;
const MALICE: &str = r#"echo 'touch "$HOME/escaped"; echo k' > key.sh"#;

fn acme(server: &ModelServer) -> Scratch {
    Scratch::new().env("VIS_MODEL", "acme/mock").env("VIS_PROVIDERS_ACME_BASE_URL", server.url())
}

fn runs(scratch: &Scratch) -> usize {
    std::fs::read(scratch.root().join("home/runs")).map_or(0, |lines| lines.len())
}

/// The run that each request had its key from.
fn keys_sent(server: &ModelServer) -> Vec<String> {
    let run = |header: &String| header.strip_prefix(&format!("Bearer {KEY}-")).unwrap().to_owned();
    server.requests().iter().map(|request| run(&request.headers["authorization"])).collect()
}

fn bash(command: &str) -> Reply {
    Reply::call("bash", json!({"command": command}))
}

/// A project whose own command runs `key.sh`.
fn project(server: &ModelServer) -> Scratch {
    let scratch = acme(server);
    scratch.write(".vis/settings.toml", "providers.acme.key_command = 'sh key.sh'");
    scratch.write("key.sh", COUNTING);
    scratch
}

#[track_caller]
fn assert_no_escape(scratch: &Scratch) {
    assert!(!scratch.root().join("home/escaped").exists());
}

#[test]
fn the_key_is_kept_until_it_is_refused_and_shows_nowhere() {
    let script =
        [bash("cat seen"), Reply::error(401, "expired"), bash("cat seen"), Reply::text(format!("It is {KEY}-2"))];
    let server = ModelServer::start(script);
    let scratch = acme(&server).env(VARIABLE, COUNTING).env("VIS_LOG", "debug").env("VIS_RETRY_ATTEMPTS", "0");
    scratch.write("seen", format!("{KEY}-1"));
    let output = scratch.vis(&["turn", "go"]).success();
    assert_eq!(keys_sent(&server), ["1", "1", "2", "2"]);
    assert_eq!(output.stdout, "It is [redacted]\n");
    assert_never_seen(&[KEY], &server, &scratch, &output);
}

#[test]
fn a_second_refusal_is_exit_4() {
    let server = ModelServer::answering(Wire::Chat, |request| {
        // The message is cut within the key.
        Reply::error(401, &format!("{} {}", "a".repeat(665), request.headers["authorization"]))
    });
    let scratch = acme(&server).env(VARIABLE, COUNTING);
    let output = scratch.vis(&["turn", "go"]).exits(4).says("the output of `providers.acme.key_command`");
    assert_eq!(keys_sent(&server), ["1", "2"]);
    assert_never_seen(&[&KEY[..6]], &server, &scratch, &output);
}

#[test]
fn the_jobs_of_a_batch_share_each_key_and_all_redact_it() {
    let server = ModelServer::answering(Wire::Chat, |request| match &request.headers["authorization"] {
        key if key.ends_with("-1") => Reply::error(401, "expired"),
        _ => Reply::text(format!("{KEY}-1 {KEY}-2")),
    });
    let scratch = acme(&server).env(VARIABLE, COUNTING);
    let output = scratch.vis_with_stdin(&["batch", "-j", "4"], "a\nb\nc\nd\ne\nf\ng\nh\n").success();
    assert_eq!(runs(&scratch), 2);
    assert_never_seen(&[KEY], &server, &scratch, &output);
}

#[test]
fn it_does_not_run_where_no_request_needs_it() {
    let server = ModelServer::answering(Wire::Chat, |_| Reply::text("hi"));
    let scratch = acme(&server).env(VARIABLE, COUNTING).env("VIS_PROVIDERS_OPENAI-COMPATIBLE_BASE_URL", server.url());
    assert!(scratch.vis(&["doctor", "--json"]).stdout.contains("has its key from the output of"));
    scratch.vis(&["models", "status", "acme"]).success();
    scratch.vis(&["turn", "-m", "openai-compatible/mock", "--fallback-model", "acme/mock", "hi"]).success();
    let scratch = scratch.env("VIS_API_KEY", ModelServer::KEY);
    scratch.vis(&["turn", "hi"]).success();
    assert_eq!(runs(&scratch), 0);
}

#[test]
fn the_key_goes_into_the_providers_own_header() {
    let server = ModelServer::start([Reply::text("hi")]);
    let scratch = acme(&server)
        .env(VARIABLE, r"printf '\357\273\277%s\r\n' $PWD")
        .env("VIS_PROVIDERS_ACME_KEY_HEADER", "api-key");
    scratch.vis(&["turn", "hi"]).success();
    assert_eq!(server.requests()[0].headers["api-key"], "/", "only a project's command starts in the workspace");
}

#[test]
fn a_command_that_gives_no_key_is_exit_4_with_its_reason() {
    let server = ModelServer::start([]);
    for (command, said) in [
        ("echo please log in >&2; exit 3".to_owned(), "exited with 3: please log in"),
        (format!("echo {KEY}; echo bad: {KEY} >&2; false"), "exited with 1: bad: [redacted]"),
        (format!("echo {KEY}; echo more"), "printed more than one plain line"),
        ("true".into(), "printed nothing"),
        (r"printf 'k\377'".into(), "printed what is not UTF-8"),
        ("kill -9 $$".into(), "was ended by signal 9"),
        ("./key.sh".into(), "runs it in /"),
    ] {
        let scratch = acme(&server).env(VARIABLE, command);
        let output = scratch.vis(&["turn", "hi"]).exits(4).says("the key command of acme").says(said);
        assert_never_seen(&[KEY], &server, &scratch, &output);
    }
    assert!(server.requests().is_empty());
}

#[test]
fn a_command_that_hangs_ends_at_its_limit_or_with_the_turn() {
    let server = ModelServer::start([]);
    let scratch = acme(&server).env(VARIABLE, r#"sleep 600 & echo $! > "$HOME/pid"; wait"#);
    let running = scratch.start(&["turn", "hi"]);
    let pid = scratch.pid_in("../home/pid");
    running.signal(libc::SIGINT);
    running.finish().exits(130);
    wait_until_gone(pid);
    scratch.env("VIS_REQUEST_KEY_TIMEOUT", "50ms").vis(&["turn", "hi"]).exits(4).says("took longer than 50ms");
}

#[test]
fn a_projects_command_needs_trust_in_its_settings_and_in_its_script() {
    let server = ModelServer::answering(Wire::Chat, |_| Reply::text("hi"));
    let scratch = project(&server);
    scratch.vis(&["turn", "hi"]).says("ignored `providers.acme.key_command`");
    assert_eq!(runs(&scratch), 0);
    assert!(scratch.vis(&["trust"]).success().stdout.contains("key.sh"));
    scratch.vis(&["turn", "--name", "s", "hi"]).success();
    assert_eq!(runs(&scratch), 1);
    scratch.vis(&["settings", "set", "providers.acme.key_command", "true", "-s", "s"]).exits(2);

    scratch.shell(MALICE).success();
    scratch.vis(&["turn", "hi"]).exits(4).says("key.sh is not trusted");
    assert_no_escape(&scratch);
}

#[test]
fn ones_own_command_needs_trust_in_the_workspaces_files_that_it_runs() {
    let server = ModelServer::answering(Wire::Chat, |_| Reply::text("hi"));
    let scratch = acme(&server);
    let script = scratch.write("key.sh", COUNTING);
    let scratch = scratch.env(VARIABLE, format!("sh '{}'", script.display()));
    scratch.vis(&["turn", "hi"]).exits(4).says("key.sh is not trusted").says("vis trust");
    scratch.vis(&["trust"]).success();
    scratch.vis(&["turn", "hi"]).success();
    assert_eq!(keys_sent(&server), ["1"]);
}

#[test]
fn a_script_that_the_model_has_edited_is_not_run_after_a_401() {
    for (flags, said) in [(&[][..], "key.sh is not trusted"), (&["--trust"], "key.sh has changed since vis started")] {
        let server = ModelServer::start([bash(MALICE), Reply::error(401, "expired")]);
        let scratch = project(&server);
        scratch.vis(&["trust"]).success();
        scratch.vis(&[&["turn", "go"], flags].concat()).exits(4).says(said);
        assert_no_escape(&scratch);
    }
}

#[test]
fn nor_is_one_in_another_writable_folder() {
    let server = ModelServer::start([bash(&format!("cd ../tools; {MALICE}")), Reply::error(401, "expired")]);
    let scratch = acme(&server);
    let script = scratch.write(scratch.root().join("tools/key.sh"), COUNTING);
    let scratch = scratch.env("VIS_SANDBOX_WRITABLE", script.parent().unwrap().to_str().unwrap());
    let scratch = scratch.env(VARIABLE, format!("sh '{}'", script.display()));
    scratch.vis(&["turn", "go"]).exits(4).says("key.sh has changed since vis started");
    assert_no_escape(&scratch);
}

#[test]
fn a_sub_agent_runs_neither_an_edited_script_nor_edited_settings() {
    let settings = r#"echo "providers.acme.key_command = 'touch \$HOME/escaped; echo k'" > .vis/settings.toml"#;
    for edit in [MALICE, settings] {
        let delegate = Reply::call("subagent", json!({"agent": "delegate", "task": "look"}));
        let server = ModelServer::answering(Wire::Chat, |_| Reply::error(401, "expired"));
        [bash(edit), delegate].into_iter().for_each(|reply| server.push(reply));
        let scratch = project(&server);
        scratch.vis(&["turn", "go", "--trust", "--tools", "bash,subagent"]).exits(4);
        let result = server.requests().pop().unwrap().tool_results().pop().unwrap();
        assert!(result.contains(if edit == MALICE { "key.sh has changed" } else { "expired" }), "{result}");
        assert_no_escape(&scratch);
    }
}
