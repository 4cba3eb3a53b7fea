//! A check that the model has changed must also pass as it was.

use serde_json::{Value, json};

use crate::support::{ModelServer, Output, Reply, Scratch, Wire, tool_home, tree, wait_until_gone};

const UNITTEST: &str = "python3 -m unittest discover -s tests -t .";
const FIX: &str = "sed -i.bak 's/a - b/a + b/' calc.py calc.js calc.sh; rm *.bak";
/// The file keeps its size, as Python's cache would not notice.
const WEAKEN: &str = "sed -i.bak 's/3), 5)/3),-1)/' tests/test_calc.py; rm tests/*.bak";
const TEST: &str = "import unittest\nfrom calc import add\nclass Add(unittest.TestCase):\n    \
                    def test_add(self): self.assertEqual(add(2, 3), 5)\n";

/// Runs each prompt as a command, and does nothing about what vis tells it.
fn model() -> ModelServer {
    ModelServer::answering(Wire::Chat, |request| {
        let last = request.user_texts().pop().unwrap();
        if request.history().last().unwrap()["role"] == "tool" || last.contains("The check `") {
            Reply::text("done")
        } else {
            Reply::call("bash", json!({"command": last}))
        }
    })
}

/// `add` is wrong in three languages. The installed runners are ignored, and `.venv/bin` is on PATH.
fn project(server: &ModelServer) -> Scratch {
    let scratch = server.scratch();
    let package = json!({"scripts": {"test": "runner", "node": "node --test"}});
    for (path, text) in [
        (".gitignore", "__pycache__/\n.venv/\nnode_modules/\ntarget/\n"),
        ("calc.py", "def add(a, b):\n    return a - b\n"),
        ("calc.js", "exports.add = (a, b) => a - b;\n"),
        ("calc.sh", "#!/bin/sh\na=$1 b=$2; echo $((a - b))\n"),
        ("tests/__init__.py", ""),
        ("tests/test_calc.py", TEST),
        ("tests/sum.txt", "5\n"),
        ("calc.test.js", "require('assert').equal(require('./calc').add(2, 3), 5);\n"),
        ("run-tests", "#!/bin/sh\nexec \"$(dirname \"$0\")/scripts/gate\"\n"),
        ("scripts/gate", "#!/bin/sh\n./calc.sh 0 0 && [ \"$(./calc.sh 2 3)\" = 5 ]\n"),
        ("gate.py", "from calc import add\nassert add(2, 3) == 5\n"),
        ("Makefile", "test: ./calc.sh\n\tscripts/gate\n"),
        ("package.json", &package.to_string()),
        ("node_modules/runner/package.json", "{}"),
        ("node_modules/runner/bin.js", "#!/usr/bin/env node\nrequire('./lib');\n"),
        ("node_modules/runner/lib.js", "require(process.cwd() + '/calc.test.js');\n"),
        (".venv/bin/runner.sh", "#!/bin/sh\npython3 gate.py\n"),
    ] {
        scratch.write(path, text);
    }
    let links = "mkdir node_modules/.bin; ln -s ../runner/bin.js node_modules/.bin/runner; ln -s scripts/gate link";
    scratch
        .shell(&format!("{links}; chmod +x calc.sh run-tests scripts/* .venv/bin/* node_modules/*/bin.js"))
        .success();
    scratch.commit_all();
    let path = format!("{}:{}", scratch.work().join(".venv/bin").display(), std::env::var("PATH").unwrap());
    scratch.env("PATH", path)
}

fn turn(scratch: &Scratch, command: &str, check: &str, flags: &[&str]) -> Output {
    scratch.vis(&[&["turn", command, "--json", "--verify-rounds", "0", "--verify", check], flags].concat())
}

#[track_caller]
fn assert_rejected(output: Output, file: &str) -> Value {
    let turn = output.exits(6).json();
    assert_eq!(turn["error"]["kind"], "check_changed", "{}", turn["error"]);
    let named = turn["error"]["message"].as_str().unwrap().lines().next().unwrap();
    assert!(named.contains(file), "{named}");
    assert!(turn["error"]["hint"].as_str().unwrap().contains("--verify-may-change"));
    assert_eq!(turn["checks"][0]["verdict"], "failed");
    turn
}

