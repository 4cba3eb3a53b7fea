//! What extensions may ask of the turn, or the command, that they serve.

use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use async_trait::async_trait;
use serde_json::Value;

use super::recorder::Inbox;
use crate::ext::Dispatcher;
use crate::protocol::{Call, Cancel, EventBody, Redactor, Services, ToolOutput, new_id};

pub(super) struct EngineServices {
    served: OnceLock<(Served, Cancel)>,
    /// Weak, since its tools and hooks hold these services.
    dispatcher: Mutex<Weak<Dispatcher>>,
    redactor: Redactor,
}

pub(super) enum Served {
    Turn {
        session_id: String,
        inbox: Arc<Inbox>,
    },
    /// A call from the shell, which has no log.
    Shell(Box<dyn Fn(EventBody) + Send + Sync>),
}

impl EngineServices {
    pub fn new(redactor: Redactor) -> Self {
        Self { served: OnceLock::new(), dispatcher: Mutex::default(), redactor }
    }

    /// Comes before any host is asked for anything.
    pub fn serve(&self, served: Served, cancel: &Cancel) {
        let _ = self.served.set((served, cancel.clone()));
    }

    pub fn dispatch_through(&self, dispatcher: &Arc<Dispatcher>) {
        *self.dispatcher.lock().unwrap_or_else(PoisonError::into_inner) = Arc::downgrade(dispatcher);
    }
}

#[async_trait]
impl Services for EngineServices {
    fn session_id(&self) -> Option<&str> {
        match self.served.get()? {
            (Served::Turn { session_id, .. }, _) => Some(session_id),
            (Served::Shell(_), _) => None,
        }
    }

    fn report(&self, mut event: EventBody) {
        if self.redactor.clean_record(&mut event).is_err() {
            return;
        }
        match self.served.get() {
            Some((Served::Turn { inbox, .. }, _)) => inbox.post(move |state| state.add_reported(event)),
            Some((Served::Shell(show), _)) => show(event),
            None => {}
        }
    }

    async fn call_tool(&self, name: &str, input: Value) -> ToolOutput {
        let dispatcher = self.dispatcher.lock().unwrap_or_else(PoisonError::into_inner).upgrade();
        let Some((dispatcher, (_, cancel))) = dispatcher.zip(self.served.get()) else {
            return ToolOutput::error("no tool can be called now: the turn has ended");
        };
        let outcome = dispatcher.dispatch(name, input, &Call { id: &new_id(), block: None, cancel }).await;
        outcome.unwrap_or_else(|refusal| ToolOutput::error(refusal.message))
    }
}
