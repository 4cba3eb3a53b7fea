//! Activity, forms and live views.

use serde_json::{Value, json};

use crate::support::{ModelServer, Reply, Scratch, column, lab, wait_until};

const EVERY_BLOCK: &str = "file = vis.attach(b'x', 'x.txt')['id']
blocks = [vis.ActivityText('<script>plain'), vis.ActivityHeading('Head'), vis.ActivityMarkdown('**bold** <img src=x>'),
    vis.ActivityCode('let a', 'rust'), vis.ActivityDiff('+added'), vis.ActivityTable(['Name'], [['a|b']]),
    *[kind(file, 'Saved') for kind in (vis.ActivityFile, vis.ActivityImage, vis.ActivityVideo, vis.ActivityAudio)],
    vis.ActivityProgress('Half', 1, 2), vis.ActivityTerminal(['make'], ['built'], exit=0)]
for number in range(300): vis.publish_activity(vis.ActivityPresentation('Early', str(number)))
section = vis.ActivitySection('Part', 'two', [vis.ActivityText('inner')])
result = vis.publish_activity(vis.ActivityPresentation('Report', 'all kinds', blocks, [section], outcome='ok', aside='3 s'))";

const LIVE: &str = "ui = vis.ui
nodes = [ui.status('state'), ui.progress('bar', total=2), ui.row(ui.stat('stats'), ui.steps('steps'), ui.link('links')), ui.output('log'),
    ui.table('rows', [ui.table_column('name')]), ui.card('card', 'Card'), ui.heading('h', 'Head'), ui.code('c', 'x'), ui.spinner('s'),
    ui.button('b', 'Go'), ui.divider('d'), ui.select('pick', ['a']), ui.otp('pin')]
with vis.live('Build', nodes) as view:
    view.status('linking', tone='running'); view.progress(done=1); view.stat('n', 1, 'Files'); view.step('a', 'First')
    view.link('l', 'Log', 'https://example.com'); view.write([str(n) for n in range(700)]); view['card'].set(meta=['a', 'b'])
    view.row('1', ['one']); view.row('2', ['two']); view['rows'].remove('1'); view['pick'].set('a')
    view.add(ui.paragraph('p', 'Added'), after='state'); view.drop('d')
    state = {node['id']: node for node in view.state()['nodes']}
    result = [list(state)[1], 'd' in state, state['rows']['rows'], len(state['log']['lines']), view.values(), view.sleep(0.01), view.events()]
result.append(view.result['is_completed'])
app = vis.attach(ui.app('Board', [ui.status('state')]), on_event=print)
vis.LiveAttachment(vis.list_attachments()[0]).status('again')
result.append(app.state()['nodes'][0]['text'])";

const FORM: &str = "ui = vis.ui
answer = vis.ask('Deploy', [ui.paragraph('Mind'), ui.plaintext('name', label='Name', validate=lambda it: it == 'ada' or 'is unknown'),
    ui.row(ui.select('zone', ['east', 'west'], label='Zone'), ui.checkbox('sure', label='Sure')), ui.slider('size', label='Size', default=4),
    ui.password('token', label='Token')])
handle = answer.get('token', '')
result = [answer.reason, {**answer.values, 'token': handle[:11]}, len(answer.reveal('token') or ''), vis.forget(handle), vis.reveal(handle)]";

fn events_of(code: &str) -> (Scratch, Vec<Value>, String) {
    let server = ModelServer::start([lab(code), Reply::call("bash", json!({"command": "true"})), Reply::text("done")]);
    let scratch = server.scratch().with_lab("", "");
    let events = scratch.vis(&["turn", "go", "--name", "s", "--output", "jsonl"]).success().json_lines();
    scratch.assert_sdk_takes(&events);
    (scratch, events, server.requests()[1].tool_results().remove(0))
}

