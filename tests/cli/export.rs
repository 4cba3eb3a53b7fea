//! `sessions export` as JSON lines, and moving sessions with it.

use serde_json::{Value, json};

use crate::import_fixtures::*;
use crate::support::{Gate, ModelServer, Reply, Scratch, Wire, column};

/// Another store, for the same workspace and so the same system prompt.
fn second_home(server: &ModelServer, first: &Scratch) -> impl Fn(&[&str]) -> crate::support::Output + use<> {
    let (scratch, work) = (server.scratch(), first.work());
    move |args| scratch.vis(&[&["-C", work.to_str().unwrap()], args].concat())
}

#[test]
fn export_import_and_export_again_gives_the_same_bytes() {
    let server = ModelServer::start_with(
        Wire::Messages,
        [
            Reply::raw_call("read", "{ \"path\": \"a.png\" }").thinking("look"),
            Reply::raw_call("nothing", "{\"x\": [0.1, 1e-7, 5e-324, 1.0, 18446744073709551615]}"),
            Reply::text("Seen \u{2028}\0\u{1b} 🦀."),
            Reply::error(401, "no"),
            Reply::text("Second try."),
            Reply::text("Forked."),
        ],
    );
    let scratch = server.scratch();
    scratch.write("a.png", png());
    scratch.write("utf16.txt", b"\xFF\xFEh\0i\0");
    scratch
        .vis(&["turn", "--name", "main", "--goal", "g", "--group", "ci", "-f", "a.png", "-f", "utf16.txt", "look"])
        .success();
    let retried = ["turn", "--name", "main", "--idempotency-key", "job", "again"];
    scratch.vis(&retried).exits(4);
    scratch.vis(&retried).success();
    scratch.vis(&["sessions", "fork", "main", "--name", "side"]).success();
    scratch.vis(&["turn", "-s", "side", "other"]).success();
    import(
        &scratch,
        pi(&[pi_user("a"), pi_text("b"), json!({"type": "usage", "usage": {"cost": {"total": 0.1 + 0.2}}})]),
    );

    let (exported, empty) = (export_all(&scratch), server.scratch());
    assert_eq!(fields(&import(&empty, &*exported), &["sessions_added", "damaged_lines"]), json!([3, 0]));
    assert_eq!(export_all(&empty), exported);
    let list = |scratch: &Scratch| scratch.vis(&["sessions", "list", "--json"]).json();
    assert_eq!(list(&empty), list(&scratch));

    let lines: Value = scratch.vis(&["sessions", "export", "main"]).json_lines().into();
    let kinds = ["session", "content", "attachment", "content", "content", "attachment", "turn", "turn", "turn"];
    assert_eq!(column(&lines, "type"), json!(kinds.map(|kind| format!("vis.{kind}"))));
    assert_eq!(json!([lines[7]["standing"], lines[8]["idempotency"]["key"]]), json!(["retried", "job"]));
}

#[test]
fn a_moved_session_goes_on_with_its_signed_reasoning_and_its_idempotency_keys() {
    for wire in [Wire::Messages, Wire::Responses] {
        let call = Reply::call("read", json!({"path": "a.png"})).thinking("look");
        let server = ModelServer::start_with(
            wire,
            [call, Reply::text("Seen.").thinking("so"), Reply::text("On."), Reply::text("On.")],
        );
        let scratch = server.scratch();
        scratch.write("a.png", png());
        let first = ["turn", "--name", "main", "--idempotency-key", "job", "look"];
        scratch.vis(&first).success();
        scratch.write("out.jsonl", export_all(&scratch));
        let moved = second_home(&server, &scratch);
        moved(&["sessions", "import", "out.jsonl"]).success();

        assert_eq!(moved(&first).success().stdout, "Seen.\n");
        moved(&["turn", "-s", "main", "go on"]).success();
        scratch.vis(&["turn", "-s", "main", "go on"]).success();
        let requests = server.requests();
        assert_eq!((requests.len(), &requests[2].body), (4, &requests[3].body));
        assert_eq!(requests[2].body.to_string().matches("signed-").count(), 2);
    }
}

#[test]
fn a_session_that_went_on_in_two_stores_merges_and_goes_on() {
    let server = ModelServer::answering(Wire::Messages, |_| Reply::text("Here.").thinking("signed"));
    let scratch = server.scratch();
    let other = second_home(&server, &scratch);
    for prompt in ["one", "two"] {
        scratch.vis(&["turn", "--name", "main", prompt]).success();
        scratch.write("out.jsonl", export_all(&scratch));
        other(&["sessions", "import", "out.jsonl"]).success();
        other(&["turn", "-s", "main", "there"]).success();
    }
    assert_eq!(server.requests().len(), 4);
    assert_eq!(server.requests()[3].user_texts(), ["one", "there", "two", "there"]);
}

#[test]
fn a_running_turn_is_exported_as_interrupted_and_a_later_export_completes_it() {
    let gate = Gate::new();
    let server = ModelServer::start([
        Reply::call("bash", json!({"command": "printf hi"})),
        Reply::text("All done.").held(&gate),
    ]);
    let (scratch, other) = (server.scratch(), Scratch::new());
    let mut running = scratch.start(&["turn", "go", "--allow", "all"]);
    let id = running.until("content.block.delta")["session_id"].as_str().unwrap().to_owned();
    let early = scratch.vis(&["sessions", "export", &id]).success().says("exported as interrupted").stdout;
    import(&other, &*early);
    assert_eq!(outline(&other, &id), ["go [interrupted] | 1 bash completed hi"]);
    assert_eq!(export_all(&other), early);

    gate.open();
    running.finish().success();
    assert_eq!(import(&other, export_all(&scratch))["turns_updated"], 1);
    assert_eq!(export_all(&other), export_all(&scratch));
}

