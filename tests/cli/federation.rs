//! The exchange of a CI job's identity token for an access token, against token services on loopback.

use std::sync::atomic::{AtomicU64, Ordering};

use serde_json::json;

use crate::clouds::answering;
use crate::support::{ModelServer, Received, Reply, Scratch, Wire, assert_never_seen, made_up};

/// None of the tokens has a known shape, so each is redacted only if vis has learned it.
pub const IDENTITY: &str = "1d3nt1ty.7Kq2Xz9Bv4Lm8Rt6";
const REQUEST_TOKEN: &str = "r3qu3st.5Hn8Wc3Yp1Dg7Fs2";
const MODELS: [&str; 2] = ["anthropic/claude-sonnet-5-6", "openai/gpt-6.2-sol"];

/// Has the ids of both providers and no identity token, and sends everything to `server`.
pub fn keyless(server: &ModelServer) -> Scratch {
    Scratch::new()
        .env("ANTHROPIC_BASE_URL", format!("http://{}", server.address()))
        .env("ANTHROPIC_FEDERATION_RULE_ID", "fdrl_1")
        .env("ANTHROPIC_ORGANIZATION_ID", "org_1")
        .env("ANTHROPIC_SERVICE_ACCOUNT_ID", "svac_1")
        .env("OPENAI_BASE_URL", server.url())
        .env("OPENAI_TOKEN_EXCHANGE_URL", format!("http://{}/oauth/token", server.address()))
        .env("OPENAI_IDENTITY_PROVIDER_ID", "idp_1")
        .env("OPENAI_SERVICE_ACCOUNT_ID", "sa_1")
}

fn on_github(server: &ModelServer) -> Scratch {
    keyless(server)
        .env("ACTIONS_ID_TOKEN_REQUEST_URL", format!("http://{}/github?api-version=2.0", server.address()))
        .env("ACTIONS_ID_TOKEN_REQUEST_TOKEN", REQUEST_TOKEN)
}

fn token(number: u64) -> String {
    made_up(number, 30)
}

/// Stands for GitHub and for the provider. Each token that it gives is the next [`token`].
fn token_service(expires_in: u64) -> impl Fn(&Received) -> Reply + Send + Sync {
    let count = AtomicU64::new(0);
    move |request| {
        let next = token(count.fetch_add(1, Ordering::SeqCst));
        let is_github = request.path.starts_with("/github");
        Reply::raw(
            200,
            if is_github { json!({"value": next}) } else { json!({"access_token": next, "expires_in": expires_in}) },
        )
    }
}

fn identity_in(exchange: &Received) -> &str {
    exchange.body.get("assertion").unwrap_or(&exchange.body["subject_token"]).as_str().unwrap()
}

fn bearers(server: &ModelServer) -> Vec<String> {
    server.requests().iter().map(|request| request.headers["authorization"].replace("Bearer ", "")).collect()
}

#[test]
fn githubs_token_is_fetched_for_each_renewal_and_no_token_reaches_a_tool_or_the_store() {
    for (model, audience) in MODELS.into_iter().zip(["anthropic.com", "openai.com%2Fv1"]) {
        let server = answering(model).with_other_paths(token_service(0));
        let scratch = on_github(&server).env("VIS_LOG", "debug");
        let secrets = [token(0), token(1), REQUEST_TOKEN.into()];
        scratch.write("../leaked", secrets.join(" "));
        server
            .push(Reply::call("bash", json!({"command": "echo \"<$ACTIONS_ID_TOKEN_REQUEST_TOKEN>\"; cat ../leaked"})));
        let output = scratch.vis(&["turn", "-m", model, "--allow", "all", "go"]).success();

        let asked = server.other_requests();
        assert_eq!(asked[0].path, format!("/github?api-version=2.0&audience=https%3A%2F%2Fapi.{audience}"));
        assert_eq!(asked[0].headers["authorization"], format!("Bearer {REQUEST_TOKEN}"));
        assert_eq!([identity_in(&asked[1]), identity_in(&asked[3])], [token(0), token(2)]);
        assert_eq!(bearers(&server), [token(1), token(3)]);
        assert_eq!(server.requests()[1].tool_results()[0].trim(), "<>\n[redacted] [redacted] [redacted]");
        assert_never_seen(&secrets, &server, &scratch, &output);
    }
}

#[test]
fn a_token_file_is_hidden_from_tools_and_read_again_after_a_401() {
    let look =
        Reply::calls([("read", json!({"path": "identity"})), ("bash", json!({"command": "wc -c < identity; env"}))]);
    let server = ModelServer::start_with(Wire::Messages, [look, Reply::error(401, "revoked"), Reply::text("done")]);
    let scratch =
        keyless(&server).env("ANTHROPIC_IDENTITY_TOKEN_FILE", "identity").env("ANTHROPIC_IDENTITY_TOKEN", IDENTITY);
    let file = scratch.write("identity", format!("\u{feff}{}\r\n", token(8)));
    let service = token_service(3600);
    let server = server.with_other_paths(move |request| {
        std::fs::write(&file, token(9)).unwrap();
        service(request)
    });
    let output = scratch.env("ANTHROPIC_CUSTOM_HEADERS", "anthropic-beta: other").vis(&["turn", "-m", MODELS[0], "go"]);
    output.success();
    assert_eq!(server.other_requests().iter().map(identity_in).collect::<Vec<_>>(), [token(8), token(9)]);
    assert_eq!(bearers(&server), [token(0), token(0), token(1)]);
    let last = server.requests().pop().unwrap();
    assert_eq!(last.headers["anthropic-beta"], "other,oauth-2025-04-20");
    let [read, printed] = &last.tool_results()[..] else { panic!() };
    assert!(read.contains("credentials"), "{read}");
    assert!(!printed.trim().starts_with("30") && !printed.contains("IDENTITY_TOKEN="), "{printed}");
}

