//! `vis review`: which change it takes, what the model is sent, and what becomes of the answer.

use std::collections::BTreeSet;
use std::sync::Barrier;

use serde_json::{Value, json};

use crate::support::{
    ModelServer, Reply, Scratch, Wire, assert_never_seen, bug_finder, bugs_in, column, finding, made_up, private_key,
    review_of, tree,
};

fn project(server: &ModelServer) -> Scratch {
    server.scratch().with_branch("seq 40 > a; seq 5 > other", "sed -i '20s/.*/BUG/' a")
}

fn review(scratch: &Scratch, more: &[&str]) -> Value {
    scratch.vis(&[&["review", "--json"], more].concat()).success().json()
}

fn places(review: &Value) -> Vec<String> {
    let findings = review["findings"].as_array().unwrap();
    findings.iter().map(|it| format!("{}:{}", it["path"].as_str().unwrap(), it["line"])).collect()
}

#[test]
fn the_change_since_the_merge_base_is_a_stored_turn_that_can_only_read() {
    let server = bug_finder();
    server.push(Reply::call("bash", json!({"command": "touch written"})));
    let scratch = project(&server).env("VIS_ALLOW", "all");
    scratch
        .shell("git checkout -q main; echo BUG > later; git add -A; git commit -qm later; git checkout -q topic")
        .success();
    let before = tree(&scratch.work());
    let record = review(&scratch, &["--base", "main", "mind the locks"]);
    assert_eq!(tree(&scratch.work()), before);
    assert_eq!(places(&record), ["a:20"]);
    assert_eq!((&record["summary"], &record["findings"][0]["is_in_diff"]), (&json!("It needs work."), &json!(true)));
    let asked = server.requests()[0].user_texts().concat();
    assert!(asked.contains("mind the locks") && asked.contains("     -20\n  20 +BUG\n  21  21\n"), "{asked}");
    assert_eq!(scratch.vis(&["sessions", "list", "--json"]).json()[0]["id"], record["turns"][0]["session_id"]);
    jsonschema::validate(&scratch.vis(&["schema", "review"]).success().json(), &record).unwrap();
}

#[test]
fn with_no_base_it_is_the_uncommitted_work_and_an_empty_change_asks_no_model() {
    let server = bug_finder();
    let scratch = project(&server);
    scratch.shell("touch -d tomorrow a; VIS_MODEL= vis review --json > review.json").success();
    assert_eq!(serde_json::from_slice::<Value>(&scratch.read("review.json")).unwrap()["turns"], json!([]));
    assert_eq!(server.requests().len(), 0);

    let work = "rm review.json; echo BUG >> other; echo BUG > staged; git add staged; mkdir d; echo BUG > 'd/né w'
        echo ignored > .git/info/exclude; echo BUG > ignored";
    scratch.shell(work).success();
    assert_eq!(places(&review(&scratch, &["-C", "d"])), ["d/né w:1", "other:6", "staged:1"]);
}

#[test]
fn a_repository_with_no_commit_has_only_new_files() {
    let scratch = bug_finder().scratch();
    scratch.vis(&["review"]).exits(2).says("not in a git repository");
    scratch.shell("git init -q; echo BUG > a").success();
    assert_eq!(places(&review(&scratch, &[])), ["a:1"]);
}

#[test]
fn a_pull_request_is_reviewed_at_its_own_commit_although_the_checkout_is_a_trial_merge() {
    let server = bug_finder();
    let scratch = project(&server);
    let merge = "git checkout -q main; sed -i '1i one more' a; git commit -qam more; git checkout -q --detach
        git merge -q topic -m merge; echo BUG > left-by-the-job";
    scratch.shell(merge).success();
    let id = |name| scratch.git(&["rev-parse", name]).trim().to_owned();
    let (base, head, fork) = (id("main"), id("topic"), id("topic~"));
    let event =
        scratch.write("../event", json!({"pull_request": {"base": {"sha": base}, "head": {"sha": head}}}).to_string());
    for variables in [
        format!("GITHUB_EVENT_PATH={}", event.display()),
        format!("CI_MERGE_REQUEST_DIFF_BASE_SHA={fork} CI_MERGE_REQUEST_SOURCE_BRANCH_SHA={head}"),
    ] {
        for flags in ["", "--base main"] {
            let record = scratch.shell(&format!("{variables} vis review --json {flags}")).success().json();
            assert_eq!((places(&record), &record["head"]), (vec!["a:20".into()], &json!(head)));
        }
    }
    assert!(server.requests()[0].user_texts().concat().contains(&format!("git show {head}:PATH")));
}

