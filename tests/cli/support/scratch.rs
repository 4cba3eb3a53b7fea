//! A home, a workspace and an environment of a test's own.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

pub struct Scratch {
    root: TempDir,
    env: BTreeMap<String, String>,
}

impl Scratch {
    pub fn new() -> Self {
        let scratch = Self { root: TempDir::new().unwrap(), env: BTreeMap::new() };
        for folder in ["home", "work", "tmp"] {
            std::fs::create_dir(scratch.root().join(folder)).unwrap();
        }
        let path = |path: PathBuf| path.to_str().unwrap().to_owned();
        let (home, tmp) = (path(scratch.root().join("home")), path(scratch.root().join("tmp")));
        scratch
            .env("PATH", std::env::var("PATH").unwrap())
            .env("HOME", home)
            .env("TMPDIR", tmp)
            .env("TZ", "UTC")
            // git's maintenance goes on after a commit has returned, and its lock would count as a changed file.
            .env("GIT_CONFIG_PARAMETERS", "'maintenance.auto=false'")
            .env("VIS_RETRY_DELAY", "1ms")
            // Unset, a scripted outage would be waited out for five minutes.
            .env("VIS_RETRY_ATTEMPTS", "3")
    }

    pub fn env(mut self, name: &str, value: impl Into<String>) -> Self {
        self.env.insert(name.to_owned(), value.into());
        self
    }

    /// Holds `home`, `work` and `tmp`, and is outside the workspace.
    pub fn root(&self) -> PathBuf {
        self.root.path().canonicalize().unwrap()
    }

    pub fn vis_home(&self) -> PathBuf {
        self.root().join("home/.vis")
    }

    pub fn work(&self) -> PathBuf {
        self.root().join("work")
    }

    /// Writes a file; a relative path is in the workspace.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.work().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    pub fn read(&self, path: impl AsRef<Path>) -> Vec<u8> {
        std::fs::read(self.work().join(path)).unwrap()
    }

    /// Any program, in the workspace and with this environment alone.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.work()).env_clear().envs(&self.env);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_vis"));
        command.args(args);
        command
    }

    pub fn vis(&self, args: &[&str]) -> Output {
        Output::of(self.command(args).spawn().unwrap())
    }

    pub fn vis_with_stdin(&self, args: &[&str], input: impl Into<Vec<u8>>) -> Output {
        let mut child = self.command(args).stdin(Stdio::piped()).spawn().unwrap();
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.into());
        // vis may refuse the input before it has read it all.
        std::thread::spawn(move || stdin.write_all(&input));
        Output::of(child)
    }

    /// Runs a bash script in which `vis` is the binary under test.
    pub fn shell(&self, script: &str) -> Output {
        let bin = Path::new(env!("CARGO_BIN_EXE_vis")).parent().unwrap();
        let path = format!("{}:{}", bin.display(), self.env["PATH"]);
        Output::of(self.program("bash").env("PATH", path).args(["-c", script]).spawn().unwrap())
    }

    pub fn git(&self, args: &[&str]) -> String {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
        // The workspace may have been given to another user.
        let any_owner = ["-c", "safe.directory=*"];
        Output::of(self.program("git").args(identity).args(any_owner).args(args).spawn().unwrap()).success().stdout
    }

    /// Makes the workspace a repository with all its files committed.
    pub fn commit_all(&self) {
        self.git(&["init", "-q"]);
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", "files"]);
    }
}

#[derive(Debug)]
pub struct Output {
    /// None if a signal ended the process.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub fn of(child: Child) -> Self {
        let output = child.wait_with_output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self:#?}");
        self
    }

    #[track_caller]
    pub fn success(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "stderr lacks {text:?}: {self:#?}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }

    pub fn json_lines(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// Waits for something that another process does. The deadline only ends a test that has failed.
#[track_caller]
pub fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !is_so() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}
