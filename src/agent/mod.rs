//! The agent loop: ask the model, run its tools, repeat.

mod ask;
mod budget;
mod call_markup;
mod calls;
mod compaction;
mod conversation;
mod flaw;
mod last_reply;
mod limits;
mod repair;
mod repeated_reads;
mod resend;
mod retries;
mod run;
mod stream;
mod stuck;
mod typed_answer;
mod window;

use std::sync::Arc;

pub use budget::Budget;
pub use conversation::Conversation;
use limits::ReplyCost;
pub use limits::{Deadline, Limits};
use repair::RepairSearch;
pub use retries::OUT_AT_TIMEOUT;
pub use run::{Answer, Harness};
use stuck::StuckDetector;
use window::Window;

use crate::protocol::{
    Block, BlockId, Cancel, Content, Error, EventBody, EventSink, Media, Prefix, Provider, RedactedCall, Repairs,
    Result, Schema, Spending, StepHook, Toolbox,
};

/// All that a turn's loop works with.
pub struct AgentSetup<'a> {
    pub provider: Arc<dyn Provider>,
    /// Takes over once the provider's retries are spent.
    pub fallback: Option<Arc<dyn Provider>>,
    pub tools: Arc<dyn Toolbox>,
    pub step_hook: Option<Arc<dyn StepHook>>,
    pub prefix: Prefix,
    pub prefix_version: u32,
    /// The session so far, ending with this turn's request.
    pub conversation: Conversation,
    /// Images for the first request only.
    pub shown_once: Vec<Media>,
    pub cache_key: &'a str,
    /// What the answer must fit.
    pub schema: Option<&'a Schema>,
    pub limits: &'a Limits,
    pub sink: &'a dyn EventSink,
    pub cancel: &'a Cancel,
}

pub struct Agent<'a> {
    setup: AgentSetup<'a>,
    window: Window,
    spending: Spending,
    is_cost_unknown: bool,
    next_block: u32,
    /// The calls of the latest reply that held a secret.
    redacted_calls: Vec<RedactedCall>,
    latest_reply: ReplyCost,
    /// The limit that the turn is about to reach, from when the model is asked for its last reply.
    near_limit: Option<Error>,
    /// How many replies in a row have been sent back for a flaw.
    flawed_replies: u32,
    stuck_detector: StuckDetector,
    /// Set while a refused request is tried in other forms.
    repair_search: Option<RepairSearch>,
    /// Whether a refused request of this turn has been taken once it was compacted.
    was_refused_for_size: bool,
}

impl<'a> Agent<'a> {
    pub fn new(setup: AgentSetup<'a>) -> Self {
        let window = Window::new(setup.provider.model().context_window, &setup.prefix);
        Self {
            setup,
            window,
            spending: Spending::default(),
            is_cost_unknown: false,
            next_block: 1,
            redacted_calls: Vec::new(),
            latest_reply: ReplyCost::default(),
            near_limit: None,
            flawed_replies: 0,
            stuck_detector: StuckDetector::default(),
            repair_search: None,
            was_refused_for_size: false,
        }
    }

    pub fn replace_prefix(
        &mut self,
        tools: Arc<dyn Toolbox>,
        prefix: Prefix,
        version: u32,
        step_hook: Option<Arc<dyn StepHook>>,
    ) {
        if version != self.setup.prefix_version {
            self.setup.conversation.forget_reasoning();
            self.window = Window::new(self.setup.provider.model().context_window, &prefix);
        }
        self.setup.tools = tools;
        self.setup.prefix = prefix;
        self.setup.prefix_version = version;
        self.setup.step_hook = step_hook;
    }

    /// Has another model answer from here on.
    pub fn switch_provider(&mut self, provider: Arc<dyn Provider>) -> Result<()> {
        self.setup.prefix_version = self.setup.sink.switch_model(provider.model())?;
        self.setup.prefix.repairs = Repairs::default();
        self.setup.conversation.forget_reasoning();
        self.window = Window::new(provider.model().context_window, &self.setup.prefix);
        self.setup.provider = provider;
        Ok(())
    }

    /// Records a block that comes from vis and not from the model, after the latest step.
    pub fn add(&mut self, content: Content) -> Result<()> {
        match &content {
            Content::Instruction { text, is_preface } => self.setup.conversation.push_instruction(text, *is_preface),
            Content::Messages { messages, replaces_history } => {
                self.setup.conversation.push_given(messages, *replaces_history);
            }
            _ => {}
        }
        let is_replaced = content.replaces_history() && self.spending.steps > 0;
        let event = self.completed_block(content);
        self.emit(vec![event])?;
        if !is_replaced {
            return Ok(());
        }
        self.window.note_compaction();
        self.setup.schema.map_or(Ok(()), |schema| self.instruct(typed_answer::demand(schema)))
    }

    pub fn instruct(&mut self, text: impl Into<String>) -> Result<()> {
        self.add(Content::instruction(text.into()))
    }

    fn completed_block(&mut self, content: Content) -> EventBody {
        let block = Block::new(BlockId(self.next_block), self.spending.steps, content);
        self.next_block += 1;
        EventBody::BlockCompleted { block }
    }

    fn emit(&self, events: Vec<EventBody>) -> Result<()> {
        self.setup.sink.emit(events, self.spending)
    }
}
