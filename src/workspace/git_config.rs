//! Which entries of a git configuration file run commands, and undoing changes to just those.
//!
//! This has its own parser of git's grammar, because libgit2's does not do the job. That one opens whatever a file
//! includes, and a turn may have written the file. It also gives no byte ranges, which are needed to revert single
//! entries and leave the rest of the file as it is.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

pub(super) const MAX_BYTES: usize = 16 << 20;

const RUNNING_SECTIONS: [&str; 7] = ["include", "includeif", "pager", "filter", "hook", "protocol", "instaweb"];
/// Keys with these names run a command in any section. So do all names that end in `command` or `cmd`.
const RUNNING_NAMES: &str = "hookspath fsmonitor pager editor askpass gitproxy helper driver textconv external program \
                             path difffilter uploadpack receivepack packobjectshook recentobjectshook vcs templatedir \
                             smtpserver tunnel browser viewer tool guitool";
/// An alias for another subcommand may run a command through its options, as `rebase -x` does.
const PLAIN_SUBCOMMANDS: &str = "add blame branch checkout cherry-pick commit diff log merge reset restore show stash \
                                 status switch tag";

#[derive(Debug)]
struct ConfigEntry {
    /// As git prints it: `section.subsection.name`.
    key: String,
    value: Vec<u8>,
    header: Range<usize>,
    /// From the name to the end of the value, without the line end.
    text: Range<usize>,
}

impl ConfigEntry {
    fn runs_command(&self, is_ours: &dyn Fn(&Path) -> bool) -> bool {
        let (section, name) = (self.key.split('.').next().unwrap_or(""), self.key.rsplit('.').next().unwrap_or(""));
        let is_among = |words: &str, wanted: &[u8]| words.split(' ').any(|word| word.as_bytes() == wanted);
        match (section, name) {
            ("alias", _) => !is_among(PLAIN_SUBCOMMANDS, self.value.split(|&byte| byte == b' ').next().unwrap_or(b"")),
            ("submodule", _) => self.value.starts_with(b"!"),
            // A checkout would then write files anywhere.
            ("core", "worktree") => !is_ours(OsStr::from_bytes(&self.value).as_ref()),
            _ => {
                RUNNING_SECTIONS.contains(&section)
                    || is_among(RUNNING_NAMES, name.as_bytes())
                    || name.ends_with("command")
                    || name.ends_with("cmd")
            }
        }
    }
}

/// Each key and its value. None from a file that git would refuse.
pub(super) fn entries(config: &[u8]) -> impl Iterator<Item = (String, String)> {
    parse(config).into_iter().flatten().map(|entry| (entry.key, String::from_utf8_lossy(&entry.value).into_owned()))
}

/// The value of `core.worktree`.
pub(super) fn worktree(config: &[u8]) -> Option<PathBuf> {
    let entry = parse(config)?.into_iter().rfind(|entry| entry.key == "core.worktree")?;
    Some(OsStr::from_bytes(&entry.value).into())
}

/// `new` with its command-running keys as they are in `old`, and which those are. None if none differs.
/// What cannot be read is reverted whole. `is_ours` says whether a path from the git folder is writable.
pub(super) fn revert(
    old: &[u8],
    new: Option<&[u8]>,
    is_ours: &dyn Fn(&Path) -> bool,
) -> Option<(Vec<u8>, Vec<String>)> {
    let (Some(before), Some(new), Some(after)) = (parse(old), new, new.and_then(parse)) else {
        return Some((old.to_owned(), vec![]));
    };
    let keys = changed_keys(&before, &after, is_ours);
    if keys.is_empty() {
        return None;
    }
    let others = |entries| pairs(entries, |entry| !keys.contains(&entry.key));
    if others(&before) == others(&after) {
        return Some((old.to_owned(), keys));
    }
    let mut mended = new.to_owned();
    for entry in after.iter().rev().filter(|entry| keys.contains(&entry.key)) {
        mended.drain(entry.text.clone());
    }
    for entry in before.iter().filter(|entry| keys.contains(&entry.key)) {
        mended.extend([b"\n", &old[entry.header.clone()], b"\n\t", &old[entry.text.clone()], b"\n"].concat());
    }
    let is_sound = parse(&mended).is_some_and(|entries| changed_keys(&before, &entries, is_ours).is_empty());
    Some((if is_sound { mended } else { old.to_owned() }, keys))
}

fn changed_keys(before: &[ConfigEntry], after: &[ConfigEntry], is_ours: &dyn Fn(&Path) -> bool) -> Vec<String> {
    let running = before.iter().chain(after).filter(|entry| entry.runs_command(is_ours));
    let mut keys: BTreeSet<_> = running.map(|entry| &entry.key).collect();
    keys.retain(|&key| pairs(before, |entry| entry.key == *key) != pairs(after, |entry| entry.key == *key));
    keys.into_iter().cloned().collect()
}

fn pairs(entries: &[ConfigEntry], is_wanted: impl Fn(&ConfigEntry) -> bool) -> Vec<(&str, &[u8])> {
    entries.iter().filter(|entry| is_wanted(entry)).map(|entry| (&entry.key[..], &entry.value[..])).collect()
}

