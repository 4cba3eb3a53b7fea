//! `vis review --post`, against a strict forge.

use serde_json::{Value, json};

use crate::support::{
    Fault, Forge, ModelServer, Reply, Scratch, Wire, assert_never_seen, bug_finder, bugs_in, finding, review_of,
};

const POST: &[&str] = &["review", "--post"];

type OnForge = fn(&Forge, Scratch) -> Scratch;
const FORGES: [OnForge; 2] = [Forge::on_github, Forge::on_gitlab];

fn request(server: &ModelServer, on: OnForge, base: &str, change: &str) -> (Forge, Scratch) {
    let (forge, scratch) = (Forge::start(), server.scratch().with_branch(base, change));
    forge.push(&scratch);
    let scratch = on(&forge, scratch);
    (forge, scratch)
}

fn small_request(server: &ModelServer, on: OnForge) -> (Forge, Scratch) {
    request(server, on, "seq 40 > a", "sed -i '20s/.*/BUG/' a")
}

fn push(forge: &Forge, scratch: &Scratch, change: &str) {
    scratch.shell(&format!("set -e; {change}")).success();
    scratch.commit_all();
    forge.push(scratch);
}

fn refused(forge: &Forge) -> Vec<String> {
    forge.state().requests.iter().filter(|it| !it.ends_with(" 200") && *it != "GET /user 403").cloned().collect()
}

#[test]
#[ignore = "needs scripts/install-ci-tools"]
fn a_change_of_400_files_is_taken_and_a_second_push_repeats_no_comment() {
    let base = "for n in $(seq 396); do seq 30 > f$n; done; seq 100 160 > old; (echo BUG; seq 700 720) > gone
        seq 30 | sed 's/$/\\r/' > crlf; seq 200 230 > same; seq 30 > outside";
    let change = "sed -i '15s/.*/BUG/' f*; git mv old 'né w'; sed -i '30s/.*/BUG/' 'né w'; git rm -q gone
        sed -i '15s/.*/BUG\\r/' crlf; git mv same moved";
    let server = ModelServer::answering(Wire::Chat, |request| {
        let spanning = |(path, line, end): (&str, u32, u32)| {
            let mut found = finding(path, line, "low");
            (found["end_line"], found["suggestion"]) = (end.into(), "x\ny".into());
            found
        };
        let more = [("crlf", 12, 13), ("crlf", 17, 25), ("outside", 1, 1), ("moved", 1, 1)].map(spanning);
        review_of(bugs_in(request).into_iter().chain(more))
    });
    for on in FORGES {
        let (forge, scratch) = request(&server, on, base, change);
        let scratch = scratch.env("VIS_CONTEXT_WINDOW", "30000");
        scratch.vis(POST).success().says("with 400 new comments");
        let (first, summary) = (forge.texts(), forge.summary());
        assert_eq!(forge.counts(), (1, 400));
        assert!(first.contains("```suggestion\nx\ny\n```") || first.contains("```suggestion:-1+0\nx\ny\n```"));
        for place in ["crlf:17-25", "outside:1", "moved:1"] {
            assert!(summary.contains(&format!("(`{place}`)\n\nIt breaks.")), "{summary}");
        }

        push(
            &forge,
            &scratch,
            "sed -i '1i moves the rest' f*; git mv 'né w' newer; sed -i 's/BUG/fine/' f1; echo 'new BUG' >> f2",
        );
        scratch.vis(POST).success().says("with 1 new comment;");
        let (summary, summaries) = (forge.summary(), forge.counts().0);
        assert!(summary.contains("`f2:16`") && summary.contains("`f2:32`") && !summary.contains("`f1:"), "{summary}");
        scratch.vis(POST).success().says("with 0 new comments");
        assert_eq!(forge.counts(), (summaries, 401));
        assert_eq!(refused(&forge), [""; 0]);
    }
}

