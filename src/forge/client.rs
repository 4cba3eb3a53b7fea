//! JSON requests to a forge's API, with its paging and its rate limits.

use std::time::{Duration, UNIX_EPOCH};

use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Method, Url};
use serde_json::Value;

use crate::protocol::{Error, Kind, Result};
use crate::provider::http;
use crate::render::words::one_line;

const REQUEST_TIMEOUT: Duration = Duration::from_secs(120);
/// What GitHub asks for when it names no time.
const DEFAULT_WAIT: Duration = Duration::from_secs(60);
const MAX_PAGES: usize = 1000;

pub struct Client {
    /// `GitHub` or `GitLab`.
    forge: &'static str,
    api: Url,
    headers: HeaderMap,
    http: reqwest::Client,
    /// The longest that one request waits for rate limits to end.
    max_wait: Duration,
    /// What to do about a token that may not post.
    permission_hint: &'static str,
}

impl Client {
    pub fn new(
        forge: &'static str,
        api: &str,
        headers: &[(&'static str, &str)],
        max_wait: Duration,
        permission_hint: &'static str,
    ) -> Result<Self> {
        let parsed = Url::parse(api).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let api = parsed.ok_or_else(|| Error::new(Kind::Usage, format!("{forge}'s API is not at a URL: {api}")))?;
        let header = |&(name, value): &(&'static str, &str)| {
            let value = HeaderValue::from_str(value).map_err(|_| {
                Error::new(Kind::Usage, format!("the token for {forge} holds a character that no token has"))
            })?;
            Ok((HeaderName::from_static(name), value))
        };
        let headers = headers.iter().map(header).collect::<Result<_>>()?;
        Ok(Self { forge, http: http::confined_client(&api)?, api, headers, max_wait, permission_hint })
    }

    /// Each segment is encoded, so none can lead elsewhere.
    pub fn url<'a>(&self, segments: impl IntoIterator<Item = &'a str>) -> Url {
        let mut url = self.api.clone();
        url.path_segments_mut().expect("an HTTP URL has a path").pop_if_empty().extend(segments);
        url
    }

    pub async fn get(&self, url: Url) -> Result<Value> {
        Ok(self.request(Method::GET, &url, None).await?.0)
    }

    pub async fn send(&self, method: Method, url: Url, body: &Value) -> Result<Value> {
        Ok(self.request(method, &url, Some(body)).await?.0)
    }

    /// The items of every page.
    pub async fn list(&self, mut url: Url) -> Result<Vec<Value>> {
        url.query_pairs_mut().append_pair("per_page", "100");
        let mut items = Vec::new();
        for _ in 0..MAX_PAGES {
            let (Value::Array(page), headers) = self.request(Method::GET, &url, None).await? else {
                return Err(Error::new(Kind::InvalidReply, format!("{} sent no list for {}", self.forge, url.path())));
            };
            items.extend(page);
            // Only the query is taken from a link, so the token goes to no other host.
            match next_query(&headers) {
                Some(query) => url.set_query(Some(&query)),
                None => return Ok(items),
            }
        }
        Err(Error::new(Kind::InputTooLarge, format!("{} has more than {MAX_PAGES} pages", url.path())))
    }

    async fn request(&self, method: Method, url: &Url, body: Option<&Value>) -> Result<(Value, HeaderMap)> {
        let mut waited = Duration::ZERO;
        loop {
            let mut request = self.http.request(method.clone(), url.clone()).headers(self.headers.clone());
            if let Some(body) = body {
                request = request.header(CONTENT_TYPE, "application/json").body(body.to_string());
            }
            let unreached = |cause| {
                let message = format!("cannot reach {} at {}: {}", self.forge, self.host(), http::root_cause(&cause));
                Error::new(Kind::ProviderUnavailable, message)
            };
            let response = request.timeout(REQUEST_TIMEOUT).send().await.map_err(unreached)?;
            let (status, headers) = (response.status().as_u16(), response.headers().clone());
            let text = response.text().await.map_err(unreached)?;
            tracing::debug!(%method, path = url.path(), status, "forge request");
            if (200..300).contains(&status) {
                return Ok((serde_json::from_str(&text).unwrap_or_default(), headers));
            }
            let said = format!("{} answered {status} to {method} {}: {}", self.forge, url.path(), explanation(&text));
            let Some(wait) = rate_limit_wait(status, &headers, &text) else { return Err(self.refusal(status, said)) };
            waited += wait;
            if waited > self.max_wait {
                let hint =
                    format!("its rate limit ends in {} s: post then, or raise VIS_RETRY_MAX_WAIT", wait.as_secs());
                return Err(Error::new(Kind::RateLimited, said).with_hint(hint));
            }
            crate::render::tell(&format!("waiting {} s for {}'s rate limit", wait.as_secs(), self.forge));
            tokio::time::sleep(wait).await;
        }
    }

    fn host(&self) -> String {
        self.api.origin().ascii_serialization()
    }

    fn refusal(&self, status: u16, said: String) -> Error {
        match status {
            401 | 403 => Error::new(Kind::RejectedCredentials, said).with_hint(self.permission_hint),
            404 => Error::new(Kind::NotFound, said).with_hint(self.permission_hint),
            500.. => Error::new(Kind::ProviderUnavailable, said)
                .with_hint("save the review with --json, and post it later with --from"),
            _ => Error::new(Kind::RequestRejected, said),
        }
    }
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    Some(headers.get(name)?.to_str().ok()?.trim()).filter(|value| !value.is_empty())
}

fn next_query(headers: &HeaderMap) -> Option<String> {
    let mut links = header(headers, "link").unwrap_or_default().split('<').filter_map(|link| link.split_once('>'));
    let next = links.find(|(_, parameters)| parameters.contains("rel=\"next\""));
    let linked = next.and_then(|(address, _)| Some(address.split_once('?')?.1.to_owned()));
    linked.or_else(|| Some(format!("per_page=100&page={}", header(headers, "x-next-page")?)))
}

/// None for a refusal that is no rate limit. GitHub tells one with 403 too.
fn rate_limit_wait(status: u16, headers: &HeaderMap, body: &str) -> Option<Duration> {
    let seconds = |name| header(headers, name)?.parse().ok().map(Duration::from_secs);
    let is_used_up = header(headers, "x-ratelimit-remaining") == Some("0");
    let reset = seconds("x-ratelimit-reset")
        .filter(|_| is_used_up)
        .or_else(|| seconds("ratelimit-reset").filter(|_| status == 429));
    let until_reset = reset.map(|time| time.saturating_sub(UNIX_EPOCH.elapsed().unwrap_or_default()));
    let asked = seconds("retry-after").or(until_reset);
    let is_limited = status == 429 || status == 403 && (asked.is_some() || body.contains("rate limit"));
    is_limited.then(|| asked.unwrap_or(DEFAULT_WAIT).clamp(Duration::from_secs(1), Duration::from_secs(1 << 30)))
}

fn explanation(body: &str) -> String {
    let reply: Value = serde_json::from_str(body).unwrap_or_default();
    let fields = ["message", "error", "errors"].into_iter().filter_map(|name| reply.get(name));
    let words: Vec<_> = fields.map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned)).collect();
    one_line(&if words.is_empty() { body.to_owned() } else { words.join(" ") }, 300)
}
