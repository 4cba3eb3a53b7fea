//! Every `sh` and `console` block of the README and the docs, run by bash in a project of its own.

use std::path::Path;
use std::sync::{LazyLock, Mutex, Once};

use clap::Parser;
use regex::{Regex, RegexSet};
use serde_json::json;

use crate::import_fixtures as fixtures;
use crate::support::{ModelServer, Reply, Scratch, Wire, example, pi_package, review_of, test_tool};

const SOURCE: &str = env!("CARGO_MANIFEST_DIR");

/// Commands that are not run, by a pattern, and why. A call of vis among them must still parse.
const NOT_RUN: &[(&str, &str)] = &[
    (r"^(\w+=\S+\s+)*(cargo |scripts/|benches/)", "builds, tests or measures vis itself"),
    (r"^(shasum|tar) .*vis-\*\.tar\.gz", "needs a release build; scripts/check-installs does the same"),
    (r"make_changes\.py OLD_VIS", "needs the binary of an earlier release"),
    (
        r"^(pip install \./sdk/harbor|(\w+=\S+\s+)*harbor run|swebench) ?",
        "needs Docker; harbor.rs runs trials without it",
    ),
    (r"-m local ", "downloads the local model"),
    (r"^vis ext install npm:NAME", "NAME stands for a package of the reader's"),
    (r"^vis ext log(in|out) ", "needs a server with OAuth; mcp_oauth.rs runs one"),
    (r"# (a hidden prompt|a menu|pick one at a terminal)$", "needs a terminal"),
];

/// The model never answers this, so that the example has a turn to cancel.
const ENDLESS_REQUEST: &str = "run the tests and fix what fails";

struct Block {
    page: String,
    line: usize,
    commands: Vec<String>,
    /// What a `console` block shows.
    output: Option<String>,
}

fn blocks() -> Vec<Block> {
    let docs = Path::new(SOURCE).join("docs").read_dir().unwrap();
    let pages = docs.map(|entry| format!("docs/{}", entry.unwrap().file_name().display()));
    let pages = pages.filter(|page| page.ends_with(".md")).chain(["README.md".to_owned()]);
    pages.flat_map(|page| blocks_of(&page, &std::fs::read_to_string(Path::new(SOURCE).join(&page)).unwrap())).collect()
}

fn blocks_of(page: &str, text: &str) -> Vec<Block> {
    let (mut lines, mut heading, mut blocks) = (text.lines().zip(1..), "", vec![]);
    while let Some((opening, line)) = lines.next() {
        heading = opening.strip_prefix("## ").unwrap_or(heading);
        let Some(language) = opening.trim().strip_prefix("```") else { continue };
        let body = lines.by_ref().map(|(text, _)| text).take_while(|text| text.trim() != "```");
        let body = body.collect::<Vec<_>>().join("\n").replace("\\\n", "");
        let (commands, output) = match language {
            _ if page == "docs/recipes.md" && include_str!("recipes.rs").contains(&format!("recipe({heading:?})")) => {
                continue;
            }
            "sh" | "bash" | "shell" => (body.lines().map(str::to_owned).collect(), None),
            "console" => {
                let shown = body.lines().filter(|text| !text.starts_with("$ ")).map(|text| format!("{text}\n"));
                (
                    body.lines().filter_map(|text| text.strip_prefix("$ ")).map(str::to_owned).collect(),
                    Some(shown.collect()),
                )
            }
            _ => continue,
        };
        blocks.push(Block { page: page.to_owned(), line, commands, output });
    }
    blocks
}

fn is_run(command: &str) -> bool {
    static PATTERNS: LazyLock<RegexSet> =
        LazyLock::new(|| RegexSet::new(NOT_RUN.iter().map(|(pattern, _why)| pattern)).unwrap());
    !PATTERNS.is_match(command)
}

