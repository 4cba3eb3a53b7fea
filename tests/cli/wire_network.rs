//! The way to a provider: connections, redirects, proxies and TLS. Every server here is on loopback.

use rcgen::CertifiedKey;
use serde_json::json;

use crate::support::{ModelServer, Reply, Wire};

/// A name that only the tests' proxy ever sees.
const PROXIED_HOST: &str = "model.invalid";

fn answering() -> ModelServer {
    ModelServer::answering(Wire::Chat, |_| Reply::text("hi"))
}

/// A server with a certificate of its own for `host`, and that certificate as PEM.
pub fn tls_server(host: &str) -> (ModelServer, String) {
    let CertifiedKey { cert, signing_key } = rcgen::generate_simple_self_signed([host.to_owned()]).unwrap();
    #[allow(deprecated, reason = "the same provider as vis has")]
    let crypto = rustls::crypto::ring::default_provider();
    let config = rustls::ServerConfig::builder_with_provider(crypto.into()).with_safe_default_protocol_versions();
    let config = config.unwrap().with_no_client_auth();
    let config = config.with_single_cert(vec![cert.der().clone()], signing_key.into()).unwrap();
    (answering().with_tls(config), cert.pem())
}

#[test]
fn the_steps_of_a_turn_share_a_connection() {
    for wire in Wire::ALL {
        let call = Reply::call("read", json!({"path": "a"}));
        let server = ModelServer::start_with(wire, [call.clone(), call, Reply::text("done")]);
        server.scratch().vis(&["turn", "go"]).success();
        assert_eq!(server.requests().iter().map(|request| request.connection).collect::<Vec<_>>(), [0, 0, 0]);
    }
}

#[test]
fn a_kept_connection_that_was_closed_costs_no_retry() {
    let script = [Reply::call("read", json!({"path": "a"})), Reply::hang_up(), Reply::text("done"), Reply::hang_up()];
    let scratch = ModelServer::start(script).scratch().env("VIS_RETRY_ATTEMPTS", "0");
    assert_eq!(scratch.vis(&["turn", "go"]).success().stderr, "");
    scratch.vis(&["turn", "a new connection"]).exits(1).says("cannot reach");
}

#[test]
fn a_redirect_is_followed_only_within_the_origin() {
    let elsewhere = answering();
    let to = |location: String| Reply::raw(307, "").header("Location", location);
    let away = to(format!("{}/chat/completions", elsewhere.url()));
    let server = ModelServer::start([to("/moved/v1/chat/completions".into()), Reply::text("hi"), away]);
    server.scratch().vis(&["turn", "go"]).success();
    server.scratch().vis(&["turn", "go"]).exits(1).says("HTTP 307").says("redirect");
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn a_proxy_carries_requests_but_never_those_for_loopback() {
    for variable in ["HTTP_PROXY", "http_proxy", "ALL_PROXY"] {
        let (proxy, direct) = (answering(), answering());
        let scratch = direct.scratch().env(variable, format!("http://me:pw@{}", proxy.address()));
        scratch.vis(&["turn", "go"]).success();
        scratch.env("VIS_BASE_URL", format!("http://{PROXIED_HOST}/v1")).vis(&["turn", "go"]).success();
        let carried = proxy.requests();
        assert_eq!((carried.len(), direct.requests().len()), (1, 1));
        assert_eq!(carried[0].path, format!("http://{PROXIED_HOST}/v1/chat/completions"));
        assert_eq!(carried[0].headers["proxy-authorization"], "Basic bWU6cHc=");
    }
}

#[test]
fn https_is_tunnelled_through_a_proxy() {
    let (server, pem) = tls_server(PROXIED_HOST);
    let scratch = server.scratch().env("HTTPS_PROXY", format!("http://{}", server.address()));
    scratch.write("roots.pem", pem);
    let scratch = scratch.env("SSL_CERT_FILE", "roots.pem").env("VIS_BASE_URL", format!("https://{PROXIED_HOST}/v1"));
    scratch.vis(&["turn", "go"]).success();
    assert_eq!(server.requests()[0].headers["host"], PROXIED_HOST);
}

#[test]
fn a_private_certificate_is_trusted_only_through_ssl_cert_file() {
    let (server, pem) = tls_server("127.0.0.1");
    let scratch = server.scratch();
    scratch.write("roots.pem", pem);
    let refused = scratch.vis(&["turn", "--json", "go"]).exits(1).says("UnknownIssuer").says("SSL_CERT_FILE");
    assert_eq!(refused.json()["error"]["retryable"], false);
    let scratch = scratch.env("SSL_CERT_FILE", "missing.pem");
    scratch.vis(&["turn", "go"]).exits(1).says("missing.pem, which holds no readable certificate");
    assert!(server.requests().is_empty());
    assert_eq!(scratch.env("SSL_CERT_FILE", "roots.pem").vis(&["turn", "go"]).success().stdout, "hi\n");
}

#[test]
fn a_trusted_certificate_for_another_host_is_refused() {
    let (server, pem) = tls_server(PROXIED_HOST);
    let scratch = server.scratch().env("SSL_CERT_FILE", "roots.pem");
    scratch.write("roots.pem", pem);
    scratch.vis(&["turn", "go"]).exits(1).says("not valid for");
}

#[test]
fn a_system_without_roots_still_has_some_to_check_against() {
    let (server, _) = tls_server("127.0.0.1");
    // With no roots at all, the failure would be that no verifier can be built.
    server.scratch().env("SSL_CERT_DIR", ".").vis(&["turn", "go"]).exits(1).says("UnknownIssuer");
}

#[test]
fn a_server_that_is_down_is_named_without_the_secrets_in_its_url() {
    // Bound, so that no other test gets the port, but not listening.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let address = socket.local_addr().unwrap();
    let scratch = answering().scratch().env("VIS_BASE_URL", format!("http://me:hunter2@{address}/v1?key=hunter2"));
    let output =
        scratch.vis(&["turn", "--json", "go"]).exits(1).says(&format!("cannot reach http://{address}/v1/chat"));
    assert_eq!(output.json()["error"]["kind"], "provider_unavailable");
    assert!(!format!("{output:?}").contains("hunter2"));
}
