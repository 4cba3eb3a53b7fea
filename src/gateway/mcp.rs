//! vis as an MCP server on stdio: its sessions, its turns and its extensions' tools.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use rmcp::model::{CallToolRequestParams, CallToolResponse, ListToolsResult, PaginatedRequestParams, ServerConfig};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Gateway;
use crate::engine::{Paging, Survey, Target, TranscriptWindow, TurnRequest};
use crate::ext::{Freshness, Origin, Tag};
use crate::protocol::{Cancel, CancelReason, Context, Error, Kind, Result, ToolOutput, new_runtime};
use crate::store::{Query, SessionFilter};

const MAX_TRANSCRIPT_BYTES: usize = 200 << 10;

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
    runtime.shutdown_timeout(std::time::Duration::from_secs(2));
    Ok(())
}

fn typed<T: DeserializeOwned>(value: Value) -> Result<T, ErrorData> {
    serde_json::from_value(value).map_err(|cause| ErrorData::internal_error(cause.to_string(), None))
}

fn declare<T: JsonSchema>(name: &str, only_reads: bool) -> Value {
    let schema = json!(schemars::schema_for!(T));
    json!({"name": name, "description": schema["description"], "inputSchema": schema, "annotations": {"readOnlyHint": only_reads}})
}

impl Gateway {
    fn mcp_tools(&self) -> Result<Vec<Value>> {
        let found = self.engine.survey(&Survey {
            given: &self.base.extensions,
            last: Origin::User,
            freshness: Freshness::Cached,
        })?;
        let offered = found.extensions.tools().filter(|(_, it)| !it.is_hidden && Some(it.tag.level()) <= self.base.ceiling).map(|(_, it)| {
            json!({"name": it.name, "description": it.description, "inputSchema": it.input_schema, "annotations": {"readOnlyHint": it.tag == Tag::Observation}})
        });
        let own = [
            declare::<SearchSessions>("search_sessions", true),
            declare::<ReadSession>("read_session", true),
            declare::<RunTurn>("run_turn", false),
        ];
        Ok(own.into_iter().chain(offered).collect())
    }

    fn mcp_call(&self, name: &str, input: Value, cancel: &Cancel) -> Result<ToolOutput> {
        fn read<T: DeserializeOwned>(input: Value) -> Result<T> {
            serde_json::from_value(input).or_kind(Kind::InvalidInput, || "the arguments do not fit".into())
        }
        let (engine, of_value) = (&self.engine, |value: Value| ToolOutput {
            value: Some(value.clone()),
            ..ToolOutput::text(value.to_string())
        });
        match name {
            "search_sessions" => {
                let SearchSessions { query, limit } = read(input)?;
                let (filter, paging) =
                    (SessionFilter::default(), Paging { limit: Some(limit.unwrap_or(20)), after: None });
                Ok(of_value(match query.filter(|query| !query.trim().is_empty()) {
                    Some(query) => {
                        json!({"sessions": engine.search_sessions(&Query::parse(&query)?, &filter, &paging)?.rows})
                    }
                    None => json!({"sessions": engine.list_sessions(&filter, &paging)?.rows}),
                }))
            }
            "read_session" => {
                let ReadSession { session, limit, offset } = read(input)?;
                let window = TranscriptWindow {
                    limit: limit.or(Some(20)),
                    offset,
                    max_bytes: Some(MAX_TRANSCRIPT_BYTES),
                    max_failures: Some(20),
                };
                Ok(of_value(json!(engine.read_session(&session, window)?)))
            }
            "run_turn" => {
                let RunTurn { prompt, session } = read(input)?;
                let known = session.map(|reference| engine.session(&reference)).transpose()?;
                let folder = known.as_ref().map_or(engine.workspace().root(), |known| known.workspace.as_ref());
                let engine = self.engine_in(folder).map_err(|refusal| Error::new(Kind::Blocked, refusal.message))?;
                let model = self.base.model.clone().filter(|_| known.as_ref().is_none_or(|it| it.model.is_none()));
                let target = known.map_or(Target::New, |known| Target::Existing(known.id));
                let request = TurnRequest { prompt, target, model, ..self.base.clone() };
                let turn = engine.run_job(request, cancel, &mut |_| Ok(()))?;
                let text =
                    turn.error.as_ref().map(|error| error.message.clone()).or(turn.answer.clone()).unwrap_or_default();
                Ok(ToolOutput { is_error: turn.error.is_some(), text, ..of_value(json!(turn)) })
            }
            _ if self.mcp_tools()?.iter().any(|tool| tool["name"] == name) => {
                Ok(engine.call_tool(name, input, self.base.clone(), cancel)?.1)
            }
            _ => Err(Error::new(Kind::NotFound, format!("there is no tool named `{name}`"))),
        }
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
            tokio::task::spawn_blocking(move || gateway.mcp_tools()).await.map_err(|it| failure(it.to_string()))?;
        Ok(ListToolsResult::with_all_items(typed(json!(tools.map_err(|error| failure(error.message))?))?))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (gateway, cancel) = (self.gateway.clone(), self.cancel.child());
        let (input, watched) = (Value::Object(request.arguments.unwrap_or_default()), cancel.clone());
        let called = tokio::task::spawn_blocking(move || {
            let failed = |error| ToolOutput::error(gateway.engine.redactor().error(error).message);
            gateway.mcp_call(&request.name, input, &watched).unwrap_or_else(failed)
        });
        let Some(output) = context.ct.run_until_cancelled(called).await.and_then(Result::ok) else {
            cancel.cancel(CancelReason::Interrupt);
            return Err(ErrorData::internal_error("the call was cancelled", None));
        };
        let images = output.media.iter().filter(|it| it.media_type.starts_with("image/"));
        let images = images
            .map(|it| json!({"type": "image", "mimeType": it.media_type, "data": BASE64_STANDARD.encode(&it.bytes)}));
        let content: Vec<_> = [json!({"type": "text", "text": output.text})].into_iter().chain(images).collect();
        let mut result = rmcp::model::CallToolResult::success(typed(json!(content))?);
        (result.is_error, result.structured_content) = (Some(output.is_error), output.value.filter(Value::is_object));
        Ok(CallToolResponse::Complete(result))
    }
}
