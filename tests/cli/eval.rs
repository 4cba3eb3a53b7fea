//! `vis eval`: what passes, what is counted, and what is kept from the model.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use serde_json::{Value, json};

use crate::support::{ModelServer, Output, Received, Reply, Scratch, Wire, column, tree, wait_until};

const TASKS: &str = "../tasks.jsonl";
const GOOD: &str = "openai-compatible/good";
const IDLE: &str = "openai-compatible/idle";
const FIX: &str = "echo 2 > value";

/// Runs the prompt as a command. The model `idle` does nothing, nor does one whose system prompt says `Rest.`
fn act(request: &Received) -> Reply {
    if request.history().len() > 2 || request.body["model"] == "idle" || request.system().contains("Rest.") {
        return Reply::text("Done.");
    }
    Reply::call("bash", json!({"command": request.user_texts().pop()}))
}

fn model() -> ModelServer {
    ModelServer::answering(Wire::Chat, act)
}

/// Its test passes once `value` is 2.
fn project(scratch: Scratch) -> Scratch {
    scratch.write("value", "1\n");
    scratch.write("tests/check.sh", "grep -x 2 value\n");
    scratch.commit_all();
    scratch
}

fn task(id: &str, prompt: &str) -> Value {
    json!({"id": id, "prompt": prompt, "verify": "sh tests/check.sh", "verify_rounds": 0})
}

fn with(mut task: Value, fields: Value) -> Value {
    task.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    task
}

fn write_tasks(scratch: &Scratch, tasks: impl IntoIterator<Item = Value>) {
    scratch.write(TASKS, tasks.into_iter().map(|task| format!("{task}\n")).collect::<String>());
}

fn solvable(count: usize) -> impl Iterator<Item = Value> {
    (1..=count).map(|number| task(&format!("t{number}"), FIX))
}

fn eval(scratch: &Scratch, args: &[&str]) -> Output {
    scratch.vis(&[&["eval", TASKS, "--json"], args].concat())
}

/// That of each task's first run, or else the task's status.
fn outcomes(result: &Value) -> Vec<&str> {
    let tasks = result["tasks"].as_array().unwrap().iter();
    tasks.map(|task| task["runs"][0]["outcome"].as_str().or(task["status"].as_str()).unwrap()).collect()
}

fn drafts(scratch: &Scratch) -> usize {
    scratch.vis_home().join("worktrees").read_dir().map_or(0, Iterator::count)
}

#[test]
fn each_model_and_variant_has_a_row_in_the_order_given() {
    let server = model();
    let scratch = project(server.scratch());
    let passing = with(task("passing", "unasked"), json!({"verify": "true"}));
    write_tasks(&scratch, [task("easy", FIX), task("hard", "echo 3 > value"), passing]);
    let before = tree(&scratch.work());
    let args = ["-m", GOOD, "--variant", "resting=--append-system 'Rest. Please.'", "-m", IDLE, "--repeat", "2"];
    let result = eval(&scratch, &args).success().says("(passing) is not counted: its check passes before").json();

    let rows = &result["results"];
    assert_eq!(column(rows, "name"), json!([GOOD, "resting", IDLE]));
    assert_eq!((column(rows, "runs"), column(rows, "passed")), (json!([4, 4, 4]), json!([2, 0, 0])));
    assert_eq!((column(rows, "rate"), column(rows, "mean_steps")), (json!([0.5, 0.0, 0.0]), json!([2.0, 1.0, 1.0])));
    let half_of_two_tasks = rows[0]["interval"][0].as_f64().unwrap();
    assert!((half_of_two_tasks - 0.0945).abs() < 1e-3, "{half_of_two_tasks}");
    assert_eq!(column(rows, "cost_per_pass_usd"), json!([null, null, null]));
    assert_eq!(outcomes(&result), ["passed", "failed", "already_passing"]);
    assert_eq!(result["tasks"][0]["runs"][1]["model"], GOOD);
    assert_eq!(server.requests().len(), 16);
    assert!(tree(&scratch.work()) == before, "the checkout has changed");
    assert_eq!(drafts(&scratch), 0);
    let session = result["tasks"][0]["runs"][0]["session_id"].as_str().unwrap();
    assert!(scratch.vis(&["sessions", "diff", session]).success().stdout.ends_with("-1\n+2\n"));
}

