//! Callbacks, commands, hooks, settings and providers of Python extensions, and our examples.

use serde_json::{Value, json};

use crate::support::{ModelServer, Reply, Scratch, column, extension, lab, python};

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/extensions");

fn bash(command: &str) -> Reply {
    Reply::call("bash", json!({"command": command}))
}

fn write(path: &str, content: &str) -> Reply {
    Reply::call("write", json!({"path": path, "content": content}))
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn callbacks_shape_each_turn() {
    let server = ModelServer::start([
        python("session['agent'], session['env'], session['channel']"),
        Reply::text("a"),
        Reply::text("b"),
    ]);
    let fields = "activation=lambda it: not os.path.exists(it['cwd'] + '/off'), prompt=lambda it: 'In ' + it['session_id'], \
                  ctx=lambda _: {'agent': {'role': 'lead'}, 'session_env': {'A': 1}}";
    let scratch = server.scratch().with_lab("", fields).with_python("more", "", "ctx=lambda _: {'agent': {'size': 2}}");
    let scratch = scratch.with_python("broken", "", "ctx=lambda _: 1 / 0");
    let turn = scratch
        .vis(&["turn", "go", "--json"])
        .success()
        .says("`ctx` of the extension `broken` raised ZeroDivisionError")
        .json();
    assert!(server.requests()[1].system().ends_with(&format!("In {}", turn["session_id"].as_str().unwrap())));
    assert_eq!(server.requests()[1].tool_results(), ["({'role': 'lead', 'size': 2}, {'A': 1}, 'cli')\n"]);
    scratch.write("off", "");
    scratch.vis(&["turn", "-c", "again"]).success();
    assert!(
        !server.requests()[2].system().contains("In ") && !server.requests()[2].tool_names().contains(&"lab".into())
    );
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn a_slash_command_needs_no_model() {
    let run =
        "def run(it): return vis.err('no', 'reason') if not it['args'] else vis.ok('Hi', it['raw'], data=it['args'])";
    let fields = "slash_commands=[vis.SlashCommand('hi', run, 'Greet.', '/hi NAME')], \
                  keybindings=[vis.Keybinding('h', command='/hi x', label='Hi'), vis.Keybinding('n', action='new-session')]";
    let scratch = Scratch::new().with_lab(run, fields);
    assert_eq!(scratch.vis(&["turn", "/hi 'a b' c"]).success().stdout, "Hi\n\n/hi 'a b' c\n");
    assert_eq!(scratch.vis(&["turn", "/hi 'a b' c", "--json"]).success().json()["output"], json!(["a b", "c"]));
    scratch.vis(&["turn", "/hi"]).exits(1).says("/hi failed: no");
    scratch.vis(&["turn", "/hi x", "--literal"]).exits(4);
    assert_eq!(scratch.vis(&["ext", "catalog", "/hi", "--jq", ".[].usage"]).stdout, "NAME\n");
    for wrong in [
        "'hi', action='a'",
        "'h', command='hi', label='x'",
        "'h', run=print",
        "'h', action='a', command='/b', label='x'",
    ] {
        let code = json!({"code": format!("vis.Keybinding({wrong})")}).to_string();
        scratch.vis(&["ext", "call", "lab", &code]).exits(1).says("ValueError");
    }
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn op_hooks_observe_block_and_fail_open_but_a_dead_host_blocks() {
    let code = "def note(it): print(json.dumps(it), file=open('../log', 'a'))
def judge(it):
    text = ' '.join(vis.strings_of(it['args']))
    if 'die' in text: os._exit(1)
    return 1 / 0 if 'oops' in text else vis.block('no rm', 'Use trash.' if 'rf' in text else None) if 'rm ' in text else None";
    let fields = "op_hooks=[vis.OpHook(['shell', 'python_execution', 'nothing'], judge), vis.OpHook(['la*', 'python_execution'], note, 'after')]";
    let calls = [
        bash("rm x"),
        python("await bash('r' + 'm -rf x')"),
        python("# rm x"),
        bash("echo oops"),
        lab("result = 1"),
        bash("die"),
        bash("true"),
    ];
    let server = ModelServer::start(calls.into_iter().chain([Reply::text("done")]));
    let scratch = server.scratch().with_lab("", "").with_python("judge", code, fields);
    scratch.vis(&["turn", "go"]).success().says("raised ZeroDivisionError").says("hooks `nothing`, which is no tool");
    let results = server.requests()[7].tool_results();
    assert_eq!((&*results[0], &*results[3]), ("Blocked by judge: no rm\nAsk the user before you retry.", "oops\n"));
    assert!(
        results[1].ends_with("Use trash.\n") && results[5..].iter().all(|it| it.contains("cannot be asked")),
        "{results:?}"
    );
    let log: Vec<Value> = scratch.shell("cat ../log").json_lines();
    assert!(log[0]["result"]["error"].as_str().unwrap().contains("no rm"));
    assert_eq!(log[1], json!({"op": "python_execution", "args": [{"code": "# rm x"}], "result": null}));
    assert_eq!(log[2], json!({"op": "lab", "args": [{"code": "result = 1"}], "result": 1}));
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn a_repair_is_written_once_in_the_files_own_form() {
    let code = "def close(it):
    after = it.get('preview', {}).get('after', '')
    return vis.repair(after.replace('(b', '(b)'), notes=['closed a bracket']) if '(b' in after else None
def note(it): print(json.dumps([it['args'][0], it.get('preview')]), file=open('../log', 'a'))";
    let edit = |old| Reply::call("edit", json!({"path": "a", "oldText": old, "newText": "(b"}));
    let server = ModelServer::start([edit("x"), edit("absent"), write("new", "(b"), Reply::text("done")]);
    let scratch = server.scratch().with_python(
        "mend",
        code,
        "op_hooks=[vis.OpHook(['patch'], close), vis.OpHook(['patch'], note)]",
    );
    let path = scratch.write("a", "a\r\nx\r\nc\r\n");
    scratch.vis(&["turn", "go"]).success();
    assert_eq!((scratch.read("a"), scratch.read("new")), (b"a\r\n(b)\r\nc\r\n".into(), b"(b)".into()));
    assert!(server.requests()[1].tool_results()[0].ends_with("[Repaired by mend: closed a bracket]"));
    let log = scratch.shell("cat ../log").json_lines();
    assert_eq!(
        (&log[0][1]["path"], &log[0][1]["spans"], &log[1]),
        (&json!(path), &json!([[2, 2]]), &json!(["a", null]))
    );
    assert!(log.len() == 3 && log[0][1]["after"].as_str().unwrap().contains("(b)"));
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn the_example_guard_holds_for_every_file_tool_and_a_gate_that_raises_refuses() {
    let calls = [
        Reply::call("read", json!({"path": "link"})),
        Reply::call("grep", json!({"pattern": "word"})),
        write("Cargo.lock", ""),
        bash("git -C . push origin"),
        write("raise", ""),
    ];
    let server = ModelServer::start(calls.into_iter().chain([Reply::text("done")]));
    let gate = "op_hooks=[vis.OpHook(['fs_access'], lambda it: 1 / 0 if it['path'].endswith('raise') else None)]";
    let scratch = server.scratch().with_python("gate", "", gate);
    scratch.shell("echo word > .env; echo word > open; ln -s .env link").success();
    scratch.vis(&["turn", "go", "--tools", "read,grep,write,bash", "-e", &format!("{EXAMPLES}/guard.py")]).success();
    let results = server.requests()[5].tool_results();
    assert_eq!(
        (&*results[0], results[1].trim()),
        ("Blocked by guard: .env may hold secrets\nGo on without it.", "open:1: word")
    );
    assert!(
        results[2..].iter().all(|result| result.starts_with("Blocked by")) && !scratch.work().join("raise").exists(),
        "{results:?}"
    );
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
#[cfg(target_os = "linux")]
fn with_filters_the_network_is_reached_only_through_them() {
    let site = ModelServer::answering(crate::support::Wire::Chat, |_| Reply::text("unused"));
    let port = site.address().rsplit(':').next().unwrap().to_owned();
    let udp = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    let udp_port = udp.local_addr().unwrap().port();
    let code = "def judge(it):
    print(it['phase'], it.get('method'), it['host'], it.get('path'), it.get('status'), file=open('../log', 'a'))
    return vis.block('not there') if it['host'] == 'localhost' else 1 / 0 if it.get('path') == '/raise' else None";
    let script = format!(
        "get() {{ curl -s -o /dev/null -w '%{{http_code}} ' -d '{{}}' \"$@\"; }}; at=127.0.0.1:{port}
         get $at/a?b; get LocalHost:{port}; get $at/raise; get -p $at; get -p localhost:{port}
         get -x socks5h://${{http_proxy#*//}} $at; get -x socks5h://${{http_proxy#*//}} localhost:{port}; get --noproxy '*' $at
         echo hi 2>/dev/null >/dev/udp/127.0.0.1/{udp_port}; echo"
    );
    let server = ModelServer::start([bash(&script), Reply::text("done"), Reply::text("done")]);
    let scratch = server.scratch().with_python("net", code, "network_filters=[vis.NetworkFilter(judge)]");
    scratch.vis(&["turn", "go", "--allow", "network"]).success();
    assert_eq!(server.requests()[1].tool_results(), ["404 403 403 404 000 404 000 000 \n"]);
    assert!(udp.set_nonblocking(true).is_ok() && udp.recv(&mut [0; 8]).is_err());
    let log = String::from_utf8(scratch.read("../log")).unwrap();
    assert!(log.starts_with("http-request POST 127.0.0.1 /a?b None\nhttp-response POST 127.0.0.1 /a?b 404\n"), "{log}");
    assert!(
        log.contains("http-request CONNECT 127.0.0.1 None None\n") && log.contains("socks None localhost"),
        "{log}"
    );
    scratch.vis(&["turn", "go", "--allow", "all"]).success().says("advisory");
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn a_check_that_is_given_the_network_is_filtered_too() {
    let site = ModelServer::answering(crate::support::Wire::Chat, |_| Reply::text("unused"));
    let fetch = format!("curl -s -o /dev/null -w '%{{http_code}}' -d '{{}}' {} || true", site.address());
    let server = ModelServer::start([bash(&fetch), Reply::text("done")]);
    let scratch =
        server.scratch().with_python("net", "", "network_filters=[vis.NetworkFilter(lambda _: vis.block('no'))]");
    let turn = scratch.vis(&["turn", "go", "--verify", &fetch, "--verify-allow", "network", "--json"]).success().json();
    let check = turn["content"].as_array().unwrap().last().unwrap();
    assert!(check["output"] == "403" && server.requests()[1].tool_results()[0].starts_with("000"), "{turn}");
}

const SETTINGS: &str = "
def changed(*it): print(*it, file=open(os.environ['HOME'] + '/changes', 'a')); assert it[1] != 'high'
level = vis.Setting(id='level', label='Level', type='enum', choices=['low', 'mid', 'high'], default='low', scopes=['global', 'session'], on_change=changed)
token = vis.Setting(id='shop_token', label='Token', type='string', default='', is_secret=True)
key = vis.Setting(id='api_key', label='Key', type='string', default='none')
AT_IMPORT = level.value()";

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn settings_are_listed_set_and_watched() {
    let scratch =
        Scratch::new().with_lab(SETTINGS, "settings=[level, token, key]").env("VIS_API_KEY", "sk-made-up-0123");
    let values = || scratch.lab("result = level.value(), AT_IMPORT, len(token.value()), key.value()");
    assert_eq!(values(), json!(["low", "low", 0, "none"]));
    assert!(scratch.vis(&["settings", "list"]).success().stdout.contains("lab_api_key\tnone"));
    scratch.vis(&["settings", "set", "level", "max"]).exits(2).says("one of low, mid, high");
    scratch.vis(&["settings", "set", "level", "mid", "--scope", "project"]).exits(2);
    scratch
        .shell(
            "vis settings set level mid; vis settings set level mid; echo made-up-token | vis settings set shop_token",
        )
        .success();
    scratch.vis(&["settings", "set", "level", "high"]).success().says("AssertionError");
    assert_eq!(values(), json!(["high", "high", 13, "none"]));
    assert_eq!(scratch.lab("result = token.value()"), "[redacted]");
    assert_eq!(
        scratch.shell("vis models >/dev/null; vis ext list >/dev/null; vis settings unset level").success().stderr,
        ""
    );
    assert_eq!(scratch.read("../home/changes"), b"low mid global\nmid high global\nhigh low global\n");
    let invalid = json!({"code": "vis.Setting(id='Bad', label='x', default=True)"}).to_string();
    scratch.vis(&["ext", "call", "lab", &invalid]).exits(1).says("ValueError: Invalid setting Bad");
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn for_a_projects_extension_global_means_that_project() {
    let scratch = Scratch::new().with_cache();
    let code = format!("{SETTINGS}\ndef tell():\n 'Tell.'\n return f'{{level.value()}} {{len(token.value())}}'");
    for project in ["a", "b"] {
        scratch.write(
            format!("{project}/.vis/extensions/x.py"),
            extension("x", &code, "settings=[level, token], symbols=[vis.Symbol(tell)]"),
        );
        scratch.vis(&["-C", project, "trust"]).success();
    }
    scratch.shell("cd a; vis settings set level mid && echo made-up-token | vis settings set shop_token").success();
    assert_eq!(scratch.shell("vis -C a ext call tell; vis -C b ext call tell").success().stdout, "mid 13\nlow 0\n");
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn a_provider_logs_in_refreshes_its_token_and_tells_its_limits() {
    let server = ModelServer::start([Reply::error(401, "expired"), Reply::text("hello")]);
    let code = format!(
        "def login(say): say('Welcome'); vis.state['token'] = 'first-token'; return True
def token(): return vis.state.get('token') and vis.ProviderCredential(vis.state['token'], llm_headers={{'x-team': 'a'}})
limit = vis.ProviderLimit('week', 'Week', 'account', 'requests', 'exact', 'provider-api', used=3)
acme = vis.Provider('acme', 'Acme', vis.ProviderPreset(base_url={:?}, api_style='openai', default_models=['big']),
    get_token_fn=token, auth_fn=login, auth_prompt_fn=lambda: ['Open the page'], logout_fn=lambda: vis.state.clear(),
    refresh_token_fn=lambda old: vis.ProviderCredential('after-' + old), limits_fn=lambda: vis.ProviderLimits(limits=[limit]),
    enrich_models_fn=lambda *_: [vis.ProviderModel('big', 50_000)], on_selected_fn=lambda it: vis.notify('chose ' + it['model']))",
        server.url()
    );
    let scratch = Scratch::new().with_python("acme", &code, "providers=[acme]");
    assert!(
        column(&scratch.vis(&["models", "--json"]).json(), "name").as_array().unwrap().contains(&json!("acme/big"))
    );
    scratch.vis(&["turn", "-m", "acme", "hi"]).exits(4).says("vis models login acme");
    scratch.vis(&["models", "status", "acme"]).exits(4);
    scratch.vis(&["models", "login", "acme"]).success().says("Open the page\nWelcome");
    assert_eq!(scratch.vis(&["turn", "-m", "acme", "hi"]).success().says("chose big").stdout, "hello\n");
    let sent: Vec<_> = server.requests().iter().map(|request| request.headers["authorization"].clone()).collect();
    assert_eq!(
        (sent, &*server.requests()[0].headers["x-team"]),
        (vec!["Bearer first-token".into(), "Bearer after-first-token".into()], "a")
    );
    let limits = scratch.vis(&["models", "limits", "acme", "--json"]).success().json();
    scratch.run_client("import json, sys; from blockether.vis._contracts import validate; validate('provider', 'report', json.load(sys.stdin))", &limits);
    assert_eq!(limits["dynamic"]["limits"][0]["used"], 3);
    assert_eq!(scratch.vis(&["models", "logout", "acme", "--jq", ".is_authenticated"]).success().stdout, "false\n");
    scratch.vis(&["models", "status", "anthropic"]).exits(4).says("no key");
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn the_example_test_runner_gives_the_turn_its_verdict() {
    let test = || Reply::call("checks_test", json!({}));
    let server = ModelServer::start([
        test(),
        Reply::text("fine"),
        test(),
        write("ok", ""),
        python("(await checks.test()).passed"),
        Reply::text("fixed"),
    ]);
    let scratch = server.scratch().with_cache().env("VIS_TEST_COMMAND", "cat ok");
    let turn = || scratch.vis(&["turn", "go", "--json", "--fail-on-check", "-e", &format!("{EXAMPLES}/checks.py")]);
    assert_eq!(turn().exits(6).json()["checks"], json!([{"name": "checks.test", "verdict": "failed"}]));
    let passed = turn().success().json();
    assert_eq!(passed["checks"], json!([{"name": "checks.test", "verdict": "passed"}]));
    let page = scratch.vis(&["sessions", "export", passed["session_id"].as_str().unwrap(), "--format", "md"]).stdout;
    assert!(page.contains("**Tests · passed**") && !page.contains("Tests · failed"), "{page}");
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn the_example_memo_tells_a_later_session() {
    let remember = Reply::call("memo_remember", json!({"topic": "build", "fact": "use make"}));
    let server = ModelServer::start([remember, Reply::text("ok"), Reply::text("ok")]);
    let scratch = server.scratch().with_cache();
    let turn = |prompt| scratch.vis(&["turn", prompt, "-e", &format!("{EXAMPLES}/memo.py")]).success().stdout;
    assert_eq!([turn("learn"), turn("recall"), turn("/memo")], ["ok\n", "ok\n", "- build: use make\n"]);
    assert!(server.requests()[2].system().ends_with("- build: use make"));
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn the_readme_shows_the_real_catalog_of_an_example() {
    let shown = include_str!("../../README.md").split("```console\n$ ").nth(1).unwrap().split("```").next().unwrap();
    let (command, expected) = shown.split_once('\n').unwrap();
    let command = command.replace("examples/extensions", EXAMPLES);
    assert_eq!(Scratch::new().with_cache().shell(&command).success().stdout, expected);
}
