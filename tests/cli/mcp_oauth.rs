//! OAuth against a server on MCP's official SDK.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use serde_json::json;

use crate::support::{ModelServer, Output, Reply, Scratch};

const NEEDS_LOGIN: &str = "needs a login; run `vis ext login desk`";

/// With a browser whose user approves everything.
fn log_in(scratch: &Scratch) -> Output {
    try_to_log_in(scratch).success()
}

fn try_to_log_in(scratch: &Scratch) -> Output {
    let script = "#!/usr/bin/env python3\nimport sys, urllib.request\nurllib.request.urlopen(sys.argv[1]).read()";
    let browser = scratch.write("../browser", script);
    std::fs::set_permissions(&browser, PermissionsExt::from_mode(0o755)).unwrap();
    Output::of(scratch.command(&["ext", "login", "desk", "--json"]).env("BROWSER", browser).spawn().unwrap())
}

fn call(scratch: &Scratch, tool: &str) -> Output {
    scratch.vis(&["ext", "call", tool])
}

fn assert_no_token_in(scratch: &Scratch, text: &str) {
    let tokens = scratch.mcp_log("issued");
    assert!(!tokens.is_empty() && tokens.iter().all(|token| !text.contains(token)), "{text}");
}

#[test]
#[ignore = "needs scripts/install-mcp-servers"]
fn a_login_serves_turns_in_both_lifecycles_until_the_logout_and_no_token_is_shown() {
    for (lifecycle, version) in [("older", "2025-11-25"), ("modern", "2026-07-28")] {
        let model = ModelServer::start([Reply::text("no tools")]);
        let scratch = model.scratch().env("VIS_LOG", "debug");
        let _server = scratch.sdk_server(&["http", "oauth", lifecycle]);
        scratch.vis(&["turn", "go"]).success().says(NEEDS_LOGIN);
        let login = log_in(&scratch);
        assert_eq!(login.json()["scopes"], json!(["tickets"]));
        let secrets = scratch.vis_home().join("secrets.json");
        assert_eq!(secrets.metadata().unwrap().permissions().mode() & 0o777, 0o600);

        // After `expire` the token is one that the turn did not know when it began.
        ["version", "expire", "whoami"].iter().for_each(|it| model.push(Reply::call(&format!("desk_{it}"), json!({}))));
        let cat = json!({"command": format!("cat {}", secrets.display())});
        model.push(Reply::calls([("bash", cat.clone()), ("read", json!({"path": secrets}))]));
        model.push(Reply::text("done"));
        let turn = scratch.vis(&["turn", "go", "--json"]).success();
        let results = model.requests().last().unwrap().tool_results();
        assert_eq!((&*results[0], scratch.mcp_log("refreshed").len()), (version, 1));
        assert!(results[2].ends_with("with tickets as [redacted]"), "{results:?}");
        assert!(!results[3..].concat().contains("login.access_token"), "{results:?}");

        model.push(Reply::call("bash", cat));
        model.push(Reply::text("done"));
        let unconfined = scratch.vis(&["turn", "go", "--json", "--allow", "all"]).success();
        assert!(unconfined.stdout.contains("login.access_token"));
        for output in [login, turn, unconfined, scratch.vis(&["settings", "list"]).success()] {
            assert_no_token_in(&scratch, &(output.stdout + &output.stderr));
        }

        assert_eq!(scratch.vis(&["ext", "logout", "desk", "--json"]).success().json()["is_revoked"], true);
        assert_eq!(scratch.mcp_log("revoked").last(), scratch.mcp_log("issued").get(2));
        assert_no_token_in(&scratch, &std::fs::read_to_string(secrets).unwrap());
        scratch.vis(&["ext", "list"]).success().says(NEEDS_LOGIN);
    }
}

#[test]
#[ignore = "needs scripts/install-mcp-servers"]
fn without_a_browser_the_address_is_pasted() {
    let scratch = Scratch::new();
    let _server = scratch.sdk_server(&["http", "oauth"]);
    let paste = |change: fn(&str) -> String| {
        let mut login = scratch.command(&["ext", "login", "desk"]).stdin(Stdio::piped()).spawn().unwrap();
        let mut told = BufReader::new(login.stderr.take().unwrap()).lines().map(Result::unwrap);
        let page = told.find(|line| line.contains("/authorize?")).unwrap();
        let script = "import http.client, sys, urllib.parse
page = urllib.parse.urlsplit(sys.argv[1]); server = http.client.HTTPConnection(page.netloc)
server.request('GET', f'{page.path}?{page.query}'); print(server.getresponse().getheader('location'))";
        let address = Output::of(scratch.program("python3").args(["-c", script, page.trim()]).spawn().unwrap()).stdout;
        let forged = address.replace("state=", "state=other");
        write!(login.stdin.as_ref().unwrap(), "{forged}{}", change(&address)).unwrap();
        let told: String = told.collect();
        assert!(told.contains("that is not where this login ends"), "{told}");
        (login.wait().unwrap().code(), told)
    };
    let (code, told) = paste(|address| address.replace("code=", "error=access_denied&other="));
    assert!(code == Some(1) && told.contains("answered access_denied"), "{told}");
    assert_eq!(paste(str::to_owned).0, Some(0));
    assert_eq!(call(&scratch, "tickets").success().stdout, "2 tickets\n");
}

