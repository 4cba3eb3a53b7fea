//! What `make` and `just` run for the targets that a command names.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::scan::{ScriptScan, read_text};

const MAKEFILES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
const JUSTFILES: [&str; 3] = ["justfile", "Justfile", ".justfile"];
const FILE_FLAGS: [&str; 4] = ["-f", "--file", "--makefile", "--justfile"];
const FOLDER_FLAGS: [&str; 2] = ["-C", "--directory"];
const INCLUDES: [&str; 5] = ["include", "-include", "sinclude", "import", "import?"];
/// These end the expansion of a variable that refers to itself.
const MAX_EXPANSIONS: usize = 8;
const MAX_EXPANDED_BYTES: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum RecipeRunner {
    Make,
    Just,
}

/// The rules of all the files that one command may read.
#[derive(Default)]
struct Recipes {
    rules: Vec<Rule>,
    /// Each value that a variable is given, whatever the condition.
    variables: BTreeMap<String, String>,
    /// The first target of each file.
    defaults: Vec<String>,
    /// Lines that may run something whichever target is named.
    common: Vec<String>,
}

struct Rule {
    targets: String,
    prerequisites: String,
    commands: Vec<String>,
}

pub(super) fn is_recipe_file(path: &Path) -> bool {
    path.file_name().is_some_and(|name| MAKEFILES.iter().chain(&JUSTFILES).any(|known| name == *known))
}

impl ScriptScan<'_> {
    /// `words` follow the runner's name.
    pub(super) fn add_recipes(&mut self, runner: RecipeRunner, words: &[String]) {
        let (folders, names) = match runner {
            RecipeRunner::Make => (self.folders.iter().cloned().collect(), MAKEFILES),
            RecipeRunner::Just => (self.project_folders(), JUSTFILES),
        };
        let mut unread: Vec<PathBuf> = folders.iter().flat_map(|folder| names.map(|name| folder.join(name))).collect();
        let given = words.windows(2).filter(|pair| FILE_FLAGS.contains(&&*pair[0]));
        unread.extend(given.flat_map(|pair| self.paths(&pair[1])));
        let (mut recipes, mut read) = (Recipes::default(), BTreeSet::new());
        while let Some(path) = unread.pop() {
            let Some(real) = path.canonicalize().ok().filter(|real| read.insert(real.clone())) else { continue };
            let Some(text) = read_text(&real) else { continue };
            self.add_file(&path);
            if runner == RecipeRunner::Just {
                self.folders.extend(path.parent().map(Path::to_owned));
            }
            for included in recipes.read(runner, &text) {
                unread.extend(self.paths(&included));
            }
        }
        for line in recipes.lines_for(words) {
            self.add_shell_text(&line);
        }
    }
}

