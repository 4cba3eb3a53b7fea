//! A turn's record lists the files that it changed, by whatever tool.

use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Scratch, wait_until};
use crate::tools_driver::{Script, bash, read, run, write};

const COMMIT: &str = "git add -A && git -c user.name=test -c user.email=test@example.com commit -qm change";

fn repository() -> Scratch {
    let scratch = Scratch::new();
    scratch.write(".gitignore", "ignored/\n");
    for name in ["a", "b", "c", "d", "sub/e", "ignored/old"] {
        scratch.write(name, "text\n");
    }
    scratch.shell("touch -t 202001010000 a b c d sub/e").success();
    scratch.commit_all();
    let_files_age(&scratch);
    scratch
}

/// Files written this very moment are treated with more suspicion than those of a real checkout.
fn let_files_age(scratch: &Scratch) {
    let now = scratch.write("../clock", "").metadata().unwrap().modified().unwrap();
    wait_until("the files are no longer new", || now.elapsed().is_ok_and(|age| age > Duration::from_millis(50)));
}

#[track_caller]
fn changed_by(scratch: &Scratch, steps: &[(&str, Value)]) -> Value {
    // A file is read before it is overwritten.
    let written = steps.iter().filter(|(tool, _)| *tool == "write").filter_map(|(_, input)| input["path"].as_str());
    let reads: Vec<_> = written.filter(|path| scratch.work().join(path).exists()).map(read).collect();
    let turn = run(scratch, &[&reads, steps].concat());
    turn.calls.iter().for_each(|call| drop(call.ok()));
    turn.record["files_changed"].clone()
}

#[test]
fn what_a_command_creates_changes_deletes_or_moves_is_listed() {
    let command = "echo TEXT > a; rm b; chmod +x c; mv sub moved; ln -s d link; echo > 'né w'; echo > ignored/new";
    let expected = json!(["a", "b", "c", "link", "moved/e", "né w", "sub/e"]);
    assert_eq!(changed_by(&repository(), &[bash(command)]), expected);
}

#[test]
fn content_decides_and_not_what_git_calls_dirty() {
    let scratch = repository();
    for name in ["a", "b", "c", "untracked"] {
        scratch.write(name, "dirty\n");
    }
    let steps = [bash("echo DIRTY > b; git checkout -q c; echo other > d; touch untracked"), bash("echo text > d")];
    assert_eq!(changed_by(&scratch, &steps), json!(["b", "c"]));
}

#[test]
fn a_commit_hides_nothing_and_adds_nothing() {
    let scratch = repository();
    scratch.write("b", "dirty before\n");
    assert_eq!(changed_by(&scratch, &[bash(&format!("echo x > a; echo x > new; {COMMIT}"))]), json!(["a", "new"]));
}

#[test]
fn tools_that_undo_each_other_change_nothing() {
    let steps = [
        write("a", "other\n"),
        write("early", "x"),
        bash("echo text > a; rm early; echo other > b; echo > late"),
        write("b", "text\n"),
        write("late", "x"),
        bash("rm late"),
        write("c", "text\n"),
    ];
    assert_eq!(changed_by(&repository(), &steps), json!([]));
}

#[test]
fn named_files_count_if_ignored_but_not_outside_the_root() {
    let steps = [write("ignored/early", "x"), bash("true"), write("ignored/old", "x"), write("../tmp/outside", "x")];
    assert_eq!(changed_by(&repository(), &steps), json!(["ignored/early", "ignored/old"]));
}

#[test]
fn ignore_rules_work_as_in_git_and_changing_them_changes_no_other_file() {
    let scratch = repository();
    scratch.write(".git/info/exclude", "excluded\n");
    scratch.write("../home/.config/git/ignore", "global\n");
    scratch.write("untracked", "x");
    scratch.write("ignored/tracked", "x");
    scratch.git(&["add", "-f", "ignored/tracked"]);
    let command = "echo | tee excluded global ignored/tracked";
    assert_eq!(changed_by(&scratch, &[bash(command)]), json!(["ignored/tracked"]));
    assert_eq!(changed_by(&scratch, &[bash("echo untracked > .gitignore")]), json!([".gitignore"]));
}

#[test]
fn an_ignore_file_that_never_ends_does_not_hang_the_turn() {
    let scratch = repository();
    scratch.shell("mkfifo sub/.gitignore; ln -sf /dev/zero .gitignore").success();
    assert_eq!(changed_by(&scratch, &[bash("echo > sub/e")]), json!(["sub/e"]));
}

#[test]
fn a_file_that_git_checked_out_with_crlf_is_not_changed_by_a_touch() {
    let scratch = repository();
    scratch.shell("git config core.autocrlf true; rm a; git checkout a; touch -t 202001010000 a; git add a").success();
    let_files_age(&scratch);
    assert_eq!(scratch.read("a"), b"text\r\n");
    assert_eq!(changed_by(&scratch, &[bash("touch a")]), json!([]));
}

#[test]
fn it_works_outside_git_and_before_the_first_commit() {
    for setup in ["true", "git init -q", "git init -q; git add a; echo damaged > .git/index"] {
        let scratch = Scratch::new();
        scratch.shell(&format!("echo x | tee a b c; {setup}")).success();
        assert_eq!(changed_by(&scratch, &[bash("echo y > a; touch b new; rm c")]), json!(["a", "c", "new"]), "{setup}");
    }
}

#[test]
fn paths_are_relative_to_the_root_of_a_linked_worktree() {
    let scratch = repository();
    scratch.git(&["worktree", "add", "-q", "../linked"]);
    scratch.write(".git/info/exclude", "excluded\n");
    let script = Script::new(&[bash("echo | tee e ../a excluded"), write("new", "x")]);
    assert_eq!(
        script.run(&scratch, &["-C", "../linked/sub"]).record["files_changed"],
        json!(["a", "sub/e", "sub/new"])
    );
}

#[test]
fn changes_inside_a_nested_repository_are_listed() {
    let scratch = repository();
    scratch.shell(&format!("git init -q inner; cd inner; echo x | tee one two; {COMMIT}")).success();
    assert_eq!(changed_by(&scratch, &[bash(&format!("cd inner; echo y > one; {COMMIT}"))]), json!(["inner/one"]));
}

#[test]
fn the_repository_is_never_written_to_whoever_owns_it() {
    let scratch = repository();
    scratch.shell("touch b; [ $UID != 0 ] || chown -R 7:7 .").success();
    let state = || scratch.shell("find .git -type f -exec cksum {} + | sort").success().stdout;
    let before = state();
    assert_eq!(changed_by(&scratch, &[bash("echo > a; echo > ignored/new")]), json!(["a"]));
    assert_eq!(state(), before);
}

#[test]
fn a_huge_folder_outside_git_gives_a_warning() {
    let scratch = Scratch::new();
    scratch.write("a", "x");
    let original = scratch.write("many/original", "");
    (0..20_000).for_each(|n| std::fs::hard_link(&original, original.with_file_name(n.to_string())).unwrap());
    let record = run(&scratch, &[bash("echo y > a")]).record;
    assert_eq!(record["files_changed"], json!(["a"]));
    assert!(record["warnings"].to_string().contains("more than 20000 files"), "{record}");
}
