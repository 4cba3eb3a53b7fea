//! One turn on the page.

use super::text::{badge, image, listing, prose, text};
use crate::protocol::{Attachment, Block, Content, Error, Media, ToolBlock, ToolStatus, Turn};
use crate::render::words::{call_subject, check_line, counted, one_line, utc_time};
use crate::render::{activity, outline};

pub fn section(anchor: &str, number: usize, turn: &Turn) -> String {
    let mut html = format!(
        "<section id=\"{anchor}\">\n<header><h2><a href=\"#{anchor}\">Turn {number}</a></h2>{}\
         <span class=\"quiet\">{}</span></header>\n<div class=\"request\">{}</div>\n{}",
        badge(Some(turn.status)),
        utc_time(turn.created_at),
        text(turn.shown_request().trim()),
        attachments(&turn.attachments),
    );
    html.extend(turn.content.iter().map(|it| block(it, &turn.content)));
    html.extend(turn.output.iter().map(|value| labelled("Output", &listing("json", &format!("{value:#}")))));
    html.extend(turn.warnings.iter().map(|warning| format!("<p class=\"notice warning\">{}</p>\n", text(warning))));
    html.extend(turn.error.iter().map(error));
    html += &changed_files(&turn.files_changed);
    html + &format!("<footer>{}</footer>\n</section>\n", text(&outline::turn_facts(turn)))
}

pub fn attachments(files: &[Attachment]) -> String {
    let shown =
        |file: &Attachment| media(file.for_model.as_ref().unwrap_or(&file.media), &outline::attachment_line(file));
    row_of_files(files.iter().map(shown).collect())
}

fn media(file: &Media, caption: &str) -> String {
    image(file, caption).unwrap_or_else(|| format!("<span class=\"chip\">{}</span>\n", text(caption)))
}

fn row_of_files(files: String) -> String {
    if files.is_empty() { files } else { format!("<div class=\"files\">\n{files}</div>\n") }
}

fn block(block: &Block, turn: &[Block]) -> String {
    match &block.content {
        Content::Prose { markdown } => {
            let note = if block.is_partial { "<p class=\"quiet\">This reply was cut short.</p>" } else { "" };
            format!("<div class=\"prose\">{}{note}</div>\n", prose(markdown))
        }
        Content::Reasoning { text } if text.trim().is_empty() => String::new(),
        Content::Reasoning { text } => aside("Reasoning", text),
        Content::Tool(call) => tool_call(call) + &presented(&activity::markdown(call, turn)),
        Content::Compaction { summary, .. } => aside("The earlier messages were summarized for the model", summary),
        Content::Check { name, verdict, output } => printed(&check_line(name, *verdict), output),
        Content::Messages { messages, replaces_history } => {
            printed("An extension told the model", &crate::protocol::given_text(messages, *replaces_history))
        }
        Content::Note { .. } => String::new(),
        Content::Instruction { text, .. } => printed("vis told the model", text),
    }
}

fn presented(parts: &[String]) -> String {
    let body: String = parts.iter().map(|part| prose(part)).collect();
    if body.is_empty() { body } else { format!("<div class=\"prose activity\">{body}</div>\n") }
}

fn printed(summary: &str, output: &str) -> String {
    format!("<details class=\"aside\"><summary>{}</summary>{}</details>\n", text(summary), listing("text", output))
}

fn aside(summary: &str, markdown: &str) -> String {
    let body = prose(markdown);
    format!("<details class=\"aside\"><summary>{summary}</summary><div class=\"prose\">{body}</div></details>\n")
}

/// Calls with a failure, a change or an image start expanded, since a reader of a CI run looks for those.
fn tool_call(call: &ToolBlock) -> String {
    let is_open = call.status == ToolStatus::Failed || call.diff.is_some() || !call.media.is_empty();
    let outcome = outline::call_outcome(call).map(|word| format!("<span class=\"badge {word}\">{word}</span>"));
    let listings = outline::call_listings(call).into_iter();
    let body: String = listings.map(|part| labelled(part.label, &listing(part.language, &part.text))).collect();
    format!(
        "<details class=\"call\"{}><summary><b>{}</b><code>{}</code>{}</summary>\n{body}{}</details>\n",
        if is_open { " open" } else { "" },
        text(&one_line(&call.tool, 60)),
        text(&one_line(&call_subject(&call.input), 200)),
        outcome.unwrap_or_default(),
        row_of_files(call.media.iter().map(|file| media(file, &file.filename)).collect()),
    )
}

fn labelled(label: &str, html: &str) -> String {
    format!("<div class=\"label\">{label}</div>{html}")
}

fn error(error: &Error) -> String {
    let hint = error.hint.as_ref().map(|hint| format!("\n<span class=\"quiet\">{}</span>", text(hint)));
    format!("<p class=\"notice error\"><b>Error:</b> {}{}</p>\n", text(&error.message), hint.unwrap_or_default())
}

fn changed_files(paths: &[String]) -> String {
    if paths.is_empty() {
        return String::new();
    }
    let chips = paths.iter().map(|path| format!("<code class=\"chip\">{}</code>\n", text(path))).collect();
    format!(
        "<details class=\"aside\"{}><summary>Changed {}</summary>{}</details>\n",
        if paths.len() <= 20 { " open" } else { "" },
        counted(paths.len() as u64, "file"),
        row_of_files(chips),
    )
}
