//! What commands reach with `--allow-host`, on each kind of machine. Every server here is the test's own.

use serde_json::{Value, json};

use crate::support::{Machine, Output, Scratch, Site, User, shell_model};
use crate::wire_network::tls_server;

/// `get` prints a status. `direct` ignores the proxy, and `proxied` uses it for loopback too.
const CLIENTS: &str = r#"get() { curl -s -m 30 -o /dev/null -w '%{http_code} ' "$@"; true; }
direct() { get --noproxy '*' "$@"; }
proxied() { get --noproxy '' -x "$http_proxy" "$@"; }
socks() { get --noproxy '' -x "socks5h://${http_proxy#*//}" "$@"; }
"#;

/// The record of a turn that runs `script`.
fn run(machine: Machine, user: User, scratch: &Scratch, script: &str, flags: &[&str]) -> Value {
    let mut command = scratch.command(&["turn", "--json", &format!("{CLIENTS}{script}")]);
    command.args(flags);
    Output::of(machine.command(user, scratch, command).spawn().unwrap()).success().json()
}

/// The first line of the command's output; vis's notes follow it.
fn first_line(turn: &Value) -> &str {
    turn["answer"].as_str().unwrap().lines().next().unwrap().trim()
}

fn denial(host: &str, port: u16) -> Value {
    json!({"host": host, "port": port, "flag": format!("--allow-host {host}:{port}")})
}

/// Two sites on one port, at 127.0.0.1 and 127.0.0.2.
fn sites_on_one_port() -> (Site, Site) {
    let pair = |_| {
        let first = Site::start();
        Site::at(("127.0.0.2", first.address.port())).ok().map(|second| (first, second))
    };
    (0..10).find_map(pair).expect("a port is free on both addresses")
}

#[test]
fn a_listed_host_is_reached_and_no_other_port_or_address() {
    let server = shell_model();
    for machine in Machine::ALL {
        for (user, level) in [(User::Root, "write"), (User::Ordinary, "write"), (User::Ordinary, "read")] {
            let ((listed, other_address), other_port) = (sites_on_one_port(), Site::start());
            let script = format!(
                "for at in {} {} {}; do direct $at; proxied $at; proxied -p $at; socks $at; echo -n '| '; done",
                listed.address, other_port.address, other_address.address
            );
            let flags = ["--allow", level, "--allow-host", &listed.address.to_string()];
            let turn = run(machine, user, &server.scratch(), &script, &flags);
            let case = format!("{machine:?} {user:?} {level}: {turn:#}");
            assert_eq!(first_line(&turn), "200 200 200 200 | 000 403 000 000 | 000 403 000 000 |", "{case}");
            assert_eq!(listed.connections().len(), 4, "{case}");
            assert!(other_port.connections().is_empty() && other_address.connections().is_empty(), "{case}");
            let denied = [denial("127.0.0.1", other_port.address.port()), denial("127.0.0.2", listed.address.port())];
            assert_eq!(turn["denied_hosts"], json!(denied), "{case}");
        }
    }
}

#[test]
fn localhost_with_no_port_is_every_port_for_commands_and_checks() {
    let server = shell_model();
    for machine in Machine::ALL {
        let ((one, other_address), two) = (sites_on_one_port(), Site::start());
        let script =
            format!("get localhost:{}; get {}; direct {}", one.address.port(), two.address, other_address.address);
        let check = format!("curl -sf -m 30 {}", two.address);
        let turn =
            run(machine, User::Root, &server.scratch(), &script, &["--allow-host", "localhost", "--verify", &check]);
        assert_eq!(first_line(&turn), "200 200 000", "{machine:?}: {turn:#}");
        assert!(other_address.connections().is_empty());
    }
}

