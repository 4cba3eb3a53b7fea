//! Python itself, our scripts, the makers' SDK, and extensions' dependencies.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;

use crate::ext::{Fault, HostEnv, cached_folder};
use crate::file::find_program;
use crate::settings::keys;

pub(super) const SDK_VERSION: &str = "0.3.4";
const SDK_SHA256: &str = "39ab6dd3627997bc80282f4bc5cbb0f8afb81cea276491fb6d67392cda874bd7";
const SUPPORT: [&str; 2] = ["jsonschema==4.26.0", "pydantic==2.14.4"];

/// This must parse in any Python, so that an old one can say that it is too old.
const BOOTSTRAP: &str = "import importlib, sys
if sys.version_info < (3, 10):
    sys.exit('vis needs Python 3.10 or later; name one in the setting `python.program`')
sys.path.insert(0, sys.argv[1])
module = importlib.import_module('vis_host.' + sys.argv[2])
del sys.path[0], sys.argv[1:]
module.main()";

macro_rules! scripts {
    ($($name:literal),*) => { &[$((concat!("vis_host/", $name, ".py"), include_str!(concat!("vis_host/", $name, ".py")))),*] };
}

const SCRIPTS: &[(&str, &str)] = scripts!(
    "__init__",
    "additions",
    "apps",
    "channel",
    "components",
    "declarations",
    "files",
    "forms",
    "host",
    "interpreter",
    "operations",
    "patches",
    "scripts",
    "sdk",
    "shells",
    "values",
    "views"
);

/// An interpreter, as it describes itself in its reply to `hello`.
#[derive(Debug, Clone, Deserialize)]
pub(super) struct Python {
    executable: PathBuf,
    /// Such as `3.12`.
    pub version: String,
}

pub(super) fn program(host_env: &HostEnv) -> Result<PathBuf, Fault> {
    let name = host_env.settings.get(keys::PYTHON_PROGRAM).unwrap_or_default();
    find_program(name, std::env::var_os("PATH").as_deref(), &host_env.root).ok_or_else(|| {
        Fault::Down(format!(
            "needs Python, and `{name}` was not found; install it, or change the setting `python.program`"
        ))
    })
}

/// Runs one of our modules. Neither the working folder nor a `PYTHON*` variable has a say in what it imports.
pub(super) fn command(program: &Path, module: &str) -> Result<Vec<String>, Fault> {
    let scripts = cached_folder::of_scripts("python-host", SCRIPTS)?;
    let words = [&*program.to_string_lossy(), "-Iu", "-X", "utf8", "-c", BOOTSTRAP, &scripts.to_string_lossy(), module];
    Ok(words.map(String::from).into())
}

/// The folder that holds the makers' SDK. The SDK runs on older Pythons than its metadata says.
pub(super) async fn sdk(python: &Path, host_env: &HostEnv) -> Result<PathBuf, Fault> {
    if let Some(folder) = host_env.settings.get(keys::PYTHON_SDK) {
        return Ok(host_env.root.join(folder));
    }
    let line = format!("vis-agent=={SDK_VERSION} --hash=sha256:{SDK_SHA256}");
    let what = format!("vis-agent {SDK_VERSION} (or the setting `python.sdk`)");
    install(format!("vis-agent-{SDK_VERSION}"), what, python, PackageList::Sdk(line), host_env).await
}

impl Python {
    pub async fn sdk(&self, host_env: &HostEnv) -> Result<PathBuf, Fault> {
        sdk(&self.executable, host_env).await
    }

    /// What the SDK needs for sessions and views.
    pub async fn support(&self, host_env: &HostEnv) -> Result<PathBuf, Fault> {
        if host_env.settings.get(keys::PYTHON_SDK).is_some() {
            return Err(Fault::Down("it is not in the folder of the setting `python.sdk`".into()));
        }
        self.packages(&SUPPORT.map(String::from), host_env).await
    }

    /// A folder with these packages, and no others. Equal lists share one.
    pub async fn packages(&self, requirements: &[String], host_env: &HostEnv) -> Result<PathBuf, Fault> {
        if let Some(odd) = requirements.iter().find(|it| it.trim().starts_with('-') || it.contains(['\n', '\r'])) {
            return Err(Fault::Down(format!("has the dependency {odd:?}, which is no requirement")));
        }
        let name = cached_folder::keyed(&format!("python{}-{}", self.version, std::env::consts::ARCH), &requirements);
        install(
            name,
            requirements.join(", "),
            &self.executable,
            PackageList::Requirements(requirements.join("\n")),
            host_env,
        )
        .await
    }
}

/// What to install, as the text of a requirements file.
enum PackageList {
    Sdk(String),
    Requirements(String),
}

/// With pip, or with uv where Python came without that.
async fn install(
    name: String,
    what: String,
    python: &Path,
    wanted: PackageList,
    host_env: &HostEnv,
) -> Result<PathBuf, Fault> {
    let (python, variables) = (python.to_owned(), host_env.variables());
    let installer = move |folder: &Path| {
        let uv = find_program("uv", std::env::var_os("PATH").as_deref(), folder);
        let has_pip = || Command::new(&python).args(["-Ic", "import pip"]).output().is_ok_and(|it| it.status.success());
        let mut command = Command::new(uv.clone().filter(|_| !has_pip()).unwrap_or_else(|| python.clone()));
        let is_pip = command.get_program() == python;
        if is_pip {
            command.args(["-Im", "pip", "install", "--no-input", "--disable-pip-version-check"]);
        } else {
            command.args(["pip", "install", "--python"]).arg(&python);
        }
        if let PackageList::Sdk(_) = wanted {
            command.args(["--no-deps", if is_pip { "--ignore-requires-python" } else { "--python-version=3.12" }]);
        }
        let (PackageList::Sdk(lines) | PackageList::Requirements(lines)) = wanted;
        // If this fails, the installer says that the file is missing.
        let _ = std::fs::write(folder.join("requirements.txt"), lines);
        command.args(["--quiet", "-r", "requirements.txt", "--target"]).arg(folder);
        command.env_clear().envs(variables).env("PIP_USER", "0").env("PIP_REQUIRE_VIRTUALENV", "0");
        command
    };
    cached_folder::of_packages(name, what, installer).await
}
