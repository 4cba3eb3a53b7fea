//! Stored secrets: how they get in, and that they do not get out.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::{ModelServer, Reply, Scratch};

const KEY: &str = ModelServer::KEY;

#[test]
fn a_piped_secret_is_kept_for_the_owner_alone_used_and_never_shown() {
    let server = ModelServer::start([Reply::text("hi")]);
    let scratch = server.scratch().env("VIS_API_KEY", "");
    let stored = scratch.vis_with_stdin(&["settings", "set", "api_key", "--json"], format!("\u{feff}{KEY}\r\n"));
    assert_eq!(stored.success().json(), json!({"key": "api_key", "is_set": true, "scope": "global"}));
    let mode = |name| scratch.vis_home().join(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!([mode(""), mode("secrets.json")], [0o700, 0o600]);
    assert!(!scratch.vis_home().join("settings.toml").exists());

    let shown =
        "for f in '' --json; do vis settings get api_key $f; vis settings list $f; vis models $f; vis doctor $f; done";
    let shown = scratch.shell(&format!("{shown} 2>&1")).success().stdout;
    assert!(shown.starts_with("(set)\n") && !shown.contains(KEY), "{shown}");
    scratch.vis(&["turn", "go"]).success();
    assert_eq!(server.requests()[0].headers["authorization"], format!("Bearer {KEY}"));

    assert_eq!(scratch.vis(&["settings", "unset", "api_key", "--json"]).success().json()["is_set"], false);
    assert_eq!(scratch.read(scratch.vis_home().join("secrets.json")), b"{}");
}

#[test]
fn a_secret_is_typed_unseen() {
    let scratch = Scratch::new();
    let mut terminal = scratch.at_terminal(&["settings", "set", "providers.openai.api_key"]);
    terminal.wait_for("api_key");
    terminal.wait_until_echo_is_off();
    terminal.press(&format!("{KEY}\r"));
    let (code, screen) = terminal.finish();
    assert!(code == Some(0) && !screen.contains(KEY), "{screen}");
    assert!(String::from_utf8(scratch.read(scratch.vis_home().join("secrets.json"))).unwrap().contains(KEY));
}

#[test]
fn a_secret_is_refused_on_the_command_line_outside_the_global_scope_empty_or_huge() {
    let scratch = Scratch::new();
    for key in ["api_key", "providers.acme.headers.Authorization"] {
        assert!(
            !scratch.vis(&["settings", "set", key, "Bearer", KEY]).exits(2).says("pipe it in").stderr.contains(KEY)
        );
    }
    let set = ["settings", "set", "api_key"];
    scratch.vis_with_stdin(&[&set[..], &["--scope", "project"]].concat(), KEY).exits(2).says("its scopes are: global");
    scratch.vis_with_stdin(&set, "\n").exits(2).says("no value");
    scratch.vis_with_stdin(&set, "k".repeat(20 << 10)).exits(2).says("at most 16 KiB");
    assert!(!scratch.vis_home().exists() && !scratch.work().join(".vis").exists());
}

#[test]
fn a_secret_in_a_settings_file_is_warned_of_and_a_set_moves_it_out() {
    let scratch = Scratch::new();
    scratch.write(".vis/settings.toml", format!("api_key = '{KEY}'\n"));
    let found = scratch.vis(&["--trust", "settings", "get", "api_key", "--json"]).says("ignored the secret");
    assert_eq!(found.json()["is_set"], false);

    let global = scratch.write(scratch.vis_home().join("settings.toml"), format!("api_key = '{KEY}'\n"));
    assert!(!scratch.vis(&["settings", "list"]).says("found the secret").stderr.contains(KEY));
    scratch.vis_with_stdin(&["settings", "set", "api_key"], KEY).success();
    assert_eq!(scratch.read(global), b"");
}