#[test]
#[ignore = "needs scripts/install-ci-tools"]
fn the_forge_refuses_a_line_outside_the_hunks_and_a_body_outside_the_openapi_file() {
    let (forge, scratch) = small_request(&bug_finder(), Forge::on_github);
    let status = |comment: Value| {
        let commit = scratch.git(&["rev-parse", "HEAD"]);
        let body = json!({"commit_id": commit.trim(), "event": "COMMENT", "body": "b", "comments": [comment]});
        let post =
            format!("curl -s -o /dev/null -w %{{http_code}} -H \"Authorization: Bearer $GITHUB_TOKEN\" -d '{body}'");
        scratch.shell(&format!("{post} {}/repos/shop/app/pulls/7/reviews", forge.url)).success().stdout
    };
    assert_eq!(status(json!({"path": "a", "body": "b", "line": 23})), "200");
    assert_eq!(status(json!({"path": "a", "body": "b", "line": 24})), "422");
    assert_eq!(status(json!({"path": "a", "body": "b", "line": 23, "lines": 1})), "422");
}

#[test]
#[ignore = "needs scripts/install-ci-tools"]
fn other_words_for_a_known_finding_go_in_the_summary_and_a_second_finding_on_its_line_is_posted() {
    let titled = |title: &str| {
        let mut found = finding("a", 20, "high");
        (found["title"], found["body"]) = (title.into(), format!("Why {title}.").into());
        found
    };
    let runs = [vec!["old"], vec!["reworded"], vec!["new", "old"], vec![]];
    let server = ModelServer::start(runs.map(|titles| review_of(titles.into_iter().map(titled))));
    let (forge, scratch) = small_request(&server, Forge::on_github);
    scratch.vis(POST).success();
    scratch.vis(POST).success().says("0 new comments");
    assert!(forge.summary().contains("Why reworded."));
    scratch.vis(POST).success().says("1 new comment");
    assert!(forge.state().comments[1]["body"].as_str().unwrap().contains("Why new."));
    scratch.vis(POST).success();
    assert!(forge.summary().contains("no findings"));
}

#[test]
#[ignore = "needs scripts/install-ci-tools"]
fn a_strangers_markers_hide_no_finding() {
    for on in FORGES {
        let (forge, scratch) = small_request(&bug_finder(), on);
        scratch.vis(POST).success();
        let mut state = forge.state();
        let copy = |item: &mut Value| {
            (item["user"], item["author"]) = (json!({"login": "x", "type": "User"}), json!({"id": 6}))
        };
        copy(&mut state.summaries[0]);
        copy(&mut state.comments[0]);
        drop(state);
        scratch.vis(POST).success();
        assert_eq!(forge.counts(), (2, 2));
    }
}

#[test]
#[ignore = "needs scripts/install-ci-tools"]
fn the_models_text_mentions_nobody_runs_nothing_and_fits() {
    let text =
        "/merge\n@octocat &#64;octocat ![x](https://example.com/x)\n\n<!-- vis-review -->\n\n```suggestion\n/merge\n";
    let loud = move |line: u32| {
        let long = "@".repeat(70_000);
        json!({"path": "a", "line": line, "severity": "low", "title": text, "body": format!("{text}```\n{long}"), "suggestion": "/merge\n```"})
    };
    let server = ModelServer::answering(Wire::Chat, move |_| {
        Reply::text(json!({"summary": text, "findings": [loud(20), loud(1), loud(2), loud(3)]}).to_string())
    });
    for on in FORGES {
        let (forge, scratch) = small_request(&server, on);
        scratch.vis(POST).success();
        assert_eq!(refused(&forge), [""; 0]);
        let texts = forge.texts();
        assert!(!texts.contains("@octocat") && !texts.contains("\n/") && !texts.contains("!["), "{texts:.2000}");
        assert_eq!((texts.matches("```suggestion").count(), texts.matches("\n<!--").count()), (1, 2));
        assert!(["a:1", "a:2", "a:3", "a:20"].iter().all(|place| texts.contains(place)));
    }
}