#[test]
fn listed_names_go_through_the_users_proxy_and_loopback_does_not() {
    let server = shell_model();
    for machine in Machine::ALL {
        for (variables, scheme) in [(["HTTP_PROXY", "https_proxy"], "http"), (["ALL_PROXY", "all_proxy"], "socks5h")] {
            let (upstream, local) = (Site::start(), Site::start());
            let url = format!("{scheme}://me:pw@{}", upstream.address);
            let scratch = server.scratch().env(variables[0], &url).env(variables[1], &url);
            let script = format!(
                "get http://a.shop.test/x; get -p http://b.shop.test; get http://shop.test; proxied {}; \
                 direct -x {} --noproxy '' http://a.shop.test",
                local.address, upstream.address
            );
            let flags = ["--allow-host", "*.shop.test:80", "--allow-host", &local.address.to_string()];
            let turn = run(machine, User::Root, &scratch, &script, &flags);
            assert_eq!(first_line(&turn), "200 200 403 200 000", "{machine:?} {scheme}: {turn:#}");
            let seen = upstream.connections();
            let starts = match scheme {
                "http" => ["GET http://a.shop.test/x ", "CONNECT b.shop.test:80 "],
                _ => ["SOCKS me:pw@a.shop.test\r\nGET /x ", "SOCKS me:pw@b.shop.test\r\nGET / "],
            };
            assert_eq!((seen.len(), local.connections().len()), (2, 1), "{seen:?}");
            for (head, start) in seen.iter().zip(starts) {
                assert!(head.starts_with(start) && head.contains("Basic bWU6cHc=") == (scheme == "http"), "{head}");
            }
        }
    }
}

#[test]
fn the_users_proxy_may_speak_tls_and_no_proxy_applies() {
    let (server, site) = (shell_model(), Site::start());
    let (upstream, pem) = tls_server("127.0.0.1");
    let upstream = upstream.lenient();
    let scratch = server.scratch().env("http_proxy", format!("https://{}", upstream.address()));
    let scratch = scratch.env("SSL_CERT_FILE", "roots.pem").env("no_proxy", "inside.test");
    scratch.write("roots.pem", pem);
    let script = format!("get -d {{}} http://shop.test/v1/chat/completions; get inside.test:{}", site.address.port());
    let turn = run_with_names(&scratch, "inside.test", &script, &format!("shop.test,inside.test,{}", site.address));
    let paths: Vec<_> = upstream.requests().into_iter().map(|request| request.path).collect();
    assert_eq!(paths, ["http://shop.test/v1/chat/completions"], "{turn:#}");
    assert_eq!(site.connections().len(), 1, "{turn:#}");
}

