//! `vis doctor`: each check, on a sound machine and on a broken one.

use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use crate::support::{ModelServer, Reply, Scratch};

/// The check's detail and fix, once its status and the exit code are as expected.
#[track_caller]
fn finding(scratch: &Scratch, name: &str, status: &str) -> String {
    let findings = scratch.vis(&["doctor", "--json"]).exits((status == "fault").into()).json();
    let found = findings.as_array().unwrap().iter().find(|finding| finding["name"] == name).unwrap();
    assert_eq!(found["status"], status, "{found}");
    assert_eq!(found["fix"] == Value::Null, status == "ok", "{found}");
    format!("{} {}", found["detail"], found["fix"])
}

fn with_programs(programs: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::new();
    for (name, says) in programs {
        let path = scratch.write(scratch.root().join("bin").join(name), format!("#!/bin/sh\necho {says}\n"));
        std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
    }
    let bin = scratch.root().join("bin");
    scratch.env("PATH", bin.to_str().unwrap())
}

#[test]
fn a_sound_machine_has_no_fault_and_no_provider_is_asked() {
    let server = ModelServer::start([Reply::text("hi")]);
    let scratch = server.scratch();
    assert!(finding(&scratch, "store", "ok").contains("none yet"));
    assert!(!scratch.vis_home().exists());
    scratch.vis(&["turn", "go"]).success();
    let rows = scratch.shell("vis doctor").success().stdout;
    for name in ["home", "store", "settings", "keys", "trust", "python", "path"] {
        assert!(rows.lines().any(|row| row.starts_with(&format!("{name}\tok\t"))), "{name}: {rows}");
    }
    finding(&scratch, "sandbox", "ok");
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn a_damaged_store_is_a_fault_and_is_left_as_it_is() {
    let scratch = Scratch::new();
    let store = scratch.write(scratch.vis_home().join("vis.db"), "no database ".repeat(500));
    assert!(finding(&scratch, "store", "fault").contains("vis.db"));
    assert_eq!(scratch.read(store), "no database ".repeat(500).as_bytes());
}

#[test]
fn a_missing_key_is_a_fault_only_for_a_chosen_model() {
    assert!(finding(&Scratch::new(), "keys", "warning").contains("OPENAI_API_KEY"));
    let scratch = Scratch::new().env("VIS_MODEL", "anthropic/any");
    assert!(finding(&scratch, "keys", "fault").contains("ANTHROPIC_API_KEY"));
}

#[test]
fn wrong_settings_and_an_untrusted_project_are_named() {
    let scratch = Scratch::new();
    scratch.write(".vis/agents/a.md", "");
    assert!(finding(&scratch, "trust", "warning").contains(".vis/agents is not trusted"));
    scratch.write(scratch.vis_home().join("settings.toml"), "allow = 'most'");
    assert!(finding(&scratch, "settings", "fault").contains("settings.toml:1"));
}

#[test]
fn fix_closes_secrets_that_lie_open() {
    let scratch = Scratch::new();
    scratch.vis_with_stdin(&["settings", "set", "providers.openai.api_key"], "made-up-0123").success();
    let secrets = scratch.vis_home().join("secrets.json");
    std::fs::set_permissions(&secrets, PermissionsExt::from_mode(0o644)).unwrap();
    assert!(finding(&scratch, "home", "fault").contains("vis doctor --fix"));
    assert!(scratch.vis(&["doctor", "--fix"]).stdout.starts_with("home\tok\tclosed to other users"));
    assert_eq!(secrets.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_missing_or_old_runtime_is_a_note_and_another_vis_is_a_warning() {
    let scratch = with_programs(&[("python3", "Python 3.8.10"), ("vis", "an editor")]);
    assert!(finding(&scratch, "python", "note").contains("too old"));
    assert!(finding(&scratch, "node", "note").contains("no node is on PATH"));
    assert!(finding(&scratch, "path", "warning").contains("first on PATH"));
    assert!(finding(&with_programs(&[("node", "v24.1.0")]), "node", "ok").contains("24.1.0"));
}
