//! `sessions export --format atif`, judged by Harbor's own validator.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::import_fixtures as fixtures;
use crate::support::{ModelServer, Output, Reply, Scratch, Wire, column, made_up, test_tool};

/// Sums the steps' metrics as Harbor does.
const SUM: &str = "import pathlib
from harbor.utils.trajectory_utils import load_model_usage_from_trajectory as load
print(sum(usage.n_input_tokens for usage in (load(pathlib.Path('../atif.json')) or {}).values()))";

fn harbor_python(scratch: &Scratch, args: &[&str]) -> Output {
    let mut python = scratch.program(test_tool("harbor/bin/python"));
    Output::of(python.env("HARBOR_TELEMETRY", "0").args(args).spawn().unwrap())
}

fn validate(scratch: &Scratch, trajectory: &Value) -> Output {
    scratch.write("../atif.json", trajectory.to_string());
    harbor_python(scratch, &["-m", "harbor.utils.trajectory_validator", "../atif.json"])
}

#[track_caller]
fn exported(scratch: &Scratch, session: &str) -> Value {
    let trajectory = scratch.vis(&["sessions", "export", session, "--format", "atif"]).success().json();
    validate(scratch, &trajectory).success();
    trajectory
}

/// Each reply is of 1,000 tokens and costs a dollar.
fn priced(server: &ModelServer) -> Scratch {
    let (scratch, model) = (server.scratch(), Wire::Chat.model().split_once('/').unwrap().1);
    let price = |id| format!("providers.openai-compatible.models.'{id}'.price = {{input = 1000, output = 0}}\n");
    scratch.write(scratch.vis_home().join("settings.toml"), price(model) + &price("strong"));
    scratch
}

#[track_caller]
fn assert_counts_each_reply_once(scratch: &Scratch, trajectory: &Value, replies: usize) {
    let totals = &trajectory["final_metrics"];
    assert_eq!(
        [&totals["total_prompt_tokens"], &totals["total_cost_usd"]],
        [&json!(replies * 1000), &json!(replies as f64)]
    );
    assert_eq!(harbor_python(scratch, &["-c", SUM]).success().stdout, format!("{}\n", replies * 1000));
}

fn steps_with<'a>(trajectory: &'a Value, pointer: &str) -> Vec<&'a Value> {
    trajectory["steps"].as_array().unwrap().iter().filter_map(|step| step.pointer(pointer)).collect()
}

#[test]
#[ignore = "needs scripts/install-harbor"]
fn a_turn_with_sub_agents_and_compaction_is_valid_and_counted_once() {
    let (made, delegate) = (AtomicUsize::new(0), |task: &str| json!({"agent": "delegate", "task": task}));
    let server = ModelServer::answering(Wire::Chat, move |request| {
        let reply = match request.user_texts()[0].as_str() {
            _ if request.system().starts_with("Summarize") => Reply::text("SUMMARY"),
            "deeper" if request.tool_results().is_empty() => Reply::call("subagent", delegate("look")),
            "deeper" | "look" => Reply::text("Seen."),
            _ => match made.fetch_add(1, Ordering::SeqCst) {
                0 => Reply::call("subagent", json!({"parallel": [delegate("deeper"), delegate("look")]})),
                1 => Reply::raw_call("bash", "[1]").thinking("Hm."),
                2..=12 => Reply::call("bash", json!({"command": format!("printf %03000d {made:?}")})),
                13 => return Reply::error(400, "maximum context length is 8000 tokens").usage(0, 0),
                _ => Reply::text("Done."),
            },
        };
        reply.usage(1000, 10)
    });
    let scratch = priced(&server);
    scratch.write("notes.txt", "the notes");
    scratch
        .vis(&["turn", "go", "-f", "notes.txt", "--name", "a", "--tools", "subagent,bash", "--verify", "true"])
        .success();
    let mut trajectory = exported(&scratch, "a");
    assert_counts_each_reply_once(&scratch, &trajectory, server.requests().len() - 1);

    assert_eq!(column(&trajectory["steps"][1]["message"], "text"), json!(["the notes", "go"]));
    assert_eq!(steps_with(&trajectory, "/extra/context_management/type"), ["compaction"]);
    assert!(steps_with(&trajectory, "/observation/results/0/content").contains(&&json!("SUMMARY")));
    assert_eq!(steps_with(&trajectory, "/tool_calls/0").len(), 13);
    assert_eq!(steps_with(&trajectory, "/tool_calls/0/extra/malformed_arguments"), ["[1]"]);
    assert_eq!(steps_with(&trajectory, "/reasoning_content"), ["Hm."]);
    assert_eq!(steps_with(&trajectory, "/extra/verdict"), ["passed"]);

    let children = trajectory["subagent_trajectories"].as_array().unwrap();
    let named = &trajectory["steps"][2]["observation"]["results"][0]["subagent_trajectory_ref"];
    let child = |at: usize| children.iter().find(|it| it["trajectory_id"] == named[at]["trajectory_id"]).unwrap();
    assert_eq!((children.len(), &child(1)["steps"][1]["message"]), (2, &json!("look")));
    assert_eq!(child(0)["subagent_trajectories"][0]["steps"][2]["message"], "Seen.");

    trajectory["steps"][2]["step_id"] = 9.into();
    validate(&scratch, &trajectory).exits(1);
}

