//! `VIS_LOG`

use serde_json::json;

use crate::support::{ModelServer, Reply, Scratch, made_up};

#[test]
fn the_log_shows_requests_retries_hosts_and_the_sandbox_on_stderr_without_secrets() {
    let (key, in_file, in_upload) = (made_up(1, 40), made_up(2, 24), made_up(3, 24));
    let server = ModelServer::start([
        Reply::error(503, &format!("overloaded, for {key}\n::error::forged")),
        Reply::call("write", json!({"path": format!("/etc/{in_file}/{in_upload}"), "content": "x"})),
        Reply::call("bash", json!({"command": "true"})),
        Reply::text("the answer"),
    ]);
    let scratch = server.scratch().with_server("lab", &[]).env("VIS_API_KEY", &key).env("VIS_LOG", "DEBUG");
    scratch.write(".env", format!("DB_PASSWORD={in_file}\n"));
    scratch.write("../prod.env", format!("API_TOKEN={in_upload}\n"));
    let output = scratch.vis(&["turn", "a private prompt", "-f", "../prod.env"]).success();
    assert_eq!(output.stdout, "the answer\n");
    for module in ["vis::provider", "vis::ext", "vis::sandbox", "vis::process", "vis::turn"] {
        assert!(output.stderr.contains(&format!("DEBUG {module}")), "{module}: {}", output.stderr);
    }
    assert!(output.stderr.lines().any(|line| line.contains("DEBUG") && line.contains("503")), "{}", output.stderr);
    for private in [&key, &in_file, &in_upload, "a private prompt", "the answer", "\n::error::", "hyper"] {
        assert!(!output.stderr.contains(private), "{private}: {}", output.stderr);
    }
}

#[test]
fn a_wrong_level_is_refused_and_off_logs_nothing() {
    Scratch::new().env("VIS_LOG", "loud").vis(&["sessions", "list"]).exits(2).says("VIS_LOG cannot be `loud`");
    assert_eq!(Scratch::new().env("VIS_LOG", "off").vis(&["sessions", "list"]).success().stderr, "");
}
