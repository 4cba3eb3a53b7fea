//! What a turn's record and its session take from the attempt that stands for the turn.

use super::round::Ending;
use crate::protocol::{Block, BlockId, Content, Error, EventBody, EventSink, Prefix, Result, Spending, Turn};
use crate::store::SessionKey;
use crate::turn::attachments;
use crate::turn::recorder::Recorder;

const DISCARDED: &str = "No attempt at this request passed. Their work was discarded, and the files are as they were.";

/// The session goes on as if the winner had run in it.
pub(super) fn adopt_winner(
    recorder: &Recorder,
    session: SessionKey,
    first_title: &str,
    mut winner: Turn,
) -> Result<()> {
    let (store, key) = {
        let state = recorder.state();
        (state.store.clone(), state.key)
    };
    attachments::take_shown(&store, key)?;
    store.write(|| {
        // The winner's reasoning is signed against its prefix. The next turn still begins with the first model.
        if let (Some((own, _)), Some((won, version))) = (store.prefix(key.session())?, store.prefix(session)?) {
            let prefix = Prefix { chosen_model: own.chosen_model, is_draft: own.is_draft, ..won };
            store.set_prefix(key.session(), &prefix, version)?;
        }
        // An extension may have named the session.
        let title = store.session(session)?.title;
        store.describe_session(key.session(), Some(&*title).filter(|title| *title != first_title), None, None)?;
        let known = store.attachments(key.session())?;
        for file in store.attachments(session)?.into_iter().filter(|file| file.turn.is_none()) {
            if known.iter().all(|known| known.attachment.id != file.attachment.id) {
                store.insert_attachment(key.session(), None, &file.attachment)?;
                store.set_pending(key.session(), &file.attachment.id, file.pending)?;
            }
        }
        Ok(())
    })?;
    recorder.state().turn.output = winner.output.take();
    let blocks = std::mem::take(&mut winner.content);
    adopt(recorder, &winner, blocks)
}

/// Takes only the attempt's last words and checks: its calls would tell a later turn of changes that are not there.
pub(super) fn adopt_failure(recorder: &Recorder, ending: &Ending, error: Error) -> Error {
    let Ok(failed) = &ending.result else { return error };
    let is_kept = |block: &&Block| match block.content {
        Content::Prose { .. } => !block.is_partial && Some(block.step) == failed.last_prose_step(),
        Content::Check { .. } => block.step == failed.iteration_count,
        _ => false,
    };
    let mut contents: Vec<_> = failed.content.iter().filter(is_kept).map(|it| (it.step, it.content.clone())).collect();
    if failed.iteration_count > 0 {
        contents.push((failed.iteration_count, Content::instruction(DISCARDED.into())));
    }
    let blocks = (1..).zip(contents).map(|(id, (step, content))| Block::new(BlockId(id), step, content));
    if let Err(failure) = adopt(recorder, failed, blocks.collect()) {
        return failure;
    }
    let id = &failed.session_id;
    let of_work = (!failed.files_changed.is_empty()).then(|| {
        format!("no attempt passed, so no file was changed; `vis sessions diff {id}` shows what this one did")
    });
    let lines: Vec<_> = error.hint.as_deref().map(without_resuming).into_iter().chain(of_work.as_deref()).collect();
    Error { hint: (!lines.is_empty()).then(|| lines.join("\n")), ..error }
}

/// A failed turn's hint offers to go on from its work, or to undo that. An attempt's work is not there for either.
fn without_resuming(hint: &str) -> &str {
    let hint = hint.split_once("; `vis sessions undo").map_or(hint, |(before, _)| before);
    let other_way = hint.split_once("`vis turn -c").and_then(|(_, rest)| rest.split_once(", or "));
    other_way.map_or(hint, |(_, other)| other)
}

fn adopt(recorder: &Recorder, attempt: &Turn, blocks: Vec<Block>) -> Result<()> {
    for warning in &attempt.warnings {
        recorder.warn(warning);
    }
    let mut events = Vec::new();
    for block in blocks {
        if matches!(block.content, Content::Prose { .. } | Content::Reasoning { .. } | Content::Tool(_)) {
            events.push(EventBody::BlockStarted { block: block.as_started() });
        }
        events.push(EventBody::BlockCompleted { block });
    }
    let spending = {
        let turn = &mut recorder.state().turn;
        turn.provider.clone_from(&attempt.provider);
        turn.model.clone_from(&attempt.model);
        turn.expanded_request.clone_from(&attempt.expanded_request);
        turn.denied_hosts.clone_from(&attempt.denied_hosts);
        Spending { steps: attempt.iteration_count, tokens: turn.tokens, cost_usd: turn.cost_usd }
    };
    recorder.emit(events, spending)?;
    recorder.state().turn.checks.clone_from(&attempt.checks);
    Ok(())
}
