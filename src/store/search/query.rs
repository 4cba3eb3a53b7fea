//! What a person searches for, and the place in a text where it is found.

use std::ops::Range;

use super::camel_case::{BOUNDARY, for_each_part};
use super::words::{for_each_word, spaced_words};
use crate::protocol::{Error, Kind, Result};

const MAX_WORDS: usize = 256;
const CHARS_BEFORE: usize = 40;
const SNIPPET_CHARS: usize = 160;

/// Phrases that must all be found. What is written without a space, such as `src/main.rs`, is one.
#[derive(Debug)]
pub struct Query {
    phrases: Vec<Phrase>,
}

#[derive(Debug)]
struct Phrase {
    words: Vec<String>,
    /// The parts of a lone name in camel case. Found in a row, as inside a longer name, they match too.
    parts: Vec<String>,
}

impl Phrase {
    fn parse(text: &str) -> Self {
        let words: Vec<_> = spaced_words(text).split_terminator(' ').map(str::to_owned).collect();
        let mut parts = Vec::new();
        if words.len() == 1 {
            for_each_word(text, |_, span| for_each_part(text, span, |part, _| parts.push(part.to_owned())));
        }
        Self { words, parts }
    }

    /// The runs of words of which one must be found.
    fn forms(&self) -> impl Iterator<Item = &Vec<String>> {
        [&self.words, &self.parts].into_iter().filter(|form| !form.is_empty())
    }

    fn expression(&self) -> String {
        let forms: Vec<_> = self.forms().map(|words| format!("\"{}\"", words.join(" "))).collect();
        if self.parts.is_empty() { forms.concat() } else { format!("({})", forms.join(" OR ")) }
    }
}

impl Query {
    /// A pair of double quotes is the only syntax.
    pub fn parse(text: &str) -> Result<Self> {
        let pieces: Vec<_> = text.split(['"', '“', '”']).collect();
        let phrases = pieces.iter().enumerate().flat_map(|(index, &piece)| {
            let is_quoted = index % 2 == 1 && index + 1 < pieces.len();
            piece.split(move |c: char| !is_quoted && c.is_whitespace())
        });
        let phrases: Vec<_> = phrases.map(Phrase::parse).filter(|phrase| !phrase.words.is_empty()).collect();
        if phrases.iter().map(|phrase| phrase.words.len()).sum::<usize>() > MAX_WORDS {
            return Err(Error::new(Kind::InputTooLarge, format!("a query has at most {MAX_WORDS} words"))
                .with_hint("search for a few of the rarest"));
        }
        Ok(Self { phrases })
    }

    /// In FTS5's syntax; None if there is no word to look for. No word holds a quote.
    pub(super) fn expression(&self) -> Option<String> {
        let quoted: Vec<_> = self.phrases.iter().map(Phrase::expression).collect();
        (!quoted.is_empty()).then(|| quoted.join(" AND "))
    }

    /// One line from around the first of the phrases in `text`, or else from its start.
    pub fn snippet(&self, text: &str) -> String {
        self.snippet_with_lead(text, CHARS_BEFORE)
    }

    /// A snippet that has no more than about `chars_before` ahead of the phrase.
    pub fn snippet_with_lead(&self, text: &str, chars_before: usize) -> String {
        let found = self.first_match(text).unwrap_or(0..0);
        let start = text[..found.start]
            .char_indices()
            .nth_back(chars_before)
            .map_or(0, |(earliest, _)| earliest + text[earliest..found.start].find(char::is_whitespace).unwrap_or(0));
        let end = text[start..].char_indices().nth(SNIPPET_CHARS).map_or(text.len(), |(length, _)| {
            let (earliest, latest_end) = (found.end.min(start + length), start + length);
            let space = text[earliest..latest_end].rfind(char::is_whitespace).map(|space| earliest + space);
            space.filter(|space| latest_end - space < CHARS_BEFORE).unwrap_or(latest_end)
        });
        let cut = |rest: &str| if rest.trim().is_empty() { "" } else { "…" };
        let line = text[start..end].split_whitespace().collect::<Vec<_>>().join(" ");
        format!("{}{line}{}", cut(&text[..start]), cut(&text[end..]))
    }

