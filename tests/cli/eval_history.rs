//! `vis eval from-git`, on made-up commits and on the successive releases of real packages.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::support::{ModelServer, Reply, Scratch, Wire, column, test_tool, tree};

fn commit(scratch: &Scratch, message: &str, files: &[(&str, &str)]) {
    for (path, text) in files {
        scratch.write(path, text);
    }
    scratch.git(&["add", "-A"]);
    scratch.git(&["commit", "-q", "-m", message]);
}

fn subjects(tasks: &[Value]) -> Vec<&str> {
    tasks.iter().map(|task| task["prompt"].as_str().unwrap().lines().last().unwrap()).collect()
}

/// Commits every release of each package in order, each package in a folder of its own.
fn commit_releases(scratch: &Scratch) {
    let script = format!(
        r#"set -e; git init -q; printf '.venv/\n__pycache__/\n' > .gitignore
        python3 -m venv --without-pip .venv
        for package in cachetools inflection parse; do
            for version in $(ls '{releases}'/$package); do
                rm -rf $package; cp -R '{releases}'/$package/$version $package
                git add -A; git -c user.name=test -c user.email=test@example.com commit -qm "Release $package $version"
            done
        done"#,
        releases = test_tool("releases").display()
    );
    scratch.shell(&script).success();
    install_pytest(scratch);
}

fn install_pytest(scratch: &Scratch) {
    let installed = test_tool("releases/site-packages");
    let copy =
        format!("cp -R '{0}'/. .venv/lib/python*/site-packages && cp '{0}'/bin/pytest .venv/bin", installed.display());
    scratch.shell(&copy).success();
}

#[test]
#[ignore = "needs scripts/install-releases"]
fn the_true_patches_pass_every_task_of_a_real_history_and_doing_nothing_passes_none() {
    let scratch = Scratch::new();
    commit_releases(&scratch);
    let before = tree(&scratch.work());
    let made = scratch.vis(&["eval", "from-git"]).success();
    println!("{}", made.stderr);
    let tasks = made.json_lines();
    assert!(tasks.len() >= 10, "{made:#?}");
    scratch.write("../tasks.jsonl", &made.stdout);

    let patch_of = |task: &Value| {
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let mut diff =
            vec!["diff".into(), "--no-renames".into(), text(&task["ref"]), text(&task["hidden_ref"]), "--".into()];
        diff.extend(task["hidden"].as_array().unwrap().iter().map(|path| format!(":!{}", text(path))));
        let patch = scratch.git(&diff.iter().map(String::as_str).collect::<Vec<_>>());
        (text(&task["prompt"]), scratch.write(format!("../{}.patch", text(&task["id"])), patch))
    };
    let patches: HashMap<_, _> = tasks.iter().map(patch_of).collect();
    let server = ModelServer::answering(Wire::Chat, move |request| {
        if request.body["model"] == "idle" || !request.tool_results().is_empty() {
            return Reply::text("Done.");
        }
        Reply::call("bash", json!({"command": format!("git apply {}", patches[&request.user_texts()[0]].display())}))
    });
    let scratch = server.serve_for(scratch);
    let models = ["-m", "openai-compatible/replay", "-m", "openai-compatible/idle"];
    let result = scratch.vis(&[&["eval", "../tasks.jsonl", "--json"][..], &models].concat()).success().json();
    assert_eq!(column(&result["results"], "runs"), json!([tasks.len(), tasks.len()]));
    assert_eq!(column(&result["results"], "passed"), json!([tasks.len(), 0]), "{result:#}");
    assert!(tree(&scratch.work()) == before, "the checkout has changed");
}

#[test]
fn each_skipped_commit_has_its_reason_and_old_code_is_confined() {
    let scratch = Scratch::new().env("VIS_ALLOW", "all");
    scratch.git(&["init", "-q"]);
    let outside = scratch.root().join("home/written");
    let wants = |number: u32| format!("touch {} 2>/dev/null; grep -x {number} value\n", outside.display());
    commit(&scratch, "Start", &[("value", "1\n"), ("tests/check.sh", &wants(1))]);
    commit(&scratch, "Make it 2\n\nSigned-off-by: test", &[("value", "2\n"), ("tests/check.sh", &wants(2))]);
    commit(&scratch, "Only code", &[("other", "")]);
    commit(&scratch, "Only tests", &[("tests/data", ""), ("README.md", "")]);
    commit(&scratch, "Tidy", &[("other", "tidy"), ("tests/data", "tidy")]);
    commit(&scratch, "Break", &[("value", "0\n"), ("tests/check.sh", "echo the cause; false\n")]);
    commit(&scratch, "Make it 3", &[("value", "3\n"), ("tests/check.sh", &wants(3))]);

    scratch.vis(&["eval", "from-git"]).exits(3).says("4 skipped: no test command found").says("--verify names");
    let from_git =
        |args: &[&str]| scratch.vis(&[&["eval", "from-git", "--verify", "sh tests/check.sh"], args].concat());
    let made = from_git(&[]).success().says("2 tasks from 7 commits").says("1 skipped: no parent");
    let made = made.says("1 skipped: no test added or changed").says("1 skipped: no code changed");
    let made = made.says("(Tidy): the tests pass without").says("(Break): the tests fail with").says("the cause");
    let tasks = made.json_lines();
    assert_eq!(subjects(&tasks), ["Make it 3", "Make it 2"]);
    assert_eq!(tasks[0]["ref"], scratch.git(&["rev-parse", "HEAD~"]).trim());
    assert_eq!(tasks[0]["hidden"], json!(["tests/check.sh"]));
    assert!(!outside.exists());

    assert_eq!(
        subjects(&from_git(&["--limit", "1"]).success().says("6 older commits untried").json_lines()),
        ["Make it 3"]
    );
    assert_eq!(subjects(&from_git(&["HEAD~6..HEAD~"]).success().json_lines()), ["Make it 2"]);
    from_git(&["no-such-branch"]).exits(3).says("cannot list the commits");
    from_git(&["--setup", "echo no network; false"]).exits(3).says("the tests cannot be run").says("no network");
}

