//! `sessions diff`, `undo` and `apply` for turns that work in the user's own files.

use serde_json::json;

use crate::support::{ModelServer, Reply, Scratch, id_of, shell_model, tree, wait_until};

fn turn(scratch: &Scratch, command: &str) {
    scratch.vis(&["turn", "--name", "s", command]).success();
}

#[test]
fn undo_restores_uncommitted_work_and_leaves_git_alone() {
    let replies = [
        Reply::call("read", json!({"path": ".env"})),
        Reply::call("write", json!({"path": ".env", "content": "overwritten"})),
        Reply::call("edit", json!({"path": "dirty", "edits": [{"oldText": "mine", "newText": "edited"}]})),
        Reply::call(
            "bash",
            json!({"command": "echo more >> dirty; rm clean untracked; mkdir -p a/b; touch a/b/new; echo x > staged"}),
        ),
        Reply::text("done"),
    ];
    let scratch = ModelServer::start(replies).scratch();
    scratch.shell("echo 1 | tee clean dirty staged; echo .env > .gitignore").success();
    scratch.commit_all();
    scratch.shell("echo mine | tee -a dirty staged untracked .env; git add staged; chmod 600 untracked").success();
    let before = tree(&scratch.work());
    turn(&scratch, "go");
    let after = tree(&scratch.work());

    let patch = scratch.vis(&["sessions", "diff", "s"]).success().stdout;
    assert!(patch.contains(" 1\n-mine\n+edited\n+more\n"), "{patch}");
    let listed = scratch.vis(&["sessions", "undo", "s"]).success().stdout;
    assert_eq!(
        listed,
        "modified\t.env\ndeleted\ta/b/new\nadded\tclean\nmodified\tdirty\nmodified\tstaged\nadded\tuntracked\n"
    );
    assert_eq!(tree(&scratch.work()), before);
    assert_eq!(scratch.shell("vis sessions diff s && vis sessions undo s").success().stdout, "");
    scratch.vis(&["sessions", "apply", "s"]).success();
    assert_eq!((tree(&scratch.work()), scratch.vis(&["sessions", "diff", "s"]).stdout), (after, patch));
}

#[test]
fn undo_refuses_whole_where_a_file_has_changed_since() {
    let scratch = shell_model().scratch();
    scratch.shell("seq 9 | tee a b").success();
    turn(&scratch, "echo turn | tee -a a b");
    scratch.shell("sed -i 1d a").success();
    let before = tree(&scratch.work());
    scratch.vis(&["sessions", "undo", "s"]).exits(1).says("a: it has changed since");
    assert_eq!(tree(&scratch.work()), before);
    assert_eq!(scratch.vis(&["sessions", "undo", "s", "--skip-conflicts"]).says("left a").stdout, "modified\tb\n");
    assert_eq!(scratch.shell("tail -qn1 a b").stdout, "turn\n9\n");
}

#[test]
fn turns_are_undone_from_the_latest_or_by_number_or_all() {
    let scratch = shell_model().scratch();
    ["touch a", "touch b", "touch c", "ls", "echo 1 > d", "echo 2 > d"]
        .iter()
        .for_each(|command| turn(&scratch, command));
    assert_eq!(
        scratch.vis(&["sessions", "diff", "s", "--turn", "2", "--jq", ".files"]).stdout,
        "[{\"path\":\"b\",\"status\":\"added\"}]\n"
    );
    scratch.vis(&["sessions", "undo", "s"]).success().says("4 earlier turns");
    scratch.vis(&["sessions", "undo", "s", "--turn", "2"]).success();
    assert_eq!(scratch.shell("ls; cat d").stdout, "a\nc\nd\n1\n");

    scratch.write("d", "the user's\n");
    turn(&scratch, "echo 3 > d");
    scratch.vis(&["sessions", "undo", "s", "--all"]).exits(1).says("d: it was changed between two turns");
    scratch.shell("vis sessions undo s && vis sessions undo s --all --skip-conflicts").success();
    assert_eq!(scratch.shell("ls; cat d").stdout, "d\nthe user's\n");
}

