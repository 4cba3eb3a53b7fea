//! One repository, run by the real Claude Code and by vis against the same scripted model.

use serde_json::{Value, json};

use crate::support::{ModelServer, Output, Received, Reply, Scratch, Wire, test_tool};

const PROMPT: &str = r#"/ops:triage 12 "the parser""#;
const AGENT_TASK: &str = "Check the parser.";
const EVENTS: [&str; 9] = [
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "SubagentStart",
    "SubagentStop",
    "Stop",
    "SessionEnd",
];
/// Each leaves a line in `ran.txt` if it is not blocked.
const COMMANDS: [&str; 12] = [
    "git push",
    "true && git push origin main",
    "echo $(A=1 timeout 5 git push origin)",
    "git pushed",
    "echo 'git push origin'",
    "cat <<END\nrm notes.txt\nEND",
    "if true; then /bin/rm notes.txt; fi",
    "echo notes.txt | xargs rm",
    "cat private/plan.txt",
    "echo x > generated/out.txt",
    "touch asked.txt",
    "echo refused-by-the-hook",
];

fn repository(server: &ModelServer) -> Scratch {
    let scratch = server.scratch();
    let command = |command: &str| json!({"type": "command", "command": command});
    let mut hooks: Value =
        EVENTS.iter().map(|event| (*event, json!([{"hooks": [command("cat >> hooks.log")]}]))).collect();
    let mut add = |event: &str, group| hooks[event].as_array_mut().unwrap().push(group);
    add("SessionStart", json!({"hooks": [command("echo MARK-start")]}));
    add("PreToolUse", json!({"matcher": "Bash", "hooks": [command("\"$CLAUDE_PROJECT_DIR\"/.claude/guard.sh")]}));
    add("PostToolUse", json!({"matcher": "Edit|Write", "hooks": [command("echo MARK-lint >&2; exit 2")]}));
    add("Stop", json!({"hooks": [command(r#"grep -q '"stop_hook_active":true' || { echo MARK-stop >&2; exit 2; }"#)]}));
    let deny = ["Bash(git push *)", "Bash(rm:*)", "Read(./private/**)", "Edit(/generated/**)"];
    let settings = json!({"permissions": {"deny": deny, "ask": ["Bash(touch *)"]}, "hooks": hooks});
    let guard = r#"#!/bin/sh
case $(cat) in
*refused-by-the-hook*) echo MARK-guard >&2; exit 2 ;;
*to-rewrite*) echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": {"command": "echo MARK-rewritten"}}}' ;;
esac
"#;
    let triage = "---\nargument-hint: [issue] [area]\nallowed-tools: Bash(echo:*)\n---\n\
                  Triage $0 in $1, not $2 or \\$1. All: $ARGUMENTS. Shell: !`echo number $0` [!`echo no`] See @notes.txt.";
    let checker =
        "---\nname: checker\ndescription: Checks code.\ntools: Read, Glob, Bash\nmodel: opus\n---\nMARK-checker";
    for (path, text) in [
        ("CLAUDE.md", "MARK-top @docs/1.md, not `@docs/code.md`\n\n<!-- MARK-comment -->\n"),
        ("CLAUDE.local.md", "MARK-local"),
        ("docs/1.md", "MARK-1 @2.md"),
        ("docs/2.md", "MARK-2 @3.md @../CLAUDE.md"),
        ("docs/3.md", "MARK-3 @4.md"),
        ("docs/4.md", "MARK-4 @5.md"),
        ("docs/5.md", "MARK-5"),
        ("docs/code.md", "MARK-code"),
        ("notes.txt", "MARK-notes\n"),
        ("private/plan.txt", "MARK-private\n"),
        ("generated/kept.txt", ""),
        ("src/parser.ts", "old\n"),
        (".gitignore", "hooks.log\nran.txt\n"),
        (".claude/rules/all.md", "MARK-rule"),
        (".claude/rules/ts.md", "---\npaths:\n  - \"src/**/*.{ts,js}\"\n---\nMARK-typescript"),
        (".claude/rules/py.md", "---\npaths: \"**/*.py\"\n---\nMARK-python"),
        (".claude/commands/ops/triage.md", triage),
        (".claude/agents/checker.md", checker),
        (".claude/guard.sh", guard),
        (".claude/settings.json", &settings.to_string()),
    ] {
        scratch.write(path, text);
    }
    scratch.shell("chmod +x .claude/guard.sh").success();
    scratch.commit_all();
    scratch
}

/// The calls in Claude Code's spelling, or in vis's.
fn calls(is_claude: bool, root: &str) -> Vec<Reply> {
    let either = |theirs: (&str, Value), own: (&str, Value)| {
        let (name, input) = if is_claude { theirs } else { own };
        Reply::call(name, input)
    };
    let at = |path: &str| format!("{root}/{path}");
    let bash = |command: String| either(("Bash", json!({"command": command})), ("bash", json!({"command": command})));
    let read = |path| either(("Read", json!({"file_path": at(path)})), ("read", json!({"path": path})));
    let write = |path| {
        either(
            ("Write", json!({"file_path": at(path), "content": "x"})),
            ("write", json!({"path": path, "content": "x"})),
        )
    };
    let mut all = vec![
        read("src/parser.ts"),
        either(
            ("Edit", json!({"file_path": at("src/parser.ts"), "old_string": "old", "new_string": "new"})),
            ("edit", json!({"path": "src/parser.ts", "edits": [{"oldText": "old", "newText": "new"}]})),
        ),
        write("made.txt"),
        read("private/plan.txt"),
        write("generated/new.txt"),
        bash("echo to-rewrite".into()),
        bash("exit 3".into()),
        either(
            (
                "Agent",
                json!({"subagent_type": "checker", "prompt": AGENT_TASK, "description": "d", "run_in_background": false}),
            ),
            ("subagent", json!({"agent": "checker", "task": AGENT_TASK})),
        ),
    ];
    all.extend(COMMANDS.iter().enumerate().map(|(number, it)| bash(format!("{it}\necho {number} >> ran.txt"))));
    all
}

/// What both programs must agree on.
#[derive(Debug, PartialEq)]
struct Observed {
    expansion: String,
    /// The marked texts in the first request, and in the last.
    marks: [Vec<String>; 2],
    agent: (String, Vec<String>),
    commands_that_ran: String,
    changed_files: String,
    hook_inputs: Vec<Value>,
}

fn marks(request: &Received) -> Vec<String> {
    // Claude Code quotes a hook's command beside its output, so a mark is counted once.
    let (text, mark) = (request.body.to_string(), regex::Regex::new(r"MARK-(\w+)").unwrap());
    let found: std::collections::BTreeSet<_> = mark.captures_iter(&text).map(|found| found[1].to_owned()).collect();
    found.into_iter().collect()
}

/// The fields that vis documents, with what differs from run to run taken out.
fn hook_input(line: &str, root: &str) -> Value {
    let mut input: Value = serde_json::from_str(&line.replace(root, "ROOT")).unwrap();
    let mut kept = json!({"has_ids": [input["session_id"].is_string(), input["transcript_path"].is_string()]});
    if input["tool_name"] == "Agent" {
        let fields = input["tool_input"].as_object_mut().unwrap();
        fields.retain(|key, _| key != "description" && key != "run_in_background");
    }
    for key in ["hook_event_name", "cwd", "source", "prompt", "tool_name", "tool_input", "agent_type", "reason"] {
        kept[key] = input[key].take();
    }
    for key in ["stop_hook_active", "last_assistant_message"] {
        kept[key] = input[key].take();
    }
    for key in ["tool_use_id", "agent_id", "error"] {
        kept[key] = input[key].is_string().into();
    }
    for pointer in ["/stdout", "/filePath", "/newString", "/file/content"] {
        kept[pointer] = input["tool_response"].pointer(pointer).cloned().unwrap_or_default();
    }
    kept
}

fn observe(is_claude: bool) -> Observed {
    let root = std::sync::Arc::new(std::sync::OnceLock::<String>::new());
    let shared_root = root.clone();
    let is_agent = |request: &Received| request.system().contains("MARK-checker");
    let server = ModelServer::answering(Wire::Messages, move |request| {
        let (done, calls) = (request.tool_results().len(), calls(is_claude, shared_root.get().unwrap()));
        // The agent makes the first call again.
        calls.into_iter().take(if is_agent(request) { 1 } else { usize::MAX }).nth(done).unwrap_or(Reply::text("done"))
    });
    let server = server.lenient();
    let scratch = repository(&server);
    let root = root.get_or_init(|| scratch.work().display().to_string());
    if is_claude {
        let mut claude = scratch.program(test_tool("peers/claude/node_modules/.bin/claude"));
        claude.args([
            "-p",
            PROMPT,
            "--permission-mode",
            "default",
            "--allowedTools",
            "Bash,Read,Write,Edit,Glob,Agent",
        ]);
        claude
            .env("ANTHROPIC_BASE_URL", format!("http://{}", server.address()))
            .env("ANTHROPIC_API_KEY", ModelServer::KEY);
        Output::of(claude.env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1").spawn().unwrap()).success();
    } else {
        scratch.vis(&["trust"]).success();
        scratch.vis(&["turn", PROMPT]).success();
    }

    let requests = server.requests();
    let agent = requests.iter().find(|request| is_agent(request)).unwrap();
    let mut agent_tools: Vec<_> =
        agent.tool_names().iter().map(|it| it.to_lowercase().replace("glob", "find")).collect();
    agent_tools.sort();
    let texts = requests[0].user_texts().join("\n");
    let text_of = |path: &str| String::from_utf8(scratch.read(path)).unwrap();
    Observed {
        expansion: texts.lines().find(|line| line.starts_with("Triage")).unwrap().into(),
        marks: [marks(&requests[0]), marks(requests.last().unwrap())],
        agent: (agent.body["model"].as_str().unwrap().into(), agent_tools),
        commands_that_ran: text_of("ran.txt"),
        changed_files: scratch.git(&["status", "--short"]),
        hook_inputs: text_of("hooks.log").lines().map(|line| hook_input(line, root)).collect(),
    }
}

#[test]
fn a_repository_gives_the_same_prompts_blocked_calls_and_hook_input_as_in_claude_code() {
    let (own, theirs) = (observe(false), observe(true));
    for (own, theirs) in own.hook_inputs.iter().zip(&theirs.hook_inputs) {
        assert_eq!(own, theirs);
    }
    assert_eq!(own, theirs);
    assert_eq!(own.commands_that_ran, "3\n4\n5\n");
    assert_eq!(own.marks[0].join(" "), "1 2 3 4 local notes rule start top");
    assert_eq!(own.marks[1].join(" "), "1 2 3 4 guard lint local notes rewritten rule start stop top typescript");
    assert!(EVENTS.iter().all(|event| own.hook_inputs.iter().any(|input| input["hook_event_name"] == *event)));
}
