//! A review on a GitHub pull request.

use std::time::Duration;

use reqwest::{Method, Url};
use serde_json::{Value, json};

use super::client::Client;
use super::hunks::ForgeFile;
use super::plan::{NewComment, Plan, Posted, RequestState, is_summary_of};
use crate::protocol::{Error, Kind, Result};
use crate::render::SuggestionFence;
use crate::render::words::counted;
use crate::review::{GitHubEvent, Review, github_event};
use crate::settings::variable;

pub const TOKEN_VARIABLES: [&str; 2] = ["GITHUB_TOKEN", "GH_TOKEN"];
const PERMISSION: &str = "give the job `permissions: pull-requests: write`; a fork's pull request never gets that, so \
                          save its review with --json and post it with --from in a `workflow_run` job";

pub struct GitHub {
    client: Client,
    /// As `OWNER/NAME`.
    repository: String,
    request: WantedRequest,
}

/// What the job's event says of its pull request.
enum WantedRequest {
    Number {
        number: u64,
        head: Option<String>,
    },
    /// The event of a `workflow_run` has no number for a fork's pull request. `branch` is `OWNER:NAME`.
    Branch {
        branch: String,
        head: String,
    },
}

impl GitHub {
    pub fn of_this_job(repository: String, max_wait: Duration) -> Result<Self> {
        let request = wanted_request(&github_event()?).ok_or_else(|| {
            Error::new(Kind::Usage, "--post needs a pull request, and this job's event has none")
                .with_hint("run it on `pull_request`, on a comment on one, or on the `workflow_run` of such a job")
        })?;
        let token = TOKEN_VARIABLES.into_iter().find_map(variable).ok_or_else(|| {
            Error::new(Kind::MissingCredentials, "--post needs GITHUB_TOKEN")
                .with_hint("add `GITHUB_TOKEN: ${{ github.token }}` to the step's `env`")
        })?;
        let api = variable("GITHUB_API_URL").unwrap_or("https://api.github.com".into());
        let headers = [("authorization", &*format!("Bearer {token}")), ("accept", "application/vnd.github+json")];
        Ok(Self { client: Client::new("GitHub", &api, &headers, max_wait, PERMISSION)?, repository, request })
    }

    pub async fn post(&self, review: &Review) -> Result<Posted> {
        let (number, head) = self.find_request().await?;
        let url = |rest: &[&str]| self.pulls(&[&[&*number], rest].concat());
        let login = self.login().await?;
        // Anyone can write a marker. A job's own token has no user to ask for, and posts as a bot.
        let is_own = |item: &&Value| match &login {
            Some(login) => item["user"]["login"] == *login,
            None => item["user"]["type"] != "User",
        };
        let body = |item: &Value| item["body"].as_str().unwrap_or_default().to_owned();
        let files = self.client.list(url(&["files"])).await?.iter().filter_map(file).collect();
        let comments = self.client.list(url(&["comments"])).await?.iter().filter(is_own).map(body).collect();
        let reviews = self.client.list(url(&["reviews"])).await?;
        let earlier = reviews
            .iter()
            .filter(is_own)
            .find(|item| is_summary_of(review, &body(item)))
            .map(|it| it["id"].to_string());

        let state = RequestState { head, files, comments };
        let (mut plan, mut refusal) = (Plan::new(review, &state, SuggestionFence::GitHub), None);
        let create = async |body: String, comments: &[NewComment<'_>]| {
            let comments: Vec<_> = comments.iter().map(comment).collect();
            let review = json!({"commit_id": state.head, "event": "COMMENT", "body": body, "comments": comments});
            self.client.send(Method::POST, url(&["reviews"]), &review).await
        };
        if !plan.comments.is_empty() {
            let count = counted(plan.comments.len() as u64, "new finding");
            let body = earlier
                .as_ref()
                .map_or_else(|| plan.summary(), |_| format!("{count}. The first review has the summary."));
            match create(body, &plan.comments).await {
                // One bad comment fails them all, and GitHub does not say which.
                Err(error) if error.kind == Kind::RequestRejected => {
                    refusal = Some(error.message);
                    plan.comments.clear();
                }
                created => _ = created?,
            }
        }
        if let Some(id) = earlier {
            self.client.send(Method::PUT, url(&["reviews", &id]), &json!({"body": plan.summary()})).await?;
        } else if plan.comments.is_empty() && plan.is_worth_posting() {
            create(plan.summary(), &[]).await?;
        }
        Ok(plan.posted(refusal))
    }

    fn pulls(&self, rest: &[&str]) -> Url {
        let repository = self.repository.split('/');
        self.client.url(["repos"].into_iter().chain(repository).chain(["pulls"]).chain(rest.iter().copied()))
    }

    /// Its number and its last commit.
    async fn find_request(&self) -> Result<(String, String)> {
        let found = match &self.request {
            WantedRequest::Number { number, head: Some(head) } => return Ok((number.to_string(), head.clone())),
            WantedRequest::Number { number, head: None } => self.client.get(self.pulls(&[&number.to_string()])).await?,
            WantedRequest::Branch { branch, head } => {
                let mut url = self.pulls(&[]);
                url.query_pairs_mut().append_pair("state", "open").append_pair("head", branch);
                let open = self.client.list(url).await?;
                open.into_iter().find(|request| request["head"]["sha"] == *head).ok_or_else(|| {
                    Error::new(Kind::NotFound, format!("no open pull request from {branch} is at {head:.12}"))
                        .with_hint("it was closed, or pushed to again; the run for that push posts its own review")
                })?
            }
        };
        Ok((found["number"].to_string(), found["head"]["sha"].as_str().unwrap_or_default().to_owned()))
    }

    async fn login(&self) -> Result<Option<String>> {
        match self.client.get(self.client.url(["user"])).await {
            Ok(user) => Ok(user["login"].as_str().map(str::to_owned)),
            Err(error) if error.retryable => Err(error),
            Err(_) => Ok(None),
        }
    }
}

fn wanted_request(event: &GitHubEvent) -> Option<WantedRequest> {
    let number = |pointer| event.0.pointer(pointer).and_then(Value::as_u64);
    let of_comment = || number("/issue/number").filter(|_| event.0["issue"]["pull_request"].is_object());
    let of_ref = || variable("GITHUB_REF")?.strip_prefix("refs/pull/")?.split('/').next()?.parse().ok();
    let run_head = event.text("/workflow_run/head_sha");
    if let Some(number) = number("/pull_request/number").or_else(of_comment).or_else(of_ref) {
        return Some(WantedRequest::Number { number, head: event.text("/pull_request/head/sha") });
    }
    let owner = event.text("/workflow_run/head_repository/owner/login")?;
    let branch = format!("{owner}:{}", event.text("/workflow_run/head_branch")?);
    Some(WantedRequest::Branch { branch, head: run_head? })
}

fn file(listed: &Value) -> Option<(String, ForgeFile)> {
    let path = listed["filename"].as_str()?;
    let (old_path, patch) = (listed["previous_filename"].as_str().unwrap_or(path), listed["patch"].as_str()?);
    Some((path.to_owned(), ForgeFile::new(old_path, listed["status"] == "removed", patch)))
}

fn comment(NewComment { finding, file, text }: &NewComment) -> Value {
    let side = if file.is_deleted { "LEFT" } else { "RIGHT" };
    let mut comment = json!({"path": finding.path, "body": text, "line": finding.last_line(), "side": side});
    if finding.end_line.is_some() {
        comment["start_line"] = finding.line.into();
        comment["start_side"] = side.into();
    }
    comment
}
