//! Whatever is stored, in whichever field, a page keeps its shape and holds nothing active.

use std::sync::LazyLock;

use proptest::prelude::*;
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag};
use regex::Regex;

use super::{escape_controls, page_session, page_start, session_markdown};
use crate::protocol::*;
use crate::session::Document;

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "<script>alert(1)</script>", "<img src=x onerror=alert(1)>", "<svg onload=alert(1)>", "</pre>", "</title>", "<!--",
    "-->", "<div>", "<pre>", "<?", "[a](javascript:alert(1))", "[a](JAVA&#83;CRIPT:x)", "[a](data:text/html,x)",
    "<javascript:x>", "![a](https://example.com/x.png)", "[![a](http://a.example)](http://b.example)", "<a@example.com>",
    "[a](https://example.com/\"onclick=x 'title')", "[r]: javascript:x", "[r]", "[", "]", "(", ")", "!", "<", ">", "\"",
    "'", "&", "&lt;", "&#27;", "\\", "`", "```", "````", "```diff", "~~~", "\n", "\n\n", "\r", "\t", "    ", " ", "> ",
    "- ", "1. ", "# ", "---", "*", "|a|b|\n|-:|:-:|\n", "|", "\x1b[2J", "\0", "\u{202e}", "é", "word",
];

fn hostile() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(PIECES), 0..12).prop_map(|pieces| pieces.concat())
}

/// A session of one turn with `a` or `b` in every field that holds text.
fn document(a: &str, b: &str) -> Document {
    let media = Media::new(a, b, &b"GIF89a\0"[..]);
    let (kind, audience) = (AttachmentKind::Image, Audience::Both);
    let file =
        Attachment { id: a.into(), media: media.clone(), version: 2, kind, audience, created_at: 0, for_model: None };
    let call = ToolBlock {
        output: Some(b.into()),
        media: vec![media, Media::new(b, "image/svg+xml", a.as_bytes())],
        ..ToolBlock::running(a.into(), a.into(), b)
    };
    let content = [
        Content::Prose { markdown: a.into() },
        Content::Prose { markdown: b.into() },
        Content::Reasoning { text: a.into() },
        Content::Compaction { summary: b.into(), kept_steps: 0, kept_result_bytes: 0 },
        Content::Check { name: a.into(), verdict: crate::protocol::Verdict::Failed, output: b.into() },
        Content::instruction(a.into()),
        Content::Tool(Box::new(ToolBlock { diff: Some(a.into()), ..call.clone() })),
        Content::Tool(Box::new(call)),
    ];
    let turn = Turn {
        request: a.into(),
        attachments: vec![file.clone()],
        content: content.into_iter().map(|content| Block::new(BlockId(1), 1, content)).collect(),
        output: Some(a.into()),
        provider: a.into(),
        model: b.into(),
        files_changed: vec![a.into(), b.into()],
        checks: vec![Check { name: a.into(), verdict: Verdict::Failed }],
        error: Some(Error::new(Kind::Io, a).with_hint(b)),
        warnings: vec![b.into()],
        ..Turn::default()
    };
    let (id, channel, title, workspace) = (a.into(), b.into(), a.into(), b.into());
    let (name, goal, group, parent_id) = (Some(a.into()), Some(b.into()), Some(a.into()), Some(b.into()));
    let session = Session { id, channel, title, workspace, name, goal, group, parent_id, ..Session::default() };
    Document { session, turns: vec![turn], attachments: vec![file] }
}

/// Every tag that a page's body may hold, with every attribute.
static TAG: LazyLock<Regex> = LazyLock::new(|| {
    let names = "article|section|header|footer|nav|div|span|p|a|b|em|strong|del|code|pre|h[1-6]|[ou]l|li|d[ltd]|details|\
                 summary|figure|figcaption|img|blockquote|table|thead|tbody|t[rhd]|hr";
    let attribute = r##"(class|id|start|rel)="[a-z0-9 -]+"|alt="[^"<>]*"|href="(#|(?i:https?://|mailto:))[^"<>]*"|src="data:image/gif;base64,[A-Za-z0-9+/=]*"|open"##;
    Regex::new(&format!("^<(/?)({names}|br)( ({attribute}))*( /)?>")).unwrap()
});

fn check_html(body: &str) {
    let mut open = Vec::new();
    for (at, _) in body.match_indices('<') {
        let tag = TAG.captures(&body[at..]).unwrap_or_else(|| panic!("a foreign tag: {:.80}", &body[at..]));
        match (&tag[1], &tag[2]) {
            (_, "img" | "br" | "hr") => {}
            ("", name) => open.push(name.to_owned()),
            (_, name) => assert_eq!(open.pop().as_deref(), Some(name)),
        }
    }
    assert!(open.is_empty(), "{open:?} stay open");
    assert_eq!(escape_controls(body), body);
}

proptest! {
    #![proptest_config(crate::seeded(600))]

    #[test]
    fn html_holds_only_our_own_tags_and_closes_them_all(a in hostile(), b in hostile()) {
        let mut document = document(&a, &b);
        check_html(&page_session(1, &document));
        check_html(page_start(&[document.session.clone(), document.session.clone()]).split_once("<main>").unwrap().1);
        let count_tags = |session: &Session| page_start(std::slice::from_ref(session)).matches('<').count();
        prop_assert_eq!(count_tags(&document.session), count_tags(&Session::default()));
        document.turns = vec![Turn { request: a, ..Turn::default() }; 4];
        check_html(&page_session(1, &document));
    }

    #[test]
    fn markdown_has_no_html_or_image_and_keeps_tool_output_in_its_fence(a in hostile(), b in hostile()) {
        let markdown = session_markdown(&document(&a, &b));
        let mut listings: Vec<String> = Vec::new();
        let (mut is_in_listing, mut last_text) = (false, String::new());
        for event in Parser::new_ext(&markdown, Options::ENABLE_TABLES) {
            match event {
                Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. }) => panic!("{event:?} in {markdown}"),
                Event::Start(Tag::Link { link_type, dest_url, .. }) => {
                    prop_assert!(link_type == LinkType::Email || dest_url.starts_with("http"), "{}", markdown);
                }
                Event::Start(Tag::CodeBlock(_)) => {
                    is_in_listing = true;
                    listings.push(String::new());
                }
                Event::End(_) => is_in_listing = false,
                Event::Text(text) if is_in_listing => *listings.last_mut().unwrap() += &text,
                Event::Text(text) => last_text = text.to_string(),
                _ => {}
            }
        }
        let output = format!("{}\n", escape_controls(&b).trim_end_matches('\n'));
        prop_assert!(b.trim().is_empty() || listings.iter().filter(|text| **text == output).count() >= 2, "{}", markdown);
        prop_assert!(last_text.ends_with("failed."), "{}", markdown);
    }
}
