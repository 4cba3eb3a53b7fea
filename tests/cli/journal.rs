//! What `undo` brings back after the worst that a turn can do, and what it leaves alone.

use std::sync::{Arc, OnceLock};

use serde_json::{Value, json};

use crate::support::{ModelServer, Reply, Scratch, Wire, shell_model, tree};
#[cfg(target_os = "linux")]
use crate::support::{wait_until, wait_until_gone};

const IDENTITY: &str = "git config --global user.name test; git config --global user.email test@example.com";

fn repository(scratch: Scratch, setup: &str) -> Scratch {
    scratch
        .shell(&format!("set -e; {IDENTITY}; git config --global init.defaultBranch main; git init -q; {setup}"))
        .success();
    scratch
}

/// Commits files that are older than the index, as those of a real checkout are, so that git vouches for them.
const COMMIT: &str =
    "find . -type f ! -path './.git/*' -exec touch -d '1 hour ago' {} +; git add -A; git commit -qm files; sleep 0.05";

fn turn(scratch: &Scratch, prompt: &str) -> Value {
    scratch.vis(&["turn", "--name", "s", "--json", prompt]).success().json()
}

fn sessions(scratch: &Scratch, command: &str) -> crate::support::Output {
    scratch.shell(&format!("vis sessions {command}"))
}

fn work_files(scratch: &Scratch) -> impl PartialEq + std::fmt::Debug + use<> {
    tree(&scratch.work()).into_iter().filter(|(path, _)| !path.starts_with(".git")).collect::<Vec<_>>()
}

/// Each line of the prompt is the model's command, or after `user: ` what the user does while the turn waits for it.
fn with_a_user(setup: &str) -> Scratch {
    let work = Arc::new(OnceLock::<std::path::PathBuf>::new());
    let folder = work.clone();
    let server = ModelServer::answering(Wire::Chat, move |request| {
        let (prompt, mut done) = (request.user_texts().pop().unwrap(), request.tool_results().len());
        for line in prompt.lines() {
            match line.strip_prefix("user: ") {
                Some(script) if done == 0 => {
                    let mut shell = std::process::Command::new("sh");
                    assert!(shell.args(["-c", script]).current_dir(folder.get().unwrap()).status().unwrap().success());
                }
                Some(_) => {}
                None if done > 0 => done -= 1,
                None => match line.strip_prefix("write ") {
                    Some(path) => return Reply::call("write", json!({"path": path, "content": "written\n"})),
                    None => return Reply::call("bash", json!({"command": line})),
                },
            }
        }
        Reply::text("done")
    });
    let scratch = repository(server.scratch(), setup);
    work.set(scratch.work()).unwrap();
    scratch
}

/// Waits until the supervisors of killed turns have closed their journals.
pub fn wait_for_journals(scratch: &Scratch) {
    for journal in scratch.vis_home().join("journals").read_dir().into_iter().flatten() {
        std::fs::File::open(journal.unwrap().path()).unwrap().lock().unwrap();
    }
}

#[test]
fn a_killed_turn_is_the_one_that_is_undone_and_what_the_user_did_since_stays() {
    let scratch = repository(shell_model().scratch(), &format!("echo 1 | tee a b c gone; {COMMIT}"));
    turn(&scratch, "echo turn > a");
    scratch.write("b", "mine\n");
    let running = scratch.start(&["turn", "--name", "s", "echo junk > b; rm gone; echo $$ > pid; sleep 600"]);
    scratch.pid_in("pid");
    running.signal(libc::SIGKILL);
    running.finish();
    wait_for_journals(&scratch);
    scratch.write("c", "later\n");

    let killed = sessions(&scratch, "turns s --json").success().json()[0].take();
    assert_eq!((&killed["status"], &killed["files_changed"]), (&json!("interrupted"), &json!(["b", "gone", "pid"])));
    assert!(sessions(&scratch, "diff s --turn 2").success().stdout.contains("-mine\n+junk\n"));
    sessions(&scratch, "undo s").success();
    assert_eq!(scratch.shell("ls; cat a b c gone").stdout, "a\nb\nc\ngone\nturn\nmine\nlater\n1\n");
    assert_eq!(scratch.vis_home().join("journals").read_dir().unwrap().count(), 0);
}

