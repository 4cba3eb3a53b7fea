//! What a test runner's output says of why it failed.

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

/// Whether the check did not start for want of a program. A missing file of the project's own does not count, since the
/// task may be to write it.
pub fn reports_missing_runner(output: &str) -> bool {
    const MISSING: &str = r"(?mx-u)
        ( :\ [^/\s]+:\ (command\ )?not\ found
        | (:\ /|venv/|node_modules/)\S+:\ (No\ such\ file\ or\ directory|not\ found|cannot\ execute.*|bad\ interpreter.*)
        )\s+\[The\ command\ exited\ with\ code\ 12[67]
        | python[0-9.]*:\ No\ module\ named\ (pytest|nose2|tox|nox|coverage|mypy|ruff)$";
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| MISSING.parse().expect("the pattern is valid"));
    PATTERN.is_match(output.as_bytes())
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
