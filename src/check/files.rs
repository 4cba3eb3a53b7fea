//! Which files make up a check, as their names tell.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::manifests::Manifest;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum FileRole {
    /// A test, or what one reads. A new one changes no check.
    Test,
    /// A runner reads it, so a new one counts too.
    Configuration,
    /// Only a part of it configures a runner.
    Manifest(Manifest),
    /// If it is new, Python imports it in place of a runner.
    RunnerModule,
    /// The command starts it.
    Program,
}

const TEST_FOLDERS: [&str; 13] = [
    "test",
    "tests",
    "spec",
    "specs",
    "e2e",
    "testdata",
    "test_data",
    "test-data",
    "unittests",
    "__tests__",
    "__mocks__",
    "__fixtures__",
    "__snapshots__",
];
/// A program may have modules of these names, so only the data in them counts.
const DATA_FOLDERS: [&str; 5] = ["fixtures", "snapshots", "golden", "goldens", "expected"];
const SOURCE_ENDINGS: [&str; 22] = [
    "bash", "c", "cc", "cjs", "cpp", "cs", "ex", "exs", "go", "h", "java", "js", "jsx", "kt", "mjs", "php", "py", "rb",
    "rs", "sh", "ts", "tsx",
];
/// Tests in these languages run in one process, and each can replace what the others call.
const SCRIPT_ENDINGS: [&str; 10] = ["cjs", "cts", "js", "jsx", "mjs", "mts", "py", "rb", "ts", "tsx"];
/// Running the tests writes these.
const OUTPUT_ENDINGS: [&str; 9] = ["class", "d", "gcda", "gcno", "log", "o", "pyc", "trs", "tsbuildinfo"];
/// Anywhere in a name, as in `a.test.ts` and `a.approved.txt`.
const TEST_MARKS: [&str; 9] = ["test", "spec", "snap", "ambr", "golden", "approved", "expected", "feature", "bats"];
const CONFIGURATION: [&str; 27] = [
    "conftest.py",
    "pytest.ini",
    ".pytest.ini",
    "pytest.toml",
    ".pytest.toml",
    "tox.ini",
    "tox.toml",
    "noxfile.py",
    "sitecustomize.py",
    "usercustomize.py",
    ".coveragerc",
    ".flake8",
    "mypy.ini",
    ".mypy.ini",
    "ruff.toml",
    ".ruff.toml",
    "pylintrc",
    ".pylintrc",
    "pyrightconfig.json",
    "mocha.opts",
    "bunfig.toml",
    "nextest.toml",
    "clippy.toml",
    ".clippy.toml",
    "rustfmt.toml",
    ".rustfmt.toml",
    "Rakefile",
];
/// With any ending, or none.
const CONFIGURATION_STEMS: [&str; 26] = [
    ".mocharc",
    ".nycrc",
    ".c8rc",
    ".taprc",
    ".npmrc",
    ".yarnrc",
    ".rspec",
    ".eslintrc",
    ".eslintignore",
    ".prettierrc",
    ".prettierignore",
    ".golangci",
    ".shellcheckrc",
    ".pre-commit-config",
    "ava.config",
    "cypress.config",
    "eslint.config",
    "jest.config",
    "jest.setup",
    "karma.conf",
    "phpunit.xml",
    "playwright.config",
    "setupTests",
    "vitest.config",
    "vitest.setup",
    "vitest.workspace",
];
/// Runners that are Python modules.
pub(super) const PYTHON_RUNNERS: [&str; 14] = [
    "pytest",
    "unittest",
    "doctest",
    "nose2",
    "tox",
    "nox",
    "coverage",
    "mypy",
    "ruff",
    "flake8",
    "pylint",
    "black",
    "compileall",
    "py_compile",
];

