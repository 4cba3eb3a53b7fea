//! `--schema`

use serde_json::{Value, json};

use crate::support::{ModelServer, Reply, Wire, column};

const SCHEMA: &str =
    r#"{"type": "object", "properties": {"bugs": {"type": "integer", "minimum": 0}}, "required": ["bugs"]}"#;

fn native_schema(wire: Wire, body: &Value) -> Value {
    let pointer = match wire {
        Wire::Chat => "/response_format/json_schema/schema",
        Wire::Responses => "/text/format/schema",
        Wire::Messages => "/output_config/format/schema",
    };
    body.pointer(pointer).cloned().unwrap_or_default()
}

#[test]
fn violations_go_back_and_a_later_turn_repeats_them_exactly() {
    for wire in Wire::ALL {
        let replies = [
            Reply::call("bash", json!({"command": "echo 2"})).thinking("look"),
            Reply::text(r#"{"bugs": -2}"#).thinking("count"),
            Reply::text("Sorry:\n```json\n{ \"bugs\": 2 }\n```").thinking("again"),
            Reply::text("plain"),
            Reply::text(r#"{"bugs": 0}"#),
        ];
        let server = ModelServer::start_with(wire, replies);
        let scratch = server.scratch();
        let turn = scratch.vis(&["turn", "count", "--schema", SCHEMA, "--json"]).success().json();
        assert_eq!((&turn["output"], &turn["iteration_count"]), (&json!({"bugs": 2}), &json!(3)));
        assert_eq!(scratch.vis(&["attach", turn["session_id"].as_str().unwrap()]).success().stdout, "{\"bugs\":2}\n");
        assert_eq!(scratch.vis(&["turn", "-c", "say it", "--jq", ".output"]).success().stdout, "null\n");
        assert_eq!(scratch.vis(&["turn", "-c", "again", "--schema", SCHEMA]).success().stdout, "{\"bugs\":0}\n");

        let requests = server.requests();
        assert!(requests[0].user_texts()[1].contains(r#""minimum":0"#));
        assert!(requests[2].user_texts()[2].contains("at /bugs: -2 is less than the minimum of 0"));
        assert!(requests[3].history().starts_with(requests[2].history()), "{wire:?}");
        assert_eq!(native_schema(wire, &requests[3].body), Value::Null);
        assert_eq!(requests[4].system(), requests[0].system());
    }
}

#[test]
fn a_provider_gets_as_much_of_the_schema_as_it_can_enforce() {
    let properties = json!({"bugs": {"type": "integer"}});
    let strict =
        json!({"type": "object", "properties": properties, "required": ["bugs"], "additionalProperties": false});
    let optional = json!({"type": "object", "properties": properties});
    let closed = json!({"type": "object", "properties": properties, "additionalProperties": false});
    for (wire, tools, schema, expected) in [
        (Wire::Chat, "", SCHEMA, &strict),
        (Wire::Chat, "read", SCHEMA, &Value::Null),
        (Wire::Responses, "read", SCHEMA, &strict),
        (Wire::Messages, "read", SCHEMA, &strict),
        (Wire::Responses, "", &optional.to_string(), &optional),
        (Wire::Messages, "", &optional.to_string(), &closed),
        (Wire::Messages, "", r#"{"type": "object", "patternProperties": {"^b": {}}}"#, &Value::Null),
    ] {
        let server = ModelServer::start_with(wire, [Reply::text(r#"{"bugs": 1}"#)]);
        server.scratch().vis(&["turn", "count", "--tools", tools, "--schema", schema, "--reasoning", "low"]).success();
        let body = &server.requests()[0].body;
        assert_eq!(native_schema(wire, body), *expected, "{wire:?} {schema}");
        match wire {
            Wire::Responses => assert_eq!(body["text"]["format"]["strict"], *expected == strict),
            Wire::Messages => assert_eq!(body["output_config"]["effort"], "low"),
            Wire::Chat => {}
        }
    }
}

#[test]
fn a_server_that_refuses_schemas_is_asked_without_one() {
    let server = ModelServer::answering(Wire::Chat, |request| match request.assistant_texts().len() {
        _ if request.body.get("response_format").is_some() => Reply::error(400, "response_format is unavailable"),
        0 => Reply::text("none"),
        _ => Reply::text(r#"{"bugs": 0}"#),
    });
    let output = server.scratch().vis(&["turn", "count", "--tools", "", "--schema", SCHEMA]).success();
    assert_eq!((output.says("in the prompt alone").stdout.as_str(), server.requests().len()), ("{\"bugs\":0}\n", 3));
}

#[test]
fn an_answer_that_never_fits_is_exit_6_and_is_not_printed_as_a_value() {
    let server = ModelServer::answering(Wire::Chat, |_| Reply::text(r#"{"bugs": "many"}"#));
    let scratch = server.scratch();
    let output = scratch.vis(&["turn", "count", "--schema", SCHEMA]).exits(6).says("at /bugs");
    assert_eq!((output.stdout.as_str(), server.requests().len()), ("", 4));
    let turn = &scratch.vis(&["sessions", "turns", "--json"]).json()[0];
    assert_eq!((&turn["status"], &turn["error"]["kind"]), (&json!("failed"), &json!("schema_failed")));
    assert_eq!((&turn["answer"], &turn["output"]), (&json!(r#"{"bugs": "many"}"#), &Value::Null));
    assert_eq!(column(&turn["content"], "type").as_array().unwrap()[..3], ["instruction", "prose", "instruction"]);
    assert_eq!(scratch.vis(&["turn", "count", "--schema", SCHEMA, "--max-steps", "2"]).exits(5).stdout, "");
}

#[test]
fn a_bad_schema_is_exit_2_and_nothing_is_fetched() {
    let server = ModelServer::start([]);
    let scratch = server.scratch();
    let local = scratch.write("other.json", "{}");
    scratch.write("large.json", format!(r#"{{"type": "object", "title": "{}"}}"#, "x".repeat(1 << 20)));
    for (schema, cause) in [
        ("missing.json", "cannot read missing.json"),
        ("large.json", "limit of 1 MiB"),
        (r#"{"type": "object",}"#, "line 1 column 19"),
        (r#"{"type": "objekt"}"#, "at /type"),
        (r#"{"pattern": "("}"#, "cannot be used"),
        (r#"{"bugs": "a number"}"#, "any answer would fit"),
        (r##"{"$ref": "#/$defs/gone"}"##, "gone"),
        (&json!({"$ref": format!("{}/schema.json", server.url())}).to_string(), "schema.json"),
        (&json!({"$ref": format!("file://{}", local.display())}).to_string(), "other.json"),
    ] {
        scratch.vis(&["turn", "count", "--schema", schema]).exits(2).says(cause);
    }
    assert!(server.requests().is_empty() && !scratch.vis_home().exists());
}

#[test]
fn a_schema_file_may_be_utf16_or_a_pipe_and_may_refer_to_itself() {
    let server = ModelServer::answering(Wire::Chat, |_| Reply::text(r#"[[], ["é"]]"#));
    let scratch = server.scratch();
    let schema = "\u{FEFF}{\"anyOf\": [{\"const\": \"é\"},\r\n{\"type\": \"array\", \"items\": {\"$ref\": \"#\"}}]}";
    scratch.write("tree.json", schema.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_eq!(scratch.shell("vis turn tree --schema <(cat tree.json)").success().stdout, "[[],[\"é\"]]\n");
    scratch.vis(&["turn", "loop", "--schema", r##"{"$ref": "#"}"##]).success();
}
