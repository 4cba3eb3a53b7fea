//! Has a scripted model call tools through a real turn, and gives back what came of each call.

use std::ops::RangeInclusive;
use std::process::Command;

use serde_json::{Value, json};

#[cfg(target_os = "linux")]
use crate::support::{Machine, User};
use crate::support::{ModelServer, Output, Reply, Scratch, Wire};

/// Sets `$vis` to the process id of vis, which is above the reaper, the launcher and the supervisor.
pub const FIND_VIS: &str = "vis=$PPID; for _ in 1 2 3; do vis=$(awk '/^PPid/ {print $2}' /proc/$vis/status); done";

/// A model that makes one call in each reply, and then answers.
pub struct Script {
    server: ModelServer,
    calls: usize,
    level: Option<&'static str>,
}

impl Script {
    pub fn new(steps: &[(&str, Value)]) -> Self {
        let replies = steps.iter().map(|(tool, input)| Reply::call(tool, input.clone()));
        Self {
            server: ModelServer::start(replies.chain([Reply::text("done")])),
            calls: steps.len(),
            level: Some("all"),
        }
    }

    /// With this `--allow` in place of `all`; None for the default.
    pub fn at(self, level: Option<&'static str>) -> Self {
        Self { level, ..self }
    }

    pub fn command(&self, scratch: &Scratch, flags: &[&str]) -> Command {
        let tools = vis::internals::ALL_TOOLS.join(",");
        let mut command = scratch.command(&["turn", "go", "--json", "--tools", &tools]);
        command.args(self.level.iter().flat_map(|level| ["--allow", level]));
        command.args(flags).env("VIS_MODEL", Wire::Chat.model()).env("VIS_BASE_URL", self.server.url());
        command.env("VIS_API_KEY", ModelServer::KEY);
        command
    }

    #[track_caller]
    pub fn run(&self, scratch: &Scratch, flags: &[&str]) -> Turn {
        self.run_command(self.command(scratch, flags))
    }

    #[cfg(target_os = "linux")]
    #[track_caller]
    pub fn run_on(&self, machine: Machine, user: User, scratch: &Scratch, flags: &[&str]) -> Turn {
        self.run_command(machine.command(user, scratch, self.command(scratch, flags)))
    }

    #[track_caller]
    pub fn run_command(&self, mut command: Command) -> Turn {
        let record = Output::of(command.spawn().unwrap()).success().json();
        let blocks = record["content"].as_array().unwrap().iter().filter(|block| block["type"] == "tool");
        let calls: Vec<_> = blocks.map(|block| Call { block: block.clone() }).collect();
        assert_eq!(calls.len(), self.calls);
        Turn { record, calls }
    }

    pub fn system_prompt(&self) -> String {
        self.server.requests()[0].system()
    }
}

pub struct Turn {
    pub record: Value,
    pub calls: Vec<Call>,
}

impl Turn {
    /// One on each line.
    pub fn warnings(&self) -> String {
        self.record["warnings"].as_array().unwrap().iter().map(|it| format!("{}\n", it.as_str().unwrap())).collect()
    }
}

pub struct Call {
    pub block: Value,
}

impl Call {
    /// What the model was told by a call that succeeded.
    #[track_caller]
    pub fn ok(&self) -> String {
        assert_eq!(self.block["status"], "completed", "{}", self.block);
        self.block["output"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn fails(&self, saying: &str) {
        assert_eq!(self.block["status"], "failed", "{}", self.block);
        let output = self.block["output"].as_str().unwrap();
        assert!(output.contains(saying), "{output:?} lacks {saying:?}");
    }
}

#[track_caller]
pub fn run(scratch: &Scratch, steps: &[(&str, Value)]) -> Turn {
    Script::new(steps).run(scratch, &[])
}

#[track_caller]
pub fn call(scratch: &Scratch, tool: &str, input: Value) -> Call {
    run(scratch, &[(tool, input)]).calls.remove(0)
}

/// At the level that a turn has without `--allow`.
#[track_caller]
pub fn run_confined(scratch: &Scratch, steps: &[(&str, Value)]) -> Turn {
    Script::new(steps).at(None).run(scratch, &[])
}

pub fn read(path: &str) -> (&'static str, Value) {
    ("read", json!({"path": path}))
}

pub fn bash(command: &str) -> (&'static str, Value) {
    ("bash", json!({"command": command}))
}

pub fn edit(path: &str, old: &str, new: &str) -> (&'static str, Value) {
    ("edit", json!({"path": path, "edits": [{"oldText": old, "newText": new}]}))
}

pub fn write(path: &str, content: &str) -> (&'static str, Value) {
    ("write", json!({"path": path, "content": content}))
}

pub fn numbered_lines(numbers: RangeInclusive<usize>) -> String {
    numbers.map(|number| format!("{number}\n")).collect()
}

pub fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}
