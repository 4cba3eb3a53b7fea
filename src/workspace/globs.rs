//! Sets of paths in a workspace, written as in a `.gitignore`: for `--protect` and `--verify-may-change`.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use globset::{Glob, GlobBuilder, GlobSet};

use super::Workspace;
use crate::file::real_path;
use crate::protocol::{Error, Kind, Result};

/// Cheap to clone.
#[derive(Debug, Clone, Default)]
pub struct Globs(Option<Arc<CompiledGlobs>>);

#[derive(Debug)]
struct CompiledGlobs {
    patterns: Vec<String>,
    paths: GlobSet,
    /// The folders that the patterns lead through by name.
    folders: GlobSet,
}

impl Globs {
    /// A pattern with no slash but at its end matches at any depth. Any other starts at the workspace's root.
    pub fn new(patterns: &[String]) -> Result<Self> {
        if patterns.is_empty() {
            return Ok(Self::default());
        }
        let (mut paths, mut folders) = (GlobSet::builder(), GlobSet::builder());
        for pattern in patterns {
            let parts = parts_of(pattern)?;
            let whole = parts.join("/");
            for text in [format!("{whole}/**"), whole] {
                paths.add(compile(&text).map_err(|cause| invalid(pattern, &cause.kind().to_string()))?);
            }
            let first_name = parts.iter().position(|part| !part.contains(['*', '?', '['])).unwrap_or(parts.len());
            for end in first_name + 1..parts.len() {
                // A slash between braces is no place to cut.
                if let Ok(folder) = compile(&parts[..end].join("/")) {
                    folders.add(folder);
                }
            }
        }
        let too_large = |cause: globset::Error| Error::new(Kind::Usage, format!("cannot use the globs: {cause}"));
        let (paths, folders) = (paths.build().map_err(too_large)?, folders.build().map_err(too_large)?);
        Ok(Self(Some(Arc::new(CompiledGlobs { patterns: patterns.to_vec(), paths, folders }))))
    }

    /// Checks a pattern that a user gave, before its workspace is known.
    pub fn check(pattern: &str) -> Result<()> {
        let below = pattern.split('/').map(|part| if part == ".." { "." } else { part });
        let parts = parts_of(&below.collect::<Vec<_>>().join("/"))?.join("/");
        compile(&parts).map(drop).map_err(|cause| invalid(pattern, &cause.kind().to_string()))
    }

    /// What a pattern that a user gave in `folder` stands for, as patterns for [`Self::new`].
    pub fn from_folder(pattern: &str, workspace: &Workspace, folder: &Path) -> Result<Vec<String>> {
        Self::check(pattern)?;
        let (pattern, root) = (pattern.trim(), workspace.root());
        let (named, rest) = split_at_wildcard(pattern);
        let is_name = !pattern.trim_end_matches('/').contains('/') && ![".", ".."].contains(&pattern);
        let mut places = vec![without_dots(&folder.join(named))];
        if !pattern.starts_with("./") && !named.starts_with("..") && named != Path::new(".") {
            // Records name files from the root, and so does a `.gitignore` with its leading slash.
            let from_root = named.strip_prefix("/").unwrap_or(named);
            let top = Path::new(from_root.iter().next().unwrap_or_default());
            let is_elsewhere = named.is_absolute() && Path::new("/").join(top).exists() && !root.join(top).exists();
            places.extend((!is_elsewhere).then(|| without_dots(&root.join(from_root))));
        }
        // What is written through a link changes the file that it leads to.
        let targets: Vec<_> = places.iter().filter_map(|place| real_path(place).ok()).collect();
        if is_name {
            places.clear();
        }
        let mut patterns = Vec::from_iter(is_name.then(|| pattern.to_owned()));
        for place in places.iter().chain(&targets) {
            let Ok(relative) = place.strip_prefix(root) else { continue };
            if is_name && (!rest.is_empty() || relative.ends_with(named)) {
                continue;
            }
            let anchored = format!("/{}/{rest}", globset::escape(&relative.to_string_lossy()));
            let anchored = format!("/{}", anchored.trim_matches('/'));
            if !patterns.contains(&anchored) {
                patterns.push(anchored);
            }
        }
        if patterns.is_empty() {
            return Err(invalid(pattern, &format!("it lies outside the workspace, {}", root.display())));
        }
        Ok(patterns)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn patterns(&self) -> &[String] {
        self.0.as_ref().map_or(&[], |compiled| &compiled.patterns)
    }

    /// `path` is relative to the workspace's root. All below a folder that matches does too.
    pub fn matches(&self, path: &Path) -> bool {
        self.0.as_ref().is_some_and(|compiled| compiled.paths.is_match(path))
    }

    /// Whether a pattern names `folder` or leads through it by name, so that `*.lock` sends no walk into
    /// `node_modules`.
    pub fn may_match_below(&self, folder: &Path) -> bool {
        self.matches(folder) || self.0.as_ref().is_some_and(|compiled| compiled.folders.is_match(folder))
    }
}

/// The parts of a glob that starts at the root.
fn parts_of(pattern: &str) -> Result<Vec<&str>> {
    let text = pattern.trim();
    if text.is_empty() {
        return Err(invalid(pattern, "it is empty"));
    }
    if text.starts_with('!') {
        return Err(invalid(pattern, "`!` makes no exception here"));
    }
    if text.split('\\').skip(1).any(|rest| rest.starts_with(char::is_alphanumeric)) {
        return Err(invalid(pattern, "folders are separated by `/`, not by a backslash"));
    }
    let mut parts: Vec<_> = text.split('/').filter(|part| !["", "."].contains(part)).collect();
    if parts.contains(&".git") {
        return Err(invalid(
            pattern,
            "it names git's own folder, which `undo` restores and --draft keeps out of reach",
        ));
    }
    if parts.contains(&"..") {
        return Err(invalid(pattern, "`..` cannot be used there"));
    }
    if parts.is_empty() || !text.trim_end_matches('/').contains('/') {
        parts.insert(0, "**");
    }
    Ok(parts)
}

fn compile(text: &str) -> Result<Glob, globset::Error> {
    GlobBuilder::new(text).literal_separator(true).case_insensitive(cfg!(target_os = "macos")).build()
}

/// The folders that a pattern begins with by name, and the rest of it.
fn split_at_wildcard(pattern: &str) -> (&Path, &str) {
    let Some(wildcard) = pattern.find(['*', '?', '[', '{', '\\']) else { return (Path::new(pattern), "") };
    let (named, rest) = pattern.split_at(pattern[..wildcard].rfind('/').map_or(0, |slash| slash + 1));
    (Path::new(named), rest)
}

/// Resolves `..` by name, and follows no link.
pub fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(component);
        }
    }
    plain
}

