//! Whether a draft's setup command has done its work.

use std::io;

use serde::{Deserialize, Serialize};

use super::Draft;
use crate::protocol::sha256_hex;

const RECORD: &str = "setup";

#[derive(Default, Serialize, Deserialize)]
struct SetupRecord {
    /// The latest setup command, for a turn that names none. None if the command holds a secret.
    command: Option<String>,
    /// The hash of the command that has succeeded.
    succeeded: Option<String>,
}

impl Draft {
    /// The command that has yet to succeed: the given one, or else that of an earlier turn.
    pub fn due_setup(&self, given: Option<&str>) -> io::Result<Option<String>> {
        let SetupRecord { command, succeeded } = self.load(RECORD)?.unwrap_or_default();
        let command = given.map(str::to_owned).or(command);
        Ok(command.filter(|command| succeeded != Some(sha256_hex(command.as_bytes()))))
    }

    pub fn note_setup(&self, command: &str, may_be_stored: bool, has_succeeded: bool) -> io::Result<()> {
        let succeeded = has_succeeded.then(|| sha256_hex(command.as_bytes()));
        self.save(RECORD, &SetupRecord { command: may_be_stored.then(|| command.to_owned()), succeeded })
    }
}

/// For a draft that has been given what the setup of `from` made.
pub(super) fn take_over(from: &Draft, to: &Draft) -> io::Result<()> {
    from.load::<SetupRecord>(RECORD)?.map_or(Ok(()), |record| to.save(RECORD, &record))
}

/// Makes the setup command run again. Call this when the files that it made are gone.
pub(super) fn forget_success(draft: &Draft) -> io::Result<()> {
    let record = draft.load::<SetupRecord>(RECORD)?;
    record.map_or(Ok(()), |record| draft.save(RECORD, &SetupRecord { succeeded: None, ..record }))
}
