//! A page's blocks and refs. CommonMark decides where fences, tables, headings and code spans are; the rest goes by line.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use regex::Regex;
use serde::Serialize;

static TASK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\s*[-*+]\s+\[([ xX])\](?:\s+|$)(.*)").expect("it is valid"));
static REF: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"!([A-Za-z_][\w-]*)::(#?[\w-]+)(?:::(\w+)(=?))?").expect("it is valid"));

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Block {
    Fence { kind: String, arg: String, body: String },
    Table { lines: Vec<String> },
    Heading { level: u8, text: String },
    Task { done: bool, text: String },
    Text { text: String },
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Ref {
    pub db: String,
    pub row: String,
    /// Empty where the ref is to a whole row.
    pub field: String,
    pub two_way: bool,
    pub token: String,
    #[serde(skip)]
    pub end: usize,
}

/// A page's blocks, each with its range of bytes.
pub fn parse(markdown: &str) -> Vec<(Range<usize>, Block)> {
    let markdown = &with_line_feeds(markdown);
    let (mut marked, mut blocks) = (marked_blocks(markdown), Vec::<(Range<usize>, Block)>::new());
    let (mut at, mut is_in_text) = (0, false);
    for line in markdown.split_inclusive('\n') {
        let range = at..at + line.len();
        at = range.end;
        if blocks.last().is_some_and(|(last, _)| last.end > range.start) {
            continue;
        }
        let line = line.trim_end();
        let found = marked.range(range.clone()).next().map(|(start, _)| *start).and_then(|start| marked.remove(&start));
        let found = found.map(|(end, block)| (range.start..end.max(range.end), block)).or_else(|| {
            TASK.captures(line).map(|task| (range.clone(), Block::Task { done: &task[1] != " ", text: task[2].into() }))
        });
        let was_in_text = std::mem::replace(&mut is_in_text, found.is_none() && !line.is_empty());
        match (found, blocks.last_mut()) {
            (Some(block), _) => blocks.push(block),
            _ if line.is_empty() => {}
            (None, Some((last, Block::Text { text }))) if was_in_text => {
                last.end = range.end;
                text.extend(["\n", line]);
            }
            _ => blocks.push((range, Block::Text { text: line.into() })),
        }
    }
    blocks
}

/// CommonMark ends a line at a lone carriage return too. No byte moves.
fn with_line_feeds(markdown: &str) -> String {
    markdown.split("\r\n").map(|piece| piece.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n")
}

/// The blocks that CommonMark finds, each with its end, by its start.
fn marked_blocks(markdown: &str) -> BTreeMap<usize, (usize, Block)> {
    let (mut marked, mut open_fence) = (BTreeMap::new(), None);
    for (event, range) in Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter() {
        let source = &markdown[range.clone()];
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => {
                let header = source.lines().next().unwrap_or_default().trim_start_matches(['`', '~']).trim();
                let (kind, arg) = header.split_once(char::is_whitespace).unwrap_or((header, ""));
                open_fence = Some((kind.to_owned(), arg.trim().to_owned(), String::new()));
            }
            Event::Text(text) => {
                if let Some((.., body)) = &mut open_fence {
                    body.push_str(&text);
                }
            }
            Event::End(TagEnd::CodeBlock) => {
                if let Some((kind, arg, body)) = open_fence.take() {
                    let body = body.strip_suffix('\n').unwrap_or(&body).into();
                    marked.insert(range.start, (range.end, Block::Fence { kind, arg, body }));
                }
            }
            Event::Start(Tag::Table(_)) => {
                let lines: Vec<_> = source.split_inclusive('\n').take_while(|line| line.contains('|')).collect();
                let end = range.start + lines.iter().map(|line| line.len()).sum::<usize>();
                let lines: Vec<_> =
                    lines.iter().map(|line| line.trim().trim_start_matches(['>', ' ']).to_owned()).collect();
                marked.extend((lines.len() >= 2).then_some((range.start, (end, Block::Table { lines }))));
            }
            Event::Start(Tag::Heading { level, .. }) if source.trim_end().lines().count() == 1 => {
                let text = source.trim().trim_start_matches('#');
                let text = Some(text.trim_end_matches('#')).filter(|open| open.ends_with([' ', '\t'])).unwrap_or(text);
                marked
                    .insert(range.start, (range.end, Block::Heading { level: level as u8, text: text.trim().into() }));
            }
            _ => {}
        }
    }
    marked
}

/// The refs outside of code.
pub fn refs(markdown: &str) -> Vec<Ref> {
    let markdown = &with_line_feeds(markdown);
    let is_code =
        |event: &Event| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))));
    let events = Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter();
    let code: BTreeMap<_, _> =
        events.filter(|(event, _)| is_code(event)).map(|(_, range)| (range.start, range.end)).collect();
    let read = |found: regex::Captures| {
        let (whole, part) =
            (found.get(0)?, |place| found.get(place).map_or(String::new(), |it| it.as_str().to_owned()));
        let is_in_code = code.range(..=whole.start()).next_back().is_some_and(|(_, end)| whole.start() < *end);
        (!is_in_code).then(|| Ref {
            db: part(1),
            row: part(2),
            field: part(3),
            two_way: part(4) == "=",
            token: part(0),
            end: whole.end(),
        })
    };
    REF.captures_iter(markdown).filter_map(read).collect()
}