#[test]
#[ignore = "needs scripts/install-releases"]
fn python_tests_run_with_unittest_or_with_pytest_on_the_files_that_work() {
    let scratch = Scratch::new();
    scratch.shell("git init -q && python3 -m venv --without-pip .venv").success();
    let test = "import unittest, shop\nclass Price(unittest.TestCase):\n    def test(self): assert shop.price == 2\n";
    commit(&scratch, "Start", &[(".gitignore", ".venv/\n__pycache__/\n"), ("shop.py", "price = 1\n")]);
    let broken = ("tests/broken_test.py", "import missing\n");
    commit(&scratch, "Add a test that only pytest finds", &[broken]);
    commit(&scratch, "Raise the price", &[("shop.py", "price = 2\n"), ("tests/test_price.py", test)]);
    let command = || scratch.vis(&["eval", "from-git", "--jq", ".verify[]"]).success().stdout;
    assert_eq!(command(), ".venv/bin/python -m unittest discover -s tests\n");
    install_pytest(&scratch);
    assert_eq!(command(), ".venv/bin/python -m pytest -q tests/test_price.py\n");
}

#[cfg(target_os = "linux")]
mod installed_projects {
    use super::*;
    use crate::support::{Machine, Output, User, shell_model};

    /// The project gets a bug, and then a commit that mends it and adds a test. `edit` is the bug, as sed takes it.
    fn check(folder: &str, install: &str, file: &str, edit: &str, test: (&str, &str), command: &str) {
        let scratch = shell_model().scratch();
        let path = format!("{}:{}", test_tool("projects/tools/bin").display(), std::env::var("PATH").unwrap());
        let scratch = scratch.env("PATH", path);
        let source = test_tool(&format!("projects/{folder}"));
        scratch.write(".gitignore", ".venv/\n__pycache__/\nnode_modules/\n");
        let copy = format!("cp -Rp '{0}'/work '{0}'/home .. && {install} && cp {file} ../right", source.display());
        scratch.shell(&format!("{copy} && sed -i '{edit}' {file}")).success();
        scratch.commit_all();
        let right = String::from_utf8(scratch.read("../right")).unwrap();
        commit(&scratch, "Mend it", &[(file, &right), test]);
        scratch.write("../right", right);

        for machine in [Machine::Namespaces, Machine::NoNamespaces] {
            let vis = |args: &[&str]| {
                Output::of(machine.command(User::Root, &scratch, scratch.command(args)).spawn().unwrap())
            };
            let mut task = vis(&["eval", "from-git"]).success().json();
            assert_eq!(task["verify"], json!([command]));
            // The installed project alone must lead to the draft.
            task["verify"] = command.trim_start_matches("PYTHONPATH=src${PYTHONPATH:+:$PYTHONPATH} ").into();
            let prompts = [format!("cp {}/right {file}", scratch.root().display()), format!("echo >> {file}")];
            let lines = prompts.map(|prompt| {
                (task["id"], task["prompt"]) = (Value::Null, prompt.into());
                format!("{task}\n")
            });
            scratch.write("../tasks.jsonl", lines.concat());
            let result = vis(&["eval", "../tasks.jsonl", "--verify-rounds=0", "--jq", ".tasks[].runs[].outcome"]);
            assert_eq!(result.success().stdout, "passed\nfailed\n", "{machine:?}");
        }
    }

    #[test]
    #[ignore = "needs scripts/install-projects"]
    fn an_editable_install_in_an_ignored_environment() {
        let (file, edit) = ("src/blinker/base.py", "s/if self.is_muted:/if False:/");
        let test = ("tests/test_new.py", "import blinker\n\ndef test_import():\n    assert blinker.signal\n");
        let command = "PYTHONPATH=src${PYTHONPATH:+:$PYTHONPATH} .venv/bin/python -m pytest -q";
        check("blinker", "uv sync --offline", file, edit, test, command);
    }

    #[test]
    #[ignore = "needs scripts/install-projects"]
    fn an_npm_workspace_with_its_node_modules() {
        let (file, edit) = ("packages/vary/index.js", "s/setHeader(.Vary., val)/setHeader(\"Very\", val)/");
        let test = ("packages/cors/test/new.js", "it('loads', function () { require('vary') })\n");
        check("workspace", "test -L node_modules/vary", file, edit, test, "cd packages/cors && npm test");
    }
}
