//! `vis serve` and `vis stdio`, by plain requests.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Gate, ModelServer, Reply, Scratch, column, id_of, shell_model, wait_until};

fn is(kind: &str) -> impl Fn(&Value) -> bool {
    move |event| event["type"] == kind
}

#[test]
fn strangers_are_refused() {
    let scratch = Scratch::new();
    let served = scratch.serve(&["--allow", "read"]);
    let status = |headers: &str| served.ask_with("GET /v1/sessions", headers, "").0;
    let own = served.headers();
    assert_eq!(
        [status(&own), status("Host: localhost\r\n"), status(&own.replace(&served.token, "x"))],
        [200, 401, 401]
    );
    for foreign in [
        own.replace("localhost", "localhost.example"),
        own.replace("Host: localhost\r\n", ""),
        format!("{own}Origin: null\r\n"),
    ] {
        assert_eq!(status(&foreign), 403, "{foreign}");
    }
    assert_eq!(status(&format!("{own}Content-Length: 99999999\r\n")), 413);
    assert_eq!(scratch.vis_home().join("gateway.json").metadata().unwrap().permissions().mode() & 0o777, 0o600);

    assert_eq!(served.expect(501, "GET /v1/automations", Value::Null)["error"]["type"], "not-supported");
    served.expect(403, "POST /v1/sessions", json!({"root": scratch.root()}));
    served.expect(403, &format!("POST {}/turns", served.new_session()), json!({"request": "x", "allow": "write"}));
    served.expect(400, &format!("GET {}/transcript?limit=-1", served.new_session()), Value::Null);
    assert_eq!(
        served.get("/v1/openapi.json")["paths"]["/v1/sessions/{sid}/turns"]["post"]["parameters"][0]["name"],
        "sid"
    );
}

#[test]
fn neither_a_setting_nor_another_project_widens_what_the_server_was_given() {
    let server = ModelServer::start([Reply::call("write", json!({"path": "a", "content": ""})), Reply::text("done")]);
    let scratch = server.scratch();
    scratch.write("inner/.vis/settings.toml", "allow = 'all'");
    scratch.git(&["init", "-q", "inner"]);
    let served = scratch.serve(&["--allow", "read", "--trust"]);
    let id = served.expect(201, "POST /v1/sessions", json!({"root": scratch.work().join("inner")}))["id"].take();
    served.expect(202, &format!("POST /v1/sessions/{}/turns", id.as_str().unwrap()), json!({"request": "x"}));
    let ended = served.events(&format!("{}:0", id.as_str().unwrap())).find(is("turn.completed")).unwrap();
    assert!(ended["turn"]["warnings"].to_string().contains("not trusted") && !scratch.work().join("inner/a").exists());
}

#[test]
fn a_turn_of_either_channel_is_followed_in_the_other() {
    let gate = Gate::new();
    let server =
        ModelServer::start([Reply::text("by shell"), Reply::text("by http").held(&gate), Reply::text("a 😀 b")]);
    let scratch = server.scratch();
    scratch.vis(&["turn", "one", "--name", "s"]).success();
    let (served, id) = (scratch.serve(&[]), id_of(&scratch, "s"));
    let turn = json!({"request": "two", "idempotency_key": "k"});
    served.expect(202, "POST /v1/sessions/s/turns", turn.clone());
    served.expect(200, "POST /v1/sessions/s/turns", turn);
    let mut attached = scratch.start(&["attach", "s"]);
    attached.until("turn.started");
    gate.open();
    assert_eq!(attached.finish().success().last_turn()["answer"], "by http");
    assert_eq!(server.requests()[1].user_texts(), ["one", "two"]);

    let mut events = served.events(&id);
    let cursor = events.next().unwrap()["cursor"].take();
    scratch.vis(&["turn", "three", "-s", "s"]).success();
    for events in
        [Box::new(events) as Box<dyn Iterator<Item = Value>>, Box::new(served.events(&format!("{id}:{cursor}")))]
    {
        let mut text = String::new();
        for delta in events.take_while(|event| event["type"] != "turn.completed").filter(is("content.block.delta")) {
            assert_eq!(delta["offset"], text.encode_utf16().count());
            text += delta["text"].as_str().unwrap();
        }
        assert_eq!(text, "a 😀 b");
    }
}

