//! Reads a session file of pi: the branch that ends at its last line.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;

use super::fields::{MessageContent, count, list, session_id, text, time};
use super::tree::{Parent, Tree};
use super::turns::{Outcome, TurnBuilder};
use crate::protocol::{Result, Session, Tokens};
use crate::transcript::import::inputs::Program;
use crate::transcript::import::item::Sink;
use crate::transcript::import::source::Source;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LineLinks {
    id: Option<String>,
    #[serde(default)]
    parent_id: Parent,
    first_kept_entry_id: Option<String>,
    /// Format 1 has no ids, and counts lines from the header.
    first_kept_entry_index: Option<usize>,
    #[serde(default)]
    name: Value,
}

#[derive(Default)]
struct EntryIndex {
    tree: Tree,
    leaf: Option<usize>,
    /// For each compaction, the first entry that it keeps.
    first_kept: HashMap<usize, usize>,
    titles: Vec<String>,
}

pub fn read(source: &mut Source, sink: &mut dyn Sink) -> Result<()> {
    let header: Value = source.next_line().and_then(|line| source.parse(&line)).unwrap_or_default();
    let EntryIndex { tree, leaf, first_kept, titles } = index(source)?;
    let branch = tree.branch(leaf);
    // A summary stands for what comes before the entries that were kept, so that is its place.
    let summary_before: HashMap<_, _> = branch
        .iter()
        .filter_map(|&node| Some((first_kept.get(&node).copied()?, node)))
        .map(|(kept, node)| (if branch.binary_search(&kept).is_ok() { kept } else { node }, node))
        .collect();

    let session = session(&header);
    let forked_at = session.parent_id.as_ref().map(|_| session.created_at);
    let mut turns = TurnBuilder::new(Program::Pi, session, sink);
    for node in branch {
        if let Some(compaction) = summary_before.get(&node).and_then(|&at| source.reread::<Value>(tree.bookmark(at))) {
            turns.compaction(text(&compaction["summary"]));
        }
        let Some(entry) = source.reread::<Value>(tree.bookmark(node)) else { continue };
        turns.now = time(&entry["timestamp"]).or_else(|| time(&entry["message"]["timestamp"])).unwrap_or(turns.now);
        turns.is_inherited = forked_at.is_some_and(|at| turns.now < at);
        add_entry(&mut turns, &entry)?;
    }
    turns.finish(titles)
}

fn index(source: &mut Source) -> Result<EntryIndex> {
    let mut index = EntryIndex::default();
    while let Some(line) = source.next_line() {
        let Some(links) = source.parse::<LineLinks>(&line) else { continue };
        let node = index.tree.add(links.id.as_deref(), &links.parent_id, index.leaf, source.bookmark(&line)?);
        index.leaf = Some(node);
        match line.kind.as_str() {
            "session_info" => index.titles.push(text(&links.name).into()),
            "compaction" => {
                let by_id = links.first_kept_entry_id.and_then(|id| index.tree.find(&id));
                let kept = by_id.or(links.first_kept_entry_index.and_then(|line| line.checked_sub(1)));
                index.first_kept.insert(node, kept.unwrap_or(node).min(node));
            }
            _ => {}
        }
    }
    Ok(index)
}

fn session(header: &Value) -> Session {
    // The parent is given as the path of its file, which is named `<time>_<id>.jsonl`.
    let parent_file = header["parentSession"].as_str().and_then(|path| path.rsplit(['/', '\\']).next());
    let parent = parent_file.map(|name| name.split_once('_').map_or(name, |(_, id)| id).trim_end_matches(".jsonl"));
    Session {
        id: session_id(header["id"].as_str().unwrap_or(&header.to_string())),
        workspace: text(&header["cwd"]).into(),
        parent_id: parent.map(session_id),
        created_at: time(&header["timestamp"]).unwrap_or(0),
        ..Session::default()
    }
}

fn add_entry(turns: &mut TurnBuilder, entry: &Value) -> Result<()> {
    match text(&entry["type"]) {
        "message" => add_message(turns, &entry["message"])?,
        "model_change" => {
            turns.provider = text(&entry["provider"]).into();
            turns.model = text(&entry["modelId"]).into();
        }
        _ => spend(turns, &entry["usage"]),
    }
    Ok(())
}

fn add_message(turns: &mut TurnBuilder, message: &Value) -> Result<()> {
    match text(&message["role"]) {
        // pi gives entries new ids when it migrates a file, so a turn's id is not made from them.
        "user" => turns.request(None, MessageContent::of(&message["content"]))?,
        "assistant" => add_reply(turns, message),
        "toolResult" => {
            turns.result(
                text(&message["toolCallId"]),
                MessageContent::of(&message["content"]),
                message["isError"] == true,
            );
        }
        "bashExecution" if message["excludeFromContext"] != true => {
            let call_id = turns.shell_command(None, text(&message["command"]))?;
            turns.result(&call_id, MessageContent::of(&message["output"]), message["exitCode"] != 0);
        }
        _ => {}
    }
    spend(turns, &message["usage"]);
    Ok(())
}

fn add_reply(turns: &mut TurnBuilder, message: &Value) {
    if let Some(model) = message["model"].as_str() {
        turns.provider = text(&message["provider"]).into();
        turns.model = model.into();
    }
    turns.end_step();
    turns.prose(text(&message["content"]));
    for block in list(&message["content"]) {
        match text(&block["type"]) {
            "text" => turns.prose(text(&block["text"])),
            "thinking" => turns.reasoning(text(&block["thinking"])),
            "toolCall" => turns.call(text(&block["id"]), text(&block["name"]), &block["arguments"]),
            _ => {}
        }
    }
    let stop = text(&message["stopReason"]);
    if matches!(stop, "error" | "aborted") {
        turns.cut_step();
    }
    turns.end(match stop {
        "stop" => Outcome::Completed,
        "length" => Outcome::truncated(),
        "error" => Outcome::provider_failed(text(&message["errorMessage"])),
        "aborted" => Outcome::cancelled(),
        _ => Outcome::Unstated,
    });
}

/// pi counts cached tokens apart from the input.
fn spend(turns: &mut TurnBuilder, usage: &Value) {
    let cached = count(&usage["cacheRead"]);
    let input = count(&usage["input"]) + cached + count(&usage["cacheWrite"]);
    let tokens = Tokens { input, cached, output: count(&usage["output"]), reasoning: count(&usage["reasoning"]) };
    turns.spend(tokens, usage["cost"]["total"].as_f64());
}
