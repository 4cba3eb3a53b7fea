//! What interpreters and package managers run that their command lines do not name as a file.

use std::path::{Path, PathBuf};

use serde_json::Value;
use walkdir::{DirEntry, WalkDir};

use super::recipes::RecipeRunner;
use super::scan::{ScriptScan, read_manifest, read_text};

const NODE_RUNTIMES: [&str; 6] = ["node", "nodejs", "bun", "deno", "tsx", "ts-node"];
const NODE_CONFIGURATION: [&str; 5] = [".npmrc", ".yarnrc", ".yarnrc.yml", ".pnpmfile.cjs", "bunfig.toml"];
const PYTHON_PROJECT: [&str; 7] =
    ["pyproject.toml", "setup.py", "uv.toml", "uv.lock", "poetry.lock", ".python-version", ".venv/pyvenv.cfg"];
const CARGO_CONFIGURATION: [&str; 4] = [".cargo/config.toml", ".cargo/config", "rust-toolchain", "rust-toolchain.toml"];
const COMPOSE_STEMS: [&str; 4] = ["compose", "compose.override", "docker-compose", "docker-compose.override"];
const DOTNET_SOURCES: [&str; 6] = [".cs", ".csproj", ".fs", ".fsproj", ".props", ".targets"];
/// The word after one of these selects packages of a monorepo.
const PACKAGE_SELECTORS: [&str; 6] = ["-w", "--workspace", "workspace", "-F", "--filter", "--package"];
const ALL_PACKAGES: [&str; 5] = ["-r", "--recursive", "-ws", "--workspaces", "workspaces"];
const MAX_PACKAGE_DEPTH: usize = 5;

pub(super) fn names_node(command: &str) -> bool {
    command.split([' ', '\t', '/']).any(|word| NODE_RUNTIMES.contains(&word))
}

