//! Workload identity federation: a CI job's identity token is exchanged for a provider's short-lived access token.

use std::time::Duration;

use async_trait::async_trait;
use reqwest::header::CONTENT_TYPE;
use reqwest::{RequestBuilder, Url};
use serde_json::{Map, Value};
use tokio::time::{Instant, timeout_at};

use super::token::{Token, TokenSource};
use crate::file::{decode_exactly, read_head};
use crate::protocol::{Error, Kind, Result};
use crate::provider::body::Body;
use crate::provider::fault::{self, Fault};
use crate::provider::http;
use crate::provider::retry::duration_text;
use crate::provider::wire::Wire;
use crate::secret::{Redactor, Secret};
use crate::settings::{MAX_SECRET_BYTES, variable};

/// Anthropic takes an access token only with this value in `anthropic-beta`.
pub const OAUTH_BETA: &str = "oauth-2025-04-20";
const FEDERATION_BETA: &str = "oidc-federation-2026-04-01";
const OPENAI_URL: &str = "https://auth.openai.com/oauth/token";
const GITHUB_URL: &str = "ACTIONS_ID_TOKEN_REQUEST_URL";
const GITHUB_TOKEN: &str = "ACTIONS_ID_TOKEN_REQUEST_TOKEN";
const MAX_RESPONSE_BYTES: usize = 64 * 1024;

/// One provider's form of the exchange.
struct Protocol {
    provider: &'static str,
    /// A field's variable is this prefix, and the field's name in capitals.
    prefix: &'static str,
    constants: &'static [(&'static str, &'static str)],
    identity_field: &'static str,
    /// The variable of the first one turns the exchange on.
    required_fields: [&'static str; 2],
    optional_fields: &'static [&'static str],
    audience: &'static str,
}

static PROTOCOLS: [Protocol; 2] = [
    Protocol {
        provider: "anthropic",
        prefix: "ANTHROPIC",
        constants: &[("grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer")],
        identity_field: "assertion",
        required_fields: ["federation_rule_id", "organization_id"],
        optional_fields: &["service_account_id", "workspace_id"],
        audience: "https://api.anthropic.com",
    },
    Protocol {
        provider: "openai",
        prefix: "OPENAI",
        constants: &[
            ("grant_type", "urn:ietf:params:oauth:grant-type:token-exchange"),
            ("subject_token_type", "urn:ietf:params:oauth:token-type:jwt"),
        ],
        identity_field: "subject_token",
        required_fields: ["identity_provider_id", "service_account_id"],
        optional_fields: &[],
        audience: "https://api.openai.com/v1",
    },
];

impl Protocol {
    fn turned_on_for(provider: &str) -> Option<&'static Self> {
        PROTOCOLS.iter().find(|protocol| protocol.provider == provider && protocol.is_on())
    }

    fn is_on(&self) -> bool {
        variable(&self.variable(self.required_fields[0])).is_some()
    }

    fn variable(&self, field: &str) -> String {
        format!("{}_{}", self.prefix, field.to_ascii_uppercase())
    }

    fn fields(&self) -> Result<Map<String, Value>> {
        let [switch, other] = self.required_fields.map(|field| self.variable(field));
        if variable(&other).is_none() {
            return Err(Error::new(Kind::MissingCredentials, format!("{switch} is set without {other}"))
                .with_hint("set both, or a key"));
        }
        let named = self.required_fields.iter().chain(self.optional_fields);
        let given = named.filter_map(|field| Some((*field, variable(&self.variable(field))?)));
        let fields = self.constants.iter().map(|(field, value)| (*field, (*value).to_owned())).chain(given);
        Ok(fields.map(|(field, value)| (field.to_owned(), value.into())).collect())
    }

    fn identity(&self) -> Result<Identity> {
        let [token, file, audience] =
            ["identity_token", "identity_token_file", "wif_audience"].map(|it| self.variable(it));
        if let Some(path) = variable(&file) {
            return Ok(Identity::File { path, variable: file });
        }
        if let Some(token) = variable(&token) {
            return Ok(Identity::Given(token));
        }
        let Some((url, request_token)) = variable(GITHUB_URL).zip(variable(GITHUB_TOKEN)) else {
            return Err(Error::new(
                Kind::MissingCredentials,
                format!("no identity token is set for {}", self.provider),
            )
            .with_hint(format!("set {token} or {file}; on GitHub, give the job the permission `id-token: write`")));
        };
        let mut url = secure_url(&url, GITHUB_URL)?;
        url.query_pairs_mut().append_pair("audience", variable(&audience).as_deref().unwrap_or(self.audience));
        Ok(Identity::GitHub { url, request_token })
    }
}

