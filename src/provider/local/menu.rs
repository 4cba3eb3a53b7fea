//! What the model may do next: the calls that are open to it, or an answer.

use std::collections::BTreeSet;
use std::path::Path;

use regex_syntax::escape;
use serde_json::Value;

use super::grammar::Grammar;
use super::prompt::{ANSWER, texts_of};
use super::schema::{self, Named};
use crate::protocol::{Message, PartContent, Request, Result, ToolCall};

/// After so many calls in one turn the model must answer.
const MAX_CALLS: usize = 4;
const MAX_PATHS: usize = 200;
const MAX_PATH_LENGTH: usize = 255;

/// The default offers only an answer.
#[derive(Default)]
pub(super) struct Menu {
    /// Each tool's name, and the expression for its arguments.
    tools: Vec<(String, String)>,
    /// The calls that this turn has made.
    made: Vec<ToolCall>,
}

impl Menu {
    /// None where the request has no tools, and so the reply is plain text.
    pub fn new(request: &Request<'_>) -> Option<Self> {
        let made = calls_of_turn(request.messages);
        let named = Named { paths: named_paths(request.messages), has_number: names_a_number(request.messages) };
        let offered = request.tools.iter().filter(|_| made.len() < MAX_CALLS);
        let tools =
            offered.filter_map(|tool| Some((tool.name.clone(), schema::arguments(&tool.input_schema, Some(&named))?)));
        (!request.tools.is_empty()).then_some(Self { tools: tools.collect(), made })
    }

    /// Matches `NAME {arguments}`, or the opening of an answer.
    pub fn grammar(&self) -> Result<Grammar> {
        let calls = self.tools.iter().map(|(name, arguments)| format!("{} {arguments}", escape(name)));
        Grammar::new(&calls.chain([escape(ANSWER)]).collect::<Vec<_>>().join("|"))
    }

    pub fn is_repeat(&self, call: &ToolCall) -> bool {
        let arguments = |call: &ToolCall| serde_json::from_str::<Value>(&call.arguments).ok();
        self.made.iter().any(|made| made.name == call.name && arguments(made) == arguments(call))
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
    let parts = turn.filter_map(|message| if let Message::Assistant(parts) = message { Some(parts) } else { None });
    let call =
        |content: &PartContent| if let PartContent::ToolCall(call) = content { Some(call.clone()) } else { None };
    parts.flatten().filter_map(|part| call(&part.content)).collect()
}

fn names_a_number(messages: &[Message]) -> bool {
    let mut asked =
        messages.iter().rev().filter_map(|message| if let Message::User(parts) = message { Some(parts) } else { None });
    let question = asked.next().and_then(|parts| texts_of(parts).next_back());
    question.is_some_and(|question| candidates(question).any(|word| word.starts_with(|c: char| c.is_ascii_digit())))
}

/// The paths in what the user wrote and then in what tools gave, the newest first up to a limit.
fn named_paths(messages: &[Message]) -> Vec<String> {
    let (mut asked, mut given) = (vec![], vec![]);
    for message in messages.iter().rev() {
        match message {
            Message::User(parts) => asked.extend(texts_of(parts).rev()),
            Message::ToolResults(results) => {
                given.extend(results.iter().filter(|result| !result.is_error).map(|result| result.text.as_str()))
            }
            Message::Assistant(_) => {}
        }
    }
    let mut seen = BTreeSet::new();
    let unique = asked.into_iter().chain(given).flat_map(candidates).filter(|word| seen.insert(*word));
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
        let paths = named_paths(&[Message::User(vec![UserPart::Text(text.into())])]);
        assert_eq!(paths, ["docs/a.md", ".env", "notes.txt", "src/é.rs", "LICENSE", "b.txt", "my notes.txt"]);
    }
}
