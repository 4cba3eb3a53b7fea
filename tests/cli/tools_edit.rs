//! `edit` and `write` change what they were asked to, and nothing else.

use std::fs::{self, File, Permissions};
use std::io::read_to_string;
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt};

use serde_json::{Value, json};

use crate::support::{ModelServer, Reply, Scratch, private_key};
use crate::tools_driver::{Script, bash, call, edit, read, run, utf16, write};

#[track_caller]
fn assert_turns(before: impl AsRef<[u8]>, step: (&str, Value), after: impl AsRef<[u8]>) {
    let scratch = Scratch::new();
    scratch.write("f", before);
    // A first `write` over a file that the model has not seen is refused.
    let tries = if step.0 == "write" { 2 } else { 1 };
    run(&scratch, &vec![step; tries]).calls.pop().unwrap().ok();
    assert_eq!(scratch.read("f").escape_ascii().to_string(), after.as_ref().escape_ascii().to_string());
}

#[test]
fn edit_keeps_line_ends() {
    assert_turns("a\r\nb\r\nc\r\n", edit("f", "a\nb", "a\nx\ny"), "a\r\nx\r\ny\r\nc\r\n");
    assert_turns("a\r\nb\r\n", edit("f", "a\r\nb", "x\r\ny"), "x\r\ny\r\n");
    assert_turns("a\r\nb\nc\r\nd\n", edit("f", "a\nb\nc\nd", "A\nB\nc\nD"), "A\r\nB\nc\r\nD\n");
    assert_turns("a\rb\r", edit("f", "a\nb", "a\nx\nb"), "a\rx\rb\r");
    assert_turns("a\nb", edit("f", "b", "c"), "a\nc");
}

#[test]
fn edit_keeps_the_encoding_and_stray_bytes() {
    assert_turns("\u{FEFF}a\n", edit("f", "a", "é"), "\u{FEFF}é\n");
    assert_turns(utf16("\u{FEFF}😀 a\r\n"), edit("f", "a\n", "é\nb\n"), utf16("\u{FEFF}😀 é\r\nb\r\n"));
    assert_turns(b"le caf\xE9 cr\xE8me\n", edit("f", "café", "thé à la"), b"le th\xE9 \xE0 la cr\xE8me\n");
    assert_turns(b"\xC3\xA9\xC3\xA9 \xFF a\n", edit("f", "\u{FFFD} a", "\u{FFFD} b"), b"\xC3\xA9\xC3\xA9 \xFF b\n");
}

#[test]
fn write_keeps_the_form_of_the_file_that_it_replaces() {
    assert_turns("\u{FEFF}old\r\n", write("f", "a\nb\n"), "\u{FEFF}a\r\nb\r\n");
    assert_turns("a\r\nb\nc\r\n", write("f", "a\nb\nC\n"), "a\r\nb\nC\r\n");
    assert_turns(utf16("\u{FEFF}old\r\n"), write("f", "é\n"), utf16("\u{FEFF}é\r\n"));
    assert_turns(b"le caf\xE9 cr\xE8me\n", write("f", "thé\n"), b"th\xE9\n");
    assert_turns("", write("f", "as\r\ngiven\n"), "as\r\ngiven\n");
    assert_turns([0; 9], write("f", "text"), "text");
}

#[test]
fn a_character_that_the_encoding_cannot_hold_is_an_error() {
    let scratch = Scratch::new();
    scratch.write("f", b"le caf\xE9 cr\xE8me\n");
    for result in run(&scratch, &[read("f"), edit("f", "le", "→"), write("f", "→")]).calls.split_off(1) {
        result.fails("windows-1252, cannot hold `→` (U+2192)");
    }
    assert_eq!(scratch.read("f"), b"le caf\xE9 cr\xE8me\n");
}

#[test]
fn edits_are_matched_against_the_original_in_any_of_their_spellings() {
    let swap = json!([{"oldText": "b", "newText": "a"}, {"oldText": "a", "newText": "b"}]);
    assert_turns("a b", ("edit", json!({"path": "f", "edits": swap})), "b a");
    assert_turns("a b", ("edit", json!({"path": "f", "edits": swap.to_string()})), "b a");
    assert_turns("a b", ("edit", json!({"path": "f", "oldText": "a ", "newText": ""})), "b");
}

