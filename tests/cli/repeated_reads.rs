//! A file that the model can still see is not sent again.

use serde_json::json;

use crate::support::{ModelServer, Received, Reply, Wire};

fn text() -> String {
    (0..200).map(|line| format!("line {line}\n")).collect()
}

fn read() -> Reply {
    Reply::call("read", json!({"path": "a.txt"}))
}

fn bash(command: &str) -> Reply {
    Reply::call("bash", json!({"command": command}))
}

/// A letter for each result: the Text, the Note, or another.
fn results(request: &Received) -> String {
    let letter = |result: &String| match result {
        _ if *result == text() => 'T',
        _ if result.starts_with("[Unchanged") => 'N',
        _ => '-',
    };
    request.tool_results().iter().map(letter).collect()
}

#[test]
fn an_unchanged_file_is_sent_once_and_every_request_extends_the_one_before() {
    for wire in Wire::ALL {
        let first = [read(), bash("touch a.txt"), read(), Reply::text("Done.")];
        let server = ModelServer::start_with(wire, first.into_iter().chain([read(), Reply::text("Done.")]));
        let scratch = server.scratch();
        scratch.write("a.txt", text());
        let turn = scratch.vis(&["turn", "go", "--json"]).success().json();
        let repeat = turn["content"].as_array().unwrap().iter().find(|block| block["same_as"].is_string());
        assert_eq!(repeat.unwrap()["output"], text());
        scratch.vis(&["turn", "-c", "again"]).success();
        let requests = server.requests();
        assert_eq!(results(&requests[5]), "T-NN");
        assert!(requests.windows(2).all(|pair| pair[1].history().starts_with(pair[0].history())), "{wire:?}");
    }
}

#[test]
fn a_file_is_sent_again_after_a_change_by_the_shell_and_when_the_model_insists() {
    let same_size_and_time = "cp -p a.txt old; sed -i s/line/LINE/ a.txt; touch -r old a.txt";
    let server = ModelServer::start([read(), bash(same_size_and_time), read(), bash("mv old a.txt")]);
    [read(), read(), read(), Reply::text("Done.")].into_iter().for_each(|reply| server.push(reply));
    let scratch = server.scratch();
    scratch.write("a.txt", text());
    scratch.vis(&["turn", "go"]).success();
    let last = server.requests().pop().unwrap();
    assert_eq!(results(&last), "T---TNT");
    assert_eq!(last.tool_results()[2], text().replace("line", "LINE"));
}

#[test]
fn a_file_is_sent_again_if_a_read_in_between_showed_other_content() {
    let sed = |script: &str| ("bash", json!({"command": format!("sed -i {script} a.txt")}));
    let read_of = |path: &str| ("read", json!({"path": path}));
    let server = ModelServer::start([
        read(),
        Reply::calls([sed("s/line/LINE/"), read_of("a.txt"), sed("s/LINE/line/"), read_of("a.txt")]),
    ]);
    let scratch = server.scratch();
    let absolute = scratch.write("a.txt", text());
    server.push(Reply::calls([sed("s/line/LINE/"), read_of(absolute.to_str().unwrap()), sed("s/LINE/line/")]));
    [read(), read(), Reply::text("Done.")].into_iter().for_each(|reply| server.push(reply));
    scratch.vis(&["turn", "go"]).success();
    assert_eq!(results(&server.requests().pop().unwrap()), "T---T---TN");
}

#[test]
fn a_fork_and_an_import_save_only_what_their_own_history_has() {
    let server = ModelServer::start([Reply::text("Hello.")]);
    (0..4).flat_map(|_| [read(), Reply::text("Done.")]).for_each(|reply| server.push(reply));
    let scratch = server.scratch();
    scratch.write("a.txt", text());
    let after = |script: &str| {
        scratch.shell(script).success();
        results(&server.requests().pop().unwrap())
    };
    assert_eq!(after("vis turn --name a hello && vis turn -s a read"), "T");
    assert_eq!(after("vis sessions fork a --turn 1 --name early && vis turn -s early read"), "T");
    assert_eq!(after("vis sessions fork a --name late && vis turn -s late read"), "TN");
    let moved = "vis sessions export late > ../a.jsonl; export VIS_HOME=../other; vis sessions import ../a.jsonl";
    assert_eq!(after(&format!("{moved} && vis turn -s late read")), "TNN");
}

#[test]
fn after_a_compaction_no_note_stands_for_a_text_that_is_gone() {
    let made = std::sync::atomic::AtomicUsize::new(0);
    let server = ModelServer::answering(Wire::Chat, move |request| {
        if request.system().starts_with("Summarize") {
            return Reply::text("SUMMARY");
        }
        match made.fetch_add(1, std::sync::atomic::Ordering::SeqCst) {
            40.. => Reply::text("Done."),
            step if step % 2 == 0 => read(),
            step => bash(&format!("printf '%02000d' {step}")),
        }
    });
    let scratch = server.scratch().env("VIS_CONTEXT_WINDOW", "8000");
    scratch.write("a.txt", text());
    scratch.shell("vis turn go && vis turn -c more").success();
    let compacted = server.requests().into_iter().filter(|it| it.user_texts().concat().ends_with("SUMMARY"));
    let reads: Vec<_> = compacted.map(|request| results(&request).replace('-', "")).collect();
    assert!(reads.iter().all(|it| !it.starts_with('N')) && reads.iter().any(|it| it.starts_with("TN")), "{reads:?}");
}