/// `\|` is a bar in a cell.
pub fn cells(line: &str) -> Vec<String> {
    let line = line.trim().replace("\\|", "\0");
    let line = line.strip_prefix('|').unwrap_or(&line);
    line.strip_suffix('|').unwrap_or(line).split('|').map(|cell| cell.trim().replace('\0', "|")).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn written(block: &Block) -> String {
        match block {
            Block::Fence { kind, arg, body } => format!("````{kind} {arg}\n{body}\n````"),
            Block::Table { lines } => lines.join("\n"),
            Block::Heading { level, text } => format!("{} {text}", "#".repeat((*level).into())),
            Block::Task { done, text } => format!("- [{}] {text}", if *done { 'x' } else { ' ' }),
            Block::Text { text } => text.clone(),
        }
    }

    fn block() -> impl Strategy<Value = Block> {
        const WORDS: &str = "[a-zé]{1,5}( [a-z*_]{1,5}){0,2}";
        prop_oneof![
            ("[a-z-]{1,6}", WORDS, "((```|# a|- \\[x] b|\\|c\\|)\n){0,3}z")
                .prop_map(|(kind, arg, body)| Block::Fence { kind, arg, body }),
            WORDS.prop_map(|cell| Block::Table { lines: vec!["|a|b|".into(), "|-|-|".into(), format!("|{cell}|")] }),
            (1..7u8, WORDS).prop_map(|(level, text)| Block::Heading { level, text }),
            (any::<bool>(), WORDS).prop_map(|(done, text)| Block::Task { done, text }),
            (WORDS, WORDS).prop_map(|(one, two)| Block::Text { text: format!("{one}\n{two}") }),
        ]
    }

    #[test]
    fn a_lone_carriage_return_ends_a_line() {
        let blocks: Vec<_> = parse("a|b\n-|-\n1|2\r\rafter\r# Title\rlast").iter().map(|it| written(&it.1)).collect();
        assert_eq!(blocks, ["a|b\n-|-\n1|2", "after", "# Title", "last"]);
    }

    proptest! {
        #![proptest_config(crate::seeded(500))]

        #[test]
        fn blocks_are_read_as_they_were_written(blocks in prop::collection::vec(block(), 0..8)) {
            let page = blocks.iter().map(written).collect::<Vec<_>>().join("\n\n");
            prop_assert_eq!(parse(&page).into_iter().map(|(_, block)| block).collect::<Vec<_>>(), blocks);
        }

        #[test]
        fn any_page_is_covered_once_and_in_order(page in "(```|~~~|\n|\n\n|#|> |- |\\[x] |\\||-|=|`|    |é|!a::#b::c=|<p>|\t){0,40}") {
            let mut at = 0;
            for (range, _) in parse(&page) {
                prop_assert!(at <= range.start && page[at..range.start].trim().is_empty());
                at = range.end;
            }
            prop_assert!(page[at..].trim().is_empty());
            prop_assert!(refs(&page).iter().all(|it| page[..it.end].ends_with(&it.token)));
        }
    }
}
