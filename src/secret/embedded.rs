//! Credentials inside a longer value: a URL, a connection string or an HTTP header.

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;

use super::Secret;
use super::known::MIN_SECRET_BYTES;
use super::name::{Strength, strength};
use super::value::{is_generated, is_location, is_secret, is_stand_in};

/// Anything shorter is a switch or a count, as in `ASK_PASS=1`.
const MIN_PASSWORD_BYTES: usize = 4;

pub(super) fn credentials_in(text: &str) -> Vec<Secret> {
    [in_urls(text), in_parameters(text), in_authorization(text)].concat()
}

/// A password that is too short or too ordinary to be replaced everywhere is replaced only in its context.
fn password(before: &str, value: &str, after: &str) -> Option<Secret> {
    if value.len() >= MIN_SECRET_BYTES && is_secret(value, Strength::Password) {
        return Some(Secret::new(value));
    }
    is_worth_hiding(value).then(|| Secret::between(before, value, after))
}

/// Whether `value` is worth replacing where the context says that it is a secret.
pub(super) fn is_worth_hiding(value: &str) -> bool {
    value.len() >= MIN_PASSWORD_BYTES && !is_stand_in(value) && !is_location(value) && !value.starts_with('/')
}

fn decoded(value: &str) -> String {
    percent_decode_str(value).decode_utf8_lossy().into_owned()
}

/// `scheme://user:password@host`, `scheme://token@host`, and Go's `user:password@tcp(host)`.
fn in_urls(text: &str) -> Vec<Secret> {
    let of_urls = text.split("://").skip(1).flat_map(|rest| [user_info(rest), long_user_info(rest)]).flatten();
    let of_go = text.split_once("@tcp(").or_else(|| text.split_once("@unix(")).map(|(info, _)| info);
    let mut found = Vec::new();
    for info in of_urls.chain(of_go.filter(|info| !info.contains("://"))) {
        let (user, given) = info.split_once(':').unwrap_or((info, ""));
        if is_stand_in(given) {
            found.extend(is_generated(user).then(|| Secret::new(user)));
        } else if given != user {
            found.extend(password(&format!("{user}:"), given, "@"));
            found
                .extend(Some(decoded(given)).filter(|it| is_secret(it, Strength::Password)).map(|it| Secret::new(&it)));
        }
    }
    found
}

/// What precedes the host, given what follows `://`. People leave `@`, `/` and `#` in a password unescaped.
fn user_info(rest: &str) -> Option<&str> {
    let url = rest.split(char::is_whitespace).next()?;
    let authority = url.split(['/', '?']).next()?;
    if let Some((info, _)) = authority.rsplit_once('@') {
        return Some(info);
    }
    let is_host = authority.rsplit_once(':').is_none_or(|(_, port)| port.parse::<u16>().is_ok());
    url.split_once('@').map(|(info, _)| info).filter(|_| !is_host && !authority.starts_with('['))
}

/// The reading up to the last `@`, for a password whose start looks like a port (`app:123/x@db`) or ends in what
/// looks like a host (`app:a@b/c@db`). A path or a query may have an `@` too, but then follows a real host.
fn long_user_info(rest: &str) -> Option<&str> {
    let (info, _) = rest.split(|it: char| it.is_whitespace() || it == '"').next()?.rsplit_once('@')?;
    let (authority, path) = info.split_once(['/', '?'])?;
    let host = authority.rsplit('@').next()?.split(':').next()?;
    let has_domain = host.rsplit_once('.').is_some_and(|(_, last)| {
        last.bytes().all(|byte| byte.is_ascii_lowercase()) || last.bytes().all(|byte| byte.is_ascii_digit())
    });
    let is_host = has_domain || host == "localhost" || host.starts_with('[');
    let has_query = info.split_once('?').is_some_and(|(_, query)| query.contains('='));
    let is_password = authority.contains(':') && is_secret(info.split_once(':')?.1, Strength::Password);
    // As in `registry:5000/shop@sha256` and `npm:8443/@scope`.
    let is_plain = !authority.contains('@') && path.bytes().all(|it| it.is_ascii_lowercase() || b"/-_.".contains(&it));
    (is_password && !is_host && !has_query && !is_plain && !path.ends_with('/')).then_some(info)
}

/// `name=value` in a query, in `Server=db;Password=…`, in `host=db password=…`, or among options.
fn in_parameters(text: &str) -> Vec<Secret> {
    let mut found = Vec::new();
    for (at, _) in text.match_indices('=') {
        let before = text[..at].trim_end();
        let start = before.trim_end_matches(|it: char| it.is_ascii_alphanumeric() || "_-".contains(it)).len();
        let name = &before[start..];
        let strength = match name.to_ascii_lowercase().as_str() {
            "pwd" => Strength::Password,
            "sig" | "signature" => Strength::Label,
            // A variable may hold any text, such as a commit message with `key=attrgetter("id")` in it.
            _ if strength(name) == Strength::Weak => Strength::Label,
            _ => strength(name),
        };
        if strength == Strength::None {
            continue;
        }
        let rest = text[at + 1..].trim_start();
        let ends: &[char] = match rest.chars().next() {
            Some('"') => &['"'],
            Some('\'') => &['\''],
            Some('{') => &['}'],
            _ if before[..start].trim_end().ends_with(';') => &[';'],
            _ => &[';', '&', ' ', '\n', '"', '\''],
        };
        let rest = rest.strip_prefix(['"', '\'', '{']).unwrap_or(rest);
        let value = rest.split(ends).next().unwrap_or_default();
        if strength == Strength::Password {
            found.extend(password(&text[start..text.len() - rest.len()], value, ""));
        }
        if is_secret(value, strength) {
            found.extend([Secret::new(value), Secret::new(&decoded(value))]);
        }
    }
    found
}

/// `Bearer TOKEN` and the like. `Basic` gives its password too.
fn in_authorization(text: &str) -> Vec<Secret> {
    let words: Vec<_> = text.split([' ', '\t', '\'', '"', ':', '=']).filter(|word| !word.is_empty()).collect();
    let mut found = Vec::new();
    for (place, pair) in words.windows(2).enumerate() {
        // Prose has these words too: "fix token authentication".
        let is_header = words[..place].last().is_some_and(|word| word.to_ascii_lowercase().ends_with("authorization"));
        let strength = if is_header { Strength::Strong } else { Strength::Label };
        let (scheme, credential) = (pair[0].to_ascii_lowercase(), pair[1]);
        if scheme == "basic" {
            let padded = format!("{credential}{}", "=".repeat(credential.len().wrapping_neg() % 4));
            let plain = BASE64_STANDARD.decode(&padded).ok().and_then(|bytes| String::from_utf8(bytes).ok());
            if let Some((user, given)) = plain.as_ref().and_then(|plain| plain.split_once(':')) {
                found.extend([Secret::new(&padded), Secret::new(credential)]);
                found.extend(password(&format!("{user}:"), given, ""));
                found.extend(is_generated(user).then(|| Secret::new(user)));
            }
        } else if (scheme == "bearer" || scheme == "token") && is_secret(credential, strength) {
            found.push(Secret::new(credential));
        }
    }
    found
}
