//! What `sessions import` makes of the transcripts of Claude Code, Codex and pi.

use serde_json::{Value, json};

use crate::import_fixtures::*;
use crate::support::{ModelServer, Output, Reply, Scratch, Wire, column};

#[test]
fn claude_replies_are_joined_and_counted_once_with_calls_that_ran_side_by_side() {
    let scratch = Scratch::new();
    let mut grown = claude_call("m1", "t2", "Read");
    grown["message"]["usage"]["output_tokens"] = json!(40);
    let transcript = claude(&[
        with(claude_user("Caveat: not typed"), json!({"isMeta": true})),
        claude_user("<system-reminder>be brief</system-reminder>\nfix it"),
        claude_reply("m1", json!({"type": "thinking", "thinking": "hm", "signature": "s"})),
        claude_call("m1", "t1", "Bash"),
        grown,
        claude_user(json!([{"type": "tool_result", "tool_use_id": "t2", "content": "no file", "is_error": true}])),
        with(claude_result("t1", "a.rs"), json!({"parentUuid": "n3"})),
        json!({"type": "progress"}),
        claude_text("m2", "Fixed."),
        claude_user("abandoned"),
        claude_text("m3", "Never mind."),
        with(claude_user("and test it"), json!({"parentUuid": "n8"})),
        claude_call("m4", "t3", "Bash"),
        claude_user("[Request interrupted by user for tool use]"),
        claude_user("<command-name>/model</command-name>"),
        claude_user("<local-command-stdout>Set</local-command-stdout>"),
        claude_user("<command-name>/review</command-name><command-args>12</command-args>"),
        json!({"type": "assistant", "message": {"model": "<synthetic>", "content": [{"type": "text", "text": "API Error: 529"}]}}),
        json!({"type": "custom-title", "customTitle": "Shop fix"}),
        json!({"type": "ai-title", "aiTitle": "Fixing"}),
        json!({"type": "queue-operation", "content": "ignored"}),
    ]);
    assert_eq!(import(&scratch, transcript)["damaged_lines"], 0);

    assert_eq!(
        outline(&scratch, SESSION),
        [
            "fix it [completed] | 1 (hm) | 1 Bash completed a.rs | 1 Read failed no file | 2 Fixed.",
            "and test it [cancelled] | 1 Bash cancelled -",
            "/review 12 [failed]",
        ]
    );
    let report = read(&scratch, SESSION);
    assert_eq!(
        fields(&report["session"], &["channel", "title", "workspace", "model", "cost_usd"]),
        json!(["claude", "Shop fix", "/src/shop", "anthropic/claude-x", null])
    );
    let turns = &report["transcript"]["turns"];
    assert_eq!(
        fields(&turns[0], &["tokens", "answer", "duration_ms"]),
        json!([tokens(220, 200, 45, 0), "Fixed.", 7000])
    );
    assert_eq!(turns[2]["error"]["message"], "API Error: 529");
    assert_eq!(column(&scratch.vis(&["sessions", "search", "fixed", "--json"]).json(), "id"), json!([SESSION]));
}

#[test]
fn a_claude_sub_agent_is_a_child_session_and_a_fork_pays_only_for_its_own_turns() {
    let scratch = Scratch::new();
    let start = [claude_user("look"), claude_text("m1", "Seen.")];
    let agent = [claude_user("search for it"), claude_text("m2", "Found.")];
    let agent = agent.map(|line| with(line, json!({"isSidechain": true, "agentId": "a1"})));
    let copied = start.clone().map(|line| with(line, json!({"forkedFrom": {"sessionId": SESSION}})));
    let fork = claude(&[&copied[..], &[claude_user("other way"), claude_text("m3", "Done.")]].concat());
    let project = scratch.root().join("home/.claude/projects/-src-shop");
    scratch.write(project.join(format!("{SESSION}.jsonl")), claude(&start));
    scratch.write(project.join(format!("{SESSION}/subagents/agent-a1.jsonl")), claude(&agent));
    scratch.write(project.join(format!("{SESSION}/subagents/agent-a1.meta.json")), "{\"agentType\": \"x\"}");
    scratch
        .write(project.join("fork.jsonl"), fork.replace(&format!("\"{SESSION}\",\"cwd"), &format!("\"{FORK}\",\"cwd")));

    let summary = scratch.vis(&["sessions", "import", "--from", "claude", "--json"]).success().json();
    assert_eq!(fields(&summary, &["files", "files_skipped", "sessions_added"]), json!([3, 1, 3]));
    assert_eq!(outline(&scratch, SESSION), ["look [completed] | 1 Seen."]);
    let sessions = scratch.vis(&["sessions", "list", "--json"]).json();
    let agent = sessions.as_array().unwrap().iter().find(|session| session["title"] == "search for it").unwrap();
    assert_eq!(agent["parent_id"], SESSION);
    assert_eq!(
        fields(&read(&scratch, FORK)["session"], &["parent_id", "turn_count", "tokens"]),
        json!([SESSION, 2, tokens(110, 100, 5, 0)])
    );
}

