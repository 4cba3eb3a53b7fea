//! What the model is sent of the output of a command or a check.

use serde_json::json;

use crate::support::{ModelServer, Reply, Scratch, assert_never_seen, made_up, python};
use crate::tools_driver::{bash, run_confined};

const NOISY: &str = r"printf '\033[31merror\033[0m: the cause\n'; yes 'warning: unused' | head -3000; echo done";

fn shown(scratch: &Scratch, command: &str) -> String {
    run_confined(scratch, &[bash(command)]).calls[0].ok()
}

fn saved(output: &str) -> String {
    std::fs::read_to_string(output.split_once("Full output: ").unwrap().1.split(']').next().unwrap()).unwrap()
}

#[test]
fn a_log_loses_its_colours_and_repeats_and_is_saved_whole() {
    let scratch = Scratch::new();
    let output = shown(&scratch, NOISY);
    let short = "error: the cause\nwarning: unused\n[The line above comes 2999 more times.]\ndone\n\n\
                 [Output is shown without colour codes, repeats (48031 bytes in all).";
    assert!(output.starts_with(short), "{output}");
    assert_eq!(saved(&output), scratch.shell(NOISY).stdout);
}

#[test]
fn progress_leaves_its_last_state_and_any_error_that_it_drew_over() {
    let command = r"printf '1%%\r2%%\rerror: no space\r3%%\r100%%\n'; printf 'a: 1\n\033[1A\033[2Ka: 2\nok\r\n'";
    let scratch = Scratch::new();
    let output = shown(&scratch, command);
    assert!(output.starts_with("error: no space\n100%\na: 2\nok\r\n\n[Output is shown without"), "{output:?}");
    assert!(saved(&output).starts_with("1%\r2%\r"));
}

#[test]
fn a_failure_in_the_middle_of_a_long_log_is_shown() {
    for lines in [3000, 300_000] {
        let noise = format!("seq {lines} | rev | sed 's/^/compiling unit /'");
        let output =
            shown(&Scratch::new(), &format!("echo first; {noise}; echo 'a.c:3: error: no b'; {noise}; echo last"));
        assert!(output.starts_with("first\n") && output.contains("\nlast\n\n["), "{output}");
        assert!(output.contains("\na.c:3: error: no b\n") && output.len() < 14_000, "{output}");
    }
}

#[test]
fn printed_files_and_diffs_are_unchanged() {
    let scratch = Scratch::new();
    scratch.commit_all();
    let data = format!("a\r\nb\rc\n\x1b[31mred\x1b[0m\r\n{}", "0,0,0,0,0,0\r\n".repeat(1500));
    scratch.write("table.csv", &data);
    scratch.git(&["add", "-N", "."]);
    assert_eq!(shown(&scratch, "cat table.csv"), data);
    assert_eq!(shown(&scratch, "cd . && git diff"), scratch.git(&["diff"]));
}

#[test]
fn a_script_that_calls_the_tool_gets_the_output_as_it_is() {
    let (scratch, command) = (Scratch::new(), r"yes $'\e[1ma\rb' | head -900");
    let called = scratch.vis(&["ext", "call", "bash", &json!({"command": command}).to_string(), "--jq", ".output"]);
    assert_eq!(called.success().stdout.trim_end(), scratch.shell(command).stdout.trim_end());
}

#[test]
fn a_check_is_shortened_too_and_the_model_can_open_the_rest() {
    let open = json!({"command": "grep -c unused $TMPDIR/vis-bash-*.log"});
    let server = ModelServer::start([Reply::text("Done."), Reply::call("bash", open), Reply::text("Done.")]);
    let check = format!("{NOISY}; false");
    server.scratch().vis(&["turn", "go", "--verify", &check, "--verify-rounds", "1"]).exits(6).says("error: the cause");
    let last = server.requests().pop().unwrap();
    let told = last.user_texts().pop().unwrap();
    assert!(told.contains("<input>\nerror: the cause\nwarning: unused\n[The line") && told.len() < 1000, "{told}");
    assert_eq!(last.tool_results(), ["3000\n"]);
}

#[test]
fn a_secret_with_a_code_inside_it_or_at_a_cut_is_in_no_request_and_no_saved_file() {
    let secret = made_up(7, 32);
    let (head, tail) = secret.split_at(16);
    let commands = ["cat coloured", "sh -c 'cat coloured; seq 5000'", "sh -c 'cat wide'", "cat erased"];
    let calls = commands.map(|command| Reply::call("bash", json!({"command": command})));
    let server = ModelServer::start(calls.into_iter().chain([Reply::text("Done.")]));
    let scratch = server.scratch().env("SHOP_API_KEY", &secret);
    scratch.write("coloured", format!("key {head}\x1b[01;31m\x1b[K{tail}\x1b[m\n"));
    scratch.write("erased", format!("key {head}x\x08{tail}\n"));
    scratch.write("wide", format!("{head}\x1b[1m{tail} ").repeat(3000));
    let output = scratch.vis(&["turn", "go", "--json", "--verify", "cat coloured"]).success();
    assert_eq!(server.requests()[4].tool_results()[0], "key [redacted]\x1b[m\n");
    assert_never_seen(&[head, tail], &server, &scratch, &output);
}

