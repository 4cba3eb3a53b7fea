//! Session rows: making, finding and listing them.

use rusqlite::types::ToSql;

use super::columns::{self, VariantName};
use super::error::damaged;
use super::health::is_zeroed;
use super::keys::{LATEST_START, POSITION_BITS};
use super::turns::IN_TRANSCRIPT;
use super::{SessionKey, Store};
use crate::protocol::{ATTEMPT_CHANNEL, Error, Kind, Result, Session};

/// Which sessions to take. Every field that is set must match. Those of attempts are taken only by channel or id.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct SessionFilter {
    /// Modified at or after this time.
    pub since: Option<i64>,
    pub channel: Option<String>,
    pub group: Option<String>,
    pub workspace: Option<String>,
    pub id_prefix: Option<String>,
    /// Leaves out sessions that have no turn.
    pub needs_turn: bool,
}

impl SessionFilter {
    /// A condition on the `sessions` table, and the values for its `?` marks. It names only the
    /// fields that are set, so that SQLite can pick their index.
    fn condition(&self) -> (String, Vec<&dyn ToSql>) {
        fn given<T: ToSql>(value: &Option<T>) -> Option<&dyn ToSql> {
            value.as_ref().map(|value| value as &dyn ToSql)
        }
        let tests = [
            (" AND sessions.modified_at >= ?", given(&self.since)),
            (" AND sessions.channel = ?", given(&self.channel)),
            (" AND sessions.group_name = ?", given(&self.group)),
            (" AND sessions.workspace = ?", given(&self.workspace)),
            (" AND instr(sessions.id, ?) = 1", given(&self.id_prefix)),
        ];
        let (sql, values): (String, _) = tests.into_iter().filter_map(|(test, value)| Some((test, value?))).unzip();
        let with_turn =
            if self.needs_turn { " AND EXISTS (SELECT 1 FROM events WHERE session_key = sessions.key)" } else { "" };
        let takes_attempts = self.channel.is_some() || self.id_prefix.is_some();
        let others =
            if takes_attempts { String::new() } else { format!(" AND sessions.channel != '{ATTEMPT_CHANNEL}'") };
        (format!("TRUE{sql}{with_turn}{others}"), values)
    }
}

