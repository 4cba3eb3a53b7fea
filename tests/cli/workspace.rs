//! `vis workspace`, held against git itself.

use serde_json::json;

use crate::support::{Output, Scratch};

/// Runs the script in a new repository.
fn repository(script: &str) -> Scratch {
    let scratch = Scratch::new();
    let identity = "git config --global user.name test; git config --global user.email test@example.com";
    scratch.shell(&format!("set -e; {identity}; git init -q -b main; {script}")).success();
    scratch
}

/// Requires git's own bytes in `folder`, and gives the paths.
#[track_caller]
fn same_as_git(scratch: &Scratch, folder: &str) -> Vec<String> {
    let bytes = |mut command: std::process::Command| {
        let output = command.output().unwrap();
        assert!(output.status.success(), "{output:?}");
        output.stdout
    };
    let mut git = scratch.program("git");
    git.args(["-C", folder, "ls-files", "-coz", "--exclude-standard", "--deduplicate"]);
    let (ours, gits) = (bytes(scratch.command(&["-C", folder, "workspace", "files", "-z"])), bytes(git));
    assert_eq!(ours.escape_ascii().to_string(), gits.escape_ascii().to_string());
    String::from_utf8_lossy(&ours).split_terminator('\0').map(str::to_owned).collect()
}

#[test]
fn before_the_first_commit() {
    let scratch = repository("");
    assert_eq!(scratch.vis(&["workspace", "files", "--json"]).success().json(), json!([]));
    scratch.shell("mkdir a empty; touch a/x a.txt a0 staged; git add staged; mkfifo pipe; ln -s a link").success();
    assert_eq!(same_as_git(&scratch, "."), ["a.txt", "a/x", "a0", "link", "staged"]);
}

#[test]
fn tracked_files_count_even_if_ignored_deleted_or_replaced() {
    let scratch = repository(
        "mkdir out was-folder; touch out/kept gone was-file was-folder/x; git add .; git commit -qm one
         echo out > .gitignore; touch out/new; rm -r gone was-file was-folder; mkdir was-file; touch was-file/x was-folder",
    );
    let expected = [".gitignore", "was-file/x", "was-folder", "gone", "out/kept", "was-file", "was-folder/x"];
    assert_eq!(same_as_git(&scratch, "."), expected);
}

#[test]
fn patterns_mean_what_they_mean_to_git() {
    let scratch = repository(
        r"printf '\xef\xbb\xbf*.log\r\n!keep.log\n/top\nbuild/\n!build/back\n*.{a,b}\n{{x}}\nn[[:digit:]]\n\\#hash\nspace\\ \n' > .gitignore
          printf 'a/**/deep\nq?\nopen[\n[!a-x]z\nall/**\n!all/but\n' >> .gitignore
          mkdir -p sub/build build a/b/c all linked; printf '!*.log\nlocal\n' > sub/.gitignore; ln -s ../sub/.gitignore linked/.gitignore
          touch x.log keep.log top sub/top sub/x.log sub/local local build/back sub/build/x x.a 'x.{a,b}' '{{x}}' n1 nn
          touch '#hash' 'space ' space a/b/c/deep a/deep deep q1 q12 'open[' yz az all/x all/but linked/local X.LOG",
    );
    let files = same_as_git(&scratch, ".");
    assert!(files.contains(&"X.LOG".into()) && !files.contains(&"x.log".into()));
    scratch.git(&["config", "core.ignoreCase", "true"]);
    assert!(!same_as_git(&scratch, ".").contains(&"X.LOG".into()));
}

#[test]
fn global_and_info_excludes_hold_in_their_order() {
    let scratch = repository(
        r"touch a b c d e; mkdir -p ~/.config/git; printf 'a\nb\n' > ~/.config/git/ignore; printf '!b\nc\n' > .git/info/exclude",
    );
    assert_eq!(same_as_git(&scratch, "."), ["b", "d", "e"]);
    scratch.shell("echo d > ~/mine; git config --global core.excludesFile '~/mine'").success();
    assert_eq!(same_as_git(&scratch, "."), ["a", "b", "e"]);
    scratch.shell("echo e > ../local; git config core.excludesFile ../local").success();
    assert_eq!(same_as_git(&scratch, "."), ["a", "b", "d"]);
}

