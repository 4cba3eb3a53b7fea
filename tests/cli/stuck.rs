//! A model that goes in circles is told, and then stopped.

use serde_json::{Value, json};

use crate::support::{ModelServer, Output, Reply, Wire};
use crate::tools_driver::{bash, edit, read};

/// Goes through `cycle` until it has made `calls`, and then answers.
fn repeat(wire: Wire, cycle: &[(&'static str, Value)], calls: usize) -> (Output, ModelServer) {
    let cycle = cycle.to_vec();
    let server = ModelServer::answering(wire, move |request| match request.tool_results().len() {
        made if made < calls => Reply::calls([cycle[made % cycle.len()].clone()]),
        _ => Reply::text("done"),
    });
    let scratch = server.scratch();
    scratch.write("f", "a\n");
    (scratch.vis(&["turn", "go", "--json"]), server)
}

#[test]
fn the_same_calls_with_the_same_results_end_the_turn() {
    let failing_test = bash(r#"printf '%s\n' test_{a..z} "thread 'a' ($$) panicked" | sort -R; false"#);
    for (wire, cycle, steps) in [
        (Wire::Chat, &[edit("f", "missing", "b")][..], 8),
        (Wire::Responses, &[edit("f", "missing", "b")], 8),
        (Wire::Messages, &[read("f")], 8),
        (Wire::Chat, &[bash("ls -A | head")], 8),
        (Wire::Chat, &[bash("echo 1 failed in 0.${RANDOM}s; false")], 8),
        (Wire::Chat, &[bash("cat src/watch.rs")], 8),
        (Wire::Chat, &[failing_test], 8),
        (Wire::Chat, &[bash("cat f /dev/zero | head -c 99000 | tr '\\0' x")], 8),
        (Wire::Messages, &[edit("f", "a", "b"), edit("f", "b", "a")], 11),
        (Wire::Responses, &[read("f"), edit("f", "missing", "b"), bash("true")], 14),
        (Wire::Chat, &[bash("true")], 25),
    ] {
        let (output, server) = repeat(wire, cycle, 100);
        let turn = output.exits(5).json();
        assert_eq!(json!([turn["error"]["kind"], turn["iteration_count"]]), json!(["stuck", steps]), "{cycle:?}");
        let told = server.requests().pop().unwrap().user_texts();
        assert!(told.len() == 2 && told[1].starts_with("You keep repeating"), "{told:?}");
    }
}

#[test]
fn a_poll_a_changing_result_and_a_model_that_heeds_the_warning_are_not_stuck() {
    for (cycle, calls) in [
        (&[bash("sleep 0.01; test -e ready")][..], 30),
        (&[bash("test -e ready"), bash("sleep 0.01")], 30),
        (&[bash("echo >> n; wc -l n; false")], 30),
        (&[edit("f", "missing", "b")], 7),
    ] {
        assert_eq!(repeat(Wire::Chat, cycle, calls).0.success().json()["answer"], "done");
    }
}
