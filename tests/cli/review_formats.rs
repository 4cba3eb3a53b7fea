//! Each format of `vis review` against a validator, which is also shown a bad file.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::{ModelServer, Output, Scratch, finding, review_of, test_tool};

const ODD_PATH: &str = "d/né, x:1 %0A.py";
const ODD_TEXT: &str = "50% of {0} and [a](1)\r\n::error::injected ##[add-mask]x\n@octocat <img src=x>";

fn saved() -> Scratch {
    let mut odd = finding(ODD_PATH, 1, "high");
    (odd["end_line"], odd["title"], odd["body"]) = (2.into(), "a, b: c".into(), ODD_TEXT.into());
    odd["suggestion"] = "x\ny".into();
    let mut bare = finding("a", 1, "low");
    (bare["title"], bare["body"]) = ("Other".into(), "".into());
    let server = ModelServer::start([review_of([odd, finding("a", 1, "medium"), bare])]);
    let scratch =
        server.scratch().with_branch("seq 3 > a", &format!("mkdir d; seq 3 > '{ODD_PATH}'; echo 1 > yarn.lock"));
    scratch.shell("vis review --base main --json > ../saved").success();
    scratch
}

fn report(scratch: &Scratch, format: &str) -> Output {
    scratch.vis(&["review", "--from", "../saved", "--format", format]).success()
}

/// The report with one value replaced.
fn spoiled(report: &Value, pointer: &str, value: Value) -> Value {
    let mut copy = report.clone();
    *copy.pointer_mut(pointer).unwrap() = value;
    copy
}

