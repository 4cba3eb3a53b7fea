//! What a Python extension may ask of its host.

use serde_json::{Value, json};

use crate::support::{ModelServer, Reply, Scratch, column, lab, python};

const PIXEL: &str = "__import__('base64').b64decode('iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==')";

/// The result of each call in one turn.
fn results(scratch: Scratch, calls: Vec<Reply>, flags: &[&str]) -> (Vec<String>, Value) {
    let server = ModelServer::start(calls.into_iter().chain([Reply::text("done")]));
    let turn = server.serve_for(scratch).vis(&[&["turn", "go", "--json"], flags].concat()).success().json();
    (server.requests().last().unwrap().tool_results(), turn)
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn state_lasts_and_is_each_extensions_own() {
    let other = "def keys():\n 'List.'\n return list(vis.state)";
    let scratch = Scratch::new().with_lab("", "").with_python("other", other, "symbols=[vis.Symbol(keys)]");
    scratch.lab("vis.state['a\\'; --'] = {'n': [1]}; vis.state['b'] = 2; vis.state['c'] = 3; del vis.state['b']; vis.state['c'] = None");
    assert_eq!(scratch.lab("result = dict(vis.state), vis.tools.keys()"), json!([{"a'; --": {"n": [1]}}, []]));
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn it_knows_its_place_and_has_files() {
    let scratch = Scratch::new()
        .with_lab("", "env=['OPENAI_API_KEY']")
        .env("OPENAI_API_KEY", "sk-made-up-01234")
        .env("GROQ_API_KEY", "x");
    assert_eq!(
        scratch.lab("result = vis.workspace_files(), vis._host.bound_session(), vis.python_environment()"),
        json!([null, null, "project"])
    );
    let file = scratch.write("a.txt", "a");
    scratch.commit_all();
    let places = scratch.lab("result = vis.workspace_root(), vis.project_root(), vis.workspace_files()");
    assert_eq!(places, json!([scratch.work(), scratch.root().join("home"), [file]]));
    assert_eq!(
        scratch.lab("result = len(vis.host_env('OPENAI_API_KEY')), vis.host_env('GROQ_API_KEY')"),
        json!([16, null])
    );
    let files = "fs = vis.fs; fs.mkdir('d'); fs.write('d/x', 'a'); fs.write('d/x', b'b', True); fs.copy('d', 'e'); fs.move('e/x', 'e/y')\n\
                 os.symlink('k/key', 'link'); vis.write_private_file('link', 's')\n\
                 result = fs.read_text('e/y'), fs.list('e'), fs.stat('e/y')['size'], fs.remove('d'), fs.exists('d'), \
                 [oct(os.stat(path).st_mode)[-3:] for path in ('k', 'k/key')]";
    assert_eq!(scratch.lab(files), json!(["ab", ["y"], 2, true, false, ["700", "600"]]));
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn shells_can_be_fed_read_awaited_and_stopped() {
    let code = "cat = vis.shell({'op': 'background', 'command': 'head -2', 'id': 'cat'})
again = vis.shell({'op': 'background', 'command': 'true', 'id': 'cat'})['already_running']
done = cat.type('one').type('two').wait(60)
slow = vis.shell({'command': 'sleep 600', 'timeout_secs': 0.1})
from blockether.vis._outside import _SHELL_RESULT_KEYS as keys
result = [again, done['status'], done['exit'], cat.logs(-1)['out'], cat.logs(1, 2)['out'], slow['status'], set(done) == set(keys),
    vis.shell({'op': 'background', 'command': 'sleep 600'}).stop()['status'], vis.shell({'command': 'sleep 2; echo $A', 'env': {'A': 1}})['out']]";
    let scratch = Scratch::new().with_lab("", "").env("VIS_EXTENSIONS_CALL_TIMEOUT", "1500ms");
    assert_eq!(scratch.lab(code), json!([true, "exited", 0, "two\n", "ne", "timed_out", true, "stopped", "1\n"]));
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
#[cfg(target_os = "linux")]
fn a_grant_reaches_only_the_extensions_jailed_shell() {
    let grants = "grants=[vis.Grant(path, 'read_write', reason='test') for path in ('~/granted', '~/.ssh')]";
    let scratch = Scratch::new().with_lab("", grants).env("DEPLOY_TOKEN", "x");
    scratch.shell("mkdir ~/granted ~/other ~/extra ~/.ssh").success();
    let probe = "for d in . ~/granted ~/extra ~/other ~/.ssh; do mkdir $d/$$ 2>/dev/null && printf y || printf n; done; printf $DEPLOY_TOKEN.";
    let run = |function, more| lab(&format!("result = vis.{function}({{'command': {probe:?}, {more}}})['out']"));
    let calls = vec![
        run("jailed_shell", ""),
        run("jailed_shell", "'allow_read_write': ['~/extra', '~']"),
        run("shell", ""),
        Reply::call("bash", json!({"command": probe})),
    ];
    assert_eq!(results(scratch, calls, &[]).0, ["yynnn.", "yyynn.", "yyyyyx.", "ynnnn."]);
    Scratch::new()
        .with_lab("", "grants=[vis.Grant('~', reason='all')]")
        .vis(&["ext", "check"])
        .exits(1)
        .says("must not cover");
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn an_extension_works_in_the_sessions_draft() {
    let server = ModelServer::start([
        lab("open('new', 'w'); result = vis.workspace_root() == __import__('pathlib').Path.cwd()"),
        Reply::text("done"),
    ]);
    let scratch = server.scratch().with_lab("", "");
    scratch.commit_all();
    scratch.vis(&["turn", "go", "--draft", "--name", "s"]).success();
    assert_eq!(server.requests()[1].tool_results(), ["true"]);
    assert!(scratch.vis(&["sessions", "diff", "s"]).stdout.contains("b/new") && !scratch.work().join("new").exists());
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn attachments_have_versions_and_an_image_is_shown_for_one_request() {
    let attach = format!(
        "vis.attach(b'one', 'a.txt'); two = vis.attach(b'two', 'a.txt'); vis.attach(b'<p>', 'r.html'); vis.attach({PIXEL}, 'p.png')\n\
         result = two['version'], vis.read_attachment('a.txt', -2), vis.get_attachment(two['id'])['size'], [row['audience'] for row in vis.list_attachments()]"
    );
    let read = "print([row['filename'] for row in list_attachments()], await read_attachment('a.txt'))\nget_attachment('r.html')";
    let server = ModelServer::start([
        lab(&attach),
        python(read),
        python("show_attachment('p.png')['filename']"),
        Reply::text("done"),
    ]);
    let scratch = server.scratch().with_lab("", "");
    scratch.vis(&["turn", "go", "--name", "s"]).success();
    let requests = server.requests();
    let results = requests[3].tool_results();
    assert_eq!(results[0], r#"[2,"one",3,["both","both","user","both"]]"#);
    assert!(
        results[1].starts_with("['a.txt', 'a.txt', 'p.png'] b'two'") && results[1].contains("for the user only"),
        "{results:?}"
    );
    let has_image: Vec<_> = requests.iter().map(|request| request.body.to_string().contains("image/png")).collect();
    assert_eq!(has_image, [false, true, false, true]);
    let listed = scratch.vis(&["attachments", "list", "s", "--json"]).json();
    assert_eq!(column(&listed, "media_type"), json!(["text/plain", "text/plain", "text/html", "image/png"]));
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn the_model_reads_only_its_own_session_unless_introspection_is_on() {
    let look = "print(len(list_sessions()), len(list_sessions('zebra')), read_session()['current_turn']['user_request'])\n\
                print(read_session('old')['session']['turns'][0]['answer'])";
    let own = "old = vis.read_session('vis_session_id#' + vis.list_sessions('zebra')[0]['id'])\n\
               result = old['transcript']['turns'][0]['position'], old['usage']['totals']['turns']";
    for (introspection, seen) in [("off", "1 0 go\n"), ("on", "2 1 go\nstripes\n")] {
        let first = ModelServer::start([Reply::text("stripes")]);
        let scratch = first.scratch().with_lab("", "").env("VIS_INTROSPECTION", introspection);
        scratch.vis(&["turn", "a zebra", "--name", "old"]).success();
        let (results, _) = results(scratch, vec![python(look), lab(own)], &[]);
        assert!(
            results[0].starts_with(seen) && results[0].contains("introspection") == (introspection == "off"),
            "{results:?}"
        );
        assert_eq!(results[1], "[1,1]");
    }
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn it_calls_tools_within_the_turns_limits_and_speaks_to_the_user() {
    let scratch = Scratch::new().with_lab("", "");
    scratch.write("a.txt", "hello");
    let calls = vec![
        lab("vis.log('info', 'quiet'); vis.notify('careful', 'warn'); result = vis.tools.read('a.txt')"),
        lab("vis.tools.bash({'command': 'true'})"),
        lab("again = 'vis.tools.lab(open(\"r\").read())'; vis.fs.write('r', again); vis.tools.lab(again)"),
    ];
    let (results, turn) = results(scratch, calls, &["--deny-tools", "bash"]);
    assert_eq!((&*results[0], &turn["warnings"]), ("hello", &json!(["lab: careful"])));
    assert!(
        results[1].contains("`bash` is not a tool of this turn") && results[2].contains("only 8 deep"),
        "{results:?}"
    );
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
#[cfg(target_os = "linux")]
fn the_models_python_is_confined_and_outlives_an_error_but_not_a_timeout() {
    let calls = vec![
        python("import os\nkept = 6\nos.system('echo child')\nopen('inside', 'w')\nopen('../outside', 'w')"),
        python(
            "await asyncio.gather(*[write(f'{n}.txt', 'x') for n in range(2)])\nkept * 7, list(apropos('^lab')), doc(read)[:5]",
        ),
        python("from vis_host import channel\nchannel.ask('state_keys')"),
        Reply::call("python_execution", json!({"code": "while True: print('x' * 999)", "timeout": 0.5})),
        python("kept"),
    ];
    let (results, turn) = results(Scratch::new().with_lab("", ""), calls, &[]);
    assert!(
        results[0].starts_with("child\n") && results[0].contains("line 5") && results[0].ends_with(": '../outside'\n"),
        "{results:?}"
    );
    assert_eq!(results[1], "(42, ['lab'], 'read(')\n");
    assert!(
        results[2].contains("only an extension")
            && results[3].contains("timed out")
            && results[4].contains("NameError"),
        "{results:?}"
    );
    assert_eq!(turn["files_changed"], json!(["0.txt", "1.txt", "inside"]));
    assert_eq!(
        column(&turn["content"][1]["activity"]["rows"], "operation"),
        json!(["python_execution", "write", "write"])
    );
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn the_setting_picks_the_projects_python_or_the_shared_one() {
    let scratch = Scratch::new().with_lab("", "");
    scratch.shell("python3 -m venv --without-pip .venv").success();
    let call = ["ext", "call", "python_execution", r#"{"code": "import sys; '.venv' in sys.prefix"}"#];
    assert_eq!(scratch.vis(&call).success().stdout, "True\n");
    assert_eq!(scratch.env("VIS_PYTHON_ENVIRONMENT", "shared").vis(&call).success().stdout, "False\n");
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
#[cfg(target_os = "linux")]
fn a_jailed_shell_shares_the_turns_loopback_and_refuses_where_there_is_no_sandbox() {
    let scratch = Scratch::new().with_lab("", "");
    let serve = "python3 -u -m http.server 0 -b 127.0.0.1 > $TMPDIR/log 2>&1 &
        until grep -q port $TMPDIR/log; do sleep 0.02; done";
    let fetch = r"curl -s -o /dev/null -w %{http_code} localhost:$(awk '/port/ {print $6}' $TMPDIR/log); exit 3";
    let code = format!("it = vis.jailed_shell({{'command': {fetch:?}}}); result = f\"{{it['out']}} {{it['exit']}}\"");
    let stop = "result = vis.jailed_shell({'command': 'sleep 600', 'timeout_secs': 0.2})['status']";
    let calls = vec![Reply::call("bash", json!({"command": serve})), lab(&code), lab(stop)];
    assert_eq!(results(scratch, calls, &[]).0[1..], ["200 3", "timed_out"]);

    let scratch = Scratch::new().with_lab("", "");
    let input = json!({"code": "vis.jailed_shell({'command': 'touch ran'})"}).to_string();
    let call = scratch.command(&["ext", "call", "lab", &input]);
    let mut call = crate::support::refusing(call, &[libc::SYS_landlock_create_ruleset], libc::ENOSYS);
    crate::support::Output::of(call.spawn().unwrap()).exits(1).says("no sandbox").says("`--allow all`");
    assert!(!scratch.work().join("ran").exists());
}
