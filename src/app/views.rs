//! The forms and live views that are open in this process. The extension that opened a view keeps its state, and
//! fetches what a person does in it from here, one action at a time.

use std::collections::BTreeMap;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::protocol::{Error, EventBody, Kind, Result};

const REPLY_TIMEOUT: Duration = Duration::from_secs(20);
const MAX_OPEN: usize = 1024;

/// Takes the events of the extensions of one turn or command.
pub type Reporter = Arc<dyn Fn(EventBody) + Send + Sync>;

/// What a person did, and where the extension's reply to it goes.
type Action = (Value, mpsc::Sender<Value>);

#[derive(Clone, Default)]
pub struct Views(Arc<Mutex<BTreeMap<String, ViewState>>>);

struct ViewState {
    view: OpenView,
    reporter: Reporter,
    sender: UnboundedSender<Action>,
    actions: Arc<tokio::sync::Mutex<UnboundedReceiver<Action>>>,
    /// For the reply to the action that was fetched last.
    reply_to: Option<mpsc::Sender<Value>>,
}

#[derive(Debug, Clone)]
pub struct OpenView {
    pub id: String,
    pub session_id: Option<String>,
    pub is_form: bool,
    /// As it was opened.
    pub document: Value,
}

impl Views {
    /// Oldest first.
    pub fn of_session(&self, session_id: &str) -> Vec<OpenView> {
        let mut views: Vec<_> = self.0.lock().values().map(|state| state.view.clone()).collect();
        views.retain(|view| view.session_id.as_deref() == Some(session_id));
        views.sort_by_key(|view| view.document["created_at"].as_i64());
        views
    }

    /// Blocks until the view's extension has replied. The action `state` gives a live view as it is now.
    pub fn act(&self, view_id: &str, action: Value) -> Result<Value> {
        let not_open = || Error::new(Kind::NotFound, "that view is not open");
        let (reply_to, replies) = mpsc::channel();
        let sender = self.0.lock().get(view_id).ok_or_else(not_open)?.sender.clone();
        sender.send((action, reply_to)).map_err(|_| not_open())?;
        drop(sender);
        replies.recv_timeout(REPLY_TIMEOUT).map_err(|_| not_open())
    }

    /// Opens, changes or closes a view, and reports the event. False if the view had closed already.
    pub fn show(&self, event: EventBody, session_id: Option<String>, reporter: &Reporter) -> Result<bool> {
        let mut open = self.0.lock();
        let reporter = match &event {
            EventBody::ViewOpen { kind, view_id, view } if open.len() < MAX_OPEN => {
                let view =
                    OpenView { id: view_id.clone(), session_id, is_form: kind == "input", document: view.clone() };
                let (sender, actions) = unbounded_channel();
                let actions = Arc::new(actions.into());
                let state = ViewState { view, reporter: reporter.clone(), sender, actions, reply_to: None };
                open.insert(view_id.clone(), state);
                Some(reporter.clone())
            }
            EventBody::ViewPatch { view_id, .. } => open.get(view_id).map(|state| state.reporter.clone()),
            EventBody::ViewClose { view_id, .. } => open.remove(view_id).map(|state| state.reporter),
            _ => return Err(Error::new(Kind::InvalidInput, format!("at most {MAX_OPEN} views may be open"))),
        };
        drop(open);
        let Some(report) = reporter else { return Ok(false) };
        report(event);
        Ok(true)
    }

    /// None once the view has closed, or the time is up.
    pub async fn next_action(&self, view_id: &str, timeout: Option<Duration>) -> Option<Value> {
        let actions = self.0.lock().get(view_id)?.actions.clone();
        let next = async { actions.lock().await.recv().await };
        let (action, reply_to) = tokio::time::timeout(timeout.unwrap_or(Duration::MAX), next).await.ok()??;
        self.0.lock().get_mut(view_id)?.reply_to = Some(reply_to);
        Some(action)
    }

    pub fn reply(&self, view_id: &str, reply: Value) {
        if let Some(reply_to) = self.0.lock().get_mut(view_id).and_then(|state| state.reply_to.take()) {
            let _ = reply_to.send(reply);
        }
    }

    /// For the end of a turn, whose extensions may have left views open.
    pub fn close_all_of(&self, report: &Reporter, keeps_panels: bool) {
        let is_over = |_: &String, state: &mut ViewState| {
            Arc::ptr_eq(&state.reporter, report) && !(keeps_panels && state.view.document["placement"] == "panel")
        };
        let closed: Vec<_> = self.0.lock().extract_if(.., is_over).collect();
        for (view_id, ViewState { view, .. }) in closed {
            let (kind, result) = match view.is_form {
                true => ("input", json!({"reason": "cancelled"})),
                false => (
                    "live",
                    json!({"view_id": view_id, "is_completed": false, "reason": "interrupted", "is_from_human": false}),
                ),
            };
            report(EventBody::ViewClose { kind: kind.into(), view_id, result });
        }
    }
}
