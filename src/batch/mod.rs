//! Many turns at once in one process: jobs, the workers that run them, and when to stop sending them.

mod job;
mod refusals;
mod result;
mod workers;

pub use job::{BatchRun, Job, JobParser, Shard};
pub use refusals::Refusals;
pub use result::{JobEnd, JobResult, error_of};
pub use workers::{affordable_width, run_jobs};