#[test]
#[cfg(target_os = "linux")]
fn a_turn_that_is_killed_with_its_supervisor_can_be_undone_too() {
    let scratch = repository(shell_model().scratch(), &format!("echo 1 | tee b c; {COMMIT}; echo mine > b"));
    let parent = |of: &str| format!("$(awk '/^PPid/ {{print $2}}' /proc/{of}/status)");
    let command = format!("echo junk > b; l={}; echo {} > pid; sleep 600", parent("$PPID"), parent("$l"));
    let running = scratch.start(&["turn", "--allow", "all", "--name", "s", &command]);
    let supervisor = scratch.pid_in("pid");
    scratch.shell(&format!("kill -STOP {supervisor}")).success();
    // A sign of life after the change is what makes it the turn's.
    let journal = scratch.vis_home().join("journals").read_dir().unwrap().next().unwrap().unwrap().path();
    let time = |path: &std::path::Path| path.metadata().unwrap().modified().unwrap();
    wait_until("the journal is touched", || time(&journal) > time(&scratch.work().join("pid")));
    running.signal(libc::SIGKILL);
    scratch.shell(&format!("kill -KILL {supervisor}")).success();
    wait_until_gone(supervisor);
    running.finish();
    wait_until("the turn is long dead", || time(&journal).elapsed().is_ok_and(|age| age.as_millis() > 500));
    scratch.write("c", "later\n");

    sessions(&scratch, "undo s").success().says("left c as it is");
    assert_eq!(scratch.shell("ls; cat b c").stdout, "b\nc\nmine\nlater\n");
}

#[test]
fn ignored_files_come_back_and_are_in_no_patch_or_export() {
    let setup = format!(
        "printf 'data/\\n*.db\\nnode_modules/\\n' > .gitignore; echo 1 > a; {COMMIT}; mkdir -p data/raw node_modules/x
         echo private-rows | tee data/raw/one local.db; ln -s raw/one data/link; echo x > node_modules/x/index.js
         truncate -s 33M data/large; echo large-rows >> data/large; chmod 700 data/raw; mkdir data/empty"
    );
    for (command, changed) in [
        ("mv data assets", "data/large"),
        ("git clean -qfdx", "local.db"),
        ("echo junk | tee -a data/large > local.db; echo new > data/new", "data/large"),
        ("rm .gitignore; echo more >> local.db", "local.db"),
    ] {
        let scratch = repository(shell_model().scratch(), &setup);
        let state = || {
            scratch.shell("find . ! -path './.git/*' ! -path './node_modules*' -printf '%p %y %m\\n' | sort; cksum a local.db data/large").stdout
        };
        let before = state();
        let record = turn(&scratch, command);
        let after = state();
        assert!(record["files_changed"].as_array().unwrap().contains(&json!(changed)), "{record}");
        assert_eq!(
            record["warnings"].to_string().contains("removed node_modules"),
            command.contains("clean"),
            "{record}"
        );
        if !command.starts_with("mv") {
            assert!(!sessions(&scratch, "diff s").success().stdout.contains("private-rows"));
            // "private-rows" in base 64.
            assert!(!sessions(&scratch, "export s").success().stdout.contains("cHJpdmF0ZS1yb3dz"));
        }
        assert_eq!(scratch.shell("grep -rl large-rows ../home").stdout, "");
        std::fs::remove_dir_all(scratch.vis_home().join("backups")).unwrap();
        sessions(&scratch, "undo s").success();
        assert_eq!(state(), before, "{command}");
        sessions(&scratch, "apply s").success();
        let files = |state: String| state.lines().filter(|line| !line.contains(" d ")).collect::<String>();
        assert_eq!(files(state()), files(after), "{command}");
        sessions(&scratch, "delete s --yes").success();
        assert_eq!(scratch.vis_home().join("copies").read_dir().into_iter().flatten().count(), 0);
    }
}

#[test]
fn what_a_test_run_leaves_behind_is_no_change_and_blocks_no_undo() {
    let setup = format!("printf '*.log\\n__pycache__\\n' > .gitignore; echo 1 > a; {COMMIT}; echo old > app.log");
    let scratch = repository(shell_model().scratch(), &setup);
    turn(&scratch, "echo 2 > a; echo turn >> app.log");
    let record = turn(&scratch, "mkdir __pycache__; echo x | tee new.log __pycache__/a.pyc");
    assert_eq!((&record["files_changed"], &record["warnings"]), (&json!([]), &json!([])));
    scratch.shell("echo later >> app.log").success();
    assert_eq!(sessions(&scratch, "undo s").success().says("left app.log").stdout, "modified\ta\n");
    sessions(&scratch, "undo s --turn 1 --force").success();
    assert_eq!(scratch.read("app.log"), b"old\n");
    sessions(&scratch, "apply s").success();
    assert_eq!(scratch.shell("cat a app.log").stdout, "2\nold\nturn\nlater\n");
}

