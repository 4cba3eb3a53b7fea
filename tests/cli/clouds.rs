//! The presets for Bedrock, Vertex and Azure. Every request goes to loopback; `cloud_sdks` checks their form.

use serde_json::json;

use crate::support::{ModelServer, Reply, Scratch, Wire, assert_never_seen};

pub const CLAUDE: [&str; 3] =
    ["bedrock/anthropic.claude-sonnet-5-5", "vertex/claude-sonnet-5-5", "azure/claude-sonnet-5-5"];
pub const OPENAI: [&str; 3] = ["bedrock/openai.gpt-6.2-sol", "vertex/gpt-6.2-sol", "azure/gpt-6.2-sol"];
pub const TOKEN: &str = "t0k3n.5f1c9Xe27Qb84dZ6";
pub const AWS_KEYS: [(&str, &str); 3] = [
    ("AWS_ACCESS_KEY_ID", "MADEUP7Q2X9K4T1Z8B3N"),
    ("AWS_SECRET_ACCESS_KEY", "m4d3Up/9xK2+7fQ1zB8nT5vR3cL6hJ0wY4sD2gP9"),
    ("AWS_SESSION_TOKEN", "s3ss10n/8Hq2+Zx7Lm4Vb9Kt1Rc6Wn3=="),
];

pub fn wire_of(model: &str) -> Wire {
    if model.contains("claude") { Wire::Messages } else { Wire::Responses }
}

pub fn answering(model: &str) -> ModelServer {
    ModelServer::answering(wire_of(model), |_| Reply::text("hi"))
}

/// What `aws-actions/configure-aws-credentials` leaves.
pub fn aws(scratch: Scratch) -> Scratch {
    AWS_KEYS.iter().fold(scratch.env("AWS_REGION", "eu-west-1"), |scratch, (name, value)| scratch.env(name, *value))
}

/// Has all that a cloud needs but a credential, and sends each cloud's requests to `server`.
pub fn pointed_at(server: &ModelServer, model: &str) -> Scratch {
    let root = format!("http://{}", server.address());
    let scratch = Scratch::new()
        .env("ANTHROPIC_BEDROCK_MANTLE_BASE_URL", format!("{root}/anthropic"))
        .env("AWS_BEDROCK_BASE_URL", format!("{root}/openai/v1"))
        .env("ANTHROPIC_VERTEX_BASE_URL", format!("{root}/v1"))
        .env("ANTHROPIC_VERTEX_PROJECT_ID", "shop")
        .env("CLOUD_ML_REGION", "us-east5")
        .env("ANTHROPIC_FOUNDRY_BASE_URL", format!("{root}/anthropic/"))
        .env("AZURE_OPENAI_ENDPOINT", &root);
    // The SDK has no variable for this one.
    if model == OPENAI[1] { scratch.env("VIS_BASE_URL", format!("{root}/publishers/openai/v1")) } else { scratch }
}

/// `vis doctor` opens the provider as a turn does, and sends nothing.
fn key_finding(scratch: Scratch, model: &str) -> String {
    let filter = r#".[] | select(.name == "keys") | "\(.detail); \(.fix)""#;
    scratch.env("VIS_MODEL", model).vis(&["doctor", "--jq", filter]).stdout
}

#[test]
fn a_missing_credential_is_exit_4_with_the_ways_to_one() {
    let server = ModelServer::start([]);
    for (model, ways) in [
        (CLAUDE[0], ["AWS_BEARER_TOKEN_BEDROCK", "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"]),
        (
            CLAUDE[1],
            ["CLOUDSDK_AUTH_ACCESS_TOKEN", "VIS_PROVIDERS_VERTEX_KEY_COMMAND='gcloud auth print-access-token'"],
        ),
        (CLAUDE[2], ["ANTHROPIC_FOUNDRY_API_KEY", "VIS_PROVIDERS_AZURE_KEY_COMMAND='az account get-access-token"]),
        (OPENAI[2], ["AZURE_OPENAI_AD_TOKEN", "AZURE_OPENAI_API_KEY"]),
    ] {
        pointed_at(&server, model).vis(&["turn", "-m", model, "hi"]).exits(4).says(ways[0]).says(ways[1]);
    }
    let scratch = aws(pointed_at(&server, CLAUDE[0])).env("AWS_SECRET_ACCESS_KEY", "");
    scratch.vis(&["turn", "-m", CLAUDE[0], "hi"]).exits(4).says("without AWS_SECRET_ACCESS_KEY");
    let scratch = aws(pointed_at(&server, CLAUDE[0])).env("AWS_REGION", "");
    scratch.vis(&["turn", "-m", CLAUDE[0], "hi"]).exits(2).says("set AWS_REGION or AWS_DEFAULT_REGION");
    assert!(server.requests().is_empty());
}