impl ScriptScan<'_> {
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
            "uv" | "uvx" | "pipx" if self.has_local_source(rest) => {
                return self.add_python_project(rest);
            }
            "make" | "gmake" => self.add_recipes(RecipeRunner::Make, rest),
            "just" => self.add_recipes(RecipeRunner::Just, rest),
            "deno" if has("task") => {
                self.add_deno_tasks(rest);
                return self.add_node_project(rest, true);
            }
            "docker" | "podman" if has("compose") => self.add_compose_files(),
            "docker-compose" | "podman-compose" => self.add_compose_files(),
            "java" => self.add_class_path(rest),
            // Each build writes sources of its own to `obj`.
            "dotnet" if has("run") => self.add_files_under(&self.roots[0].clone(), &DOTNET_SOURCES, "obj"),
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
    pub(super) fn project_folders(&self) -> Vec<PathBuf> {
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
        self.add_files_under(&self.roots[0].clone(), endings, "target");
    }

    fn add_files_under(&mut self, folder: &Path, endings: &[&str], output: &str) {
        for entry in entries_under(WalkDir::new(folder), output) {
            if endings.iter().any(|ending| entry.file_name().to_string_lossy().ends_with(ending)) {
                self.add_file(entry.path());
            }
        }
    }

    fn add_class_path(&mut self, words: &[String]) {
        let given = words.windows(2).filter(|pair| ["-cp", "-classpath", "--class-path"].contains(&&*pair[0]));
        for list in given.map(|pair| pair[1].clone()).chain(self.variable("CLASSPATH")).collect::<Vec<_>>() {
            for path in self.folders_in(&list.replace('*', "")) {
                self.add_files_under(&path, &[".jar", ".class"], "");
            }
        }
    }

    fn add_compose_files(&mut self) {
        for stem in COMPOSE_STEMS {
            self.add_project_files(&[&format!("{stem}.yaml"), &format!("{stem}.yml")]);
        }
    }

    fn add_deno_tasks(&mut self, words: &[String]) {
        self.add_project_files(&["deno.json", "deno.jsonc"]);
        for folder in self.project_folders() {
            for manifest in ["deno.json", "deno.jsonc"].map(|name| read_manifest(&folder.join(name))) {
                for task in words.iter().filter_map(|word| manifest["tasks"].get(word)) {
                    self.folders.insert(folder.clone());
                    self.add_shell_text(task.as_str().or(task["command"].as_str()).unwrap_or_default());
                    for needed in task["dependencies"].as_array().into_iter().flatten().filter_map(Value::as_str) {
                        self.add_shell_text(&format!("deno task {needed}"));
                    }
                }
            }
        }
    }

    /// Whether `--from` names a folder of the workspace rather than a published package.
    fn has_local_source(&self, words: &[String]) -> bool {
        let mut sources = words.windows(2).filter(|pair| pair[0] == "--from").flat_map(|pair| self.paths(&pair[1]));
        sources.any(|path| self.workspace_folder(&path).is_some())
    }

    /// Adds the monorepo's packages that `words` select to the command's folders. A pattern selects all.
    fn add_selected_packages(&mut self, words: &[String], manifest: &str, read_name: fn(&Path) -> Value) {
        let selectors = words.windows(2).filter(|pair| PACKAGE_SELECTORS.contains(&&*pair[0]));
        let selectors: Vec<_> = selectors.map(|pair| pair[1].as_str()).collect();
        let is_pattern = |selector: &&str| selector.contains(['*', '!', '{', '[']) || selector.contains("...");
        let selects_all = selectors.iter().any(is_pattern) || words.iter().any(|it| ALL_PACKAGES.contains(&&**it));
        if selectors.is_empty() && !selects_all {
            return;
        }
        let paths = selectors.iter().flat_map(|selector| self.paths(selector));
        let named: Vec<_> = paths.filter_map(|path| self.workspace_folder(&path)).collect();
        let entries = entries_under(WalkDir::new(&self.roots[0]).max_depth(MAX_PACKAGE_DEPTH), "target");
        for entry in entries.filter(|entry| entry.file_name() == manifest) {
            let (name, folder) = (read_name(entry.path()), entry.path().with_file_name(""));
            // pnpm takes a name without its scope too.
            let mut names = name.as_str().into_iter().flat_map(|name| [name, name.rsplit('/').next().unwrap_or(name)]);
            let is_named = names.any(|name| selectors.contains(&name));
            if selects_all || is_named || named.iter().any(|it| folder.starts_with(it)) {
                self.folders.insert(folder);
            }
        }
    }

    fn add_node_project(&mut self, words: &[String], runs_scripts: bool) -> Vec<PathBuf> {
        self.add_selected_packages(words, "package.json", |path| read_manifest(path)["name"].clone());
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
        self.add_selected_packages(words, "pyproject.toml", |path| read_pyproject(path)["project"]["name"].clone());
        self.add_project_files(&PYTHON_PROJECT);
        self.add_python_command(words);
        let folders = self.project_folders();
        for folder in &folders {
            let manifest = read_pyproject(&folder.join("pyproject.toml"));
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
            // As in `uvicorn shop.server:app`.
            let of_object = word.split_once(':').map(|(module, _)| module).filter(|it| !it.contains(['/', ' ', '-']));
            self.python_modules.extend(of_object.filter(|_| !word.contains("://")).map(str::to_owned));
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

fn read_pyproject(path: &Path) -> Value {
    read_text(path).and_then(|text| toml_edit::de::from_str(&text).ok()).unwrap_or_default()
}

/// Leaves out hidden folders, installed packages, and the folder of a build's `output`.
fn entries_under(walk: WalkDir, output: &str) -> impl Iterator<Item = DirEntry> {
    let is_skipped = move |name: &str| name.starts_with('.') || [output, "node_modules"].contains(&name);
    walk.into_iter().filter_entry(move |it| it.depth() == 0 || !is_skipped(&it.file_name().to_string_lossy())).flatten()
}

/// `@scope/name` for `@scope/name@1.2`.
fn without_version(package: &str) -> &str {
    package.rsplit_once('@').map(|(name, _)| name).filter(|name| !name.is_empty()).unwrap_or(package)
}
