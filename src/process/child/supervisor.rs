//! The supervisor's own loop, which answers vis's requests.

#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::os::fd::{AsFd, FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use super::super::message::{self, EnterReply, Reply, Request, SandboxReady};
use super::children::{self, Children};
use super::launcher;
use crate::file::{linkless, remove_all};
use crate::sandbox::{Enforcer, Exclusion, SandboxPlan, ViewBuilder, join_view};

/// Serves vis over stdin until vis is done or dead. Then it ends every command, and gives `clean_up` what vis left
/// for that.
pub fn supervise(clean_up: fn(&[u8], Option<OwnedFd>)) {
    children::detach(c"sandbox");
    let mut supervisor = SupervisorState {
        // SAFETY: nothing else in this process uses stdin.
        control: unsafe { UnixStream::from_raw_fd(libc::STDIN_FILENO) },
        enforcer: None,
        launchers: Vec::new(),
        cleanup: None,
        folder: None,
        exclusion: None,
        view_builder: ViewBuilder::default(),
        view_mounts: None,
    };
    while supervisor.answer().is_ok() {}
    supervisor.end_commands();
    if let Some((cleanup, file)) = supervisor.cleanup.take() {
        // The sandbox's own mounts hide the place where a draft lies on the disk.
        let view_mounts = supervisor.view_mounts.take();
        std::thread::scope(|scope| match view_mounts {
            Some(mounts) => _ = scope.spawn(move || join_view(&[mounts]).map(|()| clean_up(&cleanup, file))),
            None => clean_up(&cleanup, file),
        });
    }
    supervisor.enforcer = None;
    if let Some((parent, name)) = &supervisor.folder {
        let _ = remove_all(&linkless::below(parent, name));
    }
}

struct SupervisorState {
    control: UnixStream,
    enforcer: Option<Enforcer>,
    /// Not yet reaped, so their ids cannot have been reused.
    launchers: Vec<libc::pid_t>,
    cleanup: Option<(Vec<u8>, Option<OwnedFd>)>,
    /// The plan's folder, by a way that no new mount covers.
    folder: Option<(OwnedFd, PathBuf)>,
    exclusion: Option<Exclusion>,
    view_builder: ViewBuilder,
    /// The mount namespace of the draft's view, if the supervisor has joined one.
    view_mounts: Option<OwnedFd>,
}

impl SupervisorState {
    fn answer(&mut self) -> io::Result<()> {
        let (request, mut descriptors) = message::receive(&self.control)?;
        let outcome = match request {
            Request::Enter { plan, may_unshare } => return self.enter(*plan, may_unshare),
            Request::SetCleanup(cleanup) => {
                self.cleanup = cleanup.map(|cleanup| (cleanup, descriptors.pop()));
                return Ok(());
            }
            Request::Mount(step) => self.view_builder.perform(step),
            Request::Join => join_view(&descriptors).and_then(|()| {
                self.view_mounts = Some(descriptors.pop().ok_or(io::ErrorKind::InvalidInput)?);
                Ok(Vec::new())
            }),
            Request::Exclude(exclusion) => {
                self.exclusion = Some(exclusion);
                Ok(Vec::new())
            }
            Request::Listen => self.listen().map(|listener| vec![listener]),
            Request::Launcher => self.start_launcher().map(|socket| vec![socket]),
            #[cfg(target_os = "macos")]
            Request::CopyCaches { command, cwd } => {
                if let Some(enforcer) = &mut self.enforcer {
                    enforcer.copy_caches(&command, cwd.as_ref());
                }
                Ok(Vec::new())
            }
            Request::EndCommands => {
                self.end_commands();
                Ok(Vec::new())
            }
        };
        match outcome {
            Ok(given) => {
                message::send(&self.control, &Reply::Ok(()), &given.iter().map(AsFd::as_fd).collect::<Vec<_>>())
            }
            Err(cause) => message::send(&self.control, &Reply::Err(cause.to_string()), &[]),
        }
    }

    fn enter(&mut self, plan: SandboxPlan, may_unshare: bool) -> io::Result<()> {
        let folder = plan.folder().parent().zip(plan.folder().file_name());
        self.folder = folder.and_then(|(parent, name)| Some((File::open(parent).ok()?.into(), name.into())));
        let entered = match Enforcer::enter(plan, may_unshare) {
            Ok((enforcer, entered)) => {
                self.enforcer = Some(enforcer);
                entered
            }
            Err(refusal) => {
                message::send(&self.control, &EnterReply::Err(refusal), &[])?;
                // Any command would be unconfined, so the supervisor exits.
                return Err(io::ErrorKind::Unsupported.into());
            }
        };
        let ready =
            SandboxReady { mechanism: entered.mechanism, settings: entered.settings, relays: entered.relays.len() };
        message::send(&self.control, &EnterReply::Ok(ready), entered.private_tmp.as_ref().map(AsFd::as_fd).as_slice())?;
        entered.relays.iter().try_for_each(|relay| message::send(&self.control, &(), &[relay.as_fd()]))
    }

    fn listen(&self) -> io::Result<OwnedFd> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        if let Some(enforcer) = &self.enforcer {
            enforcer.admit(&listener)?;
        }
        Ok(listener.into())
    }

    fn start_launcher(&mut self) -> io::Result<OwnedFd> {
        let (socket, its_end) = UnixStream::pair()?;
        self.launchers
            .push(children::fork(|| launcher::run(its_end, self.enforcer.as_ref(), self.exclusion.as_ref()))?);
        let (outcome, mut descriptors) = message::receive::<Reply>(&socket)?;
        outcome.map_err(io::Error::other)?;
        if let (Some(enforcer), Some(listener)) = (&self.enforcer, descriptors.pop()) {
            enforcer.serve(listener)?;
        }
        Ok(socket.into())
    }

    fn end_commands(&mut self) {
        for launcher in self.launchers.drain(..) {
            children::kill_and_reap(launcher);
        }
        Children::default().end();
        #[cfg(target_os = "macos")]
        if let Some(enforcer) = &self.enforcer {
            enforcer.kill_all();
        }
    }
}
