//! A server on MCP's official SDK, in both lifecycles and on both transports.

use serde_json::{Value, json};

use crate::drafts::draft_root;
use crate::support::{ModelServer, Reply, Scratch, column};

const KINDS: [&[&str]; 4] = [&[], &["modern"], &["http"], &["http", "modern"]];

fn call(tool: &str) -> Reply {
    Reply::call(&format!("desk_{tool}"), json!({}))
}

#[test]
#[ignore = "needs scripts/install-mcp-servers"]
fn results_roots_changed_tools_and_unanswered_questions_work_in_both_lifecycles() {
    for options in KINDS {
        let calls = ["version", "tickets", "roots", "order", "unlock", "archive"].map(call);
        let model = ModelServer::start(calls.into_iter().chain([Reply::text("done")]));
        let scratch = model.scratch();
        let _server = scratch.sdk_server(options);
        let turn = scratch.vis(&["turn", "go", "--json"]).success().json();

        let requests = model.requests();
        let expected = [
            if options.contains(&"modern") { "2026-07-28" } else { "2025-11-25" },
            "2 tickets\n\n{\"ids\":[7,9]}",
            &format!("file://{}", scratch.work().display()),
            "got decline\n\n[The server had a question for the user, who could not be asked, so vis declined it.]",
            "unlocked",
            "found it",
        ];
        assert_eq!(requests[6].tool_results(), expected, "{options:?}");
        let offers =
            |step: usize| ["desk_unlock", "desk_archive"].map(|it| requests[step].tool_names().contains(&it.into()));
        assert_eq!([offers(4), offers(5)], [[true, false], [false, true]], "{options:?}");
        let warning = "`desk` asked \"What shall it be?\", which was declined, since nobody can answer here";
        assert_eq!(turn["warnings"], json!([warning]), "{options:?}");
    }
}

#[test]
#[ignore = "needs scripts/install-mcp-servers"]
fn a_person_answers_a_servers_question_at_the_terminal() {
    for options in [&["http"][..], &["http", "modern"]] {
        let scratch = Scratch::new();
        let _server = scratch.sdk_server(options);
        let mut terminal = scratch.at_terminal(&["ext", "call", "order"]);
        terminal.wait_for("What shall it be?");
        terminal.wait_for("large");
        for (keys, next) in [("j\r", "How many"), ("0\r", "less than the minimum"), ("3\r", "ordered 3 large")] {
            terminal.wait_until_echo_is_off();
            terminal.press(keys);
            terminal.pass(next);
        }
        assert_eq!(terminal.finish().0, Some(0));

        for (key, result) in [("n", "got decline"), ("y", "got accept")] {
            let mut terminal = scratch.at_terminal(&["ext", "call", "purge"]);
            terminal.wait_for("Delete every ticket?");
            terminal.wait_for("Accept?");
            terminal.wait_until_echo_is_off();
            terminal.press(key);
            terminal.wait_for(result);
            assert_eq!(terminal.finish().0, Some(0));
        }
    }
}

#[test]
#[ignore = "needs scripts/install-mcp-servers and scripts/install-python-clients"]
fn a_client_of_the_gateway_answers_a_servers_question() {
    let model = ModelServer::start([call("order"), Reply::text("done")]);
    let scratch = model.scratch();
    let _server = scratch.sdk_server(&[]);
    let served = scratch.serve(&[]);
    let session = served.new_session();
    let mut events = served.events(session.rsplit('/').next().unwrap());
    served.expect(202, &format!("POST {session}/turns"), json!({"request": "order"}));
    let opened = events.find(|event| event["type"] == "view.open").unwrap();
    assert_eq!(column(&opened["view"]["nodes"], "type"), json!(["select", "plaintext"]));
    let actions = format!("POST {session}/views/{}/actions", opened["view_id"].as_str().unwrap());
    let submit = |values: Value| served.expect(200, &actions, json!({"action": "submit", "values": values}));
    assert_eq!(submit(json!({"count": "few"}))["errors"], json!({"size": "is required", "count": "must be a number"}));
    assert_eq!(submit(json!({"size": "small", "count": "2"}))["is_accepted"], true);
    let closed = events.find(|event| event["type"] == "view.close").unwrap();
    scratch.assert_sdk_takes(&[opened, closed]);
    events.find(|event| event["type"] == "turn.completed").unwrap();
    assert_eq!(model.requests()[1].tool_results(), ["ordered 2 small"]);
}

#[test]
#[ignore = "needs scripts/install-mcp-servers"]
fn a_server_that_runs_outside_a_draft_gets_the_drafts_own_path_as_its_root() {
    let model = ModelServer::start([call("roots"), Reply::text("done")]);
    let scratch = model.scratch();
    scratch.write("a.txt", "a");
    scratch.commit_all();
    let _server = scratch.sdk_server(&["http"]);
    scratch.vis(&["turn", "--draft", "--name", "d", "go"]).success();
    assert_eq!(model.requests()[1].tool_results(), [format!("file://{}", draft_root(&scratch, "d").display())]);
}

#[test]
#[ignore = "needs scripts/install-mcp-servers"]
fn a_url_of_the_old_sse_transport_is_named_as_that() {
    let scratch = Scratch::new();
    let server = scratch.sdk_server(&["sse"]);
    scratch.vis(&["ext", "check"]).exits(1).says("speaks only the old SSE transport");
    scratch.set_server("desk", &json!({"url": format!("{}-nothing", server.entry["url"].as_str().unwrap())}));
    scratch.vis(&["ext", "check"]).exits(1).says("404");
}

#[test]
fn a_call_that_is_refused_until_a_page_is_visited_names_the_page() {
    let scratch = Scratch::new().with_server("shop", &["visit"]);
    scratch.vis(&["ext", "call", "save"]).exits(1).says(r#"first answer "Connect" at <https://example.com/connect>"#);
}
