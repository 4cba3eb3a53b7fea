//! Posts a review to the pull request on GitHub, or the merge request on GitLab, that a job runs for.
//!
//! No state is kept between runs. Each comment ends in a hidden marker, by which the next run finds it.

mod client;
mod github;
mod gitlab;
mod hunks;
mod plan;
mod post;

pub use post::{Forge, TOKEN_VARIABLES};
