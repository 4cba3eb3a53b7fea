//! Properties that hold for every wire format.

use std::sync::Mutex;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use super::responses::item;
use super::*;
use crate::protocol::{Message, Part, PartContent, Progress, Request, ToolCall, ToolResult, ToolSpec};
use crate::provider::sse::tests::events;

fn wires() -> impl Strategy<Value = Wire> {
    select(&[Wire::Chat, Wire::Responses, Wire::Messages][..])
}

/// Reasoning, then `deltas` of text, then a call. The last event is the finish marker.
fn sample(wire: Wire, deltas: &[String]) -> Vec<Value> {
    let chunk = |delta: Value| json!({"choices": [{"delta": delta}]});
    let done =
        |index: u8, item: Value| json!({"type": "response.output_item.done", "output_index": index, "item": item});
    let start =
        |index: u8, block: Value| json!({"type": "content_block_start", "index": index, "content_block": block});
    let delta = |index: u8, delta: Value| json!({"type": "content_block_delta", "index": index, "delta": delta});
    let texts = |event: &dyn Fn(&String) -> Value| deltas.iter().map(event).collect::<Vec<_>>();
    let stages = match wire {
        Wire::Chat => [
            vec![chunk(json!({"reasoning": "hm", "reasoning_details": [{"type": "reasoning.text", "text": "hm"}]}))],
            texts(&|text| chunk(json!({"content": text}))),
            vec![
                chunk(json!({"tool_calls": [{"index": 0, "id": "c", "function": {"name": "ls", "arguments": "{}"}}]})),
                json!({"choices": [{"finish_reason": "stop"}], "usage": {"prompt_tokens": 1, "total_tokens": 2}}),
            ],
        ],
        Wire::Responses => [
            vec![done(0, json!({"type": "reasoning", "summary": [{"text": "hm"}], "encrypted_content": "e"}))],
            texts(&|text| json!({"type": "response.output_text.delta", "output_index": 1, "delta": text})),
            vec![
                done(1, json!({"type": "message", "content": [{"type": "output_text", "text": deltas.concat()}]})),
                done(2, json!({"type": "function_call", "call_id": "c", "name": "ls", "arguments": "{}"})),
                json!({"type": "response.completed", "response": {"output": [{"type": "message"}], "usage": {}}}),
            ],
        ],
        Wire::Messages => [
            vec![start(0, json!({"type": "thinking", "thinking": "hm"})), start(1, json!({"type": "text"}))],
            texts(&|text| delta(1, json!({"text": text}))),
            vec![
                start(2, json!({"type": "tool_use", "id": "c", "name": "ls"})),
                delta(2, json!({"partial_json": "{}"})),
                json!({"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"input_tokens": 1}}),
                json!({"type": "message_stop"}),
            ],
        ],
    };
    stages.concat()
}

/// The reply, and the text that was reported for its second part.
fn decode(wire: Wire, events: impl IntoIterator<Item = impl AsRef<[u8]>>) -> (Option<Decoded>, String) {
    let (mut decoder, watched) = (wire.decoder(), Mutex::new(String::new()));
    let watch = |progress: Progress<'_>| {
        if let Progress::Text { part: 1, delta } = progress {
            watched.lock().unwrap().push_str(delta);
        }
    };
    let is_read = events.into_iter().all(|data| decoder.event(data.as_ref(), &watch).is_ok());
    (decoder.finish().filter(|_| is_read), watched.into_inner().unwrap())
}

fn encode(wire: Wire, tools: &[ToolSpec], messages: &[Message]) -> Value {
    let format = Format {
        wire,
        dialect: Dialect::default(),
        model: "m".into(),
        thinks: false,
        reasoning: None,
        asked_output_limit: None,
        output_limit: None,
        extra_bodies: Default::default(),
    };
    serde_json::from_slice(
        &format
            .encode(&Request { system: "s", tools, messages, cache_key: "k", output_schema: None, wire_hook: None })
            .unwrap(),
    )
    .unwrap()
}

fn pointers(value: &Value, at: String) -> Vec<String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(fields) => fields.iter().map(|(key, child)| (key.clone(), child)).collect(),
        Value::Array(items) => items.iter().enumerate().map(|(index, child)| (index.to_string(), child)).collect(),
        _ => Vec::new(),
    };
    children.into_iter().flat_map(|(key, child)| pointers(child, format!("{at}/{key}"))).chain([at.clone()]).collect()
}

fn tool(name: &str, input_schema: Value) -> ToolSpec {
    ToolSpec { name: name.into(), description: String::new(), input_schema }
}

fn call(id: &str, name: &str) -> Part {
    let call = ToolCall { id: id.into(), name: name.into(), arguments: "{}".into() };
    Part { content: PartContent::ToolCall(call), native: None }
}

#[test]
fn no_value_in_any_place_of_an_event_panics() {
    let odd_values = [json!(null), json!(-1), json!(u64::MAX), json!("é"), json!([1]), json!([{}]), json!({"text": 1})];
    for wire in [Wire::Chat, Wire::Responses, Wire::Messages] {
        let stream = Value::from(sample(wire, &["hi".into()]));
        let mut whole_replies = 0;
        for (pointer, odd) in
            pointers(&stream, String::new()).iter().flat_map(|at| odd_values.iter().map(move |odd| (at, odd)))
        {
            let mut stream = stream.clone();
            *stream.pointer_mut(pointer).unwrap() = odd.clone();
            if let (Some(reply), _) = decode(wire, stream.as_array().into_iter().flatten().map(Value::to_string)) {
                encode(wire, &[], &[Message::Assistant(reply.parts)]);
                whole_replies += 1;
            }
        }
        assert!(whole_replies > 0);
    }
}

