//! `vis notes`, `vis ideas`, and the model's tools for them.

use std::collections::BTreeSet;
use std::io::{Read, Write};
use std::net::TcpListener;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{ModelServer, Reply, Scratch, column, tree};

fn call(scratch: &Scratch, args: &[&str]) -> Value {
    scratch.vis(&[&["--json"], args].concat()).success().json()
}

fn folder(scratch: &Scratch) -> PathBuf {
    scratch.vis(&["notes", "folder"]).success().stdout.trim().into()
}

#[test]
fn eight_writers_lose_nothing_and_repeat_no_seq() {
    let scratch = &Scratch::new();
    std::thread::scope(|scope| {
        for writer in 0..8 {
            scope.spawn(move || {
                for round in 0..10 {
                    call(scratch, &["notes", "append", "log", &format!("- [ ] {writer}.{round}")]);
                    call(scratch, &["ideas", "ingest", &format!("{writer}.{round} #t"), "log"]);
                }
            });
        }
    });
    let distinct = |rows: Value, key| {
        rows.as_array().unwrap().iter().map(|row| row[key].to_string()).collect::<BTreeSet<_>>().len()
    };
    assert_eq!(distinct(call(scratch, &["notes", "tasks", "log"]), "text"), 80);
    assert_eq!(distinct(call(scratch, &["notes", "ideas", "log"]), "seq"), 80);
}

#[test]
fn no_name_leaves_its_branch_or_enters_sql() {
    let scratch = Scratch::new();
    let (branch, outside) = (folder(&scratch), scratch.root().join("x").display().to_string());
    let elsewhere = || {
        tree(&scratch.root())
            .into_keys()
            .filter(|path| !scratch.root().join(path).starts_with(&branch))
            .collect::<Vec<_>>()
    };
    let before = elsewhere();
    for name in ["../x", "..", &outside, "a/../../../x", "..\\x", ""] {
        scratch.vis(&["notes", "write", name, "t"]).exits(2);
        scratch.vis(&["notes", "delete", name]).exits(2);
        scratch.vis(&["notes", "pages", "--branch", name]).exits(2);
        scratch.vis(&["notes", "create-table", name]).exits(2);
        scratch.vis(&["notes", "save-file", name, "t"]);
        scratch.vis(&["notes", "create", name]).success();
    }
    let hostile = "x\"'); DROP TABLE ideas; --";
    scratch.vis(&["notes", "rows", hostile]).exits(3);
    call(&scratch, &["notes", "create-table", "pages", hostile]);
    call(&scratch, &["notes", "insert", "pages", &json!({hostile: hostile}).to_string()]);
    assert_eq!(call(&scratch, &["notes", "rows", "pages"]), json!([{"_id": "1", hostile: hostile}]));
    call(&scratch, &["ideas", "create", hostile, "--note", hostile]);
    for part in [hostile, "\"", "*", "]", "^"] {
        let count = call(&scratch, &["ideas", "find", "--text", part]).as_array().unwrap().len();
        assert_eq!(count, usize::from(hostile.contains(part)), "{part}");
    }
    assert_eq!(elsewhere(), before);
}