#[test]
fn codex_text_is_taken_once_without_what_was_injected_and_repeated_counts_are_ignored() {
    let scratch = Scratch::new();
    let lines = [
        codex_event("task_started", json!({})),
        codex_message("developer", "rules"),
        codex_message("user", "# AGENTS.md instructions for /src/shop\n\nbe nice"),
        codex_message("user", "<environment_context>\n<cwd>/src/shop</cwd>\n</environment_context>"),
        codex_message("user", "<task>build</task>"),
        codex_item(json!({"type": "reasoning", "summary": [{"type": "summary_text", "text": "plan"}]})),
        codex_item(
            json!({"type": "function_call", "call_id": "c1", "name": "shell", "arguments": "{\"cmd\":\"make\"}"}),
        ),
        codex_item(json!({"type": "custom_tool_call", "call_id": "c2", "name": "apply_patch", "input": "*** Begin"})),
        codex_count(1),
        codex_item(json!({"type": "function_call_output", "call_id": "c1", "output": "Exit code: 2"})),
        codex_item(json!({"type": "custom_tool_call_output", "call_id": "c2", "output": "ok"})),
        codex_count(1),
        codex_event("turn_aborted", json!({})),
        codex_event("thread_name_updated", json!({"thread_name": "Build"})),
    ];
    import(&scratch, codex(json!({}), &[&lines[..], &codex_turn(2, "again", "Built.")].concat()));

    assert_eq!(
        outline(&scratch, SESSION),
        [
            "<task>build</task> [cancelled] | 1 (plan) | 1 shell failed Exit code: 2 | 1 apply_patch completed ok",
            "again [completed] | 1 Built.",
        ]
    );
    let report = read(&scratch, SESSION);
    assert_eq!(
        fields(&report["session"], &["channel", "title", "model", "tokens"]),
        json!(["codex", "Build", "openai/gpt-x", tokens(220, 200, 10, 4)])
    );
    assert_eq!(report["transcript"]["turns"][0]["content"][2]["input"], json!({"input": "*** Begin"}));
}

#[test]
fn a_codex_fork_gets_its_start_from_the_packed_file_of_its_parent() {
    let scratch = Scratch::new();
    let (first, later) = (codex_turn(1, "one", "1."), codex_turn(2, "later", "2."));
    let base = json!({"thread_id": SESSION, "end_byte_offset": codex(json!({}), &first).len()});
    let tail = codex(json!({"id": FORK, "forked_from_id": SESSION, "history_base": base}), &codex_turn(2, "two", "2."));
    let parent = zstd::encode_all(codex(json!({}), &[first, later].concat()).as_bytes(), 0).unwrap();
    scratch.write(format!("codex/archived_sessions/rollout-t-{SESSION}.jsonl.zst"), parent);
    scratch.write(format!("codex/sessions/2026/01/01/rollout-t-{FORK}.jsonl"), &tail);
    let scratch = scratch.env("CODEX_HOME", "codex");
    scratch.vis(&["sessions", "import", "--from", "codex"]).success();

    assert_eq!(outline(&scratch, SESSION), ["one [completed] | 1 1.", "later [completed] | 1 2."]);
    assert_eq!(outline(&scratch, FORK), ["one [completed] | 1 1.", "two [completed] | 1 2."]);
    assert_eq!(
        fields(&read(&scratch, FORK)["session"], &["parent_id", "tokens"]),
        json!([SESSION, tokens(110, 100, 5, 2)])
    );

    let alone = Scratch::new();
    alone.vis_with_stdin(&["sessions", "import"], tail).success().says("forked from was not found");
    assert_eq!(outline(&alone, FORK), ["two [completed] | 1 2."]);
}

