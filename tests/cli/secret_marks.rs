//! Redaction damages no work: ordinary names and fixtures are left alone, and the mark replaces nothing that was meant.

use serde_json::{Value, json};

use crate::support::{ModelServer, Reply, Scratch, Wire, assert_never_seen, made_up, private_key};

type ToolCall = (&'static str, Value);

const REFUSED: &str = "The call was not run: it has [redacted]";

fn bash(command: &str) -> ToolCall {
    ("bash", json!({"command": command}))
}

fn read(path: &str) -> ToolCall {
    ("read", json!({"path": path}))
}

fn write(path: &str, content: &str) -> ToolCall {
    ("write", json!({"path": path, "content": content}))
}

fn edit(path: &str, old: &str, new: &str) -> ToolCall {
    ("edit", json!({"path": path, "edits": [{"oldText": old, "newText": new}]}))
}

/// Runs a turn of one session in which the model makes these calls, and gives their results.
fn turn<const N: usize>(server: &ModelServer, scratch: &Scratch, tools: &str, calls: [ToolCall; N]) -> Vec<String> {
    server.push(Reply::calls(calls));
    server.push(Reply::text("done"));
    scratch.vis(&["turn", "go", "--name", "work", "--tools", tools]).success();
    let mut results = server.requests().pop().unwrap().tool_results();
    results.split_off(results.len() - N)
}

fn text(scratch: &Scratch, path: &str) -> String {
    String::from_utf8(scratch.read(path)).unwrap()
}

#[test]
fn an_ordinary_name_is_written_read_and_passed_to_commands() {
    let server = ModelServer::start([]);
    let scratch = server.scratch().env("SONAR_PROJECT_KEY", "shop-backend").env("DEPLOY_TOKEN", "production");
    scratch.write("shop-backend/README", "shop-backend in production\n");
    let manifest = r#"{"name": "shop-backend"}"#;
    let calls =
        [write("package.json", manifest), read("shop-backend/README"), bash("echo $SONAR_PROJECT_KEY; ls -d s*")];
    let results = turn(&server, &scratch, "bash,read,write", calls);
    assert_eq!(results[1..], ["shop-backend in production\n", "shop-backend\nshop-backend\n"]);
    assert_eq!(text(&scratch, "package.json"), manifest);
    assert!(scratch.vis(&["sessions", "diff", "work"]).success().stdout.contains(manifest));
}

#[test]
fn a_call_runs_as_the_model_wrote_it_and_is_stored_without_its_secret() {
    for wire in Wire::ALL {
        let secrets = [made_up(1, 24), format!("ghp_{}", made_up(2, 36))];
        let both = secrets.join(" ");
        let long = format!("echo {} >by-bash", [&*both; 200].join(" "));
        let calls = [write("by-write", &both), bash(&long), edit("by-edit", "old", &both)];
        let server = ModelServer::start_with(wire, [Reply::calls(calls), Reply::text("done")]);
        let scratch = server.scratch().env("DEPLOY_TOKEN", &secrets[0]);
        scratch.write("by-edit", "old");
        let output = scratch.vis(&["turn", "go", "--output", "jsonl"]).success();
        assert_eq!([text(&scratch, "by-write"), text(&scratch, "by-edit")], [&*both; 2]);
        assert_eq!(text(&scratch, "by-bash").matches(&both).count(), 200);
        assert_never_seen(&secrets.each_ref().map(|secret| &secret[..10]), &server, &scratch, &output);
    }
}

#[test]
fn a_call_that_repeats_the_mark_is_refused_in_that_turn_and_in_a_later_one() {
    let server = ModelServer::start([]);
    let scratch = server.scratch().with_server("shop", &[]);
    let token = format!("token = ghp_{}\n", made_up(1, 36));
    scratch.write("config", &token);
    scratch.write("other", "token = none\n");
    let shown = "token = [redacted]\n";
    let repeating = || {
        [
            write("config", shown),
            write("copy", shown),
            edit("other", "none", "[redacted]"),
            bash("echo 'token = [redacted]' >copy"),
            ("shop_echo", json!({"text": shown})),
            ("notes", json!({"call": "append", "arguments": {"page": "p", "text": shown}})),
        ]
    };
    let tools = "bash,read,write,edit,shop,notes";
    let [a, b, c, d, e, f] = repeating();
    let first = turn(&server, &scratch, tools, [read("config"), a, b, c, d, e, f]);
    assert_eq!(first[0], shown);
    for result in first[1..].iter().chain(&turn(&server, &scratch, tools, repeating())) {
        assert!(result.starts_with(REFUSED) && result.contains("edit the text around it"), "{result}");
    }
    assert_eq!([text(&scratch, "config"), text(&scratch, "other")], [&token, "token = none\n"]);
    assert!(!scratch.work().join("copy").exists() && scratch.mcp_log("call").is_empty());
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn code_that_writes_back_what_it_read_keeps_the_secret() {
    let server = ModelServer::start([]);
    let scratch = server.scratch().with_cache();
    let line = format!("API_KEY={}\n", made_up(1, 24));
    scratch.write(".env", &line);
    let code = |code: &str| ("python_execution", json!({"code": code}));
    let calls = [
        code("text = await read('.env')\nawait write('.env', text + 'PORT=1\\n')\nprint(text)"),
        code("await write('.env', await bash('cat .env'))"),
        code("open('.env', 'w').write('API_KEY=[redacted]')"),
    ];
    let results = turn(&server, &scratch, "bash,read,write,python_execution", calls);
    assert_eq!(results[0].trim(), "API_KEY=[redacted]");
    assert!(results[1..].iter().all(|result| result.contains(REFUSED)), "{results:?}");
    assert_eq!(text(&scratch, ".env"), format!("{line}PORT=1\n"));
}

#[test]
fn a_sub_agent_and_its_parent_share_what_is_secret_and_what_was_shown() {
    let commit = "git add .env && git -c user.name=test -c user.email=test@example.com commit -qm env";
    let server = ModelServer::start([
        Reply::calls([bash(commit), ("subagent", json!({"agent": "worker", "task": "show .env"}))]),
        Reply::calls([read(".env")]),
        Reply::text("API_KEY=[redacted]"),
        Reply::calls([write("copy", "API_KEY=[redacted]")]),
        Reply::text("done"),
    ]);
    let scratch = server.scratch();
    scratch.commit_all();
    scratch.write(".env", format!("API_KEY={}\n", made_up(1, 24)));
    let output = scratch.vis(&["turn", "go", "--tools", "bash,read,write,subagent"]).success();
    assert_eq!(server.requests()[2].tool_results(), ["API_KEY=[redacted]\n"]);
    assert!(server.requests()[4].tool_results()[2].starts_with(REFUSED));
    assert_never_seen(&[made_up(1, 24)], &server, &scratch, &output);
}

#[test]
fn the_notebook_refuses_a_secret_and_does_not_keep_the_mark_for_it() {
    let server = ModelServer::start([]);
    let scratch = server.scratch().env("DEPLOY_TOKEN", made_up(1, 24));
    let notes = |call: &str, text: &str| ("notes", json!({"call": call, "arguments": {"page": "p", "text": text}}));
    let calls = [notes("append", "kept"), notes("append", &made_up(1, 24)), notes("read", "")];
    let results = turn(&server, &scratch, "notes", calls);
    assert!(results[1].contains("the notebook keeps none"), "{}", results[1]);
    assert_eq!(results[2], "kept");
}

#[test]
fn the_marks_own_text_can_be_edited_and_written() {
    let server = ModelServer::start([]);
    let scratch = server.scratch();
    scratch.write(".env", format!("API_KEY={}\n", made_up(1, 24)));
    scratch.write("log.py", "MARK = '[redacted]'\n");
    let tools = "bash,read,write,edit,grep";
    let calls = [read("log.py"), write("new.py", "'[redacted]'"), bash("grep -cF '[redacted]' log.py")];
    assert_eq!(turn(&server, &scratch, tools, calls)[2], "1\n");
    assert_eq!(text(&scratch, "new.py"), "'[redacted]'");

    let calls = [
        read(".env"),
        edit("log.py", "MARK = '[redacted]'", "HIDDEN = '[redacted]'"),
        write("new.py", "print('[redacted]')"),
        ("grep", json!({"pattern": "[redacted]", "literal": true, "path": "log.py"})),
        write("third.py", "'[redacted]'"),
        write("third.py", "'[literal:redacted]'"),
    ];
    let results = turn(&server, &scratch, tools, calls);
    assert!(results[3].contains("HIDDEN = '[redacted]'") && results[4].contains("write [literal:redacted]"));
    assert_eq!([text(&scratch, "new.py"), text(&scratch, "third.py")], ["print('[redacted]')", "'[redacted]'"]);
}

#[test]
fn what_the_repository_tracks_stays_readable_and_editable_and_can_be_undone() {
    let ((key, lines), token, password) = (private_key(1), format!("ghp_{}", made_up(1, 36)), made_up(2, 16));
    let files = [
        ("tests/key.pem", key),
        ("src/parse.py", format!("TOKEN = '{token}'\nID = 'AKIA{}EXAMPLE'\n", "A1B2C3D4E")),
        (".env.example", format!("API_KEY={}\n", made_up(3, 24))),
        (".env.test", format!("API_KEY={}\n", made_up(4, 24))),
        ("docker-compose.yml", format!("image: postgres\nPOSTGRES_PASSWORD: {password}\n")),
    ];
    let server = ModelServer::start([]);
    let scratch = server
        .scratch()
        .env("DATABASE_URL", format!("postgres://app:{password}@db/shop"))
        .env("TEST_URL", "postgres://app:postgres@db/shop");
    for (path, content) in &files {
        scratch.write(path, content);
    }
    scratch.commit_all();
    scratch.git(&["gc", "-q"]);
    scratch.write(".env", &files[2].1);

    let calls = [
        bash(&format!("cat {}", files.each_ref().map(|(path, _)| *path).join(" "))),
        read("tests/key.pem"),
        ("grep", json!({"pattern": "TOKEN"})),
        bash("cat .env; echo $DATABASE_URL $TEST_URL"),
        edit("src/parse.py", &format!("TOKEN = '{token}'"), &format!("GITHUB = '{token}'")),
        edit("tests/key.pem", &format!("{}\n", lines[3]), ""),
        bash("rm docker-compose.yml"),
    ];
    let results = turn(&server, &scratch, "bash,read,grep,edit", calls);
    assert_eq!(results[0], files.iter().map(|(_, content)| &**content).collect::<String>());
    assert_eq!(results[1], files[0].1);
    assert!(results[2].contains(&token) && results.iter().all(|result| !result.contains("[redacted]")), "{results:?}");
    assert!(text(&scratch, "src/parse.py").starts_with(&format!("GITHUB = '{token}'")));
    assert!(scratch.vis(&["sessions", "export", "work"]).success().stdout.contains(&token));
    assert!(scratch.vis(&["sessions", "diff", "work"]).success().stdout.contains(&format!("-{}", lines[3])));
    scratch.vis(&["sessions", "undo", "work"]).success();
    assert_eq!(scratch.git(&["status", "--porcelain"]), "?? .env\n");
}

#[test]
fn fixtures_of_a_submodule_are_readable_from_a_linked_worktree_but_a_providers_key_never_is() {
    let (token, key) = (format!("ghp_{}", made_up(1, 36)), made_up(2, 24));
    let server = ModelServer::start([Reply::calls([bash("cat lib/token key")]), Reply::text("done")]);
    let scratch = server.scratch().env("GROQ_API_KEY", &key);
    scratch.write("key", &key);
    scratch.write("../lib/token", format!("{token}\n"));
    let script = "git='git -c user.name=test -c user.email=test@example.com -c protocol.file.allow=always'
        (cd ../lib && git init -q && git add . && $git commit -qm lib)
        git init -q && $git submodule -q add ../lib && git add . && $git commit -qm files
        git worktree add -q ../linked && cd ../linked && $git submodule -q update --init && vis turn go";
    scratch.shell(script).success();
    assert_eq!(server.requests()[1].tool_results(), [format!("{token}\n[redacted]")]);
}

#[test]
fn a_change_that_holds_a_secret_is_never_applied_with_the_mark_in_it() {
    let server = ModelServer::start([]);
    let (source, target) = (server.scratch(), server.scratch().env("DEPLOY_TOKEN", made_up(1, 24)));
    turn(&server, &source, "write", [write("config", &made_up(1, 24)), write("plain", "text")]);
    let export = source.vis(&["sessions", "export", "work"]).success().stdout;
    target.vis_with_stdin(&["sessions", "import"], export).success();
    let id = target.vis(&["sessions", "list", "--jq", ".[].id"]).success().stdout;
    let patch = target.vis(&["sessions", "diff", id.trim()]).says("config").stdout;
    assert!(patch.contains("+text") && !patch.contains("redacted"), "{patch}");
    target.vis(&["sessions", "apply", id.trim(), "--here"]).says("config");
    assert!(!target.work().join("config").exists());
}

#[test]
fn ordinary_values_of_an_env_file_are_left_alone() {
    let settings = "AUTH_SERVICE=shop-auth-service\nGOOGLE_APPLICATION_CREDENTIALS=service-account.json\n\
                    AUTH_GRANT=authorization_code\nAUTH_USER_MODEL=users.CustomUser\nJWT_EXPIRES_IN=15minutes\n\
                    AUTH_REDIRECT=http://localhost:3000/auth/callback\nACCESS_TOKEN_EXPIRE_MINUTES=1440\n\
                    STORAGE_BACKEND=storages.backends.s3boto3.S3Boto3Storage\n";
    let words = "JWT_SECRET=secret_key\nSONAR_KEY=acme-shop-backend\nSECRET_KEY=app_secret_key\n";
    let values: String = [settings, words].concat().lines().map(|it| it.split_once('=').unwrap().1).collect();
    let server = ModelServer::start([]);
    let scratch = server.scratch();
    scratch.write(".env", [settings, words].concat());
    scratch.write("app.py", &values);
    let results = turn(&server, &scratch, "read", [read("app.py"), read(".env")]);
    assert_eq!(results[0], values);
    assert_eq!(results[1], format!("{settings}JWT_SECRET=[redacted]\nSONAR_KEY=[redacted]\nSECRET_KEY=[redacted]\n"));
}

#[test]
fn the_spelling_that_a_refusal_taught_holds_in_a_later_turn() {
    let server = ModelServer::start([]);
    let scratch = server.scratch();
    scratch.write(".env", format!("API_KEY={}\n", made_up(1, 24)));
    assert!(turn(&server, &scratch, "read,write", [read(".env"), write("a", "[redacted]")])[1].starts_with(REFUSED));
    turn(&server, &scratch, "read,write", [write("a", "[literal:redacted]")]);
    assert_eq!(text(&scratch, "a"), "[redacted]");
}

#[test]
fn a_dummy_key_of_a_provider_is_an_ordinary_word() {
    for key in ["placeholder", "anything", "not-needed", "lm-studio", "sk-no-key-required"] {
        let server = ModelServer::start([]);
        let scratch = server.scratch().env("OPENAI_API_KEY", key);
        let page = format!("<input {key}=\"x\">");
        scratch.write("page.html", &page);
        assert_eq!(turn(&server, &scratch, "read", [read("page.html")]), [page]);
    }
}

#[test]
fn settings_beside_a_secret_reach_commands_and_secrets_do_not() {
    let settings = "ACCESS_TOKEN_EXPIRE_MINUTES=30 AUTH_USER_MODEL=users.CustomUser JWT_EXPIRES_IN=15minutes \
                    PASSWORD_HASH_ROUNDS=4 PASSWORD_RESET_ALLOWED=true PASS_THRESHOLD=0.95";
    let secrets = "DB_PASSWORD=1234 DB_PASSWORD_PROD=bluefalcon TOKEN_FOR_DEPLOYS=Winter2026";
    let server = ModelServer::start([]);
    let variables = settings.split(' ').chain(secrets.split(' ')).map(|it| it.split_once('=').unwrap());
    let scratch = variables.clone().fold(server.scratch(), |scratch, (name, value)| scratch.env(name, value));
    let names: Vec<_> = variables.map(|(name, _)| name).collect();
    let command = format!("env | grep -E '^({})=' | LC_ALL=C sort | xargs", names.join("|"));
    assert_eq!(turn(&server, &scratch, "bash", [bash(&command)]), [format!("{settings}\n")]);
}
