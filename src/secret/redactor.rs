//! Takes secrets out of text: the values that it has learned, and whatever has the shape of one.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::{Mutex, RwLock};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::committed::CommittedValues;
use super::controls::{PlainText, WordEnds, has_controls};
use super::known::Needle;
use super::shape::Scanner;
use super::{Commit, MARK, MarkGuard, Secret};
use crate::protocol::{Context, Error, Kind, Result};

/// The files of a workspace that may hold secrets.
pub trait SecretSource: Send {
    /// Gives the secrets of the files that are new or have changed since the last search.
    fn search(&mut self, depth: SearchDepth) -> Vec<Secret>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SearchDepth {
    /// The working folder and those above it, which costs a few system calls.
    Near,
    /// All but the inside of large ignored folders, such as a build's.
    Sources,
    Whole,
}

/// Clones share what they learn, and nothing is forgotten. The default knows only shapes.
#[derive(Clone, Default)]
pub struct Redactor(Arc<RedactorState>);

#[derive(Default)]
struct RedactorState {
    secrets: Mutex<HashSet<Secret>>,
    needles: RwLock<Vec<Needle>>,
    /// By the workspace's root.
    sources: Mutex<HashMap<PathBuf, Box<dyn SecretSource>>>,
    committed: Option<Mutex<CommittedValues>>,
    marks: MarkGuard,
}

impl fmt::Debug for Redactor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Redactor")
    }
}

impl Redactor {
    /// What `commit` holds is left alone.
    pub fn new(commit: Option<Box<dyn Commit>>) -> Self {
        Self(Arc::new(RedactorState {
            committed: commit.map(CommittedValues::new).map(Mutex::new),
            ..RedactorState::default()
        }))
    }

    pub fn learn(&self, secrets: impl IntoIterator<Item = Secret>) {
        let mut known = self.0.secrets.lock();
        for secret in secrets {
            if !known.contains(&secret) {
                self.0.needles.write().extend(secret.needles());
                known.insert(secret);
            }
        }
    }

    /// Rises with each secret that is learned.
    pub fn known_count(&self) -> usize {
        self.0.secrets.lock().len()
    }

    /// Learns the secrets at [`SearchDepth::Near`] now, and the rest with each [`Self::search`].
    pub fn watch(&self, root: &Path, mut source: Box<dyn SecretSource>) {
        self.learn(source.search(SearchDepth::Near));
        self.0.sources.lock().entry(root.to_owned()).or_insert(source);
    }

    /// Call before the first tool runs, and after anything that may have changed files. Blocks.
    pub fn search(&self) {
        self.search_to(SearchDepth::Whole);
    }

    pub fn search_to(&self, depth: SearchDepth) {
        if let Some(committed) = &self.0.committed {
            committed.lock().pin();
        }
        for source in self.0.sources.lock().values_mut() {
            self.learn(source.search(depth));
        }
    }

    pub fn marks(&self) -> &MarkGuard {
        &self.0.marks
    }

    pub fn is_in(&self, text: &str) -> bool {
        !self.find_in_text(text, &mut Scanner::default()).is_empty()
    }

