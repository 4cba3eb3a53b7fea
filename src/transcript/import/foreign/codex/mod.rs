//! Reads rollouts of Codex: where each session begins, and what a fork has from its parent.

mod rollout;

use std::path::{Path, PathBuf};

use serde_json::Value;
use walkdir::WalkDir;

use super::fields::{session_id, text, time};
use super::turns::TurnBuilder;
use crate::protocol::{Result, Session};
use crate::transcript::import::inputs::Program;
use crate::transcript::import::item::Sink;
use crate::transcript::import::report::{Report, Unobserved};
use crate::transcript::import::source::Source;
use rollout::Rollout;

/// Ends a chain of forks that leads in a circle.
const MAX_ANCESTORS: usize = 64;

pub fn read(source: &mut Source, sink: &mut dyn Sink) -> Result<()> {
    let mut next_header = next_value(source);
    while let Some(header) = next_header.take() {
        let meta = &header["payload"];
        let session = session(&header);
        let forked_at = meta["forked_from_id"].is_string().then_some(session.created_at);
        let mut rollout = Rollout::new(TurnBuilder::new(Program::Codex, session, sink), forked_at);
        rollout.turns.provider = text(&meta["model_provider"]).into();
        if !inherit(&mut rollout, &meta["history_base"], source.path, MAX_ANCESTORS)? {
            source
                .report
                .warn(&format!("{}: the session that it was forked from was not found beside it", source.name));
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
        rollout.finish()?;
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

fn session(header: &Value) -> Session {
    let meta = &header["payload"];
    let spawner = &meta["source"]["subagent"]["thread_spawn"]["parent_thread_id"];
    let parents = [&meta["forked_from_id"], &meta["history_base"]["thread_id"], &meta["parent_thread_id"], spawner];
    Session {
        id: session_id(meta["id"].as_str().unwrap_or(&header.to_string())),
        workspace: text(&meta["cwd"]).into(),
        parent_id: parents.into_iter().find_map(Value::as_str).map(session_id),
        created_at: time(&meta["timestamp"]).or_else(|| time(&header["timestamp"])).unwrap_or(0),
        ..Session::default()
    }
}

/// Adds the start of the parent's file, for a fork that holds only its own tail. False if that is not to be had.
fn inherit(rollout: &mut Rollout, base: &Value, fork: Option<&Path>, ancestors_left: usize) -> Result<bool> {
    let (Some(id), Some(end)) = (base["thread_id"].as_str(), base["end_byte_offset"].as_u64()) else { return Ok(true) };
    let Some(path) = fork.filter(|_| ancestors_left > 0).and_then(|fork| find_rollout(fork, id)) else {
        return Ok(false);
    };
    // Its damage is told when it is imported in its own right.
    let report = Report::new(&Unobserved);
    let Ok(mut source) = Source::of_file(&path, &report) else { return Ok(false) };
    let header = source.next_transcript().and_then(|_| next_value(&mut source)).unwrap_or_default();
    let is_whole = inherit(rollout, &header["payload"]["history_base"], Some(&path), ancestors_left - 1)?;
    while let Some(line) = source.next_line().filter(|line| line.position.offset < end) {
        rollout.add_inherited_line(&source.parse(&line).unwrap_or_default())?;
    }
    Ok(is_whole)
}

/// Looks through the Codex home that holds `fork`, or else in the folder of `fork`.
fn find_rollout(fork: &Path, id: &str) -> Option<PathBuf> {
    const FOLDERS: [&str; 2] = ["sessions", "archived_sessions"];
    let fork = fork.canonicalize().ok()?;
    let home = fork.ancestors().find(|folder| FOLDERS.iter().any(|name| folder.ends_with(name))).and_then(Path::parent);
    let in_home = home.into_iter().flat_map(|home| FOLDERS.map(|name| WalkDir::new(home.join(name)).max_depth(4)));
    let walks = std::iter::once(WalkDir::new(fork.parent()?).max_depth(1)).chain(in_home);
    let ending = format!("{id}.jsonl");
    let is_it = |path: &PathBuf| path.to_string_lossy().trim_end_matches(".zst").ends_with(&ending) && path.is_file();
    walks.flatten().flatten().map(walkdir::DirEntry::into_path).find(|path| *path != fork && is_it(path))
}
