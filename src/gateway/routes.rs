//! The table of routes, from which both the router and the OpenAPI file are made.

use std::sync::Arc;

use axum::Router;
use axum::http::{Method, Uri};
use schemars::generate::SchemaSettings;
use serde_json::json;

use super::reply::{Failure, Outcome, json};
use super::request::Request;
use super::route::Route;
use super::state::Gateway;
use super::{client_tools, events, models, notebook, sessions, snapshot, turns};
use crate::protocol::new_id;

pub(super) const PROTOCOL: u32 = 19;

const GET: Method = Method::GET;
const POST: Method = Method::POST;
const PUT: Method = Method::PUT;
const PATCH: Method = Method::PATCH;
const DELETE: Method = Method::DELETE;

#[rustfmt::skip]
fn routes() -> Vec<Route> {
    vec![
        Route::new(GET, "/v1/capabilities", "The protocol's version", capabilities),
        Route::new(GET, "/v1/openapi.json", "This description", openapi),
        Route::new(POST, "/v1/clients", "Take a lease, which vis does not need", take_lease),
        Route::new(DELETE, "/v1/clients/{cid}", "Give a lease back", return_lease),
        Route::new(GET, "/v1/events", "Server-sent events of SID:CURSOR, or several with commas between; over HTTP only", events::unavailable),
        Route::new(GET, "/v1/models", "The models, with their prices and their providers' limits", models::list),
        Route::new(GET, "/v1/providers/{provider}/limits", "What a provider tells of its limits", models::limits),
        Route::new(POST, "/v1/sessions", "Make a session", sessions::create),
        Route::new(GET, "/v1/sessions", "List sessions, newest first", sessions::list),
        Route::new(GET, "/v1/sessions/actions/search", "Search sessions", sessions::search),
        Route::new(POST, "/v1/sessions/actions/import", "Restore the body, a snapshot, as a new session", snapshot::restore),
        Route::new(GET, "/v1/sessions/{sid}", "Read a session", sessions::read),
        Route::new(PATCH, "/v1/sessions/{sid}", "Retitle it", sessions::retitle),
        Route::new(DELETE, "/v1/sessions/{sid}", "Delete it", sessions::delete),
        Route::new(POST, "/v1/sessions/{sid}/forks", "Fork it", sessions::fork),
        Route::new(GET, "/v1/sessions/{sid}/snapshot", "A snapshot of it and its sub-agents", snapshot::export),
        Route::new(GET, "/v1/sessions/{sid}/model", "The model of its next turn", sessions::model),
        Route::new(PATCH, "/v1/sessions/{sid}/model", "Choose that model", sessions::set_model),
        Route::new(GET, "/v1/sessions/{sid}/slashes", "Its slash commands", sessions::slashes),
        Route::new(GET, "/v1/sessions/{sid}/transcript", "A window on its turns", sessions::transcript),
        Route::new(GET, "/v1/sessions/{sid}/transcript.md", "All its turns as Markdown", sessions::markdown),
        Route::new(GET, "/v1/sessions/{sid}/artifacts", "Its attachments", sessions::artifacts),
        Route::new(GET, "/v1/sessions/{sid}/iterations/{iid}/attachments/{idx}", "The bytes of an attachment", sessions::download),
        Route::new(POST, "/v1/sessions/{sid}/attachments", "Upload the body, for a turn to name", turns::upload),
        Route::new(POST, "/v1/sessions/{sid}/turns", "Start or queue a turn", turns::submit),
        Route::new(GET, "/v1/sessions/{sid}/turns", "Its turns, oldest first", turns::list),
        Route::new(GET, "/v1/sessions/{sid}/turns/{tid}", "Read a turn", turns::read),
        Route::new(PATCH, "/v1/sessions/{sid}/turns/{tid}", "Edit a queued turn", turns::edit),
        Route::new(DELETE, "/v1/sessions/{sid}/turns/{tid}", "Drop a queued turn", turns::remove),
        Route::new(POST, "/v1/sessions/{sid}/turns/{tid}/cancel", "Cancel a turn", turns::cancel),
        Route::new(POST, "/v1/sessions/{sid}/cancel-current", "Cancel the running turn, if it has this key", turns::cancel_current),
        Route::new(POST, "/v1/sessions/{sid}/drain-queue", "The next turn; the queue never pauses", turns::next),
        Route::new(POST, "/v1/sessions/{sid}/resume-queue", "The same", turns::next),
        Route::new(GET, "/v1/sessions/{sid}/seq", "The number of its last event", events::seq),
        Route::new(GET, "/v1/sessions/{sid}/events-since", "Its next events, at most 1,000", events::since),
        Route::new(GET, "/v1/sessions/{sid}/views/input", "The forms that wait for an answer", events::forms),
        Route::new(GET, "/v1/sessions/{sid}/views/live", "Its live views", events::live_views),
        Route::new(POST, "/v1/sessions/{sid}/views/{view}/actions", "Answer a form, or act on a view", events::act),
        Route::new(PUT, "/v1/sessions/{sid}/client-extensions", "Offer the model tools that the client runs", client_tools::register),
        Route::new(DELETE, "/v1/sessions/{sid}/client-extensions", "Withdraw them", client_tools::withdraw),
        Route::new(GET, "/v1/sessions/{sid}/client-calls", "The calls of them that wait", client_tools::pending),
        Route::new(POST, "/v1/sessions/{sid}/client-calls/{id}/result", "End such a call", client_tools::finish),
        Route::new(POST, "/v1/sessions/{sid}/client-calls/{id}/activity", "Say how it presents itself", client_tools::present),
        Route::new(POST, "/notes/{call}", "A call of `vis notes`, with its arguments by name", notebook::notes),
        Route::new(POST, "/ideas/{call}", "A call of `vis ideas`", notebook::ideas),
        Route::new(GET, "/subagents/list", "The agents and the chains", notebook::subagents),
        Route::new(POST, "/subagents/list", "The same", notebook::subagents),
        Route::new(POST, "/subagents/{call}", "run, parallel, chain or run_chain", notebook::subagents),
        Route::new(POST, "/pi/query", "Ask an agent once", notebook::query),
        Route::new(POST, "/tools/{call}", "reload, discover or add_requirements", notebook::tools),
    ]
}

