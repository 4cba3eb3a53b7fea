//! The table of routes, which both dispatches and describes them.

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value, json};

use super::exchange::{Failure, Outcome, Request, json};
use super::{Gateway, PROTOCOL, client_tools, events, notebook, sessions, turns};
use crate::protocol::new_id;

const SESSION: &str = "/v1/sessions/{sid}";

/// The method and the path, where `S` stands for [`SESSION`]; the query's names after `?`, or the body's after a
/// space; what it does; and its handler.
type Route = (&'static str, &'static str, fn(&Gateway, &Request) -> Outcome);

#[rustfmt::skip]
const ROUTES: &[Route] = &[
    ("GET /v1/capabilities", "The protocol's version", capabilities),
    ("GET /v1/openapi.json", "This description", |_, _| json(200, openapi())),
    ("POST /v1/clients kind,pid", "Take a lease, which vis does not need", |_, _| json(201, json!({"client_id": new_id()}))),
    ("DELETE /v1/clients/{cid}", "Give a lease back", |_, _| json(200, json!({}))),
    ("GET /v1/events?sids", "Server-sent events of SID:CURSOR, or several with commas between; over HTTP only", events::unavailable),
    ("POST /v1/sessions root,channel,title,provider,model,tools,idempotency_key", "Make a session", sessions::create),
    ("GET /v1/sessions?limit,after,root,id_prefix,include_empty", "List sessions, newest first", sessions::list),
    ("GET /v1/sessions/actions/search?q,limit,after,root", "Search sessions", sessions::search),
    ("GET S", "Read a session", sessions::read),
    ("PATCH S title", "Retitle it", sessions::retitle),
    ("DELETE S", "Delete it", sessions::delete),
    ("POST S/forks through_turn_id", "Fork it", sessions::fork),
    ("GET S/model", "The model of its next turn", sessions::model),
    ("PATCH S/model provider,model", "Choose that model", sessions::set_model),
    ("GET S/slashes", "Its slash commands", sessions::slashes),
    ("GET S/transcript?limit,offset", "A window on its turns", sessions::transcript),
    ("GET S/transcript.md", "All its turns as Markdown", sessions::markdown),
    ("GET S/artifacts", "Its attachments", sessions::artifacts),
    ("GET S/iterations/{iid}/attachments/{idx}", "The bytes of an attachment", sessions::download),
    ("POST S/attachments?filename,media_type", "Upload the body, for a turn to name", turns::upload),
    ("POST S/turns request,idempotency_key,provider,model,attachments,display_request,extra_body,allow,allow_hosts,protect,attended", "Start or queue a turn", turns::submit),
    ("GET S/turns?status", "Its turns, oldest first", turns::list),
    ("GET S/turns/{tid}", "Read a turn", turns::read),
    ("PATCH S/turns/{tid} request", "Edit a queued turn", turns::edit),
    ("DELETE S/turns/{tid}", "Drop a queued turn", turns::remove),
    ("POST S/turns/{tid}/cancel", "Cancel a turn", turns::cancel),
    ("POST S/cancel-current idempotency_key", "Cancel the running turn, if it has this key", turns::cancel_current),
    ("POST S/drain-queue", "The next turn; the queue never pauses", turns::next),
    ("POST S/resume-queue", "The same", turns::next),
    ("GET S/seq", "The number of its last event", events::seq),
    ("GET S/events-since?cursor", "Its next events, at most 1,000", events::since),
    ("GET S/views/input", "The forms that wait for an answer", events::forms),
    ("GET S/views/live?placement", "Its live views", events::live_views),
    ("POST S/views/{view}/actions action,values", "Answer a form, or act on a view", events::act),
    ("PUT S/client-extensions extensions", "Offer the model tools that the client runs", client_tools::mount),
    ("DELETE S/client-extensions", "Withdraw them", client_tools::unmount),
    ("GET S/client-calls", "The calls of them that wait", client_tools::pending),
    ("POST S/client-calls/{id}/result status,result,error", "End such a call", client_tools::finish),
    ("POST S/client-calls/{id}/activity headline,summary,content", "Say how it presents itself", client_tools::present),
    ("POST /notes/{call} branch", "A call of `vis notes`, with its arguments by name", notebook::notes_or_ideas),
    ("POST /ideas/{call} branch", "A call of `vis ideas`", notebook::notes_or_ideas),
    ("GET /subagents/list?branch", "The agents and the chains", notebook::subagents),
    ("POST /subagents/{call} branch", "run, parallel, chain or run_chain", notebook::subagents),
    ("POST /pi/query prompt,branch,allowed_tools,system_prompt,provider,model,max_iterations,thread,agent_dir,agent_name", "Ask an agent once", notebook::query),
    ("POST /tools/{call} branch,scripts_subdir,reload,packages", "reload, discover or add_requirements", notebook::tools),
];

