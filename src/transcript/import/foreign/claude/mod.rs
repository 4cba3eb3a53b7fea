//! Reads a transcript of Claude Code: its main line, and each sub-agent as a session of its own.

mod index;

use serde_json::Value;

use super::fields::{MessageContent, count, list, session_id, text, time};
use super::injected::{element, typed_in_claude};
use super::turns::{Outcome, TurnBuilder};
use crate::protocol::{Result, Tokens};
use crate::transcript::import::inputs::Program;
use crate::transcript::import::item::Sink;
use crate::transcript::import::source::Source;
use index::ThreadIndex;

pub fn read(source: &mut Source, sink: &mut dyn Sink) -> Result<()> {
    let index = ThreadIndex::read(source)?;
    for thread in &index.threads {
        let mut reader = Reader::new(TurnBuilder::new(Program::Claude, thread.session.clone(), sink));
        for found in index.conversation(thread) {
            let Some(line) = source.reread::<Value>(found.bookmark) else { continue };
            let origin = found.origin.or_else(|| line["forkedFrom"]["sessionId"].as_str().map(session_id));
            reader.turns.now = time(&line["timestamp"]).unwrap_or(reader.turns.now);
            reader.turns.is_inherited = origin.is_some();
            reader.turns.adopt_parent(origin);
            reader.add_line(&line, found.is_on_branch)?;
        }
        reader.turns.finish(thread.titles())?;
    }
    Ok(())
}

struct Reader<'a> {
    turns: TurnBuilder<'a>,
    /// The id of the latest reply, and what has been counted for it.
    reply: Option<(String, Tokens)>,
    /// A slash command is a request only if a reply follows: most never reach the model.
    command: Option<Command>,
    /// The call of a shell command that the user ran.
    shell_call: String,
}

struct Command {
    id: Option<String>,
    at: i64,
    said: MessageContent,
}

impl<'a> Reader<'a> {
    fn new(mut turns: TurnBuilder<'a>) -> Self {
        turns.provider = "anthropic".into();
        Self { turns, reply: None, command: None, shell_call: String::new() }
    }

    fn add_line(&mut self, line: &Value, is_on_branch: bool) -> Result<()> {
        let (content, attachment) = (&line["message"]["content"], &line["attachment"]);
        match text(&line["type"]) {
            "assistant" => self.add_reply(line)?,
            "user" if line["isCompactSummary"] == true => self.turns.compaction(&MessageContent::of(content).text),
            "user" => {
                let mut has_results = false;
                for block in list(content).iter().filter(|block| block["type"] == "tool_result") {
                    self.add_result(block);
                    has_results = true;
                }
                let said = MessageContent::cleaned(content, |_, text| typed_in_claude(text));
                // An image beside a result is the tool's doing.
                if is_on_branch && line["isMeta"] != true && !(has_results && said.text.is_empty()) {
                    self.add_user_message(line["uuid"].as_str(), said)?;
                }
            }
            // What the user typed while the model was at work.
            "attachment" if attachment["type"] == "queued_command" => {
                self.add_user_message(
                    line["uuid"].as_str(),
                    MessageContent::cleaned(&attachment["prompt"], |_, text| typed_in_claude(text)),
                )?;
            }
            _ => {}
        }
        Ok(())
    }

    fn add_user_message(&mut self, id: Option<&str>, said: MessageContent) -> Result<()> {
        let tagged = |prefix, tag| element(&said.text, tag).filter(|_| said.text.starts_with(prefix));
        if said.text.starts_with("[Request interrupted by user") {
            self.turns.end(Outcome::cancelled());
        } else if let Some(name) = tagged("<command-", "command-name") {
            let text = format!("{name} {}", tagged("<command-", "command-args").unwrap_or_default()).trim().into();
            self.command =
                Some(Command { id: id.map(Into::into), at: self.turns.now, said: MessageContent { text, ..said } });
        } else if let Some(command) = tagged("<bash-", "bash-input") {
            self.shell_call = self.turns.shell_command(id, command)?;
        } else if let [stdout, stderr] = ["bash-stdout", "bash-stderr"].map(|tag| tagged("<bash-", tag))
            && stdout.or(stderr).is_some()
        {
            let text = stdout.into_iter().chain(stderr).collect();
            self.turns.result(&self.shell_call, MessageContent { text, files: Vec::new() }, false);
        } else if !said.is_empty() {
            self.command = None;
            self.turns.request(id, said)?;
        }
        Ok(())
    }

    fn add_result(&mut self, block: &Value) {
        let said = MessageContent::cleaned(&block["content"], |_, text| typed_in_claude(text));
        self.turns.result(text(&block["tool_use_id"]), said, block["is_error"] == true);
    }

    fn add_reply(&mut self, line: &Value) -> Result<()> {
        let message = &line["message"];
        let local_text = (message["model"] == "<synthetic>").then(|| MessageContent::of(&message["content"]).text);
        if local_text.as_deref() == Some("No response requested.") {
            return Ok(());
        }
        if let Some(Command { id, at, said }) = self.command.take() {
            let now = std::mem::replace(&mut self.turns.now, at);
            self.turns.request(id.as_deref(), said)?;
            self.turns.now = now;
        }
        if let Some(error) = local_text {
            self.turns.end(Outcome::provider_failed(&error));
            return Ok(());
        }
        let id = message["id"].as_str().or(line["requestId"].as_str());
        let counted = self.reply.take().filter(|(latest, _)| Some(&**latest) == id).map(|(_, tokens)| tokens);
        if counted.is_none() {
            self.turns.end_step();
        }
        self.turns.model = text(&message["model"]).into();
        self.add_blocks(&message["content"]);
        let tokens = self.spend(&message["usage"], counted, line["costUSD"].as_f64());
        self.reply = id.map(|id| (id.into(), tokens));
        self.turns.end(match text(&message["stop_reason"]) {
            "end_turn" | "stop_sequence" => Outcome::Completed,
            "tool_use" | "pause_turn" => Outcome::UnderWay,
            "max_tokens" => Outcome::truncated(),
            _ => Outcome::Unstated,
        });
        Ok(())
    }

    fn add_blocks(&mut self, content: &Value) {
        self.turns.prose(text(content));
        for block in list(content) {
            match text(&block["type"]) {
                "text" => self.turns.prose(text(&block["text"])),
                "thinking" => self.turns.reasoning(text(&block["thinking"])),
                kind if kind.ends_with("tool_use") => {
                    self.turns.call(text(&block["id"]), text(&block["name"]), &block["input"]);
                }
                kind if kind.ends_with("tool_result") => self.add_result(block),
                _ => {}
            }
        }
    }

    /// Each line of a reply repeats its usage so far, so only the rise is counted. Gives the whole.
    fn spend(&mut self, usage: &Value, counted: Option<Tokens>, cost_usd: Option<f64>) -> Tokens {
        let before = counted.unwrap_or_default();
        let cached = count(&usage["cache_read_input_tokens"]);
        let input = count(&usage["input_tokens"]) + cached + count(&usage["cache_creation_input_tokens"]);
        let rise = Tokens {
            input: input.saturating_sub(before.input),
            cached: cached.saturating_sub(before.cached),
            output: count(&usage["output_tokens"]).saturating_sub(before.output),
            reasoning: count(&usage["output_tokens_details"]["thinking_tokens"]).saturating_sub(before.reasoning),
        };
        self.turns.spend(rise, cost_usd.filter(|_| counted.is_none()));
        let mut whole = before;
        whole += rise;
        whole
    }
}
