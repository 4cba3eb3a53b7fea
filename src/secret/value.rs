//! Whether a value looks like a secret. The weaker its name is, the more the value has to show.

use std::path::Path;

use super::name::Strength;

/// What people write where a password is wanted and nothing needs guarding.
const STAND_INS: &str = "password passwd pass secret postgres mysql mariadb mongo redis root admin guest user test dev \
                         example true false yes no on off none null x-oauth-basic";
/// Parts of a value that has yet to be filled in.
const PLACEHOLDERS: [&str; 8] = ["changeme", "change-me", "change_me", "your-", "your_", "placeholder", "xxxx", "****"];
const MAX_WORD_LETTERS: usize = 11;
const MAX_NUMBER_DIGITS: usize = 15;

pub(super) fn is_secret(value: &str, strength: Strength) -> bool {
    if strength == Strength::None || is_stand_in(value) || is_path(value) {
        return false;
    }
    match strength {
        Strength::None | Strength::Label => is_generated(value),
        Strength::Weak => !is_name(value, 3),
        // Three words make a passphrase.
        Strength::Strong | Strength::Password => !is_name(value, 2),
    }
}

/// Whether it is empty, a customary password, a placeholder, or a reference to a value that is elsewhere.
pub(super) fn is_stand_in(value: &str) -> bool {
    let lower = value.to_lowercase();
    let is_variable = |name: &str| name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    value.is_empty()
        || value == super::MARK
        || STAND_INS.split(' ').any(|word| word == lower)
        || value.strip_prefix('$').is_some_and(|rest| rest.starts_with(['{', '(']) || is_variable(rest))
        || (value.starts_with('<') && value.ends_with('>'))
        || (PLACEHOLDERS.iter().any(|part| lower.contains(part)) && !is_generated(value))
}

/// Whether a part of it looks random: letters and digits in a jumble, or more of them than any word has.
pub(super) fn is_generated(value: &str) -> bool {
    uuid::Uuid::try_parse(value).is_ok()
        || value.as_bytes().split(|byte| !byte.is_ascii_alphanumeric()).any(|run| {
            let is_jump = |pair: &&[u8]| {
                pair[0].is_ascii_digit() != pair[1].is_ascii_digit()
                    || (pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
            };
            let jumps = run.windows(2).filter(is_jump).count();
            match run.len() {
                ..12 => false,
                12..20 => jumps * 4 >= run.len(),
                20..32 => jumps * 4 >= run.len() || (jumps > 0 && run.iter().any(u8::is_ascii_digit)),
                _ => true,
            }
        })
}

/// Base64 has slashes too, so a path that does not exist must not look random.
fn is_path(value: &str) -> bool {
    let has_start = ["/", "./", "../", "~/"].iter().any(|start| value.starts_with(start));
    let is_plain = value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/._-~".contains(&byte));
    let has_extension = value.contains('/') && Path::new(value).extension().is_some();
    (has_start && Path::new(value).exists()) || ((has_start || has_extension) && is_plain && !is_generated(value))
}

/// A number, a host, or up to `max_words` words, as in `shop-backend` and `eu-west-1`.
fn is_name(value: &str, max_words: usize) -> bool {
    let value = value.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(value, |(host, _)| host);
    let parts = value.split(['-', '_', '.', '/', ':', ' ']);
    let is_number = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    if parts.clone().all(is_number) {
        return value.bytes().filter(u8::is_ascii_digit).count() <= MAX_NUMBER_DIGITS;
    }
    // As in `node-20` and `api-v2`. A longer number beside a word is how people make up a key.
    let is_version = |part: &str| part.len() <= 3 && is_number(part.trim_start_matches('v'));
    let words: Vec<_> = parts.clone().filter(|part| !is_version(part)).collect();
    // The last part of a host is shorter than most words.
    let is_host = value.rsplit_once('.').is_some_and(|(_, last)| last.len() <= 3) && !value.contains(' ');
    words.iter().all(|word| is_word(word)) && (is_host || (words.len() <= max_words && parts.count() <= max_words + 2))
}

fn is_word(part: &str) -> bool {
    let has_one_case = part.bytes().skip(1).all(|byte| byte.is_ascii_lowercase())
        || part.bytes().all(|byte| byte.is_ascii_uppercase());
    let says_secret = ["secret", "passw"].iter().any(|word| part.to_ascii_lowercase().contains(word));
    part.len() <= MAX_WORD_LETTERS
        && part.bytes().all(|byte| byte.is_ascii_alphabetic())
        && has_one_case
        && !says_secret
}
