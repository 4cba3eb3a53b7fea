//! Searches sessions, and makes a row with snippets of each match.

use schemars::JsonSchema;
use serde::Serialize;

use super::paging::{Page, Paging};
use super::sessions::Sessions;
use crate::protocol::{Result, Session, Turn};
use crate::store::{Found, Query, Rank, SessionFilter, Store, TurnKey};

/// A session that matches a search.
#[derive(Debug, Serialize, JsonSchema)]
pub struct SearchMatch {
    #[serde(flatten)]
    pub session: Session,
    /// The newest turn with the best match; null if only the title matches.
    pub turn_id: Option<String>,
    /// Where the best match is: 0 title, 1 request, 2 reply, 3 thinking, 4 tool call.
    pub rank: u8,
    pub is_in_title: bool,
    pub is_in_request: bool,
    pub is_in_reply: bool,
    pub is_in_thinking: bool,
    pub is_in_tool: bool,
    /// A line from around the best match.
    pub snippet: String,
    /// A line from the newest request that matches; null if none does.
    pub request_snippet: Option<String>,
    /// A line from the newest reply that matches; null if none does.
    pub reply_snippet: Option<String>,
}

pub fn search(all: &Sessions, query: &Query, filter: &SessionFilter, paging: &Paging) -> Result<Page<SearchMatch>> {
    let store = &all.store;
    let after = paging.after.as_deref().map(|id| all.key_of(id)).transpose()?;
    // A store that cannot be written is searched with the index that it has.
    if let Err(error) = store.upgrade_index() {
        tracing::debug!(%error, "cannot build the search index anew");
    }
    store.read(|| {
        paging.fetch(|limit| store.search(query, filter, after, limit), |found| describe(store, query, &found))
    })
}

/// False if a search could not replace the index of an earlier release, which knows only whole words.
pub fn finds_parts_of_names(all: &Sessions) -> Result<bool> {
    all.store.is_index_current()
}

fn describe(store: &Store, query: &Query, found: &Found) -> Result<SearchMatch> {
    let session = store.session(found.session)?;
    let best: Option<(TurnKey, Turn)> =
        found.best_turn().map(|key| store.turn(key).map(|turn| (key, turn))).transpose()?;
    let snippet_in = |rank| -> Result<Option<String>> {
        let text = match (found.turn_in(rank), &best) {
            (Some(key), Some((best, turn))) if key == *best => store.searched_text(turn, rank)?,
            (Some(key), _) => store.searched_text(&store.turn(key)?, rank)?,
            (None, _) => return Ok(None),
        };
        Ok(Some(query.snippet(&text)))
    };
    let (request_snippet, reply_snippet) = (snippet_in(Rank::Request)?, snippet_in(Rank::Reply)?);
    let snippet = match found.rank {
        Rank::Title => Some(query.snippet(&session.title)),
        Rank::Request => request_snippet.clone(),
        Rank::Reply => reply_snippet.clone(),
        Rank::Thinking | Rank::Tool => snippet_in(found.rank)?,
    };
    Ok(SearchMatch {
        session,
        turn_id: best.map(|(_, turn)| turn.turn_id),
        rank: found.rank as u8,
        is_in_title: found.is_in(Rank::Title),
        is_in_request: found.is_in(Rank::Request),
        is_in_reply: found.is_in(Rank::Reply),
        is_in_thinking: found.is_in(Rank::Thinking),
        is_in_tool: found.is_in(Rank::Tool),
        snippet: snippet.unwrap_or_default(),
        request_snippet,
        reply_snippet,
    })
}
