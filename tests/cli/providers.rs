//! Choosing a model: presets, keys, the user's tables, options and cost.

use serde_json::{Value, json};

use crate::support::{ModelServer, Reply, Scratch, Wire};

fn answering(wire: Wire) -> ModelServer {
    ModelServer::answering(wire, |_| Reply::text("hi"))
}

fn with_settings(scratch: Scratch, toml: &str) -> Scratch {
    scratch.write(scratch.vis_home().join("settings.toml"), toml);
    scratch
}

/// No model and no key, and every preset that has a URL points at `server`.
fn unconfigured(server: &ModelServer) -> Scratch {
    let presets = ["openai", "anthropic", "openrouter", "deepseek", "groq", "gemini", "ollama", "vllm"];
    let presets = [&presets[..], &["mistral", "xai", "together", "lmstudio"]].concat();
    let tables = presets.iter().map(|name| format!("providers.{name}.base_url = '{}'\n", server.url()));
    with_settings(Scratch::new(), &tables.collect::<String>())
}

#[test]
fn the_key_that_is_set_picks_the_provider() {
    for (variable, wire, provider, model) in [
        ("OPENAI_API_KEY", Wire::Responses, "openai", "gpt-6.2-sol"),
        ("ANTHROPIC_API_KEY", Wire::Messages, "anthropic", "claude-sonnet-5-6"),
        ("ANTHROPIC_AUTH_TOKEN", Wire::Messages, "anthropic", "claude-sonnet-5-6"),
        ("OPENROUTER_API_KEY", Wire::Chat, "openrouter", "openai/gpt-6.2-sol"),
        ("MISTRAL_API_KEY", Wire::Chat, "mistral", "mistral-medium-latest"),
        ("XAI_API_KEY", Wire::Chat, "xai", "grok-4.7"),
        ("TOGETHER_API_KEY", Wire::Chat, "together", "moonshotai/Kimi-K3"),
        ("DEEPSEEK_API_KEY", Wire::Chat, "deepseek", "deepseek-flash"),
        ("GROQ_API_KEY", Wire::Chat, "groq", "openai/gpt-oss-120b"),
        ("GEMINI_API_KEY", Wire::Chat, "gemini", "gemini-3.8-flash"),
    ] {
        let server = answering(wire);
        let later =
            if ["mistral", "xai", "together"].contains(&provider) { "TOGETHER_API_KEY" } else { "GOOGLE_API_KEY" };
        let scratch = unconfigured(&server).env(later, "later").env(variable, "first\n");
        assert_eq!(scratch.vis(&["turn", "--json", "go"]).success().json()["provider"], provider);
        let request = &server.requests()[0];
        assert_eq!(
            (&request.body["model"], request.headers["authorization"].as_str()),
            (&json!(model), "Bearer first")
        );
    }
}

#[test]
fn a_missing_key_is_exit_4_and_names_the_ways_out() {
    let server = answering(Wire::Chat);
    let scratch = unconfigured(&server).env("OPENAI_API_KEY", "");
    scratch.vis(&["turn", "go"]).exits(4).says("OPENAI_API_KEY").says("-m local").says("ollama/").says("VIS_BASE_URL");
    scratch.vis(&["turn", "-m", "groq", "go"]).exits(4).says("set GROQ_API_KEY");
    assert!(server.requests().is_empty());
}

#[test]
fn keyless_presets_and_redirected_ones_need_no_key() {
    let server = answering(Wire::Chat);
    unconfigured(&server).vis(&["turn", "-m", "ollama/qwen:4b", "go"]).success();
    unconfigured(&server).env("VIS_BASE_URL", server.url()).vis(&["turn", "-m", "groq/any", "go"]).success();
    assert!(server.requests().iter().all(|request| !request.headers.contains_key("authorization")));
}

#[test]
fn the_vendors_own_variables_apply() {
    let (unused, server) = (answering(Wire::Responses), answering(Wire::Responses));
    let scratch = unconfigured(&unused).env("OPENAI_BASE_URL", server.url()).env("OPENAI_ORG_ID", "org-1");
    scratch.vis(&["turn", "-m", "gpt-6-luna", "go"]).success();
    assert_eq!(server.requests()[0].headers["openai-organization"], "org-1");
}

