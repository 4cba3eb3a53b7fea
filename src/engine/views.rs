//! The forms and live views that are open in this process. Their owners keep their state, and take what a
//! person does from here, one action at a time.

use std::collections::BTreeMap;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::services::Reporter;
use crate::protocol::{Error, EventBody, Kind, Result};

const PATIENCE: Duration = Duration::from_secs(20);
const MAX_OPEN: usize = 1024;

type Action = (Value, mpsc::Sender<Value>);

struct Entry {
    view: OpenView,
    reporter: Reporter,
    sender: UnboundedSender<Action>,
    actions: Arc<tokio::sync::Mutex<UnboundedReceiver<Action>>>,
    /// Waits for the reply to the action that was taken last.
    asker: Option<mpsc::Sender<Value>>,
}

#[derive(Debug, Clone)]
pub struct OpenView {
    pub id: String,
    pub session_id: Option<String>,
    pub is_form: bool,
    /// As it was opened.
    pub document: Value,
}

static OPEN: Mutex<BTreeMap<String, Entry>> = Mutex::new(BTreeMap::new());

fn open() -> MutexGuard<'static, BTreeMap<String, Entry>> {
    OPEN.lock()
}

/// Oldest first.
pub fn open_views(session_id: &str) -> Vec<OpenView> {
    let mut views: Vec<_> = open().values().map(|entry| entry.view.clone()).collect();
    views.retain(|view| view.session_id.as_deref() == Some(session_id));
    views.sort_by_key(|view| view.document["created_at"].as_i64());
    views
}

/// Blocks until the view's owner has replied. The action `state` gives a live view as it is now.
pub fn act_on_view(view_id: &str, action: Value) -> Result<Value> {
    let (asker, replies) = mpsc::channel();
    open().get(view_id).map(move |entry| entry.sender.send((action, asker)));
    replies.recv_timeout(PATIENCE).map_err(|_| Error::new(Kind::NotFound, "that view is not open"))
}

/// Reports the event, unless its view has closed. Says whether the view was open.
pub(super) fn show(event: EventBody, session_id: Option<String>, reporter: &Reporter) -> Result<bool> {
    let mut open = open();
    let own = match &event {
        EventBody::ViewOpen { kind, view_id, view } if open.len() < MAX_OPEN => {
            let view = OpenView { id: view_id.clone(), session_id, is_form: kind == "input", document: view.clone() };
            let (sender, actions) = unbounded_channel();
            let entry =
                Entry { view, reporter: reporter.clone(), sender, actions: Arc::new(actions.into()), asker: None };
            open.insert(view_id.clone(), entry);
            Some(reporter.clone())
        }
        EventBody::ViewPatch { view_id, .. } => open.get(view_id).map(|entry| entry.reporter.clone()),
        EventBody::ViewClose { view_id, .. } => open.remove(view_id).map(|entry| entry.reporter),
        _ => return Err(Error::new(Kind::InvalidInput, format!("at most {MAX_OPEN} views may be open"))),
    };
    drop(open);
    Ok(own.map(|reporter| reporter.report(event)).is_some())
}

pub(super) async fn next_action(view_id: &str, timeout: Option<Duration>) -> Option<Value> {
    let actions = open().get(view_id)?.actions.clone();
    let next = async { actions.lock().await.recv().await };
    let (action, asker) = tokio::time::timeout(timeout.unwrap_or(Duration::MAX), next).await.ok()??;
    open().get_mut(view_id)?.asker = Some(asker);
    Some(action)
}

pub(super) fn answer(view_id: &str, reply: Value) {
    open().get_mut(view_id).and_then(|entry| entry.asker.take()).map(|asker| asker.send(reply));
}

/// For the end of a turn, whose extensions may have left some open.
pub(super) fn close_all_of(reporter: &Reporter, keeps_panels: bool) {
    let is_over = |_: &String, entry: &mut Entry| {
        entry.reporter.is_same(reporter) && !(keeps_panels && entry.view.document["placement"] == "panel")
    };
    let closed: Vec<_> = open().extract_if(.., is_over).collect();
    for (view_id, Entry { view, .. }) in closed {
        let (kind, result) = match view.is_form {
            true => ("input", json!({"reason": "cancelled"})),
            false => (
                "live",
                json!({"view_id": view_id, "is_completed": false, "reason": "interrupted", "is_from_human": false}),
            ),
        };
        reporter.report(EventBody::ViewClose { kind: kind.into(), view_id, result });
    }
}
