//! Real projects pass their own tests at the default level, on each kind of machine, and leave the user's home alone.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::support::{Machine, Output, Scratch, User, test_tool, tool_home};
use crate::tools_driver::{Script, bash};

struct Project {
    /// Its folder, as `scripts/install-projects` names it.
    folder: &'static str,
    /// What the user ran before the turn.
    setup: &'static str,
    /// What the model runs.
    command: &'static str,
    /// The test runner's summary.
    passed: &'static str,
}

macro_rules! projects {
    ($($(#[$doc:meta])* $name:ident: $project:expr,)*) => {$(
        $(#[$doc])*
        #[test]
        #[ignore = "needs scripts/install-projects"]
        fn $name() {
            check_on_every_machine(&$project);
        }
    )*};
}

projects! {
    /// Each test starts a server with `multiprocessing`, and gets its address through a queue.
    pytest_with_a_server_in_another_process: Project {
        folder: "waitress",
        setup: "",
        command: ".venv/bin/python -m pytest -q --no-cov tests/test_functional.py -k 'TcpEcho or TcpPipelining'",
        passed: "22 passed",
    },
    uv_run: Project {
        folder: "blinker",
        setup: "uv sync --offline",
        command: "uv run pytest -q",
        passed: "25 passed",
    },
    uv_sync_from_the_users_cache: Project {
        folder: "blinker",
        setup: "",
        command: "uv sync --offline && .venv/bin/pytest -q",
        passed: "25 passed",
    },
    mocha_with_a_server: Project {
        folder: "cors",
        setup: "",
        command: "npx mocha --reporter dot --timeout 60s",
        passed: "51 passing",
    },
    npm_ci_from_the_users_cache: Project {
        folder: "cors",
        setup: "rm -r node_modules",
        command: "npm ci --offline --loglevel=error && npx mocha --reporter dot --timeout 60s",
        passed: "51 passing",
    },
    tsx: Project {
        folder: "pg-protocol",
        setup: "",
        command: "npx tsx node_modules/mocha/bin/mocha.js --reporter dot --timeout 60s src/*.test.ts",
        passed: "73 passing",
    },
    cargo_with_downloaded_dependencies: Project {
        folder: "csv-core",
        setup: "",
        command: "cargo test --quiet --lib",
        passed: "ok. 100 passed",
    },
    /// The home has no build cache, and has the one dependency in its module cache.
    go_on_its_first_build: Project {
        folder: "uuid",
        setup: "",
        command: "go test -vet=off ./...",
        passed: "ok  \tgithub.com/pborman/uuid",
    },
    java_with_temporary_files: Project {
        folder: "junit",
        setup: "",
        command: "mkdir classes
            javac -nowarn -d classes -cp hamcrest.jar -sourcepath src/main/java:src/test/java \
                src/test/java/org/junit/rules/{TempFolderRuleTest,TemporaryFolderRuleAssuredDeletionTest}.java &&
            java -cp classes:hamcrest.jar org.junit.runner.JUnitCore \
                org.junit.rules.{TempFolderRuleTest,TemporaryFolderRuleAssuredDeletionTest}",
        passed: "OK (12 tests)",
    },
}

fn check_on_every_machine(project: &Project) {
    let mut failures = String::new();
    for machine in Machine::ALL {
        for user in User::ALL {
            for fault in faults(project, machine, user) {
                failures += &format!("\n--- {machine:?}, {user:?}: {fault}");
            }
        }
    }
    assert!(failures.is_empty(), "`{}`{failures}", project.command);
}

fn faults(project: &Project, machine: Machine, user: User) -> Vec<String> {
    let scratch = install(project);
    let mut setup = scratch.program("sh");
    setup.args(["-c", project.setup]);
    Output::of(machine.command(user, &scratch, setup).spawn().unwrap()).success();
    let script = Script::new(&[bash(project.command)]).at(None);
    let home = scratch.root().join("home");
    let before = snapshot(&home);
    let turn = script.run_on(machine, user, &scratch, &[]);
    let after = snapshot(&home);

    let mut faults = Vec::new();
    let output = turn.calls[0].block["output"].as_str().unwrap();
    if turn.calls[0].block["status"] != "completed" || !output.contains(project.passed) {
        faults.push(format!("the tests did not end with {:?}:\n{output}", project.passed));
    }
    if !turn.warnings().is_empty() {
        faults.push(format!("vis warned: {}", turn.warnings()));
    }
    if let Some(path) = after.keys().chain(before.keys()).rfind(|path| before.get(*path) != after.get(*path)) {
        faults.push(format!("{} changed from {:?} to {:?}", path.display(), before.get(path), after.get(path)));
    }
    faults
}

/// A copy of the project and of its user's home. vis keeps its own files elsewhere, so that all the home is compared.
fn install(project: &Project) -> Scratch {
    let scratch = Scratch::new();
    let text = |path: PathBuf| path.into_os_string().into_string().unwrap();
    let path = format!("{}:{}", text(test_tool("projects/tools/bin")), std::env::var("PATH").unwrap());
    let own_files = scratch.root().join("vis");
    let scratch = scratch
        .env("PATH", path)
        .env("RUSTUP_HOME", text(tool_home("RUSTUP_HOME", ".rustup")))
        .env("VIS_HOME", text(own_files.join("home")))
        .env("VIS_CACHE_DIR", text(own_files.join("cache")));
    let source = test_tool(&format!("projects/{}/installed", project.folder)).with_file_name("");
    let mut copy = scratch.program("cp");
    copy.args(["-R", "--preserve=mode,timestamps"]).args([source.join("work"), source.join("home"), scratch.root()]);
    Output::of(copy.spawn().unwrap()).success();
    scratch
}

#[derive(Debug, PartialEq)]
struct Entry {
    mode: u32,
    owner: (u32, u32),
    /// In seconds and nanoseconds.
    modified: (i64, i64),
    /// Of a file's bytes, or of a link's target.
    sha256: String,
}

fn snapshot(folder: &Path) -> BTreeMap<PathBuf, Entry> {
    let describe = |path: PathBuf| {
        let metadata = path.symlink_metadata().unwrap();
        let content = match path.read_link() {
            Ok(target) => target.into_os_string().into_encoded_bytes(),
            Err(_) if metadata.is_file() => std::fs::read(&path).unwrap(),
            Err(_) => Vec::new(),
        };
        let entry = Entry {
            mode: metadata.mode(),
            owner: (metadata.uid(), metadata.gid()),
            modified: (metadata.mtime(), metadata.mtime_nsec()),
            sha256: Sha256::digest(content).iter().map(|byte| format!("{byte:02x}")).collect(),
        };
        (path, entry)
    };
    walkdir::WalkDir::new(folder).into_iter().map(|entry| describe(entry.unwrap().into_path())).collect()
}
