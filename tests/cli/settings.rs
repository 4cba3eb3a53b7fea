//! `vis settings`: the scopes, the files, the menu, and what a turn makes of them.

use serde_json::{Value, json};

use crate::support::{ModelServer, Output, Reply, Scratch, Wire};

fn get(scratch: &Scratch, key: &str, place: &[&str]) -> Value {
    let found = scratch.vis(&[&["settings", "get", key, "--json"], place].concat()).success().json();
    json!([found["value"], found["scope"]])
}

fn set(scratch: &Scratch, key: &str, value: &str, place: &[&str]) -> Output {
    scratch.vis(&[&["settings", "set", key, value], place].concat())
}

fn global_file(scratch: &Scratch) -> std::path::PathBuf {
    scratch.vis_home().join("settings.toml")
}

/// With the session `s` in the group `g`, and no model in the environment.
fn with_session(server: &ModelServer) -> Scratch {
    let scratch = server.scratch().env("VIS_MODEL", "");
    scratch.vis(&["turn", "hello", "--name", "s", "--group", "g", "-m", "anthropic/first"]).success();
    scratch
}

fn greeter() -> ModelServer {
    ModelServer::answering(Wire::Messages, |_| Reply::text("hi"))
}

const PLACES: [(&str, &[&str]); 4] =
    [("global", &[]), ("project", &["--scope", "project"]), ("group", &["--group", "g"]), ("session", &["-s", "s"])];

#[test]
fn each_scope_beats_those_below_it_and_unset_inherits_again() {
    let scratch = with_session(&greeter());
    assert_eq!(get(&scratch, "max_steps", &["-s", "s"]), json!([1000, "default"]));
    for (steps, (scope, place)) in (2001..).zip(PLACES) {
        assert_eq!(set(&scratch, "max_steps", &steps.to_string(), place).success().stdout, "");
        assert_eq!(get(&scratch, "max_steps", &["-s", "s"]), json!([steps, scope]));
    }
    assert_eq!(get(&scratch, "max_steps", &[]), json!([2002, "project"]));
    assert_eq!(get(&scratch, "max_steps", &["--scope", "global"]), json!([2001, "global"]));
    assert_eq!(scratch.read(".vis/settings.toml"), b"max_steps = 2002\n");
    assert_eq!(scratch.read(global_file(&scratch)), b"max_steps = 2001\n");

    let scratch = scratch.env("VIS_MAX_STEPS", "7").env("VIS_NO_SUCH_SETTING", "1");
    assert_eq!(get(&scratch, "max_steps", &["-s", "s"]), json!([7, "environment"]));
    set(&scratch, "max_steps", "2001", &[]).success().says("its value in the environment wins");

    let scratch = scratch.env("VIS_MAX_STEPS", "");
    for ((_, place), beneath) in PLACES.into_iter().rev().zip(["group", "project", "global", "default"]) {
        scratch.vis(&[&["settings", "unset", "max_steps"], place].concat()).success();
        assert_eq!(get(&scratch, "max_steps", &["-s", "s"])[1], beneath);
    }
}

#[test]
fn the_model_can_be_set_in_every_scope_and_a_flag_beats_them_and_stores_nothing() {
    let server = greeter();
    let scratch = with_session(&server);
    let model = |flags: &[&str]| scratch.vis(&[&["turn", "go", "--jq", ".model"], flags].concat()).success().stdout;
    for (scope, place) in PLACES {
        set(&scratch, "model", &format!("anthropic/{scope}"), place).success();
        assert_eq!(model(if scope == "session" { place } else { &["--group", "g"] }), format!("{scope}\n"));
        assert_eq!(server.requests().pop().unwrap().body["model"], scope);
    }
    assert_eq!(model(&["-s", "s", "-m", "anthropic/flag"]), "flag\n");
    assert_eq!(get(&scratch, "model", &["-s", "s"]), json!(["anthropic/session", "session"]));
}

#[test]
fn each_limit_ends_a_turn_from_every_scope() {
    let server = ModelServer::answering(Wire::Messages, |request| match request.user_texts().pop().unwrap().as_str() {
        "hello" => Reply::text("hi"),
        "timeout" => Reply::silence(),
        _ => Reply::call("read", json!({"path": "none"})).usage(100_000, 0),
    });
    for (key, value) in [("max_steps", "1"), ("max_cost", "0.01"), ("timeout", "100ms")] {
        for (scope, place) in PLACES {
            let scratch = with_session(&server);
            set(&scratch, key, value, place).success();
            let turn = scratch.vis(&["turn", key, "-s", "s", "-m", "claude-sonnet-5-6", "--json"]).exits(5).json();
            assert_eq!(turn["error"]["kind"], key, "{scope}");
        }
    }
}

