//! The model knows what it may write and reach, how it is checked, and its limits.

use crate::support::{ModelServer, Received, Reply, Wire};

fn first_request(flags: &str) -> Received {
    let server = ModelServer::answering(Wire::Chat, |_| Reply::text("hi"));
    server.scratch().shell(&format!("vis turn go {flags}"));
    server.requests().remove(0)
}

#[test]
fn the_prompt_has_the_level_the_checks_and_the_limits() {
    for (flags, facts) in [
        ("", &["write only to the workspace", "no network", "at most 1000 replies."][..]),
        ("--allow read", &["read-only", "no network"]),
        ("--allow network", &["write only to the workspace", "can use the network"]),
        ("--allow-host example.com --protect tests", &["no others: example.com", "reverted: tests"]),
        (
            "--verify 'test -d .' --verify true --require-change",
            &["`test -d .` and `true` must pass", "changes no file"],
        ),
        ("--max-steps 7 --timeout 90s --max-cost 2 -m deepseek", &["at most 7 replies, 1m 30s, $2."]),
    ] {
        let system = first_request(flags).system();
        assert!(facts.iter().all(|fact| system.contains(fact)), "{flags}: {system}");
    }
    assert_eq!(first_request("--system 'Be brief.'").system(), "Be brief.");
}

#[test]
fn a_level_offers_only_the_tools_that_it_allows() {
    assert_eq!(first_request("").tool_names(), ["read", "bash", "edit", "write", "give_up"]);
    assert_eq!(first_request("--allow read").tool_names(), ["read", "bash", "give_up"]);
    assert_eq!(first_request("--allow read --tools write,grep").tool_names(), ["grep"]);
    assert_eq!(first_request("--deny-tools give_up").tool_names(), ["read", "bash", "edit", "write"]);
}

#[test]
fn other_terms_in_a_later_turn_come_before_its_prompt_and_leave_the_prefix_alone() {
    for wire in Wire::ALL {
        let server = ModelServer::answering(wire, |_| Reply::text("hi").thinking("hm"));
        let turns = "vis turn one; vis turn -c two --verify true --max-steps 9; vis turn -c three";
        assert_eq!(server.scratch().shell(turns).success().stderr, "");
        let [first, _, last] = &server.requests()[..] else { panic!("{wire:?}") };
        let [_, terms, _, _] = &last.user_texts()[..] else { panic!("{:?}", last.user_texts()) };
        assert!(terms.contains("`true` must pass") && terms.contains("at most 9 replies"), "{terms}");
        assert_eq!(first.system(), last.system());
    }
}
