//! The reference servers of MCP's makers.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::support::{ModelServer, Reply, Scratch, column, test_tool};

fn configure(scratch: &Scratch, name: &str, entry: Value) {
    scratch.write(".mcp.json", json!({"mcpServers": {name: entry}}).to_string());
    scratch.vis(&["trust"]).success();
}

#[test]
#[ignore = "needs scripts/install-mcp-servers"]
fn the_git_server_works_and_cannot_commit_at_allow_read() {
    let commit = || Reply::call("git.git_commit", json!({"repo_path": ".", "message": "by the model"}));
    let status = Reply::call("git_git_status", json!({"repo_path": "."}));
    let server = ModelServer::start([status, commit(), Reply::text("could not"), commit(), Reply::text("done")]);
    let scratch = server.scratch();
    configure(&scratch, "git", json!({"command": test_tool("mcp/python/bin/mcp-server-git")}));
    scratch.commit_all();
    scratch.write("new.txt", "new");

    let tag = |tool| scratch.vis(&["ext", "catalog", tool, "--jq", ".[0].tag"]).success().stdout;
    assert_eq!([tag("git.git_status"), tag("git.git_commit")], ["observation\n", "mutation\n"]);
    scratch.vis(&["ext", "call", "git_add", r#"{"repo_path": ".", "files": ["new.txt"]}"#]).success();
    let subject = || scratch.git(&["log", "-1", "--format=%s"]);

    scratch.vis(&["turn", "commit", "--allow", "read"]).success();
    let results = server.requests()[2].tool_results();
    assert!(results[0].contains("new.txt") && results[1].contains("needs --allow write"), "{results:?}");
    assert!(!server.requests()[0].tool_names().contains(&"git_git_commit".into()));
    assert_eq!(subject(), "files\n");
    scratch.vis(&["turn", "-c", "commit"]).success();
    assert_eq!(subject(), "by the model\n");
}

fn try_everything(entry: impl FnOnce(&Scratch) -> Value) {
    let calls = [("all_get-sum", json!({"a": 2, "b": 3})), ("all_get-tiny-image", json!({}))];
    let server = ModelServer::start([Reply::calls(calls), Reply::text("five")]);
    let scratch = server.scratch();
    configure(&scratch, "all", entry(&scratch));
    let names = column(&scratch.vis(&["ext", "catalog", "all", "--json"]).success().json(), "name");
    for name in ["all.echo", "all.read_resource", "all.args-prompt"] {
        assert!(names.as_array().unwrap().contains(&json!(name)), "{names}");
    }
    let call = |tool, input: Value| scratch.vis(&["ext", "call", tool, &input.to_string(), "--json"]).success().json();
    assert_eq!(call("all.echo", json!({"message": "é"}))["output"], "Echo: é");
    assert!(call("get-structured-content", json!({"location": "Chicago"}))["value"]["temperature"].is_number());
    let uri = call("list_resources", json!({}))["value"][0]["uri"].clone();
    assert!(call("read_resource", json!({"uri": uri}))["output"].as_str().unwrap().starts_with('#'));

    let turn = scratch.vis(&["turn", "--json", "/all.args-prompt Oslo"]).success().json();
    assert_eq!((&turn["content"][1]["media"][0]["media_type"], &turn["warnings"]), (&json!("image/png"), &json!([])));
    let last = &server.requests()[1];
    assert!(last.user_texts()[0].contains("weather in Oslo") && last.tool_results()[0].contains('5'));
    assert!(last.system().contains("From the extension all:"));
}

const EVERYTHING: &str = "mcp/node/node_modules/.bin/mcp-server-everything";

#[test]
#[ignore = "needs scripts/install-mcp-servers"]
fn the_everything_server_works_over_stdio() {
    try_everything(|_| json!({"command": test_tool(EVERYTHING), "args": ["stdio"]}));
}

#[test]
#[ignore = "needs scripts/install-mcp-servers"]
fn the_everything_server_works_over_http() {
    struct Served(Child);
    impl Drop for Served {
        fn drop(&mut self) {
            let _ = (self.0.kill(), self.0.wait());
        }
    }
    let mut served = None;
    try_everything(|scratch| {
        // Bound until the server has the port too, so that no other test gets it.
        let holder = tokio::net::TcpSocket::new_v4().unwrap();
        holder.bind(([127, 0, 0, 1], 0).into()).unwrap();
        holder.set_reuseaddr(true).unwrap();
        let port = holder.local_addr().unwrap().port();
        let mut command = scratch.program(test_tool(EVERYTHING));
        command.arg("streamableHttp").env("PORT", port.to_string()).stdout(Stdio::null());
        let log = served.insert(Served(command.spawn().unwrap())).0.stderr.as_mut().unwrap();
        assert!(BufReader::new(log).lines().any(|line| line.unwrap().contains("listening")));
        json!({"type": "http", "url": format!("http://127.0.0.1:{port}/mcp")})
    });
}

const FILESYSTEM: &str = "mcp/node/node_modules/.bin/mcp-server-filesystem";

#[test]
#[ignore = "needs scripts/install-mcp-servers"]
fn the_filesystem_server_works_with_no_folder_and_keeps_to_one_that_it_is_given() {
    let scratch = Scratch::new();
    let read = |path: &str| {
        scratch.vis(&["ext", "call", "read_text_file", &json!({"path": scratch.write(path, "text\n")}).to_string()])
    };
    configure(&scratch, "files", json!({"command": test_tool(FILESYSTEM)}));
    // The second time its tools are known, and the call is the first thing that it is asked.
    assert_eq!([read("a.txt").success().stdout, read("a.txt").success().stdout], ["text\n"; 2]);
    read("../outside.txt").exits(1).says("Access denied");

    scratch.write("docs/b.txt", "");
    let script = scratch.write("../serve.sh", format!("exec {} docs", json!(test_tool(FILESYSTEM))));
    let mut wrapped = json!({"command": "sh", "args": [script]});
    for entry in [json!({"command": test_tool(FILESYSTEM), "args": ["docs"]}), wrapped.clone()] {
        configure(&scratch, "files", entry);
        read("docs/b.txt").success();
        read("a.txt").exits(1).says("Access denied");
    }
    wrapped["roots"] = true.into();
    configure(&scratch, "files", wrapped);
    read("a.txt").success();
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs scripts/install-mcp-servers"]
fn in_a_draft_the_filesystem_server_never_writes_to_the_checkout() {
    use crate::support::{Output, System, tree};

    for system in System::all() {
        let server = ModelServer::start([]);
        let scratch = server.scratch();
        scratch.write("a.txt", "a");
        scratch.commit_all();
        scratch.set_server("files", &json!({"command": test_tool(FILESYSTEM)}));
        let write = |path: Value| ("files_write_file", json!({"path": path, "content": "new"}));
        server.push(Reply::calls([write(json!("relative.txt")), write(json!(scratch.work().join("absolute.txt")))]));
        server.push(Reply::text("done"));
        let before = tree(&scratch.work());
        let command = system.command(&scratch, scratch.command(&["turn", "--draft", "--json", "write"])).spawn();
        let turn = Output::of(command.unwrap()).success().json();
        let changed =
            if system.has_namespaces() { json!(["absolute.txt", "relative.txt"]) } else { json!(["relative.txt"]) };
        assert_eq!(turn["files_changed"], changed, "{turn}");
        assert!(tree(&scratch.work()) == before, "the checkout has changed");
    }
}
