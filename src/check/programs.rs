//! The programs in the workspace that a check's commands start, by themselves or through scripts and runners.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::files::PYTHON_RUNNERS;
use super::installed::{self, is_installed};
use super::workspace_fs::WorkspaceFs;
use crate::ext::scripts;
use crate::file::decode_text;
use crate::tool::shell::{self, SHELLS, Variables};
use crate::workspace::{Workspace, without_dots};

/// Each starts the program that is named after it.
const WRAPPERS: [&str; 33] = [
    "!",
    "{",
    "if",
    "then",
    "elif",
    "else",
    "while",
    "until",
    "do",
    "time",
    "exec",
    "command",
    "env",
    "nice",
    "nohup",
    "timeout",
    "xargs",
    "xvfb-run",
    "cross-env",
    "npx",
    "pnpx",
    "bunx",
    "pnpm",
    "yarn",
    "nyc",
    "c8",
    "istanbul",
    "uv",
    "poetry",
    "pdm",
    "pipenv",
    "bundle",
    "coverage",
];
/// Each finds commands or programs in its project's files.
const TASK_RUNNERS: [&str; 15] = [
    "make", "gmake", "just", "npm", "npx", "pnpm", "pnpx", "yarn", "bun", "bunx", "deno", "uv", "poetry", "pdm",
    "hatch",
];
const INTERPRETERS: [&str; 12] =
    ["python", "pypy", "node", "nodejs", "bun", "deno", "tsx", "ts-node", "ruby", "perl", "php", "lua"];
/// With one of these, an interpreter does not run the file that follows.
const NO_RUN_FLAGS: [&str; 6] = ["-c", "-e", "-n", "-l", "--check", "--eval"];
const PRELOAD_FLAGS: [&str; 3] = ["-r", "--require", "--import"];
/// The files that these are given are tests, whatever their names.
const TEST_RUNNERS: [&str; 8] = ["pytest", "unittest", "mocha", "_mocha", "jest", "ava", "bats", "rspec"];
/// A program with one of these in its name is part of the check, whatever becomes of its output.
const CHECK_WORDS: [&str; 9] = ["test", "tests", "runtests", "check", "checks", "verify", "lint", "ci", "assert"];
const MAX_SCRIPT_BYTES: usize = 1 << 20;
const MAX_SCRIPTS: usize = 1000;

#[derive(Default)]
pub(super) struct Programs {
    /// Relative to the root. Some are not there, and would take a program's place if they were.
    pub files: BTreeSet<PathBuf>,
    /// The names of all programs and Python modules that are started, wherever they lie.
    pub names: BTreeSet<String>,
    /// The `site-packages` of the Python environments that the commands use.
    pub sites: Vec<PathBuf>,
}

impl Programs {
    pub fn find(commands: &[String], workspace: &Workspace, fs: &WorkspaceFs) -> Self {
        let mut search = ProgramSearch {
            fs,
            root: workspace.root(),
            folders: BTreeSet::from([workspace.cwd().to_owned()]),
            program_folders: BTreeSet::new(),
            variables: Variables::new(),
            texts: BTreeSet::new(),
            packages: BTreeSet::new(),
            found: Self::default(),
        };
        for command in commands {
            search.add_text(command);
        }
        for site in search.sites() {
            for path in installed::startup_files(fs, &site) {
                search.keep(&path);
            }
            search.found.sites.extend(site.strip_prefix(search.root).ok().map(Path::to_owned));
        }
        search.found
    }
}

/// Paths are absolute, but for those in `found`.
struct ProgramSearch<'a> {
    fs: &'a WorkspaceFs,
    root: &'a Path,
    /// Each folder that a command may run in.
    folders: BTreeSet<PathBuf>,
    /// What runners add to `PATH`.
    program_folders: BTreeSet<PathBuf>,
    variables: Variables,
    /// The shell texts that were already read, since scripts may call each other in a circle.
    texts: BTreeSet<String>,
    packages: BTreeSet<PathBuf>,
    found: Programs,
}

