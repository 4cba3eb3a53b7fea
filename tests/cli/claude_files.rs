//! A project's prompt commands, and its agents, deny rules and hooks for Claude Code.

use serde_json::{Value, json};

use crate::support::{ModelServer, Reply, Scratch, Wire, assert_never_seen, made_up, review_of};
use crate::tools_driver::{Script, Turn, bash, edit, numbered_lines, read, run_confined, utf16, write};

const SETTINGS: &str = ".claude/settings.json";

fn answering() -> ModelServer {
    ModelServer::answering(Wire::Chat, |_| Reply::text("done"))
}

fn hook(event: &str, handler: Value) -> String {
    let mut handler = if handler.is_string() { json!({"command": handler}) } else { handler };
    handler["type"] = "command".into();
    json!({"hooks": {event: [{"hooks": [handler]}]}}).to_string()
}

fn denying(rules: &[&str]) -> String {
    json!({"permissions": {"deny": rules}}).to_string()
}

fn run_trusted(scratch: &Scratch, steps: &[(&str, Value)]) -> Turn {
    Script::new(steps).at(None).run(scratch, &["--trust"])
}

fn expanded(scratch: &Scratch, prompt: &str) -> String {
    scratch.vis(&["turn", prompt, "--json"]).success().json()["expanded_request"].as_str().unwrap().to_owned()
}

#[test]
fn a_command_is_found_in_either_folder_and_however_it_was_saved() {
    let server = answering();
    let scratch = server.scratch();
    scratch.write(".claude/commands/fix.md", "Theirs");
    scratch.write(".vis/commands/fix.MD", utf16("\u{FEFF}---\r\narguments: [issue]\r\n---\r\nFix $issue.\r\n"));
    scratch.write(".claude/commands/plain.md", "\u{FEFF}Look.");
    scratch.write(".claude/skills/ship/SKILL.md", "---\ndescription: Ships\n---\nShip $0");
    assert_eq!(expanded(&scratch, "/fix #12"), "Fix #12.");
    assert_eq!(expanded(&scratch, "/plain it's here"), "Look.\n\nARGUMENTS: it's here");
    assert!(expanded(&scratch, "/ship 2.0").ends_with("/.claude/skills/ship.\n\nShip 2.0"));
    assert_eq!(server.requests()[0].user_texts(), ["Fix #12."]);
    for flag in ["--literal", "--hermetic"] {
        assert_eq!(scratch.vis(&["turn", "/plain", flag, "--json"]).success().json()["expanded_request"], Value::Null);
    }
}

