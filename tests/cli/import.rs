//! `sessions import`: its inputs, damage in them, and importing again.

use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use crate::import_fixtures::*;
use crate::support::{Gate, ModelServer, Output, Reply, Scratch, Wire, column, wait_until};

const COUNTS: &[&str] = &["sessions_added", "turns_added", "turns_updated", "turns_unchanged"];

/// The same two turns in each format.
fn in_each_format() -> [String; 4] {
    let from_pi = pi(&[pi_user("żółć 🦀"), pi_text("1."), pi_user("two"), pi_text("2.")]);
    let scratch = Scratch::new();
    import(&scratch, &*from_pi);
    [
        claude(&[claude_user("żółć 🦀"), claude_text("m1", "1."), claude_user("two"), claude_text("m2", "2.")]),
        codex(json!({}), &[codex_turn(1, "żółć 🦀", "1."), codex_turn(2, "two", "2.")].concat()),
        from_pi,
        export_all(&scratch),
    ]
}

const TWO_TURNS: [&str; 2] = ["żółć 🦀 [completed] | 1 1.", "two [completed] | 1 2."];

#[test]
fn files_are_read_however_they_were_saved() {
    for text in in_each_format() {
        let windows = format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"));
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        gzip.write_all(text.as_bytes()).unwrap();
        let saved = [
            windows.clone().into_bytes(),
            windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            text.trim_end().into(),
            zstd::encode_all(text.as_bytes(), 0).unwrap(),
            gzip.finish().unwrap(),
        ];
        for bytes in saved {
            let scratch = Scratch::new();
            scratch.write("saved.txt", bytes);
            assert_eq!(scratch.vis(&["sessions", "import", "saved.txt"]).success().stderr, "");
            assert_eq!(outline(&scratch, SESSION), TWO_TURNS);
        }
    }
}

#[test]
fn utf16_without_a_bom_is_refused_with_how_to_save_it() {
    for text in in_each_format() {
        let bytes: Vec<_> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        Scratch::new().vis_with_stdin(&["sessions", "import"], bytes).exits(2).says("save it as UTF-8");
    }
}

#[test]
fn joined_transcripts_are_told_apart_and_a_second_run_adds_nothing() {
    let scratch = Scratch::new();
    let twice = [in_each_format(), in_each_format()].concat().into_iter().enumerate();
    let mut joined: Vec<_> = twice.map(|(n, text)| text.replace("0199aaaa", &format!("0199aaa{n}"))).collect();
    joined.swap(1, 4);
    assert_eq!(fields(&import(&scratch, joined.concat()), COUNTS), json!([8, 16, 0, 0]));
    let before = export_all(&scratch);
    assert_eq!(
        scratch.vis_with_stdin(&["sessions", "import"], joined.concat()).success().stdout,
        "1\t0\t0\t0\t16\t0\n"
    );
    assert_eq!(export_all(&scratch), before);
}

#[test]
fn a_damaged_line_is_told_with_its_place_and_the_rest_is_imported() {
    for text in in_each_format() {
        let scratch = Scratch::new();
        let mut lines: Vec<_> = text.lines().collect();
        lines.insert(2, "{\"type\": \"user\", \"mess");
        scratch.write("logs/a.JSONL", lines.join("\n"));
        let output = scratch.vis(&["sessions", "import", "logs", "--json"]).success();
        assert_eq!(output.says("logs/a.JSONL:3: skipped a damaged line").json()["damaged_lines"], 1);
        assert_eq!(outline(&scratch, SESSION), TWO_TURNS);
    }
}

#[test]
fn a_lost_line_does_not_cut_off_its_branch_and_a_torn_end_or_character_is_no_damage() {
    let scratch = Scratch::new();
    let text = pi(&[pi_user("one HALF"), pi_text("LOST"), pi_user("two"), pi_text("2.")]);
    let summary = import(&scratch, text.replace("LOST\"", "").replace("HALF", "\\ud83d") + "{\"type\":\"mess");
    assert_eq!(summary["damaged_lines"], 1);
    assert_eq!(outline(&scratch, SESSION), ["one \u{fffd} [interrupted]", "two [completed] | 1 2."]);
}

#[test]
fn bad_inputs_are_named_and_do_not_stop_the_good_ones() {
    let scratch = Scratch::new();
    let [good, other, ..] = in_each_format();
    scratch.write("good.jsonl", good);
    scratch.vis(&["sessions", "import", "good.jsonl", "typo.jsonl"]).exits(2).says("cannot read typo.jsonl");
    scratch.vis(&["sessions", "import", "--from", "pi"]).exits(3).says(".pi/agent/sessions");
    assert!(!scratch.vis_home().exists());

    scratch.write("notes.md", "# Notes\n");
    scratch.write("cut.zst", &zstd::encode_all(other.as_bytes(), 0).unwrap()[..60]);
    let output = scratch.vis(&["sessions", "import", "notes.md", "cut.zst", "good.jsonl", "--json"]).exits(2);
    let summary = output.says("notes.md is not a transcript").says("cannot read cut.zst").json();
    assert_eq!(json!([summary["turns_added"], summary["error"]["kind"]]), json!([2, "invalid_input"]));
    assert_eq!(import(&scratch, "")["turns_added"], 0);
}

