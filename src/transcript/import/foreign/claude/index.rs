//! Finds the conversations among the lines of Claude Code, and the lines that make up each.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde::Deserialize;
use serde_json::Value;

use crate::protocol::{Result, Session};
use crate::transcript::import::foreign::fields::{derived_id, session_id, text};
use crate::transcript::import::foreign::tree::{Parent, Tree, fingerprint};
use crate::transcript::import::line::Line;
use crate::transcript::import::source::{Bookmark, Source};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LineLinks {
    uuid: Option<String>,
    #[serde(default)]
    parent_uuid: Parent,
    /// Leads across a compaction.
    logical_parent_uuid: Option<String>,
    session_id: Option<String>,
    agent_id: Option<String>,
    is_sidechain: Option<bool>,
    cwd: Option<String>,
    request_id: Option<String>,
    message: Option<MessageId>,
}

#[derive(Deserialize)]
struct MessageId {
    id: Option<String>,
}

/// The main line of a session, or the work of one sub-agent.
#[derive(Default)]
pub(super) struct Thread {
    pub session: Session,
    nodes: Vec<usize>,
    leaf: Option<usize>,
    /// By rank, and then as they came.
    titles: BTreeMap<u8, Vec<String>>,
}

impl Thread {
    pub fn titles(&self) -> Vec<String> {
        self.titles.values().flatten().cloned().collect()
    }
}

#[derive(Clone, Copy)]
enum LineRole {
    /// Part of the reply with this fingerprint.
    Reply(u64),
    Results,
    Other,
}

/// A line of a conversation.
pub(super) struct ConversationLine {
    pub bookmark: Bookmark,
    pub is_on_branch: bool,
    /// The session that it was copied from.
    pub origin: Option<String>,
}

#[derive(Default)]
pub(super) struct ThreadIndex {
    pub threads: Vec<Thread>,
    thread_by_id: HashMap<String, usize>,
    tree: Tree,
    /// The thread and role of each node of the tree.
    nodes: Vec<(usize, LineRole)>,
}

impl ThreadIndex {
    pub fn read(source: &mut Source) -> Result<Self> {
        let (mut index, mut summaries) = (Self::default(), Vec::new());
        while let Some(line) = source.next_line() {
            match line.kind.as_str() {
                "summary" => summaries.extend(source.parse::<Value>(&line)),
                "ai-title" => index.add_title(source.parse(&line).unwrap_or_default(), "aiTitle", 1),
                "custom-title" => index.add_title(source.parse(&line).unwrap_or_default(), "customTitle", 2),
                "user" | "assistant" | "system" | "attachment" | "progress" => {
                    if let Some(links) = source.parse(&line) {
                        index.add_node(links, &line, source.bookmark(&line)?);
                    }
                }
                _ => {}
            }
        }
        // A file may hold the summaries of other sessions too.
        for summary in summaries {
            if let Some(node) = index.tree.find(text(&summary["leafUuid"])) {
                let titles = &mut index.threads[index.nodes[node].0].titles;
                titles.entry(0).or_default().push(text(&summary["summary"]).into());
            }
        }
        Ok(index)
    }

    fn add_title(&mut self, line: Value, field: &str, rank: u8) {
        let thread = self.thread(session_id(text(&line["sessionId"])), None);
        let titles = self.threads[thread].titles.entry(rank).or_default();
        let title = text(&line[field]);
        if titles.last().is_none_or(|latest| latest != title) {
            titles.push(title.into());
        }
    }

    fn thread(&mut self, id: String, parent_id: Option<String>) -> usize {
        *self.thread_by_id.entry(id.clone()).or_insert_with(|| {
            self.threads.push(Thread { session: Session { id, parent_id, ..Session::default() }, ..Thread::default() });
            self.threads.len() - 1
        })
    }

    fn thread_of(&mut self, links: &LineLinks) -> usize {
        let id = match (&links.session_id, self.nodes.last()) {
            (None, Some((latest, _))) => return *latest,
            (id, _) => session_id(id.as_deref().or(links.uuid.as_deref()).unwrap_or_default()),
        };
        if links.is_sidechain != Some(true) {
            return self.thread(id, None);
        }
        // Older versions name no agent: there each chain is one.
        let parent = if let Parent::Id(parent) = &links.parent_uuid { self.tree.find(parent) } else { None };
        let chain = parent.map(|node| self.nodes[node].0).filter(|&thread| self.threads[thread].session.id != id);
        match (&links.agent_id, chain) {
            (None, Some(thread)) => thread,
            (agent, _) => {
                let agent = agent.as_deref().or(links.uuid.as_deref()).unwrap_or_default();
                self.thread(derived_id(&[&id, agent]), Some(id))
            }
        }
    }

    fn add_node(&mut self, links: LineLinks, line: &Line, bookmark: Bookmark) {
        let place = self.thread_of(&links);
        // A line may be written again after a compaction or a resume.
        if links.uuid.as_ref().and_then(|id| self.tree.find(id)).is_some_and(|node| self.nodes[node].0 == place) {
            return;
        }
        let thread = &mut self.threads[place];
        let parent = links.logical_parent_uuid.map_or(links.parent_uuid, Parent::Id);
        let node = self.tree.add(links.uuid.as_deref(), &parent, thread.nodes.last().copied(), bookmark);
        thread.nodes.push(node);
        if thread.session.workspace.is_empty() {
            thread.session.workspace = links.cwd.unwrap_or_default();
        }
        let role = match (line.kind.as_str(), links.message.and_then(|message| message.id).or(links.request_id)) {
            ("assistant", Some(id)) => LineRole::Reply(fingerprint(&id)),
            ("user", _) if line.text.contains("\"tool_use_id\"") => LineRole::Results,
            _ => LineRole::Other,
        };
        self.nodes.push((place, role));
        if matches!(line.kind.as_str(), "user" | "assistant") {
            thread.leaf = Some(node);
        }
    }

    /// The branch that ends at the thread's last message. Calls that ran side by side leave parts of
    /// a reply, and results, on short side branches, so those are taken too.
    pub fn conversation(&self, thread: &Thread) -> impl Iterator<Item = ConversationLine> {
        let branch = self.tree.branch(thread.leaf);
        let reply = |node: usize| if let LineRole::Reply(id) = self.nodes[node].1 { Some(id) } else { None };
        let replies: HashSet<_> = branch.iter().filter_map(|&node| reply(node)).collect();
        let threads: BTreeSet<_> = branch.iter().map(|&node| self.nodes[node].0).collect();
        let mut nodes: Vec<_> = threads.into_iter().flat_map(|thread| &self.threads[thread].nodes).copied().collect();
        nodes.sort_unstable();
        nodes.into_iter().filter_map(move |node| {
            let is_on_branch = branch.binary_search(&node).is_ok();
            let (place, role) = self.nodes[node];
            let is_side_branch =
                matches!(role, LineRole::Results) || reply(node).is_some_and(|id| replies.contains(&id));
            let origin = Some(&self.threads[place].session.id).filter(|id| **id != thread.session.id).cloned();
            (is_on_branch || is_side_branch).then(|| ConversationLine {
                bookmark: self.tree.bookmark(node),
                is_on_branch,
                origin,
            })
        })
    }
}
