//! The token for one server: a stored login's, or one for client credentials. It is renewed when it is due.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use rmcp::transport::auth::OAuthClientConfig;
use rmcp::transport::{
    AuthError, AuthorizationManager, ClientCredentialsConfig, CredentialStore, InMemoryCredentialStore,
};
use serde_json::json;
use url::Url;

use super::requests::Requests;
use super::stored::{Login, LoginStore, Tokens};
use crate::ext::mcp::config::OAuth;
use crate::ext::runtime;
use crate::secret::{MARK, Secret};

pub struct Account {
    pub(super) url: Url,
    pub(super) config: OAuth,
    pub(super) store: LoginStore,
    /// None where a stored login is not used.
    login_command: Option<String>,
    /// The token of client credentials is not stored: a job needs no home that lasts.
    own_tokens: Mutex<Option<Tokens>>,
    renewing: tokio::sync::Mutex<()>,
    /// Every secret that has passed through.
    secrets: Mutex<BTreeSet<String>>,
}

impl Account {
    pub(in crate::ext::mcp) fn new(url: &Url, config: &OAuth, home: &Path, login_command: Option<String>) -> Self {
        Self {
            url: url.clone(),
            config: config.clone(),
            store: LoginStore::new(home, url),
            login_command,
            own_tokens: Mutex::default(),
            renewing: tokio::sync::Mutex::default(),
            secrets: Mutex::new(config.client_secret.iter().cloned().collect()),
        }
    }

    pub fn uses_client_credentials(&self) -> bool {
        self.config.uses_client_credentials
    }

    /// None if nobody has logged in, since the server may well need no token. `rejected` is one that it has refused.
    /// Fails with `AuthorizationRequired` if only a new login helps, and otherwise with `TokenRefreshFailed`.
    pub(in crate::ext::mcp) async fn token(
        self: &Arc<Self>,
        rejected: Option<String>,
    ) -> Result<Option<String>, AuthError> {
        let tokens = match self.tokens()? {
            None if !self.uses_client_credentials() => return Ok(None),
            Some(tokens) if is_usable(&tokens, &rejected) => tokens,
            known => {
                // The server may still take a token that is due, and says so if it does not.
                let untried = known.filter(|tokens| tokens.access() != rejected.as_deref());
                // On a task of its own, so that a cancelled call cannot lose a refresh token that has replaced ours.
                runtime::run(self.clone().renew(rejected)).await.or_else(|error| untried.ok_or(error))?
            }
        };
        Ok(tokens.access().map(str::to_owned))
    }

    pub(in crate::ext::mcp) fn known_token(&self) -> Option<String> {
        self.tokens().ok()??.access().map(str::to_owned)
    }

    /// With those that another process has stored meanwhile.
    pub(in crate::ext::mcp) fn secrets(&self) -> Vec<String> {
        let _ = self.tokens();
        self.secrets.lock().iter().cloned().collect()
    }

    pub(in crate::ext::mcp) fn redact(&self, text: &str) -> String {
        let secrets = self.secrets.lock();
        let real = secrets.iter().filter(|secret| Secret::own(secret).is_some());
        real.fold(text.to_owned(), |text, secret| text.replace(secret, MARK))
    }

    /// For a server that takes no token of ours.
    pub(in crate::ext::mcp) fn advice(&self) -> String {
        if self.uses_client_credentials() {
            return "refuses the token of its client credentials".into();
        }
        match &self.login_command {
            Some(command) => format!("needs a login; run `{command}`"),
            None => {
                "needs a token, and --hermetic takes no stored login; give it client credentials or a header".into()
            }
        }
    }

    pub(in crate::ext::mcp) fn advice_on_scope(&self, scope: Option<&str>) -> String {
        let lack = scope.map_or("more access".into(), |scope| format!("the scope `{scope:.200}`"));
        match self.stored_login_command() {
            Some(command) => format!("needs {lack}; run `{command}` to grant it"),
            None => format!("needs {lack}; add it to its `oauth.scopes`"),
        }
    }

    pub(in crate::ext::mcp) async fn note_wanted_scope(&self, scope: &str) {
        if self.stored_login_command().is_some()
            && let Ok(_lock) = self.store.lock().await
            && let Ok(Some(mut login)) = self.store.read()
        {
            login.wanted_scopes.extend(format!("{scope:.1000}").split_whitespace().map(str::to_owned));
            let _ = self.store.write(Some(&login));
        }
    }

    /// None unless the token is that of a stored login.
    fn stored_login_command(&self) -> Option<&str> {
        self.login_command.as_deref().filter(|_| !self.uses_client_credentials())
    }

    fn tokens(&self) -> Result<Option<Tokens>, AuthError> {
        if self.stored_login_command().is_none() {
            return Ok(self.own_tokens.lock().clone());
        }
        let login = self.store.read().map_err(failure)?.filter(|login| self.is_as_configured(login));
        Ok(login.map(|login| self.learn(login.tokens)))
    }

    /// The configuration may have named another client or authorization server since the login.
    fn is_as_configured(&self, login: &Login) -> bool {
        let issuer = login.metadata.issuer.as_deref().map(|it| it.trim_end_matches('/'));
        self.config.client_id.as_deref().is_none_or(|id| id == login.tokens.client_id())
            && self.config.issuer.as_deref().is_none_or(|wanted| Some(wanted.trim_end_matches('/')) == issuer)
    }

