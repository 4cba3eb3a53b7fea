//! Reasoning that a server leaves at the start of a reply's text, between tags such as `<think>`.

use parking_lot::Mutex;
use serde::de::IgnoredAny;

use super::wire::OnProgress;
use crate::protocol::{Part, PartContent, Progress};

const TAGS: [(&str, &str); 6] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<seed:think>", "</seed:think>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
];

/// Turns the first text of a reply into two parts if it begins with reasoning: as it streams, and once it is whole.
pub struct ThinkTags<'a> {
    on_progress: OnProgress<'a>,
    /// The index that the text has in the reply as it came.
    streamed: Mutex<Option<(usize, TagSplitter)>>,
}

impl<'a> ThinkTags<'a> {
    pub fn new(on_progress: OnProgress<'a>) -> Self {
        Self { on_progress, streamed: Mutex::default() }
    }

    pub fn pass_on(&self, progress: Progress<'_>) {
        let streamed = &mut *self.streamed.lock();
        match progress {
            Progress::Text { part, delta } if streamed.as_ref().is_none_or(|(first, _)| *first == part) => {
                let (_, splitter) = streamed.get_or_insert((part, TagSplitter::default()));
                splitter.push(delta, &mut |segment| (self.on_progress)(segment.at(part)));
            }
            Progress::Text { part, delta } => (self.on_progress)(Progress::Text { part: moved(part, streamed), delta }),
            Progress::Reasoning { part, delta } => {
                (self.on_progress)(Progress::Reasoning { part: moved(part, streamed), delta });
            }
            Progress::Retry { .. } | Progress::Discard => {
                *streamed = None;
                (self.on_progress)(progress);
            }
            Progress::Held | Progress::Warning(_) => (self.on_progress)(progress),
        }
    }

    pub fn split(self, parts: &mut Vec<Part>) {
        if let Some((part, mut splitter)) = self.streamed.into_inner() {
            splitter.finish(&mut |segment| (self.on_progress)(segment.at(part)));
        }
        let mut texts = parts.iter_mut().enumerate().filter_map(|(index, part)| match &mut part.content {
            PartContent::Text(text) if !text.is_empty() => Some((index, text)),
            _ => None,
        });
        let Some((index, text)) = texts.next() else { return };
        let mut split = split_whole(text);
        if split.is_none() {
            split = split_unopened(text);
            if split.is_some() {
                // The reasoning has been streamed as text.
                (self.on_progress)(Progress::Discard);
                (self.on_progress)(Progress::Warning(
                    "the text before a `</think>` with no opening tag was taken as reasoning",
                ));
            }
        }
        if let Some((reasoning, rest)) = split {
            *text = rest;
            parts.insert(index, Part { content: PartContent::Reasoning(reasoning), native: None });
        }
    }
}

/// The index of another part, once the reasoning has one of its own.
fn moved(part: usize, streamed: &Option<(usize, TagSplitter)>) -> usize {
    part + usize::from(streamed.as_ref().is_some_and(|(first, splitter)| splitter.has_reasoning && part > *first))
}

fn split_whole(text: &str) -> Option<(String, String)> {
    TAGS.iter().find(|(opening, _)| text.trim_start().starts_with(opening))?;
    let (mut splitter, mut reasoning, mut rest) = (TagSplitter::default(), String::new(), String::new());
    let mut keep = |segment: Segment<'_>| match segment {
        Segment::Reasoning(text) => reasoning += text,
        Segment::Plain(text) | Segment::AfterReasoning(text) => rest += text,
    };
    splitter.push(text, &mut keep);
    splitter.finish(&mut keep);
    Some((reasoning, rest))
}

/// Some chat templates put the opening tag in the prompt, so the reply has only the closing one.
fn split_unopened(text: &str) -> Option<(String, String)> {
    let (before, rest) = text.split_once("</think>")?;
    let is_in_sentence = before.ends_with([' ', '"', '\'', '(']) || rest.starts_with([' ', '"', '\'', ')', ',', '.']);
    let is_in_code = before.matches('`').count() % 2 == 1 || serde_json::from_str::<IgnoredAny>(text).is_ok();
    let is_quoted = is_in_sentence || is_in_code || before.contains("<think>");
    (!is_quoted).then(|| (before.to_owned(), rest.trim_start().to_owned()))
}

