//! Command lines in the manner of other agents, such as `vis "fix it"`, `vis -p …` and `vis exec …`.

use crate::protocol::{Error, Kind};

/// For arguments that did not parse: an error that gives them as a `vis turn` command, if they were meant as a turn.
pub fn pointer_to_turn(arguments: &[String], is_command: impl Fn(&str) -> bool) -> Option<Error> {
    let (globals, rest) = arguments.split_at(count_globals(arguments));
    let flags_end = rest.iter().position(|word| word == "--").unwrap_or(rest.len());
    let print_flag = rest[..flags_end].iter().position(|word| matches!(word.as_str(), "-p" | "--print" | "--prompt"));
    let first = rest.first().filter(|first| !is_command(first))?;
    let (message, dropped) = match print_flag {
        _ if first == "exec" => ("vis has no command `exec`".to_owned(), Some(0)),
        Some(at) => (format!("vis has no flag `{}`", rest[at]), Some(at)),
        // A single word is more likely a mistyped command, for which the parser has its own suggestions.
        None if is_sentence(first) || first.starts_with('-') && rest.iter().any(|word| is_sentence(word)) => {
            ("a prompt needs the command `turn` before it".to_owned(), None)
        }
        None => return None,
    };
    let kept = rest.iter().enumerate().filter(|(at, _)| Some(*at) != dropped).map(|(_, word)| word.as_str());
    let words = ["vis", "turn"].into_iter().chain(globals.iter().map(String::as_str)).chain(kept);
    let hint = format!("run this; `vis turn --help` lists its flags\n  {}", shell_words::join(words));
    Some(Error::new(Kind::Usage, message).with_hint(hint))
}

fn is_sentence(word: &str) -> bool {
    word.split_whitespace().nth(1).is_some()
}

/// How many of the first arguments are global flags and their values.
fn count_globals(arguments: &[String]) -> usize {
    let mut count = 0;
    while let Some(word) = arguments.get(count) {
        count += match word.as_str() {
            "-C" | "--jq" => 2,
            "--json" | "--trust" => 1,
            joined if joined.starts_with("-C") || joined.starts_with("--jq=") => 1,
            _ => break,
        };
    }
    count.min(arguments.len())
}
