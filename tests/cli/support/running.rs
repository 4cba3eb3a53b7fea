//! A vis process that is still running, whose events a test reads as they come.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, ChildStdout};

use serde_json::Value;

use super::{Output, Scratch};

pub struct Running {
    child: Option<Child>,
    stdout: BufReader<ChildStdout>,
    printed: String,
}

impl Scratch {
    /// Starts vis with `--output jsonl`.
    pub fn start(&self, args: &[&str]) -> Running {
        let mut child = self.command(args).args(["--output", "jsonl"]).spawn().unwrap();
        Running { stdout: BufReader::new(child.stdout.take().unwrap()), child: Some(child), printed: String::new() }
    }

    /// The store, for what no command shows.
    pub fn database(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.vis_home().join("vis.db")).unwrap()
    }

    /// Waits for a tool to write a process id to a file in the workspace.
    pub fn pid_in(&self, file: &str) -> u32 {
        let pid = || std::fs::read_to_string(self.work().join(file)).ok()?.strip_suffix('\n')?.parse().ok();
        super::wait_until("the tool has started", || pid().is_some());
        pid().unwrap()
    }
}

impl Running {
    pub fn next_event(&mut self) -> Option<Value> {
        let start = self.printed.len();
        self.stdout.read_line(&mut self.printed).unwrap();
        self.printed[start..].strip_suffix('\n').map(|line| serde_json::from_str(line).unwrap())
    }

    /// Reads on to the next event of this type.
    #[track_caller]
    pub fn until(&mut self, event_type: &str) -> Value {
        let found = std::iter::from_fn(|| self.next_event()).find(|event| event["type"] == event_type);
        found.unwrap_or_else(|| panic!("no {event_type} in:\n{}", self.printed))
    }

    pub fn signal(&self, signal: i32) {
        // SAFETY: the child is ours and has not been waited for, so the id is still its own.
        unsafe { libc::kill(self.child.as_ref().unwrap().id() as i32, signal) };
    }

    /// Waits for the end. `stdout` has all that was printed, from the start.
    pub fn finish(mut self) -> Output {
        let mut rest = Vec::new();
        self.stdout.read_to_end(&mut rest).unwrap();
        Output {
            stdout: self.printed.clone() + &String::from_utf8_lossy(&rest),
            ..Output::of(self.child.take().unwrap())
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.child {
            let _ = (child.kill(), child.wait());
        }
    }
}

impl Output {
    /// The record in the last line of `--output jsonl`.
    pub fn last_turn(&self) -> Value {
        self.json_lines().pop().unwrap()["turn"].take()
    }
}

/// A process that has died but was not yet reaped counts as gone.
pub fn wait_until_gone(pid: u32) {
    #[cfg(target_os = "macos")]
    let is_alive = || {
        let state = std::process::Command::new("ps").args(["-o", "state=", "-p", &pid.to_string()]).output().unwrap();
        state.status.success() && !state.stdout.starts_with(b"Z")
    };
    #[cfg(target_os = "linux")]
    let is_alive = || std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z "));
    super::wait_until("the tool's process is gone", || !is_alive());
}

/// One field of each row of a JSON list.
pub fn column(rows: &Value, field: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}
