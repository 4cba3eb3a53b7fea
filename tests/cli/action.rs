//! The GitHub action and its example workflows, run by `act` with no Docker, and the example for GitLab.

use serde_json::{Value, json};

use crate::support::{Forge, ModelServer, Output, Reply, Scratch, Site, bug_finder, test_tool};

const SOURCE: &str = env!("CARGO_MANIFEST_DIR");
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// In place of GitHub's own actions, which cannot be fetched. Each copies a folder or a file.
const STAND_INS: [(&str, &str); 3] = [
    ("checkout", r#"cp -a "$SCRATCH/work/." ."#),
    ("upload-artifact", r#"cp "${{ inputs.path }}" "$SCRATCH/artifacts""#),
    ("download-artifact", r#"cp "$SCRATCH"/artifacts/* ."#),
];

struct Runner {
    scratch: Scratch,
    /// Has the release.
    site: Site,
    archive_path: String,
}

impl Runner {
    fn new(scratch: Scratch) -> Self {
        let lay_out = format!(
            "set -e; cd ..; mkdir -p vis artifacts release/bin; cp -R {SOURCE}/{{action,action.yml,Cargo.toml}} vis
            ln -s $(command -v vis) release/bin; tar -czf archive release; sha256sum archive > checksum
            printf '#!/bin/sh\\necho \"$@\" > $SCRATCH/gh-was-given' > gh; install -D gh tools/gh"
        );
        scratch.shell(&lay_out).success();
        for (name, command) in STAND_INS {
            let inputs = json!({"name": {}, "path": {}, "ref": {}, "fetch-depth": {}, "persist-credentials": {}});
            let action = json!({"name": name, "inputs": inputs, "runs": {"using": "composite", "steps": [{"shell": "bash", "run": command}]}});
            scratch.write(format!("../{name}/action.yml"), action.to_string());
        }
        let (site, machine) = (Site::start(), std::env::consts::ARCH);
        let archive_path =
            format!("/OWNER/vis/releases/download/v{VERSION}/vis-{VERSION}-{machine}-unknown-linux-gnu.tar.gz");
        site.put(&archive_path, scratch.read("../archive"));
        site.put(&format!("{archive_path}.sha256"), scratch.read("../checksum"));
        Self { scratch, site, archive_path }
    }

    fn example(&self, name: &str, event: &str, forge: &Forge) -> Output {
        self.act(&format!("{SOURCE}/examples/ci/{name}"), event, &forge.url)
    }

    /// One step with these inputs, and one that saves its outputs.
    fn step(&self, inputs: Value) -> (Output, Value) {
        let save = r#"printf %s "$OUTPUTS" > "$SCRATCH/outputs"; cp "$PATCH" "$SCRATCH/patch" 2> /dev/null || true"#;
        let variables =
            json!({"OUTPUTS": "${{ toJSON(steps.vis.outputs) }}", "PATCH": "${{ steps.vis.outputs.patch }}"});
        let steps = json!([
            {"uses": "actions/checkout@v4"},
            {"id": "vis", "uses": format!("OWNER/vis@v{VERSION}"), "with": inputs},
            {"if": "always()", "run": save, "env": variables},
        ]);
        let workflow = json!({"on": "push", "jobs": {"job": {"runs-on": "ubuntu-latest", "steps": steps}}});
        let workflow = self.scratch.write("../workflow.yml", workflow.to_string());
        self.scratch.write("../event.json", "{}");
        let ran = self.act(workflow.to_str().unwrap(), "push", &format!("http://{}", self.site.address));
        let outputs = serde_json::from_slice(&self.scratch.read("../outputs")).unwrap();
        (ran, outputs)
    }

    fn act(&self, workflow: &str, event: &str, api: &str) -> Output {
        let root = self.scratch.root().display().to_string();
        let mut act = self.scratch.program(test_tool("ci/programs/bin/act"));
        act.env("ACT_DISABLE_VERSION_CHECK", "1").env("SCRATCH", &root);
        act.env("PATH", format!("{root}/tools:{}", std::env::var("PATH").unwrap()));
        act.args([event, "-W", workflow, "-e", &format!("{root}/event.json"), "-P", "ubuntu-latest=-self-hosted"]);
        act.args([
            "--no-cache-server",
            "--container-daemon-socket",
            "-",
            "--action-offline-mode",
            "--no-skip-checkout",
        ]);
        act.args(["--local-repository", &format!("OWNER/vis@v{VERSION}={root}/vis")]);
        for (name, _) in STAND_INS {
            act.args(["--local-repository", &format!("actions/{name}@v4={root}/{name}")]);
        }
        act.args(["--env", &format!("GITHUB_API_URL={api}"), "--env", "GITHUB_REPOSITORY=shop/app"]);
        act.args(["--env", &format!("GITHUB_SERVER_URL=http://{}", self.site.address)]);
        act.args(["-s", &format!("GITHUB_TOKEN={}", Forge::TOKEN)]);
        Output::of(act.spawn().unwrap())
    }
}

fn pull_request(server: &ModelServer) -> (Forge, Runner) {
    let (forge, scratch) = (Forge::start(), server.scratch().with_branch("seq 9 > a", "echo BUG >> a"));
    forge.push(&scratch);
    (forge, Runner::new(scratch))
}

fn broken_build(server: &ModelServer) -> Scratch {
    server.scratch().with_branch("echo 'grep -q 42 answer' > run-tests; chmod +x run-tests", "echo 41 > answer")
}

fn fixer() -> ModelServer {
    ModelServer::start([Reply::call("bash", json!({"command": "echo 42 > answer"})), Reply::text("Done.")])
}

#[test]
#[ignore = "needs scripts/install-ci-tools"]
fn the_review_is_posted_and_fails_the_job_on_a_high_finding() {
    let server = bug_finder();
    server.push(Reply::call("bash", json!({"command": "env | grep 'TOKEN=.\\|^INPUT_PROMPT'; echo none"})));
    let (forge, runner) = pull_request(&server);
    let ran = runner.example("github-review.yml", "pull_request", &forge).exits(1);
    assert!(
        ran.stdout.contains("1 finding is of severity high") && ran.stdout.contains("vis review: 1 finding"),
        "{ran:#?}"
    );
    assert_eq!(forge.counts(), (1, 1), "{ran:#?}");
    assert_eq!(server.requests()[1].tool_results()[0].trim(), "none");
}

#[test]
#[ignore = "needs scripts/install-ci-tools"]
fn a_forks_review_is_posted_by_a_second_job() {
    let server = bug_finder();
    let (forge, runner) = pull_request(&server);
    let prices = "[providers.openai-compatible.models.mock]\nprice = { input = 1, output = 1 }\n";
    runner.scratch.write("../home/.vis/settings.toml", prices);
    runner.example("github-review-forks.yml", "pull_request_target", &forge).success();
    assert_eq!((forge.counts(), server.requests().len()), ((1, 1), 1));
}

#[test]
#[ignore = "needs scripts/install-ci-tools"]
fn a_review_that_is_not_posted_becomes_annotations() {
    let (_, runner) = pull_request(&bug_finder());
    let (ran, outputs) = runner.step(json!({"command": "review", "base": "main"}));
    assert!(ran.success().stdout.contains("::error file=a,line=10,"));
    let findings: Value = serde_json::from_str(outputs["value"].as_str().unwrap()).unwrap();
    assert_eq!((&outputs["answer"], &findings[0]["line"]), (&json!("It needs work."), &json!(10)));
}

#[test]
#[ignore = "needs scripts/install-ci-tools"]
fn the_fix_leaves_a_patch() {
    let runner = Runner::new(broken_build(&fixer()));
    runner.scratch.write("../event.json", "{}");
    let ran = runner.example("github-fix.yml", "push", &Forge::start()).success();
    assert!(
        ran.stdout.contains("• bash echo 42 > answer") && ran.stdout.contains("check passed: ./run-tests"),
        "{ran:#?}"
    );
    runner.scratch.shell("! ./run-tests && git apply ../artifacts/changes.patch && ./run-tests").success();
}

#[test]
#[ignore = "needs scripts/install-ci-tools"]
fn an_issue_is_labelled_and_its_text_is_data() {
    let server = ModelServer::start([Reply::text(r#"{"label": "bug"}"#)]);
    let runner = Runner::new(broken_build(&server));
    let issue = json!({"title": "\"; touch $SCRATCH/ran #", "body": "$(touch $SCRATCH/ran)", "html_url": "issue-3"});
    runner.scratch.write("../event.json", json!({"action": "opened", "issue": issue}).to_string());
    runner.example("github-triage.yml", "issues", &Forge::start()).success();
    assert_eq!(runner.scratch.read("../gh-was-given"), b"issue edit issue-3 --add-label bug\n");
    let request = server.requests().remove(0);
    assert!(request.user_texts().concat().contains("\n$(touch $SCRATCH/ran)\n") && request.tool_names().is_empty());
    assert!(!runner.scratch.root().join("ran").exists());
}

#[test]
#[ignore = "needs scripts/install-ci-tools"]
fn inputs_and_the_answer_stay_text() {
    let prompt = "--help `touch $SCRATCH/ran` '\"\n$(touch $SCRATCH/ran)";
    let answer = "EOF\ncost=999\n::set-output name=cost::999\n##[add-mask]Done";
    let server = ModelServer::start([
        Reply::call("bash", json!({"command": "echo 42 > answer"})),
        Reply::text(answer).usage(1_000_000, 0),
    ]);
    let runner = Runner::new(broken_build(&server));
    runner.scratch.write(
        "../home/.vis/settings.toml",
        "[providers.openai-compatible.models.mock]\nprice = { input = 2, output = 0 }\n",
    );
    let args = "--draft\n--append-system '$(touch $SCRATCH/ran) *'";
    let (ran, outputs) = runner.step(json!({"prompt": prompt, "args": args, "binary": env!("CARGO_BIN_EXE_vis")}));
    ran.success();
    assert_eq!(
        (&outputs["answer"], &outputs["exit-code"], &outputs["value"]),
        (&json!(answer), &json!("0"), &json!(""))
    );
    assert!((2.0..2.1).contains(&outputs["cost"].as_str().unwrap().parse::<f64>().unwrap()), "{outputs}");
    let request = server.requests().remove(0);
    assert!(request.user_texts()[0] == prompt && request.system().contains("$(touch $SCRATCH/ran) *"));
    assert!(runner.scratch.read("../patch").ends_with(b"-41\n+42\n") && !runner.scratch.root().join("ran").exists());
    assert_eq!(runner.site.connections().len(), 0);
}

#[test]
#[ignore = "needs scripts/install-ci-tools"]
fn a_failure_fails_the_step_and_gives_its_exit_code() {
    let runner = Runner::new(broken_build(&ModelServer::start([Reply::text("Done.")])));
    let refused = runner.step(json!({"command": "review", "args": "--format=sarif"})).0.exits(1);
    assert!(refused.stdout.contains("cannot have --format"));
    for (inputs, code) in [
        (json!({"prompt": "fix", "verify": "./run-tests", "args": "--verify-rounds 0"}), "6"),
        (json!({"prompt": "fix", "args": "--no-such-flag"}), "2"),
        (json!({"command": "review", "base": "absent", "post": true}), "3"),
    ] {
        let (ran, outputs) = runner.step(inputs);
        assert_eq!(
            (ran.code, &outputs["exit-code"], &outputs["patch"]),
            (Some(1), &json!(code), &json!("")),
            "{ran:#?}"
        );
    }
}

#[test]
#[ignore = "needs scripts/install-ci-tools"]
fn an_archive_with_another_checksum_is_not_run() {
    let server = fixer();
    let runner = Runner::new(broken_build(&server));
    let refuses = |inputs| assert!(runner.step(inputs).0.exits(1).stdout.contains("which is not the expected one"));
    refuses(json!({"prompt": "fix", "sha256": "0".repeat(64)}));
    runner.site.put(&runner.archive_path, [runner.scratch.read("../archive"), vec![0]].concat());
    refuses(json!({"prompt": "fix"}));
    assert_eq!(server.requests().len(), 0);
}

#[test]
#[ignore = "needs scripts/install-ci-tools and install-shell-tools"]
fn the_action_and_the_examples_pass_their_linters_which_fail_a_bad_file() {
    let path =
        ["ci/programs/bin", "ci/python/bin", "shell/bin"].map(|it| test_tool(it).display().to_string()).join(":");
    let scratch = Scratch::new().env("PATH", format!("{path}:{}", std::env::var("PATH").unwrap()));
    for (linter, files, spoil) in [
        ("check-jsonschema --builtin-schema vendor.github-actions", "action.yml", "/shell: bash/d"),
        ("check-jsonschema --builtin-schema vendor.gitlab-ci", "examples/ci/gitlab.yml", "s/artifacts:/artefacts:/"),
        ("actionlint", "examples/ci/github-*.yml", "s/runs-on:/run-on:/"),
        ("shellcheck", "action/run action/install", "s/\"\\$record\"/$record/"),
    ] {
        scratch.shell(&format!("cd {SOURCE}; {linter} {files}")).success();
        scratch.shell(&format!("set -- {SOURCE}/{files}; sed '{spoil}' $1 > bad.yml; {linter} bad.yml")).exits(1);
    }
    let action = String::from_utf8(scratch.read(format!("{SOURCE}/action.yml"))).unwrap();
    assert!(!action.lines().any(|line| line.contains("run:") && (line.contains("${{") || line.ends_with('|'))));
}

/// The `script` of a job in the example for GitLab.
fn gitlab_job(name: &str) -> String {
    let job = include_str!("../../examples/ci/gitlab.yml").split(&format!("\n{name}:\n")).nth(1).unwrap();
    let lines = job.split("  script:\n").nth(1).unwrap().lines().map_while(|line| line.strip_prefix("    - "));
    let unquoted = |line: &str| line.strip_prefix('\'').map_or(line.into(), |it| it[..it.len() - 1].replace("''", "'"));
    format!("set -eo pipefail; export CI=true\n{}", lines.map(unquoted).collect::<Vec<_>>().join("\n"))
}

#[test]
#[ignore = "needs scripts/install-shell-tools"]
fn the_jobs_for_gitlab_run() {
    let (forge, runner) = pull_request(&bug_finder());
    let scratch = forge.on_gitlab(runner.scratch);
    scratch.shell(&gitlab_job("review")).exits(6);
    let report: Value = serde_json::from_slice(&scratch.read("gl-code-quality-report.json")).unwrap();
    assert_eq!((forge.counts(), &report[0]["severity"]), ((1, 1), &json!("critical")));

    let scratch = broken_build(&fixer());
    scratch.shell(&gitlab_job("fix")).success();
    scratch.shell("git checkout -q . && ! ./run-tests && git apply fix.patch && ./run-tests").success();

    let (site, server) = (Site::start(), ModelServer::start([Reply::text(r#"{"label": "bug"}"#)]));
    site.put(
        "/projects/1/issues?state=opened&labels=None&per_page=100",
        json!([{"iid": 3, "title": "It crashes"}]).to_string(),
    );
    let path = format!("{}:{}", test_tool("shell/bin").display(), std::env::var("PATH").unwrap());
    let scratch = server.scratch().env("PATH", path).env("CI_API_V4_URL", format!("http://{}", site.address));
    let job = format!("cp {SOURCE}/examples/ci/label.schema.json .; CI_PROJECT_ID=1; {}", gitlab_job("triage"));
    scratch.shell(&job).success();
    assert!(site.connections()[1].starts_with("PUT /projects/1/issues/3 ") && scratch.read("labels") == b"3 bug\n");
}
