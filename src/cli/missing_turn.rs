//! Command lines in the manner of other agents, such as `vis "fix it"`, `vis -p …` and `vis exec …`.

use crate::protocol::{Error, Kind};

/// For arguments that did not parse: an error that gives them as a `vis turn` command, if they were meant as a turn.
pub fn pointer_to_turn(arguments: &[String], commands: &[&str]) -> Option<Error> {
    let (globals, rest) = arguments.split_at(count_globals(arguments));
    let before_dashes = &rest[..rest.iter().position(|word| word == "--").unwrap_or(rest.len())];
    if before_dashes.iter().any(|word| commands.contains(&word.as_str())) {
        return None;
    }
    let print_flag = before_dashes.iter().position(|word| matches!(word.as_str(), "-p" | "--print" | "--prompt"));
    let first = rest.first()?;
    // For a single word, or one that is close to a command, the parser has its own suggestions.
    let is_unquoted_prompt = count_plain(rest) > 1 && !commands.iter().any(|command| is_close(first, command));
    let has_prompt = is_sentence(first) || first.starts_with('-') && rest.iter().any(|word| is_sentence(word));
    let mut kept = rest.to_vec();
    let message = match print_flag {
        _ if first == "exec" => format!("vis has no command `{}`", kept.remove(0)),
        Some(at) => format!("vis has no flag `{}`", kept.remove(at)),
        None if has_prompt || is_unquoted_prompt => "a prompt needs the command `turn` before it".to_owned(),
        None => return None,
    };
    let prompt: Vec<_> = kept.drain(..count_plain(&kept)).collect();
    let prompt = (!prompt.is_empty()).then(|| prompt.join(" "));
    let words = ["vis", "turn"].into_iter().chain(globals.iter().chain(&prompt).chain(&kept).map(String::as_str));
    let hint = format!("run this; `vis turn --help` lists its flags\n  {}", shell_words::join(words));
    Some(Error::new(Kind::Usage, message).with_hint(hint))
}

/// How many words come before the first flag.
fn count_plain(words: &[String]) -> usize {
    words.iter().take_while(|word| !word.starts_with('-')).count()
}

fn is_close(word: &str, command: &str) -> bool {
    let allowed = if word.len() > 4 { 2 } else { 1 };
    strsim::damerau_levenshtein(word, command) <= allowed || (word.len() > 2 && command.starts_with(word))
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