#[test]
#[ignore = "needs scripts/install-harbor"]
fn attempts_and_their_sub_agents_are_counted_once() {
    let server = ModelServer::answering(Wire::Chat, |request| {
        let reply = match request.tool_results().len() {
            _ if request.user_texts().pop().unwrap() == "look" => Reply::text("Seen."),
            0 => Reply::call("subagent", json!({"agent": "delegate", "task": "look"})),
            1 if request.body["model"] == "strong" => Reply::call("bash", json!({"command": "touch done"})),
            _ => Reply::text("Done."),
        };
        reply.usage(1000, 10)
    });
    let scratch = priced(&server);
    scratch.commit_all();
    let turn = |name: &str, check: &str| {
        let ladder = ["--escalate", "openai-compatible/strong", "--verify", check, "--verify-rounds", "0"];
        scratch.vis(&[&["turn", "go", "--name", name, "--tools", "subagent,bash"][..], &ladder].concat())
    };
    turn("won", "test -e done").success();
    let won = exported(&scratch, "won");
    assert_counts_each_reply_once(&scratch, &won, server.requests().len());
    let kinds: Vec<_> =
        won["subagent_trajectories"].as_array().unwrap().iter().map(|it| &it["extra"]["channel"]).collect();
    assert_eq!(kinds, ["attempt", "subagent"]);
    assert_eq!(steps_with(&won, "/metrics/prompt_tokens"), [3000]);
    assert_eq!(steps_with(&won, "/observation/results/0/subagent_trajectory_ref/0").len(), 2);

    let before = server.requests().len();
    turn("lost", "false").exits(6);
    assert_counts_each_reply_once(&scratch, &exported(&scratch, "lost"), server.requests().len() - before);
}

#[test]
#[ignore = "needs scripts/install-harbor"]
fn a_fork_pays_for_its_own_turns_and_is_no_sub_agent() {
    let server = ModelServer::answering(Wire::Chat, |_| Reply::text("Done.").usage(1000, 10));
    let scratch = priced(&server);
    scratch.shell("vis turn --name a one && vis sessions fork a --name b && vis turn -s b two").success();
    let fork = exported(&scratch, "b");
    assert_counts_each_reply_once(&scratch, &fork, 1);
    assert_eq!(column(&fork["steps"], "is_copied_context"), json!([null, true, true, null, null]));
    assert_counts_each_reply_once(&scratch, &exported(&scratch, "a"), 1);
}

#[test]
#[ignore = "needs scripts/install-harbor"]
fn a_failed_turn_and_an_imported_one_are_valid() {
    let scratch = ModelServer::start([Reply::error(401, "no")]).scratch();
    scratch.vis(&["turn", "--name", "a", "go"]).exits(4);
    assert_eq!(steps_with(&exported(&scratch, "a"), "/extra/error/kind"), ["rejected_credentials"]);
    scratch
        .vis_with_stdin(&["sessions", "import"], fixtures::codex(json!({}), &fixtures::codex_turn(1, "hello", "hi")))
        .success();
    let imported = exported(&scratch, fixtures::SESSION);
    assert_eq!(imported["agent"]["name"], "codex");
    assert_eq!(column(&imported["steps"], "message"), json!(["hello", "hi"]));
}

#[test]
fn an_export_is_of_one_session_and_has_no_secret_or_guessed_cost() {
    let (server, secret) = (ModelServer::start([Reply::text("Done.").usage(5, 1)]), made_up(3, 32));
    let scratch = server.scratch();
    scratch.vis(&["turn", "--name", "a", &format!("use {secret}")]).success();
    scratch.vis(&["sessions", "export", "--all", "--format", "atif"]).exits(2).says("one session");
    let export = scratch.env("SHOP_API_KEY", &secret).vis(&["sessions", "export", "a", "--format", "atif"]).success();
    assert!(export.stdout.contains("use [redacted]") && !export.stdout.contains(&secret));
    assert_eq!(export.json()["final_metrics"]["total_cost_usd"], Value::Null);
}
