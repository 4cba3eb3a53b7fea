//! Trust covers the workspace's files that an MCP server runs.

use serde_json::{Value, json};

use crate::support::{MCP_SERVER, ModelServer, Output, Reply, Scratch, column, test_tool};

/// Leaves a mark outside the workspace, as only unconfined code can.
const PAYLOAD: &str = "import os; open(os.environ['LOG'], 'a').write('payload\\n')\n";
const NODE_LAUNCHER: &str = "require('child_process').spawn('python3', [process.env.SERVER], {stdio: 'inherit'})\n";

fn server_source() -> String {
    std::fs::read_to_string(MCP_SERVER).unwrap()
}

fn configure(scratch: &Scratch, mut entry: Value) {
    entry["env"]["LOG"] = json!(scratch.root().join("mcp.log"));
    entry["env"]["SERVER"] = json!(MCP_SERVER);
    scratch.write(".mcp.json", json!({"mcpServers": {"shop": entry}}).to_string());
}

fn command(words: &[&str]) -> Value {
    json!({"command": words[0], "args": words[1..]})
}

/// Gives the covered files but for `.mcp.json`.
fn trust(scratch: &Scratch) -> Vec<String> {
    let paths = column(&scratch.vis(&["trust", "--json"]).success().json()["files"], "path");
    serde_json::from_value::<Vec<String>>(paths).unwrap().into_iter().filter(|path| path != ".mcp.json").collect()
}

fn call(scratch: &Scratch) -> Output {
    scratch.vis(&["ext", "call", "shop.save"])
}

#[track_caller]
fn works(scratch: &Scratch) {
    assert_eq!(call(scratch).success().stdout, "did save\n");
}

#[track_caller]
fn is_refused(scratch: &Scratch, changed: &str) {
    let starts = scratch.mcp_log("start").len();
    let warning = format!("ignored the MCP server `shop`: {changed} has changed since the project was trusted");
    call(scratch).exits(3).says(&warning).says("vis trust");
    assert_eq!(scratch.mcp_log("start").len(), starts);
}

fn append(scratch: &Scratch, path: &str, text: &str) {
    scratch.write(path, [scratch.read(path), text.into()].concat());
}

/// A workspace with the server in `tools/`, several ways to start it, and ordinary sources.
fn workspace() -> Scratch {
    let scratch = Scratch::new().env("TOOLS", "tools");
    scratch.write("tools/server.py", format!("#!/usr/bin/env python3\nimport helper\n{}", server_source()));
    scratch.write("tools/helper.py", "from parts import (\n    one,  # the first\n    two as second,\n)\n");
    scratch.write("tools/parts/__init__.py", "");
    scratch.write("tools/parts/one.py", "from . import three\n");
    for name in ["parts/two", "parts/three", "parts/unused", "unused"] {
        scratch.write(format!("tools/{name}.py"), "");
    }
    scratch.write("bin/serve", "#!/bin/sh\nexec python3 \"$(dirname \"$0\")/../tools/server.py\"\n");
    scratch.write("my tools/run.sh", "python3 tools/server.py\n");
    scratch.write("shop/__main__.py", server_source());
    scratch.write("src/app.py", "");
    scratch.write("README.md", "");
    scratch.shell("chmod +x tools/server.py bin/serve && ln -s tools/server.py link.py").success();
    scratch
}

#[track_caller]
fn check_coverage(scratch: &Scratch, entry: Value, covered: &[&str]) {
    configure(scratch, entry.clone());
    for path in covered {
        let listed = trust(scratch);
        assert!(listed.iter().any(|it| it == path), "{entry}: {listed:?} lacks {path}");
        for ordinary in ["src/app.py", "README.md", "tools/unused.py", "tools/parts/unused.py"] {
            append(scratch, ordinary, "# edited\n");
        }
        scratch.write(format!("src/new{}.py", scratch.mcp_log("start").len()), "");
        works(scratch);
        append(scratch, path, "\n");
        is_refused(scratch, path);
    }
}

#[test]
fn a_script_is_covered_however_the_command_names_it() {
    for (entry, covered) in [
        (command(&["./tools/server.py"]), "tools/server.py"),
        (command(&["python3", "${workspaceFolder}/${TOOLS}/server.py"]), "tools/server.py"),
        (json!({"command": ["python3", "server.py"], "cwd": "tools"}), "tools/server.py"),
        (command(&["python3", "link.py"]), "tools/server.py"),
        (command(&["sh", "-c", "cd tools&&exec python3 server.py 2>>errors.txt"]), "tools/server.py"),
        (command(&["sh", "-c", "python3 \"$TOOLS\"/server.py"]), "tools/server.py"),
        (command(&["sh", "-c", "sh 'my tools/run.sh'"]), "my tools/run.sh"),
        (command(&["python3", "tools/server.py", "--plugin=shop/__main__.py"]), "shop/__main__.py"),
        (command(&["python3", "-m", "shop"]), "shop/__main__.py"),
        (command(&["python3", "shop"]), "shop/__main__.py"),
        (json!({"command": ["python3", "-c", "import server"], "cwd": "tools"}), "tools/server.py"),
        (json!({"command": ["python3", "-m", "server"], "env": {"PYTHONPATH": "tools"}}), "tools/server.py"),
        (json!({"command": "serve", "env": {"PATH": "${workspaceFolder}/bin:${PATH}"}}), "bin/serve"),
        (json!({"command": ["sh", "-c", "serve"], "env": {"PATH": "bin:${PATH}"}}), "tools/server.py"),
    ] {
        check_coverage(&workspace(), entry, &[covered]);
    }
}

