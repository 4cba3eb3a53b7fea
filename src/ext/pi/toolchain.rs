//! Node, pi's package, and the start of a host.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use super::package::manifest;
use crate::ext::process::{Callbacks, Channel, last_lines, unconfined};
use crate::ext::{Fault, HostEnv, cached_folder};
use crate::file::find_program;
use crate::protocol::{Context, Error, Kind, Result};
use crate::settings::keys;

const PACKAGE: &str = "@earendil-works/pi-coding-agent";
/// Exact, since the host uses a file that the package does not export.
const VERSION: &str = "1.11.0";
const MIN_NODE: (u32, u32) = (22, 19);
const QUIET_INSTALL: [&str; 5] = ["install", "--no-audit", "--no-fund", "--loglevel=error", "--ignore-scripts"];

macro_rules! scripts {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("host/", $name)))),*] };
}

const SCRIPTS: &[(&str, &str)] = scripts!(
    "additions.mjs" "channel.mjs" "child.cjs" "commands.mjs" "compaction.mjs" "lent-models.cjs" "lent-tools.cjs"
    "loading.mjs" "main.mjs" "mirror.mjs" "models.mjs" "prompts.mjs" "providers.mjs" "queue.mjs" "run.mjs" "session.mjs"
    "session-files.mjs" "state.mjs" "tools.mjs" "tree.mjs" "ui.mjs"
);

pub(super) fn node(host_env: &HostEnv) -> Result<PathBuf, Fault> {
    let name = host_env.settings.get(keys::PI_NODE).unwrap_or("node");
    find_program(name, std::env::var_os("PATH").as_deref(), Path::new("/")).ok_or_else(|| {
        Fault::Down(format!("needs Node, and `{name}` was not found; install it, or name it in the setting `pi.node`"))
    })
}

/// A host that has yet to load anything, and the folder of pi's package.
pub(super) async fn start(host_env: &HostEnv, callbacks: Arc<dyn Callbacks>) -> Result<(Arc<Channel>, PathBuf), Fault> {
    let node = node(host_env)?;
    let folder = cached_folder::of_scripts("pi-host", SCRIPTS)?;
    let command = [&node, &folder.join("main.mjs"), &folder.with_file_name("node-code")];
    let command = command.map(|path| path.to_string_lossy().into_owned()).into();
    let mut variables = host_env.variables();
    variables.entry("PI_OFFLINE".into()).or_insert("1".into());
    let spawn = unconfined("pi".into(), variables, host_env.view.clone());
    let (channel, hello) = Channel::start(command, spawn, callbacks, host_env.start_timeout()).await?;
    check_version(hello["node"].as_str().unwrap_or_default(), &node)?;
    Ok((channel, package(host_env, node).await?))
}

fn check_version(version: &str, node: &Path) -> Result<(), Fault> {
    let mut numbers = version.split('.').map(|number| number.parse().unwrap_or(0));
    if (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0)) >= MIN_NODE {
        return Ok(());
    }
    let (major, minor) = MIN_NODE;
    let node = node.display();
    Err(Fault::Down(format!(
        "needs Node {major}.{minor}, and {node} is {version}; name a newer one in the setting `pi.node`"
    )))
}

async fn package(host_env: &HostEnv, node: PathBuf) -> Result<PathBuf, Fault> {
    if let Some(own) = host_env.settings.get(keys::PI_PACKAGE) {
        return Ok(own.into());
    }
    let install = move |folder: &Path| {
        let mut command = npm(&node, folder);
        command.arg(format!("{PACKAGE}@{VERSION}"));
        command
    };
    let folder = cached_folder::of_packages(format!("pi-{VERSION}"), format!("pi {VERSION}"), install).await?;
    Ok(folder.join("node_modules").join(PACKAGE))
}

/// The npm that belongs to this Node, where there is one.
fn npm(node: &Path, prefix: &Path) -> Command {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let path = std::env::join_paths(node.parent().map(Path::to_owned).into_iter().chain(std::env::split_paths(&path)));
    let mut command = Command::new("npm");
    command.env("PATH", path.unwrap_or_default()).args(QUIET_INSTALL).arg("--prefix").arg(prefix);
    command
}

/// Brings a package into `stage` with its dependencies inside it, and gives its name there.
pub(in crate::ext) fn fetch_package(spec: &str, stage: &Path, host_env: &HostEnv) -> Result<String> {
    let failure = |cause: String| Error::new(Kind::Extension, format!("cannot install npm:{spec}: {cause}"));
    let node = node(host_env).map_err(|fault| failure(format!("it {fault}")))?;
    let prefix = stage.join(".npm");
    std::fs::create_dir(&prefix).or_kind(Kind::Io, || format!("cannot make {}", prefix.display()))?;
    let options = ["--install-strategy=nested", "--legacy-peer-deps", "--install-links", "--", spec];
    let output = npm(&node, &prefix).args(options).stdin(Stdio::null()).output();
    let output = output.map_err(|cause| failure(format!("cannot run npm: {cause}")))?;
    let manifest = manifest(&prefix).filter(|_| output.status.success()).unwrap_or_default();
    let name = manifest["dependencies"].as_object().and_then(|all| all.keys().next());
    let name =
        name.ok_or_else(|| failure(last_lines(&output.stderr)).with_hint("give npm:NAME or npm:NAME@VERSION"))?;
    let entry = name.trim_start_matches('@').replace('/', "-");
    std::fs::rename(prefix.join("node_modules").join(name), stage.join(&entry))
        .map_err(|it| failure(it.to_string()))?;
    Ok(entry)
}
