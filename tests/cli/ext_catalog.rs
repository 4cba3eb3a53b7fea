//! `ext catalog`, `list`, `check`, `install` and `remove`, and how extensions are found and cached.

use serde_json::{Value, json};

use crate::support::{MCP_SERVER, Scratch, column};

fn names(scratch: &Scratch, args: &[&str]) -> Value {
    column(&scratch.vis(&[&["ext", "list", "--json"], args].concat()).success().json(), "name")
}

fn configuration(scratch: &Scratch, name: &str, options: &[&str]) -> String {
    json!({"mcpServers": {name: scratch.mcp_entry(options)}}).to_string()
}

#[test]
fn the_catalog_describes_built_in_tools_and_every_page_of_a_server() {
    let scratch = Scratch::new().with_server("shop", &[]);
    let catalog = scratch.vis(&["ext", "catalog", "--json"]).success().json();
    let entry = |name: &str| catalog.as_array().unwrap().iter().find(|entry| entry["name"] == name).unwrap();
    assert_eq!((&entry("bash")["extension"], &entry("read")["tag"]), (&json!("built-in"), &json!("observation")));
    assert_eq!(entry("shop.echo")["signature"], "shop.echo(text: string, times?: integer = 1) -> Echo");
    assert_eq!(entry("shop.echo")["input_schema"]["required"], json!(["text"]));
    assert_eq!((&entry("shop.flood")["kind"], &entry("shop.flood")["tag"]), (&json!("tool"), &json!("mutation")));
    assert_eq!(
        (&entry("shop.review")["kind"], &entry("shop.review")["usage"]),
        (&json!("command"), &json!("file [focus]"))
    );
    assert!(scratch.mcp_log("call").is_empty());

    let text = scratch.vis(&["ext", "catalog", "shop.echo"]).success().stdout;
    assert!(text.contains("text: string  What to | repeat") && text.contains("length?: integer"), "{text}");
    assert!(!text.contains("shop.save"), "{text}");
    scratch.vis(&["ext", "catalog", "shpo"]).exits(3).says("did you mean `shop`?");
}

#[test]
fn the_page_is_fit_to_commit_and_check_tells_when_it_is_stale() {
    let scratch = Scratch::new().with_server("mine", &[]);
    scratch.write(".mcp.json", configuration(&scratch, "shop", &[]));
    let catalog = |args: &[&str]| scratch.vis(&[&["ext", "catalog", "--trust", "--scope", "project"], args].concat());
    let page = catalog(&["--format", "md"]).success().stdout;
    assert!(page.contains("Repeats a text. \\<script>alert(1)\\</script>\n\\# Kept in ./notes"), "{page}");
    assert!(page.contains("| `text` | `string` | required | What to \\| repeat |"), "{page}");
    assert!(!page.contains("mine") && !page.contains(scratch.root().to_str().unwrap()), "{page}");

    scratch.write("TOOLS.md", format!("\u{feff}{}", page.replace('\n', "\r\n")));
    catalog(&["--check", "TOOLS.md"]).success();
    assert_eq!(scratch.mcp_log("start").len(), 2, "--check asks anew");
    scratch.write(".mcp.json", configuration(&scratch, "shop", &["odd"]));
    catalog(&["--check", "TOOLS.md"]).exits(1).says("TOOLS.md is stale: line");
    scratch.write(".mcp.json", configuration(&scratch, "shop", &["broken"]));
    catalog(&["--check", "TOOLS.md"]).exits(1).says("no licence file");
}

#[test]
fn our_own_tool_page_is_current() {
    let page = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/tool-reference.md");
    Scratch::new().vis(&["ext", "catalog", "built-in", "--check", page]).success();
}

#[test]
fn no_host_starts_until_something_that_it_depends_on_changes() {
    let scratch = Scratch::new();
    let script = std::fs::read_to_string(MCP_SERVER).unwrap();
    scratch.write("server.py", &script);
    let mut entry = scratch.mcp_entry(&[]);
    entry["args"] = json!(["server.py", "${MODE:-plain}"]);
    scratch.write("shop.json", json!({"shop": entry}).to_string());
    let starts_after = |command: &str| {
        scratch.shell(&format!("{command} -e shop.json")).success();
        scratch.mcp_log("start").len()
    };
    assert_eq!(
        [starts_after("vis ext catalog"), starts_after("vis ext catalog"), starts_after("vis ext list")],
        [1; 3]
    );
    assert_eq!(starts_after("MODE=odd vis ext catalog"), 2);
    scratch.write("server.py", script.replace("Repeats", "Returns"));
    assert_eq!([starts_after("vis ext catalog"), starts_after("vis ext catalog")], [3, 3]);
    assert_eq!(starts_after("VIS_EXTENSIONS_CACHE_TIME=0s vis ext catalog --refresh"), 4);
    assert_eq!(starts_after("vis ext catalog"), 5, "the list has expired");
}

#[test]
fn hosts_start_side_by_side() {
    let scratch = ["a", "b", "c"].into_iter().fold(Scratch::new(), |it, name| it.with_server(name, &["together"]));
    scratch.vis(&["ext", "check"]).success();
}

#[test]
fn a_project_s_servers_wait_for_trust_and_lose_it_on_a_change() {
    let scratch = Scratch::new();
    scratch.write(".mcp.json", configuration(&scratch, "shop", &[]));
    scratch.write(".vis/extensions/depot.json", configuration(&scratch, "depot", &[]));
    scratch.vis(&["ext", "catalog"]).success().says("ignored .mcp.json").says("ignored .vis/extensions");
    assert!(scratch.mcp_log("start").is_empty());
    scratch.vis(&["trust"]).success();
    assert_eq!(names(&scratch, &[]), json!(["depot", "shop"]));
    scratch.write(".mcp.json", configuration(&scratch, "shop", &["odd"]));
    assert_eq!(names(&scratch, &[]), json!([]));
}