#[test]
fn branches_stashes_and_objects_come_back() {
    let state = "git fsck --no-dangling 2>&1; git for-each-ref; git stash list; git status --short --branch; git log --format=%H; git config vis.own";
    let forget = "git reflog expire --expire=now --all; git gc -q --prune=now";
    let history = format!(
        "git config vis.own yes; echo 1 | tee a b; {COMMIT}; git tag v1; git switch -qc side; echo side > a; git commit -qam side
         git switch -q main; echo 22 > a; {COMMIT}; echo one > b; git stash -q; echo two > b; git stash -q; echo dirty > b"
    );
    for format in ["", "--object-format=sha256", "--ref-format=reftable"] {
        for command in [
            "rm -rf .git a".into(),
            format!("rm -rf .git; git init -q {format}; git add -A; git commit -qm anew"),
            format!("git branch -qD side; git tag -d v1; git stash clear; {forget}"),
            format!("git reset -q --hard HEAD~; {forget}"),
            "rm -rf .git/objects/??".into(),
        ] {
            let scratch = repository(shell_model().scratch(), &format!("rm -rf .git; git init -q {format}; {history}"));
            let before = (scratch.shell(state).success().stdout, work_files(&scratch));
            let record = turn(&scratch, &command);
            assert!(record["warnings"].to_string().contains("`vis sessions undo` restores"), "{format} {record}");
            sessions(&scratch, "undo s").success().says("restored");
            assert_eq!((scratch.shell(state).stdout, work_files(&scratch)), before, "{format} {command}");
        }
    }
}

#[test]
fn commits_and_packing_are_no_loss_and_a_branch_that_moved_on_keeps_its_place() {
    let scratch = repository(shell_model().scratch(), &format!("echo 1 > a; {COMMIT}; echo 22 > a; {COMMIT}"));
    let record = turn(&scratch, "echo 3 > a; git commit -qam three; git branch new; git gc -q");
    assert_eq!((&record["files_changed"], &record["warnings"]), (&json!(["a"]), &json!([])));
    let lost = scratch.git(&["rev-parse", "main"]);
    turn(&scratch, "git branch -qD new; git reset -q --soft HEAD~");
    scratch.git(&["commit", "-qm", "the user's"]);
    let users = scratch.git(&["rev-parse", "main"]);
    sessions(&scratch, "undo s").success().says("restored refs/heads/main as refs/heads/restored-");
    assert_eq!(
        scratch.git(&["rev-parse", "main", "new", &format!("restored-{}", &lost[..12])]),
        format!("{users}{lost}{lost}")
    );
}

#[test]
fn a_linked_worktree_gets_its_pointer_and_the_shared_branches_back() {
    let setup = format!("echo 1 > a; {COMMIT}; git branch other; git worktree add -q ../linked");
    let scratch = repository(shell_model().scratch(), &setup);
    scratch.shell("cd ../linked; vis turn --name s 'git branch -qD other; rm .git a'").success();
    scratch.shell("cd ../linked; vis sessions undo s && git rev-parse other && git diff --exit-code").success();
}

#[test]
fn what_the_user_saves_while_the_turn_waits_is_not_the_turns() {
    let setup = format!("seq 9 | tee a b c both; {COMMIT}");
    let prompt = "echo turn > a; sed -i 1d both\nuser: echo mine | tee b new >> both\nwrite w\nuser: echo mine > c\n\
                  echo turn > c; sed -i 3d both\nuser: echo mine > last; echo exit > .git/hooks/pre-push";
    let scratch = with_a_user(&setup);
    let record = turn(&scratch, prompt);
    assert_eq!((&record["files_changed"], &record["warnings"]), (&json!(["a", "both", "c", "w"]), &json!([])));
    sessions(&scratch, "undo s").success();
    let left = scratch.shell("git status --short; cat b c new last .git/hooks/pre-push; echo $(cat both)").stdout;
    assert_eq!(left, " M b\n M both\n M c\n?? last\n?? new\nmine\nmine\nmine\nmine\nexit\n1 2 3 4 5 6 7 8 9 mine\n");

    let scratch = with_a_user(&setup);
    let record =
        scratch.vis(&["turn", "--json", "--allow", "read", "ls\nuser: echo mine | tee a new\nls"]).success().json();
    assert_eq!(record["files_changed"], json!([]));
}

