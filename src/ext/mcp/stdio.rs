//! The stdio transport, with bounded messages. It notes what else a server prints.

use std::io;
use std::sync::Arc;

use rmcp::RoleClient;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use serde_json::Value;
use tokio::io::AsyncWriteExt;
use tokio::net::unix::pipe;
use tokio::sync::{Mutex, watch};

use crate::ext::process::Frames;
use crate::file::decode_text;

/// Stray lines are read past, since servers do log to stdout by mistake, but not without end.
const MAX_STRAY_LINES: usize = 1000;

/// What a server has printed that is no message.
#[derive(Debug, Clone, Default)]
pub(super) struct StrayOutput {
    pub complaint: Option<String>,
    /// Nothing more is read.
    pub is_fatal: bool,
}

pub(super) struct Stdio {
    input: Arc<Mutex<Option<pipe::Sender>>>,
    output: Frames<pipe::Receiver>,
    stray_lines: usize,
    stray_output: watch::Sender<StrayOutput>,
}

impl Stdio {
    pub fn new(input: pipe::Sender, output: pipe::Receiver, stray_output: watch::Sender<StrayOutput>) -> Self {
        Self { input: Arc::new(Mutex::new(Some(input))), output: Frames::new(output), stray_lines: 0, stray_output }
    }
}

impl Transport<RoleClient> for Stdio {
    type Error = io::Error;

    fn send(&mut self, message: ClientJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let input = Arc::clone(&self.input);
        async move {
            let line = serde_json::to_string(&message)? + "\n";
            input.lock().await.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write_all(line.as_bytes()).await
        }
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        loop {
            let (complaint, is_fatal) = match self.output.next().await {
                Err(violation) => (violation, true),
                Ok(line) => {
                    let line = line?;
                    let text = decode_text(&line).unwrap_or_else(|| String::from_utf8_lossy(&line).into_owned());
                    let text = text.trim();
                    if let Ok(message) = serde_json::from_str(text) {
                        self.stray_lines = 0;
                        return Some(message);
                    }
                    if is_unknown_notification(text) {
                        continue;
                    }
                    self.stray_lines += 1;
                    let is_broken_reply = text.starts_with('{') && text.contains("\"jsonrpc\"");
                    let complaint = format!("printed what is no MCP message: {:?}", format!("{text:.120}"));
                    (complaint, is_broken_reply || self.stray_lines > MAX_STRAY_LINES)
                }
            };
            self.stray_output.send_replace(StrayOutput { complaint: Some(complaint), is_fatal });
            if is_fatal {
                return None;
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        // A write to a server that has stopped reading holds the lock; that server is killed instead.
        if let Ok(mut input) = self.input.try_lock() {
            *input = None;
        }
        Ok(())
    }
}

fn is_unknown_notification(text: &str) -> bool {
    serde_json::from_str::<Value>(text).is_ok_and(|it| it["method"].is_string() && it.get("id").is_none())
}