    fn first_match(&self, text: &str) -> Option<Range<usize>> {
        let among_parts = || {
            self.first_among(|take| {
                for_each_word(text, |_, span| {
                    take(BOUNDARY, span.clone());
                    for_each_part(text, span, &mut *take);
                });
            })
        };
        self.first_among(|take| for_each_word(text, take)).or_else(among_parts)
    }

    /// `walk` calls its argument with each word and its place.
    fn first_among(&self, walk: impl FnOnce(&mut dyn FnMut(&str, Range<usize>))) -> Option<Range<usize>> {
        let phrases: Vec<_> = self.phrases.iter().flat_map(Phrase::forms).collect();
        let known: Vec<&str> = phrases.iter().copied().flatten().map(String::as_str).collect();
        // The query's words that came last, with no other between them, and where each began.
        let mut run: Vec<(&str, usize)> = Vec::new();
        let mut found = None;
        walk(&mut |word, span| {
            let Some(&word) = known.iter().find(|&&known| found.is_none() && known == word) else {
                return run.clear();
            };
            run.push((word, span.start));
            found = phrases.iter().find_map(|&phrase| {
                let latest = &run[run.len().checked_sub(phrase.len())?..];
                latest.iter().map(|(word, _)| word).eq(phrase).then(|| latest[0].1..span.end)
            });
        });
        found
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Query;
    use crate::protocol::{Session, new_id};
    use crate::store::{SessionFilter, Store};

    fn sessions_found(title: &str, query: &str) -> usize {
        let store = Store::in_memory().unwrap();
        store.insert_session(&Session { id: new_id(), title: title.into(), ..Session::default() }).unwrap();
        store.search(&Query::parse(query).unwrap(), &SessionFilter::default(), None, None).unwrap().len()
    }

    #[test]
    fn only_a_closed_pair_of_quotes_makes_a_phrase() {
        let expression = |text| Query::parse(text).unwrap().expression();
        assert_eq!(expression(r#"a "b c" d-e "f g"#).unwrap(), r#""a" AND "b c" AND "d e" AND "f" AND "g""#);
        assert_eq!(expression(r#"" * ( "#), None);
    }

    #[test]
    fn a_snippet_is_one_line_cut_at_words_around_the_phrase() {
        let text = format!("red {}a\nRed  Fox {}", "early ".repeat(50), "late ".repeat(50));
        let snippet = Query::parse("\"red fox\"").unwrap().snippet(&text);
        assert!(snippet.starts_with("…early ") && snippet.ends_with(" late…"), "{snippet}");
        assert!(snippet.contains("early a Red Fox late"), "{snippet}");
    }

    proptest! {
        #![proptest_config(crate::seeded(200))]

        #[test]
        fn no_query_is_an_error(query in r#"(["*^:(){}+\-\x00 ]|AND|OR|NOT|NEAR|(?s:.)){0,12}"#, text in "(?s:.){0,300}") {
            prop_assert!(sessions_found(&text, &query) <= 1);
            prop_assert!(Query::parse(&query).unwrap().snippet(&text).chars().count() <= 162);
        }

        #[test]
        fn a_name_is_found_whole_and_by_each_run_of_its_parts(
            parts in prop::collection::vec("[A-ZÉ][a-zé]{2,8}", 2..6),
            from in 0..6_usize,
            count in 1..4_usize,
        ) {
            let text = format!("{}{} end", "… ".repeat(100), parts.concat());
            let run = parts.iter().skip(from % parts.len()).take(count).cloned().collect::<String>();
            for query in [run, parts.concat().to_lowercase(), format!("\"{} end\"", parts.concat())] {
                prop_assert_eq!(sessions_found(&text, &query), 1);
                prop_assert!(Query::parse(&query).unwrap().snippet(&text).contains(&parts.concat()));
            }
        }

        #[test]
        fn a_stored_word_is_found_and_shown(before in "(?s:.){0,80}", word in r"[\p{Lu}\p{Ll}\p{Han}\p{Nd}&&[\p{L}\p{N}]]{1,12}", after in "(?s:.){0,80}") {
            let text = format!("{before} {word} {after}");
            prop_assert_eq!(sessions_found(&text, &word), 1);
            prop_assert_eq!(sessions_found(&text, &word.to_uppercase()), 1);
            prop_assert_eq!(sessions_found(&Query::parse(&word).unwrap().snippet(&text), &word), 1);
        }
    }
}
