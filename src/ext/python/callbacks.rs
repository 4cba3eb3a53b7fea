//! Answers what Python asks of vis.

use std::sync::{Arc, OnceLock};

use async_trait::async_trait;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};

use super::declarations::PythonDetails;
use super::operations::perform;
use super::toolchain::Python;
use crate::ext::HostEnv;
use crate::ext::process::Callbacks;
use crate::protocol::{Call, Caller, EventBody, Presentation, Services};
use crate::settings::{keys, variable};

/// What vis knows of a host, whichever session it serves.
pub(super) struct HostState {
    pub host_env: Arc<HostEnv>,
    pub python: OnceLock<Python>,
    /// The extension's name and details, once it has registered.
    pub registered: OnceLock<(String, PythonDetails)>,
    served: Mutex<Served>,
}

/// Whom a host has served.
#[derive(Clone, Default)]
struct Served {
    /// The services of the latest request.
    latest: Option<Arc<dyn Services>>,
    has_several_sessions: bool,
}

/// For what the host asks during one request of ours.
pub(super) struct RequestCallbacks<'a> {
    pub state: &'a HostState,
    /// None while the extension is first loaded.
    pub services: Option<&'a dyn Services>,
    /// None where the extension may call no tool.
    pub call: Option<&'a Call<'a>>,
}

impl HostState {
    pub fn new(host_env: Arc<HostEnv>) -> Self {
        Self { host_env, python: OnceLock::new(), registered: OnceLock::new(), served: Mutex::default() }
    }

    pub fn note_served(&self, services: &Arc<dyn Services>) {
        let mut served = self.served.lock();
        if let Some(old) = served.latest.replace(services.clone())
            && !served.has_several_sessions
            && !Arc::ptr_eq(&old, services)
        {
            served.has_several_sessions = old.host_context().session_id != services.host_context().session_id;
        }
    }

    fn served(&self) -> Served {
        self.served.lock().clone()
    }
}

/// For an extension's own threads, between its calls. Where the host serves several sessions, they act for none.
#[async_trait]
impl Callbacks for HostState {
    async fn answer(&self, method: &str, params: Value) -> Result<Value, String> {
        let Served { latest: services, has_several_sessions } = self.served();
        let is_unbound = ["state_", "install_", "next_action", "answer_action"].iter().any(|it| method.starts_with(it))
            || method == "show_view" && params["event"]["type"] != "view.open";
        if has_several_sessions && !is_unbound {
            return Err(format!("`{method}` needs a session: use it on the thread of a call"));
        }
        RequestCallbacks { state: self, services: services.as_deref(), call: None }.answer(method, params).await
    }

    fn notice(&self, method: &str, params: Value) {
        if let Served { latest: Some(services), has_several_sessions: false } = self.served() {
            RequestCallbacks { state: self, services: Some(&*services), call: None }.notice(method, params);
        }
    }
}

#[async_trait]
impl Callbacks for RequestCallbacks<'_> {
    async fn answer(&self, method: &str, mut params: Value) -> Result<Value, String> {
        let HostState { host_env, python, registered, .. } = self.state;
        match (method, self.services.zip(registered.get())) {
            ("declare_env", _) => {
                let names = Vec::<String>::deserialize(&params["names"]).unwrap_or_default();
                Ok(names.into_iter().filter_map(|name| variable(&name).map(|value| (name, value))).collect())
            }
            ("install_support", _) => {
                let python = python.get().ok_or("the host has not started")?;
                Ok(json!(python.support(host_env).await.map_err(|fault| fault.to_string())?))
            }
            ("python_environment", _) => Ok(json!(host_env.settings.get(keys::PYTHON_ENVIRONMENT))),
            ("place", Some((services, _))) => Ok(json!(services.host_context())),
            ("place", None) => Ok(json!({"session_id": null, "workspace_root": host_env.root})),
            ("setting", None) => Ok(Value::Null),
            (_, None) => Err(format!("`{method}` cannot be used before the extension has registered")),
            (_, Some((services, (name, details)))) => {
                if method == "setting" {
                    let Some(key) = details.keys.get(params["id"].as_str().unwrap_or_default()) else {
                        return Ok(Value::Null);
                    };
                    params = json!({"key": key});
                } else if let Some(folders) = params.get_mut("folders").and_then(Value::as_array_mut) {
                    folders.extend(details.writable.iter().map(|folder| json!(folder)));
                }
                perform(services, Caller::Extension(name), self.call, method, params).await
            }
        }
    }

    fn notice(&self, method: &str, params: Value) {
        let Some((services, (name, _))) = self.services.zip(self.state.registered.get()) else { return };
        let text = |key: &str| params[key].as_str().unwrap_or_default();
        let event = match (method, text("level")) {
            ("activity", _) => {
                self.call.and_then(|call| call.activity?.publish(call.id, Presentation::deserialize(&params).ok()?))
            }
            ("log" | "notify", "warn" | "warning" | "error") => {
                Some(EventBody::notice("warning", format!("{name}: {}", text("text"))))
            }
            ("log", _) => Some(EventBody::notice("log", format!("{name}: {}", text("text")))),
            ("notify", _) => Some(EventBody::notice("info", text("text"))),
            _ => None,
        };
        if let Some(event) = event {
            services.report(event);
        }
    }
}
