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
const PASSED: &str = r"(?x-u)
    ^\S+ (?: :: | \ >\ ) .* (?:\ |\[[0-9;]*m) PASSED (?: [\s\[\]\d%] | \x1b\[[0-9;]*m )* $
    | ^ (?: \[gw\d+\]\ \[[\ \d]+%\]\ )? PASSED\ | \.\.\.\ ok\s*$ | ^\s* (?: ok\ | ---\ PASS | (?u:✓|✔) )";
/// As a status line has it: `12 done, 1 failed`.
const COUNT: &str = r"(?-u)(?:^|[\s(,|])\d+ (?:failed|failing|failures?|errors?)(?:$|[^:\w])";
/// Runners list the source around a failure, which names errors that did not happen.
const SOURCE: &str = r"(?-u)^\s+(?:raise|except|throw|(?:\} )?catch)[ (]";

static PATTERNS: LazyLock<[Regex; 4]> =
    LazyLock::new(|| [FAILURE, PASSED, COUNT, SOURCE].map(|pattern| pattern.parse().expect("the pattern is valid")));

/// Where the words of a failure are in a line, if it reports one.
pub(super) fn failure_at(line: &[u8]) -> Option<usize> {
    let [failure, passed, _, source] = &*PATTERNS;
    failure.find(line).filter(|_| !passed.is_match(line) && !source.is_match(line)).map(|found| found.start())
}

/// Quicker than asking of each line.
pub(super) fn may_hold_failure(lines: &[u8]) -> bool {
    PATTERNS[0].is_match(lines)
}

/// Each place in a line that has the words of a failure.
pub(super) fn failures_in(line: &[u8]) -> impl Iterator<Item = usize> {
    PATTERNS[0].find_iter(line).map(|found| found.start())
}

pub(super) fn reports_pass(line: &[u8]) -> bool {
    PATTERNS[1].is_match(line)
}

/// True for `a.c:3: error: no b`, and not for a status that only counts failures.
pub(super) fn is_failure_message(line: &str) -> bool {
    failure_at(&PATTERNS[2].replace_all(line.as_bytes(), b" ")).is_some()
}

/// Python's. The first line after it that is not indented names the cause.
pub(super) fn opens_traceback(line: &[u8]) -> bool {
    line.trim_ascii_end().ends_with(b"Traceback (most recent call last):")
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
            ("a.c:1: error: test PASSED flag undeclared", true),
            ("error: a::b is not PASSED", true),
            ("tests/a.py::test_b[no error] PASSED   [ 50%]\n", false),
            ("The build failed.", true),
            ("tests/test_a.py::TestError::test_error PASSED", false),
            ("test error::display ... ok", false),
            ("copying src/errors.py -> build", false),
            ("   Compiling error-chain v0.12.4", false),
            ("cc -Werror -c a.c", false),
            ("            raise ValueError(\"no such mode\")", false),
            ("    } catch (error) {", false),
            (">           raise ValueError(\"no such mode\")", true),
        ] {
            assert_eq!(failure_at(line.as_bytes()).is_some(), expected, "{line}");
        }
    }
}
