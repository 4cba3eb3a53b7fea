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
