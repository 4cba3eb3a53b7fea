//! Asks git about the repository.
//!
//! libgit2 would not do here: CI jobs have partial clones, whose old files only git can fetch, and it reads no reftable.

use std::ffi::OsString;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use crate::protocol::{Context, Error, KeptFile, Kind, Result, Version};
use crate::secret::in_git_entry;

pub struct Git {
    root: PathBuf,
}

impl Git {
    pub fn new(root: &Path) -> Self {
        Self { root: root.to_owned() }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut git = Command::new("git");
        git.args(["-c", "core.fsmonitor=false", "-c", "core.splitIndex=false"]).args(arguments);
        git.current_dir(&self.root).env("GIT_TERMINAL_PROMPT", "0").env("GIT_OPTIONAL_LOCKS", "0").stdin(Stdio::null());
        git
    }

    pub fn run(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        output_of(&mut self.command(arguments))
    }

    /// The line that a query prints. None if its answer is no, which git tells by exit code 1.
    pub fn ask(&self, arguments: &[&str]) -> Result<Option<String>> {
        let output = self.command(arguments).output().map_err(not_started)?;
        match output.status.code() {
            Some(0) => Ok(Some(String::from_utf8_lossy(output.stdout.trim_ascii()).into_owned())),
            Some(1) => Ok(None),
            _ => Err(failed(&output.stderr)),
        }
    }

    pub fn commit(&self, name: &str) -> Result<Option<String>> {
        self.ask(&["rev-parse", "--quiet", "--verify", "--end-of-options", &format!("{name}^{{commit}}")])
    }

    /// The file at `path` from the root, as a checkout of `commit` would have it. A folder is absent.
    pub fn version(&self, commit: &str, path: &Path) -> Result<Version> {
        let entry =
            output_of(self.command(&["--literal-pathspecs", "ls-tree", "--full-tree", commit, "--"]).arg(path))?;
        let (is_link, mode) = match entry.get(..6) {
            Some(b"100644") => (false, 0o644),
            Some(b"100755") => (false, 0o755),
            Some(b"120000") => (true, 0o777),
            _ => return Ok(Version::Absent),
        };
        let mut name = OsString::from(format!("{commit}:"));
        name.push(path);
        let bytes = output_of(self.command(&["cat-file", "--filters"]).arg(name))?;
        Ok(Version::Kept(KeptFile::new(is_link, mode, bytes)))
    }

    /// Whether the checkout's own configuration has a header with a credential, as `actions/checkout` leaves it.
    pub fn keeps_token(&self) -> Result<bool> {
        let headers = self.ask(&["config", "--local", "--includes", "--get-regexp", r"^http\.(.*\.)?extraheader$"])?;
        let headers = headers.unwrap_or_default();
        Ok(headers
            .lines()
            .filter_map(|line| line.split_once(' '))
            .any(|(key, value)| !in_git_entry(key, value).is_empty()))
    }

    pub fn objects(&self) -> Result<Objects> {
        let mut command = self.command(&["cat-file", "--batch", "--follow-symlinks"]);
        let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut child = spawned.map_err(not_started)?;
        Ok(Objects { replies: BufReader::new(child.stdout.take().expect("stdout is piped")), child })
    }
}

pub fn output_of(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output().map_err(not_started)?;
    if output.status.success() { Ok(output.stdout) } else { Err(failed(&output.stderr)) }
}

/// The fields of what git prints with `-z`.
pub fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|field| !field.is_empty())
}

fn not_started(cause: std::io::Error) -> Error {
    Error::new(Kind::Io, format!("cannot run git: {cause}")).with_hint("this command needs git on the PATH")
}

fn failed(stderr: &[u8]) -> Error {
    Error::new(Kind::Io, format!("git failed: {}", String::from_utf8_lossy(stderr.trim_ascii())))
}

/// One git process that reads many objects.
pub struct Objects {
    child: Child,
    replies: BufReader<ChildStdout>,
}

pub enum Object {
    File(Vec<u8>),
    /// By its id.
    Folder(String),
    TooLarge,
    /// Also for a link that leads nowhere, or out of the repository.
    Missing,
}

impl Objects {
    /// `name` is an id, or `COMMIT:PATH`.
    pub fn read(&mut self, name: &str, max_bytes: u64) -> Result<Object> {
        if name.contains(['\n', '\r']) {
            return Ok(Object::Missing);
        }
        self.exchange(name, max_bytes).or_kind(Kind::Io, || format!("git cannot read {name}"))
    }

    fn exchange(&mut self, name: &str, max_bytes: u64) -> std::io::Result<Object> {
        self.child.stdin.as_ref().expect("stdin is piped").write_all(format!("{name}\n").as_bytes())?;
        let mut header = String::new();
        if self.replies.read_line(&mut header)? == 0 {
            return Err(std::io::Error::other("it is not in this clone, and could not be fetched"));
        }
        let words: Vec<_> = header.split_whitespace().collect();
        let Some(size) = words.last().and_then(|size| size.parse::<u64>().ok()) else { return Ok(Object::Missing) };
        let mut content = (&mut self.replies).take(size + 1);
        let object = match words[..] {
            [_, "blob", _] if size > max_bytes => Object::TooLarge,
            [_, "blob", _] => {
                let mut bytes = vec![0; size as usize];
                content.read_exact(&mut bytes)?;
                Object::File(bytes)
            }
            [id, "tree", _] => Object::Folder(id.to_owned()),
            _ => Object::Missing,
        };
        std::io::copy(&mut content, &mut std::io::sink()).map(|_| object)
    }
}

impl Drop for Objects {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