#[test]
fn a_lone_surrogate_does_not_cost_the_reply() {
    let event = r#"{"choices": [{"delta": {"content": "ok \ud83d"}, "finish_reason": "stop"}]}"#;
    let reply = decode(Wire::Chat, [event]).0.unwrap();
    assert!(matches!(&reply.parts[0].content, PartContent::Text(text) if text.starts_with("ok \u{fffd}")));
}

#[test]
fn alternatives_at_the_root_of_a_schema_become_one_object() {
    let schema =
        json!({"oneOf": [{"properties": {"id": {"type": "integer"}}}, {"properties": {"id": {"type": "string"}}}]});
    let body = encode(Wire::Messages, &[tool("find", schema)], &[]);
    let id = json!({"anyOf": [{"type": "integer"}, {"type": "string"}]});
    assert_eq!(body["tools"][0]["input_schema"], json!({"type": "object", "properties": {"id": id}}));
}

#[test]
fn openai_gets_items_for_every_array_and_claude_the_schema_as_it_is() {
    let schema = |array: Value| {
        let properties = json!({
            "type": array, "deep": {"anyOf": [{"type": "array", "items": array}]}, "data": {"default": {"type": "array"}},
        });
        json!({"type": "object", "properties": properties, "$defs": {"list": array}})
    };
    let mut given = schema(json!({"type": ["array", "null"]}));
    given["not"] = json!({"required": ["data"]});
    let declared = |wire| encode(wire, &[tool("find", given.clone())], &[])["tools"][0].clone();
    let mended = schema(json!({"type": ["array", "null"], "items": {}}));
    assert_eq!(declared(Wire::Responses)["parameters"], mended);
    assert_eq!(declared(Wire::Chat)["function"]["parameters"], mended);
    assert_eq!(declared(Wire::Messages)["input_schema"], given);
}

proptest! {
    #![proptest_config(crate::seeded(128))]

    #[test]
    fn any_split_of_the_bytes_gives_the_same_reply(
        wire in wires(), deltas in prop::collection::vec("(?s).{1,8}", 1..6), cuts: Vec<Index>,
    ) {
        let stream: String = sample(wire, &deltas).iter().map(|event| format!("data: {event}\r\n\r\n")).collect();
        let (reply, watched) = decode(wire, events(stream.as_bytes(), &cuts));
        let contents: Vec<PartContent> = reply.unwrap().parts.into_iter().map(|part| part.content).collect();
        let expected = [PartContent::Reasoning("hm".into()), PartContent::Text(deltas.concat()), call("c", "ls").content];
        prop_assert_eq!(contents, expected);
        prop_assert_eq!(watched, deltas.concat());
    }

    #[test]
    fn a_stream_cut_anywhere_gives_no_reply(wire in wires(), end: Index) {
        let stream: String = sample(wire, &["hi".into()]).iter().map(|event| format!("data: {event}\n\n")).collect();
        prop_assert_eq!(decode(wire, events(&stream.as_bytes()[..end.index(stream.len())], &[])).0, None);
    }

    #[test]
    fn garbage_gives_no_reply(wire in wires(), garbage in prop::collection::vec(any::<Vec<u8>>(), 0..4)) {
        prop_assert_eq!(decode(wire, garbage).0, None);
    }

    #[test]
    fn an_item_goes_back_as_it_came(texts in prop::collection::vec("[aé\n]{0,6}", 0..4), is_message: bool) {
        let entries: Vec<Value> = texts.iter().map(|text| json!({"text": text, "annotations": []})).collect();
        let original = match is_message {
            true => json!({"type": "message", "phase": "commentary", "content": entries}),
            false => json!({"type": "reasoning", "summary": entries, "encrypted_content": "e"}),
        };
        let Part { content: PartContent::Text(text) | PartContent::Reasoning(text), native } = item::to_part(original.clone())
        else {
            panic!("not text");
        };
        prop_assert_eq!(item::with_text(&native.unwrap(), &text).to_string(), original.to_string());
    }

    #[test]
    fn tool_names_are_safe_on_the_wire_and_come_back_public(names in prop::collection::hash_set("[a1._é]{0,3}(x{62})?", 1..8)) {
        let tools: Vec<ToolSpec> = names.iter().map(|name| tool(name, json!({}))).collect();
        let body = encode(Wire::Messages, &tools, &[]);
        for (declared, tool) in body["tools"].as_array().unwrap().iter().zip(&tools) {
            let name = declared["name"].as_str().unwrap();
            prop_assert!(name.len() <= 64 && name.starts_with(['a', 'x', '_']) && !name.contains(['.', 'é']), "{name}");
            let mut parts = [call("c", name)];
            restore_calls(&mut parts, &tools);
            prop_assert_eq!(parts, [call("c", &tool.name)]);
        }
    }

    #[test]
    fn a_longer_history_resends_the_shorter_one(wire in wires(), ids in prop::collection::vec("[a|]{0,2}(x{40})?", 1..6)) {
        let step = |id: &String| {
            let result = ToolResult { call_id: id.clone(), text: String::new(), media: vec![], is_error: false, same_as: None };
            [Message::Assistant(vec![call(id, "ls")]), Message::ToolResults(vec![result])]
        };
        let messages: Vec<Message> = ids.iter().flat_map(step).collect();
        let key = if wire == Wire::Responses { "input" } else { "messages" };
        let history = |messages| encode(wire, &[], messages)[key].as_array().unwrap().clone();
        prop_assert!(history(&messages).starts_with(&history(&messages[..messages.len() - 2])));
    }
}
