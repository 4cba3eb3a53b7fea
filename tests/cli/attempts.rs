//! `--attempts` and `--escalate`.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Barrier};

use serde_json::{Value, json};

use crate::support::{ModelServer, Received, Reply, Scratch, Wire, column, shell_model, tree, wait_until};

const CHECK: &str = "grep -qx good answer || { echo \"found $(cat answer)\"; exit 1; }";
const WEAK: &str = "openai-compatible/weak";
const STRONG: &str = "openai-compatible/strong";

fn bash(command: &str) -> Reply {
    Reply::call("bash", json!({"command": command}))
}

fn has_worked(request: &Received) -> bool {
    request.history().last().unwrap()["role"] == "tool"
}

fn model_of(request: &Received) -> &str {
    request.body["model"].as_str().unwrap()
}

/// Each model runs its command, and then answers with its name and the output.
fn models(weak: &'static str, strong: &'static str) -> ModelServer {
    ModelServer::answering(Wire::Chat, move |request| match (model_of(request), has_worked(request)) {
        (name, true) => Reply::text(format!("{name}: {}", request.tool_results().pop().unwrap().trim())),
        ("weak", false) => bash(weak),
        _ => bash(strong),
    })
}

/// A reply of the weak model costs $15, and one of the strong model $150.
fn project(server: &ModelServer) -> Scratch {
    let scratch = server.scratch().env("VIS_MODEL", WEAK);
    let price = |model, each| {
        format!("providers.openai-compatible.models.{model}.price = {{input = {each}, output = {each}}}\n")
    };
    scratch.write(scratch.vis_home().join("settings.toml"), price("weak", 1_000_000) + &price("strong", 10_000_000));
    scratch.write("answer", "original\n");
    scratch.write("lines", "1\n2\n3\n4\n5\n6\n7\n8\n9\n");
    scratch.write(".gitignore", "ignored/\n");
    scratch.commit_all();
    scratch
}

fn ladder<'a>(more: &[&'a str]) -> Vec<&'a str> {
    [&["turn", "fix it", "--verify", CHECK, "--verify-rounds", "0", "--escalate", STRONG], more].concat()
}

