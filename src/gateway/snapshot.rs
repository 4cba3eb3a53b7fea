//! Snapshots of sessions: the SDK's header and manifest, around an export of vis.

use std::collections::HashMap;
use std::io::Cursor;
use std::path::PathBuf;

use bytes::Bytes;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::records::extended;
use super::reply::{Failure, MAX_BODY_BYTES, Outcome, json, reply};
use super::request::Request;
use super::sessions::describe;
use super::state::Gateway;
use crate::protocol::{Error, Kind, new_id, now_ms, sha256_hex};
use crate::session::{self, SessionState, Sessions};
use crate::store::TurnRole;
use crate::transcript::{ImportInput, Unobserved};

/// The name of the format, and its version.
const HEADER: &[u8] = b"VISSNAP\0\0\0\0\x01";

#[derive(Deserialize, JsonSchema)]
pub(super) struct RestoreQuery {
    /// The workspace of the new sessions; by default the server's.
    root: Option<PathBuf>,
    /// A second restore with this key gives the session of the first.
    key: Option<String>,
    #[schemars(skip)]
    group_id: Option<String>,
}

#[derive(Default)]
struct Contents {
    payload: Vec<u8>,
    sessions: Vec<Value>,
    turns: u64,
    iterations: u64,
    attachments: u64,
    attachment_bytes: u64,
}

impl Contents {
    fn add(&mut self, line: Value) {
        match line["type"].as_str() {
            Some("vis.session") => {
                let parent_id = Some(&line["parent_id"]).filter(|_| !self.sessions.is_empty());
                self.sessions.push(json!({"id": line["id"], "parent_id": parent_id, "title": line["title"]}));
            }
            Some("vis.turn") => {
                self.turns += 1;
                self.iterations += line["turn"]["iteration_count"].as_u64().unwrap_or(0);
            }
            Some("vis.attachment") => {
                self.attachments += 1;
                self.attachment_bytes += line["attachment"]["size"].as_u64().unwrap_or(0);
            }
            _ => {}
        }
        self.payload.extend(format!("{line}\n").into_bytes());
    }
}

/// Has the session and its sub-agents.
pub(super) fn export(gateway: &Gateway, request: Request) -> Outcome {
    let session = gateway.session(&request)?;
    let ids = [vec![session.id()?], session.subagent_ids()?].concat();
    let mut contents = Contents::default();
    session::export(&gateway.sessions, Some(&ids), &mut |line| {
        contents.add(json!(line));
        if contents.payload.len() <= MAX_BODY_BYTES {
            return Ok(());
        }
        let message = format!("a snapshot above {} MiB could not be restored", MAX_BODY_BYTES >> 20);
        Err(Error::new(Kind::InputTooLarge, message).with_hint("use `vis sessions export`"))
    })?;
    let Contents { payload, sessions, turns, iterations, attachments, attachment_bytes } = contents;
    let manifest = json!({
        "format_version": 1, "vis_version": env!("CARGO_PKG_VERSION"), "created_at": now_ms(), "root_session_id": ids[0],
        "counts": {"sessions": sessions.len(), "turns": turns, "iterations": iterations, "attachments": attachments, "council_entries": 0},
        "sizes": {"payload_bytes": payload.len(), "attachment_bytes": attachment_bytes},
        "sessions": sessions, "payload_sha256": sha256_hex(&payload),
    });
    let manifest = manifest.to_string().into_bytes();
    let length = (manifest.len() as u32).to_be_bytes();
    Ok(reply(200, "application/octet-stream", [HEADER, &length, &manifest, &payload].concat()))
}

