//! `vis batch`

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier};

use serde_json::{Value, json};

use crate::support::{
    Gate, MCP_SERVER, ModelServer, Output, Reply, Scratch, Wire, column, scale, shell_model, wait_until,
};

fn echo() -> ModelServer {
    ModelServer::answering(Wire::Chat, |request| Reply::text(request.user_texts().join("|")))
}

fn write_jobs(scratch: &Scratch, count: usize) {
    scratch.write(
        "jobs",
        (0..count)
            .map(|n| format!("{}\n", json!({"id": format!("j{n}"), "prompt": format!("p{n}")})))
            .collect::<String>(),
    );
}

/// One field of each record, by job. No job may have two records.
fn by_job(output: &Output, pointer: &str) -> Value {
    let records = output.json_lines();
    let field = |record: &Value| (record["client_id"].as_str().unwrap().to_owned(), record.pointer(pointer).cloned());
    let fields: BTreeMap<_, _> = records.iter().map(field).collect();
    assert_eq!(fields.len(), records.len());
    json!(fields)
}

#[test]
fn a_job_is_a_prompt_or_an_object_with_any_turn_option() {
    let server = echo();
    let scratch = server.scratch();
    scratch.write("rules", "R");
    scratch.write("data", "D");
    let own = json!({"id": 7, "prompt": "b", "files": ["data"], "model": "openai-compatible/other", "tools": [],
        "maxSteps": 2.0, "extra_body": {"seed": 1}, "name": "seven", "hermetic": true, "verify": ["true", ":"], "goal": null});
    let jobs = format!("/help $HOME [x]\n\n{own}\n");
    let output = scratch
        .vis_with_stdin(&["batch", "-j", "1", "-f", "rules", "--tools", "read,ls", "--group", "g"], jobs)
        .success();
    let input = |name, text| format!("<input name=\"{name}\">\n{text}\n</input>|");
    let answers =
        json!({"1": input("rules", "R") + "/help $HOME [x]", "7": input("rules", "R") + &input("data", "D") + "b"});
    assert_eq!(by_job(&output, "/answer"), answers);
    assert_eq!(by_job(&output, "/checks/1/name"), json!({"1": null, "7": ":"}));

    let requests = server.requests();
    assert_eq!((requests[0].tool_names(), requests[1].tool_names()), (vec!["read".into(), "ls".into()], vec![]));
    assert_eq!((&requests[1].body["model"], &requests[1].body["seed"]), (&json!("other"), &json!(1)));
    assert_eq!(requests[0].connection, requests[1].connection, "a worker keeps its connection");
    let sessions = scratch.vis(&["sessions", "list", "--group", "g", "--channel", "batch", "--json"]).json();
    assert_eq!(column(&sessions, "name"), json!(["seven", null]));
}

