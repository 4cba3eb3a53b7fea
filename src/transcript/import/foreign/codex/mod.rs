//! Reads rollouts of Codex: where each session begins, and what it has from an earlier file.
//!
//! A fork's file may hold only its own tail. So does the new file that Codex begins when a session is reverted.

mod home;
mod rollout;

use std::path::Path;

use serde_json::Value;

use super::fields::{session_id, text, time};
use super::turns::TurnBuilder;
use crate::protocol::{Result, Session};
use crate::transcript::import::inputs::Program;
use crate::transcript::import::item::Sink;
use crate::transcript::import::report::{Report, Unobserved};
use crate::transcript::import::source::Source;
pub use home::SessionNames;
use home::find_rollout;
use rollout::Rollout;

/// Ends a chain of forks that leads in a circle.
const MAX_ANCESTORS: usize = 64;

pub fn read(source: &mut Source, sink: &mut dyn Sink, names: &mut SessionNames) -> Result<()> {
    let mut next_header = next_value(source);
    while let Some(header) = next_header.take() {
        let meta = &header["payload"];
        let is_revert = is_revert(meta, source.path);
        let session = session(&header, is_revert);
        let reverted_at = is_revert.then_some(session.created_at);
        let forked_at = (meta["forked_from_id"].is_string() && !is_revert).then_some(session.created_at);
        let mut rollout = Rollout::new(TurnBuilder::new(Program::Codex, session, sink), forked_at);
        rollout.turns.provider = text(&meta["model_provider"]).into();
        let is_whole = inherit(&mut rollout, meta, &meta["history_base"], source, MAX_ANCESTORS)?;
        if !is_whole {
            let lacking =
                if is_revert { "the file with its earlier turns" } else { "the session that it was forked from" };
            source.report.warn(&format!("{}: {lacking} was not found beside it", source.name));
        }
        let mut is_at_start = true;
        while let Some(line) = next_value(source) {
            let is_header = line["type"] == "session_meta";
            // An older fork begins with a copy of its parent, header and all.
            let is_copied = is_at_start && forked_at.is_some() && !meta["history_base"].is_object();
            if is_header && !is_copied && line["payload"]["id"] != meta["id"] {
                next_header = Some(line);
                break;
            }
            is_at_start &= is_header;
            rollout.add_line(&line)?;
        }
        let names = source.path.and_then(|path| names.of(path, text(&meta["id"]), &source.redactor));
        // Without the earlier file, nothing says which of the stored turns were kept.
        rollout.finish(reverted_at.filter(|_| is_whole), names.unwrap_or_default())?;
    }
    Ok(())
}

fn next_value(source: &mut Source) -> Option<Value> {
    loop {
        let line = source.next_line()?;
        if let Some(value) = source.parse(&line) {
            return Some(value);
        }
    }
}

/// The file of a revert is named `…SESSION_FILE.jsonl`, and later files refer to it by the second id.
fn is_revert(meta: &Value, path: Option<&Path>) -> bool {
    let (id, name) = (text(&meta["id"]), path.and_then(Path::file_name).unwrap_or_default().to_string_lossy());
    let second_id = name.split_once(&format!("{id}_")).and_then(|(_, rest)| rest.split('.').next());
    !id.is_empty()
        && (meta["history_base"]["thread_id"] == id || second_id.is_some_and(|it| uuid::Uuid::try_parse(it).is_ok()))
}

fn session(header: &Value, is_revert: bool) -> Session {
    let meta = &header["payload"];
    let spawner = &meta["source"]["subagent"]["thread_spawn"]["parent_thread_id"];
    let base = if is_revert { &Value::Null } else { &meta["history_base"]["thread_id"] };
    let parents = [&meta["forked_from_id"], base, &meta["parent_thread_id"], spawner];
    Session {
        id: session_id(meta["id"].as_str().unwrap_or(&header.to_string())),
        workspace: text(&meta["cwd"]).into(),
        parent_id: parents.into_iter().find_map(Value::as_str).map(session_id),
        created_at: time(&meta["timestamp"]).or_else(|| time(&header["timestamp"])).unwrap_or(0),
        ..Session::default()
    }
}

/// Adds the start of the file that `base` names, to the session of `meta`. False if that is not to be had.
fn inherit(rollout: &mut Rollout, meta: &Value, base: &Value, later: &Source, ancestors_left: usize) -> Result<bool> {
    let (Some(id), Some(end)) = (base["thread_id"].as_str(), base["end_byte_offset"].as_u64()) else { return Ok(true) };
    let Some(path) = later.path.filter(|_| ancestors_left > 0).and_then(|later| find_rollout(later, id)) else {
        return Ok(false);
    };
    // Its damage is told when it is imported in its own right.
    let report = Report::new(&Unobserved);
    let Ok(mut source) = Source::of_file(&path, &report) else { return Ok(false) };
    source.redactor = later.redactor.clone();
    let header = source.next_transcript().and_then(|_| next_value(&mut source)).unwrap_or_default();
    let is_whole = inherit(rollout, meta, &header["payload"]["history_base"], &source, ancestors_left - 1)?;
    while let Some(line) = source.next_line().filter(|line| line.position.offset < end) {
        let line = source.parse(&line).unwrap_or_default();
        if header["payload"]["id"] == meta["id"] {
            rollout.add_line(&line)?
        } else {
            rollout.add_inherited_line(&line)?
        }
    }
    Ok(is_whole)
}
