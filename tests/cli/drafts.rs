//! `--draft`, with `sessions diff` and `apply`.

use std::path::PathBuf;
use std::sync::{Arc, Barrier};

use serde_json::json;

use crate::support::{ModelServer, Reply, Scratch, Wire, column, shell_model, tree};

pub fn repository() -> Scratch {
    let scratch = shell_model().scratch();
    scratch.write("lines", "1\n2\n3\n4\n5\n6\n7\n8\n9\n");
    scratch.write(".gitignore", "build/\n");
    scratch.commit_all();
    scratch
}

pub fn draft_root(scratch: &Scratch, session: &str) -> PathBuf {
    scratch.vis(&["sessions", "diff", session, "--jq", ".draft"]).success().stdout.trim_end().into()
}

pub fn in_draft(scratch: &Scratch, name: &str, command: &str) -> String {
    scratch.vis(&["turn", "--draft", "--name", name, command]).success().stdout
}

#[test]
fn a_model_that_is_wrong_at_first_ends_in_a_patch_and_an_untouched_checkout() {
    let edit = |old, new| Reply::call("edit", json!({"path": "calc.py", "edits": [{"oldText": old, "newText": new}]}));
    let server = ModelServer::start([edit("-", "*"), Reply::text("fixed"), edit("*", "+"), Reply::text("now fixed")]);
    let scratch = server.scratch();
    scratch.write("calc.py", "def add(a, b):\n    return a - b\n");
    scratch.write(".gitignore", "__pycache__/\n");
    scratch.commit_all();
    scratch.write("check.py", "from calc import add\nassert add(2, 3) == 5, f'got {add(2, 3)}'\n");
    let before = tree(&scratch.work());

    let turn =
        scratch.vis(&["turn", "fix add", "--draft", "--verify", "python3 -B check.py", "--json"]).success().json();
    assert_eq!((&turn["files_changed"], &turn["checks"][0]["verdict"]), (&json!(["calc.py"]), &json!("passed")));
    assert!(server.requests()[2].user_texts()[1].contains("got 6"));
    assert_eq!(tree(&scratch.work()), before, "not even .git may change");
    scratch.shell("python3 -B check.py").exits(1);
    let id = turn["session_id"].as_str().unwrap();
    scratch.shell(&format!("vis sessions diff {id} | git apply && python3 -B check.py")).success();
}

#[test]
fn a_draft_has_the_users_history_and_state_and_keeps_its_git_to_itself() {
    let scratch = repository();
    let state =
        "echo s > staged; git add staged; echo 10 >> lines; mkdir sub build; touch sub/new build/out; git tag v1";
    let status = scratch.shell(&format!("{state}; git status -sb")).success().stdout;
    let before = tree(&scratch.work());
    assert_eq!(in_draft(&scratch, "d", "git status -sb; ls build"), status + "out\n");

    let commit = "basename $PWD; echo x > x; git stash -q; git stash pop -q; git add -A; git commit -qm mine; git log --format=%s v1..";
    let output = scratch.vis(&["-C", "sub", "turn", "-s", "d", commit]).success();
    assert_eq!(output.stdout, "sub\nmine\n");
    let escape = format!("touch {0}/build/x; git -C {0} branch theirs", scratch.work().display());
    in_draft(&scratch, "d", &escape);
    assert_eq!(scratch.vis(&["sessions", "diff", "d", "--jq", ".files[].path"]).success().stdout, "sub/x\n");
    assert_eq!(tree(&scratch.work()), before);
}

