//! vis as an MCP server on stdio: its sessions, its turns and its extensions' tools.

use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ListToolsResult, PaginatedRequestParams, ProgressNotificationParam,
    ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::watch;

use super::state::Gateway;
use crate::admin::extensions::Inventory;
use crate::ext::{Freshness, Origin, Tag};
use crate::protocol::{
    Cancel, CancelReason, Content, Context, Error, Event, EventBody, Kind, Result, ToolOutput, new_runtime,
};
use crate::render::words::call_line;
use crate::session::{self, Paging, TranscriptWindow};
use crate::store::{Query, SessionFilter};
use crate::turn::{self, TurnInput, TurnOptions};

const DEFAULT_LIMIT: usize = 20;
const MAX_TRANSCRIPT_BYTES: usize = 200 << 10;
/// Well below the minute after which clients give up on a silent call.
const PROGRESS_INTERVAL: Duration = Duration::from_secs(5);
/// The fields of a turn that repeat the request or grow with the work. `read_session` has them.
const BEYOND_OUTCOME: [&str; 6] = ["request", "expanded_request", "display_text", "attachments", "content", "attempts"];

/// What a call is doing, in a line.
type Doing = watch::Sender<String>;

/// Find past sessions of vis by the words in them. With no query, list the newest.
#[derive(Deserialize, JsonSchema)]
struct SearchSessions {
    query: Option<String>,
    limit: Option<usize>,
}

/// Read a session of vis: its newest turns, or those from `offset` on.
#[derive(Deserialize, JsonSchema)]
struct ReadSession {
    /// An id, a prefix of one, or a name.
    session: String,
    limit: Option<usize>,
    offset: Option<usize>,
}

/// Have the coding agent vis do a task in its workspace, and give its answer.
#[derive(Deserialize, JsonSchema)]
struct RunTurn {
    prompt: String,
    /// The session to go on with; by default a new one.
    session: Option<String>,
}

struct Handler {
    gateway: Arc<Gateway>,
    cancel: Cancel,
}

/// Until stdin ends, or `cancel` fires.
pub fn serve(gateway: Gateway, cancel: &Cancel) -> Result<()> {
    let runtime = new_runtime()?;
    let (all_calls, gateway) = (cancel.child(), Arc::new(gateway));
    let handler = Handler { gateway, cancel: all_calls.clone() };
    runtime.block_on(async {
        tokio::select! {
            _ = async { Some(handler.serve(rmcp::transport::stdio()).await.ok()?.waiting().await) } => {}
            _ = cancel.cancelled() => {}
        }
    });
    all_calls.cancel(CancelReason::Terminate);
    // Turns record their end in this time. The read of stdin may never return.
    runtime.shutdown_timeout(Duration::from_secs(2));
    Ok(())
}

fn typed<T: DeserializeOwned>(value: Value) -> Result<T, ErrorData> {
    serde_json::from_value(value).map_err(|cause| ErrorData::internal_error(cause.to_string(), None))
}

fn declare<T: JsonSchema>(name: &str, only_reads: bool) -> Value {
    let schema = json!(schemars::schema_for!(T));
    json!({"name": name, "description": schema["description"], "inputSchema": schema, "annotations": {"readOnlyHint": only_reads}})
}

fn list_tools(gateway: &Gateway) -> Result<Vec<Value>> {
    let mut tools = vec![
        declare::<SearchSessions>("search_sessions", true),
        declare::<ReadSession>("read_session", true),
        declare::<RunTurn>("run_turn", false),
    ];
    let found = Inventory::load(&gateway.vis, &gateway.options.extension, Origin::User, Freshness::Cached)?;
    for (_, tool) in found.extensions.tools() {
        if !tool.is_hidden && Some(tool.tag.level()) <= gateway.origin.max_level {
            tools.push(json!({
                "name": tool.name,
                "description": tool.description,
                "inputSchema": tool.input_schema,
                "annotations": {"readOnlyHint": tool.tag == Tag::Observation},
            }));
        }
    }
    Ok(tools)
}

fn call_tool(gateway: &Gateway, name: &str, input: Value, doing: &Doing, cancel: &Cancel) -> Result<ToolOutput> {
    fn read<T: DeserializeOwned>(input: Value) -> Result<T> {
        serde_json::from_value(input).or_kind(Kind::InvalidInput, || "the arguments do not fit".into())
    }
    match name {
        "search_sessions" => search_sessions(gateway, read(input)?),
        "read_session" => read_session(gateway, &read(input)?),
        "run_turn" => run_turn(gateway, read(input)?, doing, cancel),
        _ if list_tools(gateway)?.iter().any(|tool| tool["name"] == name) => {
            Ok(turn::call_tool(&gateway.vis, name, input, &gateway.options, &gateway.origin, cancel)?.1)
        }
        _ => Err(Error::new(Kind::NotFound, format!("there is no tool named `{name}`"))),
    }
}

fn output(value: Value) -> ToolOutput {
    ToolOutput { text: value.to_string(), value: Some(value), ..ToolOutput::default() }
}

fn search_sessions(gateway: &Gateway, SearchSessions { query, limit }: SearchSessions) -> Result<ToolOutput> {
    let (filter, paging) = (SessionFilter::default(), Paging { limit: limit.or(Some(DEFAULT_LIMIT)), after: None });
    let rows = match query.filter(|query| !query.trim().is_empty()) {
        Some(query) => json!(session::search(&gateway.sessions, &Query::parse(&query)?, &filter, &paging)?.rows),
        None => json!(gateway.sessions.list(&filter, &paging)?.rows),
    };
    Ok(output(json!({"sessions": rows})))
}

