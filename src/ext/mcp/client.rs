//! vis as a server sees it: what it answers when the server asks, and what it notes when the server tells.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rmcp::model::{
    CallToolRequestParams, ClientConfig, ElicitRequestParams, ElicitResult, Implementation, ProgressNotificationParam,
    ProgressToken, ProtocolVersion,
};
use rmcp::service::{NotificationContext, RequestContext};
use rmcp::{ClientHandler, ErrorData, Peer, RoleClient};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::{broadcast, watch};

use super::config::Roots;
use super::elicitation;
use crate::protocol::{EventBody, Services};

/// What `mcp-server-filesystem` calls itself.
const FILESYSTEM_SERVER: &str = "secure-filesystem-server";

pub(super) struct Client {
    server_name: String,
    /// The `file:` URL of the folder that the server is offered.
    root: Option<url::Url>,
    pub roots: Roots,
    pub has_given_roots: AtomicBool,
    pub have_tools_changed: AtomicBool,
    /// Those whose requests are under way.
    callers: watch::Sender<Vec<Arc<Caller>>>,
    open_questions: watch::Sender<usize>,
    progress: broadcast::Sender<ProgressToken>,
}

/// The turn or command behind one call, which gets the server's questions.
pub(super) struct Caller {
    services: Arc<dyn Services>,
    /// Whether a question was declined without a person having seen it.
    pub has_unasked_question: AtomicBool,
}

impl Caller {
    pub fn new(services: &Arc<dyn Services>) -> Arc<Self> {
        Arc::new(Self { services: services.clone(), has_unasked_question: false.into() })
    }

    fn is_of_same_turn(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.services, &other.services)
    }

    fn note_unasked(&self, message: String) {
        self.has_unasked_question.store(true, Ordering::Relaxed);
        self.services.report(EventBody::notice("warning", &message));
    }
}

/// Runs its function when it is dropped.
struct OnDrop<F: FnMut()>(F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        (self.0)();
    }
}

impl Client {
    pub fn new(server_name: String, root: Option<url::Url>, roots: Roots) -> Self {
        Self {
            server_name,
            root,
            roots,
            has_given_roots: false.into(),
            have_tools_changed: false.into(),
            callers: watch::Sender::default(),
            open_questions: watch::Sender::default(),
            progress: broadcast::Sender::new(64),
        }
    }

    /// The server's questions go to `caller` until the result is dropped.
    pub fn attend<'a>(&'a self, caller: &'a Arc<Caller>) -> impl Send + 'a {
        self.callers.send_modify(|all| all.push(caller.clone()));
        OnDrop(move || self.callers.send_modify(|all| all.retain(|it| !Arc::ptr_eq(it, caller))))
    }

    /// Resolves once a request has had no progress for `limit`. The time that a person takes to answer does not count.
    pub async fn silence(&self, token: &ProgressToken, limit: Duration) {
        let (mut progress, mut questions) = (self.progress.subscribe(), self.open_questions.subscribe());
        loop {
            let is_asking = *questions.borrow_and_update() > 0;
            tokio::select! {
                () = tokio::time::sleep(limit), if !is_asking => return,
                () = async { while progress.recv().await.is_ok_and(|other| other != *token) {} } => {}
                _ = questions.changed() => {}
            }
        }
    }

    /// Answers one of the `inputRequests` that take the place of a server's own requests since 2026-07-28.
    pub async fn answer(&self, request: &Value, caller: Option<&Caller>) -> Result<Value, String> {
        match request["method"].as_str().unwrap_or_default() {
            "roots/list" => Ok(self.root_list()),
            "elicitation/create" => Ok(match caller {
                Some(caller) => self.ask(&request["params"], caller).await,
                None => elicitation::declined(),
            }),
            other => Err(format!("the server needs `{other:.80}`, which vis does not support")),
        }
    }

    fn root_list(&self) -> Value {
        let roots = self.root.iter().map(|url| json!({"uri": url.as_str(), "name": "workspace"}));
        json!({"roots": roots.collect::<Vec<_>>()})
    }

