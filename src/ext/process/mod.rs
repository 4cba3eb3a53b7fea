//! The processes of extensions: watching one, and talking to a host of ours.

mod channel;
mod child;
mod frames;
mod lazy_channel;

#[cfg(feature = "fuzzing")]
pub use channel::Frame;
pub use channel::{Callbacks, Channel};
pub use child::{Child, last_lines, unconfined};
pub use frames::{Frames, MAX_FRAME_BYTES};
pub use lazy_channel::LazyChannel;

pub use crate::process::Streams;
