//! vis's handle on a supervisor. That is a new run of vis, and not a fork, so it holds no key, and the kernel does
//! not kill it along with a vis that has run out of memory.

use std::io::{self, PipeReader, Read};
use std::net::{Shutdown, SocketAddr, TcpListener};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, poll};

use super::launch::{END_TIMEOUT, Launch, StartOutcome};
use super::message::{self, EnterReply, Reply, Request};
use super::running::Running;
use crate::sandbox::{EnteredSandbox, Exclusion, SandboxPlan, SetupFailure, View, ViewStep};

/// The first argument that makes vis a supervisor. It is no part of the command line's contract.
pub const SUPERVISOR_COMMAND: &str = "--hold-sandbox";

/// A reaper reports its command's exit just before it finds that nothing else is left.
const REAPER_EXIT_TIME: Duration = Duration::from_millis(100);

/// A command's own stdin and stdout. By default it has no input, and its stdout shares the pipe of its stderr.
pub struct Streams {
    pub input: Option<OwnedFd>,
    pub output: Option<OwnedFd>,
}

/// What a supervisor needs to clean up if vis dies: serialized state, and perhaps a file.
pub(super) type Cleanup = (Vec<u8>, Option<OwnedFd>);

/// Dropping it ends all that it started, and waits for that.
pub struct Supervisor {
    process: Child,
    control: UnixStream,
    /// The supervisor's stdout, with a line for each connection that it refused.
    refusals: PipeReader,
    launcher: Option<UnixStream>,
    reapers: Vec<Reaper>,
    /// Whether a command has outlived its reaper.
    has_orphans: bool,
    has_new_reaper: bool,
}

struct Reaper {
    /// None if another process started the command, or no start was reported.
    pid: Option<u32>,
    reaper_socket: UnixStream,
    /// Gets a byte when nothing of the command is left, and closes without one if the reaper is killed.
    done_pipe: PipeReader,
}

impl Reaper {
    fn has_left_nothing(&self) -> bool {
        rustix::io::ioctl_fionread(&self.done_pipe) == Ok(1)
    }

    fn has_ended_within(&self, limit: Duration) -> bool {
        let limit = limit.try_into().ok();
        rustix::io::retry_on_intr(|| poll(&mut [PollFd::new(&self.done_pipe, PollFlags::IN)], limit.as_ref())) != Ok(0)
    }
}

/// On Linux this is the running program even after an upgrade has replaced its file.
fn own_program() -> io::Result<PathBuf> {
    let link = PathBuf::from("/proc/self/exe");
    if link.exists() {
        return Ok(link);
    }
    // A bare root has no /proc.
    std::env::current_exe().or_else(|cause| std::env::args_os().next().map(PathBuf::from).ok_or(cause))
}

impl Supervisor {
    /// The supervisor's commands are unconfined, unless it is told to [enter](Self::enter) a sandbox first.
    pub fn start() -> io::Result<Self> {
        let (control, its_end) = UnixStream::pair()?;
        let (refusals, its_output) = io::pipe()?;
        rustix::io::ioctl_fionbio(&refusals, true)?;
        rustix::io::ioctl_fionbio(&its_output, true)?;
        let mut command = Command::new(own_program()?);
        command.arg0("sandbox").arg(SUPERVISOR_COMMAND).env_clear();
        command.envs(std::env::var_os("LD_LIBRARY_PATH").map(|folders| ("LD_LIBRARY_PATH", folders)));
        command.stdin(OwnedFd::from(its_end)).stderr(its_output.try_clone()?).stdout(its_output);
        Ok(Self {
            process: command.spawn()?,
            control,
            refusals,
            launcher: None,
            reapers: Vec::new(),
            has_orphans: false,
            has_new_reaper: false,
        })
    }

