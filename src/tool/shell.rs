//! Splits shell text into its simple commands. It runs nothing, so it knows only variables that are plainly assigned.

use std::collections::BTreeMap;
use std::iter::Peekable;
use std::str::Chars;

pub const SHELLS: [&str; 5] = ["sh", "bash", "dash", "ksh", "zsh"];
/// How deeply commands may nest inside `$(…)`.
const MAX_DEPTH: usize = 32;
/// Ends the growth of a variable that is assigned to itself again and again.
const MAX_VALUE_BYTES: usize = 1 << 16;
/// These pass output on, and judge none of it.
const PAGERS: [&str; 4] = ["cat", "head", "tail", "tee"];

#[derive(Debug, Default, PartialEq)]
pub struct SimpleCommand {
    /// Without assignments and redirections. What is not known is `.`, since it is mostly the script's own folder.
    pub words: Vec<String>,
    /// Whether another command reads what it prints.
    pub is_output_read: bool,
    /// The files after `<` and `>`.
    pub input_files: Vec<String>,
    pub output_files: Vec<String>,
}

pub type Variables = BTreeMap<String, String>;

/// The value of a variable that the text does not assign.
pub type Unassigned = fn(&str) -> Option<String>;

/// As vis's own environment has it.
pub fn inherited(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|_| name != "PWD")
}

/// Adds the text's assignments to `variables`.
pub fn commands(text: &str, variables: &mut Variables, unassigned: Unassigned) -> Vec<SimpleCommand> {
    let text = text.replace("\r\n", "\n").replace("\\\n", " ");
    let (letters, commands, document_ends) = (text.chars().peekable(), Vec::new(), Vec::new());
    let mut parser = ShellParser { letters, variables, unassigned, commands, document_ends, depth: 0 };
    parser.list(None);
    let mut commands = parser.commands;
    let mut inputs: Vec<_> = commands.iter().flat_map(|command| command.input_files.clone()).collect();
    let readers = commands
        .iter()
        .filter(|it| it.words.first().is_some_and(|name| ![&PAGERS[..], &["rm"]].concat().contains(&&**name)));
    inputs.extend(readers.flat_map(|command| command.words.clone()));
    for command in &mut commands {
        command.is_output_read |=
            command.output_files.first().is_some_and(|file| file != "/dev/null" && inputs.contains(file));
    }
    commands
}

struct ShellParser<'a> {
    letters: Peekable<Chars<'a>>,
    variables: &'a mut Variables,
    unassigned: Unassigned,
    commands: Vec<SimpleCommand>,
    /// The words that end the here-documents of the current line.
    document_ends: Vec<String>,
    depth: usize,
}

