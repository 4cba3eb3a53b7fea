//! Lays a request out as the chat turns that a small model does best with.

use serde_json::Value;

use super::examples::{EXAMPLES, Example};
use super::grammar::Grammar;
use super::schema;
use crate::protocol::{Media, Message, PartContent, Request, ToolResult, ToolSpec, UserPart};

/// Begins a reply that is no call, where there are tools.
pub(super) const ANSWER: &str = "Answer:";
const WITH_TOOLS: &str = "You are an assistant with tools.";
/// The number of examples after the system prompt. With none, the model stops imitating them. The others are cached.
const LATE_EXAMPLES: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Role {
    System,
    User,
    Assistant,
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Self::System => "system",
            Self::User => "user",
            Self::Assistant => "assistant",
        }
    }
}

#[derive(Debug)]
pub(super) struct ChatTurn {
    pub role: Role,
    pub text: String,
}

pub(super) struct Prompt {
    pub turns: Vec<ChatTurn>,
    /// The number of turns at the start that are made of this binary's constants alone, and may be cached on disk.
    pub fixed_turns: usize,
}

pub(super) fn lay_out(request: &Request<'_>) -> Prompt {
    let mut chat = ChatBuilder { turns: vec![], has_tools: !request.tools.is_empty(), question: String::new() };
    let (early, late) = EXAMPLES.split_at(EXAMPLES.len() - LATE_EXAMPLES);
    if chat.has_tools {
        chat.push(Role::System, WITH_TOOLS.into());
    }
    chat.examples(early, request.tools);
    let fixed_turns = chat.turns.len();
    chat.push(Role::System, system_text(request));
    chat.examples(late, request.tools);
    for message in request.messages {
        chat.message(message);
    }
    Prompt { turns: chat.turns, fixed_turns }
}

/// The images and PDFs that came with a message, none of which the model can see.
pub(super) fn media_of(message: &Message) -> Vec<&Media> {
    match message {
        Message::User(parts) => {
            parts.iter().filter_map(|part| if let UserPart::Media(media) = part { Some(media) } else { None }).collect()
        }
        Message::ToolResults(results) => results.iter().flat_map(|result| &result.media).collect(),
        Message::Assistant(_) => vec![],
    }
}

pub(super) fn texts_of(parts: &[UserPart]) -> impl DoubleEndedIterator<Item = &str> {
    parts.iter().filter_map(|part| if let UserPart::Text(text) = part { Some(text.as_str()) } else { None })
}

fn system_text(request: &Request<'_>) -> String {
    let mut lines = vec![request.system.trim().to_owned()];
    if !request.tools.is_empty() {
        lines.push(format!("\n{WITH_TOOLS}"));
        lines.extend(request.tools.iter().map(|tool| format!("{}: {}", tool.name, first_sentence(&tool.description))));
    }
    lines.join("\n").trim().to_owned()
}

fn first_sentence(text: &str) -> &str {
    let line = text.trim().lines().next().unwrap_or_default();
    line.find(". ").map_or(line, |end| &line[..=end])
}

/// An example is shown only if its call could really be made.
fn is_usable(example: &Example, tools: &[ToolSpec]) -> bool {
    example.call.as_ref().is_none_or(|call| {
        let tool = tools.iter().find(|tool| tool.name == call.tool);
        let expression = tool.and_then(|tool| schema::arguments(&tool.input_schema, None));
        let grammar = expression.and_then(|expression| Grammar::new(&expression).ok());
        grammar.is_some_and(|mut grammar| grammar.allows(call.arguments.as_bytes()))
    })
}

struct ChatBuilder {
    turns: Vec<ChatTurn>,
    has_tools: bool,
    /// What the user last asked. A small model forgets it unless it follows each result.
    question: String,
}

impl ChatBuilder {
    fn push(&mut self, role: Role, text: String) {
        if !text.is_empty() {
            self.turns.push(ChatTurn { role, text });
        }
    }

    fn examples(&mut self, examples: &[Example], tools: &[ToolSpec]) {
        if self.has_tools {
            for example in examples.iter().filter(|example| is_usable(example, tools)) {
                self.example(example);
            }
        }
    }

    fn example(&mut self, example: &Example) {
        self.ask(&[], example.request);
        if let Some(call) = &example.call {
            self.call(call.tool, call.arguments);
            self.results(&[call.result.to_owned()]);
        }
        self.answer(example.answer);
    }

    fn message(&mut self, message: &Message) {
        let unseen = media_of(message).into_iter().map(|media| format!("({} cannot be shown.)", media.filename));
        match message {
            Message::User(parts) => {
                let mut texts = texts_of(parts);
                let question = texts.next_back().unwrap_or_default();
                self.ask(&texts.map(str::to_owned).chain(unseen).collect::<Vec<_>>(), question);
            }
            Message::ToolResults(results) => {
                self.results(&results.iter().map(result_text).chain(unseen).collect::<Vec<_>>());
            }
            Message::Assistant(parts) => {
                for part in parts {
                    match &part.content {
                        PartContent::Text(text) => self.answer(text),
                        PartContent::ToolCall(call) => self.call(&call.name, &call.arguments),
                        PartContent::Reasoning(_) => {}
                    }
                }
            }
        }
    }

    fn ask(&mut self, data: &[String], question: &str) {
        self.question = question.to_owned();
        self.push_user_turn(data, question);
    }

    fn results(&mut self, data: &[String]) {
        self.push_user_turn(data, &format!("Use this result to answer: {}", self.question));
    }

    fn push_user_turn(&mut self, data: &[String], question: &str) {
        let pieces: Vec<_> = data.iter().map(|text| text.trim_end()).chain([question]).collect();
        self.push(Role::User, pieces.join("\n\n"));
    }

    fn call(&mut self, tool: &str, arguments: &str) {
        let spaced = serde_json::from_str(arguments).map_or_else(|_| arguments.to_owned(), |value| spaced(&value));
        self.push(Role::Assistant, format!("{tool} {spaced}"));
    }

    fn answer(&mut self, text: &str) {
        self.push(Role::Assistant, if self.has_tools { format!("{ANSWER} {text}") } else { text.to_owned() });
    }
}

fn result_text(result: &ToolResult) -> String {
    format!("{}:\n{}", if result.is_error { "Error" } else { "Result" }, result.text)
}

/// JSON as the model must write it, with a space after each colon and comma.
fn spaced(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(spaced).collect::<Vec<_>>().join(", ")),
        Value::Object(members) => {
            let member = |(name, value): (&String, _)| format!("{}: {}", Value::from(name.as_str()), spaced(value));
            format!("{{{}}}", members.iter().map(member).collect::<Vec<_>>().join(", "))
        }
        scalar => scalar.to_string(),
    }
}