pub(super) fn router(gateway: Arc<Gateway>) -> Router {
    let mut router = Router::new();
    for route in routes() {
        router = router.route(route.path, route.handler);
    }
    let vis = gateway.vis.clone();
    let unsupported = move |method: Method, uri: Uri| async move {
        let message =
            format!("{method} {:.200} is not supported by vis; GET /v1/openapi.json lists what is", uri.path());
        Failure::unsupported(vis.redactor().text(&message))
    };
    router.method_not_allowed_fallback(unsupported.clone()).fallback(unsupported).with_state(gateway)
}

fn capabilities(_: &Gateway, _: Request) -> Outcome {
    let protocol = json!({
        "protocol": PROTOCOL,
        "min_client": PROTOCOL,
        "min_gateway": PROTOCOL,
        "version": env!("CARGO_PKG_VERSION"),
        "build": null,
    });
    json(200, json!({"protocol": protocol}))
}

fn take_lease(_: &Gateway, _: Request) -> Outcome {
    json(201, json!({"client_id": new_id()}))
}

fn return_lease(_: &Gateway, _: Request) -> Outcome {
    json(200, json!({}))
}

fn openapi(_: &Gateway, _: Request) -> Outcome {
    let settings = SchemaSettings::draft2020_12().with(|it| it.definitions_path = "/components/schemas".into());
    let mut schemas = settings.into_generator();
    let mut paths = json!({});
    for route in routes() {
        let mut operation = (route.describe)(route.path, &mut schemas);
        operation["summary"] = route.summary.into();
        operation["responses"] =
            json!({"2XX": {"description": "Done"}, "default": {"description": "{error: {type, message}}"}});
        paths[route.path][route.method.as_str().to_lowercase()] = operation;
    }
    let description = json!({
        "openapi": "3.1.0",
        "info": {"title": "vis", "version": env!("CARGO_PKG_VERSION")},
        "paths": paths,
        "security": [{"token": []}],
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "schemas": schemas.take_definitions(true),
        },
    });
    json(200, description)
}