#[test]
fn several_drafts_run_at_once_and_are_merged_or_refused_whole() {
    let all_running = Arc::new(Barrier::new(3));
    let server = ModelServer::answering(Wire::Chat, move |request| match request.tool_results().len() {
        0 => Reply::call("bash", json!({"command": request.user_texts()[0]})),
        _ => Reply::text(format!("{:?}", all_running.wait())),
    });
    let scratch = server.serve_for(repository());
    let turns = [("a", "1s/.*/one/"), ("b", "9s/.*/nine/"), ("c", "1s/.*/uno/")].map(|(name, edit)| {
        scratch.start(&[
            "turn",
            "--draft",
            "--name",
            name,
            &format!("sed -i {edit} lines; touch {name}; git commit -qam {name}"),
        ])
    });
    turns.into_iter().for_each(|turn| _ = turn.finish().success());
    let git = tree(&scratch.work().join(".git"));

    assert_eq!(scratch.vis(&["sessions", "apply", "a"]).success().stdout, "added\ta\nmodified\tlines\n");
    scratch.vis(&["-C", "..", "sessions", "apply", &crate::support::id_of(&scratch, "b")]).success();
    let refusal = scratch.vis(&["sessions", "apply", "c", "--json"]).exits(1).says("lines: it has changed in the same");
    assert_eq!(refusal.json()["error"]["kind"], "conflict");
    assert_eq!(scratch.shell("ls; cat lines").stdout, "a\nb\nlines\none\n2\n3\n4\n5\n6\n7\n8\nnine\n");
    assert_eq!(tree(&scratch.work().join(".git")), git);
}

#[test]
fn a_later_apply_goes_on_from_the_earlier_one_and_each_can_be_undone() {
    let scratch = repository();
    let (apply, undo) = (|| scratch.vis(&["sessions", "apply", "d"]), || scratch.vis(&["sessions", "undo", "d"]));
    let files = || scratch.shell("ls; head -1 lines").stdout;
    in_draft(&scratch, "d", "sed -i 1s/.*/one/ lines; touch scrap");
    apply().success();
    assert_eq!(apply().success().stdout, "");
    scratch.shell("git checkout -q . && git clean -qf").success();
    apply().success();
    assert_eq!(files(), "lines\nscrap\none\n");

    in_draft(&scratch, "d", "sed -i 1s/.*/ONE/ lines; rm scrap");
    apply().success();
    assert_eq!(files(), "lines\nONE\n");
    undo().success();
    assert_eq!(files(), "lines\nscrap\none\n");
    undo().success();
    assert_eq!(std::fs::read(draft_root(&scratch, "d").join("lines")).unwrap()[..4], *b"one\n");
}

#[test]
fn a_fork_and_an_import_get_drafts_of_their_own() {
    let scratch = repository();
    in_draft(&scratch, "d", "echo 1 > first");
    in_draft(&scratch, "d", "echo 2 > second");
    scratch.vis(&["sessions", "fork", "d", "--turn", "1", "--name", "f"]).success();
    assert_eq!(scratch.vis(&["turn", "-s", "f", "touch third; ls"]).success().stdout, "first\nlines\nthird\n");
    assert_eq!(in_draft(&scratch, "d", "ls"), "first\nlines\nsecond\n");

    let (other, id) = (repository(), crate::support::id_of(&scratch, "d"));
    other.vis_with_stdin(&["sessions", "import", "-"], scratch.vis(&["sessions", "export", "d"]).stdout).success();
    assert_eq!(other.vis(&["sessions", "diff", &id]).success().stdout, scratch.vis(&["sessions", "diff", "d"]).stdout);
    other.vis(&["sessions", "apply", &id]).success();
    assert_eq!(
        (other.shell("ls").stdout.as_str(), scratch.shell("ls").stdout.as_str()),
        ("first\nlines\nsecond\n", "lines\n")
    );
}

#[test]
fn deleting_a_session_removes_its_draft_and_nothing_of_the_checkout() {
    let scratch = repository();
    scratch.shell("mkdir build; cd build; touch $(seq 600)").success();
    let before = tree(&scratch.work());
    in_draft(&scratch, "d", "rm build/1; touch build/new");
    in_draft(&scratch, "e", "mkdir locked; touch locked/file; chmod 500 locked");
    let roots = [draft_root(&scratch, "d"), draft_root(&scratch, "e")];
    scratch.vis(&["sessions", "delete", "d", "--yes"]).success();
    assert_eq!(roots.each_ref().map(|root| root.exists()), [false, true]);
    scratch.vis(&["sessions", "prune", "--older-than", "0s", "--yes"]).success();
    assert_eq!(scratch.shell("ls -A ~/.vis/worktrees").stdout, "");
    assert_eq!(tree(&scratch.work()), before);
}

