//! Sessions as a whole: exporting them, importing them, and finding what went wrong in them.

mod atif;
mod diagnosis;
mod export;
mod format;
mod import;
mod redacted_files;
mod spending;

pub use atif::trajectory;
pub use diagnosis::{Cause, Diagnoser, Diagnosis, Failure, Loop};
pub use export::export;
pub use format::ExportLine;
pub use import::{ImportInput, ImportObserver, ImportSummary, Program, Unobserved, import};
pub use spending::SessionUsage;
