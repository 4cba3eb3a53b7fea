//! Requests to an authorization server, with vis's certificates and proxies, and only to where they are safe.

use std::sync::Arc;
use std::time::Duration;

use rmcp::transport::{
    AuthError, AuthorizationManager, OAuthAddressPolicy, OAuthHttpClient, OAuthHttpClientError, OAuthHttpClientFuture,
    OAuthHttpRequest,
};
use url::Url;

use crate::provider::http::{confined_client, is_loopback, root_cause};

const TIMEOUT: Duration = Duration::from_secs(30);
const MAX_BYTES: usize = 1 << 20;

pub(super) struct Requests {
    /// The MCP server's URL.
    server: Url,
    /// rmcp reports a failed request for a token without its cause.
    last_failure: parking_lot::Mutex<Option<String>>,
}

impl Requests {
    pub fn new(server: &Url) -> Arc<Self> {
        Arc::new(Self { server: server.clone(), last_failure: None.into() })
    }

    pub async fn manager(self: &Arc<Self>) -> Result<AuthorizationManager, AuthError> {
        AuthorizationManager::new_with_oauth_http_client(self.server.clone(), self.clone()).await
    }

    /// The server names these URLs, and must not lead vis to this machine's own services or a cloud's.
    pub fn require_safe(&self, url: &Url) -> Result<(), String> {
        let is_safe = if is_loopback(url) {
            is_loopback(&self.server) && matches!(url.scheme(), "http" | "https")
        } else {
            url.scheme() == "https"
                && OAuthAddressPolicy::new(&self.server).allowing_private_addresses().allows_url(url)
        };
        let place = format!("{}://{}", url.scheme(), url.host_str().unwrap_or_default());
        is_safe.then_some(()).ok_or_else(|| format!("OAuth needs https to another machine, and {place} is not that"))
    }

    pub async fn send(&self, request: reqwest::Request) -> Result<hyper::Response<Vec<u8>>, String> {
        self.require_safe(request.url())?;
        let origin = request.url().origin().ascii_serialization();
        let failed = |error: reqwest::Error| format!("{origin} could not be reached: {}", root_cause(&error));
        let client = confined_client(request.url()).map_err(|error| error.message)?;
        let exchange = async {
            let mut response = client.execute(request).await.map_err(failed)?;
            let mut whole = hyper::Response::new(Vec::new());
            (*whole.status_mut(), *whole.headers_mut()) = (response.status(), response.headers().clone());
            // A server that is probed for its challenge may open a stream that never ends.
            let is_stream =
                whole.headers().get("content-type").is_some_and(|it| it.as_bytes().starts_with(b"text/event"));
            while !is_stream && let Some(chunk) = response.chunk().await.map_err(failed)? {
                whole.body_mut().extend_from_slice(&chunk);
                if whole.body().len() > MAX_BYTES {
                    return Err(format!("{origin} sent more than {} MiB", MAX_BYTES >> 20));
                }
            }
            Ok(whole)
        };
        let late = |_| format!("{origin} gave no answer for {}", humantime::format_duration(TIMEOUT));
        tokio::time::timeout(TIMEOUT, exchange).await.map_err(late)?
    }

    /// Without the query of the server's URL, which may hold a key.
    pub fn describe(&self, error: &AuthError) -> String {
        let words = self.last_failure.lock().take().unwrap_or_else(|| error.to_string());
        let query = self.server.query().map(|query| format!("?{query}"));
        format!("{:.400}", query.map_or(words.clone(), |query| words.replace(&query, "")))
    }
}

impl OAuthHttpClient for Requests {
    fn execute(&self, request: OAuthHttpRequest) -> OAuthHttpClientFuture<'_> {
        Box::pin(async move {
            let outcome = self.send(request.request.try_into()?).await;
            *self.last_failure.lock() = outcome.as_ref().err().cloned();
            outcome.map_err(OAuthHttpClientError::from)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remote_server_leads_only_to_https_on_other_machines() {
        let is_safe = |server: &str, url: &str| {
            Requests::new(&server.parse().unwrap()).require_safe(&url.parse().unwrap()).is_ok()
        };
        let remote = "https://mcp.example.com/mcp";
        assert!(is_safe(remote, "https://login.example.org/token") && is_safe(remote, "https://10.0.0.7/token"));
        for url in ["http://login.example.org/", "https://localhost/", "https://[fe80::1]/", "file:///token"] {
            assert!(!is_safe(remote, url), "{url}");
        }
        assert!(is_safe("http://localhost:3000/mcp", "http://127.0.0.1:4000/token"));
    }
}
