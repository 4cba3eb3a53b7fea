//! A model's stream, in each wire format.

use std::collections::BTreeMap;
use std::sync::Mutex;

use serde_json::Value;
use vis::fuzzing::protocol::{Error, Message, PartContent, Progress, Request, Stop};
use vis::fuzzing::provider::{Decoded, Flow, Format, Parser, Wire, restore_calls};

pub fn check(bytes: &[u8]) {
    let whole = events(&[bytes]);
    assert_eq!(events(&crate::pieces(bytes)), whole, "a split changes the events");
    for wire in [Wire::Chat, Wire::Responses, Wire::Messages] {
        if let Ok(Some(mut reply)) = decode(wire, &whole) {
            restore_calls(&mut reply.parts, &[]);
            send_back(wire, &[Message::Assistant(reply.parts)]);
        }
    }
}

fn events(pieces: &[&[u8]]) -> Vec<Vec<u8>> {
    let (mut parser, mut events) = (Parser::default(), Vec::new());
    for piece in pieces {
        let keep = |data: &[u8]| {
            events.push(data.to_vec());
            Ok(())
        };
        parser.feed(piece, keep).expect("no event is too large");
    }
    events
}

fn decode(wire: Wire, events: &[Vec<u8>]) -> Result<Option<Decoded>, Box<Error>> {
    let (mut decoder, shown) = (wire.decoder(), Mutex::new(BTreeMap::<usize, String>::new()));
    let show = |progress: Progress<'_>| {
        if let Progress::Text { part, delta } | Progress::Reasoning { part, delta } = progress {
            shown.lock().unwrap().entry(part).or_default().push_str(delta);
        }
    };
    for data in events {
        if decoder.event(data, &show).map_err(|fault| fault.error)? == Flow::Finished {
            break;
        }
    }
    decoder.flush(&show);
    let (is_whole, reply) = (decoder.is_whole(), decoder.finish());
    assert!(reply.is_some() || !is_whole, "{wire:?}: a whole reply is lost");
    if let Some(reply) = reply.as_ref().filter(|reply| reply.stop == Stop::Finished) {
        for (part, shown) in shown.into_inner().unwrap() {
            let kept = reply.parts.get(part).map(|part| &part.content);
            // Responses repeats each item at its end, and that version counts.
            let is_kept =
                matches!(kept, Some(PartContent::Text(text) | PartContent::Reasoning(text)) if *text == shown);
            assert!(is_kept || wire == Wire::Responses, "{wire:?}: {shown:?} was shown, and {kept:?} is kept");
        }
    }
    Ok(reply)
}

/// Any history can be sent, and gives the same JSON each time.
pub fn send_back(wire: Wire, messages: &[Message]) {
    let format = Format {
        wire,
        dialect: Default::default(),
        model: "m".into(),
        thinks: true,
        reasoning: None,
        asked_output_limit: None,
        output_limit: None,
        extra_bodies: Default::default(),
    };
    let request = Request { system: "s", tools: &[], messages, cache_key: "k", output_schema: None, wire_hook: None };
    let body = format.encode(&request).expect("the history can be sent");
    assert_eq!(format.encode(&request).unwrap(), body);
    serde_json::from_slice::<Value>(&body).expect("the request is JSON");
}
