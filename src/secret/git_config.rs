//! The secrets in an entry of git's configuration.

use super::Secret;
use super::assignment::{embedded_in, in_assignment};
use super::name::{Strength, strength};
use super::value::is_secret;

/// `key` is as git prints it. It may hold a URL itself, as `url.BASE.insteadOf` does.
pub fn in_git_entry(key: &str, value: &str) -> Vec<Secret> {
    let name = key.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
    let strength = if name == "smtppass" { Strength::Password } else { strength(&name) };
    let mut found = [embedded_in(key), in_assignment(&format!("{name}="), value, strength)].concat();
    if name == "extraheader" {
        found.extend(in_header(value));
    }
    found
}

fn in_header(header: &str) -> Option<Secret> {
    let (name, value) = header.split_once(':')?;
    let is_credential = ["authorization", "cookie"].iter().any(|word| name.to_ascii_lowercase().contains(word));
    let strength = if is_credential { Strength::Strong } else { strength(name).max(Strength::Label) };
    // The scheme before a credential is no secret, and says what the header is.
    let credential = value.split_whitespace().last()?;
    is_secret(credential, strength).then(|| Secret::new(credential))
}

/// The file of `credential.helper=store`, which has a URL on each line.
pub fn in_git_credentials(text: &str) -> Vec<Secret> {
    text.lines().flat_map(embedded_in).collect()
}
