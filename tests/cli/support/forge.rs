//! A strict GitHub and GitLab on loopback, with one pull request. Its diff comes from real git.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard};

use serde_json::{Value, json};

use super::{Scratch, read_body, read_head, test_tool};

const PULL: &str = "/repos/shop/app/pulls/7";
const MERGE_REQUEST: &str = "/api/v4/projects/12/merge_requests/7";
const MAX_BODY_CHARS: usize = 65_536;
/// Smaller than what vis asks for, as a server may choose.
const PAGE_SIZE: usize = 30;

#[derive(Clone)]
pub struct Forge {
    pub url: String,
    state: Arc<Mutex<ForgeState>>,
}

#[derive(Default)]
pub struct ForgeState {
    base: String,
    head: String,
    files: Vec<ChangedFile>,
    /// GitHub's reviews, or GitLab's notes that are on no line.
    pub summaries: Vec<Value>,
    /// On lines.
    pub comments: Vec<Value>,
    /// Each as `METHOD PATH STATUS`.
    pub requests: Vec<String>,
    faults: VecDeque<Fault>,
}

struct ChangedFile {
    old_path: String,
    path: String,
    is_deleted: bool,
    patch: String,
    /// Each line's hunk, and its old and new number.
    lines: Vec<(usize, Option<u64>, Option<u64>)>,
}

/// Takes the place of the reply to the next such request.
pub struct Fault {
    pub request: String,
    pub status: u16,
    pub headers: String,
    pub message: &'static str,
    /// Whether the request takes effect all the same.
    pub is_applied: bool,
}

impl Fault {
    /// `request` is a method and the end of a path.
    pub fn new(request: &str, status: u16, message: &'static str) -> Self {
        Self { request: request.into(), status, headers: String::new(), message, is_applied: false }
    }

    pub fn header(self, name: &str, value: impl std::fmt::Display) -> Self {
        Self { headers: format!("{}{name}: {value}\r\n", self.headers), ..self }
    }
}

type Reply = Result<Value, (u16, String)>;