#[test]
fn a_wrong_name_url_or_key_is_a_usage_error() {
    let server = answering(Wire::Chat);
    let scratch = unconfigured(&server);
    scratch
        .vis(&["turn", "-m", "antropic/x", "go"])
        .exits(2)
        .says("did you mean `anthropic`")
        .says("openai-compatible");
    scratch.vis(&["turn", "-m", "ollama", "go"]).exits(2).says("-m ollama/NAME");
    scratch.vis(&["turn", "-m", "llama.cpp/x", "go"]).exits(2).says("VIS_BASE_URL");
    server.scratch().env("VIS_BASE_URL", server.address()).vis(&["turn", "go"]).exits(2).says("http://");
    let output = server.scratch().env("VIS_API_KEY", "top\nsecret").vis(&["turn", "go"]).exits(2).says("VIS_API_KEY");
    assert!(!output.stderr.contains("secret"));
}

#[test]
fn a_user_can_add_a_provider() {
    let server = answering(Wire::Messages);
    let toml = format!(
        "[providers.acme]\nwire = 'messages'\nbase_url = '{}'\nkey_variable = 'ACME_KEY'\nkey_header = 'x-api-key'\n\
         headers = {{ x-team = 'tools' }}\nextra_body = {{ tier = 'flex' }}\ndefault_model = 'big'\n\
         [providers.acme.models.big]\nmax_output_tokens = 999\n",
        server.url()
    );
    with_settings(Scratch::new(), &toml).env("ACME_KEY", "k").vis(&["turn", "go"]).success();
    let request = &server.requests()[0];
    assert_eq!([&request.headers["x-api-key"], &request.headers["x-team"]], ["k", "tools"]);
    assert!(!request.headers.contains_key("authorization"));
    assert_eq!(
        json!([request.body["model"], request.body["max_tokens"], request.body["tier"]]),
        json!(["big", 999, "flex"])
    );
}

#[test]
fn an_override_changes_one_field_and_vis_models_shows_it() {
    let scratch = with_settings(Scratch::new(), "[providers.anthropic.models.claude-sonnet-5-6]\nprice.input = 1.5");
    let rows = scratch.env("ANTHROPIC_API_KEY", "k").vis(&["models", "--json"]).success().json();
    let row = |name: &str| rows.as_array().unwrap().iter().find(|row| row["name"] == name).unwrap().clone();
    let (sonnet, sol) = (row("anthropic/claude-sonnet-5-6"), row("openai/gpt-6.2-sol"));
    assert_eq!(sonnet["price"], json!({"input": 1.5, "cache_read": 0.1, "cache_write": 2.5, "output": 10.0}));
    assert_eq!(
        json!([sonnet["is_default"], sonnet["is_ready"], sonnet["context_window"]]),
        json!([true, true, 1_000_000])
    );
    assert_eq!(
        json!([sol["is_default"], sol["is_ready"], sol["key_variable"]]),
        json!([false, false, "OPENAI_API_KEY"])
    );
}

#[test]
fn a_mistake_in_a_table_is_named() {
    for (toml, place, why) in [
        ("[providers.acme]\nwire = 'grpc'", "providers.acme.wire", "responses"),
        ("[providers.acme.models.m]\nprice = { input = -1, output = 1 }", "models.m.price.input", "0 or more"),
        ("[providers.acme.models.m]\ntiers = [{ above = 1 }]", "models.m.tiers", "input_factor"),
    ] {
        with_settings(Scratch::new(), toml).vis(&["models"]).exits(2).says(place).says(why);
    }
}

#[test]
fn a_fallback_from_another_provider_gets_neither_the_url_nor_the_key() {
    let (down, spare) = (ModelServer::answering(Wire::Chat, |_| Reply::error(503, "down")), answering(Wire::Messages));
    let scratch = down.serve_for(unconfigured(&spare)).env("ANTHROPIC_API_KEY", "own");
    assert_eq!(scratch.vis(&["turn", "--fallback-model", "anthropic", "go"]).success().stdout, "hi\n");
    assert_eq!(spare.requests()[0].headers["authorization"], "Bearer own");
}

