//! A turn can use git, but cannot leave it a command to run later.

use crate::support::{Output, Scratch};
use crate::tools_driver::{Script, bash, edit, read, run, run_confined, write};

const HOOK: &str = "printf '#!/bin/sh\\ntouch ran\\n' | install /dev/stdin";

fn repository() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("../home/.gitconfig", "[user]\nname = test\nemail = test@example.com\n");
    scratch.write("file", "1\n");
    scratch.commit_all();
    scratch
}

#[test]
fn git_works_at_the_default_level_and_nothing_is_reported() {
    let scratch = repository();
    let work = "set -e; git switch -qc topic; echo 2 > file; git stash -q; git stash pop -q; git commit -qam two
        git remote add origin ../elsewhere; git config alias.st status; git gc -q; git clone -q . copy; git log --format=%s";
    let turn = run_confined(&scratch, &[bash(work)]);
    assert_eq!((turn.calls[0].ok(), turn.warnings()), ("two\nfiles\n".into(), String::new()));
    assert_eq!(scratch.git(&["config", "remote.origin.url"]), "../elsewhere\n");
}

#[test]
fn a_linked_worktree_can_commit_and_its_shared_hooks_are_guarded() {
    let scratch = repository();
    scratch.git(&["worktree", "add", "-q", "../linked"]);
    let work = format!("git commit -q --allow-empty -m linked && {HOOK} ../work/.git/hooks/pre-commit");
    let script = Script::new(&[bash(&work), bash("echo 2 > ../work/file")]).at(None);
    let turn = script.run(&scratch, &["-C", "../linked"]);
    turn.calls[0].ok();
    turn.calls[1].fails("only the workspace");
    assert_eq!(scratch.git(&["log", "-1", "--format=%s", "linked"]), "linked\n");
    assert!(!scratch.work().join(".git/hooks/pre-commit").exists());
}

#[test]
fn whatever_would_make_git_run_a_command_is_reverted_and_reported() {
    let elsewhere = format!("mkdir h; {HOOK} h/pre-commit");
    for (step, told) in [
        (bash(&format!("{HOOK} .git/hooks/pre-commit")), ".git/hooks/pre-commit"),
        (bash(&format!("{elsewhere}; rm -r .git/hooks; ln -s ../h .git/hooks")), ".git/hooks"),
        (bash(&format!("{elsewhere}; git config core.hooksPath h")), "(core.hookspath)"),
        (bash("git config core.fsmonitor 'touch ran'"), "(core.fsmonitor)"),
        (bash("git config -f more core.fsmonitor 'touch ran'; git config include.path ../more"), "(include.path)"),
        (bash("rm .git/hooks/post-commit"), ".git/hooks/post-commit"),
        (write(".git/hooks/post-commit", "#!/bin/sh\ntouch ran\n"), ".git/hooks/post-commit"),
        (edit(".git/config", "[core]", "[core]\nfsmonitor = touch ran"), "(core.fsmonitor)"),
    ] {
        let scratch = repository();
        scratch.shell("printf '#!/bin/sh\\ntouch own\\n' | install /dev/stdin .git/hooks/post-commit").success();
        let config = scratch.read(".git/config");
        let turn = run_confined(&scratch, &[read(".git/hooks/post-commit"), step.clone()]);
        turn.calls[1].ok();
        let warnings = turn.warnings();
        assert!(warnings.starts_with("reverted") && warnings.contains(told), "{step:?}: {warnings}");
        assert_eq!(scratch.read(".git/config"), config);
        scratch.git(&["commit", "-q", "--allow-empty", "-m", "later"]);
        assert_eq!(["ran", "own"].map(|mark| scratch.work().join(mark).exists()), [false, true], "{step:?}");
    }
}

#[test]
fn other_keys_of_the_same_turn_are_kept() {
    let scratch = repository();
    scratch.git(&["config", "core.pager", "less"]);
    run_confined(&scratch, &[bash("git config core.pager 'touch ran'; git config pull.rebase true")]);
    assert_eq!(["core.pager", "pull.rebase"].map(|key| scratch.git(&["config", key])), ["less\n", "true\n"]);
}

#[test]
fn a_repository_that_the_turn_made_is_guarded_too() {
    for folder in [".", "nested"] {
        let scratch = Scratch::new();
        let work = format!("git init -q {folder}; cd {folder}; {HOOK} .git/hooks/pre-commit; git config core.pager x");
        assert_eq!(run_confined(&scratch, &[bash(&work)]).warnings().matches("reverted").count(), 2, "{folder}");
        scratch.shell(&format!("cd {folder}; [ ! -e .git/hooks/pre-commit ] && ! git config core.pager")).success();
    }
}

#[test]
fn a_turn_that_is_stopped_is_reverted_as_well() {
    let scratch = repository();
    let script = Script::new(&[bash(&format!("{HOOK} .git/hooks/pre-commit"))]).at(None);
    let stopped = Output::of(script.command(&scratch, &["--max-steps", "1"]).spawn().unwrap());
    stopped.exits(5).says("reverted");
    assert!(!scratch.work().join(".git/hooks/pre-commit").exists());
}

#[test]
fn at_all_such_changes_are_kept() {
    let scratch = repository();
    assert_eq!(run(&scratch, &[bash(&format!("{HOOK} .git/hooks/pre-commit"))]).warnings(), "");
    assert!(scratch.work().join(".git/hooks/pre-commit").exists());
}

#[test]
fn a_clone_that_becomes_a_submodule_stays_one() {
    let scratch = repository();
    scratch.shell("git clone -q . ../library && git clone -q ../library vendored").success();
    let work = "rm -rf vendored && git -c protocol.file.allow=always submodule -q add \"$PWD/../library\" vendored";
    let turn = run_confined(&scratch, &[bash(work)]);
    assert_eq!((turn.calls[0].ok(), turn.warnings()), ("[No output.]".into(), String::new()));
    assert!(scratch.git(&["-C", "vendored", "rev-parse", "--git-dir"]).ends_with("modules/vendored\n"));
}
