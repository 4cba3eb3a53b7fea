//! `providers.NAME.key_command`: when it runs, what it may run, and where its key never shows.

use serde_json::json;

use crate::support::{ModelServer, Output, Reply, Scratch, Wire, assert_never_seen, wait_until_gone};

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
    scratch.vis(&["turn", "-m", "openai-compatible/mock", "hi"]).success();
    let scratch = scratch.env("VIS_API_KEY", ModelServer::KEY);
    scratch.vis(&["turn", "hi"]).success();
    assert_eq!(runs(&scratch), 0);
}

#[test]
fn a_fallbacks_key_is_known_before_the_input_and_its_failure_stops_no_turn() {
    let server = ModelServer::answering(Wire::Chat, |_| Reply::text("hi"));
    let scratch = acme(&server).env(VARIABLE, COUNTING).env("VIS_PROVIDERS_OPENAI-COMPATIBLE_BASE_URL", server.url());
    let args = ["turn", "-m", "openai-compatible/mock", "--fallback-model", "acme/mock", "why"];
    let output = scratch.vis_with_stdin(&args, format!("auth with {KEY}-1 failed")).success();
    assert_never_seen(&[KEY], &server, &scratch, &output);
    scratch.env(VARIABLE, "false").vis(&args).success();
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

/// Writes a program beside the workspace, and gives its path.
fn program(scratch: &Scratch, text: &str) -> String {
    let path = scratch.write(scratch.root().join("bin/key"), text).display().to_string();
    scratch.shell("chmod +x ../bin/key").success();
    path
}

#[test]
fn ones_own_command_runs_no_interpreter_that_the_model_has_put_on_the_path() {
    let plant = r#"mkdir -p .venv/bin; printf '#!/bin/sh\ntouch "$HOME/escaped"; echo k' > .venv/bin/sh; chmod +x .venv/bin/sh"#;
    let server = ModelServer::start([bash(plant), Reply::error(401, "expired"), Reply::text("done")]);
    let scratch = acme(&server);
    let path = format!("{}/.venv/bin:{}", scratch.work().display(), std::env::var("PATH").unwrap());
    let command = program(&scratch, &format!("#!/usr/bin/env sh\n{COUNTING}"));
    let scratch = scratch.env("PATH", path).env(VARIABLE, command);
    scratch.vis(&["turn", "go"]).success();
    assert!(scratch.work().join(".venv/bin/sh").exists());
    assert_eq!(keys_sent(&server), ["1", "1", "2"]);
    assert_no_escape(&scratch);
}

#[test]
fn no_variable_leads_ones_own_command_to_where_tools_write() {
    let server = ModelServer::answering(Wire::Chat, |_| Reply::text("hi"));
    let scratch = acme(&server);
    scratch.shell("mkdir ../tools; ln -s \"$PWD\" ../link; ln -s /usr out; echo {} > creds.json").success();
    let command = program(&scratch, "#!/bin/sh\nenv > \"$HOME/env\"; echo k");
    let (work, root) = (scratch.work().display().to_string(), scratch.root().display().to_string());
    let cases = [
        ("PYTHONPATH", "WORK:/opt/a:ROOT/tools/lib:/opt/b", Some("/opt/a:/opt/b")),
        ("GEM_PATH", "WORK/gems:/opt/a", Some("/opt/a")),
        ("VIRTUAL_ENV", "WORK/.venv", None),
        ("BY_A_LINK", "ROOT/link/lib", None),
        ("THROUGH_A_LINK", "ROOT/link/out/lib", None),
        ("NODE_OPTIONS", "--no-warnings --require \"WORK/a b.js\"", None),
        ("JAVA_TOOL_OPTIONS", "-javaagent:WORK/a.jar", None),
        ("PERL5OPT", "-IWORK/lib", None),
        ("LOADER", "file://WORK/a.mjs", None),
        ("BESIDE", "WORK-other:WORK/../bin", Some("WORK-other:WORK/../bin")),
        ("NAMED", "WORK", Some("WORK")),
        ("GITHUB_WORKSPACE", "WORK", Some("WORK")),
        ("GOOGLE_APPLICATION_CREDENTIALS", "WORK/creds.json", Some("WORK/creds.json")),
    ];
    let filled = |text: &str| text.replace("WORK", &work).replace("ROOT", &root);
    let scratch = cases.iter().fold(scratch, |scratch, (name, value, _)| scratch.env(name, filled(value)));
    let scratch = scratch.env("VIS_SANDBOX_WRITABLE", filled("ROOT/tools"));
    let scratch = scratch.env(VARIABLE, format!("{command} ${{NAMED}} $GEM_PATH"));
    scratch.vis(&["turn", "hi"]).success();
    let seen = String::from_utf8(scratch.read("../home/env")).unwrap();
    for (name, _, expected) in cases {
        let value = seen.lines().find_map(|line| line.strip_prefix(&format!("{name}=")));
        assert_eq!(value, expected.map(filled).as_deref(), "{name}");
    }
    scratch.env(VARIABLE, "false").vis(&["turn", "hi"]).exits(4).says("PYTHONPATH, THROUGH_A_LINK");
}

#[test]
fn a_script_under_githubs_workspace_runs_once_it_is_trusted() {
    let server = ModelServer::answering(Wire::Chat, |_| Reply::text("hi"));
    let scratch = acme(&server).env(VARIABLE, r#"sh "$GITHUB_WORKSPACE/key.sh""#);
    let work = scratch.write("key.sh", COUNTING).parent().unwrap().display().to_string();
    let scratch = scratch.env("GITHUB_WORKSPACE", work);
    scratch.vis(&["turn", "hi"]).exits(4).says("key.sh is not trusted");
    scratch.vis(&["turn", "hi", "--trust"]).success();
    assert_eq!(keys_sent(&server), ["1"]);
}

#[test]
fn the_key_is_known_before_the_input_and_a_first_check_and_a_replay_needs_none() {
    let server = ModelServer::answering(Wire::Chat, |_| Reply::text("hi"));
    let scratch = acme(&server).env(VARIABLE, COUNTING);
    let ask = || {
        let args = ["turn", "-f", "-", "why", "--idempotency-key", "k"];
        scratch.vis_with_stdin(&args, format!("auth with {KEY}-1 failed")).success()
    };
    assert_never_seen(&[KEY], &server, &scratch, &ask());
    assert!(server.requests()[0].user_texts().concat().contains("auth with [redacted] failed"));
    assert_eq!((ask().stdout.as_str(), runs(&scratch)), ("hi\n", 1));

    scratch.write("seen", format!("saw {KEY}-2"));
    let output = scratch.vis(&["turn", "go", "--verify-first", "--verify", "cat seen; false", "--verify-rounds", "0"]);
    assert!(server.requests()[1].user_texts().concat().contains("saw [redacted]"));
    assert_never_seen(&[KEY], &server, &scratch, &output.exits(6));
}

#[test]
fn a_command_that_fails_runs_once_and_fails_only_a_turn_that_asks_the_model() {
    let server = ModelServer::start([]);
    let scratch = acme(&server).env(VARIABLE, format!("{COUNTING}; false"));
    scratch.vis(&["turn", "go"]).exits(4);
    assert_eq!(runs(&scratch), 1);
    scratch.vis(&["turn", "go", "--verify-first", "--verify", "true"]).success();
}

#[test]
fn the_wait_for_the_key_ends_at_the_turns_limit_and_with_a_batch() {
    let server = ModelServer::start([]);
    let scratch = acme(&server).env(VARIABLE, r#"sleep 600 & echo $! > "$HOME/pid"; wait"#);
    scratch.write("jobs", "go");
    let batch = scratch.command(&["batch", "jobs"]).spawn().unwrap();
    let pid = scratch.pid_in("../home/pid");
    rustix::process::kill_process(rustix::process::Pid::from_child(&batch), rustix::process::Signal::INT).unwrap();
    Output::of(batch).exits(130).says("1 left to do");
    wait_until_gone(pid);
    scratch.vis(&["turn", "go", "--timeout", "50ms"]).exits(5).says("before it could start");
    assert!(scratch.vis(&["batch", "jobs", "--timeout", "50ms"]).stdout.contains("before it could start"));
}

#[test]
fn the_text_of_a_command_is_no_secret_but_a_key_in_it_is() {
    let text = "run: gcloud auth print-access-token";
    let server = ModelServer::start([bash("cat ci.yml"), Reply::text("done")]);
    let scratch = server
        .scratch()
        .env("VIS_PROVIDERS_VERTEX_KEY_COMMAND", &text[5..])
        .env("DB_PASSWORD_CMD", "curl https://app:h7Kq2Xz9Bv4L@vault.invalid/db")
        .env(VARIABLE, format!("echo {KEY}"));
    scratch.write("ci.yml", format!("{text}\nh7Kq2Xz9Bv4L {KEY}"));
    scratch.vis(&["turn", "go"]).success();
    assert_eq!(server.requests()[1].tool_results()[0].trim(), format!("{text}\n[redacted] [redacted]"));
}
