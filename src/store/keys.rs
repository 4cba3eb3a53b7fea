//! Row keys. They sort by session age and then by place in the session, so a session's turns lie
//! together, and "newest first" is key order in every index.

use rusqlite::types::{Assign, FromSql, FromSqlResult, ToSql, ValueRef};

use super::Store;
use crate::protocol::{Error, Kind, Result};

pub(super) const PLACE_BITS: u32 = 18;
/// The three bits above these hold a rank in the search index.
pub(super) const TURN_KEY_BITS: u32 = 60;
/// In the year 2109, with room after it for the sessions that claim to be later.
const LATEST_START: i64 = (1 << (TURN_KEY_BITS - PLACE_BITS)) - (1 << 32);
const LAST_PLACE: i64 = (1 << PLACE_BITS) - 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SessionKey(pub(super) i64);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TurnKey(pub(super) i64);

impl SessionKey {
    /// Bounds for `BETWEEN` that take in all the session's turns. No turn has the first.
    pub(super) fn turn_range(self) -> (TurnKey, TurnKey) {
        (TurnKey(self.0 << PLACE_BITS), TurnKey(self.0 << PLACE_BITS | LAST_PLACE))
    }
}

impl TurnKey {
    pub fn session(self) -> SessionKey {
        SessionKey(self.0 >> PLACE_BITS)
    }
}

impl std::fmt::Display for TurnKey {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

macro_rules! integer_column {
    ($key:ident) => {
        impl ToSql for $key {
            fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
                self.0.to_sql(column)
            }
        }

        impl FromSql for $key {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                value.as_i64().map(Self)
            }
        }
    };
}
integer_column!(SessionKey);
integer_column!(TurnKey);

impl Store {
    /// A free key at or just after `created_at`. Many sessions may share a time, so the end of a
    /// run of taken keys is found by doubling and halving, not by counting.
    pub(super) fn new_session_key(&self, created_at: i64) -> Result<SessionKey> {
        let is_taken =
            |key: i64| Ok::<_, Error>(self.value::<i64>("SELECT 1 FROM sessions WHERE key = ?", [key])?.is_some());
        let start = created_at.clamp(1, LATEST_START);
        let (mut taken, mut free) = (start - 1, start);
        while is_taken(free)? {
            (taken, free) = (free, free + (free - start) + 1);
        }
        while free - taken > 1 {
            let middle = taken.midpoint(free);
            *(if is_taken(middle)? { &mut taken } else { &mut free }) = middle;
        }
        Ok(SessionKey(free))
    }

    pub(super) fn new_turn_key(&self, session: SessionKey) -> Result<TurnKey> {
        let (first, last) = session.turn_range();
        let latest =
            self.value("SELECT max(key) FROM turns WHERE key BETWEEN ? AND ?", (first, last))?.unwrap_or(first);
        if latest == last {
            return Err(Error::new(Kind::InputTooLarge, format!("a session holds at most {LAST_PLACE} turns"))
                .with_hint("start a new session"));
        }
        Ok(TurnKey(latest.0 + 1))
    }
}
