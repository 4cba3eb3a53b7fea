//! The lines of one Codex session. Text is taken from its response items; its events, which repeat
//! that, give only the bounds of a turn and the tokens.

use serde_json::{Value, json};

use crate::protocol::{Result, Tokens};
use crate::transcript::import::foreign::fields::{MessageContent, count, list, text, time};
use crate::transcript::import::foreign::injected::typed_in_codex;
use crate::transcript::import::foreign::turns::{Outcome, TurnBuilder};

pub(super) struct Rollout<'a> {
    pub turns: TurnBuilder<'a>,
    forked_at: Option<i64>,
    task: Task,
    /// The running total of the latest `token_count`, which Codex repeats.
    total: Option<Value>,
    /// Newer versions write a usage record for each reply, as well as the count.
    has_usage_records: bool,
    has_reply: bool,
    titles: Vec<String>,
}

#[derive(Default)]
enum Task {
    #[default]
    None,
    /// Begun, with no request yet. A compaction that makes room for the request belongs to its turn.
    Opening {
        tokens: Tokens,
        summary: String,
    },
    Running,
}

impl<'a> Rollout<'a> {
    pub fn new(turns: TurnBuilder<'a>, forked_at: Option<i64>) -> Self {
        let task = Task::None;
        Self { turns, forked_at, task, total: None, has_usage_records: false, has_reply: false, titles: Vec::new() }
    }

    pub fn add_inherited_line(&mut self, line: &Value) -> Result<()> {
        let forked_at = self.forked_at.take();
        self.turns.is_inherited = true;
        self.add_line(line)?;
        self.turns.is_inherited = false;
        self.forked_at = forked_at;
        self.titles.clear();
        Ok(())
    }

    pub fn add_line(&mut self, line: &Value) -> Result<()> {
        let payload = &line["payload"];
        self.turns.now = time(&line["timestamp"]).unwrap_or(self.turns.now);
        match text(&line["type"]) {
            "turn_context" => self.turns.model = text(&payload["model"]).into(),
            "response_item" if line["metadata"]["compaction_output"] != true => self.add_item(payload)?,
            "event_msg" if payload["type"] == "thread_rolled_back" => {
                self.task = Task::None;
                self.turns.roll_back(count(&payload["num_turns"]))?;
            }
            "event_msg" => self.add_event(payload),
            "token_usage_record" => {
                self.has_usage_records = true;
                self.spend(&payload["usage"]);
            }
            "compacted" => match &mut self.task {
                Task::Opening { summary, .. } => *summary = text(&payload["message"]).into(),
                _ => self.turns.compaction(text(&payload["message"])),
            },
            _ => {}
        }
        Ok(())
    }

    /// `names` are the session's in Codex's index, the latest last.
    pub fn finish(mut self, reverted_at: Option<i64>, names: &[String]) -> Result<()> {
        if matches!(self.task, Task::Running) {
            self.turns.mark_under_way();
        }
        reverted_at.map_or(Ok(()), |at| self.turns.supersede(at))?;
        self.titles.extend_from_slice(names);
        self.turns.finish(self.titles)
    }

    fn add_item(&mut self, item: &Value) -> Result<()> {
        let (kind, call_id) = (text(&item["type"]), text(&item["call_id"]));
        match (kind, text(&item["role"])) {
            ("message", "user") => return self.add_request(item),
            ("message", "assistant") => self.reply().prose(&MessageContent::of(&item["content"]).text),
            ("reasoning", _) => {
                let texts = [&item["content"], &item["summary"]].map(|part| MessageContent::of(part).text);
                self.reply().reasoning(&texts.into_iter().find(|text| !text.is_empty()).unwrap_or_default());
            }
            ("function_call", _) => self.reply().call(call_id, text(&item["name"]), &item["arguments"]),
            // Providers take only an object as a call's arguments.
            ("custom_tool_call", _) => {
                self.reply().call(call_id, text(&item["name"]), &json!({"input": item["input"]}))
            }
            ("local_shell_call", _) => self.reply().call(call_id, "local_shell", &item["action"]),
            ("web_search_call", _) => {
                self.reply().call(text(&item["id"]), "web_search", &item["action"]);
                self.turns.result(text(&item["id"]), MessageContent::default(), item["status"] == "failed");
            }
            ("function_call_output" | "custom_tool_call_output", _) => {
                let said = MessageContent::of(item["output"].get("content").unwrap_or(&item["output"]));
                let is_error = item["output"]["success"] == false || reports_failure(&said.text);
                self.turns.result(call_id, said, is_error);
                self.turns.end_step();
            }
            _ => {}
        }
        Ok(())
    }