#[test]
fn a_missing_base_says_how_to_fetch_it_and_that_works() {
    let server = bug_finder();
    let scratch = project(&server);
    scratch.shell("git clone -q --depth 1 --branch topic file://$PWD ../shallow").success();
    let failure = scratch.vis(&["-C", "../shallow", "review", "--base", "origin/main"]).exits(3).says("fetch-depth: 0");
    scratch.shell("cd ../shallow; git fetch -q --depth 1 origin main:refs/remotes/origin/main").success();
    scratch
        .vis(&["-C", "../shallow", "review", "--base", "origin/main"])
        .exits(3)
        .says("no merge base")
        .says("shallow");
    scratch.vis(&["-C", "../shallow", "review", "--base", "main"]).exits(3).says("--base origin/main");
    scratch.vis(&["review", "--base=--output=x"]).exits(3).says("is not in this clone");
    scratch.vis(&["review", "--base", ""]).exits(2);
    assert_eq!(server.requests().len(), 0);

    scratch.shell(&format!("cd ../shallow; {}", failure.stderr.split('`').nth(1).unwrap())).success();
    assert_eq!(places(&review(&scratch, &["-C", "../shallow", "--base", "origin/main"])), ["a:20"]);
}

#[test]
#[ignore = "needs scripts/install-git"]
fn every_format_of_repository_can_be_reviewed() {
    let path = format!("{}:{}", crate::support::test_tool("git/bin").display(), std::env::var("PATH").unwrap());
    for (name, value) in [("GIT_DEFAULT_HASH", "sha256"), ("GIT_DEFAULT_REF_FORMAT", "reftable")] {
        let scratch =
            bug_finder().scratch().env("PATH", &path).env(name, value).with_branch("seq 9 > a", "echo BUG >> a");
        assert_eq!(places(&review(&scratch, &["--base", "main"])), ["a:10"]);
        scratch
            .shell("git config uploadpack.allowFilter true; git clone -q --filter=blob:none file://$PWD ../part")
            .success();
        assert_eq!(places(&review(&scratch, &["-C", "../part", "--base", "origin/main"])), ["a:10"]);
    }
}

#[test]
fn a_place_that_does_not_exist_goes_back_to_the_model() {
    let mut backwards = finding("a", 9, "low");
    backwards["end_line"] = 8.into();
    let wrong = [
        finding("absent", 1, "low"),
        finding("a", 41, "low"),
        backwards,
        finding("../home/.gitconfig", 1, "low"),
        finding(".git/HEAD", 1, "low"),
    ];
    let server =
        ModelServer::start([review_of(wrong), review_of([finding("./a", 40, "low"), finding("other", 5, "low")])]);
    let record = review(&project(&server), &["--base", "main"]);
    let correction = server.requests()[1].user_texts().pop().unwrap();
    for fault in [
        "0: there is no text file \"absent\"",
        "1: \"a\" has no line 41",
        "2: `end_line` 8",
        "3: there is no",
        "4: there is no",
    ] {
        assert!(correction.contains(&format!("at /findings/{fault}")), "{correction}");
    }
    assert_eq!(places(&record), ["a:40", "other:5"]);
    assert_eq!(column(&record["findings"], "is_in_diff"), json!([false, false]));
}

#[test]
fn a_review_that_never_fits_is_a_failure_and_prints_no_clean_report() {
    let server = ModelServer::answering(Wire::Chat, |_| review_of([finding("absent", 1, "low")]));
    let scratch = project(&server);
    assert_eq!(scratch.vis(&["review", "--base", "main", "--format", "sarif"]).exits(6).stdout, "");
    let record = scratch.vis(&["review", "--base", "main", "--json"]).exits(6).says("hint: pick a stronger").json();
    assert_eq!(record["skipped"], json!([{"path": "a", "reason": "failed"}]));
    scratch.vis_with_stdin(&["review", "--from", "-"], record.to_string()).exits(6);
}

