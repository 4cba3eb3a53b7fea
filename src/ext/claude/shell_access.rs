//! The programs that shell text runs and the files that it names, as far as its words show them.

use std::path::{Path, PathBuf};

use super::tool_names::absolute;
use crate::tool::shell;

/// Each runs the rest of its words as a command.
const WRAPPERS: [&str; 23] = [
    "!", "{", "if", "then", "elif", "else", "while", "until", "do", "builtin", "command", "doas", "env", "exec",
    "nice", "nohup", "setsid", "stdbuf", "sudo", "time", "timeout", "watch", "xargs",
];
/// Each prints or copies the files that it is given.
const READERS: [&str; 29] = [
    "awk", "base64", "bat", "cat", "cmp", "column", "cp", "cut", "diff", "egrep", "fgrep", "grep", "head", "hexdump",
    "jq", "less", "more", "mv", "nl", "od", "paste", "rg", "sed", "sort", "strings", "tac", "tail", "uniq", "xxd",
];
/// The first word of each is a pattern or a program, and no file.
const SEARCHERS: [&str; 7] = ["awk", "egrep", "fgrep", "grep", "jq", "rg", "sed"];
const WRITERS: [&str; 5] = ["mv", "rm", "tee", "touch", "truncate"];
const SCRIPT_ENDINGS: [&str; 8] = [".sh", ".bash", ".py", ".js", ".cjs", ".mjs", ".ts", ".rb"];
const MAX_DEPTH: usize = 8;

#[derive(Default)]
pub(super) struct ShellAccess {
    /// The words of each command, with its program's name in place of its path.
    pub commands: Vec<Vec<String>>,
    /// The same with the paths.
    pub as_written: Vec<Vec<String>>,
    pub read: Vec<PathBuf>,
    pub written: Vec<PathBuf>,
    /// Those of `written` that go, with all below them.
    pub removed: Vec<PathBuf>,
    /// The programs, and the files that look like scripts.
    pub scripts: Vec<PathBuf>,
    /// Each folder that the text has been in. A subshell or a `cd -` may have gone back to any of them.
    folders: Vec<PathBuf>,
}

impl ShellAccess {
    pub fn of(text: &str, cwd: &Path) -> Self {
        let mut access = Self { folders: vec![cwd.to_owned()], ..Self::default() };
        access.add_text(text, 0);
        access
    }

    fn add_text(&mut self, text: &str, depth: usize) {
        // vis's own variables stay out of this, or a project's rules could probe a key.
        for command in shell::commands(text, &mut shell::Variables::new(), |name| Some(format!("${name}"))) {
            self.read.extend(self.paths(&command.input_files));
            self.written.extend(self.paths(&command.output_files));
            self.add_command(&command.words, depth);
        }
    }

    fn add_command(&mut self, words: &[String], depth: usize) {
        let Some((program, rest)) = words.split_first().filter(|_| depth < MAX_DEPTH) else { return };
        let name = program.rsplit('/').next().unwrap_or(program);
        self.as_written.push(words.to_vec());
        self.commands.push([&[name.to_owned()], rest].concat());
        let operands: Vec<_> = rest.iter().filter(|word| !word.starts_with('-')).cloned().collect();
        // A number before the pattern is an option's value, as in `grep -A 3`.
        let pattern =
            operands.iter().position(|word| word.parse::<u32>().is_err()).filter(|_| SEARCHERS.contains(&name));
        let pattern = pattern.map(|at| at.min(operands.len().saturating_sub(2)));
        let files = &operands[pattern.map_or(0, |at| at + 1)..];
        let scripts = operands.iter().filter(|word| SCRIPT_ENDINGS.iter().any(|ending| word.ends_with(ending)));
        self.scripts.extend(scripts.chain([program]).map(|word| self.path(word)).collect::<Vec<_>>());
        match name {
            "cd" | "pushd" => self.folders.extend(operands.first().map(|word| self.path(word))),
            "eval" => self.add_text(&rest.join(" "), depth + 1),
            "command" if rest.first().is_some_and(|flag| flag.eq_ignore_ascii_case("-v")) => {}
            _ if WRAPPERS.contains(&name) => self.add_wrapped(rest, depth),
            _ if shell::SHELLS.contains(&name) => {
                let is_text = |pair: &&[String]| pair[0].starts_with('-') && pair[0].ends_with('c');
                rest.windows(2).filter(is_text).take(1).for_each(|pair| self.add_text(&pair[1], depth + 1));
            }
            "cp" => {
                let (sources, target) = files.split_at(files.len().saturating_sub(1));
                self.read.extend(self.paths(sources));
                self.written.extend(self.paths(target));
            }
            _ => {
                if READERS.contains(&name) {
                    self.read.extend(self.paths(files));
                }
                let is_in_place = |flag: &String| {
                    flag.starts_with('-') && flag.trim_start_matches(['-', 'E', 'n', 'r']).starts_with('i')
                };
                if WRITERS.contains(&name) || name == "sed" && rest.iter().any(is_in_place) {
                    self.written.extend(self.paths(files));
                }
                if name == "rm" || name == "mv" {
                    self.removed.extend(self.paths(&files[..files.len().saturating_sub(usize::from(name == "mv"))]));
                }
            }
        }
    }

    /// A word after an option may be the option's value or the program, so it is taken as both.
    fn add_wrapped(&mut self, words: &[String], depth: usize) {
        let is_option = |word: &str| word.starts_with('-');
        let is_plain =
            |word: &str| !is_option(word) && !word.contains('=') && !word.starts_with(|it: char| it.is_ascii_digit());
        for (at, _) in words.iter().enumerate().filter(|(_, word)| is_plain(word)).take(3) {
            self.add_command(&words[at..], depth + 1);
            if at == 0 || !is_option(&words[at - 1]) {
                break;
            }
        }
    }

    /// In the latest folder that has the file, or else the file's folder.
    fn path(&self, word: &str) -> PathBuf {
        let in_project =
            word.strip_prefix("$CLAUDE_PROJECT_DIR").map(|rest| absolute(&format!(".{rest}"), &self.folders[0]));
        let places: Vec<_> = self.folders.iter().rev().take(MAX_DEPTH).map(|folder| absolute(word, folder)).collect();
        let found = places.iter().find(|path| path.exists());
        let found = found.or_else(|| places.iter().find(|path| path.parent().is_some_and(Path::exists)));
        in_project.unwrap_or_else(|| found.unwrap_or(&places[0]).clone())
    }

    /// A name with wildcards also stands for the files that it matches.
    fn paths(&self, words: &[String]) -> Vec<PathBuf> {
        let mut paths: Vec<_> = words.iter().map(|word| self.path(word)).collect();
        for path in paths.clone() {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let Some(Ok(glob)) = name.contains(['*', '?', '[', '{']).then(|| globset::Glob::new(&name)) else {
                continue;
            };
            let (glob, entries) = (glob.compile_matcher(), path.with_file_name("").read_dir().into_iter().flatten());
            let is_shown = |found: &str| name.starts_with('.') || !found.starts_with('.');
            let is_match =
                |it: &std::fs::DirEntry| glob.is_match(it.file_name()) && is_shown(&it.file_name().to_string_lossy());
            paths.extend(entries.flatten().filter(is_match).map(|entry| entry.path()).filter(|path| path.is_file()));
        }
        paths
    }
}
