//! vis and each official SDK send to the same recorder on loopback, with the same made-up variables.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::clouds::{AWS_KEYS, CLAUDE, OPENAI, TOKEN, answering, aws, pointed_at, wire_of};
use crate::federation::{IDENTITY, keyless};
use crate::support::{ModelServer, Output, Received, Reply, Scratch, test_tool};

/// What names the client, or depends on the time or on how its JSON is spaced. `accept` is the same for every provider.
const OWN_HEADERS: [&str; 7] =
    ["user-agent", "x-stainless-", "accept", "connection", "content-length", "x-amz-date", "x-amz-content-sha256"];

fn sdk(scratch: &Scratch, command: &str, arguments: Value) -> Value {
    let mut python = scratch.program(test_tool("clouds/bin/python"));
    python.args([concat!(env!("CARGO_MANIFEST_DIR"), "/tests/clients/clouds.py"), command, &arguments.to_string()]);
    Output::of(python.env("AWS_EC2_METADATA_DISABLED", "true").spawn().unwrap()).success().json()
}

/// Of a signature, only its key and its scope after the date.
fn comparable(request: &Received) -> (&str, BTreeMap<&str, String>, bool, &Value) {
    let shared = request.headers.iter().filter(|(name, _)| !OWN_HEADERS.iter().any(|own| name.starts_with(own)));
    let without_time = |value: &String| match value.split_once(", SignedHeaders") {
        Some((scope, _)) => scope.replace(&request.headers["x-amz-date"][..8], "DATE"),
        None => value.clone(),
    };
    let headers = shared.map(|(name, value)| (name.as_str(), without_time(value))).collect();
    (&request.path, headers, request.headers.contains_key("x-amz-content-sha256"), &request.body)
}

/// The SDK is given the parameters of vis's last request, which has a call and its result, and `token` if vis had that
/// from a command.
#[track_caller]
fn assert_same_request(server: &ModelServer, scratch: &Scratch, model: &str, token: Option<&str>) -> Received {
    server.push(Reply::call("ls", json!({})));
    scratch.vis(&["turn", "-m", model, "--reasoning", "high", "héllo"]).success();
    let own = server.requests().pop().unwrap();
    let count = server.requests().len();
    sdk(scratch, "send", json!({"model": model, "body": own.body, "token": token}));
    assert_eq!(comparable(&own), comparable(&server.requests()[count]), "{model}");
    own
}

#[track_caller]
fn assert_signed(scratch: &Scratch, request: &Received) {
    let Received { path, headers, bytes, .. } = request;
    let body = str::from_utf8(bytes).unwrap();
    let expected = sdk(scratch, "sign", json!({"path": path, "headers": headers, "body": body, "region": "eu-west-1"}));
    let (signed, signature) = headers["authorization"].split_once(", Signature=").unwrap();
    assert_eq!(signature, expected);
    if let Some(digest) = headers.get("x-amz-content-sha256") {
        let of_body = ring::digest::digest(&ring::digest::SHA256, bytes);
        assert_eq!(*digest, of_body.as_ref().iter().map(|byte| format!("{byte:02x}")).collect::<String>());
    }
    let mut needed = headers.keys().filter(|name| *name == "host" || name.starts_with("x-"));
    assert!(needed.all(|name| signed.contains(name)), "{signed}");
}

#[test]
#[ignore = "needs scripts/install-cloud-sdks"]
fn each_cloud_gets_a_key_as_from_its_sdk() {
    for model in CLAUDE.into_iter().chain(OPENAI).chain(["vertex/claude-opus-4-5@20251101", "vertex/claude a/b?#%"]) {
        let server = answering(model);
        let names =
            "AWS_BEARER_TOKEN_BEDROCK CLOUDSDK_AUTH_ACCESS_TOKEN ANTHROPIC_FOUNDRY_API_KEY AZURE_OPENAI_API_KEY";
        let scratch = names.split(' ').fold(aws(pointed_at(&server, model)), |scratch, name| scratch.env(name, TOKEN));
        assert_same_request(&server, &scratch.env("ANTHROPIC_CUSTOM_HEADERS", "X-Team: shop"), model, None);
    }
}

#[test]
#[ignore = "needs scripts/install-cloud-sdks"]
fn a_commands_token_goes_as_that_of_an_sdks_callback() {
    for model in [CLAUDE[1], CLAUDE[2], OPENAI[1], OPENAI[2]] {
        let server = answering(model);
        let variable = format!("VIS_PROVIDERS_{}_KEY_COMMAND", model.split('/').next().unwrap().to_uppercase());
        let scratch = pointed_at(&server, model).env(&variable, format!("echo {TOKEN}"));
        assert_same_request(&server, &scratch, model, Some(TOKEN));
    }
}

