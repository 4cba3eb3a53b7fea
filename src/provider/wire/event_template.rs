//! Most events of a stream differ from the one before only in their text. Comparing is far faster than parsing.

use std::ops::Range;

/// An event, and where the content of one of its JSON strings is.
#[derive(Default)]
pub struct EventTemplate {
    event: Vec<u8>,
    text_range: Option<Range<usize>>,
}

impl EventTemplate {
    /// Makes `event` the template. `text` is its string as parsed: unless that is a slice of `event`, nothing will match.
    pub fn learn(&mut self, event: &[u8], text: Option<&str>) {
        self.text_range = text.and_then(|text| {
            let start = event.element_offset(text.as_bytes().first()?)?;
            Some(start..start + text.len())
        });
        self.event.clear();
        if self.text_range.is_some() {
            self.event.extend_from_slice(event);
        }
    }

    /// The text of `event`, if it has no escapes and all the bytes around it equal the template's.
    pub fn text_in<'a>(&self, event: &'a [u8]) -> Option<&'a str> {
        let text_range = self.text_range.as_ref()?;
        let text = event.strip_prefix(&self.event[..text_range.start])?.strip_suffix(&self.event[text_range.end..])?;
        let is_plain = !text.is_empty() && text.iter().all(|byte| !matches!(byte, b'"' | b'\\'));
        std::str::from_utf8(text).ok().filter(|_| is_plain)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_text_between_the_same_bytes_fits() {
        let (event, mut template) = (r#"{"a":"x","b":"y"}"#, EventTemplate::default());
        template.learn(event.as_bytes(), Some(&event[6..7]));
        assert_eq!(template.text_in(r#"{"a":"né","b":"y"}"#.as_bytes()), Some("né"));
        for other in
            [r#"{"a":"x","b":"z"}"#, r#"{"a":"x","c":"x","b":"y"}"#, r#"{"a":"\n","b":"y"}"#, r#"{"a":","b":"y"}"#]
        {
            assert_eq!(template.text_in(other.as_bytes()), None, "{other}");
        }
        template.learn(event.as_bytes(), Some("x"));
        assert_eq!(template.text_in(event.as_bytes()), None);
    }
}
