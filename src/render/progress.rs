//! Turns' progress as plain lines on stderr, for a job's log.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::words::{call_line, check_line, closing_line, counted, one_line, outcome};
use super::{tell, tell_notices, tell_warning};
use crate::protocol::{Block, BlockId, Content, Event, EventBody, ToolStatus, Turn};

/// How long a turn may print nothing. Some CI systems end a job that is silent for minutes.
const HEARTBEAT: Duration = Duration::from_secs(30);

type Turns = Mutex<Vec<Weak<Mutex<TurnLog>>>>;

/// The progress of any number of turns that run at once. The default prints nothing.
#[derive(Clone, Default)]
pub struct Progress(Option<Arc<Turns>>);

impl Progress {
    /// Starts the thread of the heartbeat, so a process that forks must do that first.
    pub fn start() -> Self {
        let turns = Arc::new(Turns::default());
        let watched = Arc::downgrade(&turns);
        // Where the system grants no thread, the other lines are still worth having.
        let _ = std::thread::Builder::new().spawn(move || {
            while let Some(wait) = watched.upgrade().map(|turns| beat(&turns)) {
                std::thread::sleep(wait);
            }
        });
        Self(Some(turns))
    }

    pub fn is_on(&self) -> bool {
        self.0.is_some()
    }

    /// Follows one turn until the result is finished or dropped. Its lines begin with `[label]`.
    pub fn turn(&self, label: Option<&str>) -> TurnProgress {
        TurnProgress(self.0.as_ref().map(|turns| {
            let log = Arc::new(Mutex::new(TurnLog::new(label, turns.clone())));
            let mut turns = turns.lock();
            turns.retain(|turn| turn.strong_count() > 0);
            turns.push(Arc::downgrade(&log));
            log
        }))
    }
}

/// Tells what each silent turn waits for. Gives the time until the next one is due.
fn beat(turns: &Turns) -> Duration {
    let running: Vec<_> = turns.lock().iter().filter_map(Weak::upgrade).collect();
    running.iter().map(|log| log.lock().beat()).min().unwrap_or(HEARTBEAT)
}

/// The lines of one turn. The default prints nothing.
#[derive(Default)]
pub struct TurnProgress(Option<Arc<Mutex<TurnLog>>>);

impl TurnProgress {
    pub fn is_on(&self) -> bool {
        self.0.is_some()
    }

    /// True if the event was a retry's notice and has been told, so that the caller need not warn of it.
    pub fn show(&self, event: &Event) -> bool {
        let Some(log) = &self.0 else { return false };
        let mut log = log.lock();
        match &event.body {
            EventBody::Notice { code, message } if code == "retry" => {
                tell_warning(&format!("{}{}", log.prefix, one_line(message, 500)));
                log.last_line_at = Instant::now();
                log.phase = Phase::Asking;
                return true;
            }
            EventBody::Notice { code, message } if code == "attempt" => {
                log.line(&format!("• {}", one_line(message, 200)));
                log.phase = Phase::Attempting;
            }
            EventBody::TurnQueued { .. } => log.phase = Phase::Queued,
            EventBody::TurnStarted { .. } => log.phase = Phase::Starting,
            EventBody::BlockStarted { block } => log.start_block(block),
            EventBody::BlockCompleted { block } => log.complete_block(block),
            EventBody::BlockDiscarded { .. } => log.phase = Phase::Asking,
            EventBody::ViewOpen { kind, .. } if kind == "input" => log.is_paused = true,
            EventBody::ViewClose { kind, .. } if kind == "input" => log.is_paused = false,
            _ => {}
        }
        false
    }

    /// Shows the event, and tells any notice in it that has no line of progress.
    pub fn show_with_notices(&self, event: &Event) {
        if !self.show(event) {
            tell_notices(event);
        }
    }

    /// Prints the closing line.
    pub fn finish(self, turn: &Turn) {
        if let Some(log) = self.0 {
            let mut log = log.lock();
            log.is_paused = true;
            let steps = counted(turn.iteration_count.into(), "step");
            log.line(&format!("{} · {steps} · {}", outcome(turn), closing_line(turn)));
        }
    }
}

/// What a turn does while none of its tools runs.
#[derive(Clone, Copy)]
enum Phase {
    Queued,
    /// A draft, its setup and `--verify-first` come before the first request, and have no events of their own.
    Starting,
    Asking,
    Streaming,
    /// A reply without calls is followed by the checks, or at once by the turn's end.
    Checking,
    Attempting,
}

struct TurnLog {
    prefix: String,
    began: Instant,
    last_line_at: Instant,
    phase: Phase,
    running_calls: BTreeMap<BlockId, String>,
    /// No heartbeat may cut into a form, or follow the closing line.
    is_paused: bool,
    /// Keeps the heartbeat's thread running.
    _turns: Arc<Turns>,
}

impl TurnLog {
    fn new(label: Option<&str>, turns: Arc<Turns>) -> Self {
        Self {
            prefix: label.map(|label| format!("[{}] ", one_line(label, 60))).unwrap_or_default(),
            began: Instant::now(),
            last_line_at: Instant::now(),
            phase: Phase::Starting,
            running_calls: BTreeMap::new(),
            is_paused: false,
            _turns: turns,
        }
    }

    fn line(&mut self, text: &str) {
        tell(&format!("{}{text}", self.prefix));
        self.last_line_at = Instant::now();
    }

    fn start_block(&mut self, block: &Block) {
        let Content::Tool(call) = &block.content else {
            self.phase = Phase::Streaming;
            return;
        };
        let line = call_line(call);
        self.line(&format!("• {line}"));
        self.running_calls.insert(block.id, line);
    }

    fn complete_block(&mut self, block: &Block) {
        self.running_calls.remove(&block.id);
        match &block.content {
            Content::Tool(call) if call.status == ToolStatus::Failed => {
                self.line(&format!("  {} failed: {}", one_line(&call.tool, 60), one_line(&call.last_words(), 120)));
            }
            Content::Compaction { .. } => self.line("• summarized the earlier messages to fit the window"),
            _ => {}
        }
        for (name, verdict) in block.content.verdicts() {
            self.line(&format!("• {}", check_line(name, verdict)));
        }
        self.phase = match block.content {
            Content::Prose { .. } | Content::Check { .. } => Phase::Checking,
            Content::Reasoning { .. } | Content::Note { .. } => self.phase,
            _ => Phase::Asking,
        };
    }

    fn beat(&mut self) -> Duration {
        if let Some(wait) = HEARTBEAT.checked_sub(self.last_line_at.elapsed()) {
            return wait;
        }
        let doing = match (self.running_calls.values().next(), self.phase) {
            (Some(call), _) => format!("still running {call}"),
            (None, Phase::Queued) => "still waiting for the session's earlier turns".into(),
            (None, Phase::Starting) => "no reply from the model yet".into(),
            (None, Phase::Asking) => "still waiting for the model".into(),
            (None, Phase::Streaming) => "the model is still writing".into(),
            (None, Phase::Checking) => "still running the checks".into(),
            (None, Phase::Attempting) => "still waiting for an attempt".into(),
        };
        if !self.is_paused {
            let elapsed = humantime::format_duration(Duration::from_secs(self.began.elapsed().as_secs()));
            self.line(&format!("  after {elapsed}: {doing}"));
        }
        HEARTBEAT
    }
}
