//! The three wire formats: a request's bytes going out, and a reply from the events coming back.

mod chat {
    pub mod content;
    pub mod request;
    pub mod stream;
}
mod messages {
    pub mod request;
    pub mod stream;
}
mod responses {
    pub mod item;
    pub mod request;
    pub mod stream;
}
mod calls;
mod codec;
mod content;
mod decode;
mod event_template;
mod format;
mod json_merge;
mod output;
mod parameters;
#[cfg(test)]
mod tests;

pub use self::calls::restore_calls;
pub use self::content::has_media;
pub use self::decode::{Decoded, Decoder, Flow, OnProgress};
pub use self::format::{Dialect, Format, Wire};
pub use self::json_merge::merge;
