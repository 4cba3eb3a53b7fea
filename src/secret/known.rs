//! A secret whose value is known, and the forms in which text may hold it.

use std::ops::Range;

use memchr::memmem;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use super::value::{is_dummy_key, is_generated};

/// Replacing anything shorter would mangle ordinary text: `test` and `ollama` are common stand-in keys.
pub(super) const MIN_SECRET_BYTES: usize = 8;
/// A line of a secret that has several, such as a private key, is a secret by itself from this length.
const MIN_LINE_BYTES: usize = 20;
const RESERVED_IN_URLS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
/// The ways in which programs print a value.
const ESCAPES: [fn(&str) -> String; 7] = [
    str::to_owned,
    in_json_string,
    |text| utf8_percent_encode(text, RESERVED_IN_URLS).to_string(),
    // Bash's `export -p`, then its `printf %q`.
    |text| with_backslashes(text, "\"$`\\"),
    |text| with_backslashes(text, " !\"$&'()*,;<>?[\\]^`{|}"),
    // Single quotes, as bash and as dash write them.
    |text| text.replace('\'', r"'\''"),
    |text| text.replace('\'', r#"'"'"'"#),
];

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Secret {
    text: String,
    /// The part of `text` to replace. The rest is the context that tells a short password from a word.
    hidden: Range<usize>,
    /// One of vis's own keys, which is a secret even if a repository holds it.
    is_own: bool,
}

/// One form of a secret.
pub(super) struct Needle {
    pub finder: memmem::Finder<'static>,
    pub hidden: Range<usize>,
    /// The text that makes it a fixture if the repository holds it. None for one that never is.
    pub fixture: Option<String>,
}

impl Secret {
    /// None for a dummy key, which is an ordinary word wherever else it appears.
    pub fn own(value: &str) -> Option<Self> {
        (!is_dummy_key(value.trim())).then(|| Self { is_own: true, ..Self::new(value) })
    }

    pub(super) fn new(value: &str) -> Self {
        Self::between("", value.trim(), "")
    }

    pub(super) fn between(before: &str, value: &str, after: &str) -> Self {
        Self { text: [before, value, after].concat(), hidden: before.len()..before.len() + value.len(), is_own: false }
    }

    pub(super) fn value(&self) -> &str {
        &self.text[self.hidden.clone()]
    }

    pub(super) fn needles(&self) -> Vec<Needle> {
        let needle = |form: &str, hidden, fixture: &str| Needle {
            finder: memmem::Finder::new(form).into_owned(),
            hidden,
            fixture: (!self.is_own).then(|| fixture.to_owned()),
        };
        let text = self.text.as_str();
        if self.hidden.len() < text.len() {
            let (before, after) = (&text[..self.hidden.start], &text[self.hidden.end..]);
            let mut forms = Vec::new();
            for escape in ESCAPES {
                // The context is escaped too where it is itself a part of a value, as JSON in a variable is.
                forms.push((before.to_owned(), escape(self.value())));
                forms.push((escape(before), escape(self.value())));
            }
            forms.sort_unstable();
            forms.dedup();
            let in_context = |(before, value): (String, String)| {
                needle(&format!("{before}{value}{after}"), before.len()..before.len() + value.len(), text)
            };
            return forms.into_iter().map(in_context).collect();
        }
        if text.len() < MIN_SECRET_BYTES {
            return Vec::new();
        }
        let mut forms = Vec::from(ESCAPES.map(|escape| escape(text)));
        forms.sort_unstable();
        forms.dedup();
        let lines = text.lines().map(str::trim);
        let lines = lines.filter(|&line| line != text && line.len() >= MIN_LINE_BYTES && is_generated(line));
        let whole = forms.into_iter().map(|form| needle(&form, 0..form.len(), text));
        whole.chain(lines.map(|line| needle(line, 0..line.len(), line))).collect()
    }
}

fn in_json_string(text: &str) -> String {
    let quoted = Value::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

fn with_backslashes(text: &str, special: &str) -> String {
    text.chars().flat_map(|letter| special.contains(letter).then_some('\\').into_iter().chain([letter])).collect()
}

impl Needle {
    /// Where `bytes` end in a beginning of this needle.
    pub fn unfinished_in(&self, bytes: &[u8]) -> Option<usize> {
        let needle = self.finder.needle();
        let from = bytes.len().saturating_sub(needle.len() - 1);
        let mut starts = memchr::memchr_iter(needle[0], &bytes[from..]).map(|at| from + at);
        starts.find(|&at| needle.starts_with(&bytes[at..]))
    }
}