#[test]
fn the_queue_is_edited_and_a_stop_ends_every_turn() {
    let server = ModelServer::start([Reply::text("a").stalled(), Reply::text("b").stalled()]);
    let scratch = server.scratch();
    let served = scratch.serve(&[]);
    let session = served.new_session();
    let [first, second, third] = ["a", "b", "c"].map(|request| {
        let turn = served.expect(
            202,
            &format!("POST {session}/turns"),
            json!({"request": request, "idempotency_key": request}),
        );
        format!("{session}/turns/{}", turn["turn_id"].as_str().unwrap())
    });
    served.expect(409, &format!("PATCH {first}"), json!({"request": "late"}));
    served.expect(200, &format!("PATCH {second}"), json!({"request": "edited"}));
    served.expect(200, &format!("DELETE {third}"), Value::Null);
    assert_eq!(column(&served.get(&format!("{session}/turns?status=queued"))["turns"], "request"), json!(["edited"]));
    assert_eq!(column(&served.get(&format!("{session}/turns"))["turns"], "status"), json!(["streaming", "queued"]));
    served.expect(409, &format!("DELETE {session}"), Value::Null);
    served.expect(409, &format!("POST {session}/cancel-current"), json!({"idempotency_key": "b"}));
    wait_until("the first request", || server.requests().len() == 1);
    served.expect(202, &format!("POST {session}/cancel-current"), json!({"idempotency_key": "a"}));
    wait_until("the second request", || server.requests().len() == 2);
    served.expect(409, &format!("POST {first}/cancel"), Value::Null);
    served.expect(404, &format!("POST {session}/turns/none/cancel"), Value::Null);
    served.stop().success();
    assert_eq!(column(&scratch.vis(&["sessions", "list", "--json"]).json(), "status"), json!(["cancelled"]));
}

#[test]
fn a_client_that_stalls_is_dropped() {
    let scratch = Scratch::new().env("VIS_SERVE_PATIENCE", "300ms");
    let served = scratch.serve(&[]);
    assert_eq!(served.ask_with("POST /v1/sessions", &format!("{}Content-Length: 9\r\n", served.headers()), "{").0, 408);
    let mut silent = std::net::TcpStream::connect(served.url.trim_start_matches("http://")).unwrap();
    assert_eq!(silent.read(&mut [0]).unwrap(), 0);
}

#[test]
fn stdio_answers_every_line_and_keeps_to_its_database() {
    let scratch = Scratch::new();
    let database = scratch.root().join("tmp/own.db");
    let scratch = scratch.env("VIS_DB_PATH", database.to_str().unwrap());
    let lines =
        "{\"method\":\"POST\",\"route\":\"/v1/sessions\"}\r\n\nnonsense\n{\"method\":\"get\",\"route\":\"/v1/events\"}";
    let replies = scratch.vis_with_stdin(&["stdio"], lines).success().json_lines();
    assert_eq!(
        (&replies[0], column(&json!(replies[1..]), "status")),
        (&json!({"protocol": 19}), json!([201, 400, 501]))
    );
    assert!(database.exists() && !scratch.vis_home().join("vis.db").exists());
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn hosts_stay_warm_for_their_session_until_a_reload() {
    let scratch = Scratch::new()
        .with_pi("it", "let n = 0; pi.registerCommand('count', {handler: (_, ctx) => ctx.ui.notify(`${++n}`)})");
    let served = scratch.serve(&[]);
    let count = |session: &str| {
        let mut events = served.events(session.rsplit('/').next().unwrap());
        events.next();
        served.expect(202, &format!("POST {session}/turns"), json!({"request": "/count"}));
        events.find(is("turn.completed")).unwrap()["turn"]["answer"].take()
    };
    let (one, other) = (served.new_session(), served.new_session());
    assert_eq!([count(&one), count(&one), count(&other)], ["1", "2", "1"]);
    scratch.vis(&["ext", "reload"]).success();
    assert_eq!(count(&one), "1");
}

#[test]
fn a_sessions_list_of_tools_outlasts_a_command_and_a_fork() {
    let server = ModelServer::answering(crate::support::Wire::Chat, |_| Reply::text("done"));
    let scratch = server.scratch();
    let served = scratch.serve(&[]);
    let id = served.expect(201, "POST /v1/sessions", json!({"tools": ["read"]}))["id"].as_str().unwrap().to_owned();
    let fork = served.expect(201, &format!("POST /v1/sessions/{id}/forks"), Value::Null)["session"]["id"].take();
    for (session, request) in [(&*id, "/reload"), (&id, "x"), (fork.as_str().unwrap(), "x")] {
        served.expect(202, &format!("POST /v1/sessions/{session}/turns"), json!({"request": request}));
    }
    wait_until("both requests", || server.requests().len() == 2);
    assert!(server.requests().iter().all(|request| request.tool_names() == ["read"]));
}

#[test]
fn over_mcp_a_session_goes_on_in_its_own_folder_and_with_its_own_model() {
    let server = shell_model();
    let scratch = server.scratch();
    let begun_in = |folder: &str| {
        scratch.write(format!("{folder}/file"), "");
        scratch.vis(&["-C", folder, "turn", "true", "--json"]).success().json()
    };
    let (inside, outside) = (begun_in("inside"), begun_in("../outside"));

    let mut mcp = scratch.command(&["mcp", "-m", "openai-compatible/new"]).stdin(Stdio::piped()).spawn().unwrap();
    let (mut input, mut replies) = (mcp.stdin.take().unwrap(), BufReader::new(mcp.stdout.take().unwrap()).lines());
    let mut ask = |id: u32, method: &str, params: Value| {
        writeln!(input, "{}", json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})).unwrap();
        serde_json::from_str::<Value>(&replies.next().unwrap().unwrap()).unwrap()["result"].take()
    };
    let client = json!({"name": "test", "version": "1"});
    ask(1, "initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}));
    let [new, continued, refused] = [(2, &Value::Null), (3, &inside), (4, &outside)].map(|(id, earlier)| {
        let arguments = json!({"prompt": "basename $PWD", "session": earlier["session_id"]});
        ask(id, "tools/call", json!({"name": "run_turn", "arguments": arguments}))
    });
    drop(input);
    assert!(mcp.wait().unwrap().success());

    let ran = |result: &Value| json!([result["structuredContent"]["answer"], result["structuredContent"]["model"]]);
    assert_eq!([ran(&new), ran(&continued)], [json!(["work\n", "new"]), json!(["inside\n", inside["model"]])]);
    assert!(
        refused["isError"] == true && refused.to_string().contains("outside the folders that vis serves"),
        "{refused}"
    );
}

