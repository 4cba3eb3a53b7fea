//! Tells what a user typed from what the program added in the user's name.

/// Only these: users write tags of their own too.
const CLAUDE_TAGS: [&str; 10] = [
    "system-reminder",
    "local-command-caveat",
    "local-command-stdout",
    "local-command-stderr",
    "task-notification",
    "user-prompt-submit-hook",
    "ide_opened_file",
    "ide_selection",
    "ide_diagnostics",
    "user-memory-input",
];
const CODEX_TAGS: [&str; 9] = [
    "environment_context",
    "user_instructions",
    "user_shell_command",
    "user_action",
    "turn_aborted",
    "skill",
    "subagent_notification",
    "hook_prompt",
    "recommended_plugins",
];

pub(super) fn typed_in_claude(text: &str) -> &str {
    without_elements(text, &CLAUDE_TAGS)
}

/// `kind` is what newer versions record of the text's origin.
pub(super) fn typed_in_codex<'a>(text: &'a str, kind: &str) -> &'a str {
    let is_image_label = matches!(text, "<image>" | "</image>") || text.starts_with("<image name=");
    match kind {
        _ if is_image_label => "",
        "" | "unknown" if text.starts_with("# AGENTS.md instructions") => "",
        "" | "unknown" => without_elements(text, &CODEX_TAGS),
        kind if kind.starts_with("user.") => text,
        _ => "",
    }
}

/// The text between `<tag>` and `</tag>`.
pub(super) fn element<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    Some(text.split_once(&format!("<{tag}>"))?.1.split_once(&format!("</{tag}>"))?.0)
}

/// Takes such elements off the start and the end. In the middle they are the user's own words.
fn without_elements<'a>(mut text: &'a str, tags: &[&str]) -> &'a str {
    while let Some(rest) = tags.iter().find_map(|tag| after_element(text, tag).or_else(|| before_element(text, tag))) {
        text = rest;
    }
    text
}

fn after_element<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let inside = text.trim_start().strip_prefix('<')?.strip_prefix(tag)?.strip_prefix(['>', ' '])?;
    Some(inside.split_once(&format!("</{tag}>"))?.1.trim_start())
}

fn before_element<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let inside = text.trim_end().strip_suffix('>')?.strip_suffix(tag)?.strip_suffix("</")?;
    Some(inside.rsplit_once(&format!("\n<{tag}>"))?.0.trim_end())
}
