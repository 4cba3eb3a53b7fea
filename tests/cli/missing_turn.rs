//! Command lines in the manner of other agents point to `vis turn`.

use crate::support::{Scratch, shell_model};

#[test]
fn the_hint_is_a_command_that_runs() {
    let server = shell_model();
    let scratch = server.scratch();
    let prompt = r#""echo \"it's\" '\$HOME'""#;
    for form in ["vis P", "vis -p P", "vis exec P", "vis -C . --trust exec --quiet P", "vis P --print", "vis --quiet P"]
    {
        let refused = scratch.shell(&form.replace('P', prompt)).exits(2);
        let command = refused.stderr.lines().last().unwrap().trim();
        assert!(refused.stdout.is_empty() && command.starts_with("vis turn "), "{refused:?}");
        assert_eq!(scratch.shell(command).success().stdout.trim(), "it's $HOME", "{form}");
    }
    assert_eq!(server.requests().len(), 12);
}

#[test]
fn other_mistakes_keep_their_own_errors_and_json_is_still_json() {
    let scratch = Scratch::new();
    scratch.vis(&["sesions", "list"]).exits(2).says("'sessions'");
    assert!(!scratch.vis(&["sessions", "-p", "two words"]).exits(2).stderr.contains("vis turn"));
    let error = scratch.vis(&["--json", "exec", "fix it"]).exits(2).json()["error"].take();
    assert_eq!(error["kind"], "usage");
    assert!(error["hint"].as_str().unwrap().ends_with("vis turn --json 'fix it'"), "{error}");
}

#[test]
fn words_without_quotes_are_one_prompt_unless_one_is_a_command() {
    let scratch = Scratch::new();
    for form in ["vis fix the build --quiet", "vis -p fix the build --quiet", "vis exec fix the build --quiet"] {
        scratch.shell(form).exits(2).says("vis turn 'fix the build' --quiet");
    }
    for form in ["vis --quiet batch 'my jobs.jsonl'", "vis -n 3 sessions search 'flaky test'", "vis trun it", "vis fix"]
    {
        assert!(!scratch.shell(form).exits(2).stderr.contains("run this"), "{form}");
    }
}