fn drafts(scratch: &Scratch) -> usize {
    scratch.vis_home().join("worktrees").read_dir().map_or(0, Iterator::count)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn sorted_statuses(turn: &Value) -> Vec<String> {
    let mut statuses: Vec<String> = serde_json::from_value(column(&turn["attempts"], "status")).unwrap();
    statuses.sort();
    statuses
}

#[test]
fn the_next_model_starts_from_the_original_files_and_the_caller_sees_one_turn() {
    let server =
        models("echo bad > answer; touch litter", "ls; cat answer; echo good > answer; rm lines; ln -s answer link");
    let scratch = project(&server);
    let before = scratch.shell("git status --short; cat answer lines").stdout;
    let turn = scratch.vis(&ladder(&["--json"])).success().json();

    assert_eq!(turn["answer"], "strong: answer\nlines\noriginal");
    assert_eq!((&turn["model"], &turn["files_changed"]), (&json!("strong"), &json!(["answer", "lines", "link"])));
    assert_eq!(turn["checks"], json!([{"name": CHECK, "verdict": "passed"}]));
    assert_eq!(scratch.shell("ls; cat link").stdout, "answer\nlink\ngood\n");
    let account = server.requests()[2].user_texts().join("\n");
    assert!(account.contains("changed answer, litter") && account.contains("found bad"), "{account}");
    assert!(account.ends_with("fix it"), "{account}");

    let attempts = &turn["attempts"];
    assert_eq!(column(attempts, "model"), json!([WEAK, STRONG]));
    assert_eq!(column(attempts, "status"), json!(["failed", "completed"]));
    assert_eq!((column(attempts, "cost_usd"), &turn["cost_usd"]), (json!([30.0, 300.0]), &json!(330.0)));
    assert_eq!(turn["tokens"]["input"], 40);
    let usage = scratch.vis(&["sessions", "usage", "--by", "model", "--json"]).success().json();
    assert_eq!((column(&usage, "key"), column(&usage, "cost_usd")), (json!([STRONG, WEAK]), json!([300.0, 30.0])));

    let (id, failed) = (text(&turn["session_id"]), text(&attempts[0]["session_id"]));
    let listed = |arguments: &[&str], field| column(&scratch.vis(arguments).success().json(), field);
    assert_eq!(listed(&["sessions", "list", "--json"], "id"), json!([id]));
    assert_eq!(listed(&["sessions", "search", "fix", "--json"], "id"), json!([id]));
    assert_eq!(listed(&["sessions", "list", "--channel", "attempt", "--json"], "parent_id"), json!([id, id]));
    assert_eq!(scratch.vis(&["sessions", "turns", "--jq", ".[].session_id"]).success().stdout, format!("{id}\n"));
    assert!(scratch.vis(&["sessions", "read", failed]).success().stdout.contains("found bad"));
    assert!(scratch.vis(&["sessions", "diff", failed]).success().stdout.contains("+bad"));
    assert!(scratch.vis(&["sessions", "read", id]).success().stdout.contains(&format!("attempt {failed:.8} failed")));
    assert_eq!(drafts(&scratch), 0);

    scratch.vis(&["sessions", "undo", id]).success();
    assert_eq!(scratch.shell("git status --short; cat answer lines").stdout, before);
    let by_model = scratch.vis(&["sessions", "read", id, "--jq", "[.usage.by_model[].cost_usd]"]).success().json();
    assert_eq!(by_model, json!([30.0, 300.0]));
    scratch.vis(&["sessions", "delete", failed, "--yes"]).exits(2).says("is an attempt");
    scratch.vis(&["sessions", "delete", id, "--yes"]).success();
    scratch.vis(&["sessions", "read", failed]).exits(3);
}

#[test]
fn no_other_model_is_asked_if_the_first_passes() {
    let server = models("echo good > answer; echo done", "false");
    let scratch = project(&server);
    let output = scratch.vis(&ladder(&[])).success();
    assert_eq!((&*output.stdout, &*output.stderr), ("weak: done\n", ""));
    assert!(server.requests().iter().all(|request| model_of(request) == "weak"));
}

#[test]
fn a_failed_schema_a_stuck_model_and_giving_up_escalate_and_an_outage_does_not() {
    let cases = [
        (Reply::text("no JSON"), Some("schema")),
        (bash("true"), Some("same")),
        (Reply::call("give_up", json!({"reason": "too hard for me"})), Some("too hard for me")),
        (Reply::error(401, "wrong key"), None),
    ];
    for (weak, told) in cases {
        let server = ModelServer::answering(Wire::Chat, move |request| match model_of(request) {
            "weak" => weak.clone(),
            _ => Reply::text(r#"{"n": 1}"#),
        });
        let schema = r#"{"type": "object", "required": ["n"]}"#;
        let output = project(&server).vis(&["turn", "count", "--schema", schema, "--escalate", STRONG]);
        let last = server.requests().pop().unwrap();
        match told {
            Some(told) => {
                assert_eq!(output.success().json(), json!({"n": 1}));
                let account = last.user_texts().into_iter().find(|text| text.contains("attempted before")).unwrap();
                assert!(account.contains(told), "{account}");
            }
            None => assert_eq!((output.code, model_of(&last)), (Some(4), "weak")),
        }
    }
}

#[test]
fn if_none_passes_the_checkout_is_untouched_and_the_work_can_still_be_had() {
    let server = models("echo bad > answer", "echo worse > answer; echo tried");
    let scratch = project(&server);
    let before = tree(&scratch.work());
    let turn = scratch.vis(&ladder(&["--attempts", "2", "--json"])).exits(6).says("found worse").json();
    assert_eq!((tree(&scratch.work()), drafts(&scratch)), (before, 0));
    assert!(text(&turn["error"]["hint"]).starts_with("raise --verify-rounds\nno attempt passed"), "{turn}");
    assert_eq!(column(&turn["attempts"], "model"), json!([WEAK, WEAK, STRONG, STRONG]));
    assert_eq!((&turn["answer"], &turn["files_changed"]), (&json!("strong: tried"), &json!([])));
    assert_eq!((&turn["error"]["kind"], &turn["checks"][0]["verdict"]), (&json!("check_failed"), &json!("failed")));

    scratch.vis(&["turn", "-c", "--allow", "read", "what now?"]).success();
    let next = server.requests().pop().unwrap();
    assert!(next.user_texts().join("\n").contains("Their work was discarded") && model_of(&next) == "weak");

    let last = text(&turn["attempts"][3]["session_id"]);
    scratch.vis(&["turn", "-s", last, "go on"]).exits(2).says("vis sessions fork");
    scratch.vis(&["sessions", "apply", last]).success();
    assert_eq!(scratch.read("answer"), b"worse\n");
}

/// Once `count` attempts run, each gets the command for its number.
fn side_by_side(count: usize, command: fn(usize) -> &'static str) -> ModelServer {
    let (all_running, next) = (Arc::new(Barrier::new(count)), AtomicUsize::new(0));
    ModelServer::answering(Wire::Chat, move |request| {
        if has_worked(request) {
            return Reply::text("finished");
        }
        all_running.wait();
        bash(command(next.fetch_add(1, Ordering::SeqCst)))
    })
}

#[test]
fn the_first_attempt_that_passes_wins_and_the_others_are_cancelled() {
    let server = side_by_side(3, |number| if number == 1 { "echo good > answer" } else { "touch litter; sleep 600" });
    let scratch = project(&server);
    let output = scratch.vis(&["turn", "fix it", "--verify", CHECK, "--attempts", "3", "--json", "--progress"]);
    let turn = output.success().says("attempt 3 began").says("was cancelled").json();
    assert_eq!(sorted_statuses(&turn), ["cancelled", "cancelled", "completed"]);
    assert_eq!((scratch.git(&["status", "--short"]).trim(), drafts(&scratch)), ("M answer", 0));
}

#[test]
fn of_attempts_that_all_pass_only_one_is_applied() {
    let scratch = project(&side_by_side(4, |_| "echo good > answer; mktemp made-XXXXXXXX"));
    let turn = scratch.vis(&["turn", "fix it", "--verify", CHECK, "--attempts", "4", "--json"]).success().json();
    assert_eq!(sorted_statuses(&turn), ["cancelled", "cancelled", "cancelled", "completed"]);
    assert_eq!(scratch.shell("ls made-* | wc -l").stdout.trim(), "1");
}

#[test]
fn in_a_draft_the_attempts_begin_with_its_changes_and_the_winner_is_left_there() {
    let server =
        models("echo earlier >> lines; echo bad > answer", "tail -n 2 lines; cat ignored/made; echo good > answer");
    let scratch = project(&server);
    let before = tree(&scratch.work());
    let setup = "mkdir -p ignored; echo set-up >> ignored/made; echo generated >> lines";
    scratch.vis(&["turn", "--draft", "--name", "d", "--setup", setup, "begin"]).success();
    let turn = scratch.vis(&ladder(&["-s", "d", "--json"])).success().json();
    assert!(text(&turn["answer"]).contains("earlier") && text(&turn["answer"]).ends_with("\nset-up"), "{turn}");
    assert_eq!((tree(&scratch.work()), drafts(&scratch)), (before, 1));
    scratch.vis(&["sessions", "apply", "d"]).success();
    assert_eq!(scratch.shell("cat answer; tail -n 3 lines").stdout, "good\n9\ngenerated\nearlier\n");
}

#[test]
fn a_setup_runs_in_each_attempt_and_changes_a_source_once() {
    let scratch = project(&models("echo bad > answer", "cat ignored/made; echo good > answer"));
    let setup = "mkdir -p ignored; echo set-up >> ignored/made; echo generated >> lines";
    let turn = scratch.vis(&ladder(&["--draft", "--setup", setup, "--json"])).success().json();
    assert_eq!((&turn["answer"], &turn["files_changed"]), (&json!("strong: set-up"), &json!(["answer"])));
    assert_eq!(scratch.vis(&["turn", "-c", "-m", STRONG, "again"]).success().stdout, "strong: set-up\n");
    scratch.vis(&["sessions", "apply"]).success();
    assert_eq!(scratch.shell("grep -c generated lines").stdout, "1\n");
}

#[test]
fn the_session_goes_on_from_the_winner_with_its_files_and_its_first_model() {
    let server = models("echo bad > answer", "echo good > answer; echo the winner ran this");
    let scratch = project(&server);
    scratch.vis(&["turn", "--allow", "read", "an earlier request"]).success();
    let input = scratch.write(scratch.root().join("input.txt"), "the input's text");
    scratch.vis(&ladder(&["-c", "-f", input.to_str().unwrap()])).success();
    let winners = server.requests().pop().unwrap();
    assert_eq!(winners.user_texts()[0], "an earlier request");
    assert_eq!(winners.user_texts().join("\n").matches("the input's text").count(), 1);

    scratch.vis(&["turn", "-c", "and then"]).success();
    let next = server.requests().pop().unwrap();
    assert_eq!((model_of(&next), &next.history()[..winners.history().len()]), ("weak", winners.history()));
    assert_eq!(scratch.read("answer"), b"bad\n", "the session still works in the checkout");
}

#[test]
fn one_limit_on_cost_covers_every_attempt() {
    let server = models("echo bad > answer", "echo good > answer");
    let scratch = project(&server);
    let turn = scratch.vis(&ladder(&["--max-cost", "100", "--json"])).exits(5).says("having cost $180").json();
    assert_eq!((&turn["error"]["kind"], &turn["cost_usd"]), (&json!("max_cost"), &json!(180.0)));
    assert_eq!(scratch.read("answer"), b"original\n");

    let asked = server.requests().len();
    scratch.vis(&ladder(&["--max-cost", "100", "--escalate", "openai-compatible/unpriced"])).exits(2).says("unpriced");
    scratch.vis(&ladder(&["--escalate", "anthropic/claude-sonnet-4-5"])).exits(4).says("ANTHROPIC_API_KEY");
    assert_eq!(server.requests().len(), asked, "neither waits for the first model to fail");
}

#[test]
fn the_first_providers_key_and_body_do_not_reach_another() {
    let (first, other) = (models("echo bad > answer", "false"), models("false", "echo good > answer"));
    let scratch = project(&first).env("OTHER_KEY", "the-other-providers-own-key");
    let table = format!("[providers.other]\nbase_url = \"{}\"\nkey_variable = \"OTHER_KEY\"\n", other.url());
    scratch.write(scratch.vis_home().join("settings.toml"), table);
    let arguments = ["--verify-rounds", "0", "--escalate", "other/strong", "--extra-body", r#"{"seed": 1}"#, "--json"];
    let turn = scratch.vis(&[&["turn", "fix it", "--verify", CHECK], &arguments[..]].concat()).success().json();
    assert_eq!((&turn["provider"], &turn["cost_usd"]), (&json!("other"), &Value::Null));
    let request = &other.requests()[0];
    assert_eq!(
        (&*request.headers["authorization"], request.body.get("seed")),
        ("Bearer the-other-providers-own-key", None)
    );
}

#[test]
fn what_the_user_changes_meanwhile_is_merged_or_kept_and_so_is_the_winner() {
    for (edit, is_merged) in [("1s/.*/mine/", true), ("9s/.*/mine/", false)] {
        let work = Arc::new(std::sync::OnceLock::<std::path::PathBuf>::new());
        let checkout = work.clone();
        let server = ModelServer::answering(Wire::Chat, move |request| {
            if !has_worked(request) {
                return bash("echo good > answer; sed -i '9s/.*/theirs/' lines; git commit -qam work");
            }
            let lines = checkout.get().unwrap().join("lines");
            assert!(std::process::Command::new("sed").args(["-i", edit]).arg(lines).status().unwrap().success());
            Reply::text("finished")
        });
        let scratch = project(&server);
        work.set(scratch.work()).unwrap();
        let output = scratch.vis(&["turn", "fix it", "--verify", CHECK, "--attempts", "1", "--json"]);
        let files = scratch.shell("cat answer; grep '[a-z]' lines").stdout;
        if is_merged {
            output.success().says("made a commit");
            assert_eq!(files, "good\nmine\ntheirs\n");
        } else {
            let turn = output.exits(1).says("lines: it has changed in the same place").json();
            assert_eq!((&*files, &turn["error"]["kind"]), ("original\nmine\n", &json!("conflict")));
            scratch.git(&["checkout", "lines"]);
            scratch.vis(&["sessions", "apply", text(&turn["attempts"][0]["session_id"])]).success();
            assert_eq!(scratch.read("answer"), b"good\n");
        }
    }
}

#[test]
fn cancel_a_time_limit_and_a_crash_end_every_attempt_and_attach_sees_it() {
    for (ending, status) in [("cancel", "cancelled"), ("timeout", "failed"), ("kill", "interrupted")] {
        let server = side_by_side(2, |_| "echo good > answer; sleep 600");
        let scratch = project(&server);
        let before = tree(&scratch.work());
        let limit = if ending == "timeout" { "5s" } else { "10m" };
        let arguments = ["turn", "fix it", "--name", "n", "--verify", CHECK, "--attempts", "2", "--timeout", limit];
        let mut turn = scratch.start(&arguments);
        turn.until("notice");
        let mut follower = scratch.start(&["attach", "n"]);
        assert_eq!(follower.until("notice")["code"], "attempt");
        if ending != "timeout" {
            let count = "cat \"$HOME\"/.vis/worktrees/*/work/answer | grep -c good"
                .replace("\"$HOME\"/.vis", scratch.vis_home().to_str().unwrap());
            wait_until("both attempts have written", || scratch.shell(&count).stdout == "2\n");
        }
        match ending {
            "cancel" => _ = scratch.vis(&["cancel", "n"]).success(),
            "kill" => turn.signal(libc::SIGKILL),
            _ => {}
        }
        turn.finish();
        let record = follower.finish().last_turn();
        assert_eq!(record["status"], status, "{record}");
        assert_eq!(sorted_statuses(&record), [status, status]);
        if ending != "timeout" {
            assert_eq!(record["cost_usd"], 30.0);
        }
        assert_eq!((tree(&scratch.work()), drafts(&scratch)), (before, 0), "{ending}");
    }
}

#[test]
fn a_batch_escalates_job_by_job_and_counts_each_job_once() {
    let server = models("echo bad > answer", "echo good > answer");
    let scratch = project(&server);
    let jobs = [
        json!({"id": "hard", "prompt": "fix it", "verify": CHECK}),
        json!({"id": "easy", "prompt": "go", "verify": "true", "attempts": 1}),
    ];
    scratch.write("../jobs.jsonl", jobs.map(|job| format!("{job}\n")).concat());
    let arguments =
        ["batch", "../jobs.jsonl", "--draft", "--verify-rounds", "0", "--escalate", STRONG, "--run-id", "r"];
    for _ in 0..2 {
        let mut rows = scratch.vis(&arguments).success().json_lines();
        rows.sort_by_key(|row| row["attempts"].as_array().unwrap().len());
        let rows = json!(rows);
        assert_eq!(
            (column(&rows, "model"), column(&rows, "cost_usd")),
            (json!(["weak", "strong"]), json!([30.0, 330.0]))
        );
        assert_eq!((server.requests().len(), drafts(&scratch)), (6, 2));
    }
}

#[test]
fn an_attempt_cannot_pass_by_changing_the_check_or_a_protected_file() {
    let server = models("echo true > tests/check.sh", "echo good > answer; echo changed > lines");
    let scratch = project(&server);
    scratch.write("tests/check.sh", CHECK);
    let arguments = ["turn", "fix it", "--verify", "sh tests/check.sh", "--verify-rounds", "0", "--protect", "lines"];
    let turn = scratch.vis(&[&arguments[..], &["--escalate", STRONG, "--json"]].concat()).success().json();
    assert_eq!((&turn["model"], &turn["files_changed"]), (&json!("strong"), &json!(["answer"])));
}

#[test]
fn wrong_uses_are_refused_before_any_model_is_asked() {
    let server = models("true", "true");
    let scratch = server.scratch().env("VIS_MODEL", WEAK);
    scratch.vis(&["turn", "x", "--attempts", "2"]).exits(2).says("--attempts needs --verify");
    scratch.vis(&["turn", "x", "--attempts", "0", "--verify", "true"]).exits(2).says("1 to 32");
    scratch.vis(&["turn", "x", "--escalate", ""]).exits(2).says("it is empty");
    scratch.vis(&["turn", "x", "--escalate", STRONG, "--ephemeral"]).exits(2).says("--ephemeral");
    scratch.vis(&["turn", "x", "--escalate", STRONG]).exits(2).says("git init");
    assert!(server.requests().is_empty());
    scratch.vis(&["turn", "x", "--escalate", STRONG, "--allow", "read"]).success();
}

#[test]
fn an_attempts_patch_lacks_the_sessions_earlier_turns() {
    let scratch = project(&shell_model());
    scratch.vis(&["turn", "touch rejected"]).success();
    scratch.shell("rm rejected").success();
    let arguments =
        ["turn", "-c", "touch other", "--attempts", "1", "--verify", "false", "--verify-rounds", "0", "--json"];
    let turn = scratch.vis(&arguments).exits(6).json();
    let attempt = text(&turn["attempts"][0]["session_id"]);
    assert_eq!(scratch.vis(&["sessions", "diff", attempt, "--jq", ".files[].path"]).success().stdout, "other\n");
    assert_eq!(scratch.vis(&["sessions", "apply", attempt]).success().stdout, "added\tother\n");
}

#[test]
fn the_checkout_gets_the_winners_env_files_and_edits_of_ignored_files_but_not_its_builds() {
    let edit = Reply::call("edit", json!({"path": "ignored/local", "edits": [{"oldText": "1", "newText": "2"}]}));
    let command = bash("sed -i s/1/2/ .env; echo B=1 > .env.test; touch ignored/built");
    let scratch = project(&ModelServer::start([edit, command, Reply::text("done")]));
    scratch.shell("echo '.env*' >> .gitignore; echo A=1 > .env; mkdir ignored; echo 1 > ignored/local").success();
    let turn = scratch
        .vis(&["turn", "go", "--attempts", "1", "--verify", "true", "--require-change", "--json"])
        .success()
        .json();
    assert_eq!(scratch.shell("cat .env .env.test ignored/*").stdout, "A=2\nB=1\n2\n");
    assert_eq!(scratch.shell("ls ignored").stdout, "local\n");
    scratch.vis(&["sessions", "undo", text(&turn["session_id"])]).success();
    assert_eq!(scratch.shell("cat .env* ignored/local").stdout, "A=1\n1\n");
}

#[test]
fn a_drafts_ignored_files_go_to_its_attempts_and_come_back_from_the_winner() {
    for is_mounted in [true, false] {
        let mut scratch = project(&shell_model());
        // The large folder gets a layer where the draft is mounted.
        let prepare = "printf 'large\\n.env\\n.home\\n' >> .gitignore; echo A=1 > .env; mkdir -p ignored large/sub; \
                       touch ignored/{a,b} large/sub/old large/{1..600}";
        scratch.shell(prepare).success();
        if !is_mounted {
            let home = scratch.work().join(".home");
            scratch = scratch.env("VIS_HOME", home.to_str().unwrap());
        }
        let first = "rm -r ignored/a large/1 large/sub; mkdir -p large/sub ignored/bin; echo A=2 > .env; \
                     touch large/{sub/new,made,dropped}; echo \"cat $PWD/answer\" > ignored/bin/show";
        scratch.vis(&["turn", "--draft", "--name", "d", first]).success();
        let look = "cat .env; sh ignored/bin/show; echo ignored/* large/sub/* large/[12] large/[a-r]*";
        let second = format!("echo good > answer; {look}; rm ignored/b large/2 large/dropped; touch large/later");
        let output = scratch.vis(&["turn", "-s", "d", "--attempts", "1", "--verify", CHECK, &second]).success();
        assert_eq!(output.stdout, "A=2\ngood\nignored/b ignored/bin large/sub/new large/2 large/dropped large/made\n");
        let output = scratch.vis(&["turn", "-s", "d", look]).success();
        assert_eq!(output.stdout, "A=2\ngood\nignored/bin large/sub/new large/[12] large/later large/made\n");
        assert_eq!(
            scratch.shell(&format!("{look} | tr -d '\\n'")).stdout,
            "A=1\nignored/a ignored/b large/sub/old large/1 large/2 large/[a-r]*"
        );
    }
}

#[test]
fn a_winners_empty_folder_reaches_the_checkout() {
    let scratch = project(&shell_model());
    scratch.vis(&["turn", "mkdir -p reports/daily", "--attempts", "1", "--verify", "test -d reports/daily"]).success();
    assert!(scratch.work().join("reports/daily").is_dir());
    let id = scratch.vis(&["sessions", "list", "--jq", ".[0].id"]).stdout;
    assert_eq!(scratch.vis(&["sessions", "undo", id.trim()]).success().stdout, "deleted\treports/daily/\n");
    assert!(!scratch.work().join("reports").exists());

    scratch.vis(&["turn", "mkdir drafted", "--draft", "--name", "d", "--attempts", "1", "--verify", "true"]).success();
    assert_eq!(scratch.vis(&["sessions", "apply", "d"]).success().stdout, "added\tdrafted/\n");
}
