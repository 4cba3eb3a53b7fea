//! Records and events as text for people and for pipes.

mod activity;
mod catalog;
mod ci;
mod conversation;
mod dialogue;
#[cfg(test)]
mod escaping_tests;
mod eval;
mod html;
mod junit;
mod live;
mod markdown;
mod markdown_text;
mod outline;
mod progress;
mod review;
mod rows;
mod streams;
mod summary;
mod table;
mod view;
pub(crate) mod words;

pub use catalog::{catalog_markdown, catalog_text};
pub use ci::{defuse_html, for_job_log, is_ci};
pub use conversation::{session_line, session_text, turn_text};
pub use dialogue::{ChatRenderer, aside_lines};
pub use eval::{comparison_lines, eval_totals};
pub use html::{PAGE_END, eval_page_run, eval_page_start, page_session, page_start};
pub use junit::junit_report;
pub use live::{Live, tell_notice, tell_notices};
pub use markdown::session_markdown;
pub use progress::{Progress, TurnProgress};
pub use review::{
    SuggestionFence, code_quality, finding_comment, github_annotations, rdjson, review_markdown, review_text, sarif,
    skipped_lines,
};
pub use streams::{Stdout, tell, tell_error, tell_warning};
pub use summary::{batch_summary, eval_summary, turn_summary, unstarted_summary};
pub use table::{Cell, Tabular, tab_separated, table, value_text};
pub use view::{document_lines, leaf_nodes, view_lines};
pub use words::escape_controls;
