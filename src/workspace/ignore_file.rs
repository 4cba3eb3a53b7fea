//! A file of git's ignore rules, as a matcher.

use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::file::read_head;

const MAX_RULES_BYTES: usize = 1024 * 1024;

const NAMED_CLASSES: [(&str, &str); 8] = [
    ("[:alnum:]", "a-zA-Z0-9"),
    ("[:alpha:]", "a-zA-Z"),
    ("[:blank:]", " \t"),
    ("[:digit:]", "0-9"),
    ("[:lower:]", "a-z"),
    ("[:space:]", " \t\n\r"),
    ("[:upper:]", "A-Z"),
    ("[:xdigit:]", "0-9a-fA-F"),
];

/// Not `decode_text`: git takes these files as bytes, so a rule in UTF-16 must match nothing here either.
pub(super) fn read_rules(file: &Path) -> Option<String> {
    read_head(file, MAX_RULES_BYTES).ok().map(|(bytes, _)| String::from_utf8_lossy(&bytes).into_owned())
}

/// The rules of `file`, for paths under `folder`. None if there are none.
pub(super) fn matcher(folder: &Path, file: &Path, ignores_case: bool) -> Option<Gitignore> {
    let rules = read_rules(file)?;
    let mut builder = GitignoreBuilder::new(folder);
    builder.allow_unclosed_class(false).case_insensitive(ignores_case).ok()?;
    for line in rules.trim_start_matches('\u{FEFF}').lines() {
        // As in git, a malformed pattern matches nothing.
        let _ = builder.add_line(None, &as_glob(line));
    }
    builder.build().ok().filter(|matcher| !matcher.is_empty())
}

/// To git, braces are plain characters and a class may hold named ones. The matcher has it the other way round.
pub(super) fn as_glob(pattern: &str) -> String {
    let (mut glob, mut rest, mut is_in_class) = (String::new(), pattern.chars(), false);
    loop {
        let named = NAMED_CLASSES.iter().find_map(|(name, range)| Some((rest.as_str().strip_prefix(name)?, range)));
        if let Some((after, range)) = named.filter(|_| is_in_class) {
            glob += range;
            rest = after.chars();
            continue;
        }
        let Some(c) = rest.next() else { return glob };
        match c {
            '{' | '}' if !is_in_class => glob.push('\\'),
            '[' | ']' => is_in_class = c == '[',
            _ => {}
        }
        glob.push(c);
        if c == '\\' {
            glob.extend(rest.next());
        }
    }
}