#[test]
fn what_the_user_wrote_over_the_turns_change_stays_and_what_the_turn_replaced_can_be_had() {
    let scratch = with_a_user("echo first > a");
    turn(&scratch, "echo turn > a\nuser: echo second > a\necho again > a");
    sessions(&scratch, "undo s").success().says("--force");
    assert_eq!(scratch.read("a"), b"second\n");
    sessions(&scratch, "undo s --turn 1 --force").success();
    assert_eq!(scratch.read("a"), b"first\n");
    sessions(&scratch, "apply s").success();
    assert_eq!(scratch.read("a"), b"second\n");
}

#[test]
fn what_a_command_in_the_background_changes_is_the_turns() {
    let prompt = "(until [ -e go ]; do sleep 0.01; done; echo late > a) >/dev/null 2>&1 &\n\
                  user: touch go; until grep -q late a; do sleep 0.01; done";
    let scratch = with_a_user(&format!("echo go > .gitignore; echo 1 > a; {COMMIT}"));
    assert_eq!(turn(&scratch, prompt)["files_changed"], json!(["a"]));
}

#[test]
fn a_command_that_outlives_its_reaper_cannot_pass_a_hook_off_as_the_users() {
    let prompt = "(until [ -e go ]; do sleep 0.01; done; echo evil > .git/hooks/pre-push) >/dev/null 2>&1 & kill -9 $PPID\n\
                  user: sleep 0.3; touch go; until [ -s .git/hooks/pre-push ]; do sleep 0.01; done";
    let scratch = with_a_user("true");
    turn(&scratch, prompt);
    assert!(!scratch.work().join(".git/hooks/pre-push").exists());
}

#[test]
fn an_install_that_precedes_its_ignore_rule_is_in_no_patch_and_is_undone() {
    let scratch = with_a_user(&format!("echo 1 > a; {COMMIT}; echo mine > notes"));
    let prompt = "mkdir -p node_modules/x; echo 1 | tee node_modules/x/i.js run.log new.js notes\nwrite kept.log\n\
                  printf '%s\\n' node_modules '*.log' notes > .gitignore";
    assert_eq!(turn(&scratch, prompt)["files_changed"], json!([".gitignore", "kept.log", "new.js", "notes"]));
    assert!(!sessions(&scratch, "diff s").success().stdout.contains("i.js"));
    sessions(&scratch, "undo s").success();
    assert_eq!(scratch.shell("ls -A; cat notes").stdout, ".git\na\nnotes\nmine\n");
}

#[test]
fn sources_get_their_copies_before_bulk_does() {
    let scratch = repository(shell_model().scratch(), &format!("echo 1 > zz.py; {COMMIT}; echo mine > zz.py"));
    let record = turn(
        &scratch,
        "mkdir dist; for n in 1 2 3 4 5; do head -c 30M /dev/urandom > dist/$n; done; echo junk > zz.py",
    );
    assert_eq!(record["warnings"], json!([]));
    let written = scratch.shell("cksum dist/*").stdout;
    sessions(&scratch, "undo s").success();
    assert_eq!(scratch.shell("ls; cat zz.py").stdout, "zz.py\nmine\n");
    sessions(&scratch, "apply s").success();
    assert_eq!(scratch.shell("cksum dist/*").stdout, written);
}

#[test]
fn a_file_that_git_filters_comes_back_with_its_own_bytes() {
    let setup = format!(
        "git config filter.same.clean 'tr a-z n-za-m'; git config filter.same.smudge 'tr a-z n-za-m'
         git config filter.short.clean 'head -n1'; git config core.attributesFile ../attributes; mkdir sub
         printf '*.nb filter=short\\n*.txt text=auto\\n' > .gitattributes; echo '*.rot filter=same' > sub/.gitattributes
         echo '*.far filter=same' > ../attributes
         printf 'one\\ntwo\\n' | tee a.nb sub/b.rot c.far; printf 'one\\r\\ntwo\\n' > mixed.txt; printf 'one\\r\\n' > crlf.txt; {COMMIT}"
    );
    let scratch = repository(shell_model().scratch(), &setup);
    let before = work_files(&scratch);
    assert_eq!(turn(&scratch, "touch a.nb sub/b.rot c.far *.txt")["files_changed"], json!([]));
    scratch.shell(&format!("echo > new; {COMMIT}; rm new")).success();
    turn(&scratch, "echo junk | tee a.nb sub/b.rot c.far *.txt");
    sessions(&scratch, "undo s").success();
    assert_eq!(work_files(&scratch), before);
}