fn model(wire: Wire) -> ModelServer {
    ModelServer::answering(wire, |request| match request.user_texts() {
        asked if asked.last().is_some_and(|text| text == ENDLESS_REQUEST) => Reply::silence(),
        asked if asked.concat().contains("change.diff") => review_of([]),
        asked if asked.concat().contains("how risky") => Reply::text(r#"{"risk": "low"}"#),
        _ => Reply::text("Done."),
    })
}

/// The files and sessions that the examples speak of.
fn project(server: &ModelServer) -> Scratch {
    let mut scratch = server.scratch().with_cache();
    // The SDK is installed first, since whatever an example sends to another host goes to a dead end.
    static SDK: Once = Once::new();
    SDK.call_once(|| _ = scratch.vis(&["ext", "check", "-e", &format!("{SOURCE}/examples/extensions")]).success());
    let dead_end = ModelServer::start([]).address();
    scratch = scratch.env("all_proxy", format!("http://{dead_end}")).env("no_proxy", "127.0.0.1");
    scratch = scratch.env("GITHUB_STEP_SUMMARY", "summary.md");
    for (name, default) in [("CARGO_HOME", ".cargo"), ("RUSTUP_HOME", ".rustup")] {
        let default = std::env::home_dir().unwrap().join(default).display().to_string();
        scratch = scratch.env(name, std::env::var(name).unwrap_or(default));
    }
    let tools = ["peers/node/bin", "shell/bin"].map(|folder| test_tool(folder).display().to_string()).join(":");
    scratch = scratch.env("PATH", format!("{tools}:{}", std::env::var("PATH").unwrap()));

    let git_server = json!({"mcpServers": {"git": {"command": test_tool("mcp/python/bin/mcp-server-git")}}});
    scratch.write("ci/servers.json", git_server.to_string());
    scratch.write("Cargo.toml", "[package]\nname = 'shop'\nedition = '2021'\n");
    scratch.write("Makefile", "test:\n\ttest -s src/main.rs\n");
    scratch.commit_all();
    scratch.write("src/main.rs", "fn main() {}\n");
    scratch.write("screenshot.png", fixtures::png());
    scratch.write("spec.pdf", "%PDF-1.4\n%%EOF\n");
    scratch.write("key.txt", "made-up-0123456789\n");
    scratch.commit_all();
    let history = "echo '// changed' >> src/main.rs
        vis turn --name nightly 'the flaky upload test'; vis turn -c 'and now?'; vis turn --name review 'look'";
    scratch.shell(&format!("set -e; cp -R '{SOURCE}/examples' .; {history}")).success();
    scratch
}

fn run(block: &Block) -> Result<(), String> {
    let commands: Vec<_> = block.commands.iter().map(String::as_str).filter(|command| is_run(command)).collect();
    if commands.is_empty() {
        return Ok(());
    }
    let server = model(Wire::Chat);
    let (mut scratch, mut script, mut _gateway) = (project(&server), commands.join("\n"), None);
    match block.page.as_str() {
        "docs/attempts.md" if script.contains("anthropic/") => {
            scratch = scratch.env("VIS_BASE_URL", model(Wire::Messages).url());
        }
        "docs/claude.md" => _ = scratch.write(".claude/commands/triage.md", "Label issue $0."),
        "docs/clouds.md" => {
            let (claude, other) = (model(Wire::Messages), model(Wire::Responses));
            scratch = scratch.env("VIS_BASE_URL", "").env("ANTHROPIC_BEDROCK_MANTLE_BASE_URL", claude.url());
            scratch = scratch.env("ANTHROPIC_VERTEX_BASE_URL", claude.url()).env("GOOGLE_CLOUD_PROJECT", "shop");
            scratch = scratch.env("AZURE_OPENAI_ENDPOINT", format!("http://{}", other.address()));
        }
        "docs/eval.md" => {
            scratch.write("src/lib.rs", "pub const PRICE: u32 = 2;\n");
            scratch.write("tests/price.rs", "#[test]\nfn price() { assert_eq!(shop::PRICE, 2); }\n");
            scratch.commit_all();
            scratch.write("../tasks.jsonl", r#"{"prompt": "Write the manual.", "verify": "test -s manual.md"}"#);
        }
        "docs/extensions.md" => _ = scratch.shell("vis ext install ci/servers.json").success(),
        "docs/gateway.md" => {
            let served = _gateway.insert(scratch.serve(&[]));
            script = script.replace("http://127.0.0.1:9090", &served.url);
            // The stream of events never ends, so it is read up to the turn's end.
            let stream = Regex::new(r#"(?m)^vis_api "/v1/events[^"]*""#).unwrap();
            script = stream.replace(&script, "grep -q turn.completed < <(exec 2>/dev/null; $0 -m 60)").into_owned();
        }
        "docs/import-export.md" => {
            for (folder, transcript) in [
                (".claude/projects/shop", fixtures::claude(&[fixtures::claude_user("hello")])),
                (".codex/sessions", fixtures::codex(json!({}), &fixtures::codex_turn(1, "hello", "hi"))),
                (".pi/agent/sessions/shop", fixtures::pi(&[fixtures::pi_user("hello")])),
            ] {
                let own_id = uuid::Uuid::new_v4().to_string();
                scratch.write(format!("../home/{folder}/a.jsonl"), transcript.replace(fixtures::SESSION, &own_id));
            }
            scratch.shell("mkdir artifacts && vis sessions export review > artifacts/job.jsonl").success();
        }
        "docs/pi.md" => {
            let plan = "pi.registerFlag('plan', {type: 'boolean'}); pi.registerCommand('review', {handler() {}});";
            scratch = scratch.env("VIS_PI_PACKAGE", pi_package().to_str().unwrap());
            scratch.write_pi("plan", plan);
            scratch.write("permission-gate.ts", std::fs::read(example("permission-gate")).unwrap());
        }
        "docs/providers.md" => {
            let local = ["ollama", "vllm"].map(|name| format!("providers.{name}.base_url = '{}'\n", server.url()));
            scratch.write(scratch.vis_home().join("settings.toml"), local.concat());
            scratch = scratch.env("VIS_MODEL", "").env("VIS_BASE_URL", "").env("VIS_API_KEY", "");
            scratch = scratch.env("OPENAI_BASE_URL", model(Wire::Responses).url());
            scratch = scratch.env("ANTHROPIC_BASE_URL", model(Wire::Messages).url());
            scratch = scratch.env("OPENAI_API_KEY", ModelServer::KEY);
            script = script.replace("http://127.0.0.1:8080/v1", &server.url());
        }
        "docs/trust.md" => _ = scratch.write(".vis/settings.toml", "max_steps = 50\n"),
        _ => {}
    }
    let names_a_port = Regex::new(r"(127\.0\.0\.1|localhost):\d+").unwrap();
    if let Some(address) = names_a_port.find_iter(&commands.join("\n")).find(|it| script.contains(it.as_str())) {
        return Err(format!("point {} at a server of this test", address.as_str()));
    }

    // The trap also sees a failure inside `$(...)`.
    let ran = scratch.shell(&format!("set -eEu -o pipefail; trap 'echo \"FAILED: $BASH_COMMAND\" >&2' ERR\n{script}"));
    if ran.code != Some(0) || ran.stderr.contains("FAILED: ") {
        return Err(ran.stderr);
    }
    match &block.output {
        Some(shown) if *shown != ran.stdout => Err(format!("it prints\n{}", ran.stdout)),
        _ => Ok(()),
    }
}

#[test]
#[ignore = "needs make, curl and the tools that scripts/test installs"]
fn the_examples_run() {
    let (waiting, faults) = (Mutex::new(blocks()), Mutex::new(vec![]));
    assert!(waiting.lock().unwrap().len() > 30);
    let work = || {
        for block in std::iter::from_fn(|| waiting.lock().unwrap().pop()) {
            if let Err(fault) = run(&block) {
                faults.lock().unwrap().push(format!("{}:{}: {fault}", block.page, block.line));
            }
        }
    };
    std::thread::scope(|scope| (0..3).for_each(|_| _ = scope.spawn(work)));
    let faults = faults.into_inner().unwrap();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
#[ignore = "needs make, curl and the tools that scripts/test installs"]
fn a_wrong_example_is_found() {
    let fault = |text: &str| run(&blocks_of("page.md", text)[0]).unwrap_err();
    assert!(fault("```sh\nvis sessions read absent | cat\ntrue\n```").contains("no session matches"));
    assert!(fault("```sh\necho \"$(vis sessions read absent)\"\n```").contains("no session matches"));
    assert_eq!(fault("```console\n$ vis turn hello\nHello.\n```"), "it prints\nDone.\n");
}

#[test]
fn the_calls_that_are_not_run_parse() {
    let call = Regex::new(r"^(?:vis|cargo run .*?--) (.*)").unwrap();
    let (scratch, mut parsed) = (Scratch::new(), 0);
    for command in blocks().iter().flat_map(|block| &block.commands).filter(|command| !is_run(command)) {
        let Some(arguments) = call.captures(command) else { continue };
        let words = scratch.shell(&format!("printf '%s\\0' vis {}", &arguments[1])).success().stdout;
        if let Err(error) = vis::Cli::try_parse_from(words.split_terminator('\0')) {
            panic!("{command}\n{error}");
        }
        parsed += 1;
    }
    assert!(parsed > 0);
}