#[test]
#[ignore = "needs scripts/install-ci-tools"]
fn the_token_reaches_no_tool_even_where_the_settings_pass_it_on() {
    let look = "env | grep -c _TOKEN=; cat /proc/*/environ 2> /dev/null | grep -ac forge-";
    let server = ModelServer::start([Reply::call("bash", json!({"command": look})), review_of([])]);
    let (forge, scratch) = small_request(&server, Forge::on_github);
    let scratch = scratch.env("VIS_SANDBOX_PASS_ENV", "GITHUB_TOKEN");
    let printed = scratch.vis(POST).success();
    assert!(server.requests()[1].tool_results()[0].starts_with("0\n0\n"), "{:?}", server.requests()[1].tool_results());
    assert_never_seen(&[Forge::TOKEN], &server, &scratch, &printed);
    scratch.vis(&["review", "--post", "--allow", "all"]).exits(2).says("--from");
    assert_eq!(forge.state().summaries.len(), 1);
}

#[test]
#[ignore = "needs scripts/install-ci-tools"]
fn a_token_that_the_checkout_left_in_gits_configuration_reaches_no_tool() {
    let header = base64::Engine::encode(&base64::prelude::BASE64_STANDARD, format!("x-access-token:{}", Forge::TOKEN));
    let calls = [
        ("bash", json!({"command": "git config --get-regexp extraheader | rev"})),
        ("read", json!({"path": ".git/config"})),
        ("grep", json!({"pattern": &header[..30], "path": ".git/config"})),
    ];
    let server = ModelServer::start([Reply::calls(calls), review_of([])]);
    let (_forge, scratch) = small_request(&server, Forge::on_github);
    scratch.git(&["config", "http.https://example.com/.extraheader", &format!("AUTHORIZATION: basic {header}")]);
    let printed = scratch.vis(POST).success().says("persist-credentials: false");
    assert_never_seen(&[header.chars().rev().collect(), header], &server, &scratch, &printed);
    let results = server.requests()[1].tool_results();
    assert!(results[1].contains("basic [redacted]") && !results[2].contains("extraheader"), "{results:?}");
}

#[test]
#[ignore = "needs scripts/install-ci-tools"]
fn reviews_with_different_prompts_keep_their_own_summaries() {
    let server = ModelServer::start([review_of([finding("a", 1, "high")]), review_of([]), review_of([])]);
    let (forge, scratch) = small_request(&server, Forge::on_github);
    scratch.shell("vis review --post security && vis review --post style").success();
    scratch.shell("vis review --json style | vis review --from - --post").success();
    assert!(forge.counts() == (2, 0) && forge.summary().contains("It breaks."));
}

#[test]
fn a_job_that_cannot_post_fails_before_the_model_is_asked() {
    let server = bug_finder();
    let (_forge, scratch) = small_request(&server, Forge::on_github);
    scratch.shell("GITHUB_TOKEN= vis review --post").exits(4).says("github.token");
    scratch.shell("GITHUB_EVENT_PATH= vis review --post").exits(2).says("needs a pull request");
    scratch.shell("GITHUB_REPOSITORY= vis review --post").exits(2).says("GitHub Actions or GitLab CI");
    let (_forge, scratch) = small_request(&server, Forge::on_gitlab);
    scratch.shell("GITLAB_TOKEN= vis review --post").exits(4).says("CI_JOB_TOKEN cannot post");
    assert_eq!(server.requests().len(), 0);
}