impl Store {
    /// Stores the fields that are the session's own; the rest follow from its turns.
    pub fn insert_session(&self, session: &Session) -> Result<SessionKey> {
        let key = self.new_session_key(session.created_at)?;
        self.execute(
            "INSERT INTO sessions (key, id, name, workspace, channel, group_name, parent_id, created_at, modified_at, title, goal)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            rusqlite::params![
                key,
                session.id,
                session.name,
                session.workspace,
                session.channel,
                session.group,
                session.parent_id,
                session.created_at,
                session.modified_at,
                session.title,
                session.goal,
            ],
        )?;
        self.index_title(key)?;
        Ok(key)
    }

    /// A free key at or just after `created_at`. Many sessions may share a time, so the end of a
    /// run of taken keys is found by doubling and halving, not by counting.
    fn new_session_key(&self, created_at: i64) -> Result<SessionKey> {
        let start = created_at.clamp(1, LATEST_START);
        let (mut taken, mut free) = (start - 1, start);
        while self.has_session(SessionKey(free))? {
            taken = free;
            free += free - start + 1;
        }
        while free - taken > 1 {
            let middle = taken.midpoint(free);
            if self.has_session(SessionKey(middle))? {
                taken = middle;
            } else {
                free = middle;
            }
        }
        Ok(SessionKey(free))
    }

    pub(super) fn has_session(&self, key: SessionKey) -> Result<bool> {
        Ok(self.value::<i64>("SELECT 1 FROM sessions WHERE key = ?", [key])?.is_some())
    }

    /// Changes the fields that are given. Call this in a write transaction.
    pub fn describe_session(
        &self,
        key: SessionKey,
        title: Option<&str>,
        goal: Option<&str>,
        group: Option<&str>,
    ) -> Result<()> {
        if title.is_none() && goal.is_none() && group.is_none() {
            return Ok(());
        }
        if let Some(title) = title
            && title != self.title(key)?
        {
            self.reindex_title(key)?;
        }
        self.execute(
            "UPDATE sessions SET title = coalesce(?, title), goal = coalesce(?, goal), group_name = coalesce(?, group_name)
             WHERE key = ?",
            (title, goal, group, key),
        )?;
        Ok(())
    }

    pub(super) fn title(&self, key: SessionKey) -> Result<String> {
        self.value("SELECT title FROM sessions WHERE key = ?", [key])?.ok_or_else(deleted)
    }

    /// Gives the session `name`, and moves it to `workspace`.
    pub fn name_session(&self, key: SessionKey, workspace: &str, name: &str) -> Result<()> {
        if let Some(other) = self.session_named(workspace, name)?.filter(|&other| other != key) {
            return Err(Error::new(Kind::Usage, format!("session {} is named `{name}`", self.session_id(other)?))
                .with_hint("choose another name, or rename that session first"));
        }
        self.execute("UPDATE sessions SET workspace = ?, name = ? WHERE key = ?", (workspace, name, key)).map(drop)
    }

    /// Notes that the session is at work in `workspace`, which is what `-c` looks for.
    pub fn mark_session_run(&self, key: SessionKey, workspace: &str, now: i64) -> Result<()> {
        let sql = "UPDATE sessions SET modified_at = ?1, ran_in = ?2 WHERE key = ?3";
        self.execute(sql, (now, workspace, key)).map(drop)
    }

    pub fn touch_session(&self, key: SessionKey, now: i64) -> Result<()> {
        self.execute("UPDATE sessions SET modified_at = ?1 WHERE key = ?2 AND modified_at < ?1", (now, key)).map(drop)
    }

    pub fn session_id(&self, key: SessionKey) -> Result<String> {
        self.value("SELECT id FROM sessions WHERE key = ?", [key])?.ok_or_else(deleted)
    }

    pub fn session(&self, key: SessionKey) -> Result<Session> {
        let sql = "SELECT id, name, channel, title, goal, created_at, modified_at, workspace, group_name, parent_id
                   FROM sessions WHERE key = ?";
        let session = self.row(sql, [key], |row| {
            Ok(Session {
                id: row.get(0)?,
                name: row.get(1)?,
                channel: row.get(2)?,
                title: row.get(3)?,
                goal: row.get(4)?,
                created_at: row.get(5)?,
                modified_at: row.get(6)?,
                workspace: row.get(7)?,
                group: row.get(8)?,
                parent_id: row.get(9)?,
                ..Session::default()
            })
        })?;
        let mut session = session.ok_or_else(deleted)?;
        self.check_title(key, &session.title)?;
        if session.goal.as_deref().is_some_and(is_zeroed) {
            return Err(damaged("a part of a goal was zeroed"));
        }
        self.add_turn_totals(key, &mut session)?;
        Ok(session)
    }

    /// What a fork inherited was paid for by its parent, so it adds turns but no tokens.
    fn add_turn_totals(&self, key: SessionKey, session: &mut Session) -> Result<()> {
        let totals = format!(
            "SELECT count(*) FILTER (WHERE {IN_TRANSCRIPT}), sum(cost_usd * paid), sum(input_tokens * paid),
                    sum(cached_tokens * paid), sum(output_tokens * paid), sum(reasoning_tokens * paid)
             FROM (SELECT *, nullif(standing IN ('own', 'retried'), 0) AS paid FROM turns WHERE key BETWEEN ? AND ?)"
        );
        let totals =
            self.row(&totals, key.turn_range(), |row| Ok((row.get(0)?, row.get(1)?, columns::tokens(row, 2)?)))?;
        (session.turn_count, session.cost_usd, session.tokens) = totals.unwrap_or_default();

        // The running turn need not be the last: one behind it may have been cancelled in the queue.
        let latest = format!(
            "SELECT status, nullif(provider || '/' || model, '/') FROM turns WHERE key = coalesce(
                 (SELECT min(key) FROM turns WHERE key BETWEEN ?1 AND ?2 AND completed_at IS NULL),
                 (SELECT max(key) FROM turns WHERE key BETWEEN ?1 AND ?2 AND {IN_TRANSCRIPT}))"
        );
        let latest =
            self.row(&latest, key.turn_range(), |row| Ok((Some(row.get::<_, VariantName<_>>(0)?.0), row.get(1)?)))?;
        (session.status, session.model) = latest.unwrap_or_default();
        Ok(())
    }

    /// The most recently active first, from the one that follows `after`.
    pub fn list_sessions(
        &self,
        filter: &SessionFilter,
        after: Option<SessionKey>,
        limit: Option<usize>,
    ) -> Result<Vec<SessionKey>> {
        let (mut condition, mut values) = filter.condition();
        if let Some(after) = &after {
            condition += " AND (modified_at, key) < (SELECT modified_at, key FROM sessions WHERE key = ?)";
            values.push(after);
        }
        let limit = columns::limit(limit);
        values.push(&limit);
        let sql = format!("SELECT key FROM sessions WHERE {condition} ORDER BY modified_at DESC, key DESC LIMIT ?");
        self.rows(&sql, &*values, |row| row.get(0))
    }

    pub fn count_sessions(&self, filter: &SessionFilter) -> Result<usize> {
        let (condition, values) = filter.condition();
        let count = self.value::<i64>(&format!("SELECT count(*) FROM sessions WHERE {condition}"), &*values)?;
        Ok(count.unwrap_or(0) as usize)
    }

    pub(super) fn is_session_in(&self, filter: &SessionFilter, key: SessionKey) -> Result<bool> {
        let (condition, mut values) = filter.condition();
        values.push(&key);
        Ok(self.value::<i64>(&format!("SELECT 1 FROM sessions WHERE {condition} AND key = ?"), &*values)?.is_some())
    }

    /// The sessions that were last active before `before` and have no live turn, oldest first.
    pub fn idle_sessions(&self, before: i64) -> Result<Vec<SessionKey>> {
        let mut live = Vec::new();
        for turn in self.all_unfinished_turns()? {
            if self.turn_owner(turn)?.is_some() {
                live.push(turn.session());
            }
        }
        let mut keys = self.rows("SELECT key FROM sessions WHERE modified_at < ?", [before], |row| row.get(0))?;
        keys.retain(|key| !live.contains(key));
        keys.sort();
        Ok(keys)
    }

    /// The sessions that were forked from this one, oldest first.
    pub fn forks(&self, key: SessionKey) -> Result<Vec<SessionKey>> {
        // A sub-agent's session has a parent too, but inherits no turn from it.
        let sql =
            "SELECT key FROM sessions WHERE parent_id = (SELECT id FROM sessions WHERE key = ?1) AND channel != ?3
                       AND (channel != 'subagent' OR (SELECT standing LIKE 'inherited%' FROM turns
                           WHERE turns.key > sessions.key << ?2 ORDER BY turns.key LIMIT 1))
                   ORDER BY key";
        self.rows(sql, (key, POSITION_BITS, ATTEMPT_CHANNEL), |row| row.get(0))
    }

    /// The sessions of the attempts at this one's turns.
    pub fn attempt_sessions(&self, key: SessionKey) -> Result<Vec<SessionKey>> {
        let sql = "SELECT key FROM sessions WHERE parent_id = (SELECT id FROM sessions WHERE key = ?) AND channel = ?";
        self.rows(sql, (key, ATTEMPT_CHANNEL), |row| row.get(0))
    }

    pub fn is_attempt(&self, key: SessionKey) -> Result<bool> {
        let sql = "SELECT 1 FROM sessions WHERE key = ? AND channel = ?";
        Ok(self.value::<i64>(sql, (key, ATTEMPT_CHANNEL))?.is_some())
    }

    /// The sessions of sub-agents below this one, at any depth.
    pub fn subagent_sessions(&self, key: SessionKey) -> Result<Vec<SessionKey>> {
        let sql = "WITH RECURSIVE below (key, id, channel) AS (
                       SELECT key, id, '' FROM sessions WHERE key = ?
                       UNION SELECT it.key, it.id, it.channel FROM sessions it JOIN below ON it.parent_id = below.id)
                   SELECT key FROM below WHERE channel = 'subagent'";
        self.rows(sql, [key], |row| row.get(0))
    }

    /// The sessions of the sub-agents that this one ran, here or in the program that it was imported from. Oldest first.
    pub fn direct_subagents(&self, key: SessionKey) -> Result<Vec<SessionKey>> {
        let sql = "SELECT key FROM sessions WHERE parent_id = (SELECT id FROM sessions WHERE key = ?1)
                       AND channel IN ('subagent', 'claude', 'codex')
                       AND (SELECT standing NOT LIKE 'inherited%' FROM turns
                           WHERE turns.key > sessions.key << ?2 AND turns.key < (sessions.key + 1) << ?2
                           ORDER BY turns.key LIMIT 1)
                   ORDER BY key";
        self.rows(sql, (key, POSITION_BITS), |row| row.get(0))
    }

    pub fn session_with_id(&self, id: &str) -> Result<Option<SessionKey>> {
        self.value("SELECT key FROM sessions WHERE id = ?", [id])
    }

    pub fn session_named(&self, workspace: &str, name: &str) -> Result<Option<SessionKey>> {
        self.value("SELECT key FROM sessions WHERE workspace = ? AND name = ?", [workspace, name])
    }

    /// The latest session with this name among those whose workspace is gone, as when a CI cache has brought the home.
    fn moved_session_named(&self, name: &str) -> Result<Option<SessionKey>> {
        let sql = "SELECT key, workspace FROM sessions WHERE name = ? ORDER BY modified_at DESC";
        let named: Vec<(SessionKey, String)> = self.rows(sql, [name], |row| row.try_into())?;
        Ok(named.into_iter().find(|(_, workspace)| !std::path::Path::new(workspace).exists()).map(|(key, _)| key))
    }

    pub fn latest_session_run_in(&self, workspace: &str) -> Result<Option<SessionKey>> {
        self.value("SELECT key FROM sessions WHERE ran_in = ? ORDER BY modified_at DESC, key DESC LIMIT 1", [workspace])
    }

    /// Finds a session by a name in `workspace`, or else by its id or a prefix of that.
    pub fn find_session(&self, workspace: &str, reference: &str) -> Result<SessionKey> {
        if let Some(named) = self.session_named(workspace, reference)? {
            return Ok(named);
        }
        if let Some(named) = self.moved_session_named(reference)? {
            return Ok(named);
        }
        let prefix = reference.trim().trim_start_matches("vis_session_id#").to_lowercase();
        let sql = "SELECT key, id, title FROM sessions WHERE id >= ?1 AND id < ?1 || char(1114111) AND ?1 != ''
                   ORDER BY id LIMIT 10";
        let found: Vec<(SessionKey, String, String)> = self.rows(sql, [&prefix], |row| row.try_into())?;
        match found.as_slice() {
            [] => Err(Error::new(Kind::NotFound, format!("no session matches `{reference}`"))
                .with_hint("`vis sessions list` shows the ids; a name holds only in its own workspace")),
            [(key, id, _), others @ ..] if others.is_empty() || *id == prefix => Ok(*key),
            several => {
                let lines: String = several.iter().map(|(_, id, title)| format!("\n  {id}  {title}")).collect();
                Err(Error::new(Kind::Ambiguous, format!("several sessions match `{reference}`:{lines}"))
                    .with_hint("give more of the id"))
            }
        }
    }
}

fn deleted() -> Error {
    Error::new(Kind::NotFound, "the session was deleted")
}
