//! A session with one server: requests with deadlines and cancellation, and clear words for its faults.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rmcp::model::{ClientRequest, DEFAULT_MRTR_MAX_ROUNDS, SubscriptionFilter};
use rmcp::service::PeerRequestOptions;
use rmcp::{ErrorData, Peer, RoleClient, ServiceError};
use serde_json::{Map, Value, json};
use tokio::sync::watch;
use tokio::task::JoinHandle;

use super::client::{Caller, Client, has_folders};
use super::config::Roots;
use super::elicitation;
use super::handshake::{Greeted, Service, Target, log_request};
use super::http::{denial, root_cause};
use super::oauth::Account;
use super::stdio::StrayOutput;
use crate::ext::fault::{Fault, RequestError, Timeout};
use crate::ext::process::Child;
use crate::ext::runtime;
use crate::protocol::Cancel;
use crate::settings::keys;

const MAX_PAGES: usize = 200;
const EXIT_GRACE: Duration = Duration::from_secs(1);
/// A server that printed garbage and then nothing has most likely given the garbage as its answer.
const TIMEOUT_AFTER_STRAY_OUTPUT: Duration = Duration::from_secs(5);
const CLOSE_TIMEOUT: Duration = Duration::from_millis(300);
/// For requests that a server may ignore, and that vis can do without.
const OPTIONAL_TIMEOUT: Duration = Duration::from_secs(5);
/// How long a server is given for what it does without saying when it is done.
const SETTLING_TIME: Duration = Duration::from_millis(25);
/// Before a request is repeated for a server that asks for nothing but time.
const RETRY_PAUSE: Duration = Duration::from_millis(250);

pub(super) struct Connection {
    /// The server's name, for the debug log.
    name: String,
    peer: Peer<RoleClient>,
    client: Arc<Client>,
    service: Mutex<Option<Service>>,
    child: Option<Child>,
    account: Option<Arc<Account>>,
    stray_output: Mutex<watch::Receiver<StrayOutput>>,
    timeout: Duration,
    has_hung: AtomicBool,
    last_call_ended: Mutex<Option<Instant>>,
    /// Reads the stream on which a server of 2026-07-28 tells of changes.
    subscription: Mutex<Option<JoinHandle<()>>>,
}

impl Connection {
    /// Call this on the runtime of the hosts.
    pub async fn open(target: Target) -> Result<Self, Fault> {
        let Greeted { service, child, stray_output } = target.greet().await?;
        Ok(Self {
            name: target.name,
            peer: service.peer().clone(),
            client: service.service().clone(),
            service: Mutex::new(Some(service)),
            child,
            account: target.account,
            stray_output: stray_output.into(),
            timeout: target.server.timeout.unwrap_or(target.host_env.call_timeout().duration),
            has_hung: false.into(),
            last_call_ended: Mutex::default(),
            subscription: Mutex::default(),
        })
    }

    pub fn is_open(&self) -> bool {
        !self.peer.is_transport_closed() && !self.child.as_ref().is_some_and(Child::has_ended)
    }

    /// What the server said of itself in its greeting.
    pub fn greeting(&self) -> Value {
        json!(self.peer.peer_info())
    }

    /// A server may quote its token.
    pub fn redact(&self, text: &str) -> String {
        self.account.as_ref().map_or_else(|| text.to_owned(), |account| account.redact(text))
    }

    pub fn take_complaint(&self) -> Option<String> {
        let mut stray_output = self.stray_output.lock();
        let latest = stray_output.borrow_and_update();
        latest.complaint.clone().filter(|_| latest.has_changed())
    }

    fn announces_changes(&self) -> bool {
        self.greeting()["capabilities"]["tools"]["listChanged"] == true
    }

    /// Call this before the tools are listed. A server of the older lifecycle tells of changes unasked.
    pub async fn watch_tools(&self) {
        self.client.have_tools_changed.store(false, Ordering::Relaxed);
        let is_subscribed = self.subscription.lock().as_ref().is_some_and(|task| !task.is_finished());
        let is_older = self.peer.peer_info().is_none_or(|it| it.protocol_version.has_initialize());
        if is_subscribed || is_older || !self.announces_changes() {
            return;
        }
        let listening = self.peer.listen(SubscriptionFilter::builder().tools_list_changed().build());
        let Ok(Ok(mut subscription)) = tokio::time::timeout(OPTIONAL_TIMEOUT, listening).await else { return };
        let client = self.client.clone();
        *self.subscription.lock() = Some(runtime::spawn(async move {
            let mut is_open = true;
            while is_open {
                is_open = matches!(subscription.next().await, Ok(Some(_)));
                // A stream that ends may have missed a change. It is opened again with the next listing.
                client.have_tools_changed.store(true, Ordering::Relaxed);
            }
        }));
    }

