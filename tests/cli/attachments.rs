//! `vis attachments`, and how the files reach the model.

use std::io::Cursor;

use serde_json::{Value, json};

use crate::support::{Gate, ModelServer, Output, Received, Reply, Scratch, Wire, wait_until};

pub fn png(width: u32, height: u32) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image::RgbImage::new(width, height).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// A session named `s` with one turn, and a model that reasons and says "ok".
fn session(wire: Wire) -> (ModelServer, Scratch) {
    let server = ModelServer::answering(wire, |_| Reply::text("ok").thinking("hm"));
    let scratch = server.scratch();
    scratch.vis(&["turn", "hello", "--name", "s"]).success();
    (server, scratch)
}

fn next_request(server: &ModelServer, scratch: &Scratch) -> Received {
    scratch.vis(&["turn", "go on", "-s", "s"]).success();
    server.requests().pop().unwrap()
}

fn mentions(request: &Received, text: &str) -> usize {
    request.body.to_string().matches(text).count()
}

fn list(scratch: &Scratch) -> Value {
    scratch.vis(&["attachments", "list", "s", "--jq", "map([.filename, .version, .audience])"]).success().json()
}

#[test]
fn a_filename_gathers_versions_that_count_from_either_end() {
    let (_server, scratch) = session(Wire::Chat);
    let ids = ["one", "two", "three"].map(|text| {
        scratch.write("docs/notes.txt", text);
        let added = scratch.vis(&["attach", "s", "docs/notes.txt", "--json"]).success().json();
        added[0]["id"].as_str().unwrap().to_owned()
    });
    let read = |args: &[&str]| scratch.vis(&[&["attachments", "read", "s"], args].concat());
    assert_eq!(read(&["notes.txt"]).stdout, "three");
    assert_eq!(read(&["docs/notes.txt", "--version", "1"]).stdout, "one");
    assert_eq!(read(&["notes.txt", "--version", "-1"]).stdout, "three");
    assert_eq!(read(&["notes.txt", "--version", "-2"]).stdout, "two");
    assert_eq!(read(&[&ids[0][..8]]).stdout, "one");
    assert_eq!(read(&[&ids[1], "--jq", ".base64"]).stdout, "dHdv\n");
    for version in ["0", "4", "-4", "-9223372036854775808"] {
        read(&["notes.txt", "--version", version]).exits(3).says("the latest is 3");
    }
    read(&["other.txt"]).exits(3).says("attachments list");
    let record = scratch.vis(&["attachments", "get", "s", "notes.txt"]).success();
    assert_eq!(record.stdout, format!("{}\tnotes.txt\t3\ttext/plain\t5\tboth\n", ids[2]));
    assert_eq!(scratch.vis(&["attachments", "list", "s", "other.txt", "--json"]).success().json(), json!([]));
}

#[test]
fn only_the_latest_version_for_the_model_joins_the_history() {
    for wire in Wire::ALL {
        let (server, scratch) = session(wire);
        for (name, text, audience) in
            [("a", "STALE", "both"), ("a", "FRESH", "model"), ("a", "PRIVATE", "user"), ("b", "PRIVATE", "USER")]
        {
            scratch.write(name, text);
            scratch.vis(&["attachments", "add", "s", name, "--audience", audience]).success();
        }
        let (first, second) = (next_request(&server, &scratch), next_request(&server, &scratch));
        for request in [&first, &second] {
            assert_eq!(["STALE", "FRESH", "PRIVATE"].map(|text| mentions(request, text)), [0, 1, 0]);
        }
        assert!(second.user_texts().starts_with(&first.user_texts()));
        let carried =
            scratch.vis(&["sessions", "read", "s", "--jq", "[.transcript.turns[].attachments | map(.version)]"]);
        assert_eq!(carried.json(), json!([[], [2], []]));
    }
}