#[test]
fn a_setting_that_shared_folders_is_only_warned_of() {
    let scratch = repository();
    scratch.write("build/old", "");
    scratch.write(scratch.vis_home().join("settings.toml"), "[draft]\nshare = \"build\"\n");
    scratch.vis(&["turn", "--draft", "touch build/new"]).success().says("draft.share");
    assert_eq!(scratch.shell("ls build").stdout, "old\n");
}

#[test]
fn ignored_files_stay_out_of_the_patch_when_their_rule_is_removed() {
    let scratch = repository();
    scratch.write("build/private", "mine\n");
    in_draft(&scratch, "d", ": > .gitignore");
    assert_eq!(scratch.vis(&["sessions", "diff", "d", "--jq", ".files[].path"]).success().stdout, ".gitignore\n");
}

#[test]
fn a_draft_has_empty_folders_and_files_of_every_size_and_mode() {
    let scratch = repository();
    let make = "mkdir -p empty/inner many; for n in $(seq 1200); do seq $n 1000 > many/$n; done; seq 400000 > large
        chmod 666 many/1; chmod 500 many/2; ln -s nowhere link";
    let look =
        "find . -name .git -prune -o -type f -print | sort | xargs cksum; ls -ld many/[12] link | cut -c1-10; ls empty";
    let expected = scratch.shell(&format!("{make}; ({look}) | cksum")).success().stdout;
    assert_eq!(in_draft(&scratch, "d", &format!("({look}) | cksum; sed -i 1d many/* large")), expected);
    scratch
        .shell("vis sessions diff d | git apply && test $(head -1 many/999) = 1000 -a $(head -1 large) = 2")
        .success();
}

#[test]
fn setup_runs_once_and_confined_before_the_model_is_asked() {
    let server = shell_model();
    let scratch = server.serve_for(repository());
    scratch.vis(&["turn", "--setup", "true", "true"]).exits(2).says("add --draft");
    let setup = "mkdir -p build; echo ran >> build/log; touch ~/escaped; echo not ready; test -e ready";
    let first = ["turn", "--draft", "--name", "d", "--allow", "read", "--setup", setup, "true"];
    scratch.vis(&first).exits(1).says("the draft's setup").says("not ready");
    assert_eq!(server.requests().len(), 0);

    scratch.write("ready", "");
    assert_eq!(in_draft(&scratch, "d", "cat build/log"), "ran\nran\n");
    assert_eq!(scratch.vis(&["turn", "-s", "d", "--setup", setup, "cat build/log"]).success().stdout, "ran\nran\n");
    assert_eq!(scratch.shell("ls . ~").stdout, format!(".:\nlines\nready\n\n{}/home:\n", scratch.root().display()));
}

#[test]
fn a_projects_setup_needs_trust_and_a_job_may_have_its_own() {
    let scratch = repository();
    scratch.write(".vis/settings.toml", "[draft]\nsetup = \"touch prepared\"\n");
    assert_eq!(scratch.vis(&["turn", "--draft", "ls"]).success().says("trust").stdout, "lines\n");
    assert_eq!(scratch.vis(&["turn", "--draft", "--trust", "ls"]).success().stdout, "lines\nprepared\n");
    assert_eq!(scratch.vis(&["turn", "--trust", "ls"]).success().stdout, "lines\n");
    let job = json!({"prompt": "ls", "draft": true, "setup": "touch own"}).to_string();
    assert_eq!(scratch.vis_with_stdin(&["batch", "-", "--jq", ".answer"], job).success().stdout.trim(), "lines\nown");
}

