//! The variables that commands get: vis's own, less its secrets.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::sync::LazyLock;

use crate::protocol::Level;

type Names = Box<dyn FnOnce() -> Vec<String> + Send>;

pub struct Environment {
    provider_keys: LazyLock<Vec<String>, Names>,
    passed: Vec<String>,
}

impl Environment {
    /// No command gets a provider's key; which those are is asked only when one runs. Secrets named
    /// in `passed` get through at every level.
    pub fn new(provider_keys: impl FnOnce() -> Vec<String> + Send + 'static, passed: Vec<String>) -> Self {
        Self { provider_keys: LazyLock::new(Box::new(provider_keys)), passed }
    }

    pub fn variables(&self, level: Level) -> BTreeMap<OsString, OsString> {
        let is_withheld = |name: String| {
            self.provider_keys.contains(&name)
                || (level < Level::All && is_secret_name(&name) && !self.passed.contains(&name))
        };
        std::env::vars_os().filter(|(name, _)| !is_withheld(name.to_string_lossy().into_owned())).collect()
    }
}

/// Words that make a secret even at the end of a longer one, as in `PGPASSWORD` and `AUTHTOKEN`.
const ENDINGS: [&str; 14] = [
    "TOKEN",
    "SECRET",
    "SECRETS",
    "PASSWORD",
    "PASSWORDS",
    "PASSWD",
    "PASSPHRASE",
    "CREDENTIAL",
    "CREDENTIALS",
    "APIKEY",
    "ACCESSKEY",
    "SECRETKEY",
    "PRIVATEKEY",
    "AUTHKEY",
];
/// Words that do so only on their own: not `MONKEY`, `BYPASS` or `PATH`.
const WORDS: [&str; 8] = ["KEY", "KEYS", "PASS", "PAT", "AUTH", "CREDS", "JWT", "WEBHOOK"];
/// A last word that makes it a fact about a secret, as in `TOKEN_URL` and `KEY_FILE`.
const DESCRIPTIONS: [&str; 12] =
    ["FILE", "PATH", "DIR", "SOCK", "URL", "ENDPOINT", "TYPE", "MODE", "LIMIT", "LENGTH", "TTL", "ENABLED"];

/// Whether a variable is named like a token, secret, password or key. Whole words count, so
/// `TOKENIZERS_PARALLELISM`, `MAX_TOKENS` and `KEYBOARD` are not.
pub fn is_secret_name(name: &str) -> bool {
    // Git refuses to run if one of its numbered keys, which name settings, is missing.
    if name.starts_with("GIT_CONFIG_KEY_") {
        return false;
    }
    let words = words(name);
    let has = |wanted: &str| words.iter().any(|word| word == wanted);
    let is_description = words.last().is_some_and(|last| DESCRIPTIONS.contains(&last.as_str())) && !has("WEBHOOK");
    let is_telling = |word: &String| WORDS.contains(&word.as_str()) || ENDINGS.iter().any(|end| word.ends_with(end));
    // `PWD` and `OLDPWD` are folders; `MYSQL_PWD` is a password.
    let is_password = words.len() > 1 && words.last().is_some_and(|last| last == "PWD");
    is_password || (words.iter().any(is_telling) && !is_description)
}

/// In capitals, split at whatever is no letter and at the humps of `camelCase`.
fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut previous) = (String::new(), ' ');
    for letter in name.chars() {
        if previous.is_ascii_lowercase() && letter.is_ascii_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_ascii_alphabetic() { letter.to_ascii_uppercase() } else { ' ' });
        previous = letter;
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::is_secret_name;

    #[test]
    fn secrets_are_told_from_their_lookalikes() {
        let secrets = "GITHUB_TOKEN AWS_SECRET_ACCESS_KEY PGPASSWORD MYSQL_PWD DB_PASS npm_config__authToken api_key \
                       TOKEN2 SECRET_KEY_BASE AZURE_PAT MY_APIKEY DOCKER_AUTH_CONFIG SLACK_WEBHOOK_URL myKey";
        let others = "TOKENIZERS_PARALLELISM KEYBOARD KEYMAP MONKEY PWD OLDPWD PATH MAX_TOKENS GIT_ASKPASS BYPASS \
                      SSH_AUTH_SOCK GIT_AUTHOR_NAME XAUTHORITY GIT_CONFIG_KEY_0 TLS_KEY_FILE OAUTH_TOKEN_URL SECRETARY";
        for (names, expected) in [(secrets, true), (others, false)] {
            names.split_whitespace().for_each(|name| assert_eq!(is_secret_name(name), expected, "{name}"));
        }
    }
}
