//! Puts extensions into a folder of them, and takes out again only what it put there.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::discovery::{FOLDER, PROJECT_FOLDER, is_extension};
use super::{ExtensionSearch, Extensions, Freshness, Origin};
use crate::file::write_atomically;
use crate::protocol::{Context, Error, Kind, Result};
use crate::settings::{Project, create_private_folder};

/// Holds a record for each entry that vis installed.
const RECORDS: &str = ".installed";
const NOT_COPIED: [&str; 3] = [".git", ".venv", "__pycache__"];
const GIT_URLS: [&str; 6] = ["https://", "http://", "ssh://", "git://", "file://", "git@"];

/// The user's folder of extensions, or the project's.
pub struct InstallFolder {
    folder: PathBuf,
}

/// A file or package that vis installed.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Installed {
    /// Its name in the folder of extensions.
    pub name: String,
    /// The extensions that it holds.
    pub extensions: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<PathBuf>,
}

impl InstallFolder {
    pub fn new(project: &Project, origin: Origin) -> Self {
        Self {
            folder: if origin == Origin::User { project.home.join(FOLDER) } else { project.root.join(PROJECT_FOLDER) },
        }
    }

    /// Copies a file or folder, clones a git URL, or fetches `npm:NAME`. Nothing is kept of one that does not load.
    pub fn install(&self, source: &str, search: &ExtensionSearch) -> Result<Installed> {
        let doing = || format!("cannot install into {}", self.folder.display());
        create_private_folder(&search.project.home).or_kind(Kind::Io, doing)?;
        let stage = std::fs::create_dir_all(self.folder.join(RECORDS))
            .and_then(|()| tempfile::Builder::new().prefix(".stage-").tempdir_in(&self.folder))
            .or_kind(Kind::Io, doing)?;
        let name = match source.strip_prefix("npm:") {
            Some(spec) => super::pi::fetch_package(spec, stage.path(), &search.host_env())?,
            None => fetch(source, stage.path())?,
        };
        let staged = [stage.path().join(&name)];
        let path = self.folder.join(&name);
        if !is_extension(&staged[0]) {
            return Err(Error::new(Kind::InvalidInput, format!("{source} is no extension"))
                .with_hint("name one extension's file, or the folder of a package"));
        }
        if path.symlink_metadata().is_ok() && !self.record_path(&name).exists() {
            return Err(Error::new(Kind::Usage, format!("{} exists, and vis did not install it", path.display()))
                .with_hint("move it away first"));
        }
        let pool = super::HostPool::default();
        let mut tried = Extensions::load(
            &pool,
            &ExtensionSearch { given: &staged, last: Origin::Flag, ..*search },
            Freshness::Fresh,
        )?;
        for failure in &mut tried.failures {
            failure.source.path = Some(source.into());
        }
        tried.require(&[])?;
        let own = tried.loaded.iter().filter(|extension| extension.source.path.is_some());
        let installed = Installed { extensions: own.map(|it| it.name().to_owned()).collect(), name, path: None };
        pool.shut_down();

        let record = serde_json::to_string(&installed).or_kind(Kind::Io, doing)? + "\n";
        write_atomically(&self.record_path(&installed.name), record.as_bytes()).or_kind(Kind::Io, doing)?;
        let _ = std::fs::rename(&path, stage.path().join(".replaced"));
        std::fs::rename(&staged[0], &path).or_kind(Kind::Io, doing)?;
        Ok(Installed { path: Some(path), ..installed })
    }

    /// Writes a small Python extension to start from.
    pub fn scaffold(&self, name: &str, project: &Project) -> Result<Installed> {
        let (filename, text) = super::python::scaffold(name)?;
        let path = self.folder.join(&filename);
        let written = create_private_folder(&project.home)
            .and_then(|()| std::fs::create_dir_all(&self.folder))
            .and_then(|()| std::fs::File::create_new(&path)?.write_all(text.as_bytes()));
        let kind = if path.exists() { Kind::Usage } else { Kind::Io };
        written
            .or_kind(kind, || format!("cannot make {}", path.display()))
            .map_err(|it| it.with_hint("pick another name"))?;
        Ok(Installed { name: filename, extensions: vec![name.to_owned()], path: Some(path) })
    }

    /// By its own name or that of an extension in it. None if vis installed no such thing here.
    pub fn remove(&self, name: &str) -> Result<Option<Installed>> {
        let is_named = |it: &Installed| {
            it.name == name
                || Path::new(&it.name).file_stem().is_some_and(|stem| stem == name)
                || it.extensions.contains(&name.into())
        };
        let Some(installed) = self.installed().into_iter().find(is_named) else { return Ok(None) };
        let path = self.folder.join(&installed.name);
        let removed = match path.symlink_metadata() {
            Ok(entry) if entry.is_dir() => std::fs::remove_dir_all(&path),
            Ok(_) => std::fs::remove_file(&path),
            Err(_) => Ok(()),
        };
        removed
            .and_then(|()| std::fs::remove_file(self.record_path(&installed.name)))
            .or_kind(Kind::Io, || format!("cannot remove {}", path.display()))?;
        Ok(Some(Installed { path: Some(path), ..installed }))
    }

