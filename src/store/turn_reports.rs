//! Turns across sessions: which ran, and what they used. A fork's copy of a turn is never among them.

use rusqlite::types::ToSql;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::columns::{self, VariantName};
use super::keys::POSITION_BITS;
use super::{SessionKey, Store, TurnKey};
use crate::protocol::{ATTEMPT_CHANNEL, Error, Kind, Result, Status, Tokens};

const IS_ORIGINAL: &str = "standing IN ('own', 'retried')";
/// A turn's cost is that of its attempts, which count each under its own model. An import may have come without them.
const HAS_NO_STORED_ATTEMPTS: &str = "(details IS NULL OR NOT EXISTS (SELECT 1 FROM sessions WHERE sessions.id = details ->> '$.attempts[0].session_id'))";

/// Which turns to take. Every field that is set must match.
#[derive(Debug, Clone, Copy, Default)]
pub struct TurnFilter {
    pub session: Option<SessionKey>,
    /// Submitted at or after this time.
    pub since: Option<i64>,
    pub status: Option<Status>,
}

/// A position in a list of turns: the time and the key of the last one given.
pub type TurnCursor = (i64, TurnKey);

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum UsageBy {
    Day,
    Model,
    Workspace,
}

/// What the turns of one day, model or workspace used.
#[derive(Debug, Serialize, JsonSchema)]
pub struct UsageRow {
    /// The local date, the model as `provider/id`, or the workspace's path.
    pub key: String,
    pub turn_count: u32,
    pub tokens: Tokens,
    /// Summed over the turns whose cost is known; null if none is.
    pub cost_usd: Option<f64>,
    /// Turns that used tokens at an unknown price.
    pub unpriced_turn_count: u32,
}

impl Store {
    /// The most recently submitted first. The turn of an attempt is listed only for its own session.
    pub fn list_turns(&self, filter: &TurnFilter, after: Option<TurnCursor>, limit: usize) -> Result<Vec<TurnCursor>> {
        let (time, key) = after.unwrap_or((i64::MAX, TurnKey(i64::MAX)));
        let (since, status) = (filter.since.unwrap_or(i64::MIN), filter.status.map(VariantName));
        let (range, limit) = (filter.session.map(SessionKey::turn_range), columns::limit(Some(limit)));
        let mut values: Vec<&dyn ToSql> = vec![&since, &time, &key, &status, &limit];
        let source = match (&range, filter.status) {
            (Some((first, last)), _) => {
                values.extend([first as &dyn ToSql, last]);
                "NOT INDEXED WHERE key BETWEEN ?6 AND ?7"
            }
            (None, None | Some(Status::Completed)) => "INDEXED BY turns_by_time WHERE TRUE",
            (None, Some(Status::Queued | Status::Running)) => "INDEXED BY turns_unfinished WHERE completed_at IS NULL",
            (None, Some(_)) => "INDEXED BY turns_unsuccessful WHERE status IN ('failed', 'cancelled', 'interrupted')",
        };
        let others = match range {
            Some(_) => String::new(),
            None => format!(
                "AND (SELECT channel FROM sessions WHERE sessions.key = turns.key >> {POSITION_BITS}) != '{ATTEMPT_CHANNEL}'"
            ),
        };
        let sql = format!(
            "SELECT created_at, key FROM turns {source} {others} AND {IS_ORIGINAL} AND created_at BETWEEN ?1 AND ?2
                 AND (created_at < ?2 OR key < ?3) AND status = coalesce(?4, status)
             ORDER BY created_at DESC, key DESC LIMIT ?5"
        );
        self.rows(&sql, &*values, |row| row.try_into())
    }

    /// Finds a turn by its whole id. Attempts at one turn share that, so `ID@CREATED_AT` picks among them.
    pub fn turn_cursor(&self, reference: &str) -> Result<TurnCursor> {
        let timed = reference.rsplit_once('@').and_then(|(id, time)| Some((id, time.parse().ok()?)));
        let (id, time) = timed.unwrap_or((reference, i64::MAX));
        let sql = format!(
            "SELECT created_at, key FROM turns WHERE id = ? AND created_at <= ? AND {IS_ORIGINAL}
             ORDER BY created_at DESC, key DESC LIMIT 1"
        );
        self.row(&sql, (id, time), |row| row.try_into())?.ok_or_else(|| {
            Error::new(Kind::NotFound, format!("no turn has the id `{reference}`"))
                .with_hint("give the whole id of the last row of the page before")
        })
    }

    /// Days newest first; models and workspaces costliest first.
    pub fn usage(&self, by: UsageBy, since: Option<i64>) -> Result<Vec<UsageRow>> {
        const BY_COST: &str = "3 DESC, 5 DESC, 1";
        let (key, order) = match by {
            UsageBy::Day => ("date(created_at / 1000, 'unixepoch', 'localtime')".into(), "1 DESC"),
            UsageBy::Model => ("nullif(provider || '/' || model, '/')".into(), BY_COST),
            UsageBy::Workspace => {
                (format!("(SELECT workspace FROM sessions WHERE key = turns.key >> {POSITION_BITS})"), BY_COST)
            }
        };
        let sql = format!(
            "SELECT coalesce({key}, 'unknown'), count(*), sum(cost_usd),
                    count(*) FILTER (WHERE cost_usd IS NULL AND input_tokens + output_tokens > 0),
                    sum(input_tokens), sum(cached_tokens), sum(output_tokens), sum(reasoning_tokens)
             FROM turns WHERE {IS_ORIGINAL} AND created_at >= ? AND {HAS_NO_STORED_ATTEMPTS} GROUP BY 1 ORDER BY {order}"
        );
        self.rows(&sql, [since.unwrap_or(i64::MIN)], |row| {
            Ok(UsageRow {
                key: row.get(0)?,
                turn_count: row.get(1)?,
                cost_usd: row.get(2)?,
                unpriced_turn_count: row.get(3)?,
                tokens: columns::tokens(row, 4)?,
            })
        })
    }
}
