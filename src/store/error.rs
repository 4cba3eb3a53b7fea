//! SQLite's failures, in words that say what to do.

use rusqlite::ErrorCode;

use crate::protocol::{Error, Kind};

const DAMAGED: &str = "nothing was removed; move vis.db and its -wal and -shm files aside to start afresh, \
                       or salvage it with `sqlite3 vis.db .recover`";

pub(super) const UNWRITABLE: &str = "set VIS_HOME to a writable folder, or use --ephemeral to store nothing";

pub const FREE_SPACE: &str = "what was stored is intact; free some space, as `vis sessions prune --older-than 30d` does, \
                              or set VIS_HOME to a folder on another disk";

impl From<rusqlite::Error> for Error {
    fn from(cause: rusqlite::Error) -> Self {
        let failed = |what: &str| Error::new(Kind::Store, format!("{what} ({cause})"));
        match cause.sqlite_error_code() {
            Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => disk_full(&cause),
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
                failed("the store is damaged").with_hint(DAMAGED)
            }
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => Error {
                retryable: true,
                ..failed("another process has held the store for minutes")
                    .with_hint("end that process, or use --ephemeral")
            },
            Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => {
                failed("the store is not writable").with_hint(UNWRITABLE)
            }
            Some(_) => failed("the store failed"),
            None => damaged(cause),
        }
    }
}

pub(super) fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(Kind::Store, format!("the store is damaged ({cause})")).with_hint(DAMAGED)
}

pub(super) fn disk_full(cause: impl std::fmt::Display) -> Error {
    Error::new(Kind::Store, format!("the store's disk is full or failing ({cause})")).with_hint(FREE_SPACE)
}

pub(super) fn is_disk_full(error: &Error) -> bool {
    error.hint.as_deref() == Some(FREE_SPACE)
}
