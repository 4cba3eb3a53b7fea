//! Secrets are known by where they are and by what they look like, and commands can still use them.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::support::{ModelServer, Reply, Scratch, assert_never_seen, made_up, private_key};

fn bash(command: &str) -> (&'static str, Value) {
    ("bash", json!({"command": command}))
}

fn model<const N: usize>(calls: [(&'static str, Value); N]) -> ModelServer {
    ModelServer::start([Reply::calls(calls), Reply::text("done")])
}

/// Runs a turn, checks that no secret got anywhere, and gives what the model was told.
#[track_caller]
fn results_without(secrets: &[impl AsRef<str>], server: &ModelServer, scratch: &Scratch) -> Vec<String> {
    let output = scratch.vis(&["turn", "go", "--tools", "bash,read,grep,edit,write", "--output", "jsonl"]).success();
    assert_never_seen(secrets, server, scratch, &output);
    server.requests().pop().unwrap().tool_results()
}

#[test]
fn credentials_in_gits_configuration_are_nowhere() {
    let secrets: Vec<_> = (0..9).map(|seed| made_up(seed, 24)).collect();
    let basic = |token: &str| BASE64_STANDARD.encode(format!("x-access-token:{token}"));
    let decode = "git config http.https://git.test/.extraheader | cut -d' ' -f3 | base64 -d";
    let server = model([
        bash("git config -l; git -C vendor/lib remote -v"),
        bash(decode),
        bash("git remote get-url origin >url"),
    ]);
    let scratch = server
        .scratch()
        .env("GIT_CONFIG_COUNT", "1")
        .env("GIT_CONFIG_KEY_0", "http.https://env.test/.extraHeader")
        .env("GIT_CONFIG_VALUE_0", format!("PRIVATE-TOKEN: {}", secrets[0]));
    scratch.commit_all();
    let included = scratch.root().join("runner/git-credentials.config");
    scratch.write(&included, format!("[http]\n\textraheader = AUTHORIZATION: basic {}\n", basic(&secrets[1])));
    let origin = format!("https://ci:{}@git.test/shop.git", secrets[2]);
    let entries = [
        (format!("includeIf.gitdir:{}/.git.path", scratch.work().display()), included.display().to_string()),
        ("remote.origin.url".into(), origin.clone()),
        ("http.https://git.test/.extraheader".into(), format!("AUTHORIZATION: basic {}", basic(&secrets[3]))),
        (format!("url.https://{}@mirror.test/.insteadOf", secrets[4]), "git@mirror.test:".into()),
        ("submodule.lib.url".into(), format!("https://oauth2:{}@git.test/lib.git", secrets[5])),
        ("http.https://other.test/.extraheader".into(), format!("Authorization: Bearer {}", secrets[6])),
    ];
    for (key, value) in &entries {
        scratch.git(&["config", key, value]);
    }
    scratch.git(&["config", "--global", "github.token", &secrets[7]]);
    scratch.git(&["init", "-q", "vendor/lib"]);
    scratch.git(&["-C", "vendor/lib", "remote", "add", "origin", &format!("https://ci:{}@git.test/x", secrets[8])]);

    let encoded = [basic(&secrets[1]), basic(&secrets[3])];
    let results = results_without(&[&secrets[..], &encoded].concat(), &server, &scratch);
    assert_eq!(results[0].matches("[redacted]").count(), 10, "{}", results[0]);
    assert!(results[0].contains("remote.origin.url=https://ci:[redacted]@git.test/shop.git\n"));
    assert_eq!(results[1], "x-access-token:[redacted]");
    assert_eq!(scratch.read("url"), format!("{origin}\n").as_bytes());
}

#[test]
fn the_values_of_env_files_are_nowhere_in_a_repository_and_outside_one() {
    for is_git in [true, false] {
        let secrets: Vec<_> = (0..6).map(|seed| made_up(seed, 20)).collect();
        let server = model([
            ("read", json!({"path": "notes.txt"})),
            bash("grep -r KEY . | sort"),
            bash(". ./.env; echo \"$STRIPE_KEY\" >used; echo \"$STRIPE_KEY $DB_PASSWORD $NODE_ENV\""),
            ("edit", json!({"path": ".env", "edits": [{"oldText": "production", "newText": "staging"}]})),
            ("read", json!({"path": "../elsewhere/.env"})),
        ]);
        let scratch = server.scratch();
        scratch.write(".gitignore", ".env*\n*.env\nlocal/\n");
        if is_git {
            scratch.commit_all();
        }
        scratch.write(
            ".env",
            format!("STRIPE_KEY={}\nDB_PASSWORD=correct-horse-battery\nNODE_ENV=production\n", secrets[0]),
        );
        scratch.write("apps/api/.env.local", format!("\u{feff}API_KEY=\"{}\" # live\r\nPORT=3000\r\n", secrets[1]));
        scratch.write("local/prod.env", format!("# OLD_KEY='{}'\n", secrets[2]));
        scratch.write(".envrc", format!("export MAPS_KEY={}\n", secrets[3]));
        let wide = format!("\u{feff}WIDE_KEY={}\r\n", secrets[4]);
        scratch.write("win/.env", wide.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
        scratch.write("notes.txt", format!("{} {}", secrets[1], secrets[4]));
        scratch.write("../elsewhere/.env", format!("TOKEN={}\n", secrets[5]));

        let results = results_without(&[&secrets[..], &["correct-horse-battery".into()]].concat(), &server, &scratch);
        assert_eq!(results[0], "[redacted] [redacted]");
        assert_eq!(results[1].matches("[redacted]").count(), 4, "{}", results[1]);
        assert_eq!(results[2], "[redacted] [redacted] production\n");
        assert_eq!(results[4], "TOKEN=[redacted]\n");
        assert_eq!(scratch.read("used"), format!("{}\n", secrets[0]).as_bytes());
        assert!(scratch.read(".env").ends_with(b"correct-horse-battery\nNODE_ENV=staging\n"));
    }
}

#[test]
fn passwords_inside_variables_are_nowhere_and_commands_get_them() {
    let (plain, other) = (made_up(1, 16), made_up(2, 16));
    let url = format!("postgres://app:{plain}%40%2Fend@db:5432/shop");
    let parse = "python3 -c 'import os, urllib.parse as p; print(p.unquote(p.urlparse(os.environ[\"DATABASE_URL\"]).password))'";
    let server = model([bash("env"), bash(parse), bash("printf %s \"$DATABASE_URL\" >url")]);
    let scratch = server
        .scratch()
        .env("DATABASE_URL", &url)
        .env("CONNECTION", format!("Server=db;User Id=app;Password={other};"))
        .env("CACHE_URL", "redis://app:zq7shop@cache");
    let results = results_without(&[&plain, &other, "zq7shop"], &server, &scratch);
    assert!(results[0].contains("DATABASE_URL=postgres://app:[redacted]@db:5432/shop\n"), "{}", results[0]);
    assert!(results[0].contains("Password=[redacted];\n") && results[0].contains("redis://app:[redacted]@cache\n"));
    assert_eq!(results[1], "[redacted]\n");
    assert_eq!(scratch.read("url"), url.as_bytes());
}

#[test]
fn private_keys_and_tokens_are_nowhere_however_they_are_shown() {
    let (key, mut secrets) = private_key(1);
    let token = format!("ghp_{}", made_up(1, 36));
    let server = model([
        bash("cat id tokens.txt"),
        bash("cat id tokens.txt | fold -w7 | while read -r part; do printf %s \"$part\"; sleep 0.002; done"),
        ("read", json!({"path": "id", "offset": 4, "limit": 1})),
        ("grep", json!({"pattern": "^[^-]", "path": "id"})),
        ("edit", json!({"path": "id", "edits": [{"oldText": "-----END", "newText": "\n-----END"}]})),
        bash("python3 -c 'import json; print(json.dumps(open(\"id\").read()))'; cp id id.old; rm tokens.txt"),
    ]);
    let scratch = server.scratch();
    scratch.commit_all();
    scratch.write("id", &key);
    scratch.write("tokens.txt", format!("github={token}\n"));
    secrets.push(token);
    let results = results_without(&secrets, &server, &scratch);
    assert!(results[0].ends_with("[redacted]\n-----END OPENSSH PRIVATE KEY-----\ngithub=[redacted]\n"));
    assert!(results[1].ends_with("=[redacted]") && results[2].starts_with("[redacted]\n"), "{results:?}");
    assert_eq!(results[3].matches(": [redacted]").count(), 8);
    assert_eq!(scratch.read("id.old"), key.replace("-----END", "\n-----END").as_bytes());
}

#[test]
fn an_env_file_that_a_command_makes_is_known_at_once() {
    let (first, second, third) = (made_up(1, 24), made_up(2, 24), made_up(3, 24));
    let server = model([
        bash("mkdir -p new/app; cp ../first new/app/.env; cat new/app/.env"),
        bash("cat ../second >>new/app/.env; cat new/app/.env; seq 100000; cat new/app/.env"),
    ]);
    let scratch = server.scratch();
    scratch.commit_all();
    for (name, secret) in [("../first", &first), ("../second", &second), ("../third", &third)] {
        scratch.write(name, format!("API_KEY={secret}\n"));
    }
    let check = "test -d new && cp ../third .env && cat .env";
    let output = scratch.vis(&["turn", "go", "--verify", check, "--json"]).success();
    assert_never_seen(&[first, second, third], &server, &scratch, &output);
    let results = server.requests()[1].tool_results();
    assert_eq!(results[0], "API_KEY=[redacted]\n");
    let saved = scratch.read(results[1].split("Full output: ").nth(1).unwrap().trim_end_matches(']'));
    assert!(saved.starts_with(b"API_KEY=[redacted]\nAPI_KEY=[redacted]\n1\n") && saved.ends_with(b"=[redacted]\n"));
    assert!(output.json()["files_changed"].as_array().unwrap().contains(&json!("new/app/.env")));
}

#[test]
fn adding_or_committing_an_env_file_does_not_make_it_a_fixture() {
    let secrets = [made_up(1, 24), format!("ghp_{}", made_up(2, 36))];
    let commit = "git -c user.name=test -c user.email=test@example.com commit -qm env && git show";
    let server = ModelServer::start([
        Reply::calls([bash("git add -f .env token")]),
        Reply::text("added"),
        Reply::calls([bash(commit), bash("cat .env token")]),
        Reply::text("committed"),
    ]);
    let scratch = server.scratch();
    scratch.write(".gitignore", ".env\ntoken\n");
    scratch.commit_all();
    scratch.write(".env", format!("API_KEY={}\n", secrets[0]));
    scratch.write("token", &secrets[1]);
    results_without(&secrets, &server, &scratch);
    let results = results_without(&secrets, &server, &scratch);
    assert!(results[0].contains("+API_KEY=[redacted]\n"), "{}", results[0]);
    assert_eq!(results[1], "API_KEY=[redacted]\n[redacted]");
}

#[test]
fn a_turn_without_tools_knows_the_secrets_beside_it_and_in_an_attached_env_file() {
    let secrets = [made_up(1, 24), made_up(2, 24), made_up(3, 24), format!("glpat-{}", made_up(4, 20))];
    let server = ModelServer::start([Reply::text(format!("Revoke {} now", secrets[3]))]);
    let scratch = server.scratch();
    scratch.commit_all();
    scratch.git(&["remote", "add", "origin", &format!("https://ci:{}@git.test/shop.git", secrets[0])]);
    scratch.write(".env.production", format!("API_KEY={}\n", secrets[1]));
    scratch.write("apps/api/.env", format!("API_KEY={}\n", secrets[2]));
    let output = scratch.shell("(git remote -v; cat .env.production) | vis turn explain -f apps/api/.env").success();
    assert_eq!(output.stdout, "Revoke [redacted] now\n");
    assert_never_seen(&secrets, &server, &scratch, &output);
}

#[test]
fn an_env_file_or_an_include_that_never_ends_does_not_hang_a_turn() {
    let server = model([bash("cat apps/.env")]);
    let scratch = server.scratch();
    scratch.commit_all();
    scratch.write("apps/.env", format!("API_KEY={}\n", made_up(1, 24)));
    scratch.shell("mkfifo .env pipe; ln -s /dev/zero .env.local; ln -s . loop; mkdir .env.d").success();
    scratch.write("../home/.gitconfig", "[include]\npath = ../home/.gitconfig\npath = ../work/pipe\n");
    assert_eq!(results_without(&[made_up(1, 24)], &server, &scratch), ["API_KEY=[redacted]\n"]);
}

#[test]
fn a_draft_does_not_take_the_users_uncommitted_env_file_for_a_fixture() {
    let server = model([bash("cat .env")]);
    let scratch = server.scratch();
    scratch.commit_all();
    scratch.write(".env", format!("API_KEY={}\n", made_up(1, 24)));
    scratch.vis(&["turn", "go", "--draft"]).success();
    assert_eq!(server.requests()[1].tool_results(), ["API_KEY=[redacted]\n"]);
}

#[test]
fn a_secret_that_a_command_copied_into_a_draft_is_in_no_patch_and_is_applied() {
    let (secret, fixture) = (made_up(1, 24), format!("ghp_{}", made_up(2, 36)));
    let server = model([bash("cat .env > config.py; echo more >> fixture.txt")]);
    let scratch = server.scratch();
    scratch.write(".gitignore", ".env\n");
    scratch.write("fixture.txt", format!("{fixture}\n"));
    scratch.commit_all();
    scratch.write(".env", format!("API_KEY={secret}\n"));
    let id = scratch.vis(&["turn", "go", "--draft", "--jq", ".session_id"]).success().stdout;
    for place in [".", "/"] {
        let shown = scratch.shell(&format!("cd {place}; vis sessions diff {}; [ $? = 1 ]", id.trim()));
        let patch = shown.success().says("lacks config.py").stdout;
        assert!(patch.contains(&fixture) && !patch.contains(&secret), "{patch}");
    }
    scratch.vis(&["sessions", "apply"]).success();
    assert_eq!(scratch.read("config.py"), scratch.read(".env"));
}

#[test]
fn an_env_file_that_a_turn_overwrote_is_undone_and_in_no_patch_or_export() {
    let secret = made_up(1, 24);
    let overwrite = Reply::call("write", json!({"path": ".env", "content": "DEBUG=1\n"}));
    let server = ModelServer::start([overwrite.clone(), overwrite, Reply::text("done")]);
    let scratch = server.scratch();
    scratch.write(".gitignore", ".env\n");
    scratch.commit_all();
    let before = format!("API_KEY={secret}\n");
    scratch.write(".env", &before);
    scratch.vis(&["turn", "go", "--name", "work"]).success();
    let shown = scratch.shell("vis sessions diff work; vis sessions export work --format jsonl").success().says(".env");
    assert_never_seen(&[secret], &server, &scratch, &shown);
    scratch.vis(&["sessions", "undo", "work"]).success();
    assert_eq!(scratch.read(".env"), before.as_bytes());

    scratch.vis(&["sessions", "apply", "work"]).success();
    std::fs::remove_file(scratch.vis_home().join("undo.key")).unwrap();
    scratch.vis(&["sessions", "undo", "work"]).exits(1).says(".env");
    assert_eq!(scratch.read(".env"), b"DEBUG=1\n");
}

#[test]
fn a_plain_password_is_nowhere_however_it_is_quoted_or_escaped() {
    let show = "set -a; . ./.env; cat .env; env; export -p; set; sh -c 'export -p'; echo \"db://u:$DB_PASSWORD@db\"";
    let server = model([bash(show), bash(". ./.env; printf %q \"$API_TOKEN\"")]);
    let scratch = server.scratch();
    let token = made_up(1, 16);
    let lines = "DB_PASSWORD=\"bluefalcon\"\nSMTP_PASS='Pa55wd!'\nFTP_PASS='Zq7$w'\nOLD_PASS=\"it's-Wq81zz\"\n";
    scratch.write(".env", format!("{lines}API_TOKEN='{token}$a\"b'\n"));
    let results = results_without(&["bluefalcon", "Pa55wd", "Zq7$", "Zq7\\", "Wq81zz", &token], &server, &scratch);
    assert!(results[0].contains("\nDB_PASSWORD=[redacted]\n") && results[0].contains("SMTP_PASS=\"[redacted]\""));
    assert_eq!(results[1], "[redacted]");
}

#[test]
fn secrets_in_json_in_gits_credential_store_and_in_dev_vars_are_nowhere() {
    let secrets: Vec<_> = (0..5).map(|seed| made_up(seed, 20)).collect();
    let server = model([bash("echo \"$VCAP_SERVICES\"; export -p; cat .dev.vars copy ../store")]);
    let credentials = json!({"password": secrets[0], "admin_password": "bluefalcon", "user": "shop"});
    let scratch = server.scratch().env("VCAP_SERVICES", json!({"db": [{"credentials": credentials}]}).to_string());
    scratch.commit_all();
    let account = json!({"name": "the shop", "client_secret": secrets[2]});
    scratch.write(".dev.vars", format!("API_KEY={}\nACCOUNT='{account}'\n", secrets[1]));
    scratch.write("../home/.git-credentials", format!("https://ci:{}@git.test\n", secrets[3]));
    // The sandbox hides that file itself.
    scratch.write("copy", scratch.read("../home/.git-credentials"));
    scratch.write("../store", format!("https://ci:{}@git.test\n", secrets[4]));
    scratch.git(&["config", "credential.helper", "store --file=../store"]);
    let results = results_without(&[&secrets[..], &["bluefalcon".into()]].concat(), &server, &scratch);
    assert!(results[0].contains(r#""user":"shop""#) && results[0].contains("the shop"), "{}", results[0]);
    assert!(results[0].ends_with(&"https://ci:[redacted]@git.test\n".repeat(2)), "{}", results[0]);
}

#[test]
fn an_env_file_deep_in_a_large_ignored_folder_is_known_to_read_and_to_commands() {
    let server = model([("read", json!({"path": "build/a/b/c/.env"})), bash("cat build/a/b/d/.env")]);
    let scratch = server.scratch();
    scratch.write(".gitignore", "build\n");
    scratch.commit_all();
    scratch.shell("mkdir build; cd build; mkdir $(seq 600)").success();
    let secrets = [made_up(1, 24), made_up(2, 24)];
    scratch.write("build/a/b/c/.env", format!("API_KEY={}\n", secrets[0]));
    scratch.write("build/a/b/d/.env", format!("API_KEY={}\n", secrets[1]));
    assert_eq!(results_without(&secrets, &server, &scratch), ["API_KEY=[redacted]\n"; 2]);
}
