//! Continuing a session: finding it, and sending its history unchanged.

use serde_json::json;

use crate::support::{ModelServer, Reply, Scratch, Wire};

fn session_of(scratch: &Scratch, args: &[&str]) -> String {
    scratch.vis(&[&["turn", "hi", "--jq", ".session_id"], args].concat()).success().stdout.trim().to_owned()
}

#[test]
fn a_session_is_found_by_id_prefix_marker_name_and_recency() {
    let server = ModelServer::answering(Wire::Chat, |_| Reply::text("ok"));
    let scratch = server.scratch();
    let named = session_of(&scratch, &["--name", "work"]);
    let other = session_of(&scratch, &[]);
    assert_eq!(session_of(&scratch, &["-c"]), other);
    for reference in [&named, &named[..8].to_uppercase(), &format!("vis_session_id#{named}"), "work"] {
        assert_eq!(session_of(&scratch, &["-s", reference]), named);
    }
    assert_eq!([session_of(&scratch, &["--name", "work"]), session_of(&scratch, &["-c"])], [&*named; 2]);

    let shadowing = session_of(&scratch, &["--name", &other[..8]]);
    assert_eq!(session_of(&scratch, &["-s", &other[..8]]), shadowing, "a name beats a prefix");
}

#[test]
fn names_and_recency_are_per_workspace_and_a_subfolder_is_in_it() {
    let server = ModelServer::answering(Wire::Chat, |_| Reply::text("ok"));
    let scratch = server.scratch();
    scratch.write("sub/file", "");
    scratch.commit_all();
    let here = session_of(&scratch, &["--name", "work"]);
    scratch.vis(&["turn", "hi", "-c", "-C", "../tmp"]).exits(3).says("no session has run in");
    assert_ne!(session_of(&scratch, &["--name", "work", "-C", "../tmp"]), here);
    assert_eq!(session_of(&scratch, &["-c", "-C", "sub"]), here);
}

#[test]
fn an_unknown_or_ambiguous_session_is_exit_3() {
    let server = ModelServer::answering(Wire::Chat, |_| Reply::text("ok"));
    let scratch = server.scratch();
    let mut ids: Vec<_> = (0..17).map(|_| session_of(&scratch, &[])).collect();
    ids.sort();
    let twins = ids.windows(2).find(|pair| pair[0][..1] == pair[1][..1]).unwrap();
    let output = scratch.vis(&["turn", "hi", "-s", &twins[0][..1], "--json"]).exits(3).says(&twins[0]).says(&twins[1]);
    assert_eq!(output.json()["error"]["kind"], "ambiguous");
    for text in ["%", "_", "' OR 1=1 --", "vis_session_id#"] {
        assert_eq!(scratch.vis(&["turn", "hi", "-s", text, "--json"]).exits(3).json()["error"]["kind"], "not_found");
    }
}

#[test]
fn history_is_sent_again_unchanged_even_if_the_instructions_changed() {
    for wire in Wire::ALL {
        let call = Reply::raw_call("bash", "{ \"command\" : \"echo 1.50\" }").thinking("first").saying("Running.");
        let server = ModelServer::start_with(wire, [call, Reply::text("One.").thinking("second"), Reply::text("Two.")]);
        let scratch = server.scratch();
        scratch.write("AGENTS.md", "Old rule.");
        scratch.vis_with_stdin(&["turn", "one", "--append-system", "Kept.", "--tools", "bash"], "data").success();
        scratch.write("AGENTS.md", "New rule.");
        scratch.vis(&["turn", "two", "-c"]).success();

        let requests = server.requests();
        assert_eq!((requests[2].system(), requests[2].tool_names()), (requests[0].system(), vec!["bash".to_owned()]));
        let earlier = requests[1].history();
        assert_eq!(json!(requests[2].history()[..earlier.len()]).to_string(), json!(earlier).to_string());
    }
}

#[test]
fn new_flags_start_a_new_prefix_that_providers_accept() {
    for wire in Wire::ALL {
        let server = ModelServer::answering(wire, |_| Reply::text("ok").thinking("secret plan"));
        let scratch = server.scratch();
        let turns: [&[&str]; 5] = [&[], &["--system", "New."], &[], &["--tools", "read"], &["--tools", ""]];
        for flags in turns {
            scratch.vis(&[&["turn", "hi", "--name", "s"], flags].concat()).success();
        }
        let replayed =
            server.requests().into_iter().map(|request| request.body.to_string().matches("secret plan").count());
        assert_eq!(replayed.collect::<Vec<_>>(), [0, 0, 1, 0, 0]);
        assert_eq!(server.requests()[4].system(), "New.");
    }
}

#[test]
fn a_session_keeps_its_model_until_another_is_asked_for() {
    let server = ModelServer::answering(Wire::Chat, |_| Reply::text("ok"));
    let scratch = server.scratch().env("VIS_MODEL", "");
    scratch.vis(&["turn", "hi", "-m", "openai-compatible/first"]).success();
    assert_eq!(scratch.vis(&["turn", "hi", "-c", "--jq", ".model"]).success().stdout, "first\n");
    let scratch = scratch.env("VIS_MODEL", "openai-compatible/second");
    assert_eq!(scratch.vis(&["turn", "hi", "-c", "--jq", ".model"]).success().stdout, "second\n");
}

#[test]
fn an_unanswered_request_stays_in_the_history_unless_it_was_the_fault_or_is_repeated() {
    let outage = || Reply::error(503, "down");
    let server = ModelServer::start([Reply::error(400, "bad"), outage(), outage(), Reply::text("ok")]);
    let scratch = server.scratch().env("VIS_RETRY_ATTEMPTS", "0");
    for prompt in ["poison", "question", "question"] {
        scratch.vis(&["turn", prompt, "--name", "s"]).exits(1);
    }
    scratch.vis(&["turn", "try again", "--name", "s"]).success();
    let asked = server.requests()[3].user_texts().join("|");
    assert_eq!((asked.matches("poison").count(), asked.matches("question").count()), (0, 1), "{asked}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_session_keeps_the_interpreter_that_it_chose() {
    let server = ModelServer::start([Reply::text("a"), Reply::text("b")]);
    let scratch = server.scratch();
    scratch.vis(&["turn", "one", "--tools", "read,python_execution"]).success();
    scratch.vis(&["turn", "two", "-c"]).success();
    assert_eq!(server.requests()[1].tool_names(), ["read", "python_execution"]);
}