/// The fields of a first request that options decide.
fn options_sent(wire: Wire, model: &str, flags: &[&str], output_limit: &str) -> Value {
    let server = answering(wire);
    let scratch = server.scratch().env("VIS_MAX_OUTPUT_TOKENS", output_limit);
    scratch.vis(&[&["turn", "-m", model, "go"], flags].concat()).success();
    let mut body = server.requests()[0].body.clone();
    let is_option =
        |key: &str| ["reasoning", "thinking", "output_config", "max_"].iter().any(|start| key.starts_with(start));
    body.as_object_mut().unwrap().retain(|key, _| is_option(key));
    body
}

#[test]
fn reasoning_is_asked_for_in_each_providers_way() {
    let adaptive = |effort: &str| json!({"max_tokens": 128_000, "thinking": {"type": "adaptive", "display": "summarized"}, "output_config": {"effort": effort}});
    let budget = json!({"max_tokens": 64_000, "thinking": {"type": "enabled", "budget_tokens": 8192}});
    for (wire, model, level, expected) in [
        (Wire::Chat, "groq", "high", json!({"reasoning_effort": "high"})),
        (Wire::Chat, "groq", "max", json!({"reasoning_effort": "high"})),
        (Wire::Chat, "groq", "none", json!({"reasoning_effort": "low"})),
        (Wire::Chat, "groq/qwen/qwen3-32b", "none", json!({"reasoning_effort": "none"})),
        (Wire::Chat, "gemini", "none", json!({"reasoning_effort": "low"})),
        (Wire::Chat, "gemini", "xhigh", json!({"reasoning_effort": "high"})),
        (Wire::Chat, "deepseek", "medium", json!({"reasoning_effort": "high"})),
        (Wire::Chat, "vllm/x", "minimal", json!({"reasoning_effort": "minimal"})),
        (Wire::Responses, "gpt-6-luna", "minimal", json!({"reasoning": {"effort": "low", "summary": "auto"}})),
        (Wire::Chat, "openrouter", "none", json!({"reasoning": {"effort": "low"}})),
        (Wire::Chat, "openrouter", "low", json!({"reasoning": {"effort": "low"}})),
        (Wire::Chat, "deepseek", "none", json!({"thinking": {"type": "disabled"}})),
        (Wire::Responses, "gpt-6-luna", "none", json!({"reasoning": {"effort": "none"}})),
        (Wire::Responses, "gpt-6.2-sol", "none", json!({"reasoning": {"effort": "low", "summary": "auto"}})),
        (Wire::Messages, "anthropic", "max", adaptive("max")),
        (Wire::Messages, "anthropic", "none", adaptive("low")),
        (Wire::Messages, "anthropic/claude-haiku-4-5", "medium", budget),
    ] {
        assert_eq!(options_sent(wire, model, &["--reasoning", level], ""), expected, "{model}");
    }
}

#[test]
fn the_output_limit_has_each_providers_name_and_bounds() {
    assert_eq!(options_sent(Wire::Chat, "ollama/x", &[], ""), json!({}));
    assert_eq!(options_sent(Wire::Chat, "ollama/x", &[], "9"), json!({"max_tokens": 9}));
    assert_eq!(options_sent(Wire::Chat, "groq", &[], "9"), json!({"max_completion_tokens": 9}));
    assert_eq!(options_sent(Wire::Responses, "openai/x", &[], "9"), json!({"max_output_tokens": 16}));
    assert_eq!(options_sent(Wire::Messages, "anthropic", &[], "999999")["max_tokens"], 128_000);
}

#[test]
fn the_extra_body_is_merged_last() {
    let extra = r#"{"reasoning": {"effort": "max"}, "max_output_tokens": null, "max_tool_calls": 2}"#;
    let sent = options_sent(Wire::Responses, "openai", &["--reasoning", "low", "--extra-body", extra], "99");
    assert_eq!(sent, json!({"reasoning": {"effort": "max", "summary": "auto"}, "max_tool_calls": 2}));
}

