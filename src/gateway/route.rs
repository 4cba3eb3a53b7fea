//! One route: how axum calls its handler, and how the OpenAPI file describes it.

use std::collections::HashMap;
use std::sync::Arc;

use axum::extract::rejection::PathRejection;
use axum::extract::{Path, State};
use axum::http::Method;
use axum::routing::{MethodFilter, MethodRouter, on};
use schemars::{JsonSchema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::reply::{Failure, MAX_BODY_BYTES, Outcome};
use super::request::{Request, RequestBody, read_query};
use super::state::Gateway;

type PathParts = Result<Path<HashMap<String, String>>, PathRejection>;

pub(super) struct Route {
    pub method: Method,
    pub path: &'static str,
    pub summary: &'static str,
    pub handler: MethodRouter<Arc<Gateway>>,
    /// Gives OpenAPI's `parameters` and `requestBody` for the route of this path.
    pub describe: fn(&str, &mut SchemaGenerator) -> Value,
}

impl Route {
    /// Handlers block on the store and on hosts, so each runs on a thread for such work.
    pub fn new<Q, B>(
        method: Method,
        path: &'static str,
        summary: &'static str,
        handle: fn(&Gateway, Request<Q, B>) -> Outcome,
    ) -> Self
    where
        Q: DeserializeOwned + JsonSchema + 'static,
        B: RequestBody + 'static,
    {
        let only_reads = method == Method::GET;
        let parse_and_handle: Handler = Arc::new(move |gateway, path_parts, query, body| {
            handle(gateway, Request { path_parts, only_reads, query: read_query(query)?, body: B::read(body)? })
        });
        Self { handler: serve(&method, parse_and_handle), method, path, summary, describe: describe::<Q, B> }
    }
}

/// Takes the parts of the path, the query and the body.
type Handler = Arc<dyn Fn(&Gateway, HashMap<String, String>, &str, bytes::Bytes) -> Outcome + Send + Sync>;

/// It is not generic, so that axum's part is compiled once for all the routes.
fn serve(method: &Method, handle: Handler) -> MethodRouter<Arc<Gateway>> {
    let filter = MethodFilter::try_from(method.clone()).expect("routes have the usual methods");
    on(
        filter,
        move |State(gateway): State<Arc<Gateway>>, parts: PathParts, request: axum::extract::Request| async move {
            let Path(parts) = parts.map_err(|rejection| Failure::invalid(rejection.body_text()))?;
            let query = request.uri().query().unwrap_or_default().to_owned();
            let body =
                axum::body::to_bytes(request.into_body(), MAX_BODY_BYTES).await.map_err(|_| Failure::too_large())?;
            let answer = move || {
                let redacted = |failure: Failure| Failure {
                    message: gateway.vis.redactor().text(&failure.message).into(),
                    ..failure
                };
                handle(&gateway, parts, &query, body).map_err(redacted)
            };
            tokio::task::spawn_blocking(answer)
                .await
                .map_err(|cause| Failure::new(500, "internal", cause.to_string()))?
        },
    )
}

fn describe<Q: JsonSchema, B: RequestBody>(path: &str, schemas: &mut SchemaGenerator) -> Value {
    let mut parameters = Vec::new();
    for name in path.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}')) {
        parameters.push(json!({"name": name, "in": "path", "required": true, "schema": {"type": "string"}}));
    }
    for (name, schema) in Q::json_schema(schemas).as_value()["properties"].as_object().into_iter().flatten() {
        parameters.push(json!({"name": name, "in": "query", "required": false, "schema": schema}));
    }
    let mut operation = json!({"parameters": parameters});
    if let Some(content) = B::describe(schemas) {
        operation["requestBody"] = json!({"content": content});
    }
    operation
}
