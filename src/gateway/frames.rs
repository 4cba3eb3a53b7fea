//! Requests as JSON frames: lines on stdio, and the `request` operation of extensions.

use std::io::BufRead;
use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use base64::prelude::{BASE64_STANDARD, Engine as _};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde::Deserialize;
use serde_json::{Value, json};
use tower_service::Service;

use super::reply::{Failure, MAX_BODY_BYTES};
use super::routes::{PROTOCOL, router};
use super::state::Gateway;
use crate::app::{Vis, block_on};
use crate::file::{BoundedLine, LineReader};
use crate::protocol::{Context, Kind, Result};
use crate::turn::ExtensionCaller;

/// Room for the largest body in base64.
const MAX_LINE_BYTES: u64 = MAX_BODY_BYTES as u64 / 3 * 4;
/// A frame may hold these as they are, and a URI may not.
const NOT_IN_URI: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'#').add(b'<').add(b'>').add(b'`');

#[derive(Deserialize)]
struct Frame {
    method: String,
    route: String,
    query: Option<String>,
    body: Option<Value>,
    /// A body in base64.
    content: Option<String>,
}

fn read_request(frame: &[u8]) -> Result<axum::extract::Request, Failure> {
    let unreadable = |cause: &dyn std::fmt::Display| Failure::invalid(format!("the frame cannot be read: {cause}"));
    let frame: Frame = serde_json::from_slice(frame).map_err(|cause| unreadable(&cause))?;
    let body = match (frame.body, frame.content) {
        (Some(body), _) => body.to_string().into_bytes(),
        (None, content) => BASE64_STANDARD.decode(content.unwrap_or_default()).map_err(|cause| unreadable(&cause))?,
    };
    let target = frame.query.map_or_else(|| frame.route.clone(), |query| format!("{}?{query}", frame.route));
    let request = axum::http::Request::builder()
        .method(frame.method.to_uppercase().as_str())
        .uri(utf8_percent_encode(&target, NOT_IN_URI).to_string());
    request.body(Body::from(body)).map_err(|cause| unreadable(&cause))
}

async fn answer(router: &mut Router, request: Result<axum::extract::Request, Failure>) -> Result<String> {
    let (head, body) = match request {
        Ok(request) => router.call(request).await.into_response().into_parts(),
        Err(failure) => failure.into_response().into_parts(),
    };
    let body = axum::body::to_bytes(body, usize::MAX).await.or_kind(Kind::Io, || "cannot read a reply".into())?;
    let media_type = head.headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let content = BASE64_STANDARD.encode(body);
    Ok(json!({"status": head.status.as_u16(), "headers": {"content-type": media_type}, "content": content}).to_string())
}

/// Until the input ends. Requests are answered one at a time, so nothing else waits while the input is read.
pub fn serve_lines(gateway: Gateway, input: impl BufRead, write_line: impl Fn(&str) -> Result<()>) -> Result<()> {
    let mut router = router(Arc::new(gateway));
    let mut lines = LineReader::new(input, MAX_LINE_BYTES);
    write_line(&json!({"protocol": PROTOCOL}).to_string())?;
    block_on(async {
        while let Some(line) = lines.next_line().or_kind(Kind::Io, || "cannot read a request".into())? {
            let request = match line {
                BoundedLine::Whole(line) if line.trim_ascii().is_empty() => continue,
                BoundedLine::Whole(line) => read_request(&line),
                BoundedLine::TooLong => Err(Failure::too_large()),
            };
            write_line(&answer(&mut router, request).await?)?;
        }
        Ok(())
    })
}

/// The extension's turns run in this process, and may do no more than the turn that it serves. Empty on a failure of
/// the gateway itself.
pub fn answer_extension(vis: &Vis, caller: ExtensionCaller, frame: &str) -> String {
    let (mut router, request) = match Gateway::for_extension(vis, caller) {
        Ok(gateway) => (router(Arc::new(gateway)), read_request(frame.as_bytes())),
        Err(error) => (Router::new(), Err(error.into())),
    };
    block_on(answer(&mut router, request)).unwrap_or_default()
}
