//! The recipes in the docs and the CI examples, run as they are written, and vis as a container runs it.

use serde_json::json;

use crate::support::{ModelServer, Output, Reply, Scratch, Wire, column, finding, review_of, test_tool};

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/ci");

fn recipe(heading: &str) -> String {
    let section = include_str!("../../docs/recipes.md").split(&format!("## {heading}\n")).nth(1).unwrap();
    format!("set -e -o pipefail\n{}", section.split("```sh\n").nth(1).unwrap().split("```").next().unwrap())
}

/// The lines of an example that run vis or git.
fn commands(example: &str) -> Vec<String> {
    let text = std::fs::read_to_string(format!("{EXAMPLES}/{example}")).unwrap();
    let lines = text.lines().map(|line| line.trim().trim_start_matches("- ").trim_start_matches("run: "));
    lines.filter(|line| line.starts_with("vis ") || line.starts_with("git ")).map(str::to_owned).collect()
}

fn project(server: &ModelServer) -> Scratch {
    let path = format!("{}:{}", std::env::var("PATH").unwrap(), test_tool("shell/bin").display());
    let scratch = server.scratch().env("PATH", path);
    scratch.shell(&format!("cp {EXAMPLES}/*.json .")).success();
    scratch.commit_all();
    scratch.write("answer", "41\n");
    scratch.commit_all();
    scratch
}

fn labeller() -> ModelServer {
    ModelServer::answering(Wire::Chat, |request| {
        Reply::text(
            json!({"label": if request.user_texts()[0].contains("crash") { "bug" } else { "question" }}).to_string(),
        )
    })
}

fn write_jobs(scratch: &Scratch) {
    scratch.write("jobs.jsonl", (0..20).map(|number| format!("question {number}\n")).collect::<String>());
}

#[test]
#[ignore = "needs scripts/install-shell-tools"]
fn a_review_passes_or_fails_the_job() {
    let server = ModelServer::start(["low", "high"].map(|severity| review_of([finding("answer", 1, severity)])));
    let scratch = project(&server);
    scratch.shell(&recipe("Review a diff")).success();
    assert!(server.requests()[0].user_texts()[0].contains("+41"));
    assert!(
        scratch
            .shell(&format!("rm review.json; {}", recipe("Review a diff")))
            .exits(6)
            .stdout
            .starts_with("answer:1: high")
    );
}

#[test]
#[ignore = "needs scripts/install-shell-tools"]
fn a_fix_ends_in_a_patch() {
    let server =
        ModelServer::start([Reply::call("bash", json!({"command": "echo 42 > answer"})), Reply::text("Done.")]);
    let scratch = project(&server);
    scratch.shell("echo 'grep -q 42 answer' > run-tests; chmod +x run-tests").success();
    scratch.shell(&recipe("Fix the build")).success();
    scratch.shell("! ./run-tests && git apply fix.patch && ./run-tests").success();
}

#[test]
#[ignore = "needs scripts/install-shell-tools"]
fn a_thousand_items_are_labelled_once() {
    let server = labeller();
    let scratch = project(&server);
    let title = |number: u32| if number.is_multiple_of(10) { "a crash" } else { "how?" };
    let reports: Vec<_> = (0..1000).map(|number| json!({"number": number, "title": title(number)})).collect();
    scratch.write("reports.json", json!(reports).to_string());
    for _ in 0..2 {
        scratch.shell(&recipe("Triage many items")).success();
        assert_eq!(scratch.shell("grep -c '0.bug$' labels.tsv; wc -l < labels.tsv").stdout, "100\n1000\n");
    }
    assert_eq!(server.requests().len(), 1000);
}

#[test]
#[ignore = "needs scripts/install-shell-tools"]
fn shards_end_in_one_store() {
    let server = labeller();
    let scratch = project(&server);
    write_jobs(&scratch);
    scratch.shell(&recipe("Spread shards")).success();
    assert_eq!(scratch.vis(&["sessions", "list", "--all", "--jq", "length"]).stdout, "20\n");
    assert_eq!(server.requests().len(), 20);
}

