//! The variables that point commands at the turn's temporary folder, its draft and its proxy, and keep them from
//! waiting for a person.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use toml_edit::DocumentMut;

use crate::sandbox::{Policy, set_variable};

pub(super) type Variables = BTreeMap<OsString, OsString>;

const LOOPBACK: &str = "localhost,127.0.0.1,::1";
const PROXIES: [&str; 3] = ["http_proxy", "https_proxy", "all_proxy"];

/// Editors return with the file as it is, pagers print, and prompts fail.
const UNATTENDED: [(&str, &str); 12] = [
    ("EDITOR", "true"),
    ("VISUAL", "true"),
    ("GIT_EDITOR", "true"),
    ("PAGER", "cat"),
    ("GIT_PAGER", "cat"),
    ("MANPAGER", "cat"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GCM_INTERACTIVE", "never"),
    ("GH_PROMPT_DISABLED", "1"),
    ("PIP_NO_INPUT", "1"),
    ("DEBIAN_FRONTEND", "noninteractive"),
    ("GIT_MERGE_AUTOEDIT", "no"),
];

pub(super) fn mark_unattended(variables: &mut Variables) {
    variables.extend(UNATTENDED.map(|(name, value)| (name.into(), value.into())));
    // Git then takes GIT_EDITOR. Setting this one would overrule `git -c sequence.editor=…`.
    variables.remove(OsStr::new("GIT_SEQUENCE_EDITOR"));
}

/// Java reads no `TMPDIR`, so it is told where the literal `/tmp` is not writable.
pub(super) fn point_at_temp(variables: &mut Variables, temp: &Path, has_private_tmp: bool) {
    let java = ["-Djava.io.tmpdir", "-Djdk.net.unixdomain.tmpdir"].into_iter().filter(|_| !has_private_tmp);
    for name in ["TMPDIR", "TMP", "TEMP"].into_iter().chain(java) {
        set_variable(variables, name, temp.as_os_str());
    }
}

/// Paths in a closed checkout, such as those of an active virtual environment, become the draft's.
pub(super) fn point_at_draft(variables: &mut Variables, policy: &Policy) {
    if policy.closed_checkout().is_none() {
        return;
    }
    for value in variables.values_mut().filter(|value| value.as_encoded_bytes().contains(&b'/')) {
        let paths = std::env::split_paths(value).map(|path| policy.in_draft(path));
        if let Ok(moved) = std::env::join_paths(paths) {
            *value = moved;
        }
    }
}

/// Whether cargo would build outside the workspace, where a draft's builds and its checkout's pass for each other.
pub(super) fn shares_cargo_target(variables: &Variables, workspace: &Path) -> bool {
    let variable = |name: &str| variables.get(OsStr::new(name)).map(PathBuf::from);
    let configured = || {
        let home = variable("CARGO_HOME").or_else(|| Some(variable("HOME")?.join(".cargo")))?;
        let config: DocumentMut = std::fs::read_to_string(home.join("config.toml")).ok()?.parse().ok()?;
        Some(home.parent()?.join(config.get("build")?.get("target-dir")?.as_str()?))
    };
    let target = variable("CARGO_TARGET_DIR").or_else(|| variable("CARGO_BUILD_TARGET_DIR")).or_else(configured);
    target.is_some_and(|target| target.starts_with("..") || !workspace.join(target).starts_with(workspace))
}

/// With `spares_loopback`, commands reach the turn's own servers directly.
pub(super) fn point_at_proxy(variables: &mut Variables, port: u16, spares_loopback: bool) {
    let (url, port) = (format!("http://127.0.0.1:{port}"), port.to_string());
    let exceptions = if spares_loopback { LOOPBACK } else { "" };
    for (name, value) in PROXIES.map(|name| (name, &*url)).into_iter().chain([("no_proxy", exceptions)]) {
        variables.extend([name.to_owned(), name.to_uppercase()].map(|name| (name.into(), value.into())));
    }
    variables.insert("NODE_USE_ENV_PROXY".into(), "1".into());
    for scheme in ["http", "https"] {
        set_variable(variables, &format!("-D{scheme}.proxyHost"), "127.0.0.1".as_ref());
        set_variable(variables, &format!("-D{scheme}.proxyPort"), port.as_ref());
    }
}

/// The user's own proxy is out of reach, and would only keep commands from the turn's servers.
pub(super) fn remove_proxy(variables: &mut Variables) {
    let is_proxy = |name: &OsStr| PROXIES.iter().any(|proxy| name.eq_ignore_ascii_case(proxy));
    variables.retain(|name, _| !is_proxy(name));
}