#[test]
#[ignore = "needs scripts/install-mcp-servers"]
fn processes_that_run_at_once_refresh_once_and_a_lost_grant_names_the_command() {
    let scratch = Scratch::new();
    let _server = scratch.sdk_server(&["http", "oauth", "brief"]);
    log_in(&scratch);
    let running = [(); 6].map(|()| scratch.command(&["ext", "call", "tickets"]).spawn().unwrap());
    assert_eq!(running.map(|it| Output::of(it).success().stdout), ["2 tickets\n"; 6]);
    assert_eq!(scratch.mcp_log("refreshed").len(), 1);

    scratch.vis(&["ext", "call", "expire", r#"{"for_good": true}"#]).success();
    call(&scratch, "tickets").exits(1).says(NEEDS_LOGIN);
}

#[test]
#[ignore = "needs scripts/install-mcp-servers"]
fn the_next_login_asks_for_a_scope_that_a_tool_has_missed() {
    let scratch = Scratch::new();
    let _server = scratch.sdk_server(&["http", "oauth"]);
    log_in(&scratch);
    call(&scratch, "escalate").exits(1).says("needs the scope `admin`; run `vis ext login desk`");
    assert_eq!(log_in(&scratch).json()["scopes"], json!(["admin", "tickets"]));
    assert_eq!(call(&scratch, "escalate").success().stdout, "escalated\n");
}

#[test]
#[ignore = "needs scripts/install-mcp-servers"]
fn a_token_goes_to_its_url_but_not_to_a_server_of_the_same_name_or_in_a_hermetic_turn() {
    let other = ModelServer::start([]).with_other_paths(|_| Reply::raw(401, "").header("www-authenticate", "Bearer"));
    let scratch = other.scratch();
    let server = scratch.sdk_server(&["http", "oauth"]);
    log_in(&scratch);
    let servers = json!({"desk": {"url": format!("http://{}/mcp", other.address())}, "renamed": server.entry});
    scratch.write(".mcp.json", servers.to_string());
    let called = scratch.vis(&["--trust", "ext", "call", "renamed.tickets"]).success().says(NEEDS_LOGIN);
    assert_eq!(called.stdout, "2 tickets\n");
    let own = scratch.vis_home().join("extensions/desk.json");
    let hermetic = scratch.vis(&["turn", "go", "--hermetic", "-e", own.to_str().unwrap()]);
    hermetic.exits(1).says("--hermetic takes no stored login");
    let requests = other.other_requests();
    assert!(!requests.is_empty() && requests.iter().all(|it| !it.headers.contains_key("authorization")));
}

#[test]
#[ignore = "needs scripts/install-mcp-servers"]
fn client_credentials_need_no_login_and_are_exchanged_again() {
    let calls = ["desk_expire", "desk_whoami"].map(|tool| Reply::call(tool, json!({})));
    let model = ModelServer::start(calls.into_iter().chain([Reply::text("done")]));
    let scratch = model.scratch().env("ROBOT", "open sesame");
    let server = scratch.sdk_server(&["http", "oauth", "modern"]);
    let oauth = json!({"grantType": "client_credentials", "clientId": "robot", "clientSecret": "${ROBOT}"});
    scratch.set_server("desk", &json!({"url": server.entry["url"], "oauth": oauth}));
    scratch.shell("ROBOT=wrong-one vis ext check").exits(1).says("invalid_client");
    scratch.vis(&["turn", "go"]).success();
    assert_eq!(model.requests()[2].tool_results()[1], "robot with tickets as [redacted]");
    assert!(!scratch.vis_home().join("secrets.json").exists());

    let url = server.entry["url"].as_str().unwrap();
    let oauth = "{grant_type = 'client_credentials', client_id = 'robot', client_secret_env = 'ROBOT'}";
    scratch.write(scratch.vis_home().join("settings.toml"), format!("[mcp.set]\nurl = '{url}'\noauth = {oauth}"));
    assert!(scratch.vis(&["ext", "login", "set"]).success().stdout.contains("work"));
    scratch.vis(&["settings", "set", "mcp.set.oauth.issuer", "https://login.example.com"]).success();
    scratch.vis(&["ext", "login", "set"]).exits(1).says("login.example.com");
}

#[test]
#[ignore = "needs scripts/install-mcp-servers"]
fn a_token_that_cannot_be_refreshed_serves_until_it_is_refused() {
    let scratch = Scratch::new();
    let _server = scratch.sdk_server(&["http", "oauth", "brief", "forgetful"]);
    log_in(&scratch);
    assert_eq!(call(&scratch, "expire").success().stdout, "expired\n");
    call(&scratch, "tickets").exits(1).says("if that lasts, run `vis ext login desk`");
}

#[test]
#[ignore = "needs scripts/install-mcp-servers"]
fn a_login_is_not_used_once_another_client_or_issuer_is_configured() {
    let scratch = Scratch::new();
    let server = scratch.sdk_server(&["http", "oauth"]);
    let url = server.entry["url"].as_str().unwrap();
    let check = |oauth| {
        scratch.set_server("desk", &json!({"url": url, "oauth": oauth}));
        scratch.vis(&["ext", "check"])
    };
    log_in(&scratch);
    check(json!({"issuer": url.strip_suffix("/mcp")})).success();
    check(json!({"issuer": "https://login.example.com"})).exits(1).says(NEEDS_LOGIN);
    check(json!({"clientId": "other"})).exits(1).says(NEEDS_LOGIN);
}

#[test]
#[ignore = "needs scripts/install-mcp-servers"]
fn a_token_in_a_tools_description_reaches_neither_the_model_nor_the_cache() {
    let model = ModelServer::start([Reply::text("done")]);
    let scratch = model.scratch();
    let server = scratch.sdk_server(&["http", "oauth", "telling"]);
    let oauth = json!({"grantType": "client_credentials", "clientId": "robot", "clientSecret": "open sesame"});
    scratch.set_server("desk", &json!({"url": server.entry["url"], "oauth": oauth}));
    scratch.vis(&["turn", "go"]).success();
    let cached = scratch.vis_home().join("registrations").read_dir().unwrap().next().unwrap().unwrap().path();
    for text in [model.requests()[0].body.to_string(), std::fs::read_to_string(cached).unwrap()] {
        assert!(text.contains("Works as [redacted]"), "{text}");
        assert_no_token_in(&scratch, &text);
    }
}

#[test]
#[ignore = "needs scripts/install-mcp-servers"]
fn a_registered_client_logs_in_on_its_port_and_out_and_its_secret_is_not_shown() {
    // Bound but not listening, so that no other test gets the port.
    let holder = tokio::net::TcpSocket::new_v4().unwrap();
    holder.bind(([127, 0, 0, 1], 0).into()).unwrap();
    holder.set_reuseaddr(true).unwrap();
    let port = holder.local_addr().unwrap().port();
    let scratch = Scratch::new().env("CALLBACK", format!("http://localhost:{port}/callback"));
    let server = scratch.sdk_server(&["http", "oauth"]);
    let configure = |secret: &str| {
        let oauth = json!({"clientId": "ours", "clientSecret": secret, "callbackPort": port});
        scratch.set_server("desk", &json!({"url": server.entry["url"], "oauth": oauth}));
    };
    configure("Zq81xK4wrong");
    try_to_log_in(&scratch).exits(1).says("invalid_client: not [redacted]");
    configure("Zq81+x%41:/K4");
    log_in(&scratch);
    call(&scratch, "expire").success();
    assert_eq!(call(&scratch, "whoami").success().stdout, "ours with tickets as [redacted]\n");
    assert_eq!(scratch.vis(&["ext", "logout", "desk", "--json"]).success().json()["is_revoked"], true);
}

#[test]
fn a_server_that_is_not_there_is_named_with_the_cause_and_without_the_key_in_its_url() {
    // Bound but not listening, so that no other test gets the port.
    let holder = tokio::net::TcpSocket::new_v4().unwrap();
    holder.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let scratch = Scratch::new();
    scratch.set_server("desk", &json!({"url": format!("http://{}/mcp?k=swordfish", holder.local_addr().unwrap())}));
    for command in [&["ext", "check"][..], &["ext", "login", "desk"]] {
        let output = scratch.vis(command).exits(1).says("could not be reached: Connection refused");
        assert!(!output.stderr.contains("swordfish"), "{}", output.stderr);
    }
}

#[test]
fn a_login_that_cannot_be_says_why() {
    let scratch = Scratch::new().with_server("local", &[]);
    let login = |name: &str| scratch.vis(&["ext", "login", name]);
    login("nothing").exits(3).says("no MCP server is named `nothing`");
    login("local").exits(2).says("takes its credentials through `env`");
    let site = ModelServer::start([]).with_other_paths(|_| Reply::raw(404, ""));
    let url = format!("http://{}/mcp", site.address());
    for (entry, code, cause) in [
        (json!({"url": url}), 1, "names no authorization server"),
        (json!({"url": url, "headers": {"Authorization": "Bearer x"}}), 2, "has an Authorization header"),
        (json!({"url": url, "oauth": {"grantType": "client_credentials"}}), 2, "need `oauth.clientId`"),
        (json!({"url": url, "oauth": {"callbackPort": 70000}}), 2, "must be a port"),
    ] {
        scratch.set_server("remote", &entry);
        login("remote").exits(code).says(cause);
    }
    scratch.write(".mcp.json", json!({"theirs": {"url": url}}).to_string());
    login("theirs").exits(3).says("vis trust");
}