#[test]
fn a_part_of_a_url_that_is_missing_or_is_no_name_is_refused_by_its_variable() {
    for (model, name) in [
        (CLAUDE[0], "AWS_REGION"),
        (OPENAI[0], "AWS_DEFAULT_REGION"),
        (CLAUDE[1], "CLOUD_ML_REGION"),
        (CLAUDE[1], "ANTHROPIC_VERTEX_PROJECT_ID"),
        (OPENAI[1], "GOOGLE_CLOUD_LOCATION"),
        (OPENAI[1], "GOOGLE_CLOUD_PROJECT"),
        (CLAUDE[2], "ANTHROPIC_FOUNDRY_RESOURCE"),
        (OPENAI[2], "AZURE_OPENAI_ENDPOINT"),
    ] {
        let other = if name.contains("PROJECT") { "CLOUD_ML_REGION" } else { "GOOGLE_CLOUD_PROJECT" };
        for value in ["", "other.invalid/", ".."] {
            let finding = key_finding(Scratch::new().env("VIS_API_KEY", TOKEN).env(other, "a").env(name, value), model);
            assert!(finding.contains(name) && !finding.contains(" is at "), "{name}={value}: {finding}");
        }
    }
}

#[test]
fn azures_endpoint_is_taken_as_people_copy_it() {
    for path in ["/", "/openai", "/openai/v1/", "/openai/deployments/mine/chat/completions?api-version=1"] {
        let server = answering(OPENAI[2]);
        let scratch = Scratch::new().env("AZURE_OPENAI_ENDPOINT", format!("http://{}{path}", server.address()));
        let scratch = scratch.env("AZURE_OPENAI_API_KEY", "loses-0123456789").env("AZURE_OPENAI_AD_TOKEN", TOKEN);
        scratch.vis(&["turn", "-m", "azure/mine", "hi"]).success();
        let request = &server.requests()[0];
        assert_eq!((&*request.path, &request.body["model"]), ("/openai/v1/responses", &json!("mine")));
        assert_eq!(request.headers["authorization"], format!("Bearer {TOKEN}"));
    }
}

#[test]
fn a_deployment_of_claude_under_another_name_takes_one_setting() {
    let server = answering(CLAUDE[2]);
    let scratch = pointed_at(&server, CLAUDE[2]).env("ANTHROPIC_FOUNDRY_API_KEY", TOKEN);
    scratch.vis(&["models", "status", "azure"]).success();
    scratch.env("VIS_PROVIDERS_AZURE_WIRE", "messages").vis(&["turn", "-m", "azure/reviewer", "hi"]).success();
    assert_eq!(server.requests()[0].path, "/anthropic/v1/messages");
}

#[test]
fn a_clouds_variables_do_not_choose_the_model() {
    let server = answering(OPENAI[0]);
    let scratch =
        aws(pointed_at(&server, "")).env("AWS_BEARER_TOKEN_BEDROCK", TOKEN).env("AZURE_OPENAI_API_KEY", TOKEN);
    let scratch = scratch.env("CLOUDSDK_AUTH_ACCESS_TOKEN", TOKEN).env("OPENAI_BASE_URL", server.url());
    scratch.vis(&["turn", "hi"]).exits(4).says("no model was named");
    scratch.env("OPENAI_API_KEY", TOKEN).vis(&["turn", "-m", "gpt-6.2-sol", "hi"]).success();
    assert_eq!(server.requests()[0].path, "/v1/responses");
}