    fn learn(&self, tokens: Tokens) -> Tokens {
        let secrets = tokens.access().into_iter().chain(tokens.refresh()).filter(|it| !it.is_empty());
        self.secrets.lock().extend(secrets.map(str::to_owned));
        tokens
    }

    /// Whoever held the lock before may have done it already.
    async fn renew(self: Arc<Self>, rejected: Option<String>) -> Result<Tokens, AuthError> {
        let _alone = self.renewing.lock().await;
        let requests = Requests::new(&self.url);
        // An authorization server that has forgotten our client has no one way to say so.
        let advice = self.stored_login_command().map(|command| format!("; if that lasts, run `{command}`"));
        let described = |error| match error {
            AuthError::AuthorizationRequired | AuthError::TokenRefreshRejected(_) => AuthError::AuthorizationRequired,
            other => failure(self.redact(&requests.describe(&other)) + advice.as_deref().unwrap_or_default()),
        };
        if self.uses_client_credentials() {
            if let Some(tokens) = self.tokens()?.filter(|tokens| is_usable(tokens, &rejected)) {
                return Ok(tokens);
            }
            let tokens = self.learn(self.exchange_client_credentials(&requests).await.map_err(described)?);
            return Ok(self.own_tokens.lock().insert(tokens).clone());
        }
        let _lock = self.store.lock().await.map_err(failure)?;
        let mut login = self.store.read().map_err(failure)?.ok_or(AuthError::AuthorizationRequired)?;
        if !is_usable(&login.tokens, &rejected) {
            login.tokens = self.refresh(&login, &requests).await.map_err(described)?;
            self.store.write(Some(&login)).map_err(failure)?;
        }
        Ok(self.learn(login.tokens))
    }

    async fn refresh(&self, login: &Login, requests: &Arc<Requests>) -> Result<Tokens, AuthError> {
        let (mut manager, issued) = self.manager(requests).await?;
        issued.save(serde_json::from_value(login.tokens.0.clone()).or(Err(AuthError::AuthorizationRequired))?).await?;
        // Only for the name that the server gives itself, which the request must repeat.
        let _ = manager.resolve_metadata().await;
        manager.set_metadata(login.metadata.clone());
        let mut client = OAuthClientConfig::new(login.tokens.client_id(), self.url.as_str());
        client.client_secret = self.client_secret_of(login);
        manager.configure_client(client)?;
        manager.refresh_token().await?;
        Ok(Tokens(json!(issued.load().await?)))
    }

    async fn exchange_client_credentials(&self, requests: &Arc<Requests>) -> Result<Tokens, AuthError> {
        let (mut manager, issued) = self.manager(requests).await?;
        manager.set_metadata(manager.resolve_metadata().await?.metadata);
        let client_id = self.config.client_id.clone().unwrap_or_default();
        // rmcp tells the name that the server gives itself only as a part of this URL.
        manager.configure_client_id(&client_id)?;
        let page = manager.get_authorization_url(&[]).await.ok().and_then(|page| Url::parse(&page).ok());
        let resource = page.and_then(|page| Some(page.query_pairs().find(|it| it.0 == "resource")?.1.into_owned()));
        let credentials = ClientCredentialsConfig::ClientSecret {
            client_id,
            client_secret: self.config.client_secret.clone().unwrap_or_default(),
            scopes: self.scopes(&manager).await.into_iter().filter(|it| it != "offline_access").collect(),
            resource: resource.or_else(|| Some(self.url.to_string())),
        };
        manager.configure_client_credentials(&credentials)?;
        manager.exchange_client_credentials(&credentials).await?;
        Ok(Tokens(json!(issued.load().await?)))
    }

    /// With the place where it leaves the tokens that it gets.
    pub(super) async fn manager(
        &self,
        requests: &Arc<Requests>,
    ) -> Result<(AuthorizationManager, InMemoryCredentialStore), AuthError> {
        let (mut manager, issued) = (requests.manager().await?, InMemoryCredentialStore::new());
        manager.set_credential_store(issued.clone());
        if let Some(issuer) = &self.config.issuer {
            manager.set_expected_issuer(issuer)?;
        }
        Ok((manager, issued))
    }

    /// Those of the configuration, or else those that the server asks for.
    pub(super) async fn scopes(&self, manager: &AuthorizationManager) -> Vec<String> {
        if self.config.scopes.is_empty() {
            manager.select_initial_scopes(&[]).await
        } else {
            self.config.scopes.clone()
        }
    }

    pub(super) fn client_secret_of(&self, login: &Login) -> Option<String> {
        let is_configured = self.config.client_id.as_deref() == Some(login.tokens.client_id());
        if is_configured { self.config.client_secret.clone() } else { login.client_secret.clone() }
    }
}

fn is_usable(tokens: &Tokens, rejected: &Option<String>) -> bool {
    !tokens.is_due() && tokens.access() != rejected.as_deref()
}

fn failure(cause: impl ToString) -> AuthError {
    AuthError::TokenRefreshFailed(cause.to_string())
}