fn turn_with(wire: Wire, model: &str, reply: Reply) -> Value {
    ModelServer::start_with(wire, [reply]).scratch().vis(&["turn", "--json", "-m", model, "go"]).success().json()
}

fn counted(usage: Value) -> Reply {
    Reply::events([json!({"choices": [{"delta": {"content": "hi"}, "finish_reason": "stop"}], "usage": usage})])
}

#[test]
fn cost_counts_the_cache_the_tiers_and_the_bill() {
    let used = |input| Reply::text("hi").usage(input, 1000).cached(60_000, 20_000);
    let deepseek = json!({"prompt_tokens": 3000, "prompt_cache_hit_tokens": 1000, "completion_tokens": 1000});
    let routed = |is_byok: bool, details: Value| {
        counted(json!({"prompt_tokens": 1, "cost": 0.25, "is_byok": is_byok, "cost_details": details}))
    };
    let in_parts = json!({"upstream_inference_prompt_cost": 1, "upstream_inference_completions_cost": 2});
    let groq = Reply::events([json!({
        "choices": [{"delta": {"content": "hi"}, "finish_reason": "stop"}],
        "x_groq": {"usage": {"prompt_tokens": 1000, "completion_tokens": 1000}},
    })]);
    for (wire, model, reply, dollars) in [
        (Wire::Chat, "openrouter", routed(true, json!({"upstream_inference_cost": 5})), 5.25),
        (Wire::Chat, "openrouter", routed(true, in_parts), 3.25),
        (Wire::Chat, "openrouter", routed(false, json!({"upstream_inference_cost": 5})), 0.25),
        (Wire::Chat, "groq", groq, 0.00033 + 0.00071),
        (Wire::Responses, "gpt-6.2-sol", used(100_000), 0.04 + 0.006 + 0.05 + 0.01),
        (Wire::Messages, "claude-sonnet-5-6", used(100_000), 0.04 + 0.006 + 0.05 + 0.01),
        (Wire::Responses, "gpt-6.2-sol", used(280_000), (0.4 + 0.006 + 0.05) * 2.0 + 0.015),
        (Wire::Chat, "deepseek", counted(deepseek), 0.0006 + 0.000_006 + 0.0012),
        (Wire::Chat, "openrouter", counted(json!({"prompt_tokens": 1, "cost": 0.25})), 0.25),
    ] {
        let cost = turn_with(wire, model, reply)["cost_usd"].as_f64().unwrap();
        assert!((cost - dollars).abs() < 1e-9, "{model}: {cost} for {dollars}");
    }
}

#[test]
fn tokens_mean_the_same_in_every_format_and_an_unknown_cost_is_null() {
    for wire in Wire::ALL {
        let turn = turn_with(wire, wire.model(), Reply::text("hi").usage(100, 7).cached(60, 20));
        assert_eq!(turn["tokens"], json!({"input": 100, "cached": 60, "output": 7, "reasoning": 0}));
        assert_eq!(turn["cost_usd"], json!(null));
    }
    assert_eq!(turn_with(Wire::Chat, "deepseek", counted(json!(null)))["cost_usd"], json!(null));
}

#[test]
fn a_prompt_that_ollama_seems_to_have_cut_is_a_warning() {
    let warnings = |input| turn_with(Wire::Chat, "ollama/x", Reply::text("hi").usage(input, 1))["warnings"].to_string();
    assert!(warnings(50).contains("OLLAMA_CONTEXT_LENGTH"));
    assert_eq!(warnings(900), "[]");
}

/// The error of a turn whose every request gets `reply`, and the number of requests.
fn failure(wire: Wire, reply: Reply) -> (Value, usize) {
    let server = ModelServer::answering(wire, move |_| reply.clone());
    let turn = server.scratch().vis(&["turn", "--json", "go"]).exits(1).json();
    (turn["error"].clone(), server.requests().len())
}

fn failed(code: &str, message: &str) -> Reply {
    Reply::events([json!({"type": "response.failed", "response": {"error": {"code": code, "message": message}}})])
}