#[test]
fn files_that_git_converts_come_back_as_they_were_checked_out() {
    let scratch = shell_model().scratch();
    scratch.shell("printf 'a\\nb\\n' > text.bat; echo '*.bat text eol=crlf' > .gitattributes").success();
    scratch.commit_all();
    // Only a file that is older than the index is taken from git's objects.
    scratch.shell("rm text.bat; git checkout -q .; touch -d '1 hour ago' text.bat; git status -s").success();
    wait_until("the file is no longer new", || {
        scratch.shell("test $(( $(date +%s%3N) - $(stat -c %.3Z text.bat | tr -d .) )) -gt 50").code == Some(0)
    });
    turn(&scratch, "printf 'c\\r\\n' >> text.bat");
    scratch.shell("vis sessions diff s > ../patch && vis sessions undo s").success();
    assert_eq!(scratch.read("text.bat"), b"a\r\nb\r\n");
    scratch.git(&["apply", "../patch"]);
    assert_eq!(scratch.read("text.bat"), b"a\r\nb\r\nc\r\n");
}

#[test]
fn a_file_with_no_copy_is_named_and_never_removed() {
    let scratch = shell_model().scratch();
    // Outside git a large file gets none.
    scratch.shell("truncate -s 33M large; echo mine > small").success();
    scratch.vis(&["turn", "--name", "s", "echo more | tee -a large small"]).success().says("no copy was kept of large");
    assert!(scratch.vis(&["sessions", "diff", "s"]).exits(1).says("lacks large").stdout.contains("small"));
    scratch.vis(&["sessions", "undo", "s"]).exits(1).says("large: no copy");
    scratch.vis(&["sessions", "undo", "s", "--skip-conflicts"]).success();
    assert_eq!(scratch.shell("cat small; tail -c5 large").stdout, "mine\nmore\n");
}

#[test]
fn nothing_is_read_or_written_through_a_link_or_outside_the_work() {
    let scratch = shell_model().scratch();
    scratch.write("sub/file", "inside\n");
    let outside = scratch.write("../outside/file", "private\n");
    turn(&scratch, "rm -r sub; ln -s ../outside sub; echo new > name");
    assert!(!scratch.vis(&["sessions", "diff", "s"]).success().stdout.contains("private"));
    let (export, id) = (scratch.vis(&["sessions", "export", "s"]).success().stdout, id_of(&scratch, "s"));
    scratch.vis(&["sessions", "undo", "s"]).success();
    assert_eq!((scratch.read("sub/file"), scratch.read(outside)), (b"inside\n".into(), b"private\n".into()));

    for path in ["../escaped", ".git/hooks/pre-commit", "link/escaped"] {
        let other = Scratch::new();
        other.shell("mkdir sub; echo inside > sub/file; ln -s .. link").success();
        let export = export.replace(r#""path":"name""#, &format!(r#""path":"{path}""#));
        other.vis_with_stdin(&["sessions", "import", "-"], export).success();
        other.vis(&["sessions", "apply", &id]).exits(1).says(path);
        assert!(!other.work().join(path).exists());
    }
}

#[test]
fn a_cancelled_turn_can_be_undone_and_a_live_one_cannot() {
    let scratch = shell_model().scratch();
    let running = scratch.start(&["turn", "--name", "s", "echo $$ > pid; sleep 600"]);
    scratch.pid_in("pid");
    scratch.vis(&["sessions", "undo", "s"]).exits(2).says("live turn");
    running.signal(libc::SIGTERM);
    running.finish().exits(143);
    assert_eq!(scratch.vis(&["sessions", "undo", "s"]).success().stdout, "deleted\tpid\n");
    scratch.vis(&["sessions", "delete", "s", "--yes"]).success();
    let sql = "SELECT (SELECT count(*) FROM blobs) + (SELECT count(*) FROM change_sets)";
    assert_eq!(scratch.database().query_row(sql, [], |row| row.get::<_, i64>(0)), Ok(0));
}
