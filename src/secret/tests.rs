use proptest::prelude::*;
use serde_json::json;

use super::assignment::{embedded_in, in_assignment};
use super::name::{Strength, strength};
use super::*;

fn random(seed: u64, length: usize) -> String {
    let mut generator = fastrand::Rng::with_seed(seed);
    (0..length).map(|_| generator.alphanumeric()).collect()
}

fn knowing(secrets: impl IntoIterator<Item = Secret>) -> Redactor {
    let redactor = Redactor::default();
    redactor.learn(secrets);
    redactor
}

fn cleaned(secrets: &[&str], text: &str) -> String {
    knowing(secrets.iter().map(|secret| Secret::new(secret))).text(text).into()
}

fn header(edge: &str, kind: &str) -> String {
    format!("-----{edge} {kind}PRIVATE KEY-----")
}

#[test]
fn overlapping_escaped_and_split_forms_are_found_and_short_values_are_left() {
    assert_eq!(cleaned(&["aaaa1111", "1111bbbb"], "<aaaa1111bbbb>"), "<[redacted]>");
    assert_eq!(cleaned(&["pass\"word\\1"], r#"{"p": "pass\"word\\1"}"#), r#"{"p": "[redacted]"}"#);
    assert_eq!(cleaned(&["p@ss/word 1"], "?p=p%40ss%2Fword%201"), "?p=[redacted]");
    let key = format!("first line\n{}\nlast line", random(1, 40));
    assert_eq!(cleaned(&[&key], &format!("2: {}\r\n", random(1, 40))), "2: [redacted]\r\n");
    assert_eq!(cleaned(&["test", ""], "a test"), "a test");
}

#[test]
fn json_stays_json_where_a_secret_is_a_number() {
    let redactor = knowing([Secret::own("12345678").unwrap()]);
    assert_eq!(redactor.json(r#"{"at":9912345678,"pin":["12345678"]}"#), r#"{"at":9912345678,"pin":["[redacted]"]}"#);
}

#[test]
fn names_of_secrets_are_told_from_their_lookalikes() {
    let rows = [
        (Strength::Password, "PGPASSWORD MYSQL_PWD DB_PASS dbPassword"),
        (Strength::Strong, "GITHUB_TOKEN AWS_SECRET_ACCESS_KEY npm_config__authToken api_key TOKEN2 MY_APIKEY"),
        (Strength::Weak, "AZURE_PAT DOCKER_AUTH_CONFIG SLACK_WEBHOOK_URL myKey KEY"),
        (Strength::Label, "SONAR_PROJECT_KEY CACHE_KEY STRIPE_PUBLISHABLE_KEY SECRET_NAME AUTH_TOKEN_HEADER"),
        (Strength::None, "TOKENIZERS_PARALLELISM KEYBOARD KEYMAP MONKEY PWD OLDPWD PATH MAX_TOKENS GIT_ASKPASS BYPASS"),
        (Strength::None, "SSH_AUTH_SOCK GIT_AUTHOR_NAME XAUTHORITY GIT_CONFIG_KEY_0 TLS_KEY_FILE TOKEN_URL SECRETARY"),
    ];
    for (expected, names) in rows {
        names.split(' ').for_each(|name| assert_eq!(strength(name), expected, "{name}"));
    }
}

#[test]
fn a_value_is_weighed_with_its_name() {
    let is_replaced = |name: &str, value: &str| {
        knowing(in_assignment(&format!("{name}="), value, strength(name))).is_in(&format!("see {value} here"))
    };
    let ordinary = "shop-backend production localhost postgres password db.internal.example.com eu-west-1 1234567890 localhost:5432 api-v2 \
                    /etc/ssl/private/server.key certs/server.pem ${OTHER_VALUE} your-api-key-here <your-key>";
    for name in ["SONAR_PROJECT_KEY", "DEPLOY_KEY", "API_TOKEN", "DB_PASSWORD"] {
        ordinary.split(' ').for_each(|value| assert!(!is_replaced(name, value), "{name}={value}"));
        (0..200).for_each(|seed| assert!(is_replaced(name, &random(seed, 32)), "{name} {seed}"));
    }
    for value in [
        "correct-horse-battery",
        "hunter2hunter2",
        "Tr0ub4dor&3",
        "correcthorse",
        "supersecret",
        "Winter2026",
        "made-up-key",
        "tok_1234567890",
    ] {
        assert!(is_replaced("DB_PASSWORD", value) && !is_replaced("SONAR_PROJECT_KEY", value), "{value}");
    }
    assert!(!is_replaced("SONAR_PROJECT_KEY", "acme_shop-backend-api:main") && !is_replaced("PORT", &random(1, 32)));
}

#[test]
fn credentials_are_found_inside_longer_values() {
    let rows = [
        ("postgres://app:s3cr3t-pw@db:5432/shop", "postgres://app:[redacted]@db:5432/shop"),
        ("redis://:s3cr3t-pw@db", "redis://:[redacted]@db"),
        ("mysql://app:p@ss#w0rd@db/shop", "mysql://app:[redacted]@db/shop"),
        ("amqp://app:a9/b8+c7d6@mq/", "amqp://app:[redacted]@mq/"),
        ("postgres://app:Xy7@q9/Lm2Vb9Kd4@db/x", "postgres://app:[redacted]@db/x"),
        ("mongodb+srv://app:12345/Abq8Zk2@c/x", "mongodb+srv://app:[redacted]@c/x"),
        ("https://ci:s3cr3t-pw@git.test/shop@v1", "https://ci:[redacted]@git.test/shop@v1"),
        ("postgres://app:s3cr3t-pw@db/x?user=a@b", "postgres://app:[redacted]@db/x?user=a@b"),
        (r#"[{"key":"name","db":{"password":"shop"}}]"#, r#"[{"key":"name","db":{"password":"[redacted]"}}]"#),
        ("postgres://app:shop@db/shop", "postgres://app:[redacted]@db/shop"),
        ("https://a1b2c3d4e5f6a7b8@git.test/x", "https://[redacted]@git.test/x"),
        ("app:s3cr3t-pw@tcp(db:3306)/shop", "app:[redacted]@tcp(db:3306)/shop"),
        (
            "jdbc:mysql://db/shop?user=app&password=s3cr3t-pw&ssl=1",
            "jdbc:mysql://db/shop?user=app&password=[redacted]&ssl=1",
        ),
        ("Server=db;Uid=app;Pwd=two w0rds;Pooling=true", "Server=db;Uid=app;Pwd=[redacted];Pooling=true"),
        ("host=db password='two w0rds' user=app", "host=db password='[redacted]' user=app"),
        (
            "'http.extraheader'='Authorization: Bearer a1b2c3d4e5'",
            "'http.extraheader'='Authorization: Bearer [redacted]'",
        ),
    ];
    for (value, expected) in rows {
        assert_eq!(knowing(embedded_in(value)).text(value), expected);
    }
    let plain = "postgres://postgres:postgres@db/shop ssh://git@git.test:22/x https://npm.test:8443/@scope/name \
                 http://[::1]/a@b http://localhost:3000/u/Ab1@x http://registry:5000/shop@sha256 postgres://app:${DB_PASSWORD}@db ?key=name&sort=1";
    plain.split(' ').for_each(|value| assert_eq!(embedded_in(value), [], "{value}"));
    assert_eq!(embedded_in("Fix token authentication, basic logging and sort(key=attrgetter)"), []);
    assert_eq!(knowing(embedded_in("postgres://app:p%40ss%2Fw0rd@db")).text("p@ss/w0rd"), MARK);
}

#[test]
fn an_env_file_is_read_as_people_write_it() {
    let lines = [
        "A_KEY=v4lue-0ne",
        "export A_KEY=v4lue-0ne;",
        "  A_KEY = \"v4lue-0ne\"  # it's the live one",
        "a_key='v4lue-0ne'",
        "A_KEY=v4lue-0ne # comment",
        "A_KEY: v4lue-0ne",
        "# A_KEY=v4lue-0ne",
        "NOTE=\"never closed\nA_KEY=\"v4lue-0ne\"",
    ];
    for line in lines {
        for text in
            [line.to_owned(), format!("\u{feff}{line}\r\n"), format!("\r# Key: in the vault!\rPORT=1\r\r{line}\r")]
        {
            assert_eq!(in_env_file(&text).iter().map(Secret::value).collect::<Vec<_>>(), ["v4lue-0ne"], "{text:?}");
        }
    }
    assert_eq!(knowing(in_env_file("KEY=made-up-words")).text("KEY=made-up-words"), "KEY=[redacted]");
    let (one, two) = (random(1, 40), random(2, 40));
    for text in [format!("A_KEY=\"{one}\n{two}\"\n"), format!("A_KEY=\"{one}\\n{two}\"\n"), format!("A={one}\nB={two}")]
    {
        assert_eq!(knowing(in_env_file(&text)).text(&format!("{two} {one}")), "[redacted] [redacted]");
    }
    assert_eq!(
        in_env_file(&format!("HOST=localhost\nMODEL=gpt-4o-mini\nCLIENT_ID={one}\nA_KEY= # none yet\nASK_PASS=1\n")),
        []
    );
}

#[test]
fn a_random_value_is_a_secret_whatever_its_name_ends_in_and_with_a_dot_in_it() {
    for name in ["AUTH_SERVICE", "TOKEN_FOR_DEPLOYS", "PASSWORD_HASH", "DEPLOY_KEY"] {
        for value in (0..200).flat_map(|seed| [random(seed, 32), format!("live.{}", random(seed, 32))]) {
            assert!(knowing(in_env_file(&format!("{name}={value}"))).is_in(&value), "{name}={value}");
            assert!(is_secret_variable(name, &value), "{name}={value}");
        }
    }
}

#[test]
fn tokens_are_known_by_their_shape() {
    let shapes = [("ghp_", 36), ("github_pat_", 82), ("glpat-", 20), ("sk-ant-api03-", 90), ("AIza", 35), ("npm_", 36)];
    let mut tokens = shapes.map(|(prefix, length)| format!("{prefix}{}", random(7, length))).to_vec();
    tokens.push(format!("AKIA{}", random(7, 16).to_uppercase()));
    tokens.push(format!("eyJ{}.eyJ{}.{}", random(1, 20), random(2, 30), random(3, 43)));
    for token in &tokens {
        for text in ["{}", "t={}.", "\"a\\n{}\"", "x%3A{}@", "\x1b[01;31m{}\x1b[0m", "\n-{}\n"] {
            assert_eq!(cleaned(&[], &text.replace("{}", token)), text.replace("{}", MARK));
        }
    }
    let ordinary = [
        format!("ghp_{} AKIA{}EXAMPLE", "x".repeat(36), "A1B2C3D4E"),
        format!("task-{} eyJ{}", random(1, 40), random(1, 60)),
        "sk-learn-pipeline-with-a-very-long-name-2 npm_config_prefer_offline_and_a_long_name ASIAN hf_hub_download"
            .into(),
        format!("if line == \"{}\" {{ parsePrivateKeyBlock(line) }}", header("BEGIN", "RSA ")),
        format!("-----BEGIN CERTIFICATE-----\n{}\n", random(1, 64)),
    ];
    ordinary.iter().for_each(|text| assert_eq!(&cleaned(&[], text), text));
}

#[test]
fn a_private_key_loses_its_lines_however_they_are_framed() {
    let key = |lines: [&str; 3]| format!("{}\n{}\n{}\ndone", header("BEGIN", ""), lines.join("\n"), header("END", ""));
    let (real, expected) = (key([&random(1, 64), &random(2, 64), "aB3="]), key([MARK; 3]));
    let frames: [fn(&str) -> String; 5] = [
        |text| text.to_owned(),
        |text| text.replace('\n', "\r\n    "),
        |text| text.replace('\n', "\n+"),
        |text| text.replace('\n', "\n./deploy/id.pem:12:"),
        |text| json!(text).to_string(),
    ];
    frames.iter().for_each(|frame| assert_eq!(cleaned(&[], &frame(&real)), frame(&expected)));
}

proptest! {
    #![proptest_config(crate::seeded(512))]

    #[test]
    fn however_text_is_split_the_stream_gives_what_the_whole_does(
        text in "(sk-é1234|sk-|é12|34abcd|34|5678| |\n|\\\\n|ghp_|[a-zA-Z0-9]{20}|-|<|>|app:|shop@){0,16}",
        size in 1..40_usize,
    ) {
        let text = text.replace('<', &header("BEGIN", "EC ")).replace('>', &header("END", "EC "));
        let secrets = ["sk-é1234", "sk-é12345678", "1234abcd"];
        let redactor = knowing(secrets.map(Secret::new).into_iter().chain([Secret::between("app:", "shop", "@")]));
        let mut stream = redactor.stream();
        let mut streamed: Vec<u8> = text.as_bytes().chunks(size).flat_map(|piece| stream.push(piece).to_vec()).collect();
        streamed.extend(stream.finish());
        let streamed = String::from_utf8(streamed).unwrap();
        prop_assert!(secrets.iter().all(|secret| !streamed.contains(secret)));
        prop_assert_eq!(streamed, redactor.text(&text));
    }

    #[test]
    fn any_env_file_can_be_read_and_hides_no_later_line(
        junk in "(A_KEY|PASSWORD|=|:|://|@|;|\"|'|\\\\|#| |\n|\r|é|%|basic |export |x9){0,20}",
    ) {
        let redactor = knowing(in_env_file(&format!("{junk}\nB_TOKEN=v4lue-0ne\n")));
        redactor.text(&junk);
        prop_assert_eq!(redactor.text("v4lue-0ne"), MARK);
    }
}
