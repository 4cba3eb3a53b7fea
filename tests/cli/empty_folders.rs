//! Folders that a turn leaves empty or removes, through `apply`, `undo`, forks and exports.

use crate::support::{Scratch, shell_model, tree};

const WORK: &str = "mkdir -p new/inner; rm logs/old; rmdir stale";
const APPLIED: &str = "deleted\tlogs/old\nadded\tnew/inner/\ndeleted\tstale/\n";
const UNDONE: &str = "added\tlogs/old\ndeleted\tnew/inner/\nadded\tstale/\n";

fn project() -> Scratch {
    let scratch = shell_model().scratch();
    scratch.shell("mkdir stale; mkdir -m 700 logs; touch logs/old; echo /ignored > .gitignore").success();
    scratch.commit_all();
    scratch
}

fn sessions(scratch: &Scratch, args: &[&str]) -> String {
    scratch.vis(&[&["sessions"], args].concat()).success().stdout
}

fn folders(scratch: &Scratch) -> String {
    scratch.shell("find * -type d | sort | xargs").success().stdout
}

#[test]
fn undo_and_apply_go_back_and_forth() {
    let scratch = project();
    let before = tree(&scratch.work());
    scratch.vis(&["turn", "--name", "s", WORK]).success();
    let after = tree(&scratch.work());
    assert_eq!((&*sessions(&scratch, &["undo", "s"]), tree(&scratch.work())), (UNDONE, before));
    assert_eq!((&*sessions(&scratch, &["apply", "s"]), tree(&scratch.work())), (APPLIED, after));
}

#[test]
fn a_folder_alone_is_a_change_unless_git_ignores_it() {
    let scratch = project();
    scratch.vis(&["turn", "--name", "s", "mkdir one used"]).success();
    scratch.vis(&["turn", "--name", "s", "mkdir ignored"]).success();
    scratch.write("used/mine", "");
    assert_eq!(sessions(&scratch, &["undo", "s"]), "deleted\tone/\n");
    assert_eq!(folders(&scratch), "ignored logs stale used\n");
}

#[test]
fn a_draft_gives_the_sum_of_its_turns_once() {
    let scratch = project();
    let before = tree(&scratch.work());
    for command in [WORK, "mkdir brief", "rmdir brief"] {
        scratch.vis(&["turn", "--draft", "--name", "s", command]).success();
    }
    sessions(&scratch, &["fork", "s", "--name", "fork"]);
    scratch.vis(&["turn", "-s", "fork", "true", "--verify", "test -d new/inner -a -d logs"]).success();

    scratch.write("new", "in the way");
    scratch.vis(&["sessions", "apply", "s"]).exits(1).says("new/inner: a file or link is in its way");
    scratch.shell("test -e logs/old && rm new").success();
    assert_eq!(sessions(&scratch, &["apply", "s"]), APPLIED);
    assert_eq!(sessions(&scratch, &["apply", "s"]), "");
    assert_eq!((&*sessions(&scratch, &["undo", "s"]), tree(&scratch.work())), (UNDONE, before));

    sessions(&scratch, &["apply", "s"]);
    scratch.vis(&["turn", "-s", "s", "mkdir later"]).success();
    scratch.shell("rm -r new").success();
    assert_eq!(sessions(&scratch, &["apply", "s"]), "added\tlater/\n");
    assert_eq!(folders(&scratch), "later logs\n");
}

#[test]
fn an_export_has_them() {
    let (scratch, other) = (project(), project());
    let id = scratch.vis(&["turn", WORK, "--jq", ".session_id"]).success().stdout;
    other.vis_with_stdin(&["sessions", "import"], sessions(&scratch, &["export", id.trim()])).success();
    assert_eq!(sessions(&other, &["apply", id.trim()]), APPLIED);
    assert_eq!(folders(&other), "logs new new/inner\n");
}

#[test]
fn undo_leaves_the_users_folder_that_got_its_first_file() {
    let scratch = project();
    scratch.shell("mkdir -m 700 outer outer/a outer/b").success();
    let (before, work) = (tree(&scratch.work()), "touch stale/new outer/a/new outer/b/new");
    scratch.vis(&["turn", "--name", "drafted", "--draft", work]).success();
    sessions(&scratch, &["apply", "drafted"]);
    sessions(&scratch, &["undo", "drafted"]);
    assert_eq!(tree(&scratch.work()), before);

    scratch.vis(&["turn", "--name", "tried", "--attempts", "1", "--verify", "true", work]).success();
    sessions(&scratch, &["undo", "tried"]);
    assert_eq!(tree(&scratch.work()), before);
}

#[test]
fn a_drafts_file_in_the_place_of_an_empty_folder_is_applied() {
    let scratch = project();
    let before = tree(&scratch.work());
    for command in ["rmdir stale; echo work > stale", "echo more >> stale"] {
        scratch.vis(&["turn", "--name", "s", "--draft", command]).success();
    }
    sessions(&scratch, &["apply", "s"]);
    assert_eq!(scratch.shell("cat stale").success().stdout, "work\nmore\n");
    sessions(&scratch, &["undo", "s"]);
    assert_eq!(tree(&scratch.work()), before);
}

#[test]
fn protected_ones_stay_as_they_were() {
    let scratch = project();
    scratch.shell("chmod 700 stale").success();
    let before = tree(&scratch.work());
    for (command, reverted) in
        [("rmdir stale", "stale"), ("touch stale/new", "stale/new"), ("mkdir -p logs/a/b", "logs/a, logs/a/b")]
    {
        scratch
            .vis(&["turn", "--protect", "stale", "--protect", "logs", "--verify", "true", command])
            .success()
            .says(&format!("reverted the changes to protected paths: {reverted}"));
        assert_eq!(tree(&scratch.work()), before, "{command}");
    }
}