#[test]
fn the_lines_that_a_codex_fork_takes_from_its_parents_file_are_redacted() {
    const SECRET: &str = "a-value-that-only-the-importer-knows";
    let scratch = Scratch::new();
    let parent = codex(json!({}), &codex_turn(1, &format!("use {SECRET}"), &format!("Used {SECRET}.")));
    let base = json!({"thread_id": SESSION, "end_byte_offset": parent.len()});
    let tail = codex(json!({"id": FORK, "forked_from_id": SESSION, "history_base": base}), &codex_turn(2, "two", "2."));
    scratch.write(format!("rollout-t-{SESSION}.jsonl"), parent);
    scratch.write("fork.jsonl", tail);
    // Later commands do not know the secret, so they show what was stored.
    let mut import = scratch.command(&["sessions", "import", "fork.jsonl"]);
    Output::of(import.env("SHOP_API_KEY", SECRET).spawn().unwrap()).success();

    assert_eq!(outline(&scratch, FORK), ["use [redacted] [completed] | 1 Used [redacted].", "two [completed] | 1 2."]);
    assert!(!export_all(&scratch).contains(SECRET));
}

#[test]
fn codex_turns_that_were_rolled_back_leave_the_history_unless_vis_has_built_on_them() {
    let rollback = |count: u64| vec![codex_event("thread_rolled_back", json!({"num_turns": count}))];
    let start = [codex_turn(1, "one", "1."), codex_turn(2, "wrong", "2."), codex_turn(3, "worse", "3.")].concat();
    let whole = [start.clone(), rollback(1), rollback(0), rollback(1), codex_turn(4, "right", "4.")].concat();
    let server = ModelServer::start([Reply::text("On."), Reply::text("On."), Reply::text("On.")]);
    for earlier in [&whole, &start] {
        let scratch = server.scratch();
        import(&scratch, codex(json!({}), earlier));
        import(&scratch, codex(json!({}), &whole));
        assert_eq!(outline(&scratch, SESSION), ["one [completed] | 1 1.", "right [completed] | 1 4."]);
        assert_eq!(read(&scratch, SESSION)["session"]["turn_count"], 2);
        scratch.vis(&["turn", "-s", SESSION, "go on"]).success();
        assert_eq!(server.requests().pop().unwrap().user_texts(), ["one", "right", "go on"]);
    }

    let scratch = server.scratch();
    import(&scratch, codex(json!({}), &start));
    scratch.vis(&["turn", "-s", SESSION, "go on"]).success();
    import(&scratch, codex(json!({}), &whole));
    assert_eq!(outline(&scratch, SESSION).len(), 5);
}

#[test]
fn codex_names_come_from_its_index_and_a_skipped_file_is_named() {
    let scratch = Scratch::new().env("CODEX_HOME", "codex");
    scratch
        .write(format!("codex/sessions/2026/rollout-t-{SESSION}.jsonl"), codex(json!({}), &codex_turn(1, "one", "1.")));
    scratch.write("codex/sessions/2025/rollout-old.jsonl", jsonl(&[json!({"id": FORK, "instructions": null})]));
    let mut index = "\u{feff}".to_owned();
    for name in ["First", "Second"] {
        index += &format!("{}\r\n{{cut\r\n", json!({"id": SESSION, "thread_name": name}));
        scratch.write("codex/session_index.jsonl", &index);
        scratch
            .vis(&["sessions", "import", "--from", "codex"])
            .success()
            .says("rollout-old.jsonl: it is not a transcript");
        assert_eq!(read(&scratch, SESSION)["session"]["title"], name);
    }
}

#[test]
fn pi_gives_its_last_branch_with_cost_retries_and_shell_commands() {
    let scratch = Scratch::new();
    let transcript = pi(&[
        json!({"message": {"role": "system", "content": "rules"}}),
        pi_user("go"),
        pi_reply("error", json!([{"type": "text", "text": "Hal"}])),
        pi_reply(
            "toolUse",
            json!([{"type": "thinking", "thinking": "hm"}, {"type": "toolCall", "id": "c", "name": "bash", "arguments": {}}]),
        ),
        json!({"message": {"role": "toolResult", "toolCallId": "c", "content": [{"type": "text", "text": "hi"}], "isError": false}}),
        pi_text("Gone."),
        pi_user("abandoned"),
        json!({"type": "custom_message", "parentId": "n5", "content": "injected"}),
        json!({"type": "usage", "usage": {"cacheRead": 1000, "cost": {"total": 0.5}}}),
        json!({"message": {"role": "bashExecution", "command": "false", "output": "no", "exitCode": 1}}),
        json!({"type": "session_info", "name": "Going"}),
    ]);
    scratch.write(scratch.root().join("home/.pi/agent/sessions/--src-shop--/t.jsonl"), transcript);
    scratch.vis(&["sessions", "import", "--from", "pi"]).success();

    assert_eq!(
        outline(&scratch, SESSION),
        ["go [completed] | 1 Hal | 2 (hm) | 2 bash completed hi | 3 Gone.", "!false [completed] | 1 bash failed no"]
    );
    let report = read(&scratch, SESSION);
    assert_eq!(report["transcript"]["turns"][0]["content"][0]["is_partial"], true);
    assert_eq!(
        fields(&report["session"], &["channel", "title", "model", "tokens", "cost_usd"]),
        json!(["pi", "Going", "p/m", tokens(1330, 1300, 15, 0), 1.25])
    );
}