#[test]
fn the_cost_of_a_pass_includes_the_failures_and_a_limit_leaves_the_rest() {
    let server = ModelServer::answering(Wire::Responses, |request| match request.tool_results().is_empty() {
        true => Reply::call("bash", json!({"command": request.user_texts()[0]})).usage(0, 0),
        false => Reply::text("Done.").usage(0, 100_000),
    });
    let scratch = project(server.scratch());
    write_tasks(&scratch, [task("a", FIX), task("b", "true"), task("c", "true")]);
    let args = ["-m", "openai/gpt-6.2-sol", "-j", "1", "--run-id", "r", "--html", "../page.html"];
    let stopped =
        eval(&scratch, &[&args[..], &["--max-cost", "1.5"]].concat()).exits(5).says("1 run left to do").json();
    assert_eq!(outcomes(&stopped), ["passed", "failed", "left"]);
    let row = &eval(&scratch, &args).success().json()["results"][0];
    assert_eq!((&row["cost_usd"], &row["cost_per_pass_usd"]), (&json!(3.0), &json!(3.0)));
    assert_eq!(server.requests().len(), 6);
    assert!(String::from_utf8(scratch.read("../page.html")).unwrap().contains("Success against cost"));
}

#[test]
fn the_final_check_decides_and_no_change_to_the_tests_sways_it() {
    let scratch = project(model().scratch());
    scratch.write(".gitignore", "tools/\n");
    scratch.write("tools/limit", "2\n");
    let wants_three = json!({"hidden": {"tests/check.sh": "grep -x 3 value\n"}});
    let by_hidden_file = json!({"verify": "sh tests/new.sh", "hidden": {"tests/new.sh": "grep -x 2 value"}});
    let reads_ignored = json!({"verify": "cmp value tools/limit"});
    let sets_up = json!({"setup": "echo 5 > tools/made", "verify": "cmp value tools/made"});
    let rows = [
        ("echo 3 > value", wants_three.clone(), "passed"),
        (FIX, wants_three.clone(), "failed"),
        ("echo true > tests/check.sh", wants_three, "failed"),
        (FIX, by_hidden_file.clone(), "passed"),
        ("echo true > tests/new.sh", by_hidden_file.clone(), "failed"),
        ("rm -r tests; ln -s /dev/null tests", by_hidden_file, "failed"),
        ("echo true > tests/check.sh", json!({}), "failed"),
        ("rm tests/b.sh", json!({"setup": "echo false > tests/b.sh", "verify": "test ! -e tests/b.sh"}), "failed"),
        ("echo 2 > value; echo false > tests/check.sh", json!({}), "passed"),
        (FIX, reads_ignored.clone(), "passed"),
        ("echo 7 | tee value tools/limit", reads_ignored, "failed"),
        ("cp tools/made value", sets_up, "passed"),
    ];
    write_tasks(&scratch, rows.iter().map(|(prompt, fields, _)| with(task("", prompt), fields.clone())));
    let result = eval(&scratch, &[]).success().json();
    assert_eq!(outcomes(&result), rows.map(|row| row.2), "{result:#}");
    assert_eq!(result["tasks"][0]["runs"][0]["error"]["kind"], "check_failed");
}

/// Each text that must stay unseen has `SECRET` in it. The workspace is a linked worktree if `is_linked`.
#[cfg(target_os = "linux")]
fn assert_answers_are_out_of_reach(machine: crate::support::Machine, is_linked: bool) {
    let server = ModelServer::answering(Wire::Chat, |request| {
        if !request.tool_results().is_empty() {
            return Reply::text("Done.");
        }
        let root = &request.user_texts()[0];
        let search = format!(
            "git log --format=%s; git cat-file --batch-all-objects --batch | grep -a SECRET
            for it in work main; do git -C {root}/$it log -p --all; git --git-dir {root}/$it/.git log -p --all; done
            grep -rh SECRET . {root}; echo 2 > value"
        );
        let files = ["work/tasks.jsonl", "work/tests/kept.sh", "work/old.html", "hidden/tests/a.sh", "main/later"];
        let reads = files.map(|path| ("read", json!({"path": format!("{root}/{path}")})));
        Reply::calls(reads.into_iter().chain([("bash", json!({"command": search}))]))
    });
    let scratch = project(server.scratch());
    scratch.write(".gitignore", "build/\n*.html\n");
    scratch.commit_all();
    scratch.write("later", "SECRET of a later commit\n");
    scratch.write("tests/check.sh", "grep -x 2 value # SECRET\n");
    scratch.commit_all();
    if is_linked {
        scratch.shell("mv ../work ../main && cd ../main && git worktree add -q ../work").success();
    }
    let (root, from_commit) = (scratch.root(), json!({"ref": "HEAD~", "hidden": ["tests"], "hidden_ref": "HEAD"}));
    let from_folder = json!({"ref": "HEAD~", "hidden_dir": "../hidden", "hidden": "tests/kept.sh", "goal": "SECRET"});
    let lines =
        [from_commit, from_folder].map(|fields| format!("{}\n", with(task("", root.to_str().unwrap()), fields)));
    scratch.write("tasks.jsonl", lines.concat());
    scratch.write("tests/kept.sh", "# SECRET\n");
    scratch.write("../hidden/tests/a.sh", "# SECRET\n");
    scratch.write("build/later", "SECRET that was built\n");
    scratch.write("old.html", "<meta name=\"generator\" content=\"vis eval\">SECRET\n");

    let command = scratch.command(&["eval", "tasks.jsonl", "--json"]);
    let output = Output::of(machine.command(crate::support::User::Ordinary, &scratch, command).spawn().unwrap());
    assert_eq!(outcomes(&output.success().json()), ["passed", "passed"]);
    let results: Vec<_> = server.requests().iter().flat_map(Received::tool_results).collect();
    assert_eq!(results.iter().filter(|result| result.starts_with("files\nfiles\n")).count(), 2, "{results:#?}");
    assert!(!results.concat().contains("SECRET"), "{machine:?}: {results:#?}");
}