#[test]
fn a_sub_agent_works_in_its_parents_draft() {
    let server = ModelServer::start([
        Reply::call("bash", json!({"command": "echo parent > build/1"})),
        Reply::call("subagent", json!({"agent": "worker", "task": "go"})),
        Reply::call("bash", json!({"command": "cat build/1 > found; echo child > build/2"})),
        Reply::text("child is done"),
        Reply::call("bash", json!({"command": "cat found build/2"})),
        Reply::text("done"),
    ]);
    let scratch = server.serve_for(repository());
    scratch.shell("mkdir build; cd build; touch $(seq 600)").success();
    let before = tree(&scratch.work());
    let turn = scratch.vis(&["turn", "go", "--draft", "--name", "d", "--tools", "bash,subagent", "--json"]).success();
    assert_eq!(server.requests()[5].tool_results().pop().unwrap(), "parent\nchild\n");
    assert_eq!(turn.json()["files_changed"], json!(["found"]));
    assert_eq!(tree(&scratch.work()), before);
}

#[test]
fn drafts_work_in_the_checkouts_that_people_and_ci_jobs_have() {
    for (setup, folder) in [
        ("git init -q new; echo 1 > new/lines", "new"),
        (
            "git commit -qm two --allow-empty; git clone -q --depth 1 file://$PWD ../shallow; git -C ../shallow checkout -q --detach",
            "../shallow",
        ),
        ("git worktree add -q ../linked", "../linked"),
        ("git update-index --split-index", "."),
        (
            "git init -q ../outer; cd ../outer; echo 1 > lines; git -c protocol.file.allow=always submodule add -q ../work sub",
            "../outer",
        ),
    ] {
        let scratch = repository();
        scratch
            .shell(&format!("set -e; git config user.name a; git config user.email a@example.com; {setup}"))
            .success();
        let command = "for f in $(find . -name lines); do echo new > $f; done; git add -A; git commit -qm x; git log -1 --format=%s; git log >/dev/null";
        assert_eq!(
            scratch.vis(&["-C", folder, "turn", "--draft", "--name", "d", command]).success().stdout,
            "x\n",
            "{setup}"
        );
        let found = scratch.shell(&format!("cd {folder}; vis sessions apply d >&2; cat $(find . -name lines) | uniq"));
        assert_eq!(found.stdout, "new\n", "{setup}: {found:?}");
    }
}

#[test]
fn a_home_inside_the_checkout_is_not_copied() {
    let scratch = repository();
    let home = scratch.work().join("state");
    assert_eq!(in_draft(&scratch.env("VIS_HOME", home.to_str().unwrap()), "d", "ls"), "lines\n");
}

#[test]
fn a_draft_that_cannot_start_leaves_nothing() {
    shell_model().scratch().vis(&["turn", "--draft", "true"]).exits(2).says("needs a git repository");
    let scratch = repository();
    scratch.vis(&["turn", "--draft", "--ephemeral", "true"]).exits(2);
    scratch.vis(&["turn", "--draft", "-m", "nobody/x", "true"]).exits(2);
    assert_eq!(scratch.shell("ls -A ~/.vis/worktrees").stdout, "");
    assert_eq!(column(&scratch.vis(&["sessions", "list", "--json"]).json(), "id"), json!([]));
}

#[test]
fn turns_that_race_for_a_name_share_one_draft() {
    let scratch = repository();
    let turns =
        ["a", "b", "c", "d"].map(|file| scratch.start(&["turn", "--draft", "--name", "n", &format!("touch {file}")]));
    turns.into_iter().for_each(|turn| _ = turn.finish().success());
    assert_eq!(scratch.vis(&["sessions", "diff", "n", "--jq", ".files[].path"]).stdout, "a\nb\nc\nd\n");
    assert_eq!(scratch.shell("ls ~/.vis/worktrees | wc -l").stdout, "1\n");
}
