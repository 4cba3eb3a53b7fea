//! What the tools of one turn share, and the one gate that their paths go through.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;

use super::page::with_note;
use crate::process::Sandbox;
use crate::protocol::{Cancel, Error, FileChange, Kind, Level, ToolOutput};
use crate::sandbox::{Access, Denial};
use crate::secret::Redactor;
use crate::workspace::{
    ChangeTracker, CommandGuard, FilePlan, Globs, JournalLocation, TurnChanges, Workspace, without_dots,
};

/// What the model is told of a call that was cancelled.
pub(super) const CANCELLED: &str = "cancelled";

/// Says why a file may not be opened. The flag is true for a write. It may block.
pub type FileGuard = Box<dyn Fn(&Path, bool) -> Result<(), String> + Send + Sync>;

/// Says whether the session has seen a file, given a test for the paths that name it, and its text. It may block.
pub type SeenFileLookup = Box<dyn Fn(&dyn Fn(&Path) -> bool, &str) -> bool + Send + Sync>;

#[derive(Clone, Copy)]
pub struct TimeLimits {
    /// For a command of the model's that gives no `timeout`.
    pub command: Duration,
    /// For a command of `--verify` or `--setup`.
    pub check: Duration,
}

impl TimeLimits {
    pub fn of_command(self, asked_seconds: Option<f64>) -> Duration {
        let asked = asked_seconds.filter(|seconds| *seconds > 0.0);
        asked.map_or(self.command, |seconds| Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
    }
}

pub struct ToolContext {
    pub time_limits: TimeLimits,
    /// Unset outside a turn.
    seen_lookup: OnceLock<SeenFileLookup>,
    /// The files that the session is known to have seen, so that its history is searched only once for each.
    seen: Mutex<HashSet<PathBuf>>,
    pub guard: OnceLock<FileGuard>,
    pub workspace: Workspace,
    pub(super) sandbox: Arc<Sandbox>,
    pub(super) changes: Arc<ChangeTracker>,
    protected: OnceLock<Globs>,
    /// Output is redacted before it is cut, since half a secret could not be told afterwards.
    pub redactor: Redactor,
    /// Each kind of denial that the turn has met, once.
    denials: Mutex<Vec<Denial>>,
}

impl ToolContext {
    pub fn new(workspace: Workspace, sandbox: Sandbox, redactor: Redactor, time_limits: TimeLimits) -> Arc<Self> {
        // The journal looks at a draft where it lies on the disk.
        let policy = sandbox.policy();
        let on_disk = workspace.at(&policy.on_disk(workspace.root()));
        let policy = policy.for_disk().map_or_else(|| Arc::clone(policy), Arc::new);
        let sandbox = Arc::new(sandbox);
        let commands = Arc::downgrade(&sandbox);
        let has_commands = move || commands.upgrade().is_some_and(|sandbox| sandbox.has_commands());
        let changes = ChangeTracker::new(on_disk, policy, has_commands);
        Arc::new(Self {
            time_limits,
            seen_lookup: OnceLock::new(),
            seen: Mutex::default(),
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

    pub fn set_seen_lookup(&self, lookup: SeenFileLookup) {
        let _ = self.seen_lookup.set(lookup);
    }

    pub(super) fn has_seen(&self, path: &Path, text: &str) -> bool {
        let Some(lookup) = self.seen_lookup.get().filter(|_| !self.seen.lock().contains(path)) else { return true };
        let is_same_file = |given: &Path| {
            let named = given.to_str().and_then(|given| self.absolute(given).ok());
            named.is_some_and(|named| self.sandbox.policy().real_path(&named).is_ok_and(|real| real == path))
        };
        let has_seen = lookup(&is_same_file, text);
        if has_seen {
            self.seen.lock().insert(path.to_owned());
        }
        has_seen
    }

    pub fn sandbox(&self) -> &Arc<Sandbox> {
        &self.sandbox
    }

    /// Has the turn's changes recorded where they outlast this process. Call before any tool runs.
    pub fn keep_journal_at(&self, location: JournalLocation) {
        self.changes.keep_at(location);
    }

    /// Call before anything is spawned that may write, so that what it changes can be undone and, in git's hooks and
    /// protected paths, is reverted. If this fails, the command must not run.
    pub async fn before_command(self: &Arc<Self>, cancel: &Cancel) -> Result<CommandGuard, String> {
        let is_first = !self.changes.has_journal();
        let (changes, cancelled) = (Arc::clone(&self.changes), cancel.clone());
        let opened = tokio::task::spawn_blocking(move || changes.before_command(&cancelled));
        if is_first {
            // The sandbox is set up meanwhile. If that fails, so does the command, with the cause.
            let sandbox = Arc::clone(&self.sandbox);
            let _ = tokio::task::spawn_blocking(move || sandbox.start()).await;
        }
        let opened = opened.await.map_err(|cause| format!("cannot look at the workspace: {cause}"))?;
        cancel.check().map_err(|_| CANCELLED)?;
        opened.and_then(|changing| self.hand_over().map(|()| changing))
    }

    /// For a command in the turn's sandbox, which at `--allow read` can change nothing.
    pub async fn before_sandboxed_command(self: &Arc<Self>, cancel: &Cancel) -> Result<CommandGuard, String> {
        match self.sandbox.policy().level() {
            Level::Read => Ok(CommandGuard::NOTHING),
            _ => self.before_command(cancel).await,
        }
    }

    /// Call once the command has ended. Tells in `output` of what was reverted.
    pub async fn after_command(changing: CommandGuard, mut output: ToolOutput) -> ToolOutput {
        if let Ok(Some(reverted)) = tokio::task::spawn_blocking(move || changing.end()).await {
            output.text = with_note(&output.text, &format!("vis {reverted}."));
        }
        output
    }

    /// Has the supervisor close the journal and revert git's hooks, should vis be killed before it can.
    fn hand_over(&self) -> Result<(), String> {
        self.changes.hand_over(|state, journal| self.sandbox.set_cleanup(state, journal))
    }

    /// Makes changes that were made elsewhere the turn's own, so that they can be undone.
    pub fn execute(&self, plan: &FilePlan) -> Result<(), Error> {
        let _writing = self.changes.writing();
        let recorded = plan.steps.iter().try_for_each(|step| self.changes.before_write(&plan.root.join(&step.path)));
        let recorded = recorded.and_then(|()| self.changes.before_folders(&plan.folders_before()));
        recorded.and_then(|()| self.hand_over()).map_err(|message| Error::new(Kind::Io, message))?;
        plan.execute()
    }

    /// The turn's net changes up to now.
    pub fn changes_so_far(&self) -> Vec<FileChange> {
        self.changes.so_far()
    }

    /// Ends what the turn's commands left running, undoes what must not last, and says what changed.
    pub fn finish(&self) -> TurnChanges {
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
        let named = self.absolute(given)?;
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
            self.changes.before_write(&policy.on_disk(&path))?;
            self.hand_over()?;
        }
        Ok(path)
    }

    fn absolute(&self, given: &str) -> Result<PathBuf, String> {
        let in_home = given.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/'));
        Ok(match in_home {
            Some(rest) => dirs::home_dir().ok_or("there is no home folder for `~`")?.join(rest.trim_start_matches('/')),
            None => self.workspace.cwd().join(given),
        })
    }

    pub(super) fn ask_guard(&self, path: &Path, wanted: Access) -> Result<(), String> {
        self.guard.get().map_or(Ok(()), |guard| guard(path, wanted == Access::Write))
    }
}