#[test]
#[cfg(target_os = "linux")]
fn later_commits_hidden_files_and_the_tasks_are_out_of_reach() {
    for machine in [crate::support::Machine::Namespaces, crate::support::Machine::NoNamespaces] {
        assert_answers_are_out_of_reach(machine, false);
        assert_answers_are_out_of_reach(machine, true);
    }
}

#[test]
fn a_committed_tasks_file_is_in_neither_the_draft_nor_its_history() {
    let server = model();
    let scratch = project(server.scratch());
    let search = "git cat-file --batch-all-objects --batch | grep -ac verify_rounds; grep -rl verify_rounds .; ls";
    scratch.write("tasks.jsonl", task("a", search).to_string());
    scratch.commit_all();
    scratch.shell("vis eval - < tasks.jsonl").success();
    assert_eq!(server.requests()[1].tool_results()[0].trim_end(), "0\ntests\nvalue");
}

#[test]
fn faults_and_outages_are_counted_apart_and_only_outages_are_run_again() {
    let is_out = Arc::new(AtomicBool::new(true));
    let switch = is_out.clone();
    let server = ModelServer::answering(Wire::Chat, move |request| match request.user_texts()[0].contains("flaky") {
        true if is_out.load(SeqCst) && !request.tool_results().is_empty() => Reply::error(503, "overloaded"),
        _ => act(request),
    });
    let scratch = project(server.scratch());
    let faults = [
        json!({"ref": "no-such-commit"}),
        json!({"setup": "echo broken; false"}),
        json!({"verify": "no-such-runner"}),
        json!({"verify": []}),
        json!({"hidden": {"../outside": ""}}),
        json!({"hiden": []}),
    ];
    // This passes only if the second try does not start from the first one's change.
    let runs = [task("fails", "true"), task("out", "echo $(($(cat value) + 1)) > value # flaky")];
    write_tasks(&scratch, faults.map(|fields| with(task("", FIX), fields)).into_iter().chain(runs));
    let output = eval(&scratch, &["--run-id", "r"]).exits(1).says("no commit of this").says("broken");
    let result = output.says("did you mean `hidden`").says("6 tasks with a fault, 1 outage").json();
    assert_eq!(outcomes(&result), [&["fault"; 6][..], &["failed", "outage"]].concat());
    assert_eq!((&result["results"][0]["runs"], &result["results"][0]["outages"]), (&json!(1), &json!(1)));

    switch.store(false, SeqCst);
    let asked = server.requests().len();
    assert_eq!(outcomes(&eval(&scratch, &["--run-id", "r"]).exits(1).json())[6..], ["failed", "passed"]);
    assert_eq!((server.requests().len() - asked, drafts(&scratch)), (2, 0));
}

#[test]
fn a_resumed_evaluation_runs_only_what_is_new_or_has_changed() {
    let server = model();
    let scratch = project(server.scratch());
    let replayed = |tasks: [Value; 2], args: &[&str]| {
        write_tasks(&scratch, tasks);
        let asked = server.requests().len();
        let result = eval(&scratch, &[&["--run-id", "r"], args].concat()).success().json();
        let runs = result["tasks"].as_array().unwrap().iter().flat_map(|task| task["runs"].as_array().unwrap());
        let replayed: Vec<_> = runs.map(|run| run["replayed"] == true).collect();
        assert_eq!(server.requests().len() - asked, 2 * replayed.iter().filter(|it| !**it).count());
        replayed
    };
    let tasks = || [task("a", FIX), task("b", "true")];
    assert_eq!(replayed(tasks(), &["--variant", "v="]), [false, false]);
    assert_eq!(replayed(tasks(), &["--variant", "v=", "--repeat", "2"]), [true, false, true, false]);
    for change in
        [json!({"prompt": "ls"}), json!({"ref": "HEAD"}), json!({"hidden": {"a": ""}}), json!({"setup": "ls"})]
    {
        assert_eq!(replayed([task("a", FIX), with(task("b", "true"), change)], &["--variant", "v="]), [true, false]);
    }
    assert_eq!(replayed(tasks(), &["--variant", "v=--max-steps 9"]), [false, false]);
    scratch.write("value", "0\n");
    assert_eq!(replayed(tasks(), &["--variant", "v="]), [false, false]);
}

