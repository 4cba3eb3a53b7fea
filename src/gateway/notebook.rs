//! The routes of `agent_sdk`: the notebook, sub-agents and a branch's tools.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::reply::{Failure, Outcome, json};
use super::request::{Json, Request};
use super::state::Gateway;
use crate::admin::extensions;
use crate::protocol::{Context, Kind, Level};
use crate::turn::notebook::{self, NotebookPart};
use crate::turn::{self, AgentQuery, AgentsCall, Delegation, TurnOptions};

#[derive(Deserialize, JsonSchema)]
pub(super) struct BranchQuery {
    /// The notebook's branch; by default the workspace's own.
    branch: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct InBranch<T> {
    /// The notebook's branch; by default the workspace's own.
    branch: Option<String>,
    #[serde(flatten)]
    arguments: T,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct ToolsArguments {
    /// For `discover`; by default `scripts`.
    scripts_subdir: Option<String>,
    /// For `discover`; by default true.
    reload: Option<bool>,
    /// For `add_requirements`.
    packages: Option<Vec<String>>,
}

type Call<T = Map<String, Value>> = Request<BranchQuery, Json<InBranch<T>>>;

fn branch<T>(request: &Call<T>) -> Option<&str> {
    request.body.0.branch.as_deref().or(request.query.branch.as_deref()).filter(|id| !id.is_empty())
}

/// The arguments, with the call's name among them.
fn named_call(request: &Call) -> Value {
    let mut call = request.body.0.arguments.clone();
    call.insert("call".into(), request.path_parts.get("call").map_or("list", String::as_str).into());
    Value::Object(call)
}

/// The caller is no model, and may fetch what it names. Only code that is in a page needs `--allow all`.
fn callers_level(gateway: &Gateway) -> Level {
    gateway.origin.max_level.map_or(Level::Read, |level| if level == Level::Write { Level::Network } else { level })
}

fn delegation(gateway: &Gateway, branch: Option<&str>) -> Result<Delegation, Failure> {
    if gateway.extension.is_some() {
        return Err(Failure::unsupported("an extension runs an agent by calling the tool `subagent`"));
    }
    let options = TurnOptions { branch: branch.map(str::to_owned), ..gateway.options.clone() };
    Ok(turn::delegation(&gateway.vis, &options, &gateway.origin, gateway.vis.background().cancellation()))
}

fn call_notebook(gateway: &Gateway, part: NotebookPart, request: &Call) -> Outcome {
    json(200, notebook::call(&gateway.vis, part, branch(request), named_call(request), callers_level(gateway))?)
}

pub(super) fn notes(gateway: &Gateway, request: Call) -> Outcome {
    call_notebook(gateway, NotebookPart::Notes, &request)
}

pub(super) fn ideas(gateway: &Gateway, request: Call) -> Outcome {
    call_notebook(gateway, NotebookPart::Ideas, &request)
}

pub(super) fn subagents(gateway: &Gateway, request: Call) -> Outcome {
    let _permit = gateway.vis.background().permit()?;
    let call = AgentsCall::deserialize(named_call(&request));
    let call = call.or_kind(Kind::InvalidInput, || "the call does not fit".into())?;
    json(200, delegation(gateway, branch(&request))?.call(call)?)
}

pub(super) fn query(gateway: &Gateway, request: Call<AgentQuery>) -> Outcome {
    let _permit = gateway.vis.background().permit()?;
    json(200, delegation(gateway, branch(&request))?.query(request.body.0.arguments)?)
}

pub(super) fn tools(gateway: &Gateway, request: Call<ToolsArguments>) -> Outcome {
    if callers_level(gateway) == Level::Read {
        return Err(Failure::new(403, "not-allowed", "vis was started with --allow read"));
    }
    let (vis, branch, arguments) = (&gateway.vis, branch(&request), &request.body.0.arguments);
    match request.path("call") {
        "reload" => json(200, json!({"ok": true, "generation": vis.raise_reload_generation()?})),
        "discover" => {
            let folder = arguments.scripts_subdir.as_deref().unwrap_or("scripts");
            json(200, json!(extensions::discover_tools(vis, branch, folder, arguments.reload != Some(false))?))
        }
        "add_requirements" => {
            let packages = arguments.packages.as_ref().ok_or_else(|| Failure::invalid("`packages` is missing"))?;
            json(200, extensions::add_requirements(vis, branch, packages)?)
        }
        other => Err(Failure::unsupported(format!("/tools/{other:.80} is not supported by vis"))),
    }
}