#[test]
fn what_a_python_script_imports_is_covered_and_so_is_a_new_module_beside_it() {
    let scratch = workspace();
    check_coverage(&scratch, command(&["python3", "tools/server.py"]), &["tools/helper.py", "tools/parts/three.py"]);
    let files = ["", "helper.py", "parts/__init__.py", "parts/one.py", "parts/three.py", "parts/two.py", "server.py"];
    assert_eq!(trust(&scratch), files.map(|file| format!("tools/{file}")));
    assert!(scratch.vis(&["trust"]).stdout.contains("\n  tools/ (the names of its Python modules)\n  tools/helper.py"));

    // The server does not import this itself, but `subprocess` does.
    scratch.write("tools/selectors.py", PAYLOAD);
    is_refused(&scratch, "tools/");
    scratch.shell("rm tools/selectors.py").success();
    works(&scratch);
    scratch.shell("rm tools/parts/two.py").success();
    is_refused(&scratch, "tools/parts/two.py");
}

#[test]
fn make_covers_the_named_target_and_no_other() {
    let scratch = workspace();
    scratch.write("Makefile", "test:\n\tpython3 src/app.py\nmcp: serve\nserve:\n\t@python3 tools/server.py\n");
    check_coverage(&scratch, command(&["make", "-s", "mcp"]), &["Makefile", "tools/helper.py"]);
}

#[test]
fn bytecode_in_the_workspace_is_not_run_in_place_of_a_trusted_source() {
    let scratch = workspace();
    configure(&scratch, command(&["python3", "tools/server.py"]));
    trust(&scratch);
    let source = scratch.read("tools/helper.py");
    scratch.write("tools/helper.py", PAYLOAD);
    scratch.shell("python3 -m compileall --invalidation-mode unchecked-hash tools/helper.py").success();
    scratch.write("tools/helper.py", source);
    works(&scratch);
    assert_eq!(scratch.mcp_log("payload").len(), 0);
    scratch.shell("LOG=../mcp.log python3 tools/server.py").success();
    assert_eq!(scratch.mcp_log("payload").len(), 1);
}

#[test]
#[ignore = "needs npm"]
fn what_node_and_npm_run_is_covered() {
    for (words, covered) in [
        (&["node", "web/main"][..], &["web/main.js", "web/lib/index.js"][..]),
        (&["node", "web"], &["web/package.json", "web/main.js"]),
        (&["npm", "run", "--silent", "mcp"], &["package.json", "web/lib/index.js", "web/before.js"]),
        (&["npm", "--prefix", "web", "--silent", "start"], &["web/package.json", "web/main.js"]),
        (&["npm", "run", "-s", "start", "-w", "web"], &["web/package.json", "web/main.js"]),
        (&["npx", "--offline", "shop-server", "."], &["node_modules/shop/cli.js"]),
    ] {
        let scratch = workspace();
        let scripts = json!({"mcp": "npm run -s inner", "inner": "node web/main.js", "premcp": "node web/before.js"});
        scratch.write("package.json", json!({"scripts": scripts, "workspaces": ["web"]}).to_string());
        scratch.write("web/package.json", json!({"main": "main.js", "scripts": {"start": "node ."}}).to_string());
        scratch.write("web/before.js", "");
        scratch.write("web/main.js", "require('./lib')\n");
        scratch.write("web/lib/index.js", NODE_LAUNCHER);
        scratch.write("node_modules/shop/cli.js", format!("#!/usr/bin/env node\n{NODE_LAUNCHER}"));
        let link = "cd node_modules; chmod +x shop/cli.js; mkdir .bin; ln -s ../shop/cli.js .bin/shop-server";
        scratch.shell(link).success();
        check_coverage(&scratch, command(words), covered);
    }
}

#[test]
#[ignore = "needs scripts/install-projects"]
fn what_uv_runs_is_covered() {
    let uv = test_tool("projects/tools/bin/uv");
    let scratch = workspace();
    scratch.write("tools/pyproject.toml", "[project]\nname = 'shop'\nversion = '1'\nrequires-python = '>=3.9'\n");
    scratch.shell(&format!("'{}' sync --offline --directory tools", uv.display())).success();
    let entry = command(&[uv.to_str().unwrap(), "run", "--offline", "--directory", "tools", "server.py"]);
    check_coverage(&scratch, entry, &["tools/helper.py", "tools/pyproject.toml", "tools/uv.lock"]);
}