#[test]
#[ignore = "needs scripts/install-ci-tools"]
fn sarif_passes_microsofts_validator_with_githubs_rules() {
    let scratch = saved().env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1");
    let faults = |sarif: &Value| {
        scratch.write("report.sarif", sarif.to_string());
        let mut validator =
            scratch.program(test_tool("ci/node/node_modules/@microsoft/sarif-multitool-linux/Sarif.Multitool"));
        let said = Output::of(validator.args(["validate", "report.sarif", "--rule-kind", "Sarif;Gh"]).spawn().unwrap());
        assert!(said.stdout.contains("Analysis completed"), "{said:?}");
        // Its exit code is 0 either way.
        said.stdout.lines().filter(|line| line.contains(": error ")).map(str::to_owned).collect::<Vec<_>>()
    };
    let sarif = report(&scratch, "sarif").says("not reviewed: yarn.lock (generated)").json();
    assert_eq!(faults(&sarif), [""; 0]);
    assert_ne!(faults(&spoiled(&sarif, "/runs/0/results/0/locations", json!([]))), [""; 0]);
    let results = &sarif["runs"][0]["results"];
    // An unknown level would silence the validator.
    assert_eq!(crate::support::column(results, "level"), json!(["error", "warning", "note"]));
    assert_eq!(
        results[0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "d/n%C3%A9%2C%20x%3A1%20%250A.py"
    );
    assert_eq!(results[0]["fixes"][0]["artifactChanges"][0]["replacements"][0]["insertedContent"]["text"], "x\ny");
}

#[test]
#[ignore = "needs scripts/install-ci-tools"]
fn rdjson_passes_a_validator_of_reviewdogs_format() {
    let scratch = saved();
    let validate = |report: &Value| {
        scratch.write("report.json", report.to_string());
        let mut validator = scratch.program(test_tool("peers/node/bin/node"));
        Output::of(
            validator
                .arg(test_tool("ci/node/node_modules/.bin/rdformat-validator"))
                .arg("report.json")
                .spawn()
                .unwrap(),
        )
    };
    let rdjson = report(&scratch, "rdjson").json();
    validate(&rdjson).success();
    validate(&spoiled(&rdjson, "/diagnostics/0/severity", "FATAL".into())).exits(1);
    let range = json!({"start": {"line": 1}, "end": {"line": 2}});
    assert_eq!(rdjson["diagnostics"][0]["suggestions"], json!([{"range": range, "text": "x\ny"}]));
    assert!(!rdjson.to_string().contains("@octocat"));
}

/// GitLab publishes no validator, so this schema has the rules of its documentation.
#[test]
fn the_code_quality_report_has_what_gitlab_requires() {
    let text = json!({"type": "string", "minLength": 1});
    let lines = json!({"required": ["begin"], "properties": {"begin": {"type": "integer", "minimum": 1}}});
    let path = json!({"type": "string", "not": {"pattern": "^\\.?/"}});
    let schema = json!({"type": "array", "items": {
        "required": ["description", "check_name", "fingerprint", "severity", "location"],
        "properties": {
            "description": text, "check_name": text, "fingerprint": text,
            "severity": {"enum": ["info", "minor", "major", "critical", "blocker"]},
            "location": {"required": ["path", "lines"], "properties": {"path": path, "lines": lines}},
        },
    }});
    let issues = report(&saved(), "gitlab").json();
    jsonschema::validate(&schema, &issues).unwrap();
    assert!(!jsonschema::is_valid(&schema, &spoiled(&issues, "/0/location/path", "./a".into())));
    assert_eq!(issues[0]["location"], json!({"path": ODD_PATH, "lines": {"begin": 1, "end": 2}}));
    // GitLab shows equal fingerprints once, and these two are on one line.
    assert_ne!(issues[1]["fingerprint"], issues[2]["fingerprint"]);
}

/// Reads a line as GitHub's runner does.
fn annotation(line: &str) -> Option<BTreeMap<&str, String>> {
    let (head, message) = line.strip_prefix("::")?.split_once("::")?;
    let (level, properties) = head.split_once(' ')?;
    let data = |text: &str| text.replace("%0D", "\r").replace("%0A", "\n").replace("%25", "%");
    let property = |pair| {
        str::split_once(pair, '=').map(|(name, value)| (name, data(&value.replace("%3A", ":").replace("%2C", ","))))
    };
    properties
        .split(',')
        .map(property)
        .chain([Some(("level", level.into())), Some(("message", data(message)))])
        .collect()
}

#[test]
fn annotations_are_read_back_as_they_were_written() {
    let printed = report(&saved().env("GITHUB_ACTIONS", "true"), "github").stdout;
    let read: Vec<_> = printed.split_terminator(['\r', '\n']).map(|line| annotation(line).unwrap()).collect();
    let expected = json!({
        "level": "error", "file": ODD_PATH, "line": "1", "endLine": "2", "title": "a, b: c", "message": ODD_TEXT.replace('\r', ""),
    });
    assert_eq!((read.len(), json!(read[0])), (3, expected));
    assert_eq!((&*read[2]["level"], &*read[2]["message"]), ("notice", "Other"));
    assert_eq!(annotation("::error file=a, b.py::text"), None);
}

#[test]
fn text_and_markdown_hold_no_command_mention_or_html() {
    let scratch = saved().env("GITHUB_ACTIONS", "true");
    let is_inert = |markdown: &str| {
        let is_html = |event| matches!(event, pulldown_cmark::Event::Html(_) | pulldown_cmark::Event::InlineHtml(_));
        !pulldown_cmark::Parser::new(markdown).any(is_html) && !markdown.contains("@octocat")
    };
    let markdown = report(&scratch, "md").stdout;
    assert!(is_inert(&markdown) && !is_inert(ODD_TEXT), "{markdown}");
    assert!(
        markdown.contains("**high:** a, b: c (`d/né, x:1 %0A.py:1-2`)")
            && markdown.contains("- `yarn.lock`: generated")
    );
    for printed in [markdown, report(&scratch, "text").stdout, report(&scratch, "sarif").stdout] {
        assert!(
            !printed.contains("##[add-mask]") && !printed.lines().any(|line| line.trim_start().starts_with("::error")),
            "{printed}"
        );
    }
    scratch.vis(&["review", "--format", "md", "--json"]).exits(2).says("not JSON");
}