impl Forge {
    pub const TOKEN: &str = "forge-4f9a17c2b6e05d38a1";

    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let forge = Self { url: format!("http://{}", listener.local_addr().unwrap()), state: Arc::default() };
        let serving = forge.clone();
        std::thread::spawn(move || listener.incoming().flatten().for_each(|client| drop(serving.serve(client))));
        forge
    }

    pub fn state(&self) -> MutexGuard<'_, ForgeState> {
        self.state.lock().unwrap()
    }

    /// How many summaries there are, and how many comments.
    pub fn counts(&self) -> (usize, usize) {
        let state = self.state();
        (state.summaries.len(), state.comments.len())
    }

    /// The texts of all that was posted.
    pub fn texts(&self) -> String {
        let state = self.state();
        state
            .summaries
            .iter()
            .chain(&state.comments)
            .map(|item| format!("{}\n", item["body"].as_str().unwrap()))
            .collect()
    }

    pub fn summary(&self) -> String {
        self.state().summaries[0]["body"].as_str().unwrap().into()
    }

    pub fn fail(&self, fault: Fault) {
        self.state().faults.push_back(fault);
    }

    /// Makes the branch `topic` the request, against `main`, and writes GitHub's event for that beside the workspace.
    pub fn push(&self, scratch: &Scratch) {
        let id = |name| scratch.git(&["rev-parse", name]).trim().to_owned();
        let names = scratch.git(&["diff", "--name-status", "-z", "-M", "main...topic"]);
        let patches = format!("\n{}", scratch.git(&["diff", "-M", "main...topic"]));
        let (mut names, mut files) = (names.split('\0'), Vec::new());
        for patch in patches.split("\ndiff --git ").skip(1) {
            let (status, old_path) = (names.next().unwrap(), names.next().unwrap());
            let path = if status.starts_with('R') { names.next().unwrap() } else { old_path };
            let patch = patch.find("\n@@").map_or("", |start| &patch[start + 1..]);
            let (old_path, path, lines) = (old_path.into(), path.into(), numbered(patch));
            files.push(ChangedFile { old_path, path, is_deleted: status == "D", patch: patch.into(), lines });
        }
        let request = json!({"number": 7, "base": {"sha": id("main"), "ref": "main"}, "head": {"sha": id("topic")}});
        scratch.write("../event.json", json!({"pull_request": request}).to_string());
        let mut state = self.state();
        (state.head, state.files) = (id("topic"), files);
        state.base = scratch.git(&["merge-base", "main", "topic"]).trim().into();
    }

    pub fn on_github(&self, scratch: Scratch) -> Scratch {
        let event = scratch.root().join("event.json");
        scratch
            .env("GITHUB_API_URL", &self.url)
            .env("GITHUB_REPOSITORY", "shop/app")
            .env("GITHUB_EVENT_PATH", event.to_str().unwrap())
            .env("GITHUB_TOKEN", Self::TOKEN)
    }

    pub fn on_gitlab(&self, scratch: Scratch) -> Scratch {
        scratch
            .env("CI_API_V4_URL", format!("{}/api/v4", self.url))
            .env("CI_PROJECT_ID", "99")
            .env("CI_MERGE_REQUEST_PROJECT_ID", "12")
            .env("CI_MERGE_REQUEST_IID", "7")
            .env("CI_MERGE_REQUEST_DIFF_BASE_SHA", &self.state().base)
            .env("GITLAB_TOKEN", Self::TOKEN)
    }

    fn serve(&self, mut client: TcpStream) -> io::Result<()> {
        let mut reader = BufReader::new(client.try_clone()?);
        let head = read_head(&mut reader)?;
        let body: Value = serde_json::from_slice(&read_body(&mut reader, &head)?).unwrap_or_default();
        let mut words = head.split(' ');
        let (method, target) = (words.next().unwrap(), words.next().unwrap());
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let query: BTreeMap<String, String> = form_urlencoded::parse(query.as_bytes()).into_owned().collect();
        let is_gitlab = path.starts_with("/api/v4");
        let credential = if is_gitlab { "private-token: " } else { "authorization: bearer " };

        let mut state = self.state();
        let is_due =
            |fault: &mut Fault| fault.request.split_once(' ').is_some_and(|it| it.0 == method && path.ends_with(it.1));
        let fault = state.faults.pop_front_if(is_due);
        let mut reply = match &fault {
            _ if !head.to_lowercase().contains(&format!("\r\n{credential}{}\r\n", Self::TOKEN)) => {
                Err((401, "Bad credentials".into()))
            }
            Some(fault) if !fault.is_applied => Ok(Value::Null),
            _ if body["body"].as_str().is_some_and(|text| text.chars().count() > MAX_BODY_CHARS) => refuse("too long"),
            _ if is_gitlab => state.gitlab(method, path, body),
            _ => state.github(method, path, &query, body),
        };
        let mut headers = String::new();
        if let Some(fault) = fault {
            (reply, headers) = (Err((fault.status, fault.message.into())), fault.headers);
        }
        if let Ok(Value::Array(items)) = &mut reply {
            let page = query.get("page").map_or(1, |page| page.parse().unwrap());
            if items.len() > page * PAGE_SIZE {
                let next = page + 1;
                headers = match is_gitlab {
                    true => format!("x-next-page: {next}\r\n"),
                    false => format!(
                        "link: <{0}{path}?page=1>; rel=\"first\", <{0}{path}?page={next}>; rel=\"next\"\r\n",
                        self.url
                    ),
                };
            }
            *items = items.iter().skip((page - 1) * PAGE_SIZE).take(PAGE_SIZE).cloned().collect();
        }
        let (status, body) =
            reply.map_or_else(|(status, message)| (status, json!({"message": message})), |body| (200, body));
        state.requests.push(format!("{method} {path} {status}"));
        let body = body.to_string();
        write!(
            client,
            "HTTP/1.1 {status} X\r\n{headers}content-length: {}\r\nconnection: close\r\n\r\n{body}",
            body.len()
        )
    }
}