#[test]
fn files_of_one_name_in_one_command_are_all_sent_unless_the_turn_brings_a_newer_one() {
    let (server, scratch) = session(Wire::Chat);
    for (path, text) in [("a/mod.rs", "FIRST"), ("b/mod.rs", "SECOND"), ("log", "STALE")] {
        scratch.write(path, text);
    }
    scratch.vis(&["attach", "s", "a/mod.rs", "b/mod.rs", "log"]).success();
    scratch.write("log", "FRESH");
    scratch.vis(&["turn", "look", "-s", "s", "-f", "log"]).success();
    let request = next_request(&server, &scratch);
    assert_eq!(["FIRST", "SECOND", "STALE", "FRESH"].map(|text| mentions(&request, text)), [1, 1, 0, 1]);
}

#[test]
fn a_file_added_during_a_turn_goes_with_the_queued_one() {
    let gate = Gate::new();
    let server = ModelServer::start([Reply::text("one two").held(&gate), Reply::text("ok")]);
    let scratch = server.scratch();
    let running = scratch.command(&["turn", "first", "--name", "s"]).spawn().unwrap();
    wait_until("the model is asked", || server.requests().len() == 1);
    let queued = scratch.command(&["turn", "second", "-s", "s", "--json"]).spawn().unwrap();
    wait_until("the turn is queued", || !scratch.vis(&["queue", "list", "s"]).stdout.is_empty());
    scratch.vis_with_stdin(&["attach", "s", "-", "--filename", "late.txt"], "LATE").success();
    gate.open();
    Output::of(running).success();
    assert_eq!(Output::of(queued).success().json()["attachments"][0]["filename"], "late.txt");
    assert_eq!(mentions(&server.requests()[1], "LATE"), 1);
}

#[test]
fn a_shown_image_is_in_one_request_and_the_session_goes_on() {
    for wire in Wire::ALL {
        let (server, scratch) = session(wire);
        scratch.write("shot.png", png(4, 4));
        scratch.vis(&["attach", "s", "shot.png"]).success();
        scratch.vis(&["attachments", "show", "s", "shot.png"]).success();
        server.push(Reply::call("bash", json!({"command": "true"})).thinking("I see it"));
        next_request(&server, &scratch);
        next_request(&server, &scratch);
        let images: Vec<_> = server.requests().iter().map(|request| mentions(request, "image/png")).collect();
        assert_eq!(images, [0, 1, 0, 0], "{wire:?}");
    }
}

#[test]
fn only_an_image_for_the_model_can_be_shown() {
    let (server, scratch) = session(Wire::Chat);
    scratch.write("private.png", png(4, 4));
    scratch.write("notes.txt", "text");
    scratch.vis(&["attach", "s", "private.png", "notes.txt", "--audience", "user"]).success();
    scratch.vis(&["attachments", "show", "s", "private.png"]).exits(2).says("for the user only");
    scratch.vis(&["attachments", "show", "s", "notes.txt"]).exits(2).says("not an image");
    assert_eq!(mentions(&next_request(&server, &scratch), "image/png"), 0);
}

#[test]
fn a_file_that_no_model_can_read_is_kept_for_the_user_byte_for_byte() {
    let (server, scratch) = session(Wire::Messages);
    let binary: Vec<u8> = (0..=255).cycle().take(70_000).collect();
    for (name, bytes) in [("core.bin", &*binary), ("cut.png", &png(40, 40)[..50]), ("fake.jpg", b"404")] {
        scratch.write(name, bytes);
        scratch.vis(&["attach", "s", name, "--audience", "model"]).exits(2).says(name);
        scratch.vis(&["attach", "s", name]).success().says("kept for the user only");
        scratch.shell(&format!("vis attachments read s {name} > copy")).success();
        assert_eq!(scratch.read("copy"), bytes);
    }
    assert_eq!(list(&scratch), json!([["core.bin", 1, "user"], ["cut.png", 1, "user"], ["fake.jpg", 1, "user"]]));
    let request = next_request(&server, &scratch);
    assert_eq!((request.user_texts(), mentions(&request, "image/")), (vec!["hello".into(), "go on".into()], 0));
}

