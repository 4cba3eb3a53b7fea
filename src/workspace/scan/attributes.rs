//! Which files git may convert on their way in or out, so that their blobs are not their bytes.
//!
//! It errs towards yes, which costs only a copy.

use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::workspace::ignore_file::{as_glob, read_rules};

const FILTERS: [&str; 3] = ["filter", "ident", "working-tree-encoding"];
const LINE_ENDS: [&str; 3] = ["text", "eol", "crlf"];

#[derive(Default)]
pub(super) struct Attributes {
    filtered: Option<Gitignore>,
    /// Where a macro or a pattern cannot be followed.
    filters_all: bool,
    pub converts_line_ends: bool,
}

impl Attributes {
    /// The patterns of `files` start at `folder`.
    pub fn read(folder: &Path, files: &[PathBuf]) -> Self {
        let (mut attributes, mut patterns) = (Self::default(), GitignoreBuilder::new(folder));
        let mut has_patterns = false;
        for text in files.iter().filter_map(|file| read_rules(file)) {
            for line in text.trim_start_matches('\u{FEFF}').lines().filter(|line| !line.starts_with('#')) {
                let mut words = line.split_whitespace();
                let Some(pattern) = words.next() else { continue };
                let names: Vec<_> = words.filter_map(|word| word.split('=').next()).collect();
                attributes.converts_line_ends |= names.iter().any(|name| LINE_ENDS.contains(name));
                if names.iter().any(|name| FILTERS.contains(name)) {
                    has_patterns = true;
                    let is_plain = !pattern.starts_with("[attr]") && !pattern.starts_with('"');
                    attributes.filters_all |= !is_plain || patterns.add_line(None, &as_glob(pattern)).is_err();
                }
            }
        }
        if has_patterns {
            attributes.filtered = patterns.build().ok();
            attributes.filters_all |= attributes.filtered.is_none();
        }
        attributes
    }

    pub fn has_filters(&self) -> bool {
        self.filters_all || self.filtered.is_some()
    }

    pub fn filters(&self, path: &Path) -> bool {
        self.filters_all || self.filtered.as_ref().is_some_and(|patterns| patterns.matched(path, false).is_ignore())
    }
}
