//! The secrets in a `.env` file. No one grammar defines these, so this reads what dotenv libraries and shells share.

use super::Secret;
use super::assignment::{after_name, in_assignment};
use super::name::{Strength, ends_in_secret_word, is_public_name, strength};
use super::value::is_secret;

const EXAMPLE_PARTS: [&str; 5] = ["example", "sample", "template", "dist", "tpl"];

/// `.env`, `.env.*`, `*.env`, `.envrc` and `.dev.vars`, but not an example such as `.env.example`.
pub fn is_env_file(file_name: &str) -> bool {
    let name = file_name.to_ascii_lowercase();
    let is_named_so = name.ends_with(".env")
        || name.starts_with(".envrc")
        || name.starts_with(".dev.vars")
        || name.strip_prefix(".env").is_some_and(|rest| rest.starts_with(['.', '-', '_', '~']));
    is_named_so && !name.split(['.', '-', '_']).any(|part| EXAMPLE_PARTS.contains(&part))
}

/// An assignment that is commented out counts too: the old key may still be valid.
pub fn in_env_file(text: &str) -> Vec<Secret> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let (mut found, mut start) = (Vec::new(), 0);
    for line in text.split_inclusive('\n') {
        if let Some(Assignment { name, before, value }) = Assignment::at(&text[start..], line) {
            // Secrets are what such a file is for, so a name counts for more in it.
            let is_public = is_public_name(name) || value.contains("://") || value.contains(' ');
            let strength = match strength(name) {
                Strength::None if !is_public => Strength::Label,
                other => other,
            };
            found.extend(in_assignment(before, value, strength));
            if strength == Strength::Weak && ends_in_secret_word(name) && !is_secret(value, strength) {
                // Three words may be a passphrase, or the name of a folder.
                found.extend(after_name(before, value).into_iter().filter(|_| is_secret(value, Strength::Strong)));
            }
            if value.contains('\\') {
                found.extend(in_assignment(before, &unescaped(value), strength));
            }
        }
        start += line.len();
    }
    found
}

struct Assignment<'a> {
    name: &'a str,
    /// From the name up to the value.
    before: &'a str,
    /// As it is written, without its quotes.
    value: &'a str,
}

impl<'a> Assignment<'a> {
    /// `text` starts with `line`. A quoted value may go on past that.
    fn at(text: &'a str, line: &str) -> Option<Self> {
        let sign = line.find(['=', ':'])?;
        let left = text[..sign].trim_end();
        let start = left.trim_end_matches(|it: char| it.is_ascii_alphanumeric() || "_.-".contains(it)).len();
        let lead = left[..start].trim_matches([' ', '\t', '#']);
        let is_prose = lead.len() < left[..start].trim().len() && line[sign..].starts_with(':');
        if start == left.len() || is_prose || !["", "export", "set", "declare -x"].contains(&lead) {
            return None;
        }
        let rest = text[sign + 1..].trim_start_matches([' ', '\t']);
        let (value, value_start) = match quoted(rest) {
            Some(value) => (value, text.len() - rest.len() + 1),
            None => (unquoted(rest), text.len() - rest.len()),
        };
        Some(Self { name: &left[start..], before: &text[start..value_start], value })
    }
}

/// None unless `rest` starts with a quote that is closed, with nothing but a comment after it.
fn quoted(rest: &str) -> Option<&str> {
    let quote = rest.chars().next().filter(|first| "\"'`".contains(*first))?;
    let inner = &rest[1..];
    let mut is_escaped = false;
    let end = inner.find(|letter| {
        let is_end = letter == quote && !is_escaped;
        is_escaped = letter == '\\' && !is_escaped && quote == '"';
        is_end
    })?;
    let after = inner[end + 1..].trim_start_matches([' ', '\t', ';']);
    (after.is_empty() || after.starts_with(['\n', '#'])).then(|| &inner[..end])
}

fn unquoted(rest: &str) -> &str {
    let line = rest.lines().next().filter(|line| !line.starts_with("# ")).unwrap_or_default();
    let comment = [" #", "\t#"].iter().filter_map(|start| line.find(start)).min();
    line[..comment.unwrap_or(line.len())].trim_matches([' ', '\t', ';', '"', '\''])
}

/// The value as a program gets it.
fn unescaped(value: &str) -> String {
    let (mut plain, mut letters) = (String::new(), value.chars());
    while let Some(letter) = letters.next() {
        let escaped = if letter == '\\' { letters.next() } else { None };
        plain.push(if escaped == Some('n') { '\n' } else { escaped.unwrap_or(letter) });
    }
    plain
}
