//! `vis sessions fork`, `rename`, `delete` and `prune`

use serde_json::{Value, json};

use crate::support::{Gate, ModelServer, Output, Reply, Scratch, Wire, wait_until};

fn names(scratch: &Scratch, args: &[&str]) -> Value {
    scratch.vis(&[&["sessions", "--jq", "map(.name)"], args].concat()).success().json()
}

/// Whether any byte of the store's files spells it.
fn is_on_disk(scratch: &Scratch, text: &str) -> bool {
    let files =
        std::fs::read_dir(scratch.vis_home()).unwrap().filter_map(|file| std::fs::read(file.unwrap().path()).ok());
    files.into_iter().any(|bytes| memchr::memmem::find(&bytes, text.as_bytes()).is_some())
}

fn sql(scratch: &Scratch, statements: &str) {
    rusqlite::Connection::open(scratch.vis_home().join("vis.db")).unwrap().execute_batch(statements).unwrap();
}

#[test]
fn a_fork_goes_on_from_any_turn_with_the_same_history_in_every_format() {
    for wire in Wire::ALL {
        let call = Reply::call("bash", json!({"command": "echo hi"})).thinking("let me look");
        let server = ModelServer::start_with(wire, [call, Reply::text("A"), Reply::text("B"), Reply::text("C")]);
        let scratch = server.scratch();
        scratch.write("one.txt", "1");
        scratch.write("two.txt", "2");
        let first = scratch
            .vis(&["turn", "--name", "s", "--system", "be brief", "-f", "one.txt", "--json", "a"])
            .success()
            .json();
        scratch.vis(&["turn", "-s", "s", "-f", "two.txt", "b"]).success();

        let fork = scratch.vis(&["sessions", "fork", "s", "--turn", "1", "--name", "f", "--json"]).success().json();
        assert_eq!(json!([fork["parent_id"], fork["turn_count"], fork["title"]]), json!([first["session_id"], 1, "a"]));
        let by_id = ["sessions", "fork", "s", "--turn", first["turn_id"].as_str().unwrap(), "--jq", ".turn_count"];
        assert_eq!(scratch.vis(&by_id).success().stdout, "1\n");
        scratch.vis(&["sessions", "delete", "s", "--yes"]).success();
        assert_eq!(scratch.vis(&["attach", "f"]).success().stdout, "A\n");
        scratch.vis(&["turn", "-s", "f", "c"]).success();

        let requests = server.requests();
        let (parent, forked) = (requests[2].history(), requests[3].history());
        assert_eq!(forked[..forked.len() - 2], parent[..parent.len() - 2]);
        assert_eq!(requests[3].system(), "be brief");
        assert_eq!(requests[3].assistant_texts().last().unwrap(), "A");
        assert!(!is_on_disk(&scratch, "two.txt"));
    }
}

#[test]
fn a_wrong_turn_or_a_taken_name_makes_no_fork() {
    let server = ModelServer::start([Reply::text("ok")]);
    let scratch = server.scratch();
    scratch.vis(&["turn", "--name", "s", "a"]).success();
    for turn in ["0", "2", "zzz"] {
        scratch.vis(&["sessions", "fork", "s", "--turn", turn]).exits(3);
    }
    scratch.vis(&["sessions", "fork", "s", "--name", "s"]).exits(2).says("is named `s`");
    assert_eq!(names(&scratch, &["search", "a"]), json!(["s"]));
}

#[test]
fn renaming_changes_what_is_found() {
    let server = ModelServer::answering(Wire::Chat, |_| Reply::text("ok"));
    let scratch = server.scratch();
    scratch.vis(&["turn", "--name", "s", "--title", "marten", "a"]).success();
    scratch.vis(&["turn", "--name", "other", "a"]).success();
    scratch.vis(&["sessions", "rename", "s", "stoat"]).success();
    scratch.vis(&["sessions", "rename", "s", "mink", "--name", "other"]).exits(2);
    scratch.vis(&["sessions", "rename", "s", "--name", "t"]).success();
    scratch.vis(&["sessions", "rename", "t"]).exits(2);
    assert_eq!(names(&scratch, &["search", "stoat"]), json!(["t"]));
    assert_eq!(names(&scratch, &["search", "marten"]), json!([]));
    assert_eq!(names(&scratch, &["search", "mink"]), json!([]));
}

