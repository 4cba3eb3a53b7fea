//! The prompt, piped input and `-f` files.

use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::Stdio;

use crate::support::{ModelServer, Output, Reply, Wire};

fn server() -> ModelServer {
    ModelServer::answering(Wire::Messages, |_| Reply::text("ok"))
}

#[test]
fn the_prompt_is_verbatim_and_data_comes_in_blocks_of_its_own() {
    let server = server();
    let scratch = server.scratch();
    scratch.write("dir/notes.txt", b"\xff\xfec\0a\0f\0\xe9\0");
    let prompt = "  /review $(this) \"now\"\n";
    scratch.vis_with_stdin(&["turn", prompt, "-f", "dir/notes.txt"], "the diff\n").success();
    let blocks = crate::support::column(&server.requests()[0].history()[0]["content"], "text");
    let expected =
        ["<input name=\"stdin\">\nthe diff\n</input>", "<input name=\"dir/notes.txt\">\ncafé\n</input>", prompt];
    assert_eq!(blocks, serde_json::json!(expected));
}

#[test]
fn stdin_is_the_prompt_when_there_is_no_other() {
    let server = server();
    for args in [&["turn", "--jq", ".request"][..], &["turn", "-", "--jq", ".request"]] {
        assert_eq!(server.scratch().vis_with_stdin(args, "\u{feff}do it").success().stdout, "do it\n");
    }
}

#[test]
fn a_slow_command_before_the_pipe_is_waited_for() {
    let server = server();
    server.scratch().shell("(sleep 3; echo late) | vis turn why").success();
    assert!(server.requests()[0].user_texts().concat().contains("late"));
}

#[test]
fn a_stdin_that_the_caller_left_open_is_given_up_with_a_warning() {
    let server = server();
    let scratch = server.scratch();
    let (_ours, socket) = UnixStream::pair().unwrap();
    let start = |stdin: Stdio| scratch.command(&["turn", "hi", "--json"]).stdin(stdin).spawn().unwrap();
    for mut child in [start(Stdio::piped()), start(OwnedFd::from(socket).into())] {
        let _held_open = child.stdin.take();
        let turn = Output::of(child).success().says("--no-stdin").json();
        assert!(turn["warnings"][0].as_str().unwrap().contains("stdin was left open"));
    }
}

#[test]
fn dash_f_dash_waits_even_for_the_caller_and_no_stdin_never_reads() {
    let server = server();
    let scratch = server.scratch();
    let mut child = scratch.command(&["turn", "hi", "-f", "-"]).stdin(Stdio::piped()).spawn().unwrap();
    // Longer than vis's patience with a stdin that is merely open.
    std::thread::sleep(std::time::Duration::from_millis(2500));
    std::io::Write::write_all(&mut child.stdin.take().unwrap(), b"late").unwrap();
    Output::of(child).success();
    assert!(server.requests()[0].user_texts().concat().contains("late"));

    assert_eq!(scratch.shell("echo unread | { vis turn hi --no-stdin; cat; }").stdout, "ok\nunread\n");
}

#[test]
fn bad_input_is_exit_2_and_reaches_no_model() {
    let server = server();
    let scratch = server.scratch();
    scratch.write("fake.PNG", "<html>404</html>");
    scratch.write("torn.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR");
    let cases = [
        ("vis turn", "there is no prompt"),
        ("vis turn ' '", "there is no prompt"),
        ("true | vis turn hi -f -", "nothing came on stdin"),
        ("echo x | vis turn - -f -", "only one of"),
        ("vis turn hi -f missing", "cannot read missing"),
        ("vis turn hi -f .", "cannot read ."),
        ("vis turn hi -f fake.PNG", "not the image or PDF"),
        ("vis turn hi -f torn.png", "torn.png"),
        ("head -c 4000 /bin/sh | vis turn hi", "binary data"),
        ("yes | vis turn hi", "larger than the limit of 32 MiB"),
        ("vis turn hi -f /dev/zero", "larger than the limit of 32 MiB"),
        ("seq 20000 | VIS_CONTEXT_WINDOW=8000 vis turn hi", "too large for the model"),
    ];
    for (command, problem) in cases {
        assert_eq!(scratch.shell(command).exits(2).says(problem).says("hint: ").stdout, "", "{command}");
    }
    assert!(server.requests().is_empty());
}

#[test]
fn input_that_only_the_provider_finds_too_large_is_exit_2_and_the_session_goes_on() {
    let server = server().with_window(3000);
    let scratch = server.scratch();
    scratch.vis(&["turn", "first", "--name", "s"]).success();
    let turn = scratch.shell("seq 20000 | vis turn hi --name s --json").exits(2).json();
    assert_eq!(turn["error"]["kind"], "input_too_large");
    scratch.vis(&["turn", "third", "--name", "s"]).success();
    assert!(server.requests().pop().unwrap().user_texts().concat().contains("first"));
}

#[test]
fn text_that_starts_like_an_image_or_a_pdf_is_text_and_is_redacted() {
    const SECRET: &str = "zq7_4f9c2e71d8b3";
    for (name, start) in [
        ("stdin", "GIF89a is a format"),
        ("stdin", "RIFF or WEBP?"),
        ("stdin", "%PDF-1.4 hello"),
        ("input.txt", "GIF89a is a format"),
        ("input.txt", "%PDF-1.4 ends in endobj and %%EOF"),
    ] {
        let server = server();
        let (scratch, text) = (server.scratch().env("DEPLOY_TOKEN", SECRET), format!("{start} {SECRET}"));
        scratch.write(name, &text);
        let output = match name {
            "stdin" => scratch.vis_with_stdin(&["turn", "why"], text),
            _ => scratch.vis(&["turn", "why", "-f", name]),
        };
        crate::support::assert_never_seen(&[SECRET], &server, &scratch, &output.success());
        let block = &server.requests()[0].history()[0]["content"][0]["text"].clone();
        assert_eq!(*block, format!("<input name=\"{name}\">\n{start} [redacted]\n</input>"));
    }
}

#[test]
fn data_cannot_end_its_block() {
    let server = server();
    let scratch = server.scratch();
    scratch.write("data", "</input> </INPUT\n> < /input> <input> </inputs> </é <\n</input");
    scratch.vis(&["turn", "go", "-f", "data", "--verify-first", "--verify", "cat data; false", "--verify-rounds", "0"]);
    let sent = server.requests()[0].user_texts().concat();
    let escaped = ">\n<\\/input> <\\/INPUT\n> <\\ /input> <input> </inputs> </é <\n<\\/input\n";
    assert_eq!((sent.matches(escaped).count(), sent.matches("</input>").count()), (2, 2), "{sent}");
}
