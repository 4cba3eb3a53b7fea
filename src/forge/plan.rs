//! Which findings get a comment on their lines, given what earlier runs have posted.

use std::collections::{HashMap, HashSet};

use super::hunks::ForgeFile;
use crate::protocol::sha256_hex;
use crate::render::{SuggestionFence, finding_comment, review_markdown};
use crate::review::{Finding, Review};

const FINDING_MARKER: &str = "<!-- vis-finding ";
/// GitHub's limit is 65,536 characters.
const MAX_SUMMARY_BYTES: usize = 64_000;

/// What is on the forge already.
pub struct RequestState {
    /// The request's last commit.
    pub head: String,
    /// By the path after the change.
    pub files: HashMap<String, ForgeFile>,
    /// The texts of the comments that this token's user has made on lines.
    pub comments: Vec<String>,
}

/// A comment to make on a finding's lines.
pub struct NewComment<'a> {
    pub finding: &'a Finding,
    pub file: &'a ForgeFile,
    pub text: String,
}

pub struct Plan<'a> {
    review: &'a Review,
    pub comments: Vec<NewComment<'a>>,
    /// The fingerprints of the findings that have a comment, in the same words, from an earlier run.
    known: HashSet<&'a str>,
}

impl<'a> Plan<'a> {
    pub fn new(review: &'a Review, state: &'a RequestState, fence: SuggestionFence) -> Self {
        let mut earlier: Vec<_> = state.comments.iter().filter_map(|text| identity_in(text)).collect();
        let mut take = |is_match: &dyn Fn(&(String, String)) -> bool| {
            earlier.iter().position(is_match).map(|index| earlier.swap_remove(index)).is_some()
        };
        let (known, others): (Vec<_>, Vec<_>) = review.findings.iter().partition(|finding| {
            let own = identity(finding);
            take(&|it| *it == own)
        });
        let mut comments = Vec::new();
        for finding in others {
            // A model seldom words a finding the same way twice. One on a line that has a comment to spare is taken
            // for that comment's, and the summary has it in full in case it is not.
            let (line, title) = identity(finding);
            if take(&|it| it.0 == line) {
                continue;
            }
            if let Some(file) = place(finding, review, state) {
                let fence = if file.is_deleted { SuggestionFence::Plain } else { fence };
                let text = format!("{}\n\n{FINDING_MARKER}{line} {title} -->", finding_comment(finding, fence));
                comments.push(NewComment { finding, file, text });
            }
        }
        Self { review, comments, known: known.into_iter().map(|finding| &*finding.fingerprint).collect() }
    }

    /// Has in full each finding that is not among `comments` or known.
    pub fn summary(&self) -> String {
        let commented: HashSet<_> = self.comments.iter().map(|comment| &*comment.finding.fingerprint).collect();
        let is_commented = |it: &Finding| commented.contains(&*it.fingerprint) || self.known.contains(&*it.fingerprint);
        format!("{}\n{}", review_markdown(self.review, &is_commented, MAX_SUMMARY_BYTES), summary_marker(self.review))
    }

    /// A request with no change is not told so, unless there is an earlier summary to bring up to date.
    pub fn is_worth_posting(&self) -> bool {
        !(self.review.turns.is_empty() && self.review.findings.is_empty() && self.review.skipped.is_empty())
    }

    pub fn posted(&self, refusal: Option<String>) -> Posted {
        Posted { new_comments: self.comments.len(), known_comments: self.known.len(), refusal }
    }
}

/// A marker counts only at the very end, where the model's text cannot be.
pub fn is_summary_of(review: &Review, text: &str) -> bool {
    text.trim_end().ends_with(&summary_marker(review))
}

fn summary_marker(review: &Review) -> String {
    // A saved record may come from a stranger's job.
    let key: String = review.key.iter().flat_map(|key| key.chars()).filter(char::is_ascii_hexdigit).take(16).collect();
    format!("<!-- vis-review {key}-->")
}

/// The fingerprint of a finding's line, and a hash of its title.
fn identity(finding: &Finding) -> (String, String) {
    let line = finding.fingerprint.split('-').next().unwrap_or_default();
    (line.to_owned(), sha256_hex(finding.title.as_bytes())[..8].to_owned())
}

fn identity_in(comment: &str) -> Option<(String, String)> {
    let marker = comment.trim_end().lines().last()?.strip_prefix(FINDING_MARKER)?.strip_suffix(" -->")?;
    marker.split_once(' ').map(|(line, title)| (line.to_owned(), title.to_owned()))
}

/// Where other files than the request's were reviewed, the lines must also read the same.
fn place<'a>(finding: &Finding, review: &Review, state: &'a RequestState) -> Option<&'a ForgeFile> {
    let file = state.files.get(&finding.path)?;
    let lines = file.span(finding.line, finding.last_line())?;
    let is_same = review.head.as_ref() == Some(&state.head) || lines.iter().map(|line| &line.text).eq(&finding.code);
    is_same.then_some(file)
}

/// What a run has done.
pub struct Posted {
    pub new_comments: usize,
    pub known_comments: usize,
    /// Why the forge did not take comments, which then went into the summary.
    pub refusal: Option<String>,
}
