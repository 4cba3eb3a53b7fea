//! Whether vis runs in CI, and text that GitHub's runner cannot take for a workflow command.

use std::borrow::Cow;

use crate::settings::variable;

/// The commands that the runner knows. It prints a line with any other name as it is.
const COMMANDS: [&str; 16] = [
    "add-mask",
    "add-matcher",
    "add-path",
    "debug",
    "echo",
    "endgroup",
    "error",
    "group",
    "internal-set-repo-path",
    "notice",
    "remove-matcher",
    "save-state",
    "set-env",
    "set-output",
    "stop-commands",
    "warning",
];

pub fn is_ci() -> bool {
    is_on("CI")
}

pub(super) fn is_github_actions() -> bool {
    is_on("GITHUB_ACTIONS")
}

fn is_on(name: &str) -> bool {
    variable(name).is_some_and(|value| value != "0" && !value.eq_ignore_ascii_case("false"))
}

/// The text, with its workflow commands defused if vis runs under GitHub Actions.
pub fn for_job_log(text: &str) -> Cow<'_, str> {
    if is_github_actions() { defuse(text) } else { text.into() }
}

/// Spells out the first character of each command. The spelling is JSON's, so JSON keeps its value. `text` must begin
/// at the start of a line, or else hold the whole of any command in it.
pub(super) fn defuse(text: &str) -> Cow<'_, str> {
    respell_commands(text, |byte| format!("\\u{byte:04x}"))
}

/// As [`defuse`], for a page that must show the same text.
pub fn defuse_html(html: &str) -> Cow<'_, str> {
    respell_commands(html, |byte| format!("&#{byte};"))
}

fn respell_commands(text: &str, spell: fn(u8) -> String) -> Cow<'_, str> {
    let (mut safe, mut done) = (String::new(), 0);
    for at in memchr::memchr2_iter(b':', b'#', text.as_bytes()) {
        let is_command = match (text[at..].strip_prefix("::"), text[at..].strip_prefix("##[")) {
            (Some(rest), _) => begins_with_name(rest, ':') && is_line_start(&text[..at]),
            (_, Some(rest)) => begins_with_name(rest, ']'),
            _ => false,
        };
        if is_command {
            safe += &text[done..at];
            safe += &spell(text.as_bytes()[at]);
            done = at + 1;
        }
    }
    if done == 0 { text.into() } else { (safe + &text[done..]).into() }
}

/// The runner ends a line at a lone CR too, skips white space, and drops a BOM at the start of a stream.
fn is_line_start(before: &str) -> bool {
    let is_line_end = |c| matches!(c, '\n' | '\r');
    let before = before.trim_end_matches(|c: char| !is_line_end(c) && (c.is_whitespace() || c == '\u{feff}'));
    before.is_empty() || before.ends_with(is_line_end)
}

/// A name ends at a space or at `closer`. The runner looks for those by the rules of a culture, which pass over
/// invisible characters, so only a visible ASCII character or the line's end shows that this is no name.
fn begins_with_name(text: &str, closer: char) -> bool {
    COMMANDS.iter().any(|name| {
        let mut given = text.chars();
        name.chars().all(|letter| given.next().is_some_and(|c| c.to_uppercase().eq([letter.to_ascii_uppercase()])))
            && given
                .next()
                .is_none_or(|next| next == closer || !(next.is_ascii_graphic() || matches!(next, '\n' | '\r')))
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;

    /// The commands that the runner would run, found the way it finds them.
    fn commands_in(output: &str) -> Vec<String> {
        let between = |rest: &str, closer: &str| {
            let name = rest.split_once(closer)?.0.split(' ').next()?.to_uppercase();
            COMMANDS.iter().any(|known| known.to_uppercase() == name).then_some(name)
        };
        let in_line = |line: &str| {
            let new_form = line.trim_start().strip_prefix("::").and_then(|rest| between(rest, "::"));
            new_form.or_else(|| between(line.split_once("##[")?.1, "]"))
        };
        output.strip_prefix('\u{feff}').unwrap_or(output).split(['\n', '\r']).filter_map(in_line).collect()
    }

    fn texts() -> impl Strategy<Value = String> {
        #[rustfmt::skip]
        const PIECES: &[&str] = &[
            "::", "::", "\n::", ":", "##[", "##[", "#", "[", "]", " ", "\t", "\n", "\r", "\r\n", "\u{a0}", "\u{85}",
            "\u{2028}", "\u{feff}", "\\", "\"", "std", "x", "é", " file=a", "ERROR", "Add-Mask]", "ſet-env::",
        ];
        let name = || prop::sample::select(&COMMANDS[..]);
        let piece = prop_oneof![
            6 => prop::sample::select(PIECES).prop_map(String::from),
            1 => name().prop_map(String::from),
            1 => name().prop_map(|name| format!("::{name}::")),
            1 => name().prop_map(|name| format!("##[{name}]")),
        ];
        prop::collection::vec(piece, 0..14).prop_map(|pieces| pieces.concat())
    }

    #[test]
    fn each_form_of_a_command_is_defused() {
        for (command, defused) in [
            ("::error::x", r"\u003a:error::x"),
            ("a\r \u{a0}::Add-Mask::x", "a\r \u{a0}\\u003a:Add-Mask::x"),
            ("\u{feff}::warning file=a,line=1::x", "\u{feff}\\u003a:warning file=a,line=1::x"),
            ("see ###[stop-commands]x", r"see #\u0023#[stop-commands]x"),
        ] {
            assert_eq!(commands_in(command).len(), 1, "{command}");
            assert_eq!(defuse(command), defused);
        }
    }

    #[test]
    fn what_only_looks_like_a_command_stays() {
        let text =
            "::std::move(x);\n  ::errors::x\nuse std::error::Error;\n::group(1)::x\n::error\n##[derive] #[error]";
        assert_eq!(defuse(text), text);
    }

    proptest! {
        #![proptest_config(crate::seeded(4000))]

        #[test]
        fn the_runner_finds_no_command_and_nothing_else_changes(text in texts()) {
            let safe = defuse(&text);
            prop_assert_eq!(commands_in(&safe), [""; 0]);
            prop_assert_eq!(&safe.replace("\\u003a", ":").replace("\\u0023", "#"), &text);
            prop_assert_eq!(commands_in(&defuse_html(&text)), [""; 0]);
        }

        #[test]
        fn json_keeps_its_value(key in texts(), text in texts()) {
            let value = json!({key: [text]});
            for json in [format!("{value}"), format!("{value:#}")] {
                let safe = defuse(&json);
                prop_assert_eq!(commands_in(&safe), [""; 0]);
                prop_assert_eq!(&serde_json::from_str::<Value>(&safe).unwrap(), &value);
            }
        }
    }
}
