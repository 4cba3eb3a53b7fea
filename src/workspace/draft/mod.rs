//! A session's own copy of a checkout.
//!
//! The copy is a repository that borrows the user's objects, not a linked worktree. So nothing of it
//! is in the user's `.git`, the sandbox keeps that read-only, and drafts share no branch or stash.

mod base;
mod repository;

use std::collections::BTreeMap;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::Workspace;
use super::snapshot::Listing;
use super::transplant::is_work_file;
use super::versions::is_direct;
use crate::file::remove_all;
use crate::protocol::{Cancel, Context, Error, FileChange, Kind, Result, new_id, sha256_hex};

const FOLDER: &str = "worktrees";
/// In a draft's folder, beside the tree and out of the tools' reach.
const FACTS: &str = ".vis-draft.json";
const BASE: &str = ".vis-base";
/// A draft is made just before its session is stored.
const ORPHAN_AGE: Duration = Duration::from_secs(24 * 3600);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Draft {
    #[serde(skip)]
    folder: PathBuf,
    /// The root of the checkout that it was made from.
    pub origin: PathBuf,
    /// Folders of the origin that the draft links to, relative to the root.
    shared: Vec<PathBuf>,
}

/// What a draft is made from.
pub struct DraftSource<'a> {
    pub workspace: &'a Workspace,
    /// What lies in the workspace, but is no part of the work.
    pub private: Vec<PathBuf>,
    pub shared: Vec<PathBuf>,
}

impl Draft {
    pub fn open(home: &Path, session_id: &str) -> Result<Option<Self>> {
        let folder = folder(home, session_id);
        let doing = || format!("cannot open the draft in {}", folder.display());
        let facts = match fs::read(folder.join(FACTS)) {
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                return Ok(None);
            }
            read => read.or_kind(Kind::Io, doing)?,
        };
        let draft: Self = serde_json::from_slice(&facts).or_kind(Kind::Io, doing)?;
        Ok(Some(Self { folder: folder.canonicalize().or_kind(Kind::Io, doing)?, ..draft }))
    }

    /// Copies the workspace's files as they are now. The draft appears only once it is whole, which
    /// includes what `prepare` does to its root. If another process gets there first, its draft is given.
    pub fn create(
        home: &Path,
        session_id: &str,
        source: DraftSource,
        prepare: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<Self> {
        let origin = source.workspace.root();
        if !source.workspace.is_git() {
            return Err(Error::new(
                Kind::Usage,
                format!("a draft needs a git repository, and {} is in none", origin.display()),
            )
            .with_hint("run `git init` there, or leave out --draft"));
        }
        let doing = || format!("cannot make a draft of {}", origin.display());
        let files = list(source.workspace, source.private)?;
        let shared = shared_folders(origin, source.shared, &files)?;
        let unfinished = home.join(FOLDER).join(new_id());
        fs::DirBuilder::new().recursive(true).mode(0o700).create(&unfinished).or_kind(Kind::Io, doing)?;
        let draft =
            Self { folder: unfinished.canonicalize().or_kind(Kind::Io, doing)?, origin: origin.to_owned(), shared };
        let filled = draft.fill(&files).map_err(|cause| Error::new(Kind::Io, format!("{}: {cause:#}", doing())));
        let made = filled.and_then(|()| prepare(&draft.root())).and_then(|()| {
            let renamed = fs::rename(&unfinished, folder(home, session_id)).or_kind(Kind::Io, doing);
            Self::open(home, session_id)?.ok_or_else(|| renamed.err().unwrap_or(Error::new(Kind::Io, doing())))
        });
        let _ = remove_all(&unfinished);
        made
    }

    fn fill(&self, files: &Files) -> anyhow::Result<()> {
        let (root, base) = (self.root(), self.folder.join(BASE));
        fs::create_dir(&base)?;
        fs::write(self.folder.join(FACTS), serde_json::to_vec(self)?)?;
        let objects = repository::create(&self.origin, &root, &self.shared)?;
        base::copy(&self.origin, files, &root, &base, &objects)?;
        for folder in &self.shared {
            let link = root.join(folder);
            fs::create_dir_all(link.parent().unwrap_or(&root))?;
            std::os::unix::fs::symlink(self.origin.join(folder), link)?;
        }
        Ok(())
    }

    /// It has the origin's name, which some build tools go by.
    pub fn root(&self) -> PathBuf {
        self.folder.join(self.origin.file_name().unwrap_or("root".as_ref()))
    }

    /// The draft, entered at the folder that stands for the one that the user is in.
    pub fn workspace(&self, users: &Workspace) -> Workspace {
        let root = self.root();
        let cwd = users.cwd().strip_prefix(&self.origin).ok().and_then(|inside| {
            let cwd = root.join(inside).components().collect::<PathBuf>();
            crate::file::linkless::create_folders(&cwd).ok().map(|_| cwd)
        });
        Workspace { cwd: cwd.unwrap_or_else(|| root.clone()), repository: Some(root) }
    }

    /// The origin's folders that the draft writes to. Not through a link, which could lead anywhere.
    pub fn shared(&self) -> Vec<PathBuf> {
        self.shared.iter().map(|folder| self.origin.join(folder)).filter(|folder| is_direct(folder)).collect()
    }

    /// How its files differ from those that it began with, whoever changed them.
    pub fn changes(&self) -> Result<Vec<FileChange>> {
        let root = self.root();
        let workspace = Workspace { cwd: root.clone(), repository: Some(root.clone()) };
        let files = list(&workspace, self.shared.iter().map(|folder| root.join(folder)).collect())?;
        base::changes(&root, files, &self.folder.join(BASE))
            .map_err(|cause| Error::new(Kind::Io, format!("cannot read the draft in {}: {cause:#}", root.display())))
    }

    pub fn remove(home: &Path, session_id: &str) -> Result<()> {
        let folder = folder(home, session_id);
        remove_all(&folder).or_kind(Kind::Io, || format!("cannot remove the draft in {}", folder.display()))
    }

    /// Removes what processes left behind that died between making a draft and storing its session.
    pub fn remove_orphans(home: &Path, is_session: impl Fn(&str) -> bool) {
        for entry in home.join(FOLDER).read_dir().into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let age = entry.path().join(FACTS).metadata().ok().and_then(|facts| facts.modified().ok()?.elapsed().ok());
            if age > Some(ORPHAN_AGE) && uuid::Uuid::try_parse(&name).is_ok() && !is_session(&name) {
                let _ = remove_all(&entry.path());
            }
        }
    }
}

