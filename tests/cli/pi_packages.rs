//! Packages from npm, unmodified, in vis and in the real pi against the same scripted model.

use serde_json::{Value, json};

use crate::support::{ModelServer, Output, Received, Reply, Scratch, Wire, npm_package, pi_package};

/// With the models `mock` and `big`, which vis and pi both know.
fn machine(server: &ModelServer) -> Scratch {
    let scratch = server.scratch().with_node().with_priced(&["mock", "big"]).env("PI_TELEMETRY", "0");
    let temporary = scratch.write(scratch.root().join("temporary/keep"), "").with_file_name("");
    scratch.env("VIS_EXTENSIONS_START_TIMEOUT", "5m").env("TMPDIR", temporary.to_str().unwrap())
}

/// The requests that the real pi makes, and then those of vis, with its record. Only pi is told the model's address.
fn in_both(server: &ModelServer, scratch: &Scratch, package: &str, prompt: &str) -> ([Vec<Received>; 2], Value) {
    let models = ["mock", "big"].map(|id| json!({"id": id, "reasoning": true}));
    let provider = json!({"baseUrl": server.url(), "apiKey": "k", "api": "openai-completions", "models": models,
        "compat": {"supportsDeveloperRole": false}});
    let listed = json!({"providers": {"openai-compatible": provider}}).to_string();
    let file = scratch.write(scratch.root().join("home/.pi/agent/models.json"), listed);
    let (package, before) = (npm_package(package), server.requests().len());
    let mut pi = scratch.program("node");
    pi.arg(pi_package().join("dist/bundle/cli.js")).args(["--offline", "-p", "--model", "openai-compatible/mock"]);
    Output::of(pi.args(["--thinking", "off", "-e", &package, prompt]).spawn().unwrap()).success();
    std::fs::remove_file(file).unwrap();
    let of_pi = server.requests().split_off(before);
    let turn = scratch.vis(&["turn", prompt, "--json", "-e", &package]).success().json();
    let of_vis = server.requests().split_off(before + of_pi.len());
    ([of_pi, of_vis], turn)
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn pi_subagents_delegates_a_task() {
    let server = ModelServer::answering(Wire::Chat, |request| {
        let (said, results) = (request.user_texts().concat(), request.tool_results());
        let reply = match (said.starts_with("delegate"), results.last()) {
            (true, None) => {
                let is_async = said.contains("background");
                Reply::call("subagent", json!({"agent": "delegate", "task": "Read word.txt", "async": is_async}))
            }
            (true, Some(result)) => Reply::text(format!("{said} {result}")),
            (false, None) => Reply::call("read", json!({"path": "word.txt"})),
            (false, Some(result)) => Reply::text(format!("The child read {result}")),
        };
        reply.usage(100, 1)
    });
    let server = server.lenient();
    let scratch = machine(&server);
    scratch.write("word.txt", "marzipan");
    for prompt in ["delegate", "delegate in the background"] {
        let ([of_pi, of_vis], turn) = in_both(&server, &scratch, "pi-subagents", prompt);
        let of_child = |all: &[Received]| -> Vec<_> {
            let own = all.iter().filter(|it| !it.user_texts()[0].starts_with("delegate"));
            own.map(|it| (it.body["model"].clone(), it.tool_names(), it.tool_results())).collect()
        };
        assert_eq!((of_child(&of_vis), of_child(&of_pi).len()), (of_child(&of_pi), 2), "{prompt}: {turn}");
        assert!(turn["answer"].as_str().unwrap().contains("The child read marzipan"), "{turn}");
        assert_eq!((&turn["tokens"]["input"], &turn["warnings"]), (&json!(100 * of_vis.len()), &json!([])));
    }
}

#[test]
#[ignore = "needs scripts/install-peers"]
fn pi_prompt_template_model_runs_skills_levels_models_loops_and_chains() {
    let server = ModelServer::answering(Wire::Chat, |_| Reply::text("done")).lenient();
    let scratch = machine(&server);
    let agent = scratch.root().join("home/.pi/agent");
    scratch.write(agent.join("skills/sew/SKILL.md"), "---\nname: sew\ndescription: Sews.\n---\nUse a thimble.");
    let templates = [
        ("mend", "model: big\nskill: sew\nthinking: high", "Mend $@"),
        ("twice", "loop: 2\nconverge: false", "Polish $@"),
        ("afresh", "loop: 2\nconverge: false\nfresh: true", "Sweep $@"),
        ("all", "chain: mend -> twice --loop 2", ""),
    ];
    for (name, fields, body) in templates {
        scratch.write(agent.join(format!("prompts/{name}.md")), format!("---\n{fields}\n---\n{body}"));
    }
    let gist = |request: &Received| {
        let iteration = request.system().split("You are on ").nth(1).map(|rest| rest[..16].to_owned());
        json!([request.body["model"], request.body["reasoning_effort"], request.user_texts(), iteration])
    };
    let gists = |prompt: &str| {
        let (both, turn) = in_both(&server, &scratch, "pi-prompt-template-model", prompt);
        let [of_pi, of_vis] = both.map(|all| all.iter().map(gist).collect::<Vec<_>>());
        assert_eq!((&of_vis, &turn["warnings"]), (&of_pi, &json!([])), "{prompt}");
        of_vis
    };
    let mended = gists("/mend socks");
    assert_eq!((mended.len(), &mended[0][0], &mended[0][1]), (1, &json!("big"), &json!("high")));
    assert!(mended[0][2][0] == "Mend socks" && mended[0][2].to_string().contains("Use a thimble."));
    assert_eq!(gists("/twice shoes")[1][3], "iteration 2 of 2");
    assert_eq!(gists("/afresh floors").len(), 2);
    assert_eq!(gists("/all boots").len(), 3);
}
