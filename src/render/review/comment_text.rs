//! A model's Markdown, written anew so that it does nothing on a forge.
//!
//! Paragraphs, lists and code come through. Mentions, quick actions, HTML, images and links with a label do not, and no
//! block is left open to swallow what follows.

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Parser, Tag, TagEnd};

use crate::render::markdown_text::{code_span, fenced};
use crate::render::words::{escape_controls, one_line};

/// Invisible. A forge looks for mentions and quick actions in the rendered text, so a backslash or an entity would not do.
const WORD_JOINER: char = '\u{2060}';

pub fn prose(markdown: &str) -> String {
    let (markdown, mut writer) = (escape_controls(markdown), Writer::default());
    let (mut block, mut links, mut numbers) = (None::<(String, String)>, Vec::new(), Vec::new());
    for event in Parser::new(&markdown) {
        match (event, &mut block) {
            (Event::Text(text), Some((_, code))) => code.push_str(&text),
            (Event::End(TagEnd::CodeBlock), Some((language, code))) => {
                writer.break_lines(2);
                writer.0 += &code_block(language, code);
                writer.break_lines(2);
                block = None;
            }
            (Event::Start(Tag::CodeBlock(kind)), _) => block = Some((language(&kind), String::new())),
            (Event::Text(text) | Event::Html(text) | Event::InlineHtml(text), _) => writer.text(&text),
            (Event::Code(code), _) => writer.code(&code),
            (Event::SoftBreak | Event::HardBreak, _) => writer.break_lines(1),
            (Event::Start(Tag::List(first)), _) => numbers.push(first),
            (Event::Start(Tag::Item), _) => {
                writer.break_lines(1);
                let number = numbers.last_mut().and_then(|next| next.replace((*next)? + 1));
                writer.0 += &number.map_or("- ".into(), |number| format!("{number}. "));
            }
            (Event::End(TagEnd::List(_)), _) => {
                numbers.pop();
                writer.break_lines(2);
            }
            (Event::Start(Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. }), _) => {
                links.push((!matches!(link_type, LinkType::Autolink | LinkType::Email)).then_some(dest_url));
            }
            (Event::End(TagEnd::Link | TagEnd::Image), _) => {
                links.pop().flatten().inspect(|address| writer.text(&format!(" ({address})")));
            }
            (Event::End(TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::HtmlBlock), _) => writer.break_lines(2),
            _ => {}
        }
    }
    writer.0.trim_end().to_owned()
}

/// For the middle of a line. What stands between backticks stays code.
pub fn inline(text: &str) -> String {
    let (line, mut writer) = (one_line(text, usize::MAX), Writer::default());
    if line.matches('`').count() % 2 == 1 {
        writer.text(&line);
        return writer.0;
    }
    for (index, piece) in line.split('`').enumerate() {
        if index % 2 == 0 { writer.text(piece) } else { writer.code(piece) }
    }
    writer.0
}

/// Bots, and older versions of GitLab, take a line that starts with `/` for a command even in code. A block that has
/// one is indented by a space, which Markdown takes off again.
pub fn code_block(language: &str, code: &str) -> String {
    let block = fenced(language, code);
    let is_command = |line: &str| line.strip_prefix('/').is_some_and(|rest| rest.starts_with(char::is_alphabetic));
    if block.lines().any(is_command) { format!(" {}", block.replace('\n', "\n ")) } else { block }
}

/// Only a plain name. A forge applies a `suggestion`, and draws a diagram, which can load an image.
fn language(kind: &CodeBlockKind) -> String {
    let CodeBlockKind::Fenced(info) = kind else { return String::new() };
    let name = info.split_whitespace().next().unwrap_or_default().to_lowercase();
    let is_active = ["suggestion", "mermaid", "plantuml", "kroki", "math", "glql", "geojson", "topojson", "stl"];
    if name.chars().all(|c| c.is_ascii_alphanumeric()) && !is_active.contains(&&*name) { name } else { String::new() }
}

#[derive(Default)]
struct Writer(String);

