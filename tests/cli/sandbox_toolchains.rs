//! The usual test runners work at the default level, with their homes and caches read-only.

use std::path::PathBuf;

use crate::support::{Scratch, test_tool};
use crate::tools_driver::{bash, run_confined};

fn folder(variable: &str, in_home: &str) -> PathBuf {
    std::env::var_os(variable).map_or_else(|| std::env::home_dir().unwrap().join(in_home), PathBuf::from)
}

#[track_caller]
fn passes(scratch: &Scratch, command: &str, saying: &str) {
    let turn = run_confined(scratch, &[bash(command)]);
    let output = turn.calls[0].ok();
    assert!(output.contains(saying), "{output}");
    assert_eq!(turn.warnings(), "", "{output}");
}

#[test]
fn cargo_test_builds_with_a_dependency_from_the_registry() {
    let [cargo, rustup] = [("CARGO_HOME", ".cargo"), ("RUSTUP_HOME", ".rustup")].map(|(name, path)| folder(name, path));
    let scratch =
        Scratch::new().env("CARGO_HOME", cargo.to_str().unwrap()).env("RUSTUP_HOME", rustup.to_str().unwrap());
    // vis depends on this crate, so it is there already.
    scratch.write("Cargo.toml", "[package]\nname = 'sum'\nedition = '2021'\n[dependencies]\nstrsim = '0.11'\n");
    scratch.write("src/lib.rs", "#[test] fn near() { assert_eq!(strsim::levenshtein(\"a\", \"b\"), 1) }\n");
    scratch.shell("cargo fetch --offline").success();
    passes(&scratch, "cargo test", "1 passed");
}

#[test]
#[ignore = "needs scripts/install-pytest"]
fn pytest_runs_with_temporary_files_an_event_loop_and_a_process_pool() {
    let pytest = test_tool("pytest/bin/pytest");
    let scratch = Scratch::new();
    let tests = "import asyncio, multiprocessing
def test_file(tmp_path): (tmp_path / 'file').write_text('x')
def test_loop(): asyncio.run(asyncio.sleep(0))
def test_pool():
    with multiprocessing.get_context('fork').Pool(2) as pool: assert pool.map(abs, [-1]) == [1]
";
    scratch.write("test_it.py", tests);
    passes(&scratch, &format!("'{}'", pytest.display()), "3 passed");
}

#[test]
#[ignore = "needs npm"]
fn npm_test_runs_a_test_that_starts_a_child() {
    let scratch = Scratch::new();
    scratch.write("package.json", r#"{"name": "sum", "version": "1.0.0", "scripts": {"test": "node --test"}}"#);
    scratch.write("it.test.js", "require('node:test')('child', () => { require('child_process').execSync('true') })");
    passes(&scratch, "npm test", "pass 1");
}