const SECRETS: [&str; 8] =
    ["qtitlezz", "wrequestzz", "epipedzz", "rsystemzz", "ythoughtzz", "uargumentzz", "ioutputzz", "oreplyzz"];

/// Stores a session with a word of its own in every part, and deletes it from among those there are.
fn check_nothing_is_left(server: &ModelServer, scratch: &Scratch, before_deleting: impl FnOnce()) {
    let [title, request, piped, system, thought, argument, output, reply] = SECRETS;
    scratch.write("file", output);
    server.push(Reply::call("bash", json!({"command": format!("cat file # {argument}")})).thinking(thought));
    server.push(Reply::text(reply));
    let turn = ["turn", "--name", "gone", "--title", title, "--system", system, request];
    scratch.vis_with_stdin(&turn, piped).success();
    scratch.vis(&["sessions", "rename", "gone", "shared"]).success();
    server.push(Reply::text("fine"));
    scratch.vis(&["turn", "-s", "gone", "--system", "another", "shared"]).success();
    server.push(Reply::text("fine"));
    scratch.vis(&["turn", "--name", "kept", "shared"]).success();
    assert!(SECRETS[1..].iter().all(|word| is_on_disk(scratch, word)));

    before_deleting();
    assert_eq!(names(scratch, &["delete", "gone", "gone", "--yes"]), json!(["gone"]));
    for word in SECRETS {
        // The index leaves out the letters that a word shares with the one before it.
        assert!(!is_on_disk(scratch, &word[1..]), "{word}");
    }
    assert_eq!(names(scratch, &["search", "shared"]), json!(["kept"]));
    sql(scratch, "INSERT INTO search (search) VALUES ('integrity-check')");
}

/// Too large to be written afresh by a deletion.
fn large_store(server: &ModelServer, doublings: u32) -> Scratch {
    let scratch = server.scratch();
    let words: String = (0..10_000).map(|number| format!("w{number} ")).collect();
    server.push(Reply::text(words));
    scratch.vis(&["turn", "fill"]).success();
    sql(&scratch, "INSERT INTO blobs VALUES ('ballast', zeroblob(5000000))");
    let double =
        "CREATE TEMP TABLE copy AS SELECT * FROM turns; UPDATE copy SET key = key + (SELECT count(*) FROM turns);
                  INSERT INTO turns SELECT * FROM copy";
    (0..doublings).for_each(|_| sql(&scratch, double));
    scratch
}

#[test]
fn a_deleted_session_leaves_none_of_its_words_in_a_small_store() {
    let server = ModelServer::start([]);
    check_nothing_is_left(&server, &server.scratch(), || {});
}

#[test]
fn a_deleted_session_leaves_none_of_its_words_among_few_large_turns() {
    let server = ModelServer::start([]);
    check_nothing_is_left(&server, &large_store(&server, 0), || {});
}

#[test]
fn a_deleted_session_leaves_none_of_its_words_among_many_turns() {
    let server = ModelServer::start([]);
    check_nothing_is_left(&server, &large_store(&server, 11), || {});
}

#[test]
fn words_that_no_longer_come_out_as_they_were_indexed_are_deleted_too() {
    let server = ModelServer::start([]);
    let scratch = large_store(&server, 11);
    let change = "PRAGMA secure_delete = ON; UPDATE turns SET request = 'changed' WHERE request = 'wrequestzz'";
    check_nothing_is_left(&server, &scratch, || sql(&scratch, change));
}

