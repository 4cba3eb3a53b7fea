//! A draft follows its checkout: from turn to turn, through a kill, and through a CI cache.

use std::time::Duration;

use serde_json::json;

use crate::drafts::{draft_root, in_draft, repository};
use crate::support::{Scratch, tree};

fn changed(scratch: &Scratch) -> String {
    scratch.vis(&["sessions", "diff", "d", "--jq", ".files[].path"]).success().stdout
}

fn commit(scratch: &Scratch, script: &str) {
    scratch.shell(&format!("set -e; {script}")).success();
    scratch.commit_all();
}

#[test]
fn the_recipe_that_fixes_a_build_sees_a_break_that_was_committed_since() {
    let scratch = repository();
    let recipe = ["turn", "--draft", "--name", "d", "--verify-first", "--verify", "grep -qx 1 lines", "--json"];
    let run = |prompt| scratch.vis(&[&recipe[..], &["--verify-rounds", "0", prompt]].concat());
    assert_eq!(run("true").success().json()["iteration_count"], 0);
    commit(&scratch, "sed -i 1d lines");
    assert_eq!(run("true").exits(6).json()["files_changed"], json!([]));
}

#[test]
fn a_turn_takes_in_files_and_commits_and_keeps_the_drafts_own() {
    let scratch = repository();
    commit(&scratch, "touch gone becomes_folder tool; git branch old");
    in_draft(&scratch, "d", "sed -i 1s/.*/one/ lines; touch mine; git add -A; git commit -qm drafted");
    let users = "sed -i 9s/.*/nine/ lines; rm gone becomes_folder; mkdir becomes_folder; touch becomes_folder/file
        ln -s lines link; chmod +x tool; head -c 3000000 /dev/zero > large; git branch -qD old; git tag v2";
    commit(&scratch, users);
    let look =
        "git log --format=%s; git tag; git branch --list old; test -x tool && ls . becomes_folder; wc -c < large";
    let expected = scratch.shell(look).stdout.replace("link\n", "link\nmine\n");
    assert_eq!(in_draft(&scratch, "d", look), expected);
    let own = "git status -s; sed -n '1p;9p' link; git log -1 --format=%s $(git branch --list '*-draft-*')";
    assert_eq!(in_draft(&scratch, "d", own), " M lines\n?? mine\none\nnine\ndrafted\n");
    assert_eq!(changed(&scratch), "lines\nmine\n");
    scratch.git(&["checkout", "-qb", "topic"]);
    assert_eq!(in_draft(&scratch, "d", "git branch --show-current"), "topic\n");
}

#[test]
fn a_conflict_changes_nothing_and_ends_once_the_two_agree() {
    let scratch = repository();
    in_draft(&scratch, "d", "sed -i 1s/.*/one/ lines");
    commit(&scratch, "sed -i 1s/.*/uno/ lines; touch other");
    let before = tree(&draft_root(&scratch, "d"));
    let refusal =
        scratch.vis(&["turn", "-s", "d", "true", "--json"]).exits(1).says("lines: it has changed in the same");
    assert_eq!(refusal.json()["error"]["kind"], "conflict");
    assert_eq!(tree(&draft_root(&scratch, "d")), before);
    scratch.vis(&["sessions", "undo", "d", "--all"]).success();
    assert_eq!(in_draft(&scratch, "d", "head -1 lines; ls"), "uno\nlines\nother\n");
}

#[test]
fn what_was_applied_and_then_edited_is_taken_in_and_not_applied_again() {
    let scratch = repository();
    in_draft(&scratch, "d", "sed -i 1s/.*/one/ lines; echo k > kept");
    scratch.vis(&["sessions", "apply", "d"]).success();
    scratch.shell("sed -i 1s/.*/ONE/ lines").success();
    assert_eq!(in_draft(&scratch, "d", "head -1 lines; ls; touch second"), "ONE\nkept\nlines\n");
    assert_eq!(changed(&scratch), "second\n");
    assert_eq!(scratch.vis(&["sessions", "apply", "d"]).success().stdout, "added\tsecond\n");
    assert_eq!(scratch.shell("head -1 lines; ls").stdout, "ONE\nkept\nlines\nsecond\n");
}

#[test]
fn an_apply_that_is_undone_after_a_further_turn_can_be_made_again() {
    let scratch = repository();
    in_draft(&scratch, "d", "sed -i 1s/.*/one/ lines; touch added; rm .gitignore");
    let applied = scratch.vis(&["sessions", "apply", "d"]).success().stdout;
    in_draft(&scratch, "d", "true");
    scratch.vis(&["sessions", "undo", "d"]).success();
    assert_eq!(scratch.git(&["status", "-s"]), "");
    assert_eq!(in_draft(&scratch, "d", "head -1 lines; ls -A"), "one\n.git\nadded\nlines\n");
    assert_eq!(scratch.vis(&["sessions", "apply", "d"]).success().stdout, applied);
}

