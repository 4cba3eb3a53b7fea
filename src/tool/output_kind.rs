//! Whether a command prints data, which must reach the model as it is, or a log.

const PRINTING_PROGRAMS: [&str; 21] = [
    "awk", "bat", "cat", "column", "comm", "curl", "cut", "diff", "egrep", "grep", "head", "hexdump", "jq", "nl", "od",
    "rg", "sed", "sort", "tac", "tail", "xxd",
];
const PRINTING_GIT_COMMANDS: [&str; 7] = ["blame", "cat-file", "diff", "format-patch", "grep", "log", "show"];
/// Words that come before the name of a program.
const LEADING_WORDS: [&str; 16] = [
    "!", "{", "command", "do", "else", "env", "exec", "if", "nice", "nohup", "stdbuf", "sudo", "then", "time",
    "timeout", "while",
];
/// Their first operand is a pattern or a script.
const PATTERN_PROGRAMS: [&str; 6] = ["awk", "egrep", "grep", "jq", "rg", "sed"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum OutputKind {
    /// Unchanged if it fits a page, since the model may copy from it into an edit.
    Data,
    Log,
    /// The log of a command of `--verify`.
    Check,
}

impl OutputKind {
    /// Data if any of the script's pipelines prints a file. So `make | tail` is a log, and `make; cat a.h` is not.
    pub fn of_script(script: &str) -> Self {
        let pipelines = script.split([';', '\n']).flat_map(|it| it.split("&&")).flat_map(|it| it.split("||"));
        if pipelines.into_iter().any(prints_data) { Self::Data } else { Self::Log }
    }
}

fn prints_data(pipeline: &str) -> bool {
    let words: Vec<_> = pipeline.split_whitespace().map(|word| word.trim_matches(['(', ')', '"', '\''])).collect();
    let is_leading = |word: &&str| is_option(word) || word.contains('=') || LEADING_WORDS.contains(word);
    let prints = |word: &str| PRINTING_PROGRAMS.contains(&word.rsplit('/').next().unwrap_or(word));
    let Some(program) = words.iter().copied().find(|word| !is_leading(word)) else { return false };
    let mut started = words.iter().skip_while(|word| !matches!(**word, "xargs" | "-exec"));
    let is_printing = prints(program)
        || program == "git" && words.iter().any(|word| PRINTING_GIT_COMMANDS.contains(word))
        || started.any(|word| prints(word));
    let is_coloured = |word: &&str| *word == "--color=always" || program == "git" && *word == "--color";
    let arguments =
        words.iter().skip_while(|word| **word != program).skip(1).take_while(|it| !it.starts_with(['|', '>']));
    let operands = arguments.filter(|word| !is_option(word) && !word.starts_with("2>"));
    let files = operands.skip(PATTERN_PROGRAMS.contains(&program).into());
    let is_log = program != "git" && files.last().is_some_and(|file| file.ends_with(".log"));
    let is_silent = words.iter().any(|word| match program {
        "cat" => word.starts_with('>'),
        "sed" => word.starts_with("-i") || word.starts_with("--in-place"),
        "grep" => *word == "-q",
        _ => false,
    });
    is_printing && !is_silent && !is_log && !words.iter().any(is_coloured)
}

/// A flag, or a value such as `5` or `1.5s`.
fn is_option(word: &str) -> bool {
    word.is_empty() || word.starts_with('-') || word.trim_end_matches(['s', 'm', 'h']).parse::<f64>().is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scripts_that_print_files_are_data() {
        for script in [
            "cat a.rs",
            "grep -rn \"console.log\" app.js",
            "grep -r -A 3 console.log",
            "git grep console.log",
            "cat app.js | grep console.log",
            "timeout -k 1 5s nice -n 5 cat app.js",
            "cd src && LC_ALL=C /bin/sed -n 1,90p a.rs | tr a b",
            "git -C lib diff HEAD~",
            "for f in *.py; do cat $f; done",
            "make; (head a.h)",
            "find . -name '*.md' | xargs -n1 cat",
        ] {
            assert_eq!(OutputKind::of_script(script), OutputKind::Data, "{script}");
        }
        for script in [
            "make 2>&1 | tail -50",
            "cat build.log",
            "grep -n error build.log 2>&1 | head",
            "timeout 5 make",
            "git diff --color",
            "cat > a.c <<END\nx\nEND\nmake",
            "sed -i s/a/b/ a.js && npm test",
            "grep -q a b || make",
            "git push",
            "",
        ] {
            assert_eq!(OutputKind::of_script(script), OutputKind::Log, "{script}");
        }
    }
}