#[test]
fn the_ids_choose_the_model_unless_a_key_is_set_and_a_batch_makes_one_exchange() {
    let server = answering(MODELS[0]).with_other_paths(token_service(3600));
    let scratch = on_github(&server).env("OPENAI_IDENTITY_PROVIDER_ID", "").env("ANTHROPIC_WIF_AUDIENCE", "a&b");
    scratch.vis_with_stdin(&["batch", "-j", "4"], "a\nb\nc\nd\ne\n").success();
    assert_eq!(bearers(&server), vec![token(1); 5]);
    assert!(server.other_requests()[0].path.ends_with("&audience=a%26b"));

    on_github(&server).env("ANTHROPIC_API_KEY", ModelServer::KEY).vis(&["turn", "hi"]).success();
    assert_eq!((bearers(&server).pop().unwrap().as_str(), server.other_requests().len()), (ModelServer::KEY, 2));
}

#[test]
fn a_token_service_that_is_busy_is_asked_again() {
    let (service, count) = (token_service(3600), AtomicU64::new(0));
    let server = answering(MODELS[1]).with_other_paths(move |request| match count.fetch_add(1, Ordering::SeqCst) {
        0 | 2 => Reply::raw(503, "busy"),
        _ => service(request),
    });
    let output = on_github(&server).vis(&["turn", "-m", MODELS[1], "hi"]).success();
    output.says("GitHub's identity token failed: HTTP 503").says("exchange of the identity token failed: HTTP 503");
}

#[test]
fn a_refused_exchange_is_exit_4_with_its_reason_and_without_the_token() {
    let elsewhere = ModelServer::start([]);
    let refusal = json!({"error": "invalid_grant", "error_description": format!("{IDENTITY} has the wrong audience")});
    for (reply, said) in [
        (Reply::raw(400, refusal), "invalid_grant: [redacted] has the wrong audience"),
        (Reply::raw(307, "").header("location", elsewhere.url()), "HTTP 307"),
        (Reply::raw(200, json!({"token": IDENTITY})), "has no `access_token`"),
    ] {
        let server = answering(MODELS[0]).with_other_paths(move |_| reply.clone());
        let scratch = keyless(&server).env("ANTHROPIC_IDENTITY_TOKEN", IDENTITY);
        let output = scratch.vis(&["turn", "-m", MODELS[0], "hi"]).exits(4).says(said);
        assert_never_seen(&[IDENTITY], &server, &scratch, &output);
        assert_eq!([server.other_requests(), server.requests(), elsewhere.requests()].map(|it| it.len()), [1, 0, 0]);
    }
}

#[test]
fn what_the_exchange_lacks_is_named() {
    let server = ModelServer::start([]);
    let turn = |scratch: Scratch| scratch.vis(&["turn", "-m", MODELS[1], "hi"]);
    turn(keyless(&server)).exits(4).says("OPENAI_IDENTITY_TOKEN_FILE").says("id-token: write");
    turn(on_github(&server).env("OPENAI_SERVICE_ACCOUNT_ID", "")).exits(4).says("without OPENAI_SERVICE_ACCOUNT_ID");
    turn(keyless(&server).env("OPENAI_IDENTITY_TOKEN_FILE", "gone"))
        .exits(4)
        .says("file in OPENAI_IDENTITY_TOKEN_FILE");
    let in_the_clear =
        on_github(&server).env("OPENAI_TOKEN_EXCHANGE_URL", "http://auth.invalid/").env("VIS_MODEL", MODELS[1]);
    assert!(in_the_clear.vis(&["doctor", "--json"]).stdout.contains("OPENAI_TOKEN_EXCHANGE_URL is no https:// URL"));
    assert!(server.requests().is_empty());
}

#[test]
fn the_token_in_a_file_is_redacted_from_the_input() {
    for (model, variable) in MODELS.into_iter().zip(["ANTHROPIC_IDENTITY_TOKEN_FILE", "OPENAI_IDENTITY_TOKEN_FILE"]) {
        let server = answering(model).with_other_paths(token_service(3600));
        let scratch = keyless(&server).env(variable, "../identity");
        scratch.write("../identity", format!("{IDENTITY}\n"));
        let output = scratch.vis_with_stdin(&["turn", "-m", model, "why"], format!("sent {IDENTITY}")).success();
        assert!(server.requests()[0].body.to_string().contains("sent [redacted]"));
        assert_never_seen(&[IDENTITY], &server, &scratch, &output);
    }
}
