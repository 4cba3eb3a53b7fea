//! What an extension's host sends: the lines, the frames, and what the adapters make of them.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};

use futures_util::FutureExt;
use serde_json::{Value, from_value, json};
use tokio::io::{AsyncRead, ReadBuf};
use vis::fuzzing::ext::process::{Frame, Frames};
use vis::fuzzing::ext::python::{Declared, contract};
use vis::fuzzing::ext::{Registration, amended, read_history};
use vis::fuzzing::protocol::{ActivityLog, BlockId, Message, Operation, PartContent, Receipt, ToolOutput};
use vis::fuzzing::provider::Wire;

pub fn check(bytes: &[u8]) {
    let pieces: Vec<_> = crate::pieces(bytes).into_iter().flat_map(|piece| [piece, &[]]).collect();
    let mut frames = Frames::new(Socket(pieces.into_iter()));
    // Each wait drops the future, as a `select!` may.
    let mut next = || std::iter::repeat_with(|| frames.next().now_or_never()).flatten().next().unwrap().unwrap();
    for line in bytes.split_inclusive(|byte| *byte == b'\n').filter(|line| !line.trim_ascii().is_empty()) {
        assert_eq!(next().as_deref(), Some(line));
        match serde_json::from_slice(line) {
            Ok(Frame { method: Some(method), params, .. }) => check_request(&method, params),
            Ok(Frame { result, .. }) => check_reply(result),
            Err(_) => {}
        }
    }
    assert_eq!(next(), None);
}

/// An empty piece makes the reader wait.
struct Socket<'a>(std::vec::IntoIter<&'a [u8]>);

impl AsyncRead for Socket<'_> {
    fn poll_read(mut self: Pin<&mut Self>, _: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        match self.0.next() {
            Some([]) => return Poll::Pending,
            piece => buffer.put_slice(piece.unwrap_or_default()),
        }
        Poll::Ready(Ok(()))
    }
}

fn check_request(method: &str, params: Value) {
    if let Ok(Operation::ShowView { event }) = from_value(json!({"method": method, "params": params})) {
        assert_eq!(from_value(json!(event)).ok(), Some(event), "the event cannot be read back from the store");
    }
    if let Ok(presentation) = from_value(params) {
        let log = ActivityLog::new(BlockId(1), 1);
        log.begin(Receipt::default(), true);
        let event = log.publish("", presentation).expect("it is published");
        assert_eq!(from_value(json!(event)).ok(), Some(event), "the activity cannot be read back from the store");
    }
}

fn check_reply(result: Value) {
    if let Ok(declared) = from_value::<Declared>(result.clone()) {
        let cached = json!(declared.registration());
        assert_eq!(json!(from_value::<Registration>(cached.clone()).unwrap()), cached);
    }
    let once = amended(ToolOutput::text("old"), &result);
    assert_eq!(amended(once.clone(), &result).text, once.text);
    if result.is_array() {
        check_history(&read_history(&result));
    }
    contract::output(result);
}

/// It begins with the user, and each call is followed by its result.
fn check_history(history: &[Message]) {
    assert!(matches!(history[0], Message::User(_)));
    let mut open = Vec::new();
    for message in history {
        let answered: Vec<_> = match message {
            Message::ToolResults(results) => results.iter().map(|result| &result.call_id).collect(),
            _ => Vec::new(),
        };
        assert_eq!(answered, std::mem::take(&mut open));
        if let Message::Assistant(parts) = message {
            open.extend(parts.iter().filter_map(|part| match &part.content {
                PartContent::ToolCall(call) => Some(&call.id),
                _ => None,
            }));
        }
    }
    assert!(!matches!(history.last(), Some(Message::Assistant(_))));
    for wire in [Wire::Chat, Wire::Responses, Wire::Messages] {
        crate::streams::send_back(wire, history);
    }
}
