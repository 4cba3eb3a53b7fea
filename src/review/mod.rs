//! `vis review`: a change is read from git, given to one turn or several, and their findings are placed in it.

mod answer;
mod base_instructions;
mod change;
mod ci;
mod file_diff;
mod left_out;
mod parts;
mod range;
mod record;
mod run;

pub use ci::{GitHubEvent, github_event};
pub use record::{Finding, Review, SEVERITIES, Severity};
pub use run::{PartObserver, ReviewRequest, run};
