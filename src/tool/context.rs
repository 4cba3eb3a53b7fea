//! What the tools of one turn share, and the one gate that their paths go through.

use std::path::PathBuf;
use std::sync::Arc;

use crate::file::real_path;
use crate::sandbox::Processes;
use crate::workspace::{ChangeTracker, Workspace};

pub struct ToolContext {
    pub(super) workspace: Workspace,
    pub(super) processes: Processes,
    changes: ChangeTracker,
}

/// What a tool means to do with a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Intent {
    Read,
    Write,
}

impl ToolContext {
    pub fn new(workspace: Workspace) -> Arc<Self> {
        Arc::new(Self { changes: ChangeTracker::new(workspace.clone()), workspace, processes: Processes::default() })
    }

    pub fn changes(&self) -> &ChangeTracker {
        &self.changes
    }

    /// Ends every process that the turn's commands left running, and returns once they have ended.
    pub fn shut_down(&self) {
        self.processes.shut_down();
    }

    /// Turns a path argument into an absolute path free of `..` and links. It need not exist.
    pub(super) fn resolve(&self, given: &str, intent: Intent) -> Result<PathBuf, String> {
        if given.is_empty() || given.contains('\0') {
            return Err(format!("{given:?} is not a path"));
        }
        if intent == Intent::Write && given.ends_with('/') {
            return Err(format!("{given} names a folder; give the path of a file"));
        }
        let in_home = given.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/'));
        let path = match in_home {
            Some(rest) => dirs::home_dir().ok_or("there is no home folder for `~`")?.join(rest.trim_start_matches('/')),
            None => self.workspace.cwd().join(given),
        };
        let path = real_path(&path).map_err(|cause| format!("cannot resolve {given}: {cause}"))?;
        if intent == Intent::Write {
            self.changes.before_write(&path);
        }
        Ok(path)
    }
}
