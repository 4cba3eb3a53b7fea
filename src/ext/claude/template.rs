//! The text of a prompt command: its placeholders for arguments, and its inline shell.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// `` !`command` `` at the start of a word, or a block that is fenced with ```` ```! ````.
static SHELL: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?s)```!\s*(.*?)\s*```|(^|\s)!`([^`]+)`").unwrap());
static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(\\?)\$(?:ARGUMENTS\[(\d+)\]|\{(CLAUDE_\w+)\}|([0-9A-Za-z_]+))").unwrap());

#[derive(Debug, PartialEq)]
pub(super) enum Part {
    Text(String),
    /// What it prints takes its place.
    Shell {
        as_written: String,
        script: String,
    },
}

pub(super) struct Arguments<'a> {
    text: &'a str,
    words: Vec<String>,
    /// The names that the front matter gives to the words.
    names: &'a [String],
    /// Such as `CLAUDE_PROJECT_DIR`.
    variables: &'a [(&'a str, String)],
    is_used: bool,
}

impl<'a> Arguments<'a> {
    pub fn new(text: &'a str, names: &'a [String], variables: &'a [(&'a str, String)]) -> Self {
        Self { text, words: words(text), names, variables, is_used: false }
    }

    /// The parts are found before the arguments go in, so that no argument can become a command.
    pub fn fill(mut self, body: &str) -> Vec<Part> {
        let (mut parts, mut done) = (Vec::new(), 0);
        for found in SHELL.captures_iter(body) {
            let (whole, space) = (found.get_match(), found.get(2).map_or(0, |it| it.len()));
            parts.push(Part::Text(self.fill_text(&body[done..whole.start() + space])));
            let as_written = found.get(1).or(found.get(3)).map_or("", |it| it.as_str());
            parts.push(Part::Shell { as_written: as_written.into(), script: self.fill_script(as_written) });
            done = whole.end();
        }
        parts.push(Part::Text(self.fill_text(&body[done..])));
        if !self.is_used && !self.text.is_empty() {
            parts.push(Part::Text(format!("\n\nARGUMENTS: {}", self.text)));
        }
        parts
    }

    /// None for what stays as it is written: a place with no argument, or an unknown name.
    fn value(&self, found: &Captures) -> Option<String> {
        if let Some(name) = found.get(3) {
            return self.variables.iter().find(|(own, _)| *own == name.as_str()).map(|(_, value)| value.clone());
        }
        let name = found.get(2).or(found.get(4))?.as_str();
        match (name.parse::<usize>(), self.names.iter().position(|own| own == name)) {
            _ if name == "ARGUMENTS" => Some(self.text.to_owned()),
            (Ok(place), _) => self.words.get(place).cloned(),
            (_, place) => Some(self.words.get(place?).cloned().unwrap_or_default()),
        }
    }

    /// `write` gives the text for a placeholder and its value. A backslash makes a placeholder plain text.
    fn replace(&mut self, text: &str, mut write: impl FnMut(&Self, &Captures, String) -> String) -> String {
        let replaced = PLACEHOLDER.replace_all(text, |found: &Captures| match self.value(found) {
            None => found[0].to_owned(),
            Some(_) if !found[1].is_empty() => found[0][1..].to_owned(),
            Some(value) => {
                self.is_used |= found.get(3).is_none();
                write(self, found, value)
            }
        });
        replaced.into_owned()
    }

    fn fill_text(&mut self, text: &str) -> String {
        self.replace(text, |_, _, value| value)
    }

    /// Arguments reach the shell in variables, whose values it never takes for syntax.
    fn fill_script(&mut self, script: &str) -> String {
        let mut values = Vec::new();
        let filled = self.replace(script, |arguments, found, value| {
            let mut variable = |value: &str| {
                values.push(format!("VIS_ARGUMENT_{}={}; ", values.len(), shell_words::quote(value)));
                format!("${{VIS_ARGUMENT_{}}}", values.len() - 1)
            };
            match quoting_after(&script[..found.get_match().start()]) {
                Quoting::Double => variable(&value),
                Quoting::Single => format!("'\"{}\"'", variable(&value)),
                Quoting::None if &found[0] == "$ARGUMENTS" => {
                    arguments.words.iter().map(|word| format!("\"{}\"", variable(word))).collect::<Vec<_>>().join(" ")
                }
                Quoting::None if value.is_empty() => value,
                Quoting::None => format!("\"{}\"", variable(&value)),
            }
        });
        values.concat() + &filled
    }
}

/// Quotes group words, unless one is left open, as an apostrophe is. A `#` starts no comment.
fn words(text: &str) -> Vec<String> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#""([^"]*)"|'([^']*)'|(\S+)"#).unwrap());
    WORD.captures_iter(text).map(|found| found.extract::<1>().1[0].to_owned()).collect()
}

enum Quoting {
    None,
    Single,
    /// Also in a here-document.
    Double,
}

/// How the shell reads what follows this text.
fn quoting_after(text: &str) -> Quoting {
    static DOCUMENT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"<<-? *['"]?([A-Za-z_]\w*)"#).unwrap());
    let (mut quote, mut document) = (None, None);
    for line in text.split_inclusive('\n') {
        if let Some(end) = document {
            document = document.filter(|_| line.trim() != end);
            continue;
        }
        let mut letters = line.char_indices();
        while let Some((at, letter)) = letters.next() {
            match letter {
                '\\' if quote != Some('\'') => _ = letters.next(),
                '\'' | '"' if quote.is_none() => quote = Some(letter),
                '#' if quote.is_none() && line[..at].chars().next_back().is_none_or(char::is_whitespace) => break,
                _ if quote == Some(letter) => quote = None,
                _ => {}
            }
        }
        let opened = DOCUMENT.captures(line).filter(|_| line.ends_with('\n') && quote.is_none());
        document = opened.map(|found| found.extract::<1>().1[0]);
    }
    match (document, quote) {
        (Some(_), _) | (_, Some('"')) => Quoting::Double,
        (_, Some(_)) => Quoting::Single,
        (None, None) => Quoting::None,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(48))]

        #[test]
        fn arguments_stay_text_in_a_prompt_and_in_a_shell(
            text in r#"(a|é| |;|\||\$\(echo x\)|!`echo x`|\$0|'|"|\\|\*|#|\n){1,8}"#,
            quote in r#"['"]"#,
        ) {
            let body = format!("$ARGUMENTS !`printf %s {quote}<$ARGUMENTS>{quote}`");
            let parts = Arguments::new(&text, &[], &[]).fill(&body);
            let [before, Part::Shell { script, .. }, _] = &parts[..] else { panic!("{parts:?}") };
            prop_assert_eq!(before, &Part::Text(format!("{text} ")));
            let printed = std::process::Command::new("sh").args(["-c", script]).output().unwrap().stdout;
            prop_assert_eq!(String::from_utf8(printed).unwrap(), format!("<{text}>"));
        }
    }
}