struct Signature {
    method: &'static str,
    path: String,
    query: &'static str,
    fields: &'static str,
}

fn signature(route: &Route) -> Signature {
    let mut words = route.0.split(' ');
    let (method, target) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let path = path.strip_prefix('S').map_or(path.to_owned(), |rest| format!("{SESSION}{rest}"));
    Signature { method, path, query, fields: words.next().unwrap_or_default() }
}

fn variable(segment: &str) -> Option<&str> {
    segment.strip_prefix('{')?.strip_suffix('}')
}

pub(super) fn dispatch(gateway: &Gateway, mut request: Request) -> Outcome {
    let given: Vec<_> = request.path.split('/').collect();
    for route in ROUTES.iter().filter(|route| route.0.split(' ').next() == Some(&request.method)) {
        let path = signature(route).path;
        let pairs = || path.split('/').zip(&given);
        if path.split('/').count() == given.len()
            && pairs().all(|(own, given)| own == *given || variable(own).is_some())
        {
            let decoded = |(own, given): (&str, &&str)| {
                Some((variable(own)?.to_owned(), percent_decode_str(given).decode_utf8_lossy().into()))
            };
            request.parts.extend(pairs().filter_map(decoded));
            return route.2(gateway, &request);
        }
    }
    let message =
        format!("{} {:.200} is not supported by vis; GET /v1/openapi.json lists what is", request.method, request.path);
    Err(Failure::new(501, "not-supported", message))
}

fn capabilities(_: &Gateway, _: &Request) -> Outcome {
    let version = env!("CARGO_PKG_VERSION");
    let protocol = json!({"protocol": PROTOCOL, "min_client": PROTOCOL, "min_gateway": PROTOCOL, "version": version, "build": null});
    json(200, json!({"protocol": protocol}))
}

fn openapi() -> Value {
    let mut paths = json!({});
    for route in ROUTES {
        let Signature { method, path, query, fields } = signature(route);
        let parameter =
            |name, place| json!({"name": name, "in": place, "required": place == "path", "schema": {"type": "string"}});
        let in_path = path.split('/').filter_map(variable).map(|name| parameter(name, "path"));
        let parameters: Vec<_> =
            in_path.chain(query.split_terminator(',').map(|name| parameter(name, "query"))).collect();
        let responses = json!({"2XX": {"description": "Done"}, "default": {"description": "{error: {type, message}}"}});
        let mut operation = json!({"summary": route.1, "parameters": parameters, "responses": responses});
        if !fields.is_empty() {
            let properties: Map<_, _> = fields.split(',').map(|name| (name.to_owned(), json!({}))).collect();
            operation["requestBody"] =
                json!({"content": {"application/json": {"schema": {"type": "object", "properties": properties}}}});
        }
        paths[&path][method.to_lowercase()] = operation;
    }
    json!({
        "openapi": "3.1.0", "info": {"title": "vis", "version": env!("CARGO_PKG_VERSION")}, "paths": paths,
        "security": [{"token": []}], "components": {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    })
}
