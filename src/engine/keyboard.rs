//! A session's extensions between its turns: their commands, keys and panels.

use std::sync::Arc;

use serde_json::Value;

use super::tools::Toolkit;
use super::{Engine, TurnRequest, block_on};
use crate::ext::{Dispatcher, Extension, Extensions, HostTask};
use crate::protocol::Result;
use crate::secret::Redactor;

pub struct Keyboard {
    tools: Toolkit,
    /// Extensions see the tools for as long as this lives.
    _dispatcher: Arc<Dispatcher>,
}

impl Engine {
    /// With the extensions that a turn of this request would have.
    pub fn keyboard(&self, session_id: &str, request: &TurnRequest) -> Result<Keyboard> {
        let load = |declared| self.settings_declaring(declared);
        let tools = Toolkit::new(self, request, &self.own_site(), &load(Vec::new())?, load)?;
        tools.services.serve_session(session_id.to_owned(), self.store()?.clone());
        let dispatcher = tools.select(request.tools.as_deref(), &Default::default()).dispatcher;
        Ok(Keyboard { tools, _dispatcher: dispatcher })
    }
}

impl Keyboard {
    pub fn extensions(&self) -> &Extensions {
        &self.tools.extensions
    }

    pub fn redactor(&self) -> Redactor {
        self.tools.context.redactor.clone()
    }

    pub fn run(&self, owner: &Extension, task: HostTask) -> Result<Value> {
        block_on(owner.run_task(task, &(self.tools.services.clone() as _)))
            .map_err(|it| self.tools.context.redactor.error(it))
    }
}
