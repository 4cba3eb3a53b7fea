//! The files that the words of a command name. A word that might name one counts, so no shell needs to be exact.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::scan::ScriptScan;

/// A server changes such a file, or is meant to see it change.
const DATA_ENDINGS: [&str; 11] =
    ["csv", "db", "duckdb", "jsonl", "log", "md", "ndjson", "parquet", "sqlite", "sqlite3", "tsv"];
/// The word after one of these is a folder that the command works in.
const FOLDER_WORDS: [&str; 9] =
    ["cd", "pushd", "-C", "--cwd", "--dir", "--directory", "--from", "--prefix", "--project"];
/// Variables that make a program load code.
const LOADING_VARIABLES: [&str; 5] = ["BASH_ENV", "ENV", "LD_PRELOAD", "NODE_OPTIONS", "RUBYOPT"];

impl ScriptScan<'_> {
    pub(super) fn add_server_command(&mut self, program: &Path, arguments: &[String]) {
        let mut words = vec![program.display().to_string()];
        for argument in arguments {
            words.push(argument.clone());
            if argument.contains(|it: char| it.is_whitespace() || "=;&|$<>".contains(it)) {
                words.extend(self.split(argument));
            }
        }
        self.add_words(&words);
        for pair in arguments.windows(2) {
            self.add_inline_code(&pair[0], &pair[1]);
        }
        for name in LOADING_VARIABLES {
            self.add_shell_text(&self.variable(name).unwrap_or_default());
        }
    }

    pub(super) fn add_shell_text(&mut self, text: &str) {
        if let Some(tasks) = &mut self.tasks {
            tasks.push(text.to_owned());
        } else if !text.is_empty() && self.commands.insert(text.to_owned()) {
            self.add_words(&self.split(text));
        }
    }

    /// The words of shell text, without its comments and the files that it writes to.
    fn split(&self, text: &str) -> Vec<String> {
        static IGNORED: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?m)^[ \t]*#.*$|>>?[ \t]*[^ \t\n;&|()]+").unwrap());
        static VARIABLE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\$\{([0-9A-Za-z_]+)(?::-([^}]*))?[^}]*\}|\$([0-9A-Za-z_]+)").unwrap());
        let text = IGNORED.replace_all(text, " ");
        // An unknown variable, like the end of a `$(…)`, most often stands for the script's own folder.
        let text = VARIABLE.replace_all(&text, |found: &Captures| {
            let name = found.get(1).or(found.get(3)).map_or("", |name| name.as_str());
            let value = self.variable(name).filter(|_| name != "PWD");
            value.unwrap_or_else(|| found.get(2).map_or(".", |default| default.as_str()).to_owned())
        });
        let text = text.replace(")\"/", ")\"./").replace(")/", ")./");
        let unquoted = text.replace(['"', '\''], "");
        let plain = unquoted.split(|it: char| it.is_whitespace() || "=;&|()<>`\\".contains(it));
        let mut words: Vec<String> = plain.filter(|word| !word.is_empty()).map(Into::into).collect();
        for quoted in text.lines().flat_map(shell_words::split).flatten().filter(|word| word.contains(' ')) {
            words.push(quoted.trim_end_matches([';', '&', '|', ')']).rsplit('=').next().unwrap_or_default().into());
        }
        words
    }

    pub(super) fn add_named_folders(&mut self, words: &[String]) {
        for pair in words.windows(2).filter(|pair| FOLDER_WORDS.contains(&&*pair[0])) {
            let named: Vec<_> = self.paths(&pair[1]).iter().filter_map(|path| self.workspace_folder(path)).collect();
            self.folders.extend(named);
        }
    }

    fn add_words(&mut self, words: &[String]) {
        self.add_named_folders(words);
        for pair in words.windows(2).filter(|pair| pair[0] == "PYTHONPATH") {
            self.add_python_path(&pair[1]);
        }
        let mut program_folders = self.folders_in(&self.variable("PATH").unwrap_or_default());
        for pair in words.windows(2).filter(|pair| pair[0] == "PATH") {
            program_folders.extend(self.folders_in(&pair[1]));
        }
        for (index, word) in words.iter().enumerate() {
            program_folders.extend(self.add_runner(word, &words[index + 1..]));
        }
        // As in `server.py:app` and `a.jar:b.jar`.
        let parts = words.iter().filter(|word| word.contains(':')).flat_map(|word| word.split(':'));
        for word in words.iter().map(String::as_str).chain(parts).filter(|word| !is_data(word)) {
            for path in self.paths(word) {
                self.add_file(&path);
            }
            for folder in program_folders.iter().filter(|_| !word.contains('/')) {
                self.add_file(&folder.join(word));
            }
        }
    }

    /// Each place that `word` may stand for.
    pub(super) fn paths(&self, word: &str) -> Vec<PathBuf> {
        let word = word.strip_prefix("file://").unwrap_or(word);
        match word.strip_prefix("~/").zip(dirs::home_dir()) {
            Some((rest, home)) => vec![home.join(rest)],
            None => self.folders.iter().map(|folder| folder.join(word)).collect(),
        }
    }

    /// The workspace's folders in a list such as `PATH`.
    pub(super) fn folders_in(&self, list: &str) -> Vec<PathBuf> {
        let paths = list.split(':').flat_map(|entry| self.paths(entry));
        paths.filter(|path| self.name_of(path).is_some() || self.workspace_folder(path).is_some()).collect()
    }
}

fn is_data(word: &str) -> bool {
    Path::new(word).extension().is_some_and(|ending| DATA_ENDINGS.iter().any(|data| ending.eq_ignore_ascii_case(data)))
}
