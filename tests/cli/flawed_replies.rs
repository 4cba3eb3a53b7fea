//! Not every reply that stops is an answer.

use serde_json::{Value, json};

use crate::support::{ModelServer, Reply, Wire, column};

pub const CALL_AS_TEXT: &str =
    "I will write it.\n<function=write>\n<parameter=path>made</parameter>\n</function>\n</tool_call>";

fn writing() -> Reply {
    Reply::call("write", json!({"path": "made", "content": "x"}))
}

fn chat(contents: impl IntoIterator<Item = Value>, finish_reason: Option<&str>) -> Reply {
    let deltas = contents.into_iter().map(|content| json!({"choices": [{"delta": {"content": content}}]}));
    let end = finish_reason.map(|reason| json!({"choices": [{"delta": {}, "finish_reason": reason}]}));
    Reply::events(deltas.chain(end).chain([json!("[DONE]")]))
}

#[test]
fn a_leading_think_block_is_reasoning_however_it_is_split() {
    let thought = "Perhaps\n```json\n{\"safe\": true}\n```\nNo.\n";
    let text = format!("<think>{thought}</think>\n\n{{\"safe\": false}}");
    let by_letter = (Wire::Chat, chat(text.chars().map(|letter| json!(letter)), Some("stop")));
    let unopened = Wire::ALL.map(|wire| (wire, Reply::text(text.replace("<think>", ""))));
    for (wire, reply) in Wire::ALL.map(|wire| (wire, Reply::text(&text))).into_iter().chain([by_letter]).chain(unopened)
    {
        let server = ModelServer::start_with(wire, [reply, Reply::text("more")]);
        let scratch = server.scratch();
        let schema = r#"{"required": ["safe"]}"#;
        let turn = scratch.vis(&["turn", "go", "--schema", schema, "--json"]).success().json();
        assert_eq!(json!([turn["output"], turn["answer"]]), json!([{"safe": false}, "{\"safe\": false}"]), "{wire:?}");
        assert!(column(&turn["content"], "text").as_array().unwrap().contains(&json!(thought)), "{turn}");
        scratch.vis(&["turn", "-c", "go on"]).success();
        assert_eq!(server.requests()[1].assistant_texts(), ["{\"safe\": false}"]);
    }
}

