//! Checks the programs on PATH: the runtimes of extensions, and vis itself.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use super::finding::{CheckResult, Health};
use crate::app::block_on;
use crate::file::find_program;
use crate::protocol::{Context, Kind, Result};
use crate::settings::{Settings, keys};

const VERSION_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct Runtime {
    program: &'static str,
    setting: keys::TypedKey<&'static str>,
    name: &'static str,
    min_version: (u32, u32),
}

pub(super) const PYTHON: Runtime =
    Runtime { program: "python3", setting: keys::PYTHON_PROGRAM, name: "Python", min_version: (3, 10) };
pub(super) const NODE: Runtime =
    Runtime { program: "node", setting: keys::PI_NODE, name: "Node", min_version: (22, 19) };

impl Runtime {
    /// Never a fault: only extensions need it.
    pub fn check(&self, settings: Option<&Settings>) -> Result<CheckResult> {
        let Self { program, setting, name, min_version: (major, minor) } = self;
        let program = settings.and_then(|settings| settings.get(*setting)).unwrap_or(program);
        let lacking = |detail: String| {
            CheckResult::new(
                Health::Note,
                detail,
                format!("install {name} {major}.{minor} or later, if an extension needs it"),
            )
        };
        let Some(path) = find_program(program, std::env::var_os("PATH").as_deref(), ".".as_ref()) else {
            return Ok(lacking(format!("no {program} is on PATH")));
        };
        let said = block_on(async { Ok(version_text(&path).await) })?.unwrap_or_default();
        let version = said.trim_start_matches(|c: char| !c.is_ascii_digit()).split_whitespace().next().unwrap_or("");
        let mut numbers = version.split('.').map(|number| number.parse::<u32>().ok());
        Ok(match numbers.next().flatten().zip(numbers.next().flatten()) {
            Some(found) if found >= self.min_version => CheckResult::ok(format!("{version} at {}", path.display())),
            Some(_) => lacking(format!("{version} at {} is too old", path.display())),
            None => lacking(format!("{} does not tell its version", path.display())),
        })
    }
}

async fn version_text(program: &Path) -> Option<String> {
    let mut command = tokio::process::Command::new(program);
    // A version manager's shim obeys files in the working folder.
    command.arg("--version").current_dir("/").stdin(Stdio::null()).kill_on_drop(true);
    let output = tokio::time::timeout(VERSION_TIMEOUT, command.output()).await.ok()?.ok()?;
    String::from_utf8(output.stdout).ok().filter(|_| output.status.success())
}

/// BSD and macOS have a `vis` of their own, and so has an editor of that name.
pub(super) fn shadowing() -> Result<CheckResult> {
    let ours = std::env::current_exe().or_kind(Kind::Io, || "cannot find this program's own file".into())?;
    let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
    let fix = format!("put {} first on PATH", ours.parent().unwrap_or(&ours).display());
    Ok(match on_path("vis").next() {
        Some(first) if identity(&first) == identity(&ours) => CheckResult::ok(format!("`vis` is {}", first.display())),
        Some(first) => {
            CheckResult::new(Health::Warning, format!("`vis` runs {}, not {}", first.display(), ours.display()), fix)
        }
        None => CheckResult::new(Health::Note, "no `vis` is on PATH", fix),
    })
}

/// In the order in which a shell tries them.
fn on_path(program: &str) -> impl Iterator<Item = PathBuf> {
    let folders: Vec<_> = std::env::var_os("PATH").iter().flat_map(std::env::split_paths).collect();
    let candidates = folders.into_iter().map(move |folder| folder.join(program));
    candidates.filter(|path| path.metadata().is_ok_and(|file| file.is_file() && file.mode() & 0o111 != 0))
}
