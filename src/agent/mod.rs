//! The agent loop: ask the model, run its tools, repeat.

mod ask;
mod calls;
mod compaction;
mod conversation;
mod limits;
mod stream;
mod window;

use std::sync::Arc;

pub use conversation::Conversation;
pub use limits::Limits;
use window::Window;

use crate::protocol::{
    Block, BlockId, Cancel, Content, Error, EventBody, EventSink, Follower, Kind, Media, Prefix, Provider,
    RedactedCall, Result, Spending, Stop, Toolbox, prose_of_step,
};

/// All that a turn's loop works with.
pub struct Setup<'a> {
    pub provider: &'a dyn Provider,
    /// Takes over once the provider's retries are spent.
    pub fallback: Option<&'a dyn Provider>,
    pub tools: Arc<dyn Toolbox>,
    pub follower: Option<Arc<dyn Follower>>,
    pub prefix: Prefix,
    pub prefix_version: u32,
    /// The session so far, ending with this turn's request.
    pub conversation: Conversation,
    /// Images for the first request only.
    pub shown_once: Vec<Media>,
    pub cache_key: &'a str,
    pub output_schema: Option<&'a serde_json::Value>,
    pub limits: Limits,
    pub sink: &'a dyn EventSink,
    pub cancel: &'a Cancel,
}

pub struct Agent<'a> {
    setup: Setup<'a>,
    window: Window,
    spending: Spending,
    is_cost_unknown: bool,
    next_block: u32,
    /// Those of the latest reply.
    redacted_calls: Vec<RedactedCall>,
}

impl<'a> Agent<'a> {
    pub fn new(setup: Setup<'a>) -> Self {
        let window = Window::new(setup.provider.model().context_window, &setup.prefix);
        Self {
            setup,
            window,
            spending: Spending::default(),
            is_cost_unknown: false,
            next_block: 1,
            redacted_calls: Vec::new(),
        }
    }

    /// One reply and its calls. Gives the answer, if the reply is one. The turn's content goes to the sink.
    pub async fn step(&mut self) -> Result<Option<String>> {
        self.setup.cancel.check()?;
        self.setup.limits.check(self.spending)?;
        let (mut blocks, stop) = self.ask().await?;
        let has_calls = blocks.iter().any(|block| matches!(block.content, Content::Tool(_)));
        let is_answer = !has_calls && stop == Stop::Finished;
        if is_answer {
            self.check_answer(&blocks)?;
        } else {
            self.run_calls(&mut blocks).await?;
        }
        self.setup.conversation.push_step(&blocks, self.setup.prefix_version);
        Ok(is_answer.then(|| prose_of_step(&blocks, self.spending.steps)))
    }

    pub fn refit(
        &mut self,
        tools: Arc<dyn Toolbox>,
        prefix: Prefix,
        version: u32,
        follower: Option<Arc<dyn Follower>>,
    ) {
        if version != self.setup.prefix_version {
            self.setup.conversation.forget_reasoning();
            self.window = Window::new(self.setup.provider.model().context_window, &prefix);
        }
        (self.setup.tools, self.setup.prefix, self.setup.prefix_version, self.setup.follower) =
            (tools, prefix, version, follower);
    }

    /// Records a block that comes from vis and not from the model, after the latest step.
    pub fn add(&mut self, content: Content) -> Result<()> {
        let block = Block::new(BlockId(self.next_block), self.spending.steps, content);
        self.next_block += 1;
        if let Content::Instruction { text } = &block.content {
            self.setup.conversation.push_instruction(text);
        }
        self.emit(vec![EventBody::BlockCompleted { block }])
    }

    /// Models do end in silence once their tools have done the work, but silence alone is no answer.
    fn check_answer(&self, blocks: &[Block]) -> Result<()> {
        let has_text =
            |block: &Block| matches!(&block.content, Content::Prose { markdown } if !markdown.trim().is_empty());
        match (blocks.iter().any(has_text), self.spending.steps) {
            (true, _) => {}
            (false, 1) => {
                return Err(Error::new(Kind::InvalidReply, "the model's reply was empty")
                    .with_hint("run the turn again, or try another model"));
            }
            (false, _) => self.setup.sink.warn("the model ended without a closing message"),
        }
        Ok(())
    }

    fn emit(&self, events: Vec<EventBody>) -> Result<()> {
        self.setup.sink.emit(events, self.spending)
    }
}