#[test]
fn no_tool_shows_a_secret_that_a_code_splits_or_joins_to_a_word() {
    let (secret, token, key) = (made_up(7, 32), made_up(8, 36), format!("Ab1{}", made_up(9, 61)));
    let (head, tail) = secret.split_at(16);
    let server = ModelServer::start([
        Reply::calls(["sh -c 'cat log'", "cat log"].map(|command| ("bash", json!({"command": command})))),
        Reply::calls([("read", json!({"path": "log"})), ("grep", json!({"pattern": ".", "path": "log"}))]),
        Reply::call("bash", json!({"command": "grep --color=always -n '' k.pem"})),
        Reply::text("Done."),
    ]);
    let scratch = server.scratch().env("SHOP_API_KEY", &secret);
    let log = format!("{head}\x1b[m\x0f{tail}\n{head}\x1b[01;31m\x1b[K{tail}\nwait\x1b[2K\x1b[1Gghp_{token}\n");
    scratch.write("log", log);
    scratch.write("k.pem", format!("-----BEGIN {0}-----\n{key}\n-----END {0}-----\n", "PRIVATE KEY"));
    let output = scratch.vis(&["turn", "go", "--json", "--tools", "bash,read,grep"]).success();
    let results = server.requests()[3].tool_results();
    assert_eq!(results[2], "[redacted]\n[redacted]\nwait\x1b[2K\x1b[1G[redacted]\n");
    assert!(results[4].contains("\n2:[redacted]\n"), "{results:?}");
    assert_never_seen(&[head, tail, token.as_str(), key.as_str()], &server, &scratch, &output);
}

fn shown_as_log(log: &str) -> String {
    let scratch = Scratch::new();
    scratch.write("build.log", log);
    shown(&scratch, "cat build.log")
}

fn noise(lines: usize) -> String {
    (0..lines).map(|line| format!("worker handled the request with the id {:x}\n", line * line)).collect()
}

#[test]
fn the_cause_of_a_traceback_is_shown_with_what_follows() {
    let frames: String = (0..20).map(|line| format!("  File \"a.py\", line {line}\n    call()\n")).collect();
    let cause = "Conflict: row 7 was locked\nby the nightly job\n";
    for lines in [500, 50_000] {
        let output = shown_as_log(&format!("{0}Traceback (most recent call last):\n{frames}{cause}{0}", noise(lines)));
        assert!(output.contains(cause), "{output}");
    }
}

#[test]
fn failures_that_share_a_line_are_each_shown() {
    let failure = |case: usize| {
        let same = "  AssertionError: values differ\n  + expected - actual\n\n   {\n     id: 1\n     name: n\n";
        format!("case_{case}:\n{same}  -  role: got_{case}\n{}", noise(20))
    };
    let output = shown_as_log(&(0..40).map(failure).collect::<String>());
    for case in 0..40 {
        assert!(output.contains(&format!("case_{case}:\n")) && output.contains(&format!("got_{case}\n")), "{output}");
    }
}

#[test]
fn a_log_that_is_all_failures_gets_no_longer_and_fits_a_page() {
    let error = |at| {
        format!(
            "A.java:{at}: error: cannot find symbol\nint f{at}() {{ return v{at}; }}\n  ^\n  symbol: v{at}\n  in: A\n"
        )
    };
    let log: String = (0..250).map(error).collect();
    assert_eq!(shown_as_log(&log), log);
    let output = shown_as_log(&(0..9000).map(|at| format!("FAIL t{at}\n")).collect::<String>());
    assert!(output.lines().count() <= 2000 && output.contains("look like failures too"), "{output}");
}

#[test]
fn a_failure_in_the_middle_of_one_long_line_is_shown() {
    let output = shown_as_log(&format!("{0}{{\"error\": \"no space\"}}{0}\n", "{\"ok\": true}, ".repeat(1000)));
    assert!(output.contains("{\"error\": \"no space\"}") && output.len() < 4500, "{output}");
}

#[test]
fn passes_and_routine_steps_are_counted() {
    let passes: String = (0..100).map(|at| format!("tests/a.py::test_{at} PASSED\n")).collect();
    let steps: String = (0..100).map(|at| format!("copying src/m{at}.py -> build\n")).collect();
    let output = shown_as_log(&format!("{passes}tests/a.py::test_b SKIPPED\n{steps}"));
    let short = "tests/a.py::test_0 PASSED\n[98 more lines report a pass.]\ntests/a.py::test_99 PASSED\n\
                 tests/a.py::test_b SKIPPED\ncopying src/m0.py -> build\n[98 more lines report such steps.]\n";
    assert!(output.starts_with(short), "{output}");
}

#[test]
#[ignore = "needs scripts/install-python-clients"]
fn code_gets_output_and_files_as_they_are() {
    let code = r#"print(len(await bash("yes $'\\e[1ma' | head -900")), len(await read("a")), len(await read("a")))"#;
    let server = ModelServer::start([Reply::call("read", json!({"path": "a"})), python(code), Reply::text("Done.")]);
    let scratch = server.scratch().with_cache();
    scratch.write("a", "text\n".repeat(200));
    scratch.vis(&["turn", "go", "--tools", "read,bash,python_execution"]).success();
    assert_eq!(server.requests()[2].tool_results()[1], "5400 1000 1000\n");
}
