//! The scripted model refuses what the real services refuse: each test spoils a request that vis really sent.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::support::{ModelServer, Reply, Wire};

/// A server, and an accepted request that holds reasoning, a call and its result.
struct Accepted {
    server: ModelServer,
    wire: Wire,
    body: Value,
}

impl Accepted {
    fn new(wire: Wire) -> Self {
        let server = ModelServer::answering(wire, |_| Reply::text("fine"));
        server.push(Reply::call("read", json!({"path": "missing"})).thinking("pondering"));
        server.scratch().vis(&["turn", "question"]).success();
        let accepted = Self { body: server.requests()[1].body.clone(), server, wire };
        assert_eq!(accepted.complaint(&accepted.body), None);
        accepted
    }

    fn complaint(&self, body: &Value) -> Option<String> {
        let mut socket = TcpStream::connect(self.server.address()).unwrap();
        let (path, body) = (self.wire.path(), body.to_string());
        write!(socket, "POST {path} HTTP/1.1\r\nanthropic-version: 1\r\ncontent-length: {}\r\n\r\n{body}", body.len())
            .unwrap();
        let mut lines = BufReader::new(socket).lines().map(Result::unwrap);
        lines.next().unwrap().contains(" 400 ").then(|| lines.find(|line| line.starts_with('{')).unwrap())
    }

    #[track_caller]
    fn refuses(&self, why: &str, spoil: impl FnOnce(&mut Value)) {
        let mut body = self.body.clone();
        spoil(&mut body);
        let complaint = self.complaint(&body);
        assert!(complaint.as_ref().is_some_and(|said| said.contains(why)), "{:?}: {complaint:?}", self.wire);
    }

    #[track_caller]
    fn refuses_replacing(&self, why: &str, from: &str, to: &str) {
        self.refuses(why, |body| *body = serde_json::from_str(&body.to_string().replace(from, to)).unwrap());
    }
}

fn history(body: &mut Value) -> &mut Vec<Value> {
    let key = if body.get("input").is_some() { "input" } else { "messages" };
    body[key].as_array_mut().unwrap()
}

#[test]
fn unpaired_calls_bad_names_empty_text_and_sampling_are_refused() {
    for accepted in Wire::ALL.map(Accepted::new) {
        accepted.refuses("has no result", |body| drop(history(body).pop()));
        accepted.refuses("has no call", |body| {
            let result = history(body).last().unwrap().clone();
            history(body).push(result);
        });
        accepted.refuses_replacing("invalid tool name", r#""name":"bash""#, r#""name":"shop.price""#);
        let id = if accepted.wire == Wire::Messages { "toolu_1" } else { "call_1" };
        accepted.refuses_replacing("invalid call id", id, "call|1");
        accepted.refuses_replacing("must not be empty", r#""question""#, r#"" ""#);
        accepted.refuses("sampling", |body| body["temperature"] = json!(1));
    }
}

#[test]
fn reasoning_is_refused_after_a_changed_prefix() {
    for accepted in [Wire::Responses, Wire::Messages].map(Accepted::new) {
        let why = "bound to a different conversation";
        accepted.refuses(why, |body| body["model"] = json!("other"));
        accepted.refuses(why, |body| (body["system"], body["instructions"]) = (json!("other"), json!("other")));
        accepted.refuses(why, |body| drop(body["tools"].as_array_mut().unwrap().pop()));
        accepted.refuses_replacing(why, r#""question""#, r#""edited""#);
        accepted.refuses_replacing(why, "pondering", "edited");
    }
}

#[test]
fn a_reasoning_item_and_its_follower_are_refused_apart() {
    let accepted = Accepted::new(Wire::Responses);
    accepted.refuses("required following item", |body| history(body).truncate(2));
    accepted.refuses("required reasoning item", |body| drop(history(body).remove(1)));
}

#[test]
fn schemas_and_efforts_that_a_provider_does_not_take_are_refused() {
    let openai = Accepted::new(Wire::Responses);
    openai
        .refuses("missing items", |body| body["tools"][0]["parameters"]["properties"]["a"] = json!({"type": "array"}));
    openai.refuses("plain object", |body| body["tools"][0]["parameters"]["not"] = json!({}));
    let noted = json!({"strict": true, "schema": {"items": {"$ref": "#", "title": "t"}}});
    openai.refuses("$ref cannot", |body| body["text"]["format"] = noted);
    let claude = Accepted::new(Wire::Messages);
    let mixed = json!({"schema": {"type": ["string", "null"], "enum": ["a"]}});
    claude.refuses("declared type", |body| body["output_config"]["format"] = mixed);
    claude.refuses("no such effort", |body| body["output_config"]["effort"] = json!("none"));
}
