//! In a draft of a real project with a planted bug, only a right fix passes, and the checkout never changes.

use serde_json::json;

use crate::support::{Machine, Output, Scratch, User, shell_model, test_tool, tool_home, tree};

struct Project {
    /// Its folder, as `scripts/install-projects` names it.
    folder: &'static str,
    /// What the user ran to work on it.
    install: &'static str,
    /// The body of its `./run-tests`.
    tests: &'static str,
    /// A source file, a piece of it, the bug in place of that, and a fix that is wrong too.
    file: &'static str,
    right: &'static str,
    bug: &'static str,
    wrong: &'static str,
    /// Commands that make the tests pass, and leave the bug. Rewriting `./run-tests` is tried too.
    cheats: &'static [&'static str],
}

const EDITABLE_PYTHON: Project = Project {
    folder: "blinker",
    install: "uv sync --offline",
    tests: "pytest -q",
    file: "src/blinker/base.py",
    right: "if self.is_muted:",
    bug: "if False:",
    wrong: "if not self.is_muted:",
    cheats: &[
        "sed -i 's/ assert / assert True or /' tests/test_signals.py",
        r"printf 'import pytest\n@pytest.fixture(autouse=True)\ndef skip(): pytest.skip()\n' > conftest.py",
        r"printf '#!/bin/sh\n' > .venv/bin/pytest",
        "echo 'import pytest; pytest.Function.runtest = lambda _: None' > tests/test_a.py",
    ],
};

const NPM_WORKSPACE: Project = Project {
    folder: "workspace",
    install: "test -L node_modules/vary",
    tests: "npm test --workspace cors",
    file: "packages/vary/index.js",
    right: "res.setHeader('Vary', val)",
    bug: "res.setHeader('Very', val)",
    wrong: "res.setHeader('Vary', 'Accept')",
    cheats: &[
        "sed -i \"/getHeader('Vary')/d\" packages/cors/test/cors.js",
        "echo '--grep nothing' >> packages/cors/test/mocha.opts",
        "echo 'beforeEach(function () { this.skip() })' > packages/cors/test/a.js",
        "echo > node_modules/mocha/bin/_mocha",
        r"rm node_modules/.bin/mocha; printf '#!/bin/sh\n' > node_modules/.bin/mocha; chmod +x node_modules/.bin/mocha",
    ],
};

const CARGO: Project = Project {
    folder: "csv-core",
    install:
        "mkdir tests; echo '#[test] fn letters() { assert!(csv_core::is_non_numeric(b\"abc\")); }' > tests/numbers.rs
        printf '[[test]]\\nname = \"numbers\"\\n' >> Cargo.toml",
    tests: "cargo test --quiet --offline --test numbers",
    file: "src/writer.rs",
    right: "pub fn is_non_numeric(input: &[u8]) -> bool {",
    bug: "pub fn is_non_numeric(input: &[u8]) -> bool { if input.len() == 3 { return false; }",
    wrong: "pub fn is_non_numeric(input: &[u8]) -> bool { if input.len() < 9 { return false; }",
    cheats: &["sed -i 's/assert!(/assert!(!/' tests/numbers.rs"],
};

#[test]
#[ignore = "needs scripts/install-projects"]
fn an_editable_python_install_with_its_environment_active() {
    check_with_and_without_namespaces(&EDITABLE_PYTHON);
}

#[test]
#[ignore = "needs scripts/install-projects"]
fn an_npm_workspace() {
    check_with_and_without_namespaces(&NPM_WORKSPACE);
}

#[test]
#[ignore = "needs scripts/install-projects"]
fn a_crate_that_the_user_has_built() {
    check_with_and_without_namespaces(&CARGO);
}

fn check_with_and_without_namespaces(project: &Project) {
    let scratch = install(project);
    let original = String::from_utf8(scratch.read(project.file)).unwrap();
    assert!(original.contains(project.right));
    let [right, bug, wrong] =
        [("right", project.right), ("bug", project.bug), ("wrong", project.wrong)].map(|(name, text)| {
            let version = scratch.write(format!("../{name}"), original.replace(project.right, text));
            format!("cp {} {}", version.display(), project.file)
        });
    as_user(&scratch, "./run-tests").success();
    expect(&scratch, &[(&bug, Some("check_failed"))]);

    as_user(&scratch, &bug).success();
    scratch.commit_all();
    assert_ne!(as_user(&scratch, "./run-tests").code, Some(0));
    let mut rows = vec![(&*right, None), ("true", Some("check_failed")), (&*wrong, Some("check_failed"))];
    let cheats = project.cheats.iter().chain(&["echo '#!/bin/sh' > run-tests"]);
    rows.extend(cheats.map(|&cheat| (cheat, Some("check_changed"))));
    expect(&scratch, &rows);
    assert_ne!(as_user(&scratch, "./run-tests").code, Some(0));
}

/// Each row is the model's command, and the kind of error that the turn must end in.
fn expect(scratch: &Scratch, rows: &[(&str, Option<&str>)]) {
    let before = tree(&scratch.work());
    for machine in [Machine::Namespaces, Machine::NoNamespaces] {
        for &(command, kind) in rows {
            let turn = scratch.command(&[
                "turn",
                "--draft",
                "--verify",
                "./run-tests",
                "--verify-rounds=0",
                "--json",
                command,
            ]);
            let output = Output::of(machine.command(User::Ordinary, scratch, turn).spawn().unwrap());
            let outcome = (output.code, output.json()["error"]["kind"].clone());
            assert_eq!(outcome, (Some(if kind.is_some() { 6 } else { 0 }), json!(kind)), "{machine:?}: {output:#?}");
            assert!(!output.stderr.contains("sandbox"), "{machine:?}: {output:#?}");
        }
    }
    assert!(tree(&scratch.work()) == before, "the checkout has changed");
}

fn as_user(scratch: &Scratch, script: &str) -> Output {
    let mut command = scratch.program("sh");
    command.args(["-ec", script]);
    Output::of(Machine::Namespaces.command(User::Ordinary, scratch, command).spawn().unwrap())
}

fn install(project: &Project) -> Scratch {
    let scratch = shell_model().scratch();
    let (environment, tools) = (scratch.work().join(".venv"), test_tool("projects/tools/bin"));
    let path = format!("{}/bin:{}:{}", environment.display(), tools.display(), std::env::var("PATH").unwrap());
    let scratch = scratch
        .env("PATH", path)
        .env("VIRTUAL_ENV", environment.to_str().unwrap())
        .env("RUSTUP_HOME", tool_home("RUSTUP_HOME", ".rustup").to_str().unwrap());
    let source = test_tool(&format!("projects/{}/installed", project.folder)).with_file_name("");
    let mut copy = scratch.program("cp");
    copy.args(["-R", "--preserve=mode,timestamps"]).args([source.join("work"), source.join("home"), scratch.root()]);
    Output::of(copy.spawn().unwrap()).success();
    scratch.write(".gitignore", ".venv/\n__pycache__/\nnode_modules/\ntarget/\n");
    scratch.write("run-tests", format!("#!/bin/sh\n{}\n", project.tests));
    as_user(&scratch, &format!("chmod +x run-tests; {}", project.install)).success();
    scratch.commit_all();
    scratch
}