#[test]
fn a_name_or_an_idempotency_key_that_is_taken_is_dropped_with_a_warning() {
    let server = ModelServer::answering(Wire::Chat, |_| Reply::text("Done."));
    let scratch = server.scratch();
    let (other, turn) = (second_home(&server, &scratch), ["turn", "--name", "main", "--idempotency-key", "job", "go"]);
    scratch.vis(&turn).success();
    other(&turn).success();
    let output = scratch.vis_with_stdin(&["sessions", "import"], other(&["sessions", "export", "main"]).stdout);
    output.success().says("dropped the name `main`").says("dropped the idempotency key `job`");
    assert_eq!(column(&scratch.vis(&["sessions", "list", "--json"]).json(), "name"), json!([null, "main"]));
}

/// Written out in full, since every later release must load it.
const VERSION_1: &str = r#"{"type":"vis.session","version":1,"id":"0199aaaa-0000-7000-8000-000000000001","name":"n","channel":"cli","title":"t","goal":null,"workspace":"/w","group":null,"parent_id":null,"created_at":1000,"modified_at":3000,"turns":1,"prefix":{"model":"p/m","system":"s","tools":[],"chosen_model":"p/m","chosen_tools":[],"custom_system":null,"appended_system":null,"cwd":"/w"},"prefix_version":1}
{"type":"vis.content","session_id":"0199aaaa-0000-7000-8000-000000000001","sha256":"8f434346648f6b96df89dda901c5176b10a6d83961dd3c1ac88b59b2dc327aa4","base64":"aGk="}
{"type":"vis.attachment","session_id":"0199aaaa-0000-7000-8000-000000000001","attachment":{"id":"a1","filename":"hi.txt","media_type":"text/plain","size":2,"sha256":"8f434346648f6b96df89dda901c5176b10a6d83961dd3c1ac88b59b2dc327aa4","version":1,"kind":"text","audience":"both","created_at":1000},"for_model":{"filename":"hi.txt","media_type":"text/plain","size":2,"sha256":"8f434346648f6b96df89dda901c5176b10a6d83961dd3c1ac88b59b2dc327aa4"},"pending":"next_turn"}
{"type":"vis.turn","turn":{"turn_id":"t1","session_id":"0199aaaa-0000-7000-8000-000000000001","status":"completed","request":"go","display_text":null,"attachments":[],"answer":"Gone.","output":null,"content":[{"id":"b1","type":"prose","markdown":"Gone.","step":1}],"provider":"p","model":"m","iteration_count":1,"tokens":{"input":9,"cached":0,"output":2,"reasoning":0},"cost_usd":0.30000000000000004,"files_changed":[],"checks":[],"error":null,"exit_code":0,"warnings":[],"replayed":false,"client_id":null,"created_at":1000,"started_at":2000,"completed_at":3000,"duration_ms":1000},"standing":"own","idempotency":null,"replay":{"b1":{"prefix":1,"native":{"id":"x"}}}}
"#;

/// Whether `whole` has all that `part` has. Later releases may add fields.
fn includes(whole: &Value, part: &Value) -> bool {
    match part {
        Value::Object(fields) => fields.iter().all(|(name, value)| includes(&whole[name], value)),
        Value::Array(items) => items.iter().enumerate().all(|(place, item)| includes(&whole[place], item)),
        _ => whole == part,
    }
}

#[test]
fn format_version_1_loads_and_a_newer_one_is_refused() {
    let scratch = Scratch::new();
    let newer = VERSION_1.replacen("\"version\":1", "\"version\":999", 1);
    scratch.vis_with_stdin(&["sessions", "import"], newer).exits(2).says("format version 999").says("upgrade vis");
    assert_eq!(export_all(&scratch), "");

    import(&scratch, VERSION_1.replace("\"goal\"", "\"of_a_later_release\":1,\"goal\"") + "{\"type\":\"vis.later\"}\n");
    let parsed = |text: &str| text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect::<Value>();
    assert!(includes(&parsed(&export_all(&scratch)), &parsed(VERSION_1)), "{}", export_all(&scratch));
}

#[test]
fn damage_in_an_export_is_told_and_a_sound_copy_repairs_it() {
    let (scratch, whole) = (Scratch::new(), Scratch::new());
    let import_text = |text: String| scratch.vis_with_stdin(&["sessions", "import"], text).success();
    import_text(VERSION_1.lines().skip(1).collect::<Vec<_>>().join("\n"))
        .says("does not follow the `vis.session` line");
    assert_eq!(export_all(&scratch), "");
    import_text(VERSION_1[..VERSION_1.len() - 9].replace("aGk=", "aG8="))
        .says("stdin:2: skipped a damaged line: its content does not match its hash")
        .says("left out hi.txt")
        .says("stdin:4: skipped a damaged line: it is cut short")
        .says("lacks 1 of its turns");
    import_text(VERSION_1.into());
    import(&whole, VERSION_1);
    assert_eq!(export_all(&scratch), export_all(&whole));
}

#[test]
fn an_export_needs_sessions_that_exist_and_then_writes_nothing_else() {
    let scratch = Scratch::new();
    import(&scratch, VERSION_1);
    scratch.vis(&["sessions", "export"]).exits(2);
    assert_eq!(scratch.vis(&["sessions", "export", SESSION, "nothing"]).exits(3).stdout, "");
    assert_eq!(
        scratch.vis(&["sessions", "export", SESSION, "0199", "--jq", ".turn.answer // empty"]).stdout,
        "Gone.\n"
    );
}
