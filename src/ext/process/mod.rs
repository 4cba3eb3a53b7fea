//! The processes of extensions: watching one, and talking to a host of ours.

mod channel;
mod child;
mod frames;
mod resident;

#[cfg(feature = "fuzzing")]
pub use channel::Frame;
pub use channel::{Callbacks, Channel, Limit, Unanswered};
pub use child::{Child, last_lines};
pub use frames::{Frames, MAX_FRAME_BYTES};
pub use resident::Resident;

pub use crate::process::Streams;
