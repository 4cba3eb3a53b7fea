//! Where the list of hosts comes from, and who cannot add to it.

use serde_json::json;

use crate::support::{ModelServer, Received, Reply, Served, Wire, wait_until};

fn model() -> ModelServer {
    ModelServer::answering(Wire::Chat, |_| Reply::text("done"))
}

/// The hosts that the system prompt lists.
fn told(request: &Received) -> Option<String> {
    Some(request.system().split_once("these hosts and no others: ")?.1.split_once(". ")?.0.to_owned())
}

fn last_told(server: &ModelServer) -> Option<String> {
    told(server.requests().last().unwrap())
}

#[test]
fn flags_add_to_the_setting_for_one_turn() {
    let server = model();
    let scratch = server.scratch();
    scratch.vis(&["turn", "go", "--allow-host", "A.test.:443,*.b.test", "--allow", "read"]).success();
    assert_eq!(last_told(&server).unwrap(), "a.test:443, *.b.test");
    assert_eq!(scratch.vis(&["turn", "-c", "go", "--json"]).success().json()["denied_hosts"], json!([]));
    assert_eq!(last_told(&server), None);
    scratch.vis(&["settings", "set", "sandbox.hosts", "[::1]:80, c.test"]).success();
    scratch.vis(&["turn", "-c", "go", "--allow-host", "a.test", "--allow-host", "c.test"]).success();
    assert_eq!(last_told(&server).unwrap(), "[::1]:80, c.test, a.test");
}

#[test]
fn the_setting_is_read_as_people_write_it() {
    let server = model();
    let scratch = server.scratch();
    for file in [
        "[sandbox]\nhosts = ['a.test', 'b.test:443']",
        "\u{feff}[Sandbox]\r\nHosts = 'A.TEST; b.test:443,'\r\n",
        "sandbox.hosts = '''\n  a.test\n\n  b.test:443\n'''",
        "sandbox.hosts = ['a.test', '', ' b.test:443 ']",
    ] {
        scratch.write(scratch.vis_home().join("settings.toml"), file);
        scratch.vis(&["turn", "go"]).success();
        assert_eq!(last_told(&server).unwrap(), "a.test, b.test:443", "{file}");
    }
    scratch.env("VIS_SANDBOX_HOSTS", r#"["c.test", "[::1]"]"#).vis(&["turn", "go"]).success();
    assert_eq!(last_told(&server).unwrap(), "c.test, [::1]");
}

#[test]
fn a_bad_host_stops_the_turn_before_it_starts() {
    let server = model();
    let scratch = server.scratch();
    scratch.vis(&["turn", "go", "--allow-host", "https://a.test/simple"]).exits(2).says("its host alone: a.test");
    scratch.vis(&["turn", "go", "--allow-host", "*"]).exits(2).says("--allow network");
    scratch.vis(&["turn", "go", "--allow-host", ""]).exits(2).says("empty");
    scratch
        .vis(&["settings", "set", "sandbox.hosts", "a.test, b.test:0"])
        .exits(2)
        .says("`b.test:0` has no valid port");
    scratch.write(scratch.vis_home().join("settings.toml"), "sandbox.hosts = ['https://me:word@a.test/']");
    let refused = scratch.vis(&["turn", "go"]).exits(2).says("settings.toml:1").says("its host alone: a.test");
    assert!(!refused.stderr.contains("me:word") && server.requests().is_empty());
}

#[test]
fn the_flag_is_warned_of_where_every_host_is_open() {
    let server = model();
    let scratch = server.scratch().env("VIS_SANDBOX_HOSTS", "a.test");
    for level in ["network", "all"] {
        scratch.vis(&["turn", "go", "--allow", level, "--allow-host", "b.test"]).success().says("limits nothing");
        assert_eq!(last_told(&server), None);
        assert_eq!(scratch.vis(&["turn", "go", "--allow", level, "--json"]).success().json()["warnings"], json!([]));
    }
}

#[test]
fn only_a_trusted_project_lists_hosts() {
    let server = model();
    let scratch = server.scratch();
    scratch.write(".vis/settings.toml", "sandbox.hosts = ['a.test']");
    scratch.vis(&["turn", "go"]).success().says("sandbox.hosts");
    assert_eq!(last_told(&server), None);
    scratch.vis(&["turn", "go", "--trust"]).success();
    assert_eq!(last_told(&server).unwrap(), "a.test");
}

#[test]
fn jobs_and_detached_turns_take_hosts() {
    let server = model();
    let scratch = server.scratch();
    for (job, hosts) in [
        (json!({"prompt": "one"}), "a.test"),
        (json!({"prompt": "two", "allow_hosts": ["b.test", "c.test"]}), "b.test, c.test"),
    ] {
        scratch.write("jobs.jsonl", job.to_string());
        scratch.vis(&["batch", "jobs.jsonl", "--allow-host", "a.test"]).success();
        assert_eq!(last_told(&server).unwrap(), hosts);
    }
    scratch.vis(&["turn", "go", "--detach", "--name", "later", "--allow-host", "d.test"]).success();
    scratch.vis(&["attach", "later"]).success();
    assert_eq!(last_told(&server).unwrap(), "d.test");
}

#[test]
fn a_sub_agent_has_its_parents_hosts() {
    let server = ModelServer::start([
        Reply::call("subagent", json!({"agent": "scout", "task": "look"})),
        Reply::text("looked"),
        Reply::text("done"),
    ]);
    let scratch = server.scratch();
    scratch.write(".vis/agents/scout.md", "---\nname: scout\ndescription: Looks\nallow: read\n---\nLook.");
    scratch.vis(&["turn", "go", "--trust", "--tools", "subagent,bash", "--allow-host", "a.test"]).success();
    let child = &server.requests()[1];
    assert_eq!((child.user_texts(), told(child).unwrap()), (vec!["look".to_owned()], "a.test".to_owned()));
}

#[test]
fn no_request_or_later_setting_adds_to_a_gateways_hosts() {
    let server = model();
    let scratch = server.scratch();
    let run = |served: &Served, body| {
        let asked = server.requests().len();
        served.expect(202, &format!("POST {}/turns", served.new_session()), body);
        wait_until("the model is asked", || server.requests().len() > asked);
        last_told(&server).unwrap()
    };
    let served = scratch.serve(&["--allow-host", "*.a.test"]);
    let turns = format!("POST {}/turns", served.new_session());
    served.expect(403, &turns, json!({"request": "go", "allow_hosts": ["b.test"]}));
    served.expect(400, &turns, json!({"request": "go", "allow_hosts": ["*"]}));
    scratch.vis(&["settings", "set", "sandbox.hosts", "b.test"]).success();
    assert_eq!(run(&served, json!({"request": "go", "allow_hosts": ["x.a.test"]})), "*.a.test, x.a.test");

    let open = scratch.serve(&["--allow", "network"]);
    assert_eq!(run(&open, json!({"request": "go", "allow": "write", "allow_hosts": ["c.test"]})), "b.test, c.test");
}