    fn add_request(&mut self, item: &Value) -> Result<()> {
        let kinds = list(&item["internal_chat_message_metadata_passthrough"]["content_item_kinds"]);
        let said = MessageContent::cleaned(&item["content"], |place, said| {
            typed_in_codex(said, kinds.get(place).map_or("", text))
        });
        if !said.is_empty() {
            self.turns.request(None, said)?;
            self.run_task();
        }
        Ok(())
    }

    /// A task that has no request of its own goes on with the turn before it.
    fn reply(&mut self) -> &mut TurnBuilder<'a> {
        self.has_reply = true;
        self.run_task();
        &mut self.turns
    }

    fn run_task(&mut self) {
        if let Task::Opening { tokens, summary } = &self.task {
            self.turns.compaction(summary);
            self.turns.spend(*tokens, None);
            self.task = Task::Running;
        }
    }

    fn add_event(&mut self, event: &Value) {
        match text(&event["type"]) {
            "task_started" | "turn_started" => self.start_task(event),
            "task_complete" | "turn_complete" => self.end_task(match event["error"]["message"].as_str() {
                Some(message) => Outcome::provider_failed(message),
                None => Outcome::Completed,
            }),
            "turn_aborted" => self.end_task(Outcome::cancelled()),
            "error" => self.end_task(Outcome::provider_failed(text(&event["message"]))),
            "token_count" if event["info"].is_object() && !self.has_usage_records => self.add_count(&event["info"]),
            "thread_name_updated" => self.titles.push(text(&event["thread_name"]).into()),
            _ => {}
        }
    }

    fn start_task(&mut self, event: &Value) {
        if matches!(self.task, Task::Running) {
            self.turns.mark_under_way();
        }
        self.turns.end_step();
        self.task = Task::Opening { tokens: Tokens::default(), summary: String::new() };
        // Lines that a fork copied bear the time of the copy, but a turn's id holds the time of its start.
        if let Some(forked_at) = self.forked_at {
            let began = uuid::Uuid::try_parse(text(&event["turn_id"])).ok().and_then(|id| id.get_timestamp());
            let began =
                began.map(|time| time.to_unix()).map(|(seconds, nanos)| seconds * 1000 + u64::from(nanos) / 1_000_000);
            self.turns.is_inherited = began.is_some_and(|began| (began as i64) < forked_at);
        }
    }

    fn end_task(&mut self, outcome: Outcome) {
        let has_own_work = !matches!(self.task, Task::Opening { .. });
        self.run_task();
        // `task_complete` follows an `error` event too.
        let is_told = matches!(self.task, Task::None) && outcome == Outcome::Completed;
        if has_own_work && !is_told {
            self.turns.end(outcome);
        }
        self.task = Task::None;
    }

    fn add_count(&mut self, info: &Value) {
        let total = &info["total_token_usage"];
        let is_repeat = match self.total.replace(total.clone()) {
            Some(before) => before == *total && !total.is_null(),
            // A fork may begin by repeating its parent's last count.
            None => self.forked_at.is_some() && !self.has_reply,
        };
        if !is_repeat {
            self.spend(&info["last_token_usage"]);
        }
    }

    fn spend(&mut self, usage: &Value) {
        let spent = Tokens {
            input: count(&usage["input_tokens"]),
            cached: count(&usage["cached_input_tokens"]),
            output: count(&usage["output_tokens"]),
            reasoning: count(&usage["reasoning_output_tokens"]),
        };
        match &mut self.task {
            Task::Opening { tokens, .. } => *tokens += spent,
            _ => self.turns.spend(spent, None),
        }
        self.turns.end_step();
    }
}

/// Codex keeps a command's exit code only in the text that it gives the model, ahead of the output.
fn reports_failure(output: &str) -> bool {
    if output.starts_with("{\"output\"") {
        let output: Value = serde_json::from_str(output).unwrap_or_default();
        return output["metadata"]["exit_code"].as_i64().is_some_and(|code| code != 0);
    }
    let mut header = output.lines().take(4).take_while(|line| *line != "Output:");
    let code =
        header.find_map(|line| line.strip_prefix("Process exited with code ").or(line.strip_prefix("Exit code: ")));
    code.is_some_and(|code| code != "0")
}
