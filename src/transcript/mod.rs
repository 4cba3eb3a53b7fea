//! Sessions as a whole: exporting them, importing them, and finding what went wrong in them.

mod export;
mod format;
mod import;

pub use export::export;
pub use format::ExportLine;
pub use import::{ImportInput, ImportObserver, ImportSummary, Program, import};