enum Segment<'a> {
    Plain(&'a str),
    Reasoning(&'a str),
    AfterReasoning(&'a str),
}

impl<'a> Segment<'a> {
    fn at(self, part: usize) -> Progress<'a> {
        match self {
            Self::Plain(delta) => Progress::Text { part, delta },
            Self::Reasoning(delta) => Progress::Reasoning { part, delta },
            Self::AfterReasoning(delta) => Progress::Text { part: part + 1, delta },
        }
    }
}

#[derive(Default)]
struct TagSplitter {
    state: SplitState,
    /// What may yet turn out to be the start of a tag.
    held: String,
    has_reasoning: bool,
}

#[derive(Clone, Copy, Default)]
enum SplitState {
    #[default]
    BeforeText,
    InReasoning {
        closing: &'static str,
    },
    InText,
}

impl TagSplitter {
    fn push(&mut self, delta: &str, emit: &mut impl FnMut(Segment<'_>)) {
        if let SplitState::InText = self.state {
            return emit(self.text(delta));
        }
        let pending = std::mem::take(&mut self.held) + delta;
        let mut rest = pending.as_str();
        loop {
            if let SplitState::InReasoning { closing } = self.state {
                let end = rest.find(closing);
                let (reasoning, after) = rest.split_at(end.unwrap_or_else(|| start_of_partial(rest, closing)));
                if !reasoning.is_empty() {
                    emit(Segment::Reasoning(reasoning));
                }
                rest = after.strip_prefix(closing).unwrap_or(after);
                if end.is_none() {
                    break;
                }
                self.state = SplitState::BeforeText;
            }
            let start = rest.trim_start();
            if let Some((opening, closing)) = TAGS.iter().find(|(opening, _)| start.starts_with(opening)) {
                self.state = SplitState::InReasoning { closing };
                self.has_reasoning = true;
                rest = &start[opening.len()..];
            } else if TAGS.iter().any(|(opening, _)| opening.starts_with(start)) {
                break;
            } else {
                self.state = SplitState::InText;
                return emit(self.text(if self.has_reasoning { start } else { rest }));
            }
        }
        self.held = rest.to_owned();
    }

    fn finish(&mut self, emit: &mut impl FnMut(Segment<'_>)) {
        let held = if self.has_reasoning { self.held.trim_start() } else { &self.held };
        match self.state {
            _ if held.is_empty() => {}
            SplitState::InReasoning { .. } => emit(Segment::Reasoning(held)),
            _ => emit(self.text(held)),
        }
    }

    fn text<'a>(&self, text: &'a str) -> Segment<'a> {
        if self.has_reasoning { Segment::AfterReasoning(text) } else { Segment::Plain(text) }
    }
}

/// Where the end of `text` begins to spell `tag`, or else its length.
fn start_of_partial(text: &str, tag: &str) -> usize {
    let mut starts = text.len().saturating_sub(tag.len())..text.len();
    starts.find(|&at| text.get(at..).is_some_and(|end| tag.starts_with(end))).unwrap_or(text.len())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    /// The parts that `deltas` come to, which must be what was streamed.
    fn parts_of(deltas: &[&str]) -> Vec<PartContent> {
        let shown = Mutex::new(BTreeMap::<(usize, bool), String>::new());
        let on_progress = |progress: Progress<'_>| match progress {
            Progress::Text { part, delta } => *shown.lock().entry((part, false)).or_default() += delta,
            Progress::Reasoning { part, delta } => *shown.lock().entry((part, true)).or_default() += delta,
            _ => shown.lock().clear(),
        };
        let tags = ThinkTags::new(&on_progress);
        deltas.iter().for_each(|delta| tags.pass_on(Progress::Text { part: 0, delta }));
        let mut parts = vec![Part { content: PartContent::Text(deltas.concat()), native: None }];
        tags.split(&mut parts);
        for ((part, is_reasoning), text) in shown.into_inner() {
            let expected = if is_reasoning { PartContent::Reasoning(text) } else { PartContent::Text(text) };
            assert_eq!(parts[part].content, expected, "{deltas:?}");
        }
        parts.into_iter().map(|part| part.content).collect()
    }

    #[test]
    fn only_a_leading_block_is_reasoning() {
        for (text, reasoning, rest) in [
            ("\n<think>a</think>\n\nb <think>c</think>", "a", "b <think>c</think>"),
            ("<think>a</think> [THINK]b[/THINK]<", "ab", "<"),
            ("<thinking>never closed </think", "never closed </think", ""),
            ("opened by the template\n</think>\n\nb", "opened by the template\n", "b"),
            ("No.</think>{}", "No.", "{}"),
        ] {
            assert_eq!(parts_of(&[text]), [PartContent::Reasoning(reasoning.into()), PartContent::Text(rest.into())]);
        }
        for text in [
            " <th",
            "Use <think>a</think>.",
            "```\n</think>\n```",
            "So:\n<think>\na\n</think>\n",
            "[1]",
            "It ends at </think> there.",
            "[\"a</think>b\"]",
        ] {
            assert_eq!(parts_of(&[text]), [PartContent::Text(text.into())]);
        }
    }

    #[test]
    fn no_split_of_the_deltas_changes_the_parts() {
        let words = ["<think>", "</think>", "◁think▷", "◁/think▷", "<", "</", "think", " ", "\n", "é", "```"];
        for seed in 0..3000 {
            let mut random = fastrand::Rng::with_seed(seed);
            let text: String = (0..random.usize(1..9)).map(|_| random.choice(words).unwrap()).collect();
            let deltas: Vec<_> = text.split_inclusive(|_| random.bool()).collect();
            assert_eq!(parts_of(&deltas), parts_of(&[&text]), "seed {seed}");
        }
    }
}