#[test]
fn a_bad_line_is_reported_by_its_number_and_the_rest_run() {
    let scratch = echo().scratch();
    let bad = [
        (r#"{"prompt": "cut"#, "is not JSON"),
        (r#"{"id": "a", "prompt": "again"}"#, "already that of line 1"),
        (r#"{"id": "b", "promt": "x"}"#, "did you mean `prompt`"),
        (r#"{"id": "c", "prompt": " "}"#, "needs a `prompt`"),
        (r#"{"id": "d", "prompt": "x", "max_steps": 0}"#, "--max-steps"),
        (r#"{"id": "e", "prompt": "x", "draft": "maybe"}"#, "true or false"),
        (r#"{"id": "f", "prompt": "x", "schema": {"type": 1}}"#, "cannot be used"),
        (r#"{"id": "g", "prompt": "x", "detach": true}"#, "no field `detach`"),
        (r#"{"id": "h", "prompt": "x", "session": "nobody"}"#, "no session matches"),
        (r#"["x"]"#, "is a list"),
    ];
    scratch.write(
        "jobs",
        format!("{}\n{}\nlast", json!({"id": "a", "prompt": "first"}), bad.map(|(line, _)| line).join("\n")),
    );
    let output = scratch.vis(&["batch", "jobs"]).exits(1).says("2 completed, 10 failed").says("line 4 (b): ");
    let records = output.json_lines();
    for (number, (_, cause)) in (2..).zip(bad) {
        let record = records.iter().find(|record| record["line"] == number).unwrap();
        assert!(record["error"].to_string().contains(cause) && record["status"] == "failed", "{record}");
    }
    assert_eq!(
        records.iter().filter_map(|record| record["answer"].as_str()).collect::<BTreeSet<_>>(),
        ["first", "last"].into()
    );
    for args in [&["missing"][..], &["jobs", "--schema", "{"], &["jobs", "--shard", "0/2"], &["jobs", "-j", "0"]] {
        assert_eq!(scratch.vis(&[&["batch"], args].concat()).exits(2).stdout, "");
    }
}

#[test]
fn job_files_are_read_however_they_were_saved() {
    let scratch = echo().scratch();
    let jobs = [json!({"id": "a", "prompt": "café au lait"}), json!({"ID": "b", "Prompt": "déjà vu"})];
    let plain = format!("{}\r\n{}\r\n", jobs[0], jobs[1]);
    for bytes in [
        format!("\u{FEFF}{plain}\u{1A}").into_bytes(),
        format!("\u{FEFF}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        plain.chars().map(|letter| letter as u8).collect(),
        plain.replace('\n', "").into(),
        format!("{:#}", json!(jobs)).into(),
        format!("{:#}\n{:#}", jobs[0], jobs[1]).into(),
    ] {
        scratch.write("jobs", &bytes);
        for output in [scratch.vis(&["batch", "jobs"]), scratch.vis_with_stdin(&["batch"], bytes)] {
            assert_eq!(by_job(&output.success(), "/answer"), json!({"a": "café au lait", "b": "déjà vu"}));
        }
    }
    let unmarked: Vec<_> = plain.encode_utf16().flat_map(u16::to_le_bytes).collect();
    scratch.vis_with_stdin(&["batch"], unmarked).exits(2).says("save it as UTF-8");
    scratch.vis_with_stdin(&["batch"], "[\n{\"prompt\": \"x\"},\n").exits(2).says("over several lines");
    scratch
        .vis_with_stdin(&["batch"], format!("{}\nshort", "x".repeat(33 << 20)))
        .exits(1)
        .says("1 completed, 1 failed");
}

#[test]
fn only_the_same_run_id_replays_and_only_the_same_request() {
    let fails = Arc::new(AtomicUsize::new(1));
    let server = ModelServer::answering(Wire::Chat, move |request| {
        let is_refused = request.user_texts() == ["p1"] && fails.swap(0, SeqCst) == 1;
        if is_refused { Reply::error(400, "not now") } else { Reply::text("ok") }
    });
    let scratch = server.scratch();
    write_jobs(&scratch, 2);
    let first = scratch.vis(&["batch", "jobs"]).exits(1).says("line 2 (j1)");
    let id = first.stderr.split("--run-id ").nth(1).unwrap().lines().next().unwrap();
    let replayed = |args: &[&str]| by_job(&scratch.vis(&[&["batch", "jobs"], args].concat()).success(), "/replayed");
    assert_eq!(replayed(&["--run-id", id, "-j", "9"]), json!({"j0": true, "j1": false}));
    assert_eq!(replayed(&["--run-id", id, "--shard", "1/1"]), json!({"j0": true, "j1": true}));
    assert_eq!(replayed(&[]), json!({"j0": false, "j1": false}));
    assert_eq!(replayed(&["--run-id", id, "--reasoning", "low"]), json!({"j0": false, "j1": false}));
    scratch.shell("sed -i s/p0/changed/ jobs").success();
    assert_eq!(replayed(&["--run-id", id]), json!({"j0": false, "j1": true}));
    assert_eq!(server.requests().len(), 8);
}

#[test]
fn killed_halfway_and_run_again_it_asks_anew_only_for_the_jobs_in_flight() {
    const WIDTH: usize = 16;
    let count = scale("VIS_TEST_JOBS", 400);
    let (gate, asked) = (Gate::new(), AtomicUsize::new(0));
    let held = gate.clone();
    let server = ModelServer::answering(Wire::Chat, move |request| {
        let reply = Reply::text(format!("to {}", request.user_texts().last().unwrap()));
        // The kill falls among busy workers, and the run cannot end before it.
        if asked.fetch_add(1, SeqCst) >= count * 3 / 4 { reply.held(&held) } else { reply }
    });
    let scratch = server.scratch();
    write_jobs(&scratch, count);
    let args = ["batch", "jobs", "--run-id", "r", "-j", &WIDTH.to_string()];
    let mut child = scratch.command(&args).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut printed: Vec<_> = lines.by_ref().take(count / 2).collect();
    child.kill().unwrap();
    printed.extend(lines);
    child.wait().unwrap();
    gate.open();

    let output = scratch.vis(&args).success();
    let (answers, replayed) = (by_job(&output, "/answer"), by_job(&output, "/replayed"));
    assert_eq!(answers, Value::from_iter((0..count).map(|n| (format!("j{n}"), format!("to p{n}")))));
    for record in printed.iter().filter_map(|line| serde_json::from_str::<Value>(line).ok()) {
        assert_eq!(replayed[record["client_id"].as_str().unwrap()], true);
    }
    assert!(server.requests().len() <= count + WIDTH, "{} requests", server.requests().len());
    let stored = scratch.vis(&["sessions", "turns", "--all", "--status", "completed", "--jq", "length"]);
    assert_eq!(stored.stdout, format!("{count}\n"));
}

#[test]
fn shards_split_the_jobs_by_id_alone() {
    let scratch = echo().scratch();
    write_jobs(&scratch, 8);
    let shard =
        |i: usize| scratch.shell(&format!("shuf jobs | vis batch --shard {i}/3 --jq .client_id | sort | xargs")).stdout;
    let expected = scratch.shell(
        r#"python3 -c 'import hashlib
for i in range(3): print(*(f"j{n}" for n in range(8) if int(hashlib.sha256(b"j%d" % n).hexdigest()[:16], 16) % 3 == i))'"#,
    );
    assert_eq!([1, 2, 3].map(shard).concat(), expected.success().stdout);
}

#[test]
fn jobs_only_read_unless_they_are_drafts_or_are_allowed() {
    let scratch = shell_model().scratch();
    scratch.commit_all();
    let jobs = [
        json!({"prompt": "touch a"}),
        json!({"prompt": "touch b", "draft": true}),
        json!({"prompt": "touch c", "allow": "write"}),
    ];
    let output = scratch.vis_with_stdin(&["batch", "-j", "1"], jobs.map(|job| job.to_string()).join("\n")).success();
    assert_eq!(by_job(&output, "/files_changed"), json!({"1": [], "2": ["b"], "3": ["c"]}));
    assert_eq!(scratch.shell("ls").stdout, "c\n");
}

#[test]
fn the_total_cost_stops_the_batch_and_a_rerun_does_the_rest() {
    let server = ModelServer::answering(Wire::Responses, |_| Reply::text("ok").usage(0, 100_000));
    let scratch = server.scratch();
    write_jobs(&scratch, 5);
    let args = ["batch", "jobs", "-j", "1", "--run-id", "r", "--max-cost", "2.5", "-m", "openai/gpt-6.2-sol"];
    assert_eq!(scratch.vis(&args).exits(5).says("2 left to do").says("limit of $2.5").json_lines().len(), 3);
    scratch.vis(&args).success().says("5 completed, 3 of them replayed, $2");
    scratch.vis(&args[..8]).exits(1).says("the price of openai/mock is unknown");
    assert_eq!(server.requests().len(), 5);
}

#[test]
fn a_rate_limit_slows_all_workers_until_every_job_gets_through() {
    const WIDTH: usize = 16;
    let (everyone, asked, in_flight) = (Barrier::new(WIDTH), AtomicUsize::new(0), AtomicUsize::new(0));
    let server = ModelServer::answering(Wire::Chat, move |_| {
        let is_too_many = in_flight.fetch_add(1, SeqCst) >= 2;
        if asked.fetch_add(1, SeqCst) < WIDTH {
            everyone.wait();
        }
        // The model's own time, during which others meet the limit.
        std::thread::sleep(std::time::Duration::from_millis(if is_too_many { 0 } else { 30 }));
        in_flight.fetch_sub(1, SeqCst);
        if is_too_many { Reply::error(429, "slow down").header("retry-after-ms", 1) } else { Reply::text("ok") }
    });
    let scratch = server.scratch();
    write_jobs(&scratch, 48);
    scratch.vis(&["batch", "jobs", "-j", &WIDTH.to_string()]).success().says("48 completed");
    assert!(server.requests().len() < 48 * 2, "{} requests", server.requests().len());
}

#[test]
fn a_job_is_stopped_alone_and_a_signal_stops_them_all_though_stdin_is_open() {
    let scratch = shell_model().scratch();
    let mut child = scratch.command(&["batch", "--allow", "write"]).stdin(Stdio::piped()).spawn().unwrap();
    let (mut stdin, stdout) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let mut records = BufReader::new(stdout).lines().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    let mut start = |name: &str| {
        writeln!(stdin, "{}", json!({"id": name, "name": name, "prompt": format!("echo $$ > {name}; sleep 600")}))
            .unwrap();
        scratch.pid_in(name)
    };
    let pids = ["a", "b", "c"].map(&mut start);
    scratch.vis(&["cancel", "b"]).success();
    assert_eq!(records.next().unwrap()["client_id"], "b");
    writeln!(stdin, "{}", json!({"id": "late", "prompt": "sleep 600", "timeout": "10ms"})).unwrap();
    assert_eq!(records.next().unwrap()["error"]["kind"], "timeout");
    assert_eq!(scratch.vis(&["sessions", "turns", "--status", "running", "--jq", "length"]).stdout, "2\n");

    scratch.shell(&format!("kill -TERM {}", child.id())).success();
    assert_eq!(column(&records.collect(), "exit_code"), json!([143, 143]));
    Output::of(child).exits(143).says("2 left to do");
    pids.into_iter().for_each(crate::support::wait_until_gone);
    wait_until("the claims are gone", || scratch.shell("ls ~/.vis/vis.db-run").stdout.is_empty());
}

#[test]
fn a_closed_pipe_ends_the_batch_quietly() {
    let server = echo();
    let output = server.scratch().shell("yes | vis batch --run-id r --jq .answer | head -1; echo ${PIPESTATUS[1]}");
    assert_eq!((output.stdout.as_str(), output.stderr.as_str()), ("y\n141\n", ""));
}

#[test]
fn two_processes_of_one_run_ask_for_each_job_once() {
    let server = echo();
    let scratch = server.scratch();
    write_jobs(&scratch, 60);
    let both = [(); 2]
        .map(|()| scratch.command(&["batch", "jobs", "--run-id", "r", "-j", "8", "--jq", ".answer"]).spawn().unwrap());
    both.into_iter().for_each(|child| assert_eq!(Output::of(child).success().stdout.lines().count(), 60));
    assert_eq!(server.requests().len(), 60);
}

#[test]
fn a_fence_or_a_comment_above_json_is_not_paid_for_as_a_prompt() {
    for above in ["```jsonl", "// exported"] {
        Scratch::new()
            .vis_with_stdin(&["batch"], format!("{above}\n{{\"prompt\": \"a\"}}\n"))
            .exits(2)
            .says("above its JSON");
    }
}

#[test]
fn a_prompt_that_looks_like_a_command_goes_to_the_model() {
    let output = echo().scratch().vis_with_stdin(&["batch", "--jq", ".answer"], "/reload\n");
    assert_eq!(output.success().stdout, "/reload\n");
}

#[test]
fn an_extension_that_is_slow_to_start_holds_up_only_the_jobs_that_load_it() {
    let scratch = echo().scratch().with_server("shared", &[]).env("VIS_EXTENSIONS_START_TIMEOUT", "10m");
    let (began, gate) = (scratch.root().join("began"), scratch.root().join("gate"));
    let script = format!(
        "touch {}; until [ -e {} ]; do sleep 0.05; done; exec python3 {MCP_SERVER}",
        began.display(),
        gate.display()
    );
    let server = json!({"command": "sh", "args": ["-c", script], "env": {"LOG": scratch.root().join("slow.log")}});
    scratch.write("slow.json", json!({"mcpServers": {"slow": server}}).to_string());
    let mut child = scratch.command(&["batch", "--jq", ".client_id"]).stdin(Stdio::piped()).spawn().unwrap();
    let (mut stdin, mut ended) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());

    writeln!(stdin, "{}", json!({"id": "slow", "prompt": "x", "extension": "slow.json"})).unwrap();
    wait_until("the slow host has begun", || began.exists());
    writeln!(stdin, "{}", json!({"id": "quick", "prompt": "x"})).unwrap();
    assert_eq!(ended.next().unwrap().unwrap(), "quick");
    std::fs::write(gate, "").unwrap();
    assert_eq!(ended.next().unwrap().unwrap(), "slow");
    drop(stdin);
    Output::of(child).success();
}

#[test]
fn a_job_has_the_same_idempotency_key_in_every_release() {
    let scratch = echo().scratch();
    let job =
        json!({"id": "a", "prompt": "x", "maxSteps": 3.0, "verify": ["true"], "hermetic": true, "timeout": "90s"});
    let args = ["batch", "-j", "1", "--run-id", "r", "--tools", "read,ls", "--allow", "write"];
    scratch.vis_with_stdin(&args, format!("{job}\nplain\n")).success();
    let sql = "SELECT group_concat(idempotency_key, ' ' ORDER BY key) FROM turns";
    let keys: String = scratch.database().query_row(sql, [], |row| row.get(0)).unwrap();
    assert_eq!(keys, "batch:e338f2835f3f07eb09bc83f763001409 batch:014408902ccd6795cff8652737a1f2d9");
}

#[test]
fn a_jobs_input_is_data_and_a_part_of_what_it_asks() {
    let server = echo();
    let scratch = server.scratch();
    let job = |id, input: Value| format!("{}\n", json!({"id": id, "prompt": "label", "input": input}));
    let jobs = [job("text", json!("an issue")), job("json", json!({"n": [1]})), job("none", json!(""))].concat();
    let output = scratch.vis_with_stdin(&["batch", "--run-id", "r"], jobs).success();
    let asked = |data| format!("<input name=\"input\">\n{data}\n</input>|label");
    let answers = json!({"text": asked("an issue"), "json": asked(r#"{"n":[1]}"#), "none": "label"});
    assert_eq!(by_job(&output, "/answer"), answers);

    let again = job("text", json!("an edited issue")) + &job("json", json!({"n": [1]}));
    let output = scratch.vis_with_stdin(&["batch", "--run-id", "r"], again).success();
    assert_eq!(by_job(&output, "/replayed"), json!({"text": false, "json": true}));
    scratch.vis_with_stdin(&["batch"], r#"{"input": "do this"}"#).exits(1).says("it needs a `prompt`");
}

#[test]
fn a_jobs_input_is_text_whatever_it_holds() {
    let server = echo();
    for data in ["GIF89a is a format", "%PDF-1.4 hello\n%%EOF", "a\0b"] {
        let job = json!({"id": "a", "prompt": "label", "input": data}).to_string();
        let output = server.scratch().vis_with_stdin(&["batch"], job).success();
        assert_eq!(by_job(&output, "/answer")["a"], format!("<input name=\"input\">\n{data}\n</input>|label"));
    }
}

#[test]
fn an_empty_batch_says_so() {
    let scratch = Scratch::new();
    scratch.write("jobs", "\n \r\n");
    assert_eq!(scratch.vis(&["batch", "jobs", "--quiet"]).success().says("warning: jobs has no jobs, so").stdout, "");
    scratch.vis(&["batch", "--shard", "1/2"]).success().says("stdin has no jobs for this shard");
}
