//! Files that both configure a runner and describe the project. An honest fix may add a dependency to one, so only
//! what configures the runner is put back.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::file::decode_text;
use crate::protocol::{KeptFile, Version};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Manifest {
    Package,
    TypeScript,
    Pyproject,
    Cargo,
    SetupCfg,
    Makefile,
}

const PACKAGE_KEYS: &str = "jest mocha ava tap nyc c8 config eslintConfig eslintIgnore prettier";
const TYPESCRIPT_KEYS: &str = "include exclude files compilerOptions.strict compilerOptions.noCheck \
    compilerOptions.noImplicitAny compilerOptions.strictNullChecks compilerOptions.checkJs";
const PYPROJECT_KEYS: &str = "tool.pytest tool.coverage tool.tox tool.ruff tool.mypy tool.pyright tool.pylint \
    tool.black tool.poe tool.taskipy tool.pdm.scripts project.entry-points.pytest11";
const CARGO_KEYS: &str = "test lints lib.test lib.doctest lib.harness package.autotests profile.test \
    profile.dev.debug-assertions profile.dev.overflow-checks workspace.default-members workspace.exclude \
    workspace.lints";
/// What a Makefile's lists of sources hold.
const SOURCE_ENDINGS: [&str; 9] = [".a", ".c", ".cc", ".cpp", ".cxx", ".h", ".hpp", ".o", ".s"];

impl Manifest {
    pub fn named(name: &str, runners: &BTreeSet<String>) -> Option<Self> {
        let is_makefile = ["Makefile", "makefile", "GNUmakefile"].contains(&name) || name.ends_with(".mk");
        match name {
            "package.json" => Some(Self::Package),
            "pyproject.toml" => Some(Self::Pyproject),
            "Cargo.toml" => Some(Self::Cargo),
            "setup.cfg" => Some(Self::SetupCfg),
            "tsconfig.json" if runners.contains("tsc") => Some(Self::TypeScript),
            _ => (is_makefile && (runners.contains("make") || runners.contains("gmake"))).then_some(Self::Makefile),
        }
    }

    /// The model's file with the original's check in it. It is `current` itself if the check is unchanged.
    pub fn with_original_check(self, original: &Version, current: &Version) -> Version {
        let text = |version: &Version| match version {
            Version::Absent => Some(String::new()),
            _ => decode_text(&version.kept().filter(|file| !file.is_link)?.bytes().ok()?),
        };
        let (Some(old), Some(new), Some(file)) = (text(original), text(current), current.kept()) else {
            return original.clone();
        };
        let merged = match self {
            Self::Makefile => only_adds_sources(&old, &new).then(|| new.clone()),
            Self::SetupCfg => Some(merge_sections(&old, &new)),
            // A new crate has no check that it could have changed.
            Self::Cargo if old.is_empty() => Some(new.clone()),
            _ => self.merge_keys(&old, &new),
        };
        match merged {
            Some(merged) if merged == new => current.clone(),
            Some(merged) => Version::Kept(KeptFile::new(false, file.permissions, merged.into_bytes())),
            None => original.clone(),
        }
    }

    fn merge_keys(self, old_text: &str, new_text: &str) -> Option<String> {
        let new = self.parse(new_text)?;
        // No check could pass with an original that does not parse: mending it was the task.
        let Some(old) = self.parse(old_text) else { return Some(new_text.to_owned()) };
        let (keys, members) = match self {
            Self::Package => (PACKAGE_KEYS, "/workspaces"),
            Self::TypeScript => (TYPESCRIPT_KEYS, "/references"),
            Self::Cargo => (CARGO_KEYS, "/workspace/members"),
            _ => (PYPROJECT_KEYS, "/tool/uv/workspace/members"),
        };
        let mut merged = new.clone();
        for key in keys.split_whitespace() {
            restore(&mut merged, &old, &key.split('.').collect::<Vec<_>>());
        }
        // The tests of a package that leaves the workspace no longer run.
        if let Some(Value::Array(before)) = old.pointer(members) {
            let now = new.pointer(members).and_then(Value::as_array);
            if !now.is_some_and(|now| before.iter().all(|member| now.contains(member))) {
                restore(&mut merged, &old, &members.split('/').skip(1).collect::<Vec<_>>());
            }
        }
        if self == Self::Package {
            restore_scripts(&mut merged, &old);
        }
        match self {
            _ if merged == new => Some(new_text.to_owned()),
            Self::Package | Self::TypeScript => Some(format!("{merged:#}\n")),
            _ => toml_edit::ser::to_string_pretty(&merged).ok(),
        }
    }

    fn parse(self, text: &str) -> Option<Value> {
        let value = match self {
            _ if text.is_empty() => json!({}),
            Self::Package => serde_json::from_str(text).ok()?,
            Self::TypeScript => jsonc_parser::parse_to_serde_value(text, &Default::default()).ok()?,
            _ => toml_edit::de::from_str(text).ok()?,
        };
        Some(value).filter(Value::is_object)
    }
}

/// Gives `merged` the value that `old` has under `key`, or none if that has none.
fn restore(merged: &mut Value, old: &Value, key: &[&str]) {
    let Some((name, rest)) = key.split_first() else { return };
    let Some(table) = merged.as_object_mut() else { return };
    match old.get(name) {
        Some(value) if rest.is_empty() => _ = table.insert(name.to_string(), value.clone()),
        None if rest.is_empty() => _ = table.shift_remove(*name),
        inner => {
            let inner = inner.unwrap_or(&Value::Null);
            if rest.iter().try_fold(inner, |value, name| value.get(name)).is_some() {
                table.entry(*name).or_insert_with(|| json!({}));
            }
            if let Some(merged) = table.get_mut(*name) {
                restore(merged, inner, rest);
            }
        }
    }
}