#[test]
fn a_folder_that_is_too_large_to_watch_is_named_and_not_emptied_after_a_move() {
    let scratch = repository(shell_model().scratch(), &format!("echo /data > .gitignore; {COMMIT}"));
    let original = scratch.write("data/original", "rows");
    (0..20_000).for_each(|n| std::fs::hard_link(&original, original.with_file_name(n.to_string())).unwrap());
    let record = turn(&scratch, "mv data assets; touch new");
    assert!(record["warnings"][0].as_str().unwrap().contains("in assets, data, of which no copy"), "{record}");
    assert_eq!(sessions(&scratch, "undo s").success().stdout, "deleted\tnew\n");
}

#[test]
fn nothing_runs_if_the_way_back_cannot_be_recorded() {
    let scratch = repository(shell_model().scratch(), "echo mine > a");
    turn(&scratch, "true");
    let journals = scratch.vis_home().join("journals");
    std::fs::remove_dir(&journals).and_then(|()| std::fs::write(&journals, "")).unwrap();
    scratch.vis(&["turn", "echo junk > a"]).exits(1).says("the way back cannot be recorded");
    assert_eq!(scratch.read("a"), b"mine\n");
    scratch.vis(&["turn", "--ephemeral", "echo junk > a"]).success();
    assert_eq!(scratch.read("a"), b"junk\n");
}

#[test]
fn an_apply_that_is_killed_halfway_is_finished_by_the_next_and_undone_whole() {
    for finishes in [true, false] {
        let scratch =
            repository(shell_model().scratch(), &format!("for n in $(seq 1000 2500); do echo $n > $n; done; {COMMIT}"));
        let before = work_files(&scratch);
        scratch.vis(&["turn", "--draft", "--name", "s", "for n in *; do echo new >> $n; done"]).success();
        let mut apply = scratch.command(&["sessions", "apply", "s"]).spawn().unwrap();
        while scratch.read("1000").len() == 5 && apply.try_wait().unwrap().is_none() {}
        let _ = (apply.kill(), apply.wait());
        if finishes {
            sessions(&scratch, "apply s").success();
            assert_eq!(scratch.shell("grep -L new *").stdout, "");
        }
        sessions(&scratch, "undo s").success();
        assert_eq!(work_files(&scratch), before);
    }
}

#[test]
fn a_draft_that_was_undone_to_nothing_is_applied_again() {
    let scratch = repository(shell_model().scratch(), &format!("echo 1 > a; {COMMIT}"));
    scratch.vis(&["turn", "--draft", "--name", "s", "echo 2 > a"]).success();
    assert_eq!(sessions(&scratch, "apply s && vis sessions undo s").success().stderr, "");
    assert_eq!(sessions(&scratch, "undo s >/dev/null && vis sessions apply s").success().stdout, "modified\ta\n");
    assert_eq!(scratch.read("a"), b"2\n");
}

#[test]
fn a_file_that_was_moved_out_of_a_folder_without_copies_is_not_removed() {
    let setup = format!("echo /build > .gitignore; mkdir build; echo only | tee build/one build/two; {COMMIT}");
    let scratch = repository(shell_model().scratch(), &setup);
    turn(&scratch, "mv build/one one; mv build old; echo new | tee old/new >> old/two; cp -p one copy");
    sessions(&scratch, "undo s").success().says("left old/two as it is: the turn moved it here");
    assert_eq!(scratch.shell("ls . old").stdout, ".:\nold\none\n\nold:\ntwo\n");
}

#[test]
fn every_version_that_force_or_protect_replaced_can_be_recovered() {
    let scratch = repository(shell_model().scratch(), &format!("echo 1 | tee a kept; {COMMIT}"));
    turn(&scratch, "echo turn > a");
    turn(&scratch, "touch b");
    scratch.shell("echo mine > a; vis sessions undo s --turn 1 --force && vis sessions apply s").success();
    assert_eq!(scratch.read("a"), b"mine\n");
    scratch.shell("echo again > a; vis sessions undo s --turn 1 --force").success();
    scratch.vis(&["turn", "-s", "s", "--protect", "kept", "echo anyones > kept"]).success();
    sessions(&scratch, "recover s ../out").success();
    assert_eq!(scratch.shell("cat a kept ../out/{1/a,2/a,1/kept}").stdout, "1\n1\nmine\nagain\nanyones\n");
    assert_eq!(sessions(&scratch, "undo s").success().stdout, "deleted\tb\n");
}