#[test]
fn ignored_files_follow_the_users_until_the_draft_changes_them() {
    for count in [3, 600] {
        let scratch = repository();
        scratch.shell(&format!("mkdir build; cd build; for n in $(seq {count}); do echo old > $n; done")).success();
        in_draft(&scratch, "d", "echo drafted > build/1");
        scratch.shell("echo newer | tee build/1 build/2 build/added; rm build/3").success();
        let look = "cat build/1 build/2 build/added; test ! -e build/3";
        assert_eq!(in_draft(&scratch, "d", look), "drafted\nnewer\nnewer\n");
        scratch.shell("cd build; touch $(seq 1000 1600)").success();
        assert_eq!(in_draft(&scratch, "d", &format!("{look}; cat build/1600")), "drafted\nnewer\nnewer\n");
    }
}

#[test]
fn what_the_user_builds_between_two_turns_is_not_taken_for_the_drafts() {
    for count in [1, 600] {
        let scratch = repository();
        commit(&scratch, &format!("mkdir build; (cd build; touch $(seq {count})); echo 1 > other"));
        let build =
            "for f in lines other; do [ build/$f -nt $f ] || cp $f build; done; head -qn1 build/lines build/other";
        in_draft(&scratch, "d", "sed -i 1s/.*/drafted/ lines");
        let users = format!("sleep 0.05; echo tried > other; sleep 0.05; {build}; git checkout -q other");
        assert_eq!(scratch.shell(&users).success().stdout, "1\ntried\n");
        assert_eq!(in_draft(&scratch, "d", build), "drafted\n1\n");
        in_draft(&scratch, "d", "touch added");
        scratch.shell("sleep 0.05; touch build/program; sleep 0.05").success();
        assert_eq!(in_draft(&scratch, "d", "find added -newer build/program"), "added\n");
    }
}

#[test]
fn a_kill_while_the_checkout_is_taken_in_mixes_nothing_into_the_patch() {
    let scratch = repository();
    in_draft(&scratch, "d", "touch mine");
    let root = draft_root(&scratch, "d");
    scratch.shell("mkdir many; cd many; for n in $(seq 1000 2999); do echo $n > $n; done").success();
    let mut turn = scratch.command(&["turn", "-s", "d", "true"]).spawn().unwrap();
    while !root.join("many").exists() && turn.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(1));
    }
    turn.kill().unwrap();
    turn.wait().unwrap();
    assert_eq!(changed(&scratch), "mine\n");
    assert_eq!(in_draft(&scratch, "d", "cat many/* | wc -l").trim(), "2000");
}

#[test]
fn a_home_from_a_cache_serves_a_shallow_clone_at_another_path() {
    let scratch = repository();
    scratch.shell("mkdir build; cd build; touch $(seq 600)").success();
    let setup = "mkdir -p build; touch build/prepared";
    scratch.vis(&["turn", "--draft", "--name", "d", "--setup", setup, "sed -i 1s/.*/one/ lines; rm build/1"]).success();
    let patch = scratch.vis(&["sessions", "diff", "d"]).success().stdout;
    commit(&scratch, "sed -i 9s/.*/nine/ lines");
    let moved = "cd ..; git clone -q --depth 1 file://$PWD/work clone; tar -cf cache.tar -C home .vis
        rm -rf work home/.vis; mkdir work cached; tar -xmf cache.tar -C cached";
    scratch.shell(&format!("set -e; {moved}")).success();
    let home = scratch.root().join("cached/.vis");
    let scratch = scratch.env("VIS_HOME", home.to_str().unwrap());
    // Every command of a test starts in the old folder.
    let leave = "cd ../clone; rmdir ../work; trap 'mkdir ../work' EXIT";
    let in_clone = |script: &str| scratch.shell(&format!("set -e; {leave}; {script}")).success().stdout;

    assert_eq!(in_clone("vis sessions diff d"), patch);
    scratch.shell(&format!("{leave}; vis -C ../cached turn -s d true")).exits(3).says("no longer at");
    assert_eq!(in_clone("vis sessions apply d --here; sed -n '1p;9p' lines"), "modified\tlines\none\nnine\n");
    let further = "vis turn -s d 'touch more; git status -s; git log --format=%s; ls build'";
    assert_eq!(in_clone(further), " M lines\n?? more\nfiles\nprepared\n");
    assert_eq!(in_clone("vis sessions apply d"), "added\tmore\n");
}
