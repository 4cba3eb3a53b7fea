//! Whether a value looks like a secret. The weaker its name is, the more the value has to show.

use std::path::Path;

use super::name::{Strength, words};

/// What people write where a password is wanted and nothing needs guarding.
const STAND_INS: &str = "password passwd pass secret postgres mysql mariadb mongo redis root admin guest user test dev \
                         example true false yes no on off none null x-oauth-basic ollama lm-studio";
/// A value of only these words, such as `jwt_secret_key`, is in source code as an identifier too.
const GENERIC_WORDS: &str = "SECRET PASSWORD KEY TOKEN API JWT AUTH APP MY CLIENT SESSION ACCESS REFRESH PRIVATE DB \
                             DEV TEST LOCAL";
const FILE_ENDINGS: &str = "json yaml yml toml ini conf txt xml pem key crt p8 p12 pfx jks keystore properties";
const UNITS: &str = "ms s sec second m min minute h hr hour d day w week month y year kb mb gb %";
/// Parts of a value that has yet to be filled in.
const PLACEHOLDERS: &str = "changeme change-me change_me your- your_ placeholder dummy no-key not-needed xxxx ****";
const MAX_WORD_LETTERS: usize = 11;
/// For a word of an identifier, where nothing else suggests a secret.
const MAX_TERM_LETTERS: usize = 15;
const MAX_NUMBER_DIGITS: usize = 15;

pub(super) fn is_secret(value: &str, strength: Strength) -> bool {
    if strength == Strength::None || is_stand_in(value) || is_location(value) || is_generic(value) {
        return false;
    }
    if strength < Strength::Strong && is_dotted_identifier(value) {
        return false;
    }
    match strength {
        Strength::None | Strength::Label => is_generated(value),
        Strength::Weak => !is_name(value, 3),
        // Three words make a passphrase.
        Strength::Strong | Strength::Password => !is_name(value, 2),
    }
}

/// Whether it is what a setting beside a secret holds: a number, a duration, a name, a class or an address.
pub(super) fn is_setting(value: &str, strength: Strength) -> bool {
    let is_address = value.contains("://") && !value.contains(['@', '=']) && !is_generated(value);
    // As in `authorization_code`, whose first word is too long for `is_word`.
    let is_long_word =
        |word: &str| word.len() <= MAX_TERM_LETTERS && word.bytes().all(|byte| byte.is_ascii_lowercase());
    let is_term = value.split_once(['_', '-']).is_some_and(|(first, last)| is_long_word(first) && is_long_word(last));
    !is_secret(value, strength) || is_term || is_quantity(value) || is_dotted_identifier(value) || is_address
}

/// Whether it is what people give a local server that asks for a key and checks none.
pub(super) fn is_dummy_key(value: &str) -> bool {
    is_stand_in(value) || is_generic(value) || (value.contains(char::is_alphabetic) && is_name(value, 2))
}

/// A path, a file's name, or a URL of only words and ports.
pub(super) fn is_location(value: &str) -> bool {
    let is_plain = |part: &str| {
        let letters = part.trim_end_matches(|it: char| it.is_ascii_digit());
        is_word(letters) && part.len() - letters.len() <= if letters.is_empty() { 5 } else { 2 }
    };
    let is_url = value.contains("://") && value.split([':', '/', '.', '-', '_']).all(is_plain);
    let is_file = value.rsplit_once('.').is_some_and(|(stem, ending)| {
        FILE_ENDINGS.split(' ').any(|it| it.eq_ignore_ascii_case(ending))
            && stem.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/._-~".contains(&byte))
    });
    is_url || is_file || is_path(value)
}

fn is_generic(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_alphabetic() || b"-_".contains(&byte))
        && words(value).split_whitespace().all(|word| GENERIC_WORDS.split(' ').any(|it| it == word))
}

/// As in `15minutes` and `1.5 GB`.
fn is_quantity(value: &str) -> bool {
    let unit = value.trim_start_matches(|it: char| it.is_ascii_digit() || it == '.');
    let is_unit = |word: &str| UNITS.split(' ').any(|it| it.eq_ignore_ascii_case(word));
    (1..=MAX_NUMBER_DIGITS).contains(&(value.len() - unit.len()))
        && (is_unit(unit.trim()) || unit.trim().strip_suffix('s').is_some_and(is_unit))
}

/// As in `users.CustomUser`. A token may have dots too, but not so few digits and capitals between them.
fn is_dotted_identifier(value: &str) -> bool {
    let is_identifier = |part: &str| {
        let count = |is_counted: fn(&u8) -> bool| part.bytes().filter(is_counted).count();
        part.starts_with(|it: char| it.is_ascii_alphabetic())
            && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            && count(u8::is_ascii_digit) <= 2
            && count(u8::is_ascii_uppercase) <= 2 + part.len() / 8
            && words(part).split_whitespace().all(|word| word.len() <= MAX_TERM_LETTERS)
    };
    value.contains('.') && value.split('.').all(is_identifier)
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
        || (PLACEHOLDERS.split(' ').any(|part| lower.contains(part)) && !is_generated(value))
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
    let lower = part.to_ascii_lowercase();
    // As in `supersecret`. By themselves these are words like any other.
    let says_secret = ["secret", "password"].iter().any(|word| lower.contains(word) && lower != *word);
    part.len() <= MAX_WORD_LETTERS
        && part.bytes().all(|byte| byte.is_ascii_alphabetic())
        && has_one_case
        && !says_secret
}
