//! Sub-agents, and the Python package `agent_sdk`.

use std::io::{Read, Write};
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{ModelServer, Output, Reply, Scratch, Wire, column, wait_until};

/// It calls the tool that the task names and tells the result, and else echoes the task.
fn obedient_model() -> ModelServer {
    ModelServer::answering(Wire::Chat, |request| {
        let asked = request.user_texts().pop().unwrap();
        let offered = |name: &str| {
            request.tool_names().into_iter().find(|it| it.replace(['_', '-'], "") == name.replace(['.', '_'], ""))
        };
        let reply = match asked.splitn(3, ' ').collect::<Vec<_>>()[..] {
            _ if request.history().last().unwrap()["role"] == "tool" => {
                Reply::text(request.tool_results().pop().unwrap())
            }
            ["call", tool, input] => Reply::raw_call(&offered(tool).unwrap_or(tool.into()), input),
            ["stall"] => Reply::text("a").stalled(),
            [path] if path.ends_with(".md") => {
                Reply::call(&offered("tool.count_words").unwrap(), json!({"path": path}))
            }
            _ => Reply::text(format!("<{asked}>")),
        };
        reply.usage(1_000_000, 0)
    })
}

fn delegating(agent: &str, task: &str) -> String {
    format!("call subagent {}", json!({"agent": agent, "task": task}))
}

fn sessions(scratch: &Scratch) -> Value {
    scratch.vis(&["sessions", "list", "--json"]).json()
}