/// The variables that hold an identity token, or that let a command ask for one that a provider would take.
pub fn secret_variables() -> impl Iterator<Item = String> {
    let request_token = PROTOCOLS.iter().any(Protocol::is_on).then(|| GITHUB_TOKEN.to_owned());
    PROTOCOLS.iter().map(|protocol| protocol.variable("identity_token")).chain(request_token)
}

/// What the identity token files hold now, whether an exchange is turned on or not.
pub fn identity_tokens_in_files() -> impl Iterator<Item = String> {
    PROTOCOLS.iter().filter_map(|protocol| read_token(&variable(&protocol.variable("identity_token_file"))?).ok())
}

/// Where the job's identity token comes from. It lasts for minutes, so each exchange gets it anew.
enum Identity {
    File { path: String, variable: String },
    Given(String),
    GitHub { url: Url, request_token: String },
}

pub struct Federation {
    protocol: &'static Protocol,
    url: Url,
    fields: Map<String, Value>,
    identity: Identity,
    time_limit: Duration,
}

impl Federation {
    pub fn is_on_for(provider: &str) -> bool {
        Protocol::turned_on_for(provider).is_some()
    }

    /// None unless the provider's variables turn the exchange on. `request_url` is where its requests go.
    pub fn new(provider: &str, request_url: &Url, time_limit: Duration) -> Result<Option<Self>> {
        let Some(protocol) = Protocol::turned_on_for(provider) else { return Ok(None) };
        let url = if provider == "anthropic" {
            let mut url = secure_url(request_url.as_str(), "the base URL of anthropic")?;
            url.set_path(&format!("{}/v1/oauth/token", request_url.path().trim_end_matches(Wire::Messages.path())));
            url
        } else {
            let name = protocol.variable("token_exchange_url");
            secure_url(variable(&name).as_deref().unwrap_or(OPENAI_URL), &name)?
        };
        Ok(Some(Self { protocol, url, fields: protocol.fields()?, identity: protocol.identity()?, time_limit }))
    }

    async fn identity_token(&self) -> Result<String> {
        match &self.identity {
            Identity::Given(token) => Ok(token.clone()),
            Identity::File { path, variable } => read_token(path).map_err(|why| {
                Error::new(Kind::MissingCredentials, format!("cannot read the file in {variable}: {why}"))
                    .with_hint("it must hold the job's identity token, and nothing else")
            }),
            Identity::GitHub { url, request_token } => {
                let request = http::confined_client(url)?.get(url.clone()).bearer_auth(request_token);
                let (what, hint) = ("the request for GitHub's identity token", "check for `id-token: write`");
                text_field(&self.ask(request, url, what, hint).await?, "value", what)
            }
        }
    }

