//! The gateway as its real clients use it: the Vis SDK, Python extensions, and MCP's Python client.

use serde_json::json;

use crate::support::{ModelServer, Reply, Scratch, Wire, lab, wait_until};

const ASKING: &str = r#"
def ask():
    "Ask for a name."
    answer = vis.ask('Who', [vis.ui.plaintext('name', label='Name', validate=lambda it: it == 'ada' or 'is unknown')])
    with vis.live('Work', [vis.ui.status('state')]) as view:
        while not view.is_interrupted: time.sleep(0.02)
    return answer['name']
"#;

fn obedient_model() -> ModelServer {
    ModelServer::answering(Wire::Chat, |request| {
        let asked = request.user_texts().pop().unwrap();
        match asked.lines().next().unwrap().splitn(3, ' ').collect::<Vec<_>>()[..] {
            _ if request.history().last().unwrap()["role"] == "tool" => {
                Reply::text(request.tool_results().pop().unwrap())
            }
            ["say", ..] => Reply::text(&asked.lines().next().unwrap()[4..]),
            ["call", tool, input] => Reply::raw_call(tool, input),
            ["stall"] => Reply::text("a").stalled(),
            ["fail"] => Reply::error(400, "no"),
            _ => Reply::text(request.user_texts().concat()),
        }
    })
}