#[test]
fn one_bad_edit_stops_them_all_and_says_why() {
    let scratch = Scratch::new();
    scratch.write("f", "one\ntwo\n\tthree  aaa\ntwo\n");
    for (old, fault) in [
        ("four", "edits[1].oldText was not found"),
        ("    three aaa", "from line 2, differs only in whitespace:\ntwo\n\tthree  aaa"),
        ("two", "more than once (first on line 2, last on line 4)"),
        ("aa", "more than once"),
        ("ne\n", "overlap"),
        ("", "is empty"),
    ] {
        let edits = json!([{"oldText": "one", "newText": "1"}, {"oldText": old, "newText": "x"}]);
        call(&scratch, "edit", json!({"path": "f", "edits": edits})).fails(fault);
    }
    run(&scratch, &[edit("f", "one", "one")]).calls[0].fails("the same as oldText");
    assert_eq!(scratch.read("f"), b"one\ntwo\n\tthree  aaa\ntwo\n");
}

#[test]
fn mode_owner_and_symbolic_links_are_kept() {
    let scratch = Scratch::new();
    let script = scratch.write("bin/script", "old\n");
    fs::set_permissions(&script, Permissions::from_mode(0o751)).unwrap();
    scratch.shell("ln -s bin/script link; ln -s new/target dangling; [ $UID != 0 ] || chown 7:7 bin/script").success();
    let identity = || script.metadata().map(|it| (it.mode(), it.uid(), it.gid())).unwrap();
    let before = identity();

    let turn = run(&scratch, &[edit("link", "old", "mid"), write("link", "new\n"), write("dangling", "made")]);

    assert_eq!((scratch.read("bin/script"), scratch.read("new/target")), (b"new\n".into(), b"made".into()));
    assert_eq!(identity(), before);
    assert!(scratch.work().join("link").is_symlink() && scratch.work().join("dangling").is_symlink());
    assert_eq!(turn.record["files_changed"], json!(["bin/script", "new/target"]));
}

#[test]
fn a_new_file_follows_the_umask() {
    let scratch = Scratch::new();
    scratch.shell("touch reference").success();
    run(&scratch, &[write("a/b/new", "x")]).calls[0].ok();
    let mode = |path| scratch.work().join(path).metadata().unwrap().mode();
    assert_eq!(mode("a/b/new"), mode("reference"));
}

#[test]
fn a_reader_of_the_old_file_never_sees_the_new_one_arrive() {
    let scratch = Scratch::new();
    let path = scratch.write("f", "first");
    for (step, before) in [(edit("f", "first", "second"), "first"), (write("f", "third"), "second")] {
        let reader = File::open(&path).unwrap();
        run(&scratch, &[read("f"), step]).calls[1].ok();
        assert_eq!(read_to_string(reader).unwrap(), before);
    }
    assert_eq!(scratch.work().read_dir().unwrap().count(), 1);
}

#[test]
fn a_fifo_or_a_folder_is_not_replaced() {
    let scratch = Scratch::new();
    scratch.shell("mkfifo fifo; mkdir folder").success();
    let turn = run(&scratch, &[write("fifo", "x"), edit("fifo", "a", "b"), write("folder", "x"), write("new/", "x")]);
    for (result, fault) in turn.calls.iter().zip(["not a regular file", "not a regular file", "folder", "folder"]) {
        result.fails(fault);
    }
    assert!(scratch.work().join("fifo").metadata().unwrap().file_type().is_fifo());
}

#[test]
fn each_change_carries_a_bounded_diff() {
    let scratch = Scratch::new();
    scratch.write("f", "a\r\nb\r\n");
    let turn = run(&scratch, &[edit("f", "b", "c"), write("big", &"line\n".repeat(5000))]);
    assert_eq!(turn.calls[0].block["diff"], "--- f\n+++ f\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n");
    let big = turn.calls[1].block["diff"].as_str().unwrap();
    assert!(big.ends_with("+line\n\n[The diff is cut here.]") && big.lines().count() == 2002);
}

