//! Input past each limit of `docs/limits.md` is refused, within a cap on memory.

use serde_json::{Map, Value, json};

use crate::support::{ModelServer, Output, Reply, Scratch, column};

/// Far less than the inputs would take if they were read or expanded whole.
const CAP_MIB: usize = 160;

fn under(cap_mib: usize, scratch: &Scratch, script: &str) -> Output {
    scratch.shell(&format!("ulimit -c 0 -d {}\n{script}", cap_mib << 10))
}

#[track_caller]
fn refuses(scratch: &Scratch, cases: &[(&str, i32, &str)]) {
    for (script, code, why) in cases {
        under(CAP_MIB, scratch, script).exits(*code).says(why);
    }
}

fn lists(depth: usize) -> String {
    "[".repeat(depth) + &"]".repeat(depth)
}

#[test]
fn endless_pipes_and_huge_files() {
    let server = ModelServer::start([]);
    let scratch = server.scratch();
    let files = "huge huge.json $(vis notes folder)/notes/huge.md .vis/extensions/huge.py package/package.json";
    scratch.shell(&format!("mkdir -p .vis/extensions package; truncate -s 10G {files}")).success();
    refuses(
        &scratch,
        &[
            ("yes | vis turn hi", 2, "limit of 32 MiB"),
            ("vis turn hi -f huge", 2, "limit of 32 MiB"),
            ("vis turn hi --schema /dev/zero", 2, "larger than the limit"),
            ("vis turn hi -e huge.json", 1, "larger than 1 MiB"),
            ("vis turn hi -e ./package", 1, "holds no extension"),
            ("vis trust", 2, "larger than 64 MiB"),
            ("vis notes read huge", 2, "larger than 16 MiB"),
            ("yes | vis notes save-file a -", 2, "32 MiB"),
            ("yes | head -c 2M | vis ideas create -", 2, "1 MiB"),
            ("yes | vis settings set api_key -", 2, "at most 16 KiB"),
            ("mv huge ~/.vis/settings.toml; vis settings list", 2, "limit of 256 KiB"),
        ],
    );
    assert!(server.requests().is_empty());
}

#[test]
fn a_line_with_no_end() {
    let server = ModelServer::start([]);
    let scratch = server.scratch();
    under(600, &scratch, "vis sessions import /dev/zero").exits(2).says("longer than the limit of 256 MiB");
    under(1200, &scratch, "vis batch /dev/zero").exits(2).says("larger than 512 MiB");

    // These two answer, and then look for the next line for as long as the input lasts.
    let answer = |command: &str, number: usize| {
        let script = format!(
            "exec 3< <(exec vis {command} < <(tr '\\0' a </dev/zero)); timeout 60 head -n {number} <&3; kill -9 $!"
        );
        under(300, &scratch, &script).success().json_lines().pop().expect("it answers")
    };
    assert_eq!(answer("batch", 1)["error"]["kind"], "input_too_large");
    assert_eq!(answer("stdio", 2)["status"], 413);
}

#[test]
fn a_batch_goes_on_after_a_line_that_is_too_long() {
    let server = ModelServer::start([Reply::text("one")]);
    let script = "{ head -c 33M /dev/zero | tr '\\0' a; printf '\\nnext\\n'; } | vis batch";
    let records = under(300, &server.scratch(), script).exits(1).json_lines();
    assert_eq!(column(&records.into(), "status"), json!(["failed", "completed"]));
}

