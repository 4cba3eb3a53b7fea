//! Runs checked tasks under several models or variants, and counts what passes. A task is a batch job, a run is a turn
//! in a draft, and the verdict is that of a final check.

mod baseline;
mod hidden;
mod history;
mod merge;
mod plan;
mod record;
mod run;
mod statistics;
mod task;
mod test_command;
mod time_limits;
mod transcript;
mod variant;
mod withheld;

pub use baseline::Baseline;
pub use history::{Examined, History, Skip};
pub use merge::merge;
pub use plan::{Plan, Request};
pub use record::{Comparison, Evaluation, Outcome, Row, Run, TaskRecord, TaskStatus};
pub use run::{Evaluator, Watcher};
pub use statistics::{Tally, chance_of_drop, interval};
pub use transcript::{Transcript, transcript};
pub use variant::Variant;
pub use withheld::PAGE_MARK;