    pub(super) fn enter(&self, plan: SandboxPlan, may_unshare: bool) -> Result<EnteredSandbox, SetupFailure> {
        message::send(&self.control, &Request::Enter { plan: Box::new(plan), may_unshare }, &[]).map_err(gone)?;
        let (setup, mut descriptors) = message::receive::<EnterReply>(&self.control).map_err(gone)?;
        let ready = setup?;
        let mut relays = Vec::new();
        for _ in 0..ready.relays {
            relays.extend(message::receive::<()>(&self.control)?.1.pop().map(TcpListener::from));
        }
        Ok(EnteredSandbox {
            mechanism: ready.mechanism,
            settings: ready.settings,
            private_tmp: descriptors.pop(),
            relays,
        })
    }

    pub(super) fn mount(&self, step: ViewStep) -> io::Result<Vec<OwnedFd>> {
        self.ask(&Request::Mount(step))
    }

    /// Makes commands see the draft at the checkout's path. Call this before any is started.
    pub fn join(&self, view: &View) -> io::Result<()> {
        let namespaces: Vec<_> = view.namespaces.iter().map(AsFd::as_fd).collect();
        let joined = self.ask_with(&Request::Join, &namespaces);
        joined.map(drop).map_err(|cause| io::Error::other(format!("cannot enter the draft: {cause}")))
    }

    pub(super) fn exclude(&self, exclusion: Exclusion) -> io::Result<()> {
        self.ask(&Request::Exclude(exclusion)).map(drop)
    }

    /// A listener on the loopback of the commands.
    pub(super) fn listen(&self) -> io::Result<TcpListener> {
        self.ask_for_descriptor(&Request::Listen).map(TcpListener::from)
    }

    pub(super) fn set_cleanup(&self, cleanup: Option<&Cleanup>) -> io::Result<()> {
        let file = cleanup.and_then(|(_, file)| file.as_ref()).map(AsFd::as_fd);
        let request = Request::SetCleanup(cleanup.map(|(state, _)| state.clone()));
        message::send(&self.control, &request, file.as_slice()).map_err(gone)
    }

    /// Runs a command with no terminal. Call this on a runtime.
    pub fn spawn(&mut self, launch: &Launch, Streams { input, output }: Streams) -> io::Result<Running> {
        #[cfg(target_os = "macos")]
        if let Some(command) = launch.arguments.last() {
            self.ask(&Request::CopyCaches { command: command.to_string_lossy().into(), cwd: launch.cwd.clone() })?;
        }
        let (reader, writer) = io::pipe()?;
        let writer = OwnedFd::from(writer);
        let mut streams = vec![output.as_ref().unwrap_or(&writer).as_fd(), writer.as_fd()];
        streams.extend(input.as_ref().map(AsFd::as_fd));
        let (reaper_socket, its_end) = UnixStream::pair()?;
        let done_pipe = self.fork_reaper(&its_end, &streams)?;
        drop(its_end);
        let started = launch.start(&reaper_socket).map_err(|cause| {
            io::Error::other(format!(
                "the process that starts commands was stopped ({cause}), so this one may not have run"
            ))
        });
        if started.is_err() {
            self.launcher = None;
        }
        // A command can kill its reaper before that has reported the start, and is running all the same.
        let pid = match started {
            Ok(StartOutcome::Running { reaper }) => Some(reaper),
            Ok(StartOutcome::Failed(_)) | Err(_) => None,
        };
        self.reapers.push(Reaper { pid, reaper_socket: reaper_socket.try_clone()?, done_pipe });
        self.has_new_reaper = true;
        match started? {
            StartOutcome::Running { .. } => Running::new(reader, reaper_socket),
            StartOutcome::Failed(cause) => Err(cause),
        }
    }

    /// Sends the socket of a new reaper to another process.
    pub(super) fn send_reaper(&mut self, receiver: &UnixStream, streams: &[BorrowedFd]) -> io::Result<()> {
        let (own_end, its_end) = UnixStream::pair()?;
        let done_pipe = self.fork_reaper(&its_end, streams)?;
        message::send(receiver, &(), &[own_end.as_fd()])?;
        self.reapers.push(Reaper { pid: None, reaper_socket: own_end, done_pipe });
        Ok(())
    }