#[test]
#[ignore = "needs scripts/install-cloud-sdks"]
fn a_request_to_bedrock_is_signed_as_botocore_signs_it() {
    for (model, session_token) in [(CLAUDE[0], AWS_KEYS[2].1), (OPENAI[0], AWS_KEYS[2].1), (CLAUDE[0], "")] {
        let server = answering(model);
        let scratch = aws(pointed_at(&server, model)).env("AWS_SESSION_TOKEN", session_token);
        assert_signed(&scratch, &assert_same_request(&server, &scratch, model, None));
    }
}

#[test]
#[ignore = "needs scripts/install-cloud-sdks"]
fn each_try_is_signed_after_all_that_changes_it() {
    let server = ModelServer::start_with(
        wire_of(CLAUDE[0]),
        [Reply::error(503, "busy").header("retry-after", 1), Reply::text("hi")],
    );
    let scratch = aws(Scratch::new())
        .env("ANTHROPIC_BEDROCK_MANTLE_BASE_URL", format!("http://{}/a b/c:d?z=1&a=%2F", server.address()))
        .env("ANTHROPIC_CUSTOM_HEADERS", "X-Team: two  words");
    scratch.vis(&["turn", "-m", CLAUDE[0], "--extra-body", r#"{"metadata": {"user_id": "é"}}"#, "hi"]).success();
    let requests = server.requests();
    requests.iter().for_each(|request| assert_signed(&scratch, request));
    assert!(requests[0].headers["x-amz-date"] < requests[1].headers["x-amz-date"]);
}

#[test]
#[ignore = "needs scripts/install-cloud-sdks"]
fn an_identity_token_is_exchanged_as_by_the_sdks() {
    for model in ["anthropic/claude-sonnet-5-6", "openai/gpt-6.2-sol"] {
        let server = answering(model).with_other_paths(|_| {
            Reply::raw(200, json!({"access_token": TOKEN, "token_type": "Bearer", "expires_in": 3600}))
        });
        let scratch = keyless(&server).env("ANTHROPIC_WORKSPACE_ID", "wrkspc_1");
        let file = scratch.write("../identity", format!("{IDENTITY}\n")).display().to_string();
        let scratch = scratch.env("ANTHROPIC_IDENTITY_TOKEN_FILE", &file).env("OPENAI_IDENTITY_TOKEN_FILE", file);
        assert_same_request(&server, &scratch, model, None);
        let [own, of_sdk] = &server.other_requests()[..] else { panic!("{:?}", server.other_requests()) };
        assert_eq!(comparable(own), comparable(of_sdk));
    }
}

/// Neither side sends anything here.
#[test]
#[ignore = "needs scripts/install-cloud-sdks"]
fn the_clouds_own_urls_are_those_of_the_sdks() {
    let variables = [
        ("AWS_BEARER_TOKEN_BEDROCK", TOKEN),
        ("CLOUDSDK_AUTH_ACCESS_TOKEN", TOKEN),
        ("ANTHROPIC_FOUNDRY_API_KEY", TOKEN),
        ("AZURE_OPENAI_API_KEY", TOKEN),
        ("GOOGLE_CLOUD_PROJECT", "example.com:shop"),
        ("ANTHROPIC_FOUNDRY_RESOURCE", "shop-1"),
        ("AZURE_OPENAI_ENDPOINT", "https://shop-1.openai.azure.com"),
    ];
    let scratch = || variables.iter().fold(Scratch::new(), |scratch, (name, value)| scratch.env(name, *value));
    let regions =
        [("bedrock", "eu-west-1"), ("vertex", "global"), ("vertex", "eu"), ("vertex", "us-east5"), ("azure", "")];
    let expected = sdk(&scratch(), "urls", json!({"regions": regions}));
    for ((provider, region), bases) in regions.into_iter().zip(expected.as_array().unwrap()) {
        let on_vertex = format!(
            "/projects/example.com:shop/locations/{region}/publishers/anthropic/models/claude:streamRawPredict"
        );
        let claude_path = if provider == "vertex" { &on_vertex } else { "/v1/messages" };
        for (id, base, path) in [("claude", &bases[0], claude_path), ("gpt", &bases[1], "/responses")] {
            let scratch = scratch().env("AWS_DEFAULT_REGION", region).env("GOOGLE_CLOUD_LOCATION", region);
            let report = scratch.env("VIS_MODEL", format!("{provider}/{id}")).vis(&["doctor", "--json"]).stdout;
            assert!(report.contains(&format!("is at {}{path},", base.as_str().unwrap())), "{base}: {report}");
        }
    }
}
