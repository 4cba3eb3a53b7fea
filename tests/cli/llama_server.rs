//! Each wire format against a real server and a real model: llama.cpp with SmolLM2-135M.

use std::process::{Child, Stdio};

use serde_json::json;

use crate::support::{Scratch, Wire, test_tool, wait_until};

struct LlamaServer {
    process: Child,
    url: String,
}

impl LlamaServer {
    fn start(scratch: &Scratch) -> Self {
        let (program, model) = (test_tool("llama.cpp/bin/llama-server"), test_tool("smollm2-135m-instruct.gguf"));
        let template = scratch.write(scratch.root().join("template.jinja"), include_str!("llama_server.jinja"));
        let log_path = scratch.root().join("server.log");
        let mut command = scratch.program(program);
        command.arg("--model").arg(model).arg("--chat-template-file").arg(template);
        command.args("--jinja --host 127.0.0.1 --port 0 --threads 1 --parallel 1 --ctx-size 4096 --temp 0".split(' '));
        command.stdout(Stdio::null()).stderr(std::fs::File::create(&log_path).unwrap());
        let mut server = Self { process: command.spawn().unwrap(), url: String::new() };
        wait_until("llama-server listens", || {
            let log = std::fs::read_to_string(&log_path).unwrap_or_default();
            assert!(server.process.try_wait().unwrap().is_none(), "llama-server ended:\n{log}");
            let address = log.split_once("listening on ").and_then(|(_, rest)| rest.split_once('\n'));
            address.map(|(address, _)| server.url = format!("{address}/v1")).is_some()
        });
        server
    }
}

impl Drop for LlamaServer {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[test]
#[ignore = "needs the downloads of scripts/install-llama-server"]
fn each_format_reads_a_file_and_answers_from_it() {
    let scratch = Scratch::new().env("VIS_MAX_OUTPUT_TOKENS", "64");
    let server = LlamaServer::start(&scratch);
    let scratch = scratch.env("VIS_BASE_URL", &server.url);
    scratch.write("fruit.txt", "The fruit is plum.\n");
    for wire in Wire::ALL {
        let flags = ["turn", "--json", "--tools", "read", "--max-steps", "2", "-m", wire.model(), "Read fruit.txt"];
        // vis's own prompt names the folder, which is random, and would make this small model's reply so too.
        let turn = scratch.vis(&[&flags[..], &["--system", "You read files for the user."]].concat()).success().json();
        assert_eq!(turn["content"][0]["input"], json!({"path": "fruit.txt"}), "{turn:#}");
        assert!(turn["answer"].as_str().unwrap().contains("plum"), "{turn:#}");
        assert!(turn["tokens"]["cached"].as_u64() > Some(0) && turn["tokens"]["output"].as_u64() > Some(0), "{turn:#}");
    }
}
