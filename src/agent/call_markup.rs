//! Tells a tool call that came as text from an answer that quotes one.

use pulldown_cmark::{Event, Parser, Tag};
use serde_json::Value;

use crate::protocol::ToolSpec;

/// How the chat templates of open models begin a call.
const OPENINGS: &[&str] = &[
    "<tool_call>",
    "<tool_calls>",
    "<tool_use>",
    "<function=",
    "<function_call",
    "<invoke name=",
    "<minimax:tool_call>",
    "<seed:tool_call>",
    "<|python_tag|>",
    "<|tool_call",
    "<|channel|>commentary to=",
    "<｜tool▁call",
    "<｜DSML｜",
    "[TOOL_CALLS]",
    "[TOOL_REQUEST]",
];
/// The tool's name comes within this many bytes of the opening.
const MAX_NAME_OFFSET: usize = 160;

/// A call begins a line, names a tool and ends the reply. Markup outside code that does two of these is taken for one.
pub(super) fn has_tagged_call(text: &str, tools: &[ToolSpec]) -> bool {
    let is_opening = |at: &usize| OPENINGS.iter().any(|opening| text[*at..].starts_with(opening));
    let mut starts = memchr::memchr2_iter(b'<', b'[', text.as_bytes()).filter(is_opening).peekable();
    if tools.is_empty() || starts.peek().is_none() || serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok() {
        return false;
    }
    let ends_reply = text.trim_end().ends_with(['>', '}', ']']);
    let mut quotes = Parser::new(text)
        .into_offset_iter()
        .filter(|(event, _)| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_) | Tag::BlockQuote(_))))
        .map(|(_, range)| range)
        .peekable();
    starts.any(|at| {
        while quotes.next_if(|quote| quote.end <= at).is_some() {}
        let is_quoted = quotes.peek().is_some_and(|quote| quote.contains(&at));
        let begins_line = matches!(text[..at].trim_end_matches(' ').chars().next_back(), None | Some('\n'));
        let near = &text[at..text.floor_char_boundary(at + MAX_NAME_OFFSET)];
        let names_tool = tools.iter().any(|tool| names(near, &tool.name));
        !is_quoted && [begins_line, names_tool, ends_reply].into_iter().filter(|sign| *sign).count() >= 2
    })
}

/// Whether `markup` has the tool's name as an attribute or a value, and not as a word of a sentence.
fn names(markup: &str, tool: &str) -> bool {
    markup.match_indices(tool).any(|(at, _)| markup[..at].ends_with(['"', '\'', '=', '>', ']', '.', ':']))
}

/// Whether the whole text is `{"name": TOOL, "arguments": …}`, which is how templates without tags spell a call.
pub(super) fn is_json_call(text: &str, tools: &[ToolSpec]) -> bool {
    let Ok(value) = serde_json::from_str::<Value>(text) else { return false };
    let call = value.get(0).unwrap_or(&value);
    tools.iter().any(|tool| call["name"] == *tool.name) && call.get("arguments").or(call.get("parameters")).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_call(text: &str) -> bool {
        let tools = [ToolSpec { name: "write".into(), description: String::new(), input_schema: Value::Null }];
        has_tagged_call(text, &tools) || is_json_call(text, &tools)
    }

    #[test]
    fn calls_are_told_from_quotes() {
        for call in [
            "<function=write>\n<parameter=path>\na\n</parameter>\n</function>\n</tool_call>",
            "I will write it.\n\n<tool_call>\n{\"name\": \"write\", \"arguments\": {\"content\": \"```\"}}\n</tool_call>",
            "On it. <tool_call>write<arg_key>path</arg_key></tool_call>",
            "<tool_call>{\"name\": \"write\", \"arguments\": {}}</tool_call>\nThe file is written.",
            "<tool_call>{\"name\": \"create_file\", \"arguments\": {}}</tool_call>",
            "<function=write><parameter=content>cut of",
            "[TOOL_CALLS]write[ARGS]{\"path\": \"a\"}",
            " {\"name\": \"write\", \"parameters\": {\"path\": \"a\"}}\n",
        ] {
            assert!(is_call(call), "{call}");
        }
        for answer in [
            "Qwen prints <function=write> when it calls a tool.",
            "<tool_call> is the tag that it uses to write calls.",
            "It looks for `<tool_call>{\"name\": \"write\"}</tool_call>` in <b>text</b>",
            "The format:\n```xml\n<function=write>\n</function>\n```",
            "The log has:\n\n    <function=write></function>",
            "> <function=write></function>",
            "{\"found\": \"<function=write>\"}",
            "{\"name\": \"write\", \"age\": 3}",
        ] {
            assert!(!is_call(answer), "{answer}");
        }
    }

    #[test]
    fn anything_in_a_fence_is_a_quote() {
        let words = [OPENINGS, &["write", "\"write\"", "\n", " ", "`", "é", ">", "}"]].concat();
        for seed in 0..2000 {
            let mut random = fastrand::Rng::with_seed(seed);
            let text: String = (0..random.usize(1..40)).map(|_| *random.choice(&words).unwrap()).collect();
            assert!(!is_call(&format!("See:\n~~~\n{text}\n~~~\n")), "seed {seed}");
            assert!(is_call(&format!("<function=write>{text}")), "seed {seed}");
        }
    }
}
