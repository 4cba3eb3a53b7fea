//! Turns a reply, as it streams and once it is whole, into blocks and their events.

use std::collections::BTreeSet;

use parking_lot::Mutex;

use crate::protocol::{Block, BlockId, Content, EventBody, EventSink, Part, PartContent, Progress, Replay, ToolBlock};

pub(super) struct StreamedReply<'a> {
    sink: &'a dyn EventSink,
    step: u32,
    streamed: Mutex<StreamedBlocks>,
}

/// A part's block id is `first_block` plus its index, so ids keep the order of the reply.
struct StreamedBlocks {
    first_block: u32,
    started: BTreeSet<BlockId>,
}

impl<'a> StreamedReply<'a> {
    pub fn new(sink: &'a dyn EventSink, first_block: u32, step: u32) -> Self {
        Self { sink, step, streamed: Mutex::new(StreamedBlocks { first_block, started: BTreeSet::new() }) }
    }

    pub fn advance(&self, progress: Progress<'_>) {
        match progress {
            Progress::Text { part, delta } => self.add(part, delta, Content::Prose { markdown: String::new() }),
            Progress::Reasoning { part, delta } => self.add(part, delta, Content::Reasoning { text: String::new() }),
            Progress::Retry { .. } | Progress::Discard => _ = self.discard(),
            Progress::Held | Progress::Warning(_) => {}
        }
        report_retry_or_warning(self.sink, progress);
    }

    fn add(&self, part: usize, delta: &str, empty: Content) {
        let mut streamed = self.streamed.lock();
        let block_id = BlockId(streamed.first_block + part as u32);
        if streamed.started.insert(block_id) {
            self.sink.stream(EventBody::BlockStarted { block: Block::new(block_id, self.step, empty) });
        }
        self.sink.stream(EventBody::BlockDelta { block_id, text: delta.to_owned() });
    }

    /// Voids what was streamed. Gives the next free block number.
    pub fn discard(&self) -> u32 {
        let mut streamed = self.streamed.lock();
        for block_id in std::mem::take(&mut streamed.started) {
            self.sink.stream(EventBody::BlockDiscarded { block_id });
            streamed.first_block = block_id.0 + 1;
        }
        streamed.first_block
    }

    /// Gives the reply's blocks, the events that store them, and the next free block number.
    pub fn complete(self, parts: Vec<Part>, prefix: u32) -> (Vec<Block>, Vec<EventBody>, u32) {
        let mut streamed = self.streamed.lock();
        let (mut blocks, mut events) = (Vec::new(), Vec::new());
        for (number, part) in (streamed.first_block..).zip(parts) {
            let block = block_of(part, BlockId(number), self.step, prefix);
            if !streamed.started.remove(&block.id) {
                events.push(EventBody::BlockStarted { block: block.as_started() });
                if let Content::Prose { markdown: text } | Content::Reasoning { text } = &block.content
                    && !text.is_empty()
                {
                    events.push(EventBody::BlockDelta { block_id: block.id, text: text.clone() });
                }
            }
            if !matches!(block.content, Content::Tool(_)) {
                events.push(EventBody::BlockCompleted { block: block.clone() });
            }
            blocks.push(block);
        }
        streamed.first_block += blocks.len() as u32;
        drop(streamed);
        (blocks, events, self.discard())
    }
}

/// Passes on the retries and warnings of a request.
pub(super) fn report_retry_or_warning(sink: &dyn EventSink, progress: Progress<'_>) {
    match progress {
        Progress::Retry { cause, wait } => {
            sink.stream(EventBody::notice("retry", format!("{cause}; trying again in {:.1} s", wait.as_secs_f64())));
        }
        Progress::Warning(message) => sink.warn(message),
        Progress::Text { .. } | Progress::Reasoning { .. } | Progress::Held | Progress::Discard => {}
    }
}

fn block_of(part: Part, id: BlockId, step: u32, prefix: u32) -> Block {
    let (content, arguments) = match part.content {
        PartContent::Text(markdown) => (Content::Prose { markdown }, None),
        PartContent::Reasoning(text) => (Content::Reasoning { text }, None),
        PartContent::ToolCall(call) => {
            let block = ToolBlock::running(call.name, call.id, &call.arguments);
            let own_spelling = (block.arguments() != call.arguments).then_some(call.arguments);
            (Content::Tool(Box::new(block)), own_spelling)
        }
    };
    let replay =
        (part.native.is_some() || arguments.is_some()).then_some(Replay { prefix, native: part.native, arguments });
    Block { replay, ..Block::new(id, step, content) }
}