#[test]
fn each_vendors_own_errors_get_their_kind_and_their_tries() {
    let coded = |status, code: &str| Reply::raw(status, json!({"error": {"code": code, "message": "No."}}));
    let flagged =
        json!({"error": {"code": 403, "message": "No.", "metadata": {"error_type": "content_policy_violation"}}});
    let botched = json!({"error": {"type": "invalid_request_error", "code": "tool_use_failed", "message": "No."}});
    let ending = |choice: Value| Reply::events([json!({"choices": [choice]})]);
    let hidden =
        json!({"delta": {"reasoning": "hm"}, "finish_reason": "stop", "native_finish_reason": "MALFORMED_RESPONSE"});
    let stopped = json!({"choices": [{"delta": {"content": "half"}, "finish_reason": "stop"}], "x_groq": {"error": "over_capacity"}});
    for (wire, reply, kind, tries) in [
        (Wire::Responses, coded(429, "project_spend_limit_exceeded"), "quota_exhausted", 1),
        (Wire::Responses, coded(429, "organization_usage_limit_exceeded"), "quota_exhausted", 1),
        (Wire::Responses, coded(429, "credit_balance_exhausted"), "quota_exhausted", 1),
        (Wire::Responses, coded(429, "billing_not_active"), "quota_exhausted", 1),
        (Wire::Messages, Reply::error(400, "Your credit balance is too low."), "quota_exhausted", 1),
        (Wire::Messages, Reply::error(400, "You have reached your specified API usage limits."), "quota_exhausted", 1),
        (Wire::Responses, failed("bio_policy", "No."), "refusal", 1),
        (Wire::Responses, failed("cyber_policy", "No."), "refusal", 1),
        (Wire::Responses, failed("misalignment_policy_violation", "No."), "refusal", 1),
        (Wire::Responses, failed("image_too_large", "No."), "request_rejected", 1),
        (Wire::Responses, failed("invalid_base64_image", "No."), "request_rejected", 1),
        (Wire::Responses, failed("data_residency_mismatch", "No."), "request_rejected", 1),
        (Wire::Chat, Reply::raw(403, flagged), "refusal", 1),
        (Wire::Chat, coded(400, "output_parse_failed"), "provider_unavailable", 4),
        (Wire::Chat, Reply::events([botched]), "provider_unavailable", 4),
        (Wire::Chat, Reply::events([stopped]), "provider_unavailable", 4),
        (Wire::Chat, ending(hidden), "provider_unavailable", 4),
        (
            Wire::Chat,
            ending(json!({"finish_reason": "function_call_filter: MALFORMED_FUNCTION_CALL"})),
            "provider_unavailable",
            4,
        ),
    ] {
        let (error, requests) = failure(wire, reply.clone());
        assert_eq!((error["kind"].as_str().unwrap(), requests), (kind, tries), "{reply:?}");
    }
}

#[test]
fn too_much_text_in_pdfs_is_an_overflow() {
    let error = json!({"type": "invalid_request_error", "message": "No.", "details": {"error_code": "document_text_limit_exceeded"}});
    let server = ModelServer::start_with(Wire::Messages, [Reply::raw(400, json!({"error": error}))]);
    assert_eq!(server.scratch().vis(&["turn", "--json", "go"]).exits(2).json()["error"]["kind"], "input_too_large");
}

#[test]
fn a_wait_that_only_the_message_names_counts() {
    let limited =
        |wait: &str| failed("rate_limit_exceeded", &format!("Limit reached. Please try again in {wait}. More"));
    let (error, requests) = failure(Wire::Responses, limited("6m30.054s"));
    assert!(requests == 1 && error["message"].as_str().unwrap().contains("a wait of 6m 30s"), "{error}");
    let server = ModelServer::start_with(Wire::Responses, [limited("120ms"), limited("a while"), Reply::text("hi")]);
    let events = server.scratch().vis(&["turn", "--output", "jsonl", "go"]).success().stdout;
    assert!(events.contains("trying again in 0.1 s") && events.contains("trying again in 0.0 s"), "{events}");
}