fn refuse<T>(why: &str) -> Result<T, (u16, String)> {
    Err((422, format!("Unprocessable Entity: {why}")))
}

impl ForgeState {
    fn github(&mut self, method: &str, path: &str, query: &BTreeMap<String, String>, mut body: Value) -> Reply {
        let request = json!({"number": 7, "head": {"sha": self.head}});
        let bot = json!({"login": "github-actions[bot]", "type": "Bot"});
        match (method, path.strip_prefix(PULL).unwrap_or(path)) {
            ("GET", "/user") => Err((403, "Resource not accessible by integration".into())),
            ("GET", "") => Ok(request),
            ("GET", "/repos/shop/app/pulls") => {
                Ok((query["head"] == "fork:topic").then_some(request).into_iter().collect())
            }
            ("GET", "/files") => Ok(self.files.iter().map(ChangedFile::on_github).collect()),
            ("GET", "/comments") => Ok(self.comments.clone().into()),
            ("GET", "/reviews") => Ok(self.summaries.clone().into()),
            ("POST", "/reviews") => {
                fits_openapi("/reviews", "post", &body)?;
                if body["commit_id"] != self.head || body["event"] != "COMMENT" || !body["body"].is_string() {
                    return refuse("not a review of the last commit");
                }
                let mut comments = body["comments"].as_array().cloned().unwrap_or_default();
                comments.iter().try_for_each(|comment| self.check_github_comment(comment))?;
                comments.iter_mut().for_each(|comment| comment["user"] = bot.clone());
                self.comments.extend(comments);
                (body["id"], body["user"]) = (self.summaries.len().into(), bot);
                self.summaries.push(body.clone());
                Ok(body)
            }
            ("PUT", rest) if rest.starts_with("/reviews/") => {
                fits_openapi("/reviews/{review_id}", "put", &body)?;
                self.update(rest, body)
            }
            _ => Err((404, "Not Found".into())),
        }
    }

    fn check_github_comment(&self, comment: &Value) -> Result<(), (u16, String)> {
        let hunk = |line: &str, side: &str| {
            let file = self.files.iter().find(|file| comment["path"] == file.path)?;
            let number = Some(comment[line].as_u64()?);
            let is_there = |(_, old, new): &&(_, _, _)| number == if comment[side] == "LEFT" { *old } else { *new };
            Some(file.lines.iter().find(is_there)?.0)
        };
        let text = comment["body"].as_str().unwrap();
        let is_range_right = comment.get("start_line").is_none_or(|start| {
            start.as_u64() < comment["line"].as_u64() && hunk("start_line", "start_side") == hunk("line", "side")
        });
        let is_text_right =
            text.chars().count() <= MAX_BODY_CHARS && !(comment["side"] == "LEFT" && text.contains("```suggestion"));
        if hunk("line", "side").is_some() && is_range_right && is_text_right {
            Ok(())
        } else {
            refuse("Line could not be resolved")
        }
    }

    fn update(&mut self, path: &str, body: Value) -> Reply {
        let id: usize = path.rsplit('/').next().unwrap().parse().unwrap();
        let summary = &mut self.summaries[id];
        if summary["user"]["type"] == "User" {
            return Err((403, "not yours".into()));
        }
        summary["body"] = body["body"].clone();
        Ok(summary.clone())
    }

