//! What each format sends back to the model: reasoning, calls, files and cache marks.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use crate::support::{ModelServer, Reply, Scratch, Wire};

fn read_note() -> Reply {
    Reply::call("read", json!({"path": "note.txt"}))
}

#[test]
fn a_session_resends_all_that_came_before_with_its_reasoning() {
    for wire in Wire::ALL {
        let first = read_note().thinking("First thought.\n\nSecond thought.").saying("Let me look.");
        let server = ModelServer::start_with(wire, [first, Reply::text("It says é."), Reply::text("Bye.")]);
        let scratch = server.scratch();
        scratch.write("note.txt", "plum");
        let turn = scratch.vis(&["turn", "--json", "what is in it?"]).success().json();
        assert_eq!(turn["answer"], "It says é.");
        assert_eq!(turn["content"][0]["text"], "First thought.\n\nSecond thought.");
        assert_eq!(turn["tokens"], json!({"input": 20, "cached": 0, "output": 10, "reasoning": 0}));
        scratch.vis(&["turn", "-c", "thanks"]).success();

        let requests = server.requests();
        let sent: Vec<String> = requests.iter().map(|request| json!(request.history()).to_string()).collect();
        assert!(sent.windows(2).all(|pair| pair[1].starts_with(pair[0].strip_suffix(']').unwrap())), "{sent:#?}");
        assert!(sent[2].contains("Second thought."), "{wire:?}");
        assert_eq!(sent[2].matches("signed-").count(), if wire == Wire::Chat { 0 } else { 2 });
        assert_eq!(sent[2].contains(r#""phase":"commentary""#), wire == Wire::Responses);
        assert!(requests[2].tool_results()[0].contains("plum"));
        assert_eq!(requests[2].assistant_texts(), ["Let me look.", "It says é."]);
    }
}

#[test]
fn a_session_moves_between_any_two_models_without_their_reasoning() {
    for (from, to) in Wire::ALL.into_iter().flat_map(|from| Wire::ALL.map(|to| (from, to))) {
        let old =
            ModelServer::start_with(from, [read_note().thinking("private"), Reply::text("one"), Reply::text("three")]);
        let new = ModelServer::start_with(to, [read_note(), Reply::text("two")]);
        let scratch = old.scratch();
        scratch.vis(&["turn", "start"]).success();
        let scratch = new.serve_for(scratch);
        scratch.vis(&["turn", "-c", "-m", &format!("{}-2", to.model()), "go on"]).success();
        old.serve_for(scratch).vis(&["turn", "-c", "-m", from.model(), "and back"]).success();

        let switched = &new.requests()[0];
        assert_eq!((switched.assistant_texts(), switched.tool_results().len()), (vec!["one".to_owned()], 1));
        let sent = json!(switched.history()).to_string();
        assert!(["private", "signed-", "fc_"].iter().all(|native| !sent.contains(native)), "{sent}");
    }
}

#[test]
fn odd_and_repeated_call_ids_are_made_safe_for_the_next_provider() {
    let odd_call = || {
        let call = json!({"id": "functions.read:0", "function": {"name": "read", "arguments": "{}"}});
        Reply::events([json!({"choices": [{"delta": {"tool_calls": [call]}, "finish_reason": "tool_calls"}]})])
    };
    for wire in Wire::ALL {
        let lenient = ModelServer::start([odd_call(), odd_call()]);
        let scratch = lenient.scratch();
        for flags in [&["turn", "-m", "vllm/a"][..], &["turn", "-c", "-m", "vllm/b"]] {
            scratch.vis(&[flags, &["--max-steps", "1", "go"]].concat()).exits(5);
        }
        let strict = ModelServer::start_with(wire, [Reply::text("fine")]);
        strict.serve_for(scratch).vis(&["turn", "-c", "-m", wire.model(), "go on"]).success();
        assert_eq!(strict.requests()[0].tool_results().len(), 2);
    }
}

#[test]
fn nothing_that_a_model_says_gets_a_later_request_refused() {
    for wire in Wire::ALL {
        let replies = [
            Reply::raw_call("read", r#"{"path": "#).saying(" \n"),
            Reply::raw_call("read", "[1]"),
            Reply::raw_call("multi_tool_use.parallel", ""),
            Reply::text("").thinking("only thinking"),
            Reply::text("at last"),
            Reply::error(402, "no"),
            Reply::text("fine"),
        ];
        let server = ModelServer::start_with(wire, replies);
        let scratch = server.scratch();
        scratch.vis(&["turn", "one"]).success();
        scratch.vis(&["turn", "-c", "two"]).exits(1).says("HTTP 402: no");
        assert_eq!(scratch.vis(&["turn", "-c", "three"]).success().stdout, "fine\n");
        let last = server.requests().pop().unwrap();
        assert_eq!((last.tool_results().len(), last.user_texts().last().unwrap().as_str()), (3, "three"));
    }
}

#[test]
fn a_history_with_calls_goes_on_without_tools() {
    for wire in Wire::ALL {
        let server = ModelServer::start_with(wire, [read_note(), Reply::text("one"), Reply::text("two")]);
        let scratch = server.scratch();
        scratch.vis(&["turn", "start"]).success();
        scratch.vis(&["turn", "-c", "--tools", "", "sum up"]).success();
        let choice = &server.requests()[2].body["tool_choice"];
        assert_eq!(choice.get("type").unwrap_or(choice), "none");
    }
}

/// Writes `dot.png` and `paper.pdf`, and gives the blocks that carry them in a format.
pub fn write_files(scratch: &Scratch, wire: Wire) -> [Value; 2] {
    image::RgbImage::new(2, 2).save(scratch.work().join("dot.png")).unwrap();
    scratch.write("paper.pdf", "%PDF-1.4\n1 0 obj\n<< /Type /Catalog >>\nendobj\ntrailer\n<< /Root 1 0 R >>\n%%EOF\n");
    let [png, pdf] = ["dot.png", "paper.pdf"].map(|name| STANDARD.encode(scratch.read(name)));
    let (png_url, pdf_url) = (format!("data:image/png;base64,{png}"), format!("data:application/pdf;base64,{pdf}"));
    match wire {
        Wire::Chat => [
            json!({"type": "image_url", "image_url": {"url": png_url}}),
            json!({"type": "file", "file": {"filename": "paper.pdf", "file_data": pdf_url}}),
        ],
        Wire::Responses => [
            json!({"type": "input_image", "image_url": png_url, "detail": "auto"}),
            json!({"type": "input_file", "filename": "paper.pdf", "file_data": pdf_url}),
        ],
        Wire::Messages => [
            json!({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": png}}),
            json!({"type": "document", "source": {"type": "base64", "media_type": "application/pdf", "data": pdf}}),
        ],
    }
}

#[test]
fn images_and_pdfs_reach_the_model_from_the_user_and_from_tools() {
    for wire in Wire::ALL {
        let reads = Reply::calls(["dot.png", "paper.pdf"].map(|path| ("read", json!({"path": path}))));
        let server = ModelServer::start_with(wire, [reads, Reply::text("seen"), Reply::text("still seen")]);
        let scratch = server.scratch();
        let blocks = write_files(&scratch, wire);
        scratch.vis(&["turn", "-f", "dot.png", "-f", "paper.pdf", "look"]).success();
        scratch.vis(&["turn", "-c", "again"]).success();
        for block in blocks.map(|block| block.to_string()) {
            let copies: Vec<usize> =
                server.requests().iter().map(|sent| sent.body.to_string().matches(&block).count()).collect();
            assert_eq!(copies, [1, 2, 2], "{block}");
        }
    }
}

#[test]
fn a_tools_file_that_the_server_would_refuse_is_only_named() {
    for (model, are_shown) in [("groq", [false, false]), ("deepseek", [true, false]), ("openrouter", [true, true])] {
        let reads = Reply::calls(["dot.png", "paper.pdf"].map(|path| ("read", json!({"path": path}))));
        let server = ModelServer::start([reads, Reply::text("done")]);
        let scratch = server.scratch();
        let blocks = write_files(&scratch, Wire::Chat);
        scratch.vis(&["turn", "-m", model, "look"]).success();
        let request = &server.requests()[1];
        assert_eq!(blocks.map(|block| request.body.to_string().contains(&block.to_string())), are_shown, "{model}");
        assert_eq!([0, 1].map(|index| !request.tool_results()[index].contains("is not shown")), are_shown, "{model}");
    }
}

#[test]
fn gemini_gets_a_pdf_in_the_part_for_images() {
    let server = ModelServer::start([Reply::text("seen")]);
    let scratch = server.scratch();
    let [_, pdf] = write_files(&scratch, Wire::Chat);
    scratch.vis(&["turn", "-m", "gemini", "-f", "paper.pdf", "look"]).success();
    let expected = json!({"type": "image_url", "image_url": {"url": pdf["file"]["file_data"]}});
    assert_eq!(server.requests()[0].history()[1]["content"][0], expected);
}

/// The last request of a turn that has one call.
fn second_request(wire: Wire, model: &str) -> Value {
    let server = ModelServer::start_with(wire, [read_note(), Reply::text("done")]);
    server.scratch().vis(&["turn", "-m", model, "go"]).success();
    server.requests()[1].body.clone()
}

#[test]
fn claude_gets_cache_marks_directly_and_through_openrouter() {
    let mark = json!({"type": "ephemeral"});
    let direct = second_request(Wire::Messages, "anthropic");
    assert_eq!([&direct["cache_control"], &direct["system"][0]["cache_control"]], [&mark; 2]);

    let routed = second_request(Wire::Chat, "openrouter/anthropic/claude");
    let is_marked = [0, 1, 2, 3].map(|index| routed["messages"][index]["content"][0]["cache_control"] == mark);
    assert_eq!(is_marked, [true, false, false, true]);
    assert!(!second_request(Wire::Chat, "openrouter/openai/gpt").to_string().contains("cache_control"));
}

#[test]
fn the_requests_of_a_session_share_a_cache_key() {
    let server = ModelServer::answering(Wire::Responses, |_| Reply::text("hi"));
    let scratch = server.scratch();
    scratch.vis(&["turn", "one"]).success();
    scratch.vis(&["turn", "-c", "two"]).success();
    let [first, second] = [0, 1].map(|index| server.requests()[index].body["prompt_cache_key"].clone());
    assert!(first.as_str().is_some_and(|key| !key.is_empty()) && first == second);
}

#[test]
fn deepseek_and_gemini_get_stand_ins_for_the_reasoning_that_they_demand() {
    assert_eq!(second_request(Wire::Chat, "deepseek")["messages"][2]["reasoning_content"], "");
    let call = &second_request(Wire::Chat, "gemini")["messages"][2]["tool_calls"][0];
    assert_eq!(call["extra_content"]["google"]["thought_signature"], "skip_thought_signature_validator");
    let plain = second_request(Wire::Chat, "groq").to_string();
    assert!(!plain.contains("reasoning_content") && !plain.contains("extra_content"));
}
