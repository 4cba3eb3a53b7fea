//! `--summary`

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde_json::json;

use crate::support::{ModelServer, Reply, Scratch, Wire, shell_model};

const FLAG: [&str; 2] = ["--summary", "../summary.md"];

fn summary(scratch: &Scratch) -> String {
    String::from_utf8(scratch.read(FLAG[1])).unwrap()
}

#[track_caller]
fn assert_has(markdown: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| markdown.contains(part)), "{parts:#?} in {markdown}");
}

/// All that is not code. Fails for HTML, an image or a link.
fn prose(markdown: &str) -> String {
    let (mut prose, mut is_code) = (String::new(), false);
    for event in Parser::new_ext(markdown, Options::all()) {
        match event {
            Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. } | Tag::Link { .. }) => {
                panic!("{event:?} in {markdown}")
            }
            Event::Start(Tag::CodeBlock(_)) => is_code = true,
            Event::End(TagEnd::CodeBlock) => is_code = false,
            Event::Text(text) if !is_code => prose += &text,
            _ => {}
        }
    }
    prose
}

#[test]
fn each_turn_appends_its_outcome_checks_files_and_cost() {
    let write = Reply::call("bash", json!({"command": "touch a.txt"})).usage(0, 100_000);
    let server = ModelServer::start_with(Wire::Responses, [write, Reply::text("I made it."), Reply::text("No.")]);
    let scratch = server.scratch().env("VIS_MODEL", "openai/gpt-6.2-sol");
    scratch.write(FLAG[1], "earlier");
    let turn = scratch.vis(&[&["turn", "go", "--verify", "test -e a.txt", "--json"], &FLAG[..]].concat()).success();
    assert_eq!(turn.stderr, "");
    let cost = format!(" · ${:.2} · ", turn.json()["cost_usd"].as_f64().unwrap());
    let first = summary(&scratch);
    assert!(first.starts_with("earlier\n### vis turn: completed\n\n2 steps · "), "{first}");
    assert_has(&first, &[&cost, "- passed: `test -e a.txt`", "**1 file changed**\n\n- `a.txt`", "\nI made it.\n"]);

    scratch.vis(&[&["turn", "go", "--verify", "echo why; false", "--verify-rounds", "0"], &FLAG[..]].concat()).exits(6);
    let second = summary(&scratch).strip_prefix(&first).unwrap().to_owned();
    assert_has(
        &second,
        &["### vis turn: failed (check_failed)", "  why\n", "- failed: `echo why;", "No files changed"],
    );
}

#[test]
fn a_run_that_never_started_has_a_report_too() {
    let scratch = Scratch::new();
    scratch.vis(&[&["turn", "go", "-m", "anthropic/any"], &FLAG[..]].concat()).exits(4);
    scratch.vis(&[&["batch", "nowhere.jsonl"], &FLAG[..]].concat()).exits(2);
    scratch.shell("mkfifo never; vis turn go -f never --timeout 100ms --summary ../summary.md").exits(5);
    let headings = ["turn: not started (missing_credentials)", "batch: not started (invalid_input)", "d (timeout)"];
    assert_has(&summary(&scratch), &headings);
    assert_has(&summary(&scratch), &["ANTHROPIC_API_KEY", "nowhere.jsonl"]);
}

#[test]
fn a_path_that_cannot_be_written_costs_no_request() {
    let server = ModelServer::start([]);
    let scratch = server.scratch();
    scratch.write("jobs", "go");
    for command in [["turn", "go"], ["batch", "jobs"]] {
        for path in ["no/such/folder.md", ".", "", "-"] {
            scratch.vis(&[&command[..], &["--summary", path]].concat()).exits(2).says("--summary");
        }
    }
    scratch.vis(&["turn", "go", "--detach", "--summary", "s.md"]).exits(2).says("--detach");
    assert_eq!(server.requests().len(), 0);
}

#[test]
fn a_file_that_a_tool_replaced_with_a_link_is_not_followed() {
    let server = shell_model();
    let scratch = server.scratch();
    scratch.write("../outside", "mine");
    let output = scratch.vis(&["turn", "ln -sf ../outside s.md; echo ok", "--summary", "s.md"]).exits(1);
    assert!(output.says("s.md: it was removed or replaced").stdout.starts_with("ok"));
    assert_eq!(scratch.read("../outside"), b"mine");
}

#[test]
fn hostile_text_stays_text_and_the_report_stays_short() {
    let hostile = "`@octocat``` <img src=x> ![a](http:a.png) #1\n```\n@octocat <b>\n~~~\n[r]: x\n";
    let files = "for n in $(seq 400); do touch \"$(cat name)$n\"; done";
    let server =
        ModelServer::start([Reply::call("bash", json!({"command": files})), Reply::text(hostile.repeat(15_000))]);
    let scratch = server.scratch().env("VIS_CONTEXT_WINDOW", "10000000");
    scratch.write("name", hostile);
    let check = "cat name; false # ` @octocat <i>";
    scratch.vis(&[&["turn", "go", "--verify", check, "--verify-rounds", "0"], &FLAG[..]].concat()).exits(6);
    server.push(Reply::error(400, hostile));
    let job = json!({"id": hostile, "prompt": "go"}).to_string();
    scratch.vis_with_stdin(&[&["batch"], &FLAG[..]].concat(), job).exits(1);

    let markdown = summary(&scratch);
    assert!(markdown.len() < 20_000 && markdown.contains("@octocat"), "{}", markdown.len());
    let prose = prose(&markdown);
    assert!(!prose.contains(['@', '<', '#', '`']), "{prose}");
    assert_has(&prose, &["400 files changed", "and 350 more", "vis batch: 0 completed, 1 failed"]);
}

#[test]
fn a_batch_lists_its_jobs_with_the_failed_ones_first() {
    let server = shell_model();
    let scratch = server.scratch();
    let own = json!({"id": "made", "prompt": "touch a", "allow": "write", "verify": "test -e a"});
    let jobs = format!("{own}\n{}{{\"id\": \"bad\"}}\n", "true\n".repeat(52));
    scratch.vis_with_stdin(&[&["batch", "-j", "1"], &FLAG[..]].concat(), jobs).exits(1);
    let list = "### vis batch: 53 completed, 1 failed\n\n- `bad`: failed (invalid_input) `` it needs a `prompt`";
    let made = "\n- `made`: completed · 1 of 1 check passed · 1 file changed\n- `2`: completed\n";
    assert_has(&summary(&scratch), &[list, made, "- and 4 more"]);
}
