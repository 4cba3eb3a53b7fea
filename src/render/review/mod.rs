//! A review as text, as Markdown for a forge, and in the formats that CI systems read.

mod comment_text;
mod markdown;
mod reports;
mod text;

pub use markdown::{SuggestionFence, finding_comment, review_markdown};
pub use reports::{code_quality, github_annotations, rdjson, sarif};
pub use text::{review_text, skipped_lines};