/// As `run`, on a machine whose resolver says that `names` are at 127.0.0.1.
fn run_with_names(scratch: &Scratch, names: &str, script: &str, hosts: &str) -> Value {
    scratch.write("hosts", format!("127.0.0.1 {names}\n"));
    let mut command = scratch.program("unshare");
    command.args(["-rm", "sh", "-c", r#"mount --bind hosts /etc/hosts && exec "$0" "$@""#, env!("CARGO_BIN_EXE_vis")]);
    command.args(["turn", "--json", &format!("{CLIENTS}{script}"), "--allow-host", hosts]);
    Output::of(command.spawn().unwrap()).success().json()
}

#[test]
fn a_name_that_resolves_to_loopback_needs_that_address_listed() {
    let (server, site) = (shell_model(), Site::start());
    let (scratch, port) = (server.scratch(), site.address.port());
    let script = format!("get shop.test:{port}; get -p shop.test:{port}; socks shop.test:{port}");
    let turn = run_with_names(&scratch, "shop.test", &script, "shop.test");
    assert_eq!((first_line(&turn), &turn["denied_hosts"]), ("403 000 000", &json!([denial("127.0.0.1", port)])));
    assert!(site.connections().is_empty());
    let turn = run_with_names(&scratch, "shop.test", &script, &format!("shop.test,{}", site.address));
    assert_eq!(first_line(&turn), "200 200 200");
}

#[test]
fn denied_hosts_are_told_redacted_and_kept() {
    let server = shell_model();
    let secret = ["Zq7", "Lm4xW", "9tKp2Rv"].concat();
    for machine in Machine::ALL {
        let scratch = server.scratch().env("SHOP_TOKEN", &secret).env("VIS_SANDBOX_PASS_ENV", "SHOP_TOKEN");
        let script = "get https://shop.test; get https://shop.test/again; get http://$SHOP_TOKEN.shop.test";
        let turn = run(machine, User::Root, &scratch, script, &["--name", "denied", "--allow-host", "other.test"]);
        let hosts = turn["denied_hosts"].as_array().unwrap();
        assert!(hosts.len() == 2 && hosts[0] == denial("shop.test", 443), "{machine:?}: {turn:#}");
        assert!(turn["answer"].as_str().unwrap().contains("--allow-host shop.test:443"), "{turn:#}");
        let warnings = turn["warnings"].as_array().unwrap();
        assert!(
            warnings.len() == 1 && warnings[0].as_str().unwrap().contains("--allow-host shop.test:443"),
            "{turn:#}"
        );
        assert!(!turn.to_string().to_lowercase().contains(&secret.to_lowercase()), "{turn:#}");

        let other = server.scratch();
        other.write(
            "export.jsonl",
            scratch.vis(&["sessions", "export", "denied", "--format", "jsonl"]).success().stdout,
        );
        other.vis(&["sessions", "import", "export.jsonl"]).success();
        for home in [&scratch, &other] {
            let read = home.vis(&["sessions", "read", turn["session_id"].as_str().unwrap(), "--json"]).success().json();
            assert_eq!(read["transcript"]["turns"][0]["denied_hosts"], turn["denied_hosts"]);
        }
    }
}

#[test]
fn ext_call_takes_hosts_and_names_those_denied() {
    let (site, scratch) = (Site::start(), Scratch::new());
    let input = json!({"command": format!("{CLIENTS}get {}; get http://shop.test", site.address)}).to_string();
    let called = scratch.vis(&["ext", "call", "bash", &input, "--allow-host", &site.address.to_string()]);
    assert!(called.success().says("--allow-host shop.test:80").stdout.starts_with("200 403"));
}

/// On each machine, runs `install` against an index on loopback and against one behind the user's proxy.
/// `publish` and `install` get the index's host, and `install` must print `installed`.
fn assert_installs(publish: impl Fn(&Site, &str), install: impl Fn(&str) -> String) {
    let server = shell_model();
    for machine in Machine::ALL {
        let index = Site::start();
        for host in [index.address.to_string(), "index.test".to_owned()] {
            publish(&index, &host);
            let scratch = server.scratch().env("ALL_PROXY", format!("http://{}", index.address));
            let turn = run(machine, User::Root, &scratch, &install(&host), &["--allow-host", &host]);
            assert_eq!(first_line(&turn), "installed", "{machine:?} {host}: {turn:#}");
            assert_eq!(turn["denied_hosts"], json!([]), "{machine:?} {host}");
        }
    }
}

#[test]
#[ignore = "needs npm"]
fn npm_installs_from_a_listed_index() {
    let source = Scratch::new();
    source.write("package/package.json", r#"{"name": "greeting", "version": "1.0.0"}"#);
    source.write("package/index.js", "module.exports = 'installed'");
    source.shell("tar czf greeting.tgz package").success();
    let publish = |index: &Site, host: &str| {
        let dist = json!({"tarball": format!("http://{host}/greeting.tgz")});
        let versions = json!({"1.0.0": {"name": "greeting", "version": "1.0.0", "dist": dist}});
        let listing = json!({"name": "greeting", "dist-tags": {"latest": "1.0.0"}, "versions": versions});
        index.put("/greeting", listing.to_string());
        index.put("/greeting.tgz", source.read("greeting.tgz"));
    };
    // Node 22 warns on stderr that its use of the proxy variables is experimental.
    assert_installs(publish, |host| {
        format!(
            "echo {{}} > package.json; npm install greeting --registry http://{host} --no-audit --no-update-notifier \
             --fetch-retries 0 > log 2>&1 && node -p 'require(\"greeting\")' 2>> log || cat log"
        )
    });
}

#[test]
#[ignore = "needs pip"]
fn pip_installs_from_a_listed_index() {
    const WHEEL: &str = "greeting-1.0-py3-none-any.whl";
    let source = Scratch::new();
    source.write("greeting.py", "print('installed')");
    source.write("greeting-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: greeting\nVersion: 1.0\n");
    source.write("greeting-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n");
    source.write("greeting-1.0.dist-info/RECORD", "");
    source.shell(&format!("python3 -m zipfile -c {WHEEL} greeting.py greeting-1.0.dist-info")).success();
    let publish = |index: &Site, _: &str| {
        index.put("/simple/greeting/", format!("<!DOCTYPE html><a href='/{WHEEL}'>{WHEEL}</a>"));
        index.put(&format!("/{WHEEL}"), source.read(WHEEL));
    };
    assert_installs(publish, |host| {
        format!(
            "python3 -m venv --without-pip --system-site-packages .venv; . .venv/bin/activate; \
             PIP_CONFIG_FILE=/dev/null python -m pip install greeting -i http://{host}/simple --trusted-host {host} \
             --disable-pip-version-check --retries 0 > log 2>&1 && python -m greeting || cat log"
        )
    });
}
