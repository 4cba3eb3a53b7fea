//! Most events of a stream differ from the one before only in their text. Comparing is far faster than parsing.

use std::ops::Range;

/// An event, and where the content of one of its JSON strings is.
#[derive(Default)]
pub struct Mould {
    event: Vec<u8>,
    gap: Option<Range<usize>>,
}

impl Mould {
    /// `text` is the string as it was parsed. Nothing fits unless that is a slice of `event`.
    pub fn cast(&mut self, event: &[u8], text: Option<&str>) {
        self.gap = text.and_then(|text| {
            let start = event.element_offset(text.as_bytes().first()?)?;
            Some(start..start + text.len())
        });
        self.event.clear();
        self.event.extend(self.gap.as_ref().map_or(&[][..], |_| event));
    }

    /// What `event` has in the gap, if it is otherwise the same and that is text without escapes.
    pub fn text_in<'a>(&self, event: &'a [u8]) -> Option<&'a str> {
        let gap = self.gap.as_ref()?;
        let text = event.strip_prefix(&self.event[..gap.start])?.strip_suffix(&self.event[gap.end..])?;
        let is_plain = !text.is_empty() && text.iter().all(|byte| !matches!(byte, b'"' | b'\\'));
        std::str::from_utf8(text).ok().filter(|_| is_plain)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_text_between_the_same_bytes_fits() {
        let (event, mut mould) = (r#"{"a":"x","b":"y"}"#, Mould::default());
        mould.cast(event.as_bytes(), Some(&event[6..7]));
        assert_eq!(mould.text_in(r#"{"a":"né","b":"y"}"#.as_bytes()), Some("né"));
        for other in
            [r#"{"a":"x","b":"z"}"#, r#"{"a":"x","c":"x","b":"y"}"#, r#"{"a":"\n","b":"y"}"#, r#"{"a":","b":"y"}"#]
        {
            assert_eq!(mould.text_in(other.as_bytes()), None, "{other}");
        }
        mould.cast(event.as_bytes(), Some("x"));
        assert_eq!(mould.text_in(event.as_bytes()), None);
    }
}