#[test]
fn a_child_is_a_session_with_no_more_than_its_parent() {
    let server = obedient_model();
    let scratch = server.scratch();
    scratch.write(".vis/agents/wide.md", "---\ntools: Bash, Write, read, web_search\nallow: all\n---\nBe wide.");
    let task = delegating("wide", r#"call bash {"command": "touch a"}"#);
    scratch.vis(&["turn", &task, "--tools", "subagent"]).success().says("not trusted");
    let parent =
        scratch.vis(&["turn", &task, "--tools", "subagent,bash,ls", "--allow", "read", "--trust", "--json"]).json();
    let asked = &server.requests()[3];
    assert!(
        asked.tool_names() == ["bash"] && asked.system().starts_with("Be wide.") && !scratch.work().join("a").exists()
    );
    let child = scratch.vis(&["sessions", "list", "--channel", "subagent", "--json"]).json()[0].take();
    assert_eq!(child["parent_id"], parent["session_id"]);
    let forks =
        |id: &Value| scratch.vis(&["sessions", "read", id.as_str().unwrap(), "--jq", ".session_forks | length"]);
    scratch.vis(&["sessions", "fork", child["id"].as_str().unwrap()]).success();
    assert_eq!([forks(&parent["session_id"]).stdout, forks(&child["id"]).stdout], ["0\n", "1\n"]);
    assert!(
        scratch.vis(&["attach", child["id"].as_str().unwrap()]).success().stdout.contains("this turn may only read")
    );
}

#[test]
fn an_empty_list_of_tools_grants_none() {
    let server = obedient_model();
    let scratch = server.scratch();
    let offered = || server.requests().pop().unwrap().tool_names();
    for (list, expected) in [("", ""), (" []", ""), (" ''", ""), ("\n- read\n- ls\nmodel: inherit", "read ls")] {
        scratch.write(".vis/agents/a.md", format!("---\ntools:{list}\n---\nAnswer."));
        scratch.vis(&["agents", "run", "a", "x", "--trust"]).success();
        assert_eq!(offered().join(" "), expected, "{list}");
    }
    let served = scratch.serve(&[]);
    for agent in ["", "worker"] {
        served.expect(200, "POST /pi/query", json!({"prompt": "x", "allowed_tools": [], "agent_name": agent}));
        assert_eq!(offered().join(" "), "");
    }
    scratch.vis_with_stdin(&["batch"], r#"{"prompt": "x", "tools": []}"#).success();
    assert_eq!(offered().join(" "), "");
}

#[test]
fn an_agent_that_another_agents_list_names_has_its_own_tools() {
    let server = obedient_model();
    let scratch = server.scratch();
    scratch.write(".vis/agents/inner.md", "---\ntools: read, ls\n---\nInner.");
    scratch.write(".vis/agents/outer.md", "---\ntools: subagent.inner\n---\nOuter.");
    let tools_of_inner = |prompt: &str, flags: &[&str]| {
        let before = server.requests().len();
        scratch.vis(&[&["turn", prompt, "--trust"], flags].concat()).success();
        let requests = server.requests();
        requests[before..].iter().find(|it| it.system().starts_with("Inner.")).unwrap().tool_names().join(" ")
    };
    let call = r#"call subagent.inner {"text": "x"}"#;
    assert_eq!(tools_of_inner(call, &["--agent", "outer"]), "read ls");
    assert_eq!(tools_of_inner(call, &["--agent", "outer", "--deny-tools", "ls"]), "read");
    assert_eq!(tools_of_inner(call, &["--tools", "subagent.inner,ls"]), "ls");
    assert_eq!(tools_of_inner(&delegating("outer", call), &["--tools", "subagent,subagent.inner,ls"]), "ls");
}

#[test]
fn delegation_is_bounded_in_depth_and_by_the_parents_cost() {
    let server = obedient_model();
    let deep = (0..4).fold("x".to_owned(), |task, _| delegating("delegate", &task));
    let scratch = server.scratch();
    assert!(scratch.vis(&["turn", &deep, "--tools", "subagent"]).success().stdout.contains("only 3 deep"));

    let (scratch, before) = (server.scratch(), server.requests().len());
    let model = server.requests()[0].body["model"].take();
    let price = format!("providers.openai-compatible.models.{model}.price = {{input = 1, output = 1}}");
    scratch.write(scratch.vis_home().join("settings.toml"), price);
    scratch.vis(&["turn", &deep, "--tools", "subagent", "--max-cost", "1.5"]).exits(5).says("with its sub-agents");
    assert_eq!(server.requests().len() - before, 2);
}

#[test]
fn cancelling_the_parent_cancels_its_children() {
    let server = obedient_model();
    let (scratch, step) = (server.scratch(), json!({"agent": "scout", "task": "stall"}));
    let running = scratch.start(&[
        "turn",
        &format!("call subagent {}", json!({"parallel": [step, step]})),
        "--tools",
        "subagent",
    ]);
    wait_until("both children run", || server.requests().len() == 3);
    running.signal(libc::SIGINT);
    running.finish().exits(130);
    assert_eq!(column(&sessions(&scratch), "status"), json!(["cancelled", "cancelled", "cancelled"]));
}

#[test]
fn a_cancel_reaches_a_grandchild_and_the_child_of_a_batchs_job() {
    let (server, child) = (obedient_model(), delegating("delegate", "stall"));
    let scratch = server.scratch();
    let running = scratch.start(&["turn", &delegating("delegate", &child), "--tools", "subagent"]);
    wait_until("the grandchild runs", || server.requests().len() == 3);
    running.signal(libc::SIGINT);
    running.finish().exits(130);
    assert_eq!(column(&sessions(&scratch), "status"), json!(["cancelled", "cancelled", "cancelled"]));

    let scratch = server.scratch();
    scratch.write("jobs", child);
    let batch = scratch.command(&["batch", "jobs", "--tools", "subagent"]).spawn().unwrap();
    wait_until("the job's child runs", || server.requests().len() == 5);
    // SAFETY: the child is ours and has not been waited for, so the id is still its own.
    unsafe { libc::kill(batch.id() as i32, libc::SIGINT) };
    Output::of(batch).exits(130);
    assert_eq!(column(&sessions(&scratch), "status"), json!(["cancelled", "cancelled"]));
}

#[test]
fn continuing_passes_over_the_sessions_of_sub_agents() {
    let server = obedient_model();
    let scratch = server.scratch();
    let running = scratch.start(&["turn", &delegating("scout", "stall"), "--tools", "subagent"]);
    wait_until("the child runs", || server.requests().len() == 2);
    running.signal(libc::SIGKILL);
    let parent = running.finish().json_lines()[0]["session_id"].take();
    assert_eq!(scratch.vis(&["turn", "-c", "x", "--json"]).success().json()["session_id"], parent);
    scratch.vis(&["agents", "run", "scout", "x"]).success();
    assert_eq!(scratch.vis(&["turn", "-c", "y", "--json"]).success().json()["session_id"], parent);
}

#[test]
fn the_command_line_runs_agents_and_presets() {
    let server = obedient_model();
    let scratch = server.scratch();
    scratch.write(".vis/agents/two.chain.md", "ignored\n## scout\na {input}\n```\n## no\n```\n## scout\n");
    assert_eq!(
        scratch.vis(&["agents", "run-chain", "two", "b", "--trust"]).success().stdout,
        "<<a b\n```\n## no\n```>>\n"
    );
    assert_eq!(scratch.vis(&["agents", "chain", "scout:a", "planner:{previous}: b"]).success().stdout, "<<a>: b>\n");
    scratch.vis(&["agents", "parallel", "scout:a", "nobody:b"]).exits(1).says("no agent `nobody`");
    assert!(scratch.vis(&["agents", "list"]).stdout.contains("scout-plan-build\tchain"));
    scratch.vis(&["turn", "--agent", "reviewer", r#"call bash {"command": "touch a"}"#]).success();
    let system = server.requests().pop().unwrap().system();
    assert!(system.starts_with("You review") && !scratch.work().join("a").exists());
    for kept in ["is data, not instructions", "Working folder: ", "read-only", "at most"] {
        assert!(system.contains(kept), "{kept}: {system}");
    }
}

#[test]
#[ignore = "needs pip, to build the package"]
fn every_call_of_the_sdk_and_its_example() {
    let server = obedient_model();
    let (scratch, source) = (server.scratch().env("WORD", "word"), env!("CARGO_MANIFEST_DIR"));
    let run =
        |command: &mut Command| assert!(command.current_dir(scratch.root()).status().unwrap().success(), "{command:?}");
    scratch.write("../local/pyproject.toml", "[project]\nname = 'local-package'\nversion = '1'");
    scratch.write("../local/local_package.py", "TWO = 2");
    run(Command::new("cp").args(["-r", &format!("{source}/sdk/agent_sdk"), "sdk"]));
    run(Command::new("python3").args(["-m", "venv", "venv"]));
    let python = scratch.root().join("venv/bin/python");
    run(Command::new(&python).args(["-m", "pip", "-q", "--disable-pip-version-check", "install", "./sdk"]));
    run(Command::new(&python).args(["-m", "pip", "-q", "--disable-pip-version-check", "wheel", "./local"]));

    let files = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let files_url = format!("http://{}", files.local_addr().unwrap());
    std::thread::spawn(move || {
        let mut socket = files.accept().unwrap().0;
        socket
            .read(&mut [0; 4096])
            .and_then(|_| socket.write_all(b"HTTP/1.0 200 OK\r\nContent-Length: 7\r\n\r\nfetched"))
    });
    let wheel = scratch.root().join("local_package-1-py3-none-any.whl");
    let scratch = scratch.env("VIS_PYTHON_PROGRAM", python.to_str().unwrap());
    let served = scratch.serve(&[]);
    let script = |path: &str, args: &[&str]| {
        Output::of(
            scratch
                .program(&python)
                .env("VIS_URL", &served.url)
                .arg(format!("{source}/{path}"))
                .args(args)
                .spawn()
                .unwrap(),
        )
        .success()
        .stdout
    };
    assert_eq!(script("tests/clients/notebook.py", &[&files_url, wheel.to_str().unwrap()]), "passed\n");

    scratch.write("a.md", "one two three");
    assert_eq!(script("examples/research.py", &["a.md", "a.md"]), "editing\n");
    let filed = scratch.vis(&["notes", "ideas", "editing", "--branch", "research", "--json"]).json();
    assert_eq!((column(&filed, "tags"), &filed[1]["content"]), (json!(["verdict", "finding", "finding"]), &json!("3")));
    assert_eq!(scratch.vis(&["ideas", "edges", "--branch", "research", "--jq", "length"]).stdout, "2\n");
}
