//! What interpreters and package managers run that their command lines do not name as a file.

use std::path::{Path, PathBuf};

use serde_json::Value;
use walkdir::WalkDir;

use super::{Search, read_text};

const NODE_RUNTIMES: [&str; 6] = ["node", "nodejs", "bun", "deno", "tsx", "ts-node"];
const NODE_CONFIGURATION: [&str; 5] = [".npmrc", ".yarnrc", ".yarnrc.yml", ".pnpmfile.cjs", "bunfig.toml"];
const PYTHON_PROJECT: [&str; 7] =
    ["pyproject.toml", "setup.py", "uv.toml", "uv.lock", "poetry.lock", ".python-version", ".venv/pyvenv.cfg"];
const CARGO_CONFIGURATION: [&str; 4] = [".cargo/config.toml", ".cargo/config", "rust-toolchain", "rust-toolchain.toml"];

pub(super) fn names_node(command: &str) -> bool {
    command.split([' ', '\t', '/']).any(|word| NODE_RUNTIMES.contains(&word))
}

impl Search<'_> {
    /// `rest` is the words after `word`. Gives the folders that the runner adds to `PATH`.
    pub(super) fn add_runner(&mut self, word: &str, rest: &[String]) -> Vec<PathBuf> {
        let program = word.rsplit('/').next().unwrap_or(word);
        let operand = rest.iter().find(|word| !word.starts_with('-') && *word != "run");
        let has = |wanted: &str| rest.iter().any(|word| word == wanted);
        if NODE_RUNTIMES.contains(&program) {
            let preloaded = rest.windows(2).filter(|pair| ["-r", "--require", "--import"].contains(&&*pair[0]));
            for module in preloaded.map(|pair| &pair[1]).chain(operand) {
                for path in self.paths(module) {
                    self.add_javascript_module(&path);
                }
            }
        }
        match program {
            "npx" | "bunx" | "pnpx" => return self.add_node_project(rest, false),
            "npm" | "pnpm" | "yarn" | "bun" => return self.add_node_project(rest, true),
            "uv" | "poetry" | "pdm" | "hatch" if has("run") && !has("tool") => return self.add_python_project(rest),
            "uv" | "uvx" | "pipx" if rest.iter().any(|word| word.starts_with('.')) && has("--from") => {
                return self.add_python_project(rest);
            }
            "make" => self.add_project_files(&["GNUmakefile", "makefile", "Makefile"]),
            "cargo" if has("run") => {
                self.add_project_files(&CARGO_CONFIGURATION);
                self.add_sources(&[".rs", "Cargo.toml", "Cargo.lock"]);
            }
            "go" if has("run") && operand.is_some_and(|package| !package.contains('@')) => {
                self.add_sources(&[".go", "go.mod", "go.work"]);
            }
            _ if program.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.') == "python" => {
                self.add_python_command(rest);
            }
            _ => {}
        }
        Vec::new()
    }

    /// The folders of the command and those above them in the workspace, where tools look for their project.
    fn project_folders(&self) -> Vec<PathBuf> {
        let folders = self.folders.iter().filter_map(|folder| self.workspace_folder(folder));
        let above = folders.flat_map(|folder| folder.ancestors().map(Path::to_owned).collect::<Vec<_>>());
        above.filter(|folder| self.name_of(folder).is_some()).collect()
    }

    fn add_project_files(&mut self, names: &[&str]) {
        for folder in self.project_folders() {
            for name in names {
                self.add_file(&folder.join(name));
            }
        }
    }

    /// A compiler reads all the sources of its language.
    fn add_sources(&mut self, endings: &[&str]) {
        let is_skipped = |name: &str| name.starts_with('.') || ["target", "node_modules"].contains(&name);
        let entries = WalkDir::new(&self.roots[0]).into_iter();
        let entries = entries.filter_entry(|it| it.depth() == 0 || !is_skipped(&it.file_name().to_string_lossy()));
        for entry in entries.flatten() {
            if endings.iter().any(|ending| entry.file_name().to_string_lossy().ends_with(ending)) {
                self.add_file(entry.path());
            }
        }
    }

    fn add_node_project(&mut self, words: &[String], runs_scripts: bool) -> Vec<PathBuf> {
        self.add_project_files(&NODE_CONFIGURATION);
        let folders = self.project_folders();
        for folder in &folders {
            let path = folder.join("package.json");
            let manifest = read_manifest(&path);
            let is_named = |name: &str| words.iter().any(|word| without_version(word) == name);
            let has_named_program = manifest["bin"].as_object().is_some_and(|it| it.keys().any(|name| is_named(name)));
            if has_named_program || manifest["name"].as_str().is_some_and(is_named) {
                self.add_node_programs(folder);
            }
            if runs_scripts {
                self.add_file(&path);
                self.add_package_scripts(folder, &manifest, words);
            }
            for word in words.iter().filter(|word| !word.starts_with(['.', '/', '-'])) {
                self.add_node_programs(&folder.join("node_modules").join(without_version(word)));
            }
        }
        if let Some(package) = words.iter().find(|word| !word.starts_with('-')).filter(|it| it.starts_with(['.', '/']))
        {
            for folder in self.paths(package) {
                self.add_node_programs(&folder);
            }
        }
        folders.iter().map(|folder| folder.join("node_modules/.bin")).collect()
    }

    fn add_package_scripts(&mut self, folder: &Path, manifest: &Value, words: &[String]) {
        for word in words {
            for name in [format!("pre{word}"), word.clone(), format!("post{word}")] {
                let default = (name == "start").then_some("node server.js");
                if let Some(script) = manifest["scripts"][&name].as_str().or(default) {
                    self.folders.insert(folder.to_owned());
                    self.add_shell_text(&format!("PATH=node_modules/.bin {script}"));
                }
            }
        }
    }

    fn add_node_programs(&mut self, package: &Path) {
        let path = package.join("package.json");
        self.add_file(&path);
        let manifest = read_manifest(&path);
        let named = manifest["bin"].as_object().into_iter().flat_map(|programs| programs.values());
        for program in named.chain([&manifest["bin"]]).filter_map(Value::as_str) {
            self.add_file(&package.join(program));
        }
    }

    fn add_python_project(&mut self, words: &[String]) -> Vec<PathBuf> {
        self.add_project_files(&PYTHON_PROJECT);
        self.add_python_command(words);
        let folders = self.project_folders();
        for folder in &folders {
            let text = read_text(&folder.join("pyproject.toml")).unwrap_or_default();
            let manifest: Value = toml_edit::de::from_str(&text).unwrap_or_default();
            for programs in [&manifest["project"]["scripts"], &manifest["tool"]["poetry"]["scripts"]] {
                for entry_point in words.iter().filter_map(|word| programs[word].as_str()) {
                    self.add_python_entry_point(folder, entry_point);
                }
            }
        }
        folders.iter().map(|folder| folder.join(".venv/bin")).collect()
    }

    fn add_python_command(&mut self, words: &[String]) {
        self.add_python_path(&self.variable("PYTHONPATH").unwrap_or_default());
        for (index, word) in words.iter().enumerate() {
            let module = match word.as_str() {
                "-m" | "--module" => words.get(index + 1).map(String::as_str),
                _ => word.strip_prefix("-m"),
            };
            if let Some(module) = module {
                for folder in self.folders.clone() {
                    self.add_python_entry_point(&folder, &format!("{module}.__main__"));
                }
            }
        }
        for folder in words.iter().find(|word| !word.starts_with('-')).map(|it| self.paths(it)).unwrap_or_default() {
            self.add_file(&folder.join("__main__.py"));
        }
    }

    /// The code after `python -c` or `node -e`.
    pub(super) fn add_inline_code(&mut self, flag: &str, code: &str) {
        for folder in self.folders.clone() {
            match flag {
                "-c" if code.contains("import ") => {
                    self.add_python_imports(&folder, code);
                    self.python_roots.insert(folder);
                }
                "-e" | "--eval" => self.add_javascript_imports(&folder, code),
                _ => {}
            }
        }
    }
}

pub(super) fn read_manifest(path: &Path) -> Value {
    read_text(path).and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
}

/// `@scope/name` for `@scope/name@1.2`.
fn without_version(package: &str) -> &str {
    package.rsplit_once('@').map(|(name, _)| name).filter(|name| !name.is_empty()).unwrap_or(package)
}
