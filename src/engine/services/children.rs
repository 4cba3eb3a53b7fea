//! Turns that a turn starts, as sub-agents or through an extension. None may do more than it may.

use std::sync::Arc;

use serde_json::Value;

use super::EngineServices;
use crate::engine::{Asker, Delegation, Engine, Target, TurnRequest};
use crate::protocol::{Cancel, Context, Error, Kind, Result, Services};

impl EngineServices {
    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    pub fn branch(&self) -> Option<String> {
        self.inherited.lock().branch.clone()
    }

    pub fn bequeath(&self, change: impl FnOnce(&mut TurnRequest)) {
        change(&mut self.inherited.lock());
    }

    fn child_request(&self) -> TurnRequest {
        let (mut child, level) =
            (self.inherited.lock().clone(), self.context().ok().map(|it| it.sandbox().policy().level()));
        child.ceiling = level.or(child.ceiling);
        child
    }

    pub fn delegation(&self, cancel: &Cancel) -> Result<Delegation> {
        let (bound, mut base) = (self.bound()?, self.child_request());
        let tools = self.dispatcher.lock().upgrade().map(|tools| tools.all_specs()).unwrap_or_default();
        (base.lineage.parent_id, base.lineage.tools) =
            (Some(bound.session_id.clone()), Some(tools.into_iter().map(|it| it.name).collect()));
        let is_stored = !bound.engine.store()?.is_in_memory();
        base.target = if is_stored { Target::New } else { Target::Ephemeral };
        let engine = if is_stored { bound.engine.sharing_store(None)? } else { self.engine.twin(None) };
        Ok(Delegation { engine: Arc::new(engine), base, cancel: cancel.clone() })
    }

    pub(super) async fn route(&self, extension: &str, frame: Value) -> Result<Value> {
        let router =
            self.engine.console.router.ok_or_else(|| Error::new(Kind::Usage, "this channel has no gateway"))?;
        let asker = Asker {
            extension: extension.into(),
            session_id: self.host_context().session_id,
            base: self.child_request(),
        };
        let engine = self.engine.twin(Some(self.lasting_store()?.clone()));
        let reply = tokio::task::spawn_blocking(move || router(&engine, asker, &frame.to_string())).await;
        serde_json::from_str(&reply.unwrap_or_default()).or_kind(Kind::Io, || "the gateway failed".into())
    }
}
