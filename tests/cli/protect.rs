//! `--protect`, and the setting `protect`.

use std::os::unix::fs::symlink;

use serde_json::json;

use crate::support::{ModelServer, Reply, Scratch, Wire, wait_until};
use crate::tools_driver::{Call, Script, bash, edit, read, write};

fn model() -> ModelServer {
    ModelServer::answering(Wire::Chat, |_| Reply::text("done"))
}

/// The globs that the latest request's system prompt names.
fn last_told(server: &ModelServer) -> Option<String> {
    let system = server.requests().pop().unwrap().system();
    system.split_once("refused or reverted: ").map(|(_, globs)| globs.lines().next().unwrap().to_owned())
}

fn project() -> Scratch {
    let scratch = Scratch::new();
    for path in ["tests/a.py", "pkg/tests/b.py", "pkg/c.lock", "real/d.txt", "src/e.py"] {
        scratch.write(path, "old\n");
    }
    symlink("tests", scratch.work().join("to-tests")).unwrap();
    symlink("real", scratch.work().join("config")).unwrap();
    scratch.commit_all();
    scratch
}

#[test]
fn the_file_tools_refuse_a_protected_path_by_any_name() {
    let scratch = project();
    let refused = ["tests/a.py", "tests/new.py", "src/../tests/a.py", "to-tests/a.py", "pkg/c.lock", "real/d.txt"];
    let mut steps = vec![read("tests/a.py"), write("src/e.py", "new\n"), edit("config/d.txt", "old", "new")];
    steps.extend(refused.map(|path| write(path, "new\n")));
    let turn =
        Script::new(&steps).run(&scratch, &["--protect", "tests/", "--protect", "*.lock", "--protect", "config"]);
    assert!(turn.calls[0].ok().contains("old"));
    for call in &turn.calls[2..] {
        call.fails("is protected");
    }
    assert_eq!(scratch.git(&["status", "--short"]), " M src/e.py\n");
}

#[test]
fn a_glob_is_taken_as_it_was_meant_in_a_subfolder() {
    let scratch = project();
    let absolute = scratch.work().join("pkg/tests").display().to_string();
    for (glob, is_top_protected, is_own_protected) in [
        ("tests", true, true),
        ("./tests/**", false, true),
        ("../tests", true, false),
        ("pkg/tests", false, true),
        ("/tests", true, false),
        (".", false, true),
        (&absolute, false, true),
    ] {
        let script = Script::new(&[write("../tests/a.py", "new\n"), write("tests/b.py", "new\n")]);
        let turn = script.run(&scratch, &["-C", "pkg", "--protect", glob]);
        let is_refused = |call: &Call| call.block["output"].as_str().unwrap().contains("is protected");
        let refused: Vec<_> = turn.calls.iter().map(is_refused).collect();
        assert_eq!(refused, [is_top_protected, is_own_protected], "{glob}");
    }
}

#[test]
fn a_bad_glob_is_refused_before_any_request() {
    let server = model();
    let scratch = server.scratch();
    for (glob, cause) in [
        ("tests/[a", "unclosed"),
        (" ", "empty"),
        ("!tests", "no exception"),
        ("tests\\unit", "backslash"),
        ("../elsewhere", "outside the workspace"),
        ("/etc/hosts", "outside the workspace"),
    ] {
        scratch.vis(&["turn", "go", "--protect", glob]).exits(2).says(cause);
        scratch.vis(&["turn", "go", "--verify", "true", "--verify-may-change", glob]).exits(2).says(cause);
    }
    scratch.vis(&["settings", "set", "protect", "a["]).exits(2).says("a list of globs");
    assert_eq!(server.requests().len(), 0);
}

#[test]
fn the_scopes_and_the_flag_add_up_and_a_project_needs_no_trust() {
    let server = model();
    let scratch = server.scratch();
    scratch.vis(&["turn", "go"]).success();
    assert_eq!(last_told(&server), None);
    scratch.vis(&["settings", "set", "protect", "*.{a,b}, c"]).success();
    scratch.write(".vis/settings.toml", "\u{feff}Protect = [\r\n  'd',\r\n]\r\n");
    let output = scratch.env("VIS_PROTECT", "e").vis(&["turn", "go", "--protect", "f"]).success();
    assert_eq!(
        (last_told(&server).unwrap(), output.stderr),
        ("*.{a,b}, /.vis/settings.toml, c, d, e, f".into(), "".into())
    );
}

