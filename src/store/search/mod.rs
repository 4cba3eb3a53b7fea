//! Full-text search: one FTS5 table that holds words and no text.

mod camel_case;
mod index;
mod matches;
mod parts;
mod query;
mod words;

pub(super) use index::Erasure;
pub use matches::Found;
pub use parts::Rank;
pub use query::Query;
