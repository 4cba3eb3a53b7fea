//! What runs Python for a branch, and only when it is asked to: handlers, and pip.

use std::io::{Seek, Write};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::{Branch, Notebook};
use crate::protocol::{Context, Error, Kind, Result};

const PACKAGES: &str = ".python_deps";

impl Notebook {
    pub(super) fn run_handler(&self, page: &str, wanted: &str, python: &str) -> Result<Value> {
        let is_wanted = |(number, handler): &(u32, Value)| {
            let name = handler["name"].as_str();
            [
                name,
                name.and_then(|it| it.strip_suffix(".py")),
                handler["trigger"]["value"].as_str(),
                Some(&number.to_string()),
            ]
            .contains(&Some(wanted))
        };
        let (_, handler) = (1..).zip(self.handlers(page)?).find(is_wanted).ok_or_else(|| {
            Error::new(Kind::NotFound, format!("the page has no handler `{wanted}`"))
                .with_hint("`vis notes handlers PAGE` lists them")
        })?;
        let (Branch { id, folder }, doing) = (&self.branch, || format!("cannot run {python}"));
        let mut code = tempfile::tempfile().or_kind(Kind::Io, doing)?;
        code.write_all(handler["code"].as_str().unwrap_or_default().as_bytes())
            .and_then(|()| code.rewind())
            .or_kind(Kind::Io, doing)?;
        let mut command = Command::new(python);
        command.arg("-").current_dir(folder).env("AGENT_BRANCH_ID", id).env("PYTHONPATH", folder.join(PACKAGES));
        let output = command.stdin(code).output().or_kind(Kind::Io, doing)?;
        let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        Ok(
            json!({"ok": output.status.success(), "exit_code": output.status.code(), "stdout": stdout, "stderr": stderr}),
        )
    }
}

/// For the branch's tools and handlers.
pub fn add_requirements(branch: &Branch, packages: &[String], python: &str) -> Result<Value> {
    let failure = if packages.is_empty() {
        None
    } else {
        let mut pip = Command::new(python);
        pip.args(["-I", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--upgrade", "--target"]);
        let output = pip.arg(branch.folder.join(PACKAGES)).arg("--").args(packages).stdin(Stdio::null()).output();
        let output = output.or_kind(Kind::Io, || format!("cannot run {python}"))?;
        (!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).trim().to_owned())
    };
    Ok(json!({"ok": failure.is_none(), "installed": if failure.is_none() { packages } else { &[] }, "error": failure}))
}