#[test]
fn a_pi_file_of_format_1_is_a_line_and_adds_nothing_once_migrated() {
    let scratch = Scratch::new();
    let migrated = pi(&[pi_user("one"), pi_text("1."), pi_user("two"), pi_text("2.")]).replace(SESSION, "My Run");
    let mut lines: Vec<Value> = migrated.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    lines[1..]
        .iter_mut()
        .for_each(|line| line.as_object_mut().unwrap().retain(|key, _| key != "id" && key != "parentId"));
    assert_eq!(import(&scratch, jsonl(&lines))["turns_added"], 2);
    assert_eq!(fields(&import(&scratch, migrated), &["sessions_added", "turns_unchanged"]), json!([0, 2]));
}

#[test]
fn a_compacted_session_goes_on_from_its_summary_and_what_was_kept() {
    let from_claude = claude(&[
        claude_user("old"),
        claude_text("m1", "FORGOTTEN"),
        json!({"type": "system", "subtype": "compact_boundary", "parentUuid": null, "logicalParentUuid": "n1"}),
        with(claude_user("SUMMARY"), json!({"isCompactSummary": true})),
        claude_user("new"),
        claude_text("m2", "KEPT"),
    ]);
    let compacted = vec![json!({"type": "compacted", "payload": {"message": "SUMMARY"}})];
    let from_codex =
        codex(json!({}), &[codex_turn(1, "old", "FORGOTTEN"), compacted, codex_turn(2, "new", "KEPT")].concat());
    let compaction = json!({"type": "compaction", "summary": "SUMMARY", "firstKeptEntryId": "n2"});
    let from_pi = pi(&[pi_user("old"), pi_text("FORGOTTEN"), pi_user("new"), pi_text("KEPT"), compaction]);
    for transcript in [from_claude, from_codex, from_pi] {
        let server = ModelServer::start([Reply::text("On.")]);
        let scratch = server.scratch();
        import(&scratch, transcript);
        assert_eq!(
            outline(&scratch, SESSION),
            ["old [completed] | 1 FORGOTTEN | 1 <SUMMARY>", "new [completed] | 1 KEPT"]
        );
        scratch.vis(&["turn", "-s", SESSION, "go on"]).success();
        assert_eq!(server.requests()[0].assistant_texts(), ["KEPT"]);
        assert!(server.requests()[0].user_texts().concat().contains("SUMMARY"));
    }
}

#[test]
fn an_untidy_session_with_images_can_be_continued_on_every_wire() {
    let image =
        |data: &str| json!({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}});
    let transcript = claude(&[
        claude_text("m0", "A reply to nothing."),
        claude_user(json!([image(&png_base64()), image("iVBORw0KGgoAAAA=")])),
        claude_reply("m1", json!({"type": "thinking", "thinking": "hm", "signature": "of another session"})),
        claude_call("m1", &"long|id.".repeat(20), &"9 mcp.name/".repeat(12)),
        claude_call("m1", "twice", "Read"),
        claude_result("twice", json!([image(&png_base64()), image("iVBORw0KGgoAAAA=")])),
        claude_call("m2", "twice", ""),
        claude_result("twice", ""),
        claude_result("of no call", "stray"),
        claude_reply("m3", json!({"type": "tool_use", "id": "", "name": "Bash", "input": "not an object"})),
        claude_user("unanswered"),
        claude_user("think"),
        claude_reply("m4", json!({"type": "thinking", "thinking": "only this"})),
        claude_text("m4", " \n"),
    ]);
    for wire in Wire::ALL {
        let server = ModelServer::start_with(wire, [Reply::text("On.").thinking("so"), Reply::text("And on.")]);
        let scratch = server.scratch();
        import(&scratch, &*transcript);
        assert_eq!(scratch.vis(&["turn", "-s", SESSION, "go on"]).success().stdout, "On.\n");
        assert_eq!(scratch.vis(&["turn", "-s", SESSION, "again"]).success().stdout, "And on.\n");
        let requests = server.requests();
        assert_eq!((requests.len(), requests[0].tool_results().len()), (2, 4), "{wire:?}");
        assert_eq!(requests[0].body.to_string().matches(&png_base64()).count(), 2, "{wire:?}");
    }
}
