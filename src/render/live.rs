//! A turn's events in text mode. A terminal sees the answer stream; a pipe gets the final answer alone.

use std::collections::HashMap;
use std::io::IsTerminal;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::words::{call_line, check_line, closing_line, counted, one_line, short_id};
use super::{Stdout, activity, tell, tell_warning, view_lines};
use crate::protocol::{
    ActivityState, Block, BlockId, Content, Event, EventBody, Kind, Result, ToolStatus, Turn, now_ms,
};

pub struct Live {
    stdout: Stdout,
    /// Whether stderr is a terminal that shows the calls and a spinner.
    is_watched: bool,
    /// Whether the events are of a whole session, so that the output must name each turn.
    is_session: bool,
    /// Whether the result is a value that fits a schema, so that no prose may be printed.
    pub is_typed: bool,
    /// For each prose block that is streaming, how many bytes of it were printed.
    printed: HashMap<BlockId, usize>,
    is_mid_line: bool,
    /// The end of the prose that is not a whole line yet. None if prose is printed as it comes.
    held_line: Option<String>,
    started_at: Option<i64>,
    /// What a running tool says of itself.
    tool_headline: Option<String>,
    is_form_open: bool,
    spinner: Option<ProgressBar>,
}

impl Live {
    /// `started_at` is for a follower that joins after the turn's first event.
    pub fn new(stdout: Stdout, is_session: bool, started_at: Option<i64>) -> Self {
        let is_watched = std::io::stderr().is_terminal();
        Self {
            // A workflow command may be split over several deltas.
            held_line: stdout.may_reach_runner().then(String::new),
            stdout,
            is_watched,
            is_session,
            is_typed: false,
            printed: HashMap::new(),
            is_mid_line: false,
            started_at,
            tool_headline: None,
            is_form_open: false,
            spinner: None,
        }
    }

    /// Prints no progress: the user wants none, or gets plain lines instead.
    pub fn hide_progress(&mut self) {
        self.is_watched = false;
    }

    /// Streams whole lines only, so that a line on stderr never lands inside one.
    pub fn stream_by_line(&mut self) {
        self.held_line.get_or_insert_default();
    }

    /// `tell_more` may print on stderr: it runs between lines, and while there is no spinner.
    pub fn show(&mut self, event: &Event, tell_more: impl FnOnce()) -> Result<()> {
        if let Some(spinner) = self.spinner.take() {
            spinner.finish_and_clear();
        }
        match &event.body {
            EventBody::BlockStarted { block } => self.start_block(block)?,
            EventBody::BlockDelta { block_id, text } => self.stream(*block_id, text)?,
            EventBody::BlockCompleted { block } => self.complete_block(block)?,
            EventBody::BlockDiscarded { block_id } => _ = self.printed.remove(block_id),
            EventBody::Notice { code, message } if code == "attempt" => {
                self.progress(&format!("• {}", one_line(message, 200)))?;
            }
            EventBody::Notice { .. } | EventBody::ExtensionError { .. } => self.end_line()?,
            EventBody::BlockActivity { activity, .. } => {
                self.tool_headline =
                    activity.rows.iter().rfind(|row| row.state == ActivityState::Running).map(activity::headline);
            }
            body @ (EventBody::ViewOpen { kind, .. }
            | EventBody::ViewPatch { kind, .. }
            | EventBody::ViewClose { kind, .. }) => {
                if kind == "input" {
                    self.is_form_open = matches!(body, EventBody::ViewOpen { .. });
                }
                view_lines(body).iter().try_for_each(|line| self.progress(line))?;
            }
            body => self.show_turn_event(event, body)?,
        }
        if !(self.is_session && matches!(event.body, EventBody::TurnQueued { .. })) {
            tell_more();
        }
        self.spin();
        Ok(())
    }

    fn show_turn_event(&mut self, event: &Event, body: &EventBody) -> Result<()> {
        if let EventBody::TurnStarted { .. } = body {
            self.started_at = Some(event.ts);
        }
        if let Some(turn) = body.final_turn() {
            self.end_turn(turn)?;
        }
        if self.is_session {
            self.end_line()?;
            tell(&format!("turn {} {}", short_id(&event.turn_id), turn_event_text(body)));
        }
        Ok(())
    }

    fn start_block(&mut self, block: &Block) -> Result<()> {
        match &block.content {
            Content::Prose { .. } if self.streams_prose() => _ = self.printed.insert(block.id, 0),
            Content::Tool(call) => self.progress(&format!("• {}", call_line(call)))?,
            _ => {}
        }
        Ok(())
    }

    fn stream(&mut self, block: BlockId, text: &str) -> Result<()> {
        let Some(printed) = self.printed.get_mut(&block) else { return Ok(()) };
        *printed += text.len();
        self.print(text)
    }