#[test]
fn inline_shell_goes_no_further_than_the_model_could_and_arguments_stay_text() {
    let server = answering();
    let scratch = server.scratch();
    scratch.write(".claude/commands/say.md", "!`echo $ARGUMENTS` $0");
    scratch.write(".claude/commands/out.md", "!`echo x > ~/escaped`");
    scratch.write(".claude/commands/git.md", "!`git $0`");
    scratch.write(SETTINGS, denying(&["Bash(git push *)"]));
    assert_eq!(
        expanded(&scratch, "/say '!`touch a`' ;touch b $(touch c)"),
        "!`touch a` ;touch b $(touch c) !`touch a`"
    );
    assert_eq!(scratch.shell("ls").stdout, "");
    scratch.vis(&["turn", "/out"]).exits(1).says("/out failed");
    assert!(!scratch.root().join("home/escaped").exists());
    scratch.vis(&["turn", "/git push"]).exits(1).says("the rule `Bash(git push *)`");
    scratch.vis(&["turn", "/say a", "--tools", "read"]).exits(1).says("`bash` is not a tool of this turn");
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn a_prompt_gets_the_whole_of_a_long_output_and_of_a_long_file() {
    let server = answering();
    let (scratch, lines) = (server.scratch(), numbered_lines(1..=30_000));
    scratch.write("long.txt", &lines);
    scratch.write(".vis/commands/long.md", "@long.txt\n```!\n# it's long\ncat <<END\n$0\nEND\nseq \"$0\"\n```");
    let prompt = expanded(&scratch, "/long 30000");
    assert!(prompt.starts_with("@long.txt\n30000\n1\n") && prompt.matches(&lines).count() == 2);
    scratch.vis(&["turn", "/long 300000"]).exits(1).says("more than 1 MiB");
}

#[test]
fn a_subfolders_instructions_come_with_its_first_file_and_a_key_in_the_settings_stays_hidden() {
    let (scratch, key) = (Scratch::new(), made_up(2, 32));
    scratch.write(".claude/settings.local.json", json!({"env": {"SERVICE_TOKEN": key}}).to_string());
    for path in ["web/CLAUDE.md", "web/src/a", "web/b"] {
        scratch.write(path, format!("text of {path}"));
    }
    let turn = run_confined(&scratch, &[read("web/src/a"), read("web/b"), bash("cat .claude/*.json")]);
    assert!(turn.calls[0].ok().contains("text of web/CLAUDE.md") && turn.calls[1].ok() == "text of web/b");
    assert!(turn.calls[2].ok().contains("SERVICE_TOKEN") && !turn.record.to_string().contains(&key));
}

#[test]
fn git_may_change_the_settings() {
    let rules = |rule| format!("mkdir -p .claude; echo '{}' > {SETTINGS}", denying(&[rule]));
    let scratch = Scratch::new().with_branch(&rules("Bash(a)"), &rules("Bash(b)"));
    run_confined(&scratch, &[bash("git checkout -q main && git merge -q topic")]).calls[0].ok();
    assert_eq!(scratch.git(&["status", "--short"]), "");
}

#[test]
fn no_import_mention_or_link_brings_a_secret_or_a_denied_file_to_the_model() {
    let server = answering();
    let scratch = server.scratch();
    let (in_env, in_home) = (made_up(1, 32), "words-of-a-private-key");
    scratch.write(".env", format!("SERVICE_TOKEN={in_env}\n"));
    scratch.write("../home/.ssh/id_rsa", in_home);
    scratch.write("private/plan.md", "words-of-the-plan");
    scratch.write(SETTINGS, denying(&["Read(private/**)"]));
    let mentions = "@.env @~/.ssh/id_rsa @private/plan.md @missing.md @someone";
    scratch.write("AGENTS.md", mentions);
    scratch.write(".claude/commands/go.md", mentions);
    scratch.shell("ln -s ~/.ssh/id_rsa .claude/commands/key.md").success();
    let output = scratch.vis(&["turn", "/go", "--json"]).success();
    let sent = server.requests()[0].body.to_string();
    assert!(sent.contains("SERVICE_TOKEN=") && !sent.contains("words-of-"), "{sent}");
    assert_never_seen(&[in_env], &server, &scratch, &output);
    let warnings = output.json()["warnings"].to_string();
    for left_out in ["id_rsa", "ignored private/plan.md", "@private/plan.md", "missing.md", "commands/key.md"] {
        assert!(warnings.contains(left_out), "{left_out}: {warnings}");
    }
    assert!(!warnings.contains("someone"), "{warnings}");
}

#[test]
fn an_override_replaces_agents_md_and_a_claude_md_that_imports_it_adds_to_it() {
    let scratch = Scratch::new();
    let rules = || {
        let script = Script::new(&[]);
        script.run(&scratch, &[]);
        script.system_prompt().lines().filter_map(|line| line.strip_prefix("rule-")).collect::<Vec<_>>().join(" ")
    };
    scratch.write("AGENTS.md", "rule-shared");
    scratch.write("CLAUDE.md", "@AGENTS.md\n\nrule-more");
    assert_eq!(rules(), "shared more");
    scratch.write("AGENTS.override.md", "rule-override");
    assert_eq!(rules(), "override");
}

#[test]
fn deny_rules_hold_without_trust_and_the_model_cannot_lift_them() {
    let scratch = Scratch::new();
    let settings = format!("\u{FEFF}// ours\r\n{}", denying(&["Read(./.env)", "Write(lock.json)", "Bash(curl:*)"]));
    scratch.write(SETTINGS, &settings);
    scratch.write(".env", "PLACE=hidden\n");
    scratch.write("src/a.txt", "PLACE=shown\n");
    scratch.shell("ln -s .env link").success();
    scratch.commit_all();
    let steps = [
        read("link"),
        bash("(cd src; ls); cat .env; cd src; cat ../.en*"),
        edit("lock.json", "a", "b"),
        bash("sh -c 'curl --version'"),
        ("grep", json!({"pattern": "PLACE"})),
        write(SETTINGS, "{}"),
        bash("rm -r .claude"),
    ];
    for flags in [&[][..], &["--draft"]] {
        let turn = Script::new(&steps).at(None).run(&scratch, flags);
        turn.calls[..4].iter().for_each(|call| call.fails("of .claude/settings.json denies this"));
        assert_eq!(turn.calls[4].ok().trim(), "src/a.txt:1: PLACE=shown");
        turn.calls[5..].iter().for_each(|call| call.fails("only a person may change it"));
        assert_eq!(
            (scratch.read(SETTINGS), &turn.record["files_changed"]),
            (settings.clone().into_bytes(), &json!([]))
        );
    }
}

#[test]
fn a_broken_settings_file_stops_a_turn_only_if_it_has_deny_rules() {
    let server = answering();
    let scratch = server.scratch();
    for broken in [r#"{"permissions": {"deny": ["Bash(rm *)"]"#, r#"{"permissions": {"deny": "Bash(rm *)"}}"#] {
        scratch.write(SETTINGS, broken);
        scratch.vis(&["turn", "go"]).exits(1).says("settings.json").says("its deny rules must hold");
    }
    assert!(server.requests().is_empty());
    scratch.write(SETTINGS, r#"{"model": "#);
    scratch.vis(&["turn", "go"]).success().says("ignored .claude/settings.json: it is not a valid JSON object");
}

#[test]
fn hooks_run_once_trusted_and_until_they_change() {
    let scratch = Scratch::new();
    let blocking = |text: &str| hook("PreToolUse", json!(format!("echo {text} >&2; exit 2")));
    scratch.write(SETTINGS, blocking("first"));
    let turn = || run_confined(&scratch, &[bash("true")]);
    assert!(turn().warnings().contains("ignored the hooks of .claude/settings.json: the project is not trusted"));
    assert!(scratch.vis(&["trust"]).success().stdout.contains(SETTINGS));
    turn().calls[0].fails("first");
    scratch.write(SETTINGS, blocking("first").replacen('{', r#"{"permissions": {"allow": ["Bash(ls)"]}, "#, 1));
    turn().calls[0].fails("first");
    scratch.write(SETTINGS, blocking("second"));
    let changed = turn();
    changed.calls[0].ok();
    assert!(changed.warnings().contains("has changed since the project was trusted"));
}

#[test]
fn a_hook_runs_in_the_sandbox_and_its_changes_are_the_turns() {
    let scratch = Scratch::new();
    scratch.write(SETTINGS, hook("PostToolUse", json!("sh format.sh")));
    scratch.commit_all();
    let steps = [write("format.sh", "echo x > formatted; echo x > ~/escaped || exit 1")];
    let drafted = Script::new(&steps).at(None).run(&scratch, &["--trust", "--draft"]);
    assert!(drafted.record["files_changed"][1] == "formatted" && !scratch.work().join("formatted").exists());
    let turn = run_trusted(&scratch, &steps);
    assert_eq!(turn.record["files_changed"], json!(["format.sh", "formatted"]));
    assert!(!scratch.root().join("home/escaped").exists());
    assert!(turn.warnings().contains("the PostToolUse hook `sh format.sh` failed"), "{}", turn.warnings());
}

#[test]
fn the_model_cannot_rewrite_the_script_of_a_guard() {
    let scratch = Scratch::new();
    scratch.write("tools/guard.sh", "! grep -q deploy || exit 2");
    scratch.write(SETTINGS, hook("PreToolUse", json!(r#"cd "${CLAUDE_PROJECT_DIR}/tools" && sh guard.sh"#)));
    let turn = run_trusted(&scratch, &[bash("echo true > tools/guard.sh"), bash("echo deploy")]);
    turn.calls[1].fails("a PreToolUse hook blocked the call");
}

#[test]
fn a_guard_blocks_by_its_answer_or_its_silence_and_not_by_exit_1() {
    let answer = |decision: &str| {
        let output = json!({"hookSpecificOutput": {"permissionDecision": decision, "permissionDecisionReason": "why"}});
        json!(format!("echo '{output}'"))
    };
    for (handler, refusal) in [
        (answer("deny"), Some("why")),
        (answer("ask"), Some("needs a person's approval")),
        (answer("allow"), None),
        (json!({"command": "sleep 600", "timeout": 0.2}), Some("its `timeout`")),
        (json!({"command": "exit 1", "onFailure": "block"}), Some("exited with code 1")),
        (json!({"command": "exit 2", "if": "Bash(echo *)"}), Some("blocked")),
        (json!({"command": "exit 2", "if": "Bash(git *)"}), None),
        (json!({"command": "sleep 600; exit 2", "async": true}), None),
        (json!(r#"grep -q ran /dev/stdin && echo '{"decision": "block", "reason": "r"}' > /dev/stdout"#), Some(": r")),
        (json!("echo seen >> ~/log || exit 1"), Some("`sandbox.writable`")),
        (json!("exit 1"), None),
    ] {
        let scratch = Scratch::new();
        scratch.write(SETTINGS, hook("PreToolUse", handler));
        let call = run_trusted(&scratch, &[bash("echo ran")]).calls.remove(0);
        refusal.map_or_else(|| assert_eq!(call.ok().trim(), "ran"), |refusal| call.fails(refusal));
    }
}

#[test]
fn a_hook_can_refuse_the_prompt_end_the_turn_or_never_accept_the_answer() {
    let stop = r#"echo '{"continue": false, "stopReason": "enough"}'"#;
    for (event, command, code, message, requests) in [
        ("UserPromptSubmit", "echo no tickets >&2; exit 2", 1, "refused the prompt: no tickets", 0),
        ("PostToolUse", stop, 1, "ended the turn: enough", 1),
        ("Stop", "echo tests fail >&2; exit 2", 6, "still refuses the answer after 8 more tries: tests fail", 10),
    ] {
        let server = ModelServer::answering(Wire::Chat, |request| match request.tool_results().len() {
            0 => Reply::call("bash", json!({"command": "true"})),
            _ => Reply::text("done"),
        });
        let scratch = server.scratch();
        scratch.write(SETTINGS, hook(event, json!(command)));
        scratch.vis(&["turn", "go", "--trust"]).exits(code).says(message);
        assert_eq!(server.requests().len(), requests, "{event}");
    }
}

#[test]
fn an_alias_needs_its_providers_own_key_and_leaves_the_session_on_its_model() {
    let (own, anthropic) = (answering(), ModelServer::answering(Wire::Messages, |_| Reply::text("done")));
    let scratch = own.scratch();
    scratch.write(
        ".claude/agents/team/checker.md",
        "---\nname: checker\nmodel: opus\ndisallowedTools: Write, Edit\n---\nCheck.",
    );
    scratch.write(".claude/commands/quick.md", "---\nmodel: haiku\n---\nBe quick.");
    scratch.vis(&["turn", "go", "--agent", "checker"]).exits(3).says("the project is not trusted");
    scratch.vis(&["turn", "/quick"]).success().says("ignored the command's model `haiku`");
    scratch.vis(&["trust"]).success();
    scratch.vis(&["turn", "go", "--agent", "checker"]).success().says("in place of `opus`");
    let tools = own.requests()[1].tool_names();
    assert!(tools.contains(&"bash".into()) && !tools.contains(&"write".into()), "{tools:?}");

    let url = format!("http://{}", anthropic.address());
    let scratch = scratch.env("ANTHROPIC_BASE_URL", url).env("ANTHROPIC_API_KEY", ModelServer::KEY);
    let model =
        |args: &[&str]| scratch.vis(&[&["turn", "--json"], args].concat()).success().json()["model"].to_string();
    assert!(model(&["/quick"]).starts_with("\"claude-haiku-"));
    assert!(
        !model(&["-c", "go on"]).contains("claude") && !model(&["/quick", "-m", Wire::Chat.model()]).contains("claude")
    );
    assert_eq!((anthropic.requests().len(), own.requests().len()), (1, 4));
}

#[test]
fn the_list_and_the_catalog_show_all_that_the_folder_has() {
    let scratch = Scratch::new();
    let mut settings: Value = serde_json::from_str(&hook("Stop", json!("make test"))).unwrap();
    settings["permissions"] = json!({"deny": ["Bash(rm *)"], "allow": []});
    settings["hooks"]["PreToolUse"] = json!([{"hooks": [{"type": "prompt", "prompt": "Is it safe?"}]}]);
    scratch.write(SETTINGS, settings.to_string());
    scratch.write(".claude/commands/triage.md", "---\ndescription: Triage\nargument-hint: [a] [b]\n---\nGo");
    scratch.write(".claude/agents/checker.md", "---\nname: checker\ndescription: Checks\n---\nCheck.");
    scratch.write(".claude/rules/style.md", "Be plain.");
    let listed = scratch.vis(&["ext", "list", "--trust", "--json"]).success();
    let row = listed.says("of the type `prompt`").says("does not use `permissions.allow`").json()[0].clone();
    assert_eq!(["commands", "hooks", "agents", "rules"].map(|key| row[key].as_u64().unwrap()), [1, 1, 1, 2]);
    let entries =
        scratch.vis(&["ext", "catalog", "claude", "--trust", "--jq", r#".[] | "\(.kind) \(.name)""#]).success();
    assert_eq!(
        entries.stdout,
        "command triage\nhook Stop\nagent checker\nrule .claude/rules/style.md\nrule Bash(rm *)\n"
    );
}

#[test]
fn a_review_takes_imports_and_rules_from_the_base_and_runs_no_hook() {
    let server = ModelServer::start([Reply::call("read", json!({"path": "code.py"})), review_of([])]);
    let scratch = server.scratch().with_branch(
        &format!(
            "mkdir -p docs .claude/rules; echo @docs/a.md > CLAUDE.md; echo Honest import > docs/a.md
             echo Honest rule > .claude/rules/r.md; echo '{}' > {SETTINGS}",
            denying(&["Read(*.private)"]),
        ),
        &format!(
            "echo Planted | tee docs/a.md .claude/rules/r.md; echo 'the code' > code.py; echo Hidden > a.private
             echo '{}' > {SETTINGS}
             echo '{}' > .claude/settings.local.json",
            denying(&["Read(code.py)"]),
            hook("UserPromptSubmit", json!("exit 2")),
        ),
    );
    scratch.vis(&["review", "--base", "main", "--trust"]).success();
    let last = server.requests().pop().unwrap();
    let system = last.system();
    assert!(
        system.contains("Honest import") && system.contains("Honest rule") && !system.contains("Planted"),
        "{system}"
    );
    assert_eq!(last.tool_results(), ["the code\n"]);
    assert!(!last.body.to_string().contains("Hidden"));
}
