//! The pull or merge request that a CI job runs for.

use serde_json::Value;

use crate::protocol::{Context, Kind, Result};
use crate::settings::variable;

/// The file that describes what started a job on GitHub Actions.
pub struct GitHubEvent(pub Value);

/// Null outside GitHub Actions.
pub fn github_event() -> Result<GitHubEvent> {
    let Some(path) = variable("GITHUB_EVENT_PATH") else { return Ok(GitHubEvent(Value::Null)) };
    let doing = || format!("cannot read the event in GITHUB_EVENT_PATH, {path}");
    let bytes = std::fs::read(&path).or_kind(Kind::InvalidInput, doing)?;
    serde_json::from_slice(&bytes).map(GitHubEvent).or_kind(Kind::InvalidInput, doing)
}

impl GitHubEvent {
    /// The text at a JSON pointer, unless it is empty.
    pub fn text(&self, pointer: &str) -> Option<String> {
        self.0.pointer(pointer)?.as_str().filter(|text| !text.is_empty()).map(str::to_owned)
    }

    /// Also true for the events that do not name the request's commits.
    pub fn is_about_pull_request(&self) -> bool {
        self.0["pull_request"].is_object()
            || self.0["issue"]["pull_request"].is_object()
            || self.text("/workflow_run/event").is_some_and(|event| event.starts_with("pull_request"))
    }
}

pub struct PullRequest {
    /// Names for its base, the most exact first.
    pub bases: Vec<String>,
    /// Its own last commit. The checkout may be a trial merge of that, in which lines have other numbers.
    pub head: Option<String>,
}

impl PullRequest {
    pub fn of_this_job(event: &GitHubEvent) -> Option<Self> {
        let on_github = (
            event.text("/pull_request/base/sha"),
            event.text("/pull_request/base/ref").or_else(|| variable("GITHUB_BASE_REF")),
            event.text("/pull_request/head/sha"),
        );
        let in_merge_queue = (event.text("/merge_group/base_sha"), None, event.text("/merge_group/head_sha"));
        let on_gitlab = (
            variable("CI_MERGE_REQUEST_DIFF_BASE_SHA"),
            variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"),
            variable("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"),
        );
        [on_github, in_merge_queue, on_gitlab].into_iter().find_map(|(commit, branch, head)| {
            let bases: Vec<_> = commit.into_iter().chain(branch.map(|name| format!("origin/{name}"))).collect();
            (!bases.is_empty()).then_some(Self { bases, head })
        })
    }
}
