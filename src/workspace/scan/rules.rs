//! What git's rules say of the entries of a folder. Each file of rules is read on first need.
//!
//! Nothing of a repository is run, so its owner and whether it has a commit do not matter.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::attributes::Attributes;
use super::tree::{ContentOrigin, FolderMarks};
use crate::workspace::git_index::{self, GitIndex, IndexEntry, ObjectId};
use crate::workspace::git_settings::GitSettings;
use crate::workspace::walk::{IgnoreRules, is_ignored_by};
use crate::workspace::{common_git_dir, git_dir};

/// One for each folder that has rules, linked to the next such folder above.
pub(super) struct RuleChain {
    above: Option<Arc<Self>>,
    folder: PathBuf,
    marks: FolderMarks,
    ignores: OnceLock<IgnoreRules>,
    attributes: OnceLock<Attributes>,
    checkout: OnceLock<Option<GitCheckout>>,
}

struct GitCheckout {
    git_dir: PathBuf,
    settings: GitSettings,
    index: GitIndex,
}

impl RuleChain {
    pub fn below(above: Option<&Arc<Self>>, folder: &Path, marks: FolderMarks) -> Option<Arc<Self>> {
        if !(marks.is_checkout || marks.has_ignore_rules || marks.has_attributes) {
            return above.cloned();
        }
        // Rules from above a checkout do not reach into it.
        let above = above.filter(|_| !marks.is_checkout).cloned();
        Some(Arc::new(Self {
            above,
            folder: folder.to_owned(),
            marks,
            ignores: OnceLock::new(),
            attributes: OnceLock::new(),
            checkout: OnceLock::new(),
        }))
    }

    fn upwards(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |link| link.above.as_deref())
    }

    pub fn ignores(&self, path: &Path, is_folder: bool) -> bool {
        is_ignored_by(
            self.upwards().map(|link| link.ignores.get_or_init(|| IgnoreRules::of(&link.folder))),
            path,
            is_folder,
        )
    }

    fn checkout(&self) -> Option<(&Path, &GitCheckout)> {
        let top = self.upwards().last().filter(|top| top.marks.is_checkout)?;
        let read = || {
            let git_dir = git_dir(&top.folder)?;
            let settings = GitSettings::of(&top.folder);
            Some(GitCheckout { index: GitIndex::read(&git_dir, settings.is_sha256, None), git_dir, settings })
        };
        Some((&top.folder, top.checkout.get_or_init(read).as_ref()?))
    }

    /// None unless something at or below `folder` is tracked.
    pub fn tracked(&self, folder: &Path) -> Option<&[IndexEntry]> {
        let (top, checkout) = self.checkout()?;
        let rest = folder.as_os_str().as_bytes().get(top.as_os_str().len()..)?;
        checkout.index.folder(rest.strip_prefix(b"/").unwrap_or(rest))
    }

    /// Whether `folder` holds tracked files, or is a submodule.
    pub fn tracks(&self, folder: &Path) -> bool {
        let as_submodule = || git_index::find(self.tracked(folder.parent()?)?, folder.file_name()?.as_bytes());
        self.tracked(folder).is_some() || as_submodule().is_some()
    }

    fn attributes(&self) -> &Attributes {
        self.attributes.get_or_init(|| {
            let mut files = vec![self.folder.join(".gitattributes")];
            let checkout = self.checkout().filter(|_| self.marks.is_checkout).map(|(_, checkout)| checkout);
            if let Some(checkout) = checkout {
                files.push(common_git_dir(&checkout.git_dir).join("info/attributes"));
                files.extend(checkout.settings.attributes_files.clone());
            }
            let mut attributes = Attributes::read(&self.folder, &files);
            attributes.converts_line_ends |= checkout.is_some_and(|checkout| checkout.settings.converts_line_ends);
            attributes
        })
    }

    /// How far the blob of an unchanged file stands for its bytes.
    pub fn origin(&self, folder: &Path, name: &Path, blob: ObjectId) -> ContentOrigin {
        let all = || self.upwards().filter(|it| it.marks.has_attributes || it.marks.is_checkout).map(Self::attributes);
        if all().any(|attributes| attributes.has_filters() && attributes.filters(&folder.join(name))) {
            ContentOrigin::Filtered(blob)
        } else if all().any(|attributes| attributes.converts_line_ends) {
            ContentOrigin::Text(blob)
        } else {
            ContentOrigin::Blob(blob)
        }
    }
}