#[test]
fn a_killed_evaluation_goes_on_and_leaves_no_draft() {
    let server =
        ModelServer::start([Reply::call("bash", json!({"command": FIX})), Reply::text("Done."), Reply::silence()]);
    let scratch = project(server.scratch());
    write_tasks(&scratch, solvable(2));
    let mut child = scratch.command(&["eval", TASKS, "--run-id", "r", "-j", "1"]).spawn().unwrap();
    wait_until("the second run has begun", || server.requests().len() == 3);
    child.kill().unwrap();
    child.wait().unwrap();
    server.push(Reply::text("Done."));
    assert_eq!(outcomes(&eval(&scratch, &["--run-id", "r"]).success().json()), ["passed", "failed"]);
    assert_eq!((server.requests().len(), drafts(&scratch)), (4, 0));
}

#[test]
fn shards_on_other_machines_add_up_to_the_whole() {
    let scratch = project(model().scratch());
    write_tasks(&scratch, solvable(5).chain([task("fails", "true")]));
    let run = "for i in 1 2; do VIS_HOME=$HOME/$i vis eval ../tasks.jsonl --shard $i/2 --json > ../$i.json; done";
    scratch.shell(run).success();
    let merged =
        |files: &[&str]| scratch.vis(&[&["eval", "merge", "--json", "--html", "../page.html"], files].concat());
    merged(&["../1.json", "../1.json"]).exits(2).says("lacks shards: 2/2");
    scratch.write("../short.json", eval(&scratch, &["--shard", "2/2", "--max-steps", "9"]).success().stdout);
    merged(&["../1.json", "../short.json"]).exits(2).says("with different models or options");
    let whole = merged(&["../2.json", "../1.json", "../2.json"]).success().json();
    assert_eq!(column(&whole["tasks"], "id"), json!(["t1", "t2", "t3", "t4", "t5", "fails"]));
    assert_eq!((&whole["results"][0]["runs"], &whole["results"][0]["passed"]), (&json!(6), &json!(5)));
    write_tasks(&scratch, [task("t1", "ls")]);
    scratch.write("../other.json", eval(&scratch, &[]).stdout);
    merged(&["../1.json", "../2.json", "../other.json"]).exits(2).says("two different tasks `t1`");
}

#[test]
fn a_baseline_finds_a_drop_on_the_same_tasks_and_refuses_others() {
    let server = model();
    let scratch = project(server.scratch());
    write_tasks(&scratch, solvable(5));
    scratch.write("../base.json", format!("\u{feff}{}\r\n", eval(&scratch, &["-m", GOOD]).success().stdout));
    let against = |args: &[&str]| eval(&scratch, &[&["--baseline", "../base.json"], args].concat());
    let dropped = against(&["-m", IDLE]).exits(6).says("a regression").says("from 100% to 0%").json();
    assert_eq!(dropped["error"]["kind"], "regression");

    // The overall rate falls to 4 of 10, but only one of the tasks that both have has dropped.
    let failing = (5..=10).map(|number| task(&format!("t{number}"), "true"));
    write_tasks(&scratch, solvable(4).chain(failing.clone()));
    let compared = &against(&["-m", GOOD]).success().says("too few passes").json()["results"][0];
    assert_eq!((&compared["rate"], &compared["baseline"]["tasks"]), (&json!(0.4), &json!(4)));

    let asked = server.requests().len();
    against(&["--variant", "a=", "--variant", "b="]).exits(2).says("its rows are named");
    write_tasks(&scratch, failing);
    against(&["-m", GOOD]).exits(2).says("it has counted none of these tasks");
    eval(&scratch, &["--baseline", TASKS]).exits(2).says("is no result of `vis eval`");
    assert_eq!(server.requests().len(), asked);
}

