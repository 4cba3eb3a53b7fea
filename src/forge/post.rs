//! Chooses the forge from the job's variables, and posts to it.

use std::time::Duration;

use super::github::{self, GitHub};
use super::gitlab::{self, GitLab};
use super::plan::Posted;
use crate::app::{Vis, block_on};
use crate::protocol::{Cancel, Error, Kind, Result};
use crate::review::Review;
use crate::settings::{keys, variable};

pub const TOKEN_VARIABLES: [&str; 3] = [github::TOKEN_VARIABLES[0], github::TOKEN_VARIABLES[1], gitlab::TOKEN_VARIABLE];
const MAX_RETRIES: u32 = 3;

pub struct Forge {
    service: Service,
    retry_delay: Duration,
}

enum Service {
    GitHub(GitHub),
    GitLab(GitLab),
}

impl Forge {
    /// Sends nothing, so that a job which cannot post fails before a model is asked.
    pub fn of_this_job(vis: &Vis) -> Result<Self> {
        let settings = vis.core_settings()?;
        let max_wait = settings.get(keys::RETRY_MAX_WAIT).unwrap_or_default();
        let service = match (variable("GITHUB_REPOSITORY"), variable("CI_API_V4_URL")) {
            (_, Some(api)) => Service::GitLab(GitLab::of_this_job(&api, max_wait)?),
            (Some(repository), _) => Service::GitHub(GitHub::of_this_job(repository, max_wait)?),
            (None, None) => {
                return Err(Error::new(Kind::Usage, "--post needs a job on GitHub Actions or GitLab CI")
                    .with_hint("neither GITHUB_REPOSITORY nor CI_API_V4_URL is set; `--format md` prints the review"));
            }
        };
        Ok(Self { service, retry_delay: settings.get(keys::RETRY_DELAY).unwrap_or_default() })
    }

    pub fn post(&self, review: &Review, cancel: &Cancel) -> Result<Posted> {
        block_on(async {
            tokio::select! {
                reason = cancel.cancelled() => Err(reason.into()),
                outcome = self.post_with_retries(review) => outcome,
            }
        })
    }

    /// A request that timed out may have taken effect, so each try starts by reading what is there.
    async fn post_with_retries(&self, review: &Review) -> Result<Posted> {
        let mut retries = 0;
        loop {
            let outcome = match &self.service {
                Service::GitHub(github) => github.post(review).await,
                Service::GitLab(gitlab) => gitlab.post(review).await,
            };
            match outcome {
                Err(error) if error.kind == Kind::ProviderUnavailable && retries < MAX_RETRIES => retries += 1,
                outcome => return outcome,
            }
            tokio::time::sleep(self.retry_delay.saturating_mul(4u32.pow(retries))).await;
        }
    }
}
