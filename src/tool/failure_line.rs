//! Tells the lines of a command's output that report a failure.

use std::sync::LazyLock;

use regex::bytes::Regex;

/// A word counts after a colour code too, but not as part of a name such as `errors.py` or `error-chain`.
const FAILURE: &str = r"(?mx-u)
    (?: ^ | [^\w/.-] | \.\.\. | \[[0-9;]*m )
    (?i: errors? | err! | fail(?:ed|s|ing|ures?)? | fatal | panic(?:ked)? | traceback | exception | assert(?:ion)?
        | segmentation\ fault | undefined\ (?:reference|symbol) | not\ ok | not\ found | no\ such\ file | denied
        | timed\ out | aborted | killed )
    (?: $ | [^\w/.-] | \.+(?:\s|$) )
    | [a-zA-Z](?:Error|Exception)(?:$|[:\s(]) | ^E\ {3} | (?u:✗|✕|✖|●)\ ";
/// The name of a test that passed may hold any word.
const PASSED: &str = r"(?-u)\bPASSED\b|\.\.\. ok\s*$|^\s*(?:ok |--- PASS|(?u:✓|✔))";

static PATTERNS: LazyLock<[Regex; 2]> =
    LazyLock::new(|| [FAILURE, PASSED].map(|pattern| pattern.parse().expect("the pattern is valid")));

/// Where the words of a failure are in a line, if it reports one.
pub(super) fn failure_at(line: &[u8]) -> Option<usize> {
    let [failure, passed] = &*PATTERNS;
    failure.find(line).filter(|_| !passed.is_match(line)).map(|found| found.start())
}

/// Quicker than asking of each line.
pub(super) fn may_hold_failure(lines: &[u8]) -> bool {
    PATTERNS[0].is_match(lines)
}

/// True for `error: no space`, and not for a status such as `12 done, 1 failed`.
pub(super) fn starts_as_failure(line: &str) -> bool {
    let first_word = line.split_whitespace().next().unwrap_or_default();
    first_word.starts_with(char::is_alphabetic) && failure_at(first_word.as_bytes()).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn failures_are_told_from_names() {
        for (line, expected) in [
            ("error[E0308]: mismatched types", true),
            ("a.c:3:1: fatal error: b.h: No such file or directory", true),
            ("\x1b[1;31merror\x1b[0m: the cause", true),
            ("E       KeyError: 'a'", true),
            ("test parse::empty ... FAILED", true),
            ("--- FAIL: TestParse (0.00s)", true),
            ("thread 'main' panicked at src/main.rs:2:5:", true),
            ("java.io.IOException: closed", true),
            ("npm ERR! code 1", true),
            ("  ✕ adds two numbers", true),
            ("The build failed.", true),
            ("tests/test_a.py::TestError::test_error PASSED", false),
            ("test error::display ... ok", false),
            ("copying src/errors.py -> build", false),
            ("   Compiling error-chain v0.12.4", false),
            ("cc -Werror -c a.c", false),
        ] {
            assert_eq!(failure_at(line.as_bytes()).is_some(), expected, "{line}");
        }
    }
}