#[test]
fn jobs_and_a_gateways_requests_add_to_what_is_protected() {
    let server = model();
    let scratch = server.scratch();
    scratch.write("jobs.jsonl", json!({"prompt": "go", "protect": ["b"]}).to_string());
    scratch.vis(&["batch", "jobs.jsonl", "--protect", "a"]).success();
    assert_eq!(last_told(&server).unwrap(), "a, b");

    let served = scratch.serve(&["--protect", "c"]);
    let turns = format!("POST {}/turns", served.new_session());
    served.expect(400, &turns, json!({"request": "go", "protect": ["["]}));
    served.expect(202, &turns, json!({"request": "go", "protect": ["d"]}));
    wait_until("the model is asked", || server.requests().len() == 2);
    assert_eq!(last_told(&server).unwrap(), "c, d");
}

#[test]
fn a_sub_agent_is_held_to_its_parents_globs() {
    let server = ModelServer::start([
        Reply::call("subagent", json!({"agent": "worker", "task": "write it"})),
        Reply::call("write", json!({"path": "tests/a.py", "content": "new"})),
        Reply::text("refused"),
        Reply::text("done"),
    ]);
    let scratch = server.serve_for(project());
    scratch.vis(&["turn", "go", "--tools", "subagent,write", "--protect", "./tests"]).success();
    assert!(server.requests()[2].tool_results()[0].contains("is protected"));
    assert_eq!(scratch.read("tests/a.py"), b"old\n");
}

#[test]
fn what_a_command_does_to_protected_paths_is_reverted_before_the_next() {
    let status = "git status --short --ignored; cat tests/a.py pkg/c.lock data/local.db";
    for change in [
        "echo new > tests/a.py",
        "echo new > to-tests/a.py; chmod +x pkg/c.lock",
        "rm -r tests pkg/c.lock",
        "touch tests/new.py new.lock",
        "rm -r tests; ln -s src tests",
        "echo new > data/local.db",
        "git clean -qfdx",
    ] {
        for level in [None, Some("all")] {
            let scratch = project();
            scratch.write(".git/info/exclude", "data/\n");
            scratch.write("data/local.db", "old\n");
            let script = Script::new(&[bash(&format!("{change}; echo new > src/e.py")), bash(status)]).at(level);
            let turn = script.run(&scratch, &["--protect", "tests", "--protect", "*.lock", "--protect", "data"]);
            assert!(turn.calls[0].ok().contains("protect") && turn.warnings().contains("protect"), "{change}");
            assert_eq!(turn.calls[1].ok(), " M src/e.py\n!! data/\nold\nold\nold\n", "{change}");
            assert_eq!(turn.record["files_changed"], json!(["src/e.py"]), "{change}");
        }
    }
}

#[test]
fn a_rename_a_background_job_and_a_check_leave_protected_paths_as_they_were() {
    let waiting = "(until [ -e go ]; do sleep 0.01; done; echo new > tests/a.py; touch done) > /dev/null &";
    for (steps, check) in [
        (vec![bash("mv tests moved")], "grep old tests/a.py"),
        (vec![bash(waiting), bash("touch go; until [ -e done ]; do sleep 0.01; done")], "grep old tests/a.py"),
        (vec![], "echo new > tests/a.py"),
    ] {
        let scratch = project();
        let turn = Script::new(&steps).at(None).run(&scratch, &["--protect", "/tests", "--verify", check]);
        assert!(turn.warnings().contains("tests/a.py"), "{}", turn.warnings());
        assert_eq!(scratch.read("tests/a.py"), b"old\n");
    }
}

#[test]
fn a_draft_offers_no_change_to_a_protected_path() {
    let scratch = project();
    let script = Script::new(&[bash("echo new | tee tests/a.py src/e.py"), write("tests/a.py", "new")]).at(None);
    script.run(&scratch, &["--draft", "--protect", "tests"]).calls[1].fails("is protected");
    scratch.vis(&["sessions", "apply"]).success();
    assert_eq!(scratch.git(&["status", "--short"]), " M src/e.py\n");
}