#[test]
fn deleting_needs_yes_and_takes_all_or_none() {
    let server = ModelServer::start([Reply::text("ok")]);
    let scratch = server.scratch();
    scratch.vis(&["turn", "--name", "s", "a"]).success();
    scratch.vis(&["sessions", "delete", "s"]).exits(2).says("--yes");
    scratch.vis(&["sessions", "prune", "--older-than", "0s"]).exits(2).says("--yes");
    scratch.vis(&["sessions", "delete", "s", "missing", "--yes"]).exits(3);
    assert_eq!(names(&scratch, &["list"]), json!(["s"]));
}

#[test]
fn at_a_terminal_only_yes_deletes() {
    const ANSWER: &str = "import os, pty, sys
pid, terminal = pty.fork()
if not pid: os.execv(sys.argv[1], ['vis', 'sessions', 'delete', 's'])
seen = b''
while b'[y/N]' not in seen: seen += os.read(terminal, 4096)
os.write(terminal, sys.argv[2].encode() + b'\\n')
sys.exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))";
    let server = ModelServer::start([Reply::text("ok")]);
    let scratch = server.scratch().env("TERM", "xterm");
    scratch.vis(&["turn", "--name", "s", "a"]).success();
    for (answer, code, left) in [("", 130, json!(["s"])), ("Y", 0, json!([]))] {
        let python = scratch.program("python3").args(["-c", ANSWER, env!("CARGO_BIN_EXE_vis"), answer]).spawn();
        Output::of(python.unwrap()).exits(code);
        assert_eq!(names(&scratch, &["list"]), left);
    }
}

#[test]
fn a_live_turn_protects_its_session_and_a_follower_learns_of_the_deletion() {
    let gate = Gate::new();
    let server = ModelServer::start([Reply::text("ok").held(&gate)]);
    let scratch = server.scratch();
    let turn = scratch.command(&["turn", "--name", "s", "a"]).spawn().unwrap();
    wait_until("the model is asked", || server.requests().len() == 1);
    scratch.vis(&["sessions", "delete", "s", "--yes"]).exits(2).says("live turn");
    scratch.vis(&["sessions", "fork", "s", "--turn", "1"]).exits(2);
    assert_eq!(names(&scratch, &["prune", "--older-than", "0s", "--yes"]), json!([]));
    assert_eq!(scratch.vis(&["sessions", "turns", "--status", "running", "--jq", "length"]).success().stdout, "1\n");
    gate.open();
    Output::of(turn).success();

    let mut follower = scratch.command(&["attach", "s", "--follow", "--output", "jsonl"]).spawn().unwrap();
    std::io::Read::read_exact(follower.stdout.as_mut().unwrap(), &mut [0]).unwrap();
    scratch.vis(&["sessions", "delete", "s", "--yes"]).success();
    Output::of(follower).exits(3).says("deleted");
}

#[test]
fn pruning_goes_by_latest_activity_and_keeps_shared_files() {
    let server = ModelServer::answering(Wire::Chat, |_| Reply::text("ok"));
    let scratch = server.scratch();
    scratch.write("notes.txt", "common notes");
    for name in ["revived", "old"] {
        scratch.vis(&["turn", "--name", name, "-f", "notes.txt", "a"]).success();
    }
    let time = scratch.vis(&["turn", "-s", "revived", "b", "--jq", ".created_at"]).success().stdout;
    assert_eq!(names(&scratch, &["prune", "--older-than", time.trim(), "--dry-run", "--yes"]), json!(["old"]));
    assert_eq!(names(&scratch, &["prune", "--older-than", time.trim(), "--yes"]), json!(["old"]));
    assert_eq!(names(&scratch, &["list"]), json!(["revived"]));
    scratch.vis(&["turn", "-s", "revived", "c"]).success();
    assert!(server.requests()[3].user_texts().concat().contains("common notes"));
}