#[test]
fn a_page_that_a_person_saved_is_seen_and_keeps_its_form() {
    let scratch = Scratch::new();
    let utf16 =
        |text: &str| [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let path = scratch.write(folder(&scratch).join("notes/My Notes.MD"), utf16("# Été\r\nfirst"));
    assert_eq!(column(&call(&scratch, &["notes", "search", "éTÉ"]), "id"), json!(["My Notes"]));
    scratch.vis_with_stdin(&["notes", "append", "My Notes", "-"], "- [x] more").success();
    assert_eq!(scratch.read(&path), utf16("# Été\r\nfirst\r\n\r\n- [x] more"));
    assert_eq!(scratch.vis(&["notes", "tasks", "My Notes"]).stdout, "true\tmore\n");
    assert!(scratch.at_terminal(&["notes", "pages"]).finish().1.contains("CREATED_MS"));
    std::fs::remove_file(path).unwrap();
    assert_eq!(column(&call(&scratch, &["notes", "pages"]), "id"), json!(["home"]));
    assert_eq!(call(&scratch, &["notes", "search", "first", "--branch", "other"]), json!([]));
}

#[test]
fn tables_take_csv_all_or_nothing() {
    let scratch = Scratch::new();
    call(&scratch, &["notes", "create-table", "t"]);
    let insert = |csv: &[u8]| scratch.vis_with_stdin(&["notes", "insert", "t", "-"], csv);
    insert(b"name;n\r\nZo\xeb;\"1;2\"\r\n\r\n").success();
    insert(b"name\nfine\ntoo,many\n").exits(2).says("line 3");
    insert(b"_id,name\n7,new\n1,again\n").exits(1).says("no row was added");
    call(&scratch, &["notes", "set-ref", "!t::Zoë::n=", "3"]);
    assert_eq!(call(&scratch, &["notes", "rows", "t"]), json!([{"_id": "1", "name": "Zoë", "n": "3"}]));
}

#[test]
fn letter_case_and_blanks_do_not_count_in_the_name_of_a_column() {
    let scratch = Scratch::new();
    call(&scratch, &["notes", "create-table", "t", "title", " Year "]);
    call(&scratch, &["notes", "create-table", "t", "Title"]);
    let insert = |rows: &str| scratch.vis(&["notes", "insert", "t", rows]);
    insert("_ID, TITLE ,year\n7,Dune,1965\n").success();
    insert(r#"[{" Title": "Emma", "Été": 1}, {"title": "Kim", "éTÉ": 2}]"#).success();
    insert("title,TITLE\na,b\n").exits(2).says("`title` and `TITLE`");
    insert(r#"{"new": 1, "New ": 2}"#).exits(2).says("`new` and `New `");
    scratch.vis(&["notes", "create-table", "u", "a", "A"]).exits(2).says("`a` and `A`");
    call(&scratch, &["notes", "set-ref", "!t::Dune::YEAR=", "1966"]);
    scratch.vis(&["notes", "set-ref", "!t::Dune::_ID=", "1"]).exits(2).says("no field");
    let rows = json!([
        {"_id": "7", "title": "Dune", "Year": "1966", "Été": null},
        {"_id": "8", "title": "Emma", "Year": null, "Été": 1},
        {"_id": "9", "title": "Kim", "Year": null, "Été": 2},
    ]);
    assert_eq!(call(&scratch, &["notes", "rows", "t"]), rows);
    call(&scratch, &["notes", "write", "p", "!t::#8::TITLE"]);
    assert_eq!(call(&scratch, &["notes", "refs", "p"])[0]["value"], "Emma");
}

#[test]
fn a_handler_runs_only_on_request_and_the_graph_keeps_text_as_text() {
    let scratch = Scratch::new().env("AGENT_BRANCH_ID", "b");
    call(
        &scratch,
        &[
            "notes",
            "write",
            "p",
            "```python a.py\nimport os\nprint(os.environ['AGENT_BRANCH_ID'])\n```\n```python\n1/0\n```",
        ],
    );
    assert_eq!(scratch.vis(&["notes", "run", "p", "a"]).success().stdout, "b\n");
    scratch.vis(&["notes", "run", "p", "2"]).exits(1).says("ZeroDivisionError");

    let [one, two] = ["say \"]\\", "two"].map(|text| scratch.vis(&["ideas", "create", text]).stdout.trim().to_owned());
    call(&scratch, &["ideas", "link", &one, &two, "extends"]);
    let (dot, mermaid) =
        (scratch.vis(&["ideas", "graph"]).stdout, scratch.vis(&["ideas", "graph", "--format", "mermaid"]).stdout);
    assert!(dot.contains("[label=\"say &#34;]\\\\\"]") && dot.contains(&format!("i{one} -> i{two}")), "{dot}");
    assert!(mermaid.contains("[\"say #34;#93;#92;\"]") && mermaid.contains("-->|extends|"), "{mermaid}");
}

#[test]
fn the_model_has_the_notebook_only_when_asked_and_within_its_level() {
    let notes = |name: &str| {
        Reply::call("notes", json!({"call": name, "arguments": {"page": "p", "text": "kept", "handler": "1"}}))
    };
    let done = || Reply::text("done");
    let server =
        ModelServer::start([done(), notes("append"), notes("run"), done(), notes("append"), notes("read"), done()]);
    let scratch = server.scratch();
    scratch.vis(&["turn", "x"]).success();
    scratch.vis(&["turn", "x", "--tools", "notes"]).success();
    scratch.env("VIS_EXTRA_TOOLS", "notes,ideas").vis(&["turn", "x", "--allow", "read"]).success();
    let requests = server.requests();
    assert_eq!([0, 1, 4].map(|at| requests[at].tool_names().len()), [5, 1, 5]);
    assert_eq!(requests[3].tool_results(), ["true", "Only a person may run a handler."]);
    assert_eq!(requests[6].tool_results(), ["that call needs --allow write", "kept"]);
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn the_models_download_cannot_go_round_a_network_filter() {
    let site = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/page", site.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut socket in site.incoming().flatten() {
            let _ = socket.read(&mut [0; 4096]).and_then(|_| socket.write_all(b"HTTP/1.0 200 OK\r\n\r\nfetched"));
        }
    });
    let fetch =
        |name| Reply::call("notes", json!({"call": "download_to_files", "arguments": {"url": url, "name": name}}));
    let server = ModelServer::start([fetch("free"), Reply::text("done"), fetch("filtered"), Reply::text("done")]);
    let (scratch, turn) = (server.scratch(), ["turn", "x", "--tools", "notes", "--allow", "network"]);
    scratch.vis(&turn).success();
    let scratch = scratch.with_python("net", "", "network_filters=[vis.NetworkFilter(lambda _: vis.block('no'))]");
    scratch.vis(&turn).success();

    let files = folder(&scratch).join("files");
    assert!(scratch.read(files.join("free")) == b"fetched" && !files.join("filtered").exists());
    assert!(server.requests()[3].tool_results()[0].contains("network filters"));
}

#[test]
fn a_tool_file_is_in_the_catalog_unrun_and_is_bounded_when_called() {
    let scratch = Scratch::new().env("VIS_PYTHON_TOOL_TIMEOUT", "3s");
    let code = "open('ran', 'w')\n@tool('nap', 'Sleeps.', {'seconds': int})\ndef nap(args):\n    __import__('time').sleep(args['seconds']); return 1 / args['seconds']";
    let path = scratch.write(folder(&scratch).join("scripts/nap.py"), code);
    assert!(
        scratch.vis(&["ext", "catalog", "tool"]).stdout.contains("tool.nap(") && !scratch.work().join("ran").exists()
    );
    assert_eq!(scratch.vis(&["ext", "call", "tool.nap", r#"{"seconds": 1}"#]).success().stdout, "1.0\n");
    scratch.vis(&["ext", "call", "nap", r#"{"seconds": 0}"#]).exits(1).says("ZeroDivisionError");
    scratch.vis(&["ext", "call", "nap", r#"{"seconds": 99}"#]).exits(1).says("python.tool_timeout");
    std::fs::remove_file(path).unwrap();
    scratch.vis(&["ext", "call", "tool.nap"]).exits(3);
}

#[test]
fn refs_find_the_first_row_of_a_name_and_an_id_before_a_name() {
    let scratch = Scratch::new();
    scratch.vis(&["notes", "create-table", "t"]).success();
    scratch.vis(&["notes", "insert", "t", "name,n\na,first\na,second\n1,third\nb,fourth\n"]).success();
    scratch.vis(&["notes", "write", "p", "!t::a::n !t::1::n !t::b::n !t::#b::n !t::c::n"]).success();
    let refs = scratch.vis(&["notes", "refs", "p", "--json"]).success().json();
    assert_eq!(column(&refs, "value"), json!(["first", "first", "fourth", null, null]));
}
