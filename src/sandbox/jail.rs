//! The turn's sandbox for processes that a host starts itself: vis goes first, confines itself, and becomes them.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{Confinement, Places, Policy, Sandbox};
use crate::protocol::Level;

/// The first argument that makes vis do this. It is no part of the command line's contract.
pub const JAIL_COMMAND: &str = "--jail";

#[derive(Serialize, Deserialize)]
struct Jail {
    level: Level,
    places: Places,
    temp: PathBuf,
}

impl Sandbox {
    /// What goes before the command, and its variables. Where nothing can confine it, a note says so.
    pub fn jail(&self, writable: &[PathBuf]) -> io::Result<Value> {
        let text = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
        let variables: Map<_, _> =
            self.variables()?.into_iter().map(|(name, it)| (text(name), text(it).into())).collect();
        let (level, lack) = (self.policy.level(), self.can_run_commands().err());
        let mut command = Vec::new();
        if level < Level::All && lack.is_none() {
            let jail =
                Jail { level, places: self.policy.granting(writable), temp: self.policy.temp().create()?.into() };
            command = vec![text(std::env::current_exe()?.into()), JAIL_COMMAND.into(), serde_json::to_string(&jail)?];
        }
        Ok(
            json!({"command": command, "variables": variables, "note": lack.map(|lack| format!("not confined: {lack}"))}),
        )
    }
}

/// Takes the arguments after [`JAIL_COMMAND`], and returns only if it fails.
pub fn run_jailed(mut arguments: impl Iterator<Item = std::ffi::OsString>) -> io::Result<()> {
    let Jail { level, places, temp } = serde_json::from_slice(arguments.next().unwrap_or_default().as_encoded_bytes())?;
    // The temporary folder is the turn's, and must not be cleared from here.
    let policy = std::mem::ManuallyDrop::new(Policy::new(level, places));
    policy.temp().borrow(temp);
    Confinement::new(&policy)?.apply()?;
    let program = arguments.next().unwrap_or_default();
    let failure = Command::new(&program).args(arguments).exec();
    Err(io::Error::other(format!("cannot run {}: {failure}", program.display())))
}
