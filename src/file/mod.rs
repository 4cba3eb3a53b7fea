//! Files as people really save them: any encoding, any line ends, images, and safe replacement.

mod disk;
mod encoding;
mod lines;
mod media;
#[cfg(test)]
mod tests;
mod text;

pub use disk::write_atomically;
pub(crate) use disk::{open_regular, read_head, real_path};
pub(crate) use encoding::decode_head;
pub use encoding::decode_text;
pub(crate) use lines::{Lines, SNIFF_BYTES};
pub(crate) use media::signed_media_type;
pub use media::{load_media, media_type};
pub(crate) use text::{Replacement, TextFile};
