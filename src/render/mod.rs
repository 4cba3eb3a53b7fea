//! Records and events as text for people and for pipes.

mod conversation;
mod live;
mod rows;
mod streams;
mod table;
pub(crate) mod words;

pub use conversation::session_text;
pub use live::{Live, tell_notices};
pub use streams::{Stdout, tell, tell_error, tell_warning};
pub use table::{Cell, Tabular, tab_separated, table};
pub use words::harmless;