    /// Since [`Self::watch_tools`]. Word of a change may come just after the result of the call that made it.
    pub async fn have_tools_changed(&self) -> bool {
        let ended = self.last_call_ended.lock().take();
        if let Some(ended) = ended.filter(|_| self.announces_changes()) {
            tokio::time::sleep_until((ended + SETTLING_TIME).into()).await;
        }
        self.client.have_tools_changed.load(Ordering::Relaxed)
    }

    /// A server that has just been given its roots refuses every path until it has looked at them. The pings make the
    /// wait longer for a server that is slow.
    pub async fn let_roots_settle(&self, cancel: &Cancel) {
        let pings = async {
            // The filesystem server can be asked, which holds under any load.
            while self.client.roots != Roots::Withheld && has_folders(&self.peer).await == Some(false) {
                tokio::time::sleep(SETTLING_TIME).await;
            }
            if !self.client.has_given_roots.load(Ordering::Relaxed) {
                return;
            }
            for _ in 0..4 {
                tokio::time::sleep(SETTLING_TIME).await;
                let _ = self.send_and_wait("ping", json!({}), cancel).await;
            }
        };
        let _ = tokio::time::timeout(OPTIONAL_TIMEOUT, pings).await;
    }

    /// `caller` gets the questions that the server has on the way.
    pub async fn request(
        &self,
        method: &str,
        params: Value,
        caller: Option<&Arc<Caller>>,
        cancel: &Cancel,
    ) -> Result<Value, RequestError> {
        let began = Instant::now();
        let _attending = caller.map(|caller| self.client.attend(caller));
        let outcome = self.repeat_with_inputs(method, params, caller.map(Arc::as_ref), cancel).await;
        log_request(&self.name, method, began);
        if caller.is_some() {
            *self.last_call_ended.lock() = Some(Instant::now());
        }
        outcome
    }

    /// rmcp has such a loop, but with no time limit and no way to tell whose call a question belongs to.
    async fn repeat_with_inputs(
        &self,
        method: &str,
        params: Value,
        caller: Option<&Caller>,
        cancel: &Cancel,
    ) -> Result<Value, RequestError> {
        let mut next = params.clone();
        for _ in 0..DEFAULT_MRTR_MAX_ROUNDS {
            let result = self.send_and_wait(method, next, cancel).await?;
            if result["resultType"] != "input_required" {
                return Ok(result);
            }
            let mut answers = Map::new();
            for (key, request) in result["inputRequests"].as_object().into_iter().flatten() {
                let answer = tokio::select! {
                    answer = self.client.answer(request, caller) => answer.map_err(RequestError::Refused)?,
                    _ = cancel.cancelled() => return Err(RequestError::cancelled()),
                };
                answers.insert(key.clone(), answer);
            }
            next = params.clone();
            next["requestState"] = result["requestState"].clone();
            if answers.is_empty() {
                tokio::time::sleep(RETRY_PAUSE).await;
            } else {
                next["inputResponses"] = answers.into();
            }
        }
        Err(RequestError::Refused(format!("the server still wanted input after {DEFAULT_MRTR_MAX_ROUNDS} rounds")))
    }

    async fn send_and_wait(&self, method: &str, params: Value, cancel: &Cancel) -> Result<Value, RequestError> {
        let request: ClientRequest = serde_json::from_value(json!({"method": method, "params": params}))
            .map_err(|cause| RequestError::Refused(format!("the request cannot be sent: {cause}")))?;
        let mut stray_output = self.stray_output.lock().clone();
        stray_output.mark_unchanged();
        let outcome = match self.peer.send_cancellable_request(request, PeerRequestOptions::no_options()).await {
            Err(error) => Err(error),
            Ok(pending) => {
                let (id, token) = (pending.id.clone(), pending.progress_token.clone());
                let given_up = tokio::select! {
                    biased;
                    outcome = pending.await_response() => Ok(outcome),
                    _ = cancel.cancelled() => Err(RequestError::cancelled()),
                    () = self.client.silence(&token, self.timeout) => {
                        let setting = keys::EXTENSIONS_CALL_TIMEOUT.name;
                        Err(Fault::late(Timeout { duration: self.timeout, setting }).into())
                    }
                    Some(complaint) = silence_after_stray_output(&mut stray_output) => {
                        Err(Fault::Late(complaint).into())
                    }
                };
                if given_up.is_err() {
                    self.cancel_request(json!(id)).await;
                }
                given_up?
            }
        };
        match outcome {
            Ok(result) => Ok(json!(result)),
            Err(error) => Err(self.failure(error, &stray_output).await),
        }
    }