fn invalid(pattern: &str, cause: &str) -> Error {
    Error::new(Kind::Usage, format!("cannot use the glob `{}`: {cause}", pattern.escape_debug()))
        .with_hint("name paths in the workspace, as in `tests`, `*.lock` or `src/**/*.snap`")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn globs(pattern: &str) -> Globs {
        Globs::new(&[pattern.to_owned()]).unwrap()
    }

    #[test]
    fn patterns_match_as_in_a_gitignore() {
        for (pattern, matched, others) in [
            ("tests", "tests tests/a.py pkg/tests/unit/a.py", "tests2/a.py mytests"),
            ("tests/", "tests/a.py pkg/tests/a.py", "test/a.py"),
            ("./tests/**", "tests/a.py tests/unit/a.py", "pkg/tests/a.py"),
            ("/tests", "tests/a.py", "pkg/tests/a.py"),
            (" *.lock ", "a.lock .lock pkg/b.lock", "a.locked"),
            ("src/*.rs", "src/a.rs", "src/b/a.rs pkg/src/a.rs"),
            ("{docs,src/gen}/*.md", "docs/a.md src/gen/a.md", "src/a.md"),
            ("/", "a b/c", ""),
        ] {
            let globs = globs(pattern);
            assert!(matched.split_whitespace().all(|path| globs.matches(path.as_ref())), "{pattern}");
            assert!(!others.split_whitespace().any(|path| globs.matches(path.as_ref())), "{pattern}");
        }
    }

    #[test]
    fn a_walk_is_sent_only_into_folders_that_are_named() {
        for (pattern, entered, others) in [
            ("*.lock", "", "node_modules"),
            ("*/a.lock", "", "node_modules"),
            (".venv", ".venv .venv/bin pkg/.venv", "node_modules"),
            (".venv/**", ".venv .venv/bin", "pkg/.venv"),
            ("node_modules/*/a.js", "node_modules node_modules/b", "node_modules/b/c"),
            ("**/dist/**/*.js", "dist pkg/dist pkg/dist/a", "node_modules"),
        ] {
            let globs = globs(pattern);
            assert!(entered.split_whitespace().all(|path| globs.may_match_below(path.as_ref())), "{pattern}");
            assert!(!others.split_whitespace().any(|path| globs.may_match_below(path.as_ref())), "{pattern}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn a_path_matches_itself_and_what_is_below_it(path in "[a-zé ]{0,3}[a-z](/[a-z.]{0,2}[a-z]){0,3}") {
            let globs = globs(&format!("/{path}"));
            prop_assert!(globs.matches(path.as_ref()) && globs.matches(&Path::new(&path).join("a/b")));
            let longer = format!("{path}x");
            prop_assert!(!globs.matches(longer.as_ref()));
        }

        #[test]
        fn any_text_is_a_glob_or_a_usage_error(text in r"[a/.*?!,{}\[\]\\ ]{0,10}") {
            prop_assert!(Globs::new(&[text]).err().is_none_or(|error| error.kind == Kind::Usage));
        }
    }
}
