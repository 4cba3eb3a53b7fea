//! Answers what Python asks of vis.

use std::sync::{Arc, OnceLock};

use async_trait::async_trait;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};

use super::declarations::Details;
use super::toolchain::Python;
use crate::ext::HostEnv;
use crate::ext::process::Callbacks;
use crate::protocol::{Arguments, Call, Caller, EventBody, Operation, Presentation, Services};
use crate::settings::{keys, variable};

/// What a host knows, whoever it serves.
pub(super) struct Knowledge {
    pub host_env: Arc<HostEnv>,
    pub python: OnceLock<Python>,
    /// The extension's name and details, once it has registered.
    pub registered: OnceLock<(String, Details)>,
    /// Those of the latest request, and whether an earlier one was for another session.
    latest: Mutex<Option<(Arc<dyn Services>, bool)>>,
}

/// One request to an extension's host.
pub(super) struct Serving<'a> {
    pub knowledge: &'a Knowledge,
    /// None while the extension is first loaded.
    pub services: Option<&'a dyn Services>,
    /// None where it may call no tool.
    pub call: Option<&'a Call<'a>>,
}

impl Knowledge {
    pub fn new(host_env: Arc<HostEnv>) -> Self {
        Self { host_env, python: OnceLock::new(), registered: OnceLock::new(), latest: Mutex::default() }
    }

    pub fn note_served(&self, services: &Arc<dyn Services>) {
        let mut latest = self.latest.lock();
        let is_other = |old: &Arc<dyn Services>| {
            !Arc::ptr_eq(old, services) && old.host_context().session_id != services.host_context().session_id
        };
        *latest = Some((services.clone(), latest.as_ref().is_some_and(|(old, is_mixed)| *is_mixed || is_other(old))));
    }

    fn latest(&self) -> (Option<Arc<dyn Services>>, bool) {
        let (services, is_mixed) = self.latest.lock().clone().unzip();
        (services, is_mixed == Some(true))
    }
}

/// For an extension's own threads, between its calls. Where the host serves several sessions, they act for none.
#[async_trait]
impl Callbacks for Knowledge {
    async fn answer(&self, method: &str, params: Value) -> Result<Value, String> {
        let (services, is_mixed) = self.latest();
        let is_unbound = ["state_", "install_", "next_action", "answer_action"].iter().any(|it| method.starts_with(it))
            || method == "show_view" && params["event"]["type"] != "view.open";
        if is_mixed && !is_unbound {
            return Err(format!("`{method}` needs a session: use it on the thread of a call"));
        }
        Serving { knowledge: self, services: services.as_deref(), call: None }.answer(method, params).await
    }

    fn notice(&self, method: &str, params: Value) {
        if let (Some(services), false) = self.latest() {
            Serving { knowledge: self, services: Some(&*services), call: None }.notice(method, params);
        }
    }
}

#[async_trait]
impl Callbacks for Serving<'_> {
    async fn answer(&self, method: &str, mut params: Value) -> Result<Value, String> {
        let Knowledge { host_env, python, registered, .. } = self.knowledge;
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
                pass_on(services, Caller::Extension(name), self.call, method, params).await
            }
        }
    }

    fn notice(&self, method: &str, params: Value) {
        let Some((services, (name, _))) = self.services.zip(self.knowledge.registered.get()) else { return };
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
        event.into_iter().for_each(|event| services.report(event));
    }
}

/// A tool call, or one of the [`Operation`]s.
pub(super) async fn pass_on(
    services: &dyn Services,
    caller: Caller<'_>,
    call: Option<&Call<'_>>,
    method: &str,
    params: Value,
) -> Result<Value, String> {
    let unreadable = |cause: serde_json::Error| format!("`{method}` cannot be done: {cause}");
    if method != "call_tool" {
        let operation = Operation::deserialize(json!({"method": method, "params": params})).map_err(unreadable)?;
        return services.perform(caller, operation).await.map_err(|error| error.message);
    }
    let call = call.ok_or("tools can be called only from a tool, a command or an op hook")?;
    let arguments = Arguments::deserialize(&params).map_err(unreadable)?;
    let output = services.call_tool(params["name"].as_str().unwrap_or_default(), arguments, call).await;
    if output.is_error {
        Err(output.text)
    } else {
        Ok(output.python_value.or(output.value).unwrap_or(output.text.into()))
    }
}
