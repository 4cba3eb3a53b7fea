//! Which changed files are no work for a reviewer.
//!
//! Attributes and marks count only as the base has them, so a change cannot hide its own code.

use std::collections::HashMap;
use std::io::{Seek, Write};

use super::record::SkipReason;
use crate::protocol::{Context, Kind, Result};
use crate::workspace::git::{Git, output_of};

const LOCK_FILES: &str = "Cargo.lock Gemfile.lock Pipfile.lock Package.resolved Podfile.lock bun.lock composer.lock \
                          deno.lock flake.lock go.sum mix.lock npm-shrinkwrap.json package-lock.json \
                          packages.lock.json pdm.lock pixi.lock pnpm-lock.yaml poetry.lock pubspec.lock uv.lock yarn.lock";
const GENERATED_ENDINGS: [&str; 4] = [".min.js", ".min.css", ".js.map", ".css.map"];
/// A generator's mark stands in this many first lines.
const HEADER_LINES: usize = 5;
const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/";

/// What the base's `.gitattributes` say of a path. `Some(None)` is a file that they call hand-written.
pub struct Attributes(HashMap<String, Option<SkipReason>>);

impl Attributes {
    /// `check-attr --source` would need git 2.40, so the base is read into an index of its own.
    pub fn of_base<'a>(git: &Git, base: &str, paths: impl Iterator<Item = &'a str>) -> Result<Self> {
        let doing = || "cannot make a temporary file".to_owned();
        let folder = tempfile::tempdir().or_kind(Kind::Io, doing)?;
        let mut list = tempfile::tempfile_in(&folder).or_kind(Kind::Io, doing)?;
        let names: String = paths.flat_map(|path| [path, "\0"]).collect();
        list.write_all(names.as_bytes()).and_then(|()| list.rewind()).or_kind(Kind::Io, doing)?;

        let index = folder.path().join("index");
        output_of(git.command(&["-c", "core.hooksPath=/dev/null", "read-tree", base]).env("GIT_INDEX_FILE", &index))?;
        let check = ["check-attr", "--cached", "-z", "--stdin", "diff", "linguist-generated", "gitlab-generated"];
        let output = output_of(git.command(&check).env("GIT_INDEX_FILE", &index).stdin(list))?;
        let mut said = HashMap::new();
        for row in output.split(|&byte| byte == 0).collect::<Vec<_>>().chunks_exact(3) {
            let reason = match (row[1], row[2]) {
                (b"diff", b"unset") => Some(SkipReason::Binary),
                (b"diff", _) | (_, b"unspecified") => continue,
                (_, b"unset" | b"false") => None,
                _ => Some(SkipReason::Generated),
            };
            said.insert(String::from_utf8_lossy(row[0]).into_owned(), reason);
        }
        Ok(Self(said))
    }

    pub fn reason_by_name(&self, path: &str) -> Option<SkipReason> {
        let name = path.rsplit('/').next().unwrap_or(path);
        let is_generated = LOCK_FILES.split_whitespace().any(|lock| lock == name)
            || GENERATED_ENDINGS.iter().any(|ending| name.ends_with(ending));
        self.0.get(path).copied().unwrap_or(is_generated.then_some(SkipReason::Generated))
    }

    /// `new` is None for a deleted file. One that loses its generator's mark is hand-written from then on.
    pub fn reason_by_content(&self, path: &str, old: &[u8], new: Option<&[u8]>) -> Option<SkipReason> {
        if old.starts_with(LFS_POINTER) {
            return Some(SkipReason::Binary);
        }
        (!self.0.contains_key(path) && has_mark(old) && new.is_none_or(has_mark)).then_some(SkipReason::Generated)
    }
}

fn has_mark(file: &[u8]) -> bool {
    file.split(|&byte| byte == b'\n').take(HEADER_LINES).map(String::from_utf8_lossy).any(|line| {
        line.split_whitespace().any(|word| word == "@generated")
            || line.contains("DO NOT EDIT") && line.to_lowercase().contains("generated")
    })
}