#[test]
fn other_repositories_are_named_and_not_entered() {
    let scratch = repository(
        "git init -q ../library; touch ../library/x; git -C ../library add x; git -C ../library commit -qm one
         git -c protocol.file.allow=always submodule -q add ../library module; touch module/new
         mkdir -p adopted fake/.git; touch adopted/old fake/x; git add adopted; git commit -qm one
         for name in nested adopted ignored; do git init -q $name; touch $name/new; done; echo ignored > .git/info/exclude",
    );
    assert_eq!(
        same_as_git(&scratch, "."),
        ["adopted/new", "fake/x", "nested/", ".gitmodules", "adopted/old", "module"]
    );
    assert_eq!(same_as_git(&scratch, "module"), ["new", "x"]);
}

#[test]
fn a_linked_worktree_has_its_own_root_and_shares_the_excludes() {
    let scratch = repository(
        "mkdir src; touch src/a; git add .; git commit -qm one; echo secret > .git/info/exclude
         git worktree add -q ../linked; touch ../linked/{secret,new} only-here",
    );
    assert_eq!(same_as_git(&scratch, "../linked"), ["new", "src/a"]);
    let from_below = |command| scratch.vis(&["-C", "../linked/src", "workspace", command, "--json"]).success().json();
    assert_eq!(from_below("root"), json!(scratch.root().join("linked")));
    assert_eq!(from_below("files"), json!(["new", "src/a"]));
}

#[test]
fn every_kind_of_index_is_read() {
    let files = "mkdir in out; touch in/a out/b; git add .; git commit -qm one; touch new";
    for change in [
        "git sparse-checkout set in",
        "git sparse-checkout set --sparse-index in",
        "git update-index --split-index",
        "git config feature.manyFiles true; git update-index --index-version 4",
        "rm -rf .git new; git init -q --object-format=sha256; git add .; touch new",
    ] {
        assert_eq!(same_as_git(&repository(&format!("{files}; {change}")), "."), ["new", "in/a", "out/b"], "{change}");
    }
}

#[test]
fn a_damaged_index_is_an_error_and_not_a_shorter_list() {
    let output = repository("touch a; git add a; echo junk > .git/index").vis(&["workspace", "files"]);
    assert_eq!(output.exits(1).says("cannot read the index").stdout, "");
}

#[test]
fn a_file_in_conflict_is_listed_once() {
    let scratch = repository(
        "echo 0 > f; git add f; git commit -qm base; git checkout -qb side; echo 1 > f; git commit -qam side
         git checkout -q main; echo 2 > f; git commit -qam main; ! git merge -q side",
    );
    assert_eq!(scratch.git(&["ls-files"]), "f\nf\nf\n");
    assert_eq!(same_as_git(&scratch, "."), ["f"]);
}

#[test]
#[cfg(target_os = "linux")]
fn odd_names_are_exact_with_nul_and_escaped_in_lines() {
    let scratch = repository(r"touch $'a\nb' $'c\td' 'e\f' 'żółw g' $'\xff'; git add 'żółw g' $'\xff'");
    same_as_git(&scratch, ".");
    assert_eq!(scratch.vis(&["workspace", "files"]).stdout, "a\\nb\nc\\td\ne\\\\f\nżółw g\n\u{fffd}\n");
    assert_eq!(scratch.vis(&["workspace", "files", "--json"]).json()[0], "a\nb");
}

#[test]
fn a_checkout_of_another_owner_is_listed_and_its_configuration_runs_nothing() {
    let scratch = repository(
        "touch a b hidden; git add a; echo hidden > ../excludes; git config core.excludesFile ../excludes
         git config core.fsmonitor 'touch ../ran'",
    );
    // Only root can give files away; for anyone else the checkout stays their own.
    if rustix::process::geteuid().is_root() {
        scratch.shell("chown -R 12345 .").success();
        Output::of(scratch.program("git").arg("ls-files").spawn().unwrap()).exits(128);
    }
    assert_eq!(scratch.vis(&["workspace", "files"]).success().stdout, "b\na\n");
    assert!(!scratch.root().join("ran").exists());
}

#[test]
fn outside_git_it_says_so_and_all_walks_the_folder() {
    let scratch = Scratch::new();
    scratch.write(".gitignore", "out");
    scratch.write("out/x", "");
    let root = scratch.vis(&["workspace", "root"]).success().says("not in a git repository");
    assert_eq!(root.stdout, format!("{}\n", scratch.work().display()));
    scratch.vis(&["workspace", "files"]).exits(2).says("not in a git repository").says("--all");
    assert_eq!(scratch.vis(&["workspace", "files", "--all"]).success().stdout, ".gitignore\nout/x\n");
    scratch.commit_all();
    assert_eq!(scratch.vis(&["workspace", "files", "--all"]).success().stdout, ".gitignore\nout/x\n");
}