fn read_session(gateway: &Gateway, wanted: &ReadSession) -> Result<ToolOutput> {
    let window = TranscriptWindow {
        limit: wanted.limit.or(Some(DEFAULT_LIMIT)),
        offset: wanted.offset,
        max_bytes: Some(MAX_TRANSCRIPT_BYTES),
        max_failures: Some(DEFAULT_LIMIT),
    };
    Ok(output(json!(session::report(&gateway.sessions.find(&wanted.session)?, window)?)))
}

fn run_turn(
    gateway: &Gateway,
    RunTurn { prompt, session }: RunTurn,
    doing: &Doing,
    cancel: &Cancel,
) -> Result<ToolOutput> {
    let known = session.map(|reference| gateway.sessions.find(&reference)?.record()).transpose()?;
    let folder = known.as_ref().map_or(gateway.vis.workspace().root(), |known| known.workspace.as_ref());
    let vis = gateway.vis_in(folder).map_err(|refusal| Error::new(Kind::Blocked, refusal.message))?;
    let model = gateway.options.model.clone().filter(|_| known.as_ref().is_none_or(|known| known.model.is_none()));
    let options = TurnOptions { session: known.map(|known| known.id), model, ..gateway.options.clone() };
    let input = TurnInput::from_origin(prompt, gateway.origin.clone());
    let turn = turn::run(&vis, input, &options, cancel, &mut |event| {
        if let Some(line) = progress_line(event) {
            doing.send_replace(line);
        }
        Ok(())
    })?;
    let text = turn.error.as_ref().map(|error| error.message.clone()).or(turn.answer.clone()).unwrap_or_default();
    let mut outcome = json!(turn);
    if let Some(fields) = outcome.as_object_mut() {
        fields.retain(|name, _| !BEYOND_OUTCOME.contains(&name.as_str()));
    }
    Ok(ToolOutput { is_error: turn.error.is_some(), text, value: Some(outcome), ..ToolOutput::default() })
}

fn progress_line(event: &Event) -> Option<String> {
    match &event.body {
        EventBody::TurnQueued { .. } => Some(format!("waiting for the session {}", event.session_id)),
        EventBody::TurnStarted { .. } => Some(format!("working in the session {}", event.session_id)),
        EventBody::BlockStarted { block } => match &block.content {
            Content::Tool(call) => Some(call_line(call)),
            _ => None,
        },
        _ => None,
    }
}

/// Tells a client that has asked for progress of each new line, and repeats the line while nothing happens.
async fn send_progress(context: &RequestContext<RoleServer>, doing: &Doing) -> std::convert::Infallible {
    let Some(token) = context.meta.get_progress_token() else { return std::future::pending().await };
    let (mut lines, mut count) = (doing.subscribe(), 0.0);
    loop {
        let _ = tokio::time::timeout(PROGRESS_INTERVAL, lines.changed()).await;
        count += 1.0;
        let mut progress = ProgressNotificationParam::new(token.clone(), count);
        progress.message = Some(lines.borrow_and_update().clone());
        let _ = context.peer.notify_progress(progress).await;
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let own =
            json!({"capabilities": {"tools": {}}, "serverInfo": {"name": "vis", "version": env!("CARGO_PKG_VERSION")}});
        typed(super::records::extended(json!(ServerConfig::default()), own)).unwrap_or_default()
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let (gateway, failure) = (self.gateway.clone(), |cause: String| ErrorData::internal_error(cause, None));
        let tools =
            tokio::task::spawn_blocking(move || list_tools(&gateway)).await.map_err(|it| failure(it.to_string()))?;
        Ok(ListToolsResult::with_all_items(typed(json!(tools.map_err(|error| failure(error.message))?))?))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (gateway, cancel) = (self.gateway.clone(), self.cancel.child());
        let (input, watched) = (Value::Object(request.arguments.unwrap_or_default()), cancel.clone());
        let doing = Doing::new("working".into());
        let told = doing.clone();
        let called = tokio::task::spawn_blocking(move || {
            let failed = |error| ToolOutput::error(gateway.vis.redactor().error(error).message);
            call_tool(&gateway, &request.name, input, &told, &watched).unwrap_or_else(failed)
        });
        let ended = tokio::select! {
            ended = context.ct.run_until_cancelled(called) => ended,
            never = send_progress(&context, &doing) => match never {},
        };
        let Some(output) = ended.and_then(Result::ok) else {
            cancel.cancel(CancelReason::Interrupt);
            return Err(ErrorData::internal_error("the call was cancelled", None));
        };
        let images = output.media.iter().filter(|it| it.media_type.starts_with("image/"));
        let images = images
            .map(|it| json!({"type": "image", "mimeType": it.media_type, "data": BASE64_STANDARD.encode(&it.bytes)}));
        let content: Vec<_> = [json!({"type": "text", "text": output.text})].into_iter().chain(images).collect();
        let mut result = rmcp::model::CallToolResult::success(typed(json!(content))?);
        result.is_error = Some(output.is_error);
        result.structured_content = output.value.filter(Value::is_object);
        Ok(CallToolResponse::Complete(result))
    }
}