    /// Every page of a list, whose items are under `key`.
    pub async fn list(&self, method: &str, key: &str, cancel: &Cancel) -> Result<Vec<Value>, RequestError> {
        let (mut items, mut params) = (Vec::new(), json!({}));
        for _ in 0..MAX_PAGES {
            let mut page = self.request(method, params, None, cancel).await?;
            let Some(Value::Array(listed)) = page.get_mut(key) else {
                return Err(Fault::Down(format!("gave an answer to {method} that has no `{key}`")).into());
            };
            items.append(listed);
            match page["nextCursor"].as_str() {
                None | Some("") => return Ok(items),
                Some(cursor) => params = json!({"cursor": cursor}),
            }
        }
        Err(Fault::Down(format!("gave more than {MAX_PAGES} pages for {method}")).into())
    }

    async fn cancel_request(&self, id: Value) {
        self.has_hung.store(true, Ordering::Relaxed);
        if let Ok(params) = serde_json::from_value(json!({"requestId": id, "reason": "cancelled"})) {
            let _ = tokio::time::timeout(CLOSE_TIMEOUT, self.peer.notify_cancelled(params)).await;
        }
    }

    async fn failure(&self, error: ServiceError, stray_output: &watch::Receiver<StrayOutput>) -> RequestError {
        if let ServiceError::TransportSend(error) = &error
            && let Some(denial) = denial(error, self.account.as_deref())
        {
            if denial.is_of_one_request {
                return RequestError::Refused(format!("`{}` {}", self.name, denial.words));
            }
            return Fault::Down(denial.words).into();
        }
        let redacted = |text: String| self.redact(&text);
        let printed = stray_output.borrow().clone();
        RequestError::Fault(match (error, &self.child, printed.complaint.filter(|_| printed.is_fatal)) {
            (ServiceError::McpError(refusal), ..) => return RequestError::Refused(redacted(words_of(&refusal))),
            (ServiceError::TransportClosed | ServiceError::TransportSend(_), Some(child), violation) => {
                let words = child.wait_for_exit().await;
                Fault::Down(violation.unwrap_or(words))
            }
            (error, ..) => Fault::Down(format!("failed: {}", redacted(root_cause(&error)))),
        })
    }

    fn unsubscribe(&self) {
        if let Some(subscription) = self.subscription.lock().take() {
            subscription.abort();
        }
    }

    /// Ends the server's input, as the protocol asks, and then the server.
    pub async fn close(&self) {
        self.unsubscribe();
        let service = self.service.lock().take();
        if let Some(mut service) = service {
            let _ = service.close_with_timeout(CLOSE_TIMEOUT).await;
        }
        if let Some(child) = &self.child {
            child.stop(if self.has_hung.load(Ordering::Relaxed) { CLOSE_TIMEOUT } else { EXIT_GRACE }).await;
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.unsubscribe();
    }
}

/// A server of 2025-11-25 may refuse a call until the user has been to some pages.
fn words_of(refusal: &ErrorData) -> String {
    let questions = refusal.data.iter().filter_map(|data| data["elicitations"].as_array()).flatten();
    questions.fold(refusal.message.to_string(), |words, question| {
        format!("{words}\nThe user must first answer {}", elicitation::quoted(question))
    })
}

/// Resolves once stray output has been followed by silence.
async fn silence_after_stray_output(stray_output: &mut watch::Receiver<StrayOutput>) -> Option<String> {
    stray_output.changed().await.ok()?;
    while let Ok(changed) = tokio::time::timeout(TIMEOUT_AFTER_STRAY_OUTPUT, stray_output.changed()).await {
        changed.ok()?;
    }
    Some(format!("{}, and gave no answer", stray_output.borrow().complaint.as_ref()?))
}