#[test]
fn a_flawed_reply_is_sent_back_a_few_times_and_then_fails_the_turn() {
    let flaws = [
        (Reply::text(CALL_AS_TEXT), "written as text", "invalid_reply"),
        (
            Reply::text(r#"<tool_call>{"name": "write", "arguments": {}}</tool_call>"#),
            "written as text",
            "invalid_reply",
        ),
        (Reply::text(""), "was empty", "invalid_reply"),
        (Reply::text(" \n").thinking("hm"), "was empty", "invalid_reply"),
        (Reply::text("<think>never closed"), "was empty", "invalid_reply"),
        (
            Reply::raw_call("write", r#"{"path": "made", "content": "x"#).truncated(),
            "smaller pieces",
            "reply_truncated",
        ),
        (Reply::text("<function=write>\n<parameter=pa").truncated(), "smaller pieces", "reply_truncated"),
    ];
    for (wire, (flaw, told, kind)) in Wire::ALL.into_iter().flat_map(|wire| flaws.clone().map(|flaw| (wire, flaw))) {
        let thrice = || vec![flaw.clone(); 3];
        let server =
            ModelServer::start_with(wire, [thrice(), vec![writing()], thrice(), vec![Reply::text("done")]].concat());
        let scratch = server.scratch();
        assert_eq!(scratch.vis(&["turn", "go"]).success().stdout, "done\n");
        assert!(scratch.read("made") == b"x" && server.requests()[1].user_texts().concat().contains(told));

        [vec![writing(), flaw.clone()], thrice(), vec![Reply::text("fine")]]
            .concat()
            .into_iter()
            .for_each(|it| server.push(it));
        let turn = scratch.vis(&["turn", "go", "--json"]).exits(1).json();
        assert_eq!(json!([turn["error"]["kind"], turn["answer"]]), json!([kind, null]));
        let next = scratch.vis(&["turn", "-c", "go on"]).success();
        assert_eq!((&*next.stdout, &*next.stderr), ("fine\n", ""));
    }
}

#[test]
fn an_answer_that_quotes_a_call_is_an_answer() {
    let fenced = format!("It printed:\n```\n{CALL_AS_TEXT}\n```");
    for (answer, tools) in
        [("Qwen emits <tool_call> or `<function=write>`.", "write"), (&fenced, "write"), (CALL_AS_TEXT, "")]
    {
        let scratch = ModelServer::start([Reply::text(answer)]).scratch();
        assert_eq!(scratch.vis(&["turn", "go", "--tools", tools]).success().stdout.trim_end(), answer);
    }
}

#[test]
fn giving_up_is_exit_6_and_runs_no_check() {
    for wire in Wire::ALL {
        let replies = [
            writing().saying("A start."),
            Reply::call("give_up", json!({})),
            Reply::call("give_up", json!({"reason": "The API has no such call."})),
            Reply::text("fine"),
        ];
        let scratch = ModelServer::start_with(wire, replies).scratch();
        let turn = scratch.vis(&["turn", "go", "--verify", "true", "--json"]).exits(6).says("no such call").json();
        assert_eq!(json!([turn["error"]["kind"], turn["answer"], turn["checks"]]), json!(["gave_up", null, []]));
        assert_eq!(scratch.vis(&["turn", "-c", "go on"]).success().stdout, "fine\n");
    }
}

#[test]
fn require_change_fails_a_turn_that_leaves_the_files_as_they_were() {
    let undone = Reply::call("bash", json!({"command": "touch a; rm a"}));
    let scratch = ModelServer::start([undone, Reply::text("Fixed."), writing(), Reply::text("Fixed.")]).scratch();
    scratch.commit_all();
    let turn = scratch.vis(&["turn", "go", "--require-change", "--json"]).exits(6).json();
    assert_eq!(json!([turn["error"]["kind"], turn["answer"]]), json!(["no_change", "Fixed."]));
    let job = json!({"prompt": "go", "require_change": true, "draft": true});
    scratch.vis_with_stdin(&["batch"], job.to_string()).success();
}

#[test]
fn content_may_be_a_list_of_parts() {
    let thinking = json!([{"type": "thinking", "thinking": [{"type": "text", "text": "hm"}]}]);
    let parts =
        [thinking, json!([{"type": "text", "text": "a"}, {"type": "text", "text": "b"}]), json!("c"), json!([])];
    let turn =
        ModelServer::start([chat(parts, Some("stop"))]).scratch().vis(&["turn", "go", "--json"]).success().json();
    assert_eq!(json!([turn["answer"], turn["content"][0]["text"]]), json!(["abc", "hm"]));
}

#[test]
fn a_stream_with_no_finish_reason_fails_until_the_setting_that_the_hint_names_is_set() {
    let text = json!({"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": "hi"}});
    for (wire, reply) in [
        (Wire::Chat, chat([json!("hi")], None)),
        (
            Wire::Responses,
            Reply::events([json!({"type": "response.output_text.delta", "delta": "hi"}), json!("[DONE]")]),
        ),
        (Wire::Messages, Reply::events([text, json!({"type": "message_stop"})])),
    ] {
        let scratch = ModelServer::answering(wire, move |_| reply.clone()).scratch();
        let error = scratch.vis(&["turn", "go", "--json"]).exits(1).json()["error"].take();
        assert_eq!(error["kind"], "stream_cut");
        scratch.vis(&["settings", "set", error["hint"].as_str().unwrap().split('`').nth(1).unwrap(), "true"]).success();
        assert_eq!(scratch.vis(&["turn", "go"]).success().stdout, "hi\n");
    }
}