/// None for what git would refuse, and for a NUL, at which git would cut a key short.
fn parse(bytes: &[u8]) -> Option<Vec<ConfigEntry>> {
    let mut reader = ConfigReader { bytes, at: if bytes.starts_with("\u{FEFF}".as_bytes()) { 3 } else { 0 } };
    let (mut entries, mut section, mut header) = (vec![], String::new(), 0..0);
    while let Some(byte) = reader.peek() {
        let start = reader.at;
        match byte {
            b' ' | b'\t' | b'\r' | b'\n' => reader.at += 1,
            b'#' | b';' => _ = reader.take_while(|byte| byte != b'\n'),
            b'[' => {
                section = reader.section()?;
                header = start..reader.at;
            }
            _ if byte.is_ascii_alphabetic() => {
                let name = reader.take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'-').to_ascii_lowercase();
                let (key, value) = (format!("{section}.{}", name.escape_ascii()), reader.value()?);
                entries.push(ConfigEntry { key, value, header: header.clone(), text: start..reader.at });
            }
            _ => return None,
        }
    }
    (!bytes.contains(&0)).then_some(entries)
}

struct ConfigReader<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> ConfigReader<'a> {
    /// CRLF reads as LF.
    fn peek(&self) -> Option<u8> {
        if self.bytes[self.at..].starts_with(b"\r\n") { Some(b'\n') } else { self.bytes.get(self.at).copied() }
    }

    fn next(&mut self) -> Option<u8> {
        let byte = self.peek()?;
        self.at += if byte == self.bytes[self.at] { 1 } else { 2 };
        Some(byte)
    }

    fn next_in_line(&mut self) -> Option<u8> {
        self.peek().filter(|&byte| byte != b'\n').and_then(|_| self.next())
    }

    fn take_while(&mut self, is_wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        let start = self.at;
        while self.peek().is_some_and(&is_wanted) {
            self.next();
        }
        &self.bytes[start..self.at]
    }

    fn section(&mut self) -> Option<String> {
        self.next();
        let mut name =
            self.take_while(|byte| byte.is_ascii_alphanumeric() || b"-.".contains(&byte)).to_ascii_lowercase();
        if !self.take_while(is_blank).is_empty() {
            self.next().filter(|&byte| byte == b'"')?;
            name.push(b'.');
            loop {
                match self.next_in_line()? {
                    b'"' => break,
                    b'\\' => name.push(self.next_in_line()?),
                    byte => name.push(byte),
                }
            }
        }
        (self.next()? == b']').then(|| name.escape_ascii().to_string())
    }

    fn value(&mut self) -> Option<Vec<u8>> {
        self.take_while(is_blank);
        let (mut value, mut is_quoted) = (vec![], false);
        if self.next_in_line().is_some_and(|byte| byte != b'=') {
            return None;
        }
        while let Some(byte) = self.next_in_line() {
            match byte {
                b'"' => is_quoted = !is_quoted,
                b'#' | b';' if !is_quoted => _ = self.take_while(|byte| byte != b'\n'),
                b'\\' => match self.next().unwrap_or(b'\n') {
                    b'\n' => {}
                    escaped => value.push(b"\t\x08\n\\\""[b"tbn\\\"".iter().position(|&known| known == escaped)?]),
                },
                _ => value.push(byte),
            }
        }
        (!is_quoted).then(|| value.trim_ascii().to_owned())
    }
}

fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r')
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const PIECES: &[&str] = &[
        "[core]",
        "[CORE]\n",
        "[user]\n",
        "[diff \"a\\\"]\"]",
        "[diff.b]\r\n",
        "pager = one",
        "Pager=two\n",
        "name = x\n",
        "textconv = \"a;b\"\n",
        "name\n",
        "\n",
        "\r\n",
        "\r",
        " ",
        "\\\n",
        "\\",
        "\"",
        "# ",
        ";",
    ];

    fn config() -> impl Strategy<Value = Vec<u8>> {
        prop::collection::vec(prop::sample::select(PIECES), 0..10)
            .prop_map(|pieces| format!("[core]{}", pieces.concat()).into())
    }

    /// The command-running entries as the real git reads them. None if it refuses the file.
    fn as_git_reads(config: &[u8]) -> Option<Vec<String>> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, config).unwrap();
        let git = std::process::Command::new("git").args(["config", "-lz", "-f"]).arg(file.path()).output().unwrap();
        let listed = String::from_utf8(git.stdout).unwrap();
        let key = |entry: &str| entry.lines().next().unwrap_or("").to_owned();
        let running =
            listed.split('\0').filter(|entry| key(entry).ends_with(".pager") || key(entry).ends_with(".textconv"));
        let mut running: Vec<_> = running.map(|entry| entry.replace(char::is_whitespace, "")).collect();
        running.sort();
        git.status.success().then_some(running)
    }

    proptest! {
        #![proptest_config(crate::seeded(150))]

        #[test]
        fn git_finds_the_old_commands_in_a_reverted_file(old in config(), new in config()) {
            let reverted = revert(&old, Some(&new), &|_| true).map_or(new, |(bytes, _)| bytes);
            if let (Some(before), Some(after)) = (as_git_reads(&old), as_git_reads(&reverted)) {
                prop_assert_eq!(before, after);
            }
        }
    }
}
