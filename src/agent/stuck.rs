//! Notices that the model repeats a step, or a short cycle of steps, and gets the same results.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::protocol::{Block, Content, Error, Kind, Result, ToolBlock, ToolStatus, Toolbox};

const MAX_CYCLE_STEPS: usize = 5;
/// The model is told once a cycle has come this many times.
const TIMES_BEFORE_WARNING: usize = 3;
const STEPS_AFTER_WARNING: usize = 5;
/// One command that succeeds may do work that its output does not show, such as taking the next item of a queue.
const TIMES_BEFORE_WARNING_WITH_EFFECT: usize = 20;

/// A shorter failure may be a status, whose numbers tell of progress.
const MIN_REPORT_LINES: usize = 10;

const WAITING_WORDS: [&str; 3] = ["sleep", "wait", "watch"];
const READING_COMMANDS: [&str; 13] =
    ["cat", "find", "git diff", "git log", "git show", "git status", "grep", "head", "ls", "pwd", "rg", "tail", "wc"];

#[derive(Default)]
pub(super) struct StuckDetector {
    /// Hashes of the calls and results of the latest steps, newest first.
    latest: VecDeque<u64>,
    /// For each length of a cycle, how many steps in a row have equalled the step so many before them.
    matches: [usize; MAX_CYCLE_STEPS],
}

impl StuckDetector {
    /// Call with each step whose calls have run. Gives a warning for the model when one is due, and fails once the model
    /// has ignored it.
    pub fn check(&mut self, blocks: &[Block], tools: &dyn Toolbox) -> Result<Option<String>> {
        let calls = blocks.iter().filter_map(|block| match &block.content {
            Content::Tool(call) => Some(&**call),
            _ => None,
        });
        let calls: Vec<_> = calls.collect();
        if calls.iter().any(|call| waits(call)) {
            *self = Self::default();
            return Ok(None);
        }
        // A cycle is also one of twice its length. The shortest of those that have lasted longest is the real one.
        let cycles = self.note(hash(&calls));
        let Some((length, steps)) = cycles.min_by_key(|&(length, steps)| (std::cmp::Reverse(steps), length)) else {
            return Ok(None);
        };
        let has_effect = length == 1 && calls.iter().any(|call| may_have_effect(call, tools));
        let warning_at = length * if has_effect { TIMES_BEFORE_WARNING_WITH_EFFECT } else { TIMES_BEFORE_WARNING };
        let what = if length == 1 { "the same call".to_owned() } else { format!("the same {length} steps") };
        if steps >= warning_at + STEPS_AFTER_WARNING {
            let (tool, result) = (&calls[0].tool, calls[0].last_words());
            let result = &result[..result.floor_char_boundary(200)];
            let message = format!("the model is stuck: it repeated {what} for {steps} steps; `{tool}` gave: {result}");
            return Err(
                Error::new(Kind::Stuck, message).with_hint("go on with `vis turn -c` and a hint, or try another model")
            );
        }
        Ok((steps == warning_at).then(|| {
            format!(
                "You keep repeating {what}, and the results are the same each time. Try something else, or stop and \
                 say what is in the way. If you are waiting for something, sleep between tries. If you go on \
                 repeating, the turn will be ended."
            )
        }))
    }

    /// Gives the length of each cycle that the step is in, and how many steps that has gone on for.
    fn note(&mut self, step: u64) -> impl Iterator<Item = (usize, usize)> + use<> {
        for (index, count) in self.matches.iter_mut().enumerate() {
            *count = if self.latest.get(index) == Some(&step) { *count + 1 } else { 0 };
        }
        self.latest.truncate(MAX_CYCLE_STEPS - 1);
        self.latest.push_front(step);
        (1..).zip(self.matches).filter(|(_, count)| *count > 0).map(|(length, count)| (length, length + count))
    }
}

fn may_have_effect(call: &ToolBlock, tools: &dyn Toolbox) -> bool {
    let only_reads = |command: &str| {
        let starts_with = |name: &&str| format!("{} ", command.trim()).starts_with(&format!("{name} "));
        READING_COMMANDS.iter().any(starts_with) && !command.contains(['>', ';', '&', '\n'])
    };
    call.status == ToolStatus::Completed
        && !tools.is_read_only(&call.tool)
        && !["edit", "write"].contains(&&*call.tool)
        && !call.input["command"].as_str().is_some_and(only_reads)
}

/// Whether the call is a poll that lets time pass. One that only takes long, as a failing test does, is not.
fn waits(call: &ToolBlock) -> bool {
    let scripts = ["command", "code"].into_iter().filter_map(|field| call.input[field].as_str());
    // `time.sleep` waits, and `src/watch.rs` does not.
    let words = scripts.flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && !"./_-".contains(c)));
    let mut names = words.filter_map(|word| word.rsplit('.').next()).chain(call.tool.split(['.', '_']));
    names.any(|name| WAITING_WORDS.contains(&name))
}

fn hash(calls: &[&ToolBlock]) -> u64 {
    let mut hasher = DefaultHasher::new();
    for call in calls {
        (&call.tool, &call.input).hash(&mut hasher);
        for media in &call.media {
            media.sha256.hash(&mut hasher);
        }
        hash_of_result(call).hash(&mut hasher);
    }
    hasher.finish()
}

/// Leaves out what differs by chance. A failing test run prints thread ids, addresses and temporary paths, and its lines
/// come in any order.
fn hash_of_result(call: &ToolBlock) -> u64 {
    let output = call.output.as_deref().unwrap_or_default();
    let is_report = call.status == ToolStatus::Failed && output.lines().nth(MIN_REPORT_LINES).is_some();
    let counts = |word: &&str| if is_report { !word.contains(|c: char| c.is_ascii_digit()) } else { !is_timing(word) };
    let hash_of_line = |line: &str| {
        let mut hasher = DefaultHasher::new();
        line.split_ascii_whitespace().filter(counts).for_each(|word| word.hash(&mut hasher));
        hasher.finish()
    };
    // The note on a long output names a new file each time.
    output.lines().filter(|line| !line.contains("/vis-bash-")).map(hash_of_line).fold(0, u64::wrapping_add)
}

/// As a test runner prints it: `0.03s` or `12ms`.
fn is_timing(word: &str) -> bool {
    let bare = word.trim_matches(|c: char| !c.is_alphanumeric());
    let number = bare.strip_suffix("ms").or(bare.strip_suffix('s').filter(|number| number.contains('.')));
    number.is_some_and(|number| number.parse::<f64>().is_ok())
}