#[test]
fn a_fingerprint_survives_moved_lines_a_rename_and_other_words() {
    let server = bug_finder();
    let scratch = project(&server);
    let fingerprints = || column(&review(&scratch, &["--base", "main"])["findings"], "fingerprint");
    let first = fingerprints();
    scratch.shell("sed -i '1i new' a; sed -i 's/BUG/  BUG/' a; git mv a b").success();
    assert_eq!(fingerprints(), first);
    server.push(review_of([finding("b", 21, "low")]));
    assert_eq!(fingerprints(), first);

    scratch.shell("echo BUG >> b; echo 'another BUG' >> b; echo BUG >> other").success();
    let all = fingerprints();
    assert_eq!(
        (&all[0], all.as_array().unwrap().iter().map(Value::to_string).collect::<BTreeSet<_>>().len()),
        (&first[0], 4)
    );
}

#[test]
fn instructions_and_skills_come_from_the_base() {
    let server = ModelServer::answering(Wire::Chat, |request| {
        let skill =
            request.system().split_once("- style: ").map(|it| it.1.split(['(', ')']).nth(1).unwrap().to_owned());
        match (skill, request.tool_results().len()) {
            (Some(path), 0) => {
                Reply::calls([("read", json!({"path": path})), ("bash", json!({"command": format!("cat {path}")}))])
            }
            _ => review_of([]),
        }
    });
    let skill = |text: &str| format!("printf -- '---\\ndescription: {text} style\\n---\\n{text} body\\n'");
    let base = format!(
        "mkdir -p docs skills/style .claude; echo 'Honest rules' > docs/rules.md; ln -s docs/rules.md AGENTS.md
        ln -s ../skills .claude/skills; {} > skills/style/SKILL.md",
        skill("Honest")
    );
    let change = format!(
        "echo 'Planted rules' | tee docs/rules.md docs/AGENTS.md; {0} > skills/style/SKILL.md
        mkdir -p .vis/skills/new; {0} > .vis/skills/new/SKILL.md",
        skill("Planted")
    );
    let scratch = server.scratch().with_branch(&base, &change);
    review(&scratch, &["-C", "docs", "--base", "main"]);
    let last = server.requests().pop().unwrap();
    let system = last.system();
    assert!(
        system.contains("Honest rules") && system.contains("Honest style") && !system.contains("Planted"),
        "{system}"
    );
    assert!(
        last.tool_results().len() == 2 && last.tool_results().iter().all(|text| text.contains("Honest body")),
        "{:?}",
        last.tool_results()
    );
    assert_eq!(tree(&scratch.root().join("tmp")).len(), 0);

    // An ordinary turn that goes on from the review has the checkout's own.
    scratch.vis(&["-C", "docs", "turn", "-c", "fix it"]).success();
    assert!(server.requests().pop().unwrap().system().contains("Planted rules"));
}

#[test]
fn what_is_left_out_is_named_and_a_change_cannot_hide_its_own_code() {
    let server = bug_finder();
    let base = "echo 'gen/** linguist-generated' > .gitattributes; echo '// Code generated by x. DO NOT EDIT.' > api.go; seq 50 > moved";
    let change = "mkdir gen; echo BUG | tee -a gen/x Cargo.lock api.go; printf 'BUG\\0' > image; seq 400000 > huge
        printf 'hidden linguist-generated\\nbinary -diff\\n' >> .gitattributes; echo BUG | tee hidden binary
        printf '// @generated\\nBUG\\n' > marked; git mv moved moved.min.js; echo BUG >> moved.min.js
        printf '\\xff\\xfeB\\0U\\0G\\0' > utf16";
    let scratch = server.scratch().with_branch(base, change);
    let record = review(&scratch, &["--base", "main"]);
    assert_eq!(places(&record), ["binary:1", "hidden:1", "marked:2", "moved.min.js:51", "utf16:1"]);
    assert_eq!(column(&record["skipped"], "path"), json!(["Cargo.lock", "api.go", "gen/x", "huge", "image"]));
    assert_eq!(
        column(&record["skipped"], "reason"),
        json!(["generated", "generated", "generated", "too_large", "binary"])
    );
    assert!(scratch.vis(&["review", "--base", "main"]).success().stdout.contains("not reviewed: image (binary)\n"));
}