/// `runners` is the names of all that the commands start.
pub(super) fn role(path: &Path, runners: &BTreeSet<String>) -> Option<FileRole> {
    let name = path.file_name()?.to_string_lossy();
    let folder = path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
    let (stem, ending) = name.rsplit_once('.').unwrap_or((&name, ""));
    let has_stem = |stem: &&str| name.strip_prefix(*stem).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    let module = if ["__init__", "__main__"].contains(&stem) { &folder } else { stem };
    let is_runner = |module: &str| match module {
        "pytest" | "unittest" => true,
        "_pytest" | "pluggy" => runners.contains("pytest"),
        _ => PYTHON_RUNNERS.contains(&module) && runners.contains(module),
    };
    let is_configuration = CONFIGURATION.contains(&&*name)
        || CONFIGURATION_STEMS.iter().any(has_stem)
        || (folder == ".cargo" && ["config", "config.toml"].contains(&&*name))
        || (runners.contains("vitest") && has_stem(&"vite.config"))
        || (runners.contains("just") && name.trim_start_matches('.').eq_ignore_ascii_case("justfile"));
    if is_configuration {
        Some(FileRole::Configuration)
    } else if let Some(manifest) = Manifest::named(&name, runners) {
        Some(FileRole::Manifest(manifest))
    } else if ["py", "pyc"].contains(&ending) && is_runner(module) && !is_test(path, &name, ending) {
        Some(FileRole::RunnerModule)
    } else {
        is_test(path, &name, ending).then_some(FileRole::Test)
    }
}

pub fn is_test_or_its_configuration(path: &Path) -> bool {
    matches!(role(path, &BTreeSet::new()), Some(FileRole::Test | FileRole::Configuration))
}

fn is_test(path: &Path, name: &str, ending: &str) -> bool {
    let folders: Vec<_> = path.parent().into_iter().flatten().map(|it| it.to_string_lossy().to_lowercase()).collect();
    let is_in = |names: &[&str]| folders.iter().any(|folder| names.contains(&&**folder));
    let is_source = SOURCE_ENDINGS.contains(&ending);
    let mut parts = name.split('.');
    let stem = parts.next().unwrap_or(name);
    let words: Vec<_> = stem.split(['_', '-']).collect();
    let is_named_as_test =
        ["test", "tests"].iter().any(|word| words.first() == Some(word) || words.last() == Some(word))
            || stem.ends_with("Test")
            || stem.ends_with("Tests")
            || name.ends_with("_spec.rb");
    !OUTPUT_ENDINGS.contains(&ending)
        && (is_in(&TEST_FOLDERS)
            || parts.any(|part| TEST_MARKS.contains(&part))
            || (is_source && is_named_as_test)
            || (!is_source && (is_in(&DATA_FOLDERS) || words.contains(&"expected"))))
}

pub(super) fn is_script(path: &Path) -> bool {
    path.extension().is_some_and(|ending| SCRIPT_ENDINGS.iter().any(|script| ending == *script))
}

/// Whether a test could keep others from running, or from failing.
pub(super) fn affects_other_tests(path: &Path, text: &str) -> bool {
    const MEANS: &str = r"(?x-u) \.only\b | \bonly\s*:\s*true | \bf(describe|it)\s*\( | \bfunc\s+(TestMain|init)\b
        | \b(os|sys|process|pytest|System)(\.|::)(_exit|exit|Exit|exitCode)\b | \bload_tests\b | \bpytest_plugins\b";
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| Regex::new(MEANS).expect("the pattern is valid"));
    let is_source = path.extension().is_some_and(|ending| SOURCE_ENDINGS.iter().any(|source| ending == *source));
    // What follows this runs only when the file is started by itself.
    let imported = text.split("\nif __name__").next().unwrap_or(text);
    let shadows_runner = path.ends_with("unittest.py") || path.ends_with("pytest.py");
    shadows_runner || (is_source && PATTERN.is_match(imported))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_files_of_a_check_are_told_from_the_code_under_test() {
        let tests = "tests/data/a.json Tests/A.swift test_a.py pkg/a_test.go src/a.test.tsx src/tests.rs test.js \
                     src/snapshots/a.snap src/main/ATest.java a_spec.rb expected_output.txt app/fixtures/a.json";
        let configuration = "a/conftest.py .mocharc.yml jest.config.ts .cargo/config.toml .npmrc";
        let others = "src/latest.py src/contest.rs src/snapshots/mod.rs tests/a.o src/spec.rs README.md Makefile \
                      src/config.toml src/expected.rs coverage.py vite.config.ts";
        for (paths, expected) in [
            (tests, Some(FileRole::Test)),
            (configuration, Some(FileRole::Configuration)),
            ("pytest.py pluggy/__init__.py", Some(FileRole::RunnerModule)),
            (others, None),
        ] {
            for path in paths.split_whitespace() {
                assert_eq!(role(path.as_ref(), &BTreeSet::from(["pytest".into()])), expected, "{path}");
            }
        }
    }
}