fn run_sdk_client(over_http: bool) {
    let server = obedient_model();
    let scratch =
        server.scratch().with_python("asking", ASKING, "symbols=[vis.Symbol(ask)]").env("VIS_NO_AUTO_INSTALL", "1");
    let served = over_http.then(|| scratch.serve(&[]));
    let (url, token) = served.as_ref().map(|it| (&it.url, &it.token)).unzip();
    let given = json!({"root": scratch.work(), "vis": env!("CARGO_BIN_EXE_vis"), "url": url, "token": token});
    assert_eq!(scratch.run_client(include_str!("../clients/engine.py"), &given).stdout, "passed\n");
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn the_sdk_over_stdio() {
    run_sdk_client(false);
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn the_sdk_over_http() {
    run_sdk_client(true);
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn an_extension_changes_only_its_own_sessions() {
    let code = "own = vis.sessions.create(title='Mine')
result = [own.run('x')['answer'], own.read()['made_by'], vis.sessions.get(vis._host.bound_session()).update(title='B')['title']]
other = vis.sessions.get('other')
try: other.delete()
except Exception as error: result += [error.code, other.read()['title']]";
    let server = ModelServer::start([Reply::text("a"), lab(code), Reply::text("child"), Reply::text("done")]);
    let scratch = server.scratch().with_lab("", "");
    scratch.vis(&["turn", "first", "--name", "other"]).success();
    scratch.vis(&["turn", "x"]).success();
    assert_eq!(server.requests().pop().unwrap().tool_results(), [r#"["child","lab","B","not-owner","first"]"#]);
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn an_extension_lists_models_and_restores_a_snapshot() {
    let code = "from blockether.vis import _contracts
from blockether.vis.engine import GatewayClient
[default] = [it for it in vis.sessions.models(is_available=True) if it.is_default]
priced = next(it for it in vis.sessions.models(provider='anthropic') if it.pricing)
data = vis.sessions.export('old')
manifest = GatewayClient.snapshot_info(data)
_contracts.validate('gateway', 'session_snapshot_manifest', manifest)
new = vis.sessions.restore(data, key='k')
result = [default.provider, priced.billing, priced.is_available, manifest['counts']['sessions'], manifest['counts']['attachments'],
    new.id == manifest['root_session_id'], vis.sessions.restore(data, key='k').id == new.id, new.read()['made_by'],
    new.read()['tokens']['input'], len(new.artifacts()['artifacts']), 'call subagent' in new.run('echo')['answer']]
for wrong, options in [(data[:-9], {}), (b'no', {}), (data, {'group_id': 'g'}), (data, {'root': '/'})]:
    try: vis.sessions.restore(wrong, **options)
    except Exception as error: result.append(error.status)";
    let server = obedient_model();
    let scratch = server.scratch().with_lab("", "");
    scratch.write("a.txt", "words");
    let delegate = r#"call subagent {"agent": "scout", "task": "say a"}"#;
    scratch.vis(&["turn", "--name", "old", "--tools", "subagent", delegate]).success();
    scratch.vis(&["turn", "--name", "old", "-f", "a.txt", "say b"]).success();
    let said = scratch.vis(&["turn", &format!("call lab {}", json!({"code": code}))]).success().json();
    assert_eq!(
        said,
        json!(["openai-compatible", "metered", false, 2, 1, false, true, "lab", 0, 1, true, 400, 400, 400, 403])
    );
    let children = scratch.vis(&["sessions", "list", "--channel", "subagent", "--json"]).json();
    assert!(children[1].is_object() && children[0]["parent_id"] != children[1]["parent_id"], "{children}");
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn the_interpreter_knows_its_role_and_the_error_of_a_failed_turn() {
    let server = obedient_model();
    let scratch = server.scratch().with_lab("", "");
    let run = |code: &str| format!("call python_execution {}", json!({"code": code}));
    let role = run("session['agent']['role']");
    assert_eq!(scratch.vis(&["turn", &role]).success().stdout.trim(), "leader");
    assert_eq!(scratch.vis(&["agents", "run", "delegate", &role]).success().stdout.trim(), "subagent");
    scratch.vis(&["turn", "--name", "s", "fail"]).exits(1);
    let code = run("read_session()['transcript']['turns'][0]['content'][-1]['code']");
    assert_eq!(scratch.vis(&["turn", "-s", "s", &code]).success().stdout.trim(), "request_rejected");
}

#[test]
fn a_turn_honours_the_protocols_fields_or_refuses_them_by_name() {
    let server = obedient_model();
    let scratch = server.scratch();
    let served = scratch.serve(&[]);
    let turns = format!("POST {}/turns", served.new_session());
    let honoured = json!({
        "request": "say a", "reasoning_default": "deep", "extra_body": {"seed": 7}, "turn_features": {"voice": false},
        "workspace": {"root": scratch.work()}, "unset": null,
    });
    served.expect(202, &turns, honoured);
    wait_until("the model is asked", || !server.requests().is_empty());
    let body = server.requests().remove(0).body;
    assert_eq!(json!([body["reasoning_effort"], body["seed"]]), json!(["high", 7]));
    for (field, value) in [
        ("reasoning_default", json!("deepest")),
        ("turn_features", json!({"voice": true})),
        ("workspace", json!({"root": scratch.root()})),
        ("workspace", json!({"id": "draft"})),
    ] {
        let refusal = served.expect(400, &turns, json!({"request": "x", field: value}));
        assert!(refusal["error"]["message"].as_str().unwrap().contains(&format!("`{field}`")), "{refusal}");
    }
}

/// A tool call in which the extension sends the gateway one frame, and tells the status and the body of the reply.
fn asking_the_gateway(method: &str, route: &str) -> String {
    let frame =
        json!({"method": method, "route": route, "body": {"agent": "scout", "task": "say a", "prompt": "say a"}});
    let code = format!(
        "import base64; reply = json.loads(vis._host.request(json.dumps({frame}))); \
         result = str(reply['status']) + ' ' + base64.b64decode(reply['content']).decode()"
    );
    format!("call lab {}", json!({"code": code}))
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn an_extension_has_the_gateway_in_a_batch_and_in_a_detached_turn() {
    let (server, prompt) = (obedient_model(), asking_the_gateway("GET", "/v1/capabilities"));
    let scratch = server.scratch().with_lab("", "");
    let job = scratch.vis_with_stdin(&["batch", "--allow", "write", "--jq", ".answer"], &*prompt).success().stdout;
    scratch.vis(&["turn", "--detach", "--name", "far", &prompt]).success();
    let detached = scratch.vis(&["attach", "far"]).success().stdout;
    assert!(job.starts_with(r#"200 {"protocol""#) && detached == job, "{job}{detached}");
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn an_extension_runs_agents_by_the_tool_and_not_by_the_routes() {
    let server = obedient_model();
    let scratch = server.scratch().with_lab("", "");
    let children = || scratch.vis(&["sessions", "list", "--channel", "subagent", "--json"]).json();
    for route in ["/subagents/run", "/pi/query"] {
        let said = scratch.vis(&["turn", &asking_the_gateway("POST", route)]).success().stdout;
        assert!(said.starts_with("501 ") && said.contains("by calling the tool `subagent`"), "{said}");
    }
    assert_eq!(children(), json!([]));

    let code = json!({"code": "result = vis.tools.subagent(agent='scout', task='say a')['response']"});
    let turn =
        scratch.vis(&["turn", &format!("call lab {code}"), "--tools", "lab,subagent", "--json"]).success().json();
    assert_eq!((&turn["answer"], &children()[0]["parent_id"]), (&json!("a"), &turn["session_id"]));
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn the_mcp_client_lists_and_calls() {
    let script = "import asyncio, json, os, sys
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
async def main(vis):
    async with stdio_client(StdioServerParameters(command=vis, args=['mcp'], env=dict(os.environ))) as pipes, ClientSession(*pipes) as client:
        await client.initialize()
        async def call(name, **given): return (await client.call_tool(name, given)).model_dump(by_alias=True)
        ran = await call('run_turn', prompt='say zebra')
        [found] = (await call('search_sessions', query='zebra'))['structuredContent']['sessions']
        read = await call('read_session', session=found['id'])
        print(json.dumps([[tool.name for tool in (await client.list_tools()).tools], ran['content'][0]['text'],
            read['structuredContent']['transcript']['total'], (await call('lab', code='result = 6 * 7'))['content'][0]['text'],
            (await call('bash', command='true'))['isError'], (await call('run_turn', prompt='fail'))['isError']]))
asyncio.run(main(json.load(sys.stdin)))";
    let server = obedient_model();
    let scratch: Scratch = server.scratch().with_lab("", "");
    let said = scratch.run_client(script, &json!(env!("CARGO_BIN_EXE_vis"))).json();
    assert_eq!(said, json!([["search_sessions", "read_session", "run_turn", "lab"], "zebra", 1, "42", true, true]));
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn the_mcp_client_gets_progress_during_one_long_command_and_then_only_the_outcome() {
    // The command ends only once the client has heard of it twice.
    let script = "import asyncio, json, os, pathlib, sys
from mcp import Client, StdioServerParameters
async def run(vis, mode):
    told, command = [], f'until [ -e {mode} ]; do sleep 0.1; done; seq 9000'
    async def note(progress, total, message):
        told.append([progress, message])
        if sum(command in line for _, line in told) == 2:
            pathlib.Path(mode).touch()
    async with Client(StdioServerParameters(command=vis, args=['mcp'], env=dict(os.environ)), mode=mode) as client:
        result = await client.call_tool('run_turn', {'prompt': command}, progress_callback=note)
        return {'version': client.protocol_version, 'told': told, 'result': result.model_dump(by_alias=True)}
async def main(vis): print(json.dumps(await asyncio.gather(run(vis, 'legacy'), run(vis, 'auto'))))
asyncio.run(main(json.load(sys.stdin)))";
    let server = ModelServer::answering(Wire::Chat, |request| match request.tool_results().len() {
        0 => Reply::call("bash", json!({"command": request.user_texts()[0], "timeout": 60})),
        _ => Reply::text("done"),
    });
    let runs = server.scratch().run_client(script, &json!(env!("CARGO_BIN_EXE_vis"))).json();
    assert_eq!([&runs[0]["version"], &runs[1]["version"]], ["2025-11-25", "2026-07-28"]);
    for run in runs.as_array().unwrap() {
        let (told, outcome) = (run["told"].as_array().unwrap(), &run["result"]["structuredContent"]);
        assert!(told.is_sorted_by(|one, next| one[0].as_f64() < next[0].as_f64()), "{run}");
        assert!(told.iter().filter(|it| it[1].as_str().unwrap().starts_with("bash until")).count() >= 2, "{run}");
        assert_eq!([&outcome["answer"], &outcome["status"]], ["done", "completed"]);
        assert!(outcome["session_id"].is_string() && run["result"].to_string().len() < 2000, "{run}");
    }
}