#[test]
fn edit_gets_past_look_alikes_and_keeps_the_files_own() {
    let own = "a = “it’s\u{A0}old” – so  \r\n“b”\r\nc\r\n";
    let change = edit("f", "\"it's old\" - so\n\"b\"\nc", "\"it's new\" - so\n\"b\"\n'c'");
    assert_turns(own, change, own.replace("old", "new").replace('c', "'c'"));
    assert_turns("m = \"don’t go\"\n", edit("f", "m = \"don't go\"", "m = 'do not go'"), "m = 'do not go'\n");
    assert_turns("# a — b\nx = 0\n", edit("f", "# a - b\nx = 0", "x = a - b"), "x = a - b\n");
    assert_turns("say(\"old\")\n", edit("f", "say(“old”)", "say(“new”)"), "say(\"new\")\n");
    assert_turns("“a” \"a\"\n", edit("f", "\"a\"", "b"), "“a” b\n");
    let scratch = Scratch::new();
    scratch.write("f", "it’s\nit‘s\n");
    run(&scratch, &[edit("f", "it's", "x")]).calls[0].fails("more than once (on lines 1 and 2)");
}

#[test]
fn an_edit_that_misses_is_shown_the_nearest_lines_and_no_secret() {
    let (scratch, key) = (Scratch::new(), private_key(1).0);
    scratch.write("f", "import os\n\n\ndef total(items):\n    return sum(item.price for item in items)\n");
    scratch.write("g", &key);
    let line = key.lines().nth(2).unwrap();
    let steps = [
        edit("f", "return sum(i.price for i in items)", "x"),
        edit("f", "zzz", "x"),
        edit("g", &format!("{}?", &line[..30]), "x"),
    ];
    let calls = run(&scratch, &steps).calls;
    calls[0].fails("from line 4:\ndef total(items):\n    return sum(item.price for item in items)");
    calls[1].fails("Read the file and copy the text exactly.");
    assert!(!calls[2].block.to_string().contains(&line[30..]));
}

#[test]
fn write_over_a_file_that_the_session_has_not_seen_is_refused_once() {
    let scratch = Scratch::new();
    for name in ["unseen", "read", "printed", "edited", "attached"] {
        scratch.write(name, format!("The {name} file: see you Monday.\n"));
    }
    let steps =
        [write("unseen", "Friday"), bash("cat unseen printed"), read("./read"), edit("edited", "Monday", "then")];
    let overwrites = ["read", "printed", "edited", "attached", "new", "new"].map(|name| write(name, "Friday"));
    let calls = Script::new(&[&steps[..], &overwrites].concat()).run(&scratch, &["-f", "attached"]).calls;
    calls[0].fails("It begins:\nThe unseen file: see you Monday.");
    calls[1..].iter().for_each(|call| drop(call.ok()));
    assert_eq!(scratch.read("unseen"), b"The unseen file: see you Monday.\n");

    let overwrite = || Reply::call("write", write("unseen", "Friday").1);
    let server = ModelServer::start([overwrite(), Reply::text("I stop."), overwrite(), Reply::text("done")]);
    let scratch = server.serve_for(scratch);
    assert_eq!(scratch.vis(&["turn", "go", "--jq", ".files_changed | length"]).success().stdout, "0\n");
    scratch.vis(&["turn", "-c", "replace all of it"]).success();
    assert_eq!(scratch.read("unseen"), b"Friday");
}

#[test]
fn a_shared_header_a_malformed_call_and_a_result_that_is_yet_unread_do_not_make_a_file_seen() {
    let header = "# Licensed under the same terms as all the others.\n".repeat(30);
    let replies = [
        Reply::calls([read("a"), ("write", json!({"path": "b"}))]),
        Reply::calls([write("b", "word"), write("b", "word"), read("c"), write("c", "word")]),
        Reply::text("done"),
    ];
    let scratch = ModelServer::start(replies).scratch();
    ["a", "b", "c"].into_iter().for_each(|name| _ = scratch.write(name, format!("{header}{name}\n")));
    assert_eq!(scratch.vis(&["turn", "go", "--json"]).success().json()["files_changed"], json!([]));
}
