//! The routes of `agent_sdk`. A body has a call's arguments, and its `branch`.

use serde::Deserialize;
use serde_json::{Value, json};

use super::Gateway;
use super::exchange::{Failure, Outcome, Request, json};
use crate::engine::{self, AgentsCall, Delegation, TurnRequest};
use crate::protocol::{Context, Kind, Level};

/// The body with the call's name in it, and the branch.
fn call_of(request: &Request) -> Result<(Value, Option<String>), Failure> {
    let mut body = Value::Object(request.json()?);
    body["call"] = request.given("call").unwrap_or("list").into();
    let branch = body["branch"].as_str().or(request.given("branch")).filter(|id| !id.is_empty()).map(str::to_owned);
    Ok((body, branch))
}

impl Gateway {
    /// The caller is no model, and may fetch what it names. Only code that is in a page needs `--allow all`.
    fn callers_level(&self) -> Level {
        self.base.ceiling.map_or(Level::Read, |level| if level == Level::Write { Level::Network } else { level })
    }

    fn delegation(&self, branch: Option<String>) -> Result<Delegation, Failure> {
        if self.asker.is_some() {
            return Err(Failure::new(
                501,
                "not-supported",
                "an extension runs an agent by calling the tool `subagent`",
            ));
        }
        let base = TurnRequest { branch, ..self.base.for_child("subagent") };
        Ok(Delegation { engine: self.engine.clone(), base, cancel: engine::background_cancel() })
    }
}

pub(super) fn notes_or_ideas(gateway: &Gateway, request: &Request) -> Outcome {
    let ((call, branch), door) = (call_of(request)?, request.path.split('/').nth(1).unwrap_or_default());
    json(200, gateway.engine.notebook_call(door, branch.as_deref(), call, gateway.callers_level())?)
}

pub(super) fn subagents(gateway: &Gateway, request: &Request) -> Outcome {
    let ((call, branch), _place) = (call_of(request)?, engine::Place::take()?);
    let call = AgentsCall::deserialize(call).or_kind(Kind::InvalidInput, || "the call does not fit".into())?;
    json(200, gateway.delegation(branch)?.call(call)?)
}

pub(super) fn query(gateway: &Gateway, request: &Request) -> Outcome {
    let _place = engine::Place::take()?;
    json(200, gateway.delegation(call_of(request)?.1)?.query(request.json()?)?)
}

pub(super) fn tools(gateway: &Gateway, request: &Request) -> Outcome {
    let ((body, branch), engine) = (call_of(request)?, &gateway.engine);
    match request.part("call") {
        _ if gateway.callers_level() == Level::Read => {
            Err(Failure::new(403, "not-allowed", "vis was started with --allow read"))
        }
        "reload" => json(200, json!({"ok": true, "generation": engine.note_reload()?})),
        "discover" => {
            let folder = body["scripts_subdir"].as_str().unwrap_or("scripts");
            json(200, json!(engine.discover_tools(branch.as_deref(), folder, body["reload"] != false)?))
        }
        "add_requirements" => {
            let packages =
                Vec::deserialize(&body["packages"]).or_kind(Kind::InvalidInput, || "`packages` does not fit".into())?;
            json(200, engine.add_requirements(branch.as_deref(), &packages)?)
        }
        other => Err(Failure::new(501, "not-supported", format!("/tools/{other:.80} is not supported by vis"))),
    }
}
