//! Finding, installing and describing Python extensions, and those that misbehave.

use serde_json::json;

use crate::support::{ModelServer, Reply, Scratch, column, extension, lab, python, test_tool, wait_until_gone};

const SHOP: &str = r#"
from dataclasses import dataclass
from typing import Annotated, Literal
@dataclass
class Item:
    name: str
    count: int = 1
@vis.sequence(field="items")
@dataclass
class Basket:
    "What was bought."
    items: list[Item]
    @property
    def total(self): return sum(item.count for item in self.items)
class Shop:
    @vis.method(tag="mutation")
    async def buy(self, items: list[Item], speed: Annotated[Literal["slow", "fast"], "How soon"] = "slow") -> Basket:
        "Buy things."
        return Basket([Item(item.name.upper(), item.count) for item in items])
    def join(self, first: str, /, *rest: str, **marks: int) -> str:
        "Join words."
        return f"{first}:{'+'.join(rest)}:{marks}"
def stock(names: list[str]) -> int:
    "Count."
    return len(names)
"#;
const SYMBOLS: &str =
    "symbols=[vis.Symbol(Shop(), name='shop'), vis.Symbol(stock, is_hidden=True)], prompt='Buy little.'";

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn symbols_are_described_and_called_with_their_types() {
    let scratch = Scratch::new().with_python("shop", SHOP, SYMBOLS);
    let catalog = scratch.vis(&["ext", "catalog", "shop", "--json"]).success().json();
    assert_eq!(column(&catalog, "name"), json!(["shop.buy", "shop.join"]));
    assert_eq!((&catalog[0]["tag"], &catalog[0]["input_schema"]["required"]), (&json!("mutation"), &json!(["items"])));
    let speed = json!({"enum": ["slow", "fast"], "description": "How soon", "default": "slow"});
    assert_eq!(catalog[0]["input_schema"]["properties"]["speed"], speed);
    let text = scratch.vis(&["ext", "catalog", "shop.buy"]).success().stdout;
    assert!(text.contains("shop.buy(items: list['Item']") && text.contains("items[].count?: integer"), "{text}");

    let call = |name, input: &str| scratch.vis(&["ext", "call", name, input, "--jq", ".value"]);
    let bought = call("buy", r#"{"items": [{"name": "fig", "count": "2"}]}"#).success().json();
    assert_eq!(bought, json!({"items": [{"name": "FIG", "count": 2}], "total": 2}));
    assert_eq!(call("join", r#"{"first": "a", "rest": ["b", "c"], "x": 1}"#).success().stdout, "a:b+c:{'x': 1}\n");
    assert_eq!(call("stock", r#"{"names": "fig"}"#).success().stdout, "1\n");
    call("buy", r#"{"items": [], "speed": "now"}"#).exits(2);
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn a_turn_has_the_tools_by_name_and_in_python() {
    let code = "basket = await shop.buy([{'name': 'fig'}, {'name': 'nut', 'count': 3}])\n\
                print(basket.total, len(basket), [item.name for item in basket], await stock(['a']), await shop.join('a', 'b'))";
    let server =
        ModelServer::start([Reply::call("shop_join", json!({"first": "a"})), python(code), Reply::text("done")]);
    let scratch = server.scratch().with_python("shop", SHOP, SYMBOLS);
    scratch.vis(&["turn", "go"]).success();
    let last = &server.requests()[2];
    assert_eq!(last.tool_names()[5..], ["python_execution", "shop_buy", "shop_join"]);
    assert!(last.system().ends_with("Buy little."));
    assert_eq!(last.tool_results(), ["a::{}", "4 2 ['FIG', 'NUT'] 1 a:b:{}\n"]);
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn a_cached_catalog_starts_no_python_until_a_module_or_a_variable_changes() {
    let code = "import words\nopen(os.environ['HOME'] + '/starts', 'a').write('x')\ndef say(): pass\n\
                say.__doc__ = words.DOC + os.environ.get('SHOP_ZONE', '')";
    let scratch = Scratch::new().with_python("shop", code, "symbols=[vis.Symbol(say)], env=['SHOP_ZONE']");
    let helper = scratch.write(scratch.vis_home().join("extensions/words.py"), "DOC = 'one'");
    let described = |scratch: &Scratch| {
        let output = scratch.vis(&["ext", "catalog", "say", "--jq", ".[].description"]).success();
        (output.stdout + &output.stderr, scratch.read("../home/starts").len())
    };
    assert_eq!([described(&scratch), described(&scratch)], [("one\n".into(), 1), ("one\n".into(), 1)]);
    scratch.write(helper, "DOC = 'two'");
    assert_eq!(described(&scratch), ("two\n".into(), 2));
    assert_eq!(described(&scratch.env("SHOP_ZONE", "!")), ("two!\n".into(), 3));
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn each_misbehaviour_leaves_a_finished_turn_and_one_error() {
    let cases = [
        ("raise KeyError('port')", "", "raised KeyError: 'port' (lab.py, line 9)"),
        ("time.sleep(600)", "", "extensions.start_timeout"),
        ("", "os._exit(3)", "exited with code 3"),
        ("", "time.sleep(600)", "extensions.call_timeout"),
        ("", "while True: print('x' * 9999)", "extensions.call_timeout"),
        ("", "print('x' * 9_999_999)", "flooded its stdout"),
    ];
    Scratch::new().with_lab("", "").lab("");
    for (on_import, in_call, error) in cases {
        let server = ModelServer::start([lab(in_call), Reply::text("done")]);
        let limit = |setting| if error.contains(setting) { "1s" } else { "5m" };
        let scratch =
            server.scratch().with_lab(on_import, "").env("VIS_EXTENSIONS_CALL_TIMEOUT", limit("call_timeout"));
        let turn = scratch
            .env("VIS_EXTENSIONS_START_TIMEOUT", limit("start_timeout"))
            .vis(&["turn", "go", "--json"])
            .success()
            .json();
        let warnings = turn["warnings"].as_array().unwrap();
        assert!(warnings.len() == 1 && warnings[0].as_str().unwrap().contains(error), "{error}: {warnings:?}");
    }
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn an_exception_or_an_exit_is_the_failure_of_one_call_and_no_child_outlives_vis() {
    let child = "result = vis.shell({'op': 'background', 'command': 'sleep 600'})['pid']";
    let replies = [
        lab("sys.exit(2)"),
        lab("1 / 0"),
        lab("result = ['\\udc80', float('nan'), {1}]"),
        lab(child),
        Reply::text("done"),
    ];
    let server = ModelServer::start(replies);
    let turn = server.scratch().with_lab("", "").vis(&["turn", "go", "--json"]).success().json();
    let results = server.requests()[4].tool_results();
    assert!(results[0].starts_with("SystemExit: 2") && results[1].starts_with("ZeroDivisionError"), "{results:?}");
    assert_eq!((&*results[2], &turn["warnings"]), (r#"["?","nan",[1]]"#, &json!([])));
    wait_until_gone(results[3].parse().unwrap());
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn each_extension_gets_its_own_dependencies() {
    let scratch = Scratch::new().with_cache();
    let tool = |name| {
        extension(
            name,
            "import six\ndef version():\n 'Tell.'\n return six.__version__",
            &format!("symbols=[vis.Symbol(version, name='{name}')]"),
        )
    };
    let block = "# /// script\r\n# dependencies = ['six==1.16.0', 'vis-agent>=0.6']\r\n# ///\r\n";
    scratch.write("one.py", format!("\u{feff}{block}{}", tool("one")));
    scratch.write("two/lib/own.py", "");
    scratch.write("two/skills/deploy/SKILL.md", "---\ndescription: How to deploy\n---\nSlowly.");
    scratch.write("two/extension.py", format!("import own\n{}", tool("two")));
    let manifest = "[project]\nname = 'two'\ndependencies = ['vis-agent', 'six==1.17.0']\n\
                    [tool.vis]\ncategory = 'tools'\nsource_paths = ['lib']\nskills = ['skills']\n";
    scratch.write("two/pyproject.toml", manifest);
    scratch
        .shell("cd two; git init -q; git add .; git -c user.name=t -c user.email=t@example.com commit -qm x")
        .success();
    scratch.vis(&["ext", "install", "one.py"]).success();
    scratch.vis(&["ext", "install", &format!("file://{}/two", scratch.work().display())]).success();
    assert_eq!(scratch.shell("vis ext call one; vis ext call two").success().stdout, "1.16.0\n1.17.0\n");
    scratch.vis(&["ext", "check"]).success().says("`one` asks for vis-agent>=0.6 and has 0.3.4");

    let skill = scratch.vis_home().join("extensions/two/skills/deploy/SKILL.md");
    let server = ModelServer::start([Reply::call("read", json!({"path": skill})), Reply::text("done")]);
    let scratch = server.serve_for(scratch);
    scratch.vis(&["turn", "go"]).success();
    assert!(server.requests()[1].system().contains("- deploy: How to deploy"));
    assert!(server.requests()[1].tool_results()[0].contains("Slowly."));

    scratch.write("two/pyproject.toml", manifest.replace("source_paths", "sources"));
    scratch.vis(&["ext", "check", "-e", "two"]).exits(1).says("unknown field `sources`");
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn a_scaffold_works_and_running_it_keeps_a_project_trusted() {
    let scratch = Scratch::new().with_cache();
    scratch.write("a.txt", "1\n2\n");
    scratch.vis(&["ext", "new", "my-tools", "--scope", "project"]).success().says("vis trust");
    scratch.vis(&["ext", "new", "my-tools", "--scope", "project"]).exits(2);
    scratch.vis(&["ext", "new", "../x"]).exits(2);
    let call = || scratch.vis(&["ext", "call", "my_tools.count_lines", r#"{"path": "a.txt"}"#, "--jq", ".value.lines"]);
    call().exits(3).says("not trusted");
    scratch.vis(&["trust"]).success();
    assert_eq!([call().success().stdout, call().success().stdout], ["2\n", "2\n"]);
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn settings_name_the_python_and_an_sdk_that_is_there_already() {
    let scratch = Scratch::new().with_lab("", "").env("VIS_CACHE_DIR", "../cache").env("PIP_NO_INDEX", "1");
    scratch.write("json.py", "raise SystemExit('the workspace was imported from')");
    scratch.vis(&["ext", "check"]).exits(1).says("the setting `python.sdk`");
    let packages = scratch.run_client("import site; print(site.getsitepackages()[0], end='')", &json!(null)).stdout;
    let scratch = scratch.env("VIS_PYTHON_SDK", packages).env("VIS_PYTHON_PROGRAM", "python-none");
    scratch.vis(&["ext", "check"]).exits(1).says("`python-none` was not found");
    let program = test_tool("clients/bin/python");
    assert_eq!(
        scratch.env("VIS_PYTHON_PROGRAM", program.to_str().unwrap()).lab("result = sys.executable"),
        json!(program)
    );
}