#[test]
#[ignore = "needs scripts/install-shell-tools"]
fn the_commands_of_the_sharded_workflow_work() {
    let server = labeller();
    let scratch = project(&server).env("GITHUB_RUN_ID", "7");
    write_jobs(&scratch);
    let commands = commands("github-shards.yml");
    let (shard, merge) = (commands[..2].join(" && "), commands[2..].join(" && "));
    (1..=4).for_each(|number| {
        drop(scratch.shell(&format!("export SHARD={number} VIS_HOME=../{number}; {shard}")).success())
    });
    scratch.shell(&merge).success();
    let report = String::from_utf8(scratch.read("report.html")).unwrap();
    assert!((0..20).all(|number| report.contains(&format!("question {number}<"))));
}

#[test]
#[ignore = "needs scripts/install-shell-tools"]
fn the_projects_workflows_are_valid() {
    let workflows = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.github/workflows")).unwrap();
    let workflows = workflows.map(|entry| entry.unwrap().path());
    Output::of(Scratch::new().program(test_tool("shell/bin/actionlint")).args(workflows).spawn().unwrap()).success();
}

#[test]
#[cfg(target_os = "linux")]
fn the_binary_is_position_independent() {
    let scratch = Scratch::new();
    let mut check = scratch.program(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/check-installs"));
    check.args(["--binary", env!("CARGO_BIN_EXE_vis"), "position_independent"]);
    Output::of(check.spawn().unwrap()).success();
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs user namespaces and openssl"]
fn vis_runs_in_a_bare_container() {
    let scratch = Scratch::new();
    let mut check = scratch.program(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/check-installs"));
    check.args(["--binary", env!("CARGO_BIN_EXE_vis"), "no_home", "localhost", "no_bundle", "pid_1"]);
    Output::of(check.spawn().unwrap()).success();
}

#[test]
#[ignore = "needs scripts/install-shell-tools"]
fn swe_bench_gets_a_patch_for_each_instance_and_an_outage_is_run_again() {
    let edit = "git log --all --oneline | wc -l > commits; echo 42 > answer";
    let server = ModelServer::start([Reply::call("bash", json!({"command": edit})), Reply::text("Done.")]);
    server.push(Reply::error(400, "not now"));
    server.push(Reply::call("give_up", json!({"reason": "unclear"})));
    let scratch = project(&server).env("GIT_ALLOW_PROTOCOL", "file");
    let base = scratch.git(&["rev-parse", "HEAD"]);
    scratch.write("answer", "the true fix\n");
    scratch.commit_all();
    scratch.shell("git clone -q . ../hub/acme/shop; git config --global url.file://$PWD/../hub/.insteadOf https://github.com/").success();
    let statement = "/answer is \"wrong\"\r\n$(touch ran) \\n";
    let row = |id| json!({"instance_id": id, "repo": "acme/shop", "base_commit": base.trim(), "problem_statement": statement});
    scratch.write(
        "instances.jsonl",
        ["acme__shop-1", "acme__shop-2", "acme__shop-3"].map(|id| format!("{}\r\n\n", row(id))).concat(),
    );

    let predict = || {
        scratch
            .shell(&format!("{{ {} }} >&2; cat predictions.jsonl", recipe("Predict for SWE-bench")))
            .success()
            .json_lines()
    };
    let first = json!(predict());
    assert_eq!(column(&first, "instance_id"), json!(["acme__shop-1", "acme__shop-3"]));
    assert_eq!(first[1], json!({"instance_id": "acme__shop-3", "model_name_or_path": "vis", "model_patch": ""}));
    assert_eq!(server.requests()[0].user_texts()[0].trim_end(), statement);
    server.push(Reply::text("Done."));
    assert_eq!((predict().len(), server.requests().len()), (3, 5));

    scratch.write("../model.patch", first[0]["model_patch"].as_str().unwrap());
    let applied = scratch.shell("git checkout -q HEAD~ && git apply ../model.patch && cat answer commits").success();
    assert_eq!(applied.stdout, "42\n1\n");
}
