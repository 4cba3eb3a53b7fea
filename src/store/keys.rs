//! Row keys. They sort by session age and then by position in the session, so a session's turns lie
//! together, and "newest first" is key order in every index.

use rusqlite::types::{Assign, FromSql, FromSqlResult, ToSql, ValueRef};

/// The low bits of a turn's key, which hold its position in its session.
pub(super) const POSITION_BITS: u32 = 18;
/// The three bits above these hold a rank in the search index.
pub(super) const TURN_KEY_BITS: u32 = 60;
/// In the year 2109, with room after it for the sessions that claim to be later.
pub(super) const LATEST_START: i64 = (1 << (TURN_KEY_BITS - POSITION_BITS)) - (1 << 32);
pub(super) const MAX_POSITION: i64 = (1 << POSITION_BITS) - 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SessionKey(pub(super) i64);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TurnKey(pub(super) i64);

impl SessionKey {
    /// Bounds for `BETWEEN` that take in all the session's turns. No turn has the lower bound as its key.
    pub(super) fn turn_range(self) -> (TurnKey, TurnKey) {
        (TurnKey(self.0 << POSITION_BITS), TurnKey(self.0 << POSITION_BITS | MAX_POSITION))
    }
}

impl TurnKey {
    pub fn session(self) -> SessionKey {
        SessionKey(self.0 >> POSITION_BITS)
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
