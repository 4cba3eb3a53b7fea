//! Drafts of repositories that use more of git than the usual.

use crate::drafts::{draft_root, in_draft};
use crate::support::{Scratch, made_up, shell_model, test_tool, tree};

/// `script` makes the repository.
fn repository(scratch: Scratch, script: &str) -> Scratch {
    let config = "[user]\nname = a\nemail = a@example.com\n[protocol \"file\"]\nallow = always\n";
    scratch.write("../home/.gitconfig", config);
    scratch.shell(&format!("set -e; {script}")).success();
    scratch
}

fn with_new_git() -> Scratch {
    let path = format!("{}:{}", test_tool("git/bin").display(), std::env::var("PATH").unwrap());
    shell_model().scratch().env("PATH", path)
}

/// The draft's command must change `a` and nothing else. Gives what it printed.
fn changes_only_a(scratch: &Scratch, command: &str) -> String {
    let before = tree(&scratch.work());
    let turn = scratch.vis(&["turn", "--draft", "--name", "d", &format!("set -e; {command}")]).success();
    assert_eq!(turn.stderr, "");
    assert_eq!(tree(&scratch.work()), before);
    assert_eq!(scratch.vis(&["sessions", "apply", "d"]).success().stdout, "modified\ta\n", "{}", turn.stdout);
    turn.stdout
}

const RESTORES: &str = "git status -s; git checkout -- .; rm data.bin; git checkout -- .; cat data.bin
    echo other > data.bin; git stash -q; cat data.bin; echo 2 > a";

#[test]
#[ignore = "needs scripts/install-git"]
fn a_file_of_git_lfs_does_not_become_its_pointer() {
    let script = "git init -q; git lfs install --local; git lfs track '*.bin'
        echo content > data.bin; echo 1 > a; git add -A; git commit -qm one";
    assert_eq!(changes_only_a(&repository(with_new_git(), script), RESTORES), "content\ncontent\n");
    let unfetched = repository(with_new_git(), script).env("GIT_LFS_SKIP_SMUDGE", "1");
    assert!(changes_only_a(&unfetched, RESTORES).contains("oid sha256:"));
}

#[test]
fn a_file_under_a_filter_keeps_its_bytes() {
    let script = "git init -q; git config filter.up.clean 'tr a-z A-Z'; git config filter.up.smudge 'tr A-Z \"a-z\"'
        echo '*.bin filter=up' > .git/info/attributes; echo content > data.bin; echo 1 > a; git add -A; git commit -qm one";
    assert_eq!(changes_only_a(&repository(shell_model().scratch(), script), RESTORES), "content\ncontent\n");
}

#[test]
fn a_commit_in_a_sparse_checkout_holds_only_the_change() {
    for index in ["--sparse-index", "--no-sparse-index"] {
        let script = format!(
            "git init -q; mkdir in out; echo 1 | tee a in/b out/c; git add -A; git commit -qm one
            git sparse-checkout set --cone {index} in"
        );
        let scratch = repository(shell_model().scratch(), &script);
        let commit = "echo 2 > a; git commit -qam two; git show --name-status --format=; ls";
        assert_eq!(changes_only_a(&scratch, commit), "M\ta\na\nin\n");
        scratch.shell("git sparse-checkout add out").success();
        assert_eq!(in_draft(&scratch, "d", "git ls-files --sparse -t out"), "H out/c\n");
    }
}

#[test]
#[ignore = "needs scripts/install-git"]
fn every_format_of_repository_has_its_history_in_a_draft() {
    let commits = "for n in 0 1; do echo $n > a; git add a; git commit -qm $n; done";
    let partial = format!(
        "git init -q ../remote; (cd ../remote; {commits}; git config uploadpack.allowFilter true)
        git clone -q --filter=blob:none file://$PWD/../remote ."
    );
    let made_with = |options: &str| format!("git init -q {options}; {commits}");
    for script in [
        made_with("--ref-format=reftable"),
        made_with("--ref-format=reftable") + "; git checkout -q --detach",
        made_with("--object-format=sha256"),
        partial,
    ] {
        let scratch = repository(with_new_git(), &script);
        let command =
            "git status -s; echo 2 > a; git commit -qam 2; git log -p > $TMPDIR/log; grep '^+[0-9]' $TMPDIR/log";
        assert_eq!(changes_only_a(&scratch, command), "+2\n+1\n+0\n", "{script}");
        scratch.shell("git commit -qam mine").success();
        assert_eq!(in_draft(&scratch, "d", "git status -s; git log -1 --format=%s"), "mine\n", "{script}");
    }
}

#[test]
fn submodules_have_their_own_history() {
    let script = "git init -q ../library; (cd ../library; echo 1 > code; git add -A; git commit -qm library)
        git init -q; echo 1 > a; for name in used unused; do git submodule add -q ../library $name; done
        git add -A; git commit -qm one; git submodule deinit -q unused";
    let scratch = repository(shell_model().scratch(), script);
    let look = "git status -s; git submodule status; git -C used log --format=%s";
    let expected = scratch.shell(look).success().stdout;
    assert_eq!(changes_only_a(&scratch, &format!("{look}; echo 2 > a")), expected);
}

#[test]
fn a_drafts_git_has_none_of_the_users_credentials() {
    let secret = made_up(1, 24);
    let script = format!(
        "git init -q; git remote add origin https://{secret}@example.com/a.git; git config remote.origin.promisor true
        git config http.extraHeader 'Authorization: Bearer {secret}'
        git config submodule.x.url https://me:{secret}@example.com/x.git"
    );
    let scratch = repository(shell_model().scratch(), &script);
    assert_eq!(in_draft(&scratch, "d", "git config remote.origin.url"), "https://example.com/a.git\n");
    assert!(!format!("{:?}", tree(draft_root(&scratch, "d").parent().unwrap())).contains(&secret));
}

#[test]
fn git_status_in_a_draft_trusts_the_copied_index() {
    let script = "git init -q; git config filter.log.clean 'echo read >&2; cat'; echo 'a filter=log' > .gitattributes
        echo 1 > a; touch -t 202001010000 a; git add -A; git commit -qm one";
    let scratch = repository(shell_model().scratch(), script);
    assert_eq!(
        in_draft(&scratch, "d", "git status -s; echo then; echo 2 > a; git status -s 2>&1 | uniq"),
        "then\nread\n M a\n"
    );
}

#[test]
fn the_patch_needs_none_of_the_users_objects() {
    let scratch = repository(shell_model().scratch(), "git init -q; echo 1 > a; git add a; git commit -qm one");
    in_draft(&scratch, "d", "echo 2 > a; rm -rf .git");
    scratch.shell("rm -rf .git; git init -q; git commit -qm fresh --allow-empty").success();
    assert!(scratch.vis(&["sessions", "diff", "d"]).success().stdout.ends_with("-1\n+2\n"));
    assert_eq!(in_draft(&scratch, "d", "git log --format=%s"), "fresh\n");
}