    pub fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.text_after(text, &mut Scanner::default())
    }

    pub fn bytes(&self, bytes: &[u8]) -> Vec<u8> {
        self.piece(bytes, &mut Scanner::default(), true).0.into_owned()
    }

    /// Says whether the text held a secret.
    pub fn clean(&self, text: &mut String) -> bool {
        let Cow::Owned(clean) = self.text(text) else { return false };
        *text = clean;
        true
    }

    pub fn error(&self, mut error: Error) -> Error {
        if let Some(hint) = &mut error.hint {
            self.clean(hint);
        }
        self.clean(&mut error.message);
        error
    }

    /// Changes only strings, so that JSON stays JSON even where a secret is a number.
    pub fn json<'a>(&self, json: &'a str) -> Cow<'a, str> {
        if !self.is_in(json) {
            return json.into();
        }
        serde_json::from_str(json).map_or_else(|_| self.text(json), |value| self.value(value).to_string().into())
    }

    /// Says whether the record held a secret. If so, it loses the fields that it does not serialize.
    pub fn clean_record<T: Serialize + DeserializeOwned>(&self, record: &mut T) -> Result<bool> {
        let doing = || "cannot take a secret out of a record".into();
        let json = serde_json::to_string(record).or_kind(Kind::Io, doing)?;
        let Cow::Owned(clean) = self.json(&json) else { return Ok(false) };
        *record = serde_json::from_str(&clean).or_kind(Kind::Io, doing)?;
        Ok(true)
    }

    pub fn value(&self, value: Value) -> Value {
        match value {
            Value::String(text) => self.text(&text).into(),
            Value::Array(items) => items.into_iter().map(|item| self.value(item)).collect(),
            Value::Object(fields) => {
                fields.into_iter().map(|(name, field)| (self.text(&name).into_owned(), self.value(field))).collect()
            }
            other => other,
        }
    }

    /// Redacts all of `text`. `scanner` carries an open private key over from the text before.
    pub(super) fn text_after<'a>(&self, text: &'a str, scanner: &mut Scanner) -> Cow<'a, str> {
        match self.marked(text.as_bytes(), self.find_in_text(text, scanner)) {
            Cow::Borrowed(_) => text.into(),
            Cow::Owned(clean) => String::from_utf8_lossy(&clean).into_owned().into(),
        }
    }

    /// A code may stand inside a secret, or be all that parts it from a word. So the text is read in each way.
    fn find_in_text(&self, text: &str, scanner: &mut Scanner) -> Vec<Range<usize>> {
        let at_start = *scanner;
        let mut found = self.find(text.as_bytes(), scanner, true).0;
        if has_controls(text.as_bytes()) {
            for word_ends in [WordEnds::All, WordEnds::CursorMoves, WordEnds::None] {
                let PlainText { text, offsets } = PlainText::new(text, word_ends);
                *scanner = at_start;
                let ranges = self.find(text.as_bytes(), scanner, true).0.into_iter().filter(|it| !it.is_empty());
                found.extend(ranges.map(|it| offsets[it.start]..offsets[it.end - 1] + 1));
            }
            found.sort_by_key(|range| range.start);
        }
        found
    }

    /// Redacts as much of `bytes` as can be judged without what follows, and says how much that is.
    pub(super) fn piece<'a>(&self, bytes: &'a [u8], scanner: &mut Scanner, is_last: bool) -> (Cow<'a, [u8]>, usize) {
        let (found, used) = self.find(bytes, scanner, is_last);
        (self.marked(&bytes[..used], found), used)
    }

    fn marked<'a>(&self, bytes: &'a [u8], found: Vec<Range<usize>>) -> Cow<'a, [u8]> {
        if found.is_empty() {
            return bytes.into();
        }
        self.0.marks.note_shown();
        let (mut clean, mut done) = (Vec::with_capacity(bytes.len()), 0);
        for secret in found {
            // Secrets that overlap get one mark.
            if secret.start >= done {
                clean.extend(&bytes[done..secret.start]);
                clean.extend(MARK.as_bytes());
            }
            done = done.max(secret.end);
        }
        clean.extend(&bytes[done..]);
        clean.into()
    }

    /// The secrets in order of their starts, and the length of the part that they are from.
    pub(super) fn find(&self, bytes: &[u8], scanner: &mut Scanner, is_last: bool) -> (Vec<Range<usize>>, usize) {
        let needles = self.0.needles.read();
        let (mut matches, mut limit) = (Vec::new(), bytes.len());
        for needle in needles.iter() {
            let length = needle.finder.needle().len();
            if length <= bytes.len() {
                matches.extend(needle.finder.find_iter(bytes).map(|at| (at..at + length, needle)));
            }
            if !is_last && let Some(start) = needle.unfinished_in(bytes) {
                limit = limit.min(start);
            }
        }
        // The part may end neither inside a shape nor inside a known value.
        let (at_start, mut found) = (*scanner, Vec::new());
        let used = loop {
            let used = scanner.scan(bytes, limit, is_last, &mut found);
            let Some((cut, _)) = matches.iter().find(|(it, _)| it.start < used && used < it.end) else { break used };
            limit = cut.start;
            *scanner = at_start;
            found.clear();
        };
        matches.retain(|(range, _)| range.end <= used);
        if let Some(committed) = self.0.committed.as_ref().filter(|_| !found.is_empty() || !matches.is_empty()) {
            let mut committed = committed.lock();
            let all = || needles.iter().filter_map(|needle| needle.fixture.as_deref());
            matches.retain(|(_, needle)| needle.fixture.as_ref().is_none_or(|it| !committed.has_value(it, all())));
            let known: HashSet<_> = matches.iter().map(|(range, _)| range).collect();
            found.retain(|shape| !known.contains(shape) && !committed.has_shape(&bytes[shape.clone()]));
        }
        let hidden = |(range, needle): (Range<usize>, &Needle)| {
            range.start + needle.hidden.start..range.start + needle.hidden.end
        };
        found.extend(matches.into_iter().map(hidden));
        found.sort_by_key(|range| range.start);
        (found, used)
    }
}