fn of_type(events: &[Value], start: &str) -> Value {
    events.iter().filter(|event| event["type"].as_str().unwrap().starts_with(start)).cloned().collect()
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn activity_is_stored_with_its_call_and_shown_everywhere() {
    let (scratch, events, result) = events_of(EVERY_BLOCK);
    let content = &events.last().unwrap()["turn"]["content"];
    let shown = |block: usize| &content[block]["activity"]["rows"][0]["presentation"];
    assert_eq!(
        (&*result, shown(0)["content"].as_array().unwrap().len(), &shown(1)["headline"]),
        ("true", 12, &json!("Shell"))
    );
    let replayed = of_type(&scratch.vis(&["attach", "s", "--output", "jsonl"]).json_lines(), "block.activity");
    assert_eq!(column(&replayed, "activity"), json!([content[0]["activity"]]));

    let export = |format| scratch.vis(&["sessions", "export", "s", "--format", format]).success().stdout;
    let html = export("html");
    for text in [&scratch.at_terminal(&["sessions", "read", "s"]).finish().1, &export("md"), &html] {
        let parts =
            ["Report · all kinds · ok · 3 s", "+added", "Half: 1 of 2", "$ make", "Part two", "Saved (attachment"];
        assert!(parts.iter().all(|part| text.contains(part)), "{text}");
    }
    assert!(
        html.contains("<td>a|b</td>")
            && html.contains("<strong>bold")
            && !html.contains("<script>")
            && !html.contains("<img")
    );
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn a_presentation_past_the_limit_keeps_its_verdict() {
    let code = "vis.publish_activity(vis.ActivityPresentation('Big', '', [vis.ActivityText('x' * 300_000)], verdict='failed'))";
    let (_, events, _) = events_of(code);
    let turn = &events.last().unwrap()["turn"];
    assert_eq!(
        (&turn["content"][0]["activity"]["rows"][0]["is_truncated"], &turn["checks"][0]["verdict"]),
        (&json!(true), &json!("failed"))
    );
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn a_live_view_becomes_events_and_ends_with_its_turn() {
    let (scratch, events, result) = events_of(LIVE);
    assert_eq!(result, r#"["p",false,[{"id":"2","cells":["two"]}],700,{"pick":"a"},false,[],true,"again"]"#);
    let closed = column(&of_type(&events, "view.close"), "result");
    assert_eq!(column(&closed, "reason"), json!(["completed", "interrupted"]));
    let wrong = json!({"code": "vis.live('T', [vis.ui.status('s', tone='pink')])"}).to_string();
    scratch.vis(&["ext", "call", "lab", &wrong]).exits(1).says("does not fit the SDK's schema");
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn a_form_is_undeliverable_without_a_terminal() {
    let (_, events, result) = events_of(FORM);
    assert_eq!(result, r#"["undeliverable",{"token":""},0,false,null]"#);
    assert_eq!(column(&of_type(&events, "view."), "type"), json!(["view.open", "view.close"]));
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn at_a_terminal_a_form_is_asked_until_it_is_valid() {
    let server = ModelServer::start([lab(FORM), lab(LIVE), Reply::text("done")]);
    let scratch = server.scratch().with_lab("", "");
    let mut terminal = scratch.at_terminal(&["turn", "go"]);
    let answers = [
        ("Name", "bob\r"),
        ("west", "j\r"),
        ("Sure", "y"),
        ("Size [4]", "\r"),
        ("Token", "hunter2-hunter2\r"),
        ("Name is unknown", "ada\r"),
    ];
    for (question, keys) in answers {
        terminal.wait_for(question);
        terminal.wait_until_echo_is_off();
        terminal.press(keys);
    }
    let (code, screen) = terminal.finish();
    assert!(
        code == Some(0) && screen.contains("┌ Deploy") && screen.contains("│ linking") && !screen.contains("hunter2"),
        "{screen}"
    );
    let expected =
        r#"["submitted",{"name":"ada","zone":"west","sure":true,"size":4,"token":"vis-secret:"},15,true,null]"#;
    assert_eq!(server.requests()[1].tool_results(), [expected]);
    scratch.shell("! grep -r hunter2 ~/.vis").success();
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn an_app_gets_shortcuts_selections_and_sends() {
    let code = "ui, seen = vis.ui, []
rows = ui.table('rows', [ui.table_column('name')], is_selectable=True)
keys = [ui.shortcut('n', 'next'), ui.shortcut('Enter', node_id='go')]
declared = ui.app('Board', rows, ui.button('go', 'Go'), ui.plaintext('who', label='Who'), key='board', shortcuts=keys)
first = vis.attach(declared, on_event=lambda event: seen.append('replaced'))
first.row('1', ['one']); first.flush()
app = vis.attach(vis.list_attachments()[0], on_event=lambda event: seen.append(event.type))
assert vis.attach(declared).view_id == app.view_id == first.view_id
vis.attach(b'x', 'ready')
events = []
app.run(lambda event: events.append(event) or event.submission_id is None, timeout=60)
key, press, pick, send = events
app.set_status(send.submission_id, 'answered'); app.set_status(send.submission_id, 'processing')
while len(seen) < 4: time.sleep(0.01)
result = [seen, key.action, key.key, press.node_id, pick.item_ids, send.values, send.comments[0]['body'],
    app.submission(send.submission_id)['status']]";
    let server = ModelServer::start([lab(code), Reply::text("done")]);
    let scratch = server.scratch().with_lab("", "");
    let served = scratch.serve(&[]);
    let session = served.new_session();
    served.expect(202, &format!("POST {session}/turns"), json!({"request": "go"}));
    let is_ready = || served.get(&format!("{session}/artifacts"))["artifacts"][1].is_object();
    wait_until("the app is ready", || is_ready() || server.requests().len() == 2);
    assert!(is_ready(), "{:?}", server.requests()[1].tool_results());
    let view = served.get(&format!("{session}/views/live"))["views"][0]["id"].take();
    let act = |action| served.expect(200, &format!("POST {session}/views/{}/actions", view.as_str().unwrap()), action);
    assert_eq!(act(json!({"action": "shortcut", "key": "x"}))["reason"], "unbound");
    assert_eq!(act(json!({"action": "submit", "comments": [{"node_id": "none", "body": ""}]}))["reason"], "invalid");
    act(json!({"action": "shortcut", "key": "n"}));
    act(json!({"action": "shortcut", "key": "Enter"}));
    act(json!({"action": "select", "node_id": "rows", "item_ids": ["1"]}));
    act(json!({"action": "submit", "values": {"who": "me"}, "comments": [{"node_id": "rows", "body": "Why?"}]}));
    wait_until("the tool has ended", || server.requests().len() == 2);
    assert_eq!(
        server.requests()[1].tool_results(),
        [r#"[["shortcut","activate","select","submit"],"next","n","go",["1"],{"who":"me"},"Why?","answered"]"#]
    );
}
