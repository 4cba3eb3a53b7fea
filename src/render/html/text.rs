//! Stored text, Markdown, images and statuses as HTML that can do nothing.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, LinkType, Parser, Tag, TagEnd};

use crate::file::signed_media_type;
use crate::protocol::{Media, Status};
use crate::render::escape_controls;
use crate::render::outline::{PROSE_OPTIONS, is_plain_link};

/// Safe between tags and in a quoted attribute.
pub fn text(raw: &str) -> String {
    let mut escaped = String::with_capacity(raw.len());
    for c in escape_controls(raw).chars() {
        match c {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '"' => escaped += "&quot;",
            '\'' => escaped += "&#39;",
            c => escaped.push(c),
        }
    }
    escaped
}

pub fn listing(language: &str, raw: &str) -> String {
    let raw = raw.trim_end_matches('\n');
    match language {
        "diff" => format!("<pre class=\"diff\"><code>{}</code></pre>\n", diff_lines(raw)),
        _ => format!("<pre><code>{}</code></pre>\n", text(raw)),
    }
}

fn diff_lines(diff: &str) -> String {
    let lines: Vec<_> = diff.lines().collect();
    // A removed `-- comment` looks like a header, but has no `+++` line after it.
    let starts_header =
        |at: usize| matches!(lines[at..], [old, new, ..] if old.starts_with("--- ") && new.starts_with("+++ "));
    let line = |(at, line): (usize, &&str)| {
        let class = match line.as_bytes() {
            _ if starts_header(at) || starts_header(at.saturating_sub(1)) => "file",
            [b'@', b'@', ..] => "hunk",
            [b'+', ..] => "added",
            [b'-', ..] => "removed",
            _ => "same",
        };
        format!("<span class=\"{class}\">{}\n</span>", text(line))
    };
    lines.iter().enumerate().map(line).collect()
}

/// The type comes from the bytes, never from the record, which may have been imported. So it is never SVG.
pub fn image(media: &Media, caption: &str) -> Option<String> {
    let media_type = signed_media_type(&media.bytes).filter(|media_type| media_type.starts_with("image/"))?;
    let (data, caption) = (BASE64_STANDARD.encode(&media.bytes), text(caption));
    Some(format!(
        "<figure><img alt=\"{caption}\" src=\"data:{media_type};base64,{data}\"><figcaption>{caption}</figcaption></figure>\n"
    ))
}

/// Markdown in which HTML is text, an image is a link, and a link that is not to the web is its text.
pub fn prose(markdown: &str) -> String {
    let mut html = String::new();
    let mut filter = MarkdownFilter::default();
    pulldown_cmark::html::push_html(
        &mut html,
        Parser::new_ext(markdown, PROSE_OPTIONS).map(|event| filter.pass(event)),
    );
    // The page's policy allows no style attribute. Stored text cannot match, since its `<` is escaped.
    ["th", "td"]
        .iter()
        .fold(html, |html, cell| html.replace(&format!("<{cell} style=\"text-align: "), &format!("<{cell} class=\"")))
}

#[derive(Default)]
struct MarkdownFilter {
    /// For each open link or image, what ends it.
    closers: Vec<&'static str>,
    /// The language and text so far of an open block of code or HTML.
    listing: Option<(String, String)>,
}

impl MarkdownFilter {
    fn pass<'a>(&mut self, event: Event<'a>) -> Event<'a> {
        let html = match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) => self.open_listing(&language),
            Event::Start(Tag::CodeBlock(_) | Tag::HtmlBlock) => self.open_listing(""),
            Event::End(TagEnd::CodeBlock | TagEnd::HtmlBlock) => {
                self.listing.take().map(|(language, code)| listing(&language, &code)).unwrap_or_default()
            }
            Event::Text(raw) | Event::Html(raw) | Event::InlineHtml(raw) => match &mut self.listing {
                Some((_, code)) => {
                    *code += &raw;
                    String::new()
                }
                None => text(&raw),
            },
            Event::Code(raw) => format!("<code>{}</code>", text(&raw)),
            Event::Start(Tag::Link { link_type: LinkType::Email, dest_url, .. }) => {
                self.open_link(&format!("mailto:{dest_url}"))
            }
            Event::Start(Tag::Link { dest_url, .. }) => self.open_link(&dest_url),
            Event::Start(Tag::Image { dest_url, .. }) => self.open_link(&dest_url) + "Image: ",
            Event::End(TagEnd::Link | TagEnd::Image) => self.closers.pop().unwrap_or_default().to_owned(),
            Event::Start(Tag::Heading { level, .. }) => format!("<{}>", below_ours(level)),
            Event::End(TagEnd::Heading(level)) => format!("</{}>\n", below_ours(level)),
            markup => return markup,
        };
        Event::InlineHtml(html.into())
    }

    fn open_listing(&mut self, language: &str) -> String {
        self.listing = Some((language.to_owned(), String::new()));
        String::new()
    }

    fn open_link(&mut self, url: &str) -> String {
        let is_link = is_plain_link(url) && !self.closers.contains(&"</a>");
        self.closers.push(if is_link { "</a>" } else { "" });
        if is_link { format!("<a href=\"{}\" rel=\"nofollow noreferrer\">", text(url)) } else { String::new() }
    }
}

/// Moves a heading below the first two levels, which the page uses for sessions and turns.
fn below_ours(level: HeadingLevel) -> HeadingLevel {
    HeadingLevel::try_from(level as usize + 2).unwrap_or(HeadingLevel::H6)
}

pub fn badge(status: Option<Status>) -> String {
    status.map(|status| format!("<span class=\"badge {0}\">{0}</span>", status.as_str())).unwrap_or_default()
}
