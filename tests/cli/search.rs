//! `vis sessions search`

use serde_json::{Value, json};

use crate::support::{Gate, ModelServer, Output, Reply, Scratch, Wire, wait_until};

fn say(server: &ModelServer, scratch: &Scratch, name: &str, request: &str, reply: Reply) -> Value {
    server.push(reply);
    scratch.vis(&["turn", "--name", name, "--title", name, "--json", request]).success().json()
}

fn search(scratch: &Scratch, args: &[&str]) -> Vec<Value> {
    let output = scratch.vis(&[&["sessions", "search", "--json"], args].concat()).success();
    output.json().as_array().unwrap().clone()
}

fn names(scratch: &Scratch, args: &[&str]) -> Vec<String> {
    search(scratch, args).iter().map(|row| row["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn rows_come_by_rank_and_then_newest_first_with_flags_and_snippets() {
    let server = ModelServer::start([]);
    let scratch = server.scratch();
    let both = say(&server, &scratch, "otter", "feed the otter", Reply::text("The Otter is fed."));
    say(&server, &scratch, "asked", "an otter?", Reply::text("no"));
    say(&server, &scratch, "older", "one", Reply::text("an otter"));
    say(&server, &scratch, "newer", "two", Reply::text("first otter"));
    let second = say(&server, &scratch, "newer", "three", Reply::text("second otter"));
    say(&server, &scratch, "thought", "four", Reply::text("hm").thinking("perhaps an otter"));
    server.push(Reply::call("bash", json!({"command": "true\nprintf ot; echo ter"})));
    say(&server, &scratch, "ran", "five", Reply::text("done"));
    say(&server, &scratch, "other", "six", Reply::text("otters"));

    let rows = search(&scratch, &["otter"]);
    let order: Vec<_> = rows.iter().map(|row| (row["name"].as_str().unwrap(), row["rank"].as_u64().unwrap())).collect();
    assert_eq!(order, [("otter", 0), ("asked", 1), ("newer", 2), ("older", 2), ("thought", 3), ("ran", 4)]);
    let flags = |row: &Value| {
        ["title", "request", "reply", "thinking", "tool"].map(|part| row[format!("is_in_{part}")] == true)
    };
    assert_eq!(flags(&rows[0]), [true, true, true, false, false]);
    assert_eq!(flags(&rows[4]), [false, false, false, true, false]);
    assert_eq!(flags(&rows[5]), [false, false, false, false, true]);
    let shown = |row: &Value| json!([row["turn_id"], row["snippet"], row["request_snippet"], row["reply_snippet"]]);
    assert_eq!(shown(&rows[0]), json!([both["turn_id"], "otter", "feed the otter", "The Otter is fed."]));
    assert_eq!(shown(&rows[2]), json!([second["turn_id"], "second otter", null, "second otter"]));
    assert_eq!(names(&scratch, &["bash printf"]), ["ran"]);

    let after = rows[1]["id"].as_str().unwrap();
    assert_eq!(names(&scratch, &["otter", "--after", after, "-n", "3"]), ["newer", "older", "thought"]);
    scratch.vis(&["sessions", "search", "otter", "--after", "other"]).exits(3).says("not among the matches");
    let line = scratch.vis(&["sessions", "search", "perhaps"]).success().stdout;
    assert_eq!(line.split('\t').skip(2).collect::<Vec<_>>(), ["thinking", "thought", "perhaps an otter\n"]);
}

#[test]
fn a_query_is_text_and_never_syntax() {
    let server = ModelServer::start([]);
    let scratch = server.scratch();
    say(&server, &scratch, "s1", "TODO: fix the wrong-book bug in src/main.rs", Reply::text("NOT NEAR it"));
    say(
        &server,
        &scratch,
        "s2",
        "book the wrong flight",
        Reply::text("Crème brûlée in Łódź; 请修复数据库连接。設定ファイル"),
    );
    for query in ["wrong-book", "TODO: fix", "src/main.rs", "\"wrong book\"", "NOT NEAR", "bug*", "(bug", "\"bug fix"] {
        assert_eq!(names(&scratch, &[query]), ["s1"], "{query}");
    }
    for query in ["CREME brulee", "lodz", "数据", "数据库连接", "ファイル", "flight wrong"] {
        assert_eq!(names(&scratch, &[query]), ["s2"], "{query}");
    }
    assert_eq!(names(&scratch, &["wrong", "book"]), ["s2", "s1"]);
    for query in ["\"", "", "*", "'; DROP TABLE turns; --", "bug OR flight", "\"book wrong\"", "据数", "words:bug"] {
        assert!(names(&scratch, &[query]).is_empty(), "{query}");
    }
    scratch.vis(&["sessions", "search", &"a ".repeat(300)]).exits(2).says("at most 256 words");
}

#[test]
fn filters_narrow_a_search_and_a_cut_list_says_how_to_go_on() {
    let server = ModelServer::answering(Wire::Chat, |_| Reply::text("a heron"));
    let scratch = server.scratch();
    for number in 0..40 {
        let (name, group) = (format!("n{number}"), if number % 19 == 0 { "few" } else { "most" });
        scratch.vis(&["turn", "--name", &name, "--group", group, "--title", "heron", "look"]).success();
    }
    assert_eq!(names(&scratch, &["heron", "--group", "few"]), ["n38", "n19", "n0"]);
    assert!(names(&scratch, &["heron", "--channel", "codex"]).is_empty());
    let all = search(&scratch, &["heron", "--all", "--here"]);
    assert_eq!(all.iter().filter(|row| row["is_in_reply"] == true && row["is_in_request"] == false).count(), 40);
    let hint = format!("--after {}", all[19]["id"].as_str().unwrap());
    scratch.vis(&["sessions", "search", "heron"]).success().says(&hint);
}

#[test]
fn display_text_and_the_start_of_piped_input_count_as_the_request() {
    let server = ModelServer::start([Reply::text("ok")]);
    let scratch = server.scratch();
    let input = format!("walrus {} narwhal", "filler ".repeat(6000));
    scratch.vis_with_stdin(&["turn", "--title", "t", "--display-text", "puffin", "look"], input).success();
    for word in ["walrus", "puffin", "look"] {
        assert_eq!(search(&scratch, &[word])[0]["rank"], 1, "{word}");
    }
    assert!(search(&scratch, &["narwhal"]).is_empty());
}

#[test]
fn a_running_request_is_found_and_a_queued_one_as_it_was_edited() {
    let gate = Gate::new();
    let server = ModelServer::start([Reply::text("one").held(&gate), Reply::text("two")]);
    let scratch = server.scratch();
    let first = scratch.command(&["turn", "--name", "s", "--title", "t", "badger"]).spawn().unwrap();
    wait_until("the model is asked", || server.requests().len() == 1);
    assert_eq!(search(&scratch, &["badger"])[0]["status"], "running");
    let second = scratch.command(&["turn", "--name", "s", "ferret"]).spawn().unwrap();
    let queued = || scratch.vis(&["queue", "list", "s", "--jq", ".[].turn_id"]).success().stdout;
    wait_until("the turn is queued", || !queued().is_empty());
    scratch.vis(&["queue", "edit", "s", queued().trim(), "weasel"]).success();
    gate.open();
    Output::of(first).success();
    Output::of(second).success();
    assert_eq!(names(&scratch, &["weasel"]), ["s"]);
    assert!(names(&scratch, &["ferret"]).is_empty());
}

const NAMES: &str = "jwt::SignatureExpired came from parseHTTPHeader in Utf8Reader";

#[track_caller]
fn assert_names_are_found_by_their_parts(scratch: &Scratch) {
    let parts = ["Expired", "signature", "\"signature expired\"", "http", "HttpHeader", "utf8", "reader came"];
    for query in parts.into_iter().chain(["SignatureExpired", "signatureexpired", "jwt::SignatureExpired"]) {
        assert_eq!(names(scratch, &[query]), ["camel"], "{query}");
    }
    for query in ["expire", "\"expired parse\"", "\"utf8reader signature\"", "ExpiredSignature"] {
        assert_eq!(names(scratch, &[query]), [""; 0], "{query}");
    }
}

#[test]
fn a_name_in_camel_case_is_found_whole_and_by_its_parts() {
    let server = ModelServer::start([]);
    let scratch = server.scratch();
    say(&server, &scratch, "camel", "why?", Reply::text(format!("{}{NAMES}", "early ".repeat(100))));
    assert_names_are_found_by_their_parts(&scratch);
    assert!(search(&scratch, &["expired"])[0]["snippet"].as_str().unwrap().contains("SignatureExpired"));
}

/// The first release made this store. Its session `camel` has the title `OldTitle`, and [`NAMES`] as its answer.
fn with_index_of_whole_words() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("vis.db.gz", include_bytes!("../promises/whole_word_index.db.gz"));
    scratch.shell("mkdir ~/.vis && gzip -dc vis.db.gz > ~/.vis/vis.db").success();
    scratch
}

fn rows_with(scratch: &Scratch, word: &str) -> i64 {
    scratch.database().query_row("SELECT count(*) FROM search(?)", [word], |row| row.get(0)).unwrap()
}

#[test]
fn the_first_search_builds_the_index_of_the_first_release_anew() {
    let scratch = with_index_of_whole_words();
    scratch.vis(&["sessions", "rename", "camel", "NewTitle"]).success();
    assert_eq!(["oldtitle", "new", "expired"].map(|word| rows_with(&scratch, word)), [0, 1, 0]);
    assert_names_are_found_by_their_parts(&scratch);

    scratch.database().execute("INSERT INTO search (rowid, words) VALUES (1, 'planted')", []).unwrap();
    assert_eq!(scratch.vis(&["sessions", "search", "title"]).success().stderr, "");
    assert_eq!(rows_with(&scratch, "planted"), 1, "it was built a second time");
}

#[test]
fn an_old_index_that_cannot_be_replaced_is_searched_with_a_warning() {
    let scratch = with_index_of_whole_words();
    let refuse = "CREATE TRIGGER refuse BEFORE INSERT ON search_rows BEGIN SELECT raise(ABORT, 'no room'); END";
    scratch.database().execute_batch(refuse).unwrap();
    let output = scratch.vis(&["sessions", "search", "SignatureExpired"]).success().says("may miss parts of names");
    assert_eq!(output.stdout.lines().count(), 1);
}

#[test]
fn the_plural_of_an_acronym_is_one_part() {
    let server = ModelServer::start([]);
    let scratch = server.scratch();
    say(&server, &scratch, "camel", "why?", Reply::text("parseURLs getIDsByName listAPIs XMLIsValid HTTPAsync"));
    for query in ["urls", "ids", "IDsBy", "apis", "xml", "async"] {
        assert_eq!(names(&scratch, &[query]), ["camel"], "{query}");
    }
    assert!(names(&scratch, &["ls"]).is_empty());
}
