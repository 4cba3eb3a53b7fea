//! How strongly the name of a variable or a setting says that it holds a secret.

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Strength {
    /// `PORT`, and facts about a secret such as `TOKEN_URL`.
    None,
    /// Mostly an identifier: `SONAR_PROJECT_KEY`, `CACHE_KEY`.
    Label,
    /// Either: `DEPLOY_KEY`, `AUTH`.
    Weak,
    /// `GITHUB_TOKEN`, `API_KEY`.
    Strong,
    /// A person may have chosen the value: `DB_PASSWORD`.
    Password,
}

/// These count even at the end of a longer word, as in `PGPASSWORD` and `AUTHTOKEN`.
const PASSWORD_ENDINGS: [&str; 4] = ["PASSWORD", "PASSWORDS", "PASSWD", "PASSPHRASE"];
const STRONG_ENDINGS: [&str; 5] = ["TOKEN", "SECRET", "SECRETS", "CREDENTIAL", "CREDENTIALS"];
/// These count only on their own: not `MONKEY` or `PATH`.
const WEAK_WORDS: [&str; 7] = ["KEY", "KEYS", "PAT", "AUTH", "CREDS", "JWT", "WEBHOOK"];
/// What `KEY` follows, with or without a separator, in a strong name.
const SECRET_KEYS: [&str; 5] = ["API", "ACCESS", "SECRET", "PRIVATE", "AUTH"];
/// What `KEY` follows in a label.
const LABEL_KEYS: [&str; 14] = [
    "PROJECT",
    "CACHE",
    "PARTITION",
    "SORT",
    "FOREIGN",
    "OBJECT",
    "ISSUE",
    "SPACE",
    "PLAN",
    "BUILD",
    "JOB",
    "IDEMPOTENCY",
    "PUBLIC",
    "PUBLISHABLE",
];
/// A last word that makes it a fact about a secret, as in `TOKEN_URL` and `KEY_FILE`.
const DESCRIPTIONS: [&str; 12] =
    ["FILE", "PATH", "DIR", "SOCK", "URL", "ENDPOINT", "TYPE", "MODE", "LIMIT", "LENGTH", "TTL", "ENABLED"];
/// A last word that mostly makes it a setting beside a secret, as in `SECRET_NAME` and `JWT_ISSUER`.
const SETTINGS: &str = "NAME HEADER METHOD PROVIDER ALGORITHM ISSUER AUDIENCE DOMAIN HOST USER USERNAME EMAIL PREFIX ARN \
                        REGION BACKEND DRIVER SCOPE SCOPES URI REALM HASHER STORE POLICY VERSION ALG ALGO SCHEME";
/// Last words that only say which of several secrets it is, as in `DB_PASSWORD_PROD`.
const QUALIFIERS: &str = "PROD PRODUCTION LIVE STAGING STAGE DEV DEVELOPMENT TEST QA CI LOCAL OLD NEW ADMIN ROOT RO RW \
                          PRIMARY SECONDARY REPLICA VALUE BASE URL";
/// Words of a name whose value may look random and still be meant for all to see.
const PUBLIC_WORDS: [&str; 12] =
    ["ID", "UUID", "SHA", "COMMIT", "DIGEST", "VERSION", "TAG", "NAME", "HOST", "BUCKET", "IMAGE", "PUBLIC"];

/// Whole words count, so `TOKENIZERS_PARALLELISM`, `MAX_TOKENS` and `KEYBOARD` have none.
pub(super) fn strength(name: &str) -> Strength {
    // Git refuses to run if one of its numbered keys, which name settings, is missing.
    if name.starts_with("GIT_CONFIG_KEY_") {
        return Strength::None;
    }
    let words = words(name);
    let words: Vec<_> = words.split_whitespace().collect();
    if words.last().is_some_and(|last| DESCRIPTIONS.contains(last)) && !words.contains(&"WEBHOOK") {
        return Strength::None;
    }
    // `PWD` and `OLDPWD` are folders; `MYSQL_PWD` is a password.
    if matches!(words[..], [_, .., "PWD"]) {
        return Strength::Password;
    }
    let previous = [""].into_iter().chain(words.iter().copied());
    let strengths = words.iter().zip(previous).map(|(word, previous)| word_strength(word, previous));
    let strongest = strengths.max().unwrap_or(Strength::None);
    let is_setting = || !words.contains(&"WEBHOOK") && SETTINGS.split(' ').any(|word| words.last() == Some(&word));
    if strongest > Strength::Label && is_setting() { Strength::Label } else { strongest }
}

/// `ACCESS_TOKEN` names a secret, while `ACCESS_TOKEN_EXPIRE_MINUTES` may only be about one.
pub(super) fn ends_in_secret_word(name: &str) -> bool {
    let words = words(name);
    let is_qualifier = |word: &&str| word.len() == 1 || QUALIFIERS.split(' ').any(|it| it == *word);
    let last = words.split_whitespace().rev().find(|word| !is_qualifier(word));
    last.is_some_and(|last| last == "PWD" || word_strength(last, "") > Strength::None)
}

/// Whether the value says how to get a secret, as in `KEY_COMMAND` and `KEY_VARIABLE`.
pub(super) fn names_a_source(name: &str) -> bool {
    matches!(words(name).split_whitespace().next_back(), Some("COMMAND" | "CMD" | "VARIABLE"))
}

fn word_strength(word: &str, previous: &str) -> Strength {
    let ends_with = |word: &str, endings: &[&str]| endings.iter().any(|ending| word.ends_with(ending));
    let qualifier = if word == "KEY" { Some(previous) } else { word.strip_suffix("KEY") };
    if word == "PASS" || ends_with(word, &PASSWORD_ENDINGS) {
        Strength::Password
    } else if ends_with(word, &STRONG_ENDINGS) || qualifier.is_some_and(|it| ends_with(it, &SECRET_KEYS)) {
        Strength::Strong
    } else if word == "KEY" && LABEL_KEYS.contains(&previous) {
        Strength::Label
    } else if WEAK_WORDS.contains(&word) {
        Strength::Weak
    } else {
        Strength::None
    }
}

pub(super) fn is_public_name(name: &str) -> bool {
    words(name).split_whitespace().any(|word| PUBLIC_WORDS.contains(&word) || DESCRIPTIONS.contains(&word))
}

/// In capitals, with a space for whatever is no letter and at the humps of `camelCase`.
pub(super) fn words(name: &str) -> String {
    let (mut spaced, mut previous) = (String::with_capacity(name.len()), ' ');
    for letter in name.chars() {
        if previous.is_ascii_lowercase() && letter.is_ascii_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_ascii_alphabetic() { letter.to_ascii_uppercase() } else { ' ' });
        previous = letter;
    }
    spaced
}
