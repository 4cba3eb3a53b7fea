//! Runs vis at a pseudo-terminal.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::{FromRawFd, OwnedFd};
use std::process::Child;
use std::ptr::null_mut;

use super::Scratch;

pub struct Terminal {
    child: Child,
    keyboard_and_screen: File,
    shown: Vec<u8>,
}

impl Scratch {
    /// Starts vis with all three streams on a terminal of 100 columns.
    pub fn at_terminal(&self, args: &[&str]) -> Terminal {
        let mut size = libc::winsize { ws_row: 40, ws_col: 100, ws_xpixel: 0, ws_ypixel: 0 };
        let (mut ours, mut theirs) = (0, 0);
        // SAFETY: on success openpty gives two new descriptors, which nothing else owns.
        let (ours, theirs) = unsafe {
            assert_eq!(libc::openpty(&mut ours, &mut theirs, null_mut(), null_mut(), &raw mut size), 0);
            for descriptor in [ours, theirs] {
                libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC);
            }
            (File::from_raw_fd(ours), OwnedFd::from_raw_fd(theirs))
        };
        let mut command = self.command(args);
        command.env("TERM", "xterm").stdin(theirs.try_clone().unwrap()).stdout(theirs.try_clone().unwrap());
        Terminal { child: command.stderr(theirs).spawn().unwrap(), keyboard_and_screen: ours, shown: Vec::new() }
    }
}

impl Terminal {
    fn read_more(&mut self) -> bool {
        let mut buffer = [0; 4096];
        let mut wanted = libc::pollfd {
            fd: std::os::fd::AsRawFd::as_raw_fd(&self.keyboard_and_screen),
            events: libc::POLLIN,
            revents: 0,
        };
        // SAFETY: one initialised entry, with a descriptor that is ours.
        let is_ready = unsafe { libc::poll(&mut wanted, 1, 60_000) } != 0;
        if !is_ready {
            let _ = self.child.kill();
        }
        // Reading fails once the other side is closed.
        let count = self.keyboard_and_screen.read(&mut buffer).unwrap_or(0);
        self.shown.extend(&buffer[..count]);
        count > 0
    }

    #[track_caller]
    pub fn wait_for(&mut self, text: &str) {
        while !String::from_utf8_lossy(&self.shown).contains(text) {
            assert!(self.read_more(), "no {text:?} in {:?}", String::from_utf8_lossy(&self.shown));
        }
    }

    /// Like [`Self::wait_for`], and forgets all up to the text's end.
    #[track_caller]
    pub fn pass(&mut self, text: &str) {
        self.wait_for(text);
        let place = self.shown.windows(text.len()).position(|window| window == text.as_bytes()).unwrap();
        self.shown.drain(..place + text.len());
    }

    /// Keys that are pressed before this are shown, or thrown away.
    pub fn wait_until_echo_is_off(&self) {
        let modes = || rustix::termios::tcgetattr(&self.keyboard_and_screen).unwrap().local_modes;
        super::wait_until("the echo is off", || !modes().contains(rustix::termios::LocalModes::ECHO));
    }

    pub fn press(&mut self, keys: &str) {
        self.keyboard_and_screen.write_all(keys.as_bytes()).unwrap();
    }

    /// The exit code, and all that was written to the terminal.
    pub fn finish(mut self) -> (Option<i32>, String) {
        while self.read_more() {}
        (self.child.wait().unwrap().code(), String::from_utf8_lossy(&self.shown).into_owned())
    }
}
