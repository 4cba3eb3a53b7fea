//! `vis sessions list`, `turns` and `usage`

use serde_json::{Value, json};

use crate::support::{ModelServer, Reply, Scratch, Wire};

fn sessions(scratch: &Scratch, args: &[&str], filter: &str) -> Value {
    scratch.vis(&[&["sessions"], args, &["--jq", filter]].concat()).success().json()
}

/// At these prices, each reply of [`paid`] costs a dollar.
fn priced(server: &ModelServer) -> Scratch {
    let scratch = server.scratch();
    let prices = "[providers.openai-compatible.models.mock]\nprice = { input = 500, output = 5000 }\n";
    scratch.write(scratch.vis_home().join("settings.toml"), prices);
    scratch
}

fn paid(reply: Reply) -> Reply {
    reply.usage(1000, 100)
}

#[test]
fn with_no_store_every_list_is_empty_and_none_is_made() {
    let scratch = Scratch::new();
    for args in [&["list"][..], &["turns"], &["usage"], &["search", "x"], &["prune", "--older-than", "1d", "--yes"]] {
        assert_eq!(scratch.vis(&[&["sessions", "--json"], args].concat()).success().stdout, "[]\n");
        assert_eq!(scratch.vis(&[&["sessions"], args].concat()).success().stdout, "");
    }
    assert!(!scratch.vis_home().exists());
}

#[test]
fn sessions_are_listed_by_latest_activity_and_filtered() {
    let server = ModelServer::answering(Wire::Chat, |_| Reply::text("ok"));
    let scratch = server.scratch();
    scratch.vis(&["turn", "--group", "g", "--name", "a", "first\nand more"]).success();
    scratch.vis(&["-C", "../tmp", "turn", "--group", "g", "elsewhere"]).success();
    let last = scratch.vis(&["turn", "--json", "--title", "a\tb", "third"]).success().json();
    scratch.vis(&["turn", "-s", "a", "again"]).success();

    let titles = |args: &[&str]| sessions(&scratch, &[&["list"], args].concat(), "map(.title)");
    assert_eq!(titles(&[]), json!(["first", "a\tb", "elsewhere"]));
    assert_eq!(titles(&["--here"]), json!(["first", "a\tb"]));
    assert_eq!(titles(&["--group", "g"]), json!(["first", "elsewhere"]));
    assert_eq!(titles(&["--group", "g", "--here", "--channel", "cli"]), json!(["first"]));
    assert_eq!(titles(&["--channel", "pi"]), json!([]));
    assert_eq!(titles(&["--since", &last["completed_at"].to_string()]), json!(["first", "a\tb"]));
    assert_eq!(titles(&["--after", "a", "--limit", "1"]), json!(["a\tb"]));
    let row = format!("{}\t{}\tcompleted\t1\t\t\ta\\tb\n", last["session_id"].as_str().unwrap(), last["completed_at"]);
    assert_eq!(scratch.vis(&["sessions", "list", "--after", "a", "-n", "1"]).success().stdout, row);
    scratch.vis(&["sessions", "list", "--since", "lately"]).exits(2).says("7d");
}

#[test]
fn only_a_list_with_no_bounds_is_cut_and_it_says_so() {
    let server = ModelServer::answering(Wire::Chat, |_| Reply::text("ok"));
    let scratch = server.scratch();
    for number in 0..22 {
        scratch.vis(&["turn", &number.to_string()]).success();
    }
    for (command, text) in [("list", "map(.title)"), ("turns", "map(.request)")] {
        let cut = scratch.vis(&["sessions", command, "--json"]).success().says("showing the first 20");
        assert_eq!(cut.json().as_array().unwrap().len(), 20);
        let after = cut.stderr.split("--after ").nth(1).unwrap().split(',').next().unwrap();
        assert_eq!(sessions(&scratch, &[command, "--after", after], text), json!(["1", "0"]));
        assert_eq!(sessions(&scratch, &[command, "--all"], "length"), 22);
    }
    for bound in [["--since", "7d"], ["--status", "Completed"]] {
        let whole = scratch.vis(&[&["sessions", "turns"], &bound[..]].concat()).success();
        assert_eq!((whole.stdout.lines().count(), &*whole.stderr), (22, ""));
    }
}

#[test]
fn every_attempt_is_counted_once_and_a_fork_adds_nothing() {
    let server = ModelServer::start([Reply::text("cut").truncated(), Reply::text("ok"), Reply::text("ok")].map(paid));
    let scratch = priced(&server);
    let retried = ["turn", "--name", "s", "--idempotency-key", "k", "go"];
    scratch.vis(&retried).exits(1);
    scratch.vis(&retried).success();
    scratch.vis(&["sessions", "fork", "s", "--name", "f"]).success();
    let last = scratch.vis(&["turn", "-s", "f", "--json", "more"]).success().json();

    assert_eq!(sessions(&scratch, &["turns"], "map(.status)"), json!(["completed", "completed", "failed"]));
    assert_eq!(sessions(&scratch, &["turns", "--since", "7d", "--status", "failed"], "map(.cost_usd) | add"), 1.0);
    assert_eq!(scratch.vis(&["sessions", "turns", "f", "--json"]).success().json(), json!([last]));
    assert_eq!(sessions(&scratch, &["turns", "--status", "running"], "."), json!([]));
    assert_eq!(sessions(&scratch, &["list"], "map([.turn_count, .cost_usd])"), json!([[2, 1.0], [1, 2.0]]));
    let tokens = json!({"input": 3000, "cached": 0, "output": 300, "reasoning": 0});
    assert_eq!(
        sessions(&scratch, &["usage", "--by", "model"], "."),
        json!([{"key": "openai-compatible/mock", "turn_count": 3, "tokens": tokens, "cost_usd": 3.0, "unpriced_turn_count": 0}])
    );
}

#[test]
fn usage_is_by_local_day_or_workspace_and_tells_what_has_no_price() {
    let server = ModelServer::answering(Wire::Chat, |_| paid(Reply::text("ok")));
    let scratch = priced(&server);
    scratch.vis(&["turn", "one"]).success();
    let last =
        scratch.vis(&["-C", "../tmp", "turn", "-m", "openai-compatible/other", "--json", "two"]).success().json();
    assert_eq!(
        sessions(&scratch, &["usage", "--by", "workspace"], "map([.key, .cost_usd, .unpriced_turn_count])"),
        json!([[scratch.work(), 1.0, 0], [scratch.root().join("tmp"), null, 1]])
    );
    let (time, mut scratch) = (last["created_at"].as_i64().unwrap(), scratch);
    for (zone, hours) in [("EAST-13", 13), ("WEST12", -12)] {
        scratch = scratch.env("TZ", zone);
        let day = jiff::Timestamp::from_millisecond(time + hours * 3_600_000).unwrap().strftime("%Y-%m-%d");
        let rows = sessions(&scratch, &["usage", "--since", &time.to_string()], "map([.key, .turn_count])");
        assert_eq!(rows, json!([[day.to_string(), 1]]));
    }
}
