//! Logging in with a browser, which may be on another machine, and logging out.

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use hyper::{Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use rmcp::transport::auth::{AuthorizationMetadata, OAuthClientConfig};
use rmcp::transport::{AuthError, AuthorizationManager, CredentialStore, InMemoryCredentialStore};
use serde_json::json;
use tokio::net::TcpListener;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use url::Url;

use super::account::Account;
use super::requests::Requests;
use super::stored::{Login, Tokens};
use crate::protocol::{Context, Error, Kind, Result};
use crate::provider::http::confined_client;

const TIME_TO_LOG_IN: Duration = Duration::from_secs(600);
/// Without this scope, some authorization servers give no refresh token.
const OFFLINE_ACCESS: &str = "offline_access";

/// A login that waits for the user to approve it.
pub struct PendingLogin {
    /// The page on which they do that.
    pub page: Url,
    /// Takes the address at which a browser ended that could not reach this machine.
    pub pasted: UnboundedSender<Url>,
    callbacks: UnboundedReceiver<Url>,
    account: Arc<Account>,
    requests: Arc<Requests>,
    manager: AuthorizationManager,
    issued: InMemoryCredentialStore,
    metadata: AuthorizationMetadata,
    client_secret: Option<String>,
}

pub enum Logout {
    NotLoggedIn,
    Revoked,
    /// The tokens are gone from this machine. Holds why the authorization server may still take them.
    Forgotten(String),
}

fn failed(cause: String) -> Error {
    Error::new(Kind::Extension, format!("the login failed: {cause}"))
}

fn parameter(url: &Url, name: &str) -> Option<String> {
    url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
}

impl Account {
    pub async fn begin_login(self: Arc<Self>) -> Result<PendingLogin> {
        let requests = Requests::new(&self.url);
        let described = |error: AuthError| failed(requests.describe(&error));
        requests.require_safe(&self.url).map_err(failed)?;
        let (mut manager, issued) = self.manager(&requests).await.map_err(described)?;
        let found = manager.resolve_metadata().await.map_err(described)?;
        manager.set_metadata(found.metadata.clone());

        let mut scopes = BTreeSet::from_iter(self.scopes(&manager).await);
        scopes.extend(found.metadata.scopes_supported.iter().flatten().find(|it| *it == OFFLINE_ACCESS).cloned());
        if let Some(earlier) = self.store.read()?.filter(|login| !login.wanted_scopes.is_empty()) {
            scopes.extend(earlier.tokens.scopes().into_iter().chain(earlier.wanted_scopes));
        }
        let scopes: Vec<_> = scopes.iter().map(String::as_str).collect();

        let (listener, redirect) = listen(self.config.callback_port).await?;
        let client_secret = match &self.config.client_id {
            Some(client_id) => {
                let mut client = OAuthClientConfig::new(client_id, redirect.as_str());
                client.client_secret.clone_from(&self.config.client_secret);
                manager.configure_client(client).map_err(described)?;
                None
            }
            None => {
                let hint = match found.source.is_discovered() {
                    true => "register a client with the server's provider, and give it as `oauth.clientId`",
                    false => "the server names no authorization server; it may need no login, or a key in `headers`",
                };
                let registered = manager.register_client("vis", redirect.as_str(), &scopes).await;
                registered.map_err(|error| described(error).with_hint(hint))?.client_secret
            }
        };
        let page = manager.get_authorization_url(&scopes).await.map_err(described)?;
        let page = Url::parse(&page).map_err(|cause| failed(cause.to_string()))?;
        requests.require_safe(&page).map_err(failed)?;

        let (pasted, callbacks) = unbounded_channel();
        tokio::spawn(serve_callbacks(listener, redirect, page.clone(), pasted.clone()));
        let metadata = found.metadata;
        Ok(PendingLogin { page, pasted, callbacks, account: self, requests, manager, issued, metadata, client_secret })
    }

    /// Gets a token, to show that they work.
    pub async fn try_client_credentials(self: Arc<Self>) -> Result<()> {
        self.token(None).await.map(drop).map_err(|error| match error {
            AuthError::TokenRefreshFailed(cause) => failed(cause),
            other => failed(other.to_string()),
        })
    }

    pub async fn log_out(self: Arc<Self>) -> Result<Logout> {
        let lock = self.store.lock().await?;
        let login = self.store.read()?;
        self.store.write(None)?;
        drop(lock);
        let Some(login) = login else { return Ok(Logout::NotLoggedIn) };
        Ok(self.revoke(&login).await.map_or_else(Logout::Forgotten, |()| Logout::Revoked))
    }

    /// By RFC 7009, which rmcp lacks.
    async fn revoke(&self, login: &Login) -> Result<(), String> {
        let about = json!(login.metadata);
        let endpoint = about["revocation_endpoint"].as_str().and_then(|url| Url::parse(url).ok());
        let endpoint = endpoint.ok_or("it offers no way to revoke them")?;
        let (client_id, secret) = (login.tokens.client_id(), self.client_secret_of(login));
        let methods = about["token_endpoint_auth_methods_supported"].as_array();
        let takes_basic = methods.is_none_or(|all| all.iter().any(|it| it == "client_secret_basic"));
        let encoded = |text: &str| form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>();
        let client = confined_client(&endpoint).map_err(|error| error.message)?;
        for token in login.tokens.refresh().into_iter().chain(login.tokens.access()) {
            let mut request = client.post(endpoint.clone()).header("content-type", "application/x-www-form-urlencoded");
            let mut fields = vec![("token", token), ("client_id", client_id)];
            match &secret {
                Some(secret) if takes_basic => request = request.basic_auth(encoded(client_id), Some(encoded(secret))),
                Some(secret) => fields.push(("client_secret", secret)),
                None => {}
            }
            let body = serde_urlencoded::to_string(fields).map_err(|cause| cause.to_string())?;
            let request = request.body(body).build().map_err(|cause| cause.to_string())?;
            let status = Requests::new(&self.url).send(request).await?.status();
            if !status.is_success() {
                return Err(format!("it answered {status}"));
            }
        }
        Ok(())
    }
}

impl PendingLogin {
    /// Whether `callback` is where the browser was sent for the login on `page`.
    pub fn is_callback(page: &Url, callback: &Url) -> bool {
        parameter(callback, "state") == parameter(page, "state")
            && parameter(callback, "code").or(parameter(callback, "error")).is_some()
    }

    /// Waits for the user, stores the tokens, and gives the scopes that were granted.
    pub async fn finish(mut self) -> Result<Vec<String>> {
        let late = || failed(format!("nobody approved it for {}", humantime::format_duration(TIME_TO_LOG_IN)));
        let callback = tokio::time::timeout(TIME_TO_LOG_IN, self.callbacks.recv()).await.ok().flatten();
        let callback = callback.ok_or_else(late)?;
        let [code, state, issuer, error, details] =
            ["code", "state", "iss", "error", "error_description"].map(|name| parameter(&callback, name));
        let (Some(code), Some(state)) = (code, state) else {
            let words: Vec<_> = error.into_iter().chain(details).collect();
            return Err(failed(format!("the authorization server answered {:.300}", words.join(": "))));
        };
        let described = |error: AuthError| failed(self.account.redact(&self.requests.describe(&error)));
        self.manager.exchange_code_for_token_with_issuer(&code, &state, issuer.as_deref()).await.map_err(described)?;
        let login = Login {
            tokens: Tokens(json!(self.issued.load().await.map_err(described)?)),
            metadata: self.metadata,
            client_secret: self.client_secret,
            wanted_scopes: BTreeSet::new(),
        };
        let _lock = self.account.store.lock().await?;
        self.account.store.write(Some(&login)).map(|()| login.tokens.scopes())
    }
}

/// With the URL that leads there. A client that was registered by hand has a fixed port, and by custom `localhost`.
async fn listen(fixed_port: Option<u16>) -> Result<(TcpListener, Url)> {
    let doing = || format!("cannot listen for the browser on port {}", fixed_port.unwrap_or(0));
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, fixed_port.unwrap_or(0))).await.or_kind(Kind::Io, doing)?;
    let port = listener.local_addr().or_kind(Kind::Io, doing)?.port();
    let host = if fixed_port.is_some() { "localhost" } else { "127.0.0.1" };
    Ok((listener, Url::parse(&format!("http://{host}:{port}/callback")).or_kind(Kind::Io, doing)?))
}

async fn serve_callbacks(listener: TcpListener, redirect: Url, page: Url, callbacks: UnboundedSender<Url>) {
    while let Ok((stream, _)) = listener.accept().await {
        let (redirect, page, callbacks) = (redirect.clone(), page.clone(), callbacks.clone());
        tokio::spawn(async move {
            let received = std::sync::OnceLock::new();
            let answer = hyper::service::service_fn(|request: Request<hyper::body::Incoming>| {
                let mut callback = redirect.clone();
                callback.set_query(request.uri().query());
                let mut response = Response::new("You can close this page, and go back to vis.\n".to_owned());
                if PendingLogin::is_callback(&page, &callback) {
                    let _ = received.set(callback);
                } else {
                    *response.status_mut() = StatusCode::BAD_REQUEST;
                    *response.body_mut() = "This is not the login that vis waits for.\n".into();
                }
                std::future::ready(Ok::<_, Infallible>(response))
            });
            let mut server = hyper::server::conn::http1::Builder::new();
            let _ = server.keep_alive(false).serve_connection(TokioIo::new(stream), answer).await;
            // Only now, since the process may end before the browser has its page.
            if let Some(callback) = received.into_inner() {
                let _ = callbacks.send(callback);
            }
        });
    }
}
