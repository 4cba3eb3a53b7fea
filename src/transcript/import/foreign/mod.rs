//! The transcripts of other programs. Their formats drift, so a field that is missing or of another
//! type counts as empty, and an unknown kind of line is passed over.

pub(super) mod claude;
pub(super) mod codex;
mod fields;
mod injected;
pub(super) mod pi;
mod tree;
mod turns;

pub use fields::is_derived_id;