#[test]
fn a_fork_has_its_sessions_settings_and_deleting_a_session_removes_its_own() {
    let scratch = with_session(&greeter());
    set(&scratch, "allow", "read", &["-s", "s"]).success();
    scratch.vis(&["sessions", "fork", "s", "--name", "fork"]).success();
    scratch.vis(&["sessions", "delete", "s", "--yes"]).success();
    assert_eq!(get(&scratch, "allow", &["-s", "fork"]), json!(["read", "session"]));
    assert_eq!(scratch.database().query_row("SELECT count(*) FROM settings", [], |row| row.get(0)), Ok(1));
}

#[test]
fn the_list_is_a_tree_with_each_value_and_its_source() {
    let scratch = Scratch::new().env("NO_COLOR", "1");
    set(&scratch, "reasoning", "HIGH", &[]).success();
    let rows = scratch.vis(&["settings", "list", "--json"]).success().json();
    let row = rows.as_array().unwrap().iter().find(|row| row["key"] == "reasoning").unwrap();
    assert_eq!(json!([row["value"], row["scope"], row["parent"]]), json!(["high", "global", "model"]));
    assert!(scratch.vis(&["settings", "list"]).stdout.contains("\nretry.delay\t1ms\tenvironment\t"));
    let (_, screen) = scratch.at_terminal(&["settings", "list"]).finish();
    let line = screen.lines().find(|line| line.contains("reasoning")).unwrap();
    assert!(line.split_whitespace().take(4).eq(["├", "reasoning", "high", "global"]), "{screen}");
}

#[test]
fn the_menu_sets_a_value_and_needs_a_terminal() {
    let scratch = Scratch::new().env("NO_COLOR", "1");
    scratch.vis(&["settings", "edit"]).exits(2).says("vis settings set");
    let mut terminal = scratch.at_terminal(&["settings", "edit"]);
    terminal.wait_for("retry.max_wait");
    terminal.press("\r");
    terminal.wait_for("empty keeps it");
    terminal.press("openai/picked\r");
    terminal.wait_for("openai/picked   ");
    terminal.press("q");
    assert_eq!(terminal.finish().0, Some(0));
    assert_eq!(get(&scratch, "model", &[]), json!(["openai/picked", "global"]));
}

#[test]
fn a_wrong_key_value_or_scope_is_refused_with_what_would_be_right() {
    let scratch = Scratch::new();
    set(&scratch, "max_step", "1", &[]).exits(2).says("did you mean `max_steps`?");
    scratch.vis(&["settings", "get", "modle"]).exits(2).says("did you mean `model`?");
    set(&scratch, "allow", "most", &[]).exits(2).says("one of read, write, network, all");
    set(&scratch, "max_steps", "0", &[]).exits(2).says("a whole number, 1 or more");
    set(&scratch, "model", "two\nlines", &[]).exits(2).says("one line of text");
    set(&scratch, "sandbox.writable", "/opt", &["--group", "g"]).exits(2).says("its scopes are: global, project");
    set(&scratch, "model", "x", &["--scope", "team"]).exits(2).says("global, project, group, session");
    set(&scratch, "model", "x", &["--scope", "session"]).exits(2).says("name one with -s");
    set(&scratch, "model", "x", &["-s", "nobody"]).exits(3);
    assert!(!global_file(&scratch).exists());
    scratch.env("VIS_MAX_COST", "0,5").vis(&["settings", "list"]).exits(2).says("VIS_MAX_COST cannot be `0,5`");
}

#[test]
fn a_mistake_in_a_file_is_placed_and_can_be_mended_by_command() {
    let scratch = Scratch::new();
    scratch.write(global_file(&scratch), "# mine\nmodle = 'x'\n");
    scratch
        .vis(&["settings", "list"])
        .success()
        .says("settings.toml:2: there is no such setting; did you mean `model`?");
    scratch.vis(&["settings", "unset", "modle"]).success();
    assert_eq!(scratch.read(global_file(&scratch)), b"# mine\n");

    scratch.write(global_file(&scratch), "\nmax_steps = 'many'\n");
    scratch.vis(&["settings", "list"]).exits(2).says("settings.toml:2 cannot be `many`");
    set(&scratch, "max_steps", "3", &[]).success();
    assert_eq!(get(&scratch, "max_steps", &[]), json!([3, "global"]));

    scratch.write(global_file(&scratch), "model = openai/x\n");
    set(&scratch, "max_steps", "3", &[]).exits(2).says("settings.toml:1 is not valid TOML");
    assert_eq!(scratch.read(global_file(&scratch)), b"model = openai/x\n");
    scratch.write(global_file(&scratch), "```toml\nmax_steps = 1\n```\n");
    scratch.vis(&["settings", "list"]).exits(2).says("Markdown code fence");
    scratch.write(global_file(&scratch), "#".repeat(300 << 10));
    scratch.vis(&["settings", "list"]).exits(2).says("limit of 256 KiB");
}

