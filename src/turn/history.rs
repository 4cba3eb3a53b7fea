//! Reads a session back as the conversation that its model has seen.

use crate::agent::Conversation;
use crate::protocol::{Content, Error, Kind, Result, Status, Turn};
use crate::store::{Store, TurnKey};

/// The session up to and including `current`. Nothing before the latest compaction is read.
pub(super) fn conversation(store: &Store, current: TurnKey, prefix_version: u32) -> Result<Conversation> {
    let newest_first = store.read(|| {
        let mut turns = vec![with_media(store, store.turn(current)?)?];
        let mut next_request = asked(&turns[0]);
        for key in store.all_turns(current.session())?.into_iter().rev().filter(|&key| key < current) {
            let turn = store.turn(key)?;
            if turn.started_at.is_none() {
                continue;
            }
            if turn.content.iter().any(|block| block.content.replaces_history()) {
                turns.push(with_media(store, turn)?);
                break;
            }
            // Its checks passed at once, or an extension dealt with it in silence, so it needs nothing from the model.
            let is_settled = turn.error.is_none() && (!turn.checks.is_empty() || is_silent(&turn));
            if is_settled && !has_reply(&turn) && turn.attachments.is_empty() {
                continue;
            }
            let was_asked_again = std::mem::replace(&mut next_request, asked(&turn)) == next_request;
            if !has_reply(&turn) && (was_asked_again || turn.error.as_ref().is_some_and(is_refusal)) {
                continue;
            }
            let is_compacted = turn.content.iter().any(|block| matches!(block.content, Content::Compaction { .. }));
            turns.push(with_media(store, turn)?);
            if is_compacted {
                break;
            }
        }
        Ok(turns)
    })?;
    let mut conversation = Conversation::default();
    for turn in newest_first.into_iter().rev() {
        conversation.push_turn(&turn, prefix_version);
    }
    Ok(conversation)
}

fn asked(turn: &Turn) -> (String, Vec<String>) {
    (turn.request.clone(), turn.attachments.iter().map(|attachment| attachment.media.sha256.clone()).collect())
}

fn has_reply(turn: &Turn) -> bool {
    turn.content.iter().any(|block| {
        !block.is_partial
            && match &block.content {
                Content::Prose { markdown } => block.step > 0 || !markdown.is_empty(),
                other => matches!(other, Content::Tool(_)),
            }
    })
}

fn is_silent(turn: &Turn) -> bool {
    let has_message = turn
        .content
        .iter()
        .any(|block| matches!(block.content, Content::Instruction { .. } | Content::Messages { .. }));
    turn.status == Status::Completed && turn.iteration_count == 0 && !has_message
}

/// A request that was itself the fault would fail every later turn too.
pub(super) fn is_refusal(error: &Error) -> bool {
    use Kind::{ContextOverflow, InputTooLarge, InvalidInput, Refusal, RequestRejected};
    matches!(error.kind, RequestRejected | InvalidInput | InputTooLarge | ContextOverflow | Refusal)
}

fn with_media(store: &Store, mut turn: Turn) -> Result<Turn> {
    let sent = turn.attachments.iter_mut().filter_map(|attachment| attachment.for_model.as_mut());
    let read = turn.content.iter_mut().flat_map(|block| match &mut block.content {
        Content::Tool(call) => call.media.as_mut_slice(),
        _ => &mut [],
    });
    sent.chain(read).try_for_each(|media| store.load_bytes(media))?;
    Ok(turn)
}