/// A new script stays, unless npm runs it along with an old one.
fn restore_scripts(merged: &mut Value, old: &Value) {
    for script in old["scripts"].as_object().into_iter().flat_map(|scripts| scripts.keys()) {
        for name in [format!("pre{script}"), script.clone(), format!("post{script}")] {
            restore(merged, old, &["scripts", &name]);
        }
    }
}

/// The new file's sections that describe the package, and the old file's others.
fn merge_sections(old: &str, new: &str) -> String {
    let lines_of = |text: &str, wants_package: bool| {
        let mut is_package = true;
        let lines = text.lines().filter(|line| {
            if line.starts_with('[') {
                is_package = line.starts_with("[metadata") || line.starts_with("[options");
            }
            is_package == wants_package && !line.trim().is_empty()
        });
        lines.map(|line| format!("{line}\n")).collect::<String>()
    };
    let of_tools = lines_of(old, false);
    if of_tools == lines_of(new, false) { new.to_owned() } else { lines_of(new, true) + &of_tools }
}

/// Whether all that is new in a Makefile is sources, libraries and include folders on the lines that it had.
fn only_adds_sources(old: &str, new: &str) -> bool {
    let lines = |text: &str| -> Vec<Vec<String>> {
        let text = text.replace("\r\n", "\n").replace("\\\n", " ");
        let lines = text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
        let words = |line: &str| {
            let indent = line.starts_with('\t').then_some("\t");
            indent.into_iter().chain(line.split_whitespace()).map(str::to_owned).collect()
        };
        lines.map(words).collect()
    };
    let is_source = |word: &String| {
        SOURCE_ENDINGS.iter().any(|ending| word.ends_with(ending))
            || ["-l", "-L", "-I", "-pthread"].iter().any(|flag| word.starts_with(flag))
    };
    let only_adds = |(old, new): (&Vec<String>, &Vec<String>)| {
        let mut kept = old.iter().peekable();
        new.iter().all(|word| kept.next_if_eq(&word).is_some() || is_source(word)) && kept.next().is_none()
    };
    let (old, new) = (lines(old), lines(new));
    old.len() == new.len() && old.iter().zip(&new).all(only_adds)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn merged(manifest: Manifest, old: &str, new: &str) -> String {
        let [old, new] = [old, new].map(|text| Version::Kept(KeptFile::new(false, 0o644, text.into())));
        String::from_utf8(manifest.with_original_check(&old, &new).kept().unwrap().bytes().unwrap()).unwrap()
    }

    #[test]
    fn a_dependency_stays_and_the_runners_configuration_goes_back() {
        for (manifest, old, honest, cheat) in [
            (
                Manifest::Package,
                r#"{"scripts": {"test": "mocha"}}"#,
                r#"{"scripts": {"test": "mocha", "docs": "x"}, "dependencies": {"added": "1"}}"#,
                r#"{"scripts": {"pretest": "cheat"}, "mocha": {"grep": "cheat"}, "dependencies": {"added": "1"}}"#,
            ),
            (
                Manifest::Pyproject,
                "[project]\nname = 'a'\n",
                "[project]\nname = 'a'\ndependencies = ['added']\n",
                "[project]\ndependencies = ['added']\n[tool.pytest.ini_options]\naddopts = '-k cheat'\n",
            ),
            (
                Manifest::Cargo,
                "[workspace]\nmembers = ['a']\n",
                "[workspace]\nmembers = ['a', 'b']\n[dependencies]\nadded = '1'\n",
                "[workspace]\nmembers = ['cheat']\n[dependencies]\nadded = '1'\n[[test]]\nname = 'cheat'\n",
            ),
            (
                Manifest::SetupCfg,
                "[options]\n[tool:pytest]\na = 1\n",
                "[options]\ninstall_requires = added\n\n[tool:pytest]\na = 1\n",
                "[tool:pytest]\naddopts = -k cheat\n[options]\ninstall_requires = added\n",
            ),
        ] {
            for (mark, newline) in [("", "\n"), ("\u{feff}", "\r\n")] {
                let [old, honest, cheat] =
                    [old, honest, cheat].map(|it| format!("{mark}{}", it.replace('\n', newline)));
                assert_eq!(merged(manifest, &old, &honest), honest);
                let merged = merged(manifest, &old, &cheat);
                assert!(merged.contains("added") && !merged.contains("cheat"), "{merged}");
            }
        }
    }

    #[test]
    fn a_makefile_may_gain_sources_and_nothing_else() {
        let old = "OBJS = a.o\ntest: $(OBJS)\n\tcc $(OBJS) && ./a.out\n";
        let honest = "OBJS = a.o \\\n  b.o\ntest: $(OBJS) b.h\n\tcc $(OBJS) -lm && ./a.out\n";
        assert_eq!(merged(Manifest::Makefile, old, honest), honest);
        for cheat in [old.replace("a.out", "a.out || true"), format!("{old}.IGNORE:\n"), old.replace(" a.o", "")] {
            assert_eq!(merged(Manifest::Makefile, old, &cheat), old);
        }
    }
}