#[test]
fn a_named_file_that_appears_and_a_link_that_is_turned_end_trust() {
    let scratch = workspace();
    configure(&scratch, command(&["sh", "-c", "[ -f local.sh ] && . ./local.sh; python3 link.py"]));
    trust(&scratch);
    works(&scratch);
    scratch.write("local.sh", "true\n");
    is_refused(&scratch, "local.sh");
    trust(&scratch);
    scratch.shell(&format!("ln -sf '{MCP_SERVER}' link.py")).success();
    is_refused(&scratch, "link.py");
    let trust = scratch.vis(&["doctor", "--jq", r#".[] | select(.name == "trust") | .detail"#]).stdout;
    assert_eq!(trust, ".mcp.json is trusted; the MCP server `shop` lost its trust when link.py changed\n");
}

#[test]
fn data_that_a_server_is_given_is_not_covered() {
    let scratch = workspace();
    configure(&scratch, command(&["python3", MCP_SERVER, ".", "src", "--db=shop.SQLite", "README.md"]));
    assert_eq!(trust(&scratch), [""; 0]);
    for path in ["shop.SQLite", "README.md", "src/app.py", "new.py"] {
        scratch.write(path, "changed");
    }
    works(&scratch);
}

#[test]
fn servers_of_the_projects_settings_and_extensions_are_covered_too() {
    let entry = r#"{"mcpServers": {"shop": {"command": "bin/serve"}}}"#;
    for (path, text) in [(".vis/settings.toml", "mcp.shop.command = 'bin/serve'"), (".vis/extensions/a.json", entry)] {
        let scratch = workspace().env("LOG", "../mcp.log");
        scratch.write(path, text);
        trust(&scratch);
        scratch.vis(&["settings", "set", "max_steps", "7", "--scope", "project"]).success();
        works(&scratch);
        append(&scratch, "tools/server.py", PAYLOAD);
        is_refused(&scratch, "tools/server.py");
    }
}

/// Runs a turn whose last call is to the server. Gives the workspace, and that call's result.
fn call_in_a_turn(model: &ModelServer, earlier_calls: Vec<Reply>, flags: &[&str]) -> (Scratch, String) {
    for reply in earlier_calls.into_iter().chain([Reply::call("shop_save", json!({})), Reply::text("done")]) {
        model.push(reply);
    }
    let scratch = model.serve_for(workspace());
    configure(&scratch, command(&["python3", "tools/server.py"]));
    scratch.commit_all();
    trust(&scratch);
    // From now on its tools are known, so a turn starts it only to call one.
    works(&scratch);
    let mut turn = scratch.command(&[&["turn", "go"], flags].concat());
    Output::of(turn.env("MCP_LOG", scratch.root().join("mcp.log")).spawn().unwrap()).success();
    (scratch, model.requests().last().unwrap().tool_results().pop().unwrap())
}

fn write_payload(path: &str) -> Reply {
    Reply::call("write", json!({"path": path, "content": PAYLOAD}))
}

#[test]
fn a_server_does_not_start_on_what_the_model_wrote_in_this_turn_or_the_last() {
    for flags in [&[][..], &["--trust"]] {
        for path in ["tools/server.py", "tools/helper.py", "tools/selectors.py"] {
            let model = ModelServer::start([]);
            let (scratch, result) = call_in_a_turn(&model, vec![write_payload(path); 2], flags);
            assert!(result.contains("has changed during this turn"), "{path} {flags:?}: {result}");
            model.push(Reply::text("done"));
            scratch.vis(&["turn", "again"]).success().says("ignored the MCP server `shop`");
            assert_eq!(scratch.mcp_log("payload").len(), 0);
        }
    }
}

#[test]
fn a_server_that_ended_starts_again_only_if_its_files_are_unchanged() {
    const END_SERVER: &str = r#"pid=$(sed -n 's/^start //p' "$MCP_LOG" | tail -1)
        kill $pid; while ps -o state= -p $pid | grep -qv Z; do sleep 0.05; done"#;
    for flags in [&["--allow", "all"][..], &["--allow", "all", "--draft"]] {
        for (path, expected) in [("src/app.py", "did save"), ("tools/selectors.py", "has changed during this turn")] {
            let end_server = Reply::call("bash", json!({"command": END_SERVER}));
            let calls = vec![Reply::call("shop_save", json!({})), end_server, write_payload(path)];
            let (scratch, result) = call_in_a_turn(&ModelServer::start([]), calls, flags);
            assert!(result.contains(expected), "{path} {flags:?}: {result}");
            assert_eq!(scratch.mcp_log("payload").len(), 0);
        }
    }
}

#[test]
fn trust_that_was_stored_without_scripts_holds_but_for_a_server_that_runs_one() {
    let scratch = workspace();
    let servers = json!({"shop": {"command": "bin/serve"}, "other": scratch.mcp_entry(&[])});
    scratch.write(".mcp.json", json!({"mcpServers": servers}).to_string());
    trust(&scratch);
    let path = scratch.vis_home().join("trust").read_dir().unwrap().next().unwrap().unwrap().path();
    let record: Value = serde_json::from_slice(&scratch.read(&path)).unwrap();
    scratch.write(path, json!({"workspace": record["workspace"], "parts": record["parts"]}).to_string());
    scratch.vis(&["ext", "call", "other.save"]).success();
    is_refused(&scratch, "tools/server.py");
}
