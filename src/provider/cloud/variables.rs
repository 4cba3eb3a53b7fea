//! The variables that become a part of a cloud's host name or path.

use crate::protocol::{Error, Kind, Result};
use crate::settings::variable;

const MAX_LABEL_BYTES: usize = 63;

/// A part of a URL, such as a region, that a provider takes from the environment.
pub(super) struct UrlPart {
    pub provider: &'static str,
    pub what: &'static str,
    pub example: &'static str,
    pub is_valid: fn(&str) -> bool,
}

impl UrlPart {
    /// The value of the first of `names` that is set.
    pub fn read(&self, names: &[&str]) -> Result<String> {
        let Self { provider, what, example, is_valid } = self;
        match names.iter().find_map(|name| Some((name, variable(name)?))) {
            Some((_, value)) if is_valid(&value) => Ok(value),
            // The value is not quoted: a key may have been pasted there.
            Some((name, _)) => Err(Error::new(Kind::Usage, format!("{name} does not hold the name of a {what}"))
                .with_hint(format!("give the bare name, such as {example}"))),
            None => Err(Error::new(Kind::Usage, format!("no {what} is set for {provider}"))
                .with_hint(format!("set {} to a name such as {example}", names.join(" or ")))),
        }
    }
}

/// Whether `text` can stand between two dots of a host name.
pub(super) fn is_label(text: &str) -> bool {
    (1..=MAX_LABEL_BYTES).contains(&text.len())
        && !text.starts_with('-')
        && !text.ends_with('-')
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}

/// Unlike a host name, a signature and a path tell capitals apart.
pub(super) fn is_region(text: &str) -> bool {
    is_label(text) && !text.contains(char::is_uppercase)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(512))]

        #[test]
        fn a_label_cannot_lead_to_another_host(text in "[a-cA-C1./:@#?%\\\\。 -]{0,4}") {
            let url = url::Url::parse(&format!("https://{text}.cloud.invalid/v1"));
            let stays = url.is_ok_and(|url| {
                url.host_str() == Some(&format!("{}.cloud.invalid", text.to_lowercase())) && url.path() == "/v1"
            });
            prop_assert!(!is_label(&text) || (stays && !text.contains('.')));
        }
    }
}