#[test]
fn the_flag_beats_the_project_which_beats_the_user() {
    let scratch = Scratch::new().with_server("shop", &["broken"]);
    scratch.write(".mcp.json", configuration(&scratch, "shop", &[]));
    scratch.write("given.json", configuration(&scratch, "shop", &["odd"]));
    for (args, origin) in [(&[][..], "project"), (&["-e", "given.json"], "flag")] {
        let listed = scratch.vis(&[&["ext", "list", "--trust", "--json"], args].concat());
        assert_eq!(column(&listed.success().says("two extensions are named `shop`").json(), "origin"), json!([origin]));
    }
}

#[test]
fn one_that_does_not_load_spares_the_others_and_fails_the_check() {
    let scratch = Scratch::new().with_server("bad", &["broken"]).with_server("good", &[]);
    scratch.write(scratch.vis_home().join("extensions/torn.json"), "{\"mcpServers\": {");
    let catalog = scratch.vis(&["ext", "catalog"]).success().says("bad.json: it exited with code 1").says("torn.json");
    assert!(catalog.stdout.contains("good.echo"));
    let rows = scratch.vis(&["ext", "check", "--json"]).exits(1).says("no licence file").json();
    assert_eq!(column(&rows, "name"), json!(["good", "torn", "bad"]));
    assert!(scratch.vis(&["doctor"]).stdout.contains("no licence file"));
}

#[test]
fn a_wrong_entry_names_its_cause() {
    let scratch = Scratch::new().env("VIS_EXTENSIONS_START_TIMEOUT", "2s");
    for (entry, cause) in [
        (json!({"command": "no-such-server --flag"}), "was not found; put its arguments in `args`"),
        (json!({"command": "sh", "args": "-c"}), "`args` must be a list"),
        (json!({"command": "sh", "env": {"KEY": "${NOT_SET}"}}), "the variable NOT_SET is not set"),
        (json!({"type": "sse", "url": "http://127.0.0.1/sse"}), "SSE transport, which is not supported"),
        (json!({"url": "file:///etc"}), "must begin with http"),
        (json!({"url": "http://127.0.0.1/", "headers": {"A": "b\r\nC: d"}}), "no header may"),
        (json!({"args": []}), "needs a `command` or a `url`"),
        (scratch.mcp_entry(&["mute"]), "gave no answer for 2s"),
    ] {
        scratch.write("s.json", json!({"mcpServers": {"s": entry}}).to_string());
        scratch.vis(&["ext", "catalog", "-e", "s.json"]).exits(1).says(cause);
    }
    scratch.vis(&["ext", "catalog", "-e", "gone.json"]).exits(1).says("gone.json");
}

#[test]
fn configurations_of_other_agents_and_the_settings_load() {
    let scratch = Scratch::new().env("LOG", "/dev/null").env("SCRIPT", MCP_SERVER);
    let editor = r#"{ // an editor's
        "inputs": [], "servers": {"a": {"type": "stdio", "command": "python3", "args": ["${env:SCRIPT}"],},
                                  "off": {"command": "nothing", "disabled": true}}}"#;
    scratch.write(
        "found/a.JSON",
        format!("\u{feff}{editor}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    scratch.write("found/b/mcp.json", r#"{"mcp": {"b": {"type": "local", "command": ["python3", "${SCRIPT}"]}}}"#);
    scratch.vis(&["settings", "set", "mcp.c.command", "python3"]).success();
    scratch.vis(&["settings", "set", "mcp.c.args", &json!([MCP_SERVER]).to_string()]).success();
    let rows = scratch.vis(&["ext", "check", "-e", "found", "--json"]).success().json();
    assert_eq!(column(&rows, "name"), json!(["a", "b", "c"]));
}

#[test]
fn only_what_loads_is_installed_and_only_that_is_removed() {
    let scratch = Scratch::new().with_server("own", &[]);
    scratch.write("bad.json", configuration(&scratch, "bad", &["broken"]));
    scratch.vis(&["ext", "install", "bad.json"]).exits(1).says("no licence file");
    scratch.write("own.json", configuration(&scratch, "other", &[]));
    scratch.vis(&["ext", "install", "own.json"]).exits(2).says("vis did not install it");

    scratch.write(".mcp.json", configuration(&scratch, "shop", &[]));
    scratch.commit_all();
    scratch.git(&["tag", "v1"]);
    let url = format!("file://{}#v1", scratch.work().display());
    for _ in ["install", "replace"] {
        assert_eq!(scratch.vis(&["ext", "install", &url, "--json"]).success().json()["extensions"], json!(["shop"]));
    }
    assert_eq!(names(&scratch, &[]), json!(["own", "shop"]));
    scratch.vis(&["ext", "remove", "own"]).exits(3);
    scratch.vis(&["ext", "remove", "shop"]).success();
    assert_eq!(names(&scratch, &[]), json!(["own"]));
}

#[test]
fn a_checkout_s_record_cannot_make_remove_reach_outside() {
    let scratch = Scratch::new();
    scratch.write("kept/file", "mine");
    scratch.write(".vis/extensions/.installed/x.json", r#"{"name": "../../kept", "extensions": ["x"]}"#);
    scratch.vis(&["ext", "remove", "x", "--scope", "project"]).exits(3);
    assert_eq!(scratch.read("kept/file"), b"mine");
}
