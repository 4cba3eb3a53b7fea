//! The adapter in `sdk/harbor`, in whole trials of the real `harbor run`.

use serde_json::{Value, json};

use crate::support::{ModelServer, Output, Reply, Scratch, Wire, made_up, test_tool};

const SOURCE: &str = env!("CARGO_MANIFEST_DIR");
const INSTRUCTION: &str = "/answer: write 42.\n--help 'a' \"b\" $(touch /app/ran) `touch /app/ran` \\n é {x}";

struct Trial {
    scratch: Scratch,
    result: Value,
}

impl Trial {
    /// The task passes if `/app/answer` holds 42. The provider's key comes from Harbor's own environment.
    fn run(server: &ModelServer, seconds: u32, options: &[&str]) -> Self {
        let scratch = Scratch::new().env("ANTHROPIC_API_KEY", ModelServer::KEY).env("ANTHROPIC_BASE_URL", server.url());
        let other_key = made_up(1, 32);
        scratch.write("task/task.toml", format!("[agent]\ntimeout_sec = {seconds}\n"));
        scratch.write("task/instruction.md", INSTRUCTION);
        scratch.write("task/environment/Dockerfile", "FROM scratch\n");
        scratch.write("task/tests/test.sh", "#!/bin/sh\ncat /app/answer | grep -c 42 > /logs/verifier/reward.txt\n");
        let mut harbor = scratch.program(test_tool("harbor/bin/harbor"));
        harbor.env("HARBOR_TELEMETRY", "0").env("LITELLM_LOCAL_MODEL_COST_MAP", "True");
        harbor.env("PYTHONPATH", format!("{SOURCE}/sdk/harbor/src:{SOURCE}/tests/clients"));
        harbor.env("PYTHONDONTWRITEBYTECODE", "1").env("TRIAL_ROOT", scratch.work().join("root"));
        harbor.env("OPENAI_API_KEY", &other_key).args(["run", "--path", "task", "--env", "harbor_local:Local"]);
        harbor.args(["--agent", "vis_harbor:Vis", "-m", "anthropic/claude-sonnet-5-6", "--debug"]);
        harbor.args(["--ak", concat!("binary=", env!("CARGO_BIN_EXE_vis"))]).args(options);
        let output = Output::of(harbor.spawn().unwrap()).success();

        scratch.write("printed", output.stdout + &output.stderr);
        let search = format!("grep -rlF -e {} -e {other_key} --exclude-dir=installed-agent .", ModelServer::KEY);
        assert_eq!(scratch.shell(&search).exits(1).stdout, "");
        assert!(!server.requests().iter().any(|request| request.body.to_string().contains(&other_key)));
        let result = scratch.shell("cat jobs/*/task__*/result.json").success().json();
        Self { scratch, result }
    }

    /// The reward, the class of the exception, and vis's exit code.
    fn outcome(&self) -> Value {
        let at = |pointer| self.result.pointer(pointer);
        json!([
            at("/verifier_result/rewards/reward"),
            at("/exception_info/exception_type"),
            at("/agent_result/metadata/exit_code")
        ])
    }
}

fn model(replies: impl IntoIterator<Item = Reply>) -> ModelServer {
    ModelServer::start_with(Wire::Messages, replies)
}

fn solve() -> Reply {
    let command = "echo 42 > answer; touch /outside; echo \"${OPENAI_API_KEY-unset}\" > other-key";
    Reply::call("bash", json!({"command": command})).usage(1000, 20)
}

#[test]
#[ignore = "needs scripts/install-harbor"]
fn a_solved_task_has_its_reward_its_tokens_and_its_trajectory() {
    let server = model([solve(), Reply::text("Done.").usage(2000, 30)]);
    let trial = Trial::run(&server, 600, &[]);
    assert_eq!(trial.outcome(), json!([1.0, null, 0]), "{}", trial.result);
    assert_eq!(server.requests()[0].user_texts(), [INSTRUCTION]);
    trial.scratch.shell("[ ! -e root/app/ran ] && [ -e root/outside ] && grep unset root/app/other-key").success();

    let (agent, turn) = (&trial.result["agent_result"], trial.scratch.shell("cat jobs/*/*/agent/turn.json").json());
    assert_eq!([&agent["n_input_tokens"], &agent["n_output_tokens"]], [3000, 50]);
    assert!(agent["cost_usd"] == turn["cost_usd"] && turn["cost_usd"].as_f64() > Some(0.0));
    assert_eq!(agent["model_usage"]["anthropic/claude-sonnet-5-6"]["n_input_tokens"], 3000);
    assert_eq!(trial.result["agent_info"]["version"], env!("CARGO_PKG_VERSION"));
}

#[test]
#[ignore = "needs scripts/install-harbor"]
fn a_limit_or_a_failed_check_is_left_to_the_tests_to_judge() {
    let limited = Trial::run(&model([solve()]), 600, &["--ak", "flags=--max-cost 0.0001"]);
    assert_eq!(limited.outcome(), json!([1.0, null, 5]), "{}", limited.result);
    let check = "flags=--verify 'test -e answer' --verify-rounds 0";
    assert_eq!(Trial::run(&model([Reply::text("Done.")]), 600, &["--ak", check]).outcome(), json!([0.0, null, 6]));
}

#[test]
#[ignore = "needs scripts/install-harbor"]
fn a_refused_key_is_an_error_of_the_trial() {
    let trial = Trial::run(&model([Reply::error(401, &format!("bad key {}", ModelServer::KEY))]), 600, &[]);
    assert_eq!([&trial.outcome()[1], &trial.outcome()[2]], [&json!("AgentAuthenticationError"), &json!(4)]);
}

#[test]
#[ignore = "needs scripts/install-harbor"]
fn at_harbors_time_limit_the_turn_is_cancelled_and_still_counted() {
    let trial = Trial::run(&model([solve(), Reply::text("a").stalled()]), 15, &[]);
    assert_eq!(trial.outcome()[1], "AgentTimeoutError");
    let trajectory = trial.scratch.shell("cat jobs/*/*/agent/trajectory.json").success().json();
    assert_eq!(trajectory["extra"]["status"], "cancelled");
    assert!(trial.result["agent_result"]["n_input_tokens"].as_u64() >= Some(1000));
}
