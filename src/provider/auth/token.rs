//! Tokens that are fetched on first use, shared by all turns of the process, and fetched anew once they are stale.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use async_trait::async_trait;

use crate::protocol::{Error, Result};
use crate::secret::{Redactor, Secret};

/// A token is renewed from this long before it expires.
const RENEWAL_MARGIN: Duration = Duration::from_secs(120);
/// If the renewal fails, the old token serves until this long before it expires.
const EXPIRY_MARGIN: Duration = Duration::from_secs(30);
/// A token that was replaced may still be valid, so turns that start later redact the last few too.
const REMEMBERED_TOKENS: usize = 8;

#[async_trait]
pub trait TokenSource: Send + Sync {
    /// Sources with the same id share their token.
    fn id(&self) -> String;

    /// Teaches `redactor` each secret that it meets on the way. Dropping the future stops the work.
    async fn fetch(&self, redactor: &Redactor) -> Result<Token>;
}

/// Makes a source of a provider's key command. Whether a command may run is a matter of trust, which lies above.
pub trait KeyCommandOpener: Send + Sync {
    fn open(&self, provider: &str, command: &str) -> Result<Box<dyn TokenSource>>;
}

pub struct Token {
    pub value: String,
    /// None for one that serves until it is refused.
    pub lifetime: Option<Duration>,
    /// The secret that it was exchanged for.
    pub identity: Option<String>,
}

/// One turn's access to a source's token.
pub struct TokenCache {
    source: Box<dyn TokenSource>,
    redactor: Redactor,
    state: Arc<tokio::sync::Mutex<CacheState>>,
    prefetch_failure: parking_lot::Mutex<Option<Error>>,
}

#[derive(Default)]
struct CacheState {
    /// The token, and when it was asked for. Unlike an instant, the clock counts the time in which a laptop sleeps.
    current: Option<(Arc<Token>, SystemTime)>,
    recent: VecDeque<Arc<Token>>,
    last_failure: Option<(Instant, Error)>,
}

impl Token {
    /// `margin` is at most half of a lifetime, or a short-lived token would be renewed for each request.
    fn outlasts(&self, age: Duration, margin: Duration) -> bool {
        self.lifetime.is_none_or(|lifetime| age < lifetime - margin.min(lifetime / 2))
    }
}

impl CacheState {
    fn token_with(&self, margin: Duration) -> Option<Arc<Token>> {
        let (token, asked_at) = self.current.as_ref()?;
        token.outlasts(asked_at.elapsed().unwrap_or_default(), margin).then(|| token.clone())
    }
}

impl TokenCache {
    pub fn new(source: Box<dyn TokenSource>, redactor: Redactor) -> Self {
        type States = BTreeMap<String, Arc<tokio::sync::Mutex<CacheState>>>;
        static ALL: parking_lot::Mutex<States> = parking_lot::Mutex::new(BTreeMap::new());
        let state = ALL.lock().entry(source.id()).or_default().clone();
        Self { source, redactor, state, prefetch_failure: None.into() }
    }

    /// A failure is kept for the next [`Self::get`]. A second try might give a key that the input was not redacted of.
    pub async fn prefetch(&self) {
        let failure = self.get().await.err();
        *self.prefetch_failure.lock() = failure;
    }

    /// Turns that ask at the same time wait for one fetch, and share its outcome.
    pub async fn get(&self) -> Result<Arc<Token>> {
        if let Some(failure) = self.prefetch_failure.lock().take() {
            return Err(failure);
        }
        let began = Instant::now();
        let mut state = self.state.lock().await;
        let outcome = match (state.token_with(RENEWAL_MARGIN), &state.last_failure) {
            (Some(token), _) => Ok(token),
            (None, Some((failed_at, error))) if *failed_at > began => Err(error.clone()),
            (None, _) => self.renew(&mut state).await,
        };
        let secrets = state.recent.iter().flat_map(|token| token.identity.iter().chain([&token.value]));
        self.redactor.learn(secrets.filter_map(|secret| Secret::own(secret)));
        outcome.or_else(|error| state.token_with(EXPIRY_MARGIN).ok_or(error))
    }

    async fn renew(&self, state: &mut CacheState) -> Result<Arc<Token>> {
        let asked_at = SystemTime::now();
        let fetched = self.source.fetch(&self.redactor).await.map(Arc::new).map_err(|error| self.redactor.error(error));
        tracing::debug!(is_ok = fetched.is_ok(), "fetched a token");
        state.last_failure = fetched.as_ref().err().map(|error| (Instant::now(), error.clone()));
        if let Ok(token) = &fetched {
            state.current = Some((token.clone(), asked_at));
            state.recent.push_front(token.clone());
            state.recent.truncate(REMEMBERED_TOKENS);
        }
        fetched
    }

    /// Forgets a token that the provider refused, unless another turn has replaced it already.
    pub async fn discard(&self, refused: &Arc<Token>) {
        self.state.lock().await.current.take_if(|(token, _)| Arc::ptr_eq(token, refused));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::{Kind, new_runtime};

    /// Gives these tokens of an hour's lifetime, and fails for a None.
    struct Scripted(parking_lot::Mutex<VecDeque<Option<&'static str>>>);

    #[async_trait]
    impl TokenSource for Scripted {
        fn id(&self) -> String {
            "scripted".into()
        }

        async fn fetch(&self, _: &Redactor) -> Result<Token> {
            let value = self.0.lock().pop_front().unwrap().ok_or(Error::new(Kind::ProviderUnavailable, "down"))?;
            Ok(Token { value: value.into(), lifetime: Some(Duration::from_secs(3600)), identity: None })
        }
    }

    #[test]
    fn a_token_is_renewed_early_and_outlives_a_failed_renewal_for_a_while() {
        let script = VecDeque::from([Some("first"), None, Some("second"), None]);
        let cache = TokenCache::new(Box::new(Scripted(script.into())), Redactor::default());
        let runtime = new_runtime().unwrap();
        let at_age = |seconds| {
            if let Some((_, asked_at)) = &mut cache.state.blocking_lock().current {
                *asked_at = SystemTime::now() - Duration::from_secs(seconds);
            }
            runtime.block_on(cache.get()).map_or_else(|error| error.message, |token| token.value.clone())
        };
        assert_eq!([0, 3000, 3490, 3490, 3580].map(at_age), ["first", "first", "first", "second", "down"]);
    }
}
