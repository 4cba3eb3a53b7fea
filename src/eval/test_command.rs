//! Finds the command that runs a commit's tests, from the names of its files.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use crate::file::find_program;

const PYTHON_MANIFESTS: [&str; 4] = ["pyproject.toml", "setup.py", "setup.cfg", "tox.ini"];
const ENVIRONMENTS: [&str; 4] = [".venv", "venv", "env", ".env"];
/// A manifest, the endings of the tests that its tool runs (any, if there are none), and the command.
const RUNNERS: [(&str, &[&str], &str); 8] = [
    ("Cargo.toml", &["rs"], "cargo test"),
    ("go.mod", &["go"], "go test ./..."),
    ("package.json", &["js", "jsx", "cjs", "mjs", "ts", "tsx"], "npm test"),
    ("pom.xml", &["java", "kt"], "mvn --quiet test"),
    ("gradlew", &["java", "kt"], "./gradlew test"),
    ("mix.exs", &["exs"], "mix test"),
    (".rspec", &["rb"], "bundle exec rspec"),
    ("Makefile", &[], "make test"),
];

pub(super) struct Project<'a> {
    pub root: &'a Path,
    /// The working folder, in which the command starts. This and the rest are relative to the root.
    pub here: &'a Path,
    /// All of the commit's.
    pub files: &'a [PathBuf],
    /// The tests that the commit has added or changed.
    pub tests: &'a [PathBuf],
}

impl Project<'_> {
    /// The commands to try: for the whole suite, and then for the changed tests alone if the runner takes files.
    pub fn test_commands(&self) -> Vec<String> {
        let mut of_python = self.tests.iter().filter(|test| has_ending(test, &["py"])).peekable();
        if let Some(first) = of_python.peek() {
            let folder = self.nearest(first, &PYTHON_MANIFESTS).unwrap_or(self.here);
            return self
                .python_commands(folder, of_python)
                .iter()
                .map(|command| self.run_in(folder, command))
                .collect();
        }
        let for_runner = |(manifest, endings, command): &(&str, &[&str], &str)| {
            let test = self.tests.iter().find(|test| endings.is_empty() || has_ending(test, endings))?;
            Some(self.run_in(self.nearest(test, &[manifest])?, command))
        };
        // A commit may change only the tests' data.
        let by_manifest = || RUNNERS.iter().find_map(|&(manifest, _, command)| for_runner(&(manifest, &[], command)));
        let of_python = || {
            let folder = self.nearest(self.tests.first()?, &PYTHON_MANIFESTS)?;
            Some(self.run_in(folder, &self.python_commands(folder, std::iter::empty()).remove(0)))
        };
        let (by_ending, _) = RUNNERS.split_at(RUNNERS.len() - 1);
        by_ending.iter().find_map(for_runner).or_else(of_python).or_else(by_manifest).into_iter().collect()
    }

    fn has(&self, path: &Path) -> bool {
        self.files.iter().any(|file| file == path)
    }

    /// The nearest folder above `test` that has one of the manifests, up to the working folder.
    fn nearest<'p>(&self, test: &'p Path, manifests: &[&str]) -> Option<&'p Path> {
        let mut folders = test.ancestors().skip(1).take_while(|folder| folder.starts_with(self.here));
        folders.find(|folder| manifests.iter().any(|name| self.has(&folder.join(name))))
    }

    fn run_in(&self, folder: &Path, command: &str) -> String {
        match folder.strip_prefix(self.here).ok().filter(|below| below.file_name().is_some()) {
            Some(below) => format!("cd {} && {command}", argument(below)),
            None => command.to_owned(),
        }
    }

    fn python_commands<'p>(&self, folder: &Path, changed: impl Iterator<Item = &'p PathBuf>) -> Vec<String> {
        let sources = folder.join("src");
        let has_sources = self.files.iter().any(|file| file.starts_with(&sources) && has_ending(file, &["py"]));
        // This comes before an installed copy, which would be of a later commit.
        let path = if has_sources { "PYTHONPATH=src${PYTHONPATH:+:$PYTHONPATH} " } else { "" };
        let (python, pytest) = match self.environment(folder) {
            Some(bin) => {
                let python = argument(&bin.join("python"));
                let has_pytest = self.root.join(folder).join(bin).join("pytest").exists();
                (python.clone(), has_pytest.then(|| format!("{python} -m pytest")))
            }
            None => ("python3".into(), PYTEST_ON_PATH.map(str::to_owned)),
        };
        let Some(pytest) = pytest else {
            let is_plain_folder = |name: &&str| {
                let tests = folder.join(name);
                self.files.iter().any(|file| file.starts_with(&tests)) && !self.has(&tests.join("__init__.py"))
            };
            let start = ["tests", "test"].into_iter().find(is_plain_folder).map(|name| format!(" -s {name}"));
            return vec![format!("{path}{python} -m unittest discover{}", start.unwrap_or_default())];
        };
        let is_module = |test: &&PathBuf| {
            test.file_stem()
                .is_some_and(|stem| stem.to_string_lossy().split('_').any(|word| word == "test" || word == "tests"))
        };
        let named: Vec<_> =
            changed.filter(is_module).filter_map(|test| test.strip_prefix(folder).ok()).map(argument).collect();
        let whole = format!("{path}{pytest} -q");
        let narrowed = (!named.is_empty()).then(|| format!("{whole} {}", named.join(" ")));
        [whole].into_iter().chain(narrowed).collect()
    }

    /// The `bin` of the nearest virtual environment in the checkout, as a path from `folder`.
    fn environment(&self, folder: &Path) -> Option<PathBuf> {
        let ups = (0..=folder.components().count()).map(|count| PathBuf::from("../".repeat(count)));
        let mut places = ups.flat_map(|up| ENVIRONMENTS.map(|name| up.join(name)));
        places
            .find(|place| self.root.join(folder).join(place).join("pyvenv.cfg").exists())
            .map(|place| place.join("bin"))
    }
}

static PYTEST_ON_PATH: LazyLock<Option<&str>> = LazyLock::new(|| {
    // From `/`, Python imports nothing of the project.
    let mut import = Command::new("python3");
    import
        .args(["-c", "import pytest"])
        .current_dir("/")
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    if import.status().is_ok_and(|status| status.success()) {
        return Some("python3 -m pytest");
    }
    find_program("pytest", std::env::var_os("PATH").as_deref(), "/".as_ref()).map(|_| "pytest")
});

fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension().is_some_and(|ending| endings.iter().any(|it| ending == *it))
}

fn argument(path: &Path) -> String {
    let text = path.to_string_lossy();
    shell_words::quote(&format!("{}{text}", if text.starts_with('-') { "./" } else { "" })).into_owned()
}
