//! The parts of names such as `SignatureExpired`, which are found by each part as well as whole.

use std::ops::Range;

use super::words::{MAX_WORD_BYTES, for_each_word};

/// Stands before the parts of each name, so that no phrase runs from one name into another. No query has this word.
pub(super) const BOUNDARY: &str = "·";

/// Calls `take` with each part of the word that `span` is in `text`, if that has several.
pub(super) fn for_each_part(text: &str, span: Range<usize>, mut take: impl FnMut(&str, Range<usize>)) {
    let starts = part_starts(&text[span.clone()]);
    if starts.is_empty() {
        return;
    }
    let mut start = span.start;
    for end in starts.into_iter().map(|at| span.start + at).chain([span.end]) {
        for_each_word(&text[start..end], |part, within| take(part, start + within.start..start + within.end));
        start = end;
    }
}

/// Where each part but the first begins: at a capital after a small letter, or at the last of a run of capitals and
/// digits, as in `HTTPServer` and `Utf8Error`. The `s` of a plural stays with its capitals, as in `parseURLs`.
fn part_starts(word: &str) -> Vec<usize> {
    let has_no_capital_inside = word.bytes().skip(1).all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase());
    if has_no_capital_inside || word.len() > 2 * MAX_WORD_BYTES {
        return Vec::new();
    }
    let letters: Vec<_> = word.char_indices().collect();
    let is_small = |index: usize| letters.get(index).is_some_and(|(_, letter)| letter.is_lowercase());
    let ends_plural = |index: usize| match &letters[index..] {
        // As in `XMLIsValid`.
        [(_, 'I' | 'A'), _, _, ..] => false,
        [_, (_, 's'), ..] => letters[index - 1].1.is_uppercase() && !is_small(index + 2),
        _ => false,
    };
    let begins_part = |&index: &usize| {
        letters[index].1.is_uppercase() && (is_small(index - 1) || (is_small(index + 1) && !ends_plural(index)))
    };
    let starts: Vec<_> = (1..letters.len()).filter(begins_part).map(|index| letters[index].0).collect();
    // Base64 and keys fall into many short pieces, which would only swell the index.
    let is_random = starts.len() >= 5 && letters.len() < 3 * (starts.len() + 1);
    if is_random { Vec::new() } else { starts }
}