    fn gitlab(&mut self, method: &str, path: &str, mut body: Value) -> Reply {
        let version =
            json!({"base_commit_sha": self.base, "start_commit_sha": self.base, "head_commit_sha": self.head});
        if body["body"].as_str().is_some_and(|text| text.lines().any(|line| line.starts_with("/merge"))) {
            return Err((418, "a quick action ran".into()));
        }
        match (method, path.strip_prefix(MERGE_REQUEST).unwrap_or(path)) {
            ("GET", "/api/v4/user") => Ok(json!({"id": 5})),
            ("GET", "/versions") => Ok(json!([version, {"head_commit_sha": "older"}])),
            ("GET", "/diffs") => Ok(self.files.iter().map(ChangedFile::on_gitlab).collect()),
            ("GET", "/discussions") => {
                Ok(self.comments.iter().chain(&self.summaries).map(|it| json!({"notes": [it]})).collect())
            }
            ("POST", "/discussions") => {
                let at = &body["position"];
                let file =
                    self.files.iter().find(|file| at["new_path"] == file.path && at["old_path"] == file.old_path);
                let numbers = (at["old_line"].as_u64(), at["new_line"].as_u64());
                let has_commits = ["base", "start", "head"]
                    .iter()
                    .all(|it| at[format!("{it}_sha")] == version[format!("{it}_commit_sha")]);
                if !has_commits || !file.is_some_and(|file| file.lines.iter().any(|line| (line.1, line.2) == numbers)) {
                    return Err((400, "line_code must be a valid line code".into()));
                }
                body["author"] = json!({"id": 5});
                self.comments.push(body.clone());
                Ok(body)
            }
            ("POST", "/notes") => {
                (body["id"], body["author"]) = (self.summaries.len().into(), json!({"id": 5}));
                self.summaries.push(body.clone());
                Ok(body)
            }
            ("PUT", rest) if rest.starts_with("/notes/") => self.update(rest, body),
            _ => Err((404, "404 Not Found".into())),
        }
    }
}

impl ChangedFile {
    fn on_github(&self) -> Value {
        let mut file = json!({"filename": self.path, "status": if self.is_deleted { "removed" } else { "modified" }});
        if self.old_path != self.path {
            (file["status"], file["previous_filename"]) = ("renamed".into(), self.old_path.clone().into());
        }
        if !self.patch.is_empty() {
            file["patch"] = self.patch.clone().into();
        }
        file
    }

    fn on_gitlab(&self) -> Value {
        json!({"old_path": self.old_path, "new_path": self.path, "deleted_file": self.is_deleted, "diff": self.patch})
    }
}

fn numbered(patch: &str) -> Vec<(usize, Option<u64>, Option<u64>)> {
    static HEADER: LazyLock<regex::Regex> = LazyLock::new(|| regex::Regex::new(r"^@@ -(\d+)\S* \+(\d+)").unwrap());
    let (mut lines, mut hunk, mut old, mut new) = (Vec::new(), 0, 0.., 0..);
    for line in patch.lines() {
        match (HEADER.captures(line), &line[..1]) {
            (Some(starts), _) => {
                (hunk, old, new) = (hunk + 1, starts[1].parse().unwrap().., starts[2].parse().unwrap()..)
            }
            (_, "+") => lines.push((hunk, None, new.next())),
            (_, "-") => lines.push((hunk, old.next(), None)),
            (_, " ") => lines.push((hunk, old.next(), new.next())),
            _ => {}
        }
    }
    lines
}

/// Also refuses a field that the file does not name.
fn fits_openapi(path: &str, method: &str, body: &Value) -> Result<(), (u16, String)> {
    static OPENAPI: LazyLock<Value> = LazyLock::new(|| {
        let file = test_tool("ci/node/node_modules/@octokit/openapi/generated/api.github.com.json");
        serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap()
    });
    let operation = &OPENAPI["paths"][format!("/repos/{{owner}}/{{repo}}/pulls/{{pull_number}}{path}")][method];
    let mut schema = operation["requestBody"]["content"]["application/json"]["schema"].clone();
    assert!(schema["properties"]["body"].is_object(), "the OpenAPI file has no {method} {path}");
    schema["additionalProperties"] = false.into();
    if let Some(comment) = schema.pointer_mut("/properties/comments/items") {
        comment["additionalProperties"] = false.into();
    }
    jsonschema::validate(&schema, body).or_else(|fault| refuse(&fault.to_string()))
}
