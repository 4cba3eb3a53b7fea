//! The blocks and refs of a page.

use vis::fuzzing::notebook::{Block, cells, parse, refs};

pub fn check(bytes: &[u8]) {
    // A page with a NUL is refused before it is parsed.
    let page = String::from_utf8_lossy(bytes).replace('\0', "");
    let mut at = 0;
    for (range, block) in parse(&page) {
        assert!(at <= range.start && range.start < range.end, "{block:?} is out of order");
        assert_eq!(page[at..range.start].trim(), "", "this is in no block");
        at = range.end;
        let source = &page[range];
        match &block {
            Block::Table { lines } => assert!(lines.len() >= 2 && lines.iter().all(|line| !cells(line).is_empty())),
            Block::Heading { level, text } => assert!((1..=6).contains(level) && source.contains(text)),
            Block::Task { text, .. } => assert!(source.contains(text)),
            Block::Fence { kind, arg, .. } => assert!(source.contains(kind) && source.contains(arg)),
            Block::Text { text } => assert!(text.split_whitespace().eq(source.split_whitespace()), "{text:?}"),
        }
    }
    assert_eq!(page[at..].trim(), "", "this is in no block");
    for found in refs(&page) {
        assert!(page[..found.end].ends_with(&found.token));
        let alone = refs(&found.token).pop().expect("a ref is one by itself too");
        assert_eq!((alone.db, alone.row, alone.field), (found.db, found.row, found.field));
    }
}