pub(super) fn restore(gateway: &Gateway, request: Request<RestoreQuery, Bytes>) -> Outcome {
    let RestoreQuery { root, key, group_id } = request.query;
    if group_id.is_some() {
        return Err(Failure::invalid("a request cannot set `group_id`"));
    }
    let vis = gateway.vis_in(root.as_deref().unwrap_or(gateway.vis.workspace().root()))?;
    let all = Sessions::in_store(&vis, vis.store()?);
    let name = key.map(|key| format!("restored-{:.24}", sha256_hex(key.as_bytes())));
    if let Some(earlier) = name.as_ref().and_then(|name| all.find(name).ok()) {
        return json(200, describe(gateway, &earlier.record()?)?);
    }
    let mut lines = lines_of(&request.body)?;
    let ids = make_new(&mut lines, &all, &vis.workspace_name())?;
    lines[0]["name"] = json!(name);
    let text: String = lines.iter().map(|line| format!("{line}\n")).collect();
    let summary = session::import(&vis, vec![ImportInput::Stdin(Box::new(Cursor::new(text)))], &Unobserved)?;
    if summary.error.is_some() || summary.damaged_lines > 0 {
        let stored: Vec<_> = ids.into_iter().filter(|id| all.find(id).is_ok()).collect();
        session::PendingDeletion::of(&all, &stored)?.delete()?;
        return Err(summary.error.map_or_else(damaged, Failure::from));
    }
    for id in &ids {
        all.find(id)?.set_state(&SessionState { made_by: gateway.extension.clone(), ..SessionState::default() })?;
    }
    json(201, describe(gateway, &all.find(&ids[0])?.record()?)?)
}

fn damaged() -> Failure {
    Failure::invalid("the snapshot is damaged; export the session again")
}

/// Each is an object, and the first begins a session.
fn lines_of(snapshot: &[u8]) -> Result<Vec<Value>, Failure> {
    let rest = snapshot.strip_prefix(HEADER).ok_or_else(|| Failure::invalid("the body is no snapshot of version 1"))?;
    let (length, rest) = rest.split_first_chunk().ok_or_else(damaged)?;
    let (manifest, payload) = rest.split_at_checked(u32::from_be_bytes(*length) as usize).ok_or_else(damaged)?;
    let manifest: Value = serde_json::from_slice(manifest).map_err(|_| damaged())?;
    if manifest["payload_sha256"] != sha256_hex(payload) {
        return Err(damaged());
    }
    let lines = serde_json::Deserializer::from_slice(payload).into_iter().collect::<Result<Vec<Value>, _>>();
    let is_export = |lines: &Vec<Value>| {
        let is_ours = |line: &Value| line["type"].as_str().is_some_and(|kind| kind.starts_with("vis."));
        lines.first().is_some_and(|first| first["type"] == "vis.session") && lines.iter().all(is_ours)
    };
    lines.ok().filter(is_export).ok_or_else(|| Failure::invalid("the snapshot was made by another engine than vis"))
}

/// Gives every session a new id, so that no line can reach a stored one. Gives those ids, the root's first.
fn make_new(lines: &mut [Value], all: &Sessions, workspace: &str) -> Result<Vec<String>, Failure> {
    let (mut ids, mut new_ids) = (Vec::<String>::new(), HashMap::new());
    let mut is_copy = false;
    for line in lines {
        if line["type"] == "vis.session" {
            let (old, new) = (line["id"].as_str().ok_or_else(damaged)?.to_owned(), new_id());
            is_copy = all.find(&old).is_ok();
            // The parent of an attempt's sub-agent is not in the snapshot.
            let parent = line["parent_id"].as_str().and_then(|id| new_ids.get(id)).or(ids.first());
            let fields = json!({"id": new, "parent_id": parent, "name": null, "group": null, "workspace": workspace});
            *line = extended(line.take(), fields);
            new_ids.insert(old, new.clone());
            ids.push(new);
        } else if line["type"] == "vis.turn" {
            let turn = line["turn"].as_object_mut().ok_or_else(damaged)?;
            turn.insert("session_id".into(), json!(ids.last()));
            turn.insert("attempts".into(), json!([]));
            line["idempotency"] = Value::Null;
            // As in a fork, what the original spent is not counted twice.
            let standing = TurnRole::deserialize(&line["standing"]).ok().and_then(TurnRole::in_fork);
            if let Some(inherited) = standing.filter(|_| is_copy) {
                line["standing"] = json!(inherited);
            }
        } else {
            line["session_id"] = json!(ids.last());
        }
    }
    Ok(ids)
}