fn growing_transcript() -> [String; 2] {
    let lines = [
        claude_user("one"),
        claude_call("m1", "t1", "Bash"),
        claude_result("t1", "listing"),
        claude_text("m2", "Finally."),
        claude_user("two"),
        claude_text("m3", "2."),
        json!({"type": "ai-title", "aiTitle": "Counting"}),
    ];
    [claude(&lines[..2]), claude(&lines)]
}

#[test]
fn a_later_import_completes_the_last_turn_and_an_earlier_one_takes_nothing_back() {
    let (scratch, at_once, [early, late]) = (Scratch::new(), Scratch::new(), growing_transcript());
    import(&scratch, &*early);
    assert_eq!(outline(&scratch, SESSION), ["one [interrupted] | 1 Bash cancelled -"]);
    assert_eq!(fields(&import(&scratch, &*late), COUNTS), json!([0, 1, 1, 0]));
    assert_eq!(fields(&import(&scratch, early), COUNTS), json!([0, 0, 0, 1]));
    import(&at_once, late);
    assert_eq!(export_all(&scratch), export_all(&at_once));
    assert_eq!(column(&scratch.vis(&["sessions", "search", "finally", "--json"]).json(), "title"), json!(["Counting"]));
}

#[test]
fn a_session_that_went_on_in_both_programs_keeps_all_turns_and_can_go_on() {
    for wire in Wire::ALL {
        let server = ModelServer::answering(wire, |_| Reply::text("Here.").thinking("signed"));
        let (scratch, [early, late]) = (server.scratch(), growing_transcript());
        import(&scratch, early);
        scratch.vis(&["turn", "-s", SESSION, "in vis", "--title", "Mine"]).success();
        assert_eq!(fields(&import(&scratch, late), COUNTS), json!([0, 1, 1, 0]));
        scratch.vis(&["turn", "-s", SESSION, "last"]).success();

        let report = read(&scratch, SESSION);
        assert_eq!(column(&report["transcript"]["turns"], "request"), json!(["one", "in vis", "two", "last"]));
        assert_eq!(report["session"]["title"], "Mine");
        let requests = server.requests();
        assert_eq!((requests.len(), requests[1].tool_results()), (2, vec!["listing".to_owned()]));
    }
}

#[test]
fn a_session_that_is_running_is_left_alone_until_a_later_import() {
    let gate = Gate::new();
    let server = ModelServer::start([Reply::text("At work.").held(&gate)]);
    let (scratch, [early, late]) = (server.scratch(), growing_transcript());
    import(&scratch, early);
    let mut running = scratch.start(&["turn", "-s", SESSION, "in vis"]);
    running.until("content.block.delta");
    let output = scratch.vis_with_stdin(&["sessions", "import", "--json"], &*late).success().says("is in use");
    assert_eq!(fields(&output.json(), &["sessions_busy", "turns_added", "turns_updated"]), json!([1, 0, 0]));
    gate.open();
    running.finish().success();
    assert_eq!(fields(&import(&scratch, late), COUNTS), json!([0, 1, 1, 0]));
}

#[test]
fn a_turn_runs_while_an_import_waits_for_stdin() {
    let server = ModelServer::start([Reply::text("Free.")]);
    let scratch = server.scratch();
    let mut importer = scratch.command(&["sessions", "import", "--json"]).stdin(Stdio::piped()).spawn().unwrap();
    let turns: Vec<_> = (1..=100).flat_map(|n| codex_turn(n, "long", &".".repeat(100_000))).collect();
    importer.stdin.as_ref().unwrap().write_all(codex(json!({}), &turns).as_bytes()).unwrap();
    wait_until("a batch is stored", || !scratch.vis(&["sessions", "list"]).stdout.is_empty());
    assert_eq!(scratch.vis(&["turn", "meanwhile"]).success().stdout, "Free.\n");
    drop(importer.stdin.take());
    assert_eq!(Output::of(importer).success().json()["turns_added"], 100);
}

#[test]
fn a_terminal_shows_progress_and_is_not_read_from() {
    let scratch = Scratch::new();
    scratch.write("a.jsonl", &in_each_format()[0]);
    let (code, shown) = scratch.at_terminal(&["sessions", "import", "a.jsonl"]).finish();
    assert!(code == Some(0) && shown.contains("importing") && shown.to_lowercase().contains("new turns"), "{shown}");
    let (code, shown) = scratch.at_terminal(&["sessions", "import"]).finish();
    assert!(code == Some(2) && shown.contains("nothing to import"), "{shown}");
}
