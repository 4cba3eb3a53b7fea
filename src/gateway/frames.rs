//! Requests as JSON frames: lines on stdio, and the `request` operation of extensions.

use std::io::{BufRead, Read};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::Deserialize;
use serde_json::{Value, json};

use super::exchange::{Failure, MAX_BODY_BYTES, Outcome, Request};
use super::{Gateway, PROTOCOL};
use crate::engine::{Asker, Engine};
use crate::protocol::{Context, Kind, Result};

/// Room for the largest body in base64.
const MAX_LINE_BYTES: u64 = MAX_BODY_BYTES as u64 / 3 * 4;

#[derive(Deserialize)]
struct Frame {
    method: String,
    route: String,
    query: Option<String>,
    body: Option<Value>,
    content: Option<String>,
}

fn answer(gateway: &Gateway, frame: &[u8]) -> Outcome {
    let unreadable = |cause: String| Failure::new(400, "invalid-request", format!("the frame cannot be read: {cause}"));
    let frame: Frame = serde_json::from_slice(frame).map_err(|cause| unreadable(cause.to_string()))?;
    let body = match (frame.body, frame.content) {
        (Some(body), _) => body.to_string().into_bytes(),
        (None, content) => {
            BASE64_STANDARD.decode(content.unwrap_or_default()).map_err(|cause| unreadable(cause.to_string()))?
        }
    };
    gateway.answer(Request::new(&frame.method, &frame.route, &frame.query.unwrap_or_default(), body))
}

fn envelope(outcome: Outcome) -> String {
    let reply = outcome.unwrap_or_else(Failure::reply);
    json!({"status": reply.status, "headers": {"content-type": reply.media_type}, "content": BASE64_STANDARD.encode(reply.body)}).to_string()
}

/// Until the input ends.
pub fn serve_lines(gateway: &Gateway, mut input: impl BufRead, write_line: impl Fn(&str) -> Result<()>) -> Result<()> {
    let doing = || "cannot read a request".into();
    write_line(&json!({"protocol": PROTOCOL}).to_string())?;
    loop {
        let mut line = Vec::new();
        match input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).or_kind(Kind::Io, doing)? as u64 {
            0 => return Ok(()),
            MAX_LINE_BYTES if !line.ends_with(b"\n") => {
                write_line(&envelope(Err(Failure::too_large())))?;
                input.skip_until(b'\n').or_kind(Kind::Io, doing)?;
            }
            _ if line.trim_ascii().is_empty() => {}
            _ => write_line(&envelope(answer(gateway, &line)))?,
        }
    }
}

/// Its turns run in this process, and may do no more than the turn that asks.
pub fn answer_extension(engine: &Engine, asker: Asker, frame: &str) -> String {
    let gateway = engine.sharing_store(None).and_then(|engine| Gateway::new(engine, asker.base.clone(), &[]));
    envelope(
        gateway
            .map_err(Failure::from)
            .and_then(|gateway| answer(&Gateway { asker: Some(asker), ..gateway }, frame.as_bytes())),
    )
}