    /// `streams` are stdout, stderr and, if there is one, stdin.
    fn fork_reaper(&mut self, reaper_socket: &UnixStream, streams: &[BorrowedFd]) -> io::Result<PipeReader> {
        self.forget_ended();
        let (done_pipe, its_end) = io::pipe()?;
        let descriptors = [&[reaper_socket.as_fd(), its_end.as_fd()], streams].concat();
        // A command may have killed the launcher.
        if message::send(self.launcher()?, &(), &descriptors).is_err() {
            self.launcher = None;
            message::send(self.launcher()?, &(), &descriptors)?;
        }
        Ok(done_pipe)
    }

    pub(super) fn launcher(&mut self) -> io::Result<&UnixStream> {
        let launcher = match self.launcher.take() {
            Some(launcher) => launcher,
            None => self.ask_for_descriptor(&Request::Launcher)?.into(),
        };
        Ok(self.launcher.insert(launcher))
    }

    /// Whether anything that a command started may still be running.
    pub(super) fn has_commands(&mut self) -> bool {
        if let Some(newest) = self.reapers.last()
            && std::mem::take(&mut self.has_new_reaper)
        {
            newest.has_ended_within(REAPER_EXIT_TIME);
        }
        self.forget_ended();
        self.has_orphans || !self.reapers.is_empty()
    }

    fn forget_ended(&mut self) {
        let ended = self.reapers.extract_if(.., |reaper| reaper.has_ended_within(Duration::ZERO));
        self.has_orphans |= ended.filter(|reaper| !reaper.has_left_nothing()).count() > 0;
    }

    /// Later commands get rules that are built anew.
    pub(super) fn retire_launcher(&mut self) {
        self.launcher = None;
    }

    /// Ends the commands, but for those whose reaper's process id `is_spared`, and returns once they have ended.
    /// Says whether any was spared.
    pub(super) fn end_commands(&mut self, is_spared: impl Fn(u32) -> bool) -> bool {
        self.forget_ended();
        let (spared, ending): (Vec<_>, Vec<_>) =
            self.reapers.drain(..).partition(|reaper| reaper.pid.is_some_and(&is_spared));
        for reaper in &ending {
            let _ = reaper.reaper_socket.shutdown(Shutdown::Write);
        }
        let deadline = Instant::now() + END_TIMEOUT;
        for reaper in &ending {
            reaper.has_ended_within(deadline.saturating_duration_since(Instant::now()));
            self.has_orphans |= !reaper.has_left_nothing();
        }
        self.reapers = spared;
        if self.reapers.is_empty() {
            // The supervisor has adopted any command that killed its own reaper.
            self.launcher = None;
            self.has_orphans &= self.ask(&Request::EndCommands).is_err();
        }
        !self.reapers.is_empty()
    }

    /// The connections that were refused since this was last asked.
    pub(super) fn take_refusals(&mut self) -> Vec<SocketAddr> {
        let mut lines = Vec::new();
        // The pipe does not block, so reading fails once it is empty.
        let _ = self.refusals.read_to_end(&mut lines);
        String::from_utf8_lossy(&lines).lines().filter_map(|line| line.parse().ok()).collect()
    }

    fn ask(&self, request: &Request) -> io::Result<Vec<OwnedFd>> {
        self.ask_with(request, &[])
    }

    fn ask_with(&self, request: &Request, descriptors: &[BorrowedFd]) -> io::Result<Vec<OwnedFd>> {
        message::send(&self.control, request, descriptors).map_err(gone)?;
        let (outcome, descriptors) = message::receive::<Reply>(&self.control).map_err(gone)?;
        outcome.map(|()| descriptors).map_err(io::Error::other)
    }

    fn ask_for_descriptor(&self, request: &Request) -> io::Result<OwnedFd> {
        self.ask(request)?.pop().ok_or_else(|| io::Error::other("vis has too many open files"))
    }
}

fn gone(cause: io::Error) -> io::Error {
    io::Error::other(format!("the supervisor of commands has ended ({cause})"))
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        self.end_commands(|_| false);
        let _ = self.set_cleanup(None);
        let _ = self.control.shutdown(Shutdown::Both);
        let _ = self.process.wait();
    }
}
