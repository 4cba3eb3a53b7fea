//! What an extension needs before it runs: from its PEP 723 block, or its package's `pyproject.toml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::toolchain::SDK_VERSION;
use crate::file::{SAVE_AS_UTF8, decode_text, read_head};

/// The file of a package that is run.
pub(super) const PACKAGE_ENTRY: &str = "extension.py";
const MAX_BYTES: usize = 4 << 20;
const MAX_SOURCE_PATHS: usize = 16;

#[derive(Debug, Default, PartialEq)]
pub(super) struct Manifest {
    /// A package's name, which it must register under.
    pub name: Option<String>,
    /// As pip takes them, without the SDK.
    pub requirements: Vec<String>,
    pub roots: Vec<PathBuf>,
    pub skills: Vec<PathBuf>,
    /// The versions of Python and of the SDK that it asks for.
    python: Option<String>,
    sdk: Option<String>,
    pub files: Vec<PathBuf>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct ProjectTable {
    name: Option<String>,
    requires_python: Option<String>,
    dependencies: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Document {
    project: Option<ProjectTable>,
    /// A script has these at its top.
    #[serde(flatten)]
    script: ProjectTable,
    tool: ToolTables,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ToolTables {
    vis: VisTable,
    uv: UvTable,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct VisTable {
    #[serde(rename = "category")]
    _category: Option<Category>,
    source_paths: Vec<PathBuf>,
    skills: Vec<Skill>,
    project: Option<PathBuf>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Category {
    Tools,
    Providers,
    Workflows,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a skill is a folder, or a table with `path`")]
enum Skill {
    Folder(PathBuf),
    Table { path: PathBuf },
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct UvTable {
    sources: BTreeMap<String, Value>,
}

impl Manifest {
    pub fn of(entry: &Path) -> Result<Self, String> {
        let mut manifest = Self::default();
        let folder = entry.parent().unwrap_or(entry);
        manifest.files.push(entry.to_owned());
        if entry.ends_with(PACKAGE_ENTRY) {
            manifest.files.push(folder.join("pyproject.toml"));
        }
        match manifest.files.get(1).filter(|path| path.exists()).cloned() {
            Some(path) => manifest.add(&text_of(&path)?, folder, "pyproject.toml")?,
            None => manifest.add(&script_block(&text_of(entry)?)?, folder, "`/// script` block")?,
        }
        Ok(manifest)
    }

    fn add(&mut self, toml: &str, folder: &Path, what: &str) -> Result<(), String> {
        let faulty = |cause: &dyn ToString| format!("has a faulty {what}: {}", cause.to_string().trim());
        let Document { project, script, tool: ToolTables { vis, uv } } =
            toml_edit::de::from_str(toml).map_err(|it| faulty(&it))?;
        if vis.source_paths.len() > MAX_SOURCE_PATHS {
            return Err(faulty(&format!("it may have at most {MAX_SOURCE_PATHS} source_paths")));
        }
        let project = project.unwrap_or(script);
        self.name = project.name;
        self.python = project.requires_python;
        for requirement in project.dependencies {
            let name = requirement.trim().split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)).next();
            match (name.unwrap_or_default(), uv.sources.get(name.unwrap_or_default())) {
                (name, _) if same_name(name, "vis-agent") => self.sdk = Some(requirement),
                (name, source) => {
                    self.requirements.push(source.and_then(|it| located(name, it, folder)).unwrap_or(requirement))
                }
            }
        }
        self.roots.extend(vis.source_paths.iter().map(|path| folder.join(path)));
        self.skills.extend(vis.skills.iter().map(|(Skill::Folder(path) | Skill::Table { path })| folder.join(path)));
        if let Some(project) = vis.project.map(|path| folder.join(path)).filter(|_| what != "pyproject.toml") {
            self.files.push(project.join("pyproject.toml"));
            self.add(&text_of(&project.join("pyproject.toml"))?, &project, "pyproject.toml")?;
            self.roots.extend([project.join("src"), project]);
            self.name = None;
        }
        Ok(())
    }

    /// The versions that it asks for and lacks. Packages often ask for more than they use, so these only warn.
    pub fn version_warnings(&self, python_version: &str) -> Vec<String> {
        let python = self.python.as_ref().filter(|range| is_below(python_version, range));
        let python = python
            .map(|range| format!("asks for Python {range} and has {python_version} (the setting `python.program`)"));
        let sdk = self.sdk.as_ref().filter(|range| is_below(SDK_VERSION, range));
        python.into_iter().chain(sdk.map(|range| format!("asks for {range} and has {SDK_VERSION}"))).collect()
    }
}

pub(super) fn same_name(one: &str, other: &str) -> bool {
    let normal = |name: &str| name.to_lowercase().replace(['_', '.'], "-");
    normal(one) == normal(other)
}

fn text_of(path: &Path) -> Result<String, String> {
    let (bytes, _) =
        read_head(path, MAX_BYTES).map_err(|cause| format!("cannot be read: {}: {cause}", path.display()))?;
    decode_text(&bytes).ok_or_else(|| format!("cannot be read: {} is not text; {SAVE_AS_UTF8}", path.display()))
}

/// The TOML between `# /// script` and `# ///`.
fn script_block(source: &str) -> Result<String, String> {
    let source = source.replace("\r\n", "\n").replace('\r', "\n");
    let mut lines = source.lines().map(str::trim_end).skip_while(|line| *line != "# /// script");
    if lines.next().is_none() {
        return Ok(String::new());
    }
    let comments: Vec<_> = lines.filter(|line| !line.is_empty()).map_while(|line| line.strip_prefix('#')).collect();
    let end =
        comments.iter().position(|line| *line == " ///").ok_or("has a `/// script` block with no `# ///` after it")?;
    Ok(comments[..end].iter().map(|line| format!("{}\n", line.strip_prefix(' ').unwrap_or(line))).collect())
}

/// A requirement that `[tool.uv.sources]` takes from git or from a folder.
fn located(name: &str, source: &Value, folder: &Path) -> Option<String> {
    if let Some(path) = source["path"].as_str() {
        return Some(folder.join(path).to_string_lossy().into_owned());
    }
    let revision = ["rev", "tag", "branch"].into_iter().find_map(|key| source[key].as_str()).map(|it| format!("@{it}"));
    let inner = source["subdirectory"].as_str().map(|path| format!("#subdirectory={path}"));
    let url = source["git"].as_str()?.trim_start_matches("git+");
    Some(format!("{name} @ git+{url}{}{}", revision.unwrap_or_default(), inner.unwrap_or_default()))
}

/// Whether the range's lower bound is above the version.
fn is_below(version: &str, range: &str) -> bool {
    let numbers = |text: &str| -> Vec<u32> {
        text.trim().split(['.', ',', ';']).map_while(|it| it.trim().parse().ok()).collect()
    };
    let minimum = [">=", "==", "~="].into_iter().find_map(|sign| Some(numbers(range.split_once(sign)?.1)));
    minimum.is_some_and(|minimum| minimum.into_iter().take(numbers(version).len()).gt(numbers(version)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_git_source_replaces_its_requirement_and_the_sdk_is_left_out() {
        let toml = "[project]\nrequires-python = '>=3.12'\ndependencies = ['Vis_Agent>=0.5', 'kit>=1', 'six']\n\
                    [tool.uv.sources]\nkit = {git = 'https://example.com/kit', tag = 'v1'}";
        let mut manifest = Manifest::default();
        manifest.add(toml, "/x".as_ref(), "pyproject.toml").unwrap();
        assert_eq!(manifest.requirements, ["kit @ git+https://example.com/kit@v1", "six"]);
        assert_eq!((manifest.version_warnings("3.11").len(), manifest.version_warnings("3.12").len()), (2, 1));
    }

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn a_block_is_found_whatever_is_around_it(
            before in "[a-z#\" \n]{0,30}", after in "[a-z#/ \n]{0,30}", names in prop::collection::vec("[a-z]{1,5}", 0..4),
            line_end in prop::sample::select(&["\n", "\r\n", " \n", "\r"][..]),
        ) {
            let source = format!("{before}\n# /// script\n#\n# dependencies = {names:?}\n# ///\n{after}").replace('\n', line_end);
            let mut manifest = Manifest::default();
            manifest.add(&script_block(&source).unwrap(), "/x".as_ref(), "block").unwrap();
            prop_assert_eq!(manifest.requirements, names);
        }
    }
}