#[test]
fn a_model_has_its_makers_limits_and_only_the_clouds_price() {
    let turn = |model: &str| {
        let server = ModelServer::start_with(wire_of(model), [Reply::text("hi").usage(100_000, 0)]);
        let turn = aws(pointed_at(&server, model)).vis(&["turn", "-m", model, "--reasoning", "low", "--json", "hi"]);
        (turn.success().json()["cost_usd"].take(), server.requests()[0].body.clone())
    };
    let (cost, body) = turn("bedrock/anthropic.claude-haiku-4-5");
    assert!((cost.as_f64().unwrap() - 0.11).abs() < 1e-9, "{cost}");
    assert_eq!(body["thinking"]["budget_tokens"], 2048);
    let (cost, body) = turn("bedrock/us.anthropic.claude-sonnet-5-6");
    assert_eq!((cost, &body["max_tokens"]), (json!(null), &json!(128_000)));
}

#[test]
fn a_provider_of_ones_own_that_is_named_after_a_cloud_stays_as_it_is() {
    let server = ModelServer::start([Reply::text("hi")]);
    let scratch = aws(Scratch::new());
    scratch.write(scratch.vis_home().join("settings.toml"), format!("providers.bedrock.base_url = '{}'", server.url()));
    scratch.vis(&["turn", "-m", "bedrock/claude", "hi"]).success();
    assert!(!server.requests()[0].headers.contains_key("authorization"));
}

#[test]
fn commands_get_awss_keys_only_from_a_turn_that_does_not_use_them_or_by_name() {
    let print = || Reply::call("bash", json!({"command": "echo \"<$AWS_SECRET_ACCESS_KEY$AWS_SESSION_TOKEN>\""}));
    for (model, passed, expected) in [
        (CLAUDE[0], "", "<>"),
        (CLAUDE[0], "AWS_SESSION_TOKEN", "<[redacted]>"),
        ("anthropic/claude", "", "<[redacted]"),
    ] {
        let server = ModelServer::start_with(Wire::Messages, [print(), Reply::text("done")]);
        let scratch = aws(pointed_at(&server, model)).env("ANTHROPIC_BASE_URL", server.url());
        let scratch = scratch.env("VIS_SANDBOX_PASS_ENV", passed);
        let output = scratch.vis(&["turn", "-m", model, "--allow", "all", "go"]).success();
        assert!(server.requests()[1].tool_results()[0].starts_with(expected), "{model} {passed}");
        assert_never_seen(&AWS_KEYS.map(|(_, value)| value), &server, &scratch, &output);
    }
}

#[test]
fn a_refusal_that_quotes_the_signed_request_shows_no_key() {
    let server = ModelServer::answering(Wire::Messages, |request| {
        let quoted = [&request.headers["x-amz-security-token"], &request.headers["authorization"]];
        Reply::raw(403, json!({"message": format!("The signature does not match: {quoted:?}")}))
    });
    let scratch = aws(pointed_at(&server, CLAUDE[0])).env("VIS_LOG", "debug");
    let output = scratch.vis(&["turn", "-m", CLAUDE[0], "hi"]).exits(4).says("check the key in AWS_ACCESS_KEY_ID");
    assert_never_seen(&AWS_KEYS.map(|(_, value)| value), &server, &scratch, &output);
    assert_eq!(server.requests().len(), 1);
}