    async fn ask(&self, question: &Value, caller: &Caller) -> Value {
        if !caller.services.host_context().is_attended {
            caller.note_unasked(self.declined_since(question, "nobody can answer here"));
            return elicitation::declined();
        }
        self.open_questions.send_modify(|count| *count += 1);
        let _open = OnDrop(|| self.open_questions.send_modify(|count| *count -= 1));
        elicitation::ask(&self.server_name, question, &*caller.services).await.unwrap_or_else(|why| {
            caller.note_unasked(self.declined_since(question, &why));
            elicitation::declined()
        })
    }

    /// A server's own request does not say which call it belongs to.
    async fn ask_whoever_calls(&self, question: &Value) -> Value {
        let callers = self.callers.borrow().clone();
        let Some(caller) = callers.last().filter(|last| callers.iter().all(|it| it.is_of_same_turn(last))) else {
            for caller in &callers {
                let name = &self.server_name;
                caller
                    .note_unasked(format!("a question of `{name}` was declined, since several turns were calling it"));
            }
            return elicitation::declined();
        };
        let mut under_way = self.callers.subscribe();
        let abandoned = async {
            let _ = under_way.wait_for(|all| !all.iter().any(|it| it.is_of_same_turn(caller))).await;
        };
        tokio::select! {
            biased;
            answer = self.ask(question, caller) => answer,
            () = abandoned => elicitation::cancelled(),
        }
    }

    fn declined_since(&self, question: &Value, why: &str) -> String {
        format!("`{}` asked {}, which was declined, since {why}", self.server_name, elicitation::quoted(question))
    }
}

/// The filesystem server puts a root in place of its folders, which it may have from a script that vis cannot see into.
/// None for any other server.
pub(super) async fn has_folders(server: &Peer<RoleClient>) -> Option<bool> {
    if json!(server.peer_info())["serverInfo"]["name"] != FILESYSTEM_SERVER {
        return None;
    }
    let listed = server.call_tool(CallToolRequestParams::new("list_allowed_directories")).await.ok();
    Some(json!(listed)["content"][0]["text"].as_str().is_none_or(|text| text.contains('/')))
}

fn typed<T: DeserializeOwned>(value: Value) -> Result<T, ErrorData> {
    serde_json::from_value(value).map_err(|cause| ErrorData::internal_error(cause.to_string(), None))
}

impl ClientHandler for Client {
    fn get_info(&self) -> ClientConfig {
        let mut capabilities = json!({"elicitation": {"form": {}, "url": {}}});
        if self.root.is_some() {
            capabilities["roots"] = json!({});
        }
        let own = Implementation::new("vis", env!("CARGO_PKG_VERSION"));
        ClientConfig::new(typed(capabilities).unwrap_or_default(), own)
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE)
    }

    #[allow(deprecated, reason = "the protocol is phasing roots out, but servers in wide use need them")]
    async fn list_roots(&self, context: RequestContext<RoleClient>) -> Result<rmcp::model::ListRootsResult, ErrorData> {
        self.has_given_roots.store(true, Ordering::Relaxed);
        let is_confined = self.roots == Roots::Offered && has_folders(&context.peer).await == Some(true);
        typed(if is_confined { json!({"roots": []}) } else { self.root_list() })
    }

    async fn create_elicitation(
        &self,
        question: ElicitRequestParams,
        context: RequestContext<RoleClient>,
    ) -> Result<ElicitResult, ErrorData> {
        let answer = context.ct.run_until_cancelled(self.ask_whoever_calls(&json!(question))).await;
        typed(answer.unwrap_or_else(elicitation::cancelled))
    }

    async fn on_progress(&self, progress: ProgressNotificationParam, _: NotificationContext<RoleClient>) {
        let _ = self.progress.send(progress.progress_token);
    }

    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.have_tools_changed.store(true, Ordering::Relaxed);
    }
}