impl Recipes {
    /// Gives the files that `text` includes.
    fn read(&mut self, runner: RecipeRunner, text: &str) -> Vec<String> {
        static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^(?:(export|override|alias) +)?([0-9A-Za-z_.-]+)[ \t]*([:?+!]*)=(.*)").unwrap()
        });
        let (mut included, mut has_default, mut is_in_rule) = (Vec::new(), false, false);
        let text = text.replace("\r\n", "\n").replace("\\\n", " ");
        for line in text.lines().filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#')) {
            let is_indented = line.starts_with('\t') || (runner == RecipeRunner::Just && line.starts_with(' '));
            let line = line.trim();
            let (first, rest) = line.split_once(' ').unwrap_or((line, ""));
            if let Some(rule) = self.rules.last_mut().filter(|_| is_indented && is_in_rule) {
                rule.commands.push(line.trim_start_matches(['@', '-', '+']).to_owned());
            } else if let Some(found) = ASSIGNMENT.captures(line) {
                let keyword = found.get(1).map_or("", |it| it.as_str());
                let is_run = &found[3] == "!" || line.contains("shell") || line.contains('`');
                if is_run || keyword == "export" || &found[2] == "SHELL" {
                    self.common.push(line.to_owned());
                }
                self.assign(keyword, &found[2], found[4].trim().trim_matches(['"', '\'']));
            } else if INCLUDES.contains(&first) {
                included.extend(self.expand(rest).split_whitespace().map(|it| it.trim_matches(['"', '\'']).to_owned()));
            } else if let Some((head, needs)) = line.split_once(':').filter(|_| !line.contains("$(shell")) {
                let name = head.trim_start_matches('@').split(' ').next().unwrap_or(head);
                if !has_default && !name.starts_with(['.', '[']) && !name.contains('%') && first != "set" {
                    self.defaults.push(name.to_owned());
                    has_default = true;
                }
                // In a justfile, parameters follow the name.
                let (targets, commands) =
                    if runner == RecipeRunner::Just { (name, vec![head.into()]) } else { (head, vec![]) };
                self.rules.push(Rule { targets: targets.to_owned(), prerequisites: needs.to_owned(), commands });
                is_in_rule = true;
            } else {
                is_in_rule &= first != "define";
                self.common.push(line.to_owned());
            }
        }
        included
    }

    fn assign(&mut self, keyword: &str, name: &str, value: &str) {
        if keyword == "alias" {
            self.rules.push(Rule { targets: name.to_owned(), prerequisites: value.to_owned(), commands: Vec::new() });
        } else if name == ".DEFAULT_GOAL" {
            self.defaults.push(value.to_owned());
        } else {
            let values = self.variables.entry(name.to_owned()).or_default();
            *values = format!("{values} {value}").trim().to_owned();
        }
    }

    fn expand(&self, text: &str) -> String {
        static REFERENCE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?:\$[({]|\{\{ *)([0-9A-Za-z_.-]+)(?: *\}\}|[)}])").unwrap());
        let (mut text, mut added) = (text.to_owned(), 0);
        for _ in 0..MAX_EXPANSIONS {
            let value = |found: &Captures| match self.variables.get(&found[1]) {
                Some(value) if added < MAX_EXPANDED_BYTES => {
                    added += value.len();
                    value.clone()
                }
                _ if &found[1] == "MAKE" => "make".to_owned(),
                _ => found[0].to_owned(),
            };
            text = REFERENCE.replace_all(&text, value).into_owned();
        }
        text
    }

    /// The shell text of the targets among `words` and of their prerequisites.
    fn lines_for(&self, words: &[String]) -> Vec<String> {
        let targets: Vec<_> = self.rules.iter().map(|rule| self.expand(&rule.targets)).collect();
        let is_target = |word: &str| targets.iter().flat_map(|it| it.split_whitespace()).any(|it| it == word);
        let takes_value = |flag: &str| FILE_FLAGS.contains(&flag) || FOLDER_FLAGS.contains(&flag);
        let is_operand = |at: &usize| !words[*at].starts_with('-') && (*at == 0 || !takes_value(&words[at - 1]));
        let mut wanted = words.to_vec();
        // In a script, the words may be those of the next command.
        if !(0..words.len()).find(is_operand).is_some_and(|at| is_target(&words[at])) {
            wanted.extend(self.defaults.iter().map(|name| self.expand(name)));
        }
        let mut lines: Vec<_> = self.common.iter().map(|line| self.expand(line)).collect();
        let mut unused: Vec<_> = self.rules.iter().zip(&targets).collect();
        while let Some(name) = wanted.pop() {
            let matches = |target: &str| match target.split_once('%') {
                Some((start, end)) => name.starts_with(start) && name.ends_with(end),
                None => target == name,
            };
            for (rule, _) in unused.extract_if(.., |(_, targets)| targets.split_whitespace().any(matches)) {
                let prerequisites = self.expand(&rule.prerequisites);
                wanted.extend(prerequisites.split([' ', '\t', '(', ')', ':', ';']).map(str::to_owned));
                // They are files and not a command, but one may follow them after a `;`.
                lines.push(format!(": {prerequisites}"));
                lines.extend(rule.commands.iter().map(|command| self.expand(command)));
            }
        }
        lines
    }
}
