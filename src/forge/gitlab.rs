//! A review on a GitLab merge request: a thread for each finding, and a note with the summary.

use std::time::Duration;

use reqwest::{Method, Url};
use serde_json::{Value, json};

use super::client::Client;
use super::hunks::ForgeFile;
use super::plan::{NewComment, Plan, Posted, RequestState, is_summary_of};
use crate::protocol::{Error, Kind, Result};
use crate::render::SuggestionFence;
use crate::review::Review;
use crate::settings::variable;

pub const TOKEN_VARIABLE: &str = "GITLAB_TOKEN";
const PERMISSION: &str = "set GITLAB_TOKEN to a project access token with the scope `api` and the role Reporter; \
                          CI_JOB_TOKEN cannot post";

pub struct GitLab {
    client: Client,
    project: String,
    number: String,
}

impl GitLab {
    pub fn of_this_job(api: &str, max_wait: Duration) -> Result<Self> {
        // In a fork's pipeline, `CI_PROJECT_ID` is the fork's.
        let project = variable("CI_MERGE_REQUEST_PROJECT_ID").or_else(|| variable("CI_PROJECT_ID"));
        let (project, number) = project.zip(variable("CI_MERGE_REQUEST_IID")).ok_or_else(|| {
            Error::new(Kind::Usage, "--post needs a merge request, and this pipeline has none")
                .with_hint("give the job the rule `if: $CI_PIPELINE_SOURCE == \"merge_request_event\"`")
        })?;
        let token = variable(TOKEN_VARIABLE)
            .ok_or_else(|| Error::new(Kind::MissingCredentials, "--post needs GITLAB_TOKEN").with_hint(PERMISSION))?;
        Ok(Self {
            client: Client::new("GitLab", api, &[("private-token", &token)], max_wait, PERMISSION)?,
            project,
            number,
        })
    }

    pub async fn post(&self, review: &Review) -> Result<Posted> {
        let user = self.client.get(self.client.url(["user"])).await?;
        let version = self.client.get(self.url(&["versions"])).await?[0].clone();
        let files = self.client.list(self.url(&["diffs"])).await?.iter().filter_map(file).collect();
        let threads = self.client.list(self.url(&["discussions"])).await?;
        // Anyone can write a marker.
        let own = threads.iter().map(|thread| &thread["notes"][0]).filter(|note| note["author"]["id"] == user["id"]);
        let body = |note: &Value| note["body"].as_str().unwrap_or_default().to_owned();
        let earlier = own.clone().find(|note| is_summary_of(review, &body(note))).map(|note| note["id"].to_string());

        let head = version["head_commit_sha"].as_str().unwrap_or_default().to_owned();
        let state = RequestState { head, files, comments: own.map(body).collect() };
        let (mut plan, mut refusal) = (Plan::new(review, &state, SuggestionFence::GitLab), None);
        for comment in std::mem::take(&mut plan.comments) {
            match self.client.send(Method::POST, self.url(&["discussions"]), &thread(&comment, &version)).await {
                Err(error) if error.kind == Kind::RequestRejected => refusal = Some(error.message),
                created => plan.comments.push(created.map(|_| comment)?),
            }
        }
        let summary = json!({"body": plan.summary()});
        if let Some(id) = earlier {
            self.client.send(Method::PUT, self.url(&["notes", &id]), &summary).await?;
        } else if plan.is_worth_posting() {
            self.client.send(Method::POST, self.url(&["notes"]), &summary).await?;
        }
        Ok(plan.posted(refusal))
    }

    fn url(&self, rest: &[&str]) -> Url {
        self.client.url([&["projects", &self.project, "merge_requests", &self.number], rest].concat())
    }
}

fn file(listed: &Value) -> Option<(String, ForgeFile)> {
    let file = ForgeFile::new(listed["old_path"].as_str()?, listed["deleted_file"] == true, listed["diff"].as_str()?);
    Some((listed["new_path"].as_str()?.to_owned(), file))
}

/// GitLab wants an added line's new number, a removed line's old one, and both for a line of context.
fn thread(NewComment { finding, file, text }: &NewComment, version: &Value) -> Value {
    let line = finding.last_line();
    let mut position = json!({
        "position_type": "text",
        "base_sha": version["base_commit_sha"],
        "start_sha": version["start_commit_sha"],
        "head_sha": version["head_commit_sha"],
        "old_path": file.old_path,
        "new_path": finding.path,
    });
    if let Some(old) = file.span(line, line).and_then(|lines| lines[0].old_number) {
        position["old_line"] = old.into();
    }
    if !file.is_deleted {
        position["new_line"] = line.into();
    }
    json!({"body": text, "position": position})
}
