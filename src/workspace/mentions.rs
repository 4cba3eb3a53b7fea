//! The `@path` mentions and the comments of a Markdown text.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

/// The paths after an `@` that begins a word, outside code and HTML. Many name no file, as `@types/node` does.
pub fn mentions(markdown: &str) -> Vec<String> {
    if !markdown.contains('@') {
        return Vec::new();
    }
    let is_literal = |event: &Event| {
        matches!(event, Event::Code(_) | Event::InlineHtml(_) | Event::Start(Tag::CodeBlock(_) | Tag::HtmlBlock))
    };
    let literal = ranges(markdown, is_literal);
    let begins_word = |at: usize| markdown[..at].chars().next_back().is_none_or(|it| it.is_whitespace() || it == '*');
    let is_prose =
        |at: &usize| !literal.get(literal.partition_point(|it| it.end <= *at)).is_some_and(|it| it.contains(at));
    let starts = markdown.match_indices('@').map(|(at, _)| at).filter(|at| begins_word(*at) && is_prose(at));
    starts.map(|at| path_at(&markdown[at + 1..])).filter(|path| !path.is_empty()).collect()
}

/// A backslash keeps a space in the path. A `#fragment` and the sentence's punctuation are no part of it.
fn path_at(text: &str) -> String {
    let is_end =
        |&(at, letter): &(usize, char)| "#*".contains(letter) || letter.is_whitespace() && !text[..at].ends_with('\\');
    let end = text.char_indices().find(is_end).map_or(text.len(), |(at, _)| at);
    text[..end].trim_end_matches(['.', ',', ';', ':', '!', '?', ')']).replace("\\ ", " ")
}

/// Without the HTML comments that stand on lines of their own.
pub(super) fn without_comments(markdown: &str) -> String {
    let mut text = markdown.to_owned();
    if markdown.contains("<!--") {
        for block in ranges(markdown, |event| matches!(event, Event::Start(Tag::HtmlBlock))).into_iter().rev() {
            let html = &markdown[block.clone()];
            if let Some((_, rest)) = html.split_once("-->").filter(|_| html.trim_start().starts_with("<!--")) {
                text.replace_range(block, rest.trim_start());
            }
        }
    }
    text
}

fn ranges(markdown: &str, is_wanted: impl Fn(&Event) -> bool) -> Vec<Range<usize>> {
    Parser::new(markdown).into_offset_iter().filter(|(event, _)| is_wanted(event)).map(|(_, range)| range).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_mention_begins_a_word_of_prose() {
        let text = "@a.md, (@no) `@no` x@no **@b_c.md** @d/e.md#part @f\\ g.md.\n```\n@no\n```\n<!-- @no -->\n- @~/h";
        assert_eq!(mentions(text), ["a.md", "b_c.md", "d/e.md", "f g.md", "~/h"]);
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn a_mention_and_its_line_are_kept_whatever_follows(rest in "(@|é|`|```|<!--|-->|\\\\| |\n|#|\\*){0,24}") {
            let text = format!("See @first.md\n\n{rest}");
            prop_assert_eq!(&mentions(&text)[0], "first.md");
            prop_assert!(without_comments(&text).starts_with("See @first.md\n"));
        }
    }
}
