//! Keeps a follower's deltas whole. The log drops a block's deltas once it is complete, perhaps before they were read.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::protocol::{Block, BlockId, Content, Event, EventBody, Result};
use crate::store::{SessionKey, Store};

/// For each open block of text, by its turn's id, how many bytes the follower has.
#[derive(Default)]
pub(super) struct ShownText(BTreeMap<(String, BlockId), usize>);

impl ShownText {
    /// Adds a delta for the text of those that were dropped, in their place. Call this in the transaction that read
    /// `events`, which follow the number `after`.
    pub fn fill_gaps(
        &mut self,
        store: &Store,
        session: SessionKey,
        mut after: u64,
        events: Vec<Event>,
    ) -> Result<Vec<Event>> {
        let mut filled = Vec::with_capacity(events.len());
        for event in events {
            self.fill(store, session, after + 1..event.seq, &event, &mut filled)?;
            let key = |id: &BlockId| (event.turn_id.clone(), *id);
            match &event.body {
                EventBody::BlockStarted {
                    block: Block { id, content: Content::Prose { .. } | Content::Reasoning { .. }, .. },
                } => {
                    self.0.insert(key(id), 0);
                }
                EventBody::BlockDelta { block_id, text } => {
                    let earlier = || store.streamed_before(session, event.seq, *block_id).map(|(_, text)| text.len());
                    let shown = self.0.get(&key(block_id)).copied().map_or_else(earlier, Ok)?;
                    self.0.insert(key(block_id), shown + text.len());
                }
                EventBody::BlockCompleted { block: Block { id, .. } } | EventBody::BlockDiscarded { block_id: id } => {
                    self.0.remove(&key(id));
                }
                _ => {}
            }
            after = event.seq;
            filled.push(event);
        }
        Ok(filled)
    }

    fn fill(
        &mut self,
        store: &Store,
        session: SessionKey,
        mut gap: Range<u64>,
        next: &Event,
        to: &mut Vec<Event>,
    ) -> Result<()> {
        for ((turn_id, block_id), shown) in &mut self.0 {
            if gap.is_empty() {
                break;
            }
            let mut block = store.stored_block(store.find_turn(session, turn_id)?, *block_id)?;
            let whole = block.as_mut().and_then(|block| block.content.text_mut());
            let Some(rest) = whole.and_then(|whole| whole.get(*shown..)).filter(|rest| !rest.is_empty()) else {
                continue;
            };
            *shown += rest.len();
            let body = EventBody::BlockDelta { block_id: *block_id, text: rest.to_owned() };
            to.push(Event {
                seq: gap.start,
                ts: next.ts,
                session_id: next.session_id.clone(),
                turn_id: turn_id.clone(),
                body,
            });
            gap.start += 1;
        }
        Ok(())
    }
}
