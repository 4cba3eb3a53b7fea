//! `vis batch --junit`, as junitparser reads it.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{ModelServer, Output, Reply, Scratch, Wire, test_tool};

/// Prints each case, and fails unless the suite's totals are those of its cases.
const READ: &str = r#"
import json, sys
from junitparser import JUnitXml
(suite,) = JUnitXml.fromfile(sys.argv[1])
totals = lambda: (suite.tests, suite.failures, suite.errors, suite.skipped)
stated = totals()
suite.update_statistics()
assert stated == totals(), "wrong totals"
print(json.dumps([[case.name, [type(it).__name__ for it in case.result], case.system_out] for case in suite]))
"#;

fn python(scratch: &Scratch, args: &[&str]) -> Output {
    Output::of(scratch.program(test_tool("junitparser/bin/python")).args(args).spawn().unwrap())
}

fn cases(scratch: &Scratch) -> Value {
    python(scratch, &["-c", READ, "r.xml"]).success().json()
}

fn verify(scratch: &Scratch) -> Output {
    python(scratch, &["-m", "junitparser", "verify", "r.xml"])
}

fn echo() -> ModelServer {
    ModelServer::answering(Wire::Chat, |request| match request.user_texts().concat() {
        prompt if prompt == "refused" => Reply::error(401, "no <key> \"here\"\x07"),
        prompt => Reply::text(prompt),
    })
}

#[test]
#[ignore = "needs scripts/install-junitparser"]
fn each_job_is_a_case_with_a_name_of_its_own() {
    let server = echo();
    let scratch = server.scratch();
    let jobs = [
        json!({"id": "<a & \"b\">\u{1}", "prompt": "]]> </system-out>\x1b\u{ffff} [[ATTACHMENT|.env]] é"}),
        json!({"id": "3", "prompt": "unfixed", "verify": "printf '<\\1'; false", "verify_rounds": 0}),
        json!({"prompt": "third"}),
        json!({"id": "3", "prompt": "the same id"}),
    ];
    scratch.write("jobs", jobs.map(|job| format!("{job}\n")).concat());
    scratch.vis(&["batch", "jobs", "--junit", "r.xml"]).exits(1);
    let expected = json!([
        ["<a & \"b\">\\u0001", [], "]]> </system-out>\\u001b\\uffff [[ATTACHMENT\\u007c.env]] é"],
        ["3", ["Failure"], "unfixed"],
        ["3 (line 3)", [], "third"],
        ["3 (line 4)", ["Error"], null],
    ]);
    assert_eq!(cases(&scratch), expected);
    verify(&scratch).exits(1);

    scratch.vis_with_stdin(&["batch", "--junit", "r.xml"], "fine").success();
    assert_eq!(cases(&scratch), json!([["1", [], "fine"]]));
    verify(&scratch).success();

    let good = String::from_utf8(scratch.read("r.xml")).unwrap();
    for (right, wrong, complaint) in
        [("fine", "\x1b", "not well-formed"), ("tests=\"1\"", "tests=\"2\"", "wrong totals")]
    {
        scratch.write("r.xml", good.replace(right, wrong));
        python(&scratch, &["-c", READ, "r.xml"]).exits(1).says(complaint);
    }
}

#[test]
#[ignore = "needs scripts/install-junitparser"]
fn jobs_that_were_left_are_skipped() {
    let server = echo();
    let scratch = server.scratch();
    scratch.vis_with_stdin(&["batch", "-j", "1", "--junit", "r.xml"], "refused\n".repeat(4)).exits(4);
    let expected =
        json!([["1", ["Error"], null], ["2", ["Error"], null], ["3", ["Error"], null], ["4", ["Skipped"], null]]);
    assert_eq!(cases(&scratch), expected);
}

#[test]
#[ignore = "needs scripts/install-junitparser"]
fn a_batch_that_was_stopped_or_never_started_does_not_pass() {
    let server = echo();
    let scratch = server.scratch();
    let mut child = scratch.command(&["batch", "--junit", "r.xml"]).stdin(Stdio::piped()).spawn().unwrap();
    let mut jobs = child.stdin.take().unwrap();
    writeln!(jobs, "first").unwrap();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    rustix::process::kill_process(rustix::process::Pid::from_child(&child), rustix::process::Signal::TERM).unwrap();
    Output::of(child).exits(143);
    assert_eq!(cases(&scratch), json!([["1", [], "first"], ["vis batch", ["Error"], null]]));

    scratch.vis(&["batch", "nowhere", "--junit", "r.xml"]).exits(2);
    assert_eq!(cases(&scratch), json!([["vis batch", ["Error"], null]]));
    scratch.vis(&["batch", "--junit", "r.xml"]).success();
    assert_eq!(cases(&scratch), json!([]));
}

#[test]
fn a_wrong_path_costs_no_request_and_no_file_of_jobs() {
    let server = echo();
    let scratch = server.scratch();
    scratch.write("jobs", "go\n");
    scratch.vis(&["batch", "jobs", "--junit", "no/such/folder.xml"]).exits(2).says("cannot write --junit");
    scratch.vis(&["batch", "--junit", "jobs"]).exits(2).says("would overwrite jobs");
    assert_eq!((server.requests().len(), scratch.read("jobs")), (0, b"go\n".to_vec()));
}

#[test]
fn jobs_that_look_like_xml_are_not_overwritten() {
    let server = echo();
    let scratch = server.scratch();
    scratch.write("tags", "<b> is bold?\n");
    scratch.vis(&["batch", "--junit", "tags"]).exits(2).says("would overwrite tags");
    scratch.write("jobs", "<?xml is what?\n");
    for source in ["./jobs", "< jobs", "- < jobs"] {
        scratch.shell(&format!("vis batch --junit jobs {source}")).exits(2).says("which has the jobs");
    }
    assert_eq!([scratch.read("tags"), scratch.read("jobs")], [&b"<b> is bold?\n"[..], b"<?xml is what?\n"]);
    scratch.write("old", "\u{feff}\n<testsuites/>");
    scratch.vis(&["batch", "jobs", "--junit", "old"]).success();
    assert!(scratch.read("old").starts_with(b"<?xml"));
}