#[test]
fn a_terminal_gets_no_control_bytes() {
    let (_server, scratch) = session(Wire::Chat);
    scratch.write("log.txt", "a red \x1b[31mword in a line of text\n");
    scratch.write("shot.png", png(4, 4));
    scratch.vis(&["attach", "s", "log.txt", "shot.png"]).success();
    let read = |name| scratch.at_terminal(&["attachments", "read", "s", name]).finish();
    assert_eq!(read("log.txt"), (Some(0), "a red \\u001b[31mword in a line of text\r\n".into()));
    let (code, shown) = read("shot.png");
    assert!(code == Some(2) && shown.contains("shot.png is not text"), "{shown}");
}

#[test]
fn a_file_too_large_for_a_known_window_is_left_out_with_one_warning() {
    let (server, scratch) = session(Wire::Chat);
    scratch.write(
        scratch.vis_home().join("settings.toml"),
        "[providers.openai-compatible.models.mock]\ncontext_window = 8000\n",
    );
    scratch.write("big.log", "HUGE line\n".repeat(5000));
    scratch.write("small.txt", "SMALL");
    scratch.vis(&["attach", "s", "big.log", "small.txt"]).success();
    scratch.vis(&["turn", "look", "-s", "s"]).success().says("big.log was not sent");
    assert_eq!(scratch.vis(&["turn", "again", "-s", "s"]).success().stderr, "");
    assert_eq!(["HUGE", "SMALL"].map(|text| mentions(&server.requests()[2], text)), [0, 1]);
}

#[test]
fn a_file_that_the_provider_refuses_fails_one_turn_only() {
    let (server, scratch) = session(Wire::Chat);
    let server = server.with_window(8000);
    scratch.write("big.log", "HUGE line\n".repeat(50_000));
    scratch.vis(&["attach", "s", "big.log"]).success();
    scratch.vis(&["turn", "look", "-s", "s"]).exits(2).says("later turns go without: big.log");
    assert_eq!(mentions(&next_request(&server, &scratch), "HUGE"), 0);
}

#[test]
fn several_files_are_added_all_or_none() {
    let (_server, scratch) = session(Wire::Chat);
    scratch.write("good.txt", "fine");
    std::fs::File::create(scratch.work().join("huge")).unwrap().set_len((32 << 20) + 1).unwrap();
    for (bad, why) in [("missing", "cannot read missing"), (".", "cannot read ."), ("huge", "limit of 32 MiB")] {
        scratch.vis(&["attach", "s", "good.txt", bad]).exits(2).says(why);
    }
    scratch.vis(&["attach", "s", "good.txt", "good.txt", "--filename", "x"]).exits(2);
    scratch.vis(&["attach", "s", "good.txt", "--follow"]).exits(2);
    scratch.vis(&["attach", "s", "--audience", "user"]).exits(2);
    scratch.vis(&["attach", "nobody", "good.txt"]).exits(3);
    assert_eq!(list(&scratch), json!([]));
}

#[test]
fn equal_content_is_stored_once_and_an_empty_file_is_a_file() {
    let (server, scratch) = session(Wire::Chat);
    for (name, text) in [("a", "same"), ("b", "same"), ("empty", "")] {
        scratch.write(name, text);
    }
    scratch.vis(&["attach", "s", "a", "b", "a", "empty"]).success();
    let db = rusqlite::Connection::open(scratch.vis_home().join("vis.db")).unwrap();
    assert_eq!(db.query_row("SELECT count(*) FROM blobs", [], |row| row.get(0)), Ok(2));
    assert_eq!(scratch.vis(&["attachments", "read", "s", "empty"]).success().stdout, "");
    assert_eq!(mentions(&next_request(&server, &scratch), "<input name="), 4);
}
