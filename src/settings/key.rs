//! The name of one setting, and how what people write is matched to a declared pattern.

use std::fmt;

/// The parts of a dotted key. A part may itself hold dots, as a model's id does.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key(pub(super) Vec<String>);

impl Key {
    /// Reads it as TOML does, and takes any other text as parts with dots between them.
    pub(super) fn parse(text: &str) -> Self {
        Self(match toml_edit::Key::parse(text) {
            Ok(parts) => parts.iter().map(|part| part.get().to_owned()).collect(),
            Err(_) => text.split('.').map(str::to_owned).collect(),
        })
    }

    pub fn parts(&self) -> &[String] {
        &self.0
    }

    /// `foo.bar_baz` is also the variable `VIS_FOO_BAR_BAZ`.
    pub(super) fn variable(&self) -> String {
        format!("VIS_{}", as_in_variable(&self.0.join("_")))
    }

    /// As comparing with [`Self::variable`], which it builds only for a name of the right length.
    pub(super) fn has_variable(&self, name: &str) -> bool {
        let length: usize = self.0.iter().map(|part| part.chars().count() + 1).sum();
        name.len() == "VIS".len() + length && name == self.variable()
    }

    /// The key in its one right spelling, if it is one of `pattern`.
    pub(super) fn matching(&self, pattern: &str) -> Option<Self> {
        if pattern.split('.').count() != self.0.len() {
            return None;
        }
        let spell = |(declared, given): (&str, &String)| match declared {
            "NAME" | "HEADER" => Some(given.to_lowercase()),
            _ if is_placeholder(declared) => Some(given.clone()),
            _ => is_same_word(declared, given).then(|| declared.to_owned()),
        };
        pattern.split('.').zip(&self.0).map(spell).collect::<Option<_>>().map(Self)
    }

    /// The key as it would be had the name at `placeholder`, which has dots in it, been quoted.
    pub(super) fn quoting(&self, pattern: &str, placeholder: &str) -> Option<Self> {
        let start = pattern.split('.').position(|part| part == placeholder)?;
        let end = start + self.0.len().checked_sub(pattern.split('.').count())?;
        let mut parts = self.0.clone();
        parts.splice(start..=end, [self.0[start..=end].join(".")]);
        Self(parts).matching(pattern)
    }

    /// `pattern`, with this key's names where it has placeholders.
    pub(super) fn filling(&self, pattern: &str) -> Self {
        let fill = |(place, part)| self.0.get(place).filter(|_| is_placeholder(part)).map_or(part, String::as_str);
        Self(pattern.split('.').enumerate().map(fill).map(str::to_owned).collect())
    }
}

/// As TOML writes it.
impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts: Vec<_> = self.0.iter().map(|part| toml_edit::Key::new(part).to_string()).collect();
        f.write_str(&parts.join("."))
    }
}

pub(super) fn is_placeholder(part: &str) -> bool {
    part.starts_with(|first: char| first.is_ascii_uppercase())
}

/// Letter case does not count, and a hyphen may stand for an underscore.
fn is_same_word(declared: &str, given: &str) -> bool {
    let fold = |byte: u8| if byte == b'-' { b'_' } else { byte.to_ascii_lowercase() };
    declared.bytes().eq(given.bytes().map(fold))
}

pub fn as_in_variable(name: &str) -> String {
    name.chars().map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_uppercase() } else { '_' }).collect()
}