impl Writer {
    fn line(&self) -> &str {
        self.0.rsplit('\n').next().unwrap_or_default()
    }

    fn break_lines(&mut self, count: usize) {
        if !self.0.is_empty() {
            let present = self.0.len() - self.0.trim_end_matches('\n').len();
            self.0 += &"\n".repeat(count.saturating_sub(present));
        }
    }

    fn text(&mut self, text: &str) {
        // An entity has become the character that it stands for.
        let text = escape_controls(text);
        let mut chars = text.chars().peekable();
        while let Some(c) = chars.next() {
            let is_first = self.0.is_empty() || self.0.ends_with('\n');
            let is_in_word =
                self.0.ends_with(char::is_alphanumeric) && chars.peek().is_some_and(|it| it.is_alphanumeric());
            match c {
                '\n' => self.break_lines(1),
                _ if c.is_whitespace() && is_first => {}
                '@' => self.0.extend(['@', WORD_JOINER]),
                '/' if is_first => self.0.extend([WORD_JOINER, '/']),
                // A bare address takes a backslash in as a part of itself, and ends at a `<`.
                '<' => self.0 += "&lt;",
                '&' => self.0 += "&amp;",
                '_' if is_in_word => self.0.push(c),
                _ if "\\`*_[]>|~$".contains(c) || is_first && c.is_ascii_punctuation() => self.0.extend(['\\', c]),
                _ => self.0.push(c),
            }
        }
    }

    fn code(&mut self, code: &str) {
        // A bare address runs on through a backtick, and two spans that touch would be read as one.
        let word = self.line().rsplit(' ').next().unwrap_or_default();
        if word.contains("://") || word.contains("www.") || word.ends_with('`') {
            self.0.push(' ');
        }
        self.0 += &code_span(code);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn what_a_reviewer_writes_comes_through() {
        let written = "A `@property` in snake_case.\n\n1. one\n2. two\n\n```python\n@cache\ndef f(): ...\n```\n\nEnd.";
        assert_eq!(prose(written), written);
        assert_eq!(prose("**See** [this](https://example.com/a_b)"), "See this (https://example.com/a_b)");
        assert_eq!(prose("http://a.b/<img src=x?>"), "http://a.b/&lt;img src=x?\\>");
        assert_eq!(prose("a\n\\/merge"), "a\n\u{2060}/merge");
        assert_eq!(inline("`a<b` and\n*c*"), "`a<b` and \\*c\\*");
    }

    proptest! {
        #![proptest_config(crate::seeded(5000))]

        #[test]
        fn nothing_mentions_commands_or_stays_open(
            pieces in prop::collection::vec(prop::sample::select(vec![
                "@a", "&#64;a", "\\@a", "@", "a", "/merge", "&#47;merge", "&#10;", "&#13;", "\n", "\n\n", "\r", " ", "    ", "\t",
                "`", "``", "```", "````", "~~~", "suggestion", "\\", "*", "_", "- ", "1. ", "> ", "# ", "<b>", "<!--", "-->",
                "[", "](", ")", "![", "]: x", "http://a.b/",
            ]), 0..24),
        ) {
            let given = pieces.concat();
            for text in [prose(&given), inline(&given)] {
                prop_assert!(!text.lines().any(|line| line.starts_with("/merge")), "{text:?}");
                let followed = format!("{text}\n\n***");
                let (mut shown, mut is_code, mut last) = (String::new(), false, None);
                for event in Parser::new(&followed) {
                    match &event {
                        Event::Start(Tag::CodeBlock(kind)) => {
                            prop_assert_ne!(kind, &CodeBlockKind::Fenced("suggestion".into()));
                            is_code = true;
                        }
                        Event::End(TagEnd::CodeBlock) => is_code = false,
                        Event::Text(piece) if !is_code => shown += piece,
                        Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. } | Tag::Link { .. }) => {
                            prop_assert!(false, "{text:?}");
                        }
                        _ => {}
                    }
                    last = Some(event);
                }
                prop_assert!(!shown.contains("@a"), "{text:?}");
                prop_assert_eq!(last, Some(Event::Rule));
            }
        }
    }
}