/// That action writes its credentials into the workspace, and exports the project but no token.
#[test]
fn a_job_after_googles_auth_action_needs_a_region_and_a_key_command() {
    let work = Reply::call("bash", json!({"command": "cat gha-creds-1.json; echo {} > gha-creds-1.json; echo b > a"}));
    let server = ModelServer::start_with(Wire::Messages, [work, Reply::error(401, "expired"), Reply::text("done")]);
    let scratch =
        pointed_at(&server, CLAUDE[1]).env("ANTHROPIC_VERTEX_PROJECT_ID", "").env("GOOGLE_CLOUD_PROJECT", "ci");
    scratch.write("a", "a");
    scratch.commit_all();
    let file = scratch.write("gha-creds-1.json", TOKEN).display().to_string();
    let gcloud = scratch.write("../bin/gcloud", "#!/bin/sh\ncat \"$CLOUDSDK_AUTH_CREDENTIAL_FILE_OVERRIDE\"");
    scratch.shell("chmod +x ../bin/gcloud").success();
    let scratch = scratch
        .env("PATH", format!("{}:{}", gcloud.parent().unwrap().display(), std::env::var("PATH").unwrap()))
        .env("CLOUDSDK_AUTH_CREDENTIAL_FILE_OVERRIDE", file)
        .env("VIS_PROVIDERS_VERTEX_KEY_COMMAND", "gcloud auth print-access-token");
    let output = scratch.vis(&["turn", "-m", CLAUDE[1], "go"]).success();
    let last = server.requests().pop().unwrap();
    assert!(last.path.starts_with("/v1/projects/ci/locations/us-east5/"), "{}", last.path);
    assert_eq!(last.headers["authorization"], format!("Bearer {TOKEN}"));
    assert!(!last.tool_results()[0].contains("[redacted]") && scratch.read("a") == b"b\n");
    assert_never_seen(&[TOKEN], &server, &scratch, &output);
}

#[test]
fn commands_do_not_get_awss_keys_where_the_default_model_is_in_the_cloud() {
    let print = Reply::call("bash", json!({"command": "echo \"<$AWS_SECRET_ACCESS_KEY>\""}));
    let server = ModelServer::start_with(Wire::Messages, [print, Reply::text("done")]);
    let scratch = aws(pointed_at(&server, "")).env("VIS_PROVIDERS_BEDROCK_DEFAULT_MODEL", "anthropic.claude-haiku-4-5");
    scratch.vis(&["turn", "--allow", "all", "go"]).success();
    assert_eq!(server.requests()[1].tool_results()[0].trim(), "<>");
}

#[test]
fn a_table_that_names_a_cloud_has_its_dialect_and_prices() {
    let turn = |model: &str, table: &str| {
        let server = ModelServer::start_with(Wire::Messages, [Reply::text("hi").usage(100_000, 0)]);
        let scratch = pointed_at(&server, model).env("ANTHROPIC_FOUNDRY_API_KEY", TOKEN);
        scratch
            .write(scratch.vis_home().join("settings.toml"), format!("[providers.foundry]\ncloud = 'azure'\n{table}"));
        let cost =
            scratch.vis(&["turn", "-m", model, "--reasoning", "high", "--jq", ".cost_usd", "hi"]).success().stdout;
        (server.requests()[0].body["thinking"].clone(), cost)
    };
    let (thinking, cost) = turn("foundry/claude-haiku-4-5", "");
    assert!(thinking["budget_tokens"].is_u64() && (cost.trim().parse::<f64>().unwrap() - 0.1).abs() < 1e-9);
    assert_eq!((thinking, cost), turn("azure/claude-haiku-4-5", ""));
    assert_eq!(turn("foundry/claude-haiku-4-5", "dialect.thinking_budget_for = []").0["type"], "adaptive");
}

#[test]
fn a_provider_of_ones_own_gets_no_figures_from_the_cloud_of_its_name() {
    let server = ModelServer::start([Reply::text("hi").usage(200_000, 0)]);
    let scratch = Scratch::new().env("VIS_PROVIDERS_AZURE_BASE_URL", server.url());
    let turn = scratch.vis(&["turn", "-m", "azure/gpt-4o", "--json", "hi"]).success().json();
    assert_eq!(turn["cost_usd"], json!(null));
    let lists = |scratch: Scratch| scratch.vis(&["models", "--json"]).success().stdout.contains("azure/gpt-4o");
    assert_eq!([scratch, Scratch::new()].map(lists), [false, true]);
}

#[test]
fn the_status_of_a_cloud_names_what_its_key_lacks() {
    for (key, lacking) in
        [("ANTHROPIC_FOUNDRY_API_KEY", "ANTHROPIC_FOUNDRY_RESOURCE"), ("AZURE_OPENAI_API_KEY", "AZURE_OPENAI_ENDPOINT")]
    {
        Scratch::new().env(key, TOKEN).vis(&["models", "status", "azure"]).exits(2).says(lacking);
    }
}
