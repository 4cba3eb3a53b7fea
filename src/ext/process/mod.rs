//! The processes of extensions: watching one, and talking to a host of ours.

mod channel;
mod child;
mod frames;

pub use channel::{Callbacks, Channel, Limit, Unanswered};
pub use child::{Child, find_program};
pub use frames::{Frames, MOST_FRAME_BYTES};