impl ProgramSearch<'_> {
    fn add_text(&mut self, text: &str) {
        if self.texts.len() >= MAX_SCRIPTS || !self.texts.insert(text.to_owned()) {
            return;
        }
        let commands = shell::commands(text, &mut self.variables, shell::inherited);
        // A program whose output a script judges is what it tests, in its other calls too.
        let read = commands.iter().filter(|command| command.is_output_read);
        let tested: BTreeSet<_> = read.flat_map(|command| &command.words).map(String::as_str).collect();
        for command in &commands {
            self.add_command(&command.words, &tested);
        }
    }

    fn add_command(&mut self, words: &[String], tested: &BTreeSet<&str>) {
        let Some((first, rest)) = words.split_first() else { return };
        let name = first.rsplit('/').next().unwrap_or(first);
        match name {
            "cd" | "pushd" => return self.enter(rest),
            "." | "source" => return self.add_sourced(rest),
            _ => self.add_program(first, tested.contains(&**first)),
        }
        self.found.names.insert(name.to_owned());
        if TASK_RUNNERS.contains(&name) {
            self.add_tasks(name, rest);
        }
        let unversioned = name.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
        if WRAPPERS.contains(&name) || (name == "npm" && rest.first().is_some_and(|word| word == "exec")) {
            let known = [&["-m", "cd", ".", "source"][..], &TEST_RUNNERS, &PYTHON_RUNNERS].concat();
            let is_start = |word: &String| known.contains(&&**word) || self.is_program(word);
            match rest.iter().position(is_start) {
                Some(at) if rest[at] == "-m" || rest[at].ends_with(".py") => {
                    self.add_script("python", &rest[at..], tested)
                }
                Some(at) => self.add_command(&rest[at..], tested),
                None => {}
            }
        } else if SHELLS.contains(&name) || INTERPRETERS.contains(&unversioned) {
            self.add_script(unversioned, rest, tested);
        } else {
            self.add_named_tests(name, rest);
        }
    }

    fn enter(&mut self, words: &[String]) {
        let named = words.iter().flat_map(|word| self.paths(word)).filter_map(|path| self.fs.real_path(&path));
        let named: Vec<_> = named.filter(|path| path.starts_with(self.root) && self.fs.locate(path).is_dir()).collect();
        self.folders.extend(named);
    }

    /// A sourced file is mostly the code under test, so it counts only if it is installed or named like a check.
    fn add_sourced(&mut self, words: &[String]) {
        for path in words.iter().take(1).flat_map(|word| self.paths(word)).collect::<Vec<_>>() {
            if path.ends_with("bin/activate") {
                self.program_folders.extend(path.parent().map(Path::to_owned));
            }
            self.add_file(&path, true);
        }
    }

    fn add_tasks(&mut self, runner: &str, words: &[String]) {
        let (root, on_disk) = (self.root, self.fs.root_on_disk());
        let moved = |path: &PathBuf, from: &Path, to: &Path| {
            Some(to.iter().chain(path.strip_prefix(from).ok()?).collect::<PathBuf>())
        };
        let folders = self.folders.iter().filter_map(|folder| moved(folder, root, &on_disk)).collect();
        let tasks = scripts::tasks(runner, words, &on_disk, &folders);
        self.folders.extend(tasks.folders.iter().filter_map(|folder| moved(folder, &on_disk, root)));
        self.program_folders.extend(tasks.program_folders.iter().filter_map(|folder| moved(folder, &on_disk, root)));
        for command in tasks.commands {
            self.add_text(&command);
        }
    }

    /// `words` follow an interpreter.
    fn add_script(&mut self, interpreter: &str, words: &[String], tested: &BTreeSet<&str>) {
        let is_shell = SHELLS.contains(&interpreter);
        for (at, word) in words.iter().enumerate() {
            let (previous, rest) = (words[..at].last().map_or("", String::as_str), &words[at + 1..]);
            if is_shell && previous.starts_with('-') && !previous.starts_with("--") && previous.ends_with('c') {
                return self.add_text(word);
            } else if let Some(module) = word.strip_prefix("-m").filter(|_| interpreter.starts_with("py")) {
                let words: Vec<_> =
                    [module.to_owned()].into_iter().filter(|it| !it.is_empty()).chain(rest.to_vec()).collect();
                return self.add_module(&words, tested);
            } else if NO_RUN_FLAGS.contains(&&**word) && (!is_shell || word == "-n") {
                return;
            } else if word == "--test" {
                return self.add_named_tests("mocha", rest);
            }
            let mut paths = self.paths(word);
            if interpreter == "node" {
                paths.extend(self.paths(&format!("{word}.js")));
            }
            paths.retain(|path| self.is_file(path));
            for path in &paths {
                self.add_file(path, tested.contains(&**word));
            }
            if !paths.is_empty() && !PRELOAD_FLAGS.contains(&previous) {
                return self.add_named_tests(word.rsplit('/').next().unwrap_or(word).trim_end_matches(".js"), rest);
            }
        }
    }

    /// `words` follow `python -m`.
    fn add_module(&mut self, words: &[String], tested: &BTreeSet<&str>) {
        let Some((module, rest)) = words.split_first() else { return };
        self.found.names.insert(module.clone());
        self.add_python_packages(module);
        let name = module.replace('.', "/");
        for path in [format!("{name}.py"), format!("{name}/__main__.py")].map(|file| self.paths(&file)).concat() {
            self.add_file(&path, tested.contains(&**module));
        }
        if module == "coverage" {
            self.add_script("python", rest, tested);
        }
        self.add_named_tests(module, rest);
    }

    fn add_named_tests(&mut self, runner: &str, words: &[String]) {
        if !TEST_RUNNERS.contains(&runner) || words.iter().any(|word| word.contains("doctest")) {
            return;
        }
        let names_code =
            |word: &&String| *word == "-k" || word.starts_with("--cov") || word.starts_with("--findRelated");
        for word in words.iter().take_while(|word| !names_code(word)) {
            let value = word.rsplit('=').next().unwrap_or(word);
            let file = value.split("::").next().unwrap_or(value);
            let is_module = runner == "unittest" && !file.ends_with(".py");
            for path in self.paths(&if is_module { format!("{}.py", file.replace('.', "/")) } else { file.to_owned() })
            {
                self.add_file(&path, false);
            }
        }
    }

    fn add_program(&mut self, word: &str, is_tested: bool) {
        let places = self.places_of(word);
        let is_found = places.iter().any(|path| self.is_file(path));
        for path in &places {
            if self.is_file(path) {
                self.add_file(path, is_tested && word.contains('/'));
                self.add_environment(path);
                continue;
            }
            // An environment that is yet to be made brings its own Python.
            let is_unmade = path
                .parent()
                .is_some_and(|bin| is_installed(bin) && bin.ends_with("bin") && !self.fs.locate(bin).exists());
            if is_found && !is_unmade && !word.contains('/') {
                self.keep(path);
            }
        }
        self.add_python_packages(word.rsplit('/').next().unwrap_or(word));
    }

    /// Adds a file that is started, and what that starts in turn.
    fn add_file(&mut self, path: &Path, is_tested: bool) {
        let Some(real) = self.fs.real_path(path).filter(|real| self.is_file(real)) else { return };
        let relative = real.strip_prefix(self.root).unwrap_or(Path::new(""));
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_named_as_check = name.split(['.', '_', '-']).any(|word| CHECK_WORDS.contains(&word));
        let is_installed = is_installed(path.strip_prefix(self.root).unwrap_or(relative));
        if is_tested && !is_named_as_check && !is_installed {
            return;
        }
        self.keep_with_links(path);
        if !real.starts_with(self.root) {
            return;
        }
        self.add_node_package(&real);
        let text = self.fs.head(&real, MAX_SCRIPT_BYTES).and_then(|bytes| decode_text(&bytes));
        let Some(text) = text.filter(|_| !is_installed) else { return };
        let interpreter = text.strip_prefix("#!").and_then(|rest| rest.lines().next());
        let is_shell = |word: &str| SHELLS.contains(&word);
        let is_shell_script = match interpreter {
            Some(line) => line.split([' ', '\t', '/']).any(is_shell),
            None => real.extension().is_none_or(|ending| is_shell(&ending.to_string_lossy())),
        };
        self.add_text(interpreter.unwrap_or_default());
        if is_shell_script {
            self.folders.extend(real.parent().map(Path::to_owned));
            self.add_text(&text);
        }
    }

    /// Keeps each link on the way to a file, and the file.
    fn keep_with_links(&mut self, path: &Path) {
        let (mut folder, mut rest) = (PathBuf::new(), path.iter());
        while let Some(part) = rest.next() {
            let entry = without_dots(&folder.join(part));
            if let Ok(target) = self.fs.locate(&entry).read_link() {
                self.keep(&entry);
                return self.keep_with_links(&folder.join(target).iter().chain(rest).collect::<PathBuf>());
            }
            folder = entry;
        }
        self.keep(&folder);
    }

    fn keep(&mut self, path: &Path) {
        self.found.files.extend(without_dots(path).strip_prefix(self.root).ok().map(Path::to_owned));
    }

    /// A program in a Python environment imports from that environment.
    fn add_environment(&mut self, program: &Path) {
        if let Some(bin) = program.parent().filter(|bin| self.is_file(&bin.with_file_name("pyvenv.cfg"))) {
            self.program_folders.insert(without_dots(bin));
        }
    }

    /// What `runner` is made of, in each Python environment that the commands use.
    fn add_python_packages(&mut self, runner: &str) {
        if !PYTHON_RUNNERS.contains(&runner) {
            return;
        }
        for site in self.sites() {
            for name in [runner.to_owned(), format!("_{runner}")] {
                self.add_package(&site.join(name), &["py"]);
            }
        }
    }

    fn sites(&self) -> Vec<PathBuf> {
        let bins = self.program_folders.iter().filter(|bin| bin.starts_with(self.root));
        bins.flat_map(|bin| installed::sites(self.fs, bin)).collect()
    }

    /// The package of a program in `node_modules`.
    fn add_node_package(&mut self, program: &Path) {
        let inside = program.ancestors().take_while(|folder| !folder.ends_with("node_modules"));
        let package = inside.filter(|folder| self.is_file(&folder.join("package.json"))).last();
        if let Some(package) = package.filter(|it| it.strip_prefix(self.root).is_ok_and(is_installed)) {
            self.add_package(package, &["js", "cjs", "mjs", "json", ""]);
        }
    }

    fn add_package(&mut self, folder: &Path, endings: &[&str]) {
        if self.packages.insert(folder.to_owned()) {
            for source in installed::sources(self.fs, folder, endings) {
                self.keep(&source);
            }
        }
    }

    fn is_program(&self, word: &str) -> bool {
        let is_runnable = |path: &PathBuf| self.is_file(path);
        !word.starts_with('-')
            && (self.places_of(word).iter().any(is_runnable)
                || (word.ends_with(".py") && self.paths(word).iter().any(is_runnable)))
    }

    /// Everywhere that a shell may look for the program `word`.
    fn places_of(&self, word: &str) -> Vec<PathBuf> {
        if word.contains('/') {
            return self.paths(word);
        }
        let lists = std::env::var("PATH").ok().into_iter().chain(self.variables.get("PATH").cloned());
        let listed: Vec<_> =
            lists.flat_map(|list| list.split(':').flat_map(|entry| self.paths(entry)).collect::<Vec<_>>()).collect();
        listed.iter().chain(&self.program_folders).map(|folder| folder.join(word)).collect()
    }

    /// Each place that the path `word` may stand for.
    fn paths(&self, word: &str) -> Vec<PathBuf> {
        let paths: BTreeSet<_> = self.folders.iter().map(|folder| self.fs.in_draft(folder.join(word))).collect();
        paths.into_iter().collect()
    }

    fn is_file(&self, path: &Path) -> bool {
        self.fs.real_path(path).is_some_and(|real| self.fs.locate(&real).is_file())
    }
}