#[test]
fn a_request_takes_the_options_of_a_turn_but_none_that_widens_the_server() {
    let server = shell_model();
    let scratch = server.scratch();
    let served = scratch.serve(&["--protect", "kept"]);
    let session = served.new_session();
    let turns = format!("POST {session}/turns");
    for (status, mut body) in [
        (400, json!({"file": "/etc/passwd"})),
        (400, json!({"schema": "/etc/passwd"})),
        (400, json!({"extension": "x.py"})),
        (400, json!({"hermetic": true})),
        (400, json!({"session": "other"})),
        (400, json!({"group": "other"})),
        (400, json!({"max_steps": 0})),
        (403, json!({"verify": "true", "verify_allow": "all"})),
        (403, json!({"allow_host": "example.com"})),
    ] {
        body["request"] = "x".into();
        served.expect(status, &turns, body);
    }
    assert!(server.requests().is_empty());

    let body = json!({"request": "touch kept", "protect": [], "require_change": true, "verify": ["true"], "other": 1});
    let id = served.expect(202, &turns, body)["session_id"].take();
    let ended = served.events(&format!("{}:0", id.as_str().unwrap())).find(|event| event["turn"].is_object()).unwrap();
    assert_eq!(
        (&ended["turn"]["error"]["kind"], &ended["turn"]["checks"][0]["name"]),
        (&json!("no_change"), &json!("true"))
    );
    assert!(ended["turn"]["warnings"].to_string().contains("the request's field `other`"), "{ended}");
    assert!(!scratch.work().join("kept").exists());
}

#[test]
fn the_openapi_file_gives_the_types_of_queries_and_bodies() {
    let described = Scratch::new().serve(&[]).get("/v1/openapi.json");
    let body = &described["paths"]["/v1/sessions/{sid}/turns"]["post"]["requestBody"]["content"]["application/json"];
    let schema = described.pointer(body["schema"]["$ref"].as_str().unwrap().trim_start_matches('#')).unwrap();
    let fields = &schema["properties"];
    assert_eq!((&schema["required"], &fields["request"]["type"]), (&json!(["request"]), &json!("string")));
    assert_eq!((&fields["require_change"]["type"], &fields["hermetic"]), (&json!("boolean"), &Value::Null));
    let limit = &described["paths"]["/v1/sessions"]["get"]["parameters"][0];
    assert_eq!((&limit["name"], &limit["schema"]["type"][0]), (&json!("limit"), &json!("integer")));
}

#[test]
fn an_upload_keeps_its_media_type_unless_its_bytes_belie_it() {
    let scratch = Scratch::new();
    let served = scratch.serve(&[]);
    let session = served.new_session();
    for media_type in ["text/html", "image/png", "text/html%0D%0AX-Forged:%201", ""] {
        let target = format!("POST {session}/attachments?filename=a&media_type={media_type}");
        assert_eq!(served.ask_with(&target, &served.headers(), "<p>a</p>").0, 201);
    }
    let types = column(&served.get(&format!("{session}/artifacts"))["artifacts"], "media_type");
    assert_eq!(types, json!(["text/html", "text/plain", "text/plain", "text/plain"]));
}

#[test]
fn a_request_lifts_neither_the_limits_of_the_settings_nor_the_tools_of_its_session() {
    let scratch = shell_model().scratch().env("VIS_MAX_STEPS", "1");
    let served = scratch.serve(&[]);
    let id = served.expect(201, "POST /v1/sessions", json!({"tools": ["read"]}))["id"].take();
    let turns = format!("POST /v1/sessions/{}/turns", id.as_str().unwrap());
    served.expect(403, &turns, json!({"request": "x", "tools": "read,bash"}));
    served.expect(403, &turns, json!({"request": "x", "verify": "touch made"}));
    served.expect(202, &turns, json!({"request": "true", "max_steps": 50}));
    let ended = served.events(&format!("{}:0", id.as_str().unwrap())).find(|event| event["turn"].is_object()).unwrap();
    assert_eq!(ended["turn"]["error"]["kind"], "max_steps");
}