/// The id of an imported session may be any text.
fn folder(home: &Path, session_id: &str) -> PathBuf {
    let is_plain = uuid::Uuid::try_parse(session_id).is_ok();
    home.join(FOLDER).join(if is_plain { session_id.to_owned() } else { sha256_hex(session_id.as_bytes()) })
}

/// By path from the root, each with its blob where the index says that it is unmodified.
type Files = BTreeMap<PathBuf, Option<git2::Oid>>;

fn list(workspace: &Workspace, private: Vec<PathBuf>) -> Result<Files> {
    let listing = Listing::without(workspace, private, &Cancel::default());
    if !listing.is_complete {
        return Err(Error::new(
            Kind::InputTooLarge,
            format!("{} has too many files for a draft", workspace.root().display()),
        )
        .with_hint("have git ignore those that are no part of the work"));
    }
    let files = listing.files.into_iter();
    let files = files
        .filter_map(|(path, (_, blob))| Some((Path::new(&path).strip_prefix(workspace.root()).ok()?.to_owned(), blob)));
    Ok(files.filter(|(path, _)| is_work_file(path)).collect())
}

/// One that does not exist is passed over, so that a global setting can serve every project.
fn shared_folders(origin: &Path, mut named: Vec<PathBuf>, files: &Files) -> Result<Vec<PathBuf>> {
    for folder in &mut named {
        *folder = folder.components().filter(|part| *part != std::path::Component::CurDir).collect();
        let fault = match files.range(folder.clone()..).next() {
            _ if !is_work_file(folder) => "is no folder inside the repository",
            Some((file, _)) if file.starts_with(&folder) => "git does not ignore",
            _ => continue,
        };
        return Err(Error::new(Kind::Usage, format!("`draft.share` names `{}`, which {fault}", folder.display()))
            .with_hint("name ignored folders by their path from the root, as in node_modules,target"));
    }
    named.retain(|folder| origin.join(folder).is_dir());
    named.sort();
    named.dedup_by(|inner, outer| inner.starts_with(outer));
    Ok(named)
}
