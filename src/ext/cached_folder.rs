//! What hosts need, in vis's cache: our own scripts, and their makers' packages. A folder there is whole or absent.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::Fault;
use super::process::last_lines;
use crate::protocol::sha256_hex;
use crate::settings::cache_dir;

/// The folder that holds these files, by their relative paths.
pub(super) fn of_scripts(name: &str, files: &[(&str, &str)]) -> Result<PathBuf, Fault> {
    let write = |folder: &Path| {
        files.iter().try_for_each(|(name, text)| {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| fs::write(path, text))
        })
    };
    fill_once(&keyed(name, &files), write).map_err(|cause| Fault::Down(format!("has no host: {cause}")))
}

/// The folder that `installer` fills. It runs once, with a progress bar, for each `name`.
pub(super) async fn of_packages(
    name: String,
    what: String,
    installer: impl FnOnce(&Path) -> Command + Send + 'static,
) -> Result<PathBuf, Fault> {
    let message = format!("installing {what}");
    let install = move |folder: &Path| {
        let style = ProgressStyle::with_template("{spinner} {msg} {elapsed:.dim}");
        let bar = ProgressBar::new_spinner().with_style(style.unwrap_or(ProgressStyle::default_spinner()));
        bar.set_message(message.replace(char::is_control, " "));
        bar.enable_steady_tick(Duration::from_millis(120));
        let output = installer(folder).current_dir(folder).stdin(Stdio::null()).output();
        bar.finish_and_clear();
        let output = output?;
        if output.status.success() { Ok(()) } else { Err(io::Error::other(last_lines(&output.stderr))) }
    };
    let outcome = tokio::task::spawn_blocking(move || fill_once(&name, install)).await;
    let outcome = outcome.unwrap_or_else(|cause| Err(io::Error::other(cause)));
    outcome.map_err(|cause| Fault::Down(format!("needs {what}, which could not be installed: {cause}")))
}

/// A folder's name that changes with `content`.
pub(super) fn keyed(name: &str, content: &impl serde::Serialize) -> String {
    format!("{name}-{:.16}", sha256_hex(&serde_json::to_vec(content).unwrap_or_default()))
}

fn fill_once(name: &str, fill: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<PathBuf> {
    let hosts = std::path::absolute(cache_dir().map_err(io::Error::other)?.join("hosts"))?;
    let folder = hosts.join(name);
    if folder.exists() {
        return Ok(folder);
    }
    let lock = fs::create_dir_all(&hosts).and_then(|()| File::create(hosts.join(format!(".{name}.lock"))));
    let lock = lock.map_err(|cause| {
        io::Error::other(format!("cannot write to {}: {cause}; set VIS_CACHE_DIR to another folder", hosts.display()))
    })?;
    lock.lock()?;
    if !folder.exists() {
        let stage = hosts.join(format!(".{name}.stage"));
        let _ = fs::remove_dir_all(&stage);
        fs::create_dir(&stage)?;
        fs::set_permissions(&stage, PermissionsExt::from_mode(0o755))?;
        if let Err(cause) = fill(&stage) {
            let _ = fs::remove_dir_all(&stage);
            return Err(cause);
        }
        fs::rename(stage, &folder)?;
    }
    Ok(folder)
}