    /// The JSON that a token service answers with. `hint` goes with a refusal.
    async fn ask(&self, request: RequestBuilder, url: &Url, what: &str, hint: &str) -> Result<Value> {
        let failed = |error: Error| Error { message: format!("{what} failed: {}", error.message), ..error };
        let deadline = Instant::now() + self.time_limit;
        let response = timeout_at(deadline, request.send()).await.map_err(|_| {
            let silence = format!("the server was silent for {}", duration_text(self.time_limit));
            failed(Error::new(Kind::ProviderTimeout, silence).with_hint("try again, or raise VIS_REQUEST_KEY_TIMEOUT"))
        })?;
        let response = response.map_err(|error| failed(*fault::unreachable(&http::public_url(url), &error).error))?;
        let (status, headers) = (response.status(), response.headers().clone());
        let body = Body::new(response).head(MAX_RESPONSE_BYTES, deadline).await;
        let json: Value = serde_json::from_slice(&body).unwrap_or_default();
        if status.is_success() {
            return Ok(json);
        }
        let mut error = *Fault::of_response(status, &headers, &body).error;
        if let Some(description) = json["error_description"].as_str() {
            error.message = format!("{}: {description}", error.message);
        }
        // Any other kind would be taken for a fault of the model's request, which is then sent in other forms.
        let is_passing = matches!(error.kind, Kind::ProviderUnavailable | Kind::RateLimited);
        Err(failed(if is_passing {
            error
        } else {
            Error::new(Kind::RejectedCredentials, error.message).with_hint(hint)
        }))
    }
}

#[async_trait]
impl TokenSource for Federation {
    fn id(&self) -> String {
        format!("{} {}", self.protocol.provider, self.url)
    }

    async fn fetch(&self, redactor: &Redactor) -> Result<Token> {
        let identity = self.identity_token().await?;
        redactor.learn(Secret::own(&identity));
        let mut fields = self.fields.clone();
        fields.insert(self.protocol.identity_field.into(), identity.clone().into());
        let mut request = http::confined_client(&self.url)?.post(self.url.clone());
        if self.protocol.provider == "anthropic" {
            request = request.header("anthropic-beta", format!("{OAUTH_BETA},{FEDERATION_BETA}"));
        }
        let request = request.header(CONTENT_TYPE, "application/json").body(Value::from(fields).to_string());
        let what = "the exchange of the identity token";
        let ids = self.protocol.required_fields.map(|field| self.protocol.variable(field)).join(" and ");
        let hint =
            format!("check {ids}, and that the token's audience and subject are those that the provider expects");
        let answer = self.ask(request, &self.url, what, &hint).await?;
        let seconds = answer["expires_in"].as_f64().or_else(|| answer["expires_in"].as_str()?.parse().ok());
        let lifetime = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        Ok(Token { value: text_field(&answer, "access_token", what)?, lifetime, identity: Some(identity) })
    }
}

/// The answer is never quoted, since a token may be in another field.
fn text_field(answer: &Value, field: &str, what: &str) -> Result<String> {
    answer[field].as_str().filter(|text| !text.is_empty()).map(str::to_owned).ok_or_else(|| {
        Error::new(Kind::MissingCredentials, format!("the answer to {what} has no `{field}`"))
            .with_hint("check the URL, and any proxy variables")
    })
}

fn read_token(path: &str) -> Result<String, String> {
    let (bytes, is_whole) = read_head(path.as_ref(), MAX_SECRET_BYTES).map_err(|cause| cause.to_string())?;
    match decode_exactly(&bytes).as_deref().map(str::trim) {
        _ if !is_whole => Err(format!("it is larger than {} KiB", MAX_SECRET_BYTES >> 10)),
        Some("") => Err("it is empty".into()),
        Some(token) => Ok(token.to_owned()),
        None => Err("it is not UTF-8".into()),
    }
}

/// A job's identity opens more than one provider, so it never crosses a network in the clear.
fn secure_url(text: &str, source: &str) -> Result<Url> {
    let is_secure = |url: &Url| url.scheme() == "https" || (url.scheme() == "http" && http::is_loopback(url));
    Url::parse(text).ok().filter(is_secure).ok_or_else(|| {
        Error::new(Kind::Usage, format!("{source} is no https:// URL"))
            .with_hint("an identity token goes only over https, or to loopback")
    })
}
