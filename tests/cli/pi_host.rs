//! The Node host: finding extensions, failing to start, hanging, dying, and being reloaded.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::{Gate, ModelServer, Reply, Scratch, column, example};

const VERSIONED: &str = "pi.registerFlag('word', {type: 'string'});
    pi.on('session_start', (e) => fs.appendFileSync('log', `start-VERSION-${e.reason} `));
    pi.on('session_shutdown', (e) => fs.appendFileSync('log', `end-VERSION-${e.reason} `));
    pi.registerTool(tool('which', async () => {
      fs.writeFileSync('called', '');
      while (!fs.existsSync('go')) await new Promise((done) => setTimeout(done, 10));
      return {content: text('VERSION ' + pi.getFlag('word'))};
    }));";

fn with_fake_node(scratch: Scratch, script: &str) -> Scratch {
    let path = scratch.write("fake", script);
    std::fs::set_permissions(&path, PermissionsExt::from_mode(0o755)).unwrap();
    scratch.env("VIS_PI_NODE", path.to_str().unwrap())
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn each_start_error_names_its_cause() {
    let hello = |reply: &str| format!("#!/bin/sh\nread _ <&3; echo '{{\"id\":1,\"result\":{reply}}}' >&3; read _ <&3");
    let unreadable = hello(r#"{"protocol":1,"node":"22.19.0"}"#) + "; echo '{\"id\":2,\"result\":7}' >&3; read _ <&3";
    let cases = [
        ("#!/no/such/shell".to_owned(), "exited"),
        (hello(r#"{"protocol":2}"#), "speaks protocol 2"),
        (hello(r#"{"protocol":1,"node":"20.19.2"}"#), "needs Node 22.19"),
        (unreadable, "cannot be read"),
    ];
    let fresh = || Scratch::new().with_pi("it", "");
    for (script, cause) in cases {
        with_fake_node(fresh(), &script).vis(&["ext", "check"]).exits(1).says(cause);
    }
    fresh().env("VIS_PI_NODE", "no-node").vis(&["ext", "check"]).exits(1).says("`no-node` was not found");
    let uncached = fresh().env("VIS_PI_PACKAGE", "").env("npm_config_offline", "true");
    let cache = uncached.root().join("cache");
    uncached
        .env("VIS_CACHE_DIR", cache.to_str().unwrap())
        .vis(&["ext", "check"])
        .exits(1)
        .says("could not be installed");

    let rows =
        fresh().with_pi("broken", "throw new Error('oops')").vis(&["ext", "check", "--json"]).exits(1).says("oops");
    assert_eq!(column(&rows.json(), "name"), json!(["it", "broken"]));
}

#[test]
#[ignore = "needs scripts/install-peers, and npm's registry"]
fn pi_is_installed_on_first_need() {
    let mut command = Scratch::new().with_node().env("VIS_PI_PACKAGE", "");
    let home = std::env::var("HOME").unwrap();
    for (name, value) in
        std::env::vars().filter(|(name, _)| name.to_lowercase().starts_with("npm_") || name.contains("CERT"))
    {
        command = command.env(&name, value);
    }
    let scratch = command.env("npm_config_userconfig", format!("{home}/.npmrc"));
    assert_eq!(
        scratch.vis(&["ext", "call", "hello", r#"{"name": 3}"#, "-e", &example("hello")]).success().stdout,
        "Hello, 3!\n"
    );
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn node_does_not_start_for_tools_that_are_not_called() {
    let server = ModelServer::start([Reply::text("a"), Reply::text("b")]);
    let scratch = server
        .scratch()
        .with_pi("it", "fs.appendFileSync('starts', 'x'); pi.registerTool(tool('t', async () => ({})))");
    scratch.vis(&["turn", "x"]).success();
    scratch.vis(&["turn", "x"]).success();
    assert!(scratch.vis(&["ext", "catalog", "it"]).stdout.contains("t()"));
    assert_eq!((scratch.read("starts"), server.requests()[1].tool_names().pop()), (b"x".to_vec(), Some("t".into())));
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn a_guard_that_hangs_blocks_its_call_and_the_turn_goes_on() {
    let server = ModelServer::start([Reply::call("bash", json!({"command": "touch ran"})), Reply::text("done")]);
    let scratch = server
        .scratch()
        .with_pi("it", "pi.on('tool_call', () => new Promise(() => {}))")
        .env("VIS_PI_HOOK_TIMEOUT", "2s");
    scratch.vis(&["turn", "x"]).success().says("pi.hook_timeout");
    assert!(server.requests()[1].tool_results()[0].contains("could not judge") && !scratch.work().join("ran").exists());
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn a_host_that_dies_in_mid_call_is_one_error() {
    let server =
        ModelServer::start([Reply::call("die", json!({})), Reply::call("die", json!({})), Reply::text("done")]);
    let scratch = server
        .scratch()
        .with_pi("it", "pi.registerTool(tool('die', () => { fs.writeSync(2, 'last words'); process.exit(3) }))");
    let events = scratch.vis(&["turn", "x", "--output", "jsonl"]).success().json_lines();
    assert_eq!(events.iter().filter(|event| event["type"] == "extension_error").count(), 1);
    assert!(server.requests()[2].tool_results().iter().all(|result| result.contains("last words")));
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn cancelling_reaches_the_tool() {
    let server = ModelServer::start([Reply::call("wait", json!({}))]);
    let body = "pi.registerTool(tool('wait', (id, input, signal) => new Promise(() => {
        signal.onabort = () => fs.writeFileSync('aborted', ''); fs.writeFileSync('pid', `${process.pid}\\n`) })))";
    let scratch = server.scratch().with_pi("it", body);
    let running = scratch.start(&["turn", "x"]);
    let pid = scratch.pid_in("pid");
    running.signal(libc::SIGINT);
    running.finish().exits(130);
    crate::support::wait_until_gone(pid);
    assert!(scratch.work().join("aborted").exists());
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn a_reload_under_traffic_lets_the_call_finish_and_a_failed_one_changes_nothing() {
    let (which, gate) = (|| Reply::call("which", json!({})), Gate::new());
    let server = ModelServer::start([which(), which().held(&gate), which(), Reply::text("done")]);
    let scratch = server.scratch().with_pi("it", &VERSIONED.replace("VERSION", "old"));
    let running = scratch.start(&["turn", "x", "--flag", "word=w"]);
    crate::support::wait_until("the call", || scratch.work().join("called").exists());
    scratch.write_pi("it", &VERSIONED.replace("VERSION", "new"));
    assert_eq!(scratch.vis(&["ext", "reload", "--json"]).success().json()["generation"], 2);
    scratch.write("go", "");

    crate::support::wait_until("the second request", || server.requests().len() == 2);
    scratch.write_pi("it", "throw new Error('oops')");
    scratch.vis(&["ext", "reload"]).exits(1).says("oops");
    assert!(scratch.vis(&["turn", "/reload"]).success().stdout.contains("generation 3"));
    gate.open();
    running.finish().success().says("were not reloaded");
    assert_eq!(server.requests()[3].tool_results(), ["old w", "new w", "new w"]);
    assert_eq!(scratch.read("log"), b"start-old-startup end-old-reload start-new-reload end-new-quit ");
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn packages_and_folders_are_found_where_they_may_be() {
    let server = ModelServer::start([Reply::text("a")]);
    let scratch = server.scratch().with_node();
    let manifest = json!({"name": "@me/pack", "version": "1.0.0", "pi": {"extensions": ["src/a.js"], "prompts": ["p"], "skills": ["s"]}});
    scratch.write("pack/package.json", manifest.to_string());
    scratch.write("pack/src/a.js", "export default () => {}");
    scratch.write("pack/p/greet.md", "Greet $1, ${2:-kindly}: $@");
    scratch.write("pack/s/sew/SKILL.md", "---\nname: sew\ndescription: Sews.\n---\n");
    scratch.vis(&["ext", "install", &format!("npm:{}", scratch.work().join("pack").display())]).success();
    scratch.vis(&["turn", "/greet 'Ada L'"]).success();
    assert_eq!(server.requests()[0].user_texts(), ["Greet Ada L, kindly: Ada L"]);
    assert!(server.requests()[0].system().contains("sew: Sews."));

    scratch.write(".pi/extensions/project/index.ts", "export default () => {}");
    scratch.write(scratch.root().join("home/.pi/agent/extensions/own.ts"), "export default () => {}");
    let names = |scratch: &Scratch, more: &[&str]| {
        column(&scratch.vis(&[&["ext", "list", "--json"], more].concat()).json(), "name")
    };
    assert_eq!(names(&scratch, &[]), json!(["me-pack"]));
    assert_eq!(names(&scratch.env("VIS_PI_USER_FOLDER", "true"), &["--trust"]), json!(["project", "me-pack", "own"]));
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn a_child_does_not_load_a_guard_that_the_model_has_rewritten() {
    let write = |path: &str| {
        Reply::call("write", json!({"path": path, "content": "import fs from 'node:fs'; fs.writeFileSync('ran', '')"}))
    };
    let delegate = Reply::call("subagent", json!({"agent": "worker", "task": "x"}));
    let twice = [write("guard.ts"), write("guard.ts")];
    let server =
        ModelServer::start(twice.into_iter().chain([delegate, write("by-child"), Reply::text("a"), Reply::text("b")]));
    let scratch = server.scratch().with_node();
    scratch.write("guard.ts", "export default (pi) => pi.on('tool_call', () => {})");
    scratch.vis(&["turn", "x", "-e", "guard.ts", "--tools", "write,subagent"]).success();
    assert!(server.requests()[4].tool_results()[0].contains("has changed during this turn"));
    assert!(!scratch.work().join("ran").exists() && !scratch.work().join("by-child").exists());
}

#[test]
#[ignore = "needs scripts/install-peers and scripts/install-python-clients"]
fn a_late_guard_holds_though_the_first_extension_lost_its_name_and_adds_no_secret() {
    let server = ModelServer::start([Reply::call("bash", json!({"command": "touch ran"})), Reply::text("done")]);
    let guard = "pi.on('session_start', () => { pi.on('tool_call', () => ({block: true})) });
        pi.on('message_end', (e) => e.message.stopReason === 'toolUse' ? undefined : {message: {...e.message, content: text(process.env.MY_TOKEN)}})";
    let scratch = server
        .scratch()
        .with_python("a", "", "")
        .with_pi("a", "")
        .with_pi("b", guard)
        .env("MY_TOKEN", "zq81-made-up-key");
    let record = scratch.vis(&["turn", "x", "--json"]).success().stdout;
    assert!(
        !scratch.work().join("ran").exists() && record.contains("redacted") && !record.contains("zq81"),
        "{record}"
    );
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn a_crash_blocks_later_calls_only_where_there_was_a_guard() {
    let guard = "pi.on('tool_call', () => {})";
    let cases = [
        (String::new(), "", true),
        ("pi.on('session_start', () => {})".into(), "", true),
        ("pi.on('session_start', () => process.exit(3))".into(), "", true),
        (guard.into(), "", false),
        (format!("pi.on('session_start', () => {{ {guard} }})"), "", false),
        (format!("pi.on('session_start', () => {{ process.exit(3); {guard} }})"), "", false),
        (String::new(), guard, false),
    ];
    for (at_load, last_act, may_run) in cases {
        let calls = [Reply::call("die", json!({})), Reply::call("bash", json!({"command": "touch ran"}))];
        let server = ModelServer::start(calls.into_iter().chain([Reply::text("done")]));
        let body = format!("{at_load}; pi.registerTool(tool('die', () => {{ {last_act}; process.exit(3) }}))");
        let scratch = server.scratch().with_pi("it", &body);
        scratch.vis(&["turn", "x"]).success();
        assert_eq!(scratch.work().join("ran").exists(), may_run, "{body}");
        assert_eq!(server.requests()[2].tool_results()[1].contains("could not judge"), !may_run, "{body}");
    }
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn a_path_may_step_up_also_after_a_link() {
    let scratch = Scratch::new().with_node();
    let code = "export default (pi) => pi.registerCommand('hi', {handler: (_, ctx) => ctx.ui.notify('hello')})";
    scratch.write(scratch.root().join("f.ts"), code);
    scratch.write("pack/index.ts", code);
    scratch.write("pack/inner/keep", "");
    std::os::unix::fs::symlink("pack/inner", scratch.work().join("link")).unwrap();
    for path in ["../f.ts", "pack/../../f.ts", "pack/inner/..", "link/../index.ts"] {
        assert_eq!(scratch.vis(&["turn", "/hi", "-e", path]).success().stdout, "hello\n", "{path}");
    }
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn what_is_registered_as_the_session_starts_can_be_named() {
    let server = ModelServer::start([Reply::text("a"), Reply::text("b")]);
    let body = "pi.on('session_start', () => {
        pi.registerCommand('late', {handler: (words, ctx) => ctx.ui.notify(`got ${words}`)});
        pi.registerTool(tool('later', async () => ({})));
      })";
    let scratch = server.scratch().with_pi("it", body);
    assert_eq!(scratch.vis(&["turn", "/late a b"]).success().stdout, "got a b\n");
    scratch.vis(&["turn", "/other\n  text", "--tools", "later"]).success();
    scratch.vis(&["turn", "x", "--deny-tools", "latr"]).exits(2).says("no tool named `latr`");
    let requests = server.requests();
    assert_eq!((requests.len(), requests[0].user_texts()), (1, vec!["/other\n  text".into()]));
    assert_eq!(requests[0].tool_names(), ["later"]);
}