#[test]
fn a_set_keeps_the_comments_encoding_and_line_ends_of_a_file_however_it_was_saved() {
    let text = |steps| format!("# café\nMax_Steps = {steps}  # few\n\n# patience\n[retry]\nattempts = 1\n");
    let forms: [fn(String) -> Vec<u8>; 4] = [
        String::into_bytes,
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.replace('\n', "\r\n").chars().map(|latin| latin as u8).collect(),
    ];
    for saved in forms {
        let scratch = Scratch::new();
        scratch.write(global_file(&scratch), saved(text(5)));
        assert_eq!(get(&scratch, "max_steps", &[]), json!([5, "global"]));
        set(&scratch, "max_steps", "6", &[]).success();
        set(&scratch, "retry.max_wait", "9s", &[]).success();
        assert_eq!(scratch.read(global_file(&scratch)), saved(text(6) + "max_wait = \"9s\"\n"));
    }
}

#[test]
fn a_file_that_could_be_misread_is_refused_with_how_to_save_it() {
    let scratch = Scratch::new();
    let unmarked_utf16: Vec<_> = "max_steps = 5\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [unmarked_utf16, b"api_key = 'made-up-cl\xE9'\n".into()] {
        scratch.write(global_file(&scratch), bytes);
        scratch.vis(&["settings", "list"]).exits(2).says("as UTF-8");
    }
}

#[test]
fn sets_that_run_at_once_lose_nothing() {
    let scratch = Scratch::new();
    let script = "for n in $(seq 8); do
        vis settings set providers.g$n.default_model m & vis settings set providers.p$n.default_model m --scope project &
        vis settings set providers.t$n.default_model m --group g & echo made-up-$n | vis settings set providers.s$n.api_key &
    done; wait";
    assert_eq!(scratch.shell(script).success().stderr, "");
    let count = r#"map(select(.key | startswith("providers."))) | length"#;
    assert_eq!(scratch.vis(&["settings", "list", "--group", "g", "--jq", count]).success().stdout, "32\n");
}

#[test]
fn a_provider_of_ones_own_is_built_from_settings() {
    let server = ModelServer::start_with(Wire::Responses, [Reply::text("hi").usage(1_000_000, 1_000_000)]);
    let scratch = Scratch::new().env("ACME_KEY", ModelServer::KEY);
    for (field, value) in [
        ("base_url", server.url().as_str()),
        ("wire", "responses"),
        ("key_variable", "ACME_KEY"),
        ("headers.X-Team", "blue"),
        ("models.big-1.5.price.input", "1"),
        ("models.big-1.5.price.output", "4"),
    ] {
        set(&scratch, &format!("providers.acme.{field}"), value, &[]).success();
    }
    assert_eq!(scratch.vis(&["turn", "go", "-m", "acme/big-1.5", "--json"]).success().json()["cost_usd"], 5.0);
    let headers = &server.requests()[0].headers;
    assert_eq!((&*headers["x-team"], &headers["authorization"]), ("blue", &format!("Bearer {}", ModelServer::KEY)));
}

#[test]
fn a_hermetic_turn_depends_on_its_flags_and_environment_alone() {
    let server = greeter();
    let scratch = with_session(&server).env("VIS_MODEL", "anthropic/mock").env("VIS_MAX_OUTPUT_TOKENS", "77");
    set(&scratch, "max_cost", "1", &["-s", "s"]).success();
    scratch.write(global_file(&scratch), "not TOML");
    scratch.write(".vis/settings.toml", "max_cost = 1");
    scratch.write("AGENTS.md", "Say plum.");
    scratch.vis(&["turn", "go"]).exits(2).says("settings.toml:1");
    for flags in [&["--trust"][..], &["-s", "s"]] {
        assert_eq!(scratch.vis(&[&["turn", "go", "--hermetic"], flags].concat()).success().stderr, "");
        let request = server.requests().pop().unwrap();
        assert!(!request.system().contains("plum"));
        assert_eq!(request.body["max_tokens"], 77);
    }
    scratch.write(global_file(&scratch), "");
    scratch.write(".vis/settings.toml", "");
    scratch.vis(&["turn", "go"]).success();
    assert!(server.requests().pop().unwrap().system().contains("plum"));
}