    fn complete_block(&mut self, block: &Block) -> Result<()> {
        if self.is_watched
            && let Content::Tool(call) = &block.content
        {
            self.tool_headline = None;
            activity::lines(call, &[]).iter().try_for_each(|line| self.progress(line))?;
        }
        match &block.content {
            // A follower may have missed deltas, since a finished block's are dropped.
            Content::Prose { markdown } if self.streams_prose() => {
                let printed = self.printed.remove(&block.id).unwrap_or(0);
                self.print(markdown.get(printed..).unwrap_or_default())?;
                self.end_line()
            }
            Content::Tool(call) if call.status == ToolStatus::Failed => {
                let last_line = call.output.as_deref().unwrap_or_default().trim().lines().next_back();
                self.progress(&format!("  {} failed: {}", call.tool, one_line(last_line.unwrap_or_default(), 120)))
            }
            Content::Compaction { .. } => self.progress("• summarized the earlier messages to fit the window"),
            Content::Check { name, verdict, .. } => self.progress(&format!("• {}", check_line(name, *verdict))),
            _ => Ok(()),
        }
    }

    fn end_turn(&mut self, turn: &Turn) -> Result<()> {
        if turn.started_at.is_none() {
            return Ok(());
        }
        self.started_at = None;
        let is_typed = self.is_typed || turn.error.as_ref().is_some_and(|error| error.kind == Kind::SchemaFailed);
        // A command's value is for scripts, and its text for people.
        match (turn.output.as_ref().filter(|_| turn.iteration_count > 0), &turn.answer) {
            _ if self.streams_prose() => {}
            (Some(output), _) if self.stdout.is_terminal() => self.stdout.line(&format!("{output:#}"))?,
            (Some(output), _) => self.stdout.line(&output.to_string())?,
            (None, Some(answer)) if !answer.is_empty() && !is_typed => self.stdout.line(answer)?,
            (None, _) => {}
        }
        self.progress(&format!("{} · {}", counted(turn.iteration_count.into(), "step"), closing_line(turn)))
    }

    fn streams_prose(&self) -> bool {
        self.stdout.is_terminal() && !self.is_typed
    }

    fn print(&mut self, text: &str) -> Result<()> {
        if !text.is_empty() {
            self.is_mid_line = !text.ends_with('\n');
        }
        let Some(held) = &mut self.held_line else { return self.stdout.text(text) };
        let (ended, rest) = text.split_at(text.rfind('\n').map_or(0, |end| end + 1));
        let lines = if ended.is_empty() { String::new() } else { std::mem::take(held) + ended };
        held.push_str(rest);
        self.stdout.text(&lines)
    }

    fn end_line(&mut self) -> Result<()> {
        if self.is_mid_line { self.print("\n") } else { Ok(()) }
    }

    fn progress(&mut self, line: &str) -> Result<()> {
        self.end_line()?;
        if self.is_watched {
            tell(line);
        }
        Ok(())
    }

    /// Counts from the stored start, so that every follower shows the same time.
    fn spin(&mut self) {
        let Some(start) = self.started_at.filter(|_| self.is_watched && self.printed.is_empty() && !self.is_form_open)
        else {
            return;
        };
        let elapsed = Duration::from_millis(now_ms().saturating_sub(start).max(0) as u64);
        let style = ProgressStyle::with_template("{spinner} {elapsed_precise:.dim} {wide_msg:.dim}")
            .unwrap_or(ProgressStyle::default_spinner());
        let spinner = ProgressBar::new_spinner()
            .with_style(style)
            .with_elapsed(elapsed)
            .with_message(self.tool_headline.clone().unwrap_or_default());
        spinner.enable_steady_tick(Duration::from_millis(120));
        self.spinner = Some(spinner);
    }
}

/// Says on stderr what a caller should hear whatever the output format is.
pub fn tell_notices(event: &Event) {
    match &event.body {
        EventBody::TurnQueued { position, .. } => {
            tell(&format!("the session is busy: queued behind {}", counted((*position).into(), "turn")));
        }
        body => tell_notice(body),
    }
}

pub fn tell_notice(body: &EventBody) {
    match body {
        EventBody::Notice { code, message } if code == "info" => tell(message),
        _ => {
            if let Some(warning) = body.warning() {
                tell_warning(warning);
            }
        }
    }
}

fn turn_event_text(body: &EventBody) -> String {
    match body {
        EventBody::TurnQueued { request, .. } => format!("queued: {}", one_line(request, 100)),
        EventBody::TurnQueueUpdated { request, .. } => format!("edited: {}", one_line(request, 100)),
        EventBody::TurnStarted { request, .. } => format!("started: {}", one_line(request, 100)),
        EventBody::TurnQueueDeleted { .. } => "removed from the queue".into(),
        ended => ended.final_turn().map_or(String::new(), |turn| match &turn.error {
            Some(error) => format!("{}: {}", turn.status.as_str(), one_line(&error.message, 200)),
            None => turn.status.as_str().into(),
        }),
    }
}