impl ShellParser<'_> {
    /// Reads up to the letter that ends a substitution, or to the end of the text.
    fn list(&mut self, end: Option<char>) {
        let (mut pipeline, mut subshells) = (vec![SimpleCommand::default()], 0);
        while let Some(&letter) = self.letters.peek() {
            let is_operator = letter.is_whitespace() || ";&|()<>#".contains(letter) || Some(letter) == end;
            if !is_operator {
                let words = self.words(end);
                // As the 2 of `2>&1`.
                let is_descriptor = letter.is_ascii_digit()
                    && words.concat().len() == 1
                    && self.letters.peek().is_some_and(|next| "<>".contains(*next));
                if !is_descriptor {
                    self.add_words(pipeline.last_mut().expect("a pipeline has a command"), words);
                }
                continue;
            }
            self.letters.next();
            match letter {
                _ if Some(letter) == end && subshells == 0 => break,
                '#' => while self.letters.next_if(|&next| next != '\n').is_some() {},
                '<' | '>' => self.redirect(letter, pipeline.last_mut().expect("a pipeline has a command"), end),
                '&' if self.letters.peek() == Some(&'>') => {}
                '|' if self.letters.next_if_eq(&'|').is_none() => pipeline.push(SimpleCommand::default()),
                ';' | '&' | '|' | '(' | ')' | '\n' => {
                    if letter == '\n' {
                        self.skip_documents(&pipeline);
                    }
                    subshells += i32::from(letter == '(') - i32::from(letter == ')' && subshells > 0);
                    self.add_pipeline(std::mem::replace(&mut pipeline, vec![SimpleCommand::default()]));
                }
                _ => {}
            }
        }
        self.add_pipeline(pipeline);
    }

    fn add_words(&mut self, command: &mut SimpleCommand, words: Vec<String>) {
        let is_name = |name: &str| !name.is_empty() && name.chars().all(is_in_name);
        let may_assign = command.words.iter().all(|word| ["export", "local", "env", "cross-env"].contains(&&**word));
        let whole = words.join(" ");
        match whole.split_once('=').filter(|(name, _)| may_assign && is_name(name)) {
            Some((name, value)) if value.len() < MAX_VALUE_BYTES => {
                _ = self.variables.insert(name.into(), value.into())
            }
            Some(_) => {}
            None => command.words.extend(words),
        }
    }

    fn add_pipeline(&mut self, mut pipeline: Vec<SimpleCommand>) {
        let mut is_read = self.depth > 0;
        for command in pipeline.iter_mut().rev() {
            command.is_output_read = is_read;
            is_read |= command.words.first().is_some_and(|name| !PAGERS.contains(&&**name));
        }
        let has_files = |command: &SimpleCommand| command.input_files.len() + command.output_files.len() > 0;
        self.commands.extend(pipeline.into_iter().filter(|command| !command.words.is_empty() || has_files(command)));
    }

    /// A here-document is data, unless a shell reads it. With no line that ends it, the `<<` was a shift.
    fn skip_documents(&mut self, pipeline: &[SimpleCommand]) {
        let is_shell = |word: &String| SHELLS.contains(&word.rsplit('/').next().unwrap_or(word));
        let is_code = pipeline.iter().any(|command| command.words.iter().any(is_shell));
        for end in std::mem::take(&mut self.document_ends).into_iter().filter(|_| !is_code) {
            let mut rest = self.letters.clone();
            while rest.peek().is_some() {
                if rest.by_ref().take_while(|&letter| letter != '\n').collect::<String>().trim() == end {
                    self.letters = rest;
                    break;
                }
            }
        }
    }

    fn redirect(&mut self, arrow: char, command: &mut SimpleCommand, end: Option<char>) {
        if self.letters.next_if_eq(&'(').is_some() {
            return self.substitute(')');
        }
        let more: String = std::iter::from_fn(|| self.letters.next_if(|&next| "<>&| \t".contains(next))).collect();
        let word = self.words(end).join(" ");
        match (arrow, more.trim()) {
            ('<', "<") => self.document_ends.push(word.trim_start_matches('-').into()),
            ('<', "<<") => {}
            _ if word.is_empty() || more.contains('&') && word.parse::<u8>().is_ok() => {}
            ('<', _) => command.input_files.push(word),
            _ => command.output_files.push(word),
        }
    }

    fn substitute(&mut self, end: char) {
        if self.depth < MAX_DEPTH {
            self.depth += 1;
            self.list(Some(end));
            self.depth -= 1;
        }
    }

    /// One word, or several if it has a variable outside quotes.
    fn words(&mut self, end: Option<char>) -> Vec<String> {
        let (mut words, mut word, mut quote) = (Vec::new(), String::new(), None);
        let is_end = |letter: char| letter.is_whitespace() || ";&|()<>".contains(letter) || Some(letter) == end;
        while let Some(letter) = self.letters.next_if(|&letter| quote.is_some() || !is_end(letter)) {
            match letter {
                _ if Some(letter) == quote => quote = None,
                _ if quote == Some('\'') => word.push(letter),
                '\'' | '"' if quote.is_none() => quote = Some(letter),
                '\\' => word.extend(self.letters.next()),
                '`' => {
                    self.substitute('`');
                    word.push('.');
                }
                '$' => {
                    for letter in self.expansion().chars() {
                        if letter == ' ' && quote.is_none() {
                            words.push(std::mem::take(&mut word));
                        } else {
                            word.push(letter);
                        }
                    }
                }
                _ => word.push(letter),
            }
        }
        words.push(word);
        words.retain(|word| !word.is_empty());
        words
    }

    /// What follows a `$`.
    fn expansion(&mut self) -> String {
        if self.letters.next_if_eq(&'(').is_some() {
            self.substitute(')');
            return ".".into();
        }
        let is_braced = self.letters.next_if_eq(&'{').is_some();
        let name: String = std::iter::from_fn(|| self.letters.next_if(|&letter| is_in_name(letter))).collect();
        let rest: String =
            if is_braced { self.letters.by_ref().take_while(|&it| it != '}').collect() } else { "".into() };
        let default = || [":-", ":=", "-"].iter().find_map(|mark| rest.strip_prefix(mark)).unwrap_or(".").to_owned();
        self.variables.get(&name).cloned().or_else(|| (self.unassigned)(&name)).unwrap_or_else(default)
    }
}

fn is_in_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// A command whose output is read ends in `>`.
    fn shown(text: &str) -> String {
        let show = |command: SimpleCommand| command.words.join(",") + if command.is_output_read { ">" } else { "" };
        commands(text, &mut Variables::new(), inherited).into_iter().map(show).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn commands_are_found_with_what_becomes_of_their_output() {
        for (text, expected) in [
            ("cd a && A=1 ./b 'c d' || e # f\r\ng", "cd,a ./b,c d e g"),
            ("a 2>&1 <<-'E' && b\nit's text\n\tE\nsh <<E\nc\nE", "a b sh c E"),
            ("a | tee log; b | grep x", "a tee,log b> grep,x"),
            (r#"[ "$(./a 1)" = `b` ]"#, "./a,1> b> [,.,=,.,]"),
            ("diff <(a) want; b > out; c &> log; cmp out want; cat log", "a> diff,want b> c cmp,out,want cat,log"),
            (r#"RUN="python3 -B"; $RUN "$(dirname "$0")/a.py" ${NOT_SET_:-b}"#, "dirname,.> python3,-B,./a.py,b"),
        ] {
            assert_eq!(shown(text), expected);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn a_command_is_found_whatever_follows_it(rest in r#"[aé $={}()'"`<>#\\;&|\n]{0,24}"#) {
            let found = commands(&format!("./first x;{rest}"), &mut Variables::new(), inherited);
            prop_assert_eq!(&found[0].words, &["./first", "x"]);
        }
    }
}