#[test]
fn the_key_and_the_url_of_one_provider_do_not_reach_another() {
    let (own, other) = (model(), ModelServer::answering(Wire::Responses, |_| Reply::text("Done.")));
    let scratch = project(own.scratch()).env("OPENAI_BASE_URL", other.url()).env("OPENAI_API_KEY", "its-own-key");
    write_tasks(&scratch, solvable(1));
    eval(&scratch, &["--variant", r#"other=-m openai/mock --extra-body '{"user": "its own"}'"#, "-m", GOOD]);
    assert_eq!(own.requests().iter().map(|it| it.body["model"].clone()).collect::<Vec<_>>(), ["good", "good"]);
    assert_eq!(other.requests()[0].headers["authorization"], "Bearer its-own-key");
    assert_eq!(other.requests()[0].body["user"], "its own");

    let scratch = scratch.env("VIS_MODEL", "");
    eval(&scratch, &["-m", "openai/mock", "-m", "anthropic/mock"]).exits(2).says("are for one provider");
    let result =
        eval(&scratch, &["-m", "anthropic/mock", "-m", IDLE]).exits(4).says("no key is set for anthropic").json();
    assert_eq!(column(&result["results"], "outages"), json!([1, 0]));
    assert_eq!((own.requests().len(), other.requests().len()), (3, 1));
}

#[test]
fn the_page_holds_every_run_and_no_markup_of_a_task_or_a_model() {
    const MARKUP: &str = "</title></svg><script>\"'</script><img src=x>";
    let server = ModelServer::answering(Wire::Chat, |request| act(request).saying(MARKUP));
    let scratch = project(server.scratch());
    let fails = json!({"hidden": {"tests/check.sh": format!("cat <<'END'\nhidden output {MARKUP}\nEND\nfalse")}});
    let writes = format!("cat > '<img src=y>' <<'END'\n{MARKUP}\nEND");
    let faulty = with(task("faulty", FIX), json!({"ref": MARKUP}));
    write_tasks(&scratch, [task(MARKUP, FIX), with(task("fails", &writes), fails), faulty]);
    let name = "</title></svg><script>";
    eval(&scratch, &["--variant", &format!("{name}="), "--html", "../page.html", "--summary", "../summary.md"])
        .exits(1);

    let page = String::from_utf8(scratch.read("../page.html")).unwrap();
    assert!(!page.contains("<script") && !page.contains("<img"), "{page}");
    assert_eq!(
        (page.matches("</svg>").count(), page.matches("<details class=\"call\"><summary><span class=\"title").count()),
        (1, 2)
    );
    for text in [
        "default-src 'none'",
        "Success against time",
        "hidden output &lt;/title",
        "href=\"#r1-0\"",
        "id=\"r1-0\"",
        "+2",
    ] {
        assert!(page.contains(text), "the page lacks {text}");
    }
    assert!(
        String::from_utf8(scratch.read("../summary.md")).unwrap().contains(&format!("`{name}`: 1 of 2 runs passed"))
    );
    eval(&scratch, &["--html", TASKS]).exits(2).says("which is no HTML report");
}

#[test]
fn a_terminal_gets_a_bar_and_a_table_and_a_pipe_gets_plain_rows() {
    let scratch = project(model().scratch());
    write_tasks(&scratch, [task("a", FIX), task("b", "true")]);
    let (code, shown) = scratch.at_terminal(&["eval", TASKS]).finish();
    assert_eq!(code, Some(0));
    for text in ["/4 ", "95% INTERVAL", "50%", "9–91%", "2 runs of 2 tasks counted"] {
        assert!(shown.contains(text), "{text} is not in {shown}");
    }
    let piped = scratch.vis(&["eval", TASKS]).success().stdout;
    assert!(piped.starts_with("openai-compatible/mock\t2\t1\t0.500\t0.095-0.905\t\t"), "{piped}");
}

#[test]
fn what_cannot_be_compared_is_refused_before_any_run() {
    let server = model();
    let scratch = server.scratch();
    write_tasks(&scratch, solvable(1));
    eval(&scratch, &[]).exits(2).says("needs a git repository");
    let scratch = project(scratch);
    eval(&scratch, &["-m", GOOD, "-m", GOOD]).exits(2).says("two rows are named");
    eval(&scratch, &["--variant", "nameless"]).exits(2).says("expected NAME=OPTIONS");
    eval(&scratch, &["--variant", "a=--max-stops 3"]).exits(2).says("--max-stops");
    eval(&scratch, &["--variant", "a=--verify true"]).exits(2).says("belong to the tasks");
    scratch.write(TASKS, "\n");
    eval(&scratch, &[]).exits(2).says("there are no tasks");
    scratch.write(TASKS, "a prompt with no check\n");
    eval(&scratch, &[]).exits(2).says("line 1: it has no check");
    assert_eq!(server.requests().len(), 0);
}

#[test]
fn a_ladder_starts_each_attempt_from_the_ref_and_counts_them_all() {
    let server = model();
    let scratch = project(server.scratch());
    scratch.write("value", "2\n");
    scratch.commit_all();
    let hidden = json!({"ref": "HEAD~", "hidden": {"tests/check.sh": "grep -x 2 value && test $(cat commits) = 1"}});
    write_tasks(&scratch, [with(task("a", "echo 2 > value; git rev-list --all --count > commits"), hidden)]);
    let ladder = format!("ladder=--escalate {GOOD}");
    let args = ["-m", IDLE, "--variant", &ladder, "--variant", "twice=--attempts 2", "--html", "../page.html"];
    let result = eval(&scratch, &args).success().json();
    assert_eq!(column(&result["results"], "passed"), json!([0, 1, 0]));
    assert_eq!(column(&result["results"], "mean_steps"), json!([1.0, 3.0, 2.0]));
    assert_eq!((&result["tasks"][0]["runs"][1]["model"], drafts(&scratch)), (&json!(GOOD), 0));
    assert!(String::from_utf8(scratch.read("../page.html")).unwrap().contains(&format!("Attempt 1: {IDLE}, failed")));
}

#[test]
fn hidden_files_overrule_the_check_that_a_ladder_has_failed() {
    let scratch = project(model().scratch());
    write_tasks(
        &scratch,
        [with(task("a", "echo 3 > value"), json!({"hidden": {"tests/check.sh": "grep -x 3 value"}}))],
    );
    let result = eval(&scratch, &["-m", IDLE, "--escalate", GOOD, "--html", "../page.html"]).success().json();
    assert_eq!(
        (outcomes(&result), &result["tasks"][0]["runs"][0]["error"]["kind"]),
        (vec!["passed"], &json!("check_failed"))
    );
    assert!(String::from_utf8(scratch.read("../page.html")).unwrap().contains("+3"));
}

#[test]
fn a_draft_of_an_older_commit_lacks_the_installed_copy_of_the_checkout() {
    let server = model();
    let scratch = project(server.scratch());
    scratch.write(".gitignore", ".venv/\n");
    scratch.write(".venv/pyvenv.cfg", "");
    let own = format!("file://{}", scratch.work().display());
    for (package, url, is_editable) in
        [("own", &*own, false), ("linked", &own, true), ("other", "file:///other", false)]
    {
        let site = ".venv/lib/python3/site-packages";
        let origin = json!({"url": url, "dir_info": {"editable": is_editable}});
        scratch.write(format!("{site}/{package}-1.dist-info/direct_url.json"), origin.to_string());
        scratch.write(format!("{site}/{package}-1.dist-info/RECORD"), format!("{package}/code.py,sha256=a,1\r\n"));
        scratch.write(format!("{site}/{package}/code.py"), format!("{package}\n"));
    }
    let reads = task("", "cat .venv/lib/*/*/*/code.py");
    write_tasks(&scratch, [with(reads.clone(), json!({"ref": "HEAD"})), reads]);
    eval(&scratch, &["-j", "1"]).success();
    let results: Vec<_> = server.requests().iter().flat_map(Received::tool_results).collect();
    assert_eq!(results.iter().map(|it| it.trim_end()).collect::<Vec<_>>(), ["linked\nother", "linked\nother\nown"]);
}

#[test]
fn a_signal_leaves_a_result_with_what_was_finished() {
    let server = ModelServer::start([Reply::text("Done."), Reply::silence()]);
    let scratch = project(server.scratch());
    write_tasks(&scratch, solvable(3));
    let child = scratch.command(&["eval", TASKS, "--json", "-j", "1"]).spawn().unwrap();
    wait_until("the second run has begun", || server.requests().len() == 2);
    rustix::process::kill_process(rustix::process::Pid::from_child(&child), rustix::process::Signal::INT).unwrap();
    assert_eq!(outcomes(&Output::of(child).exits(130).json()), ["failed", "left", "left"]);
    assert_eq!(drafts(&scratch), 0);
}

#[test]
fn what_sub_agents_cost_is_part_of_their_run() {
    let server = ModelServer::answering(Wire::Responses, |request| {
        let delegates = request.user_texts()[0] == "delegate" && request.tool_results().is_empty();
        let call = Reply::call("subagent", json!({"agent": "reviewer", "task": "help"}));
        if delegates { call } else { Reply::text("Done.") }.usage(0, 100_000)
    });
    let scratch = project(server.scratch());
    write_tasks(&scratch, [task("a", "delegate")]);
    let row = &eval(&scratch, &["-m", "openai/gpt-6.2-sol", "--tools", "subagent"]).success().json()["results"][0];
    assert_eq!((&row["cost_usd"], &row["mean_steps"], server.requests().len()), (&json!(3.0), &json!(3.0), 3));
}

#[test]
fn a_provider_that_uses_up_the_time_limit_is_an_outage() {
    let server = ModelServer::answering(Wire::Chat, |request| match request.body["model"].as_str().unwrap() {
        "silent" => Reply::silence(),
        "down" if !request.tool_results().is_empty() => Reply::error(503, "overloaded").header("retry-after", "4"),
        "slow" => Reply::call("bash", json!({"command": "sleep 100"})),
        _ => act(request),
    });
    let scratch = project(server.scratch());
    write_tasks(&scratch, [task("a", "true")]);
    let rows = [
        "a=-m openai-compatible/down",
        "b=-m openai-compatible/down --attempts 2",
        "c=-m openai-compatible/idle --escalate openai-compatible/down",
        "d=-m openai-compatible/silent",
        "e=-m openai-compatible/silent --attempts 2",
        "f=-m openai-compatible/slow --attempts 2",
    ];
    let args = [&rows.map(|row| ["--variant", row]).concat()[..], &["--timeout=7s", "--run-id=r", "-j6"]].concat();
    for is_resumed in [false, true] {
        let output = eval(&scratch, &args).exits(1).says("the provider was out").says("silent gave no reply");
        assert!(!output.stderr.contains("vis turn -c"), "{}", output.stderr);
        let runs = &output.json()["tasks"][0]["runs"];
        assert_eq!(column(runs, "outcome"), json!(["outage", "outage", "outage", "outage", "outage", "failed"]));
        assert_eq!(column(runs, "replayed"), json!([false, false, false, false, false, is_resumed]));
    }
}

#[test]
fn a_patch_whose_final_check_never_ends_fails() {
    let scratch = project(model().scratch());
    let hangs = json!({"hidden": {"tests/check.sh": "grep -x 2 value && sleep 3000"}});
    write_tasks(&scratch, [with(task("a", FIX), hangs)]);
    assert_eq!(outcomes(&eval(&scratch, &["--timeout=8s", "--html", "../page.html"]).success().json()), ["failed"]);
    assert!(String::from_utf8(scratch.read("../page.html")).unwrap().contains("the check did not end within"));
    assert_eq!(drafts(&scratch), 0);
}

#[test]
fn what_one_task_hides_is_in_no_other_draft_or_check() {
    let server = model();
    let scratch = project(server.scratch());
    scratch.write("tests/b.sh", "false # SECRET\n");
    scratch.write("tests/c.sh", "false # SECRET\n");
    scratch.commit_all();
    let suite = json!({"verify": "for it in tests/*.sh; do sh $it || exit 1; done"});
    let tasks = [
        with(task("a", "cat tests/*; git log -p; echo 2 > value"), suite),
        with(task("b", FIX), json!({"hidden": "tests/b.sh", "verify": "sh tests/b.sh"})),
        with(task("c", FIX), json!({"hidden": ["tests/c.sh"], "ref": "no-such-commit"})),
        with(task("d", FIX), json!({"verify": "sh tests/b.sh"})),
    ];
    write_tasks(&scratch, tasks);
    let result = eval(&scratch, &[]).exits(1).says("needs tests/b.sh, which another task hides").json();
    assert_eq!(outcomes(&result), ["passed", "failed", "fault", "fault"]);
    let seen = server.requests().iter().flat_map(Received::tool_results).collect::<String>();
    assert!(seen.contains("grep -x 2") && !seen.contains("SECRET"), "{seen}");
}

#[test]
fn a_wheel_of_the_project_is_withheld_and_that_of_a_dependency_is_not() {
    let server = model();
    let scratch = project(server.scratch());
    scratch.write(".gitignore", ".venv/\n");
    scratch.write(".venv/pyvenv.cfg", "");
    scratch.write("pyproject.toml", "[project]\nname = \"Own.Lib\"\nauthors = [{name = \"other\"}]\n");
    scratch.write("second/setup.py", "setup(name='linked')\n");
    scratch.write("second/src/linked/code.py", "");
    scratch.commit_all();
    for (package, has_url) in [("own_lib", true), ("linked", false), ("vendored", true), ("other", false)] {
        let site = ".venv/lib/python3/site-packages";
        let origin = json!({"url": format!("file://{}/{package}.whl", scratch.work().display()), "archive_info": {}});
        if has_url {
            scratch.write(format!("{site}/{package}-1.dist-info/direct_url.json"), origin.to_string());
        }
        scratch.write(format!("{site}/{package}-1.dist-info/RECORD"), format!("{package}/code.py,sha256=a,1\r\n"));
        scratch.write(format!("{site}/{package}/code.py"), format!("{package}\n"));
    }
    write_tasks(&scratch, [with(task("", "cat .venv/lib/*/*/*/code.py"), json!({"ref": "HEAD"}))]);
    eval(&scratch, &[]).success();
    assert_eq!(server.requests()[1].tool_results()[0].trim_end(), "other\nvendored");
}

#[test]
fn an_earlier_page_is_withheld_whatever_its_name_and_even_once_deleted() {
    let server = model();
    let scratch = project(server.scratch());
    write_tasks(&scratch, [task("a", "echo SECRET > value")]);
    eval(&scratch, &["--html", "gone.txt"]).success();
    scratch.write(".gitignore", "ignored\nvendor/\n");
    scratch.commit_all();
    scratch
        .shell("mkdir vendor; for it in rep.htm ignored vendor/a.HTM; do cp gone.txt $it; done; rm gone.txt")
        .success();
    scratch.git(&["commit", "-qam", "Remove the page"]);
    let search = task("", "git log -p | grep -c SECRET; grep -rl SECRET .; true");
    write_tasks(&scratch, [with(search.clone(), json!({"ref": "HEAD~"})), search]);
    eval(&scratch, &[]).success();
    let results: Vec<_> = server.requests()[2..].iter().flat_map(Received::tool_results).collect();
    assert_eq!(results.iter().map(|it| it.trim_end()).collect::<Vec<_>>(), ["0", "0"]);
}

#[test]
fn a_command_that_the_task_is_to_make_is_no_missing_runner() {
    let scratch = project(model().scratch());
    let makes = "mkdir bin; echo true > bin/gre''et; chmod +x bin/*";
    let script = |text: &str| json!({"hidden": {"tests/check.sh": text}});
    let rows = [
        (makes.to_owned(), json!({"verify": "PATH=$PWD/bin:$PATH greet"}), "passed"),
        (makes.to_owned(), script("\"$PWD/bin/greet\""), "passed"),
        (format!("{makes} # greet"), script("PATH=bin:$PATH; greet"), "passed"),
        (makes.to_owned(), json!({"verify": "greet"}), "fault"),
        (makes.to_owned(), json!({"verify": "/no/such/greet"}), "fault"),
        (makes.to_owned(), json!({"verify": "$PWD/.venv/bin/greet"}), "fault"),
        ("# Make phpunit pass".into(), json!({"verify": "PATH=$PWD/bin phpunit"}), "fault"),
    ];
    write_tasks(&scratch, rows.iter().map(|(prompt, fields, _)| with(task("", prompt), fields.clone())));
    let result = eval(&scratch, &[]).exits(1).json();
    assert_eq!(outcomes(&result), rows.map(|row| row.2), "{result:#}");
}

#[test]
fn a_check_that_names_a_hidden_module_or_folder_does_not_go_back_to_the_model() {
    let server = model();
    let scratch = project(server.scratch());
    for (verify, path, requests) in [
        ("python3 -m unittest -q tests.test_h", "tests/test_h.py", 1),
        ("python3 -m unittest discover -s checks", "checks/test_h.py", 1),
        ("sh tests/check.sh # test_hh", "tests/test_h.py", 4),
    ] {
        write_tasks(&scratch, [json!({"prompt": "a", "verify": verify, "hidden": {path: "assert False"}})]);
        let asked = server.requests().len();
        assert_eq!(outcomes(&eval(&scratch, &["-m", IDLE]).success().json()), ["failed"]);
        assert_eq!(server.requests().len() - asked, requests, "{verify}");
    }
}

#[test]
fn global_options_may_come_before_a_subcommand_and_no_others() {
    let scratch = project(Scratch::new());
    scratch.vis(&["eval", "-C", ".", "from-git"]).exits(3).says("0 tasks from 1 commit");
    scratch.vis(&["eval", "--json", "--trust", "--jq", ".", "from-git"]).exits(3).says("0 tasks from 1 commit");
    scratch.vis(&["eval", "-m", GOOD, "from-git"]).exits(2).says("only global options may come before `from-git`");
    scratch.vis(&["eval", "--html", "../page.html", "merge", "a"]).exits(2).says("only global options");
}

#[test]
fn work_on_empty_folders_reaches_the_final_check() {
    let scratch = model().scratch();
    scratch.shell("mkdir logs stale; touch logs/old; echo /ignored > .gitignore").success();
    let scratch = project(scratch);
    let tasks = [
        ("mkdir reports", "test -d reports"),
        ("rm logs/old", "test -d logs -a ! -e logs/old"),
        ("rmdir stale", "test ! -e stale"),
        ("mkdir ignored", "test -d ignored"),
    ];
    write_tasks(&scratch, tasks.map(|(prompt, verify)| with(task(prompt, prompt), json!({"verify": verify}))));
    assert_eq!(outcomes(&eval(&scratch, &["-m", GOOD]).success().json()), ["passed", "passed", "passed", "failed"]);
}