#[test]
#[ignore = "needs scripts/install-ci-tools"]
fn after_a_403_the_record_is_kept_and_a_job_with_no_checkout_posts_it() {
    let server = bug_finder();
    let (forge, scratch) = small_request(&server, Forge::on_github);
    forge.fail(Fault::new("POST /reviews", 403, "Resource not accessible by integration"));
    scratch.shell("vis review --post --json > ../saved").exits(4).says("pull-requests: write");
    assert_eq!(refused(&forge).len(), 1);

    let head = scratch.git(&["rev-parse", "HEAD"]);
    let run = json!({"head_sha": head.trim(), "head_branch": "topic", "head_repository": {"owner": {"login": "fork"}}});
    for event in [json!({"workflow_run": run}), json!({"issue": {"number": 7, "pull_request": {}}})] {
        scratch.write("../event.json", event.to_string());
        scratch.shell("cd ..; VIS_MODEL= vis review --from saved --post").success();
        assert_eq!(forge.counts(), (1, 1));
    }
    assert_eq!(server.requests().len(), 1);
}

#[test]
#[ignore = "needs scripts/install-ci-tools"]
fn a_review_of_an_older_commit_suggests_nothing_on_lines_that_have_changed() {
    let (forge, scratch) = request(&bug_finder(), Forge::on_github, "seq 40 | tee a > b", "sed -i '20s/.*/BUG/' a b");
    scratch.shell("vis review --json > ../saved").success();
    push(&forge, &scratch, "sed -i '1i moves the rest' a");
    scratch.vis(&["review", "--from", "../saved", "--post"]).success().says("1 new comment");
    assert_eq!(forge.state().comments[0]["path"], "b");
    assert!(forge.summary().contains("(`a:20`)\n\nIt breaks."));
}

#[test]
#[ignore = "needs scripts/install-ci-tools"]
fn comments_that_are_refused_go_in_the_summary() {
    let faults = [
        Fault::new("POST /reviews", 422, "Line could not be resolved"),
        Fault::new("POST /discussions", 400, "no line"),
    ];
    for (on, fault) in FORGES.into_iter().zip(faults) {
        let (forge, scratch) = small_request(&bug_finder(), on);
        forge.fail(fault);
        scratch.vis(POST).success().says("their findings are in the summary");
        assert!(forge.summary().contains("(`a:20`)\n\nIt breaks."));
        assert_eq!(forge.counts(), (1, 0));
    }
}

#[test]
#[ignore = "needs scripts/install-ci-tools"]
fn a_rate_limit_is_waited_out_unless_that_takes_too_long() {
    let (forge, scratch) = small_request(&bug_finder(), Forge::on_github);
    let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs();
    let used_up = |reset| {
        Fault::new("GET /files", 403, "API rate limit exceeded")
            .header("x-ratelimit-remaining", 0)
            .header("x-ratelimit-reset", reset)
    };
    forge.fail(used_up(now + 3600));
    let record = scratch.vis(&["review", "--post", "--json"]).exits(1).says("VIS_RETRY_MAX_WAIT").json();
    assert_eq!((&record["error"]["kind"], &record["findings"][0]["line"]), (&json!("rate_limited"), &json!(20)));

    forge.fail(used_up(now));
    forge.fail(Fault::new("GET /comments", 429, "slow down").header("retry-after", 1));
    forge.fail(Fault::new("POST /reviews", 403, "secondary rate limit").header("retry-after", 1));
    assert_eq!(scratch.vis(POST).success().stderr.matches("for GitHub's rate limit").count(), 3);
    assert_eq!(forge.counts(), (1, 1));
}

#[test]
#[ignore = "needs scripts/install-ci-tools"]
fn a_request_that_failed_but_took_effect_is_not_repeated() {
    for (on, request) in FORGES.into_iter().zip(["POST /reviews", "POST /discussions"]) {
        let (forge, scratch) = small_request(&bug_finder(), on);
        forge.fail(Fault { is_applied: true, ..Fault::new(request, 502, "Bad Gateway") });
        scratch.vis(POST).success();
        assert_eq!((refused(&forge).len(), forge.counts()), (1, (1, 1)));
    }
}
