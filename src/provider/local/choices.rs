//! What the model may do next: the calls that are open to it, or an answer.

use std::collections::BTreeSet;
use std::path::Path;

use regex_syntax::escape;
use serde_json::Value;

use super::grammar::Grammar;
use super::prompt::{ANSWER, texts_of};
use super::schema::{self, Mentions};
use crate::protocol::{Message, PartContent, Request, Result, ToolCall};

/// After this many calls in one turn the model must answer.
const MAX_CALLS: usize = 4;
const MAX_PATHS: usize = 200;
const MAX_PATH_LENGTH: usize = 255;

/// The default offers only an answer.
#[derive(Default)]
pub(super) struct ReplyChoices {
    /// Each tool's name, and the expression for its arguments.
    tools: Vec<(String, String)>,
    /// The calls that this turn has made.
    earlier_calls: Vec<ToolCall>,
}

impl ReplyChoices {
    /// None where the request has no tools, and so the reply is plain text.
    pub fn new(request: &Request<'_>) -> Option<Self> {
        let earlier_calls = calls_of_turn(request.messages);
        let mentions =
            Mentions { paths: mentioned_paths(request.messages), has_number: mentions_a_number(request.messages) };
        let offered = request.tools.iter().filter(|_| earlier_calls.len() < MAX_CALLS);
        let tools = offered
            .filter_map(|tool| Some((tool.name.clone(), schema::arguments(&tool.input_schema, Some(&mentions))?)));
        (!request.tools.is_empty()).then_some(Self { tools: tools.collect(), earlier_calls })
    }

    /// Matches `NAME {arguments}`, or the opening of an answer.
    pub fn grammar(&self) -> Result<Grammar> {
        let calls = self.tools.iter().map(|(name, arguments)| format!("{} {arguments}", escape(name)));
        Grammar::new(&calls.chain([escape(ANSWER)]).collect::<Vec<_>>().join("|"))
    }

    pub fn is_repeat(&self, call: &ToolCall) -> bool {
        let arguments = |call: &ToolCall| serde_json::from_str::<Value>(&call.arguments).ok();
        self.earlier_calls.iter().any(|earlier| earlier.name == call.name && arguments(earlier) == arguments(call))
    }
}

/// The call that `text`, a match of the grammar, spells; None if it opens an answer.
pub(super) fn parse_call(text: &str) -> Option<ToolCall> {
    let (name, arguments) = text.split_at(text.find(" {")?);
    let id = format!("call_{}", uuid::Uuid::new_v4().simple());
    Some(ToolCall { id, name: name.into(), arguments: arguments.trim_start().into() })
}

fn calls_of_turn(messages: &[Message]) -> Vec<ToolCall> {
    let turn = messages.iter().rev().take_while(|message| !matches!(message, Message::User(_)));
    let mut calls = vec![];
    for message in turn {
        let Message::Assistant(parts) = message else { continue };
        for part in parts {
            if let PartContent::ToolCall(call) = &part.content {
                calls.push(call.clone());
            }
        }
    }
    calls
}

fn mentions_a_number(messages: &[Message]) -> bool {
    let last_from_user = messages.iter().rev().find_map(|message| match message {
        Message::User(parts) => Some(parts),
        _ => None,
    });
    let question = last_from_user.and_then(|parts| texts_of(parts).next_back());
    question.is_some_and(|question| candidates(question).any(|word| word.starts_with(|c: char| c.is_ascii_digit())))
}

/// The paths in what the user wrote and then in what tools gave, the newest first up to a limit.
fn mentioned_paths(messages: &[Message]) -> Vec<String> {
    let (mut user_texts, mut tool_texts) = (vec![], vec![]);
    for message in messages.iter().rev() {
        match message {
            Message::User(parts) => user_texts.extend(texts_of(parts).rev()),
            Message::ToolResults(results) => {
                tool_texts.extend(results.iter().filter(|result| !result.is_error).map(|result| result.text.as_str()))
            }
            Message::Assistant(_) => {}
        }
    }
    let mut seen = BTreeSet::new();
    let unique = user_texts.into_iter().chain(tool_texts).flat_map(candidates).filter(|word| seen.insert(*word));
    unique.filter(|word| is_path(word)).take(MAX_PATHS).map(str::to_owned).collect()
}

/// The words of `text` without the punctuation around them, and the quoted phrases that may name a file.
fn candidates(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| c.is_whitespace() || "\"`,;<>".contains(c)).map(|word| {
        let word = word.trim_start_matches(['\'', '(', '[', '{', '*', '@', '“', '‘']);
        let word = word.trim_end_matches(['\'', ')', ']', '}', '*', '.', ':', '?', '!', '”', '’']);
        word.strip_suffix("'s").unwrap_or(word)
    });
    let quoted = ['"', '`', '\''].into_iter().flat_map(move |quote| text.split(quote).skip(1).step_by(2));
    words.chain(quoted.filter(|phrase| !phrase.contains('\n') && !phrase.ends_with('.')))
}

fn is_path(word: &str) -> bool {
    let looks_like_one = word.contains(['.', '/']) && word.contains(char::is_alphabetic);
    word.len() <= MAX_PATH_LENGTH && (looks_like_one || Path::new(word).is_file())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::UserPart;

    #[test]
    fn paths_are_found_inside_punctuation_and_quotes() {
        let text = r#"Is 3.14 in (docs/a.md), .env's keys, "my notes.txt" or `src/é.rs`? See LICENSE. Then b.txt."#;
        let paths = mentioned_paths(&[Message::User(vec![UserPart::Text(text.into())])]);
        assert_eq!(paths, ["docs/a.md", ".env", "notes.txt", "src/é.rs", "LICENSE", "b.txt", "my notes.txt"]);
    }
}