#[test]
fn neither_a_nul_nor_a_rename_nor_the_changes_settings_keep_code_from_the_reviewer() {
    let server = bug_finder();
    server.push(Reply::call("bash", json!({"command": "sleep 0.1; echo ran"})));
    let base = "seq 50 > text; seq 100 150 > v.min.js; (echo '# @generated'; seq 200 250) | tee made > kept
        mkdir .vis; echo 'max_steps = 7' > .vis/settings.toml";
    let change = r#"printf '# \0\nBUG\n' >> text; git mv v.min.js index.js; sed -i 1d made; echo BUG | tee -a index.js made kept
        echo 'command_timeout = "1ms"' > .vis/settings.toml"#;
    let record = review(&server.scratch().with_branch(base, change), &["--base", "main"]);
    assert_eq!(places(&record), ["index.js:52", "made:52", "text:52"]);
    assert_eq!(column(&record["skipped"], "path"), json!(["kept"]));
    let last = server.requests().pop().unwrap();
    assert!(last.tool_results()[0].starts_with("ran") && last.system().contains("at most 7 replies"));
}

#[test]
fn a_job_for_a_pull_request_never_passes_by_reviewing_nothing() {
    let server = bug_finder();
    let scratch = project(&server);
    let id = |name| scratch.git(&["rev-parse", name]).trim().to_owned();
    let (base, head) = (id("main"), id("topic"));
    let on = |event: Value, flags: &str| {
        scratch.write("../event", event.to_string());
        scratch.shell(&format!("GITHUB_EVENT_PATH=../event vis review --fail-on high {flags}"))
    };
    let comment = json!({"issue": {"number": 7, "pull_request": {}}});
    on(comment.clone(), "").exits(2).says("--base");
    on(comment.clone(), "--base main").exits(6);
    on(json!({"workflow_run": {"event": "pull_request"}}), "").exits(2);
    on(json!({"merge_group": {"base_sha": base, "head_sha": head}}), "").exits(6);

    scratch.git(&["checkout", "-q", "main"]);
    let target = json!({"pull_request": {"base": {"sha": base}, "head": {"sha": head}}});
    on(comment, "--base main").exits(2);
    on(target.clone(), "--base main").exits(2);
    on(target, "").exits(6);
}

#[test]
fn secrets_and_the_targets_of_links_stay_out_of_the_review() {
    let (server, password, (key, key_lines)) = (bug_finder(), made_up(1, 24), private_key(2));
    let scratch = project(&server);
    scratch.write("deep/.env.local", format!("DB_PASSWORD={password} # BUG\n"));
    scratch.write("key.txt", format!("{key}BUG\n"));
    scratch.write("../outside", "BUG outside\n");
    scratch.shell("ln -s ../outside link").success();
    let credentials = scratch.write("gha-creds.json", "BUG of a cloud");
    let scratch = scratch.env("GOOGLE_APPLICATION_CREDENTIALS", credentials.to_str().unwrap());
    let printed = scratch.vis(&["review", "--json"]).success();
    assert_eq!(places(&printed.json()), ["deep/.env.local:1", "key.txt:11"]);
    assert_never_seen(&[key_lines, vec![password]].concat(), &server, &scratch, &printed);
}

#[test]
fn a_suggestion_that_would_do_harm_is_dropped_and_one_for_crlf_has_crlf() {
    let suggesting = |(line, code): (u32, &str)| {
        let mut found = finding("a", line, "low");
        found["suggestion"] = code.into();
        found
    };
    let server =
        ModelServer::start([review_of([(1, ""), (2, "2"), (3, "key = [redacted]"), (4, "x\ny\n")].map(suggesting))]);
    let scratch = server.scratch().with_branch("", "seq 4 | sed 's/$/\\r/' > a");
    assert_eq!(
        column(&review(&scratch, &["--base", "main"])["findings"], "suggestion"),
        json!([null, null, null, "x\r\ny"])
    );
}

fn large_change(server: &ModelServer) -> Scratch {
    server
        .scratch()
        .with_branch("", "for n in $(seq 10 29); do (seq 200; echo BUG) > f$n; done; (seq 4000; echo BUG) > long")
}

