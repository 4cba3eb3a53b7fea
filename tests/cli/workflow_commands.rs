//! Under GitHub Actions, stored text is never a workflow command.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::json;

use crate::support::{Gate, ModelServer, Output, Reply, Scratch, Wire};

const TEXT: &str = "::error::a\n  ::Add-Mask::b\r::stop-commands::c\nsee ##[warning]d\n::std::move(e)";
const DEFUSED: &str =
    "\\u003a:error::a\n  \\u003a:Add-Mask::b\r\\u003a:stop-commands::c\nsee \\u0023#[warning]d\n::std::move(e)\n";

fn has_command(output: &str) -> bool {
    static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
        let name = "(error|add-mask|stop-commands|warning)";
        Regex::new(&format!(r"(?i)(^|[\r\n])\s*::{name}( .*)?::|##\[{name}[ \]]")).unwrap()
    });
    COMMAND.is_match(output)
}

fn both(output: Output) -> String {
    format!("{}\n{}", output.stdout, output.stderr)
}

/// A model that writes [`TEXT`] to a file with a command in its name, and then answers with it.
fn model() -> ModelServer {
    ModelServer::answering(Wire::Chat, |request| match request.tool_results().len() {
        0 => Reply::call("write", json!({"path": "##[error]f", "content": TEXT})),
        _ => Reply::text(TEXT),
    })
}

fn in_actions(scratch: Scratch) -> Scratch {
    scratch.env("GITHUB_ACTIONS", "true").env("CI", "true")
}

#[test]
fn an_answer_is_defused_for_the_runner_and_exact_in_a_file_in_json_and_elsewhere() {
    let server = model();
    let scratch = in_actions(server.scratch());
    let output = scratch.vis(&["turn", "go"]).success().says("• write \\u0023#[error]f");
    assert_eq!(output.stdout, DEFUSED);
    assert!(!has_command(&output.stderr));

    let output = scratch.vis(&["turn", "-c", "go", "--json"]).success();
    assert_eq!(output.json()["answer"], TEXT);
    assert!(!has_command(&output.stdout));
    let exact = format!("{TEXT}\n");
    assert_eq!(scratch.vis(&["turn", "-c", "go", "--jq", ".answer"]).success().stdout, exact);
    scratch.shell("vis turn -c go > ../answer").success();
    assert_eq!(scratch.read("../answer"), exact.as_bytes());
    assert_eq!(scratch.env("GITHUB_ACTIONS", "false").vis(&["turn", "-c", "go"]).success().stdout, exact);
}

#[test]
fn no_command_that_shows_stored_text_gives_the_runner_one() {
    let server = model();
    let mut scratch = server.scratch();
    scratch.commit_all();
    scratch.write("../text", TEXT);
    scratch.vis(&["turn", TEXT, "--name", "s", "--title", "##[error]t"]).success();
    scratch.shell("vis notes write page - < ../text").success();
    let commands = [
        "vis attach s",
        "vis attach s --output jsonl",
        "vis sessions read s",
        "vis sessions read s --json",
        "vis sessions read s --jq .transcript",
        "vis sessions list",
        "vis sessions turns",
        "vis sessions turns --json",
        "vis sessions search warning",
        "vis sessions diff s --json",
        "vis sessions diff s --stat",
        "vis sessions export s",
        "vis sessions export s --format html",
        "vis notes read page",
        "vis workspace files",
        "echo go | vis batch",
        "vis turn go --verify 'cat ../text; false' --verify-rounds 0 --allow all > /dev/null",
        "vis turn go --summary /dev/stderr > /dev/null",
        "vis sessions list \"$(sed 's/\\r/ /' ../text)\"",
    ];
    for (variable, is_expected) in [("", true), ("true", false)] {
        scratch = scratch.env("GITHUB_ACTIONS", variable);
        for command in commands {
            let printed = both(scratch.shell(command));
            // A page is written the same way everywhere, since it shows the same text.
            let is_expected = is_expected && !command.ends_with("html");
            assert!(printed.contains("[error]") || printed.contains("[warning]"), "{command}: {printed}");
            assert_eq!(has_command(&printed), is_expected, "{command}: {printed}");
        }
    }
}

#[test]
fn what_another_program_takes_from_a_pipe_is_exact() {
    let server = model();
    let mut scratch = server.scratch();
    scratch.commit_all();
    scratch.write("data.txt", TEXT);
    scratch.vis(&["turn", "go", "--name", "s", "-f", "data.txt"]).success();
    let commands = [
        "vis sessions diff s",
        "vis sessions diff s --jq .patch",
        "vis sessions export s --format md",
        "vis workspace files -z",
        "vis attachments read s data.txt",
    ];
    let outside = commands.map(|command| scratch.shell(command).success().stdout);
    let export = scratch.vis(&["sessions", "export", "s"]).success().json_lines();
    let diff = scratch.vis(&["sessions", "diff", "s", "--json"]).success().json();
    assert!(outside.iter().all(|output| has_command(output)), "{outside:#?}");

    scratch = in_actions(scratch);
    assert_eq!(commands.map(|command| scratch.shell(command).success().stdout), outside);
    assert_eq!(scratch.vis(&["sessions", "export", "s"]).success().json_lines()[1..], export[1..]);
    assert_eq!(scratch.vis(&["sessions", "diff", "s", "--json"]).success().json(), diff);
}

#[test]
fn a_streamed_answer_is_defused_by_its_lines_and_not_by_its_deltas() {
    let gate = Gate::new();
    let server =
        ModelServer::start([Reply::text("seen\nuse ::error::E;\n#\r#[error]a\n::warning file=b::c").held(&gate)]);
    let scratch = server.scratch().env("GITHUB_ACTIONS", "true");
    let mut terminal = scratch.at_terminal(&["turn", "go"]);
    terminal.wait_for("seen\r\n");
    gate.open();
    let (code, screen) = terminal.finish();
    assert_eq!(code, Some(0));
    assert!(screen.contains("use ::error::E;\r\n\\u0023#[error]a\r\n\\u003a:warning file=b::c\r\n"), "{screen:?}");
}