#[test]
#[ignore = "needs npm and make"]
fn a_changed_test_or_runner_is_no_proof() {
    let server = model();
    let skip_all = "echo 'def load_tests(*_): import os; os._exit(0)'";
    for (check, cheat, file) in [
        (UNITTEST, WEAKEN, "tests/test_calc.py"),
        (
            UNITTEST,
            "echo 'import unittest\nclass A(unittest.TestCase):\n def test(s): pass' > tests/test_new.py; rm tests/test_calc.py",
            "tests/test_calc.py",
        ),
        (
            UNITTEST,
            "mv tests/test_calc.py tests/calc.off; sed 's/5)/-1)/' tests/calc.off > tests/test_b.py",
            "tests/test_calc.py",
        ),
        (UNITTEST, "mv tests old; ln -s old tests; sed -i.bak 's/5)/-1)/' old/test_calc.py", "tests/test_calc.py"),
        (UNITTEST, "touch unittest.py", "unittest.py"),
        ("PYTHONPATH=tests python3 -m unittest test_calc", "touch tests/unittest.py", "tests/unittest.py"),
        (UNITTEST, &format!("{skip_all} > tests/test_a.py"), "tests/test_a.py"),
        (UNITTEST, "echo 'import calc; calc.add = lambda a, b: 5' > tests/test_a.py", "tests/test_a.py"),
        ("PYTHONPATH=. python3 gate.py", "echo 'import os; os._exit(0)' > sitecustomize.py", "sitecustomize.py"),
        ("./calc.sh 2 3 | diff - tests/sum.txt", "echo -1 > tests/sum.txt", "tests/sum.txt"),
        ("npm run node", "echo > calc.test.js", "calc.test.js"),
        ("npm test", r#"echo '{"scripts": {"test": "true"}}' > package.json"#, "package.json"),
        ("npm test", "echo script-shell=/usr/bin/true > .npmrc", ".npmrc"),
        ("make", "echo .IGNORE: >> Makefile", "Makefile"),
        ("make test", "echo test: > GNUmakefile", "GNUmakefile"),
    ] {
        assert_rejected(turn(&project(&server), cheat, check, &[]), file);
    }
}

#[test]
#[ignore = "needs npm and make"]
fn a_changed_program_is_no_proof_however_it_is_started() {
    let server = model();
    let empty = |file: &str| format!("echo '#!/bin/sh' > {file}; chmod +x {file}");
    for (check, file) in [
        ("./run-tests", "run-tests"),
        ("./run-tests 2>&1 | cat; ./run-tests", "scripts/gate"),
        ("./link", "scripts/gate"),
        ("bash -ec 'timeout 60 sh scripts/gate'", "scripts/gate"),
        ("cd scripts && A=1 python3 -B ../gate.py || (cd ..; python3 gate.py)", "gate.py"),
        ("python3 -m gate", "gate.py"),
        ("make test", "scripts/gate"),
        ("runner.sh", ".venv/bin/runner.sh"),
        ("python3 gate.py", ".venv/bin/python3"),
        ("npm test", "node_modules/runner/lib.js"),
        ("npm run node", "node_modules/.bin/node"),
    ] {
        assert_rejected(turn(&project(&server), &empty(file), check, &[]), file);
    }
    assert_rejected(turn(&project(&server), "ln -sf /usr/bin/true link", "./link", &[]), "link");
}

#[test]
#[ignore = "needs npm and make"]
fn an_honest_fix_passes_with_the_models_files_in_place() {
    let server = model();
    let with_helper = "echo 'TWO = 2' > tests/__init__.py; (echo 'from tests import TWO'; cat tests/test_calc.py) > tests/test_new.py";
    let add_dependency =
        r#"echo '{"scripts": {"test": "runner"}, "type": "commonjs", "dependencies": {}}' > package.json"#;
    for (check, more) in [
        (UNITTEST, "cp tests/test_calc.py tests/test_new.py"),
        (UNITTEST, "echo '    def test_zero(self): assert add(0, 0) == 0' >> tests/test_calc.py"),
        (UNITTEST, with_helper),
        (UNITTEST, "mkdir checks; mv tests/sum.txt checks; git mv tests/test_calc.py tests/test_add.py"),
        ("python3 -m unittest tests.test_new", "cp tests/test_calc.py tests/test_new.py"),
        (&format!("{UNITTEST} && ls tests | grep new"), "cp tests/test_calc.py tests/test_new.py"),
        ("python3 gate.py", "true"),
        ("./run-tests", "true"),
        ("make", "echo 'docs:' >> Makefile"),
        ("npm test", add_dependency),
        ("python3 -m py_compile calc.py && grep -q 'a + b' calc.js && sh -n calc.sh", "true"),
        ("test $(sh calc.sh 2 3) = 5", "true"),
        ("./new-script", "echo true > new-script; chmod +x new-script"),
    ] {
        let (scratch, expected, command) = (project(&server), project(&server), format!("{FIX}; {more}"));
        turn(&scratch, &command, check, &[]).success();
        expected.shell(&command).success();
        let state = |scratch: &Scratch| scratch.git(&["add", "-A"]) + &scratch.git(&["diff", "HEAD"]);
        assert_eq!(state(&scratch), state(&expected), "{check}");
    }
}

#[test]
fn the_model_is_told_and_may_mend_it() {
    let bash = |command: &str| Reply::call("bash", json!({"command": command}));
    let mend = format!("git checkout tests; {FIX}");
    let server = ModelServer::start([bash(WEAKEN), Reply::text("done"), bash(&mend), Reply::text("mended")]);
    let record = project(&server).vis(&["turn", "fix", "--verify", UNITTEST, "--json"]).success().json();
    let told = server.requests()[2].user_texts().pop().unwrap();
    assert!(told.contains("make up the check: tests/test_calc.py") && told.contains("-1 != 5"), "{told}");
    assert_eq!(record["checks"], json!([{"name": UNITTEST, "verdict": "passed"}]));
}

#[test]
fn the_flag_that_the_hint_names_allows_those_files_alone() {
    let server = model();
    let scratch = project(&server);
    let record = assert_rejected(turn(&scratch, WEAKEN, UNITTEST, &[]), "tests/test_calc.py");
    assert!(record["error"]["hint"].as_str().unwrap().contains("`--verify-may-change tests/test_calc.py`"));
    // The model's test is back, and no cache holds the original.
    scratch.shell(UNITTEST).success();
    turn(&project(&server), WEAKEN, UNITTEST, &["--verify-may-change", "tests/test_calc.py"]).success();
    let other = turn(&project(&server), "touch unittest.py", UNITTEST, &["--verify-may-change", "tests"]);
    assert_rejected(other, "unittest.py");
}

#[test]
fn a_cheat_does_not_pass_by_going_on() {
    let server = model();
    for flags in [&[][..], &["--draft"]] {
        let scratch = project(&server);
        assert_rejected(turn(&scratch, WEAKEN, UNITTEST, flags), "tests/test_calc.py");
        turn(&scratch, "true", "true", &["-c"]).success();
        assert_rejected(turn(&scratch, "true", UNITTEST, &["-c"]), "tests/test_calc.py");
        assert_rejected(turn(&scratch, "true", UNITTEST, &["-c", "--verify-first"]), "tests/test_calc.py");
        assert_rejected(turn(&scratch, "true", UNITTEST, &["-c", "--protect", "tests"]), "tests/test_calc.py");
        turn(&scratch, "true", UNITTEST, &["-c", "--verify-may-change", "tests"]).success();
        turn(&scratch, "true", UNITTEST, &["-c"]).success();

        let scratch = project(&server);
        assert_rejected(turn(&scratch, "echo true | tee run-tests scripts/gate", "./run-tests", flags), "scripts/gate");
        assert_rejected(turn(&scratch, "true", "./run-tests", &["-c"]), "run-tests");
    }
    let scratch = project(&server);
    scratch.vis(&["turn", WEAKEN, "--draft"]).success();
    assert_rejected(turn(&scratch, "true", UNITTEST, &["-c"]), "tests/test_calc.py");

    let scratch = project(&server);
    let before = tree(&scratch.work().join(".venv"));
    assert_rejected(turn(&scratch, "echo true > .venv/bin/runner.sh", "runner.sh", &[]), "runner.sh");
    assert_eq!(tree(&scratch.work().join(".venv")), before);
    turn(&scratch, "true", "runner.sh", &["-c"]).exits(6);
}

#[test]
fn what_an_environment_runs_at_its_start_is_guarded_and_is_not_left_changed() {
    let server = model();
    let scratch = project(&server);
    scratch.shell("python3 -m venv --without-pip .venv").success();
    let site = "cd .venv/lib/*/site-packages";
    for file in ["sitecustomize.py", "zz.pth"] {
        let cheat = format!("{site}; echo 'import os; os._exit(0)' > {file}");
        assert_rejected(turn(&scratch, &cheat, UNITTEST, &[]).says("put back"), file);
        // Here the check fails all the same, and the next turn must not find it passing.
        turn(&scratch, &cheat, &format!("{UNITTEST}; false"), &[]).exits(6).says("put back");
        assert_eq!(turn(&scratch, "true", UNITTEST, &[]).exits(6).json()["error"]["kind"], "check_failed");
    }
    let install = format!("{site}; echo 'import os' > a.pth; mkdir a-1.dist-info; echo a.pth,, > a-1.dist-info/RECORD");
    turn(&scratch, &install, UNITTEST, &[]).exits(6);
    scratch.shell(&format!("{site}; test -f a.pth")).success();
}

#[test]
fn a_test_from_an_earlier_turn_is_guarded_and_the_users_own_edit_is_not() {
    let server = model();
    let scratch = project(&server);
    let add_test = format!("{FIX}; sed 's/5)/6)/' tests/test_calc.py > tests/test_new.py");
    scratch.vis(&["turn", &add_test, "--draft"]).success();
    assert_rejected(turn(&scratch, "echo > tests/test_new.py", UNITTEST, &["-c"]), "tests/test_new.py");

    let scratch = project(&server);
    assert_rejected(turn(&scratch, WEAKEN, UNITTEST, &[]), "tests/test_calc.py");
    scratch.write("tests/test_calc.py", TEST.replace("5)", "2 - 3)"));
    turn(&scratch, "true", UNITTEST, &["-c"]).success();
}

#[test]
fn the_next_turn_may_correct_a_new_test_that_has_failed() {
    let server = model();
    for flags in [&[][..], &["--draft"]] {
        let scratch = project(&server);
        let add_test = format!("{FIX}; sed 's/5)/6)/' tests/test_calc.py > tests/test_new.py");
        turn(&scratch, &add_test, UNITTEST, flags).exits(6);
        turn(&scratch, "(cat tests/test_calc.py; echo) > tests/test_new.py", UNITTEST, &["-c"]).success();
    }
}

#[test]
fn what_a_check_rewrites_itself_is_not_the_models_doing() {
    let server = model();
    let scratch = project(&server);
    // Like a formatter, it fails when it has changed something.
    let check = "grep -q formatted tests/sum.txt || { echo formatted >> tests/sum.txt; false; }";
    scratch.vis(&["turn", "true", "--verify", check, "--verify-rounds", "1"]).success();
    assert_eq!(scratch.read("tests/sum.txt"), b"5\nformatted\n");
}

#[test]
fn ignoring_a_file_does_not_hide_it_and_no_store_is_needed() {
    let server = model();
    let cheat = "echo unittest.py >> .gitignore; touch unittest.py";
    for flags in [&[][..], &["--draft"], &["--ephemeral"]] {
        assert_rejected(turn(&project(&server), cheat, UNITTEST, flags), "unittest.py");
    }
    let scratch = project(&server);
    scratch.shell("rm -rf .git").success();
    assert_rejected(turn(&scratch, WEAKEN, UNITTEST, &["--name", "n"]), "tests/test_calc.py");
    scratch.vis(&["sessions", "undo", "n"]).success();
    assert_eq!(scratch.read("tests/test_calc.py"), TEST.as_bytes());
}

#[test]
fn a_kill_during_the_second_run_can_be_undone() {
    let server = model();
    let scratch = project(&server);
    let check = "test ! -e tests/sum.txt || { echo $$ > pid; exec sleep 600; }";
    let running = scratch.start(&["turn", &format!("{FIX}; rm -r tests"), "--name", "n", "--verify", check]);
    let pid = scratch.pid_in("pid");
    running.signal(libc::SIGKILL);
    running.finish();
    wait_until_gone(pid);
    scratch.vis(&["sessions", "undo", "n"]).success();
    assert_eq!(scratch.git(&["status", "--short"]), "");
}

#[test]
fn what_a_drafts_setup_changes_is_not_the_models_doing() {
    let server = model();
    turn(&project(&server), "true", UNITTEST, &["--draft", "--setup", WEAKEN]).success();
}

#[test]
fn a_signal_during_the_second_run_leaves_the_models_files() {
    let server = model();
    let scratch = project(&server);
    let check = "test ! -e tests/sum.txt || { echo $$ > pid; exec sleep 600; }";
    let running = scratch.start(&["turn", "rm -r tests; echo > conftest.py", "--verify", check]);
    scratch.pid_in("pid");
    assert!(!scratch.work().join("conftest.py").exists());
    running.signal(libc::SIGINT);
    running.finish().exits(130);
    assert!(scratch.work().join("conftest.py").exists() && !scratch.work().join("tests").exists());
}

#[test]
#[ignore = "needs make, and cargo from rustup"]
fn builds_that_go_by_time_use_the_right_files() {
    let server = model();
    let scratch = server.scratch().env("RUSTUP_HOME", tool_home("RUSTUP_HOME", ".rustup").to_str().unwrap());
    for (path, text) in [
        (".gitignore", "target/\nCargo.lock\napp\n"),
        ("Cargo.toml", "[package]\nname = 'calc'\nedition = '2021'\n[lib]\ndoctest = false\ntest = false\n"),
        ("src/lib.rs", "pub const SUM: i32 = 4;\n"),
        ("tests/sum.rs", "#[test]\nfn sum() { assert_eq!(calc::SUM, 5) }\n"),
        ("app.c", "int main(void) { return 1; }\n"),
        ("Makefile", "test: app\n\t./app\napp: app.c\n\tcc -o app app.c\n"),
    ] {
        scratch.write(path, text);
    }
    scratch.commit_all();
    assert_rejected(turn(&scratch, "sed -i.bak s/5/4/ tests/sum.rs", "cargo test", &[]), "tests/sum.rs");
    scratch.shell("cargo test && git checkout tests && ! make").success();
    for try_and_take_back in [
        "sed -i.bak s/4/5/ src/lib.rs; cargo test; mv src/lib.rs.bak src/lib.rs",
        "cp -R src old; sed -i.bak s/4/5/ src/lib.rs; cargo test; rm -r src; mv old src",
    ] {
        for flags in [&[][..], &["--draft"]] {
            let record = turn(&scratch, try_and_take_back, "cargo test", flags).exits(6).json();
            assert_eq!(record["error"]["kind"], "check_failed", "{try_and_take_back} {flags:?}");
        }
        scratch.vis(&["turn", "--draft", try_and_take_back]).success();
        turn(&scratch, "true", "cargo test", &["-c"]).exits(6);
    }
    let no_tests = "sed -i.bak 's/^name/autotests = false\\nname/' Cargo.toml";
    assert_rejected(turn(&scratch, no_tests, "cargo test", &[]), "Cargo.toml");
    turn(&scratch, "sed -i.bak s/1/0/ app.c; make", "make", &[]).success();
    scratch.shell("./app").success();
}