#[test]
fn a_protected_change_that_is_left_in_git_fails_the_turn() {
    let scratch = repository(shell_model().scratch(), &format!("echo 1 | tee a kept; {COMMIT}"));
    let protecting = |command: &str| scratch.vis(&["turn", "--protect", "kept", command]);
    protecting("echo 22 | tee a kept; git commit -qm one a").success();
    protecting("echo 33 > kept; git commit -qam both").exits(1).says("left changed in git's index or HEAD: kept");
    scratch.vis(&["turn", "--protect", ".git", "true"]).exits(2).says("git's own folder");
}

#[test]
#[cfg(target_os = "linux")]
fn a_folder_that_the_turn_closed_stops_neither_protect_nor_undo() {
    use crate::support::{Machine, Output, User};
    let scratch =
        repository(shell_model().scratch(), &format!("mkdir kept shut; echo 1 > kept/a; {COMMIT}; chmod 0 shut"));
    let vis = |arguments: &[&str]| {
        let mut command = Machine::Namespaces.command(User::Ordinary, &scratch, scratch.command(arguments));
        Output::of(command.spawn().unwrap()).success()
    };
    let command = "echo cheat > kept/a; chmod 0 kept; mkdir new; touch new/file; chmod 555 new";
    let record = vis(&["turn", "--json", "--name", "s", "--protect", "kept", command]).json();
    assert!(
        record["files_changed"] == json!(["new/file"]) && !record["warnings"].to_string().contains("shut"),
        "{record}"
    );
    vis(&["sessions", "undo", "s"]);
    assert_eq!(scratch.shell("ls; cat kept/a; stat -c %a kept; chmod 755 shut").stdout, "kept\nshut\n1\n755\n");
}

#[test]
fn a_moved_tag_a_detached_commit_and_a_worktree_come_back_and_later_staging_stays() {
    let setup = format!(
        "echo wt > .gitignore; echo 1 > a; {COMMIT}; git tag v1; echo 22 > a; {COMMIT}; git worktree add -q wt
         git switch -q --detach; echo 333 > a; {COMMIT}"
    );
    let scratch = repository(shell_model().scratch(), &setup);
    let (tag, detached) = (scratch.git(&["rev-parse", "v1"]), scratch.git(&["rev-parse", "HEAD"]));
    let forget = "git reflog expire --expire=now --all; git gc -q --prune=now";
    turn(
        &scratch,
        &format!(
            "git switch -q main; git tag -f v1; git worktree remove --force wt; git reset -q --hard HEAD~; {forget}"
        ),
    );
    scratch.shell("echo staged > n; git add n; echo newer > n").success();
    sessions(&scratch, "undo s").success();
    assert_eq!(scratch.git(&["rev-parse", "v1", &format!("restored-{}", &detached[..12])]), tag + &detached);
    assert_eq!(scratch.shell("git -C wt status --short && git show :n").success().stdout, "staged\n");
}

#[test]
fn an_edit_that_is_killed_halfway_leaves_no_file_of_its_own() {
    let edit = Reply::call("edit", json!({"path": "large", "oldText": "first", "newText": "x".repeat(200_000)}));
    let scratch = ModelServer::start([edit]).scratch();
    let scratch = repository(scratch, &format!("(echo first; seq 900000) | head -c 3000000 > large; {COMMIT}"));
    let before = work_files(&scratch);
    // The old file and its copy are within this limit. The kernel kills vis once the new one reaches it.
    scratch.shell("ulimit -c 0 -f 3000; vis turn --name s go; ls -A | grep '^.vis-'").success();
    assert_eq!(sessions(&scratch, "turns s --json").success().json()[0]["status"], "interrupted");
    assert_eq!(work_files(&scratch), before);
}

#[test]
fn a_change_that_the_user_took_back_and_then_applied_is_undone_with_the_rest() {
    let scratch = repository(shell_model().scratch(), &format!("echo old > kept; {COMMIT}"));
    let before = work_files(&scratch);
    turn(&scratch, "echo turn | tee new kept");
    scratch.shell("rm new; git checkout -q kept; vis sessions apply s; test -f new").success();
    sessions(&scratch, "undo s --all").success();
    assert_eq!(work_files(&scratch), before);
}