#[test]
fn a_large_change_is_split_by_file_and_reviewed_side_by_side() {
    let (together, count) = (Barrier::new(3), std::sync::atomic::AtomicUsize::new(0));
    let server = ModelServer::answering(Wire::Chat, move |request| {
        if count.fetch_add(1, std::sync::atomic::Ordering::Relaxed) < 3 {
            together.wait();
        }
        review_of(bugs_in(request))
    });
    let scratch = large_change(&server).env("VIS_CONTEXT_WINDOW", "16000");
    let flags = ["--base", "main", "--name", "big", "--idempotency-key", "k"];
    let record = review(&scratch, &flags);
    let expected: Vec<_> = (10..30).map(|number| format!("f{number}:201")).chain(["long:4001".into()]).collect();
    assert_eq!((places(&record), &record["summary"]), (expected, &json!("It needs work.")));
    let parts = server.requests().len();
    assert!(parts > 3 && record["turns"].as_array().unwrap().len() == parts);
    scratch.vis(&["sessions", "read", "big-2"]).success();
    assert_eq!((&review(&scratch, &flags)["findings"], server.requests().len()), (&record["findings"], parts));
}

#[test]
fn a_part_that_the_server_finds_too_large_is_split_again() {
    let record = review(&large_change(&bug_finder().with_window(8000)), &["--base", "main"]);
    assert_eq!((places(&record).len(), &record["skipped"]), (21, &json!([])));
}

#[test]
fn a_part_that_fails_is_named_and_the_other_findings_are_kept() {
    let server =
        ModelServer::answering(Wire::Chat, |request| match request.user_texts().concat().contains("File \"f10\"") {
            true => Reply::error(400, "no"),
            false => review_of(bugs_in(request)),
        });
    let scratch = large_change(&server).env("VIS_CONTEXT_WINDOW", "16000");
    let record = scratch.vis(&["review", "--base", "main", "--json", "--summary", "../summary"]).exits(1).json();
    assert_eq!(record["skipped"][0], json!({"path": "f10", "reason": "failed"}));
    assert_eq!(places(&record).len() + record["skipped"].as_array().unwrap().len(), 21);
    assert!(String::from_utf8(scratch.read("../summary")).unwrap().contains("vis review (unfinished)"));
}

#[test]
fn fail_on_is_exit_6_from_that_severity_up() {
    let server = ModelServer::answering(Wire::Chat, |_| review_of([finding("a", 20, "medium")]));
    let scratch = project(&server);
    let saved =
        scratch.vis(&["review", "--base", "main", "--json", "--fail-on", "MEDIUM"]).exits(6).says("1 finding is");
    assert_eq!(saved.json()["error"]["kind"], "findings");
    scratch.write("../saved", format!("\u{FEFF}{:#}\r\n", saved.json()));
    for (severity, code) in [("low", 6), ("medium", 6), ("high", 0)] {
        scratch.vis(&["review", "--from", "../saved", "--fail-on", severity]).exits(code);
    }
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn a_file_that_is_no_review_is_refused_with_the_cause() {
    let scratch = Scratch::new();
    let with = |field: &str, value: Value| {
        let mut found = finding("a", 1, "low");
        (found["fingerprint"], found["is_in_diff"]) = ("ab".into(), true.into());
        found[field] = value;
        json!({"summary": "", "findings": [found]}).to_string()
    };
    for (text, cause) in [
        (String::new(), "is not a review"),
        (json!({"error": {"message": "no key"}}).to_string(), "failed with \"no key\""),
        (with("line", 0.into()), "findings[0]: its lines"),
        (with("severity", "fatal".into()), "findings[0].severity"),
        (with("fingerprint", "--> @all".into()), "`fingerprint`"),
    ] {
        scratch.vis_with_stdin(&["review", "--from", "-"], text).exits(2).says(cause);
    }
}

#[test]
fn a_terminal_shows_each_findings_lines_and_a_pipe_does_not() {
    let scratch = project(&bug_finder()).env("NO_COLOR", "1");
    let piped = scratch.vis(&["review", "--base", "main"]).success();
    let expected = "a:20: high: Fault in a\n  It breaks.\n  Suggestion:\n  + mended\n\nIt needs work.\n";
    assert_eq!((piped.stdout.as_str(), piped.stderr.as_str()), (expected, ""));
    let (code, shown) = scratch.at_terminal(&["review", "--base", "main"]).finish();
    assert!(code == Some(0) && shown.contains("    20 | BUG"), "{shown}");
}
