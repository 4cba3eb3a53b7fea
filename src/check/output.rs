//! What a test runner's output says of why it failed.

use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::Regex;

/// Whether tests ran and some failed. Not so if none was found, a module is missing, or coverage is too low.
pub fn reports_failed_tests(output: &str) -> bool {
    const FAILED: &str = r"(?mx-u) (^|[^0-9])[1-9][0-9]*\ (failed|failing|failures?)\b | \bFAILED\ \(
        | \bfail\ [1-9] | ^\s*not\ ok\b | AssertionError";
    const MISSING: [&str; 6] = [
        "No module named",
        "cannot import name",
        "Cannot find module",
        "cannot load such file",
        "Failed to resolve import",
        "Failed to load url",
    ];
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| FAILED.parse().expect("the pattern is valid"));
    PATTERN.is_match(output.as_bytes()) && !MISSING.iter().any(|words| output.contains(words))
}

/// The program for want of which the check did not start. A missing file of the project at one of `roots` does not
/// count, since the task may be to write it.
pub fn missing_program<'a>(output: &'a str, roots: &[&Path]) -> Option<&'a str> {
    const MISSING: &str = r"(?mx-u)
        :\ (\S+):\ (?:(?:command\ )?not\ found|No\ such\ file\ or\ directory|cannot\ execute.*|.*bad\ interpreter.*)
        \s+\[The\ command\ exited\ with\ code\ 12[67]
        | python[0-9.]*:\ No\ module\ named\ (pytest|nose2|tox|nox|coverage|mypy|ruff)$";
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| MISSING.parse().expect("the pattern is valid"));
    let program = output.get(PATTERN.captures(output.as_bytes())?.iter().skip(1).flatten().next()?.range())?;
    let path = Path::new(program);
    let is_in_project =
        if path.is_absolute() { roots.iter().any(|root| path.starts_with(root)) } else { program.contains('/') };
    (!is_in_project || program.contains("venv/") || program.contains("node_modules/")).then_some(program)
}

/// Whether `program` runs or builds tests, so that a task which speaks of it does not ask for it to be written.
pub fn is_known_runner(program: &str) -> bool {
    const RUNNERS: &str = "bash bats bun bundle cargo cmake composer coverage ctest deno dotnet eslint gcc go gradle java \
        jest just make mix mocha mvn mypy node nose2 nox npm npx php phpunit pip pnpm poetry pytest python python3 rake \
        rspec ruby ruff swift tox tsc uv vitest yarn";
    RUNNERS.split(' ').any(|runner| program.rsplit('/').next() == Some(runner))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn failed_tests_are_told_from_other_failures() {
        for (output, expected) in [
            ("=== 1 failed, 24 passed in 0.1s ===", true),
            ("\u{1b}[31m12 failed\u{1b}[0m", true),
            ("  23 passing\n  1 failing", true),
            ("FAILED (errors=1)", true),
            ("ℹ pass 3\nℹ fail 2", true),
            ("4 examples, 1 failure", true),
            ("no tests ran in 0.01s", false),
            ("# fail 0\n3 passed; 0 failed", false),
            ("FAIL Required test coverage of 90% not reached.\n25 passed", false),
            ("ModuleNotFoundError: No module named 'helpers'\nFAILED (errors=1)", false),
        ] {
            assert_eq!(reports_failed_tests(output), expected, "{output}");
        }
    }
}
