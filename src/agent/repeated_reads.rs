//! Sends a note in place of a file that the model has read before and can still see.
//!
//! The history keeps the whole text, and the note is put in only as a request is sent. So if a compaction or an
//! extension drops or cuts the first read, the later one is sent in full.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::path::Path;

use async_trait::async_trait;
use serde_json::Value;

use crate::protocol::{
    Media, Message, Model, PartContent, Progress, Provider, Reply, Request, Result, ToolBlock, ToolResult, ToolStatus,
};

const NOTE: &str = "[Unchanged: this is the same as your last read of this path from this line, above. To have it \
sent again, repeat the call now.]";
/// A shorter text is cheaper to send than to look up.
const MIN_TEXT_BYTES: usize = 2 * NOTE.len();

/// The id of the call that has sent the model what `call` has just read, if any has.
pub(super) fn earlier_equal_read(messages: &[Message], call: &ToolBlock) -> Option<String> {
    let text = call.output.as_deref()?;
    if call.tool != "read"
        || call.status != ToolStatus::Completed
        || text.len() < MIN_TEXT_BYTES && call.media.is_empty()
    {
        return None;
    }
    let place = place_read(&call.input)?;
    let steps = messages.windows(2).enumerate().rev().filter_map(|(index, pair)| match pair {
        [Message::Assistant(parts), Message::ToolResults(results)] => Some((index + 1, parts, results)),
        _ => None,
    });
    for (index, parts, results) in steps {
        let calls = parts.iter().filter_map(|part| match &part.content {
            PartContent::ToolCall(call) => Some(call),
            _ => None,
        });
        let reads = calls.zip(results).filter(|(it, _)| it.name == "read").filter_map(|(it, result)| {
            let input: Value = serde_json::from_str(&it.arguments).ok()?;
            let is_same_place = place_read(&input) == Some(place);
            // Another spelling of the path, or another part of the file, may have shown the model other content.
            let may_differ = || name_read(&input) == place.0.file_name() && !result.is_error && !agrees(result, call);
            (is_same_place || may_differ()).then_some((is_same_place, result))
        });
        // Only the last read counts: the model takes that for the file's state.
        let Some((is_same_place, last)) = reads.last() else { continue };
        if !is_same_place || last.is_error || !holds(last, text, &call.media) {
            return None;
        }
        return match &last.same_as {
            // A call that answers the note asks for the text.
            Some(first) if is_shown_in(&messages[..index], last) => (index + 1 < messages.len()).then(|| first.clone()),
            _ => Some(last.call_id.clone()),
        };
    }
    None
}

/// All that can be told of a file without its folder, which a path may spell in many ways.
pub(super) fn name_read(input: &Value) -> Option<&OsStr> {
    Path::new(input["path"].as_str()?).file_name()
}

/// Whether `result` is all or a page of what `call` has read.
fn agrees(result: &ToolResult, call: &ToolBlock) -> bool {
    let text = call.output.as_deref().unwrap_or_default();
    let page = result.text.rsplit_once("\n\n[Lines ");
    holds(result, text, &call.media) || page.is_some_and(|(page, _)| text.contains(page))
}

fn place_read(input: &Value) -> Option<(&Path, u64)> {
    let path = Path::new(input["path"].as_str()?);
    let offset = input["offset"].as_u64().or_else(|| input["offset"].as_str()?.parse().ok());
    Some((path.strip_prefix(".").unwrap_or(path), offset.unwrap_or(1).max(1)))
}

fn holds(result: &ToolResult, text: &str, media: &[Media]) -> bool {
    result.text == text && result.media.iter().map(|it| &it.sha256).eq(media.iter().map(|it| &it.sha256))
}

/// Whether `earlier` has the read that `result` repeats, uncut.
fn is_shown_in(earlier: &[Message], result: &ToolResult) -> bool {
    let Some(first) = &result.same_as else { return false };
    let is_first = |it: &ToolResult| it.call_id == *first && holds(it, &result.text, &result.media);
    earlier.iter().rev().any(|message| matches!(message, Message::ToolResults(results) if results.iter().any(is_first)))
}

/// Each message depends only on those before it, so a later request begins as an earlier one did.
pub(super) fn without_repeated_reads(messages: &[Message]) -> Cow<'_, [Message]> {
    let mut sent = Cow::from(messages);
    for (index, message) in messages.iter().enumerate() {
        let Message::ToolResults(results) = message else { continue };
        for (position, result) in results.iter().enumerate() {
            if is_shown_in(&sent[..index], result)
                && let Message::ToolResults(results) = &mut sent.to_mut()[index]
            {
                results[position].text = NOTE.into();
                results[position].media.clear();
            }
        }
    }
    sent
}

/// Stands after the extensions that may change a request's messages.
pub(super) struct WithoutRepeatedReads<'a>(pub &'a dyn Provider);

#[async_trait]
impl Provider for WithoutRepeatedReads<'_> {
    fn model(&self) -> &Model {
        self.0.model()
    }

    async fn reply(&self, request: &Request<'_>, progress: &(dyn for<'p> Fn(Progress<'p>) + Sync)) -> Result<Reply> {
        self.0.reply(&Request { messages: &without_repeated_reads(request.messages), ..*request }, progress).await
    }
}