    /// A project's records come with its checkout, so one counts only for the entry that it is named after.
    fn installed(&self) -> Vec<Installed> {
        let read = |path: PathBuf| {
            let installed: Installed = serde_json::from_slice(&std::fs::read(&path).ok()?).ok()?;
            (is_entry_name(&installed.name) && self.record_path(&installed.name) == path).then_some(installed)
        };
        self.folder.join(RECORDS).read_dir().into_iter().flatten().flatten().filter_map(|it| read(it.path())).collect()
    }

    fn record_path(&self, name: &str) -> PathBuf {
        self.folder.join(RECORDS).join(format!("{name}.json"))
    }
}

fn is_entry_name(name: &str) -> bool {
    !name.is_empty() && !name.starts_with('.') && !name.contains('/')
}

/// Brings `source` into `stage`, and gives its name there.
fn fetch(source: &str, stage: &Path) -> Result<String> {
    let url = source.strip_prefix("git+").unwrap_or(source);
    if GIT_URLS.iter().any(|start| url.starts_with(start)) {
        let (url, revision) = url.split_once('#').map_or((url, None), |(url, revision)| (url, Some(revision)));
        let name = entry_name(url.trim_end_matches('/').trim_end_matches(".git").rsplit(['/', ':']).next(), source)?;
        return clone(url, revision, &stage.join(&name)).map(|()| name);
    }
    let path = Path::new(source).canonicalize().map_err(|cause| {
        Error::new(Kind::NotFound, format!("cannot read {source}: {cause}"))
            .with_hint("give a file, a folder, a git URL or npm:NAME")
    })?;
    let name = entry_name(path.file_name().and_then(|name| name.to_str()), source)?;
    copy(&path, &stage.join(&name), stage).or_kind(Kind::Io, || format!("cannot copy {source}")).map(|()| name)
}

fn entry_name(last_part: Option<&str>, source: &str) -> Result<String> {
    let name = last_part.map(|name| name.trim_start_matches('.')).filter(|name| is_entry_name(name));
    name.map(str::to_owned).ok_or_else(|| Error::new(Kind::Usage, format!("{source} has no name to install it under")))
}

/// Through the user's own git, which has their credentials and proxies.
fn clone(url: &str, revision: Option<&str>, target: &Path) -> Result<()> {
    let doing = || "cannot clone the repository".to_owned();
    std::fs::create_dir(target).or_kind(Kind::Io, doing)?;
    let fetch = ["fetch", "-q", "--depth=1", "--", url, revision.unwrap_or("HEAD")];
    for arguments in [&["init", "-q"][..], &fetch, &["checkout", "-q", "FETCH_HEAD"]] {
        let mut git = Command::new("git");
        git.args(arguments).current_dir(target).env("GIT_TERMINAL_PROMPT", "0").stdin(Stdio::null());
        // A git hook that runs vis has these set to the user's own repository.
        let output = git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE").output();
        let output = output.or_kind(Kind::Io, || "cannot run git".into())?;
        if !output.status.success() {
            return Err(Error::new(
                Kind::Io,
                format!("{}: {}", doing(), String::from_utf8_lossy(&output.stderr).trim()),
            )
            .with_hint("give the URL as git takes it, with #BRANCH, #TAG or #COMMIT after it if you like"));
        }
    }
    std::fs::remove_dir_all(target.join(".git")).or_kind(Kind::Io, doing)
}

/// `stage` may lie inside `source`, when a project installs itself.
fn copy(source: &Path, target: &Path, stage: &Path) -> io::Result<()> {
    let is_kept = |it: &walkdir::DirEntry| {
        Some(it.path()) != stage.parent() && !NOT_COPIED.iter().any(|name| it.file_name() == *name)
    };
    for entry in WalkDir::new(source).into_iter().filter_entry(is_kept) {
        let entry = entry?;
        let to: PathBuf = target.iter().chain(entry.path().strip_prefix(source).map_err(io::Error::other)?).collect();
        match entry.file_type() {
            kind if kind.is_dir() => std::fs::create_dir(to)?,
            kind if kind.is_symlink() => std::os::unix::fs::symlink(entry.path().read_link()?, to)?,
            kind if kind.is_file() => drop(std::fs::copy(entry.path(), to)?),
            _ => {}
        }
    }
    Ok(())
}