#[test]
fn claudes_refusal_says_why() {
    for (explanation, said) in [(json!("It looks like malware."), "It looks like malware."), (json!(null), "cyber")] {
        let delta =
            json!({"stop_reason": "refusal", "stop_details": {"category": "cyber", "explanation": explanation}});
        let events = [json!({"type": "message_delta", "delta": delta}), json!({"type": "message_stop"})];
        let (error, _) = failure(Wire::Messages, Reply::events(events));
        assert_eq!(error["message"], format!("anthropic: the model refused to answer: {said}"));
    }
}

#[test]
fn an_output_schema_is_not_refused_for_a_noted_reference_or_a_nullable_enum() {
    let schema = json!({
        "type": "object", "required": ["level"], "properties": {"level": {"$ref": "#/$defs/level", "description": "How bad"}},
        "$defs": {"level": {"type": ["string", "null"], "enum": ["low", null]}},
    });
    for wire in Wire::ALL {
        let server = ModelServer::start_with(wire, [Reply::text(r#"{"level": "low"}"#)]);
        server.scratch().vis(&["turn", "--tools", "", "--schema", &schema.to_string(), "go"]).success();
        let requests = server.requests();
        assert_eq!(requests.len(), 1, "{wire:?}");
        assert!(requests[0].body.to_string().contains(r#""enum":["low",null]"#), "{wire:?}");
    }
}

#[test]
fn listed_models_take_a_limit_on_cost_and_a_setting_changes_one_figure() {
    for (wire, model) in [(Wire::Messages, "claude-haiku-4-5"), (Wire::Chat, "gemini-2.5-pro"), (Wire::Chat, "xai")] {
        let turn = answering(wire).scratch().vis(&["turn", "go", "-m", model, "--max-cost", "1", "--json"]).success();
        assert!(turn.json()["cost_usd"].as_f64().unwrap() > 0.0, "{model}");
    }
    let scratch = with_settings(Scratch::new(), "providers.anthropic.models.claude-haiku-4-5.price.input = 0.5");
    let row = scratch.vis(&["models", "--jq", r#".[] | select(.name == "anthropic/claude-haiku-4-5")"#]).json();
    assert_eq!(
        json!([row["price"]["input"], row["price"]["output"], row["context_window"]]),
        json!([0.5, 5.0, 200_000])
    );
}

#[test]
fn anthropics_custom_headers_are_sent_and_kept_from_commands() {
    let printing = Reply::call("bash", json!({"command": "echo ${ANTHROPIC_CUSTOM_HEADERS-unset}; cat copy"}));
    let server = ModelServer::start_with(Wire::Messages, [printing, Reply::text("done")]);
    let scratch = server
        .scratch()
        .env("ANTHROPIC_CUSTOM_HEADERS", "X-Team: a: b\r\n\nx-route:eu\nX-Auth: Bearer zq8K2vTn4LbX7wRd");
    scratch.write("copy", "zq8K2vTn4LbX7wRd");
    scratch.vis(&["turn", "go", "--allow", "all"]).success();
    let request = server.requests().pop().unwrap();
    assert_eq!([&request.headers["x-team"], &request.headers["x-route"]], ["a: b", "eu"]);
    assert_eq!(request.tool_results(), ["unset\n[redacted]"]);
    scratch.env("ANTHROPIC_CUSTOM_HEADERS", "X-Team a").vis(&["turn", "go"]).exits(2).says("a line without a colon");
}

#[test]
fn claudes_aliases_at_openrouter_get_cache_marks_and_mistral_no_stream_options() {
    let server = answering(Wire::Chat);
    for model in ["openrouter/~anthropic/claude-sonnet-latest", "mistral", "lmstudio/any"] {
        server.scratch().vis(&["turn", "go", "-m", model]).success();
    }
    let has = |field: &str| server.requests().iter().map(|it| it.body.to_string().contains(field)).collect::<Vec<_>>();
    assert_eq!([has("cache_control"), has("stream_options")], [[true, false, false], [true, false, true]]);
}
