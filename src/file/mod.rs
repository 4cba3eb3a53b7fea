//! Files as people really save them: any encoding, any line ends, images, and safe replacement.

mod disk;
mod encoding;
mod lines;
pub(crate) mod linkless;
mod locked;
mod media;
mod program;
#[cfg(test)]
mod tests;
mod text;

pub use disk::write_atomically;
pub(crate) use disk::{
    available_bytes, head_of, open_regular, open_up, open_without_waiting, read_head, real_path, real_path_with,
    remove_all,
};
pub(crate) use encoding::decode_head;
pub use encoding::decode_text;
pub(crate) use lines::{Lines, SNIFF_BYTES};
pub(crate) use locked::mark_locked;
pub(crate) use media::signed_media_type;
pub use media::{load_media, media_type, redacted_text};
pub(crate) use program::find_program;
pub(crate) use text::{Replacement, TextFile};
