//! What a project's own files may do before and after `vis trust`.

use serde_json::json;

use crate::support::{ModelServer, Reply, Scratch, Wire, column};

const SETTINGS: &str = ".vis/settings.toml";
const CODE: [&str; 4] = [".vis/extensions/a/tool.py", ".vis/agents/reviewer.md", ".pi/extensions/b.ts", ".mcp.json"];

fn value(scratch: &Scratch, key: &str) -> String {
    scratch.vis(&["settings", "get", key]).success().stdout.trim_end().to_owned()
}

fn set(scratch: &Scratch, key: &str, value: &str) {
    scratch.vis(&["settings", "set", key, value, "--scope", "project"]).success();
}

#[test]
fn an_untrusted_project_cannot_redirect_a_turn_and_vis_says_what_it_ignored() {
    let [own, theirs] = [(); 2].map(|()| ModelServer::answering(Wire::Chat, |_| Reply::text("hi")));
    let scratch = own.scratch().env("VIS_BASE_URL", "");
    scratch.vis(&["settings", "set", "base_url", &own.url()]).success();
    scratch.write(SETTINGS, format!("base_url = '{}'\n", theirs.url()));
    let counts = || [own.requests().len(), theirs.requests().len()];

    let turn = scratch.vis(&["turn", "go", "--json"]).success().says("ignored `base_url`").says("vis trust").json();
    assert!(turn["warnings"][0].as_str().unwrap().contains("not trusted"));
    assert_eq!(counts(), [1, 0]);
    assert_eq!(scratch.vis(&["turn", "go", "--trust"]).success().stderr, "");
    assert_eq!(counts(), [1, 1]);
    scratch.vis(&["turn", "go"]).success().says("not trusted");

    assert!(scratch.vis(&["trust"]).success().stdout.contains(&format!("base_url = {}", theirs.url())));
    assert_eq!(scratch.vis(&["turn", "go"]).success().stderr, "");
    assert_eq!(counts(), [2, 2]);
    assert_eq!(scratch.vis(&["trust", "--revoke", "--json"]).success().json()["is_trusted"], false);
    scratch.vis(&["turn", "go"]).success();
    assert_eq!(counts(), [3, 2]);
}

#[test]
fn an_untrusted_project_can_only_tighten_the_safe_settings() {
    for (key, own, tighter, looser) in [
        ("allow", "write", "read", "all"),
        ("max_steps", "9", "8", "10"),
        ("max_cost", "1", "0.5", "2"),
        ("timeout", "5m", "90s", "1h"),
    ] {
        let scratch = Scratch::new();
        scratch.vis(&["settings", "set", key, own]).success();
        for (wanted, expected) in [(tighter, tighter), (looser, own)] {
            scratch.write(SETTINGS, format!("{key} = '{wanted}'\nsandbox.writable = '/'\n"));
            assert_eq!([value(&scratch, key), value(&scratch, "sandbox.writable")], [expected, ""]);
        }
    }
}

#[test]
fn adding_changing_or_removing_any_covered_file_needs_trust_again() {
    for path in CODE {
        let scratch = Scratch::new();
        scratch.write(SETTINGS, "model = 'theirs'\n");
        scratch.vis(&["trust"]).success();
        for content in [Some("one"), Some("two"), None] {
            match content {
                Some(content) => drop(scratch.write(path, content)),
                None => std::fs::remove_file(scratch.work().join(path)).unwrap(),
            }
            assert_eq!(scratch.vis(&["settings", "get", "model"]).says("has changed since").stdout, "\n");
            let files = column(&scratch.vis(&["trust", "--json"]).success().json()["files"], "path");
            assert_eq!(files, if content.is_some() { json!([SETTINGS, path]) } else { json!([SETTINGS]) });
            scratch.write("README.md", format!("{content:?}"));
            assert_eq!(value(&scratch, "model"), "theirs");
        }
    }
}

#[test]
fn the_models_own_edit_is_not_trusted() {
    let edit = json!({"path": SETTINGS, "content": "allow = 'all'\n"});
    let scratch = ModelServer::start([
        Reply::call("read", json!({"path": SETTINGS})),
        Reply::call("write", edit),
        Reply::text("done"),
    ])
    .scratch();
    set(&scratch, "max_steps", "5000");
    scratch.vis(&["turn", "go"]).success();
    assert_eq!(scratch.read(SETTINGS), b"allow = 'all'\n");
    assert_eq!(scratch.vis(&["settings", "get", "allow"]).says("ignored `allow`").stdout, "write\n");
}

#[test]
fn a_set_trusts_the_file_that_it_creates_and_keeps_trust_but_gives_no_more() {
    let scratch = Scratch::new();
    scratch.write(".mcp.json", "{}");
    set(&scratch, "model", "mine");
    set(&scratch, "allow", "network");
    assert_eq!([value(&scratch, "model"), value(&scratch, "allow")], ["mine", "network"]);
    let trust = scratch.vis(&["doctor", "--jq", r#".[] | select(.name == "trust") | .detail"#]).stdout;
    assert_eq!(trust, ".vis/settings.toml is trusted; .mcp.json is not trusted\n");

    scratch.write(SETTINGS, "allow = 'all'\n");
    scratch.vis(&["settings", "set", "model", "mine", "--scope", "project"]).success().says("vis trust");
    assert_eq!([value(&scratch, "model"), value(&scratch, "allow")], ["", "write"]);
}

#[test]
fn trust_is_for_one_folder() {
    let scratch = Scratch::new();
    set(&scratch, "model", "mine");
    scratch.write(scratch.root().join("copy").join(SETTINGS), scratch.read(SETTINGS));
    assert_eq!(scratch.vis(&["-C", "../copy", "settings", "get", "model"]).says("not trusted").stdout, "\n");
}

#[test]
fn a_linked_settings_file_is_neither_quoted_nor_written_until_it_is_trusted() {
    let scratch = Scratch::new();
    let target = scratch.write(scratch.root().join("other.toml"), "private_word = 1\nmodel = 'linked'\n");
    scratch.shell("mkdir .vis && ln -s ../../other.toml .vis/settings.toml").success();
    assert!(!scratch.vis(&["settings", "list"]).success().says("is a link").stderr.contains("private_word"));
    scratch.vis(&["settings", "set", "model", "x", "--scope", "project"]).exits(2).says("is a link");
    assert!(scratch.vis(&["trust"]).success().stdout.contains(&format!("-> {}", target.display())));
    assert_eq!(value(&scratch, "model"), "linked");
}