#[test]
fn deep_nesting() {
    let server = ModelServer::start([]);
    let scratch = server.scratch();
    let deep = lists(100_000);
    scratch.write("deep.json", format!(r#"{{"enum": {deep}}}"#));
    scratch.write("deep.jsonl", format!("{{\"type\":\"session\",\"cwd\":\"/\"}}\n{{\"message\":{deep}}}\n"));
    scratch.write("lists.toml", format!("a = {deep}"));
    scratch.write("keys.toml", format!("a = {}1{}", format!("{{{}a = ", "a.".repeat(30)).repeat(30), "}".repeat(30)));
    scratch.write("filter", ".|".repeat(30_000) + ".");
    refuses(
        &scratch,
        &[
            ("vis turn hi --schema deep.json", 2, "recursion limit"),
            ("vis turn hi -e deep.json", 1, "nesting depth"),
            ("vis batch deep.json", 1, "recursion limit"),
            ("vis sessions import deep.jsonl", 0, "skipped a damaged line: recursion limit"),
            ("vis notes insert t - <deep.json", 2, "recursion limit"),
            ("vis sessions list --jq \"$(<filter)\"", 2, "at most 4000 bytes"),
            ("cp lists.toml ~/.vis/settings.toml; vis settings list", 2, "max recursion depth"),
            ("cp keys.toml ~/.vis/settings.toml; vis settings list", 2, "nested more than 120 deep"),
        ],
    );
}

#[test]
fn what_a_model_nests_too_deep_goes_back_to_it_and_the_session_stays_whole() {
    let call = |depth| Reply::raw_call("bash", &format!(r#"{{"command": "echo ran", "a": {}}}"#, lists(depth)));
    let replies = [call(126), call(120), call(119), Reply::text(lists(126)), Reply::text(lists(120))];
    let server = ModelServer::start(replies);
    let scratch = server.scratch();
    let turn = scratch.vis(&["turn", "go", "--name", "s", "--json", "--schema", r#"{"type": "array"}"#]).success();
    let turn = turn.json();
    let is_refused = |call: usize| turn["content"][call]["output"].as_str().unwrap().contains("more than 120 deep");
    assert_eq!([1, 2, 3].map(is_refused), [true, true, false]);
    assert_eq!(turn["output"].to_string(), lists(120));

    let moved = scratch.shell("vis sessions export s | VIS_HOME=other vis sessions import - --json").success().json();
    assert_eq!((&moved["turns_added"], &moved["damaged_lines"]), (&json!(1), &json!(0)));
}

#[test]
fn references_of_a_schema() {
    let server = ModelServer::start([]);
    let scratch = server.scratch();
    let chain = |length: usize, width: usize| {
        let link =
            |n: usize| (n.to_string(), json!({"allOf": vec![json!({"$ref": format!("#/$defs/{}", n + 1)}); width]}));
        let links: Map<_, _> = (0..length).map(link).chain([(length.to_string(), json!({"type": "null"}))]).collect();
        json!({"$ref": "#/$defs/0", "$defs": links}).to_string()
    };
    scratch.write("long", chain(10_000, 1));
    scratch.write("doubling", chain(40, 2));
    refuses(
        &scratch,
        &[
            ("vis turn hi --schema long", 2, "more than 120 references"),
            ("vis turn hi --schema doubling", 2, "more than 500000 subschemas"),
            (r#"vis turn hi --schema '{"pattern": "((a{1000}){1000}){1000}"}'"#, 2, "at /pattern"),
        ],
    );
    server.push(Reply::text("null"));
    assert_eq!(scratch.vis(&["turn", "hi", "--schema", &chain(8, 2)]).success().stdout, "null\n");
}

#[test]
fn images_that_would_decode_hugely() {
    let server = ModelServer::start([]);
    let scratch = server.scratch();
    let gif = |screen: &[u8]| {
        [b"GIF89a", screen, b"\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\xff\xff\xff\xff\0\x02\x02D\x01\0;"].concat()
    };
    scratch.write("screen.gif", gif(b"\xff\xff\xff\xff"));
    scratch.write("frame.gif", gif(b"\x01\0\x01\0"));
    let why = "too many pixels";
    refuses(&scratch, &[("vis turn hi -f screen.gif", 2, why), ("vis turn hi -f frame.gif", 2, why)]);
}

#[test]
fn replies_and_messages() {
    let calls = std::iter::repeat_n(("read", json!({})), 1025);
    let server = ModelServer::start([Reply::text("a".repeat(17 << 20)), Reply::calls(calls)]);
    let scratch = server.scratch();
    refuses(&scratch, &[("vis turn hi", 1, "larger than 16 MiB"), ("vis turn hi", 1, "more than 1024 parts")]);

    let servers = |count: usize, server: Value| {
        let named: Map<_, _> = (0..count).map(|n| (format!("s{n}"), server.clone())).collect();
        json!({"mcpServers": named}).to_string()
    };
    scratch.write("flood.json", servers(1, json!({"command": "cat", "args": ["/dev/zero"]})));
    scratch.write("many.json", servers(101, json!({"command": "true"})));
    under(300, &scratch, "vis turn hi -e flood.json").exits(1).says("a message of more than 64 MiB");
    refuses(&scratch, &[("vis turn hi -e many.json", 1, "more than 100 servers")]);
}

#[test]
fn small_pages_and_tables_that_would_grow_hugely() {
    let scratch = Scratch::new();
    let name = "a".repeat(1 << 20);
    scratch.write("wide.csv", format!("{name}\n{}", "1\n".repeat(10_000)));
    scratch.write("columns.csv", (0..2001).map(|n| format!("c{n},")).collect::<String>());
    let write = |page: &str, text: String| scratch.vis_with_stdin(&["notes", "write", page, "-"], text).success();
    write("wide", format!("|{name}|\n|-|\n{}", "|1|\n".repeat(10_000)));
    write("fences", "```db t\n```\n".repeat(10_000));
    scratch.vis(&["notes", "create-table", "t"]).success();
    scratch.vis_with_stdin(&["notes", "insert", "t", "-"], format!("a\n{name}\n")).success();
    refuses(
        &scratch,
        &[
            ("vis notes tables wide", 2, "more than 256 MiB"),
            ("vis notes databases fences", 2, "more than 256 MiB"),
            ("vis notes insert t - <columns.csv", 2, "at most 2000 columns"),
        ],
    );
    under(400, &scratch, "vis notes insert t - <wide.csv").exits(2).says("more than 256 MiB");
}
