//! What the tools of one turn share, and the one gate that their paths go through.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::file_tool::CANCELLED;
use crate::process::Sandbox;
use crate::protocol::{Cancel, FileChange};
use crate::sandbox::{Access, Denial};
use crate::secret::Redactor;
use crate::workspace::{ChangeTracker, Changes, Globs, Workspace, without_dots};

/// Says why a file may not be read, or with true written. It may block.
pub type FileGuard = Box<dyn Fn(&Path, bool) -> Result<(), String> + Send + Sync>;

pub struct ToolContext {
    pub guard: OnceLock<FileGuard>,
    pub workspace: Workspace,
    pub(super) sandbox: Arc<Sandbox>,
    pub(super) changes: ChangeTracker,
    protected: OnceLock<Globs>,
    /// Output is redacted before it is cut, since half a secret could not be told afterwards.
    pub redactor: Redactor,
    /// Each kind that the turn has met, once.
    denials: Mutex<Vec<Denial>>,
}

impl ToolContext {
    pub fn new(workspace: Workspace, sandbox: Sandbox, redactor: Redactor) -> Arc<Self> {
        // The journal looks at a draft where it lies on the disk.
        let policy = sandbox.policy();
        let on_disk = workspace.at(&policy.on_disk(workspace.root()));
        let changes = ChangeTracker::new(on_disk, policy.for_disk().map_or_else(|| Arc::clone(policy), Arc::new));
        let sandbox = Arc::new(sandbox);
        Arc::new(Self {
            guard: OnceLock::new(),
            workspace,
            sandbox,
            changes,
            protected: OnceLock::new(),
            redactor,
            denials: Mutex::default(),
        })
    }

    /// Has the file tools refuse these paths, and what else changes them reverted. Call before any tool runs.
    pub fn protect(&self, globs: Globs) {
        self.changes.protect(globs.clone());
        let _ = self.protected.set(globs);
    }

    pub fn protected(&self) -> Globs {
        self.protected.get().cloned().unwrap_or_default()
    }

    fn is_protected(&self, path: &Path) -> bool {
        path.strip_prefix(self.workspace.root()).is_ok_and(|relative| self.protected().matches(relative))
    }

    pub fn sandbox(&self) -> &Arc<Sandbox> {
        &self.sandbox
    }

    /// Call before anything is spawned, so that what it changes is listed and, in git's hooks, reverted.
    pub async fn before_command(self: &Arc<Self>, cancel: &Cancel) -> Result<(), String> {
        if !self.changes.has_baseline() {
            let (context, cancel) = (Arc::clone(self), cancel.clone());
            let baseline = tokio::task::spawn_blocking(move || context.changes.take_baseline(&cancel));
            // The sandbox is set up meanwhile. If that fails, so does the command, with the cause.
            let sandbox = Arc::clone(&self.sandbox);
            let _ = tokio::task::spawn_blocking(move || sandbox.start()).await;
            baseline.await.map_err(|cause| format!("cannot look at the workspace: {cause}"))?;
        }
        self.guard_git()?;
        cancel.check().map_err(|_| CANCELLED.into())
    }

    /// Has the supervisor revert git's hooks and configuration, should vis be killed before it can.
    fn guard_git(&self) -> Result<(), String> {
        let handed = self.changes.hand_over_git_guard(|state| self.sandbox.set_cleanup(state));
        handed.map_err(|cause| format!("cannot guard git's hooks: {cause}"))
    }

    /// The turn's net changes up to now.
    pub fn changes_so_far(&self) -> Vec<FileChange> {
        self.changes.so_far()
    }

    /// Ends what the turn's commands left running, undoes what must not last, and says what changed.
    pub fn finish(&self) -> Changes {
        self.sandbox.end_commands();
        let mut changes = self.changes.finish();
        self.sandbox.shut_down();
        self.sandbox.policy().temp().clear();
        let denials = self.denials.lock();
        changes.warnings.splice(..0, denials.iter().map(|denial| format!("the sandbox stopped a tool: {denial}")));
        changes
    }

    /// Notes a denial for the user, and gives it back for the model.
    pub(super) fn deny(&self, denial: Denial) -> Denial {
        let mut denials = self.denials.lock();
        if !denials.contains(&denial) {
            denials.push(denial);
        }
        denial
    }

    /// Turns a path argument into an absolute path free of `..` and links. It need not exist.
    /// Open it only through the sandbox, which notices a link that has been put there since.
    pub(super) fn resolve(&self, given: &str, wanted: Access) -> Result<PathBuf, String> {
        if given.is_empty() || given.contains('\0') {
            return Err(format!("{given:?} is not a path"));
        }
        if wanted == Access::Write && given.ends_with('/') {
            return Err(format!("{given} names a folder; give the path of a file"));
        }
        let in_home = given.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/'));
        let named = match in_home {
            Some(rest) => dirs::home_dir().ok_or("there is no home folder for `~`")?.join(rest.trim_start_matches('/')),
            None => self.workspace.cwd().join(given),
        };
        let policy = self.sandbox.policy();
        let path = policy.real_path(&named).map_err(|cause| format!("cannot resolve {given}: {cause}"))?;
        if wanted == Access::Write && (self.is_protected(&path) || self.is_protected(&without_dots(&named))) {
            return Err(format!("{given} is protected, and this turn may not change it"));
        }
        if wanted == Access::Write && policy.is_scratch(&path) {
            // The turn's own /tmp comes with the sandbox. Where it does not, the check refuses the path.
            let _ = self.sandbox.start();
        }
        policy.check(&path, wanted).map_err(|denial| {
            let leads_to = if path.ends_with(given) { String::new() } else { format!(" ({})", path.display()) };
            format!("the sandbox refuses {given}{leads_to}: {}", self.deny(denial))
        })?;
        self.ask_guard(&path, wanted)?;
        if wanted == Access::Write {
            self.changes.before_write(&policy.on_disk(&path));
            self.guard_git()?;
        }
        Ok(path)
    }

    pub(super) fn ask_guard(&self, path: &Path, wanted: Access) -> Result<(), String> {
        self.guard.get().map_or(Ok(()), |guard| guard(path, wanted == Access::Write))
    }
}
